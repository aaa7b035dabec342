"""Degree-preserving rewiring of a simple graph.

igraph's rewiring draws from one generator per process and holds the GIL, so it
can give replicates neither their own streams nor their own threads.
"""

import numpy as np

from edgesat.network import EdgeArray, Network
from edgesat.support.jit import Array, kernel, part
from edgesat.support.parallel import while_awaited
from edgesat.support.seeds import RNGLike, resolve_seed

_TRIALS_PER_EDGE = 10
_TRIALS_PER_CALL = 1 << 16


def rewire(network: Network, *, rng: RNGLike = None) -> Network:
    """Swap the ends of pairs of edges, unless that makes a loop or a repeat."""
    generator = np.random.default_rng(resolve_seed(rng))
    n = network.n_nodes
    if 4 * network.n_edges > n * (n - 1):  # Most trials would fail, so swap the missing edges.
        edges = _complement(n, _swap_edges(n, _complement(n, network.edges), generator))
    else:
        edges = _swap_edges(n, network.edges, generator)
    names, attributes = network.names, network.attributes
    return Network.trusted(n_nodes=n, edges=edges, names=names, attributes=attributes)


def _complement(n: int, edges: EdgeArray) -> EdgeArray:
    missing = ~np.tri(n, dtype=bool)
    missing[edges.min(axis=1), edges.max(axis=1)] = False
    return np.argwhere(missing).astype(np.int32)


def _swap_edges(n: int, edges: EdgeArray, generator: np.random.Generator) -> EdgeArray:
    ends = np.ascontiguousarray(edges, dtype=np.int32).ravel()
    first = np.append(0, np.cumsum(np.bincount(ends, minlength=n)))
    # Each end of an edge has a slot in its node's row, and the other end's slot is its mate.
    order = np.sort(ends.astype(np.int64) << 32 | np.arange(len(ends))) & 0xFFFFFFFF
    slots = np.empty_like(ends)
    slots[order] = np.arange(len(ends))
    owner, neighbour, mate = ends[order], ends[order ^ 1], slots[order ^ 1]
    for left in while_awaited(range(_TRIALS_PER_EDGE * len(edges), 0, -_TRIALS_PER_CALL)):
        trials = generator.integers(len(ends), size=(min(left, _TRIALS_PER_CALL), 2), dtype="int32")
        _try_swaps(trials, first, owner, neighbour, mate)
    once = owner < neighbour
    return np.column_stack((owner[once], neighbour[once]))


@part
def _linked(a: int, b: int, first: Array, neighbour: Array) -> bool:
    if first[a + 1] - first[a] > first[b + 1] - first[b]:
        a, b = b, a
    found = False
    # With unsigned slots and no early exit, this compiles to vector instructions.
    for slot in range(np.uint64(first[a]), np.uint64(first[a + 1])):
        found |= neighbour[slot] == b
    return found


@kernel
def _try_swaps(trials: Array, first: Array, owner: Array, neighbour: Array, mate: Array) -> None:
    for trial in range(len(trials)):
        s, t = trials[trial, 0], trials[trial, 1]
        a, b, c, d = owner[s], neighbour[s], owner[t], neighbour[t]
        if a == d or c == b or _linked(a, d, first, neighbour) or _linked(c, b, first, neighbour):
            continue
        at_b, at_d = mate[s], mate[t]
        neighbour[s], mate[s], neighbour[at_d], mate[at_d] = d, at_d, a, s
        neighbour[t], mate[t], neighbour[at_b], mate[at_b] = b, at_b, c, t
