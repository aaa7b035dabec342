"""Read formats with a line for each node and its neighbours: SIF, LGL and METIS."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, number_labels
from edgesat.io.tables.rows import numbered_lines
from edgesat.support.keywords import spell

Row = tuple[int, list[str]]  # A line's number, and its words.
_METIS_HEAD = r"\s*(?:%.*\n\s*)*(\d{1,9})[ \t]+(\d+)[ \t]*(\b[01]{1,3})?[ \t]*(\b\d)?[ \t]*\n"


def read_sif(text: str, _: Request) -> Records:
    """Read Cytoscape's rows of a node, a kind of interaction and any number of partners."""
    lines, rows = numbered_lines(text)
    words = rows.str.extract_all(r"\S(?:[^\t]*\S)?" if "\t" in text else r"\S+").list
    for line in lines.filter(words.len() == 2)[:1]:
        raise InputError(f"line {line} has a node and an interaction, but no partner")
    pairs = pl.DataFrame({"node": words.first(), "partner": words.slice(2)})
    nodes, partners = pairs.explode("partner", empty_as_null=True)
    return _from_pairs(nodes, partners, "SIF")


def read_lgl(text: str, _: Request) -> Records:
    """Read the Large Graph Layout's lists: ``# node``, then a partner and any weight a line."""
    lines, rows = numbered_lines(text)
    parts = rows.str.extract_groups(r"^\s*(?:#\s*(\S+)|([^#\s]\S*)(?:\s+(\S+))?)\s*$")
    head, partner, weight = parts.struct.unnest()
    node, weights = head.forward_fill(), weight.fill_null("1").cast(float, strict=False)
    odd = node.is_null() | head.fill_null(partner).is_null() | weights.is_null()
    for line in lines.filter(odd)[:1]:
        raise InputError(f"line {line} is neither a node nor a partner, as LGL lists them")
    found = _from_pairs(node, partner, "LGL")
    return replace(found, weights=weights.filter(head.is_null()).to_numpy(), directed=False)


def _from_pairs(nodes: pl.Series, partners: pl.Series, reading: str) -> Records:
    ends, names = number_labels(nodes, partners.fill_null(nodes))
    return Records(len(names), ends[partners.is_not_null()], reading, names=names.to_list())


def is_metis(text: str) -> bool:
    """Whether text bears out every count and symmetry that METIS asks for, as no table does."""
    head = re.match(_METIS_HEAD, text)
    with suppress(InputError):
        if head and 0 <= text.count("\n", head.end()) + 1 - int(head[1]) < 100:
            return len(read_metis(text, Request()).ends) > 1
    return False


def read_metis(text: str, _: Request) -> Records:
    """Read a line of counts, then a line of neighbours, from 1, for each node in turn."""
    advice = f"if it is a list of edges, give {spell('format', 'edges')}"
    if (head := re.match(_METIS_HEAD, text + "\n")) is None:
        raise InputError(f"it does not begin with METIS's counts of nodes and edges; {advice}")
    n_nodes, (sized, laden, weighted) = int(head[1]), map(int, (head[3] or "").zfill(3))
    skip, step = sized + laden * int(head[4] or 1), 1 + weighted
    lines = enumerate(text[head.end() :].split("\n"), head[0].count("\n") + 1)
    rows = [(line, row.split()[skip:]) for line, row in lines if not row.startswith("%")]
    if len(rows) < n_nodes or any(words for _, words in rows[n_nodes:]):
        raise InputError(f"as METIS, it needs one line for each of its {n_nodes:,} nodes; {advice}")
    listed = (
        (node, node_number(word, line, n_nodes), number(weight, line) if weighted else 1)
        for node, (line, words) in enumerate(rows)
        for word, weight in zip(words[::step], words[weighted::step], strict=False)
    )
    links = np.fromiter(listed, (float, 3))
    forward, backward = (np.sort(links[:, i] * n_nodes + links[:, 1 - i]) for i in (0, 1))
    links = links[links[:, 0] <= links[:, 1]]
    if len(links) != int(head[2]) or not np.array_equal(forward, backward):
        raise InputError(f"as METIS, it must list each of {head[2]} edges at both ends; {advice}")
    names = [str(node + 1) for node in range(n_nodes)]
    return Records(n_nodes, links[:, :2], "METIS", weights=links[:, 2], names=names, directed=False)


def number(word: str, line: int) -> float:
    """A weight on a line of a file, or NaN for one that is missing."""
    try:
        return np.nan if word in ("NA", ".") else float(word)
    except ValueError:
        raise InputError(f"line {line}: {word[:40]!r} is not a number") from None


def node_number(word: str, line: int, n_nodes: int) -> int:
    """The number from 0 of a node that a file counts from 1."""
    if word.isdecimal() and len(word) < 30 and 0 <= (node := int(word) - 1) < n_nodes:
        return node
    raise InputError(f"line {line} has vertex {word[:40]}, but they run from 1 to {n_nodes}")


def read_links(rows: list[Row], node: Callable[[str, int, int], int], lists: bool) -> np.ndarray:
    """Rows of two ends and any weight, or `lists` of a node and its partners, as three columns.

    `node` gives the number of a word on a line, at the first end or the second.
    """
    links = []
    for line, words in rows:
        weight = 1 if lists or len(words) < 3 else number(words[2], line)
        source, partners = node(words[0], line, 0), words[1 : None if lists else 2]
        links += [(source, node(word, line, 1), weight) for word in partners]
    return np.reshape(links, (-1, 3))
