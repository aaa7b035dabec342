"""`edgesat fit`: the verdict on one network, or a comparison of several."""

from pathlib import Path
from typing import Annotated

import typer

from edgesat.cli import options, outputs
from edgesat.cli.options import option, reads_data
from edgesat.cli.question import Question, numbered_paths
from edgesat.io.options import ReadOptions
from edgesat.io.output import FIT


@reads_data
def fit(
    files: options.FilesArgument = None,
    example: options.ExampleOption = None,
    *,
    reading: ReadOptions,
    attributes: options.AttributesOption = None,
    position: options.PositionOption = None,
    born: options.BornOption = None,
    models: Annotated[
        str | None,
        option(
            "--models",
            "A,B",
            "Of random, barabasi_albert, saturation, word_web, attachment, extended and "
            "composed, which names the mechanisms. All by default.",
        ),
    ] = None,
    without: Annotated[
        str | None, option("--without", "A,B", "Fit with these mechanisms ruled out.")
    ] = None,
    all_events: Annotated[
        bool, typer.Option("--all-events", help="For timed data, score a pair's repeats too.")
    ] = False,
    plugin: Annotated[
        list[Path] | None, option("--plugin", "FILE.py", "Run this file, and fit its models too.")
    ] = None,
    replicates: options.ReplicatesOption = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add reasons, parameters and the other evidence.")
    ] = False,
    json: options.JsonOption = False,
    report: options.ReportOption = None,
    save: options.SaveOption = None,
    table: options.TableOption = None,
    plot: options.PlotOption = None,
    core: Annotated[
        Path | None, option("--core", "OUT.csv", "Write the nodes of the saturated core.")
    ] = None,
    surrogates: Annotated[
        Path | None,
        option("--surrogates", "OUT.csv", "Grow networks from the fit, as OUT-1.csv and so on."),
    ] = None,
    surrogate_count: Annotated[int, option("--surrogate-count", "N", "How many.")] = 10,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    checkpoint: options.CheckpointOption = None,
) -> None:
    """Say which growth mechanisms could have made a network.

    Several files give one comparison table, and the same command resumes if it is interrupted.
    A rejected model is a result, and exits with 0.
    """
    question = Question(
        verb="fit",
        files=files or [],
        example=example,
        reading=reading,
        checkpoint=checkpoint,
        json=json,
        details=details,
        force=force,
        wanted=outputs.usual(save, FIT, report, plot),
        table=table,
        core=core,
        surrogates=numbered_paths(surrogates, surrogate_count) if surrogates else (),
    )
    question.check(plugin or [])

    from edgesat.cli.plugins import with_plugins

    settings: dict[str, object] = {
        "models": with_plugins(models, plugin or []),
        "without": without,
        "attributes": attributes,
        "position": position,
        "born": born,
        "replicates": replicates,
        "rng": seed,
        "all_events": all_events,
    }
    question.answer(settings, workers, scheduler)
