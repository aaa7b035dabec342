"""The best mixture of a few rows of a table of shares, by multinomial likelihood."""

from dataclasses import dataclass

import numpy as np

from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import stop_if_abandoned

_SCREENING_STEPS = 8
_FINAL_STEPS = 60
_FINALISTS = 24
_MOST_SWEEPS = 20
_STARTING_PAIRS = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Mixture:
    """Rows of the table, and their weights."""

    rows: IntArray
    weights: FloatArray
    log_likelihood: float


def best_mixtures(
    shares: FloatArray, counts: FloatArray, coarse: IntArray, most: int
) -> list[Mixture]:
    """Return the best mixture found of 1, 2, ... `most` rows.

    Two rows start from the best pairs among the `coarse` rows. More start from the best
    mixture of one row fewer, as two rows also do.
    """
    found = [_best_of(shares, counts, np.arange(len(shares))[:, None], np.ones(1))]
    for size in range(2, most + 1):
        last = found[-1]
        grown = np.column_stack([np.tile(last.rows, (len(shares), 1)), np.arange(len(shares))])
        starts = [_best_of(shares, counts, grown, np.append(0.8 * last.weights, 0.2))]
        if size == 2:
            pairs = coarse[np.column_stack(np.triu_indices(len(coarse), 1))]
            weights, scores = _weigh(shares[pairs], counts, np.full(2, 0.5), _SCREENING_STEPS)
            starts += [
                Mixture(rows=pairs[each], weights=weights[each], log_likelihood=-np.inf)
                for each in np.argsort(-scores, kind="stable")[:_STARTING_PAIRS]
            ]
        improved = (improve(shares, counts, start.rows, start.weights) for start in starts)
        found.append(max(improved, key=lambda mixture: mixture.log_likelihood))
    return found


def improve(shares: FloatArray, counts: FloatArray, rows: IntArray, weights: FloatArray) -> Mixture:
    """Swap one row at a time for the best of all rows, until no swap helps."""
    best = _best_of(shares, counts, rows[None], weights)
    for _ in range(_MOST_SWEEPS):
        stop_if_abandoned()
        before = best.log_likelihood
        for slot in range(len(rows)):
            swaps = np.tile(best.rows, (len(shares), 1))
            swaps[:, slot] = np.arange(len(shares))
            # Weights of 0 would stay 0.
            swapped = _best_of(shares, counts, swaps, 0.98 * best.weights + 0.02 / len(rows))
            best = max(best, swapped, key=lambda mixture: mixture.log_likelihood)
        if best.log_likelihood < before + 0.01:
            break
    return best


def _best_of(
    shares: FloatArray, counts: FloatArray, candidates: IntArray, start: FloatArray
) -> Mixture:
    weights, scores = _weigh(shares[candidates], counts, start, _SCREENING_STEPS)
    finalists = np.argsort(-scores, kind="stable")[:_FINALISTS]
    weights, scores = _weigh(
        shares[candidates[finalists]], counts, weights[finalists], _FINAL_STEPS
    )
    best = int(np.argmax(scores))
    return Mixture(
        rows=candidates[finalists[best]], weights=weights[best], log_likelihood=float(scores[best])
    )


def _weigh(
    parts: FloatArray, counts: FloatArray, start: FloatArray, steps: int
) -> tuple[FloatArray, FloatArray]:
    """Fit the weights of many mixtures at once, by expectation-maximisation."""
    weights = np.broadcast_to(start, parts.shape[:2])
    observed = counts / counts.sum()
    for _ in range(steps if parts.shape[1] > 1 else 0):
        mixed = np.einsum("cr,crb->cb", weights, parts)
        weights = weights * np.einsum("crb,cb->cr", parts, observed / mixed)
    return weights, np.log(np.einsum("cr,crb->cb", weights, parts)) @ counts
