"""Read adjacency matrices and pivot tables, with labels above, beside, both or neither."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, matrix_records
from edgesat.io.tables import headings
from edgesat.io.tables.cells import TWO_MARKS, as_weights
from edgesat.io.tables.headings import only_count
from edgesat.io.tables.table import ABSENT, Table, as_text, is_numeric
from edgesat.network import FloatArray
from edgesat.support.keywords import spell
from edgesat.support.text import counted

# Enough rows to tell a matrix from a long list, without reading all of the list.
_GLANCE = 200


class _Grid(NamedTuple):
    """A table's entries, NaN where missing or `unreadable`, and the labels around them."""

    table: Table
    entries: FloatArray
    unreadable: NDArray[np.bool_]
    doubtful: bool
    rows: list[str]
    columns: list[str]


def evidence(table: Table, request: Request) -> bool | None:
    """True if labels or entries show a matrix, False if they allow one, and else None."""
    width, height, corner = len(table.columns), len(table.lines), (table.header or [""])[0]
    if width < 3 or table.taken:
        return None
    grid = _find_grid(table.take(slice(_GLANCE)) if height > max(_GLANCE, width + 1) else table)
    rows, columns, entries = grid.rows, grid.columns, np.nan_to_num(grid.entries)
    faults, size = grid.unreadable.sum(), len(entries)
    readable = (
        faults < min(entries.shape) or faults == grid.unreadable.trace()
    ) and not table.uneven
    binary, sparse = bool((entries <= 1).all()), (entries == 0).mean() > 0.2
    if not (rows and columns):
        if readable and request.has_modes and (binary or width > 4):
            return binary
        if not readable or entries.shape != (size, size) or size < 3:
            return None
        hollow = size > 3 and not entries.diagonal().any()
        return bool(size > 5 or binary or hollow or (entries[:, :2] % 1).any())
    # pandas numbers both sides of any table, a list of edges too.
    if not corner and width < 5 and columns[0] == "0" and only_count(columns):
        return (readable and (binary or np.array_equal(entries, entries.T))) or None
    side = table.labels(0, None).head(100_000).cast(pl.String).unique().head(5 * width + 1000)
    shared = len(set(map(_bare, [*rows, *side])) & set(map(_bare, columns)))
    sound = readable and len(set(rows)) == len(rows)
    # Labels on both sides mark a matrix even if it is damaged, which reading will report.
    if shared or not sound:
        return sound or shared > max(1, width / 2 - 1) or None
    # With none on both, the first column may be an edge's first end, or the number of its row.
    if corner:
        ids = _heads_ids([corner, *columns])
        return ids and headings.is_heading(corner) if ids or sparse or request.has_modes else None
    if not all(map(str.isdigit, rows)) and (sparse or width > 3):
        return True
    by_place = _match_by_place(grid)
    return (
        binary or (by_place and size > 3)
        if by_place or binary or (sparse and width > 4) or not rows[0].isdigit()
        else None
    )


def read_matrix(table: Table, request: Request) -> Records:
    """Match rows to columns by label. Labels that are all different are two kinds of node."""
    request.refuse("a matrix", "columns", "time")
    if table.uneven:
        raise InputError(f"{table.uneven}; every row of a matrix has the same length")
    grid = _without_totals(_find_grid(table.without(request.missing)))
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
            f"the matrix has {counted(height, 'row')} and {counted(width, 'column')}, and no "
            f"labels to match; if they are two kinds of node, give {spell('two_mode', True)}"
        )
    elif columns and only_count(rows) and not only_count(columns):
        names = columns
    # A diagonal may be crossed out in any way.
    crossed = (np.arange(height)[:, None] == places) & (not two_mode)
    for row, column in np.argwhere(grid.unreadable & ~crossed).tolist()[:1]:
        cell = str(grid.table.columns[column + bool(rows)][row])[:40]
        raise InputError(f"{grid.table.place(row)}: {cell!r} is not a number")
    if grid.doubtful and request.min_weight is not None:
        raise InputError(f"an entry like 1,234 {TWO_MARKS}")
    if two_mode:
        names = rows or [f"row {i + 1}" for i in range(height)]
        names = names + (columns or [f"column {i + 1}" for i in range(width)])
    reading = f"{table.kind} {height}×{width} matrix, {'with' if rows or columns else 'no'} labels"
    entries: Any = grid.entries
    if rows and columns and not two_mode:
        import scipy.sparse

        i, j = np.nonzero(entries)
        stored = entries[i, j], (i, places[j])
        entries = scipy.sparse.coo_array(stored, shape=(len(names), len(names)))
    notes = tuple(dict.fromkeys(grid.table.notes))
    request = replace(request, two_mode=two_mode)
    found = matrix_records(entries, reading, request, names=names or None, notes=notes)
    corner = (grid.table.header or [""])[0]
    return replace(found, modes=(("rows", "1", corner), ("columns", "2")))


