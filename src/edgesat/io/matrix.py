"""Read adjacency matrices: tables with or without labels, and arrays."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io import headers, limits
from edgesat.io.simplify import counted, simple_graph
from edgesat.io.table import MISSING, Table, is_numeric
from edgesat.network import FloatArray, Network

_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True, kw_only=True, eq=False)
class _Layout:
    """Where a table's entries are, and its labels. `first` is the first row of entries."""

    entries: list[pl.Series]
    first: int
    row_labels: list[str] | None
    column_labels: list[str] | None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.entries[0]) if self.entries else 0, len(self.entries)


def from_entries(
    shape: tuple[int, int],
    rows: NDArray[Any],
    columns: NDArray[Any],
    values: NDArray[Any],
    *,
    reading: str,
    names: Sequence[str] | None = None,
    notes: Iterable[str] = (),
) -> Network:
    """Make a network of a matrix's stored entries. One that is not square is bipartite."""
    n_nodes, said = shape[0], list(notes)
    if shape[0] != shape[1]:
        n_nodes, columns = sum(shape), columns.astype(np.int64) + shape[0]
        said.append("The matrix is not square: rows and columns are two sets of nodes.")
    limits.check_node_count(n_nodes)
    missing, zero = values != values, values == 0
    if missing.any():
        said.append(f"{counted(int(missing.sum()), 'missing entry')} taken as no edge.")
    if zero.any():
        said.append(f"{counted(int(zero.sum()), 'listed entry')} of zero taken as no edge.")
    links, values = np.column_stack([rows, columns])[~(missing | zero)], values[~(missing | zero)]
    links = links.astype(np.int64)
    forward, backward = (np.sort(links[:, i] << 32 | links[:, 1 - i]) for i in (0, 1))
    symmetric = np.array_equal(forward, backward)
    if symmetric:
        lower = links[:, 0] >= links[:, 1]
        links, values = links[lower], values[lower]
    one_sided = (links[:, 0] >= links[:, 1]).all() or (links[:, 0] <= links[:, 1]).all()
    return simple_graph(
        n_nodes,
        links,
        names=names,
        two_mode=shape[0] != shape[1],
        reading=reading,
        directed=0 if one_sided else len(links),
        weighted=len(links) if (values != 1).any() else 0,
        notes=said,
    )


def from_dense(
    matrix: NDArray[Any],
    *,
    reading: str,
    names: Sequence[str] | None = None,
    notes: Iterable[str] = (),
) -> Network:
    """Make a network of a full matrix."""
    rows, columns = np.nonzero(matrix)
    shape, values = (matrix.shape[0], matrix.shape[1]), matrix[rows, columns]
    return from_entries(shape, rows, columns, values, reading=reading, names=names, notes=notes)


def is_matrix(table: Table) -> bool:
    """Whether a table is an adjacency matrix and not an edge list. Raises if it could be both."""
    width, height = len(table.columns), len(table.lines)
    if width < 3:
        return False
    if table.header and len(headers.endpoint_pairs(table.header)) == 1 and width < 6:
        return False
    # Labels on both sides mark a matrix even if it is damaged, which `read_matrix` will report.
    side = set(map(headers.plain, table.columns[0].head(2 * width).cast(pl.String).drop_nulls()))
    shared = side & set(map(headers.plain, (table.header or [])[1:]))
    indexed = height >= width and shared <= {"0", "1", "2", "3"}  # As pandas numbers both sides.
    if len(shared) > max(1, width / 2 - 1) and not indexed:
        return True
    if abs(width - height) > 1 or table.uneven:
        return False
    layout = _find_layout(table)
    size = layout.shape[0]
    if layout.row_labels and layout.column_labels and layout.first and _column_order(layout):
        return True
    if layout.shape != (size, size) or size < 3:
        return False
    matrix, unreadable = _read_entries(layout)
    if unreadable.sum() >= size:
        return False
    if size > 5 or np.isin(matrix, (0, 1)).all() or (size > 3 and not matrix.diagonal().any()):
        return True
    raise InputError(
        f"it could be an edge list or a {size}×{size} matrix; "
        "give --format edges or --format matrix"
    )


