"""Accept the graphs, matrices, tables and arrays that callers already have in memory."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io import reader
from edgesat.io.formats.attributes import graph_records
from edgesat.io.formats.libraries import igraph_records
from edgesat.io.options import Column, ReadOptions, Request, parse_options
from edgesat.io.records import Records, distinct_names, matrix_records, to_network
from edgesat.io.tables.cells import as_series
from edgesat.io.tables.meaning import Units, interpret, interpret_units
from edgesat.io.tables.table import Table, frame_table
from edgesat.network import Data, Network, with_origin
from edgesat.support.keywords import spell


def as_data(data: object, **options: Unpack[ReadOptions]) -> Data:
    """Convert whatever describes a network, its degrees or a sample of values.

    Parameters
    ----------
    data : object
        A path; a NetworkX or igraph graph; a sparse or dense adjacency matrix; an edge table
        (Polars, pandas, an array or a list of pairs); or a flat sequence of numbers, which are
        degrees if all are whole and values otherwise. A Network, Degrees or Values is returned
        as it is.
    **options
        The keywords of `read`. Of a graph, `time` names an edge attribute.

    Examples
    --------
    >>> as_data([("a", "b"), ("b", "c")]).n_nodes
    3
    >>> as_data([1, 2, 1]).n_edges
    2
    """
    if _is_file(data):
        return reader.read(cast(reader.Source, data), **options)
    request = parse_options(**options)
    graph = None if isinstance(data, Data) else _from_graph(data, request)
    if (graph or isinstance(data, Data)) and request.format not in (None, "edges", "matrix"):
        raise InputError(f"{spell('format')} applies only to files, tables and arrays")
    if isinstance(data, Data):
        request.refuse("data that are already read", *(set(vars(request)) - {"format"}))
        if isinstance(data, Network) and not data.n_nodes:
            raise InputError("the graph has no nodes")
        return data
    if graph:
        return with_origin(to_network(graph[0], request), source=graph[1])
    table = _as_table(data)
    pivot = _is_instance(data, "pandas", "DataFrame") and all(
        axis.name for axis in cast(Any, data).axes
    )
    if pivot and request.format is None and not request.columns and not table.named_ends:
        request = replace(request, format="matrix")
    if request.format is None and len(table.columns) == 1 and not request.columns:
        request = replace(request, format=_kind_of_list(table.columns[0]))
    return interpret(table, request)


def as_network(data: object, **options: Unpack[ReadOptions]) -> Network:
    """Convert as `as_data` does, but refuse data that has no edges to show."""
    network = as_data(data, **options)
    if not isinstance(network, Network):
        raise InputError(f"a network is needed, got only {type(network).__name__.lower()}")
    return network


def as_units(data: object, by: list[Column], **options: Unpack[ReadOptions]) -> Units:
    """Split a long table, in a file or in memory, as `read_units` does."""
    if _is_file(data):
        return reader.read_units(cast(reader.Source, data), by, **options)
    return interpret_units(_as_table(data), by, parse_options(**options))


def _is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or callable(getattr(data, "read", None))


def _is_instance(data: object, module: str, *classes: str) -> bool:
    """Test a type without importing its library: a caller who has one has done that."""
    loaded = sys.modules.get(module)
    return isinstance(data, tuple(getattr(loaded, name, ()) for name in classes))


def _from_graph(graph: Any, request: Request) -> tuple[Records, str] | None:
    if _is_instance(graph, "networkx", "Graph"):
        numbers = {node: i for i, node in enumerate(graph)}
        edges = list(graph.edges(data=True))
        keys = {key for _, _, attributes in edges for key in attributes}
        records = graph_records(
            "NetworkX graph",
            {"bipartite": [side for _, side in graph.nodes(data="bipartite")]},
            [(numbers[source], numbers[target]) for source, target, _ in edges],
            {str(key): [attributes.get(key) for _, _, attributes in edges] for key in keys},
            request,
            names=distinct_names(list(numbers), list(map(repr, numbers))),
            directed=graph.is_directed(),
        )
        return records, str(graph.name) or "a NetworkX graph"
    if _is_instance(graph, "igraph", "Graph"):
        return igraph_records(graph, "igraph graph", request, ("name",)), "an igraph graph"
    sparse = _is_instance(graph, "scipy.sparse", "sparray", "spmatrix")
    dense = isinstance(graph, np.ndarray) and graph.ndim == 2 and graph.dtype.kind in "biuf"
    if dense and request.format != "matrix":
        plain = request.format is None and not request.columns and request.time is None
        dense = plain and graph.shape[0] == graph.shape[1] > 5
    if not (sparse or dense):
        return None
    request.refuse("a matrix", "columns", "time")
    if graph.ndim != 2:
        raise InputError(f"a sparse matrix needs two dimensions, got shape {graph.shape}")
    if sparse:
        graph = graph.tocoo(copy=True)
        graph.sum_duplicates()
    reading = f"{'sparse ' * sparse}adjacency matrix"
    records = matrix_records(graph, reading, request.has_modes, sparse_matrix=sparse)
    return records, "a sparse matrix" if sparse else "an array"


def _as_table(data: Any) -> Table:
    if _is_instance(data, "networkx.classes.reportviews", "DiDegreeView"):
        data = [degree for _, degree in data]
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return frame_table(data.lazy().collect(), "data frame")
    if _is_instance(data, "pandas", "DataFrame"):
        return _pandas_table(data)
    if isinstance(data, dict):
        raise InputError("a dict could hold several things; pass a graph, a data frame or a list")
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"cannot make a network of {type(data).__name__}")
    array = np.asarray(data) if hasattr(data, "__array__") else _object_array(list(data))
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected a list, a table or a matrix, got shape {array.shape}")
    columns = list(array.reshape(len(array), -1).T)
    if len(columns) == 3 and all(isinstance(cell, Mapping) for cell in columns[2]):
        keys = dict.fromkeys(key for cell in columns[2] for key in cell)
        # As NetworkX lists edges with their data.
        named: dict[str, Any] = {"source": columns[0], "target": columns[1]}
        named |= {
            str(k): [c.get(k, 1 if k == "weight" else None) for c in columns[2]] for k in keys
        }
        return frame_table(pl.DataFrame({k: as_series(c) for k, c in named.items()}), "in-memory")
    frame = pl.DataFrame({str(i): as_series(cells) for i, cells in enumerate(columns)})
    return replace(frame_table(frame, "in-memory"), header=None)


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


def _pandas_table(frame: Any) -> Table:
    index, header = frame.index, [str(name) for name in frame.columns]
    numbered = header == [str(i) for i in range(len(header))]
    counting = index.dtype.kind in "iu" and not index.name
    # The index is data where it labels a matrix or a pivot table, or holds what was grouped by.
    labels = index.nlevels > 1 or bool(index.name and frame.columns.name)
    if len(header) > 1 and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        shared = set(map(str, index[:100_000])) & set(header)
        labels |= (index.dtype.kind == "O" and len(header) > 2) or bool(
            shared and not (numbered and counting)
        )
        labels |= len(shared) == len(header) == len(index) > 2
    levels = range(index.nlevels if labels else 0)
    header = [str(index.names[level] or "") for level in levels] + header
    cells = [*map(index.get_level_values, levels), *(column for _, column in frame.items())]
    columns = {}
    for i, each in enumerate(cells):
        plain = isinstance(each.dtype, np.dtype) and each.dtype.kind in "biuf"
        columns[str(i)] = as_series(
            each.to_numpy() if plain else each.astype(object).where(each.notna(), None).to_numpy()
        )
    table = frame_table(pl.DataFrame(columns), "data frame")
    return replace(table, header=None if numbered and not labels else header)


def _kind_of_list(cells: pl.Series) -> str:
    if not cells.dtype.is_numeric():
        raise InputError(
            f"a flat list must hold numbers; for symbols, give {spell('format', 'sequence')}"
        )
    return "degrees" if cells.dtype.is_integer() or (cells == cells.round()).all() else "values"
