"""`edgesat reproduce`: the paper's figures and claims."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from edgesat.cli.options import (
    ForceOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    as_flag,
    open_runner,
)
from edgesat.errors import ParameterError
from edgesat.support.keywords import spelled_by


def reproduce(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ],
    quick: Annotated[
        bool, typer.Option("--quick", help="Use a tenth of the networks, as for CI.")
    ] = False,
    fly: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Your network for Figs 4f and 5, in place of a stand-in."
        ),
    ] = None,
    fly_format: Annotated[
        str | None, typer.Option(metavar="NAME", help="As --format in fit, for that file.")
    ] = None,
    fly_columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="As --columns in fit, for that file.")
    ] = None,
    yeast: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Your family sizes for Fig. 2b, in place of a stand-in."),
    ] = None,
    yeast_format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="values (the default: one a family) or histogram."),
    ] = None,
    yeast_columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="As --columns in fit, for that file.")
    ] = None,
    force: ForceOption = False,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Draw the paper's Figs 1-7, and measure its claims.

    Writes PDF, PNG and CSV files, index.html and claims.json.
    """
    from edgesat.io.reader import read
    from edgesat.paper import reproduction
    from edgesat.support.text import printable

    if fly is None and (fly_format or fly_columns):
        raise ParameterError("--fly-format and --fly-columns need --fly FILE")
    if yeast is None and (yeast_format or yeast_columns):
        raise ParameterError("--yeast-format and --yeast-columns need --yeast FILE")
    network = sizes = None
    if fly is not None:
        with spelled_by(partial(as_flag, prefix="fly-")):
            network = read(fly, format=fly_format, columns=fly_columns)
    if yeast is not None:
        with spelled_by(partial(as_flag, prefix="yeast-")):
            sizes = read(yeast, format=yeast_format or "values", columns=yeast_columns)
    reproduction.prepare_folder(output, filter(None, (fly, yeast)), force=force)
    with open_runner(workers, scheduler) as runner:
        made = reproduction.reproduce(
            output, quick=quick, fly=network, yeast=sizes, force=force, rng=seed, runner=runner
        )
    print("\n".join(map(printable, made.summary().split("\n"))))
