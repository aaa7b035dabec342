"""Read GraphML and GEXF, of any version.

NetworkX refuses some versions and igraph drops nested graphs. Both formats come down to node
and edge elements with attributes, so one pass of the XML parser reads them, without a tree.
"""

import re
from collections import defaultdict
from itertools import repeat
from xml.parsers import expat

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.attributes import graph_records
from edgesat.io.formats.libraries import MAX_NESTING
from edgesat.io.options import Request
from edgesat.io.records import Records, distinct_names

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}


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
    ids, keys = list(graph.numbers), ("label", "name", "bipartite", "type")
    nodes = {key: graph.column("node", key, len(ids)) for key in keys}
    keys_of_edges = [key for owner, key in list(graph.data) if owner == "edge"]
    edges = {key: graph.column("edge", key, len(ends) // 2) for key in keys_of_edges}
    # In GraphML an id is the name, unless it only counts, as igraph's and Gephi's do.
    counting = graph.root == "gexf" or all(re.fullmatch(r"n?\d+", node or "") for node in ids)
    names = distinct_names(*([nodes["label"], nodes["name"]] if counting else []), ids)
    reading = _FORMATS[graph.root]
    return graph_records(reading, nodes, ends, edges, request, names=names, directed=graph.directed)


class _Collector:
    def __init__(self) -> None:
        self.root, self.graphs, self.directed = "", 0, False
        self.open = [""]
        self.text: list[str] = []
        self.numbers: dict[str | None, int] = {}
        self.ends: list[str | None] = []
        self.titles: dict[str | None, str] = {}
        # For a kind of element and a title, each element's value. The default is at -1.
        self.data: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        self.owner, self.index, self.title = "", -1, ""
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.EntityDeclHandler = self.refuse_entity

    def column(self, owner: str, title: str, count: int) -> list[str | None]:
        values = self.data[owner, title]
        return list(map(values.get, range(count), repeat(values.get(-1))))

    def refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(f"it declares the XML entity {name!r}, and entities are never expanded")

    def end(self, _: str) -> None:
        if self.open.pop() in ("data", "default"):
            self.data[self.owner, self.title][self.index] = "".join(self.text)
            self.text.clear()
            self.parser.CharacterDataHandler = None

    def start(self, element: str, attributes: dict[str, str]) -> None:
        tag, parent = element.rpartition(":")[2] if ":" in element else element, self.open[-1]
        self.open.append(tag)
        if len(self.open) > MAX_NESTING + 1:
            raise InputError(f"elements nest deeper than the limit of {MAX_NESTING}")
        if not parent:
            self.root = tag
            if tag not in _FORMATS:
                raise InputError(f"it is <{tag}> markup, neither GraphML nor GEXF")
        elif tag == "data":
            key = attributes.get("key", "")
            self.owner = "" if parent == "graph" else self.owner
            self.title = self.titles.get(key) or key
            self.parser.CharacterDataHandler = self.text.append
        elif tag == "edge" and parent in ("graph", "edges"):
            self.owner, self.index = tag, len(self.ends) // 2
            self.ends += attributes.pop("source", None), attributes.pop("target", None)
            attributes.pop("id", None)
            if attributes:
                own = attributes.pop("directed", None) or attributes.pop("type", None)
                self.directed |= own in ("true", "directed")
                self.keep(attributes)
        elif tag == "node" and parent in ("graph", "nodes"):
            if (node := attributes.pop("id", None)) is None or node in self.numbers:
                raise InputError("a node has no id" if node is None else f"two nodes are {node!r}")
            self.owner, self.index = tag, self.numbers.setdefault(node, len(self.numbers))
            if attributes:
                self.keep(attributes)
        elif tag == "attvalue":
            key = attributes.get("for", "")
            self.keep({self.titles.get(key) or key: attributes.get("value", "")})
        elif tag == "default":
            self.parser.CharacterDataHandler = self.text.append
        elif tag in ("key", "attribute"):
            self.title = attributes.get("attr.name") or attributes.get("title", "")
            self.owner, self.index = attributes.get("for", ""), -1
            self.titles[attributes.get("id")] = self.title
        elif tag == "hyperedge":
            raise InputError("it has a hyperedge, which a simple graph cannot hold")
        elif tag == "graph" and parent == self.root:
            self.graphs += 1
            if self.graphs > 1:
                raise InputError("a second graph begins; save each in a file of its own")
            self.directed = "directed" in map(attributes.get, ("edgedefault", "defaultedgetype"))

    def keep(self, attributes: dict[str, str]) -> None:
        for title, value in attributes.items():
            self.data[self.owner, title][self.index] = value
