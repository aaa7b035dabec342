"""The size of a mechanism's effect in a fitted rule."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from edgesat.history.likelihood import Fit, Likelihood
from edgesat.history.rule import CHOOSER, OF_NEWCOMER, PARTNER, SHAPE, Rule
from edgesat.mechanisms.fitness import log_spread
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL, Estimate

Z = float(special.ndtri(1 - LEVEL / 2))
_DECIMALS = 4
_VAGUE = 8
"""An interval that is wider than so many small sizes determines nothing."""


@dataclass(frozen=True)
class Size:
    """An effect, and the chance that it is above its `small` size.

    `of_choosers` is true where it is sizeable only in who chooses, and not in who is chosen.
    """

    effect: Estimate
    sizeable: float
    small: float
    of_choosers: bool = False


def size_of(mechanism: Mechanism, fit: Fit, likelihood: Likelihood) -> Size:
    owned = likelihood.menu.owned(fit.rule, mechanism.name)
    small, usual = mechanism.effect.small, likelihood.menu.usual[mechanism.name]
    if likelihood.menu.coefficients[usual].extras:
        square, error = _squared_spread(fit, likelihood)
        on_squares = _size(square, error, small**2, 0)
        ends = np.sqrt([square, on_squares.effect.low, on_squares.effect.high]).tolist()
        if square > 4 * error:
            return _size(ends[0], error / (2 * ends[0]), small, 0)
        return replace(on_squares, effect=_estimate(ends, small), small=small)
    if mechanism.effect.is_share:
        return _size(*_share(owned, fit, likelihood), small, 0, 1)
    least = min(likelihood.menu.coefficients[usual].low, 0)
    partners, choosers = (
        _size(*_linear(slopes, fit), small, -np.inf if least else 0)
        for slopes in _equivalent_slopes(owned, usual, fit, likelihood)
    )
    is_larger = choosers.sizeable > 0.5 > partners.sizeable
    return replace(choosers, of_choosers=True) if is_larger else partners


def _estimate(ends: list[float], small: float) -> Estimate:
    value, low, high = (round(each, _DECIMALS) + 0.0 for each in ends)
    is_narrow = high - low < max(_VAGUE * small, abs(value))
    return Estimate(estimate=value, low=low, high=high, determined=bool(is_narrow))


def _size(value: float, error: float, small: float, least: float, most: float = np.inf) -> Size:
    ends = np.clip(value + Z * error * np.array([0, -1, 1]), least, most).tolist()
    beyond = special.ndtr((np.array([value, -value]) - small) / max(error, 1e-9))
    return Size(_estimate(ends, small), float(beyond[0] + beyond[1] * (least < 0)), small)


def _linear(slopes: FloatArray, fit: Fit) -> tuple[float, float]:
    return float(slopes @ fit.values), math.sqrt(max(float(slopes @ fit.covariance @ slopes), 0))


def _squared_spread(fit: Fit, likelihood: Likelihood) -> tuple[float, float]:
    def square(rule: Rule) -> float:
        extras = likelihood.menu.weights(rule).extras
        return log_spread(max(extras[:SHAPE]), extras[SHAPE]) ** 2

    nudged = [square(fit.rule | {name: value + 1e-4}) for name, value in fit.rule.items()]
    return square(fit.rule), _linear((np.array(nudged) - square(fit.rule)) / 1e-4, fit)[1]


def _equivalent_slopes(
    owned: list[str], usual: str, fit: Fit, likelihood: Likelihood
) -> FloatArray:
    """For partners and choosers, what each coefficient is worth in units of the usual term."""
    table, offered = likelihood.table, likelihood.menu.coefficients
    rows = table.sheets.pick_rows
    # A pick is contrasted with the alternative just before it.
    weights = fit.pick_weights * (np.diff(rows, prepend=-1) > 1)

    def contrast(name: str) -> FloatArray:
        column = table.rows.terms[:, offered[name].column]
        return np.asarray(column[rows] - column[rows - 1], float)

    slopes, base = np.zeros((2, len(fit.rule))), contrast(usual)
    for row, roles in zip(slopes, ((PARTNER, OF_NEWCOMER), (CHOOSER,)), strict=True):
        weighed = weights * base * np.isin(table.roles, roles)
        for name in owned:
            each, at = offered[name], [*fit.rule].index(name)
            if weighed @ base > 0 and each.column is not None:
                row[at] = (
                    weighed * np.isin(table.roles, each.roles) @ contrast(name) / (weighed @ base)
                )
            row[at] = 1 if name == usual else row[at]
    return slopes


def _share(owned: list[str], fit: Fit, likelihood: Likelihood) -> tuple[float, float]:
    """The share of the links that could, that went by a mechanism's ways to a partner.

    Where it also has terms, it is the share of choices that would have gone elsewhere without it.
    """
    table, offered = likelihood.table, likelihood.menu.coefficients
    ways = [name for name in owned if offered[name].way is not None and offered[name].is_of_pairs]
    source = offered[owned[0]].source
    every = [
        x.way
        for x in offered.values()
        if x.source == source and x.way is not None and x.is_of_pairs
    ]
    could = fit.pick_weights @ table.way_chances[:, every, 1].max(axis=1, initial=0) + 1e-9
    slopes = np.zeros(len(fit.rule))
    for name in ways:
        found = fit.pick_weights @ table.way_chances[:, offered[name].way, 1]
        slopes[[*fit.rule].index(name)] = found / could
    by_ways = _linear(slopes, fit)
    if len(ways) == len(owned):
        return by_ways
    without = likelihood.of(fit.rule | dict.fromkeys(owned, 0.0)).pick_chances

    def moved(chances: FloatArray) -> float:
        shares = np.maximum(1 - without / np.maximum(chances, 1e-300), 0) * fit.pick_weights
        sides = np.minimum(table.roles, PARTNER)
        counts = np.maximum(np.bincount(sides, fit.pick_weights), likelihood.choices / 2)
        return float(np.max(np.bincount(sides, shares) / counts))

    share, z = moved(fit.pick_chances), math.sqrt(2 * fit.gain_of(owned))
    if z > 1:
        return max(by_ways, (share, share / z))
    at = [*fit.rule].index(owned[0])
    error = math.sqrt(fit.covariance[at, at])
    if fit.ridge[at] * error**2 > 0.1:  # The data say nothing of it.
        return share, 1.0
    return share, moved(likelihood.of(fit.rule | {owned[0]: error}).pick_chances)
