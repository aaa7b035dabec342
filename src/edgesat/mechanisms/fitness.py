"""Fitness: a node's weight has a random factor, fixed for life (Bianconi and Barabási)."""

import math

from edgesat.engine._graph import Graph
from edgesat.engine._primitives import draw_normal
from edgesat.mechanisms.mechanism import Effect, Mechanism
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import part
from edgesat.support.text import number


def _in_words(spread: float) -> str:
    return f"attractiveness varies {number(math.exp(spread), 2)}-fold (one standard deviation)"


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
)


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
