"""The static rival: no growth. All nodes are there from the start, as in Chung and Lu's model.

With `turns`, the nodes choose in turn instead of being drawn, and on a ring they look only
ahead. That is the model of Watts and Strogatz.
"""

from edgesat.engine._graph import Graph, entry
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import part

STATIC = {
    "static": Unknown(Knots(1, 1), chance=0.3),
    "evenness": Unknown(Knots(0.03, 0.3, 3, 25, log=True), chance=0.5, needs=("static",)),
    "turns": Unknown(Knots(1, 1), chance=0.3, needs=("static",)),
}


@part
def next_isolated(g: Graph) -> int:
    """The last edges go to the nodes that have none, since only linked nodes are compared."""
    while entry(g, g.run.next_isolated).degree:
        g.run.next_isolated += 1
    g.run.next_isolated += 1
    return int(g.run.next_isolated - 1)
