"""Read numbers, weights and times as people write them, and stop where they are ambiguous."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl
from dateutil import parser
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.tables.table import MISSING, Table
from edgesat.network import FloatArray

MARKS = dict.fromkeys(["true", "t", "yes", "y", "x", "×", "+", "*", "•", "✓", "✔"], "1")
MARKS |= dict.fromkeys(["false", "f", "no", "n"], "0")

_CLOCK = r"(?<a>\d+):(?<b>[0-5]\d)(?::(?<c>[0-6]\d))?(?<part>[.,]\d+)?"
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "BST": 1, "UT": 0}
TWO_MARKS = "may have a decimal mark or thousands; write it like 1.234 or 1234"
_YEAR = 365.25 * 86400


def as_series(cells: Sequence[Any] | NDArray[Any]) -> pl.Series:
    """Python's values as whole numbers, numbers or else text. None and NaN are missing."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return pl.Series(cells)
    if set(map(type, cells)) == {str}:
        return pl.Series(list(cells), dtype=pl.String)
    present = [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
    for kind, dtype in ((int | np.integer, pl.Int64), (int | float | np.number, pl.Float64)):
        if all(cell is None or (isinstance(cell, kind) and abs(cell) < 2**53) for cell in present):
            return pl.Series(present, dtype=dtype, strict=False)
    return pl.Series([None if cell is None else str(cell) for cell in present], dtype=pl.String)


def read_numbers(table: Table, column: int, *, whole: bool = False) -> FloatArray:
    """Read a column of finite numbers, with either decimal mark and any thousands separator."""
    cells = table.columns[column]
    if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        raise InputError(f"column {table.title(column)} holds {cells.dtype}, not numbers")
    readings = _number_readings(cells, whole)
    numbers = _agreed(table, cells, readings, "a number", TWO_MARKS)
    if whole:
        _require(table, cells, numbers == np.round(numbers), "is not a whole number")
    return numbers


def as_weights(*columns: pl.Series) -> tuple[FloatArray, NDArray[np.bool_], NDArray[np.bool_]]:
    """Numbers or marks as weights, NaN if missing; where they are neither; where ambiguous."""
    if all(each.dtype.is_numeric() or each.dtype == pl.Boolean for each in columns):
        cells = pl.concat(each.cast(pl.Float64) for each in columns)
    else:
        cells = pl.concat(
            each.cast(pl.String) if not each.dtype.is_nested() else pl.Series(["?!"] * len(each))
            for each in columns
        )
    weights = cells.cast(pl.Float64, strict=False).to_numpy().copy()
    unreadable, doubtful = np.zeros((2, len(cells)), dtype=bool)
    odd = np.flatnonzero(np.isnan(weights))
    if cells.dtype == pl.String and len(odd := odd[(cells.gather(odd) != "").to_numpy() == 1]):
        text = cells.gather(odd).str.strip_chars().str.to_lowercase()
        # Among numbers, an x could as well mean "not observed".
        marked = text if np.nan_to_num(weights).any() else text.replace(MARKS)
        readings = _number_readings(marked.str.strip_suffix("%"), False)
        best, other = sorted([readings[0], readings[-1]], key=lambda each: np.isnan(each).sum())
        weights[odd] = np.where(np.isnan(best), other, best)
        unreadable[odd] = np.isnan(weights[odd]) & ~text.is_in(MISSING).to_numpy()
        doubtful[odd] = (abs(best - other) > 0) & np.array_equal(np.isnan(best), np.isnan(other))
    return weights, unreadable, doubtful


def is_weighty(cells: pl.Series) -> bool:
    """Whether most of the cells that hold anything hold a number, or say yes or no."""
    weights, unreadable, _ = as_weights(cells.gather_every(len(cells) // 1000 + 1))
    return bool((~np.isnan(weights)).sum() > unreadable.sum())


def read_weights(table: Table, column: int, *, exact: bool) -> FloatArray:
    """Read a column of weights. Unless they must be `exact`, 1,234 may mean either number."""
    weights, unreadable, doubtful = as_weights(cells := table.columns[column])
    _require(table, cells, ~unreadable, "is not a weight")
    _require(table, cells, ~(doubtful & exact), TWO_MARKS)
    return weights


def read_times(table: Table, column: int) -> FloatArray:
    """Read a column of numbers, of clock times in seconds, or of dates as seconds since 1970."""
    cells = table.columns[column]
    if cells.dtype == pl.Duration and not cells.null_count():
        return (cells.dt.total_microseconds() / 1e6).to_numpy()
    if cells.dtype in (pl.Date, pl.Datetime, pl.Time):
        cells = cells.cast(pl.String)
    dated = r":|\w[-/ ]\w+[-/ ,]|\..+\.|^\d{4}[-/]|\dT\d|[^\W\d]{3}"
    if cells.dtype != pl.String or not re.search(dated, cells[0] or ""):
        return read_numbers(table, column)
    cells = cells.fill_null("").str.replace(r"^(\d\d/\w+/\d{4}):", "$1 ")  # As web servers log.
    clock = (
        cells.str.extract_groups(_CLOCK)
        .struct.unnest()
        .select(pl.all().str.replace(",", ".").cast(pl.Float64, strict=False))
    )
    a, b, c, part = (clock[name].fill_null(0).to_numpy() for name in clock.columns)
    seconds = 3600 * a + 60 * b + c + part
    half = cells.str.extract(r"(?i)\d ?([ap])\.?m\b").str.to_lowercase()
    halved = half.is_not_null().to_numpy()
    seconds -= 12 * 3600 * ((a == 12) & halved)
    if (undated := cells.str.contains(f"^{_CLOCK}(?i: ?[ap]m)?$").to_numpy())[0]:
        _require(table, cells, undated, "is not a time")
        seconds += 12 * 3600 * half.eq_missing("p").to_numpy()
        short = clock["c"].is_null().to_numpy() & ~halved
        return _clock_times(
            table, cells, short, seconds, np.where(short, 60 * a + b + part, seconds)
        )
    # The clock is taken out, so that the slow parser sees each day only once or twice.
    days = cells.str.replace(_CLOCK, "01:00").str.replace(r"(GMT|UTC)([-+]\d+)( \(.*\))?$", "$2")
    seconds -= 3600 * clock["a"].is_not_null().to_numpy()
    _require(table, cells, a <= 24, "is not a time of day")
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
    if np.ptp(times) > 50 * _YEAR:
        full = cells.str.contains(r"(^|[^-+\d])\d{4}|\d[-/]\d\d?[-/]\d{4}").to_numpy()
        _require(table, cells, full, "may be in either century; write years in full")
    return times


def _require(table: Table, cells: pl.Series, sound: NDArray[np.bool_], problem: str) -> None:
    if not sound.all():
        cell = cells[row := int(sound.argmin())]
        shown = "an empty cell" if cell in ("", None) else repr(str(cell)[:40])
        raise InputError(f"{table.place(row)}: {shown} {problem}")


def _agreed(
    table: Table, cells: pl.Series, readings: list[FloatArray], kind: str, doubt: str
) -> FloatArray:
    """The values, if some reading covers every cell and all such readings agree."""
    best = max(readings, key=lambda values: int(np.isfinite(values).sum()))
    _require(table, cells, np.isfinite(best), f"is not {kind}")
    for other in readings:
        if np.isfinite(other).all():
            _require(table, cells, best == other, doubt)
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


def _clock_times(
    table: Table, cells: pl.Series, short: NDArray[np.bool_], hours: FloatArray, minutes: FloatArray
) -> FloatArray:
    """Choose between 12:10 as hours and minutes, and as minutes and seconds."""
    if (hours[short] > 86400).any() or (minutes[short] % 1).any():
        return minutes
    if not np.array_equal(np.argsort(hours, kind="stable"), np.argsort(minutes, kind="stable")):
        _require(table, cells, ~short, "may be h:mm or mm:ss; write every time as h:mm:ss")
    steps = np.diff(hours, prepend=0)
    if (steps < 0).sum() == 1 and hours[-1] < hours[0]:
        _require(table, cells, steps > -16 * 3600, "may be after midnight; add the date")
    return hours


def _midnights(days: pl.Series, order: str) -> pl.Series:
    """Each date in seconds, as far as they can be read with their fields in this order."""
    seconds = np.full(len(days), np.nan)
    with suppress(ValueError, OverflowError):
        for i, day in enumerate(days):
            fields = re.match(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d+)", day)
            first = order[0] if fields or re.match(r"\d\d?\W*[^\W\d]", day) else ""
            date = parser.parse(
                day,
                default=datetime(1, 1, 1),
                dayfirst=first == "d",
                yearfirst=first == "y",
                tzinfos=_zone,
            )
            # The parser swaps fields that do not fit, and fills in a missing year.
            parts = {"d": date.day, "m": date.month, "y": date.year % 100}
            if date.year == 1 or (
                fields and [int(f) % 100 for f in fields.groups()] != [parts[k] for k in order]
            ):
                break
            seconds[i] = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return pl.Series(seconds)


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name is not None and name not in _ZONES:
        raise ValueError(name)
    return 3600 * _ZONES.get(name or "UT", 0) if offset is None else offset
