"""The one place that decides what a table holds.

A layout is sure of a table, or only possible. Where none is sure and several are possible,
reading stops, with a message that names them.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import LAYOUTS, SEPARATORS, Column, Request, about
from edgesat.io.records import Records, to_network
from edgesat.io.tables import distributions, edge_columns, edges, headings, matrix, sequences
from edgesat.io.tables.cells import read_times
from edgesat.io.tables.header import find_table, without_totals
from edgesat.io.tables.rows import Rows, filled
from edgesat.io.tables.table import Table, column_range, is_numeric
from edgesat.network import Data
from edgesat.support.keywords import spell

Units = dict[tuple[str, ...], Data]
_LAYOUTS: dict[str, tuple[str, Callable[[Table, Request], Records | Data]]] = {
    "edges": ("an edge list", edges.read_edges),
    "adjlist": ("an adjacency list", edges.read_edges),
    "matrix": ("a matrix", matrix.read_matrix),
    "degrees": ("a list of degrees", distributions.read_degrees),
    "histogram": ("a histogram", distributions.read_histogram),
    "values": ("a list of values", distributions.read_values),
    "sequence": ("a sequence", sequences.read_symbol_column),
}


def interpret(found: Records | Rows | Table, request: Request, by: Sequence[Column] = ()) -> Units:
    """Read a table as what the request says that it holds, or as what it shows itself to be.

    Rows are split into units by the columns `by`, once all of them have shown what they mean.
    """
    if isinstance(found, Records):
        if by or (request.format in LAYOUTS[2:]):
            raise InputError(f"it is no table, so it has no columns and no other {spell('format')}")
        return {(): to_network(found, request)}
    if found.layout and request.format is None and not request.columns:
        request = replace(request, format=found.layout)
    given = [*(request.columns[:2] or [request.split and request.project]), *by, request.time]
    named = [column for column in given if column is not None and not column_range(column)]
    request.refuse("a sequence", *["split"] * (request.format == "sequence"))
    if request.format == "sequence" and isinstance(found, Rows) and not named:
        return {(): to_network(sequences.read_bouts(found, request), request)}
    table = found if isinstance(found, Table) else _as_table(found, request, named)
    if not len(table.lines) and not table.nodes:
        raise InputError("the table is empty")
    table = replace(table, taken=tuple(map(table.find, by)))
    noun, read = _LAYOUTS[layout := _choose(table, request)]
    if layout in ("degrees", "histogram", "values"):
        request.refuse(noun, "time", "min_weight", "two_mode", "project", "directed", "split")
    if layout != "matrix" and len(table.lines) and (layout != "sequence" or table.columns[1:]):
        table = without_totals(table)
    if layout in ("edges", "adjlist"):
        table, request = edge_columns.settle(table, request)
    if by and layout == "matrix":
        raise InputError("a matrix cannot be split by columns; give a file for each unit")
    units = {}
    for key, part in _split(table, by, request) if by else [((), table)]:
        with about(f"in {', '.join(key)}" if by else ""):
            data = read(part, request)
            units[key] = to_network(data, request) if isinstance(data, Records) else data
    return units


def _as_table(rows: Rows, request: Request, named: list[Any]) -> Table:
    if request.format == "adjlist" and not (named or request.columns):
        return edges.from_neighbours(rows)
    if request.format in ("degrees", "values") and len(rows.lines) == 1 and not request.columns:
        cells = filled(rows.cells)[0].str.strip_chars("[]")  # Numbers on one line are a list.
        lines, cells = rows.lines.new_from_index(0, len(cells)), cells.str.split("\n")
        rows = replace(rows, lines=lines, cells=cells)
    return find_table(rows, named)


def _split(table: Table, by: Sequence[Column], request: Request) -> list[tuple[Any, Table]]:
    if request.time is not None:  # One unit's dates may be too few to show which field is the day.
        clock = table.find(request.time)
        table = table.with_column(clock, pl.Series(read_times(table, clock)[0]))
    keys = [table.labels(table.find(x), "name").cast(str).alias(str(i)) for i, x in enumerate(by)]
    groups = pl.DataFrame(keys).with_row_index().group_by(pl.exclude("index"), maintain_order=True)
    return [(tuple(key), table.take(rows)) for *key, rows in groups.all().iter_rows()]


def _choose(table: Table, request: Request) -> str:
    if request.format in _LAYOUTS:
        return request.format
    if request.format not in (None, *SEPARATORS, "xlsx", "parquet"):
        raise InputError(f"this table cannot be read as {request.format}")
    told = request.columns or request.time is not None or request.split or table.konect[0]
    if told or table.named_ends:
        return "edges"
    sure = {"matrix": matrix.evidence(table, request), **distributions.evidence(table)}
    found = [name for name in sure if sure[name]]
    if not found and (found := [name for name in sure if sure[name] is not None]):
        possible = all(map(is_numeric, table.row(0)[:2]))
        with suppress(InputError):
            possible = bool(edge_columns.find_ends(table, request))
        lists = "matrix" in found and headings.series(table.header or ())[:1] > [0]
        found = ["edges"] * possible + found + ["adjlist"] * (possible and lists)
    if len(found) > 1:
        readings = " or ".join(_LAYOUTS[name][0] for name in found)
        options = " or ".join(spell("format", name) for name in found)
        raise InputError(f"it could be {readings}; give {options}")
    # With no evidence at all, the reader of edges says what it misses.
    return found[0] if found else "edges"
