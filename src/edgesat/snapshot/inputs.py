"""What the trained posterior reads of a network. None of it depends on the order of nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgesat.measure._profile_kernels import POOLED, WIDTH
from edgesat.measure.statistics import DEGREE_COUNT, STATISTICS, rescale
from edgesat.network import FloatArray

_QUANTILES = np.array([0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])
_HUBS = np.array([1, 2, 4, 7])
_STEPS = np.arange(5)

OF_DEGREES = 5 + len(_QUANTILES) + len(_HUBS) + 2 * len(_STEPS) + DEGREE_COUNT
"""So many inputs come first, and need no edges."""

INPUTS = OF_DEGREES + len(STATISTICS) - DEGREE_COUNT + WIDTH


def inputs_of(degrees: NDArray[Any], measured: FloatArray) -> FloatArray:
    """A row for each network, from its degrees and its row of `measure(..., profile=True)`.

    If only degrees were measured, the inputs that need edges are left out.
    """
    inputs = [_of_degrees(degrees), rescale(measured[:, : len(STATISTICS)])]
    if measured.shape[1] > DEGREE_COUNT:
        means, squares, histograms = np.split(measured[:, -WIDTH:], [POOLED, 2 * POOLED], axis=1)
        inputs += [means, np.sqrt(np.maximum(squares - means**2, 0)), np.sqrt(histograms)]
    return np.hstack(inputs)


def _of_degrees(degrees: NDArray[Any]) -> FloatArray:
    """The size, and the ends of the distribution, where the rules of growth leave their marks."""
    falling = -np.sort(-degrees, axis=1)
    n, ends = np.count_nonzero(degrees, axis=1)[:, None], degrees.sum(axis=1)[:, None]
    ranks = np.hstack([n - 1, (n * (1 - _QUANTILES)).astype(int), np.minimum(_HUBS, n - 1)])
    ranked = np.take_along_axis(falling, ranks, axis=1)
    density = (ends + 1) / (n * (n - 1) + 2)
    shares = [
        np.sum(degrees == lowest + step, axis=1, keepdims=True) / n
        for lowest in (2, ranked[:, 1:2])
        for step in _STEPS
    ]
    size = [np.log(n), np.log(density / (1 - density)), falling[:, :1] / n, np.log(ranked[:, :1])]
    mean = ends / n
    variance = np.sum(degrees.astype(float) ** 2, axis=1, keepdims=True) / n - mean**2
    dispersion = np.log(np.maximum(variance, 0) / (mean * (1 - density)) + 0.01)
    return np.hstack([*size, dispersion, np.log(ranked[:, 1:] / mean), *np.sqrt(shares)])
