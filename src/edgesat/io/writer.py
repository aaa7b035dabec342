"""Save networks in formats that NetworkX, igraph and spreadsheets open."""

import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from edgesat.errors import OutputError, ParameterError
from edgesat.io.options import SEPARATORS
from edgesat.io.output import Kind, PathLike, glance, shield_formulas, write_result
from edgesat.network import Network, stated

FORMATS = ("csv", "tsv", "parquet", "graphml", "gml", "mtx")
ISOLATED_KEY = "edgesat.isolated_nodes"

# Edges are converted a block at a time, which bounds memory and lets Ctrl-C land.
_BLOCK = 1 << 20

# What a name must not hold, in each format that cannot keep every name.
_UNFIT = dict.fromkeys(("csv", "tsv"), r"^\s|\s$|[\x00\r\n\ufeff]")
_UNFIT["gml"] = _UNFIT["graphml"] = _CONTROLS = r"[\x00-\x08\v\f\x0e-\x1f\x7f-\x9f\ufffe\uffff]"
_HEADER = re.compile(rb"source[,\t]target([,\t]time)?\n(?=\d+[,\t]\d+)")
_OPENING = re.compile(
    rb'<\?xml [^\n]*\n<graphml xmlns="[^"]*">\n(<key id="name" for="node" attr.name="name" '
    rb'attr.type="string"/>\n<(graph |key id="a0" )'
    rb'|<graph edgedefault="undirected">\n<node id="0"/>)'
    rb"|graph \[\n  directed [01]\n  node \[ id 0 label"
    rb"|%%MatrixMarket matrix coordinate pattern (symmetric|general)\n% (edgesat|node 1 )"
)


def _is_marked(file: Path) -> bool:
    """Whether a file bears the signs of `write`, as no CSV or TSV file can."""
    if (start := glance(file)).startswith(b"PAR1"):
        return ISOLATED_KEY.encode() in glance(file, -1)
    return bool(_OPENING.match(start))


def _is_grown(file: Path) -> bool:
    """Whether a table lists edges as only growth does: nodes by arrival, from the edge 1,0."""
    header, lines = _HEADER.match(start := glance(file)), start.split(b"\n")[1:-1]
    row = rb"\d+[,\t]\d+" + (rb"[,\t]\d+\.0" if header and header[1] else b"")
    if not (header and lines and all(re.fullmatch(row, line) for line in lines)):
        return False
    rows = np.array([re.split(rb"[,\t]", line) for line in lines], dtype=float)
    if header[1]:  # A given start is at time 0, and each further edge is one step later.
        steps = rows[rows[:, 2] != 0, 2]
        return not rows[0, 2] and len(steps) > 0 and bool((np.diff(steps, prepend=0) == 1).all())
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

    A directed one is saved as its arcs. GraphML and GML keep the nodes' attributes.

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
        lost = f"{format.upper()} would lose the isolated nodes ({np.sum(network.degrees == 0):,})"
        raise OutputError(f"cannot write {name}: {lost}; use .parquet, .graphml, .gml or .mtx")
    names = pl.Series(network.names or np.arange(network.n_nodes, dtype=np.int32))
    if network.names and format in _UNFIT:
        for unfit in names.filter(names.str.contains(f"^$|{_UNFIT[format]}"))[:1]:
            raise OutputError(f"cannot write {name}: {format} cannot keep {unfit!r}; use .mtx")

    def emit(file: IO[bytes]) -> None:
        packed = str(name).lower().endswith(".gz")
        writer: Any = {"parquet": _parquet, "graphml": _graphml, "gml": _gml, "mtx": _mtx}
        pieces = writer.get(format, partial(_delimited, format))(network, names)
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as stream:
            stream.writelines(x if isinstance(x, bytes) else x.encode() for x in pieces)
        file.flush()

    def is_ours(file: Path) -> bool:
        if _is_marked(file) or _is_grown(file):
            return True
        # Any other table may be the user's own, so it gives way only to the same bytes.
        emit(copy := io.BytesIO())
        return copy.getvalue() == file.read_bytes()

    if isinstance(path, str | os.PathLike):
        write_result(path, emit, Kind("network", is_ours), force=force)
    else:
        emit(path)


def _edge_blocks(network: Network, names: pl.Series) -> Iterator[pl.DataFrame]:
    links, times = network.links, network.link_times
    if times is not None and network.time_zero:  # Floats cannot hold the stamps that were read.
        stamps: Any = pl.Series(times.astype(np.int64) + network.time_zero)
        parts = pl.Series([f"{x:.9f}"[1:] for x in times % 1])
        times = stamps.cast(str) + parts if (times % 1).any() else stamps
    for first in range(0, max(len(links), 1), _BLOCK):
        source, target = (names.gather(ends) for ends in links[first : first + _BLOCK].T)
        frame = pl.DataFrame({"source": source, "target": target})
        yield frame if times is None else frame.with_columns(time=times[first : first + _BLOCK])


