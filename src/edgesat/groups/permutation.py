"""One permutation test of many measures, with intervals that hold for all of them at once.

Each measure and pair of groups gives a t statistic: Welch's for independent animals, the
paired one for pairs, and a least-squares mix of both for partly paired designs. Covariates
enter by permuting residuals (Freedman and Lane, 1983). Each family of measures is scored by
its largest |t| and by its mean share of variance explained, so that hundreds of transitions
cannot drown one p. The largest score is the test's statistic (Westfall and Young, 1993).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from edgesat.groups.design import Design
from edgesat.network import FloatArray, IntArray
from edgesat.support.estimate import LEVEL
from edgesat.support.parallel import stop_if_abandoned

PERMUTATIONS = 2000
_PERMUTATIONS_NEAR_THE_LEVEL = 10_000
_NUMBERS_AT_ONCE = 1 << 17
_FEWEST_FOR_OWN_VARIANCE = 3
# No measure counts as more precise than this share of its size. Otherwise the last digit of
# one that is fixed by construction, such as a lattice's mean degree, would be a discovery.
_RESOLUTION = 0.01
_TINY = 1e-300


@dataclass(frozen=True, kw_only=True, eq=False)
class Measures:
    """Columns of `values`, with a row for each of the design's, that share their `covariates`.

    `families` numbers each column's family from 0. `comparable` marks the pairs of groups to test.
    """

    values: FloatArray
    covariates: FloatArray
    families: IntArray
    comparable: np.ndarray


@dataclass(frozen=True, kw_only=True, eq=False)
class Contrasts:
    """The test of any difference, and arrays of shape (pairs of groups, measures).

    `margins` are half-widths of simultaneous 95% intervals. They and `p_values`, which are
    corrected likewise, are NaN where no test is possible.
    """

    p_value: float
    permutations: int
    differences: FloatArray
    margins: FloatArray
    p_values: FloatArray


class _Regression:
    """Weighted least squares within blocks, for many orders of the rows at once."""

    def __init__(self, design: Design, measures: Measures, scale: FloatArray) -> None:
        covariates = scale * design.centred(measures.covariates)
        values = scale * design.centred(measures.values)
        self.measures = measures
        self.residuals = values - covariates @ np.linalg.pinv(covariates, rtol=1e-9) @ values
        self.terms = np.hstack([scale * design.indicators, covariates])
        self.solver = np.linalg.pinv(self.terms, rtol=1e-9)
        self.levelled = self.residuals - self.terms @ (self.solver @ self.residuals)
        self.weights = design.contrasts @ self.solver[: len(design.names)]
        block_sizes = np.bincount(design.blocks)[design.blocks]
        freedom = 1 - 1 / block_sizes - np.einsum("ij,ji->i", self.terms, self.solver)
        self.freedom = round(float(freedom.sum()))
        squares = self.weights**2
        if np.bincount(design.groups).min() >= _FEWEST_FOR_OWN_VARIANCE:
            self.spreader = squares / np.maximum(freedom, 1e-6)
        else:
            self.spreader = np.outer(squares.sum(axis=1), np.ones(len(freedom)))
            self.spreader /= max(self.freedom, 1)
        least = (_RESOLUTION * np.abs(measures.values).mean(axis=0)) ** 2
        self.floor = np.outer(squares @ scale[:, 0] ** 2, least) + _TINY
        self.tested = measures.comparable & (self.freedom > 0)

    def __call__(self, orders: IntArray, levelled: bool = False) -> tuple[FloatArray, FloatArray]:
        """Differences and their standard errors, of shape (orders, pairs, measures).

        If `levelled`, the groups' own means are taken out before the rows are reordered.
        """
        values = (self.levelled if levelled else self.residuals)[orders]
        differences = self.weights @ values
        values -= self.terms @ (self.solver @ values)
        values *= values
        return differences, np.sqrt(np.maximum(self.spreader @ values, self.floor))


def contrast_groups(design: Design, sets: Sequence[Measures], seed: int) -> Contrasts:
    """Test all `sets` together. The results' columns follow theirs, one set after another."""
    scale = _row_scale(design, np.hstack([each.values for each in sets]))
    regressions = [_Regression(design, each, scale) for each in sets]
    result = _permute(design, regressions, PERMUTATIONS, seed)
    if abs(result.p_value - LEVEL) < 3 * np.sqrt(LEVEL / PERMUTATIONS):
        result = _permute(design, regressions, _PERMUTATIONS_NEAR_THE_LEVEL, seed)
    if result.p_value > LEVEL:
        return result
    # Measures that differ greatly move as one under permutation, and would count as one.
    apart = _permute(design, regressions, result.permutations, seed, levelled=True)
    return replace(
        result,
        margins=np.maximum(result.margins, apart.margins),
        p_values=np.maximum(result.p_values, apart.p_values),
    )


