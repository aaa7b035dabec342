"""Find the table among a file's rows: its title, its header and its width."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Column
from edgesat.io.tables import headings
from edgesat.io.tables.cells import MARKS
from edgesat.io.tables.rows import Rows
from edgesat.io.tables.table import MISSING, Table, is_numeric, require_cells
from edgesat.network import IntArray
from edgesat.support.keywords import spell
from edgesat.support.text import counted

MAX_COLUMNS = 30_000
_TITLE_ROWS = 20
_SAMPLE = 1000


def find_table(rows: Rows, wanted: Sequence[Column] = (), nodes: Collection[str] = ()) -> Table:
    """Set aside any title, find the header, and check that the rows agree in length.

    A row that holds the `wanted` column names is the header. In a table of `nodes`, so is
    the first full row, unless it names one of them.
    """
    spaced = rows.kind.startswith("space") and not rows.padded  # Then no cell can be empty.
    frame = rows.frame if spaced else _without_empty_rows(rows.frame)
    lengths = frame["cells"].list.len().to_numpy().astype(int)
    _check_shape(frame, lengths, rows.unit)
    height = max(2 * _TITLE_ROWS, _SAMPLE * 3 // int(lengths[:_TITLE_ROWS].max()))
    top = [[cell.strip() for cell in row] for row in frame["cells"].head(height).to_list()]
    used = max(max((i for i, cell in enumerate(row, 1) if cell), default=1) for row in top)
    top = [row[:used] for row in top]  # Separators may trail.
    names = {headings.plain(name) for name in map(str, wanted) if not name.strip().isdigit()}
    start, headed = (
        _find_node_start(top, nodes) if nodes else _find_start(top, names, frame["cells"])
    )
    header = top[start] if headed else None
    notes = list(rows.notes)
    if start:
        notes.append(f"Skipped {counted(start, 'title ' + rows.unit)} above the table.")
    elif not headed and len(rows.commented_header) == len(top[0]):
        commented = list(rows.commented_header)
        if nodes or _names_columns(commented, names) or all(map(headings.is_heading, commented)):
            header = commented
    frame, lengths = frame[start + headed :], lengths[start + headed :]
    if frame.is_empty():
        raise InputError(f"it has a header ({', '.join(top[start][:8])}) but no rows")

    width = int(lengths.max())
    require_cells(width * len(frame))
    each = [pl.col("cells").list.get(i, null_on_oob=True).alias(str(i)) for i in range(width)]
    cells = pl.all().str.strip_chars() if rows.padded else pl.all()
    columns = frame.lazy().select(each).select(cells.fill_null("")).collect().get_columns()
    table = Table(
        columns=columns,
        header=header,
        lines=frame["line"],
        kind=rows.kind,
        unit=rows.unit,
        comments=rows.comments,
        notes=tuple(notes),
    )
    table = _without_empty_columns(_align(table, pl.Series(lengths), rows.cut_short))
    if header is None:
        return replace(table, header_doubt=_first_row_stands_apart(table))
    return _without_repeated_header(table)


def _without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    starts_empty = pl.col("cells").list.first().str.strip_chars() == ""
    if frame.lazy().select(starts_empty.any()).collect().item():
        frame = frame.filter(pl.col("cells").list.join("").str.contains(r"\S"))
    if frame.is_empty():
        raise InputError("the file is empty")
    return frame


def _check_shape(frame: pl.DataFrame, lengths: IntArray, unit: str) -> None:
    """Refuse, before any columns are made, rows that no table has."""
    longest = int(lengths.max())
    if longest > MAX_COLUMNS or longest * len(frame) > 1_000_000 + 10 * int(lengths.sum()):
        beside = (
            f"above the limit of {MAX_COLUMNS:,}"
            if longest > MAX_COLUMNS
            else "far more than the rest"
        )
        raise InputError(
            f"{unit} {frame['line'][int(lengths.argmax())]} has {longest:,} cells, {beside}; "
            f"if it is no table, give {spell('format', 'adjlist')}, sequence, degrees or values"
        )


def _names_columns(row: list[str], names: set[str]) -> bool:
    if names and names <= set(map(headings.plain, row)):
        return True
    row = row[:-1] if row[-1:] == ["0"] else row  # pandas heads a nameless column of values so.
    return not any(map(is_numeric, row)) and bool(headings.endpoint_pairs(row))


def _find_start(top: list[list[str]], names: set[str], cells: pl.Series) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that is a header."""
    if len(top) == 1 and (not top[0][0] or all(map(headings.is_heading, top[0]))):
        return 0, True
    filled = [sum(map(bool, row)) for row in top]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    # A header that says what it is may lie under any title.
    for start, row in enumerate(top[:_TITLE_ROWS]):
        body = top[start + 1 :]
        above = {cell for title in top[:start] for cell in title if cell}
        if usual in filled[:start] and not above.isdisjoint(chain(*filter(row.__ne__, body))):
            break
        if (names and names <= set(map(headings.plain, row))) or _heads_grid(row, body):
            return start, True
        if _names_columns(row, set()) and _is_header(row, body, first=not start):
            return start, True
    # Any other header is the first row of about the usual length. A matrix's lacks its corner.
    for start, row in enumerate(top[: min(_TITLE_ROWS, len(top) - 1)]):
        fits = filled[start] == usual or (usual > 2 and filled[start] == usual - 1)
        if fits or (filled[start] > usual and len(row) == len(top[-1])):
            known = all(headings.is_heading(cell) for cell in row if cell)
            if _heads_numbers(row, top[start + 1 :]) or (known and not _recurs(row, cells, start)):
                return start, True
            if filled[start] == usual:
                break
        if all(map(is_numeric, row)) or _recurs(row[:1], cells, start):
            break
    if names & set(map(headings.plain, top[0])):  # So that an error names the one that is missing.
        return 0, True
    # With no header, a title is a phrase in one cell, or any text above rows of numbers.
    numbered = all(map(is_numeric, top[-1][:2]))
    for start, row in enumerate(top[:_TITLE_ROWS]):
        phrase = filled[start] == 1 and " " in "".join(row) and not _recurs(row, cells, start)
        text = bool(row[0]) and not is_numeric(row[0])
        if filled[start] == usual or not (phrase or (numbered and text)):
            return start, False
    return 0, False


