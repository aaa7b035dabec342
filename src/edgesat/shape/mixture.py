"""The best mixture of a few rows of a table of shares, by multinomial likelihood."""

from typing import NamedTuple

import numpy as np

from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import stop_if_abandoned

# Every candidate gets a few steps, and only the best of them get the rest.
_SCREENING_STEPS, _FINAL_STEPS, _FINALISTS = 8, 60, 24
_MOST_SWEEPS = 20
_STARTING_PAIRS = 3


class Mixture(NamedTuple):
    """Rows of the table, and their weights."""

    rows: IntArray
    weights: FloatArray
    log_likelihood: float = -np.inf


def best_mixtures(
    shares: FloatArray, counts: FloatArray, coarse: IntArray, most: int
) -> list[Mixture]:
    """Return the best mixture found of 1, 2, ... `most` rows.

    Each starts from the best of one row fewer. Two rows also start from pairs of `coarse` rows.
    """
    found = [_best_of(shares, counts, np.arange(len(shares))[:, None], np.ones(1))]
    for size in range(2, most + 1):
        last = found[-1]
        grown = np.column_stack([np.tile(last.rows, (len(shares), 1)), np.arange(len(shares))])
        starts = [_best_of(shares, counts, grown, np.append(0.8 * last.weights, 0.2))]
        if size == 2:
            pairs = coarse[np.column_stack(np.triu_indices(len(coarse), 1))]
            ranked = _ranked(shares, counts, pairs, np.full(2, 0.5), _SCREENING_STEPS)
            starts += map(Mixture, *(each[:_STARTING_PAIRS] for each in ranked))
        improved = (improve(shares, counts, start) for start in starts)
        found.append(max(improved, key=lambda mixture: mixture.log_likelihood))
    return found


def improve(shares: FloatArray, counts: FloatArray, start: Mixture) -> Mixture:
    """Swap one row at a time for the best of all rows, until no swap helps."""
    best, size = _best_of(shares, counts, start.rows[None], start.weights), len(start.rows)
    for _ in range(_MOST_SWEEPS):
        stop_if_abandoned()
        before = best.log_likelihood
        for slot in range(size):
            swaps = np.tile(best.rows, (len(shares), 1))
            swaps[:, slot] = np.arange(len(shares))
            # Weights of 0 would stay 0.
            swapped = _best_of(shares, counts, swaps, 0.98 * best.weights + 0.02 / size)
            best = max(best, swapped, key=lambda mixture: mixture.log_likelihood)
        if best.log_likelihood < before + 0.01:
            break
    return best


def _best_of(shares: FloatArray, counts: FloatArray, rows: IntArray, start: FloatArray) -> Mixture:
    rough: np.ndarray = shares.astype(np.float32)  # Twice as quick, and enough for screening.
    rows, weights, _ = _ranked(rough, counts, rows, start, _SCREENING_STEPS)
    finalists = _ranked(shares, counts, rows[:_FINALISTS], weights[:_FINALISTS], _FINAL_STEPS)
    return Mixture(*(each[0] for each in finalists))


def _ranked(
    shares: FloatArray, counts: FloatArray, rows: IntArray, start: FloatArray, steps: int
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Weigh many sets of rows by expectation-maximisation, and rank them by log likelihood."""
    parts = np.take(shares.T, rows.T, axis=1)  # By bin, row and set: the longest axis is last.
    weights = np.broadcast_to(start, rows.shape).T.astype(shares.dtype, order="C")
    observed = (counts / counts.sum()).astype(shares.dtype)[:, None]
    for _ in range(steps if len(weights) > 1 else 0):
        mixed = np.einsum("rs,brs->bs", weights, parts)
        weights *= np.einsum("brs,bs->rs", parts, observed / mixed)
    scores = counts @ np.log(np.einsum("rs,brs->bs", weights, parts))
    order = np.argsort(-scores, kind="stable")
    return rows[order], weights.T[order], scores[order]
