"""Turn sequences of acts, syllables or words into networks of transitions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, number_labels
from edgesat.io.tables.cells import read_times
from edgesat.io.tables.header import rows_above
from edgesat.io.tables.rows import Rows, filled, numbered_lines
from edgesat.io.tables.table import ABSENT, Table, as_text, column_range, is_numeric, require_cells
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_START = r"start(ed)?|begin|on(set)?|point"
_STOP = r"stop(ped)?|end(ed)?|off(set)?"
_STATUS = r"(?i)^(state|event)?[ _]?({})([ _]?event)?$"
_UNIT = r"(?i)subject|observation.?(id)?|bout"
_WORD = r"[\pL\pN][\pL\pN\pM]*(?:'[\pL\pM]+)*"
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)\.(?!\w)|[!?…。！？]|\n[^\S\n]*\n")
_GUTENBERG = re.compile(r"^\*\*\* ?(?:start|end) of th\w+ project gutenberg.*$", re.MULTILINE)


def read_bouts(rows: Rows, request: Request) -> Records:
    """Read one bout on each line or, where no line has two symbols, one symbol on each.

    With a range of `columns`, only those cells of each line are symbols.
    """
    span = column_range(request.columns[0]) if request.columns else None
    bouts = rows.cells[(above := rows_above(rows, span or slice(None))) :]
    if not span and ((bouts := filled(bouts)).list.len() == 1).all():
        return read_symbol_column(rows.as_table([bouts.list.first()], None, above), request)
    # Numbers that lead every row, before symbols that are words, are its id or date.
    leads = [is_numeric(row[0]) and not is_numeric(row[-1]) for row in bouts.head(200).to_list()]
    if not span and (above or (len(leads) > 1 and all(leads))):
        raise _is_table(", ".join(rows.top(1)[0][:8]))
    return _from_span(bouts, span or slice(0, None), rows, request)


def read_symbol_column(table: Table, request: Request) -> Records:
    """Read one symbol on each row, from the first of `columns`. The others name its bout."""
    if not request.columns and len(table.free) > 1:
        raise _is_table(table.menu())
    if len(request.columns) == 1 and (span := column_range(request.columns[0])):
        request.refuse("a bout on each row", "time")
        return _from_span(table.lists(range(len(table.columns))), span, table, request)
    if table.misaligned:
        raise InputError(f"{table.misaligned}; put quotes around a symbol that holds a separator")
    table = table.with_header() if table.header_doubt and table.columns[1:] else table
    symbol, *keys = table.find_all(request.columns) or table.free
    reading = f"{table.kind} table, one symbol a {table.unit} in column {table.title(symbol)}"
    bouts = (table.lines.diff().fill_null(1) > 1).cum_sum() * (len(table.columns) == 1)
    reading += f", empty {table.unit}s between bouts" if bouts.sum() else ""
    if keys:
        bouts = table.frame(keys).to_struct().rank("dense")
        reading += f", bouts by column {' and '.join(map(table.title, keys))}"
    table = _only_acts(table.with_column(len(table.columns), bouts), symbol, request)
    times, zero = None, 0
    if request.time is not None and len(table.lines):
        times, zero = read_times(table, clock := table.find(request.time))
        table, times = table.take(np.argsort(times, kind="stable")), np.sort(times)
        reading += f", ordered by column {table.title(clock)}"
    found = _transitions(table.labels(symbol, None), table.columns[-1], reading, table.notes, times)
    return replace(found, time_zero=zero)


def _is_table(columns: str) -> InputError:
    one, keyed, span = (spell("columns", x) for x in ("SYMBOL", "SYMBOL,BOUT", "2-"))
    advice = f"give {one}, or {keyed} to tell bouts apart, or like {span} where each row is a bout"
    return InputError(f"it seems to be a table ({columns}); {advice}")


def _only_acts(table: Table, symbol: int, request: Request) -> Table:
    """Observers' programs also give a row to the end of a lasting act, and to a frame without."""
    acts, notes = as_text(table.columns[symbol]), []
    idle = acts.is_in(["", ABSENT, *request.missing])
    for i in sorted({*table.free[:-1]} - {symbol}):
        cells, title = as_text(table.columns[i]), table.title(i)
        stops, starts = (cells.str.contains(_STATUS.format(x)) for x in (_STOP, _START))
        # A light that is on or off is no status: its column has some other heading.
        status = re.search("(?i)stat|type|event", title) or "off" not in cells.str.to_lowercase()
        idle |= stops & bool(status and starts.any() and 2 * (stops | starts).sum() > len(cells))
        if re.fullmatch(_UNIT, title) and cells.n_unique() > 1 and not request.columns[1:]:
            advice = spell("columns", f"{table.title(symbol)},{title}")
            notes.append(f"Acts are linked across every {title}; to part them, give {advice}.")
    notes += [f"Left out {counted(int(idle.sum()), 'row')} with a stop or no symbol."] * idle.any()
    return table.take(~idle, *notes)


def read_characters(text: str, _: Request) -> Records:
    """Read one bout on each line, whose symbols are its characters other than white space."""
    require_cells(len(text))
    bouts = numbered_lines(text)["text"].str.extract_all(r"\S\pM*")
    return _from_lists(bouts, "characters, one bout a line")


def read_text(text: str, _: Request) -> Records:
    """Read running text: its words in lower case, with each sentence as a bout."""
    require_cells(len(text) // 4)
    text, notes = text.lower().replace("’", "'"), []
    if len(parts := _GUTENBERG.split(text)) == 3:
        text, notes = parts[1], ["Left out Project Gutenberg's header and licence."]
    sentences = pl.Series(_SENTENCE_END.split(text)).str.extract_all(_WORD)
    return _from_lists(sentences, "running text, words in lower case, one bout a sentence", notes)


def _from_span(rows: pl.Series, span: slice, source: Rows | Table, request: Request) -> Records:
    bouts = rows.list.slice(span.start, span.stop and max(span.stop - span.start, 0))
    bouts = bouts.list.filter(~pl.element().is_in(["", ABSENT, *request.missing]))
    reading = f"{source.kind} sequences, one bout a {source.unit} from column {span.start + 1}"
    return _from_lists(bouts, reading.removesuffix(" from column 1"), source.notes)


def _from_lists(bouts: pl.Series, reading: str, notes: Iterable[str] = ()) -> Records:
    numbers = pl.Series(np.repeat(np.arange(len(bouts)), bouts.list.len()))
    return _transitions(bouts.explode(empty_as_null=False), numbers, reading, notes)


def _transitions(
    symbols: pl.Series, bouts: pl.Series, reading: str, notes: Iterable[str], times: Any = None
) -> Records:
    """Link each symbol to the one before it in its bout. Bouts may interleave."""
    by_bout = np.argsort(bouts.to_numpy(), kind="stable")
    follows = np.diff(bouts.to_numpy()[by_bout]) == 0
    if not len(steps := np.column_stack([by_bout[:-1], by_bout[1:]])[follows]):
        raise InputError(f"read as {reading}, no bout has two symbols")
    steps, (numbers, names) = steps[np.argsort(steps[:, 1], kind="stable")], number_labels(symbols)
    size = f"{counted(len(symbols), 'symbol')} in {counted(bouts.n_unique(), 'bout')}"
    found = Records(len(names), numbers[steps, 0], f"{reading}; {size}", names=names.to_list())
    runs = tuple(np.split(numbers[by_bout, 0], np.flatnonzero(~follows) + 1))
    times = None if times is None else times[steps[:, 1]]
    return replace(found, sequences=runs, times=times, directed=True, notes=tuple(notes))