def _find_node_start(top: list[list[str]], nodes: Collection[str]) -> tuple[int, bool]:
    """The header is the row above the first node with the most words that are no values."""
    first = next((i for i, row in enumerate(top) if any(x in nodes for x in row)), len(top))
    uses = Counter(chain(*top))
    words = [
        sum(uses[x] == 1 and not _is_entry(x) for x in row)
        + (not row[0])
        + (len(row) == len(top[-1])) / 2
        for row in top[: min(first, _TITLE_ROWS)]
        if not is_numeric(row[0])
    ]
    # Years may head columns, and be the ids of nodes too.
    return (
        (words.index(max(words)), True)
        if words
        else (0, headings.is_heading(top[0][0]) > (top[0][0] in nodes))
    )


def _heads_grid(row: list[str], body: list[list[str]]) -> bool:
    """Whether `row` stands above row labels, as in a matrix or in what R and pandas write."""
    corner, *top = row
    side = [cells[0] for cells in body]
    if (
        len(row) > 2
        and len(body[-1:] and body[-1]) == len(row) + 1
        and side[: len(row)] == row[: len(side)]
    ):
        return True  # R's write.table leaves out the corner.
    if top and row == [str(i) for i in range(len(row))]:  # pandas numbers nameless columns.
        return bool(body) and not any(is_numeric(cell) for cells in body for cell in cells[:2])
    if top and row == [f"V{i + 1}" for i in range(len(row))]:  # So does R.
        return not any(re.fullmatch(r"V\d+", cell) for cells in body for cell in cells[:2])
    if not (top and all(top) and side and all(side)) or len(set(side)) < len(side):
        return False
    if not corner and not any(map(is_numeric, top)):
        if all(map(str.isdigit, side)) or len(set(row) & set(side)) > 1:
            return True
    elif not corner and top == [str(i) for i in range(len(top))]:
        return True
    entries = [cell for cells in body[:50] for cell in cells[1:200]]
    if len(top) < 2 or is_numeric(corner) or len(set(top)) < len(top) or len(body[-1]) > len(row):
        return False
    if sum(map(_is_entry, entries)) <= 0.8 * len(entries):
        return False
    if not corner or headings.is_heading(corner) or not any(map(_is_entry, top)):
        return len(body[-1]) == len(row)
    # Ids above a sparse table; but the first row of a matrix with only side labels begins with 0.
    sparse = sum(x in ("", "0", "0.0") for x in entries) > len(entries) / 4
    labels_only_beside = len(row) == len(body) + 2 and not all(map(is_numeric, side))
    return sparse and not labels_only_beside and all(map(str.isdigit, top[:-1]))


def _is_entry(cell: str) -> bool:
    return is_numeric(cell) or cell.lower() in (*MISSING, *MARKS)


def _recurs(names: list[str], cells: pl.Series, row: int) -> bool:
    later = cells.slice(row + 1, 100 * _SAMPLE).list.explode().str.strip_chars()
    return bool(later.is_in([name for name in names if name]).any())


def _is_header(row: list[str], body: list[list[str]], *, first: bool) -> bool:
    """Whether a row that names endpoints is not just an edge, like ``node1 node2`` or ``u v``."""
    if _heads_numbers(row, body):
        return True
    i, j = headings.endpoint_pairs(row)[0]
    later = {cell for cells in body if cells != row for cell in cells}
    if len(row[i]) == 1:
        return first and not any(len(cell) == 1 and cell.isalpha() for cell in later)
    stem = row[i][:-1]
    if stem == row[j][:-1]:
        return not any(cell.startswith(stem) for cell in later)
    return first or later.isdisjoint(row)


