"""Read a file: find its format, and hand it to the reader for that format."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, Unpack

from edgesat.errors import InputError
from edgesat.io.formats import libraries, lists
from edgesat.io.formats.pajek import read_pajek
from edgesat.io.formats.ucinet import read_dl
from edgesat.io.formats.xml_graphs import read_xml_graph
from edgesat.io.options import SEPARATORS, Column, ReadOptions, Request, parse_options
from edgesat.io.output import PathLike, split_part
from edgesat.io.records import Records, to_network
from edgesat.io.tables import binary, sequences
from edgesat.io.tables.meaning import Units, interpret, interpret_units
from edgesat.io.tables.rows import Rows, split_rows
from edgesat.io.tables.table import Table
from edgesat.io.unpack import check_size, decode, read_bounded, unpack
from edgesat.network import Data, with_origin
from edgesat.support.memory import require_memory

Source = PathLike | IO[Any]

_SUFFIXES = {f".{name}": name for name in ("gml", "graphml", "gexf", "mtx", "sif", "lgl", "dl")}
_SUFFIXES |= {".net": "pajek", ".paj": "pajek", ".adjlist": "adjlist"}
_SUFFIXES |= {".graph": "metis", ".metis": "metis"}
_READERS: dict[str, Callable[[str, Request], Records]] = {
    "gml": libraries.read_gml,
    "lgl": libraries.read_lgl,
    "mtx": libraries.read_matrix_market,
    "pajek": read_pajek,
    "dl": read_dl,
    "metis": lists.read_metis,
    "sif": lists.read_sif,
    "characters": sequences.read_characters,
    "text": sequences.read_text,
}
_XML = r"\A\s*<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|html)[\s>])"
_SIGNATURES = {
    "graphml": _XML,
    "mtx": r"\A\s*%+MatrixMarket",
    "pajek": r"^[ \t]*\*vertices[ \t]+\d",
    "gml": r'^(\w+[ \t]+("[^"\n]*"|\d+)[ \t]+)*[ \t]*graph\s*\[\s*(\w+\s|#|\])',
    "dl": r"\A\s*dl[\s,]+(n[rcm]?[\s=]+\d|format\b)",
    # A node heads a list of its partners, one of which heads a list of its own.
    "lgl": r"\A(?=# \S+\n)(?:.*\n){1,50}?(\S+)(?: \S+)?\n(?:.*\n){0,500}?# \1\n",
    "JSON": r'\A\s*\[?\s*\{\s*"[^"\n]*"\s*:',
    "DOT": r"\A\s*(/\*.*\*/\s*)?(strict\s+)?(di)?graph\b[^\n{,]*\s*\{\s",
    "GDF": r"\Anodedef>",
}


def read(source: Source, **options: Unpack[ReadOptions]) -> Data:
    """Read a network, a list of degrees or a sample of values from a file.

    Networks are reduced to simple undirected graphs. The result's ``origin`` says how the
    file was read, and counts each reduction.

    Parameters
    ----------
    source : path or open file
        ``"-"`` is standard input. Compression and archives are undone, and
        ``"book.xlsx#Edges"`` or ``"data.zip#edges.csv"`` names one part.
    format : str, optional
        What the file holds (``edges``, ``matrix``, ``adjlist``, ``degrees``, ``histogram``,
        ``values``, ``sequence``, ``characters``, ``text``), or its file format.
    columns : str or sequence, optional
        Headings or positions from 1, such as ``"from,to"``, ``(2, 3)`` or ``"4-"``.
        After the two ends of an edge may come its weight, or ``none``.
    time : str or int, optional
        The column or edge attribute, of numbers or dates, that puts the edges in order.
    min_weight : float, optional
        Keep only the links of at least this weight.
    two_mode : bool
        The two columns, or the rows and columns, are different kinds of node.
    project : str or int, optional
        Of two kinds of node, keep this one, and link those that share a partner.
    encoding : str, optional
        The text's encoding, where it is neither Unicode nor Western European.

    Returns
    -------
    Network, Degrees or Values

    Raises
    ------
    InputError
        If the file is malformed, or could be read in more than one way.

    Examples
    --------
    >>> import io
    >>> read(io.StringIO("from,to\\na,b\\nb,c\\nb,a\\n")).degrees
    array([1, 2, 1])
    """
    request = parse_options(**options)
    with _opened(source, request) as (found, stamp):
        if isinstance(found, Records):
            return stamp(to_network(found, request))
        return stamp(interpret(found, request))


def read_units(source: Source, by: list[Column], **options: Unpack[ReadOptions]) -> Units:
    """Read one long table as a data set for each combination of values in the columns `by`."""
    request = parse_options(**options)
    with _opened(source, request) as (found, stamp):
        if isinstance(found, Records):
            raise InputError("it is not a table, so it has no columns to be split by")
        return {key: stamp(data) for key, data in interpret_units(found, by, request).items()}


@contextmanager
def _opened(
    source: Source, request: Request
) -> Iterator[tuple[Records | Rows | Table, Callable[[Data], Data]]]:
    """Give what a file holds, and a way to mark data as from it. Errors get the file's name."""
    source, part = split_part(source) if isinstance(source, str | os.PathLike) else (source, None)
    name = _name(source)
    try:
        raw = _load(source, request)
        checksum = hashlib.sha256(raw).hexdigest()
        content, inner_name, sheet = unpack(raw, name, part, _SUFFIXES)
        packing = "" if content is raw else f" (unpacked: {inner_name})"
        found, notes = _parse(content, inner_name, sheet, request)

        def stamp(data: Data) -> Data:
            reading, all_notes = data.origin.reading + packing, (*notes, *data.origin.notes)
            return with_origin(
                data, source=name, reading=reading, checksum=checksum, notes=all_notes
            )

        yield found, stamp
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def _name(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    if str(path) in ("-", "<stdin>"):
        return "standard input"
    name = PurePath(path).name if isinstance(path, str | os.PathLike) else ""
    return name.encode(errors="replace").decode() or str(path) or "an open file"


def _load(source: Source, request: Request) -> bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            content = source.read()
            text = isinstance(content, str)
            return content.encode(request.encoding or "utf-8") if text else bytes(content)
        if str(source) == "-":
            return read_bounded(sys.stdin.buffer)
        path = Path(source).expanduser()
        check_size(path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read() if path.is_file() else read_bounded(stream)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {cause}") from error


def _parse(
    content: bytes, name: str, sheet: str | None, request: Request
) -> tuple[Records | Rows | Table, list[str]]:
    if content.startswith(b"PK\x03\x04"):
        return binary.read_sheet(content, name, sheet, request), []
    if content.startswith(b"PAR1\x15") or (content[:4] == content[-4:] == b"PAR1"):
        return binary.read_parquet(content), []
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked Excel file; save it as .xlsx or CSV")
    require_memory(8 * len(content), "its text", InputError)
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?!(?i:utf))", content)
    if declared and request.encoding is None:
        return read_xml_graph(content.lstrip(), request), []
    text, notes = decode(content, request.encoding)
    return _parse_text(text, name, request), notes


def _parse_text(text: str, name: str, request: Request) -> Records | Rows:
    if not text or text.isspace():
        raise InputError("the file is empty")
    format = request.format or _recognise(text, name, request)
    if format in ("xlsx", "parquet"):
        raise InputError(f"it is text, not {format}")
    if format in ("graphml", "gexf"):
        return read_xml_graph(text.lstrip(), request)
    if format in _READERS:
        request.refuse(f"{format} input", "columns", *(() if format == "gml" else ("time",)))
        return _READERS[format](text, request)
    rows = split_rows(text, SEPARATORS.get(format or ""), request)
    by_name = format == "adjlist" and request.format is None
    return lists.read_adjacency_list(rows, request) if by_name else rows


def _recognise(text: str, name: str, request: Request) -> str | None:
    head = text[:100_000]
    for format, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            if format.isupper():
                raise InputError(f"it is {format}, which is not read; save it as GraphML or CSV")
            return format
    if not request.columns and request.time is None and lists.is_metis(text):
        return "metis"
    by_name = _SUFFIXES.get(PurePath(name.lower().removesuffix(".gz")).suffix)
    # Plain edge lists are often named .net or .graph too.
    plain = {"pajek": "*" not in head, "metis": not re.search(r"(?m)^\d+\s+\d+[ \t]+\d", head)}
    return None if plain.get(by_name or "") else by_name
