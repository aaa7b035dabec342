"""The paper's rule, as three kernels that sample one law.

`ends` holds both ends of every edge, so a uniform position in it is a draw in
proportion to degree. Each kernel goes on from `state`, and returns when the network
is whole, when `ends` is nearly full, or after a bounded amount of work.
"""

import numpy as np

from edgesat.engine._primitives import (
    ONE,
    TWO,
    WORK_PER_CALL,
    attempt_scale,
    draw_attempts,
    draw_below,
    home_slot,
    link,
    pair_key,
    prefetch,
    set_bit,
)
from edgesat.engine.workspace import count_ends
from edgesat.support.jit import Array, Word, kernel, part

LOOKAHEAD = 64
"""How many links are drawn before they are made. `ends` needs this much spare room."""


@part
def _confirm(stream: Word, position: Word, length: Word) -> tuple[Word, Word]:
    """Make a position that was drawn early, under an upper bound, uniform under `length`."""
    if position >= length:
        return draw_below(stream, length)
    return stream, position


@kernel
def grow_with_matrix(
    state: Array, ends: Array, links: Array, side: int, n: int, m: int, p: float
) -> None:
    """Grow a network whose links fit in a bit matrix."""
    now = state[0]
    nodes, length, pending, stream = now.nodes, np.uint64(now.length), now.pending, now.stream
    scale, room, steps = attempt_scale(p), np.uint64(len(ends) - 2 * (LOOKAHEAD + m)), 0
    while nodes < n and length <= room and steps < WORK_PER_CALL:
        if pending < 0:
            stream, pending = draw_attempts(stream, scale)
        attempts = min(pending, LOOKAHEAD)
        # Under a fixed bound, no draw has to wait for the outcome of the attempt before it.
        bound = length + np.uint64(2 * attempts)
        for _ in range(attempts):
            stream, first = draw_below(stream, bound)
            stream, second = draw_below(stream, bound)
            if max(first, second) >= length:
                stream, first = _confirm(stream, first, length)
                stream, second = _confirm(stream, second, length)
            one, other = ends[first], ends[second]
            # Half of all attempts may be lost, so write always, and keep it without a branch.
            ends[length], ends[length + ONE] = one, other
            length += TWO * (set_bit(links, side, one, other) & np.uint64(one != other))
        pending -= attempts
        steps += attempts
        if pending == 0:
            before = length
            while length < before + np.uint64(2 * m):
                stream, position = draw_below(stream, before)
                target = ends[position]
                ends[length], ends[length + ONE] = nodes, target
                length += TWO * set_bit(links, side, target, nodes)
            nodes, pending, steps = nodes + 1, -1, steps + m
    _record(now, nodes, length, pending, stream, steps - (m - 1) * (nodes - now.nodes), m)


