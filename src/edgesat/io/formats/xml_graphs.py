"""Read GraphML and GEXF, of any version.

NetworkX refuses some versions and igraph drops nested graphs. Both formats come down to node
and edge elements with attributes, so one pass of the XML parser reads them, without a tree.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import repeat
from typing import Any
from xml.parsers import expat

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import graph_records, name_keys
from edgesat.io.formats.libraries import MAX_NESTING
from edgesat.io.options import Request
from edgesat.io.records import Records

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
_DIRECTED = {"true": True, "directed": True, "false": False, "undirected": False, "mutual": False}


def read_xml_graph(content: str | bytes, request: Request) -> Records:
    """Read the nodes and edges of a GraphML or GEXF document."""
    graph = _Collector()
    try:
        graph.parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = f"the XML is malformed or cut short ({expat.ErrorString(error.code)})"
        raise InputError(f"line {error.lineno}: {cause}") from error
    except InputError as error:
        raise InputError(f"line {graph.parser.CurrentLineNumber}: {error}") from None
    except (LookupError, ValueError) as error:
        raise InputError(f"line 1: its encoding cannot be read ({error})") from error
    try:
        ends = np.fromiter(map(graph.numbers.__getitem__, graph.ends), np.int32)
    except KeyError as stray:
        raise InputError(f"an edge ends at {stray}, which is not among the nodes") from None
    nodes, edges = graph.columns("node", len(graph.numbers)), graph.columns("edge", len(ends) // 2)
    nodes[""] = list(graph.numbers)
    labels = ("label", "name", "") if graph.root == "gexf" else name_keys(nodes[""])
    directed: Any = graph.directed
    if own := edges.pop("_direction", None):
        directed = np.array([_DIRECTED.get(kind, bool(directed)) for kind in own])
    notes = [f"Left out {title}, which changes over time." for title in graph.changing]
    nodes = {title: values for title, values in nodes.items() if title not in graph.changing}
    reading = _FORMATS[graph.root]
    return graph_records(
        reading, nodes, labels, ends, edges, request, directed=directed, notes=notes
    )


def _in_order(value: str) -> tuple[float, str]:
    """A key that sorts numbers, and dates as the formats write them."""
    with suppress(ValueError):
        return float(value), ""
    return 0, value


class _Collector:
    def __init__(self) -> None:
        self.root, self.graphs = "", 0
        self.directed: bool | None = None
        # For each open element: its tag, and the node or edge that it belongs to.
        self.open = [("", "", -1)]
        self.text: list[str] = []
        self.numbers: dict[str, int] = {}
        self.ends: list[Any] = []
        self.titles: dict[tuple[str, str], str] = {}
        # For a kind of element and a title, each element's value. The default is at -1.
        self.data: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        self.title = ""
        self.stated: set[str] = set()  # The titles met among one element's values.
        self.changing: dict[str, None] = {}
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.EntityDeclHandler = self.refuse_entity

    def columns(self, owner: str, count: int) -> dict[str, list[Any]]:
        found = {}
        for title in dict.fromkeys(t for kind, t in self.data if t and kind in (owner, "all")):
            values = self.data.get(("all", title), {}) | self.data.get((owner, title), {})
            found[title] = list(map(values.get, range(count), repeat(values.get(-1))))
        return found

    def refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(f"it declares the XML entity {name!r}, and entities are never expanded")

    def end(self, _: str) -> None:
        tag, owner, index = self.open.pop()
        if tag in ("data", "default"):
            self.data[owner, self.title][index] = "".join(self.text)
            self.text.clear()
            self.parser.CharacterDataHandler = None

    def start(self, element: str, attributes: dict[str, str]) -> None:
        tag = element.rpartition(":")[2] if ":" in element else element
        parent, owner, index = self.open[-1]
        if len(self.open) > MAX_NESTING:
            raise InputError(f"elements nest deeper than the limit of {MAX_NESTING}")
        if not parent:
            self.root = tag
            if tag not in _FORMATS:
                raise InputError(f"it is <{tag}> markup, neither GraphML nor GEXF")
        elif tag == "data":
            key = attributes.get("key", "")
            self.title = self.titles.get((owner, key)) or self.titles.get(("all", key), key)
            self.parser.CharacterDataHandler = self.text.append
        elif tag == "edge" and parent in ("graph", "edges"):
            owner, index = tag, len(self.ends) // 2
            self.ends += attributes.pop("source", None), attributes.pop("target", None)
            if kind := attributes.pop("directed", None) or attributes.pop("type", None):
                self.data[owner, "_direction"][index] = kind
        elif tag == "node" and parent in ("graph", "nodes"):
            if (node := attributes.get("id")) is None or node in self.numbers:
                raise InputError("a node has no id" if node is None else f"two nodes are {node!r}")
            owner, index = tag, self.numbers.setdefault(node, len(self.numbers))
        elif tag in ("attvalue", "spell", "slice"):
            self.keep_over_time(owner, index, attributes)
        elif tag == "attvalues":
            self.stated.clear()
        elif tag == "default":
            self.parser.CharacterDataHandler = self.text.append
        elif tag in ("key", "attribute"):  # GEXF numbers the attributes of nodes and edges apart.
            key, owner = attributes.get("id", ""), attributes.get("for", owner or "all")
            self.title = attributes.get("attr.name") or attributes.get("title", key)
            if (tag, owner, self.title.lower()) == ("attribute", "edge", "weight"):
                self.title = "weight"
            if "yfiles.type" in attributes:  # A drawing, and no data.
                owner, self.title = "all", ""
            self.titles[owner, key] = self.title
        elif tag == "hyperedge":
            raise InputError("it has a hyperedge, which a simple graph cannot hold")
        elif tag == "graph" and parent == self.root:
            self.graphs += 1
            if self.graphs > 1:
                raise InputError("a second graph begins; save each in a file of its own")
            kind = attributes.get("edgedefault") or attributes.get("defaultedgetype", "")
            self.directed = _DIRECTED.get(kind)
        elif tag in ("graph", "port", "attributes"):
            owner, index = attributes.get("class", ""), -1
        if tag == owner and attributes:
            attributes.pop("id", None)
            for title, value in attributes.items():
                self.data[owner, title][index] = value
        self.open.append((tag, owner, index))

    def keep_over_time(self, owner: str, index: int, attributes: dict[str, str]) -> None:
        """Of GEXF's values over time, keep the earliest time and an edge's largest value."""
        for title in ("start", "timestamp"):
            if (time := attributes.get(title)) and (owner == "edge" or "value" not in attributes):
                times = self.data[owner, title]
                times[index] = min(time, times.get(index, time), key=_in_order)
        if (value := attributes.get("value")) is not None:
            key = attributes.get("for") or attributes.get("id", "")
            title = self.titles.get((owner, key), key)
            values = self.data[owner, title]
            if title in self.stated and values[index] != value:
                value = max(
                    value, values[index], key=lambda x: (_in_order(x)[0] != 0, _in_order(x))
                )
                if owner == "node":
                    self.changing[title] = None
            values[index] = value
            self.stated.add(title)
