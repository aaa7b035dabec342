"""The paper's model: is its test calibrated, and do its intervals cover?"""

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from validation.planted import covers, log_uniform, share, snapshot


def fit_saturation(network, seed):
    return snapshot(network, seed, "saturation").fits["saturation"]


def test_planted_networks():
    rng = np.random.default_rng(2015)
    rejected, by_degrees, covered, recovered = [], [], [], []
    for seed in range(500):
        n, p = round(log_uniform(rng, 34, 500)), log_uniform(rng, 1 / 48, 1 / 2)
        m = int(rng.integers(1, 6))
        fit = fit_saturation(es.grow(n, p=p, m=m, rng=rng), seed)
        rejected.append(fit.rejected)
        by_degrees.append(fit.p_value <= 0.05)
        covered.append(covers(fit.parameters["p"], p))
        if n >= 200:
            recovered.append(fit.parameters["m"].estimate == m)
    rates = share("saturation rejected", rejected), share("p covered", covered)
    assert share("m recovered from 200 nodes", recovered) >= 0.9
    assert 0.02 <= share("rejected by degrees alone", by_degrees) <= 0.08
    assert 0.02 <= rates[0] <= 0.08
    assert 0.92 <= rates[1] <= 0.98


@pytest.mark.parametrize("kind", ["Erdős–Rényi", "Watts–Strogatz"])
def test_other_mechanisms_are_rejected(kind):
    rng = np.random.default_rng(1998)
    rejected = []
    for seed in range(50):
        n, degree = round(log_uniform(rng, 200, 1000)), 2 * int(rng.integers(2, 11))
        if kind == "Erdős–Rényi":
            graph = nx.gnm_random_graph(n, n * degree // 2, seed=seed)
        else:
            graph = nx.watts_strogatz_graph(n, degree, log_uniform(rng, 0.01, 1), seed=seed)
        rejected.append(fit_saturation(graph, seed).rejected)
    assert share(f"{kind} rejected", rejected) >= 0.95


def test_barabasi_albert_graphs_from_networkx():
    rng = np.random.default_rng(1999)
    rejected, right = [], []
    for seed in range(100):
        n, m = round(log_uniform(rng, 50, 500)), int(rng.integers(1, 9))
        fit = fit_saturation(nx.barabasi_albert_graph(n, m, seed=seed), seed)
        rejected.append(fit.rejected)
        right.append(fit.parameters["m"].estimate == m and fit.parameters["p"].estimate > 0.95)
    assert share("NetworkX's Barabási–Albert given its m, and p near 1", right) >= 0.99
    assert share("NetworkX's Barabási–Albert rejected", rejected) <= 0.08
