"""Locality: the partner is near on a hidden ring or square, or is in the same hidden group.

It is drawn by weight among the free nodes within reach. Where there is none, a newcomer
stretches its reach at once. Any other node loses its turn, and stretches only after many.

In a history, places are learnt from earlier edges. Each node has a direction, which is drawn
towards its neighbours'. A second is pushed away from theirs, and finds groups that link across.
"""

import math

import numpy as np

from edgesat.engine._graph import (
    NOBODY,
    Graph,
    below,
    draw_weighted,
    entry,
    is_free,
    total_weight,
    uniform,
    weight,
)
from edgesat.engine._primitives import draw_normal, draw_word
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past, degree, is_newcomer, spaced
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.network import FloatArray
from edgesat.support.jit import Array, lean_kernel, part

_WITHIN, _AXES = 16, 24
_OWN_PULL = 0.03
"""On each axis, of a node's own random direction. It keeps small groups apart."""
_NEIGHBOURS_HEARD, _RENEWED = 16, 6


@part
def _hear(past: Past, places: Array, node: int) -> None:
    """Set a node's two directions from its neighbours'. The last row holds the sum over nodes."""
    count, heard = min(degree(past, node), _NEIGHBOURS_HEARD), len(places) - 2
    signs = np.int64(draw_word(np.uint64(node))[1])
    for axis in range(_AXES):
        places[heard, axis] = -count * places[-1, axis] / past.now.nodes
    for index in range(count):
        other = spaced(past, node, index, count)
        for axis in range(_AXES):
            places[heard, axis] += places[other, axis]
    for first, end, sign in (0, _WITHIN, 1), (_WITHIN, _AXES, -1):
        square = 1e-12
        for axis in range(first, end):
            own = _OWN_PULL * (2 * (signs >> axis & 1) - 1)
            places[heard, axis] = sign * places[heard, axis] / count + own
            square += places[heard, axis] ** 2
        scale = 1 / math.sqrt(square)
        for axis in range(first, end):
            places[heard, axis] *= scale


@lean_kernel
def _learn(past: Past, places: Array, sender: int, receiver: int) -> None:
    stream = np.uint64(past.now.edges)
    for turn in range(_RENEWED * past.now.is_new):
        stream, word = draw_word(stream)
        node = past.ends[np.int64(word >> np.uint64(1)) % (2 * past.now.edges)]
        node = (max(sender, receiver), min(sender, receiver))[turn] if turn < 2 else node
        _hear(past, places, node)
        for axis in range(_AXES):
            places[-1, axis] += places[-2, axis] - places[node, axis]
            places[node, axis] = places[-2, axis]


@lean_kernel
def _measure(past: Past, places: Array, chooser: int, nodes: Array, out: Array) -> None:
    if chooser < 0 or degree(past, chooser) == 0:
        return
    for row in range(0 if is_newcomer(past, chooser) else len(nodes)):
        out[row, 4] = -abs(chooser - nodes[row]) / past.now.nodes
    if is_newcomer(past, chooser):
        _hear(past, places, chooser)
        chooser = len(places) - 2
    for row in range(len(nodes)):
        near, across = 0.0, 0.0
        for axis in range(_WITHIN):
            near += places[chooser, axis] * places[nodes[row], axis]
        for axis in range(_WITHIN, _AXES):
            across -= places[chooser, axis] * places[nodes[row], axis]
        out[row, 0], out[row, 1], out[row, 2] = near, near**2, max(near, 0) ** 8
        out[row, 3] = across


LOCALITY = Mechanism(
    name="locality",
    rank=7,
    phrase="locality",
    meaning="nodes link within hidden groups, or to nodes near them in a hidden space",
    effect=share_of_links("links are chosen within a hidden group or neighbourhood"),
    unknowns={
        "locality": Unknown(Knots(0.05, 0.45, 0.7, 0.85, 0.95, 0.99, 1, 1), chance=0.5),
        "reach": Unknown(Knots(-0.3, 0, 0, 0.1, 0.3, 0.55, 0.8, 1), off=0.5, needs=("locality",)),
        "plane": Unknown(Knots(1, 1), chance=1 / 3, needs=("locality",)),
        "groups": Unknown(Knots(1, 1), chance=0.5, needs=("locality",), unless=("plane",)),
        "group_spread": Unknown(Knots(0, 0, 0.5, 1.3), needs=("groups",)),
    },
    law=Law(
        terms=(
            Term("nearness", "pair", low=0),
            Term("nearness_bend", "pair", after="nearness"),
            Term("very_near", "pair", after="nearness"),
            Term("across", "pair", low=0, is_nuisance=True),
            Term("cohort", "pair", low=0, is_nuisance=True),
        ),
        measure=_measure,
        learn=_learn,
        notes=_AXES,
    ),
    mimics=("closure", "copying", "reciprocity", "inertia"),
)

GROUPS, RING, PLANE = 0, 1, 2
STRETCH = 1.5
# Beyond this, drawing from all nodes until one is near costs less than listing the near ones.
_WORTH_DRAWING = 20
_LISTED_PER_DRAW = 24
_COVERS_THE_SQUARE = 2 * math.pi


def reach_at(level: FloatArray, nodes: int, mean_degree: float) -> FloatArray:
    """The nodes within reach: the mean degree at level 0, and half of all nodes at level 1."""
    return np.asarray(np.maximum(mean_degree * max(nodes / 2 / mean_degree, 1.5) ** level, 2))


@part
def _cells_across(g: Graph) -> int:
    return int(math.sqrt(len(g.node)))


