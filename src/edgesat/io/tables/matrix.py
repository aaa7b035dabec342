"""Read adjacency matrices and pivot tables, with labels above, beside, both or neither."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, matrix_records
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_presence, as_weights
from edgesat.io.tables.headings import only_count
from edgesat.io.tables.table import ABSENT, Table, as_text, is_numeric
from edgesat.support.keywords import spell


class _Grid(NamedTuple):
    """A table's entries, 0 where missing or `unreadable`, and the labels around them."""

    table: Table
    entries: Any
    unreadable: np.ndarray
    rows: list[str]
    columns: list[str]


def evidence(table: Table, request: Request) -> bool | None:
    """True if labels or entries show a matrix, False if they allow one, and else None."""
    width, height = len(table.columns), len(table.lines)
    if width < 3 or table.taken:
        return None
    # Some rows are enough to tell a matrix from a long list.
    grid = _find_grid(table.take(slice(200)) if height > max(200, width + 1) else table, request)
    (_, entries, unreadable, rows, columns), corner = grid, (grid.table.header or [""])[0]
    faults, size = unreadable.sum(), len(entries)
    sound = faults < min(entries.shape) or faults == unreadable.trace()
    sound = bool(sound) and not table.uneven and len(set(rows)) == len(rows)
    binary, sparse = bool((entries <= 1).all()), (entries == 0).mean() > 0.2
    if not (rows and columns):
        if sound and request.has_modes and (binary or width > 4):
            return binary
        hollow = size > 3 and not entries.diagonal().any()
        unlike_edges = bool(size > 5 or binary or hollow or (entries[:, :2] % 1).any())
        return unlike_edges if sound and 2 < size == entries.shape[1] else None
    # pandas numbers both sides of any table, a list of edges too.
    if not corner and width < 5 and columns[0] == "0" and only_count(columns):
        return (sound and (binary or np.array_equal(entries, entries.T))) or None
    side = as_text(table.columns[0].head(100_000)).unique().head(5 * width + 1000)
    # Labels on both sides mark a matrix even if it is damaged, which reading will report.
    if (shared := len({*map(_bare, [*rows, *side])} & {*map(_bare, columns)})) or not sound:
        return sound or shared > max(1, width / 2 - 1) or None
    # With none on both, the first column may be an edge's first end, or the number of its row.
    if corner:
        ids = _heads_ids([corner, *columns])
        return ids and headings.is_heading(corner) if ids or sparse or request.has_modes else None
    if not all(map(str.isdigit, rows)):
        return bool(sparse or width > 3)
    by_place = _match_by_place(grid)
    return binary or (by_place and size > 3) if binary or by_place or width > 4 else None


def read_matrix(table: Table, request: Request) -> Records:
    """Match rows to columns by label. Labels that are all different are two kinds of node."""
    if table.uneven:
        raise InputError(f"{table.uneven}; every row of a matrix has the same length")
    table, entries, unreadable, rows, columns = grid = _without_totals(table, request)
    for label, count in (*Counter(rows).items(), *Counter(columns).items()):
        if count > 1 or not label:
            problem = f"the label {label!r} twice" if label else "a row or column without a label"
            raise InputError(f"the matrix has {problem}")
    (height, width), two_mode = entries.shape, request.has_modes
    names = columns if not rows or (columns and only_count(rows)) else rows
    places = np.arange(width)
    if rows and columns and not two_mode and not _match_by_place(grid):
        names, places = _match_by_label(rows, columns)
        two_mode = len(names) == height + width
    elif (height != width and not two_mode) or not width:
        advice = f"if they are two kinds of node, give {spell('two_mode', True)}"
        raise InputError(f"the {height} rows and {width} columns have no labels to match; {advice}")
    # A diagonal may be crossed out in any way.
    wrong = unreadable & ((np.arange(height)[:, None] != places) | two_mode)
    for j in np.nonzero(wrong)[1][:1]:
        table.refuse(wrong[:, j], "is not a number, or could be two", table.columns[j + bool(rows)])
    if two_mode:
        names = rows or [f"row {i + 1}" for i in range(height)]
        names = names + (columns or [f"column {i + 1}" for i in range(width)])
    elif rows and columns:
        i, j = np.nonzero(entries)
        entries = scipy.sparse.coo_array((entries[i, j], (i, places[j])), (len(names), len(names)))
    reading = f"{table.kind} {height}×{width} matrix, {'with' if rows or columns else 'no'} labels"
    found = matrix_records(entries, reading, replace(request, two_mode=two_mode))
    modes = ("rows", "1", (table.header or [""])[0]), ("columns", "2")
    return replace(found, names=names or None, modes=modes, notes=table.notes, sparse=False)


