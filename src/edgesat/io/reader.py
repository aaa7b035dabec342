"""Read a file: find its format, and hand it to the reader for that format."""

import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, Unpack

import polars as pl

from edgesat.errors import InputError
from edgesat.io import distributions, graph_files, limits, sequences
from edgesat.io.edges import read_edges
from edgesat.io.layout import find_table
from edgesat.io.matrix import is_matrix, read_matrix
from edgesat.io.options import ReadOptions, parse_options
from edgesat.io.output import PathLike, split_sheet
from edgesat.io.pajek import read_pajek
from edgesat.io.rows import Rows, split_rows
from edgesat.io.table import Column, Table, frame_table
from edgesat.io.unpack import decode, read_bounded, unpack
from edgesat.io.workbook import read_sheet
from edgesat.io.writer import ISOLATED_KEY
from edgesat.io.xml_graphs import read_xml_graph
from edgesat.network import Data, Network

Columns = str | int | Sequence[Column] | None

_GRAPH_SUFFIXES = {
    ".gml": "gml",
    ".graphml": "graphml",
    ".gexf": "gexf",
    ".net": "pajek",
    ".paj": "pajek",
    ".mtx": "mtx",
    ".sif": "sif",
    ".adjlist": "adjlist",
}
_TEXT_READERS = {
    "gml": graph_files.read_gml,
    "pajek": read_pajek,
    "mtx": graph_files.read_matrix_market,
    "sif": graph_files.read_sif,
    "characters": sequences.read_characters,
    "text": sequences.read_text,
}
_SIGNATURES = {
    "graphml": r"\A\s*<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|html)[\s>])",
    "mtx": r"\A\s*%+MatrixMarket",
    "pajek": r"^[ \t]*\*vertices[ \t]+\d",
    "gml": r'^(\w+[ \t]+("[^"\n]*"|\d+)[ \t]+)*[ \t]*graph\s*\[\s*(\w+\s|#|\])',
    "json": r'\A\s*\[?\s*\{\s*"[^"\n]*"\s*:',
}
_DISTRIBUTIONS: dict[str, Callable[[Table, Sequence[Column]], Data]] = {
    "degrees": distributions.read_degrees,
    "histogram": distributions.read_histogram,
    "values": distributions.read_values,
}
_SEPARATORS = {"csv": ",", "tsv": "\t", "whitespace": " "}
_CONTAINERS = (*_SEPARATORS, "xlsx", "parquet")
_TABLES = ("edges", "matrix", "sequence", *_DISTRIBUTIONS)
_ALIASES = {"net": "pajek", "paj": "pajek", "matrixmarket": "mtx", "edgelist": "edges"}
FORMATS = (*_TABLES, "adjlist", *_TEXT_READERS, "graphml", "gexf", *_CONTAINERS)


def read(source: PathLike | IO[Any], **options: Unpack[ReadOptions]) -> Data:
    """Read a network, a list of degrees or a sample of values from a file.

    Networks are reduced to simple undirected graphs. The result's ``origin`` says how the
    file was read, and counts each reduction.

    Parameters
    ----------
    source : path or open file
        ``"-"`` is standard input, and ``"book.xlsx#Edges"`` is one sheet of a workbook.
        Compression and archives are undone.
    format : str, optional
        What the file holds (``edges``, ``matrix``, ``adjlist``, ``degrees``, ``histogram``,
        ``values``, ``sequence``, ``characters``, ``text``), or its file format.
    columns : str or sequence, optional
        Headings or positions from 1, such as ``"from,to"`` or ``(2, 3)``.
    time : str or int, optional
        The column of numbers or dates that puts the edges in order.

    Returns
    -------
    Network, Degrees or Values

    Raises
    ------
    InputError
        If the file is malformed, or could be read in more than one way.

    Examples
    --------
    >>> read(io.StringIO("from,to\\na,b\\nb,c\\nb,a\\n")).degrees
    array([1, 2, 1])
    """
    request = parse_options(**options)
    request.refuse("this version", "min_weight", "two_mode", "project", "encoding")
    format, wanted, time = request.format, list(request.columns), request.time
    sheet = None
    if isinstance(source, str | os.PathLike):
        source, sheet = split_sheet(source)
    name = _name(source)
    try:
        raw = _load(source)
        content, inner_name = unpack(raw, name, _GRAPH_SUFFIXES)
        data = _parse(content, inner_name, sheet, format, wanted, time)
        if isinstance(data, Network) and not data.n_nodes:
            raise InputError("it holds no nodes")
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__
    reading = data.origin.reading + ("" if content is raw else f" (unpacked: {inner_name})")
    checksum = hashlib.sha256(raw).hexdigest()
    origin = replace(data.origin, source=name, reading=reading, checksum=checksum)
    return replace(data, origin=origin)


def read_units(
    source: PathLike, by: Sequence[Column], **options: Unpack[ReadOptions]
) -> dict[tuple[str, ...], Data]:
    """Read one long table as a data set for each combination of values in the columns `by`."""
    request = parse_options(**options)
    name = _name(source)
    rows = split_rows(decode(unpack(_load(source), name, ())[0]))
    table = find_table(rows, [*by, *request.columns])
    keys = [table.find(column) for column in by]
    frame = pl.DataFrame({str(i): table.labels(key, "unit") for i, key in enumerate(keys)})
    units = {}
    for key, part in frame.with_row_index().group_by(frame.columns, maintain_order=True):
        kept = [i for i in range(len(table.columns)) if i not in keys]
        unit = replace(
            table,
            columns=[table.columns[i].gather(part["index"]) for i in kept],
            header=table.header and [table.header[i] for i in kept],
            lines=table.lines.gather(part["index"]),
        )
        units[key] = read_table(unit, request.format, request.columns, request.time)
    return units


