"""The formats that a library reads well: GML and LGL by igraph, Matrix Market by SciPy."""

import html
import io
import json
import re
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import graph_records
from edgesat.io.options import Request
from edgesat.io.records import Records, distinct_names, matrix_records

MAX_NESTING = 100


def igraph_records(graph: Any, reading: str, request: Request, labels: Sequence[str]) -> Records:
    """Take an igraph graph, whose nodes are named by the first fit attribute among `labels`."""
    nodes = {key: graph.vs[key] for key in graph.vs.attributes()}
    edges = {key: graph.es[key] for key in graph.es.attributes()}
    if reading == "GML":  # There igraph gives NaN for a number that is absent, and floats for ids.
        edges = {key: [None if x != x else x for x in cells] for key, cells in edges.items()}
        nodes = {
            key: list(map(_gml_value, cells))
            for key, cells in nodes.items()
            if key in (*labels, "bipartite", "type")
        }
    return graph_records(
        reading,
        {"": range(graph.vcount()), **nodes},
        graph.get_edgelist(),
        edges,
        request,
        names=distinct_names(*(nodes[key] for key in labels if key in nodes)),
        directed=graph.is_directed(),
    )


def read_gml(text: str, request: Request) -> Records:
    """Read GML with igraph, which takes repeated edges and nodes without labels."""
    skeleton = re.sub(r'(?m)"[^"]*"|^#.*', "", text)
    if len(re.findall(r"graph(?<!\wgraph)\s*\[", skeleton)) > 1:
        raise InputError("it holds several graphs; save each in a file of its own")
    codes = np.frombuffer(skeleton.encode(), dtype=np.uint8)
    opens = codes[(codes == ord("[")) | (codes == ord("]"))] == ord("[")
    if np.cumsum(2 * opens - 1).max(initial=0) > MAX_NESTING:
        raise InputError(f"brackets nest deeper than the limit of {MAX_NESTING}")
    # Gephi omits the quotes around its name. A weight of NaN could not be told from none.
    text = re.sub(r'Creator [^"\n\[\]]*\n', "\n", text, count=1)
    text = re.sub(r" (?:NAN|NaN|nan)\n", " 0\n", text)
    # igraph decodes only some entities, so all are kept from it and decoded later.
    graph = _read_with_igraph(text.replace("&", "&amp;"), "GML", "Read_GML")
    return igraph_records(graph, "GML", request, ("label", "name", "id"))


def read_lgl(text: str, request: Request) -> Records:
    """Read the Large Graph Layout's lists: ``# node``, then a partner and any weight a line."""
    # igraph gives a weight of zero to a partner that has none.
    text = re.sub(r"(?m)^[ \t]*([^#\s]+)[ \t]*$", r"\1 1", text.lstrip()) + "\n"
    graph = _read_with_igraph(re.sub(r"\n\s*\n", "\n", text), "LGL", "Read_Lgl", directed=False)
    return igraph_records(graph, "LGL", request, ("name",))


def read_matrix_market(text: str, request: Request) -> Records:
    """Read Matrix Market with SciPy, allowing Network Repository's single percent sign."""
    import scipy.io

    content = re.sub(r"(?i)^\s*%*MatrixMarket", "%%MatrixMarket", text, count=1).encode() + b"\n"
    try:
        height, width, entries, layout, _, symmetry = scipy.io.mminfo(io.BytesIO(content))
        if entries > 4 * len(content):
            raise ValueError(f"it declares {entries:,} entries but holds fewer")
        matrix = scipy.io.mmread(io.BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise InputError(f"the Matrix Market data is malformed or cut short: {error}") from error
    reading = f"Matrix Market, {height}×{width}, {symmetry}"
    found = matrix_records(matrix, reading, request.has_modes, sparse_matrix=layout != "array")
    with suppress(ValueError):  # `write` leaves names in comments.
        names = [json.loads(name) for name in re.findall(r'(?m)^% node \d+ (".*")$', text)]
        if len(names) == found.n_nodes:
            return replace(found, names=distinct_names(names))
    return found


def _read_with_igraph(text: str, format: str, method: str, **options: object) -> Any:
    import igraph

    with tempfile.TemporaryFile(buffering=0) as copy, warnings.catch_warnings(action="ignore"):
        copy.write(text.encode())
        copy.seek(0)
        try:
            return getattr(igraph.Graph, method)(copy, **options)
        except (igraph.InternalError, UnicodeError) as error:
            cause = re.sub(r"^Error at \S+ | -- .*$", "", str(error))
            raise InputError(f"the {format} is malformed or cut short: {cause}") from error


def _gml_value(value: str | float) -> str | None:
    if isinstance(value, str):
        return html.unescape(value)
    return None if value != value else f"{value:.15g}"
