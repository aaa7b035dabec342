"""Kernels for networks in which few pairs are free, so that most attempts would be lost.

They keep a list of the free pairs, propose one uniformly, and accept it with chance
k_i k_j / k_max**2. That draws free pairs in proportion to k_i k_j, and never visits a
linked one. The steps that this skips are counted by their expectation.
"""

import numpy as np

from edgesat.engine._primitives import WORK_PER_CALL, draw_below, draw_uniform, pair_key
from edgesat.support.jit import Array, kernel, part


@part
def _proposals_per_attempt(now: Array, largest: int) -> float:
    return float(2.0 * now.listed * (largest / now.length) ** 2)


@part
def _add_edge(now: Array, ends: Array, degrees: Array, one: int, other: int) -> None:
    for node in np.int64(one), np.int64(other):
        ends[now.length] = node
        degrees[node] += 1
        now.length += 1


@part
def _propose(now: Array, ends: Array, free: Array, degrees: Array, largest: int) -> int:
    """Link a free pair, or not; return the largest degree."""
    now.stream, index = draw_below(now.stream, now.listed)
    one, other = free[index] >> np.uint64(32), free[index] & np.uint64(0xFFFFFFFF)
    now.stream, ticket = draw_below(now.stream, largest * largest)
    if np.int64(ticket) >= degrees[one] * degrees[other]:
        return largest
    now.listed, now.gains = now.listed - 1, now.gains + 1
    free[index] = free[now.listed]
    _add_edge(now, ends, degrees, one, other)
    return int(max(largest, degrees[one], degrees[other]))


@kernel
def _join(now: Array, ends: Array, free: Array, degrees: Array, m: int) -> None:
    """Add a newcomer, and list the pairs that it leaves free."""
    node, before, chosen = now.nodes, now.length, np.zeros(now.nodes, np.bool_)
    while now.length < before + 2 * m:
        now.stream, position = draw_below(now.stream, before)
        if not chosen[ends[position]]:
            chosen[ends[position]] = True
            _add_edge(now, ends, degrees, node, ends[position])
    for other in range(node):
        if not chosen[other]:
            free[now.listed] = pair_key(other, node)
            now.listed += 1
    now.nodes, now.gains = node + 1, now.gains + 1


@kernel
def grow_saturated(
    state: Array, ends: Array, free: Array, degrees: Array, n: int, m: int, p: float
) -> None:
    """The paper's rule, where p is so small that the network stays nearly complete."""
    now, largest, work = state[0], degrees.max(), 0
    while now.nodes < n and work < WORK_PER_CALL:
        events_per_step = p + (1.0 - p) * _proposals_per_attempt(now, largest)
        now.steps += 1.0 / events_per_step
        now.stream, uniform = draw_uniform(now.stream)
        if now.listed == 0 or uniform * events_per_step < p:
            _join(now, ends, free, degrees, m)
            largest, work = degrees.max(), work + now.nodes
        else:
            largest, work = _propose(now, ends, free, degrees, largest), work + 1


@kernel
def grow_crowded_web(
    state: Array, ends: Array, free: Array, degrees: Array, n: int, c: float
) -> None:
    """The word web, where c is so large that few pairs stay free."""
    now, largest, work = state[0], degrees.max(), 0
    while (now.nodes < n or now.pending > 0) and work < WORK_PER_CALL:
        if now.pending > 0:
            now.steps += 1.0 / _proposals_per_attempt(now, largest)
            free_before = now.listed
            largest, work = _propose(now, ends, free, degrees, largest), work + 1
            now.pending -= free_before - now.listed
        else:
            _join(now, ends, free, degrees, 1)
            largest, work = degrees.max(), work + now.nodes
            now.steps += 1.0
            now.stream, uniform = draw_uniform(now.stream)
            now.pending = int(min(c * now.nodes + uniform, now.listed))
