"""From a file or an object in memory to data: find the format, and hand it to its reader."""

import gc
import hashlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, Unpack

from edgesat.errors import InputError
from edgesat.io.formats import libraries, lists, objects, pajek, ucinet, xml_graphs
from edgesat.io.options import SEPARATORS, SUFFIXES, ReadOptions, Request, about, parse_options
from edgesat.io.output import PathLike, split_part
from edgesat.io.records import Records
from edgesat.io.tables import binary, meaning, nodes, rows, sequences
from edgesat.io.unpack import check_size, decode, unpack
from edgesat.network import Data, Network, with_origin
from edgesat.support.memory import require_memory

_BLOCK = 1 << 24
_READERS: dict[str, Callable[[str, Request], Records]] = {
    "gml": libraries.read_gml,
    "lgl": lists.read_lgl,
    "json": libraries.read_node_link,
    "mtx": libraries.read_matrix_market,
    **dict.fromkeys(("graphml", "gexf"), xml_graphs.read_xml_graph),
    "pajek": pajek.read_pajek,
    "dl": ucinet.read_dl,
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


def read(source: PathLike | IO[Any], **options: Unpack[ReadOptions]) -> Data:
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


def load(source: Any, request: Request, by: Sequence[str | int] = ()) -> meaning.Units:
    """Read a data set for each combination of values in the columns `by`: without any, one."""
    with about(name := _name(source)):
        if isinstance(source, Data) and not by:
            units: dict[Any, Any] = {(): _as_it_is(source, request)}
        elif name:
            found, marks, request = _open(source, request)
            units = meaning.interpret(found, request, by)
            units = {key: with_origin(data, **marks) for key, data in units.items()}
        else:
            units = meaning.interpret(objects.from_object(source, request), request, by)
        if not all(isinstance(data, Network) for data in units.values()):
            request.refuse("degrees or values", "node_table")
    if (table := request.node_table) is None:
        return units
    with about(_name(table) or "the node table"):
        plain = Request(format="nodes", encoding=request.encoding)
        found = _open(table, plain)[0] if _name(table) else objects.as_table(table, indexed=True)
        whole = not by and request.project is None
        return {key: nodes.with_nodes(found, request, data, whole) for key, data in units.items()}


def _open(source: Any, request: Request) -> tuple[Any, dict[str, str], Request]:
    """What a file holds, its origin, and the request with any table of nodes packed in it."""
    name, is_path = _name(source), isinstance(source, str | os.PathLike)
    source, part = split_part(source) if is_path else (source, None)
    content, inner_name, sheet = unpack(raw := _read_bytes(source, request), name, part)
    if part is None and request.node_table is None and PurePath(inner_name).name == "edges.csv":
        with suppress(InputError):  # Netzschleuder packs a table of nodes, and others may not.
            request = replace(request, node_table=io.BytesIO(unpack(raw, name, "nodes.csv")[0]))
    found, notes = _parse(content, inner_name, sheet, request)
    notes += [f"Unpacked {inner_name}."] * (not name.startswith(inner_name))
    marks = {"source": name, "checksum": hashlib.sha256(raw).hexdigest()}
    return replace(found, notes=(*notes, *found.notes)), marks, request


def _as_it_is(data: Data, request: Request) -> Data:
    """Check data that are already read against the options."""
    kept = {"node_table", *["directed"] * getattr(data, "directed", False)}
    kept |= {"format"} if request.format in ("edges", "matrix") else set()
    request.refuse("data that are already read", *(set(vars(request)) - kept))
    if isinstance(data, Network) and not data.n_nodes:
        raise InputError("the graph has no nodes")
    return data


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


def _read_bytes(source: Any, request: Request) -> bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            text = isinstance(content := source.read(), str)
            return bytes(content, request.encoding or "utf-8") if text else bytes(content)
        path, blocks = Path(source).expanduser(), list[bytes]()
        check_size(0 if str(source) == "-" else path.stat().st_size)
        with nullcontext(sys.stdin.buffer) if str(source) == "-" else path.open("rb") as stream:
            while block := stream.read(_BLOCK):  # A pipe does not say how long it is.
                check_size(_BLOCK * len(blocks))
                blocks.append(block)
        return b"".join(blocks)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {source}: {getattr(error, 'strerror', error)}") from error


def _parse(content: bytes, name: str, sheet: str | None, request: Request) -> tuple[Any, Any]:
    if content.startswith(b"PK\x03\x04") and b"xl/workbook" in content:
        return binary.read_sheet(content, name, sheet, request), []
    if content.startswith((b"\x93NUMPY", b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT", b"PK\x03\x04")):
        array, notes = binary.read_array(content, name, sheet)
        return objects.from_object(array, request), notes
    if content.startswith(b"PAR1\x15") or (content[:4] == content[-4:] == b"PAR1"):
        return binary.read_parquet(content), []
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked Excel file; save it as .xlsx or CSV")
    text, notes = decode(content, request.encoding)
    if (format := request.format or _recognise(text, name, request) or "") in ("xlsx", "parquet"):
        raise InputError(f"it is text, not {format}")
    if format in _READERS:
        require_memory((8 if format == "mtx" else 30) * len(text), "its content", InputError)
        timed = format in ("gml", "json", "graphml", "gexf")
        request.refuse(f"{format} input", "columns", "split", *["time"] * (not timed))
        with ExitStack() as stack:
            # Parsers make millions of objects and no cycles; collecting would triple their time.
            stack.callback(gc.enable if gc.isenabled() else gc.disable)
            gc.disable()
            return _READERS[format](text, request), notes
    found = rows.split_rows(text, SEPARATORS.get(format), request)
    return replace(found, layout=format if format == "adjlist" else None), notes


def _recognise(text: str, name: str, request: Request) -> str | None:
    head = text[:100_000]
    for format, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            if format not in _READERS:
                raise InputError(f"it is {format}, which is not read; save it as GraphML or CSV")
            return format
    if not request.columns and request.time is None and lists.is_metis(text):
        return "metis"
    by_name = SUFFIXES.get(PurePath(name.lower().removesuffix(".gz")).suffix)
    # Plain edge lists are often named .net or .graph too.
    plain = {"pajek": "*" not in head, "metis": not re.search(r"(?m)^\d+\s+\d+[ \t]+\d", head)}
    return None if plain.get(by_name or "") else by_name
