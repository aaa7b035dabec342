import itertools
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import edgesat as es
from tests import twin
from tests.engine.test_saturation import EXACT, ensemble_p_value, exact_law_p_value

KEYS = np.random.PCG64(8).random_raw(10_000)


def features(degrees):
    """Each node's log degree, the edge count and the largest degree."""
    degrees = np.asarray(degrees)
    return np.column_stack([np.log(degrees), degrees.sum(axis=1), degrees.max(axis=1)])


def agreement(ours, literal):
    """A p-value for the hypothesis that all the columns' means are equal."""
    errors = np.hypot(stats.sem(ours), stats.sem(literal)) + 1e-9
    scores = (np.mean(ours, axis=0) - np.mean(literal, axis=0)) / errors
    return 2 * stats.norm.sf(np.abs(scores).max()) * np.size(scores)


@pytest.mark.parametrize("store", ["matrix", "table"])
@pytest.mark.parametrize("case", EXACT)
def test_extended_reduces_to_the_papers_exact_law(case, store, force_store):
    force_store(store)
    n, p, m = case
    degrees, _ = es.Extended(p=p, m=m).simulate_degrees(n, KEYS[:5000])
    assert exact_law_p_value(degrees.tolist(), EXACT[case]) > 1e-4


def test_extended_reduces_to_the_papers_moments(monkeypatch):
    monkeypatch.setattr("edgesat.models.catalogue.Saturation", es.Extended)
    assert ensemble_p_value((1000, 1 / 24, 2), 600) > 1e-4


@pytest.mark.parametrize(
    ("settings", "near_miss"),
    [
        ({"p": 0.3, "m": 2.4, "m_spread": 0.8, "a": 0.6, "fitness_spread": 0.7}, {"a": 0.9}),
        ({"p": 1, "m": 4.5, "m_spread": 0.3, "a": 2.5, "fitness_spread": 2}, {"m": 4.7}),
        ({"p": 0.2, "m": 1, "m_spread": 0, "a": 0, "fitness_spread": 1}, {"fitness_spread": 0.8}),
    ],
)
def test_extended_matches_its_twin(settings, near_miss):
    n, rng = 20, random.Random(1)
    grown = [twin.grow_extended(n, **settings, rng=rng) for _ in range(2500)]
    literal = features([twin.degrees(edges, n) for edges, _ in grown])
    degrees, lost = es.Extended(**settings).simulate_degrees(n, KEYS[:4000])
    missed, _ = es.Extended(**settings | near_miss).simulate_degrees(n, KEYS[:4000])
    assert agreement(features(degrees), literal) > 1e-3
    assert agreement(lost, [share for _, share in grown]) > 1e-3
    assert agreement(features(missed), literal) < 1e-6


@pytest.mark.parametrize("store", ["matrix", "table", "free_pairs"])
def test_word_web_matches_its_twin(store, force_store):
    force_store(store)
    n, c, rng = 20, 0.2, random.Random(2)
    grown = [twin.grow_word_web(n, c, rng) for _ in range(2500)]
    literal = features([twin.degrees(edges, n) for edges, _ in grown])
    degrees, lost = es.WordWeb(c=c).simulate_degrees(n, KEYS[:4000])
    missed, _ = es.WordWeb(c=1.03 * c).simulate_degrees(n, KEYS[:4000])
    assert agreement(features(degrees), literal) > 1e-3
    assert lost.mean() == pytest.approx(np.mean([share for _, share in grown]), abs=0.01)
    assert agreement(features(missed), literal) < 1e-6


@pytest.mark.parametrize("c", [1, 1e300])
def test_word_web_ends_when_no_pair_is_free(c):
    assert es.grow(200, model=es.WordWeb(c=c), rng=1).n_edges == 200 * 199 // 2


@pytest.mark.parametrize("store", ["matrix", "table"])
def test_random_graph_is_uniform_over_graphs(store, force_store):
    force_store(store)
    model = es.RandomGraph(edges=3)
    seen = Counter(
        frozenset(map(frozenset, model.simulate(4, key).edges.tolist()))
        for key in KEYS[:4000].tolist()
    )
    graphs = list(itertools.combinations(map(frozenset, itertools.combinations(range(4), 2)), 3))
    counts = np.array([seen[frozenset(graph)] for graph in graphs])
    favouring_hubs = np.array([2 if frozenset.intersection(*graph) else 1 for graph in graphs])
    assert counts.sum() == 4000
    assert stats.chisquare(counts).pvalue > 1e-4
    assert stats.chisquare(counts, 4000 * favouring_hubs / favouring_hubs.sum()).pvalue < 1e-9


def test_extended_ends_at_a_tiny_p():
    assert es.grow(20, model=es.Extended(p=1e-15, m=2), rng=1).n_edges == 19 * 18 // 2 + 2
