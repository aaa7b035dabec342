"""Find the table among a file's rows: its title, its header, its width and its totals."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.tables import headings
from edgesat.io.tables.cells import MARKS, as_weights, holds_numbers
from edgesat.io.tables.headings import is_heading, plain
from edgesat.io.tables.rows import Rows
from edgesat.io.tables.table import MISSING, Table, is_numeric, require_cells
from edgesat.support.keywords import spell
from edgesat.support.text import counted

MAX_COLUMNS = 30_000
_TITLE_ROWS = 20
_Row = list[str]


def find_table(rows: Rows, wanted: Sequence[object] = (), nodes: Collection[str] = ()) -> Table:
    """Set aside any title, find the header, and check that the rows agree in length.

    The header holds the `wanted` column names, or stands above the first of the `nodes`.
    """
    lengths = rows.cells.list.len().to_numpy().astype(int)
    if (width := lengths.max()) > min(MAX_COLUMNS, 1e6 / len(lengths) + 10 * lengths.mean()):
        limit = f"the limit of {MAX_COLUMNS:,}" if width > MAX_COLUMNS else "all the rest"
        raise InputError(
            f"{rows.unit} {rows.lines[int(lengths.argmax())]} has {width:,} cells, above "
            f"{limit}; if it is no table, give {spell('format', 'adjlist')}, sequence or values"
        )
    require_cells(width * len(lengths))
    top = rows.top(max(3 * _TITLE_ROWS, 3000 // width))
    names = {plain(name) for name in map(str, wanted) if not name.strip().isdigit()}
    start, headed = _above_nodes(top, nodes) if nodes else _find_start(top, names, rows)
    header, last = top[start] if headed else None, list(rows.commented_header)
    words = names & {*map(plain, last)} or _names_ends(last) or all(map(is_heading, last))
    if not (start or headed) and len(last) == len(top[0]) and (nodes or words):
        header = last
    cells, lengths = rows.cells[start + headed :].list, lengths[start + headed :]
    if not len(lengths):
        raise InputError(f"it has a header ({', '.join(top[start][:8])}) but no rows")
    width = max(lengths.max(), len(header or ()))
    columns = [cells.get(i, null_on_oob=True).fill_null("") for i in range(width)]
    table = rows.as_table(columns, header, start)
    if rows.cut_short and len(lengths) > 2 and (lengths[:-1] > lengths[-1]).all():
        raise InputError(f"{table.place(-1)} stops early: the file seems to be cut short")
    table = _align(table, lengths)
    return _without_repeats(table) if header else replace(table, header_doubt=_stands_apart(table))


def rows_above(rows: Rows, span: slice = slice(None)) -> int:
    """Where each row is a list, how many at the top are a header and its title."""
    count = 0
    for start, (row, below) in enumerate(pairwise(rows.top(5))):
        if is_numeric(row[0]) or rows.recur(row[span], start):
            break
        words = not any(map(is_numeric, row)) and is_numeric(below[0]) and any(row[1:])
        if words or any(map(is_heading, row)) or headings.heads_lists(row, below):
            count = start + 1
    return count


def _above_nodes(top: list[_Row], nodes: Collection[str]) -> tuple[int, bool]:
    """The header is the row above the first node with the most words that are no values."""
    first = next((i for i, row in enumerate(top) if any(x in nodes for x in row)), len(top))
    uses = Counter(chain(*top))
    words = {
        i: (sum(uses[x] == 1 and not _is_entry(x) for x in row) + (not row[0]), all(row[1:]))
        for i, row in enumerate(top[: min(first, _TITLE_ROWS)])
        if not is_numeric(row[0])
    }
    # Years may head columns, and be the ids of nodes too.
    headed = bool(words) or (is_heading(top[0][0]) and top[0][0] not in nodes)
    return max(words, key=lambda i: (*words[i], len(top[i])), default=0), headed


def _find_start(top: list[_Row], names: set[str], rows: Rows) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that is a header."""
    if named := [i for i, row in enumerate(top) if names and names <= {*map(plain, row)}]:
        return named[0], True
    filled = [sum(map(bool, row)) for row in top]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    # A header that says what it is may lie under any title, but not under rows of the table.
    for start, row in enumerate(top[:_TITLE_ROWS]):
        body, above = top[start + 1 :], set(chain(*top[:start])) - {""}
        if usual in filled[:start] and not above.isdisjoint(chain(*filter(row.__ne__, body))):
            break
        if _heads_grid(row, body) or (_names_ends(row) and _is_no_edge(row, body, not start)):
            return start, True
    # Any other is the first row of about the usual length. A matrix's lacks its corner.
    numbered, data = all(map(is_numeric, top[-1][:2])), []
    for start, row in enumerate(top[:_TITLE_ROWS]):
        long = filled[start] > usual and len(row) == len(top[-1])
        if long or usual - (usual > 2) <= filled[start] <= usual:
            known = all(map(is_heading, filter(None, row))) or headings.heads_lists(row, top[-1])
            if (known and not rows.recur(row, start)) or _heads_numbers(row, top[start + 1 :]):
                return start, True
        # With no header, a title is a phrase in one cell, or any text above rows of numbers.
        phrase = filled[start] == 1 and " " in "".join(row) and not rows.recur(row, start)
        if filled[start] == usual or not (phrase or (numbered and not _is_entry(row[0]))):
            data.append(start)
        if filled[start] == usual or all(map(is_numeric, row)) or rows.recur(row[:1], start):
            break
    # A row with some of the names is a header, so that an error can name those that it lacks.
    return (0, True) if names & set(map(plain, top[0])) else (min(data, default=0), False)


