"""A distribution as a weighted sum of a few (p, m) prototypes (the paper's Fig. 2)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import chdtrc, xlogy

from edgesat.measure.log_bins import Quantity, Sample
from edgesat.network import FloatArray
from edgesat.shape import prototypes
from edgesat.shape.mixture import Mixture, best_mixtures, improve
from edgesat.shape.prototypes import PAPER_NODES, Prototypes
from edgesat.support.display import Shown
from edgesat.support.estimate import LEVEL, Estimate, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

FEWEST_NODES, MOST_NODES = 10, 20_000

_MOST_NODES_FOR_COUNTS = 5000
# A sample's largest value is noisy, so the value for which k_max stands is fitted around it.
_SCALES = 2.0 ** np.r_[np.linspace(-2.5, -1, 6, endpoint=False), np.linspace(-1, 0.5, 19)]
# The last cell hides how far its values reach, so those beyond every prototype are counted.
_REACH, _MOST_BEYOND_REACH = 1.25, 2
_FEWEST_IN_CELL, _MOST_CELLS = 8, 40
_REDRAWS = 79
_WIDEST_RATIO = 5


@dataclass(frozen=True, kw_only=True)
class Prototype(Shown):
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


@dataclass(frozen=True, kw_only=True)
class Superposition(Shown):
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
    sample: Sample, seed: int, runner: Runner, *, most: int, nodes: int | None
) -> Superposition:
    """Fit sums of up to `most` prototypes, choose one by BIC, and test it."""
    found = Superposition(outcome="too_few", n=sample.size, quantity=sample.quantity)
    edges, (sizes, scales) = _cell_edges(sample), _sizes_and_scales(sample, nodes)
    # A test needs more cells than parameters: 3 for each prototype, less a weight, and the total.
    shared = int(len(sizes) * len(scales) > 1)
    most = min(most, (len(edges) - shared) // 3)
    if most < 1:
        return found

    # A last, empty cell above the largest value counts twice: its place came from the data.
    edges = np.append(edges, np.nextafter(sample.values[-1] + sample.step / 2, np.inf))
    # The prototypes are noisy too, which caps what any number of values can show.
    worth = 1 / (1 / sample.size + 1 / prototypes.SIMULATED_NODES)
    counts = sample.counts_between(np.r_[0, edges, np.inf]) * (worth / sample.size)
    unscaled = [prototypes.prototypes_of_size(size, runner) for size in sizes]
    grids = [replace(grid, scale=scale) for grid in unscaled for scale in scales]
    searches = [_Search(grid, edges, counts, most) for grid in grids]
    scores = np.array([[each.log_likelihood for each in one.mixtures] for one in searches])
    parameters = 3 * np.arange(1, most + 1) - 1 + shared
    bic = parameters * np.log(worth) - 2 * scores.max(axis=0)
    chosen = int(np.argmin(bic))
    best = searches[int(np.argmax(scores[:, chosen]))]
    mixture = best.mixtures[chosen]
    deviance = 2 * (xlogy(counts, counts / worth).sum() - mixture.log_likelihood)
    p_value = float(chdtrc(len(counts) - parameters[chosen], max(deviance, 0)))

    def parts_below(points: FloatArray) -> FloatArray:
        return mixture.weights[:, None] * best.grid.cumulative(mixture.rows, points)

    beyond = round(sample.counts[parts_below(sample.values / _REACH).sum(axis=0) > 1 - 1e-9].sum())
    fits = p_value > LEVEL and beyond <= _MOST_BEYOND_REACH
    refits = _refits(searches, chosen, counts, derive_seed(seed, "superposition")) if fits else []
    parts = tuple(map(_prototype, np.dstack([best.parameters(mixture), *refits])))
    return replace(
        found,
        outcome="fits" if fits else "rejected",
        prototypes=parts if fits else (),
        closest=() if fits else parts,
        n_prototypes=len(parts),
        bic=tuple((bic - bic.min()).tolist()),
        ks=_ks_distance(sample, parts_below),
        p_value=p_value,
        n_beyond_reach=beyond,
        nodes=best.grid.nodes,
        scale=best.grid.scale,
        curves=_curves(sample, parts_below),
    )


class _Search:
    """One grid's best mixtures of 1, 2, ... rows, for `counts` below, between and above `edges`."""

    def __init__(self, grid: Prototypes, edges: FloatArray, counts: FloatArray, most: int) -> None:
        exact = np.diff(grid.cumulative(range(len(grid.p)), edges), prepend=0, append=1)
        # One value's share is spread over all cells, so that a stray cannot rule a prototype out.
        stray = 1 / counts.sum()
        self.grid, self.shares = grid, (1 - stray) * exact + stray / len(counts)
        found = best_mixtures(self.shares, counts, grid.coarse, most)
        self.mixtures = list(map(self.by_increasing_p, found))

    def by_increasing_p(self, mixture: Mixture) -> Mixture:
        order = np.argsort(self.grid.p[mixture.rows], kind="stable")
        return mixture._replace(rows=mixture.rows[order], weights=mixture.weights[order])

    def parameters(self, mixture: Mixture) -> FloatArray:
        """Return a row of p, m and weight for each prototype."""
        rows, weights, _ = self.by_increasing_p(mixture)
        return np.column_stack([self.grid.p[rows], self.grid.m[rows], weights])


