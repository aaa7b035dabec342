"""The broken power law that approximates F(k,t): Eq. 4 of the paper."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from edgesat.errors import InputError
from edgesat.measure.saturation import SaturationCurve
from edgesat.network import FloatArray
from edgesat.paper.theory.growth_record import GrowthRecord

_FEWEST_ON_A_SIDE = 3
_STARTING_QUANTILES = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, kw_only=True)
class BrokenPowerLaw:
    """F(k,t) = A t^α k^β up to k_c = B t^λ, then continuing with slope γ, and capped at 1.

    Call it with degrees and a time to get F.

    Attributes
    ----------
    prefactor, crossover_prefactor : float
        A and B, which the paper leaves out.
    alpha, beta, gamma, lambda_ : float
        The paper's exponents.
    log_error : float or None
        For a fitted law, the weighted root mean square of log(fitted F / measured F).

    Examples
    --------
    >>> law = BrokenPowerLaw(
    ...     prefactor=1, alpha=-1, beta=1, gamma=0.5, crossover_prefactor=1, lambda_=0.5
    ... )
    >>> law([5, 10, 40], 100)
    array([0.05, 0.1 , 0.2 ])
    """

    prefactor: float
    alpha: float
    beta: float
    gamma: float
    crossover_prefactor: float
    lambda_: float
    log_error: float | None = None

    def __call__(self, degrees: ArrayLike, t: ArrayLike) -> FloatArray:
        k, crossover = np.asarray(degrees, dtype=np.float64), self.crossover(t)
        below = np.minimum(k, crossover) ** self.beta
        above = np.maximum(k / crossover, 1) ** self.gamma
        scale = self.prefactor * np.asarray(t, dtype=np.float64) ** self.alpha
        return np.asarray(np.minimum(scale * below * above, 1))

    def crossover(self, t: ArrayLike) -> FloatArray:
        """k_c at time t."""
        return self.crossover_prefactor * np.asarray(t, dtype=np.float64) ** self.lambda_


def fit_broken_power_law(
    saturation: GrowthRecord | Mapping[int, SaturationCurve],
) -> BrokenPowerLaw:
    """Fit Eq. 4 to F(k,t) at two or more times, by least squares on log F.

    Every time counts equally. Within a time, a degree counts by its share of the edge
    ends, which is how often it is drawn. So the fit settles as replicates are added,
    where equal weights would drift with ever rarer hubs.

    Parameters
    ----------
    saturation : GrowthRecord or mapping
        What `record_growth` gives, or its `saturation`; or `saturation_by_degree` of your
        own network's snapshots, keyed by their numbers of nodes.

    Raises
    ------
    InputError
        If the curves do not determine the law: fewer than two times have three or
        more degrees on each side of the best crossover.
    """
    too_little = InputError(
        "F(k,t) does not determine a broken power law: it takes two or more times, each "
        f"with {_FEWEST_ON_A_SIDE} or more degrees on both sides of the crossover"
    )
    if isinstance(saturation, GrowthRecord):
        saturation = saturation.saturation
    if len(saturation) < 2:
        raise too_little
    curves = saturation.values()
    sizes = [len(curve.degrees) for curve in curves]
    t = np.repeat(list(saturation), sizes).astype(np.float64)
    k = np.concatenate([curve.degrees for curve in curves])
    log_f = np.log(np.concatenate([curve.saturation for curve in curves]))
    ends = [curve.degrees * curve.counts for curve in curves]
    weights = np.concatenate([held / held.sum() for held in ends]) / len(ends)

    def residuals(guess: FloatArray) -> FloatArray:
        return np.asarray(np.sqrt(weights) * (np.log(_law(guess)(k, t)) - log_f))

    # The kink makes local minima, so start from several crossovers.
    log_prefactor = weights @ (log_f - np.log(k / np.sqrt(t)))
    starts = (
        [log_prefactor, -0.5, 1, 0.7, log_crossover, 0.5]
        for log_crossover in np.quantile(np.log(k / np.sqrt(t)), _STARTING_QUANTILES)
    )
    best = min((least_squares(residuals, start) for start in starts), key=lambda fit: fit.cost)
    law = _law(best.x, log_error=float(np.sqrt(2 * best.cost)))
    below = np.array([np.sum(k[t == time] <= law.crossover(time)) for time in saturation])
    if np.sum(np.minimum(below, sizes - below) >= _FEWEST_ON_A_SIDE) < 2:
        raise too_little
    return law


def _law(values: FloatArray, log_error: float | None = None) -> BrokenPowerLaw:
    log_prefactor, alpha, beta, gamma, log_crossover, lambda_ = values.tolist()
    return BrokenPowerLaw(
        prefactor=float(np.exp(log_prefactor)),
        alpha=alpha,
        beta=beta,
        gamma=gamma,
        crossover_prefactor=float(np.exp(log_crossover)),
        lambda_=lambda_,
        log_error=log_error,
    )