def read_matrix(table: Table) -> Network:
    """Read a table of entries, with labels above, beside, both or neither."""
    if table.uneven:
        raise InputError(f"{table.uneven}; every row of a matrix has the same length")
    layout = _find_layout(table)
    (height, width), rows, columns = layout.shape, layout.row_labels, layout.column_labels
    two_mode = rows and columns and height != width and set(rows).isdisjoint(columns)
    if (height != width and not two_mode) or not width:
        raise InputError(
            f"the matrix has {counted(height, 'row')} and {counted(width, 'column')}; "
            "it must be square, unless labels show that rows and columns are different nodes"
        )
    matrix, unreadable = _read_entries(layout)
    if unreadable.any():
        row, column = map(int, np.argwhere(unreadable)[0])
        cell = str(layout.entries[column][row])[:40]
        raise InputError(f"{table.place(layout.first + row)}: {cell!r} is not a number")
    names = rows or columns
    if rows and columns and two_mode:
        names = rows + columns
    elif rows and columns:
        order = _column_order(layout)
        if order is None:
            stray = next((label for label in rows if label not in columns), rows[0])
            raise InputError(f"the rows and columns have different labels, such as {stray!r}")
        matrix = matrix[:, order]
    if names and len(set(names)) < len(names):
        twice = pl.Series(names).filter(pl.Series(names).is_duplicated())[0]
        raise InputError(f"the matrix has the label {twice!r} twice")
    reading = f"{table.kind} {height}×{width} matrix, {'with' if names else 'no'} labels"
    return from_dense(matrix, reading=reading, names=names, notes=table.notes)


def _find_layout(table: Table) -> _Layout:
    first = 0
    if table.header is None and len(table.lines) > 1 and _has_numbers_as_header(table):
        table, first = table.with_header(), 1
    side = [cell or "" for cell in table.columns[0].cast(pl.String)]
    header = table.header
    labelled = 2 * sum(map(_is_entry, side)) <= len(side) or (
        not header[0] or header[1:] == side
        if header
        else len(table.columns) == len(side) + 1 and _counts(side)
    )
    labelled = labelled or (len(table.columns) == len(side) + 1 and header is not None)
    return _Layout(
        entries=table.columns[labelled:],
        first=first,
        row_labels=side if labelled else None,
        column_labels=header and header[labelled:],
    )


def _has_numbers_as_header(table: Table) -> bool:
    top, side = table.row(0), table.columns[0].cast(pl.String).to_list()
    distinct = len(set(top[1:])) == len(top) - 1
    if len(side) == len(top) + 1:
        return distinct and top[0] not in top[1:] and not (len(top) < 4 and not _counts(top))
    same = distinct and sorted(top[1:]) == sorted(map(str, side[1:]))
    # A symmetric matrix of weights has the same first row and column too.
    return same and (not is_numeric(top[0]) or (len(top) > 5 and _counts(top[1:])))


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))


def _is_entry(cell: str) -> bool:
    return is_numeric(cell) or cell.lower() in (*MISSING, *_TRUTHS)


def _column_order(layout: _Layout) -> list[int] | None:
    """For each row, the column with its label, allowing for how R rewrites headings."""
    rows, columns = layout.row_labels or [], layout.column_labels or []
    if len(rows) != len(columns):
        return None
    for spelling in (str, str.casefold):
        if sorted(map(spelling, rows)) == sorted(map(spelling, columns)):
            position = {spelling(label): i for i, label in enumerate(columns)}
            return [position[spelling(label)] for label in rows]
    bare = [[headers.plain(label).lstrip("x") for label in labels] for labels in (rows, columns)]
    numbered = _counts([re.sub(r"^(V|X|column_)", "", label) for label in columns])
    same = bare[0] == bare[1] or (len(rows) > 2 and (numbered or _counts(rows)))
    return list(range(len(rows))) if same else None


def _read_entries(layout: _Layout) -> tuple[FloatArray, NDArray[np.bool_]]:
    """The entries, with NaN for those missing, and where they are neither numbers nor missing."""
    cells = pl.concat(column.cast(pl.String) for column in layout.entries).fill_null("")
    numbers = cells.cast(pl.Float64, strict=False).to_numpy().copy()
    odd = np.flatnonzero(np.isnan(numbers))
    text = cells.gather(odd).str.to_lowercase().replace(_TRUTHS)
    # Only zero or not matters here, so a comma may be a decimal mark or a thousands separator.
    numbers[odd] = text.str.replace_all(r"(\d)[,.\s](\d)", "$1$2").cast(pl.Float64, strict=False)
    unreadable = np.zeros(len(cells), dtype=bool)
    unreadable[odd] = np.isnan(numbers[odd]) & ~text.is_in(MISSING).to_numpy()
    matrix, unreadable = (array.reshape(layout.shape[::-1]).T for array in (numbers, unreadable))
    if layout.shape[0] == layout.shape[1] and unreadable.diagonal().all():
        np.fill_diagonal(unreadable, False)  # Crossed out, as in a dominance matrix.
    return matrix, unreadable
