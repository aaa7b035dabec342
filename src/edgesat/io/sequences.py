"""Turn sequences of acts, syllables or words into networks of transitions."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io import headers, limits
from edgesat.io.cells import read_times
from edgesat.io.rows import Rows, numbered_lines
from edgesat.io.simplify import counted, number_labels, simple_graph
from edgesat.io.table import Column, Table, is_numeric
from edgesat.network import FloatArray, Network

_WORD = r"[\pL\pN][\pL\pN\pM]*(?:'[\pL\pM]+)*"
_SENTENCE_END = re.compile(
    r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)\.(?!\w)|[!?…。！？]|\n[^\S\n]*\n",
)
_GUTENBERG = re.compile(r"^\*\*\* ?(?:start|end) of th\w+ project gutenberg.*$", re.MULTILINE)


def read_bouts(rows: Rows) -> Network:
    """Read one bout on each line or, where no line has two symbols, one symbol on each."""
    cell = pl.element().str.strip_chars()
    bouts = rows.frame.with_columns(pl.col("cells").list.eval(cell.filter(cell != "")))
    bouts = bouts.filter(pl.col("cells").list.len() > 0)
    if bouts.is_empty():
        raise InputError("the file is empty")
    top = bouts["cells"].head(2).to_list()
    first_is_unique = bouts["cells"].list.explode().is_in(top[0]).sum() == len(top[0])
    headed = first_is_unique and any(map(headers.is_heading, top[0]))
    if (bouts["cells"].list.len() == 1).all():
        bouts = bouts[int(headed) :]
        breaks = _blocks(bouts["line"])
        reading = f"sequence, one symbol a {rows.unit}, {'with a' if headed else 'no'} header"
        reading += f", empty {rows.unit}s between bouts" if breaks.sum() else ""
        return _transitions(bouts["cells"].list.first(), breaks, reading, rows.notes)
    over_numbers = first_is_unique and not any(map(is_numeric, top[0]))
    if len(top) > 1 and (headed or (over_numbers and any(map(is_numeric, top[1])))):
        raise InputError(
            f"it seems to be a table ({', '.join(top[0][:8])}); give --columns SYMBOL, or "
            "--columns SYMBOL,BOUT where a column tells bouts apart"
        )
    reading = f"{rows.kind} sequences, one bout a {rows.unit}"
    return _from_lists(bouts["cells"], reading, rows.notes)


def read_symbol_column(table: Table, columns: Sequence[Column], time: Column | None) -> Network:
    """Read one symbol on each row, from the first of `columns`. The others name its bout."""
    if table.misaligned:
        raise InputError(f"{table.misaligned}; put quotes around a symbol that holds a separator")
    if table.header_doubt and len(table.columns) > 1:
        table = table.with_header()
    symbol, *keys = map(table.find, columns)
    symbols = table.labels(symbol, "symbol")
    reading = f"{table.kind} table, one symbol a row in column {table.title(symbol)}"
    bouts = pl.zeros(len(symbols), pl.UInt32, eager=True)
    if len(table.columns) == 1:
        bouts = _blocks(table.lines)
        reading += f", empty {table.unit}s between bouts" if bouts.sum() else ""
    if keys:
        named = pl.DataFrame({str(key): table.labels(key, "bout") for key in keys})
        bouts = named.to_struct().rank("dense")
        reading += f", bouts by column {' and '.join(map(table.title, keys))}"
    times = None
    if time is not None:
        times = read_times(table, table.find(time))
        order = np.argsort(times, kind="stable")
        symbols, bouts, times = symbols.gather(order), bouts.gather(order), times[order]
        reading += f", ordered by column {table.title(table.find(time))}"
    return _transitions(symbols, bouts, reading, table.notes, times)


def read_characters(text: str) -> Network:
    """Read one bout on each line, whose symbols are its characters other than white space."""
    limits.check_cells(len(text))
    bouts = numbered_lines(text)["text"].str.extract_all(r"\S\pM*")
    return _from_lists(bouts, "characters, one bout a line")


def read_text(text: str) -> Network:
    """Read running text: its words in lower case, with each sentence as a bout."""
    limits.check_cells(len(text) // 4)
    text, notes = text.lower().replace("’", "'"), []
    if len(parts := _GUTENBERG.split(text)) == 3:
        text = parts[1]
        notes.append("Left out Project Gutenberg's header and licence.")
    sentences = pl.Series(_SENTENCE_END.split(text)).str.extract_all(_WORD)
    return _from_lists(sentences, "running text, words in lower case, one bout a sentence", notes)


def _blocks(lines: pl.Series) -> pl.Series:
    """Number the runs of consecutive lines."""
    return (lines.diff().fill_null(1) > 1).cum_sum()


def _from_lists(bouts: pl.Series, reading: str, notes: Iterable[str] = ()) -> Network:
    frame = bouts.filter(bouts.list.len() > 0).to_frame("symbol").with_row_index("bout")
    frame = frame.explode("symbol")
    return _transitions(frame["symbol"], frame["bout"], reading, notes)


def _transitions(
    symbols: pl.Series,
    bouts: pl.Series,
    reading: str,
    notes: Iterable[str],
    times: FloatArray | None = None,
) -> Network:
    """Link each symbol to the one before it in its bout. Bouts may interleave."""
    numbers, names = number_labels(symbols)
    by_bout = np.argsort(bouts.to_numpy(), kind="stable")
    follows = np.diff(bouts.to_numpy()[by_bout]) == 0
    steps = np.column_stack([by_bout[:-1], by_bout[1:]])[follows]
    if not len(steps):
        raise InputError(f"read as {reading}, no bout has two symbols")
    steps = steps[np.argsort(steps[:, 1], kind="stable")]
    size = f"{counted(len(symbols), 'symbol')} in {counted(bouts.n_unique(), 'bout')}"
    return simple_graph(
        len(names),
        numbers[steps, 0],
        names=names.to_list(),
        ordered=True,
        sequences=tuple(np.split(numbers[by_bout, 0], np.flatnonzero(~follows) + 1)),
        times=None if times is None else times[steps[:, 1]],
        reading=f"{reading}; {size}",
        directed=len(steps),
        notes=notes,
    )
