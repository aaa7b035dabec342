"""Inside edges: both ends exist already, and an attempt on a linked pair is lost."""

import numpy as np

from edgesat.engine._graph import NOBODY, Graph, below, draw_weighted, is_free
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.network import FloatArray
from edgesat.support.jit import part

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