def _find_grid(table: Table, request: Request) -> _Grid:
    if table.header is None and len(table.lines) > 1 and _has_numbers_as_header(table):
        table = table.with_header()
    elif table.header and table.notes and table.lines[1:].len() and not any(table.row(0)[1:]):
        # Under a title, pandas gives the rows' heading a line.
        table = table.take(slice(int(headings.is_heading(table.row(0)[0])), None))
    header, width, height = table.header or [], len(table.columns), len(table.lines)
    side = as_text(table.columns[0]).to_list()
    words = 2 * int(as_weights(table.columns[0])[1].sum()) >= height
    spare = width == height + 1 and (header or (height > 2 and only_count(side)))
    skip = int(width > 1 and bool(words or spare or header[:1] == [""] or _heads_ids(header)))
    entries, bad = np.reshape(as_weights(*table.columns[skip:], told=request), (2, -1, height)).mT
    # pandas writes the id 7 as 7.0, and R writes 100000 as 1e+05.
    whole = re.compile(r"\d{1,15}\.0|\d(\.\d+)?[eE]\+0\d").fullmatch
    side, header = ([f"{float(x):.15g}" if whole(x) else x for x in xs] for xs in (side, header))
    return _Grid(table, np.nan_to_num(entries), bad > 0, side * skip, header[skip:])


def _heads_ids(header: list[str]) -> bool:
    """Whether a word is followed by numbers, but for the odd heading of totals or of NaN."""
    return 2 * sum(map(is_numeric, header)) >= len(header) - 1 > 0 and not is_numeric(header[0])


def _has_numbers_as_header(table: Table) -> bool:
    top, side = table.row(0), as_text(table.columns[0].head(len(table.columns) + 2)).to_list()
    if len(set(top[1:])) < len(top) - 1:
        return False
    if _heads_ids(top) and len(set(side)) == len(side):
        # Beside names, ids head a sparse table, unless a square has its labels only at its side.
        sparse = np.mean([~as_presence(cells[1:]) for cells in table.columns[1:200]]) > 0.25
        ids = sparse and len(top) != len(side) + 1 and all(map(str.isdigit, top[1:-1]))
        return bool(ids or all(map(is_numeric, side[1:])))
    if len(side) == len(top) + 1:
        return top[0] not in top[1:] and (len(top) > 5 or only_count(top))
    # A symmetric matrix of weights has the same first row and column too.
    return sorted(top[1:]) == sorted(side[1:]) and len(top) > 5 and only_count(top[1:])


def _without_totals(table: Table, request: Request) -> _Grid:
    """Drop a first or last row or column that sums or averages the others, or stands for none."""
    table, entries, _, side, top = grid = _find_grid(table, request)
    none = [ABSENT, *(code for code in request.missing if not is_numeric(code))]
    rows, columns = _kept(entries, side, top, none), _kept(entries.T, top, side, none)
    if rows.all() and columns.all():
        return grid
    kept, note = [True] * bool(side) + columns.tolist(), "Left out totals, and what has no label."
    table = table.take(pl.Series(rows), *{note} - {*table.notes})
    cells, header = (
        [*compress(table.columns, kept)],
        table.header and [*compress(table.header, kept)],
    )
    return _without_totals(replace(table, columns=cells, header=header), request)


def _kept(lines: np.ndarray, labels: list[str], across: list[str], none: list[str]) -> Any:
    kept = ~np.isin(labels, none) if labels else np.ones(len(lines), dtype=bool)
    for place in (-1, 0) if len(labels) > 1 else ():
        label, line, rest = labels[place], lines[place], np.delete(lines, place, axis=0)
        covers = (rest.any(0) == (line != 0)).all()
        named = (headings.is_total(label) and place) or (covers and headings.is_summary(label))
        # Under any other label, only the sums can tell.
        mirrored = bool(across) and label == across[place]
        apart = line[place] > 0 if mirrored else len(labels) > 3 and label not in across and place
        if named or (apart and np.allclose(rest.sum(0), line) and (rest != 0).sum(0).max() > 1):
            return np.arange(len(lines)) != place % len(lines)
    return kept | (not kept.any())


def _bare(label: str) -> str:
    """A label without what R may do to it: ``X7``, ``Leg.wave``."""
    return headings.plain(re.sub(r"^X(?=[\d.])", "", label)) or label


def _match_by_place(grid: _Grid) -> bool:
    """Whether a matrix of one mode has on one side only the numbers that a program put there."""
    table, entries, _, rows, columns = grid
    hollow = not entries.diagonal().any() and not all(map(is_numeric, rows + columns))
    square = 2 < len(rows) == len(columns) and (hollow or np.array_equal(entries, entries.T))
    numbered = not (table.header or [""])[0] and (only_count(rows) or only_count(columns))
    return square and numbered and {*map(_bare, columns)} != {*map(_bare, rows)}


def _match_by_label(rows: list[str], columns: list[str]) -> tuple[list[str], np.ndarray]:
    """Every label, rows first, and for each column the number of its label."""
    numbers, strays = {label: i for i, label in enumerate(rows)}, set(columns) - set(rows)
    respelled = {_bare(label): label for label in sorted(set(rows) - set(columns))}
    # Case is passed over only if that matches every label: Abc and ABC may be two genes.
    if set(respelled) != set(map(_bare, strays)):
        respelled = {bare: label for bare, label in respelled.items() if not label.isalpha()}
    labels = [respelled.get(_bare(label), label) if label in strays else label for label in columns]
    places = [numbers.setdefault(label, len(numbers)) for label in labels]
    return list(numbers), np.array(places)
