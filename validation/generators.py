"""Networks whose mechanisms are known: mostly from generators that we did not write."""

import random
from collections.abc import Callable
from typing import NamedTuple

import igraph
import networkx as nx
import numpy as np

import edgesat as es


class Generator(NamedTuple):
    """`make(n, seed)`; its sizeable mechanisms; the structural one; and those not scored."""

    make: Callable
    present: tuple[str, ...]
    structural: str | None = None
    arguable: tuple[str, ...] = ()


def by_igraph(make):
    def seeded(n, seed):
        random.seed(seed)  # igraph draws from this.
        return make(n)

    return seeded


def configuration(n, seed):
    degrees = np.minimum(np.random.default_rng(seed).zipf(1.8, n), n - 1)
    degrees[degrees.argmin()] += degrees.sum() % 2
    return nx.Graph(nx.configuration_model(degrees.tolist(), seed=seed))


def shared_groups(n, seed):
    memberships = nx.bipartite.random_graph(n, n // 2, 3.6 / n, seed=seed)
    return nx.bipartite.projected_graph(memberships, range(n))


def ours(model):
    return lambda n, seed: es.grow(n, model=model, rng=seed)


OTHERS = {
    "Erdős–Rényi": Generator(lambda n, seed: nx.gnm_random_graph(n, 3 * n, seed=seed), ()),
    "Barabási–Albert": Generator(
        lambda n, seed: nx.barabasi_albert_graph(n, 3, seed=seed), ("preference",)
    ),
    "configuration, Zipf 1.8": Generator(configuration, ("fitness",)),
    "static power law": Generator(
        by_igraph(lambda n: igraph.Graph.Static_Power_Law(n, 3 * n, 2.5)), ("fitness",)
    ),
    "Holme–Kim": Generator(
        lambda n, seed: nx.powerlaw_cluster_graph(n, 3, 0.6, seed=seed),
        ("preference", "closure"),
        "closure",
    ),
    "duplication–divergence": Generator(
        lambda n, seed: nx.duplication_divergence_graph(n, 0.4, seed=seed), ("copying",), "copying"
    ),
    "geometric": Generator(
        lambda n, seed: nx.random_geometric_graph(n, (2.4 / n) ** 0.5, seed=seed),
        ("locality",),
        "locality",
    ),
    "Watts–Strogatz": Generator(
        lambda n, seed: nx.watts_strogatz_graph(n, 6, 0.15, seed=seed), ("locality",), "locality"
    ),
    "block model": Generator(
        lambda n, seed: nx.planted_partition_graph(5, n // 5, 30 / n, 1.5 / n, seed=seed),
        ("locality",),
        "locality",
    ),
    "shared groups": Generator(shared_groups, ("teams",), "teams"),
    "the paper's, p = 1/8": Generator(ours(es.Saturation(p=1 / 8, m=2)), ("preference", "inside")),
    "extended, p = 0.2": Generator(
        ours(es.Extended(p=0.2, m=2, m_spread=1, a=0.7)), ("preference", "inside")
    ),
}


def lancichinetti(n, seed):
    return nx.LFR_benchmark_graph(
        n,
        2.6,
        1.5,
        0.15,
        min_degree=4,
        max_degree=n // 8,
        min_community=n // 7,
        max_community=n // 3,
        seed=seed,
    )


def chung_lu(n, seed):
    weights = np.random.default_rng(seed).lognormal(1.4, 0.9, n)
    return nx.expected_degree_graph(weights.tolist(), seed=seed, selfloops=False)


HELD_BACK = {
    "dual Barabási–Albert": Generator(
        lambda n, seed: nx.dual_barabasi_albert_graph(n, 1, 5, 0.5, seed=seed), ("preference",)
    ),
    "extended Barabási–Albert": Generator(
        lambda n, seed: nx.extended_barabasi_albert_graph(n, 2, 0.4, 0.1, seed=seed),
        ("preference", "inside"),
    ),
    "Bollobás's scale-free": Generator(
        lambda n, seed: nx.Graph(nx.scale_free_graph(n, seed=seed)), ("preference", "inside")
    ),
    "redirection": Generator(
        lambda n, seed: nx.Graph(nx.gnr_graph(n, 0.6, seed=seed)),
        (),
        arguable=("preference", "copying", "closure"),
    ),
    "uniform growth": Generator(
        by_igraph(lambda n: igraph.Graph.Growing_Random(n, 3, citation=True)), ()
    ),
    "Callaway's growth": Generator(
        by_igraph(lambda n: igraph.Graph.Growing_Random(n, 3)), ("inside",)
    ),
    "recent degree": Generator(
        by_igraph(lambda n: igraph.Graph.Recent_Degree(n, 3, 20)),
        ("preference",),
        arguable=("ageing",),
    ),
    "igraph's forest fire": Generator(
        by_igraph(lambda n: igraph.Graph.Forest_Fire(n, 0.33, 0.3)),
        ("closure",),
        arguable=("copying",),
    ),
    "partial duplication": Generator(
        lambda n, seed: nx.partial_duplication_graph(n, 4, 0.45, 0.3, seed=seed),
        ("copying",),
        arguable=("closure",),
    ),
    "random regular": Generator(lambda n, seed: nx.random_regular_graph(6, n, seed=seed), ()),
    "Chung–Lu": Generator(chung_lu, ("fitness",)),
    "Waxman": Generator(lambda n, seed: nx.waxman_graph(n, 0.7, 0.055, seed=seed), ("locality",)),
    "Newman–Watts": Generator(
        lambda n, seed: nx.newman_watts_strogatz_graph(n, 4, 0.4, seed=seed), ("locality",)
    ),
    "geographical threshold": Generator(
        lambda n, seed: nx.geographical_threshold_graph(n, 0.8 * n, seed=seed),
        ("fitness", "locality"),
    ),
    "Gaussian partition": Generator(
        lambda n, seed: nx.gaussian_random_partition_graph(n, 25, 3, 0.25, 0.005, seed=seed),
        ("locality",),
    ),
    "Lancichinetti–Fortunato–Radicchi": Generator(lancichinetti, ("fitness", "locality")),
}
"""Listed, with their truth, after the training set was fixed and before any was fitted."""

PLANTED = {
    "preference": es.Composed(m=3, preference=1),
    "fitness": es.Composed(m=3, fitness=1),
    "ageing": es.Composed(m=3, preference=1, ageing=10),
    "inside": es.Composed(m=2, preference=1, inside=0.5),
    "closure": es.Composed(m=3, preference=0.5, closure=0.6),
    "copying": es.Composed(m=3, copying=0.7),
    "locality": es.Composed(m=3, preference=0.5, locality=0.85, reach=12, dimensions=0),
    "teams": es.Composed(m=3, preference=0.5, teams=0.5),
}