def _find_grid(table: Table) -> _Grid:
    if table.header is None and len(table.lines) > 1 and _has_numbers_as_header(table):
        table = table.with_header()
    elif table.header and table.notes and len(table.lines) > 1:
        label, *cells = table.row(0)  # Under a title, pandas gives the rows' heading a line.
        table = table.take(slice(int(headings.is_heading(label) and not any(cells)), None))
    header, width, height = table.header, len(table.columns), len(table.lines)
    first = table.columns[0]
    side = [] if first.dtype.is_nested() else table.labels(0, None).cast(pl.String).to_list()
    labelled = width > 1 and (
        2 * int(as_weights(first)[1].sum()) >= height
        or (width == height + 1 and (header is not None or (height > 2 and only_count(side))))
        or (header is not None and (not header[0] or _heads_ids(header)))
    )
    weights: tuple[Any, ...] = as_weights(*table.columns[labelled:])
    entries, unreadable, doubtful = (each.reshape(-1, height).T for each in weights)
    if labelled and header and unreadable.any() and not np.nan_to_num(entries).any():
        signs = pl.concat(map(as_text, table.columns[1:]))
        marks = set(signs.unique().head(3)) - {"", None}
        if len(marks) == 1 and len(marks.pop()) == 1 and "" in signs:  # Any one sign among blanks.
            entries, unreadable = unreadable.astype(float), np.zeros_like(unreadable)
    rows, columns = side if labelled else [], header[labelled:] if header else []
    rows, columns = _as_ids(rows), _as_ids(columns)
    return _Grid(table, entries, unreadable, bool(doubtful.any()), rows, columns)


def _as_ids(labels: list[str]) -> list[str]:
    """Whole numbers in one spelling: pandas writes 7.0, and R 1e+05."""
    whole = re.compile(r"\d{1,15}\.0|\d(\.\d+)?[eE]\+0\d").fullmatch
    return [f"{float(label):.15g}" if whole(label) else label for label in labels]


def _heads_ids(header: list[str]) -> bool:
    """Whether a word is followed by numbers, but for the odd heading of totals or of NaN."""
    return not is_numeric(header[0]) and 2 * sum(map(is_numeric, header)) >= len(header) - 1 > 0


def _has_numbers_as_header(table: Table) -> bool:
    top, side = table.row(0), [str(cell) for cell in table.columns[0].head(len(table.columns) + 2)]
    if len(set(top[1:])) < len(top) - 1:
        return False
    if _heads_ids(top) and all(map(is_numeric, side[1:])):
        return len(set(side)) == len(side)
    if len(side) == len(top) + 1:
        return top[0] not in top[1:] and (len(top) > 5 or only_count(top))
    # A symmetric matrix of weights has the same first row and column too.
    return sorted(top[1:]) == sorted(side[1:]) and len(top) > 5 and only_count(top[1:])


def _without_totals(grid: _Grid) -> _Grid:
    """Drop a first or last row or column that sums or averages the others."""
    values = np.nan_to_num(grid.entries)
    rows = _without_total(values, grid.rows, grid.columns)
    columns = _without_total(values.T, grid.columns, grid.rows)
    if rows == columns == slice(None):
        return grid
    blank = ABSENT in {*grid.rows, *grid.columns} - {*grid.rows[rows], *grid.columns[columns]}
    what = "the entries that have no label" if blank else "the totals"
    inner = grid._replace(
        table=replace(grid.table, columns=grid.table.columns[columns.start :]).take(
            rows, f"Left out {what}."
        ),
        entries=grid.entries[rows, columns],
        unreadable=grid.unreadable[rows, columns],
        rows=grid.rows[rows],
        columns=grid.columns[columns],
    )
    return _without_totals(inner)


def _without_total(lines: FloatArray, labels: list[str], across: list[str]) -> slice:
    for place, others in ((-1, slice(-1)), (0, slice(1, None))) if len(labels) > 1 else ():
        label, line, rest = labels[place], lines[place], lines[others]
        word, covers = headings.plain(label), (rest.any(0) == (line != 0)).all()
        named = (headings.is_total(word) and (covers or place)) or (
            word in ("all", "mean") and covers
        )
        # Under any other label, only the sums can tell.
        mirrored = bool(across) and label == across[place]
        apart = line[place] > 0 if mirrored else len(labels) > 3 and label not in across and place
        named = named or label == ABSENT
        if named or (apart and np.allclose(rest.sum(0), line) and (rest != 0).sum(0).max() > 1):
            return others
    return slice(None)


def _bare(label: str) -> str:
    """A label without what R may do to it: ``X7``, ``Leg.wave``."""
    return headings.plain(re.sub(r"^X(?=[\d.])", "", label)) or label


def _match_by_place(grid: _Grid) -> bool:
    """Whether a square matrix has on one side only the numbers that a program put there."""
    rows, columns = grid.rows, grid.columns
    if len(rows) != len(columns) or len(rows) < 3 or (grid.table.header or [""])[0]:
        return False
    entries = np.nan_to_num(grid.entries)
    hollow = not entries.diagonal().any() and not all(map(is_numeric, rows + columns))
    if not (hollow or np.array_equal(entries, entries.T)):
        return False
    same = set(map(_bare, columns)) == set(map(_bare, rows))
    return not same and (only_count(rows) or only_count(columns))


def _match_by_label(rows: list[str], columns: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """Every label, rows first, and for each column the number of its label."""
    numbers = {label: i for i, label in enumerate(rows)}
    unmatched = sorted(set(rows) - set(columns))
    respelled = {_bare(label): numbers[label] for label in unmatched}
    # Case is passed over only if that matches every label: Abc and ABC may be two genes.
    if sorted(map(_bare, unmatched)) != sorted(_bare(c) for c in columns if c not in numbers):
        respelled = {k: i for k, i in respelled.items() if not rows[i].isalpha()}
    places = [
        respelled[_bare(label)]
        if label not in numbers and _bare(label) in respelled
        else numbers.setdefault(label, len(numbers))
        for label in columns
    ]
    return list(numbers), np.array(places)
