"""Copying: the partner is a neighbour of a node like oneself (duplication and divergence)."""

from edgesat.jit import part
from edgesat.models.composed._graph import (
    NOBODY,
    Graph,
    any_neighbour,
    below,
    entry,
    free_neighbour,
)
from edgesat.models.family import Knots, Mechanism, Unknown

COPYING = Mechanism(
    name="copying",
    phrase="copying",
    meaning="a node takes over the partners of a node like itself",
    unit="share of links",
    small=0.1,
    unknowns={"copying": Unknown(Knots(0.02, 0.25, 0.5, 0.75, 0.95, 1, 1), chance=0.5)},
)

TEMPLATES = 3
"""So many templates are tried for one link."""


@part
def choose_template(g: Graph, links: int) -> None:
    """Give a newcomer a uniform template, with enough links if a short search finds one."""
    g.run.template = below(g, g.run.nodes)
    for _ in range(4 * links):
        if entry(g, g.run.template).degree >= links:
            return
        other = below(g, g.run.nodes)
        if entry(g, other).degree > entry(g, g.run.template).degree:
            g.run.template = other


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
