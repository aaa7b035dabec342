"""From a file or an object in memory to data: find the format, and hand it to its reader."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple, Unpack

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats import arrays, libraries, lists
from edgesat.io.formats.pajek import read_pajek
from edgesat.io.formats.ucinet import read_dl
from edgesat.io.formats.xml_graphs import read_xml_graph
from edgesat.io.options import SEPARATORS, Column, ReadOptions, Request, about, parse_options
from edgesat.io.output import PathLike, split_part
from edgesat.io.records import Records, matrix_records, to_network
from edgesat.io.tables import binary, sequences
from edgesat.io.tables.frames import as_table, is_instance
from edgesat.io.tables.header import find_table
from edgesat.io.tables.meaning import interpret
from edgesat.io.tables.nodes import with_nodes
from edgesat.io.tables.rows import Rows, split_rows
from edgesat.io.tables.table import Table
from edgesat.io.unpack import check_size, decode, read_bounded, unpack
from edgesat.network import Data, Network, with_origin
from edgesat.support.keywords import spell
from edgesat.support.memory import require_memory

Source = PathLike | IO[Any]

_SUFFIXES = {f".{name}": name for name in ("gml", "graphml", "gexf", "mtx", "sif", "lgl", "dl")}
_SUFFIXES |= {".net": "pajek", ".paj": "pajek", ".adjlist": "adjlist"}
_SUFFIXES |= {".graph": "metis", ".metis": "metis"}
_READERS: dict[str, Callable[[str, Request], Records]] = {
    "gml": libraries.read_gml,
    "lgl": libraries.read_lgl,
    "json": libraries.read_node_link,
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


class _Opened(NamedTuple):
    """What a source holds, what its origin is to say, and any table of nodes packed with it."""

    found: Records | Rows | Table | Data
    origin: dict[str, Any]
    packing: str = ""
    notes: Sequence[str] = ()
    nodes: Rows | None = None


def load(source: Any, request: Request, by: Sequence[Column] = ()) -> dict[tuple[str, ...], Data]:
    """Read a data set for each combination of values in the columns `by`: without any, one."""
    with about(_name(source)):
        opened = _open(source, request)
        if isinstance(opened.found, Rows | Table):
            parts = interpret(opened.found, request, by)
        elif by:
            raise InputError("it is not a table, so it has no columns to be split by")
        else:
            parts = {(): opened.found}
    table = None if request.node_table is None else _open_nodes(request)
    units = {}
    for key, part in parts.items():
        with about(", ".join(filter(None, (_name(source), *key)))):
            data = to_network(part, request) if isinstance(part, Records) else part
            if not isinstance(data, Network):
                request.refuse("degrees or values", "node_table")
        for name, nodes in (("nodes.csv", opened.nodes), (_name(request.node_table), table)):
            if nodes is not None and isinstance(data, Network):
                with about(name or "the node table"):
                    if isinstance(nodes, Rows):
                        nodes = find_table(nodes, nodes={*(data.names or ["0", "1"])})
                    # A projection has left some nodes out. A unit's isolated nodes are unknown.
                    data = with_nodes(
                        data, nodes, request, None if by else getattr(part, "names", None) or ()
                    )
        if opened.origin:
            reading, notes = (
                data.origin.reading + opened.packing,
                (*opened.notes, *data.origin.notes),
            )
            data = with_origin(data, reading=reading, notes=notes, **opened.origin)
        units[key] = data
    return units


def _open(source: Any, request: Request) -> _Opened:
    if not (name := _name(source)):
        return _open_object(source, request)
    source, part = split_part(source) if isinstance(source, str | os.PathLike) else (source, None)
    raw = _load(source, request)
    content, inner_name, sheet = unpack(raw, name, part, _SUFFIXES)
    found, notes = _parse(content, inner_name, sheet, request)
    nodes = None
    if part is None and content is not raw and PurePath(inner_name).name == "edges.csv":
        with suppress(InputError):  # The archive need not hold one.
            text = decode(unpack(raw, name, "nodes.csv", ())[0], request.encoding)[0]
            nodes = split_rows(text, None, Request())
    origin = {"source": name, "checksum": hashlib.sha256(raw).hexdigest()}
    return _Opened(
        found, origin, "" if content is raw else f" (unpacked: {inner_name})", notes, nodes
    )


def _open_nodes(request: Request) -> Rows | Table:
    if not (name := _name(request.node_table)):
        with about("the node table"):
            return as_table(request.node_table, indexed=True)
    with about(name):
        opened = _open(request.node_table, Request(format="nodes", encoding=request.encoding))
        if not isinstance(table := opened.found, Rows | Table):
            raise InputError("a node table must be text, an Excel file or Parquet")
    return replace(table, notes=(*opened.notes, *table.notes))


def _open_object(data: Any, request: Request) -> _Opened:
    if isinstance(data, Data):
        kept = {"format", "node_table", *["directed"] * getattr(data, "directed", False)}
        request.refuse("data that are already read", *(set(vars(request)) - kept))
        if isinstance(data, Network) and not data.n_nodes:
            raise InputError("the graph has no nodes")
        found: Records | Data = data
        source = ""
    elif is_instance(data, "networkx", "Graph"):
        found, source = (
            libraries.networkx_records(data, request),
            str(data.name) or "a NetworkX graph",
        )
    elif is_instance(data, "igraph", "Graph"):
        found, source = (
            libraries.igraph_records(data, "igraph graph", request, ["name"]),
            "an igraph graph",
        )
    elif (sparse := is_instance(data, "scipy.sparse", "sparray", "spmatrix")) or _is_matrix(
        data, request
    ):
        request.refuse("a matrix", "columns", "time", "split")
        if data.ndim != 2:
            raise InputError(f"a sparse matrix needs two dimensions, got shape {data.shape}")
        if sparse:
            data = data.tocoo(copy=True)
            data.sum_duplicates()
        found = matrix_records(data, f"{'sparse ' * sparse}adjacency matrix", request, sparse)
        source = "a sparse matrix" if sparse else "an array"
    else:
        table = as_table(data)
        if len(table.columns) == 1 and (cells := table.columns[0]).dtype.is_numeric():
            table = replace(table, layout="degrees" if (cells % 1 == 0).all() else "values")
        return _Opened(table, {})
    if request.format not in (None, "edges", "matrix"):
        raise InputError(f"{spell('format')} applies only to files, tables and arrays")
    return _Opened(found, {"source": source} if source else {})


def _is_matrix(array: object, request: Request) -> bool:
    """Whether an array is surely one, so that it need not be made into a table first."""
    if not (isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in "biuf"):
        return False
    plain = request.format is None and not request.columns and request.time is None
    return request.format == "matrix" or (plain and array.shape[0] == array.shape[1] > 5)


def _name(source: Any) -> str:
    """A file's name without its folder, or nothing for data in memory."""
    if not (isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))):
        return ""
    path = (
        split_part(source)[0]
        if isinstance(source, str | os.PathLike)
        else getattr(source, "name", "")
    )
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
) -> tuple[Records | Rows | Table | Data, list[str]]:
    zipped = content.startswith(b"PK\x03\x04")
    if content.startswith((arrays.NUMPY, *arrays.MATLAB)) or (
        zipped and b"xl/workbook" not in content
    ):
        array, notes = arrays.read_array(content, name, sheet)
        return _open_object(array, request).found, notes
    if zipped:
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
        request.refuse(
            f"{format} input", "columns", "split", *["time"] * (format not in ("gml", "json"))
        )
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
