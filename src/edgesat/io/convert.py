"""Accept the graphs, matrices, tables and arrays that callers already have in memory."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.matrix import from_dense, from_entries
from edgesat.io.options import ReadOptions, parse_options
from edgesat.io.reader import read, read_table
from edgesat.io.simplify import distinct_names, simple_graph
from edgesat.io.table import Table, frame_table
from edgesat.network import Data, Network


def as_data(data: object, **options: Unpack[ReadOptions]) -> Data:
    """Convert whatever describes a network, its degrees or a sample of values.

    Parameters
    ----------
    data : object
        A path; a NetworkX or igraph graph; a sparse or dense adjacency matrix; an edge table
        (Polars, pandas, an array or a list of pairs); or a flat sequence of numbers, which are
        degrees if all are whole and values otherwise. A Network, Degrees or Values is returned
        as it is.
    format, columns, time : optional
        As for `read`.

    Examples
    --------
    >>> as_data([("a", "b"), ("b", "c")]).n_nodes
    3
    >>> as_data([1, 2, 1]).n_edges
    2
    """
    if isinstance(data, str | os.PathLike):
        return read(data, **options)
    if hasattr(data, "read"):
        return read(data, **options)  # type: ignore[arg-type]
    request = parse_options(**options)
    format, wanted, time = request.format, list(request.columns), request.time
    graph = data if isinstance(data, Data) else _from_graph(data)
    if graph is not None:
        if isinstance(graph, Network) and not graph.n_nodes:
            raise InputError("the graph has no nodes")
        if wanted or time is not None or format not in (None, "edges", "matrix"):
            raise InputError("format, columns and time apply only to files, tables and arrays")
        return graph
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        square = data.shape[0] == data.shape[1] > 5 and not wanted and time is None
        if format == "matrix" or (format is None and square):
            return _named(from_dense(np.asarray(data), reading="adjacency matrix"), "an array")
    table = _as_table(data)
    if format is None and len(table.columns) == 1 and not wanted:
        format = _kind_of_list(table.columns[0])
    return _named(read_table(table, format, wanted, time), "data in memory")


def as_network(data: object, **options: Unpack[ReadOptions]) -> Network:
    """Convert as `as_data` does, but refuse data that has no edges to show."""
    network = as_data(data, **options)
    if not isinstance(network, Network):
        raise InputError(f"a network is needed, got only {type(network).__name__.lower()}")
    return network


def _named(data: Data, source: str) -> Data:
    return replace(data, origin=replace(data.origin, source=source))


def _is_instance(data: object, module: str, *classes: str) -> bool:
    """Test a type without importing its library: a caller who has one has done that."""
    loaded = sys.modules.get(module)
    return isinstance(data, tuple(getattr(loaded, name, ()) for name in classes))


def _from_graph(graph: Any) -> Data | None:
    if _is_instance(graph, "networkx", "Graph"):
        numbers = {node: i for i, node in enumerate(graph)}
        edges = list(graph.edges(data="weight"))
        network = simple_graph(
            len(numbers),
            [(numbers[source], numbers[target]) for source, target, _ in edges],
            names=distinct_names(list(numbers), list(map(repr, numbers))),
            reading="NetworkX graph",
            directed=len(edges) if graph.is_directed() else 0,
            weighted=sum(weight is not None for _, _, weight in edges),
        )
        return _named(network, str(graph.name) or "a NetworkX graph")
    if _is_instance(graph, "igraph", "Graph"):
        network = simple_graph(
            graph.vcount(),
            graph.get_edgelist(),
            names=distinct_names(graph.vs["name"]) if graph.is_named() else None,
            reading="igraph graph",
            directed=graph.ecount() if graph.is_directed() else 0,
            weighted=graph.ecount() if graph.is_weighted() else 0,
        )
        return _named(network, "an igraph graph")
    if _is_instance(graph, "scipy.sparse", "sparray", "spmatrix"):
        if graph.ndim != 2:
            raise InputError(f"a sparse matrix needs two dimensions, got shape {graph.shape}")
        stored = graph.tocoo(copy=True)
        stored.sum_duplicates()
        reading = "sparse adjacency matrix"
        network = from_entries(stored.shape, stored.row, stored.col, stored.data, reading=reading)
        return _named(network, "a sparse matrix")
    return None


def _as_table(data: Any) -> Table:
    if _is_instance(data, "networkx.classes.reportviews", "DiDegreeView"):
        data = [degree for _, degree in data]
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return frame_table(data, "data frame")
    if _is_instance(data, "pandas", "DataFrame"):
        return _pandas_table(data)
    if isinstance(data, dict):
        raise InputError("a dict could hold several things; pass a graph, a data frame or a list")
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"cannot make a network of {type(data).__name__}")
    array = np.asarray(data) if hasattr(data, "__array__") else _object_array(list(data))
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected a list, a table or a matrix, got shape {array.shape}")
    columns = {str(i): _series(c) for i, c in enumerate(array.reshape(len(array), -1).T)}
    return frame_table(pl.DataFrame(columns), "in-memory", headed=False)


def _object_array(rows: list[Any]) -> NDArray[Any]:
    """An array of the rows, whose cells may themselves be tuples, as NetworkX's nodes can."""
    lengths = [len(row) if isinstance(row, tuple | list | np.ndarray) else None for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            raise InputError(f"row {index + 1} differs in length from row 1")
    if not rows or lengths[0] is None:
        return np.fromiter(rows, dtype=object)
    cells = np.fromiter((cell for row in rows for cell in row), dtype=object)
    return cells.reshape(len(rows), lengths[0])


def _series(cells: NDArray[Any]) -> pl.Series:
    if cells.dtype.kind in "biuf":
        return pl.Series(cells)
    present = [None if cell is None or cell != cell else cell for cell in cells]
    for kind, dtype in ((int | np.integer, pl.Int64), (int | float | np.number, pl.Float64)):
        if all(cell is None or (isinstance(cell, kind) and abs(cell) < 2**53) for cell in present):
            return pl.Series(present, dtype=dtype, strict=False)
    return pl.Series([None if cell is None else str(cell) for cell in present], dtype=pl.String)


def _pandas_table(frame: Any) -> Table:
    # By way of NumPy, since Polars needs pyarrow to convert text columns.
    columns = [
        _series(cells.to_numpy())
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf"
        else _series(cells.astype(object).where(cells.notna(), None).to_numpy())
        for _, cells in frame.items()
    ]
    header = [str(name) for name in frame.columns]
    if len(header) > 1 and sorted(map(str, frame.index[: len(header) + 1])) == sorted(header):
        default = list(frame.index) == list(frame.columns) == list(range(len(header)))
        if not default:
            columns, header = [pl.Series(map(str, frame.index)), *columns], ["", *header]
    table = frame_table(pl.DataFrame({str(i): c for i, c in enumerate(columns)}), "data frame")
    return replace(table, header=None if header == table.header else header)


def _kind_of_list(cells: pl.Series) -> str:
    if not cells.dtype.is_numeric():
        raise InputError('a flat list must hold numbers; for symbols, pass format="sequence"')
    return "degrees" if cells.dtype.is_integer() or (cells == cells.round()).all() else "values"