@part
def _cell(g: Graph, node: int) -> int:
    across = _cells_across(g)
    return int(entry(g, node).y * across) * across + int(entry(g, node).x * across)


@part
def place_nodes(g: Graph) -> None:
    """Give each node its place, and its `span`: the share of all nodes that is within reach.

    On a ring or in groups, `x` is its slot and `y` the middle of its reach.
    """
    n, run = len(g.node), g.run
    if run.dimensions == PLANE:
        for cell in range(n + 2):
            g.cells[cell] = 0
        for node in range(n):
            place = entry(g, node)
            place.x, place.y, place.span = uniform(g), uniform(g), run.reach / n
            g.cells[_cell(g, node) + 2] += 1
        for cell in range(n + 1):
            g.cells[cell + 1] += g.cells[cell]
        for node in range(n):
            cell = _cell(g, node) + 1
            slot, place = g.cells[cell], entry(g, node)
            g.slots[slot], g.places[slot, 0], g.places[slot, 1] = node, place.x, place.y
            g.cells[cell] += 1
        return
    for node in range(n):
        other = below(g, node + 1)
        g.slots[node] = g.slots[other]
        g.slots[other] = node
    first, stop, bound = 0, 0, 0.0
    for slot in range(n):
        place = entry(g, g.slots[slot])
        while run.dimensions == GROUPS and slot >= stop:
            run.stream, normal = draw_normal(run.stream)
            bound += run.reach * math.exp(run.group_spread * (normal - run.group_spread / 2))
            first, stop = slot, int(min(bound + 0.5, n))
        if run.dimensions == GROUPS:
            place.x, place.y, place.span = slot, (first + stop - 1) / 2, (stop - first) / n
        elif run.turns:
            ahead = max(int(run.reach / 2 + uniform(g)), 1)
            place.x, place.y, place.span = slot, (slot + (ahead + 1) / 2) % n, (ahead - 0.5) / n
        else:
            place.x, place.y, place.span = slot, slot, (run.reach + 2 * uniform(g)) / n


@part
def _is_near(g: Graph, one: int, other: int, span: float) -> bool:
    here, there = entry(g, one), entry(g, other)
    if g.run.dimensions == PLANE:
        return bool(math.pi * ((here.x - there.x) ** 2 + (here.y - there.y) ** 2) <= span)
    apart = abs(there.x - here.y)
    return bool(2 * min(apart, len(g.node) - apart) <= span * len(g.node))


@part
def _list_near(g: Graph, one: int, span: float) -> int:
    """Draw among the free nodes within reach, by listing them with their running weight."""
    n, x, y, listed, total = len(g.node), entry(g, one).x, entry(g, one).y, 0, 0.0
    across, on_plane = _cells_across(g), g.run.dimensions == PLANE
    radius = math.sqrt(span / math.pi) if on_plane else span * n / 2
    first_row, last_row, left, right = 0, 0, 0, 0
    if on_plane:
        first_row, left = int(max(y - radius, 0) * across), int(max(x - radius, 0) * across)
        last_row = min(int((y + radius) * across), across - 1)
        right = min(int((x + radius) * across), across - 1)
    for row in range(first_row, last_row + 1):
        if on_plane:
            first = np.int64(g.cells[row * across + left])
            stop = np.int64(g.cells[row * across + right + 1])
        else:
            first = np.int64(math.ceil(y - min(radius, n / 2)))
            stop = min(np.int64(math.floor(y + radius)) + 1, first + n)
        g.run.work += (stop - first) // 32
        if on_plane:
            for slot in range(np.uint64(first), np.uint64(stop)):
                g.members[np.uint64(n + listed)] = g.slots[slot]
                listed += (
                    math.pi * ((x - g.places[slot, 0]) ** 2 + (y - g.places[slot, 1]) ** 2) <= span
                )
        else:
            for turn in range(-n, n + 1, n):  # The range may wrap round either end of the ring.
                for slot in range(max(int(first) - turn, 0), min(int(stop) - turn, n)):
                    g.members[np.uint64(n + listed)] = g.slots[np.uint64(slot)]
                    listed += 1
    for index in range(listed):
        other = g.members[np.uint64(n + index)]
        total += weight(g, other) * is_free(g, one, int(np.int64(other)))
        g.offers[np.uint64(index)] = total
    if total == 0:
        return NOBODY
    goal, passed = uniform(g) * total, 0
    for index in range(listed - 1):
        passed += g.offers[index] < goal
    return int(np.int64(g.members[n + passed]))


@part
def draw_near(g: Graph, one: int, insists: bool) -> int:
    here, n = entry(g, one), len(g.node)
    while total_weight(g) > 0:
        # While the network is small, the same number of nodes takes up more of the space.
        span = here.span * here.stretch * (1 if g.run.dimensions == GROUPS else n / g.run.nodes)
        if here.blocked != g.run.nodes:
            tries = 2 + max(3 / span, min(span, 1) * n / _LISTED_PER_DRAW)
            for _ in range(int(tries) if span * span * n > _WORTH_DRAWING else 0):
                other = draw_weighted(g)
                if _is_near(g, one, other, span) & is_free(g, one, other):
                    return other
            other = _list_near(g, one, span)
            if other != NOBODY:
                return other
            here.blocked = g.run.nodes
        if span > _COVERS_THE_SQUARE:
            break
        here.misses += 1
        if not insists and here.misses < 8 + 4 * g.run.edges / n:
            break
        here.misses, here.blocked, here.stretch = 0, 0, here.stretch * STRETCH
    return NOBODY
