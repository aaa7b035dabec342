"""`edgesat compare`: do groups of networks or sequences differ, and in what?"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from edgesat.cli import options
from edgesat.cli.fit import ReportOption, SaveOption
from edgesat.cli.fit_outputs import _IMAGE_SUFFIXES, _TABLE_SUFFIXES, _require_suffix
from edgesat.cli.options import option, reads_data
from edgesat.errors import ParameterError
from edgesat.io.options import ReadOptions
from edgesat.io.output import PLOT, REPORT, Kind, table_kind, write_each, write_result
from edgesat.support.progress import note

_SOURCES = "A folder for each group, with a file for each unit; or one long table."
_DIFFERENCES = table_kind("table of differences", "kind", "name", "label", "first", "second")
_UNITS = table_kind("table of units", "group", "unit", "animal", "kind", "name", "value")


@reads_data
def compare(
    sources: Annotated[list[str], typer.Argument(metavar="FOLDER...", help=_SOURCES)],
    *,
    group: Annotated[str | None, option("--group", "C", "A long table's column of groups.")] = None,
    unit: Annotated[str | None, option("--unit", "C", "Its column of animals or trials.")] = None,
    animal: Annotated[
        str | None, option("--animal", "C|REGEX", "Each unit's animal: a column, or in file names.")
    ] = None,
    paired: Annotated[
        bool | None, option("--paired/--unpaired", "", "Is a name in several groups one animal?")
    ] = None,
    length: Annotated[
        str | None, option("--length", "N|whole", "Cut recordings to N steps, not to the shortest.")
    ] = None,
    reading: ReadOptions,
    attributes: options.AttributesOption = None,
    position: options.PositionOption = None,
    born: options.BornOption = None,
    json: options.JsonOption = False,
    report: ReportOption = None,
    plot: Annotated[Path | None, option("--plot", "OUT.pdf", "Draw as PNG, PDF or SVG.")] = None,
    table: Annotated[Path | None, option("--table", "OUT.csv", "Write the differences.")] = None,
    unit_table: Annotated[
        Path | None, option("--unit-table", "OUT.csv", "A row for each unit and measure.")
    ] = None,
    save: SaveOption = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Test whether groups of networks or sequences differ, and say in what.

    Whole units are permuted, and recordings are compared at equal lengths.
    """
    from edgesat.api.groups import GroupComparison, compare_groups

    is_table = group is not None or unit is not None
    if is_table and len(sources) > 1:
        raise ParameterError(f"--group and --unit apply to one table, not {len(sources)} inputs")
    _require_suffix("--plot", plot, _IMAGE_SUFFIXES)
    _require_suffix("--table", table, _TABLE_SUFFIXES)
    _require_suffix("--unit-table", unit_table, _TABLE_SUFFIXES)
    outputs = [(save, GroupComparison._saved_as), (table, _DIFFERENCES), (unit_table, _UNITS)]
    outputs += [(plot, PLOT), (report, REPORT)]
    within = (Path(each).expanduser().glob(depth) for each in sources for depth in ("*", "*/*"))
    options.check_outputs(outputs, [*sources, *map(str, chain(*within))], force)

    cut: Any = int(length) if length and length.isdecimal() else length
    with options.open_runner(workers, scheduler) as runner:
        result = compare_groups(
            sources[0] if is_table else sources,
            group=group,
            unit=unit,
            animal=animal,
            paired=paired,
            length=cut,
            attributes=attributes,
            position=position,
            born=born,
            rng=seed,
            **vars(runner),
            **reading,
        )

    def write(path: Path, kind: Kind, make: Callable[[], Any]) -> None:
        write_result(path, make(), kind, force=force)
        note(f"Wrote {path}.")

    text = result.to_json() + "\n"
    contents = lambda: text, result.table, result.unit_table, result.figure, result._page
    wanted = zip(outputs, contents, strict=True)
    try:
        write_each(*(partial(write, path, kind, make) for (path, kind), make in wanted if path))
    finally:
        print(result.to_json() if json else result.summary(), flush=True)
