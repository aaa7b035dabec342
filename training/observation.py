"""Composed networks seen in part, with the labels of the whole."""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import breadth_first_order

from edgesat.models.family import Size
from training.labelled import Labelled, composed, log_uniform, simple

_MOST_EDGES = 60_000


def seen_in_part(size, count, rng):
    """Each way of observing starts from a larger network, so as to end near `size`."""
    way = rng.integers(5)
    share = [log_uniform(rng, 0.3, 0.95), log_uniform(rng, 0.12, 0.9), *rng.uniform(0.5, 1, 3)][way]
    nodes = round(size.nodes / share) if way < 2 else size.nodes
    more = [share**-2, share**-1.4, 1 / share, 1 / share, 1][way]
    whole = Size(nodes, min(round(size.edges * more), nodes * (nodes - 1) * 47 // 100))
    observe = [_node_sample, _snowball, _nominations, _lost_edges, _spurious_edges][way]
    # A much larger whole costs more, and is seen several times over.
    views = min(round(more**0.7), count)
    for truth in composed(whole, count // views, rng) if whole.edges <= _MOST_EDGES else ():
        for _ in range(views):
            yield Labelled(observe(truth.edges, nodes, share, rng), truth.effects)


def _induced(edges, kept):
    return (np.cumsum(kept) - 1)[edges[kept[edges].all(axis=1)]]


def _node_sample(edges, n, share, rng):
    return _induced(edges, rng.random(n) < share)


def _snowball(edges, n, share, rng):
    """Breadth first from a few seeds; at times the links among the last wave are not seen."""
    edges = rng.permutation(n)[edges]
    seeds = rng.choice(n, 1 if rng.random() < 0.6 else rng.integers(2, 8))
    links = np.vstack([edges, edges[:, ::-1], np.column_stack([np.full_like(seeds, n), seeds])])
    matrix = scipy.sparse.csr_array((np.ones(len(links)), links.T), shape=(n + 1, n + 1))
    order, parents = breadth_first_order(matrix, n)
    found = order[1 : 1 + round(share * n)]
    if rng.random() < 0.2:
        edges = edges[np.isin(edges, parents[found]).any(axis=1)]
    return _induced(edges, np.isin(np.arange(n), found))


def _nominations(edges, n, share, rng):
    """Each node names a few of its neighbours. A link takes one naming, or at times both."""
    order = np.argsort(edges.ravel() + rng.random(edges.size))
    ends = edges.ravel()[order]
    named = np.empty(edges.size, bool)
    mutual = rng.random() < 0.2
    most = max(round(edges.size / n * share * rng.uniform(0.4, 1.1) * (1 + mutual)), 1)
    named[order] = np.arange(edges.size) - np.searchsorted(ends, ends) < most
    return edges[named.reshape(-1, 2).sum(axis=1) > mutual]


def _lost_edges(edges, n, share, rng):
    return edges[rng.random(len(edges)) < share]


def _spurious_edges(edges, n, share, rng):
    """Up to a tenth more: beyond that, they would rightly pass for inside edges."""
    false = rng.integers(n, size=(round(len(edges) * (1 - share) / 5) + 1, 2))
    return simple(np.vstack([edges, false]))
