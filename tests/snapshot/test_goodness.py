import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.snapshot.goodness import judge
from edgesat.snapshot.histograms import cdfs
from edgesat.snapshot.saturation_fit import fit_saturation, match_p
from edgesat.snapshot.target import Target


def target_of(data, seed=1, replicates=199):
    degrees = es.as_data(data).degrees
    runner = es.Runner(workers=1)
    return Target(degrees=degrees, replicates=replicates, seed=seed, runner=runner)


def test_ks_is_the_largest_gap_to_the_mean_cdf():
    target, runs = target_of(nx.karate_club_graph()), es.ensemble(34, p=0.5, m=2, rng=1)
    observed = [np.mean(target.degrees <= k) for k in range(len(runs.degree_distribution))]
    literal = np.abs(observed - np.cumsum(runs.degree_distribution)).max()
    assert judge(target, runs, parameters={}, settings={}).ks == pytest.approx(literal)


def test_edge_end_cdf_weighs_nodes_by_degree():
    histogram = target_of([1, 1, 2, 4]).histogram
    assert cdfs(histogram, np.array([1, 3, 4])).tolist() == [[0.5, 0.75, 1]]
    assert cdfs(histogram, np.array([1, 3, 4]), by_edge_ends=True).tolist() == [[0.25, 0.5, 1]]


def test_p_values_are_uniform_after_fitting_and_small_for_a_near_miss():
    def p_values(model, count):
        networks = (es.grow(150, model=model, rng=seed) for seed in range(count))
        return [fit_saturation(target_of(net, seed)).p_value for seed, net in enumerate(networks)]

    assert stats.kstest(p_values(es.Saturation(p=0.1, m=2), 120), "uniform").pvalue > 0.01
    assert np.median(p_values(es.Extended(p=0.1, m=2, a=0.7), 15)) <= 0.05


def test_matched_p_gives_the_edge_count_and_its_bounds_make_it_rare():
    p = match_p(100, 890, 2, seed=1, runner=es.Runner())
    low, best, high = (
        es.ensemble(100, p=at, m=2, replicates=4000, rng=2).edge_counts
        for at in (p.low, p.estimate, p.high)
    )
    assert best.mean() == pytest.approx(890, rel=0.015)
    assert 0.01 < np.mean(low <= 890) < 0.05
    assert 0.01 < np.mean(high >= 890) < 0.05


def test_a_stray_leaf_does_not_force_m_to_1():
    graph = es.grow(200, p=0.2, m=4, rng=1).to_networkx()
    graph.add_edge(0, "leaf")
    assert fit_saturation(target_of(graph)).parameters["m"].estimate == 4


def test_a_rejection_names_the_planted_excess():
    degrees = np.append(es.grow(600, p=0.2, m=2, rng=1).degrees, [12] * 80)
    fit = fit_saturation(target_of(degrees))
    (miss,) = (miss for miss in fit.misses if miss.low <= 12 <= miss.high)
    assert fit.rejected
    assert miss.observed == np.sum((degrees >= miss.low) & (degrees <= miss.high))
    assert 55 < miss.observed - miss.expected < 90
