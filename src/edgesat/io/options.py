"""What a caller can say about how data are to be read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from encodings import search_function
from typing import Any, TypedDict, Unpack, cast

from edgesat.errors import InputError, ParameterError
from edgesat.support.keywords import spell

Column = str | int
Columns = str | int | Sequence[Column] | None

LAYOUTS = ("edges", "matrix", "adjlist", "sequence", "degrees", "histogram", "values")
GRAPH_FORMATS = ("gml", "graphml", "gexf", "json", "pajek", "mtx", "sif", "metis", "dl", "lgl")
SUFFIXES = {f".{name}": name for name in (*GRAPH_FORMATS, "adjlist") if name != "json"}
SUFFIXES |= {".net": "pajek", ".paj": "pajek", ".graph": "metis"}
SEPARATORS = {"csv": ",", "tsv": "\t", "whitespace": " "}
FORMATS = (*LAYOUTS, "characters", "text", *GRAPH_FORMATS, *SEPARATORS, "xlsx", "parquet")
# As the value of `split` or `missing`, it says that every cell is to be taken as it stands.
NOTHING = "nothing"
NUMBER = r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?"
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

    @property
    def codes(self) -> list[float]:
        """The numbers among what the caller has said to stand for no answer."""
        return [float(x) for x in self.missing if re.fullmatch(NUMBER, x)]

    def refuse(self, what: str, *names: str) -> None:
        """Stop if any of these options was given, since it would be ignored."""
        for name in names:
            if getattr(self, name) is not getattr(Request, name):
                raise InputError(f"{spell(name)} does not apply to {what}")


def parse_options(**options: Unpack[ReadOptions]) -> Request:
    """Check the keywords of `read`, or raise ParameterError."""
    given = Request(**cast(Any, options))
    format = re.sub(r"[\W_]", "", str(given.format).lower())
    format = _ALIASES.get(format, format)
    for name, sound, wanted in (
        ("format", format in FORMATS, f"one of {', '.join(FORMATS)}"),
        ("min_weight", re.fullmatch(NUMBER, str(given.min_weight)), "a number"),
        ("encoding", search_function(str(given.encoding).lower()), "a name such as cp1252"),
        ("split", given.split and isinstance(given.split, str), "what stands between names"),
    ):
        if getattr(given, name) is not None and not sound:
            raise ParameterError(f"{spell(name)} takes {wanted}, got {getattr(given, name)}")
    return replace(
        given,
        format=given.format and format,
        columns=_as_tuple(given.columns),
        directed=bool(given.directed),
        two_mode=bool(given.two_mode),
        min_weight=None if given.min_weight is None else float(given.min_weight),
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
