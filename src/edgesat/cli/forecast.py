"""`edgesat forecast`: a timed network's next edges, beside a test on its last ones."""

from typing import Annotated, Any

import typer

import edgesat as es
from edgesat.cli import options, outputs
from edgesat.cli.options import option, reads_data
from edgesat.io.options import ReadOptions


@reads_data
def forecast(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Timed edges, or - for stdin.")],
    edges: Annotated[int, option("--edges", "N", "How many new edges to look ahead.")],
    reading: ReadOptions,
    attributes: options.AttributesOption = None,
    position: options.PositionOption = None,
    born: options.BornOption = None,
    replicates: Annotated[
        int | None, option("--replicates", "N", "Futures to simulate. Up to 199 by default.")
    ] = None,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    json: options.JsonOption = False,
    save: options.SaveOption = None,
    plot: options.PlotOption = None,
    report: options.ReportOption = None,
    force: options.ForceOption = False,
) -> None:
    """Forecast the degrees, hubs and links of the next edges, and back-test that."""
    outputs.check(wanted := outputs.usual(save, es.Forecast._saved_as, report, plot), [file], force)
    options.note_reading((data := es.read(file, **reading)).origin)
    named: dict[str, Any] = {"attributes": attributes, "position": position, "born": born}
    with options.open_runner(workers, scheduler) as runner:
        found = es.forecast(data, edges, replicates=replicates, rng=seed, **named, **vars(runner))
    with outputs.then_print(found.to_json() if json else str(found)):
        outputs.write(wanted, found, force)
