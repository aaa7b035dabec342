"""Turn sequences of acts, syllables or words into networks of transitions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, number_labels
from edgesat.io.tables import headings
from edgesat.io.tables.cells import read_times
from edgesat.io.tables.rows import Rows, filled_cells, numbered_lines
from edgesat.io.tables.table import ABSENT, Table, as_text, column_range, is_numeric, require_cells
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_STATUS = r"(?i)^(?:state|event)?[ _]?(start|stop|point|begin|end|onset|offset)(?:[ _]?event)?$"
_WORD = r"[\pL\pN][\pL\pN\pM]*(?:'[\pL\pM]+)*"
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)\.(?!\w)|[!?…。！？]|\n[^\S\n]*\n")
_GUTENBERG = re.compile(r"^\*\*\* ?(?:start|end) of th\w+ project gutenberg.*$", re.MULTILINE)


def read_bouts(rows: Rows, request: Request) -> Records:
    """Read one bout on each line or, where no line has two symbols, one symbol on each.

    With a range of `columns`, only those cells of each line are symbols.
    """
    span = column_range(request.columns[0]) if request.columns else None
    above = rows.headings_above(span or slice(None))
    if span:
        return _from_span(rows.frame["cells"][above:], span, rows, request)
    bouts = filled_cells(rows.frame[above:])
    if (bouts["cells"].list.len() == 1).all():
        table = rows.as_table([bouts["cells"].list.first()], None, bouts["line"], above)
        return read_symbol_column(table, request)
    # Numbers that lead every row, before symbols that are words, are its id or date.
    leads = bouts["cells"].head(200).to_list()
    led = len(leads) > 1 and all(is_numeric(row[0]) and not is_numeric(row[-1]) for row in leads)
    if above or led:
        raise InputError(f"it seems to be a table ({', '.join(rows.top(1)[0][:8])}); {_advice()}")
    return _from_span(bouts["cells"], slice(0, None), rows, request)


def read_symbol_column(table: Table, request: Request) -> Records:
    """Read one symbol on each row, from the first of `columns`. The others name its bout."""
    if not request.columns and len(table.free) > 1:
        raise InputError(f"it is a table ({table.menu()}); {_advice()}")
    if len(request.columns) == 1 and (span := column_range(request.columns[0])):
        request.refuse("a bout on each row", "time")
        cells = (table.labels(i, None).cast(pl.String) for i in range(len(table.columns)))
        return _from_span(pl.select(pl.concat_list(*cells)).to_series(), span, table, request)
    if table.misaligned:
        raise InputError(f"{table.misaligned}; put quotes around a symbol that holds a separator")
    if table.header_doubt and len(table.columns) > 1:
        table = table.with_header()
    symbol, *keys = table.find_all(request.columns) or table.free
    reading = f"{table.kind} table, one symbol a {table.unit} in column {table.title(symbol)}"
    bouts = pl.zeros(len(table.lines), pl.UInt32, eager=True)
    if keys:
        named = pl.DataFrame({str(key): table.labels(key, None) for key in keys})
        bouts = named.to_struct().rank("dense")
        reading += f", bouts by column {' and '.join(map(table.title, keys))}"
    elif len(table.columns) == 1:
        bouts = (table.lines.diff().fill_null(1) > 1).cum_sum()
        reading += f", empty {table.unit}s between bouts" if bouts.sum() else ""
    table = _only_acts(table.with_column(len(table.columns), bouts), symbol, request)
    times, zero, notes = None, 0, (*table.notes, *(() if keys else _subject_notes(table, symbol)))
    if request.time is not None and len(table.lines):
        times, zero = read_times(table, clock := table.find(request.time))
        table, times = table.take(np.argsort(times, kind="stable")), np.sort(times)
        reading += f", ordered by column {table.title(clock)}"
    found = _transitions(table.labels(symbol, None), table.columns[-1], reading, notes, times)
    return replace(found, time_zero=zero)


def _advice() -> str:
    one, keyed, span = (spell("columns", x) for x in ("SYMBOL", "SYMBOL,BOUT", "2-"))
    return f"give {one}, or {keyed} to tell bouts apart, or like {span} where each row is a bout"


def _from_span(rows: pl.Series, span: slice, source: Rows | Table, request: Request) -> Records:
    symbol = pl.element().str.strip_chars()  # R pads rows with NA.
    bouts = rows.list.slice(span.start, span.stop and max(span.stop - span.start, 0))
    bouts = bouts.list.eval(symbol.filter(~symbol.is_in(["", ABSENT, *request.missing])))
    reading = f"{source.kind} sequences, one bout a {source.unit}"
    reading += f", from column {span.start + 1}" if span.start else ""
    return _from_lists(bouts, reading, source.notes)


def _only_acts(table: Table, symbol: int, request: Request) -> Table:
    """Observers' programs also give a row to the end of a lasting act, and to a frame without."""
    blank = as_text(table.columns[symbol]).is_in(["", ABSENT, *request.missing])
    if blank.any():
        table = table.take(~blank, f"Left out {counted(int(blank.sum()), 'row')} with no symbol.")
    for column in table.free:
        if column != symbol and table.columns[column].dtype == pl.String:
            status = table.columns[column].str.extract(_STATUS).str.to_lowercase()
            stops = status.is_in(["stop", "end", "offset"]).fill_null(False)
            if stops.any() and not stops.all() and 2 * status.null_count() < len(status):
                return table.take(~stops, f"Left out {counted(int(stops.sum()), 'STOP row')}.")
    return table


def _subject_notes(table: Table, symbol: int) -> Iterator[str]:
    for i in set(table.free[:-1]) - {symbol}:
        who = re.fullmatch("subject|observation(id)?|bout", headings.plain(title := table.title(i)))
        if who and table.columns[i].n_unique() > 1:
            advice = spell("columns", f"{table.title(symbol)},{title}")
            yield f"Acts are linked across every {title}; to keep them apart, give {advice}."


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
        text = parts[1]
        notes.append("Left out Project Gutenberg's header and licence.")
    sentences = pl.Series(_SENTENCE_END.split(text)).str.extract_all(_WORD)
    return _from_lists(sentences, "running text, words in lower case, one bout a sentence", notes)


def _from_lists(bouts: pl.Series, reading: str, notes: Iterable[str] = ()) -> Records:
    frame = bouts.filter(bouts.list.len() > 0).to_frame("symbol").with_row_index("bout")
    frame = frame.explode("symbol")
    return _transitions(frame["symbol"], frame["bout"], reading, notes)


def _transitions(
    symbols: pl.Series, bouts: pl.Series, reading: str, notes: Iterable[str], times: Any = None
) -> Records:
    """Link each symbol to the one before it in its bout. Bouts may interleave."""
    by_bout = np.argsort(bouts.to_numpy(), kind="stable")
    follows = np.diff(bouts.to_numpy()[by_bout]) == 0
    steps = np.column_stack([by_bout[:-1], by_bout[1:]])[follows]
    if not len(steps):
        raise InputError(f"read as {reading}, no bout has two symbols")
    steps = steps[np.argsort(steps[:, 1], kind="stable")]
    numbers, names = number_labels(symbols)
    size = f"{counted(len(symbols), 'symbol')} in {counted(bouts.n_unique(), 'bout')}"
    found = Records(len(names), numbers[steps, 0], f"{reading}; {size}", names=names.to_list())
    runs = tuple(np.split(numbers[by_bout, 0], np.flatnonzero(~follows) + 1))
    times = None if times is None else times[steps[:, 1]]
    return replace(found, sequences=runs, times=times, directed=True, notes=tuple(notes))
