"""Ageing: a node's weight falls exponentially with the arrivals since its own."""

import math

from edgesat.engine._graph import Graph
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Effect, Mechanism
from edgesat.mechanisms.past import Past
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.text import percent


def _in_words(fall: float) -> str:
    halving = math.log(2) / max(fall, 1e-9)
    if halving >= 1:
        return f"the oldest nodes have lost {percent(-math.expm1(-fall))} of their attraction"
    return f"a node's attraction halves while {percent(halving)} of all nodes arrive"


@lean_kernel
def _measure(past: Past, notes: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes)):
        age = past.now.nodes - nodes[row]
        out[row, 0], out[row, 1] = -age / past.now.horizon, -math.log(age)
        out[row, 2], out[row, 3] = -(out[row, 0] ** 2), -((10 * out[row, 0]) ** 6)


AGEING = Mechanism(
    name="ageing",
    rank=3,
    phrase="ageing",
    meaning="nodes attract fewer links as they grow old",
    effect=Effect(unit="fall in log weight over the growth", small=1.0, in_words=_in_words),
    unknowns={
        "ageing": Unknown(Knots(0.4, 2, 5, 18, 250, log=True), chance=0.5, unless=("static",))
    },
    # None may be negative: fitness that favours the old has exactly the law of preference.
    law=Law(
        terms=(
            Term("decay", low=0, high=500),
            Term("power_decay", low=0, high=8),
            Term("squared_decay", low=0, high=1e5),
            Term("cutoff", low=0, high=1e8),
        ),
        measure=_measure,
    ),
)


@part
def log_youth(g: Graph, node: int) -> float:
    """All weights fall at one rate, so each newcomer can start higher instead."""
    return float(g.run.ageing * (node / len(g.node) - 0.5))
