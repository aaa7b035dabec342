"""`edgesat forecast`: a timed network's next edges, beside a test on its last ones."""

import shutil
import textwrap
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from edgesat.cli.options import (
    AttributesOption,
    BornOption,
    ForceOption,
    JsonOption,
    PositionOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    check_outputs,
    open_runner,
    option,
    reads_data,
)
from edgesat.io.options import ReadOptions
from edgesat.support.progress import note


@reads_data
def forecast(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Timed edges, or - for stdin.")],
    edges: Annotated[int, option("--edges", "N", "How many new edges to look ahead.")],
    reading: ReadOptions,
    attributes: AttributesOption = None,
    position: PositionOption = None,
    born: BornOption = None,
    replicates: Annotated[
        int | None, option("--replicates", "N", "Futures to simulate. Up to 199 by default.")
    ] = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    json: JsonOption = False,
    save: Annotated[Path | None, option("--save", "FILE", "Write the forecast as JSON.")] = None,
    plot: Annotated[
        Path | None, option("--plot", "FILE", "Draw the degrees beside their back-test.")
    ] = None,
    report: Annotated[Path | None, option("--report", "FILE", "Write an HTML report.")] = None,
    force: ForceOption = False,
) -> None:
    """Forecast the degrees, hubs and links of the next edges, and back-test that."""
    from edgesat.api import history
    from edgesat.cli.fit_outputs import Outputs
    from edgesat.io.output import PLOT, REPORT, write_each, write_result
    from edgesat.io.reader import read
    from edgesat.report.history.forecast import remarks, tables
    from edgesat.report.terminal import align

    Outputs(report=report, save=None, table=None, plot=plot, force=force).check([file], None, None)
    check_outputs([(save, history.FORECAST), (plot, PLOT), (report, REPORT)], [file], force)
    data = read(file, **reading)
    note(f"Read {data.origin.source}: {data.origin.reading}.")
    with open_runner(workers, scheduler) as runner:
        found = history.forecast(
            data,
            edges,
            attributes=attributes,
            position=position,
            born=born,
            replicates=replicates,
            rng=seed,
            workers=runner.workers,
            executor=runner.executor,
            progress=runner.progress,
        )
    if json:
        print(found.to_json())
    else:
        wrap = partial(textwrap.fill, width=min(shutil.get_terminal_size().columns, 100))
        closing = [
            *remarks(found, found.back_tests),
            f"Seed {found.seed}; {found.replicates:,} futures.",
        ]
        parts = [
            "\n".join(align(table, "<" * len(table[0]))) for table in tables(found, found.back_test)
        ]
        print(wrap(found.summary), *parts, wrap(" ".join(closing)), sep="\n\n")
    writes = [partial(found.save, save, force=force)] if save else []
    if plot:
        writes.append(partial(write_result, plot, found.plot(), PLOT, force=force))
    if report:
        writes.append(partial(found.report, report, force=force))
    write_each(*writes)
