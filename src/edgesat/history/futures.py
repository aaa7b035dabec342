"""Grow a history onwards by its fitted rule."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np

from edgesat.history.chooser import Chooser, Graph, Urn
from edgesat.history.events import MOST_PARTNERS, TEAM, Events
from edgesat.history.fitness import draw_fitness, posterior
from edgesat.history.terms import Rule, term
from edgesat.history.weights import birthdays, log_ages, log_kernel
from edgesat.network import EdgeArray, FloatArray, IntArray
from edgesat.support.parallel import stop_if_abandoned

_LARGEST_LOG = 200.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Present:
    """All that a future depends on.

    Attributes
    ----------
    covariance : ndarray
        Of the terms of `rule`, in their order.
    hits, exposure : ndarray
        Each node's record, from which its fitness is drawn.
    recent : ndarray
        The events whose kinds and sizes a future draws from.
    """

    events: Events
    rule: Rule
    covariance: FloatArray
    typical_degree: float
    youngest: float
    hits: FloatArray
    exposure: FloatArray
    recent: IntArray

    def graph(self) -> Graph:
        graph = Graph()
        for event, nodes in enumerate(self.events.nodes[1:].tolist()):
            graph.add(self.events.edges_of(event), nodes)
        return graph


class _Scale:
    """Keeps an urn's weights up to date as a graph grows."""

    def __init__(self, present: Present, rule: Rule, graph: Graph, fitness: FloatArray) -> None:
        n, most = present.events.n_nodes, len(fitness)
        logs = log_kernel(rule, np.arange(1.0, most + 1), present.typical_degree)
        self.by_degree = np.exp(np.append(0, logs - logs[: graph.largest].mean())).tolist()
        self.by_age = np.exp(
            -rule.get("power_decay", 0) * log_ages(birthdays(most), present.youngest)
        ).tolist()
        self.birthdays = birthdays(most)[1:].tolist() if rule.get("power_decay") else []
        self.graph, self.fitness = graph, fitness.tolist()
        self.rate, self.origin = rule.get("decay", 0) / n, n

    def weight(self, node: int) -> float:
        neighbours = self.graph.neighbours
        youth = math.exp(min(self.rate * (node - self.origin), _LARGEST_LOG * 2))
        by_age = self.by_age[len(neighbours) - 1 - node]
        return float(self.by_degree[len(neighbours[node])] * self.fitness[node] * youth * by_age)

    def weights(self) -> FloatArray:
        self.origin = len(self.graph.own)
        return np.array([*map(self.weight, range(self.origin))])

    def renew(self, urn: Urn, members: list[int], before: int) -> None:
        """Follow an event of these `members`, before which there were so many nodes."""
        now = len(self.graph.own)
        if self.rate * (now - self.origin) > _LARGEST_LOG:
            urn.fill(self.weights())
            return
        older = [new - age for new in range(before, now) for age in self.birthdays if age <= new]
        for node in (*members, *older):
            urn.set(node, self.weight(node))


def expected_weights(present: Present, graph: Graph) -> FloatArray:
    fitness = posterior(present.rule, present.hits, present.exposure)[0]
    return _Scale(present, present.rule, graph, fitness).weights()


def likely_pairs(
    present: Present, graph: Graph, weights: FloatArray, draws: int, seed: int
) -> list[tuple[int, ...]]:
    """Draw inside edges in the graph as it stands. Return the distinct ones, commonest first."""
    random = Random(seed)
    chooser = Chooser(present.rule, graph, Urn(weights, random), random)
    counts = Counter(tuple(sorted(pair)) for _ in range(draws) if (pair := chooser.pair()))
    return [pair for pair, _ in counts.most_common()]


def grow_futures(task: tuple[Present, int, list[int]]) -> list[EdgeArray]:
    """For each seed, draw the rule, the fitnesses and the mix of events, and add so many edges."""
    present, count, seeds = task
    graph, futures = present.graph(), []
    now = len(graph.own), len(graph.ends) // 2, graph.largest
    for seed in seeds:
        _grow(present, graph, now[1] + count, seed)
        futures.append(np.array(graph.ends[2 * now[1] :], np.int32).reshape(-1, 2)[:count])
        graph.take_back(*now)
    return futures


def _grow(present: Present, graph: Graph, goal: int, seed: int) -> None:
    events, generator, random = present.events, np.random.default_rng(seed), Random(seed)
    drawn = np.array([*present.rule.values()])
    if present.rule:
        drawn = generator.multivariate_normal(drawn, present.covariance, check_valid="ignore")
    rule = {
        name: min(max(float(value), term(name).low), term(name).high)
        for name, value in zip(present.rule, drawn, strict=True)
    }
    recent = generator.choice(present.recent, len(present.recent))
    joins = np.diff(events.nodes)[recent]
    is_clique = events.paired[recent] | (events.use[recent] == TEAM) | (joins > 1)
    kinds = np.column_stack(
        [joins, np.minimum(events.sizes[recent], MOST_PARTNERS), is_clique]
    ).tolist()
    mean, shape = posterior(rule, present.hits, present.exposure)
    newcomers = draw_fitness(rule, 2 * (goal - len(events.edges)) + int(joins.max()), generator)
    fitness = np.append(np.maximum(generator.gamma(shape, mean / shape), 1e-9), newcomers)
    scale = _Scale(present, rule, graph, fitness)
    urn = Urn(scale.weights(), random)
    chooser = Chooser(rule, graph, urn, random)
    while len(graph.ends) < 2 * goal:
        stop_if_abandoned()
        (new, size, linked_all), n = random.choice(kinds), len(graph.own)
        if not new and len(graph.ends) >= n * (n - 1):
            new, size = 1, 1  # No pair is free, so only an arrival can add an edge.
        chosen = list(chooser.pair() or ()) if (new, size) == (0, 2) else chooser.partners(size)
        members = [*chosen, *range(n, n + new)]
        pairs = combinations(members, 2) if linked_all else ((node, n) for node in chosen)
        graph.add([(a, b) for a, b in pairs if b >= n or b not in graph.linked[a]], n + new)
        scale.renew(urn, members, n)
