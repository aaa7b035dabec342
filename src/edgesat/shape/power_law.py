"""The power-law fit of Clauset, Shalizi and Newman (2009), and its bootstrap."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from scipy import special

from edgesat.measure.log_bins import Sample
from edgesat.network import FloatArray, IntArray
from edgesat.shape._tail_kernels import search_xmin
from edgesat.support.parallel import Runner, stop_if_abandoned
from edgesat.support.seeds import derive_seed

LARGEST_WHOLE = 2.0**53
"""Up to here, a float holds every whole number."""

_LARGEST_LOG = 350.0
_DISTINCT_VALUES_PER_TASK = 20_000
_MOST_REFITS_PER_TASK = 100
# So many of a discrete tail's first values are counted in one multinomial draw.
_COUNTED_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class PowerLaw:
    """P(x) ∝ x^−exponent from `xmin` on, and its KS distance from the values there."""

    xmin: float
    exponent: float
    distance: float
    discrete: bool


def fit_power_law(values: FloatArray, counts: FloatArray, *, discrete: bool) -> PowerLaw:
    """Try every x_min, each with its most likely exponent, and keep the closest by KS distance.

    `values` are distinct and rise, and there are at least two.

    >>> law = fit_power_law(np.array([1.0, 2, 3, 5, 9]), np.array([8.0, 3, 1, 1, 1]), discrete=True)
    >>> law.xmin, round(law.exponent, 3)
    (1.0, 2.088)
    """
    order, table = _coarse_to_fine(len(values)), np.zeros((3, len(values) + 1))
    best, exponent, gap = search_xmin(values, counts, order, discrete, table)
    return PowerLaw(xmin=float(values[best]), exponent=exponent, distance=gap, discrete=discrete)


@lru_cache(maxsize=32)
def _coarse_to_fine(size: int) -> IntArray:
    """Coarse passes find a close law early, against which most others fail at once."""
    strides = (stride for stride in (32768, 1024, 32, 1) if stride < size)
    return np.concatenate([np.arange(0, size, stride) for stride in strides])


def bootstrap_power_law(
    sample: Sample, law: PowerLaw, *, replicates: int, seed: int, runner: Runner
) -> list[PowerLaw]:
    """Refit samples that follow `law` from its x_min on, and the data below it."""
    size = min(1 + _DISTINCT_VALUES_PER_TASK // len(sample.values), _MOST_REFITS_PER_TASK)
    sizes = [min(size, replicates - first) for first in range(0, replicates, size)]
    tasks = [(derive_seed(seed, "tail", index), count) for index, count in enumerate(sizes)]
    parts = runner.map(partial(_refit_resamples, sample, law), tasks, "power-law tail", sizes)
    return [refit for part in parts for refit in part]


def share_at_least(law: PowerLaw, x: FloatArray) -> FloatArray:
    """Return the share of `law` at or above each x."""
    if not law.discrete:
        return np.asarray((x / law.xmin) ** (1 - law.exponent))
    if law.exponent * np.log(law.xmin) > _LARGEST_LOG:
        # ζ would underflow, and so steep a law is all but geometric from each x on.
        ratio = np.expm1(-law.exponent / law.xmin) / np.expm1(-law.exponent / x)
        return np.asarray((x / law.xmin) ** -law.exponent * ratio)
    return np.asarray(special.zeta(law.exponent, x) / special.zeta(law.exponent, law.xmin))


def draw_power_law(law: PowerLaw, size: int, generator: np.random.Generator) -> FloatArray:
    """Draw values from `law`."""
    slope = law.exponent - 1

    def pareto(count: int) -> FloatArray:
        logs = np.log(law.xmin) + generator.standard_exponential(count) / slope
        return np.asarray(np.maximum(np.exp(np.minimum(logs, _LARGEST_LOG)), law.xmin))

    def target_over_proposal(k: FloatArray) -> FloatArray:
        return -1 / (k * np.expm1(-slope * np.log1p(1 / k)))

    if not law.discrete:
        return pareto(size)
    # Rejection from the Pareto law rounded down is exact, since the ratio peaks at x_min.
    peak, kept = target_over_proposal(np.array([law.xmin])), np.empty(0)
    while len(kept) < size:
        proposed = np.minimum(np.floor(pareto(size - len(kept))), LARGEST_WHOLE)
        accepted = generator.random(len(proposed)) * peak <= target_over_proposal(proposed)
        kept = np.append(kept, proposed[accepted])
    return kept


def _refit_resamples(sample: Sample, law: PowerLaw, task: tuple[int, int]) -> list[PowerLaw]:
    seed, count = task
    generator, body = np.random.default_rng(seed), sample.values < law.xmin
    counted = law.xmin + np.arange(_COUNTED_AT_ONCE + 1 if law.discrete else 1, dtype=float)
    at_least = share_at_least(law, counted) * sample.counts[~body].sum()
    listed = np.append(sample.values[body], counted[:-1])
    # The last share is that of the values beyond those listed, which are drawn one by one.
    shares = np.append(sample.counts[body], -np.diff(at_least, append=0)) / sample.size
    # Rounding adds to the data's distance, so it must to the resamples'.
    step = 0.0 if law.discrete else sample.step
    rest = replace(law, xmin=float(counted[-1]))
    resamples = generator.multinomial(sample.size, shares, count).astype(np.float64)
    beyond = resamples[:, -1].astype(int)
    drawn = draw_power_law(rest, beyond.sum(), generator)
    drawn = np.round(drawn / step) * step if step else drawn
    refits = []
    for counts, own in zip(resamples[:, :-1], np.split(drawn, beyond.cumsum()[:-1]), strict=True):
        stop_if_abandoned()
        more, repeats = np.unique(own, return_counts=True)
        values = np.concatenate((listed[counts > 0], more))
        tallies = np.concatenate((counts[counts > 0], repeats), dtype=np.float64)
        if len(values) > 1:
            refits.append(fit_power_law(values, tallies, discrete=law.discrete))
        else:
            refits.append(replace(law, distance=0.0))
    return refits
