"""`edgesat hump`: the paper's own question, of one file or of several."""

from edgesat.cli import options, outputs
from edgesat.cli.question import Question
from edgesat.io.options import ReadOptions
from edgesat.io.output import FIT


@options.reads_data
def hump(
    files: options.FilesArgument = None,
    example: options.ExampleOption = None,
    *,
    reading: ReadOptions,
    replicates: options.ReplicatesOption = None,
    json: options.JsonOption = False,
    plot: options.PlotOption = None,
    report: options.ReportOption = None,
    save: options.SaveOption = None,
    table: options.TableOption = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    checkpoint: options.CheckpointOption = None,
) -> None:
    """Say whether a power law ends in a hump, and whether saturation explains it.

    It takes a network, degrees, values or sequences. Several files give one table.
    """
    question = Question(
        verb="hump",
        files=files or [],
        example=example,
        reading=reading,
        checkpoint=checkpoint,
        json=json,
        force=force,
        wanted=outputs.usual(save, FIT, report, plot),
        table=table,
    )
    question.check()
    question.answer({"replicates": replicates, "rng": seed}, workers, scheduler)