def _names_ends(row: _Row) -> bool:
    row = row[:-1] if row[-1:] == ["0"] else row  # pandas heads a nameless column of values so.
    return not any(map(is_numeric, row)) and bool(headings.endpoint_pairs(row))


def _is_no_edge(row: _Row, body: list[_Row], first: bool) -> bool:
    """Whether a row that names two ends is unlike the rest, as ``node1 node2`` need not be."""
    one, other = (row[i] for i in headings.endpoint_pairs(row)[0])
    later = set(chain(*filter(row.__ne__, body)))
    if one[:-1] == other[:-1]:
        alike = re.compile(f"{re.escape(one[:-1])}.*" if one[1:] else r"[^\W\d]")
        return not any(map(alike.fullmatch, later)) or _heads_numbers(row, body)
    return first or later.isdisjoint(row) or _heads_numbers(row, body)


def _heads_grid(row: _Row, body: list[_Row]) -> bool:
    """Whether `row` labels columns beside an empty corner, or as R and pandas number them."""
    (corner, *top), side = row, [cells[0] for cells in body]
    if not (top and (side or not corner) and all(top + side)) or len(set(top)) < len(top):
        return False
    if headings.only_count(row) and corner in ("0", "V1"):
        like = r"V\d+" if corner == "V1" else r"[-+.\d].*"
        return not any(re.fullmatch(like, cell) for cells in body for cell in cells[:2])
    if body and len(body[-1]) > len(row):  # R's write.table leaves out the corner.
        return len(row) > 2 and side[: len(row)] == row[: len(side)]
    entries = [_is_entry(cell) for cells in body[:50] for cell in cells[1:200]]
    labels = not any(map(_is_entry, row)) or (is_heading(corner) and not is_numeric(corner))
    grid = len(top) > 1 and labels and sum(entries) > 0.8 * len(entries)
    return len(set(side)) == len(side) and (grid or not corner)


def _is_entry(cell: str) -> bool:
    return is_numeric(cell) or cell.lower() in (*MISSING, *MARKS)


def _heads_numbers(row: _Row, body: list[_Row]) -> bool:
    """Whether `row` is a header by its text above numbers, and not an edge with one odd cell."""
    body, count = [cells for cells in body if cells != row], 0
    for i, cell in enumerate(row[:100]):
        if cell.lower() not in MISSING and not is_numeric(cell):
            below = [r[i] for r in body if len(r) > i and r[i].lower() not in MISSING]
            count += bool(below) and sum(map(is_numeric, below)) >= 0.9 * len(below)
    recurs = [any(r[i:] and r[i] and r[i] in row[:2] for r in body) for i in (0, 1)]
    return count > (2 if recurs[1] else recurs[0] or any(map(is_numeric, row)))


