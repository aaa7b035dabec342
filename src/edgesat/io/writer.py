"""Save networks in formats that NetworkX, igraph and spreadsheets open."""

import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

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
_UNFIT["gml"] = r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]"
_UNFIT["graphml"] = _CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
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
        raise OutputError(
            f"cannot write {name}: {format.upper()} would lose the isolated nodes "
            f"({np.sum(network.degrees == 0):,}); use .parquet, .graphml, .gml or .mtx"
        )
    names = None if network.names is None else pl.Series(network.names, dtype=pl.String)
    if names is not None and format in _UNFIT:
        for lost in names.filter(names.str.contains(f"^$|{_UNFIT[format]}"))[:1]:
            raise OutputError(f"cannot write {name}: {format} cannot keep {lost!r}; use .mtx")

    def emit(file: IO[bytes]) -> None:
        packed = str(name).lower().endswith(".gz")
        opened: Any = gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file)
        with opened as stream:
            if format == "parquet":
                _write_parquet(network, names, stream)
            else:
                lines = {"graphml": _graphml, "gml": _gml, "mtx": _matrix_market}.get(format)
                pieces = lines(network) if lines else _delimited(network, names, SEPARATORS[format])
                stream.writelines(map(str.encode, pieces))
        file.flush()

    def is_ours(file: Path) -> bool:
        with suppress(ValueError):
            if _is_marked(file) or _is_grown(file):
                return True
        # Any other table may be the user's own, so it gives way only to the same bytes.
        emit(copy := io.BytesIO())
        return copy.getvalue() == file.read_bytes()

    if isinstance(path, str | os.PathLike):
        write_result(path, emit, Kind("network", is_ours), force=force)
    else:
        emit(path)


def _stamps(network: Network) -> Any:
    """The links' times, as the stamps that were read."""
    times = network.link_times
    if times is None or not network.time_zero:
        return times
    whole, part = np.divmod(times, 1)
    stamps = pl.Series(whole.astype(np.int64) + network.time_zero)
    return stamps.cast(str) + pl.Series([f"{x:.9f}"[1:] for x in part]) if part.any() else stamps


def _edge_blocks(network: Network, names: pl.Series | None) -> Iterator[pl.DataFrame]:
    links, times = network.links, _stamps(network)
    for first in range(0, max(len(links), 1), _BLOCK):
        ends = [pl.Series(links[first : first + _BLOCK, end]) for end in (0, 1)]
        source, target = ends if names is None else map(names.gather, ends)
        frame = pl.DataFrame({"source": source, "target": target})
        yield frame if times is None else frame.with_columns(time=times[first : first + _BLOCK])


def _delimited(network: Network, names: pl.Series | None, separator: str) -> Iterator[str]:
    shielded = None if names is None else shield_formulas(names)
    # Quotes keep a name from being taken for a comment or split at another separator.
    awkward = names is not None and names.str.contains(r"^[#%/(\[\\]|[,;|\t{]|\s#").any()
    # Without a byte-order mark, Excel takes UTF-8 for a legacy code page.
    foreign = names is not None and bool(names.str.contains(r"[^\x00-\x7f]").any())
    style: Any = {"separator": separator, "quote_style": "non_numeric" if awkward else "necessary"}
    for i, block in enumerate(_edge_blocks(network, shielded)):
        yield block.write_csv(include_header=not i, include_bom=foreign and not i, **style)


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


def _attributes(network: Network, unfit: str) -> dict[str, dict[int, float | str]]:
    """Each attribute's values by node, under a name that the format neither uses nor forbids."""
    found: dict[str, dict[int, float | str]] = {}
    for name, values in network.attributes.items():
        key = re.sub(unfit, "_", name)
        while key in (*found, "id", "label", "name"):
            key += "_"
        found[key] = dict(stated(values))
    return found


def _xml(value: object) -> str:
    return escape(re.sub(_CONTROLS, " ", str(value)), {"\r": "&#13;"})


def _graphml(network: Network) -> Iterator[str]:
    ids = pl.Series(map(quoteattr, labels := list(_labels(network))), dtype=pl.String)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # igraph takes names from this key, and NetworkX and Gephi from the ids.
    yield '<key id="name" for="node" attr.name="name" attr.type="string"/>\n'
    columns: dict[str, Any] = {} if network.names is None else {"name": dict(enumerate(labels))}
    for i, (name, values) in enumerate(_attributes(network, _CONTROLS).items()):
        kind = "double" if all(isinstance(x, float) for x in values.values()) else "string"
        yield f'<key id="a{i}" for="node" attr.name={quoteattr(name)} attr.type="{kind}"/>\n'
        columns[f"a{i}"] = values
    yield f'<graph edgedefault="{"directed" if network.directed else "undirected"}">\n'
    for i, node in enumerate(ids):
        data = "".join(f'<data key="{k}">{_xml(x[i])}</data>' for k, x in columns.items() if i in x)
        yield f"<node id={node}>{data}</node>\n" if data else f"<node id={node}/>\n"
    yield from _lines("<edge source={} target={}/>\n", network, ids)
    yield "</graph>\n</graphml>\n"


def _gml(network: Network) -> Iterator[str]:
    def spelled(value: float | str) -> str:
        if isinstance(value, float):
            return np.format_float_positional(value, trim="0")
        return '"' + re.sub(r'[^ -~]|[&"]', lambda match: f"&#{ord(match[0])};", str(value)) + '"'

    found = _attributes(network, r"[^A-Za-z0-9]")
    columns = {re.sub(r"^(?=[_\d])", "X", key): values for key, values in found.items()}
    yield f"graph [\n  directed {network.directed:d}\n"
    for i, name in enumerate(_labels(network)):
        data = "".join(f" {key} {spelled(x[i])}" for key, x in columns.items() if i in x)
        yield f"  node [ id {i} label {spelled(name)}{data} ]\n"
    yield from _lines("  edge [ source {} target {} ]\n", network)
    yield "]\n"


def _matrix_market(network: Network) -> Iterator[str]:
    symmetry = "general" if network.directed else "symmetric"
    yield f"%%MatrixMarket matrix coordinate pattern {symmetry}\n% edgesat\n"
    names = () if network.names is None else network.names
    yield from (f"% node {node} {json.dumps(name)}\n" for node, name in enumerate(names, 1))
    yield f"{network.n_nodes} {network.n_nodes} {len(network.links)}\n"
    for block in _edge_blocks(network, None):
        ends = pl.col("source", "target") + 1
        lower = pl.max_horizontal(ends).alias("row"), pl.min_horizontal(ends)
        entries = block.select(ends if network.directed else lower)
        yield entries.write_csv(separator=" ", include_header=False)
