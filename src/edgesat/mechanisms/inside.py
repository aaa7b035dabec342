"""Inside edges: both ends exist already, and an attempt on a linked pair is lost."""

import math
from functools import partial

import numpy as np

from edgesat.engine._graph import NOBODY, Graph, below, draw_weighted, is_free
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past, degree, spaced
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.network import FloatArray
from edgesat.support.jit import Array, lean_kernel, part

_NEIGHBOURS_SUMMED = 24
_LEAST_FREE = 0.01
_free = partial(Term, of="chooser", low=0, high=3, needs=("first_links",), is_nuisance=True)


@lean_kernel
def _measure(past: Past, log_free: Array, chooser: int, nodes: Array, out: Array) -> None:
    """Where attempts are lost, a node is seen to choose less as its free partners run out."""
    for row in range(len(nodes) if chooser < 0 else 0):
        out[row, 0] = log_free[nodes[row], 0]
        taken = (degree(past, nodes[row]) + 1) / past.now.nodes
        out[row, 1] = math.log(max(1 - taken, _LEAST_FREE))


@lean_kernel
def _learn(past: Past, log_free: Array, sender: int, receiver: int) -> None:
    """Note the paper's 1 − F of both ends: the share of all degree that is still free for them."""
    for side in range(2 * past.now.is_new):
        node = receiver if side else sender
        count, around = min(degree(past, node), _NEIGHBOURS_SUMMED), 0
        for index in range(count):
            around += degree(past, spaced(past, node, index, count))
        blocked = degree(past, node) * (1 + around / count) / (2 * past.now.edges)
        log_free[node, 0] = math.log(max(1 - blocked, _LEAST_FREE))


INSIDE = Mechanism(
    name="inside",
    rank=4,
    phrase="inside edges",
    meaning="links also form between nodes that are already there",
    effect=share_of_links("links join two nodes that were already there"),
    unknowns={
        "inside": Unknown(Knots(0.03, 1.1), chance=0.5, unless=("static",)),
        "pace": Unknown(Knots(0.5, 1, 1.3, 2, 10, log=True), off=1, needs=("inside",)),
    },
    law=Law(
        # Unless the first is always allowed for, the exponent comes out too low.
        terms=(_free("free_by_degree", after="exponent", spread=2.0), _free("free_by_number")),
        measure=_measure,
        learn=_learn,
        notes=1,
    ),
)

PATIENCE = 16
"""After this many lost attempts in a row, one end is drawn uniformly; after twice, both."""


def share_at(level: FloatArray, edges_per_node: float) -> FloatArray:
    """The share of inside edges that leaves a newcomer ``edges_per_node ** (1 - level)`` links."""
    return np.asarray(1 - max(edges_per_node, 1.15) ** -level)


@part
def schedule(g: Graph) -> None:
    """Set how many inside edges are due by now: all of them, before the last arrival."""
    if g.run.inside_goal:
        progress = min(g.run.nodes / max(g.run.last_arrival, 1), 1.0)
        g.run.inside_due = int(g.run.inside_goal * progress**g.run.pace + 0.5)


@part
def first_end(g: Graph, lost: int) -> int:
    return draw_weighted(g) if lost < 2 * PATIENCE else below(g, g.run.nodes)


@part
def second_end(g: Graph, one: int, lost: int) -> int:
    other = draw_weighted(g) if lost < PATIENCE else below(g, g.run.nodes)
    return other if is_free(g, one, other) else NOBODY
