"""From a file or an object in memory to data: find the format, and hand it to its reader."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, Unpack, cast

from edgesat.errors import InputError
from edgesat.io.formats import libraries, lists
from edgesat.io.formats.objects import as_table, from_object
from edgesat.io.formats.pajek import read_pajek
from edgesat.io.formats.ucinet import read_dl
from edgesat.io.formats.xml_graphs import read_xml_graph
from edgesat.io.options import (
    SEPARATORS,
    Column,
    ReadOptions,
    Request,
    about,
    parse_options,
    parsing,
)
from edgesat.io.output import PathLike, split_part
from edgesat.io.records import Records
from edgesat.io.tables import binary, sequences
from edgesat.io.tables.meaning import Units, interpret
from edgesat.io.tables.nodes import with_nodes
from edgesat.io.tables.rows import Rows, split_rows
from edgesat.io.tables.table import Table
from edgesat.io.unpack import check_size, decode, read_bounded, unpack
from edgesat.network import Data, Network, with_origin
from edgesat.support.memory import require_memory

Source = PathLike | IO[Any]
Found = Records | Rows | Table

_SUFFIXES = {f".{name}": name for name in ("gml", "graphml", "gexf", "mtx", "sif", "lgl", "dl")}
_SUFFIXES |= {".net": "pajek", ".paj": "pajek", ".adjlist": "adjlist"}
_SUFFIXES |= {".graph": "metis", ".metis": "metis"}
_READERS: dict[str, Callable[[str, Request], Records]] = {
    "gml": libraries.read_gml,
    "lgl": lists.read_lgl,
    "json": libraries.read_node_link,
    "mtx": libraries.read_matrix_market,
    **dict.fromkeys(("graphml", "gexf"), read_xml_graph),
    "pajek": read_pajek,
    "dl": read_dl,
    "metis": lists.read_metis,
    "sif": lists.read_sif,
    "characters": sequences.read_characters,
    "text": sequences.read_text,
}
_SIGNATURES = {
    "graphml": r"\A\s*<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|html)[\s>])",
    "mtx": r"\A\s*%+MatrixMarket",
    "pajek": r"^[ \t]*\*vertices[ \t]+\d",
    "gml": r'^(\w+[ \t]+("[^"\n]*"|\d+)[ \t]+)*[ \t]*graph\s*\[\s*(\w+\s|#|\])',
    "dl": r"\A\s*dl[\s,]+(n[rcm]?[\s=]+\d|format\b)",
    # A node heads a list of its partners, one of which heads a list of its own.
    "lgl": r"\A(?=# \S+\n)(?:.*\n){1,50}?(\S+)(?: \S+)?\n(?:.*\n){0,500}?# \1\n",
    "json": r'\A\s*\[?\s*\{\s*"[^"\n]*"\s*:',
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
    directed : bool
        Keep which end of each link is the sender, in ``arcs``.
    node_table : path or data frame, optional
        A row for each node, with its id and its attributes. It may add isolated nodes.
    min_weight : float, optional
        Keep only the links of at least this weight.
    two_mode : bool
        The two columns, or the rows and columns, are different kinds of node.
    project : str or int, optional
        Of two kinds of node, keep this one, and link those that share a partner.
    split : str, optional
        What stands between the names in a cell that lists several, such as ``";"``.
    missing : str or sequence, optional
        Codes that stand for no answer, such as ``"9,10"``.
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
    return load(source, parse_options(**options))[()]


def load(source: Any, request: Request, by: Sequence[Column] = ()) -> Units:
    """Read a data set for each combination of values in the columns `by`: without any, one."""
    units: Units
    with about(name := _name(source)):
        found, mark, packed_nodes = _open(source, request) if name else (source, None, None)
        if isinstance(found, Data) and not by:
            units = {(): _as_it_is(found, request)}
        else:
            units = interpret(found if name else from_object(source, request), request, by)
        if not all(isinstance(data, Network) for data in units.values()):
            request.refuse("degrees or values", "node_table")
    if (nodes := packed_nodes if request.node_table is None else request.node_table) is not None:
        with about(_name(nodes) or "the node table"):
            plain = Request(format="nodes", encoding=request.encoding)
            table: Any = _open(nodes, plain)[0] if _name(nodes) else as_table(nodes, indexed=True)
            join = partial(with_nodes, table, request, whole=not by and request.project is None)
            units = {key: join(cast(Network, data)) for key, data in units.items()}
    return {key: mark(data) if mark else data for key, data in units.items()}


def _as_it_is(data: Data, request: Request) -> Data:
    """Check data that are already read against the options."""
    kept = {"node_table", *["directed"] * getattr(data, "directed", False)}
    kept |= {"format"} if request.format in ("edges", "matrix") else set()
    request.refuse("data that are already read", *(set(vars(request)) - kept))
    if isinstance(data, Network) and not data.n_nodes:
        raise InputError("the graph has no nodes")
    return data


def _open(source: Any, request: Request) -> tuple[Found, Callable[[Data], Data], Any]:
    """What a file holds, a way to mark data as from it, and any table of nodes packed with it."""
    name, nodes = _name(source), None
    source, part = split_part(source) if isinstance(source, str | os.PathLike) else (source, None)
    raw = _load(source, request)
    content, inner_name, sheet = unpack(raw, name, part, _SUFFIXES)
    found, notes = _parse(content, inner_name, sheet, request)
    if part is None and PurePath(inner_name).name == "edges.csv" != name:
        with suppress(InputError):  # The archive need not hold one.
            nodes = io.BytesIO(unpack(raw, name, "nodes.csv", ())[0])
            nodes.name = "nodes.csv"
    checksum = hashlib.sha256(raw).hexdigest()

    def mark(data: Data) -> Data:
        reading = data.origin.reading + f" (unpacked: {inner_name})" * (content is not raw)
        return with_origin(data, source=name, reading=reading, checksum=checksum)

    return replace(found, notes=(*notes, *found.notes)), mark, nodes


def _name(source: Any) -> str:
    """A file's name without its folder, or nothing for data in memory."""
    if isinstance(source, str | os.PathLike):
        path = split_part(source)[0]
    elif not callable(getattr(source, "read", None)):
        return ""
    elif not isinstance(path := getattr(source, "name", ""), str) or not path:
        return "an open file"
    name = PurePath(path).name.encode(errors="replace").decode() or str(Path(path))
    return "standard input" if str(path) in ("-", "<stdin>") else name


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


