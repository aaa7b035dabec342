"""Networks whose mechanisms are known: mostly from generators that we did not write."""

import random
from collections.abc import Callable
from typing import NamedTuple

import igraph
import networkx as nx
import numpy as np

import edgesat as es


class Generator(NamedTuple):
    """`make(n, seed)`; its mechanisms, each of a sizeable effect; and the structural one."""

    make: Callable
    present: tuple[str, ...]
    structural: str | None = None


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
