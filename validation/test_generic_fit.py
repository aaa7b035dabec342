"""The generic fitter on small families: is its test calibrated, and do its intervals cover?"""

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from validation.planted import covers, in_parallel, log_uniform, share, snapshot


def ring(n_nodes, n_edges, rng, beta):
    seed = int(rng.integers(2**32))
    return nx.watts_strogatz_graph(n_nodes, 2 * n_edges // n_nodes, beta, seed=seed)


RING = es.custom_model("ring", ring, priors={"beta": (0, 1)})


def fit_ring(graph, seed):
    return snapshot(graph, seed, [RING]).fits["ring"]


def fit_extended(data, seed):
    return snapshot(data, seed, "extended").fits["extended"]


def test_a_custom_ring_recovers_its_rewiring_share():
    betas = np.random.default_rng(3).uniform(0.02, 0.9, 150)
    jobs = [(nx.watts_strogatz_graph(60, 6, beta, seed=at), at) for at, beta in enumerate(betas)]
    fits = in_parallel(fit_ring, jobs)
    covered = [covers(fit.parameters["beta"], beta) for fit, beta in zip(fits, betas, strict=True)]
    rates = share("ring rejected", [fit.rejected for fit in fits]), share("beta covered", covered)
    assert 0.02 <= rates[0] <= 0.08
    assert 0.92 <= rates[1] <= 0.98


def test_a_custom_ring_is_rejected_on_barabasi_albert_graphs():
    # Edges are added up to the ring's, so that the edge count alone does not reject it.
    graphs = [nx.barabasi_albert_graph(60, 3, seed=seed) for seed in range(10)]
    for graph in graphs:
        graph.add_edges_from(sorted(nx.non_edges(graph))[: 180 - len(graph.edges)])
    fits = in_parallel(fit_ring, [(graph, seed) for seed, graph in enumerate(graphs)])
    assert share("ring rejected on Barabási–Albert", [fit.rejected for fit in fits]) == 1


@pytest.mark.parametrize(("given", "runs"), [("edges", 100), ("degrees", 60)])
def test_the_extended_model(given, runs):
    rng = np.random.default_rng(5)
    models = [
        es.Extended(
            p=log_uniform(rng, 1 / 24, 1),
            m=log_uniform(rng, 1, 5),
            m_spread=rng.uniform(0, 1.5),
            a=rng.uniform(0.4, 1.2),
            fitness_spread=rng.uniform(0, 1),
        )
        for _ in range(runs)
    ]
    networks = [es.grow(round(log_uniform(rng, 50, 300)), model=each, rng=rng) for each in models]
    data = networks if given == "edges" else [network.degrees for network in networks]
    fits = in_parallel(fit_extended, [(each, seed) for seed, each in enumerate(data)])
    rejected = share(f"from {given}: rejected", [fit.rejected for fit in fits])
    coverage = [
        share(
            f"from {given}: {name} covered",
            [
                covers(fit.parameters[name], model.parameters[name])
                for fit, model in zip(fits, models, strict=True)
            ],
        )
        for name in models[0].parameters
    ]
    assert rejected <= 0.08
    assert min(coverage) >= 0.9
