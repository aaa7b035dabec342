"""Grow a network by a fitted rule: onwards from its history, or anew as a surrogate.

Only new, undirected edges are grown, so the rule must have been fitted to those alone.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from edgesat.engine._graph import NOBODY
from edgesat.history.choice import DRAWN_AMONG, Rows, draw_steps, empty_rows
from edgesat.history.events import TEAM, Events
from edgesat.history.likelihood import scorer_of
from edgesat.history.rule import APART, SHAPE, Menu, Rule, Weights
from edgesat.history.steps import ARRIVAL, PAIR, SET
from edgesat.history.table import Table
from edgesat.history.world import STEPS_PER_CALL, Scales, World, happen, new_world
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.past import MOST_PARTNERS, arc
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, Origin
from edgesat.support.jit import Array, lean_kernel
from edgesat.support.parallel import stop_if_abandoned
from edgesat.support.seeds import derive_seed

_PHASES, _CHECKS, _LEEWAY = 12, 300, 1.3
INSIDE_EDGE, LONE_ARRIVAL = np.array([(0, 2, 0), (1, 1, 0)])
"""A *shape* of event: its newcomers, its existing members, and whether all of them are linked."""


@dataclass(frozen=True, kw_only=True)
class Growth:
    """A rule, and for each phase of its history the shapes of events, each with its count.

    `spreads` are the sums of cubed degrees after 1, 2, 4, ... edges.
    """

    rule: Rule
    scales: Scales
    edges: int
    spreads: tuple[float, ...]
    phases: tuple[tuple[tuple[int, ...], ...], ...]


def shapes_of(events: Events) -> IntArray:
    sizes = np.minimum(events.sizes, MOST_PARTNERS)
    return np.column_stack([np.diff(events.nodes), sizes, events.use == TEAM])


def spreads_of(edges: EdgeArray) -> tuple[float, ...]:
    counts = 2 ** np.arange(len(edges).bit_length() + 1)
    sums = [np.sum(np.bincount(edges[:count].ravel()) ** 3.0) for count in counts]
    return tuple((sums * np.maximum(counts / len(edges), 1) ** 2.5).tolist())


def growth_of(events: Events, rule: Rule, scales: Scales, without: frozenset[str]) -> Growth:
    """Links of a kind that is left out are given to the newcomers."""
    shapes = shapes_of(events)
    if "teams" in without:
        shapes[:, 2] = 0
        shapes[shapes[:, 0] == 0] = INSIDE_EDGE
    if "inside" in without:
        shapes = shapes[shapes[:, 0] > 0]
    if without & {"teams", "inside"}:
        new, old, is_clique = shapes.T
        lacking = len(events.edges) - np.sum(
            new + old - 1 + is_clique * (new + old - 1) * (new + old - 2) // 2
        )
        takers = np.flatnonzero(new > 0)
        extra = np.diff(np.linspace(0, max(lacking, 0), len(takers) + 1).astype(int))
        shapes[takers, 1] = np.minimum(old[takers] + extra, MOST_PARTNERS)
    # The first phases are short, as a small network has room for few inside edges.
    cuts = np.append(np.geomspace(1, len(shapes), _PHASES), np.linspace(0, len(shapes), _PHASES))
    counts = [
        Counter(map(tuple, shapes[first:end].tolist()))
        for first, end in pairwise(np.unique(cuts.round().astype(int)))
    ]
    phases = tuple(tuple((*shape, n) for shape, n in sorted(each.items())) for each in counts)
    return Growth(
        rule=rule,
        scales=scales,
        edges=len(events.edges),
        spreads=spreads_of(events.edges),
        phases=phases,
    )


def grow_surrogate(
    growth: Growth, seed: int, index: int, mechanisms: Sequence[Mechanism] | None = None
) -> Network:
    """Grow one network of the history's size, with the same mix of events in each phase."""
    generator = np.random.default_rng(derive_seed(seed, "surrogate", index))
    menu = Menu(mechanisms or [*catalogue().values()]).narrowed(growth.rule)
    listed = [np.array(phase) for phase in growth.phases]
    shapes = [generator.permutation(np.repeat(each[:, :3], each[:, 3], axis=0)) for each in listed]
    n = growth.scales.nodes
    world = new_world(menu, growth.scales, np.arange(n), growth.edges)
    shapes.append(np.tile(INSIDE_EDGE, (growth.edges, 1)))
    unknown, count = np.zeros((2, 0, 2)), growth.edges
    edges = grow_on(
        world, menu, growth.rule, unknown, np.vstack(shapes), count, growth.spreads, generator
    )
    origin = Origin(source="a surrogate of a history", seed=seed)
    return Network.trusted(
        n_nodes=int(world.past.now["nodes"]), edges=edges, ordered=True, origin=origin
    )


