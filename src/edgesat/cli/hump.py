"""`edgesat hump`: the paper's own question, of one file or of several."""

from pathlib import Path
from typing import Annotated

from edgesat.cli import fit as shared
from edgesat.cli import options
from edgesat.cli.fit_outputs import Outputs
from edgesat.cli.options import option, reads_data
from edgesat.io.options import ReadOptions


@reads_data
def hump(
    files: shared.FilesArgument = None,
    example: shared.ExampleOption = None,
    *,
    reading: ReadOptions,
    replicates: shared.ReplicatesOption = None,
    json: options.JsonOption = False,
    plot: Annotated[
        Path | None, option("--plot", "OUT.pdf", "Draw the figure: PNG, PDF or SVG.")
    ] = None,
    report: shared.ReportOption = None,
    save: shared.SaveOption = None,
    table: shared.TableOption = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    checkpoint: options.CheckpointOption = None,
) -> None:
    """Say whether a power law ends in a hump, and whether saturation explains it.

    It takes a network, degrees, values or sequences. Several files give one table.
    """
    files = files or []
    outputs = Outputs(report=report, save=save, table=table, plot=plot, force=force)
    outputs.check(files, example, checkpoint)
    settings = {"replicates": replicates, "rng": seed}
    where = workers, scheduler, checkpoint
    shared.answer("hump", files, example, reading, settings, outputs, *where, json=json)
