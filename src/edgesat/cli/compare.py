"""`edgesat compare`: do groups of networks or sequences differ, and in what?"""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

import edgesat as es
from edgesat.cli import options, outputs
from edgesat.cli.options import option, reads_data
from edgesat.errors import ParameterError
from edgesat.io.options import ReadOptions
from edgesat.io.output import table_kind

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
    report: options.ReportOption = None,
    plot: options.PlotOption = None,
    table: Annotated[Path | None, option("--table", "OUT.csv", "Write the differences.")] = None,
    unit_table: Annotated[
        Path | None, option("--unit-table", "OUT.csv", "A row for each unit and measure.")
    ] = None,
    save: options.SaveOption = None,
    force: options.ForceOption = False,
    seed: options.SeedOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Test whether groups of networks or sequences differ, and say in what.

    Whole units are permuted, and recordings are compared at equal lengths.
    """
    is_table = group is not None or unit is not None
    if is_table and len(sources) > 1:
        raise ParameterError(f"--group and --unit apply to one table, not {len(sources)} inputs")
    wanted = outputs.usual(save, es.GroupComparison._saved_as, report, plot)
    wanted.append(outputs.Output("--table", table, _DIFFERENCES, es.GroupComparison.table))
    wanted.append(outputs.Output("--unit-table", unit_table, _UNITS, es.GroupComparison.unit_table))
    within = (Path(each).expanduser().glob(depth) for each in sources for depth in ("*", "*/*"))
    outputs.check(wanted, [*sources, *map(str, chain(*within))], force)

    cut: Any = int(length) if length and length.isdecimal() else length
    design: dict[str, Any] = {"group": group, "unit": unit, "animal": animal, "paired": paired}
    design |= {"length": cut, "attributes": attributes, "position": position, "born": born}
    with options.open_runner(workers, scheduler) as runner:
        groups = sources[0] if is_table else sources
        result = es.compare_groups(groups, rng=seed, **design, **vars(runner), **reading)
    with outputs.then_print(result.to_json() if json else result.summary()):
        outputs.write(wanted, result, force)
