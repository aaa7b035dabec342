"""Read GraphML and GEXF of any version. NetworkX refuses some, and igraph drops nested graphs."""

import re
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import as_columns, graph_records
from edgesat.io.formats.libraries import MAX_NESTING
from edgesat.io.options import NUMBER, Request, parsing
from edgesat.io.records import Records

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
_IDS = {"node": ["id"], "edge": ["source", "target"]}
_DIRECTED = {"true": True, "directed": True, "false": False, "undirected": False, "mutual": False}


def read_xml_graph(text: str, request: Request) -> Records:
    """Read the nodes and edges of a GraphML or GEXF document."""
    if "<!ENTITY" in text and re.search(r"(?s)<!DOCTYPE.*?<!ENTITY", text):
        raise InputError("it declares an XML entity, and entities are never expanded")
    with parsing("XML"):
        level = [root := fromstring(text.lstrip())]
    for _ in range(MAX_NESTING):
        level = [child for element in filter(len, level) for child in element[:]]
    if level:
        raise InputError(f"elements nest deeper than the limit of {MAX_NESTING}")
    space = root.tag[: root.tag.find("}") + 1]
    if (name := root.tag.removeprefix(space)) not in _FORMATS:
        raise InputError(f"it is <{name}> markup, neither GraphML nor GEXF")
    graph, *more = root.findall(space + "graph") or [root]
    if more or any(True for _ in graph.iter(space + "hyperedge")):
        raise InputError(f"it has a {'second graph' if more else 'hyperedge'}; remove that")
    nodes, edges = (_columns(root, space, kind) for kind in ("node", "edge"))
    directed: Any = _DIRECTED.get(graph.get("edgedefault") or graph.get("defaultedgetype", ""))
    if own := edges.get("directed" if name == "graphml" else "type"):
        directed = np.array([_DIRECTED.get(kind, bool(directed)) for kind in own])
    return graph_records(_FORMATS[name], nodes, edges, request, directed=directed)


def _columns(root: Element, space: str, kind: str) -> dict[str, list[Any]]:
    """The values of each attribute of all nodes or all edges. yEd's drawings have no title."""
    keys = [key for key in root.findall(space + "key") if key.get("for", "all") in (kind, "all")]
    keys += root.findall(f"{space}graph/{space}attributes[@class='{kind}']/*")
    titles = {x.get("id"): x.get("attr.name") or x.get("title") or x.get("id", "") for x in keys}
    titles = {key: "weight" if x.lower() == "weight" else x for key, x in titles.items()}
    titles |= {key.get("id"): "" for key in keys if key.get("yfiles.type")}
    items, data = list(root.iter(space + kind)), space + "data"
    stated: list[Any] = [item.attrib for item in items]
    ids = [values.pop(key, None) for key in _IDS[kind] for values in stated]
    for item in filter(len, items):
        values: Any = item.attrib
        for part in item.findall(data):
            values[titles.get(name := part.get("key", ""), name)] = part.text
        if root.tag.endswith("gexf"):
            values |= _gexf_values(item, space, titles)
    defaults = {titles[key.get("id")]: key.findtext(space + "default") for key in keys}
    defaults = {title: default for title, default in defaults.items() if default}
    return as_columns([defaults | x for x in stated] if defaults else stated) | {"": ids}


def _gexf_values(item: Element, space: str, titles: dict[Any, str]) -> dict[str, str]:
    """An edge begins with its first spell, or else value, and keeps its largest value.

    A node has no value that changes.
    """
    stated, starts = defaultdict(set), defaultdict(list)
    for part in (part for group in item if group.tag != space + "nodes" for part in group):
        if is_value := part.tag == space + "attvalue":
            key = part.get("for") or part.get("id", "")
            stated[titles.get(key, key)].add(part.get("value", ""))
        for time in {"start", "timestamp"} & {*part.keys()} - {*(item.keys() if is_value else ())}:
            starts[time].append((is_value, _order(part.attrib[time]), part.attrib[time]))
    found = {time: min(each)[2] for time, each in starts.items()}
    for title, each in stated.items():
        changes = item.tag == space + "node" and len(each) > 1
        found[title] = "" if changes else max(each, key=lambda x: abs(_order(x)))
    return found


def _order(value: str) -> float:
    """A key for numbers. Dates tie, and sort as text."""
    return float(value) if re.fullmatch(NUMBER, value) else 0
