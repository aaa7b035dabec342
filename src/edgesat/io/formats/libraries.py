"""Read node-link JSON, GML and Matrix Market."""

import html
import io
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl
import scipy

from edgesat.errors import InputError
from edgesat.io.formats.attributes import as_columns, graph_records
from edgesat.io.options import Request, parsing
from edgesat.io.records import Records, distinct_names, matrix_records

MAX_NESTING = 100
_GML_TOKEN = r'"[^"]*"?|#.*|[\[\]\n]|[^\s\[\]"]+'


def read_node_link(text: str, request: Request) -> Records:
    """Read the lists of nodes and links that NetworkX, D3, Graphology and Cytoscape.js write."""
    with parsing("JSON"):
        graph = json.loads(text)
        graph = {"links": graph} if isinstance(graph, list) else graph.get("elements", graph)
        parts = graph.get("nodes", ()), graph.get("links", graph.get("edges", [{}]))
        nodes, links = (as_columns([*map(_flat, part)]) for part in parts)
    ends = [end for key in ("source", "target") for end in links.pop(key, [None][: len(parts[1])])]
    if {*map(type, ends)} - {int, str}:
        raise InputError("it is JSON, but not every link has one source and one target")
    key = next((key for key in ("id", "key", "name") if key in nodes), "")
    ids, links[""] = [*map(str, nodes.pop(key, range(len(parts[0]))))], [*map(str, ends)]
    if {*map(type, ends)} == {int} and (key == "name" or {*ids}.isdisjoint(links[""])):
        links[""] = [ids[end] if 0 <= end < len(ids) else str(end) for end in ends]  # D3's places.
    nodes[""] = ids or list(dict.fromkeys(links[""]))
    return graph_records("node-link JSON", nodes, links, request, directed=graph.get("directed"))


def _flat(item: dict[str, Any]) -> dict[str, Any]:
    inner = item.get("data", item.get("attributes"))
    return inner | item if isinstance(inner, dict) else item


def read_gml(text: str, request: Request) -> Records:
    """Read GML. NetworkX refuses repeated edges; igraph refuses text ids, and rounds long ones."""
    text = re.sub(r'Creator [^"\n\[\]]*\n', "\n", text, count=1)  # Gephi omits its quotes.
    tokens = pl.Series([text]).str.extract_all(_GML_TOKEN).explode().fill_null("")
    lines = (tokens == "\n").cum_sum() + 1
    depths = ((tokens == "[").cast(int) - (tokens == "]").cast(int)).cum_sum()
    if (depths > MAX_NESTING).any():
        raise InputError(f"brackets nest deeper than the limit of {MAX_NESTING}")
    # Without its closing brackets, GML is a run of keys and values.
    kept = ~(tokens.is_in(["\n", "]"]) | tokens.str.starts_with("#"))
    keys, depths, places = (x.filter(kept).gather_every(2) for x in (tokens, depths, lines))
    values, faults = tokens.filter(kept).gather_every(2, 1), ~keys.str.contains(r"^[\pL_]\S*$")
    if faults.any() or len(keys) != len(values) or (tokens == "[").sum() != (tokens == "]").sum():
        line = [*places.filter(faults)[:1], lines[-1]][0]
        raise InputError(f"line {line}: the GML is malformed or cut short")
    if ((keys == "graph") & (depths == 0)).sum() > 1:
        raise InputError("it holds several graphs; save each in a file of its own")
    owners, values = keys.set(depths > 1, None).forward_fill(), values.replace("[", None)
    values = values.str.strip_chars('"')
    rows = pl.DataFrame({"key": keys, "value": values, "depth": depths, "owner": owners})
    nodes, edges = _gml_columns(rows, "node", "id"), _gml_columns(rows, "edge", "source", "target")
    nodes[""], edges[""] = nodes.pop("id"), edges.pop("source") + edges.pop("target")
    directed = "1" in values.filter((keys == "directed") & (depths == 1))
    return graph_records("GML", nodes, edges, request, directed=directed)


def _gml_columns(rows: pl.DataFrame, kind: str, *needed: str) -> dict[str, list[Any]]:
    rows = rows.filter(owner=kind).with_columns(item=(pl.col("depth") == 1).cum_sum())
    blank = pl.Series(dtype=pl.String).clear(rows["item"].n_unique())
    found = dict.fromkeys(needed, blank.to_list())
    for cells in rows.filter(depth=2).partition_by("key"):
        values = blank.clone().scatter(cells["item"] - 1, cells["value"]).to_list()
        coded = cells["value"].str.contains("&").any()
        found[cells["key"][0]] = [x and html.unescape(x) for x in values] if coded else values
    return found


def read_matrix_market(text: str, request: Request) -> Records:
    """Read Matrix Market with SciPy, allowing Network Repository's single percent sign."""
    content = re.sub(r"(?i)^\s*%*MatrixMarket", "%%MatrixMarket", text, count=1).encode() + b"\n"
    with parsing("Matrix Market data"):
        height, width, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(content))
        if entries > 4 * len(content):
            raise ValueError(f"it declares {entries:,} entries but holds fewer")
        matrix = scipy.io.mmread(io.BytesIO(content), spmatrix=False)
    found = matrix_records(matrix, f"Matrix Market, {height}×{width}, {symmetry}", request)
    with suppress(ValueError):  # `write` leaves names in comments.
        names = [json.loads(name) for name in re.findall(r'(?m)^% node \d+ (".*")$', text)]
        found = replace(found, names=distinct_names(names) if len(names) == found.n_nodes else None)
    return found
