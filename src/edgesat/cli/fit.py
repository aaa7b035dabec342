"""`edgesat fit`: the verdict on one network, or a comparison of several."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edgesat.cli.fit_outputs import Outputs
from edgesat.cli.options import (
    CheckpointOption,
    ForceOption,
    JsonOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    checkpoint_folder,
    open_runner,
    option,
    reads_data,
)
from edgesat.errors import InputError, ParameterError
from edgesat.io.options import ReadOptions
from edgesat.support.parallel import Runner
from edgesat.support.progress import note

if TYPE_CHECKING:
    from edgesat.findings import Findings


@reads_data
def fit(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Data files, or - for stdin.", show_default=False),
    ] = None,
    example: Annotated[
        str | None, option("--example", "NAME", "Instead of a file: karate, lesmis or florentine.")
    ] = None,
    *,
    reading: ReadOptions,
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
    replicates: Annotated[
        int | None, option("--replicates", "N", "Networks simulated for each test (999).")
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add reasons, parameters and the other evidence.")
    ] = False,
    json: JsonOption = False,
    report: Annotated[
        Path | None, option("--report", "OUT.html", "Write a self-contained report.")
    ] = None,
    save: Annotated[Path | None, option("--save", "OUT.json", "Write the JSON.")] = None,
    table: Annotated[
        Path | None, option("--table", "OUT.csv", "Write a table with a row for each file.")
    ] = None,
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
    if bool(files) == (example is not None):
        raise ParameterError("give either one or more files, or --example karate")
    if files.count("-") > 1:
        raise ParameterError("standard input can be read only once")
    if checkpoint is not None and len(files) < 2:
        raise ParameterError("--checkpoint applies to several files; one fit is one piece")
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
    outputs.check(files, plugin or [])

    from edgesat.api import fit as api
    from edgesat.api.batch import fit_many
    from edgesat.cli.plugins import with_plugins
    from edgesat.io.convert import as_data
    from edgesat.io.examples import example as example_network
    from edgesat.support.seeds import resolve_seed

    settings: dict[str, Any] = {
        "models": with_plugins(models, plugin or []),
        "replicates": api.check_replicates(replicates),
        "rng": None if seed is None else resolve_seed(seed),
        "all_events": all_events,
    }
    if without is not None:
        settings["without"] = [name.strip() for name in without.split(",")]
    if len(files) > 1:
        paths = list(map(os.path.realpath, files))
        with checkpoint_folder(checkpoint, "fit", paths, reading, settings) as folder:
            with open_runner(workers, scheduler) as runner:
                comparison = fit_many(
                    files, **reading, **settings, **_keywords(runner), checkpoint=folder
                )
            with _then_print(comparison.to_json() if json else comparison.summary()):
                outputs.write_comparison(comparison)
        if failed := sum(row.error is not None for row in comparison.rows):
            raise InputError(f"{failed} of the {len(files)} files could not be fitted")
        return

    data = as_data(files[0] if example is None else example_network(example), **reading)
    outputs.check_data(data)
    for sentence in (f"Read {data.origin.source}: {data.origin.reading}.", *data.origin.notes):
        note(sentence)
    with open_runner(workers, scheduler) as runner:
        result = api.fit(data, **settings, **_keywords(runner))
    with _then_print(result.to_json() if json else _fitted_to_terminal(result.findings, details)):
        outputs.write_fit(result)


def _keywords(runner: Runner) -> dict[str, Any]:
    return {"workers": runner.workers, "executor": runner.executor, "progress": runner.progress}


def _fitted_to_terminal(findings: Findings, details: bool) -> str:
    from edgesat.report.terminal import WIDTH, summarise

    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    return summarise(findings, width=min(max(columns, 60), WIDTH), details=details)


@contextmanager
def _then_print(text: str) -> Iterator[None]:
    """Print after the block, so that neither a closed pipe nor a full disk costs both results."""
    try:
        yield
    finally:
        print(text, flush=True)
