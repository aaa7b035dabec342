"""Kernels for the word web and the uniform random graph."""

import numpy as np

from edgesat.engine._primitives import WORK_PER_CALL, draw_below, draw_uniform, link
from edgesat.support.jit import Array, kernel


@kernel
def grow_web(state: Array, ends: Array, links: Array, side: int, n: int, c: float) -> None:
    """The word web, drawing each inside edge again until it finds a free pair."""
    now = state[0]
    nodes, length, pending, stream, steps = now.nodes, now.length, now.pending, now.stream, 0
    while (nodes < n or pending > 0) and length + 2 <= len(ends) and steps < WORK_PER_CALL:
        steps += 1
        stream, position = draw_below(stream, length)
        one = other = ends[position]
        if pending > 0:
            stream, position = draw_below(stream, length)
            one = ends[position]
            if not link(links, side, one, other):
                continue
            pending -= 1
        else:
            one, nodes = np.int32(nodes), nodes + 1
            link(links, side, one, other)
            stream, uniform = draw_uniform(stream)
            pending = int(min(c * nodes + uniform, nodes * (nodes - 1) // 2 - length // 2 - 1))
        ends[length], ends[length + 1] = one, other
        length += 2
    now.steps += steps
    now.gains += (length - now.length) // 2
    now.nodes, now.length, now.pending, now.stream = nodes, length, pending, stream


@kernel
def scatter_edges(state: Array, ends: Array, links: Array, side: int, n: int, edges: int) -> None:
    """Link uniformly drawn pairs until there are `edges` of them."""
    now = state[0]
    length, stream, work = now.length, now.stream, 0
    while length < 2 * edges and work < WORK_PER_CALL:
        work += 1
        stream, one = draw_below(stream, n)
        stream, other = draw_below(stream, n)
        if link(links, side, one, other):
            ends[length], ends[length + 1] = one, other
            length += 2
    now.length, now.stream = length, stream
    if length == 2 * edges:
        now.nodes = n
