"""Likelihood ratios of a power-law tail against three other laws on the same values.

With t = ln(x / x_min), every law has a log density of −a·t − b·g(t), up to a constant.
The power law has b = 0, the lognormal g = t², the truncated power law g = x / x_min,
and the exponential is the last with a = 0. So one quadrature normalises them all.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL

Side = Literal["power_law", "rival", "neither"]

_TERMS_SUMMED = 1000
_LOG_STEP = 0.01
_MOST_STEPS = 200
_NEGLIGIBLE_GAIN = 1e-3


@dataclass(frozen=True, kw_only=True)
class LikelihoodRatio:
    """The power law against one rival. A positive `log_ratio` leans towards the power law.

    `p_value` is from Vuong's test, or from χ² for the truncated power law, which contains
    the power law. `favours` names a side only where it is at most 0.05.
    """

    log_ratio: float
    p_value: float
    favours: Side


def compare_rivals(
    values: FloatArray, counts: FloatArray, *, discrete: bool
) -> dict[str, LikelihoodRatio]:
    """Fit each rival to a tail, given as its distinct values from x_min on and their counts."""
    xmin = float(values[0])
    seen = np.log(values) - math.log(xmin)
    grid, log_weights = _quadrature(xmin, discrete)
    t = np.concatenate((seen, grid))
    shares = counts / counts.sum()

    def log_densities(energy: FloatArray) -> tuple[FloatArray, FloatArray]:
        """At the values seen, and as shares of the grid."""
        terms = log_weights - energy[len(seen) :]
        norm = terms.max() + np.log(np.exp(terms - terms.max()).sum())
        return -energy[: len(seen)] - norm, terms - norm

    def fit(start: list[float], *features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Climb by Newton's steps, as the log-likelihood is concave. The last factor stays > 0."""
        at, rows = np.array(start), np.array(features)
        own, on_grid = log_densities(at @ rows)
        for _ in range(_MOST_STEPS):
            held = on_grid > -700
            # Each feature has mean 1 in the data, so these are the law's gaps from the data.
            weights, gaps = np.exp(on_grid[held]), rows[:, len(seen) :][:, held] - 1
            gradient = gaps @ weights
            centred = (gaps - gradient[:, None]) * np.sqrt(weights)
            curvature = centred @ centred.T
            step = np.linalg.pinv(curvature) @ gradient
            if step[-1] < (floor := -0.9 * at[-1]):  # Take the best step that stops there.
                step[:-1] = (gradient[:-1] - curvature[:-1, -1] * floor) / curvature[0, 0]
                step[-1] = floor
            if step @ gradient * counts.sum() < _NEGLIGIBLE_GAIN / 100:
                break
            while shares @ ((trial := log_densities((at + step) @ rows))[0] - own) < 0:
                step /= 2
            at, (own, on_grid) = at + step, trial
        return at, own

    def in_own_units(feature: FloatArray) -> FloatArray:
        return np.asarray(np.minimum(feature / (shares @ feature[: len(seen)]), 1e100))

    with np.errstate(over="ignore"):
        slope, bend = in_own_units(t), in_own_units(t**2)
        cutoff = in_own_units(np.expm1(np.minimum(t, 600)))
    (a,), power_law = fit([1 + shares @ seen], slope)
    near = [0.9 * a, 0.1]
    return {
        "lognormal": _test(power_law - fit(near, slope, bend)[1], counts, nested=False),
        "exponential": _test(power_law - fit([1], cutoff)[1], counts, nested=False),
        "truncated_power_law": _test(power_law - fit(near, slope, cutoff)[1], counts, nested=True),
    }


def _quadrature(xmin: float, discrete: bool) -> tuple[FloatArray, FloatArray]:
    """Return points t and log weights that sum, or integrate, a density over x from `xmin` on."""
    summed = np.log1p(np.arange(_TERMS_SUMMED if discrete else 0) / xmin)
    begin = math.log1p((_TERMS_SUMMED - 0.5) / xmin) if discrete else 0.0
    # Even steps in ln(t − begin) resolve both a steep law and one that takes 400 decades to fall.
    steps = np.arange(-25, 7, _LOG_STEP)
    t = begin + np.exp(steps)
    log_weights = math.log(_LOG_STEP) + math.log(xmin) + steps + t
    return np.append(summed, t), np.append(np.zeros(len(summed)), log_weights)


def _test(gaps: FloatArray, counts: FloatArray, *, nested: bool) -> LikelihoodRatio:
    log_ratio = float(counts @ gaps)
    if abs(log_ratio) < _NEGLIGIBLE_GAIN:  # The rival's best fit is the power law itself.
        return LikelihoodRatio(log_ratio=0.0, p_value=1.0, favours="neither")
    if nested:
        p_value = float(special.chdtrc(1, max(-2 * log_ratio, 0)))
    else:
        spread = math.sqrt(2 * counts @ (gaps - log_ratio / counts.sum()) ** 2)
        p_value = math.erfc(abs(log_ratio) / spread) if spread else 0.0
    side: Side = "neither" if p_value > LEVEL else "power_law" if log_ratio > 0 else "rival"
    return LikelihoodRatio(log_ratio=log_ratio, p_value=p_value, favours=side)
