"""Fitness: a node's weight has a random factor, fixed for life (Bianconi and Barabási).

In a history it is hidden. A node's weight then has its expected fitness, given that it has had
so many `hits` where one of fitness 1 would expect its `exposure`.
"""

import math
from typing import Any

import scipy

from edgesat.engine._graph import Graph
from edgesat.engine._primitives import draw_normal
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Effect, Mechanism
from edgesat.mechanisms.past import Past
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.text import number

_LARGEST_LOG, _SETTLED, _MOST_STEPS, _FIRST_NODES = 12.0, 0.05, 12, 5


def _in_words(spread: float) -> str:
    return f"nodes typically differ {number(math.exp(spread), 2)}-fold in attractiveness"


@lean_kernel
def _measure(past: Past, notes: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes)):
        out[row, 0] = 1 / math.sqrt(nodes[row] + _FIRST_NODES)
        out[row, 1] = math.log(past.node[nodes[row]].brought)
        out[row, 2] = math.log(past.node[nodes[row]].contacts / past.node[nodes[row]].degree)


FITNESS = Mechanism(
    name="fitness",
    rank=2,
    phrase="differences in fitness",
    meaning="some nodes are more attractive than others, for life",
    effect=Effect(unit="standard deviation of log fitness", small=0.3, in_words=_in_words),
    unknowns={
        "fitness": Unknown(Knots(0.05, 0.4, 0.7, 1.0, 1.5, 3.0), chance=0.5),
        "fitness_skew": Unknown(Knots(-1, -1, -0.4, 0, 0.4, 1, 1), needs=("fitness",)),
    },
    # The likelihood reads the hidden by name. A `shape` of 0 is lognormal, and 1 is gamma.
    law=Law(
        terms=(
            Term("variance", "hidden", low=0, high=9),
            Term("variance_of_choosers", "hidden", low=0, high=9),
            Term("variance_of_partners", "hidden", low=0, high=9),
            Term("shape", "hidden", low=-0.3, high=3, after="variance", spread=0.6),
            Term("roles_apart", "hidden", low=0, high=1, after="variance"),
            # The first nodes are measured against each other alone, so share one error of scale.
            Term("founders", after="variance", spread=1.0),
            # The links that a node brought may tell of its fitness, and would pass for preference.
            Term("brought", low=0, after="variance"),
            # Repeats tell how busy a node is for life, which would pass for being lately so.
            Term("repeats_per_link", needs=("repeats",), is_nuisance=True),
        ),
        measure=_measure,
    ),
)


def log_spread(variance: float, shape: float) -> float:
    """The standard deviation of log fitness, where a power of fitness has a gamma law."""
    scale = max(variance * shape**2, 1e-9)
    return math.sqrt(max(variance, 0) * scipy.special.polygamma(1, 1 / scale) / scale)


@part
def expect(
    own: Any, log: float, hits: float, exposure: float, variance: float, shape: float
) -> float:
    """Return the log of expected fitness f, by Newton's method from its last `log`.

    It solves (f**shape − 1) / shape = variance × (hits − exposure × f − a shift from mode to
    mean), which is exact for a gamma law. The record `own` takes f, and the log's slopes.
    """
    f, lean = own.fitness, (1 - shape) / 2
    for _ in range(_MOST_STEPS):
        power = math.exp(shape * log) if shape else 1.0
        warped, spent = (power - 1) / shape if shape else log, variance * exposure * f
        prior = 1 / (spent + power)
        bend = lean * spent * power * prior**2
        ease = 1 / (power + spent + variance * 2 * lean * bend)
        excess = hits - exposure * f - lean * spent * prior
        step = (variance * excess - warped) * ease
        log += max(min(step, 1.0, _LARGEST_LOG - log), -1.0)
        f = math.exp(log)
        if abs(step) < _SETTLED:
            break
    by_shape = (log * power - warped) / shape if abs(shape) > 1e-3 else log**2 / 2
    own.fitness, own.by_hits, own.by_variance = f, variance * ease, (excess - bend) * ease
    own.by_exposure = -own.by_hits * f * (1 + lean * variance * power * prior**2)
    own.by_shape = (variance * (spent * prior / 2 + bend * log) - by_shape) * ease
    return log


@part
def log_fitness(g: Graph) -> float:
    """Blend a normal quantile with an exponential one, each of mean 0 and deviation 1."""
    if g.run.fitness == 0:
        return 0.0
    g.run.stream, normal = draw_normal(g.run.stream)
    skew, blend = abs(g.run.fitness_skew), normal
    if skew:
        exponential = -math.log(math.erfc(normal / math.sqrt(2)) / 2) - 1
        blend = (1 - skew) * normal + skew * exponential
    return float(g.run.fitness * (-blend if g.run.fitness_skew < 0 else blend))
