"""A distribution as a weighted sum of a few (p, m) prototypes (the paper's Fig. 2)."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import chdtrc, xlogy

from edgesat.measure.log_bins import LogBins, Sample, tally
from edgesat.network import Data, FloatArray
from edgesat.shape.mixture import Mixture
from edgesat.shape.prototype_search import Setting, cell_edges, refit
from edgesat.shape.prototypes import (
    M_VALUES,
    OCTAVES_OF_P,
    SIMULATED_NODES,
    STEPS_PER_OCTAVE,
    prototypes_of_size,
)
from edgesat.shape.quantity import Quantity, quantity_of
from edgesat.support.display import shown
from edgesat.support.estimate import LEVEL, Estimate, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

FEWEST_NODES, MOST_NODES = 10, 20_000
MOST_PROTOTYPES = 6
PAPER_NODES = 1000

_MOST_NODES_FOR_COUNTS = 5000
# A sample's largest value is noisy, so the value for which k_max stands is fitted around it.
_SCALES = 2.0 ** np.r_[np.linspace(-2.5, -1, 6, endpoint=False), np.linspace(-1, 0.5, 19)]
# The last cell hides how far its values reach, so those beyond every prototype are counted.
_REACH, _MOST_BEYOND_REACH = 1.25, 2
_WIDEST_RATIO = 5


@shown
@dataclass(frozen=True, kw_only=True)
class Prototype:
    """One part of a superposition, with 95% intervals."""

    p: Estimate
    m: Estimate
    weight: Estimate


@dataclass(frozen=True, kw_only=True)
class Curves:
    """Shares per unit of degree or value, in logarithmic bins with the given `centres`.

    `parts` has one curve for each prototype, times its weight; they add up to `fitted`.
    """

    centres: tuple[float, ...] = ()
    observed: tuple[float, ...] = ()
    fitted: tuple[float, ...] = ()
    parts: tuple[tuple[float, ...], ...] = ()


@shown
@dataclass(frozen=True, kw_only=True)
class Superposition:
    """The best sum of prototypes, and whether it fits.

    Attributes
    ----------
    outcome : {"fits", "rejected", "too_few"}
    prototypes : tuple of Prototype
        By increasing p. Empty unless the sum fits: those of a bad fit are not findings.
    closest : tuple of Prototype
        Those of a sum that is rejected, as a description of the data, without intervals.
    n_prototypes : int
        How many prototypes the closest sum has, whether it fits or not.
    bic : tuple of float
        The Bayesian information criterion for 1, 2, ... prototypes, less the smallest.
    ks, p_value : float or None
        The largest gap between the two CDFs, and the G-test of the binned counts.
    n, n_beyond_reach : int or None
        The usable values, and those that lie far beyond the end of every prototype in the sum.
    nodes : int or None
        The size of the prototypes' networks.
    scale : float or None
        The value for which a prototype's mean largest degree stands. None where the
        data are whole numbers, taken as degrees.
    """

    outcome: Literal["fits", "rejected", "too_few"]
    summary: str = ""
    prototypes: tuple[Prototype, ...] = ()
    closest: tuple[Prototype, ...] = ()
    n_prototypes: int = 0
    bic: tuple[float, ...] = ()
    ks: float | None = None
    p_value: float | None = None
    n: int | None = None
    n_beyond_reach: int | None = None
    nodes: int | None = None
    scale: float | None = None
    quantity: Quantity = "value"
    curves: Curves = field(default=Curves(), repr=False)


def find_superposition(
    data: Data, *, most: int, nodes: int | None, seed: int, runner: Runner
) -> Superposition:
    """Fit sums of up to `most` prototypes, choose one by BIC, and test it."""
    seed, quantity, sample = derive_seed(seed, "superposition"), quantity_of(data), tally(data)
    edges = cell_edges(sample)
    sizes, scales = _sizes_and_scales(sample, nodes, may_rescale=quantity == "value")
    # A test needs more cells than parameters: 3 for each prototype, less a weight, and the total.
    shared = int(len(sizes) * len(scales) > 1)
    most = min(most, (len(edges) - shared) // 3)
    if most < 1:
        return Superposition(outcome="too_few", n=sample.size, quantity=quantity)

    # A last, empty cell above the largest value counts twice: its place came from the data.
    edges = np.append(edges, np.nextafter(sample.values[-1] + sample.step / 2, np.inf))
    # The prototypes are noisy too, which caps what any number of values can show.
    worth = 1 / (1 / sample.size + 1 / SIMULATED_NODES)
    counts = sample.counts_between(np.r_[0, edges, np.inf]) * (worth / sample.size)
    grids = [prototypes_of_size(size, runner) for size in sizes]
    settings = [
        Setting.search(grid, scale, edges, counts, most) for grid in grids for scale in scales
    ]
    scores = np.array([[each.log_likelihood for each in one.mixtures] for one in settings])
    parameters = 3 * np.arange(1, most + 1) - 1 + shared
    bic = parameters * np.log(worth) - 2 * scores.max(axis=0)
    freedom = len(counts) - parameters
    deviances = 2 * (xlogy(counts, counts / worth).sum() - scores.max(axis=0))
    chosen = int(np.argmin(bic))
    setting = settings[int(np.argmax(scores[:, chosen]))]
    mixture = setting.mixtures[chosen]
    p_value = float(chdtrc(freedom[chosen], max(deviances[chosen], 0)))
    ks = _ks_distance(sample, setting, mixture)

    unreached = setting.parts_below(sample.values / _REACH, mixture).sum(axis=0) > 1 - 1e-9
    beyond = round(sample.counts[unreached].sum())
    fits = p_value > LEVEL and beyond <= _MOST_BEYOND_REACH
    found = _with_intervals(settings, setting, mixture, counts, seed) if fits else ()
    return Superposition(
        outcome="fits" if found else "rejected",
        prototypes=found,
        closest=() if found else _without_intervals(setting, mixture),
        n_prototypes=chosen + 1,
        bic=tuple((bic - bic.min()).tolist()),
        ks=ks,
        p_value=p_value,
        n=sample.size,
        n_beyond_reach=beyond,
        nodes=setting.prototypes.nodes,
        scale=setting.scale,
        quantity=quantity,
        curves=_curves(sample, setting, mixture),
    )


def _sizes_and_scales(
    sample: Sample, nodes: int | None, *, may_rescale: bool
) -> tuple[list[int], list[float | None]]:
    largest = sample.values.max(initial=0)
    limit = _MOST_NODES_FOR_COUNTS if may_rescale else MOST_NODES
    usual = {PAPER_NODES, min(sample.size, limit), min(sample.size // 2, limit)}
    sizes = sorted(usual) if nodes is None else [int(nodes)]
    roomy = [size for size in sizes if size > largest and size >= FEWEST_NODES]
    if not may_rescale or (roomy and np.all(sample.values % 1 == 0)):
        return roomy or sizes[-1:], [None]
    return [int(nodes or PAPER_NODES)], list((largest * _SCALES).tolist())


def _ks_distance(sample: Sample, setting: Setting, mixture: Mixture) -> float:
    up_to = np.cumsum(sample.counts) / sample.size
    points = np.r_[sample.values - sample.step / 2, sample.values + sample.step / 2]
    fitted = setting.parts_below(points, mixture).sum(axis=0)
    return float(np.abs(np.r_[0, up_to[:-1], up_to] - fitted).max())


def _curves(sample: Sample, setting: Setting, mixture: Mixture) -> Curves:
    bins = LogBins.spanning(sample.values[0], sample.values[-1], per_octave=4, step=sample.step)
    parts = np.diff(setting.parts_below(bins.edges, mixture)) / bins.widths
    return Curves(
        centres=tuple(np.exp(bins.log_centres).tolist()),
        observed=tuple((sample.counts_between(bins.edges) / sample.size / bins.widths).tolist()),
        fitted=tuple(parts.sum(axis=0).tolist()),
        parts=tuple(tuple(part) for part in parts.tolist()),
    )


def _without_intervals(setting: Setting, mixture: Mixture) -> tuple[Prototype, ...]:
    columns = (
        setting.prototypes.p[mixture.rows],
        setting.prototypes.m[mixture.rows],
        mixture.weights,
    )
    points = ([Estimate(estimate=x, low=x, high=x) for x in each.tolist()] for each in columns)
    return tuple(Prototype(p=p, m=m, weight=weight) for p, m, weight in zip(*points, strict=True))


def _with_intervals(
    settings: list[Setting], setting: Setting, mixture: Mixture, counts: FloatArray, seed: int
) -> tuple[Prototype, ...]:
    generator = np.random.default_rng(derive_seed(seed, "redraws"))
    fits = [(setting.prototypes, mixture), *refit(settings, len(mixture.rows), counts, generator)]
    p = np.array([grid.p[fit.rows] for grid, fit in fits]).T
    m = np.array([grid.m[fit.rows] for grid, fit in fits]).T
    weights = np.array([fit.weights for _, fit in fits]).T
    return tuple(
        Prototype(
            p=_widened(_estimate(one_p, 2.0**-OCTAVES_OF_P)),
            m=_estimate(one_m, M_VALUES[-1]),
            weight=_estimate(weight),
        )
        for one_p, one_m, weight in zip(p, m, weights, strict=True)
    )


def _estimate(fits: FloatArray, end_of_grid: float = np.nan) -> Estimate:
    """Leave a parameter open if its interval is wide, or reaches the end of the grid."""
    found = estimate_among(fits[0], fits[1:])
    is_narrow = found.high < _WIDEST_RATIO * found.low
    return replace(found, determined=is_narrow and end_of_grid not in (found.low, found.high))


def _widened(p: Estimate) -> Estimate:
    """Extend an interval to the next points of the grid: p may lie anywhere between."""
    step = 2 ** (1 / STEPS_PER_OCTAVE)
    return replace(p, low=p.low / step, high=min(p.high * step, 1.0))
