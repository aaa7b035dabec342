"""Ageing: a node's weight falls exponentially with the arrivals since its own."""

from edgesat.jit import part
from edgesat.models.composed._graph import Graph
from edgesat.models.family import Knots, Mechanism, Unknown

AGEING = Mechanism(
    name="ageing",
    phrase="ageing",
    meaning="nodes attract fewer links as they grow old",
    unit="fall in log attraction over the whole growth",
    small=1.0,
    unknowns={
        "ageing": Unknown(Knots(0.4, 2, 5, 18, 250, log=True), chance=0.5, unless=("static",))
    },
)


@part
def log_youth(g: Graph, node: int) -> float:
    """All weights fall at one rate, so each newcomer can start higher instead."""
    return float(g.run.ageing * (node / len(g.node) - 0.5))
