"""Save networks in formats that NetworkX, igraph and spreadsheets open."""

import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, cast
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import polars as pl

from edgesat.errors import OutputError, ParameterError
from edgesat.io.output import Kind, PathLike, glance, shield_formulas, write_result
from edgesat.network import Network

FORMATS = ("csv", "tsv", "parquet", "graphml", "gml", "mtx")
ISOLATED_KEY = "edgesat.isolated_nodes"

# Edges are converted a block at a time, which bounds memory and lets Ctrl-C land.
_BLOCK = 1 << 20

_HEADER = re.compile(rb"source[,\t]target([,\t]time)?\n(?=\d+[,\t]\d+)")
_OPENING = re.compile(
    rb'<\?xml [^\n]*\n<graphml xmlns="[^"]*">\n(<key id="name" for="node" attr.name="name" '
    rb'attr.type="string"/>\n<graph |<graph edgedefault="undirected">\n<node id="0"/>)'
    rb"|graph \[\n  directed 0\n  node \[ id 0 label"
    rb"|%%MatrixMarket matrix coordinate pattern symmetric\n% (edgesat|node 1 )"
)


def _is_marked(file: Path) -> bool:
    """Whether a file bears the signs of `write`, as no CSV or TSV file can."""
    if (start := glance(file)).startswith(b"PAR1"):
        packed = file.suffix.lower() == ".gz"
        with suppress(pl.exceptions.PolarsError):
            source = io.BytesIO(gzip.decompress(file.read_bytes())) if packed else file
            return ISOLATED_KEY in pl.read_parquet_metadata(source)
    return bool(_OPENING.match(start))


def _is_grown(file: Path) -> bool:
    """Whether a table lists edges as only growth does: nodes by arrival, from the edge 1,0."""
    if not (header := _HEADER.match(start := glance(file))):
        return False
    rows = np.array([re.split(rb"[,\t]", row) for row in start.split(b"\n")[1:-1]], dtype=float)
    if rows.shape[1:] != (3 if header[1] else 2,):
        return False
    if header[1]:  # A given start is at time 0, and each further edge is one step later.
        steps = rows[rows[:, 2] != 0, 2]
        counted = len(steps) > 0 and np.array_equal(steps, np.arange(len(steps)) + 1)
        return counted and not rows[0, 2] and b".0\n" in start
    arrivals = np.diff(np.maximum.accumulate(rows.max(axis=1)))
    simple = len(np.unique(np.sort(rows), axis=0)) == len(rows) and np.diff(rows).all()
    return rows[:1].tolist() == [[1, 0]] and bool(simple and (arrivals <= 1).all())


# What a grown network may replace, as far as can be told before it is grown.
NETWORK = Kind("network", lambda file: _is_marked(file) or _HEADER.match(glance(file)))


def output_format(path: PathLike, format: str | None = None) -> str:
    """Return the format that `write` would use, so that a bad name fails before long work."""
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    name = (format or {"txt": "tsv"}.get(suffix, suffix)).lower()
    if name not in FORMATS:
        given = format or Path(path).name
        raise ParameterError(f"networks are saved as .{', .'.join(FORMATS)}, got {given}")
    return name


def write(
    network: Network,
    path: PathLike | IO[bytes],
    format: str | None = None,
    *,
    drop_isolated: bool = False,
    force: bool = False,
) -> None:
    """Save a network, whole or not at all, with its edges in their order.

    Parameters
    ----------
    path : path or binary stream
        A name that ends in ``.gz`` is compressed.
    format : {"csv", "tsv", "parquet", "graphml", "gml", "mtx"}, optional
        Taken from the name by default.
    drop_isolated : bool
        Allow CSV and TSV, which list only edges, to leave out isolated nodes.
    force : bool
        Replace a file that may not be edgesat's: a CSV or TSV file shows that only if grown.

    Raises
    ------
    OutputError
        If the file cannot be written, or the format cannot hold the network.
    """
    name = path if isinstance(path, str | os.PathLike) else "the network"
    format = output_format(name, format)
    if not isinstance(network, Network):
        raise ParameterError(f"only a Network can be saved, got {type(network).__name__}")
    if format in ("csv", "tsv") and not drop_isolated and not network.degrees.all():
        raise OutputError(
            f"cannot write {name}: {format.upper()} would lose the isolated nodes "
            f"({np.sum(network.degrees == 0):,}); use .parquet, .graphml, .gml or .mtx"
        )
    names = None if network.names is None else pl.Series(network.names, dtype=pl.String)
    _check_names(names, format, name)

    def emit(file: IO[bytes]) -> None:
        packed = str(name).lower().endswith(".gz")
        opened = gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file)
        with opened as stream:
            stream = cast("IO[bytes]", stream)
            if format == "parquet":
                _write_parquet(network, names, stream)
            elif format in ("csv", "tsv"):
                _write_delimited(network, names, stream, "," if format == "csv" else "\t")
            else:
                pieces = {"graphml": _graphml, "gml": _gml, "mtx": _matrix_market}[format]
                stream.writelines(piece.encode() for piece in pieces(network))
        file.flush()

    def is_ours(file: Path) -> bool:
        if _is_marked(file):
            return True
        with suppress(ValueError):
            if _is_grown(file):
                return True
        # Any other table may be the user's own, so it gives way only to the same bytes.
        emit(copy := io.BytesIO())
        return copy.getvalue() == file.read_bytes()

    if isinstance(path, str | os.PathLike):
        write_result(path, emit, Kind("network", is_ours), force=force)
    else:
        emit(path)


