"""Save networks in formats that NetworkX, igraph and spreadsheets open."""

import gzip
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, cast
from xml.sax.saxutils import quoteattr

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from edgesat.errors import OutputError, ParameterError
from edgesat.io.output import Kind, PathLike, shield_formulas, write_result
from edgesat.network import Network

FORMATS = ("csv", "tsv", "parquet", "graphml", "gml", "mtx")
ISOLATED_KEY = "edgesat.isolated_nodes"

# Edges are converted a block at a time, which bounds memory and lets Ctrl-C land.
_BLOCK = 1 << 20


NETWORK = Kind("network", lambda _: True)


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
    path : path
        A name that ends in ``.gz`` is compressed.
    format : {"csv", "tsv", "parquet", "graphml", "gml", "mtx"}, optional
        Taken from the name by default.
    drop_isolated : bool
        Allow CSV and TSV, which list only edges, to leave out isolated nodes.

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

    if isinstance(path, str | os.PathLike):
        write_result(path, emit, NETWORK, force=force)
    else:
        emit(path)


def _check_names(names: pl.Series | None, format: str, path: PathLike) -> None:
    unfit = {
        "csv": r"^$|^\s|\s$|[\x00\r\n\ufeff]",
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
        yield pl.DataFrame({"source": source, "target": target})


def _timed_blocks(network: Network, names: pl.Series | None) -> Iterator[pl.DataFrame]:
    for index, block in enumerate(_edge_blocks(network, names)):
        if network.times is None:
            yield block
        else:
            yield block.with_columns(time=network.times[index * _BLOCK : (index + 1) * _BLOCK])


def _write_delimited(
    network: Network, names: pl.Series | None, stream: IO[bytes], separator: str
) -> None:
    shielded = None if names is None else shield_formulas(names)
    # Quotes keep a name from being taken for a comment or split at another separator.
    awkward = names is not None and names.str.contains(r"^[#%/]|[,;|\t{]|\s#").any()
    for index, block in enumerate(_timed_blocks(network, shielded)):
        text = block.write_csv(
            separator=separator,
            include_header=index == 0,
            quote_style="non_numeric" if awkward else "necessary",
        )
        stream.write(text.encode())


def _write_parquet(network: Network, names: pl.Series | None, stream: IO[bytes]) -> None:
    alone = np.flatnonzero(network.degrees == 0)
    isolated = pl.Series(alone).cast(pl.String) if names is None else names.gather(alone)
    blocks = _timed_blocks(network, names)
    schema = next(_timed_blocks(network, names)).schema
    edges = register_io_source(lambda *_: blocks, schema=schema)
    edges.sink_parquet(stream, metadata={ISOLATED_KEY: json.dumps(isolated.to_list())})


def _lines(template: str, network: Network, names: pl.Series | None = None) -> Iterator[str]:
    for block in _edge_blocks(network, names):
        yield block.select(pl.format(template, "source", "target").str.join("")).item()


def _labels(network: Network) -> Iterator[str]:
    return map(str, range(network.n_nodes) if network.names is None else network.names)


def _graphml(network: Network) -> Iterator[str]:
    ids = pl.Series(map(quoteattr, _labels(network)), dtype=pl.String)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield '<graph edgedefault="undirected">\n'
    yield from (f"<node id={node}/>\n" for node in ids)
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
    yield "%%MatrixMarket matrix coordinate pattern symmetric\n"
    names = () if network.names is None else network.names
    yield from (f"% node {node} {json.dumps(name)}\n" for node, name in enumerate(names, 1))
    yield f"{network.n_nodes} {network.n_nodes} {network.n_edges}\n"
    for block in _edge_blocks(network, None):
        lower = block.select(row=pl.max_horizontal("*") + 1, column=pl.min_horizontal("*") + 1)
        yield lower.write_csv(separator=" ", include_header=False)