def _text_over_numbers(row: list[str], body: list[list[str]]) -> int:
    """Count the cells of `row` that are text above a column of numbers."""
    count = 0
    for i, cell in enumerate(row[:100]):
        if cell.lower() not in MISSING and not is_numeric(cell):
            below = [r[i] for r in body if r != row and len(r) > i and r[i].lower() not in MISSING]
            count += bool(below) and sum(map(is_numeric, below)) >= 0.9 * len(below)
    return count


def _heads_numbers(row: list[str], body: list[list[str]]) -> bool:
    """Whether `row` is a header by its text above numbers, and not an edge with one odd cell."""
    if any(r != row and len(r) > 1 and r[1] and r[1] in row[:2] for r in body):
        return _text_over_numbers(row, body) > 2
    return _text_over_numbers(row, body) > any(map(is_numeric, row))


def _align(table: Table, lengths: pl.Series, cut_short: bool) -> Table:
    """Match the header to the columns, and find rows of the wrong length."""
    header, width = table.header, len(table.columns)
    if cut_short and len(lengths) > 2 and (lengths[:-1] > lengths[-1]).all():
        raise InputError(f"{table.place(-1)} stops early: the file seems to be cut short")
    if header is None:
        odd = (lengths != lengths[0]).arg_true()
        if odd.is_empty() or all(
            (c == "").all() for c in table.columns[lengths.to_numpy().min() :]
        ):
            return table
        found = f"{table.place(odd[0])} has {counted(lengths[odd[0]], 'cell')}"
        return replace(table, uneven=f"{found}, but {table.place(0)} has {lengths[0]}")
    # R writes the names of rows without a heading.
    if (
        len(header) == width - 1
        and (table.columns[-1] != "").all()
        and table.columns[0].is_unique().all()
    ):
        return replace(table, header=["", *header])
    for column in table.columns[len(header) :]:
        if len(long := (column != "").arg_true()):
            raise InputError(
                f"{table.place(long[0])} has {lengths[long[0]]} cells, but the header has "
                f"{len(header)}; put quotes around a name that holds a separator"
            )
    empty = (pl.repeat("", len(lengths), eager=True) for _ in header[width:])
    table = replace(table, columns=[*table.columns[: len(header)], *empty])
    width = max(i for i, heading in enumerate(header, 1) if heading)
    if len(short := (lengths < width).arg_true()):
        found = f"{table.place(short[0])} has {counted(lengths[short[0]], 'cell')}"
        return replace(table, uneven=f"{found}, but the header has {width}")
    return table


def _without_empty_columns(table: Table) -> Table:
    """Drop the empty columns that a spreadsheet leaves on either side."""
    header = table.header
    used = [i for i, c in enumerate(table.columns) if (header and header[i]) or (c != "").any()]
    span = slice(used[0], used[-1] + 1)
    return replace(table, columns=table.columns[span], header=header and header[span])


def _without_repeated_header(table: Table) -> Table:
    """Drop the headers of files that were joined end to end, and Markdown's rule."""
    if all(re.fullmatch(":?-{3,}:?", cell) for cell in table.row(0)):
        table = table.take(slice(1, None))
    pairs = list(zip(table.columns, table.header or (), strict=True))[:4]
    repeat = pl.select(pl.all_horizontal(column == name for column, name in pairs)).to_series()
    if not repeat.any() or repeat.all():
        return table
    note = f"Skipped {counted(int(repeat.sum()), 'repeat')} of the header."
    return table.take(~repeat, note)


def _first_row_stands_apart(table: Table) -> bool:
    """Whether the first row is text above numbers, or names that never recur while others do."""
    first = table.row(0)[:10]
    if len(table.lines) < 2 or table.uneven:
        return False
    if any(map(is_numeric, first)):
        body = [[cells[i] for cells in table.columns[:2]] for i in range(1, len(table.lines[:50]))]
        return _text_over_numbers(first[:2], body) > 0 and first[0] not in table.columns[0][1:]
    if not all(first[:2]) or all(len(cell) < 2 for cell in first):
        return False
    cells = pl.concat(column[1:] for column in table.columns[:10])
    if cells.is_in([cell for cell in first if cell]).any():
        return False
    shapes = cells.head(_SAMPLE).str.replace_all(r"\d+", "9").str.replace_all(r"\pL+", "a")
    shape = re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "9", first[0]))
    if len(first[0]) > 2 and headings.endpoint_pairs(first[:2], any_stem=True):
        return not cells.str.starts_with(first[0][:-1]).any()
    if "9" in shape and shape in shapes:
        return False
    return cells.n_unique() < len(cells)