@kernel
def grow_with_table(
    state: Array, ends: Array, links: Array, side: int, n: int, m: int, p: float
) -> None:
    """Grow a network too large for the cache, with memory reads overlapped in a pipeline.

    The order of newcomers and attempts does not depend on the graph. So each link is
    planned `LOOKAHEAD` turns early, has its table slot fetched halfway, and is then made.
    """
    now = state[0]
    nodes, length, pending, stream = now.nodes, np.uint64(now.length), now.pending, now.stream
    scale, room = attempt_scale(p), np.uint64(len(ends) - 2 * (LOOKAHEAD + m + 1))
    # The plan: two positions a turn, and its newcomer: 0 for an inside attempt, -1 for no plan.
    firsts, seconds = np.zeros(LOOKAHEAD, np.uint64), np.zeros(LOOKAHEAD, np.uint64)
    newcomers = np.full(LOOKAHEAD, -1, np.int32)
    steps, turn, idle, owed, joining, before = 0, 0, 0, 0, 0, length
    while idle < LOOKAHEAD:
        due = np.uint64(turn & (LOOKAHEAD - 1))
        halfway = np.uint64((turn + LOOKAHEAD // 2) & (LOOKAHEAD - 1))
        turn += 1

        newcomer = newcomers[due]
        if newcomer == 0:
            stream, first = _confirm(stream, firsts[due], length)
            stream, second = _confirm(stream, seconds[due], length)
            ends[length], ends[length + ONE] = one, other = ends[first], ends[second]
            length += TWO * np.uint64(link(links, 0, one, other))
        elif newcomer > 0:
            if newcomer != joining:
                joining, before = newcomer, length
            stream, position = _confirm(stream, seconds[due], before)
            while not link(links, 0, newcomer, ends[position]):
                stream, position = draw_below(stream, before)
            ends[length], ends[length + ONE] = newcomer, ends[position]
            length += TWO

        newcomer = newcomers[halfway]
        one = newcomer if newcomer > 0 else ends[firsts[halfway]]
        prefetch(links, home_slot(links, pair_key(one, ends[seconds[halfway]])))

        if owed == 0 and (idle > 0 or nodes == n or length > room or turn > WORK_PER_CALL):
            newcomers[due] = -1
            idle += 1
            continue
        bound = min(length + np.uint64(2 * LOOKAHEAD), np.uint64(len(ends)))
        stream, seconds[due] = draw_below(stream, bound)
        prefetch(ends, seconds[due])
        if owed == 0:
            steps += 1
            if pending < 0:
                stream, pending = draw_attempts(stream, scale)
            pending -= 1
            if pending >= 0:
                newcomers[due] = 0
                stream, firsts[due] = draw_below(stream, bound)
                prefetch(ends, firsts[due])
                continue
            nodes, owed = nodes + 1, m
        newcomers[due] = nodes - 1
        owed -= 1
    _record(now, nodes, length, pending, stream, steps, m)


@kernel
def grow_without_inside_edges(
    state: Array, ends: Array, links: Array, side: int, n: int, m: int, p: float
) -> None:
    """Grow at p = 1 and small m, where a glance at the newcomer's links finds any repeat."""
    now = state[0]
    first_node, length, stream = now.nodes, np.uint64(now.length), now.stream
    last_node = min(n, first_node + WORK_PER_CALL // m)
    lead = np.uint64(2 * m * (LOOKAHEAD // m))
    # A copy of the stream runs ahead to prefetch. Repeats use another, so the two stay in step.
    stream, spare = draw_below(stream, ~np.uint64(0))
    scout = stream
    for _ in range(lead // TWO):
        scout, _position = draw_below(scout, length)
    for node in range(first_node, last_node):
        before = length
        for _ in range(m):
            scout, position = draw_below(scout, before + lead)
            prefetch(ends, position)
            stream, position = draw_below(stream, before)
            target, earlier = ends[position], before + ONE
            while earlier < length:
                if ends[earlier] == target:
                    spare, position = draw_below(spare, before)
                    target, earlier = ends[position], before + ONE
                else:
                    earlier += TWO
            ends[length], ends[length + ONE] = node, target
            length += TWO
    _record(now, last_node, length, -1, stream, last_node - first_node, m)


@part
def _record(
    now: Array, nodes: int, length: Word, pending: int, stream: Word, steps: int, m: int
) -> None:
    now.gains += (np.int64(length) - now.length) // 2 - (m - 1) * (nodes - now.nodes)
    now.steps += steps
    now.nodes, now.length, now.pending, now.stream = nodes, length, pending, stream


@kernel
def grow_many_with_matrix(
    states: Array, ends: Array, links: Array, m: int, p: float, degrees: Array
) -> None:
    """Grow a network from each state without returning to Python, and keep only their degrees.

    `ends` and `links` hold the start, and `ends` has room for every pair.
    """
    n, scratch = degrees.shape[1], np.empty_like(links)
    for row in range(len(states)):
        for word in range(len(links)):
            scratch[word] = links[word]
        while states[row].nodes < n:
            grow_with_matrix(states[row:], ends, scratch, n, n, m, p)
        count_ends(ends[: states[row].length], degrees[row])
