"""Numbers and users' text, written for people."""

import math
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It loads NumPy, which --help does without.
    from edgesat.support.estimate import Estimate

# Control characters, lone surrogates, line breaks, and marks that reorder the text after them.
_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey instead of showing.

    >>> print(printable("Zoë\x1b[2J"))
    Zoë\x1b[2J
    """
    return "".join(ascii(each)[1:-1] if _is_unsafe(each) else each for each in text)


def _is_unsafe(character: str) -> bool:
    reorders = unicodedata.bidirectional(character) in _REORDERING
    return reorders or unicodedata.category(character) in _UNSAFE_CATEGORIES


def number(value: float, digits: int = 3) -> str:
    """Write `value` to so many significant digits, and whole numbers in full.

    >>> number(0.041666), number(2.0), number(16064.2), number(1e-9), number(3e40)
    ('0.0417', '2', '16,064', '1e-09', '3e+40')
    """
    in_full = 10 ** (digits - 1) <= abs(value) < 1e15
    return f"{value:,.0f}" if in_full else f"{value + 0.0:.{digits}g}"


def interval(value: "Estimate", digits: int = 3) -> str:
    """Write an estimate with its interval, or say that there is none to give.

    >>> from edgesat.support.estimate import Estimate
    >>> interval(Estimate(estimate=0.5, low=0.31, high=0.7))
    '0.5 (0.31–0.7)'
    >>> interval(Estimate(estimate=0.5, low=0.01, high=1, determined=False))
    'undetermined'
    """
    if not value.determined:
        return "undetermined"
    estimate, low, high = (number(each, digits) for each in (value.estimate, value.low, value.high))
    if value.low == value.high:
        return estimate
    return f"{estimate} ({low}{' to ' if value.low < 0 else '–'}{high})"


def p_value(value: float, level: float = 0.05, *, replicates: int | None = None) -> str:
    """Write a p-value, without rounding it onto zero or across the test's `level`.

    The least that so many `replicates` can give is a bound.

    >>> p_value(1 / 100, replicates=99), p_value(1 / 5000, replicates=4999)
    ('≤0.01', '≤0.0002')
    >>> p_value(0.001), p_value(0.0504), p_value(0.05001), p_value(1e-7)
    ('0.001', '0.0504', '0.05001', '<0.001')
    """
    if replicates and value < 1.5 / (replicates + 1):
        decimals = 1 - math.floor(math.log10(value))
        return f"≤{math.ceil(value * 10**decimals - 1e-6) / 10**decimals:.{decimals}f}".rstrip("0")
    if value < 0.001:
        return "<0.001"
    decimals = 3
    while value > level >= round(value, decimals):
        decimals += 1
    return f"{value:.{decimals}f}"


def percent(share: float) -> str:
    """Write a share, without rounding it onto none or all.

    >>> percent(0.456), percent(0.001), percent(0.999), percent(1)
    ('46%', '<1%', '>99%', '100%')
    """
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def in_ten(share: float) -> str:
    """Write a share as people say it, to go before a plural noun.

    >>> in_ten(0.62), in_ten(0.04), in_ten(0.002), in_ten(0.97)
    ('about 6 in 10', 'about 4 in 100', 'fewer than 1 in 100', 'nearly all')
    """
    if share <= 0:
        return "no"
    if share >= 0.95:
        return "nearly all" if share < 1 else "all"
    if share < 0.01:
        return "fewer than 1 in 100"
    out_of = 10 if share >= 0.095 else 100
    return f"about {round(share * out_of)} in {out_of}"


def duration(seconds: float) -> str:
    """Write a time no more finely than an estimate deserves.

    >>> duration(0.2), duration(200), duration(9000)
    ('1 s', '3 min', '2.5 h')
    """
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def capitalised(text: str) -> str:
    """Begin with a capital, and leave the rest, which may hold users' names."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun.

    >>> counted(1, "edge"), counted(1200, "edge"), counted(2, "entry", "entries")
    ('1 edge', '1,200 edges', '2 entries')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], last: str = "and", *, most: int | None = None) -> str:
    """Write items as a sentence lists them, naming no more than `most`.

    >>> listed("a"), listed("abc", "or"), listed("abcde", most=2)
    ('a', 'a, b or c', 'a, b and 3 more')
    """
    words = list(items)
    if most is not None and len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
