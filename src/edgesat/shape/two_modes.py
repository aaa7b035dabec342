"""Is a pile of large values the end of a power law, or a second mode beside an ordinary body?"""

import numpy as np
from scipy.special import logsumexp

from edgesat.measure.log_bins import Sample
from edgesat.network import FloatArray

_BINS_PER_OCTAVE = 8
_EM_STEPS = 8
# The grids of parameters. Places and rates are in units of the pile's median.
_EXPONENTS = np.linspace(0.3, 3, 19)
_ENDS, _STEEPNESSES, _RISES = np.geomspace(0.9, 1.6, 11), (12, 24), (1, 2.5, 6)
_RATES = np.geomspace(1, 100, 25)
_CENTRES, _WIDTHS = np.geomspace(0.7, 1.25, 11), np.geomspace(0.06, 0.7, 9)


def lead_over_two_modes(sample: Sample, first: float, median: float) -> float:
    """Return the log of how much likelier the values are under a humped power law than two modes.

    The first rises into a pile near `median`, and there ends steeply. The second is an
    exponential body and a bell. Each likelihood is of the values from `first` on, averaged over a
    grid of shapes. A window below the pile could not decide, since a bell's flank straightens any
    body that it overlaps.
    """
    bins, counts = sample.binned(_BINS_PER_OCTAVE, first, max(sample.values[-1], 4 * median))
    x, held = np.exp(bins.log_centres) / median, counts > 0

    def shares(log_densities: FloatArray) -> FloatArray:
        each = bins.widths * np.exp(log_densities - log_densities.max(axis=-1, keepdims=True))
        # No law is ruled out by one stray value.
        return np.asarray(each[..., held] / each.sum(axis=-1, keepdims=True) + 0.01 / counts.sum())

    def evidence(log_bodies: FloatArray, log_piles: FloatArray) -> float:
        bodies, piles, weights = shares(log_bodies), shares(log_piles), np.array(0.2)
        for _ in range(_EM_STEPS):
            mixed = (1 - weights) * bodies + weights * piles
            weights = weights * ((piles / mixed) @ counts[held, None]) / counts.sum()
        logs = np.log(mixed) @ counts[held]
        return float(logsumexp(logs) - np.log(logs.size))

    ends, steepnesses, rises = _combinations(_ENDS, _STEEPNESSES, _RISES)
    cut = -((x / ends) ** steepnesses)
    humped = evidence(cut - _EXPONENTS[:, None, None] * np.log(x), cut + rises * np.log(x))
    # Normal in the square root, as counts are: between a normal bell and a lognormal one.
    centres, widths = _combinations(_CENTRES, _WIDTHS)
    bells = -2 * ((np.sqrt(x / centres) - 1) / widths) ** 2 - np.log(x) / 2
    return humped - evidence(-_RATES[:, None, None] * x, bells)


def _combinations(*grids: FloatArray | tuple[float, ...]) -> list[FloatArray]:
    return [each.reshape(-1, 1) for each in np.meshgrid(*grids)]
