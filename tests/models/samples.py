"""Describe samples of networks, and ask whether two samples have one law."""

import numpy as np
from scipy import stats

from edgesat.engine._graph import RULE
from edgesat.measure._statistics_kernels import measure_networks
from edgesat.measure.statistics import STATISTICS, rescale
from edgesat.models.composed.model import COMPOSED


def from_kernel(n, model, count, seed=1):
    """The edges of `count` composed networks."""
    values = model.parameters | {"edges": model.expected_edges(n)}
    settings = {name: np.full(count, float(values[name])) for name in RULE}
    keys = np.random.PCG64(seed).random_raw(count)
    return COMPOSED.grow(settings, n, keys).ends.reshape(count, -1, 2)


def shape(networks, n):
    """A row for each list of edges: all the statistics that a fit sees."""
    ends = np.concatenate([np.ravel(edges) for edges in networks]).astype(np.int32)
    bounds = 2 * np.cumsum([0, *map(len, networks)])
    rows = np.zeros((len(networks), len(STATISTICS)))
    measure_networks(ends, bounds, np.zeros((len(networks), n), np.int32), rows)
    return rescale(rows)


def shape_and_history(networks, n):
    """Add the degrees by order of arrival, and the ages of the ends by order of edge."""
    edges = np.sort(networks, axis=2)
    degrees = np.array([np.bincount(each.ravel(), minlength=n) for each in edges])
    parts = (np.log(degrees), edges[:, :, 0], edges[:, :, 1])
    means = [fifth.mean(axis=1) for part in parts for fifth in np.array_split(part, 5, axis=1)]
    return np.column_stack([shape(networks, n), *means])


def agreement(ours, theirs):
    """A p-value for the hypothesis that all the columns' means are equal."""
    # A rare event may be absent from the smaller sample, so each has at least the pooled spread.
    pooled = np.vstack([ours, theirs]).var(axis=0)
    variance = sum(np.maximum(each.var(axis=0), pooled) / len(each) for each in (ours, theirs))
    scores = (ours.mean(axis=0) - theirs.mean(axis=0)) / np.sqrt(variance + 1e-18)
    return 2 * stats.norm.sf(np.abs(scores).max()) * len(scores)


def largest_gap(ours, theirs):
    """The statistic whose mean differs most, and by how many deviations of a single network.

    Rows are paired, each pair at one size.
    """
    differences = ours - theirs
    gaps = np.abs(differences.mean(axis=0)) / np.maximum(differences.std(axis=0) / 2**0.5, 0.01)
    return STATISTICS[gaps.argmax()].name, gaps.max()
