"""The formats that a library reads well: GML and LGL, node-link JSON and Matrix Market."""

import html
import io
import json
import re
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import as_columns, graph_records, number_ends
from edgesat.io.options import Request
from edgesat.io.records import Records, distinct_names, matrix_records

MAX_NESTING = 100
_TEXT_ID = "edgesatid"
_GML_IDS = r'"[^"]*"|\b(id|source|target)\s+("[^"]*"|[^\s\[\]]+)'


def igraph_records(graph: Any, reading: str, request: Request, labels: Sequence[str]) -> Records:
    """Take an igraph graph, whose nodes are named by the first fit attribute among `labels`."""
    nodes, edges = ({key: each[key] for key in each.attributes()} for each in (graph.vs, graph.es))
    nodes[""] = range(graph.vcount())
    if reading == "GML":  # There igraph gives NaN or "" for what is absent, and floats for ids.
        edges = {k: [None if x != x or x == "" else x for x in xs] for k, xs in edges.items()}
        nodes = {key: list(map(_gml_value, cells)) for key, cells in nodes.items()}
        ids = nodes.pop("id", nodes[""])
        nodes[""] = nodes.pop(_TEXT_ID, ids)
    ends, directed = graph.get_edgelist(), graph.is_directed()
    return graph_records(reading, nodes, ends, edges, request, labels, directed=directed)


def read_node_link(text: str, request: Request) -> Records:
    """Read the lists of nodes and links that NetworkX, D3, Graphology and Cytoscape.js write."""
    try:
        graph = json.loads(text)
        graph = {"links": graph} if isinstance(graph, list) else graph.get("elements", graph)
        nodes, links = (
            [item.get("data") or item.pop("attributes", {}) | item for item in items]
            for items in (graph.get("nodes", ()), graph["links" if "links" in graph else "edges"])
        )
        ends = [link.pop(end) for link in links for end in ("source", "target")]
    except (ValueError, RecursionError) as error:
        raise InputError(f"the JSON is malformed or cut short: {error}") from error
    except (AttributeError, LookupError, TypeError):
        raise InputError("it is JSON, but has no links with a source and a target") from None
    columns = as_columns(nodes)
    ids = columns.pop(next((key for key in ("id", "key", "name") if key in columns), ""), None)
    if ids and {*map(type, ends)} == {int} and int not in map(type, ids):  # D3 may give places.
        ends = [ids[end] if 0 <= end < len(ids) else end for end in ends]
    columns[""] = list(map(str, ids or range(len(nodes)) or dict.fromkeys(map(str, ends))))
    pairs, directed = number_ends(columns[""], map(str, ends)), graph.get("directed")
    edges = as_columns(links)
    return graph_records("node-link JSON", columns, pairs, edges, request, directed=directed)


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
    if request.time is not None:  # As numbers, igraph would round long stamps.
        text = re.sub(rf"(\s{re.escape(str(request.time))}\s+)(\d{{16,}})\b", r'\1"\2"', text)
    if re.search(r'node\s*\[[^\[\]]*?\bid\s+["A-Za-z]', text):
        text = re.sub(_GML_IDS, partial(_renumber, {}), text)
    # igraph decodes only some entities, so all are kept from it and decoded later.
    graph = _read_with_igraph(text.replace("&", "&amp;"), "GML", "Read_GML")
    return igraph_records(graph, "GML", request, ("label", "name", ""))


def _renumber(numbers: dict[str, int], match: re.Match[str]) -> str:
    """igraph refuses ids that are text, so they move to an attribute."""
    if not (key := match[1]):
        return match[0]
    name = match[2].strip('"')
    return f"{key} {numbers.setdefault(name, len(numbers))}" + f' {_TEXT_ID} "{name}"' * (
        key == "id"
    )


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
    found = matrix_records(matrix, reading, request, sparse=layout != "array")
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
