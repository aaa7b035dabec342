"""What a caller can say about how data are to be read."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack, cast

from edgesat.errors import InputError, ParameterError
from edgesat.support.keywords import spell

Column = str | int
Columns = str | int | Sequence[Column] | None

LAYOUTS = ("edges", "matrix", "adjlist", "sequence", "degrees", "histogram", "values")
GRAPH_FORMATS = ("gml", "graphml", "gexf", "json", "pajek", "mtx", "sif", "metis", "dl", "lgl")
SEPARATORS = {"csv": ",", "tsv": "\t", "whitespace": " "}
FORMATS = (*LAYOUTS, "characters", "text", *GRAPH_FORMATS, *SEPARATORS, "xlsx", "parquet")
# As the value of `split` or `missing`, it says that every cell is to be taken as it stands.
NOTHING = "nothing"
_ALIASES = {"net": "pajek", "paj": "pajek", "matrixmarket": "mtx", "edgelist": "edges"}
_ALIASES |= {"ucinet": "dl", "ncol": "edges"}


class ReadOptions(TypedDict, total=False):
    """The keywords of `read`, for functions that pass them on."""

    format: str | None
    columns: Columns
    time: Column | None
    directed: bool
    node_table: object
    min_weight: float | None
    two_mode: bool
    project: Column | None
    split: str | None
    missing: str | float | Sequence[str | float] | None
    encoding: str | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """Those keywords, checked and in one spelling."""

    format: str | None = None
    columns: tuple[Column, ...] = ()
    time: Column | None = None
    directed: bool = False
    node_table: object = None
    min_weight: float | None = None
    two_mode: bool = False
    project: Column | None = None
    split: str | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None

    @property
    def has_modes(self) -> bool:
        """Whether the caller says that there are two kinds of node."""
        return self.two_mode or self.project is not None

    def refuse(self, what: str, *names: str) -> None:
        """Stop if any of these options was given, since it would be ignored."""
        for name in names:
            if getattr(self, name) is not getattr(Request, name):
                raise InputError(f"{spell(name)} does not apply to {what}")


def parse_options(**options: Unpack[ReadOptions]) -> Request:
    """Check the keywords of `read`, or raise ParameterError."""
    given = Request(**cast(Any, options))
    name = None if given.format is None else re.sub(r"[\W_]", "", str(given.format).lower())
    if name is not None and (name := _ALIASES.get(name, name)) not in FORMATS:
        raise _wrong(given, "format", f"one of {', '.join(FORMATS)}")
    try:
        least = None if given.min_weight is None else float(given.min_weight)
    except (TypeError, ValueError):
        least = math.nan
    if least is not None and not math.isfinite(least):
        raise _wrong(given, "min_weight", "a number")
    try:
        "".encode(given.encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise _wrong(given, "encoding", "a name such as utf-8, cp1252 or shift_jis") from None
    if given.split is not None and not (isinstance(given.split, str) and given.split):
        raise _wrong(given, "split", "the text between the names in a cell, such as ;")
    return replace(
        given,
        format=name,
        columns=_as_tuple(given.columns),
        directed=bool(given.directed),
        min_weight=least,
        two_mode=bool(given.two_mode),
        missing=tuple(str(code).strip() for code in _as_tuple(given.missing)),
    )


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Begin the message of any InputError with what it is about, if that has a name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}" if subject else str(error)) from error.__cause__


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Report as bad input whatever a library's parser raises."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the {what} is malformed or cut short: {cause}") from error


def _as_tuple(items: Any) -> tuple[Any, ...]:
    if isinstance(items, str | int | float):
        return tuple(str(items).split(","))
    return () if items is None else tuple(items)


def _wrong(given: Request, name: str, wanted: str) -> ParameterError:
    return ParameterError(f"{spell(name)} takes {wanted}, got {getattr(given, name)}")