def _check_names(names: pl.Series | None, format: str, path: PathLike) -> None:
    unfit = {
        "csv": r"^$|^\s|\s$|[\x00\r\n\ufeff]",
        "gml": r"^$|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]",
        "graphml": r"^$|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]",
    }.get(format.replace("tsv", "csv"))
    if names is not None and unfit and len(lost := names.filter(names.str.contains(unfit))):
        raise OutputError(
            f"cannot write {path}: {format} cannot keep the name {lost[0]!r}; use .mtx"
        )


def _edge_blocks(network: Network, names: pl.Series | None) -> Iterator[pl.DataFrame]:
    for first in range(0, max(network.n_edges, 1), _BLOCK):
        block = network.edges[first : first + _BLOCK]
        ends = [pl.Series(block[:, end]) for end in (0, 1)]
        source, target = ends if names is None else map(names.gather, ends)
        frame = pl.DataFrame({"source": source, "target": target})
        times = None if network.times is None else network.times[first : first + _BLOCK]
        yield frame if times is None else frame.with_columns(time=times)


def _write_delimited(
    network: Network, names: pl.Series | None, stream: IO[bytes], separator: str
) -> None:
    shielded = None if names is None else shield_formulas(names)
    # Quotes keep a name from being taken for a comment or split at another separator.
    awkward = names is not None and names.str.contains(r"^[#%/(\[\\]|[,;|\t{]|\s#").any()
    # Without a byte-order mark, Excel takes UTF-8 for a legacy code page.
    foreign = names is not None and bool(names.str.contains(r"[^\x00-\x7f]").any())
    for index, block in enumerate(_edge_blocks(network, shielded)):
        text = block.write_csv(
            separator=separator,
            include_header=index == 0,
            include_bom=index == 0 and foreign,
            quote_style="non_numeric" if awkward else "necessary",
        )
        stream.write(text.encode())


def _write_parquet(network: Network, names: pl.Series | None, stream: IO[bytes]) -> None:
    alone = np.flatnonzero(network.degrees == 0)
    isolated = pl.Series(alone).cast(pl.String) if names is None else names.gather(alone)
    import pyarrow.parquet

    # PyArrow writes block by block, and lets a full disk be the OSError that it is.
    schema = next(_edge_blocks(network, names)).to_arrow().schema
    with pyarrow.parquet.ParquetWriter(
        stream, schema, compression="zstd", use_dictionary=names is not None, store_schema=False
    ) as file:
        file.add_key_value_metadata({ISOLATED_KEY: json.dumps(isolated.to_list())})
        for block in _edge_blocks(network, names):
            file.write_table(block.to_arrow())


def _lines(template: str, network: Network, names: pl.Series | None = None) -> Iterator[str]:
    for block in _edge_blocks(network, names):
        yield block.select(pl.format(template, "source", "target").str.join("")).item()


def _labels(network: Network) -> Iterator[str]:
    return map(str, range(network.n_nodes) if network.names is None else network.names)


def _graphml(network: Network) -> Iterator[str]:
    ids = pl.Series(map(quoteattr, _labels(network)), dtype=pl.String)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # igraph takes names from this key, and NetworkX and Gephi from the ids.
    yield '<key id="name" for="node" attr.name="name" attr.type="string"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for node, name in zip(ids, _labels(network), strict=True):
        data = f'<data key="name">{escape(name, {chr(13): "&#13;"})}</data>'
        yield (
            f"<node id={node}/>\n" if network.names is None else f"<node id={node}>{data}</node>\n"
        )
    yield from _lines("<edge source={} target={}/>\n", network, ids)
    yield "</graph>\n</graphml>\n"


def _gml(network: Network) -> Iterator[str]:
    yield "graph [\n  directed 0\n"
    for node, name in enumerate(_labels(network)):
        label = re.sub(r'[^ -~]|[&"]', lambda match: f"&#{ord(match[0])};", name)
        yield f'  node [ id {node} label "{label}" ]\n'
    yield from _lines("  edge [ source {} target {} ]\n", network)
    yield "]\n"


def _matrix_market(network: Network) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate pattern symmetric\n% edgesat\n"
    names = () if network.names is None else network.names
    yield from (f"% node {node} {json.dumps(name)}\n" for node, name in enumerate(names, 1))
    yield f"{network.n_nodes} {network.n_nodes} {network.n_edges}\n"
    for block in _edge_blocks(network, None):
        ends = pl.col("source", "target") + 1
        lower = block.select(row=pl.max_horizontal(ends), column=pl.min_horizontal(ends))
        yield lower.write_csv(separator=" ", include_header=False)