def _refits(
    searches: list[_Search], chosen: int, counts: FloatArray, seed: int
) -> Iterator[FloatArray]:
    """Fit the chosen number of prototypes to redrawn counts, each on the grid that suits them."""
    starts = [(one, one.mixtures[chosen]) for one in searches]
    log_shares = np.log([start.weights @ one.shares[start.rows] for one, start in starts])
    generator = np.random.default_rng(derive_seed(seed, "redraws"))
    for redrawn in generator.poisson(counts, (_REDRAWS, len(counts))).astype(np.float64):
        search, start = starts[int(np.argmax(log_shares @ redrawn))]
        yield search.parameters(improve(search.shares, redrawn, start))


def _prototype(fits: FloatArray) -> Prototype:
    """Sum up rows of p, m and weight, in which any refits follow the fit."""

    def estimate(values: FloatArray, end_of_grid: float) -> Estimate:
        """Leave a parameter open if its interval is wide, or reaches the end of the grid."""
        found = estimate_among(values[0], values[-_REDRAWS:])
        is_narrow = found.high < _WIDEST_RATIO * found.low
        return replace(found, determined=is_narrow and end_of_grid not in (found.low, found.high))

    p, m, weight = map(estimate, fits, (2.0**-prototypes.OCTAVES_OF_P, prototypes.M_VALUES[-1], 0))
    if fits.shape[1] > 1:  # p may lie anywhere short of the next points of the grid.
        step = 2 ** (1 / prototypes.STEPS_PER_OCTAVE)
        p = replace(p, low=p.low / step, high=min(p.high * step, 1.0))
    elif not m.determined:  # In a rejected sum, p only makes up for an m beyond the grid.
        p = replace(p, determined=False)
    return Prototype(p=p, m=m, weight=weight)


def _cell_edges(sample: Sample, fewest: int = _FEWEST_IN_CELL) -> FloatArray:
    """Return the borders of logarithmic cells, merged from the top until each is well filled."""
    if sample.size == 0:
        return np.empty(0)
    bins, counts = sample.binned(per_octave=6)
    edges, held = [], 0.0
    for edge, count in zip(bins.edges[-2::-1], counts[::-1], strict=True):
        held += count
        if held >= fewest:
            edges.append(edge)
            held = 0
    if len(edges) > _MOST_CELLS:
        return _cell_edges(sample, fewest + fewest // 4)
    return np.array(edges[:-1][::-1])


def _sizes_and_scales(sample: Sample, nodes: int | None) -> tuple[list[int], list[float | None]]:
    largest, may_rescale = sample.values.max(initial=0), sample.quantity == "value"
    limit = _MOST_NODES_FOR_COUNTS if may_rescale else MOST_NODES
    usual = {PAPER_NODES, min(sample.size, limit), min(sample.size // 2, limit)}
    sizes = [nodes] if nodes else sorted(usual)
    roomy = [size for size in sizes if size > largest and size >= FEWEST_NODES]
    if not may_rescale or (roomy and np.all(sample.values % 1 == 0)):
        return roomy or sizes[-1:], [None]
    return [nodes or PAPER_NODES], list((largest * _SCALES).tolist())


def _ks_distance(sample: Sample, parts_below: Callable[[FloatArray], FloatArray]) -> float:
    up_to = np.cumsum(sample.counts) / sample.size
    points = np.r_[sample.values - sample.step / 2, sample.values + sample.step / 2]
    return float(np.abs(np.r_[0, up_to[:-1], up_to] - parts_below(points).sum(axis=0)).max())


def _curves(sample: Sample, parts_below: Callable[[FloatArray], FloatArray]) -> Curves:
    bins, counts = sample.binned(per_octave=4)
    parts = np.diff(parts_below(bins.edges)) / bins.widths
    return Curves(
        centres=tuple(np.exp(bins.log_centres).tolist()),
        observed=tuple((counts / sample.size / bins.widths).tolist()),
        fitted=tuple(parts.sum(axis=0).tolist()),
        parts=tuple(map(tuple, parts.tolist())),
    )
