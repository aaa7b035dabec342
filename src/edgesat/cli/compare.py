"""`edgesat compare`: do groups of networks or sequences differ, and in what?"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from edgesat.cli.options import (
    AttributesOption,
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
from edgesat.errors import ParameterError
from edgesat.io.options import ReadOptions
from edgesat.io.output import PLOT, REPORT, Kind, table_kind, write_each, write_result
from edgesat.support.progress import note

_DIFFERENCES = table_kind("table of differences", "kind", "name", "label", "first", "second")
_UNITS = table_kind("table of units", "group", "unit", "animal", "kind", "name", "value")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")


@reads_data
def compare(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FOLDER...",
            help="A folder for each group, with a file for each unit; or one long table.",
            show_default=False,
        ),
    ],
    *,
    group: Annotated[str | None, option("--group", "C", "A long table's column of groups.")] = None,
    unit: Annotated[
        str | None, option("--unit", "C", "Its column of units: animals or trials.")
    ] = None,
    animal: Annotated[
        str | None,
        option(
            "--animal",
            "C|REGEX",
            "Which animal a unit belongs to: the table's column, or a pattern in file names.",
        ),
    ] = None,
    paired: Annotated[
        bool | None,
        typer.Option(
            "--paired/--unpaired",
            help="Is a name in several groups one animal? By default it is.",
            show_default=False,
        ),
    ] = None,
    length: Annotated[
        str | None,
        option("--length", "N|whole", "Cut recordings to N steps. By default, to the shortest."),
    ] = None,
    reading: ReadOptions,
    attributes: AttributesOption = None,
    position: PositionOption = None,
    json: JsonOption = False,
    report: Annotated[
        Path | None, option("--report", "OUT.html", "Write a self-contained report.")
    ] = None,
    plot: Annotated[
        Path | None, option("--plot", "OUT.pdf", "Write the figure: PNG, PDF or SVG.")
    ] = None,
    table: Annotated[
        Path | None, option("--table", "OUT.csv", "Write a row for each difference.")
    ] = None,
    unit_table: Annotated[
        Path | None, option("--unit-table", "OUT.csv", "Write a row for each unit and measure.")
    ] = None,
    save: Annotated[Path | None, option("--save", "OUT.json", "Write the JSON.")] = None,
    force: ForceOption = False,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Test whether groups of networks or sequences differ, and say in what.

    Whole units are permuted, and recordings are compared at equal lengths.
    """
    from edgesat.api.groups import SAVED_COMPARISON, compare_groups
    from edgesat.groups.units import files_under
    from edgesat.report.groups.page import render_groups

    is_table = group is not None or unit is not None
    if is_table and len(sources) > 1:
        raise ParameterError(f"--group and --unit apply to one table, not {len(sources)} inputs")
    for flag, path, suffixes in (
        ("--plot", plot, (".png", ".pdf", ".svg")),
        ("--table", table, _TABLE_SUFFIXES),
        ("--unit-table", unit_table, _TABLE_SUFFIXES),
    ):
        if path is not None and path.suffix.lower() not in suffixes:
            raise ParameterError(f"{flag} takes a name ending in {', '.join(suffixes)}, got {path}")
    outputs = [
        (save, SAVED_COMPARISON),
        (table, _DIFFERENCES),
        (unit_table, _UNITS),
        (plot, PLOT),
        (report, REPORT),
    ]
    check_outputs(outputs, files_under(sources), force)

    cut: Any = int(length) if length and length.isdecimal() else length
    with open_runner(workers, scheduler) as runner:
        result = compare_groups(
            sources[0] if is_table else sources,
            group=group,
            unit=unit,
            animal=animal,
            paired=paired,
            length=cut,
            attributes=attributes,
            position=position,
            rng=seed,
            workers=runner.workers,
            executor=runner.executor,
            progress=runner.progress,
            **reading,
        )
    contents = [
        lambda: result.to_json() + "\n",
        result.table,
        result.unit_table,
        result.figure,
        partial(render_groups, result.findings),
    ]

    def write(path: Path, kind: Kind, content: Any) -> None:
        write_result(path, content(), kind, force=force)
        note(f"Wrote {path}.")

    wanted = zip(outputs, contents, strict=True)
    try:
        write_each(*(partial(write, path, kind, made) for (path, kind), made in wanted if path))
    finally:
        print(result.to_json() if json else result.summary(), flush=True)