def read_table(
    table: Table,
    format: str | None,
    columns: Sequence[Column],
    time: Column | None,
    isolated: Sequence[str] = (),
) -> Data:
    """Read a table as what `format` says that it holds, or as what it shows itself to be."""
    if not len(table.lines) and not isolated:
        raise InputError("the table is empty")
    if format == "edges" and columns:
        table = replace(table, header_doubt=False)
    if format is None and not columns and time is None:
        format = distributions.declared_distribution(table)
        format = format or ("matrix" if is_matrix(table) else "edges")
    if format in (None, "edges"):
        return read_edges(table, columns, time, isolated)
    if format == "sequence":
        if not columns and len(table.columns) > 1:
            raise InputError(f"give --columns SYMBOL or --columns SYMBOL,BOUT ({table.menu()})")
        return sequences.read_symbol_column(table, columns or [1], time)
    if format in _DISTRIBUTIONS:
        _refuse_options(format, (), time)
        return _DISTRIBUTIONS[format](table, columns)
    if format != "matrix":
        raise InputError(f"a table cannot be read as {format}")
    _refuse_options(format, columns, time)
    return read_matrix(table)


def _name(source: PathLike | IO[Any]) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    if str(path) in ("-", "<stdin>"):
        return "standard input"
    name = PurePath(path).name if isinstance(path, str | os.PathLike) else ""
    return name.encode(errors="replace").decode() or str(path) or "an open file"


def _load(source: PathLike | IO[Any]) -> bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            content = source.read()
            return content.encode() if isinstance(content, str) else bytes(content)
        if str(source) == "-":
            return read_bounded(sys.stdin.buffer)
        path = Path(source).expanduser()
        limits.check_size(path.stat().st_size)
        with path.open("rb") as stream:
            return read_bounded(stream)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {cause}") from error


def _parse(
    content: bytes,
    name: str,
    sheet: str | None,
    format: str | None,
    columns: list[Column],
    time: Column | None,
) -> Data:
    holds = None if format in _CONTAINERS else format
    if content.startswith(b"PK\x03\x04"):
        return _read_rows(read_sheet(content, sheet), holds, columns, time)
    if content.startswith(b"PAR1\x15") or (content[:4] == content[-4:] == b"PAR1"):
        return _read_parquet(content, holds, columns, time)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked Excel file; save it as .xlsx or CSV")
    text = decode(content)
    if not text or text.isspace():
        raise InputError("the file is empty")
    if format in ("xlsx", "parquet"):
        raise InputError(f"it is text, not {format}")
    if format is None:
        holds = _recognise(text, name)
    if holds in ("graphml", "gexf"):
        _refuse_options("XML", columns, time)
        return read_xml_graph(content)
    if holds in _TEXT_READERS:
        _refuse_options(holds, columns, time)
        return _TEXT_READERS[holds](text)
    separator = _SEPARATORS.get(format or "")
    if _is_one_column(text, holds, columns):
        separator = "\t"
    return _read_rows(split_rows(text, separator), holds, columns, time)


def _recognise(text: str, name: str) -> str | None:
    head = text[:100_000]
    for format, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            if format == "json":
                raise InputError("it is JSON, which is not read; save it as GraphML or CSV")
            return format
    by_name = _GRAPH_SUFFIXES.get(PurePath(name.lower().removesuffix(".gz")).suffix)
    # Plain edge lists are often named .net too.
    return None if by_name == "pajek" and "*" not in head else by_name


def _is_one_column(text: str, holds: str | None, columns: list[Column]) -> bool:
    """Whether the spaces or commas in a list lie within its entries: "Leg wave", "1,5"."""
    lines = [line.strip() for line in text[:100_000].split("\n") if line.strip()[:1] not in "#"]
    if holds == "sequence" and len(columns) == 1:
        spaces = {line.count(" ") for line in lines}
        return len(spaces) > 1 and not re.search(r"[\t,;|\"]", "".join(lines))
    if holds in ("values", "degrees") and len(lines) > 1:
        numbers = all(re.fullmatch(r"[-+\d][\d.,eE+-]*|\d{1,3}( \d{3})+", x) for x in lines[1:])
        return numbers and not all(re.search("[, ]", line) for line in lines)
    return False


def _read_rows(rows: Rows, holds: str | None, columns: list[Column], time: Column | None) -> Data:
    if holds == "adjlist":
        _refuse_options(holds, columns, time)
        return graph_files.read_adjacency_list(rows)
    if holds == "sequence" and not columns and time is None:
        return sequences.read_bouts(rows)
    wanted = columns if time is None else [*columns, time]
    return read_table(find_table(rows, wanted), holds, columns, time)


def _read_parquet(
    content: bytes, holds: str | None, columns: list[Column], time: Column | None
) -> Data:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        limits.check_cells(scan.select(pl.len()).collect().item() * len(scan.collect_schema()))
        frame = scan.collect()
        isolated = json.loads(pl.read_parquet_metadata(io.BytesIO(content)).get(ISOLATED_KEY, "[]"))
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(f"the Parquet data is damaged or cut short: {error}") from error
    return read_table(frame_table(frame, "Parquet"), holds, columns, time, isolated)


def _refuse_options(format: str, columns: Sequence[Column], time: Column | None) -> None:
    if columns or time is not None:
        raise InputError(f"{'--columns' if columns else '--time'} does not apply to {format} input")