def _row_scale(design: Design, values: FloatArray) -> FloatArray:
    """Weigh unpaired animals down by as much as they vary more than an animal does in itself."""
    alone, squares = design.blocks == 0, design.centred(values) ** 2
    if alone.sum() < _FEWEST_FOR_OWN_VARIANCE or not design.paired_animals:
        return np.ones((len(alone), 1))
    within = squares[~alone].sum(axis=0) / ((~alone).sum() - design.paired_animals)
    between = squares[alone].sum(axis=0) / (alone.sum() - 1)
    ratio = np.clip(np.median((within + _TINY) / (between + _TINY)), 0.01, 1)
    return np.where(alone, np.sqrt(ratio), 1.0)[:, np.newaxis]


def _permute(
    design: Design, regressions: list[_Regression], count: int, seed: int, levelled: bool = False
) -> Contrasts:
    orders = design.permutations(count, np.random.default_rng(seed))
    families = np.concatenate([each.measures.families for each in regressions])
    tested = np.hstack(
        [np.outer(each.tested, np.ones_like(each.measures.families, bool)) for each in regressions]
    )
    freedom = max(1, min(each.freedom for each in regressions))

    def fit(orders: IntArray, levelled: bool) -> tuple[FloatArray, FloatArray, FloatArray]:
        parts = zip(*(each(orders, levelled) for each in regressions), strict=True)
        differences, errors = (np.concatenate(part, axis=2) for part in parts)
        return differences, errors, np.abs(differences) / errors * tested

    differences, errors, sizes = (each[0] for each in fit(orders[:1], False))
    members = [families == family for family in range(families.max() + 1)]
    largest, explained = np.zeros((2, count, len(members)))
    step = 1 + _NUMBERS_AT_ONCE // (len(families) * max(len(design.groups), len(design.pairs)))
    for first in range(0, count, step):
        stop_if_abandoned()
        t = fit(orders[first : first + step], levelled)[2]
        peaks, shares = t.max(axis=1), (t**2 / (t**2 + freedom)).mean(axis=1)
        for family, member in enumerate(members):
            largest[first : first + step, family] = peaks[:, member].max(axis=1, initial=0)
            explained[first : first + step, family] = shares[:, member].sum(axis=1)

    # Scores are minus log tail areas, less their medians, so that families compete evenly.
    sharp, diffuse = _surprise(largest, freedom), _gamma_surprise(explained)
    usual = np.median(sharp, axis=0)
    scores = np.hstack([sharp - usual, diffuse - np.median(diffuse, axis=0)])
    best = scores.max(axis=1, where=np.tile(largest.any(axis=0), 2), initial=-1e3)
    ranked = np.sort(best)

    def p_of(score: FloatArray) -> FloatArray:
        return np.asarray((count - np.searchsorted(ranked, score - 1e-7)) / count)

    tail = np.exp(-np.maximum(ranked[-1 - int(LEVEL * count)] + usual, 0)) / 2
    margins = -special.stdtrit(freedom, np.maximum(tail, _TINY))[families] * errors
    decidable = tested & (design.smallest_p_value <= LEVEL)
    return Contrasts(
        p_value=float(p_of(best[0])),
        permutations=count,
        differences=differences,
        margins=np.where(decidable, margins, np.nan),
        p_values=np.where(decidable, p_of(_surprise(sizes, freedom) - usual[families]), np.nan),
    )


def _surprise(t: FloatArray, freedom: int) -> FloatArray:
    return np.asarray(-np.log(2 * special.stdtr(freedom, -t) + _TINY))


def _gamma_surprise(columns: FloatArray) -> FloatArray:
    mean, variance = columns.mean(axis=0) + 1e-9, columns.var(axis=0) + 1e-9
    tails = special.gammaincc(mean**2 / variance, columns * mean / variance)
    return np.asarray(-np.log(tails + _TINY))
