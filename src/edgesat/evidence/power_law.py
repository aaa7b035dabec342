"""The power-law fit of Clauset, Shalizi and Newman (2009), by igraph's plfit, and its bootstrap."""

import dataclasses
import random
import threading
from dataclasses import dataclass
from functools import cache, partial

import igraph
import numpy as np
from scipy import special
from threadpoolctl import ThreadpoolController

from edgesat.network import FloatArray
from edgesat.parallel import Runner
from edgesat.seeds import derive_seed

# plfit takes values for whole numbers only while they convert to integers exactly.
LARGEST_WHOLE = 2.0**53

_LARGEST_LOG = 690.0
_GLOBAL_GENERATOR = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class PowerLaw:
    """P(x) ∝ x^−exponent from `xmin` on, and its KS distance from the values there."""

    xmin: float
    exponent: float
    distance: float
    discrete: bool


def fit_power_law(values: FloatArray, *, discrete: bool) -> PowerLaw:
    """Choose x_min by KS distance and the exponent by likelihood. Needs two distinct values."""
    method = "discrete" if discrete else "continuous"
    # igraph always draws at least one resample, from the `random` module. We ask for just
    # one, ignore it and put the module's state back. OpenMP's threads would only spin.
    with _GLOBAL_GENERATOR, _thread_pools().limit(limits=1, user_api="openmp"):
        state = random.getstate()
        try:
            fit = igraph.power_law_fit(values.tolist(), method=method, p_precision=0.5)
        finally:
            random.setstate(state)
    return PowerLaw(xmin=fit.xmin, exponent=fit.alpha, distance=fit.D, discrete=discrete)


def bootstrap_power_law(
    values: FloatArray, law: PowerLaw, *, replicates: int, seed: int, runner: Runner
) -> list[PowerLaw]:
    """Refit samples that follow `law` from its x_min on, and the data below it."""
    seeds = [derive_seed(seed, "tail", index) for index in range(replicates)]
    one_thread = dataclasses.replace(runner, workers=1)  # plfit holds the GIL.
    return one_thread.map(partial(_refit_resample, values, law), seeds, "power-law tail")


def share_at_least(law: PowerLaw, x: FloatArray) -> FloatArray:
    """Return the share of `law` at or above each x."""
    if not law.discrete:
        return np.asarray((x / law.xmin) ** (1 - law.exponent))
    if law.exponent * np.log(law.xmin) > _LARGEST_LOG / 2:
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


def _refit_resample(values: FloatArray, law: PowerLaw, seed: int) -> PowerLaw:
    generator = np.random.default_rng(seed)
    sample = generator.choice(values, len(values))
    in_tail = sample >= law.xmin
    sample[in_tail] = draw_power_law(law, int(in_tail.sum()), generator)
    if np.all(values == np.round(values)):  # Rounding adds to the data's distance, so to theirs.
        sample = np.round(sample)
    if sample.min() == sample.max():
        return dataclasses.replace(law, distance=0.0)
    return fit_power_law(sample, discrete=law.discrete)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
