"""Tables from the data frames, arrays and lists that callers have in memory."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.tables.cells import as_series
from edgesat.io.tables.table import Table, frame_table


def is_instance(data: object, module: str, *classes: str) -> bool:
    """Test a type without importing its library: a caller who has one has done that."""
    loaded = sys.modules.get(module)
    return isinstance(data, tuple(getattr(loaded, name, ()) for name in classes))


def as_table(data: Any, *, indexed: bool = False) -> Table:
    """Wrap a frame, an array or a list of rows. If `indexed`, pandas' index is always a column."""
    if is_instance(data, "networkx.classes.reportviews", "DiDegreeView"):
        data = [degree for _, degree in data]
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return frame_table(data.lazy().collect(), "data frame")
    if is_instance(data, "pandas", "DataFrame"):
        return _pandas_table(data, indexed)
    if isinstance(data, dict):
        raise InputError("a dict could hold several things; pass a graph, a data frame or a list")
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"cannot make a network of {type(data).__name__}")
    array = np.asarray(data) if hasattr(data, "__array__") else _object_array(list(data))
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected a list, a table or a matrix, got shape {array.shape}")
    columns = list(array.reshape(len(array), -1).T)
    if len(columns) == 3 and all(isinstance(cell, Mapping) for cell in columns[2]):
        # As NetworkX lists edges with their data.
        keys = dict.fromkeys(key for cell in columns[2] for key in cell)
        values = [[c.get(key, 1 if key == "weight" else None) for c in columns[2]] for key in keys]
        return _table([*columns[:2], *values], ["source", "target", *map(str, keys)], "in-memory")
    return _table(columns, None, "in-memory")


def _table(columns: list[Any], header: list[str] | None, kind: str) -> Table:
    frame = pl.DataFrame({str(i): as_series(cells) for i, cells in enumerate(columns)})
    return replace(frame_table(frame, kind), header=header)


def _object_array(rows: list[Any]) -> np.ndarray:
    """An array of the rows, whose cells may themselves be tuples, as NetworkX's nodes can."""
    lengths = [len(row) if isinstance(row, tuple | list | np.ndarray) else None for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            raise InputError(f"row {index + 1} differs in length from row 1")
    if not rows or lengths[0] is None:
        return np.fromiter(rows, dtype=object)
    cells = np.fromiter((cell for row in rows for cell in row), dtype=object)
    return cells.reshape(len(rows), lengths[0])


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
    table = _table(
        list(map(_values, cells)), header if labels or not numbered else None, "data frame"
    )
    return replace(table, layout="matrix" if pivot and not table.named_ends else None)


def _values(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    cells = as_series(column.astype(object).where(column.notna(), None).to_numpy())
    coded = column.dtype.name == "category" and cells.dtype.is_integer()
    return cells.cast(pl.String).cast(pl.Categorical) if coded else cells
