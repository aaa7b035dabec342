"""Preference: a node's weight has the factor degree**a (Barabási and Albert)."""

import math

import numpy as np

from edgesat.engine._graph import Graph, entry, set_weight
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Effect, Mechanism
from edgesat.mechanisms.past import Past, degree
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.text import number


def _in_words(exponent: float) -> str:
    if exponent < 0:
        fewer = number(2**-exponent, 2)
        return f"well-linked nodes are avoided: twice the links bring {fewer} times fewer new ones"
    return f"a node with twice the links attracts {number(2**exponent, 2)} times as many new ones"


@lean_kernel
def _measure(past: Past, received: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes)):
        links = degree(past, nodes[row])
        out[row, 0] = math.log(links)
        out[row, 1], out[row, 2] = out[row, 0] ** 2, 1 / links
        out[row, 3] = math.log(1 + received[nodes[row], 0]) if past.now.directed else 0


@lean_kernel
def _learn(past: Past, received: Array, sender: int, receiver: int) -> None:
    received[receiver, 0] += past.now.is_new or past.now.repeats


PREFERENCE = Mechanism(
    name="preference",
    rank=1,
    phrase="preference by degree",
    meaning="nodes gain links according to the links that they have",
    effect=Effect(unit="exponent of degree", small=0.25, in_words=_in_words),
    unknowns={
        "preference": Unknown(
            Knots(-2.5, -0.2, 0.35, 0.65, 0.9, 1.05, 1.3, 2.2), chance=0.5, unless=("static",)
        )
    },
    law=Law(
        terms=(
            Term("exponent", low=-8, high=8),
            Term("bend", low=-3, high=3, after="exponent"),
            Term("offset", after="exponent"),
            Term("in_degree", low=-8, high=8, needs=("direction",)),
        ),
        measure=_measure,
        learn=_learn,
        notes=1,
    ),
)


@part
def renew_weight(g: Graph, node: int) -> None:
    """Set a node's weight from its degree as it now stands."""
    run, links = g.run, entry(g, node).degree
    while run.powers_known <= links:
        known = run.powers_known
        power = (known + 1.0) ** -run.evenness if run.static else max(known, 1.0) ** run.preference
        g.powers[known], run.powers_known = power, known + 1
    set_weight(g, node, entry(g, node).pull * g.powers[np.uint32(links)])
