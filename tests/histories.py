"""Time stamps for grown networks, and the growth rule with a p that changes."""

import dataclasses

import numpy as np

from edgesat.engine.grow import grow


def step_times(network, m):
    """Give the start graph one time, and then each visible step its own."""
    newest = np.maximum.accumulate(network.edges.max(axis=1))
    position = np.arange(network.n_edges)
    since_arrival = position - np.searchsorted(newest, newest)
    opens = (since_arrival == 0) | (since_arrival >= m)
    return np.cumsum(opens & (position >= m * (m + 1) // 2))


def stamped(network, times, generator):
    """Stamp the edges, shuffle them within each tie, and shuffle each one's ends."""
    order = np.lexsort((generator.random(network.n_edges), times))
    edges = generator.permuted(network.edges[order], axis=1)
    return dataclasses.replace(network, edges=edges, times=np.asarray(times, dtype=float))


def grow_with_change(n, first_p, second_p, m, seed):
    """Grow half of the nodes at one p, and the rest at another."""
    half = grow(n // 2, p=first_p, m=m, rng=2 * seed)
    whole = grow(n, p=second_p, m=m, start=half, rng=2 * seed + 1)
    return dataclasses.replace(whole, times=None)  # The first half is history too, not a start.
