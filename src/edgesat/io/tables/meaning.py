"""The one place that decides what a table holds.

Each layout states its evidence. Strong evidence beats weak; two readings that are equally
well supported stop the reading, with a message that names both.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from edgesat.errors import InputError
from edgesat.io.formats.lists import read_adjacency_list
from edgesat.io.options import SEPARATORS, Column, Request, about
from edgesat.io.records import Records
from edgesat.io.tables import distributions, edge_columns, edges, matrix, sequences
from edgesat.io.tables.cells import read_times
from edgesat.io.tables.header import find_table
from edgesat.io.tables.rows import Rows, filled_cells
from edgesat.io.tables.table import Evidence, Table, column_range
from edgesat.io.tables.totals import without_totals
from edgesat.network import Data
from edgesat.support.keywords import spell

Units = dict[tuple[str, ...], Records | Data]


class _Layout(NamedTuple):
    noun: str
    read: Callable[[Table, Request], Records | Data]
    evidence: Callable[[Table, Request], Evidence | None] = lambda *_: None


_LAYOUTS = {
    "edges": _Layout("an edge list", edges.read_edges, edge_columns.evidence),
    "matrix": _Layout("a matrix", matrix.read_matrix, matrix.evidence),
    "degrees": _Layout("a list of degrees", distributions.read_degrees, distributions.of_degrees),
    "histogram": _Layout("a histogram", distributions.read_histogram, distributions.of_histogram),
    "values": _Layout("a list of values", distributions.read_values),
    "sequence": _Layout("a sequence", sequences.read_symbol_column),
}


def interpret(found: Rows | Table, request: Request, by: Sequence[Column] = ()) -> Units:
    """Read a table as what the request says that it holds, or as what it shows itself to be.

    Rows are split into units by the columns `by`, once all of them have shown what they mean.
    """
    if isinstance(found, Rows) and not by:
        spans = [column_range(column) for column in request.columns]
        if request.format == "sequence" and request.time is None and all(spans) and len(spans) < 2:
            return {(): sequences.read_bouts(found, *spans)}
        if request.format == "adjlist":
            return {(): read_adjacency_list(found, request)}
    table = _as_table(found, request, by)
    table = replace(table, taken=(keys := tuple(map(table.find, by))))
    layout = _choose(table, request)
    noun, read, _ = _LAYOUTS[layout]
    if layout in ("degrees", "histogram", "values"):
        request.refuse(noun, "time", "min_weight", "two_mode", "project", "directed", "split")
    table = without_totals(table, layout)
    if not by:
        return {(): read(table, request)}
    if layout == "matrix":
        raise InputError("a matrix cannot be split by columns; give a file for each unit")
    if layout == "edges":
        table, request = edge_columns.settle(table, request)
    if request.time is not None:
        columns, clock = list(table.columns), table.find(request.time)
        columns[clock] = pl.Series(read_times(table, clock)[0])
        table = replace(table, columns=columns)
    labels = pl.DataFrame({str(i): table.labels(key, "name") for i, key in enumerate(keys)})
    groups = labels.cast(pl.String).with_row_index().group_by(labels.columns, maintain_order=True)
    units = {}
    for *key, rows in groups.all().iter_rows():
        with about(f"in {', '.join(key)}"):
            units[tuple(key)] = read(table.take(rows), request)
    return units


def _as_table(found: Rows | Table, request: Request, more: Sequence[Column] = ()) -> Table:
    if isinstance(found, Table):
        table = found
    elif request.format in ("degrees", "values") and len(found.frame) == 1 and not request.columns:
        listed = filled_cells(found.frame).explode("cells")  # Numbers on one line are a list.
        cells = pl.col("cells").str.strip_chars("[]")
        table = find_table(
            replace(found, frame=listed.with_columns(pl.concat_list(cells)), cut_short=False), ()
        )
    else:
        named = [*request.columns[:2], *more, *([] if request.time is None else [request.time])]
        table = find_table(found, [column for column in named if not column_range(column)])
    if not len(table.lines) and not table.nodes:
        raise InputError("the table is empty")
    return table


def _choose(table: Table, request: Request) -> str:
    if request.format in _LAYOUTS:
        return request.format
    if request.format not in (None, *SEPARATORS, "xlsx", "parquet"):
        raise InputError(f"this table cannot be read as {request.format}")
    if table.layout and not request.columns:
        return table.layout
    if request.columns or request.time is not None or not len(table.lines):
        return "edges"
    offered = {name: layout.evidence(table, request) for name, layout in _LAYOUTS.items()}
    found = {name: evidence for name, evidence in offered.items() if evidence}
    best = {name: evidence for name, evidence in found.items() if evidence.strong} or found
    if len(best) > 1:
        readings = " or ".join(f"{_LAYOUTS[name].noun} ({e.reason})" for name, e in best.items())
        options = " or ".join(spell("format", name) for name in best)
        raise InputError(f"it could be {readings}; give {options}")
    # With no evidence at all, the reader of edges says what it misses.
    return next(iter(best), "edges")
