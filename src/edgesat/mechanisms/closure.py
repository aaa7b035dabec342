"""Closure: the partner is a neighbour's neighbour (Holme and Kim)."""

from edgesat.engine._graph import NOBODY, Graph, any_neighbour, entry, free_neighbour
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import part

CLOSURE = Mechanism(
    name="closure",
    rank=5,
    phrase="triangle closure",
    meaning="a node links to a neighbour of one of its neighbours",
    effect=share_of_links("links are chosen to close a triangle"),
    unknowns={"closure": Unknown(Knots(0.02, 0.2, 0.4, 0.6, 0.8, 0.96, 1), chance=0.5)},
)


@part
def close_triangle(g: Graph, one: int) -> int:
    """Go through the event's last partner that was found otherwise, or else any neighbour."""
    if entry(g, one).degree == 0:
        return NOBODY
    anchor = any_neighbour(g, one) if g.run.anchor == NOBODY else g.run.anchor
    return free_neighbour(g, anchor, one)
