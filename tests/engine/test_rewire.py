import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from edgesat.engine import rewire as module
from edgesat.engine.rewire import rewire
from tests.awkward_networks import network_of, small_histories


def pairs(network):
    return frozenset(map(tuple, np.sort(network.edges, axis=1).tolist()))


def graphs_with(degrees):
    candidates = itertools.combinations(itertools.combinations(range(6), 2), sum(degrees) // 2)
    return [edges for edges in candidates if np.bincount(np.ravel(edges)).tolist() == degrees]


def uniformity(degrees):
    graphs = graphs_with(degrees)
    start = network_of(graphs[0])
    seen = Counter(pairs(rewire(start, rng=seed)) for seed in range(3000))
    assert set(seen) <= set(map(frozenset, graphs))
    return stats.chisquare([seen[frozenset(edges)] for edges in graphs]).pvalue


@pytest.mark.parametrize(
    "degrees", [[3, 2, 2, 2, 2, 1], [2, 3, 3, 3, 3, 4]], ids=["sparse", "dense"]
)
def test_rewiring_is_uniform_over_all_graphs_with_the_degrees(degrees, monkeypatch):
    assert uniformity(degrees) > 1e-3
    monkeypatch.setattr(module, "_TRIALS_PER_EDGE", 2)
    assert uniformity(degrees) < 1e-3


@given(small_histories())
def test_rewiring_keeps_degrees_and_stays_simple(network):
    original = network.edges.copy()
    rewired = rewire(network, rng=1)
    assert rewired.degrees.tolist() == network.degrees.tolist()
    assert len(pairs(rewired)) == network.n_edges
    assert np.all(rewired.edges[:, 0] != rewired.edges[:, 1])
    assert np.array_equal(network.edges, original)
