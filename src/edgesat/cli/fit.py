"""`edgesat fit`: the verdict on one network, or a comparison of several."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgesat.cli.fit_outputs import Outputs
from edgesat.cli.options import (
    AttributesOption,
    BornOption,
    CheckpointOption,
    ForceOption,
    JsonOption,
    PositionOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    checkpoint_folder,
    open_runner,
    option,
    reads_data,
)
from edgesat.errors import InputError
from edgesat.io.options import ReadOptions
from edgesat.support.parallel import Runner
from edgesat.support.progress import note

FilesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE...", help="Data files, or - for stdin.", show_default=False),
]
ExampleOption = Annotated[
    str | None, option("--example", "NAME", "Instead of a file: karate, lesmis or florentine.")
]
ReplicatesOption = Annotated[
    int | None, option("--replicates", "N", "Networks simulated for each test (up to 999).")
]
ReportOption = Annotated[
    Path | None, option("--report", "OUT.html", "Write a self-contained report.")
]
SaveOption = Annotated[Path | None, option("--save", "OUT.json", "Write the JSON.")]
TableOption = Annotated[
    Path | None, option("--table", "OUT.csv", "Write a table with a row for each file.")
]


@reads_data
def fit(
    files: FilesArgument = None,
    example: ExampleOption = None,
    *,
    reading: ReadOptions,
    attributes: AttributesOption = None,
    position: PositionOption = None,
    born: BornOption = None,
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
    replicates: ReplicatesOption = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add reasons, parameters and the other evidence.")
    ] = False,
    json: JsonOption = False,
    report: ReportOption = None,
    save: SaveOption = None,
    table: TableOption = None,
    plot: Annotated[
        Path | None, option("--plot", "OUT.png", "Draw the degrees and the model: PNG, PDF or SVG.")
    ] = None,
    core: Annotated[
        Path | None, option("--core", "OUT.csv", "Write the nodes of the saturated core.")
    ] = None,
    surrogates: Annotated[
        Path | None,
        option("--surrogates", "OUT.csv", "Grow networks from the fit, as OUT-1.csv and so on."),
    ] = None,
    surrogate_count: Annotated[int, option("--surrogate-count", "N", "How many.")] = 10,
    force: ForceOption = False,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    checkpoint: CheckpointOption = None,
) -> None:
    """Say which growth mechanisms could have made a network.

    Several files give one comparison table, and the same command resumes if it is interrupted.
    A rejected model is a result, and exits with 0.
    """
    files = files or []
    outputs = Outputs(
        report=report,
        save=save,
        table=table,
        plot=plot,
        core=core,
        surrogates=surrogates,
        surrogate_count=surrogate_count,
        force=force,
    )
    outputs.check(files, example, checkpoint, plugin or [])

    from edgesat.cli.plugins import with_plugins

    settings: dict[str, Any] = {
        "models": with_plugins(models, plugin or []),
        "replicates": replicates,
        "rng": seed,
        "all_events": all_events,
        "without": without,
        "attributes": attributes,
        "position": position,
        "born": born,
    }
    where = workers, scheduler, checkpoint
    answer("fit", files, example, reading, settings, outputs, *where, json=json, details=details)


def answer(
    verb: Literal["fit", "hump"],
    files: list[str],
    example: str | None,
    reading: ReadOptions,
    settings: dict[str, Any],
    outputs: Outputs,
    workers: int | None,
    scheduler: str | None,
    checkpoint: Path | None,
    *,
    json: bool,
    details: bool = False,
) -> None:
    """Ask a verb of one input or of several, write the outputs, and print the result."""
    from edgesat.api import fit as fit_api
    from edgesat.api import hump as hump_api
    from edgesat.io.convert import as_data
    from edgesat.io.examples import example as example_network
    from edgesat.report.shape.page import summarise_hump
    from edgesat.report.terminal import WIDTH, summarise
    from edgesat.support.seeds import resolve_seed

    fit_api.check_replicates(settings["replicates"])
    resolve_seed(settings["rng"])  # A bad one is refused before any file is read.
    if len(files) > 1:
        from edgesat.api.batch import fit_many, hump_many

        many = fit_many if verb == "fit" else hump_many
        paths = list(map(os.path.realpath, files))
        with checkpoint_folder(checkpoint, verb, paths, reading, settings) as folder:
            with open_runner(workers, scheduler) as runner:
                comparison = many(
                    files, **reading, **settings, **_keywords(runner), checkpoint=folder
                )
            with _then_print(comparison.to_json() if json else comparison.summary()):
                outputs.write(comparison)
        if failed := sum(row.error is not None for row in comparison.rows):
            raise InputError(f"{failed} of the {len(files)} files could not be fitted")
        return

    data = as_data(files[0] if example is None else example_network(example), **reading)
    outputs.check_data(data)
    for sentence in (f"Read {data.origin.source}: {data.origin.reading}.", *data.origin.notes):
        note(sentence)
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    width = min(max(columns, 60), WIDTH)
    with open_runner(workers, scheduler) as runner:
        if verb == "fit":
            result = fit_api.fit(data, **settings, **_keywords(runner))
            text = summarise(result.findings, width=width, details=details)
        else:
            result = hump_api.hump(data, **settings, **_keywords(runner))
            text = summarise_hump(result.findings, width)
    with _then_print(result.to_json() if json else text):
        outputs.write(result)


def _keywords(runner: Runner) -> dict[str, Any]:
    return {"workers": runner.workers, "executor": runner.executor, "progress": runner.progress}


@contextmanager
def _then_print(text: str) -> Iterator[None]:
    """Print after the block, so that neither a closed pipe nor a full disk costs both results."""
    try:
        with redirect_stdout(sys.stderr):  # Writing may run a plugin, which may print.
            yield
    finally:
        print(text, flush=True)
