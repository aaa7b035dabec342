"""Read numbers, weights and times as people write them, and stop where they are ambiguous."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from dateutil import parser
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.tables.table import MISSING, NUMERIC, Table, as_text, frame_table, is_plain
from edgesat.network import FloatArray
from edgesat.support.keywords import spell

MARKS = dict.fromkeys(["true", "t", "yes", "y", "x", "×", "+", "*", "•", "✓", "✔"], "1")
MARKS |= dict.fromkeys(["false", "f", "no", "n"], "0")

_CLOCK = r"(?<a>\d+):(?<b>[0-5]\d)(?::(?<c>[0-6]\d))?(?<part>[.,]\d+)?"
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "BST": 1, "UT": 0}
TWO_MARKS = "may have a decimal mark or thousands; write it like 1.234 or 1234"
# Dates that pass for numbers. The groups' names sort as years, months and days do.
_Y, _M, _D = r"(?P<a>(?:19|20)\d\d)", r"(?P<b>0?[1-9]|1[0-2])", r"(?P<c>[0-2]?\d|3[01])"
_LIKE_DATES = [rf"{_M}\.?{_Y}", rf"{_Y}\.{_M}", _D + _M + _Y, _M + _D + _Y]
_LIKE_DATES += [rf"{_D}\.(?P<b>0[1-9]|1[0-2])", r"(?P<b>0[1-9]|1[0-2])\.(?P<a>\d\d)"]
_DATE = r"^\d{4}[-/]\d\d?[-/]\d|^\d\d?\W\w+\W\d{4}\b"
_BLANK = rf"^(?i:{'|'.join(map(pl.escape_regex, MISSING))})$|^#[A-Z/0]+[!?]$|^\\N$"
_NO_OPTIONS = Request()


def as_series(cells: Any) -> pl.Series:
    """Python's values as whole numbers, numbers or else text. None and NaN are missing."""
    if isinstance(cells, pl.Series) or getattr(cells, "dtype", np.dtype("O")).kind in "biuf":
        return pl.Series(cells)
    if set(map(type, cells)) - {type(None)} in ({str}, {bool}):
        return pl.Series(list(cells))
    present = [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
    for kind, dtype in ((int | np.integer, pl.Int64), (int | float | np.number, pl.Float64)):
        if all(cell is None or (isinstance(cell, kind) and abs(cell) < 2**53) for cell in present):
            return pl.Series(present, dtype=dtype, strict=False)
    return pl.Series([None if cell is None else str(cell) for cell in present], dtype=pl.String)


def read_numbers(table: Table, cells: pl.Series, *, whole: bool = False) -> FloatArray:
    """Read a column of finite numbers, with either decimal mark and any thousands separator."""
    cells = cells if cells.dtype.is_numeric() else as_text(cells)
    numbers = _agreed(table, cells, _number_readings(cells, whole), "a number", TWO_MARKS)
    table.refuse(whole and numbers % 1, "is not a whole number", cells)
    return numbers


def read_attributes(columns: Mapping[str, pl.Series], missing: Sequence[str]) -> tuple[Any, Any]:
    """Each column as numbers, if one reading covers its cells, or else as categories; and notes."""
    found, notes = {}, []
    for name, cells in columns.items():
        text = as_text(cells).str.strip_chars()
        text = text.str.to_titlecase() if cells.dtype == pl.Boolean else text
        blank = text.str.contains(_BLANK) | text.str.strip_suffix(".0").is_in(missing)
        if (filled := text.filter(~blank)).is_empty() or not is_plain(cells):
            continue
        # Among words, "none" is an answer like any other.
        found[name] = text.set(blank & ~text.str.contains("(?i)^none$"), None).to_numpy()
        figures = 2 * (top := filled[:999]).str.contains(f"^{NUMERIC}$|{_DATE}").sum() > len(top)
        try:
            if figures and cells.dtype not in (pl.Categorical, pl.Enum):
                numbers = _measurements(frame_table(filled.to_frame(), ""), filled, missing)
                found[name] = np.where(blank, np.nan, numbers[np.cumsum(~blank) - 1])
            elif filled.str.to_lowercase().n_unique() < filled.n_unique():
                notes.append(f"Some categories of {name} differ only in letter case.")
        except InputError as error:
            cause = f"{name} is a category, since {str(error).partition(': ')[2]}"
            notes.append(f"{cause}; to make such cells blank, name them with {spell('missing')}.")
    return found, notes


def _measurements(table: Table, cells: pl.Series, missing: Sequence[str]) -> Any:
    """Numbers, or full dates as years with fractions."""
    if cells.str.contains(_DATE).all():
        years = (times := read_times(table, 0)[0].astype("datetime64[s]")).astype("datetime64[Y]")
        return 1970 + years.astype(int) + (times - years) / np.timedelta64(366, "D")
    numbers = read_numbers(table, cells.str.strip_suffix("%"))
    coded = np.isin(numbers, (-9999, -999, -99, -9, 999, 9999)) & (not missing)
    usual = (
        len(rest := numbers[~coded]) > 0 and rest.min() >= 0 and (rest.max() < 200 or numbers < 0)
    )
    table.refuse(coded & usual, "may be a code for no answer", cells)
    return numbers


def as_weights(*columns: pl.Series, told: Request = _NO_OPTIONS) -> tuple[FloatArray, NDArray[Any]]:
    """Numbers or marks as weights, NaN if missing; and where cells are none of those.

    Without a threshold, it does not matter which number 1,234 is.
    """
    typed = all(each.dtype.is_numeric() or each.dtype == pl.Boolean for each in columns)
    cells = pl.concat(each.cast(pl.Float64) if typed else as_text(each) for each in columns)
    weights = cells.cast(pl.Float64, strict=False).to_numpy().copy()
    unreadable, odd = np.zeros(len(cells), dtype=bool), np.flatnonzero(np.isnan(weights))
    if not typed and len(odd := odd[(cells.gather(odd) != "").to_numpy() == 1]):
        text = cells.gather(odd).str.strip_chars().replace(told.missing, "").str.to_lowercase()
        # Among numbers, an x could as well mean "not observed"; and beside an x, an o means no.
        marks = {} if np.nan_to_num(weights).any() else MARKS | {"o": "o" if "x" in text else "1"}
        readings = _number_readings(text.replace(marks).str.strip_suffix("%"), False)
        best, other = sorted([readings[0], readings[-1]], key=lambda each: np.isnan(each).sum())
        weights[odd] = np.where(np.isnan(best), other, best)
        unreadable[odd] = np.isnan(weights[odd]) & ~text.is_in(MISSING).to_numpy()
        if told.min_weight is not None and np.array_equal(np.isnan(best), np.isnan(other)):
            unreadable[odd] |= abs(best - other) > 0
    return np.where(np.isin(weights, told.codes), np.nan, weights), unreadable


def as_presence(cells: pl.Series) -> NDArray[np.bool_]:
    """Which cells hold a positive weight, or a word that is not "none" or "no"."""
    weights, words = as_weights(cells)
    return np.asarray((weights > 0) | words)


def is_weighty(cells: pl.Series) -> bool:
    """Whether most of the cells that hold anything hold a number, or say yes or no."""
    weights, unreadable = as_weights(cells.gather_every(len(cells) // 1000 + 1))
    return bool((~np.isnan(weights)).sum() > unreadable.sum())


def holds_numbers(cells: pl.Series) -> bool:
    """As `is_weighty`, but initials such as F and M, or x and y, are no answers."""
    answers = as_text(cells.head(200)).str.contains(f"^({NUMERIC}|(?i:true|false|yes|no))$")
    return answers.any() and is_weighty(cells)


def read_weights(table: Table, column: int, request: Request) -> FloatArray:
    """Read a column of weights, or of a few kinds of tie, each of which weighs 1."""
    weights, unreadable = as_weights(cells := table.columns[column], told=request)
    if unreadable.any() and not holds_numbers(cells) and cells.n_unique() ** 2 <= len(cells):
        return np.where(unreadable, 1, weights)
    table.refuse(unreadable & np.isnan(weights), "is not a weight", cells)
    table.refuse(unreadable, TWO_MARKS, cells)
    return weights


def read_times(table: Table, column: int) -> tuple[FloatArray, int]:
    """Read numbers, clock times in seconds, or dates as seconds since 1970.

    Also returns the stamp from which they count, which is 0 unless floats would merge some.
    """
    cells = table.columns[column]
    if cells.dtype == pl.Duration and not cells.null_count():
        return cells.dt.total_seconds(fractional=True).to_numpy(), 0
    if cells.dtype in (pl.Date, pl.Datetime, pl.Time, pl.Categorical):
        cells = cells.cast(pl.String)
    if cells.dtype == pl.String and re.match(r"<?[\[(]", cells[0] or ""):
        cells = cells.str.extract(r"[\[(]\s*([^,;\])]*)")  # Gephi lists its intervals in order.
    dated = r":|\w[-/ ]\w+[-/ ,]|\..+\.|^\d{4}[-/]|^\d\d?[-/]\d{4}|\dT\d|[^\W\d]{3}"
    if cells.dtype == pl.String and re.search(dated, cells[0] or ""):
        return _read_dates(table, cells)
    times = read_numbers(table, cells)
    for pattern in (each for each in _LIKE_DATES if re.fullmatch(each, str(cells[0]))):
        fields = as_text(cells).str.extract_groups(f"^{pattern}$").struct.unnest()
        if not fields.to_series().has_nulls():
            ranks = fields.select(sorted(fields.columns)).cast(pl.Int32).to_struct().rank("dense")
            doubt = "may be a date or a number, and the order depends on it; write like 2024-12-31"
            table.refuse(ranks != pl.Series(times).rank("dense"), doubt, cells)
    # Floats hold 15 digits, and stamps in nanoseconds have 19.
    if cells.dtype.is_float() or np.abs(times).max(initial=0) < 1e9 or len(str(cells[0])) < 16:
        return times, 0
    whole, part = as_text(cells).str.extract_groups(r"^(\d+)([.,]\d+)?$").struct.unnest()
    whole, part = whole.cast(int, strict=False), part.str.replace(",", ".").cast(float).fill_null(0)
    return (times, 0) if whole.has_nulls() else _kept_apart(whole.to_numpy(), part.to_numpy())


def _kept_apart(whole: NDArray[Any], part: FloatArray) -> tuple[FloatArray, int]:
    """Add whole stamps and their fractions, counting from the first if that alone is exact."""
    distinct = pl.DataFrame({"whole": whole, "part": part}).n_unique()
    for zero in (0, int(whole.min())):
        if pl.Series(times := (whole - zero) + part).n_unique() == distinct:
            return times, zero
    raise InputError("its time stamps are too fine for so long a span; round them to microseconds")


def _read_dates(table: Table, cells: pl.Series) -> tuple[FloatArray, int]:
    cells = cells.fill_null("").str.replace(r"^(\d\d/\w+/\d{4}):", "$1 ")  # As web servers log.
    clock = cells.str.extract_groups(_CLOCK).struct.unnest()
    clock = clock.select(pl.all().str.replace(",", ".").cast(pl.Float64, strict=False))
    a, b, c, part = (clock[name].fill_null(0).to_numpy() for name in clock.columns)
    seconds = 3600 * a + 60 * b + c
    half = cells.str.extract(r"(?i)\d ?([ap])\.?m\b").str.to_lowercase()
    halved = half.is_not_null().to_numpy()
    seconds -= 12 * 3600 * ((a == 12) & halved)
    if (undated := cells.str.contains(f"^{_CLOCK}(?i: ?[ap]m)?$").to_numpy())[0]:
        table.refuse(~undated, "is not a time", cells)
        seconds += 12 * 3600 * half.eq_missing("p").to_numpy()
        short = clock["c"].is_null().to_numpy() & ~halved
        minutes = np.where(short, 60 * a + b, seconds) + part
        return _clock_times(table, cells, short, seconds + part, minutes), 0
    # The clock is taken out, so that the slow parser sees each day only once or twice.
    days = cells.str.replace(_CLOCK, "01:00").str.replace("−", "-").str.replace(r"\[.*\]$", "")
    # It would read UTC+5 as POSIX does, with the sign reversed.
    days = days.str.replace(r"(?i)\(?(?:GMT|UTC?) ?([-+][\d:]+)\)?( \(.*\))?", "$1")
    seconds -= 3600 * clock["a"].is_not_null().to_numpy()
    table.refuse(a > 24, "is not a time of day", cells)
    distinct = days.unique(maintain_order=True)
    numeric = distinct.str.contains(r"^\d\d?[-/. ]+\d").any()
    short_year = distinct.str.contains(r"^\d\d\W+\pL+\W+\d\d\b").any()
    readings = [
        days.replace_strict(distinct, _midnights(distinct, order)).to_numpy() + seconds
        for order in ["dmy", "ymd", "mdy"][: 3 if numeric else 1 + short_year]
    ]
    # Spreadsheets write 15-Jan-24. That is in doubt only if the year first packs dates closer.
    if short_year and not numeric and not np.ptp(readings[1]) < np.ptp(readings[0]):
        readings.pop()
    doubt = "may have the day, the month or the year first; write dates like 2024-12-31"
    times = _agreed(table, cells, readings, "a date like 2024-12-31 or 2024-12-31 23:59", doubt)
    if np.ptp(times) > 50 * 365 * 86400:
        full = cells.str.contains(r"(^|[^-+\d])\d{4}|\d[-/]\d\d?[-/]\d{4}").to_numpy()
        table.refuse(~full, "may be in either century; write years in full", cells)
    return _kept_apart(times.astype(np.int64), part) if part.any() else (times, 0)


def _agreed(
    table: Table, cells: pl.Series, readings: list[Any], kind: str, doubt: str
) -> FloatArray:
    """The values, if some reading covers every cell and all such readings agree."""
    best: FloatArray = max(readings, key=lambda values: int(np.isfinite(values).sum()))
    table.refuse(~np.isfinite(best), f"is not {kind}", cells)
    for other in readings:
        table.refuse(np.isfinite(other).all() and best != other, doubt, cells)
    return best


def _number_readings(cells: pl.Series, whole: bool) -> list[FloatArray]:
    """The cells as numbers with a decimal point and with a decimal comma; NaN where they fail."""
    direct = cells.cast(pl.Float64, strict=False)
    if cells.dtype != pl.String or not cells.str.contains(r"[.,\s'’−]").any():
        return [direct.to_numpy()]
    # As a count, 1.000 is a thousand, unless every count is written so.
    if not direct.null_count() and (not whole or cells.str.contains(".", literal=True).all()):
        return [direct.to_numpy()]
    readings = []
    for mark, other in (".,", ",."):
        text, group = cells.str.replace("−", "-"), rf"[{other}\s'’]"
        grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+([{mark}]\d*)?$")
        text = text.str.replace_all(group, "").zip_with(grouped.fill_null(False), text)
        text = text.str.replace_many([other, mark], ["?", "."])
        readings.append(text.cast(pl.Float64, strict=False).to_numpy())
    return [each for each in readings if whole and (each == np.round(each)).all()] or readings


def _clock_times(table: Table, cells: pl.Series, short: Any, hours: Any, minutes: Any) -> Any:
    """Choose between 12:10 as hours and minutes, and as minutes and seconds."""
    if (hours[short] > 86400).any() or (minutes[short] % 1).any():
        return minutes
    if not np.array_equal(np.argsort(hours, kind="stable"), np.argsort(minutes, kind="stable")):
        table.refuse(short, "may be h:mm or mm:ss; write every time as h:mm:ss", cells)
    if ((steps := np.diff(hours, prepend=0)) < 0).sum() == 1 and hours[-1] < hours[0]:
        table.refuse(steps <= -16 * 3600, "may be after midnight; add the date", cells)
    return hours


def _midnights(days: pl.Series, order: str) -> pl.Series:
    """Each date in seconds, as far as they can be read with their fields in this order."""
    seconds = np.full(len(days), np.nan)
    parse = partial(parser.parse, default=datetime.min, tzinfos=_zone)
    with suppress(ValueError, OverflowError, KeyError):
        for i, day in enumerate(days):
            fields = re.match(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d+)", day)
            first = order[0] if fields or re.match(r"\d\d?\W*[^\W\d]", day) else ""
            date = parse(day, dayfirst=first == "d", yearfirst=first == "y")
            # The parser swaps fields that do not fit, and fills in a missing year.
            parts = [{"d": date.day, "m": date.month, "y": date.year % 100}[k] for k in order]
            if date.year == 1 or (fields and [int(f) % 100 for f in fields.groups()] != parts):
                break
            seconds[i] = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return pl.Series(seconds)


def _zone(name: str | None, offset: int | None) -> int:
    return 3600 * _ZONES[name or "UT"] if offset is None else offset
