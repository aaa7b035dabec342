"""Read adjacency matrices and pivot tables, with labels above, beside, both or neither."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, matrix_records
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_weights
from edgesat.io.tables.table import Evidence, Table, is_numeric
from edgesat.keywords import spell
from edgesat.network import FloatArray
from edgesat.text import counted

_TOTAL = re.compile(r"(grand|row|col|column)?(totals?|sums?)(general|result)?|gesamt\w*|summe|σ")
# Enough rows to tell a matrix from a long list, without reading all of the list.
_GLANCE = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class _Grid:
    """A table's entries, NaN where missing or `unreadable`, and the labels around them."""

    table: Table
    entries: FloatArray
    unreadable: NDArray[np.bool_]
    doubtful: bool
    rows: list[str]
    columns: list[str]


def evidence(table: Table, request: Request) -> Evidence | None:
    """What speaks for a matrix: labels that recur on both sides, or the look of its entries."""
    width, height, header = len(table.columns), len(table.lines), table.header or []
    if width < 3 or table.taken or table.named_ends:
        return None
    grid = _find_grid(table.take(slice(_GLANCE)) if height > max(_GLANCE, width + 1) else table)
    rows, columns, entries = grid.rows, grid.columns, grid.entries
    readable = grid.unreadable.sum() <= min(entries.shape) and not table.uneven
    # pandas numbers both sides of any table, a list of edges too.
    indexed = header[:1] == [""] and width < 5 and columns[0] == "0" and _counts(columns)
    symmetric = np.array_equal(entries, entries.T)
    if indexed and not (readable and (symmetric or (np.nan_to_num(entries) <= 1).all())):
        return None
    if rows and columns:
        side = table.labels(0, None).cast(pl.String).head(100_000).to_list()
        shared = len(set(map(_bare, side)) & set(map(_bare, columns)))
        # Labels on both sides mark a matrix even if it is damaged, which reading will report.
        if shared > max(1, width / 2 - 1) or (shared and readable and len(set(rows)) == len(rows)):
            return Evidence("the same labels head rows and columns", strong=True)
        if not readable or len(set(rows)) < len(rows):
            return None
        by_place, bare_corner = _match_by_place(grid), not header or not header[0]
        if (by_place and len(rows) > 3) or (bare_corner and not indexed and not _counts(rows)):
            return Evidence("labels head rows and columns of numbers", strong=True)
        sparse = (np.nan_to_num(entries) == 0).mean() > 0.2
        if by_place or (
            sparse and width > 4
            if bare_corner
            else sparse or request.has_modes or _heads_ids(header)
        ):
            return Evidence("labels head rows and columns of numbers", strong=False)
        return None
    size = len(entries)
    if not readable or entries.shape != (size, size) or size < 3:
        return None
    plain = np.isin(entries, (0, 1)).all() or (np.nan_to_num(entries[:, :2]) % 1).any()
    hollow = size > 3 and not np.nan_to_num(entries.diagonal()).any()
    return Evidence(f"{size}×{size} numbers", strong=bool(size > 5 or plain or hollow))


def read_matrix(table: Table, request: Request) -> Records:
    """Match rows to columns by label. Labels that are all different are two kinds of node."""
    request.refuse("a matrix", "columns", "time")
    if table.uneven:
        raise InputError(f"{table.uneven}; every row of a matrix has the same length")
    grid = _without_totals(_find_grid(table))
    rows, columns, (height, width) = grid.rows, grid.columns, grid.entries.shape
    for labels in (rows, columns):
        if "" in labels or len(set(labels)) < len(labels):
            label = next(x for x in labels if not x or labels.count(x) > 1)
            problem = f"the label {label!r} twice" if label else "a row or column without a label"
            raise InputError(f"the matrix has {problem}")
    two_mode, places = request.has_modes, np.arange(width)
    names = rows or columns
    if rows and columns and not two_mode and not _match_by_place(grid):
        names, places = _match_by_label(rows, columns)
        two_mode = len(names) == height + width
    elif (height != width and not two_mode) or not width:
        raise InputError(
            f"the matrix has {counted(height, 'row')} and {counted(width, 'column')}, and no labels "
            f"to match them by; if they are two kinds of node, give {spell('two_mode', True)}"
        )
    elif columns and _counts(rows) and not _counts(columns):
        names = columns
    # A diagonal may be crossed out in any way.
    crossed = (np.arange(height)[:, None] == places) & (not two_mode)
    for row, column in np.argwhere(grid.unreadable & ~crossed).tolist()[:1]:
        cell = str(grid.table.columns[column + bool(rows)][row])[:40]
        raise InputError(f"{grid.table.place(row)}: {cell!r} is not a number")
    if grid.doubtful and request.min_weight is not None:
        raise InputError(
            "entries like 1,234 may have a decimal comma or thousands; write 1.234 or 1234"
        )
    if two_mode:
        names = rows or [f"row {i + 1}" for i in range(height)]
        names = names + (columns or [f"column {i + 1}" for i in range(width)])
    reading = f"{table.kind} {height}×{width} matrix, {'with' if rows or columns else 'no'} labels"
    entries = grid.entries
    if rows and columns and not two_mode:
        import scipy.sparse

        row, column = np.nonzero(entries)
        stored = entries[row, column], (row, places[column])
        entries = scipy.sparse.coo_array(stored, shape=(len(names), len(names)))  # type: ignore[assignment]
    found = matrix_records(entries, reading, two_mode, names=names or None, notes=grid.table.notes)
    corner = (grid.table.header or [""])[0]
    return replace(found, modes=(("rows", "1", corner), ("columns", "2")))