def _delimited(format: str, network: Network, names: pl.Series) -> Iterator[str]:
    text = names.cast(str) if network.names else pl.Series(dtype=pl.String)
    # Quotes keep a name from being taken for a comment or a blank, or split at another separator.
    awkward = text.str.contains(r'^[#%/(\[\\]|[,;|\t{"]|\s#').any()
    style: Any = "non_numeric" if awkward else "necessary"
    yield "" if "".join(text).isascii() else "\ufeff"  # Without this mark, Excel garbles UTF-8.
    for i, block in enumerate(_edge_blocks(network, shield_formulas(text) if len(text) else names)):
        yield block.write_csv(include_header=not i, separator=SEPARATORS[format], quote_style=style)


def _parquet(network: Network, names: pl.Series) -> Iterator[bytes]:
    alone = {ISOLATED_KEY: json.dumps(names.filter(network.degrees == 0).cast(str).to_list())}
    pl.concat(_edge_blocks(network, names)).write_parquet(buffer := io.BytesIO(), metadata=alone)
    yield buffer.getvalue()  # By way of memory, since Polars reports a full disk in its own way.


def _lines(template: str, network: Network, names: pl.Series) -> Iterator[str]:
    for block in _edge_blocks(network, names):
        yield block.select(pl.format(template, "source", "target").str.join("")).item()


def _attributes(network: Network, unfit: str) -> dict[str, dict[int, float | str]]:
    """Each attribute's values by node, under a name that the format neither uses nor forbids."""
    found: dict[str, dict[int, float | str]] = {}
    for name, values in network.attributes.items():
        key = re.sub(unfit, "_", name)
        while key in (*found, "id", "label", "name"):
            key += "_"
        found[key] = dict(stated(values))
    return found


def _escaped(value: object, quote: str = "") -> str:
    """A number without an exponent, or text in ASCII with references, as both XML and GML take."""
    if isinstance(value, float):
        return np.format_float_positional(value, trim="0")
    text = re.sub(_CONTROLS, " ", str(value))
    return quote + re.sub(r'[^ -~]|[&"<>]', lambda match: f"&#{ord(match[0])};", text) + quote


def _graphml(network: Network, names: pl.Series) -> Iterator[str]:
    ids = pl.Series(map(_escaped, names), dtype=pl.String)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # igraph takes names from this key, and NetworkX and Gephi from the ids.
    yield '<key id="name" for="node" attr.name="name" attr.type="string"/>\n'
    columns: dict[str, Any] = {} if network.names is None else {"name": dict(enumerate(names))}
    for i, (name, values) in enumerate(_attributes(network, _CONTROLS).items()):
        kind = "double" if all(isinstance(x, float) for x in values.values()) else "string"
        yield f'<key id="a{i}" for="node" attr.name="{_escaped(name)}" attr.type="{kind}"/>\n'
        columns[f"a{i}"] = values
    yield f'<graph edgedefault="{"directed" if network.directed else "undirected"}">\n'
    for i, node in enumerate(ids):
        data = [f'<data key="{k}">{_escaped(x[i])}</data>' for k, x in columns.items() if i in x]
        yield f'<node id="{node}">{"".join(data)}</node>\n' if data else f'<node id="{node}"/>\n'
    yield from _lines('<edge source="{}" target="{}"/>\n', network, ids)
    yield "</graph>\n</graphml>\n"


def _gml(network: Network, names: pl.Series) -> Iterator[str]:
    found = {"label": dict(enumerate(names.cast(str)))} | _attributes(network, r"[^A-Za-z0-9]")
    columns = {re.sub(r"^(?=[_\d])", "X", key): values for key, values in found.items()}
    spelled = partial(_escaped, quote='"')
    yield f"graph [\n  directed {network.directed:d}\n"
    for i in range(network.n_nodes):
        data = "".join(f" {key} {spelled(x[i])}" for key, x in columns.items() if i in x)
        yield f"  node [ id {i}{data} ]\n"
    yield from _lines(
        "  edge [ source {} target {} ]\n", network, pl.Series(range(network.n_nodes))
    )
    yield "]\n"


def _mtx(network: Network, _: pl.Series) -> Iterator[str]:
    symmetry = "general" if network.directed else "symmetric"
    yield f"%%MatrixMarket matrix coordinate pattern {symmetry}\n% edgesat\n"
    yield from (f"% node {i} {json.dumps(x)}\n" for i, x in enumerate(network.names or (), 1))
    yield f"{network.n_nodes} {network.n_nodes} {len(network.links)}\n"
    lower = replace(network, edges=np.sort(network.edges)[:, ::-1])  # Arcs stay as they are.
    yield from _lines("{} {}\n", lower, pl.Series(range(1, network.n_nodes + 1)))
