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
from edgesat.mechanisms.law import ANYONE, BROUGHT, MOST_ROUTES, Law, Way
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past, arc, degree, is_newcomer, neighbour, spaced
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import Array, lean_kernel, part

_USUAL, _AFRESH, _OWN_LINKS, _INSIDE = range(4)
_WAYS = Way("copying"), Way("copying_afresh"), Way("copying_own", BROUGHT), Way("pair_copying")
_TELLING_PARTNERS = 4


@lean_kernel
def _route(past: Past, notes: Array, chooser: int, way: int, nodes: Array, weights: Array) -> int:
    """Weigh a newcomer's templates by its earlier partners. Others' are two steps away."""
    links, listed = degree(past, chooser), 0
    if not is_newcomer(past, chooser):
        near = min(links, int(math.sqrt(MOST_ROUTES))) if way in (_USUAL, _INSIDE) else 0
        for index in range(near):
            through = spaced(past, chooser, index, near)
            count = min(degree(past, through), MOST_ROUTES // near)
            for place in range(count):
                nodes[listed], weights[listed] = spaced(past, through, place, count), 1 / count
                listed += 1
        return listed
    if way == _INSIDE:
        return 0
    first = links if way == _AFRESH else max(links - _TELLING_PARTNERS, 0)
    # By the presumed rule, the odds that each of them was copied from a template of one link.
    odds, now = weights[-_TELLING_PARTNERS:], past.now
    for index in range(first, links):
        partner, by_closure = neighbour(past, chooser, index), 0.0
        for other in range(index):
            through = neighbour(past, chooser, other)
            by_closure = max(by_closure, (arc(past, partner, through) >= 0) / degree(past, through))
        size = degree(past, partner) * now.nodes / (2 * now.edges)
        by_terms = (
            max(1 - now.copied - now.closed * (index > 0), 0.02) * size**now.power / now.nodes
        )
        odds[index - first] = now.copied / (by_terms + now.closed * by_closure)
    for index in range(first, links):
        partner = neighbour(past, chooser, index)
        count = min(degree(past, partner), (MOST_ROUTES - len(odds) - 1) // (links - first))
        for place in range(count):
            template, fit = spaced(past, partner, place, count), 1.0
            each = past.node[template]
            offered = each.brought if way == _OWN_LINKS else each.degree
            for other in range(first, links):
                edge = arc(past, template, neighbour(past, chooser, other)) // 2
                if edge >= 0 and (way != _OWN_LINKS or edge < each.born_by):
                    # One that an earlier partner leads to has been listed already.
                    fit *= (other >= index) * (1 + odds[other - first] / max(offered, 1))
                    offered -= 1
            if fit > 1:
                nodes[listed], weights[listed] = template, (fit - 1) * degree(past, partner) / count
                listed += 1
    nodes[listed], weights[listed] = ANYONE, past.now.nodes
    return listed + 1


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
    law=Law(ways=_WAYS, route=_route),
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
