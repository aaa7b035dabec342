"""Likelihood ratios of a power-law tail against three other laws on the same values.

With t = ln(x / x_min), every law has a log density of −a·t − b·g(t), up to a constant.
The power law has b = 0, the lognormal g = t², the truncated power law g = x / x_min,
and the exponential is the last with a = 0. So one quadrature normalises them all.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import optimize, special

from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL

_TERMS_SUMMED = 1000
_LOG_STEP = 0.01
_NEGLIGIBLE_GAIN = 1e-3


@dataclass(frozen=True, kw_only=True)
class LikelihoodRatio:
    """The power law against one rival. A positive `log_ratio` leans towards the power law.

    `p_value` is from Vuong's test, or from χ² for the truncated power law, which contains
    the power law. `favours` names a side only where it is at most 0.05.
    """

    log_ratio: float
    p_value: float
    favours: Literal["power_law", "rival", "neither"]


def compare_rivals(
    values: FloatArray, counts: FloatArray, *, discrete: bool
) -> dict[str, LikelihoodRatio]:
    """Fit each rival to a tail, given as its distinct values from x_min on and their counts."""
    xmin = float(values[0])
    seen = np.log(values) - math.log(xmin)
    grid, log_weights = _quadrature(xmin, discrete)
    t = np.concatenate((seen, grid))
    shares = counts / counts.sum()

    def log_density(energy: FloatArray) -> FloatArray:
        terms = log_weights - energy[len(seen) :]
        peak = terms.max()
        return np.asarray(-energy[: len(seen)] - peak - np.log(np.exp(terms - peak).sum()))

    def misfit(energy: FloatArray) -> float:
        return -float(shares @ log_density(energy))

    def in_own_units(feature: FloatArray) -> FloatArray:
        return np.asarray(np.minimum(feature / (shares @ feature[: len(seen)]), 1e200))

    def fit_alone(feature: FloatArray) -> tuple[float, FloatArray]:
        best = optimize.minimize_scalar(
            lambda log_a: misfit(math.exp(log_a) * feature),
            bounds=(-10, 20),
            options={"xatol": 1e-9},
        )
        return math.exp(best.x), log_density(math.exp(best.x) * feature)

    def fit_with_slope(feature: FloatArray) -> FloatArray:
        def energy(at: FloatArray) -> FloatArray:
            # b is a square, so that the power law at b = 0 is an ordinary point of the search.
            return np.asarray(at[0] * slope + at[1] ** 2 * feature)

        def cost(at: FloatArray) -> float:
            return misfit(energy(at))

        best = optimize.minimize(cost, [0.9 * a, 0.3], method="Nelder-Mead", tol=1e-5)
        return log_density(energy(best.x))

    with np.errstate(over="ignore"):
        slope, bend = in_own_units(t), in_own_units(t**2)
        cutoff = in_own_units(np.expm1(np.minimum(t, 600)))
    a, power_law = fit_alone(slope)
    return {
        "lognormal": _test(power_law - fit_with_slope(bend), counts, nested=False),
        "exponential": _test(power_law - fit_alone(cutoff)[1], counts, nested=False),
        "truncated_power_law": _test(power_law - fit_with_slope(cutoff), counts, nested=True),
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
    side: Literal["power_law", "rival"] = "power_law" if log_ratio > 0 else "rival"
    return LikelihoodRatio(
        log_ratio=log_ratio, p_value=p_value, favours=side if p_value <= LEVEL else "neither"
    )
