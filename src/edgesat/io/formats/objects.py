"""The graphs, matrices, data frames and lists that callers have in memory."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.formats.attributes import as_columns, graph_records
from edgesat.io.options import Request
from edgesat.io.records import Records, matrix_records
from edgesat.io.tables.cells import as_series
from edgesat.io.tables.table import Table, frame_table


def _is_instance(data: object, module: str, *classes: str) -> bool:
    """Test a type without importing its library: a caller who has one has done that."""
    loaded = sys.modules.get(module)
    return isinstance(data, tuple(getattr(loaded, name, ()) for name in classes))


def from_object(data: Any, request: Request) -> Records | Table:
    """The links of a graph or of what is surely a matrix, and anything else as a table."""
    if _is_instance(data, "networkx", "Graph"):
        nodes, links = as_columns(list(data.nodes.values())), list(data.edges(data=True))
        edges = as_columns([link[2] for link in links])
        nodes[""], edges[""] = list(data), [link[end] for end in (0, 1) for link in links]
        fields = {"directed": data.is_directed(), "source": str(data.name) or "a NetworkX graph"}
        found = graph_records("NetworkX graph", nodes, edges, request, labels=[""], **fields)
        return replace(found, names=found.names or list(map(repr, data)))
    if _is_instance(data, "igraph", "Graph"):
        nodes, edges = ({key: x[key] for key in x.attributes()} for x in (data.vs, data.es))
        nodes[""], edges[""] = data.vs.indices, np.ravel(data.get_edgelist(), "F").tolist()
        fields = {"directed": data.is_directed(), "source": "an igraph graph"}
        return graph_records("igraph graph", nodes, edges, request, labels=["name"], **fields)
    if _is_instance(data, "scipy.sparse", "sparray", "spmatrix") and data.ndim == 2:
        (data := data.tocoo(copy=True)).sum_duplicates()
        return matrix_records(data, "adjacency matrix", request, source="a sparse matrix")
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        plain = request.format is None and not request.columns and request.time is None
        if request.format == "matrix" or (plain and data.shape[0] == data.shape[1] > 5):
            return matrix_records(data, "adjacency matrix", request, source="an array")
    first, *more = (table := as_table(data)).columns or [pl.Series()]
    if more or not first.dtype.is_numeric():
        return table
    return replace(table, layout="degrees" if (first.cast(float) % 1 == 0).all() else "values")


def as_table(data: Any, *, indexed: bool = False) -> Table:
    """Wrap a frame, an array or a list of rows. If `indexed`, pandas' index is always a column."""
    if _is_instance(data, "networkx.classes.reportviews", "DiDegreeView"):
        data = [degree for _, degree in data]
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return frame_table(data.lazy().collect(), "data frame")
    if _is_instance(data, "pandas", "DataFrame"):
        return _pandas_table(data, indexed)
    if isinstance(data, bytes | dict) or not isinstance(data, Iterable):
        advice = "pass a path, a graph, a data frame or a list"
        raise InputError(f"cannot make a network of {type(data).__name__}; {advice}")
    array = np.asarray(data) if hasattr(data, "__array__") else _object_array(list(data))
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected a list, a table or a matrix, got shape {array.shape}")
    columns = list(array.reshape(len(array), -1).T)
    if len(columns) == 3 and all(isinstance(cell, Mapping) for cell in columns[2]):
        # As NetworkX lists edges with their data.
        values = as_columns(list(columns[2]))
        values |= {k: [1 if x is None else x for x in values[k]] for k in {"weight"} & {*values}}
        return _table([*columns[:2], *values.values()], ["source", "target", *values], "in-memory")
    return _table(columns, None, "in-memory")


def _table(columns: list[Any], header: list[str] | None, kind: str) -> Table:
    frame = pl.DataFrame({str(i): as_series(cells) for i, cells in enumerate(columns)})
    return replace(frame_table(frame, kind), header=header)


def _object_array(rows: list[Any]) -> np.ndarray:
    """An array of the rows, whose cells may themselves be tuples, as NetworkX's nodes can."""
    rows = [row if isinstance(row, tuple | list | np.ndarray) else (row,) for row in rows]
    for place in (i for i, row in enumerate(rows, 1) if len(row) != len(rows[0])):
        raise InputError(f"row {place} differs in length from row 1")
    cells = np.fromiter(chain.from_iterable(rows), dtype=object)
    return cells.reshape(len(rows), -1) if cells.size else cells


def _pandas_table(frame: Any, indexed: bool) -> Table:
    index, header = frame.index, [str(name) for name in frame.columns]
    numbered = header == [str(i) for i in range(len(header))]
    counting = index.dtype.kind in "iu" and not index.name
    # The index is data where it labels a matrix or a pivot table, or holds what was grouped by.
    pivot = bool(index.name and frame.columns.name)
    labels = indexed or pivot or index.nlevels > 1
    if len(header) > 1 and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        shared = set(map(str, index[:100_000])) & set(header)
        labels |= index.dtype.kind == "O" and len(header) > 2
        labels |= bool(shared) and not (numbered and counting)
        labels |= len(shared) == len(header) == len(index) > 2
    levels = range(index.nlevels if labels else 0)
    header = [str(index.names[level] or "") for level in levels] + header
    cells = [*map(index.get_level_values, levels), *(column for _, column in frame.items())]
    table = _table([*map(_values, cells)], header if labels or not numbered else None, "data frame")
    return replace(table, layout="matrix" if pivot and not table.named_ends else None)


def _values(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    cells = as_series(column.astype(object).where(column.notna(), None).to_numpy())
    coded = column.dtype.name == "category" and cells.dtype.is_integer()
    return cells.cast(pl.String).cast(pl.Categorical) if coded else cells
