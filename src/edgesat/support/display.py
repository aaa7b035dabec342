"""How results show themselves at a prompt and in a notebook."""

import dataclasses
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from edgesat.support.estimate import Estimate
from edgesat.support.text import counted, interval, number, printable

_LONGEST_REPR, _LONGEST_CELL, _MOST_ITEMS = 600, 200, 6


class Shown:
    """A dataclass with a short repr, and a view in notebooks.

    Both lead with the attribute `headline`, or else `summary`, where that is text. The view
    then lists the fields, or the pairs of a label and a value that a method `_rows` gives.
    Fields that are None or declared with ``repr=False`` are left out.

    >>> @dataclasses.dataclass
    ... class Tree(Shown):
    ...     height: float
    ...     degrees: np.ndarray
    >>> Tree(2 / 3, np.ones(500))
    <Tree: height=0.6667, degrees=array of shape (500,)>
    """

    def __init_subclass__(cls) -> None:
        # On the class itself, where `dataclass` does not replace them.
        for name, method in (("__repr__", _as_text), ("_repr_html_", _as_html)):
            setattr(cls, name, method)


def _as_text(result: Any) -> str:
    text = _headline(result) or ", ".join(f"{name}={cell}" for name, cell in _cells(result))
    return f"<{type(result).__name__}: {_shortened(text, _LONGEST_REPR)}>"


def _as_html(result: Any) -> str:
    left = 'style="text-align:left"'
    rows = "".join(
        f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(cell)}</td></tr>"
        for name, cell in _cells(result)
    )
    lead = f"<b>{type(result).__name__}</b> {escape(_headline(result))}"
    # The classes stop notebooks from typesetting what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{lead}</p><table>{rows}</table></div>'


def _headline(result: Any) -> str:
    offered = (getattr(result, name, None) for name in ("headline", "summary"))
    return next((text for text in offered if isinstance(text, str)), "")


def _cells(result: Any) -> Iterator[tuple[str, str]]:
    fields = ((f.name, getattr(result, f.name)) for f in dataclasses.fields(result) if f.repr)
    for name, value in result._rows() if hasattr(result, "_rows") else fields:
        if value is not None and not (isinstance(value, str) and value == _headline(result)):
            yield name, _shortened(_brief(value), _LONGEST_CELL)


def _brief(value: Any) -> str:
    if isinstance(value, Estimate):
        return interval(value)
    if isinstance(value, float | np.floating):
        return number(float(value), 4)
    if getattr(value, "shape", ()):
        return f"array of shape {value.shape}"
    if isinstance(value, Mapping | Sequence) and not isinstance(value, str):
        is_long = len(value) > _MOST_ITEMS
        return counted(len(value), "item") if is_long else f"({', '.join(map(_brief, value))})"
    if dataclasses.is_dataclass(value):
        return _headline(value) or type(value).__name__
    return str(value)


def _shortened(text: str, width: int) -> str:
    return textwrap.shorten(printable(" ".join(text.split())), width, placeholder=" …")
