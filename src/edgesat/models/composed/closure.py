"""Closure: the partner is a neighbour's neighbour (Holme and Kim)."""

from edgesat.jit import part
from edgesat.models.composed._graph import NOBODY, Graph, any_neighbour, entry, free_neighbour
from edgesat.models.family import Knots, Mechanism, Unknown

CLOSURE = Mechanism(
    name="closure",
    phrase="triangle closure",
    meaning="a node links to a neighbour of one of its neighbours",
    unit="share of links",
    small=0.1,
    unknowns={"closure": Unknown(Knots(0.02, 0.2, 0.4, 0.6, 0.8, 0.96, 1), chance=0.5)},
)


@part
def close_triangle(g: Graph, one: int) -> int:
    """Go through the event's last partner that was found otherwise, or else any neighbour."""
    if entry(g, one).degree == 0:
        return NOBODY
    anchor = any_neighbour(g, one) if g.run.anchor == NOBODY else g.run.anchor
    return free_neighbour(g, anchor, one)
