"""Replay a network's edges in order, for each newcomer's opening run and the paper's saturation.

A *tie* is a run of edges with one time stamp. Without time stamps each edge is its own tie.
"""

import numpy as np
import scipy

from edgesat.history.steps import Mask
from edgesat.network import EdgeArray, IntArray, Network
from edgesat.support.jit import Array, kernel


class Replay:
    """Of a network that has at least one edge.

    A newcomer's opening run is its edges in the tie where it appears. The newcomer that has
    strictly the fewest there may have been cut off by the tie's end, so its run goes on until
    a tie holds an edge that is not its own. Without ties, these are its consecutive first edges.
    """

    def __init__(self, network: Network) -> None:
        edges, n_edges = network.edges, network.n_edges
        stamps = np.arange(n_edges) if network.times is None else network.times
        opens = np.append(True, stamps[1:] != stamps[:-1])
        self.tie_of_edge = tie = np.cumsum(opens) - 1
        self.bounds = np.append(np.flatnonzero(opens), n_edges)  # The edges before each tie.
        self.arrival = arrival = np.full(network.n_nodes, len(self.bounds))  # Each node's tie.
        np.minimum.at(arrival, edges.ravel(), np.repeat(tie, 2))
        self.arrivals = np.sort(arrival[network.degrees > 0])

        degrees_before, blocked = np.empty(edges.shape, np.int64), np.ones(n_edges + 1)
        _track_saturation(np.ascontiguousarray(edges), network.degrees, degrees_before, blocked)
        self.free = 1 - blocked[self.bounds]  # The chance q that an attempted inside edge succeeds.

        is_new = arrival[edges] == tie[:, None]
        anchored = _anchored_nodes(network, is_new)
        self.detached = is_new.all(axis=1) & ~anchored[edges[:, 0]]
        # Each edge can only have been brought by its younger end, or by either if they tie.
        ends = np.flatnonzero((arrival[edges] >= arrival[edges[:, ::-1]]) & anchored[edges])
        ends = ends[np.lexsort((edges.flat[ends], arrival[edges.flat[ends]]))]
        ends = ends[self._in_opening_run(edges.flat[ends], tie[ends // 2])]
        firsts = np.flatnonzero(np.diff(edges.flat[ends], prepend=-1))
        # By arrival: each run's length and first tie, its edges, and the degrees of their targets.
        self.run_lengths, self.run_ties = np.diff(firsts, append=len(ends)), tie[ends[firsts] // 2]
        self.run_edges, self.run_targets = ends // 2, degrees_before.flat[ends ^ 1]

    def _in_opening_run(self, node: EdgeArray, tie: IntArray) -> Mask:
        """Mark the opening runs among newcomers' edges, which come node by node and in order."""
        home, bounds, index = self.arrival[node], self.bounds, np.arange(len(node))
        at_home = np.bincount(node[tie == home], minlength=len(self.arrival))[node]
        fewest = np.full(len(bounds), bounds[-1])
        np.minimum.at(fewest, home, at_home)
        has_fewest, opens_node = at_home == fewest[home], np.diff(node, prepend=-1) != 0
        alone = np.bincount(home[has_fewest & opens_node], minlength=len(bounds)) == 1

        opens_tie = opens_node | (np.diff(tie, prepend=-1) != 0)
        tie_began, node_began = np.maximum.accumulate(index * [opens_tie, opens_node], axis=1)
        unbroken = bounds[tie] - bounds[home + 1] == tie_began - node_began - at_home
        return np.asarray((tie == home) | (has_fewest & alone[home] & unbroken))


def _anchored_nodes(network: Network, is_new: Mask) -> Mask:
    """Mark the nodes that reach an older one through edges of the tie in which they appear."""
    edges, n = network.edges, network.n_nodes
    among_new = edges[is_new.all(axis=1)]
    links = scipy.sparse.coo_array((np.ones(len(among_new)), tuple(among_new.T)), shape=(n, n))
    group = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return np.isin(group, group[edges[is_new & ~is_new[:, ::-1]]])


@kernel
def _track_saturation(edges: Array, final: Array, before: Array, blocked: Array) -> None:
    """Write the ends' degrees before each edge, and 1 − q = (Σ k_i² + 2 Σ_edges k_i k_j) / (2K)².

    That takes the sum of a node's neighbours' degrees. A node visits only the neighbours
    that end up larger, at most √(2K); the others keep its `from_smaller` up to date.
    """
    degree, n_larger, from_smaller = np.zeros((3, len(final)), np.int64)
    start, larger, total = np.cumsum(final) - final, np.zeros(edges.size, np.int64), 0
    for edge in range(len(edges)):
        for side, node in enumerate(edges[edge]):
            around = from_smaller[node]
            for other in larger[start[node] : start[node] + n_larger[node]]:
                around += degree[other]
                from_smaller[other] += 1
            before[edge, side] = degree[node]
            total += 2 * (degree[node] + around) + 1
            degree[node] += 1
        small, large = edges[edge]
        small, large = (large, small) if final[small] > final[large] else (small, large)
        larger[start[small] + n_larger[small]] = large
        n_larger[small] += 1
        from_smaller[large] += degree[small]
        total += 2 * degree[small] * degree[large]
        blocked[edge + 1] = total / (2.0 * edge + 2) ** 2
