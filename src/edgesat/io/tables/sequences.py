"""Turn sequences of acts, syllables or words into networks of transitions."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, number_labels
from edgesat.io.tables import headings
from edgesat.io.tables.cells import read_times
from edgesat.io.tables.rows import Rows, filled_cells, numbered_lines
from edgesat.io.tables.table import ABSENT, Table, column_range, is_numeric, require_cells
from edgesat.network import FloatArray
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_WORD = r"[\pL\pN][\pL\pN\pM]*(?:'[\pL\pM]+)*"
_SENTENCE_END = re.compile(
    r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)\.(?!\w)|[!?…。！？]|\n[^\S\n]*\n",
)
_GUTENBERG = re.compile(r"^\*\*\* ?(?:start|end) of th\w+ project gutenberg.*$", re.MULTILINE)


def read_bouts(rows: Rows, span: slice | None = None) -> Records:
    """Read one bout on each line or, where no line has two symbols, one symbol on each.

    With a `span`, only those cells of each line are symbols.
    """
    cells = pl.col("cells").list.eval(pl.element().replace(ABSENT, ""))  # R pads rows with NA.
    frame = rows.frame.with_columns(cells)
    if span is not None:
        return _from_span(frame[int(_has_header(frame["cells"], span)) :], span, rows)
    bouts = filled_cells(frame)
    top = bouts["cells"].head(2).to_list()
    first_is_unique = bouts["cells"].list.explode().is_in(top[0]).sum() == len(top[0])
    headed = first_is_unique and any(map(headings.is_heading, top[0]))
    if (bouts["cells"].list.len() == 1).all():
        bouts = bouts[int(headed) :]
        breaks = _blocks(bouts["line"])
        reading = f"sequence, one symbol a {rows.unit}, {'with a' if headed else 'no'} header"
        reading += f", empty {rows.unit}s between bouts" if breaks.sum() else ""
        return _transitions(bouts["cells"].list.first(), breaks, reading, rows.notes)
    over_numbers = first_is_unique and not any(map(is_numeric, top[0]))
    # Numbers that lead every row, before symbols that are words, are its id or date.
    leads = bouts["cells"].head(200).to_list()
    led = all(is_numeric(row[0]) and not is_numeric(row[-1]) for row in leads)
    if len(top) > 1 and (headed or led or (over_numbers and any(map(is_numeric, top[1])))):
        raise InputError(
            f"it seems to be a table ({', '.join(top[0][:8])}); give {spell('columns', 'SYMBOL')}, "
            f"or {spell('columns', 'SYMBOL,BOUT')} where a column tells bouts apart, or a range "
            f"like {spell('columns', '2-')} where each row is a bout"
        )
    reading = f"{rows.kind} sequences, one bout a {rows.unit}"
    return _from_lists(bouts["cells"], reading, rows.notes)


def read_symbol_column(table: Table, request: Request) -> Records:
    """Read one symbol on each row, from the first of `columns`. The others name its bout."""
    if not request.columns and len(table.free) > 1:
        choices = f"{spell('columns', 'SYMBOL')} or {spell('columns', 'SYMBOL,BOUT')}"
        raise InputError(f"give {choices} ({table.menu()})")
    if len(request.columns) == 1 and (span := column_range(request.columns[0])):
        request.refuse("a bout on each row", "time")
        cells = (table.labels(i, None).cast(pl.String) for i in range(len(table.columns)))
        return _from_span(pl.select(cells=pl.concat_list(*cells)), span, table)
    if table.misaligned:
        raise InputError(f"{table.misaligned}; put quotes around a symbol that holds a separator")
    if table.header_doubt and len(table.columns) > 1:
        table = table.with_header()
    symbol, *keys = table.find_all(request.columns) or table.free
    table = _without_stops(table, symbol)
    symbols = table.labels(symbol, "symbol")
    reading = f"{table.kind} table, one symbol a row in column {table.title(symbol)}"
    bouts = pl.zeros(len(symbols), pl.UInt32, eager=True)
    if len(table.columns) == 1:
        bouts = _blocks(table.lines)
        reading += f", empty {table.unit}s between bouts" if bouts.sum() else ""
    if keys:
        named = pl.DataFrame({str(key): table.labels(key, None) for key in keys})
        bouts = named.to_struct().rank("dense")
        reading += f", bouts by column {' and '.join(map(table.title, keys))}"
    if not keys and len(bouts):
        table = replace(table, notes=(*table.notes, *_subject_notes(table, symbol)))
    times, zero, time = None, 0, request.time
    if time is not None:
        times, zero = read_times(table, table.find(time))
        order = np.argsort(times, kind="stable")
        symbols, bouts, times = symbols.gather(order), bouts.gather(order), times[order]
        reading += f", ordered by column {table.title(table.find(time))}"
    return replace(_transitions(symbols, bouts, reading, table.notes, times), time_zero=zero)


def _has_header(rows: pl.Series, span: slice) -> bool:
    """Whether the first row heads the leading fields, and its first symbol occurs in no bout."""
    *leading, symbol = (cell.strip() for cell in rows[0][: span.start + 1])
    over_numbers = list(map(is_numeric, rows.list.first().head(2))) == [False, True]
    named = over_numbers or any(map(headings.is_heading, [*leading, symbol]))
    return named and symbol not in rows[1:].list.slice(span.start).list.explode()


def _from_span(frame: pl.DataFrame, span: slice, source: Rows | Table) -> Records:
    length = span.stop and max(span.stop - span.start, 0)
    bouts = frame.select(pl.col("cells").list.slice(span.start, length))
    if not bouts["cells"].list.len().sum():
        raise InputError(f"no {source.unit} reaches column {span.start + 1}")
    reading = f"{source.kind} sequences, one bout a {source.unit}, from column {span.start + 1}"
    return _from_lists(filled_cells(bouts)["cells"], reading, source.notes)


def _without_stops(table: Table, symbol: int) -> Table:
    """BORIS gives a lasting act a START row and a STOP row. Only the first is an act."""
    for column in table.free:
        if column != symbol and (cells := table.columns[column]).dtype == pl.String:
            status = cells.str.to_uppercase()
            known = status.is_in(["START", "STOP", "POINT"]).sum()
            if "STOP" in status and 2 * known > len(status):
                stops = status.eq_missing("STOP")
                return table.take(~stops, f"Left out {counted(int(stops.sum()), 'STOP row')}.")
    return table


def _subject_notes(table: Table, symbol: int) -> list[str]:
    return [
        f"Acts are linked across every {title}; to keep them apart, give "
        f"{spell('columns', f'{table.title(symbol)},{title}')}."
        for i in table.free
        if headings.plain(title := table.title(i)) in ("subject", "observationid", "bout")
        and i != symbol
        and table.columns[i].n_unique() > 1
    ]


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


def _blocks(lines: pl.Series) -> pl.Series:
    """Number the runs of consecutive lines."""
    return (lines.diff().fill_null(1) > 1).cum_sum()


def _from_lists(bouts: pl.Series, reading: str, notes: Iterable[str] = ()) -> Records:
    frame = bouts.filter(bouts.list.len() > 0).to_frame("symbol").with_row_index("bout")
    frame = frame.explode("symbol")
    return _transitions(frame["symbol"], frame["bout"], reading, notes)


def _transitions(
    symbols: pl.Series,
    bouts: pl.Series,
    reading: str,
    notes: Iterable[str],
    times: FloatArray | None = None,
) -> Records:
    """Link each symbol to the one before it in its bout. Bouts may interleave."""
    numbers, names = number_labels(symbols)
    if ABSENT in names:
        raise InputError("a symbol is missing (NA); remove its row, or make it end a bout")
    by_bout = np.argsort(bouts.to_numpy(), kind="stable")
    follows = np.diff(bouts.to_numpy()[by_bout]) == 0
    steps = np.column_stack([by_bout[:-1], by_bout[1:]])[follows]
    if not len(steps):
        raise InputError(f"read as {reading}, no bout has two symbols")
    steps = steps[np.argsort(steps[:, 1], kind="stable")]
    size = f"{counted(len(symbols), 'symbol')} in {counted(bouts.n_unique(), 'bout')}"
    return Records(
        n_nodes=len(names),
        ends=numbers[steps, 0],
        names=names.to_list(),
        sequences=tuple(np.split(numbers[by_bout, 0], np.flatnonzero(~follows) + 1)),
        times=None if times is None else times[steps[:, 1]],
        reading=f"{reading}; {size}",
        directed=True,
        notes=tuple(notes),
    )
