"""Read GraphML and GEXF, of any version.

NetworkX refuses some versions and igraph drops nested graphs, so both are read from their trees.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import as_columns, graph_records, number_ends
from edgesat.io.formats.libraries import MAX_NESTING
from edgesat.io.options import Request, parsing
from edgesat.io.records import Records
from edgesat.support.memory import require_memory

_DIRECTED = {"true": True, "directed": True, "false": False, "undirected": False, "mutual": False}


def read_xml_graph(text: str, request: Request) -> Records:
    """Read the nodes and edges of a GraphML or GEXF document."""
    root = _parse(text)
    space, _, name = root.tag.rpartition("}")
    space += "}" * bool(space)
    if name not in ("graphml", "gexf"):
        raise InputError(f"it is <{name}> markup, neither GraphML nor GEXF")
    graph, *more = root.findall(space + "graph") or [root]
    if more:
        raise InputError("a second graph begins; save each in a file of its own")
    if next(graph.iter(space + "hyperedge"), None) is not None:
        raise InputError("it has a hyperedge, which a simple graph cannot hold")
    read = _graphml_values if name == "graphml" else _gexf_values
    nodes, edges = (list(graph.iter(space + kind)) for kind in ("node", "edge"))
    ids, stated = [node.attrib.pop("id", None) for node in nodes], [edge.attrib for edge in edges]
    ends = number_ends(ids, [x.pop(end, None) for x in stated for end in ("source", "target")])
    directed: Any = _DIRECTED.get(graph.get("edgedefault") or graph.get("defaultedgetype", ""))
    if any(own := [x.pop("directed", "") or x.pop("type", "") for x in stated]):
        directed = np.array([_DIRECTED.get(kind, bool(directed)) for kind in own])
    of_nodes = as_columns(read(root, space, "node", nodes)) | {"": ids}
    of_edges, labels = as_columns(read(root, space, "edge", edges)), ["label", "name", ""]
    reading, labels = ("GEXF", labels) if name == "gexf" else ("GraphML", [])
    return graph_records(reading, of_nodes, ends, of_edges, request, labels, directed=directed)


def _parse(text: str) -> Element:
    require_memory(20 * len(text), "its elements", InputError)
    if "<!ENTITY" in text and re.search(r"(?s)<!DOCTYPE.*?<!ENTITY", text):
        raise InputError("it declares an XML entity, and entities are never expanded")
    with parsing("XML"):
        level = [root := fromstring(text.lstrip())]
    for _ in range(MAX_NESTING):
        level = [child for element in level if len(element) for child in element[:]]
    if level:
        raise InputError(f"elements nest deeper than the limit of {MAX_NESTING}")
    return root


def _declared(keys: Iterable[Element], space: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The title for each id, and the default for each title. yEd's drawings have no title."""
    titles, defaults = {}, {}
    for key in keys:
        title = key.get("attr.name") or key.get("title") or key.get("id", "")
        title = "weight" if key.get("id") == title.lower() == "weight" else title
        title = "" if key.get("yfiles.type") else title
        titles[key.get("id")] = title
        if (default := key.findtext(space + "default")) is not None:
            defaults[title] = default
    return titles, defaults


def _graphml_values(root: Element, space: str, kind: str, items: list[Element]) -> list[Any]:
    keys = (key for key in root.findall(space + "key") if key.get("for", "all") in (kind, "all"))
    (titles, defaults), tag = _declared(keys, space), space + "data"
    found = [defaults | item.attrib for item in items]
    for values, item in zip(found, items, strict=True):
        for data in item.findall(tag):
            values[titles.get(key := data.get("key", ""), key)] = data.text or ""
    return found


def _gexf_values(root: Element, space: str, kind: str, items: list[Element]) -> list[Any]:
    """An edge begins at its earliest time, and keeps its largest value. A node's must be one."""
    keys = root.iterfind(f".//{space}attributes[@class='{kind}']/*")
    titles, defaults = _declared(keys, space)
    found = [defaults | item.attrib for item in items]
    for values, item in zip(found, items, strict=True):
        stated: dict[str, set[str]] = {}
        for part in (part for group in item if group.tag != space + "nodes" for part in group):
            if part.tag == space + "attvalue":
                key = part.get("for") or part.get("id", "")
                stated.setdefault(titles.get(key, key), set()).add(part.get("value", ""))
            for title in {"start", "timestamp"} & {*part.keys()}:
                if kind == "edge" or part.tag != space + "attvalue":
                    times = part.attrib[title], values.get(title, part.attrib[title])
                    values[title] = min(times, key=_order)
        for title, each in stated.items():
            changes = kind == "node" and len(each) > 1
            values[title] = None if changes else max(each, key=lambda x: abs(_order(x)[0]))
    return found


def _order(value: str) -> tuple[float, str]:
    """A key that sorts numbers, and dates as the formats write them."""
    with suppress(ValueError):
        return float(value), ""
    return 0, value
