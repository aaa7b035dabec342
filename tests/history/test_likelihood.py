import itertools
import math
from collections import Counter
from functools import cache
from random import Random

import networkx as nx
import numpy as np
import pytest
from scipy import integrate, stats

from edgesat.history.chooser import Chooser, Graph, Urn
from edgesat.history.events import read_events
from edgesat.history.fitness import posterior
from edgesat.history.likelihood import Choices, Likelihood
from edgesat.history.replay import replay
from edgesat.history.terms import TERMS
from edgesat.history.weights import WEIGHT
from tests.awkward_networks import network_of
from tests.literal_growth import Literal

PAST = Literal(3, edges=22, m=2, inside=0.25, closure=0.4, varied_m=True).edges
NODES = max(map(max, PAST)) + 1
WEIGHTS = {"exponent": 0.8, "decay": 1.0, "retry": 0.4}


def likelihood_of(network):
    events = read_events(network, replay(network))
    return Likelihood(Choices(events), events.scored)


@cache
def next_events(kind):
    """The likelihood of the past with each possible next event."""
    if kind == "partners":
        sets = itertools.combinations(range(NODES), 3)
        options = {chosen: [(NODES, node) for node in chosen] for chosen in sets}
    else:
        options = {tuple(sorted(pair)): [pair] for pair in nx.non_edges(nx.Graph(PAST))}
    found = {}
    for chosen, edges in options.items():
        # A new pair in between keeps an inside edge from passing for the last one's own.
        spacer = [(NODES + 1, NODES + 2)] * (kind == "pairs")
        network = network_of([*PAST, *spacer, *edges], ordered=True)
        found[chosen] = likelihood_of(network)
    return found


def chances_and_draws(rule, kind, draws=3000):
    options = next_events(kind)
    chances = {}
    for likelihood in options.values():
        events, point = likelihood.choices.events, likelihood.begin(rule)
        chosen = tuple(sorted(events.drawn[events.drawn_bounds[-2] :].tolist()))
        chances[chosen] = math.exp(point.logs[-1]) * (6 if kind == "partners" else 1)
    graph, random = Graph(), Random(1)
    for event in range(len(events) - 1):
        graph.add(events.edges_of(event), events.nodes[event + 1])
    before = Likelihood(likelihood.choices, np.arange(len(events)) == len(events) - 2)
    weights = before.weigh(rule, point.credit).state[: events.nodes[-2], WEIGHT]
    chooser = Chooser(rule, graph, Urn(weights, random), random)
    draw = chooser.pair if kind == "pairs" else lambda: chooser.partners(3)
    counts = Counter(tuple(sorted(draw())) for _ in range(draws))
    return np.array([*chances.values()]), np.array([counts[chosen] for chosen in chances])


def agreement(chances, counts):
    return stats.chisquare(counts, chances / chances.sum() * counts.sum()).pvalue


@pytest.mark.parametrize("name", [n for n, each in TERMS.items() if each.acts_on == "partners"])
def test_each_way_to_choose_partners_is_a_law_that_the_chooser_follows(name):
    chances, counts = chances_and_draws(WEIGHTS | {name: 0.7}, "partners")
    assert chances.sum() == pytest.approx(1, abs=0.01)
    assert agreement(chances, counts) > 1e-3
    assert agreement(chances_and_draws(WEIGHTS, "partners", 0)[0], counts) < 1e-6


@pytest.mark.parametrize("name", [n for n, each in TERMS.items() if each.acts_on == "pairs"])
def test_each_way_to_choose_a_pair_is_the_law_that_the_chooser_follows(name):
    chances, counts = chances_and_draws(WEIGHTS | {name: 0.7}, "pairs", 6000)
    assert agreement(chances, counts) > 1e-3
    assert agreement(chances_and_draws(WEIGHTS, "pairs", 0)[0], counts) < 1e-6


@pytest.mark.parametrize("retry", [0, 1])
def test_saturation_enters_exactly_through_the_pairs_still_free(retry):
    likelihood = likelihood_of(Literal(1, edges=150, m=1, inside=0.85, preference=1).network())
    events, graph, literal = likelihood.choices.events, nx.Graph(), []
    for event in range(len(events)):
        weight = {v: k**1.3 * math.exp(2 * v / events.n_nodes) for v, k in graph.degree}
        total, edges = sum(weight.values()), events.edges_of(event)
        if events.scored[event] and events.paired[event]:
            i, j = edges[0]
            free = sum(weight[a] * weight[b] for a, b in nx.non_edges(graph))
            left = [sum(weight[v] for v in nx.non_neighbors(graph, end)) for end in (i, j)]
            ways = (1 / left[0] + 1 / left[1]) / total if retry else 1 / free
            literal.append(math.log(weight[i] * weight[j] * ways))
        graph.add_edges_from(edges)
    logs = likelihood.begin({"exponent": 1.3, "decay": 2, "retry": retry}).logs
    assert len(literal) > 50
    assert logs[events.paired[likelihood.at]] == pytest.approx(literal, abs=1e-9)


@pytest.mark.parametrize(("spread", "hits", "exposure"), [(0.5, 0, 3), (1, 7, 2), (0.1, 300, 250)])
def test_expected_fitness_matches_quadrature(spread, hits, exposure):
    def moment(power):
        def density(z):
            fitness = math.exp(spread * z - spread**2 / 2)
            return fitness**power * stats.poisson.pmf(hits, fitness * exposure) * stats.norm.pdf(z)

        return integrate.quad(density, -6, 6, points=[0, 1, 2], epsabs=0)[0]

    mean, _ = posterior({"variance": spread**2}, np.array([hits]), np.array([exposure]))
    assert mean[0] == pytest.approx(moment(1) / moment(0), rel=0.01)


def test_the_urn_follows_weights_that_rise_and_fall():
    urn = Urn(np.array([1.0, 5, 2]), Random(1))
    for node, weight in (1, 0.5), (0, 4), (3, 3), (1, 1):
        urn.set(node, weight)
    counts = np.bincount([urn.draw(barred={2}) for _ in range(4000)])
    assert counts[2] == 0
    assert agreement(np.array([4, 1, 3]), counts[[0, 1, 3]]) > 1e-3
    assert agreement(np.array([4, 0.5, 3]), counts[[0, 1, 3]]) < 1e-6
