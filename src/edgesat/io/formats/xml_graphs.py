"""Read GraphML and GEXF, of any version.

NetworkX refuses some versions and igraph drops nested graphs. Both formats come down to node
and edge elements with attributes, so one pass reads them.
"""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from edgesat.errors import InputError
from edgesat.io.formats.attributes import graph_records
from edgesat.io.formats.libraries import MAX_NESTING
from edgesat.io.options import Request
from edgesat.io.records import Records, distinct_names

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
_NOT_DATA = ("id", "source", "target", "type", "directed")


def read_xml_graph(content: str | bytes, request: Request) -> Records:
    """Read the nodes and edges of a GraphML or GEXF document."""
    titles: dict[str, str] = {}
    defaults: dict[str, str] = {}
    nodes: dict[str | None, dict[str, str]] = {}
    ends: list[str | None] = []
    edges: list[dict[str, str]] = []
    graphs, directed = 0, False
    for tag, parents, element in _elements(content):
        own = element.attrib
        if tag in ("key", "attribute"):
            titles[own.get("id", "")] = title = own.get("attr.name") or own.get("title", "")
            if own.get("for") == "edge" and (default := element.findtext("{*}default")):
                defaults[title] = default
        elif tag == "node" and parents[-1] in ("graph", "nodes"):
            if (node := own.get("id")) is None or node in nodes:
                raise InputError("a node has no id" if node is None else f"two nodes are {node!r}")
            nodes[node] = _data(element, titles)
        elif tag == "edge" and parents[-1] in ("graph", "edges"):
            ends += own.get("source"), own.get("target")
            directed |= own.get("directed") == "true" or own.get("type") == "directed"
            edges.append(_data(element, titles))
        elif tag == "hyperedge":
            raise InputError("it has a hyperedge, which a simple graph cannot hold")
        elif tag == "graph" and len(parents) == 1:
            directed |= "directed" in (own.get("edgedefault"), own.get("defaultedgetype"))
            if (graphs := graphs + 1) > 1:
                raise InputError("it holds a second graph; save each in a file of its own")
    numbers = {node: i for i, node in enumerate(nodes)}
    for stray in (end for end in ends if end not in numbers):
        raise InputError(f"an edge ends at {stray!r}, which is not among the nodes")
    keys = ("name", "label", "bipartite", "type")
    about = {key: [data.get(key) for data in nodes.values()] for key in keys}
    # In GraphML an id is the name, unless it only counts, as igraph's and Gephi's do.
    counting = tag == "gexf" or all(re.fullmatch(r"n?\d+", node or "") for node in nodes)
    labels = [about["label"], about["name"]] if counting else []
    stated = dict.fromkeys([*defaults, *(key for data in edges for key in data)])
    return graph_records(
        _FORMATS[tag],
        about,
        [numbers[end] for end in ends],
        {key: [data.get(key, defaults.get(key)) for data in edges] for key in stated},
        request,
        names=distinct_names(*labels, list(nodes)),
        directed=directed,
    )


def _elements(content: str | bytes) -> Iterator[tuple[str, list[str], ElementTree.Element]]:
    """Yield each element as it ends, with its tag and those around it. The root comes last."""
    if ("<!ENTITY" in content) if isinstance(content, str) else (b"<!ENTITY" in content):
        raise InputError("it declares an XML entity, and entities are never expanded")
    stream = io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)
    parents: list[str] = []
    try:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if event == "end":
                yield (tag := parents.pop()), parents, element
                if tag in ("node", "edge"):
                    element.clear()
                continue
            parents.append(element.tag.rpartition("}")[2])
            if parents[0] not in _FORMATS:
                raise InputError(f"it is <{parents[0]}> markup, neither GraphML nor GEXF")
            if len(parents) > MAX_NESTING:
                raise InputError(f"elements nest deeper than the limit of {MAX_NESTING}")
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"the XML is malformed or cut short ({error})") from error


def _data(element: ElementTree.Element, titles: dict[str, str]) -> dict[str, str]:
    data = {key: value for key, value in element.items() if key not in _NOT_DATA}
    for child in element:
        for entry in child if child.tag.endswith("attvalues") else [child]:
            if key := entry.get("key") or entry.get("for"):
                data[titles.get(key) or key] = entry.get("value", entry.text or "")
    return data
