"""Read degree lists, histograms and samples of positive values."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import MAX_NODES, check_node_count
from edgesat.io.tables import headings
from edgesat.io.tables.cells import is_weighty, read_numbers
from edgesat.io.tables.table import Evidence, Table
from edgesat.network import Degrees, IntArray, Origin, Values
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_DEGREE = re.compile(r"(node)?degrees?|deg|k")
_COUNT = re.compile(
    r".*(counts?|freq(uency|uencies)?)|n|nk|(n|no|num|number)(of)?(nodes|vertices)|number"
)
_ID = re.compile(r".*(id|name|label)|node|vertex|index|")


def of_degrees(table: Table, _: Request) -> Evidence | None:
    """A column is headed as degrees, and no column counts them."""
    if (column := _degree_column(table)) is None or (
        _is_tally(table, column) and _headed(table, _COUNT)
    ):
        return None
    return Evidence(f"one node a row, in column {table.title(column)}", strong=True)


def of_histogram(table: Table, _: Request) -> Evidence | None:
    """Beside degrees that are each listed once stands a column of numbers that are not ids."""
    if (column := _degree_column(table)) is None or not _is_tally(table, column):
        return None
    others = set(table.free) - {column, *_headed(table, _ID)}
    counts = _headed(table, _COUNT) or [i for i in sorted(others) if is_weighty(table.columns[i])]
    if not counts or (not _headed(table, _COUNT) and len(others) + 1 < len(_data_columns(table))):
        return None
    return Evidence(f"with counts in column {table.title(counts[0])}", strong=True)


def _degree_column(table: Table) -> int | None:
    header, found = table.header or [], _headed(table, _DEGREE)
    if len(found) != 1 or headings.endpoint_pairs(header):
        return None
    return None if headings.plain(header[found[0]]) == "k" and len(table.free) > 2 else found[0]


def _is_tally(table: Table, column: int) -> bool:
    """Whether rows could count nodes: none names one, or no degree is listed twice."""
    unnamed = len(_data_columns(table)) == 2 and bool(_headed(table, _COUNT))
    return unnamed or bool(table.taken) or bool(table.columns[column].is_unique().all())


def read_degrees(table: Table, request: Request) -> Degrees:
    """Read one degree for each node."""
    column = _one_column(table, table.find_all(request.columns), _headed(table, _DEGREE))
    reading = f"list of degrees{_in_column(table, column)}"
    return Degrees(
        degrees=_read_counts(table, column, "degree"),
        origin=Origin(reading=reading, notes=table.notes),
    )


def read_histogram(table: Table, request: Request) -> Degrees:
    """Read rows that each hold a degree and the number of nodes that have it."""
    if table.misaligned:
        raise InputError(f"{table.misaligned}; each row needs a degree and a count")
    chosen = table.find_all(request.columns)
    if not chosen:
        degree, count = _headed(table, _DEGREE), _headed(table, _COUNT)
        chosen = degree + count[:1] if len(degree) == 1 and count else _data_columns(table)
        if len(chosen) == 2 and (degree == chosen[1:] or count == chosen[:1]):
            chosen.reverse()
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise InputError(
            f"a histogram has two columns ({table.menu()}); give {spell('columns', 'DEGREE,COUNT')}"
        )
    degrees = _read_counts(table, chosen[0], "degree")
    counts = _read_counts(table, chosen[1], "count")
    _refuse(table, ~pl.Series(degrees).is_first_distinct().to_numpy(), "repeats a degree")
    check_node_count(int(counts.sum()))
    if not counts.any():
        raise InputError("every count is zero")
    reading = f"{table.kind} histogram, degrees in column {table.title(chosen[0])}"
    reading += f", counts in column {table.title(chosen[1])}"
    return Degrees(
        degrees=np.repeat(degrees, counts), origin=Origin(reading=reading, notes=table.notes)
    )


def read_values(table: Table, request: Request) -> Values:
    """Read positive values. Zeros are left out, and counted."""
    column = _one_column(table, table.find_all(request.columns), [])
    values = read_numbers(table, column)
    _refuse(table, values < 0, "has a negative value")
    zeros, notes = int((values == 0).sum()), list(table.notes)
    if zeros == len(values):
        raise InputError("every value is zero")
    if zeros:
        notes.append(f"Left out {counted(zeros, 'value')} of zero.")
    reading = f"list of positive values{_in_column(table, column)}"
    return Values(values=values[values > 0], origin=Origin(reading=reading, notes=tuple(notes)))


def _headed(table: Table, words: re.Pattern[str]) -> list[int]:
    return [
        i for i in table.free if table.header and words.fullmatch(headings.plain(table.header[i]))
    ]


def _data_columns(table: Table) -> list[int]:
    """The columns apart from the row numbers that R and pandas write under an empty heading."""
    indexed = table.header is not None and not table.header[0] and len(table.columns) > 1
    return table.free[indexed:]


def _in_column(table: Table, column: int) -> str:
    return f" in column {table.title(column)}" if len(table.columns) > 1 else ""


def _one_column(table: Table, chosen: list[int], named: list[int]) -> int:
    histogram = spell("format", "histogram")
    if len(chosen) > 1:
        raise InputError(f"a list has one column; for degrees with counts give {histogram}")
    if table.misaligned:
        raise InputError(table.misaligned)
    if chosen:
        return chosen[0]
    if len(named) == 1 and _headed(table, _COUNT) and _is_tally(table, named[0]):
        raise InputError(f"it has degrees and counts; give {histogram}")
    candidates = named or _data_columns(table)
    if len(candidates) > 1:
        numeric = r"^[-+.\d][-+.,\deE ]*$"
        text = {i: table.columns[i].head(100).cast(pl.String) for i in candidates}
        candidates = [i for i in candidates if text[i].str.contains(numeric).any()]
    if len(candidates) != 1:
        raise InputError(
            f"it has several columns ({table.menu()}); choose one with {spell('columns')}, give "
            f"{histogram} for counts, or write any decimal commas as points"
        )
    return candidates[0]


def _read_counts(table: Table, column: int, what: str) -> IntArray:
    numbers = read_numbers(table, column, whole=True)
    _refuse(table, numbers < 0, f"has a negative {what}")
    _refuse(table, numbers > MAX_NODES, f"has a {what} above the limit of {MAX_NODES:,} nodes")
    return numbers.astype(np.int64)


def _refuse(table: Table, wrong: NDArray[np.bool_], problem: str) -> None:
    if wrong.any():
        raise InputError(f"{table.place(int(wrong.argmax()))} {problem}")
