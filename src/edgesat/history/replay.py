"""Replay a network's edges in order, and read them as arrivals and inside edges.

A *tie* is a run of edges with one time stamp. Without time stamps each edge is its own tie.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from edgesat.network import EdgeArray, FloatArray, IntArray, Network
from edgesat.support.jit import kernel
from edgesat.support.parallel import stop_if_abandoned

_EDGES_PER_CALL = 1 << 16


@dataclass(frozen=True, kw_only=True, eq=False)
class Replay:
    """What the growth rule's likelihood needs from a history.

    Attributes
    ----------
    bounds : ndarray
        The number of edges before each tie, and then the number in all.
    free : ndarray
        At each of `bounds`, the chance q that an attempted inside edge succeeds.
    tie_of_edge, detached : ndarray
        For each edge, its tie, and whether it joins unseen nodes with no link to a seen one.
    arrivals : ndarray
        The tie in which each linked node first appears, in increasing order.
    run_lengths, run_ties : ndarray
        For each newcomer, by arrival: the length of its opening run, and the tie that opens it.
    run_edges, run_targets : ndarray
        The edges of all runs, one run after another, and the degree that each one's target had.
    """

    bounds: IntArray
    free: FloatArray
    tie_of_edge: IntArray
    detached: NDArray[np.bool_]
    arrivals: IntArray
    run_lengths: IntArray
    run_ties: IntArray
    run_edges: IntArray
    run_targets: IntArray


def replay(network: Network) -> Replay:
    """Replay a network that has at least one edge.

    A newcomer's opening run is its edges in the tie where it appears. The newcomer that has
    strictly the fewest there may have been cut off by the tie's end, so its run goes on until
    a tie holds an edge that is not its own. Without ties, these are its consecutive first edges.
    """
    edges, n_edges = network.edges, network.n_edges
    stamps = np.arange(n_edges) if network.times is None else network.times
    opens = np.append(True, stamps[1:] != stamps[:-1])
    tie, bounds = np.cumsum(opens) - 1, np.append(np.flatnonzero(opens), n_edges)
    arrival = np.full(network.n_nodes, len(bounds))
    np.minimum.at(arrival, edges.ravel(), np.repeat(tie, 2))
    free, degrees_before = _track_saturation(network)

    new = arrival[edges] == tie[:, None]
    anchored = _anchored_nodes(network, new)
    # Each edge can only have been brought by its younger end, or by either if they tie.
    edge, side = np.nonzero((arrival[edges] >= arrival[edges[:, ::-1]]) & anchored[edges])
    node = edges[edge, side]
    order = np.argsort(arrival[node] * network.n_nodes + node, kind="stable")
    edge, side, node = edge[order], side[order], node[order]
    in_run = _in_opening_run(node, tie[edge], arrival, bounds)
    edge, side, node = edge[in_run], side[in_run], node[in_run]
    firsts = np.flatnonzero(np.diff(node, prepend=-1))
    return Replay(
        bounds=bounds,
        free=free[bounds],
        tie_of_edge=tie,
        detached=new.all(axis=1) & ~anchored[edges[:, 0]],
        arrivals=np.sort(arrival[network.degrees > 0]),
        run_lengths=np.diff(firsts, append=len(node)),
        run_ties=arrival[node[firsts]],
        run_edges=edge,
        run_targets=degrees_before[edge, 1 - side].astype(np.int64),
    )


def _anchored_nodes(network: Network, new: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the nodes that reach an older one through edges of the tie in which they appear."""
    edges, n = network.edges, network.n_nodes
    among_new = edges[new.all(axis=1)]
    links = scipy.sparse.coo_array((np.ones(len(among_new)), tuple(among_new.T)), shape=(n, n))
    group = connected_components(links, directed=False)[1]
    return np.isin(group, group[edges[new & ~new[:, ::-1]]])


def _in_opening_run(
    node: EdgeArray, tie: IntArray, arrival: IntArray, bounds: IntArray
) -> NDArray[np.bool_]:
    """Mark the opening runs among newcomers' edges, which come node by node and in order."""
    home = arrival[node]
    at_home = np.bincount(node[tie == home], minlength=len(arrival))
    fewest = np.full(len(bounds), np.iinfo(np.int64).max)
    np.minimum.at(fewest, home, at_home[node])
    has_fewest = at_home[node] == fewest[home]
    opens_node = np.diff(node, prepend=-1) != 0
    alone = np.bincount(home[has_fewest & opens_node], minlength=len(bounds)) == 1

    index = np.arange(len(node))
    opens_tie = opens_node | (np.diff(tie, prepend=-1) != 0)
    own_in_earlier_ties = np.maximum.accumulate(index * opens_tie) - np.maximum.accumulate(
        index * opens_node
    )
    unbroken = bounds[tie] - bounds[home + 1] == own_in_earlier_ties - at_home[node]
    return np.asarray((tie == home) | (has_fewest & alone[home] & unbroken))


def _track_saturation(network: Network) -> tuple[FloatArray, EdgeArray]:
    """Return q after each number of edges, and the degrees of each edge's ends before it."""
    edges, final = np.ascontiguousarray(network.edges, dtype=np.int32), network.degrees
    row_start = np.cumsum(final) - final
    state = np.zeros((3, network.n_nodes), dtype=np.int64)
    larger = np.empty(2 * len(edges), dtype=np.int32)
    before, gains = np.empty_like(edges), np.empty(len(edges))
    for first in range(0, len(edges), _EDGES_PER_CALL):
        stop_if_abandoned()
        part = slice(first, first + _EDGES_PER_CALL)
        _add_edges(edges[part], final, row_start, larger, state, before[part], gains[part])
    blocked = np.cumsum(gains) / (2.0 * np.arange(1, len(edges) + 1)) ** 2
    return np.append(0.0, 1 - blocked), before


@kernel
def _add_edges(
    edges: EdgeArray,
    final: IntArray,
    row_start: IntArray,
    larger: EdgeArray,
    state: IntArray,
    before: EdgeArray,
    gains: FloatArray,
) -> None:
    """Write how much each edge adds to Σ k_i² + 2 Σ_edges k_i k_j, which is (2K)² (1 − q).

    That takes the sum of a node's neighbours' degrees. A node visits only the neighbours
    that end up larger, at most √(2K); the others keep its `from_smaller` up to date.
    """
    degree, n_larger, from_smaller = state[0], state[1], state[2]
    for edge in range(len(edges)):
        gain = 0
        for side in range(2):
            node = edges[edge, side]
            around = from_smaller[node]
            for slot in range(row_start[node], row_start[node] + n_larger[node]):
                around += degree[larger[slot]]
                from_smaller[larger[slot]] += 1
            before[edge, side] = degree[node]
            gain += 2 * (degree[node] + around) + 1
            degree[node] += 1
        small, large = edges[edge, 0], edges[edge, 1]
        if final[small] > final[large]:
            small, large = large, small
        larger[row_start[small] + n_larger[small]] = large
        n_larger[small] += 1
        from_smaller[large] += degree[small]
        gains[edge] = gain + 2 * degree[small] * degree[large]
