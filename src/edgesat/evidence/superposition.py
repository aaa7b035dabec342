"""A distribution as a weighted sum of a few (p, m) prototypes (the paper's Fig. 2)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import chdtrc, xlogy

from edgesat.checks import whole_number
from edgesat.errors import ParameterError
from edgesat.estimate import LEVEL, Estimate
from edgesat.evidence.mixture import Mixture
from edgesat.evidence.prototype_search import Setting, cell_edges, refit
from edgesat.evidence.prototypes import (
    M_VALUES,
    OCTAVES_OF_P,
    SIMULATED_NODES,
    STEPS_PER_OCTAVE,
    prototypes_of_size,
)
from edgesat.evidence.refits import estimate_from_refits
from edgesat.measure.log_bins import LogBins, Sample, tally
from edgesat.network import Data, FloatArray, Values
from edgesat.parallel import Runner
from edgesat.seeds import RNGLike, derive_seed, resolve_seed

MOST_NODES = 20_000
MOST_PROTOTYPES = 6
PAPER_NODES = 1000

_FEWEST_NODES = 10
_MOST_NODES_FOR_COUNTS = 5000
# A sample's largest value is noisy, so the value for which k_max stands is fitted around it.
_SCALES = 2.0 ** np.r_[np.linspace(-2.5, -1, 6, endpoint=False), np.linspace(-1, 0.5, 19)]
# The last cell hides how far its values reach, so those beyond every prototype are counted.
_REACH, _MOST_BEYOND_REACH = 1.25, 2
_WIDEST_RATIO = 5


@dataclass(frozen=True, kw_only=True)
class Prototype:
    """One part of a superposition, with 95% intervals."""

    p: Estimate
    m: Estimate
    weight: Estimate

    @property
    def label(self) -> str:
        """Its parameters in words, as far as the data determine them."""
        return ", ".join(
            f"{name} = {value.estimate:.2g}" if value.determined else f"{name} open"
            for name, value in (("p", self.p), ("m", self.m))
        )


@dataclass(frozen=True, kw_only=True)
class Curves:
    """Shares per unit of degree or value, in logarithmic bins with the given `centres`.

    `parts` has one curve for each prototype, times its weight; they add up to `fitted`.
    """

    centres: tuple[float, ...] = ()
    observed: tuple[float, ...] = ()
    fitted: tuple[float, ...] = ()
    parts: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Superposition:
    """The best sum of prototypes, and whether it fits.

    Attributes
    ----------
    outcome : {"fits", "rejected", "too_few"}
    prototypes : tuple of Prototype
        By increasing p. Empty unless the sum fits: those of a bad fit are not findings.
    n_prototypes : int
        How many prototypes the closest sum has, whether it fits or not.
    bic : tuple of float
        The Bayesian information criterion for 1, 2, ... prototypes, less the smallest.
    ks, p_value : float or None
        The largest gap between the two CDFs, and the G-test of the binned counts.
    nodes : int or None
        The size of the prototypes' networks.
    scale : float or None
        The value for which a prototype's mean largest degree stands. None where the
        data are whole numbers, taken as degrees.
    """

    outcome: Literal["fits", "rejected", "too_few"]
    summary: str
    prototypes: tuple[Prototype, ...] = ()
    n_prototypes: int = 0
    bic: tuple[float, ...] = ()
    ks: float | None = None
    p_value: float | None = None
    nodes: int | None = None
    scale: float | None = None
    quantity: Literal["degree", "value"] = "value"
    curves: Curves = Curves()


def fit_superposition(
    data: Data,
    *,
    max_prototypes: int = 3,
    nodes: int | None = None,
    rng: RNGLike = None,
    runner: Runner | None = None,
) -> Superposition:
    """Fit a weighted sum of (p, m) prototypes, choosing how many by BIC, and test the fit.

    Degrees and counts are compared with the prototypes' degrees as they are. Continuous
    values, and counts too large to be degrees, are compared with k / k_max.

    Parameters
    ----------
    data : Network, Degrees or Values
    max_prototypes : int
        At most 6.
    nodes : int, optional
        The size of the prototypes' networks, from 10 to 20,000. By default 1,000; for
        whole numbers the sample's size and half of it are tried as well.
    rng : int, SeedSequence or Generator, optional
    runner : Runner, optional
    """
    most = whole_number("max_prototypes", max_prototypes, least=1)
    if most > MOST_PROTOTYPES:
        raise ParameterError(f"max_prototypes must be at most {MOST_PROTOTYPES}, got {most}")
    if nodes is not None and whole_number("nodes", nodes, least=_FEWEST_NODES) > MOST_NODES:
        raise ParameterError(f"nodes must be at most {MOST_NODES:,}, got {nodes}")
    seed = derive_seed(resolve_seed(rng), "superposition")
    quantity: Literal["degree", "value"] = "value" if isinstance(data, Values) else "degree"
    sample = tally(data)
    edges = cell_edges(sample)
    sizes, scales = _sizes_and_scales(sample, nodes, may_rescale=quantity == "value")
    # A test needs more cells than parameters: 3 for each prototype, less a weight, and the total.
    shared = int(len(sizes) * len(scales) > 1)
    most = min(most, (len(edges) - shared) // 3)
    if most < 1:
        return Superposition(
            outcome="too_few",
            summary=f"These {sample.size:,} usable {quantity}s are too few, or too much alike, "
            "to fit and test a sum of prototypes.",
            quantity=quantity,
        )

    # A last, empty cell above the largest value counts twice: its place came from the data.
    edges = np.append(edges, np.nextafter(sample.values[-1] + sample.step / 2, np.inf))
    # The prototypes are noisy too, which caps what any number of values can show.
    worth = 1 / (1 / sample.size + 1 / SIMULATED_NODES)
    counts = sample.counts_between(np.r_[0, edges, np.inf]) * (worth / sample.size)
    grids = [prototypes_of_size(size, runner or Runner()) for size in sizes]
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

    evidence = f"KS {ks:.3f}, p-value " + ("< 0.001" if p_value < 0.001 else f"{p_value:.2g}")
    if p_value > LEVEL and beyond > _MOST_BEYOND_REACH:
        evidence = f"KS {ks:.3f}, but {beyond:,} {quantity}s lie far beyond its reach"
    fits = p_value > LEVEL and beyond <= _MOST_BEYOND_REACH
    found = _with_intervals(settings, setting, mixture, counts, seed) if fits else ()
    return Superposition(
        outcome="fits" if found else "rejected",
        summary=_summary(found, chosen + 1, evidence),
        prototypes=found,
        n_prototypes=chosen + 1,
        bic=tuple((bic - bic.min()).tolist()),
        ks=ks,
        p_value=p_value,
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
    roomy = [size for size in sizes if size > largest and size >= _FEWEST_NODES]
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
    found = estimate_from_refits(fits)
    is_narrow = found.high < _WIDEST_RATIO * found.low
    return replace(found, determined=is_narrow and end_of_grid not in (found.low, found.high))


def _widened(p: Estimate) -> Estimate:
    """Extend an interval to the next points of the grid: p may lie anywhere between."""
    step = 2 ** (1 / STEPS_PER_OCTAVE)
    return replace(p, low=p.low / step, high=min(p.high * step, 1.0))


def _summary(found: tuple[Prototype, ...], size: int, evidence: str) -> str:
    subject = "One prototype" if size == 1 else f"A sum of {size} prototypes"
    if not found:
        return f"{subject} is best by BIC but does not fit ({evidence}), so no p or m is reported."
    parts = "; ".join(f"{one.weight.estimate:.0%} with {one.label}" for one in found)
    return f"{subject} is best by BIC and is not rejected ({evidence}): {parts}."
