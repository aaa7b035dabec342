"""Read Pajek networks and projects, which igraph and NetworkX can both misread in silence."""

import re
from dataclasses import replace

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.lists import node_number, number, read_links
from edgesat.io.options import Request
from edgesat.io.records import Records, check_node_count, distinct_names

_NO_NETS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_VERTEX = re.compile(r'(\S+)\s*(?:"([^"]*)"|(\S*))')
# Before a link may stand its relation, "2:", and after it its style, "c Blue", or its times.
_DECORATION = re.compile(r"(?i)^\d+:\s*|\s+(?!nan?\b)[a-z\[].*")
_Section = tuple[int, list[str], list[tuple[int, str]]]  # Its line, its heading and its rows.


def read_pajek(text: str, _: Request) -> Records:
    """Read the one network in a .net or .paj file, with all its relations together."""
    (start, heading, vertices), *relations = _sections(text) or [(1, [], [])]
    if not (sizes := re.match(r"vertices ([0-9]{1,18})\b ?([0-9]{0,18})", " ".join(heading))):
        raise InputError("it has no *Vertices line, with their number, above its links")
    check_node_count(n_nodes := int(sizes[1]))
    first_mode, labels = int(sizes[2] or 0), {}
    for line, row in vertices:
        node, quoted, bare = _VERTEX.findall(row)[0]
        labels[node_number(node, line, n_nodes)] = quoted or bare
    if not relations:
        last = max([start, *(line for line, _ in vertices)])
        raise InputError(f"it ends at line {last} with no *Edges or *Arcs; it may be cut short")
    parts = [_links(each, n_nodes, first_mode) for each in relations]
    arcs = np.repeat([not x[1][0].startswith("edges") for x in relations], [*map(len, parts)])
    names = distinct_names([*map(labels.get, range(n_nodes))]) if labels else None
    links = np.concatenate(parts)
    found = Records(n_nodes, links[:, :2], "Pajek", weights=links[:, 2], names=names, directed=arcs)
    modes = np.arange(n_nodes) < first_mode
    return replace(found, first_mode=modes, directed=None) if first_mode else found


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = [(0, ["network"], [])]
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if row.startswith("*"):
            heading = row[1:].partition("%")[0].lower().split() or [""]
            # The vertices of a partition or a vector belong to it.
            owned = heading[0] == "vertices" and sections[-1][1][0] in _NO_NETS
            sections.append((line, ["network"] if owned else heading, []))
        elif row and row[0] not in "%#":
            sections[-1][2].append((line, row))
    return [each for each in sections if each[1][0] not in ("network", "description", *_NO_NETS)]


def _links(section: _Section, n_nodes: int, first_mode: int) -> np.ndarray:
    start, (kind, *_), rows = section
    if kind == "matrix":
        height, width = first_mode or n_nodes, n_nodes - first_mode
        entries = np.array([number(word, line) for line, row in rows for word in row.split()])
        if len(entries) != height * width:
            shape = f"{height}×{width} matrix at line {start}"
            raise InputError(f"the {shape} has {len(entries):,} entries")
        i, j = np.divmod(filled := np.flatnonzero(entries), width)
        return np.column_stack([i, first_mode + j, entries[filled]])
    if kind not in ("edges", "arcs", "edgeslist", "arcslist"):
        what = "a second network" if kind == "vertices" else f"an unknown section, *{kind}"
        raise InputError(f"line {start} begins {what}; remove it")
    sign = "-" * kind.endswith("list")  # In a list, a negative number is a dotted link.
    if re.search(r"[:A-Za-z\[]", " ".join(row for _, row in rows)):
        rows = [(line, _DECORATION.sub("", row)) for line, row in rows]
    words = [(line, row.replace(sign, "").split()) for line, row in rows]
    for line in (line for line, row in words if len(row) < (1 if sign else 2)):
        raise InputError(f"line {line} has only one end of a link")
    return read_links(words, lambda word, line, _: node_number(word, line, n_nodes), bool(sign))
