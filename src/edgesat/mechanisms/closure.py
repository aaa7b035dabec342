"""Closure: the partner is a neighbour's neighbour (Holme and Kim)."""

import math

from edgesat.engine._graph import NOBODY, Graph, any_neighbour, entry, free_neighbour
from edgesat.mechanisms.law import MOST_ROUTES, Law, Term, Way
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past, arc, degree, is_newcomer, neighbour, spaced
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import Array, lean_kernel, part

_USUAL, _BY_LAST, _BY_LATEST, _BY_FIRST, _BY_ANY, _INSIDE, _BY_WEDGE = range(7)
_OF_NEWCOMERS = ("closure_last", "closure_latest", "closure_first", "closure_any")


@lean_kernel
def _route(past: Past, notes: Array, chooser: int, way: int, nodes: Array, weights: Array) -> int:
    """A newcomer goes by its last partner that closed no triangle, and others by any neighbour."""
    count, is_new = min(degree(past, chooser), MOST_ROUTES), is_newcomer(past, chooser)
    if count == 0 or (way != _USUAL and is_new != (way < _INSIDE)):
        return 0
    if is_new and way != _BY_ANY:
        nodes[0], weights[0] = neighbour(past, chooser, 0), 1
        for index in range(1, 1 if way == _BY_FIRST else count):
            if way == _BY_LATEST or arc(past, nodes[0], neighbour(past, chooser, index)) < 0:
                nodes[0] = neighbour(past, chooser, index)
        return 1
    for index in range(count):
        nodes[index] = spaced(past, chooser, index, count)
        weights[index] = degree(past, nodes[index]) - 1 if way == _BY_WEDGE else 1
    return count


@lean_kernel
def _measure(past: Past, notes: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes) if chooser >= 0 else 0):
        shared = past.node[nodes[row]].shared
        out[row, 0], out[row, 1] = math.log(1 + shared), shared > 0


CLOSURE = Mechanism(
    name="closure",
    rank=5,
    phrase="triangle closure",
    meaning="a node links to a neighbour of one of its neighbours",
    effect=share_of_links("links are chosen to close a triangle"),
    unknowns={"closure": Unknown(Knots(0.02, 0.2, 0.4, 0.6, 0.8, 0.96, 1), chance=0.5)},
    law=Law(
        ways=tuple(map(Way, ("closure", *_OF_NEWCOMERS, "pair_closure", "pair_wedge"))),
        # A walk makes the chance linear in the shared neighbours, and nearness makes it steeper.
        terms=(
            Term("shared_neighbours", "pair", low=0, plain_up_to=1.2),
            Term("two_steps", "pair", low=0),
        ),
        route=_route,
        measure=_measure,
    ),
)


@part
def close_triangle(g: Graph, one: int) -> int:
    """Go through the event's last partner that was found otherwise, or else any neighbour."""
    if entry(g, one).degree == 0:
        return NOBODY
    anchor = any_neighbour(g, one) if g.run.anchor == NOBODY else g.run.anchor
    return free_neighbour(g, anchor, one)
