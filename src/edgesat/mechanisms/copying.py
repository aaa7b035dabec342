"""Copying: the partner is a neighbour of a node like oneself (duplication and divergence)."""

import math

from edgesat.engine._graph import (
    NOBODY,
    Graph,
    any_neighbour,
    below,
    entry,
    free_neighbour,
    happens,
    uniform,
)
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import part

COPYING = Mechanism(
    name="copying",
    rank=6,
    phrase="copying",
    meaning="a node takes over the partners of a node like itself",
    effect=share_of_links("links are copied from a similar node"),
    unknowns={
        "copying": Unknown(Knots(0.02, 0.25, 0.5, 0.75, 0.95, 1, 1), chance=0.5),
        "inheritance": Unknown(Knots(0, 0, 0.6, 1, 1), needs=("copying",), unless=("static",)),
    },
)

TEMPLATES = 3
"""So many templates are tried for one link."""


@part
def choose_template(g: Graph, links: float) -> float:
    """Give a newcomer a uniform template, and return the edges that it then brings.

    A true duplicate keeps each of its template's links with one chance, which is set to give
    about `links` on average, and starts again if it keeps none.
    """
    g.run.template = below(g, g.run.nodes)
    if links <= 1 or not happens(g, g.run.inheritance):
        return links
    chance = max(links - math.exp(0.6 * (1 - links)), 0.05) * g.run.nodes / (2 * g.run.made)
    while True:
        kept = 0.0
        for _ in range(entry(g, g.run.template).degree):
            kept += uniform(g) < chance
        if kept:
            return kept
        g.run.template = below(g, g.run.nodes)


@part
def copy_link(g: Graph, one: int) -> int:
    """Copy from the template. Once it has nothing left, the next is two steps away."""
    for _ in range(TEMPLATES):
        if g.run.template == NOBODY:
            if entry(g, one).degree == 0:
                return NOBODY
            g.run.template = any_neighbour(g, any_neighbour(g, one))
        other = free_neighbour(g, g.run.template, one)
        if other != NOBODY:
            return other
        g.run.template = NOBODY
    return NOBODY
