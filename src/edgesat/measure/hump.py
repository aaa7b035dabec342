"""The paper's hump measures: exponent, humpiness, position and domain (Figs 1, 3 and 4)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from edgesat.errors import ParameterError
from edgesat.measure.log_bins import LogBins, PowerLaws, Sample, fit_power_laws
from edgesat.network import FloatArray
from edgesat.support.checks import real_number, whole_number
from edgesat.support.display import Shown

Domain = Literal["I", "II", "III", "IV"]

DOMAIN_NAMES: dict[Domain, str] = {
    "I": "not resolvable",
    "II": "minor",
    "III": "significant",
    "IV": "salient",
}
DOMAIN_THRESHOLDS = (0.25, 1.0, 3.0)
"""The humpiness at which domains II, III and IV begin."""

EXPONENT_THRESHOLDS = (2.0, 2.5)
"""The borders of the paper's three bands of exponents."""

_BINS_PER_OCTAVE = 96
_BANDWIDTHS = (0.004, 0.008, 0.016, 0.032, 0.064, 0.128)
# An excess counts from this many standard errors, since the largest of many is taken.
_RESOLVED_ERRORS = 4.0
_BINNING_ERROR = 1e-3


@dataclass(frozen=True, kw_only=True)
class Hump(Shown):
    """The hump of a mean degree distribution P(k).

    Attributes
    ----------
    exponent, prefactor : float or None
        Of the power law ``p(k) = prefactor * k**-exponent``, fitted over `window`.
    window : (int, int) or None
        Both ends included. None, like every number here, where P(k) has no power-law part.
    humpiness : float or None
        The largest (P(k) − p(k)) / p(k) above the window; 0 where none stands out of the noise.
    position : int or None
        The degree at which that is reached.
    domain : {"I", "II", "III", "IV"} or None
    """

    exponent: float | None = None
    prefactor: float | None = None
    window: tuple[int, int] | None = None
    humpiness: float | None = None
    position: int | None = None
    domain: Domain | None = None


def hump_domain(humpiness: float) -> Domain:
    """Name the domain of the paper's Fig. 3 in which a humpiness lies.

    Examples
    --------
    >>> hump_domain(0.1), hump_domain(0.7), hump_domain(1.8), hump_domain(3.9)
    ('I', 'II', 'III', 'IV')
    """
    return list(DOMAIN_NAMES)[sum(humpiness >= threshold for threshold in DOMAIN_THRESHOLDS)]


def power_law_window(smallest: float, largest: float) -> tuple[float, float]:
    """Return the window below the hump: from 2 `smallest` to `largest` / 6, an octave at least."""
    return 2 * smallest, max(largest / 6, 4 * smallest)


