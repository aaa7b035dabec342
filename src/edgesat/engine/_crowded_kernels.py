"""Kernels for networks in which few pairs are free, so that most attempts would be lost.

They keep a list of the free pairs, propose one uniformly, and accept it with chance
k_i k_j / k_max**2. That draws free pairs in proportion to k_i k_j, and never visits a
linked one. The steps that this skips are counted by their expectation.
"""

import numpy as np

from edgesat.engine._primitives import WORK_PER_CALL, draw_below, draw_uniform, pair_key
from edgesat.support.jit import Array, Word, inlined, kernel


@inlined
def _proposals_per_attempt(state: Array, largest: int) -> float:
    rate: float = 2.0 * state[0].listed * (largest / state[0].length) ** 2
    return rate


@inlined
def _propose(
    state: Array, ends: Array, free: Array, degrees: Array, largest: int, stream: Word
) -> tuple[Word, int]:
    """Link a free pair, or not; return the stream and the largest degree."""
    now = state[0]
    stream, index = draw_below(stream, now.listed)
    one, other = free[index] >> np.uint64(32), free[index] & np.uint64(0xFFFFFFFF)
    stream, ticket = draw_below(stream, largest * largest)
    if np.int64(ticket) < degrees[one] * degrees[other]:
        now.listed -= 1
        free[index] = free[now.listed]
        ends[now.length], ends[now.length + 1] = one, other
        now.length += 2
        now.gains += 1
        degrees[one] += 1
        degrees[other] += 1
        largest = max(largest, degrees[one], degrees[other])
    return stream, largest


@kernel
def _join(state: Array, ends: Array, free: Array, degrees: Array, m: int, stream: Word) -> Word:
    """Add a newcomer, and list the pairs that it leaves free."""
    now = state[0]
    node, before = now.nodes, now.length
    chosen = np.zeros(node, np.bool_)
    while now.length < before + 2 * m:
        stream, position = draw_below(stream, before)
        target = ends[position]
        if not chosen[target]:
            chosen[target] = True
            degrees[target] += 1
            ends[now.length], ends[now.length + 1] = node, target
            now.length += 2
    for other in range(node):
        if not chosen[other]:
            free[now.listed] = pair_key(other, node)
            now.listed += 1
    degrees[node] = m
    now.nodes += 1
    now.gains += 1
    return stream


@kernel
def grow_saturated(
    state: Array, ends: Array, free: Array, degrees: Array, n: int, m: int, p: float
) -> None:
    """The paper's rule, where p is so small that the network stays nearly complete."""
    now = state[0]
    stream, largest, work = now.stream, degrees.max(), 0
    while now.nodes < n and work < WORK_PER_CALL:
        work += 1
        events_per_step = p + (1.0 - p) * _proposals_per_attempt(state, largest)
        now.steps += 1.0 / events_per_step
        stream, uniform = draw_uniform(stream)
        if now.listed == 0 or uniform * events_per_step < p:
            stream = _join(state, ends, free, degrees, m, stream)
            largest, work = degrees.max(), work + now.nodes
        else:
            stream, largest = _propose(state, ends, free, degrees, largest, stream)
    now.stream = stream


@kernel
def grow_crowded_web(
    state: Array, ends: Array, free: Array, degrees: Array, n: int, c: float
) -> None:
    """The word web, where c is so large that few pairs stay free."""
    now = state[0]
    stream, largest, work = now.stream, degrees.max(), 0
    while (now.nodes < n or now.pending > 0) and work < WORK_PER_CALL:
        work += 1
        if now.pending > 0:
            now.steps += 1.0 / _proposals_per_attempt(state, largest)
            free_before = now.listed
            stream, largest = _propose(state, ends, free, degrees, largest, stream)
            now.pending -= free_before - now.listed
        else:
            stream = _join(state, ends, free, degrees, 1, stream)
            largest, work = degrees.max(), work + now.nodes
            now.steps += 1.0
            stream, uniform = draw_uniform(stream)
            now.pending = int(min(c * now.nodes + uniform, now.listed))
    now.stream = stream
