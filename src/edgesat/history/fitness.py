"""What a node's record says of its fitness.

A node has had `hits` draws where one of fitness 1 would expect `exposure`. Its expected
fitness given those two is tabulated, so that a pass through a history can look it up.
"""

import math
from functools import cache

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline

from edgesat.history.terms import TERMS, Rule
from edgesat.network import FloatArray

MOST_COUNTED = 1000.0
EXPOSURE_SCALE = 20.0
HIT_STEP = math.log1p(MOST_COUNTED) / 30
EXPOSURE_STEP = math.log1p(EXPOSURE_SCALE * MOST_COUNTED) / 54
_HITS = np.expm1(HIT_STEP * np.arange(32))
_EXPOSURES = np.expm1(EXPOSURE_STEP * np.arange(56)) / EXPOSURE_SCALE
_VARIANCE_SCALE = 0.002
_NORMAL = np.linspace(-5, 5, 161)
_SKEWS = {"bounded": -1, "heavy": 1}


def standard_log_fitness(normal: FloatArray, skew: float) -> FloatArray:
    """Blend normal quantiles with exponential ones, as `Composed` does."""
    blend = (1 - abs(skew)) * normal + abs(skew) * (-special.log_ndtr(-normal) - 1)
    return np.asarray(-blend if skew < 0 else blend)


def draw_fitness(rule: Rule, count: int, generator: np.random.Generator) -> FloatArray:
    """Draw the fitness of new nodes, with mean 1."""
    skew = sum(sign * rule.get(name, 0) for name, sign in _SKEWS.items())
    fitness, chance = _prior(math.sqrt(rule.get("variance", 0)), skew)
    return generator.choice(fitness, count, p=chance)


def _prior(spread: float, skew: float) -> tuple[FloatArray, FloatArray]:
    chance = special.softmax(-(_NORMAL**2) / 2)
    # The cap keeps the mean of a Pareto law finite.
    fitness = np.exp(np.minimum(spread * standard_log_fitness(_NORMAL, skew), 4 + 2 * spread))
    return fitness / (fitness @ chance), chance


@cache
def _tables(skew: int) -> CubicSpline:
    knots = np.linspace(0, math.log1p(TERMS["variance"].high / _VARIANCE_SCALE), 13)
    tables = []
    for spread in np.sqrt(_VARIANCE_SCALE * np.expm1(knots)):
        fitness, chance = _prior(spread, skew)
        logs = np.log(chance) + _HITS[:, None, None] * np.log(fitness)
        logs = logs - _EXPOSURES[:, None] * fitness
        posterior = np.exp(np.maximum(logs - logs.max(axis=2, keepdims=True), -60))
        tables.append(np.log(posterior @ fitness / posterior.sum(axis=2)))
    return CubicSpline(knots, tables)


def log_fitness_table(rule: Rule) -> FloatArray:
    """The log of expected fitness, by steps of hits and of exposure; empty without fitness."""
    if not rule.get("variance"):
        return np.zeros((0, 0))
    at = math.log1p(rule["variance"] / _VARIANCE_SCALE)
    table = lognormal = _tables(0)(at)
    for name, skew in _SKEWS.items():
        if rule.get(name):
            table = table + rule[name] * (_tables(skew)(at) - lognormal)
    return np.ascontiguousarray(table, dtype=np.float64)


def posterior(rule: Rule, hits: FloatArray, exposure: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each node's expected fitness, and the shape of a gamma law with its variance."""
    from scipy.ndimage import map_coordinates

    table = log_fitness_table(rule)
    if not table.size:
        return np.ones(len(hits)), np.full(len(hits), 1e12)
    exposure = np.maximum(exposure, 0)
    scale = MOST_COUNTED / np.maximum(np.maximum(hits + 1, exposure), MOST_COUNTED)
    column = np.log1p(EXPOSURE_SCALE * scale * exposure) / EXPOSURE_STEP
    now, after_one_more = (
        map_coordinates(table, [np.log1p(scale * count) / HIT_STEP, column], order=1)
        for count in (hits, hits + 1)
    )
    return np.exp(now), 1 / np.maximum(np.expm1(after_one_more - now), 1e-12)
