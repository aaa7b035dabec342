"""One permutation test of many measures, with intervals that hold for all of them at once.

Each measure and pair of groups gives a t statistic: Welch's for independent animals, the
paired one for pairs, and a least-squares mix of both for partly paired designs. Covariates
enter by permuting residuals (Freedman and Lane, 1983). Each family of measures is scored by
its largest |t| and by its mean share of variance explained, so that hundreds of transitions
cannot drown one p. The largest score is the test's statistic (Westfall and Young, 1993).
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from edgesat.groups.design import Design
from edgesat.network import FloatArray, IntArray
from edgesat.support.estimate import LEVEL
from edgesat.support.parallel import while_awaited

PERMUTATIONS, _PERMUTATIONS_NEAR_THE_LEVEL = 2000, 10_000
_NUMBERS_AT_ONCE = 1 << 17
_FEWEST_FOR_OWN_VARIANCE = 3
# No measure counts as more precise than this share of its size. Otherwise the last digit of
# one that is fixed by construction, such as a lattice's mean degree, would be a discovery.
_RESOLUTION = 0.01
_TINY = 1e-300

Measures = tuple[FloatArray, FloatArray, np.ndarray]
"""Columns of values, the covariates that they share, and marks on the pairs of groups to test."""


class _Regression:
    """Weighted least squares within blocks, for many orders of the rows at once."""

    def __init__(self, design: Design, measures: Measures, scale: FloatArray) -> None:
        values, covariates = (scale * design.centred(columns) for columns in measures[:2])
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
            self.spreader = squares @ np.ones((len(freedom), len(freedom))) / max(self.freedom, 1)
        least = (_RESOLUTION * np.abs(measures[0]).mean(axis=0)) ** 2
        self.floor = np.outer(squares @ scale[:, 0] ** 2, least) + _TINY
        self.tested = np.outer(measures[2] & (self.freedom > 0), np.ones(len(least), bool))

    def __call__(self, orders: IntArray, levelled: bool = False) -> tuple[FloatArray, FloatArray]:
        """Differences and their standard errors, of shape (orders, pairs, measures).

        If `levelled`, the groups' own means are taken out before the rows are reordered.
        """
        values = (self.levelled if levelled else self.residuals)[orders]
        differences = self.weights @ values
        values -= self.terms @ (self.solver @ values)
        values *= values
        return differences, np.sqrt(np.maximum(self.spreader @ values, self.floor))


class PermutationTest:
    """The `p_value` of any difference, and arrays of shape (pairs of groups, measures).

    `families` numbers the columns of all `sets`, one set after another, from 0. `margins` are
    half-widths of simultaneous 95% intervals around the `differences`. They and `p_values`, which
    are corrected likewise, are NaN where no test is possible.
    """

    def __init__(self, design: Design, sets: Sequence[Measures], families: IntArray, seed: int):
        scale = _row_scale(design, np.hstack([values for values, *_ in sets]))
        self._regressions = [_Regression(design, each, scale) for each in sets]
        self._design, self._families, self._seed = design, families, seed
        self._tested = np.hstack([each.tested for each in self._regressions])
        self._freedom = max(1, min(each.freedom for each in self._regressions))
        self.differences, self._errors, self._t = self._fit(np.arange(len(scale))[None])[:, 0]
        for self.permutations in PERMUTATIONS, _PERMUTATIONS_NEAR_THE_LEVEL:
            self.p_value, found = self._permute(levelled=False)
            if abs(self.p_value - LEVEL) >= 3 * np.sqrt(LEVEL / PERMUTATIONS):
                break
        if self.p_value <= LEVEL:
            # Measures that differ greatly move as one under permutation, and would count as one.
            found = np.maximum(found, self._permute(levelled=True)[1])
        decidable = self._tested & (design.smallest_p_value <= LEVEL)
        self.margins, self.p_values = np.where(decidable, found, np.nan)

    def _fit(self, orders: IntArray, levelled: bool = False) -> FloatArray:
        """The differences, their standard errors and their |t|."""
        parts = zip(*(each(orders, levelled) for each in self._regressions), strict=True)
        differences, errors = (np.concatenate(part, axis=2) for part in parts)
        return np.array([differences, errors, np.abs(differences) / errors * self._tested])

    def _permute(self, *, levelled: bool) -> tuple[float, FloatArray]:
        """The p-value of any difference; and the margin and the p-value of each."""
        count, families, freedom = self.permutations, self._families, self._freedom
        orders = self._design.permutations(count, np.random.default_rng(self._seed))
        members = np.equal.outer(np.arange(families.max() + 1), families)
        step = 1 + _NUMBERS_AT_ONCE // (len(families) * max(orders.shape[1], len(self._tested)))
        peaks, shares = np.zeros((2, count, len(families)))
        for first in while_awaited(range(0, count, step)):
            t = self._fit(orders[first : first + step], levelled)[2]
            peaks[first : first + step] = t.max(axis=1)
            shares[first : first + step] = (t**2 / (t**2 + freedom)).mean(axis=1)
        largest = np.column_stack([peaks[:, member].max(axis=1) for member in members])

        # Scores are minus log tail areas, less their medians, so that families compete evenly.
        sharp, diffuse = _surprise(largest, freedom), _gamma_surprise(shares @ members.T)
        usual = np.median(sharp, axis=0)
        scores = np.hstack([sharp - usual, diffuse - np.median(diffuse, axis=0)])
        best = scores.max(axis=1, where=np.tile(largest.any(axis=0), 2), initial=-1e3)
        ranked, each = np.sort(best), _surprise(self._t, freedom) - usual[families]
        as_far, each_as_far = (count - ranked.searchsorted(at - 1e-7) for at in (best[0], each))
        tail = np.exp(-np.maximum(ranked[-1 - int(LEVEL * count)] + usual, 0)) / 2
        margins = -special.stdtrit(freedom, np.maximum(tail, _TINY))[families] * self._errors
        return float(as_far / count), np.array([margins, each_as_far / count])


def _row_scale(design: Design, values: FloatArray) -> FloatArray:
    """Weigh unpaired animals down by as much as they vary more than an animal does in itself."""
    alone, squares = design.blocks == 0, design.centred(values) ** 2
    if alone.sum() < _FEWEST_FOR_OWN_VARIANCE or not design.paired_animals:
        return np.ones((len(alone), 1))
    within = squares[~alone].sum(axis=0) / ((~alone).sum() - design.paired_animals)
    between = squares[alone].sum(axis=0) / (alone.sum() - 1)
    ratio = np.clip(np.median((within + _TINY) / (between + _TINY)), 0.01, 1)
    return np.where(alone, np.sqrt(ratio), 1.0)[:, np.newaxis]


def _surprise(t: FloatArray, freedom: int) -> FloatArray:
    return np.asarray(-np.log(2 * special.stdtr(freedom, -t) + _TINY))


def _gamma_surprise(columns: FloatArray) -> FloatArray:
    mean, variance = columns.mean(axis=0) + 1e-9, columns.var(axis=0) + 1e-9
    tails = special.gammaincc(mean**2 / variance, columns * mean / variance)
    return np.asarray(-np.log(tails + _TINY))