def fitness_posterior(table: Table, rule: Rule) -> FloatArray:
    """At the end, the log of each node's expected fitness in both roles, and its log's variance."""
    scorer = scorer_of(table, rule)
    logs, records = scorer.learn_until(len(table.at)), scorer.records.of
    if not len(records):
        return np.array([logs, np.zeros_like(logs)])
    prior, learnt = scorer.weights.extras[:SHAPE], records["by_hits"]
    return np.array([logs, np.where(learnt > 0, np.minimum(learnt, prior), prior)])


def _draw_fitness(extras: FloatArray, known: FloatArray, nodes: int, rng: Generator) -> FloatArray:
    """Draw log fitness. A root of a gamma law is nearly normal (Wilson and Hilferty)."""
    unseen, alike, root = nodes - known.shape[1], 1 - extras[APART], max(extras[SHAPE] / 3, 1e-6)
    variance = np.vstack([known[1], np.tile(extras[:SHAPE], (unseen, 1))])
    normal = rng.normal(size=(nodes, 2)) @ np.array([[1, alike], [0, np.sqrt(1 - alike**2)]])
    scatter = root * (np.sqrt(variance) * normal - (1 - root) * variance / 2)
    logs = np.pad(known[0], ((0, unseen), (0, 0)))
    return np.asarray(logs + np.log1p(np.maximum(scatter, -0.99)) / root)


def grow_on(
    world: World,
    menu: Menu,
    rule: Rule,
    posterior: FloatArray,
    shapes: IntArray,
    count: int,
    spreads: Sequence[float],
    rng: Generator,
) -> EdgeArray:
    """Add events of these shapes until there are `count` more edges, and return those.

    Terms that feed on new links can run away, and draw all to a few nodes. So they are damped
    while the new edges are more concentrated than as many real ones were, by `spreads`.
    """
    now, largest, weights = world.past.now, int(shapes[:, :2].sum(axis=1).max()), menu.weights(rule)
    fitness = _draw_fitness(weights.extras, posterior, len(world.past.node) - 1, rng)
    now["stream"], before = rng.integers(2**63), int(now["edges"])
    rows, members = empty_rows(DRAWN_AMONG + 1, len(menu.columns)), np.zeros((1, largest), np.int64)
    contacts, goal = np.zeros((min(largest**2, count), 2), np.int32), before + count
    timed = [term for each in menu.mechanisms if each.needs for term in each.law.terms]
    feeds = np.array([term in timed or term.of == "pair" for term in menu.columns], bool)
    gains, damped, done = np.zeros(len(fitness)), weights, before
    for first in range(0, len(shapes), size := min(max(count // _CHECKS, 25), STEPS_PER_CALL)):
        stop_if_abandoned()
        _grow(world, damped, fitness, rows, shapes[first : first + size], goal, members, contacts)
        np.add.at(gains, world.past.ends[2 * done : 2 * (done := int(now["edges"]))], 1)
        if done == goal:
            break
        at, logs = np.log2(max(done - before, 1)), np.log(spreads)
        real = np.interp(at, range(len(logs)), logs) + max(at - len(logs) + 1, 0) * np.log(8)
        damping = min(_LEEWAY * np.exp(real) / max(gains @ gains**2, 1), 1) ** 3
        damped = weights._replace(terms=weights.terms * np.where(feeds, damping, 1))
    return np.array(world.past.ends[2 * before : 2 * done]).reshape(-1, 2)


@lean_kernel
def _grow(
    world: World,
    rule: Weights,
    fitness: Array,
    rows: Rows,
    shapes: Array,
    goal: int,
    drawn: Array,
    contacts: Array,
) -> None:
    past, members = world.past, drawn[0]
    for event in range(len(shapes)):
        new, is_clique = shapes[event, 0], shapes[event, 2]
        old = min(shapes[event, 1], past.now.nodes)
        if past.now.edges >= goal or past.now.nodes + new > len(fitness):
            continue
        kind = PAIR if (new, old) == (0, 2) else ARRIVAL if (new, old) == (1, 1) else SET
        past.now.time = past.now.edges + 1
        draw_steps(world, kind, rule, fitness, rows, drawn, old)
        while old and members[old - 1] == NOBODY:
            old -= 1
        for index in range(new):
            members[old + index] = past.now.nodes + index
        count, size = 0, old + new
        for one in range(1 if is_clique else max(size - 1, 1), size):
            for other in range(one):
                if past.now.edges + count < goal and arc(past, members[one], members[other]) < 0:
                    contacts[count, 0], contacts[count, 1] = members[one], members[other]
                    count += 1
        if count:
            happen(world, contacts[:count], past.now.nodes + new)
