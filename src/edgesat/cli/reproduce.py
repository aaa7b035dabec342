"""`edgesat reproduce`: the paper's figures and claims."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import edgesat as es
from edgesat.cli import options
from edgesat.cli.options import option
from edgesat.errors import ParameterError
from edgesat.support.keywords import spelled_by
from edgesat.support.text import printable

_COLUMNS = "As --columns in fit, for that file."


def reproduce(
    output: Annotated[Path, option("--output -o", "DIR", "The folder to write to.")],
    quick: Annotated[bool, typer.Option("--quick", help="Use a tenth of the networks.")] = False,
    fly: Annotated[str | None, option("--fly", "FILE", "Your network for Figs 4f and 5.")] = None,
    fly_format: Annotated[str | None, option("--fly-format", "NAME", "As --format in fit.")] = None,
    fly_columns: Annotated[str | None, option("--fly-columns", "A,B", _COLUMNS)] = None,
    yeast: Annotated[
        str | None, option("--yeast", "FILE", "Your family sizes for Fig. 2b.")
    ] = None,
    yeast_format: Annotated[
        str | None, option("--yeast-format", "NAME", "values (the default) or histogram.")
    ] = None,
    yeast_columns: Annotated[str | None, option("--yeast-columns", "A,B", _COLUMNS)] = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Draw the paper's Figs 1-7, and measure its claims.

    Writes PDF, PNG and CSV files, index.html and claims.json. Without --fly or --yeast, their
    panels show stand-ins.
    """
    from edgesat.paper import reproduction

    def given(name: str, path: str | None, format: str | None, columns: str | None) -> object:
        if path is None and (format or columns):
            raise ParameterError(f"--{name}-format and --{name}-columns need --{name} FILE")
        with spelled_by(partial(options.as_flag, prefix=f"{name}-")):
            return None if path is None else es.read(path, format=format, columns=columns)

    network = given("fly", fly, fly_format, fly_columns)
    sizes = given("yeast", yeast, yeast_format or (yeast and "values"), yeast_columns)
    reproduction.prepare_folder(output, [path for path in (fly, yeast) if path], force)
    with options.open_runner(workers, scheduler) as runner:
        made = reproduction.reproduce(
            output, quick=quick, fly=network, yeast=sizes, force=force, rng=seed, runner=runner
        )
    print("\n".join(map(printable, made.summary().split("\n"))))
