"""Statistics of many degree histograms at once, one network a row."""

from typing import TypeAlias

import numpy as np
import scipy.sparse

from edgesat.network import FloatArray, IntArray

Histograms: TypeAlias = "scipy.sparse.csr_array[np.int32]"


def degree_grid(largest: int, *, all_up_to: int, ratio: float) -> IntArray:
    """Every degree from 0 up to `all_up_to`, then steps of about `ratio`, ending at `largest`."""
    steps = int(np.log(max(largest / all_up_to, 1)) / np.log(ratio))
    beyond = np.round(all_up_to * ratio ** np.arange(1, steps + 1))
    grid = np.concatenate([np.arange(all_up_to + 1), beyond, [largest]])
    return np.unique(np.minimum(grid, largest)).astype(np.int64)


def binned(histograms: Histograms, tops: IntArray, *, by_edge_ends: bool = False) -> FloatArray:
    """Count linked nodes, or their edge ends, in bins of degree that end at `tops`."""
    rows, degrees = histograms.shape[0], histograms.indices
    row = np.repeat(np.arange(rows), np.diff(histograms.indptr))
    column = np.minimum(np.searchsorted(tops, np.arange(histograms.shape[1])), len(tops) - 1)
    weights = histograms.data * (degrees if by_edge_ends else degrees > 0).astype(float)
    counts = np.bincount(row * len(tops) + column[degrees], weights, rows * len(tops))
    return np.asarray(counts, float).reshape(rows, len(tops))


def cdfs(histograms: Histograms, tops: IntArray, *, by_edge_ends: bool = False) -> FloatArray:
    """The share of linked nodes, or of edge ends, at degrees up to each of `tops`."""
    at_most = np.cumsum(binned(histograms, tops, by_edge_ends=by_edge_ends), axis=1)
    shares: FloatArray = at_most / at_most[:, -1:]
    return shares
