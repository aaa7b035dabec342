"""The choice of model, and the two answers on mechanism."""

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.fitting.verdict import are_inside_edges_needed, best_model, does_saturation_matter
from validation.planted import fit_degrees, log_uniform, share


def answers(kind, networks):
    """The shares of networks for which each answer is yes."""
    needed, matters = [], []
    for seed, network in enumerate(networks):
        # Leaving out the extended model can only turn a yes into "cannot tell", and only
        # where saturation and word_web are both rejected. So it is fitted only there.
        fits = fit_degrees(network, seed, "random,barabasi_albert,saturation,word_web,attachment")
        if best_model(fits) is None:
            fits |= fit_degrees(network, seed, "extended")
        needed.append(are_inside_edges_needed(fits, network.n_nodes)[0] == "yes")
        matters.append(does_saturation_matter(fits, network.n_nodes)[0] == "yes")
    return share(f"{kind}: inside edges needed", needed), share(
        f"{kind}: saturation matters", matters
    )


def size(rng):
    return round(log_uniform(rng, 50, 500))


def test_attachment_networks_need_neither():
    rng = np.random.default_rng(11)
    models = (
        es.Extended(
            p=1,
            m=log_uniform(rng, 1.2, 10),
            m_spread=rng.uniform(0, 1.5),
            a=rng.uniform(0.4, 1.2),
            fitness_spread=rng.uniform(0, 1),
        )
        for _ in range(400)
    )
    assert (
        max(answers("attachment", (es.grow(size(rng), model=m, rng=rng) for m in models))) <= 0.08
    )


def test_barabasi_albert_networks_need_neither():
    rng = np.random.default_rng(12)
    networks = (es.grow(size(rng), p=1, m=rng.integers(1, 11), rng=rng) for _ in range(400))
    assert max(answers("Barabási–Albert", networks)) <= 0.08


def test_saturation_does_not_matter_in_sparse_word_webs():
    rng = np.random.default_rng(13)
    networks = (
        es.grow(size(rng), model=es.WordWeb(c=log_uniform(rng, 0.001, 0.02)), rng=rng)
        for _ in range(400)
    )
    assert answers("word web of density up to 2%", networks)[1] <= 0.08


def test_saturated_networks_need_both():
    rng = np.random.default_rng(14)
    networks = (
        es.grow(1000, p=rng.choice([1 / 12, 1 / 24, 1 / 48]), m=rng.integers(1, 6), rng=rng)
        for _ in range(100)
    )
    assert min(answers("n=1000, p at most 1/12", networks)) >= 0.9


@pytest.mark.parametrize("name", ["random", "barabasi_albert", "saturation"])
def test_best_model_names_the_true_one(name):
    rng = np.random.default_rng(15)
    right = []
    for seed in range(200):
        m = int(rng.integers(1, 6))
        if name == "random":
            network = nx.gnm_random_graph(500, 500 * (m + 1), seed=seed)
        else:
            p = log_uniform(rng, 1 / 48, 1 / 2) if name == "saturation" else 1
            network = es.grow(500, p=p, m=m, rng=rng)
        # The other models are less simple, so they cannot displace any of these three.
        fits = fit_degrees(network, seed, "random,barabasi_albert,saturation")
        right.append(best_model(fits) == name)
    assert share(f"best_model names {name}", right) >= 0.9


@pytest.mark.parametrize("n", [30, 100, 500])
@pytest.mark.parametrize("degree", [2, 4, 10, 20])
def test_ring_lattices_are_rejected_by_every_model(n, degree):
    assert best_model(fit_degrees(nx.watts_strogatz_graph(n, degree, 0), n + degree)) is None
