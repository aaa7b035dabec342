"""Classic generators: other people's where they exist, and otherwise written literally.

Each takes a `random.Random` first, and returns a list of edges.
"""

import itertools
import math
import random

import igraph
import networkx as nx


def from_igraph(rng, generator, *arguments, **options):
    igraph.set_random_number_generator(rng)
    try:
        return generator(*arguments, **options).get_edgelist()
    finally:
        igraph.set_random_number_generator(random)


def barabasi_albert(rng, n, m):
    """NetworkX starts from a star."""
    return list(nx.barabasi_albert_graph(n, m, seed=rng).edges)


def nonlinear_preference(rng, n, m, power):
    options = {"outpref": True, "zero_appeal": 0, "start_from": igraph.Graph.Full(m + 1)}
    return from_igraph(rng, igraph.Graph.Barabasi, n, m, power=power, **options)


def holme_kim(rng, n, m, chance):
    """NetworkX pops its targets from a set, which biases it, so this one is literal."""
    graph = nx.complete_graph(m + 1)
    for newcomer in range(m + 1, n):
        ends, targets, anchor = [end for edge in graph.edges for end in edge], [], None
        while len(targets) < m:
            options = [] if anchor is None else [v for v in graph[anchor] if v not in targets]
            if options and rng.random() < chance:
                targets.append(rng.choice(options))
            else:
                anchor = rng.choice([end for end in ends if end not in targets])
                targets.append(anchor)
        graph.add_edges_from((newcomer, target) for target in targets)
    return list(graph.edges)


def _attach(rng, n, m, factor):
    """A node's weight is its degree times ``factor(node, age)``."""
    edges, degrees = list(itertools.combinations(range(m + 1), 2)), [m] * (m + 1)
    for newcomer in range(m + 1, n):
        weights = [degrees[node] * factor(node, newcomer - node) for node in range(newcomer)]
        for _ in range(m):
            (target,) = rng.choices(range(newcomer), weights)
            weights[target], degrees[target] = 0, degrees[target] + 1
            edges.append((newcomer, target))
        degrees.append(m)
    return edges


def bianconi_barabasi(rng, n, m):
    fitness = [rng.random() for _ in range(n)]
    return _attach(rng, n, m, lambda node, age: fitness[node])


def exponential_ageing(rng, n, m, lifetime):
    return _attach(rng, n, m, lambda node, age: math.exp(-age / lifetime))


def power_law_ageing(rng, n, m, exponent):
    """The form of ageing in igraph's C library, which its Python package does not offer."""
    return _attach(rng, n, m, lambda node, age: age**-exponent)


def duplication_divergence(rng, n, kept):
    return list(nx.duplication_divergence_graph(n, kept, seed=rng).edges)


def geometric(rng, n, reach):
    return from_igraph(rng, igraph.Graph.GRG, n, math.sqrt(reach / n / math.pi))


def watts_strogatz(rng, n, k, beta):
    return list(nx.watts_strogatz_graph(n, k, beta, seed=rng).edges)


def planted_partition(rng, groups, size, within, between):
    return list(nx.planted_partition_graph(groups, size, within, between, seed=rng).edges)


def erdos_renyi(rng, n, edges):
    return list(nx.gnm_random_graph(n, edges, seed=rng).edges)


def static_fitness(rng, n, edges, spread):
    """Chung and Lu's model with a fixed number of edges."""
    weights = [rng.lognormvariate(0, spread) for _ in range(n)]
    return from_igraph(rng, igraph.Graph.Static_Fitness, edges, weights)


def chung_lu(rng, n, edges, spread):
    weights = [rng.lognormvariate(0, spread) for _ in range(n)]
    scale = 2 * edges / sum(weights)
    graph = nx.expected_degree_graph([scale * each for each in weights], rng, selfloops=False)
    return list(graph.edges)
