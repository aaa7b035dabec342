"""Read Pajek networks and projects, which igraph and NetworkX can both misread in silence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.lists import node_number, number, whole_number
from edgesat.io.options import Request
from edgesat.io.records import Records, check_node_count, distinct_names
from edgesat.support.memory import require_memory

_NO_NETS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_VERTEX = re.compile(r'(\S+)\s*(?:"([^"]*)"|(\S*))')


class _Section(NamedTuple):
    keyword: str
    arguments: list[str]
    line: int
    rows: list[tuple[int, str]]


def read_pajek(text: str, _: Request) -> Records:
    """Read the one network in a .net or .paj file, with all its relations together."""
    require_memory(400 * text.count("\n") + 20 * len(text), "its lines", InputError)
    sections = _network_sections(text)
    if not sections or sections[0].keyword != "vertices":
        raise InputError("it has no *Vertices line above its links")
    vertices, *relations = sections
    sizes = [whole_number(word, vertices.line) for word in vertices.arguments[:2] or [""]]
    n_nodes, first_mode = sizes[0], sizes[1] if len(sizes) > 1 else 0
    check_node_count(n_nodes)
    labels = {}
    for line, row in vertices.rows:
        node, quoted, bare = _VERTEX.findall(row)[0]
        labels[node_number(node, line, n_nodes)] = quoted or bare
    if not relations:
        line = vertices.rows[-1][0] if vertices.rows else vertices.line
        raise InputError(f"it ends at line {line} with no *Edges or *Arcs; it may be cut short")
    parts = [np.fromiter(_links(each, n_nodes, first_mode), (float, 3)) for each in relations]
    links, complete = np.concatenate(parts), len(labels) == n_nodes
    arcs = np.repeat([not x.keyword.startswith("edges") for x in relations], [*map(len, parts)])
    names = distinct_names([labels[i] for i in range(n_nodes)]) if complete else None
    found = Records(n_nodes, links[:, :2], "Pajek", weights=links[:, 2], names=names)
    if first_mode:
        return replace(found, first_mode=np.arange(n_nodes) < first_mode)
    return replace(found, directed=arcs)


def _network_sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if row.startswith("*"):
            keyword, *arguments = row[1:].partition("%")[0].split() or [""]
            # The vertices of a partition or a vector belong to it.
            owned = keyword.lower() == "vertices" and sections[-1:] and sections[-1][0] in _NO_NETS
            sections.append(_Section("network" if owned else keyword.lower(), arguments, line, []))
        elif sections and row and row[0] not in "%#":
            sections[-1].rows.append((line, row))
    return [each for each in sections if each.keyword not in ("network", "description", *_NO_NETS)]


def _links(section: _Section, n_nodes: int, first_mode: int) -> Iterator[tuple[int, int, float]]:
    if section.keyword == "matrix":
        height, width = first_mode or n_nodes, n_nodes - first_mode
        entries = [number(word, line) for line, row in section.rows for word in row.split()]
        if len(entries) != height * width:
            shape = f"{height}×{width} matrix at line {section.line}"
            raise InputError(f"the {shape} has {len(entries):,} entries")
        yield from ((i // width, first_mode + i % width, x) for i, x in enumerate(entries) if x)
        return
    if section.keyword == "vertices":
        raise InputError(f"line {section.line} begins a second network; save each on its own")
    if section.keyword not in ("edges", "arcs", "edgeslist", "arcslist"):
        raise InputError(f"line {section.line} begins an unknown section, *{section.keyword}")
    for line, row in section.rows:
        words = re.sub(r"^\d+:\s*", "", row).split() or [""]  # "2:" names a relation.
        source = node_number(words[0], line, n_nodes)
        if section.keyword.endswith("list"):
            yield from ((source, node_number(w.lstrip("-"), line, n_nodes), 1) for w in words[1:])
        elif len(words) < 2:
            raise InputError(f"line {line} has only one end of a link")
        else:
            # A word in the place of the weight begins the link's style, as in "c Blue".
            third = words[2] if len(words) > 2 else "1"
            styled = third.isalpha() and third.lower() not in ("na", "nan")
            weight = 1 if styled else number(third, line)
            yield source, node_number(words[1], line, n_nodes), weight
