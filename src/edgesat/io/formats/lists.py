"""Read formats with a line for each node and its neighbours: SIF, LGL and METIS."""

import math
import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, number_labels
from edgesat.io.tables.rows import filled_cells, numbered_lines
from edgesat.support.keywords import spell
from edgesat.support.memory import require_memory

_METIS_HEAD = re.compile(
    r"\s*(?:%.*\n\s*)*(\d{1,9})[ \t]+(\d+)(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,3}))?)?[ \t]*\n"
)


def read_sif(text: str, _: Request) -> Records:
    """Read Cytoscape's rows of a node, a kind of interaction and any number of partners."""
    words = pl.col("text").str.extract_all(r"[^\t]+" if "\t" in text else r"\S+")
    rows = filled_cells(numbered_lines(text).select("line", cells=words))
    cells = rows["cells"].list
    if len(short := rows.filter(cells.len() == 2)):
        raise InputError(f"line {short['line'][0]} has a node and an interaction, but no partner")
    pairs = pl.DataFrame({"node": cells.first(), "partner": cells.slice(2)})
    return _from_pairs(pairs.explode("partner", empty_as_null=True), "SIF")


def read_lgl(text: str, _: Request) -> Records:
    """Read the Large Graph Layout's lists: ``# node``, then a partner and any weight a line."""
    lines = numbered_lines(text)
    parts = lines["text"].str.extract_groups(r"^\s*(?:#\s*(\S+)|([^#\s]\S*)(?:\s+(\S+))?)\s*$")
    head, partner, weight = parts.struct.unnest()
    node, weights = head.forward_fill(), weight.fill_null("1").cast(float, strict=False)
    odd = node.is_null() | head.fill_null(partner).is_null() | weights.is_null()
    for line in lines["line"].filter(odd)[:1]:
        raise InputError(f"line {line} is neither a node nor a partner, as LGL lists them")
    found = _from_pairs(pl.DataFrame({"node": node, "partner": partner}), "LGL")
    return replace(found, weights=weights.filter(head.is_null()).to_numpy(), directed=False)


def _from_pairs(pairs: pl.DataFrame, reading: str) -> Records:
    ends, names = number_labels(pairs["node"], pairs["partner"].fill_null(pairs["node"]))
    return Records(len(names), ends[pairs["partner"].is_not_null()], reading, names=names.to_list())


def is_metis(text: str) -> bool:
    """Whether text bears out every count and symmetry that METIS asks for, as no table does."""
    head = _METIS_HEAD.match(text)
    if head is None or not 0 <= text.count("\n", head.end()) + 1 - int(head[1]) < 100:
        return False
    try:
        return len(read_metis(text, Request()).ends) > 1
    except InputError:
        return False


def read_metis(text: str, _: Request) -> Records:
    """Read a line of counts, then a line of neighbours, from 1, for each node in turn."""
    advice = f"if it is a list of edges, give {spell('format', 'edges')}"
    if (head := _METIS_HEAD.match(text + "\n")) is None:
        raise InputError(f"it does not begin with METIS's counts of nodes and edges; {advice}")
    require_memory(60 * len(text), "its lines", InputError)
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
        return math.nan if word in ("NA", ".") else float(word)
    except ValueError:
        raise InputError(f"line {line}: {word[:40]!r} is not a number") from None


def whole_number(word: str, line: int) -> int:
    """A count on a line of a file."""
    if not (word.isascii() and word.isdigit() and len(word) < 30):
        raise InputError(f"line {line}: expected a whole number, found {word[:40]!r}")
    return int(word)


def node_number(word: str, line: int, n_nodes: int) -> int:
    """The number from 0 of a node that a file counts from 1."""
    if not 1 <= (node := whole_number(word, line)) <= n_nodes:
        raise InputError(f"line {line} has vertex {node}, but they run from 1 to {n_nodes}")
    return node - 1