def _find_grid(table: Table) -> _Grid:
    if table.header is None and len(table.lines) > 1 and _has_numbers_as_header(table):
        table = table.with_header()
    elif (
        table.header
        and table.notes
        and len(table.lines) > 1
        and headings.is_heading(table.row(0)[0])
        and not any(table.row(0)[1:])
    ):
        table = table.take(slice(1, None))  # Under a title, pandas gives the rows' heading a line.
    header, width, height = table.header, len(table.columns), len(table.lines)
    first = table.columns[0]
    side = [] if first.dtype.is_nested() else table.labels(0, None).cast(pl.String).to_list()
    labelled = width > 1 and (
        2 * int(as_weights(first)[1].sum()) >= height
        or (width == height + 1 and (header is not None or (height > 2 and _counts(side))))
        or (header is not None and (not header[0] or _heads_ids(header)))
    )
    cells = table.columns[labelled:]
    if len({column.dtype for column in cells}) > 1:
        cells = [
            pl.repeat("?!", height, eager=True) if c.dtype.is_nested() else c.cast(pl.String)
            for c in cells
        ]
    entries, unreadable, doubtful = (a.reshape(-1, height).T for a in as_weights(pl.concat(cells)))
    columns = header[labelled:] if header else []
    return _Grid(
        table=table,
        entries=entries,
        unreadable=unreadable,
        doubtful=bool(doubtful.any()),
        rows=side * bool(labelled),
        columns=columns,
    )


def _heads_ids(header: list[str]) -> bool:
    return (
        bool(header)
        and not is_numeric(header[0])
        and all(map(is_numeric, header[1:-1] or header[1:]))
    )


def _has_numbers_as_header(table: Table) -> bool:
    top, side = table.row(0), [str(cell) for cell in table.columns[0].head(len(table.columns) + 2)]
    if len(set(top[1:])) < len(top) - 1:
        return False
    if _heads_ids(top) and all(map(is_numeric, side[1:])):
        return len(set(side)) == len(side)
    if len(side) == len(top) + 1:
        return top[0] not in top[1:] and (len(top) > 5 or _counts(top))
    # A symmetric matrix of weights has the same first row and column too.
    return sorted(top[1:]) == sorted(side[1:]) and len(top) > 5 and _counts(top[1:])


def _without_totals(grid: _Grid) -> _Grid:
    """Drop a last row or column that sums or averages the others."""
    values = np.nan_to_num(grid.entries)
    found = []
    for labels, others, lines in (
        (grid.rows, grid.columns, values),
        (grid.columns, grid.rows, values.T),
    ):
        word = headings.plain(labels[-1]) if len(labels) > 1 else None
        sums = (
            np.allclose(lines[:-1].sum(axis=0), lines[-1])
            and (lines[:-1] != 0).sum(axis=0).max(initial=0) > 1
        )
        mirrored = bool(others) and labels[-1:] == others[-1:]
        found.append(
            word is not None
            and (
                bool(_TOTAL.fullmatch(word))
                or (
                    word in ("all", "mean")
                    and np.array_equal(lines[:-1].any(axis=0), lines[-1] != 0)
                )
                or (
                    sums
                    and (
                        values[-1, -1] > 0
                        if mirrored
                        else len(labels) > 3 and labels[-1] not in others
                    )
                )
            )
        )
    if not any(found):
        return grid
    height, width = (size - drop for size, drop in zip(values.shape, found, strict=True))
    label = (grid.rows if found[0] else grid.columns)[-1]
    return replace(
        grid,
        table=grid.table.take(slice(height), f"Left out the totals, labelled {label!r}."),
        entries=grid.entries[:height, :width],
        unreadable=grid.unreadable[:height, :width],
        rows=grid.rows[:height],
        columns=grid.columns[:width],
    )


def _counts(labels: list[str]) -> bool:
    """Whether labels only count, like 1, 2, 3 or V1, V2, V3."""
    bare = [re.sub(r"^(V|X|column_)", "", label) for label in labels]
    return any(bare == [str(i + start) for i in range(len(bare))] for start in (0, 1))


def _bare(label: str) -> str:
    """A label without what R and pandas may do to it: ``X7``, ``Leg.wave``, ``7.0``."""
    return headings.plain(re.sub(r"^X(?=[\d.])|(?<=\d)\.0$", "", label)) or label


def _match_by_place(grid: _Grid) -> bool:
    """Whether a square matrix has on one side only the numbers that a program put there."""
    rows, columns = grid.rows, grid.columns
    if len(rows) != len(columns) or len(rows) < 3 or (grid.table.header or [""])[0]:
        return False
    if all(map(is_numeric, rows + columns)) and not np.array_equal(grid.entries, grid.entries.T):
        return False
    same = set(map(_bare, columns)) == set(map(_bare, rows))
    return not same and (_counts(rows) or _counts(columns))


def _match_by_label(rows: list[str], columns: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """Every label, rows first, and for each column the number of its label."""
    numbers = {label: i for i, label in enumerate(rows)}
    unmatched = sorted(set(rows) - set(columns))
    respelled = {_bare(label): numbers[label] for label in unmatched}
    # Another spelling counts only if it holds throughout: X1 and 1, or Abc and ABC, may differ.
    if sorted(map(_bare, unmatched)) != sorted(_bare(c) for c in columns if c not in numbers):
        respelled = {k: i for k, i in respelled.items() if not rows[i].isalpha()}
    places = [
        respelled[_bare(label)]
        if label not in numbers and _bare(label) in respelled
        else numbers.setdefault(label, len(numbers))
        for label in columns
    ]
    return list(numbers), np.array(places)
