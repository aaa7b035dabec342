"""Read degree lists, histograms and samples of positive values."""

import re

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import MAX_NODES, check_node_count
from edgesat.io.tables.cells import holds_numbers, read_numbers
from edgesat.io.tables.table import Table
from edgesat.network import Degrees, IntArray, Origin, Values
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_DEGREE = r"(node)?degrees?|deg|k"
_COUNT = r".*(counts?|freq(uency|uencies)?)|n|nk|(n|no|num|number)(of)?(nodes|vertices)|number"
_ID = r".*(id|name|label)|node|vertex|index"


def evidence(table: Table) -> dict[str, bool]:
    """The layouts that a column headed as degrees makes possible, and whether each is sure."""
    degree = _headed(table, _DEGREE)
    others = [i for i in _data_columns(table) if i not in degree]
    if len(degree) != 1 or (others[1:] and len(table.title(degree[0])) == 1):
        return {}
    tally = table.taken or table.columns[degree[0]].is_unique().all()
    if _headed(table, _COUNT) and (tally or len(others) == 1):
        return {"histogram": True}
    if tally and not _headed(table, _ID) and any(holds_numbers(table.columns[i]) for i in others):
        return dict.fromkeys(("degrees", "histogram"), len(others) == 1)
    return {"degrees": len(others) < 2}


def read_degrees(table: Table, request: Request) -> Degrees:
    """Read one degree for each node."""
    if not request.columns and evidence(table) == {"histogram": True}:
        raise InputError(f"it has degrees and counts; give {spell('format', 'histogram')}")
    column, place = _one_column(table, table.find_all(request.columns) or _headed(table, _DEGREE))
    origin = Origin(reading=f"list of degrees{place}", notes=table.notes)
    return Degrees(degrees=_read_counts(table, column, "degree"), origin=origin)


def read_histogram(table: Table, request: Request) -> Degrees:
    """Read rows that each hold a degree and the number of nodes that have it."""
    if table.misaligned:
        raise InputError(f"{table.misaligned}; each row needs a degree and a count")
    degree, count = _headed(table, _DEGREE), _headed(table, _COUNT)[:1]
    found = sorted(_data_columns(table), key=lambda i: (i in count) - (i in degree))
    chosen = table.find_all(request.columns) or (degree + count if degree and count else found)
    if len(set(chosen)) != 2 or len(chosen) != 2:
        advice = f"give {spell('columns', 'DEGREE,COUNT')}"
        raise InputError(f"a histogram has two columns ({table.menu()}); {advice}")
    degrees = _read_counts(table, chosen[0], "degree")
    counts = _read_counts(table, chosen[1], "count")
    table.refuse(~pl.Series(degrees).is_first_distinct(), "repeats a degree")
    check_node_count(int(counts.sum()))
    if not counts.any():
        raise InputError("every count is zero")
    reading = f"{table.kind} histogram, degrees in column {table.title(chosen[0])}"
    reading += f", counts in column {table.title(chosen[1])}"
    origin = Origin(reading=reading, notes=table.notes)
    return Degrees(degrees=np.repeat(degrees, counts), origin=origin)


def read_values(table: Table, request: Request) -> Values:
    """Read positive values. Zeros are left out, and counted."""
    column, place = _one_column(table, table.find_all(request.columns))
    values = read_numbers(table, table.columns[column])
    table.refuse(values < 0, "has a negative value")
    if (zeros := int((values == 0).sum())) == len(values):
        raise InputError("every value is zero")
    notes = table.notes + (f"Left out {counted(zeros, 'value')} of zero.",) * (zeros > 0)
    origin = Origin(reading=f"list of positive values{place}", notes=notes)
    return Values(values=values[values > 0], origin=origin)


def _headed(table: Table, words: str) -> list[int]:
    return [i for i in table.free if table.header and re.fullmatch(words, table.words[i])]


def _data_columns(table: Table) -> list[int]:
    """The columns apart from the row numbers that R and pandas write under an empty heading."""
    return table.free[bool(table.header and table.header[1:] and not table.header[0]) :]


def _one_column(table: Table, chosen: list[int]) -> tuple[int, str]:
    """The chosen column or else the only one of numbers, and words on where it is."""
    if table.misaligned:
        raise InputError(table.misaligned)
    if not chosen and len(chosen := _data_columns(table)) > 1:
        chosen = [i for i in chosen if holds_numbers(table.columns[i])]
    if len(chosen) != 1:
        advice = f"{spell('columns')}, or {spell('format', 'histogram')}, or write decimal commas"
        raise InputError(f"a list has one column ({table.menu()}); give {advice} as points")
    return chosen[0], f" in column {table.title(chosen[0])}" * (len(table.columns) > 1)


def _read_counts(table: Table, column: int, what: str) -> IntArray:
    numbers = read_numbers(table, table.columns[column], whole=True)
    table.refuse(numbers < 0, f"has a negative {what}")
    table.refuse(numbers > MAX_NODES, f"has a {what} above the limit of {MAX_NODES:,} nodes")
    return numbers.astype(np.int64)
