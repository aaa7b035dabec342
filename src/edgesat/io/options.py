"""What a caller can say about how data are to be read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from edgesat.errors import InputError, ParameterError
from edgesat.support.keywords import spell

Column = str | int
Columns = str | int | Sequence[Column] | None

LAYOUTS = ("edges", "matrix", "adjlist", "sequence", "degrees", "histogram", "values")
GRAPH_FORMATS = ("gml", "graphml", "gexf", "pajek", "mtx", "sif", "metis", "dl", "lgl")
SEPARATORS = {"csv": ",", "tsv": "\t", "whitespace": " "}
FORMATS = (*LAYOUTS, "characters", "text", *GRAPH_FORMATS, *SEPARATORS, "xlsx", "parquet")
_ALIASES = {"net": "pajek", "paj": "pajek", "matrixmarket": "mtx", "edgelist": "edges"}
_ALIASES |= {"ucinet": "dl", "ncol": "edges"}


class ReadOptions(TypedDict, total=False):
    """The keywords of `read`, for functions that pass them on."""

    format: str | None
    columns: Columns
    time: Column | None
    min_weight: float | None
    two_mode: bool
    project: Column | None
    encoding: str | None


@dataclass(frozen=True, kw_only=True)
class Request:
    """Those keywords, checked and in one spelling."""

    format: str | None = None
    columns: tuple[Column, ...] = ()
    time: Column | None = None
    min_weight: float | None = None
    two_mode: bool = False
    project: Column | None = None
    encoding: str | None = None
    settled: bool = False  # Whether `columns` and `two_mode` hold all that a table has to show.

    @property
    def has_modes(self) -> bool:
        """Whether the caller says that there are two kinds of node."""
        return self.two_mode or self.project is not None

    def refuse(self, what: str, *names: str) -> None:
        """Stop if any of these options was given, since it would be ignored."""
        for name in names:
            if (value := getattr(self, name)) is not False and value not in (None, ()):
                raise InputError(f"{spell(name)} does not apply to {what}")


def parse_options(
    *,
    format: str | None = None,
    columns: Columns = None,
    time: Column | None = None,
    min_weight: float | None = None,
    two_mode: bool = False,
    project: Column | None = None,
    encoding: str | None = None,
) -> Request:
    """Check the keywords of `read`, or raise ParameterError."""
    name = None if format is None else re.sub(r"[\W_]", "", str(format).lower())
    if name is not None and (name := _ALIASES.get(name, name)) not in FORMATS:
        raise ParameterError(f"{spell('format')} takes one of {', '.join(FORMATS)}, got {format}")
    try:
        least = None if min_weight is None else float(min_weight)
    except (TypeError, ValueError):
        least = math.nan
    if least is not None and not math.isfinite(least):
        raise ParameterError(f"{spell('min_weight')} takes a number, got {min_weight}")
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise ParameterError(
            f"{spell('encoding')} takes a name such as utf-8, cp1252 or shift_jis, got {encoding}"
        ) from None
    if isinstance(columns, str | int):
        columns = str(columns).split(",")
    return Request(
        format=name,
        columns=() if columns is None else tuple(columns),
        time=time,
        min_weight=least,
        two_mode=bool(two_mode),
        project=project,
        encoding=encoding,
    )