def _parse(content: bytes, name: str, sheet: str | None, request: Request) -> tuple[Found, Any]:
    if content.startswith(b"PK\x03\x04") and b"xl/workbook" in content:
        return binary.read_sheet(content, name, sheet, request), []
    if content.startswith((b"\x93NUMPY", b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT", b"PK\x03\x04")):
        array, notes = binary.read_array(content, name, sheet)
        return from_object(array, request), notes
    if content.startswith(b"PAR1\x15") or (content[:4] == content[-4:] == b"PAR1"):
        return binary.read_parquet(content), []
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked Excel file; save it as .xlsx or CSV")
    require_memory(8 * len(content), "its text", InputError)
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?!(?i:utf))([\w-]+)", content)
    with parsing("XML"):
        text, notes = decode(content, request.encoding or (declared and declared[1].decode()))
    if not text or text.isspace():
        raise InputError("the file is empty")
    if (format := request.format or _recognise(text, name, request)) in ("xlsx", "parquet"):
        raise InputError(f"it is text, not {format}")
    if format and format in _READERS:
        timed = format in ("gml", "json", "graphml", "gexf")
        request.refuse(f"{format} input", "columns", "split", *["time"] * (not timed))
        return _READERS[format](text, request), notes
    rows = split_rows(text, SEPARATORS.get(format or ""), request)
    return replace(rows, layout=format if format == "adjlist" else None), notes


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