def _align(table: Table, lengths: np.ndarray) -> Table:
    """Match the header to the columns, drop empty ones at the sides, and find uneven rows."""
    header, columns = table.header, table.columns
    if header and len(header) == len(columns) - 1 and "" not in columns[-1]:
        header = ["", *header] if columns[0].is_unique().all() else header  # R's names of rows.
    used = [i for i, c in enumerate(columns) if any((header or [])[i : i + 1]) or (c != "").any()]
    span = slice(used[0], used[-1] + 1)
    width = max(i + 1 for i, x in enumerate(header) if x) if header else min(lengths[0], span.stop)
    odd = lengths.clip(max=width if header else span.stop) != width
    wide = header and span.stop > len(header)
    for row in np.flatnonzero(columns[used[-1]] != "" if wide else odd)[:1].tolist():
        found = f"{table.place(row)} has {counted(lengths[row], 'cell')}, but "
        found += f"{'the header' if header else table.place(0)} has {width}"
        if wide:
            raise InputError(f"{found}; put quotes around a name that holds a separator")
        table = replace(table, uneven=found)
    return replace(table, columns=columns[span], header=header and header[span])


def _without_repeats(table: Table) -> Table:
    """Drop the headers of files that were joined end to end, and Markdown's rule."""
    if all(re.fullmatch(":?-{3,}:?", cell) for cell in table.row(0)):
        table = table.take(slice(1, None))
    pairs = list(zip(table.columns, table.header or (), strict=True))[:4]
    repeat = pl.select(pl.all_horizontal(column == name for column, name in pairs)).to_series()
    note = f"Skipped {counted(int(repeat.sum()), 'repeat')} of the header."
    return table.take(~repeat, note) if repeat.any() and not repeat.all() else table


def _stands_apart(table: Table) -> bool:
    """Whether the first row's names never recur, and are words above numbers or above repeats."""
    first, cells = table.row(0)[:10], [column[1:] for column in table.columns[:10]]
    words = [i for i, x in enumerate(first[:2]) if x and not is_numeric(x)]
    if len(table.lines) < 2 or table.uneven or not words or not all(first[:2]):
        return False
    if any(map(is_numeric, first)):
        return any(holds_numbers(cells[i]) for i in words) and first[0] not in cells[0]
    later = pl.concat(cells)
    if all(len(x) < 2 for x in first) or later.is_in(list({*first} - {""})).any():
        return False
    if len(first[0]) > 2 and headings.endpoint_pairs(first[:2], any_stem=True):
        return not later.str.starts_with(first[0][:-1]).any()
    # A code such as n12 is like the codes below it.
    coded = re.search(r"\d", first[0]) and later.head(1000).str.contains(r"\d").any()
    return not coded and later.n_unique() < len(later)


def without_totals(table: Table) -> Table:
    """Drop the rows at the foot of a list that sum it up, with a note."""
    row = {i: x for i, x in enumerate(table.row(-1)) if x.strip().lower() not in MISSING}
    words = [i for i, x in row.items() if not is_numeric(x.split()[0])]
    if len(table.lines) < 3 or not words or not headings.is_summary(label := row[words[0]]):
        return table
    marked = [c.eq_missing(label) for c in table.columns if c.dtype == pl.String and label in c]
    if len(marked) == 2 and int(marked[0].sum()) * int(marked[1].sum()) == len(table.lines) > 8:
        # The margins of a matrix that was melted into a list of all pairs.
        return table.take(~(marked[0] | marked[1]), f"Left out the totals, labelled {label!r}.")
    if any(each[:-1].any() for each in marked):
        return table
    note = f"Left out {table.place(-1)} ({label}), which sums up the rows above."
    rest = without_totals(table.take(slice(-1), note))
    # Among names, Total may be a firm. Then its partner is a name, or a number that is no sum.
    figures = [i for i in row if i not in words]
    if holds_numbers(rest.columns[words[0]]) or (len(row) == 1 and not words[0]):
        return rest
    if any(row[i] != label for i in words):
        return table
    for i in figures:
        above = (values := np.nan_to_num(as_weights(table.columns[i])[0]))[: len(rest.lines)]
        summary = np.isclose(values[-1], [len(above), above.sum(), above.mean()], rtol=0.005)
        if i > words[0] and (summary.any() or not holds_numbers(rest.columns[i])):
            return rest
    if figures and figures[-1] > words[0] and headings.is_total(label):
        raise InputError(f"{table.place(-1)} ({label}) could be a total or data; remove or move it")
    return table