def measure_hump(
    distribution: ArrayLike, *, m: int, largest: float, nodes: int | None = None
) -> Hump:
    """Measure the hump of a mean degree distribution, from simulation or from theory.

    Parameters
    ----------
    distribution : array_like
        P(k), indexed by k.
    m : int
        The degree at which P(k) starts.
    largest : float
        The mean largest degree of a network. With `m` it sets the `power_law_window`.
    nodes : int, optional
        How many nodes were counted in all, which sets the noise. None for an exact P(k).

    Examples
    --------
    >>> k = np.arange(1, 301)
    >>> shape = k**-1.5 * (1 + 2 * np.exp(-(((k - 200) / 60) ** 2)))
    >>> hump = measure_hump(np.r_[0, shape], m=1, largest=240)
    >>> round(hump.exponent, 2), round(hump.humpiness, 1), hump.domain
    (1.5, 2.0, 'III')
    """
    shares = np.asarray(distribution, dtype=np.float64)
    if shares.ndim != 1 or not np.all(np.isfinite(shares) & (shares >= 0)) or not shares.any():
        raise ParameterError("P(k) must be one row of finite numbers from 0, not all of them 0")
    m, largest = whole_number("m", m, least=1), real_number("largest", largest, least=0)
    low, high = power_law_window(m, largest)
    degrees = np.arange(len(shares), dtype=np.float64)
    mean = np.average(degrees, weights=shares)
    as_narrow_as_poisson = np.average((degrees - mean) ** 2, weights=shares) < 1.1 * mean
    if as_narrow_as_poisson or high > largest / 2:  # No room below the hump or the cut-off.
        return Hump()
    total = 1 if nodes is None else whole_number("nodes", nodes, least=1)
    sample = Sample(values=degrees, counts=total * shares / shares.sum())
    bins, counts = sample.binned(_BINS_PER_OCTAVE, low, max(len(shares), largest))
    window = bins.lasts <= high
    if np.count_nonzero(counts[window]) < 3:
        return Hump()
    line = _fit_line(bins, counts, window)
    exponent = float(line.exponents[0])
    if exponent <= 0:
        return Hump()

    margin = 0 if nodes is None else _RESOLVED_ERRORS
    heights, places, resolved = find_peaks(bins, counts, line, ~window, _BANDWIDTHS, margin)
    humpiness = float(heights[0]) if resolved[0] else 0.0
    return Hump(
        exponent=exponent,
        prefactor=line.prefactor(bins) / total,
        window=(int(low), int(bins.lasts[window][-1])),
        humpiness=humpiness,
        position=round(float(places[0])) if humpiness else None,
        domain=hump_domain(humpiness),
    )


def _fit_line(bins: LogBins, counts: FloatArray, window: np.ndarray) -> PowerLaws:
    """Fit a straight line to log P(k) against log k.

    Every k in the window weighs the same, as in least squares, but empty bins do no
    harm: the likelihood is applied to counts divided by a first fit.
    """
    first = fit_power_laws(bins, counts, window)
    density = np.maximum(first.expected / bins.widths, np.finfo(float).tiny)
    rest = fit_power_laws(bins, np.where(window, counts, 0) / density, window)
    exponents = first.exponents + rest.exponents
    return replace(first, exponents=exponents, expected=rest.expected * density)


def find_peaks(
    bins: LogBins,
    counts: FloatArray,
    laws: PowerLaws,
    where: np.ndarray,
    bandwidths: tuple[float, ...],
    margin: float,
) -> tuple[FloatArray, FloatArray, np.ndarray]:
    """Return each row's largest relative excess, its position, and whether it beats the noise.

    Of all Gaussian bandwidths in log k and all bins marked in `where`, the pair with the highest
    lower bound, `margin` standard errors down, is taken: humps are sharp, and the tail is noisy.
    """
    centres = np.tile(bins.log_centres[where], len(bandwidths))
    gaps = (bins.log_centres[:, None] - centres) / np.repeat(bandwidths, where.sum())
    kernel = np.where(np.abs(gaps) < 4, np.exp(-(gaps**2) / 2), 0)
    counts = np.atleast_2d(counts)
    nearby = counts @ kernel
    log_ratios = np.log(np.maximum(nearby / (laws.expected @ kernel), 1))
    noise = np.sqrt(counts @ kernel**2 + 1) / np.maximum(nearby, 0.1)
    best = np.arange(len(counts)), np.argmax(_lower_bound(log_ratios, noise, margin), axis=1)
    reach = (centres[best[1]] - laws.means) ** 2 / laws.variances
    errors = np.sqrt(noise[best] ** 2 + (1 + reach) / laws.totals)
    resolved = _lower_bound(log_ratios[best], errors, margin) > _BINNING_ERROR
    return np.expm1(log_ratios[best]), np.exp(centres[best[1]]), resolved


def _lower_bound(log_ratios: FloatArray, errors: FloatArray, margin: float) -> FloatArray:
    """Step down on the square-root scale, where even small counts are close to normal."""
    shrunk = np.maximum(1 - margin * errors / 2, np.finfo(float).tiny)
    return np.asarray(log_ratios + 2 * np.log(shrunk))
