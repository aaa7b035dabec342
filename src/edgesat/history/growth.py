"""Grow a network by a fitted rule: onwards from its history, or anew as a surrogate.

Only new, undirected edges are grown, so the rule must have been fitted to those alone.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from edgesat.engine._graph import NOBODY
from edgesat.history.choice import DRAWN_AMONG, Rows, draw_steps, empty_rows
from edgesat.history.likelihood import Likelihood
from edgesat.history.result import Growth
from edgesat.history.rule import APART, SHAPE, Menu, Rule, Weights
from edgesat.history.selection import Selection
from edgesat.history.steps import ARRIVAL, PAIR, SET, Steps, Use, bare
from edgesat.history.table import Table, menu_for
from edgesat.history.world import STEPS_PER_CALL, World, happen, new_world
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.past import MOST_PARTNERS, Past, arc
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, Origin
from edgesat.support.jit import Array, lean_kernel
from edgesat.support.parallel import while_awaited
from edgesat.support.seeds import derive_seed

_PHASES, _CHECKS, _LEEWAY = 12, 300, 1.3
INSIDE_EDGE, LONE_ARRIVAL = np.array([(0, 2, 0), (1, 1, 0)])
"""A *shape* of event: its newcomers, its existing members, and whether all of them are linked."""


def shapes_of(events: Steps) -> IntArray:
    sizes = np.minimum(events.sizes, MOST_PARTNERS)
    return np.column_stack([np.diff(events.nodes), sizes, events.use == Use.TEAMS])


def spreads_of(edges: EdgeArray) -> tuple[float, ...]:
    counts = 2 ** np.arange(len(edges).bit_length() + 1)
    sums = [np.sum(np.bincount(edges[:count].ravel()) ** 3.0) for count in counts]
    return tuple((sums * np.maximum(counts / len(edges), 1) ** 2.5).tolist())


def growth_of(events: Steps, selection: Selection) -> Growth:
    """Fit the best rule again to the bare events, unless that would change nothing."""
    table, rule, shapes = selection.likelihood.table, selection.best.rule, shapes_of(events)
    used = table.menu.narrowed(rule).mechanisms
    if any(each.needs for each in used) or len(table.steps) > len(events) or events.directed:
        table = Table(bare(events), menu_for(bare(events), used))
        start = {name: value for name, value in rule.items() if name in table.menu}
        rule = Likelihood(table).maximise(start, selection.scale).rule
    if "teams" in selection.without:
        shapes[:, 2] = 0
        shapes[shapes[:, 0] == 0] = INSIDE_EDGE
    if "inside" in selection.without:
        shapes = shapes[shapes[:, 0] > 0]
    if selection.without & {"teams", "inside"}:  # The links that are left out go to the newcomers.
        others, takers = shapes[:, :2].sum(axis=1) - 1, np.flatnonzero(shapes[:, 0])
        lacking = events.n_edges - others.sum() - shapes[:, 2] @ (others * (others - 1) // 2)
        extra = np.diff(np.linspace(0, max(lacking, 0), len(takers) + 1).astype(int))
        shapes[takers, 1] = np.minimum(shapes[takers, 1] + extra, MOST_PARTNERS)
    # The first phases are short, as a small network has room for few inside edges.
    cuts = np.append(np.geomspace(1, len(shapes), _PHASES), np.linspace(0, len(shapes), _PHASES))
    spans = pairwise(np.unique(cuts.round().astype(int)))
    counts = (Counter(map(tuple, shapes[first:end].tolist())) for first, end in spans)
    phases = tuple(tuple((*shape, n) for shape, n in sorted(each.items())) for each in counts)
    edges, spreads = events.n_edges, spreads_of(events.contacts)
    return Growth(rule=rule, scales=table.scales, edges=edges, spreads=spreads, phases=phases)


def grow_surrogate(growth: Growth, seed: int, index: int) -> Network:
    """Grow one network of the history's size, with the same mix of events in each phase."""
    rng, count = np.random.default_rng(derive_seed(seed, "surrogate", index)), growth.edges
    menu, listed = Menu(catalogue().values()).narrowed(growth.rule), map(np.array, growth.phases)
    shapes = [rng.permutation(np.repeat(each[:, :3], each[:, 3], axis=0)) for each in listed]
    world = new_world(menu, growth.scales, np.arange(growth.scales.nodes), count)
    start = Start(world, menu, np.zeros((2, 0, 2)), growth.spreads)
    edges = start.grow(growth.rule, np.vstack([*shapes, *[INSIDE_EDGE] * count]), count, rng)
    origin = Origin(source="a surrogate of a history", seed=seed)
    return Network.trusted(n_nodes=int(edges.max()) + 1, edges=edges, ordered=True, origin=origin)


class Start(NamedTuple):
    """A world to grow on from, with the `final_fitness` of the nodes that are in it."""

    world: World
    menu: Menu
    fitness: FloatArray
    spreads: Sequence[float]

    def grow(self, rule: Rule, shapes: IntArray, count: int, rng: Generator) -> EdgeArray:
        """Add events of these shapes to a copy until there are `count` more edges. Return those.

        Terms that feed on new links can run away, and draw all to a few nodes. So they are damped
        while the new edges are more concentrated than as many real ones were, by `spreads`.
        """
        past, menu = Past(*(each.copy() for each in self.world.past)), self.menu
        world, weights = World(past, *(each.copy() for each in self.world[1:])), menu.weights(rule)
        fitness = self._fitness(weights.extras, rng)
        rows = empty_rows(DRAWN_AMONG + 1, len(menu.columns))
        past.now["stream"], before = rng.integers(2**63), int(past.now["edges"])
        timed = [term for each in menu.mechanisms if each.needs for term in each.law.terms]
        feeds = np.array([term in timed or term.of == "pair" for term in menu.columns], bool)
        gains, damped, done, logs = np.zeros(len(fitness)), weights, before, np.log(self.spreads)
        largest = int(shapes[:, :2].sum(axis=1).max())
        room = np.zeros((1, largest), np.int64), np.zeros((min(largest**2, count), 2), np.int32)
        size = min(max(count // _CHECKS, 25), STEPS_PER_CALL)
        for first in while_awaited(range(0, len(shapes), size)):
            _grow(world, damped, fitness, rows, shapes[first : first + size], before + count, room)
            np.add.at(gains, past.ends[2 * done : 2 * (done := int(past.now["edges"]))], 1)
            if done == before + count:
                break
            at = np.log2(max(done - before, 1))
            real = np.interp(at, range(len(logs)), logs) + max(at - len(logs) + 1, 0) * np.log(8)
            damping = min(_LEEWAY * np.exp(real) / max(gains @ gains**2, 1), 1) ** 3
            damped = weights._replace(terms=weights.terms * np.where(feeds, damping, 1))
        return np.array(past.ends[2 * before : 2 * done]).reshape(-1, 2)

    def _fitness(self, extras: FloatArray, rng: Generator) -> Array:
        """Draw log fitness. A root of a gamma law is nearly normal (Wilson and Hilferty)."""
        alike, root = 1 - extras[APART], max(extras[SHAPE] / 3, 1e-6)
        logs, unseen = self.fitness[0], len(self.world.past.node) - 1 - self.fitness.shape[1]
        variance = np.vstack([self.fitness[1], np.tile(extras[:SHAPE], (unseen, 1))])
        normal = np.dot(rng.normal(size=variance.shape), [[1, alike], [0, np.sqrt(1 - alike**2)]])
        scatter = root * (np.sqrt(variance) * normal - (1 - root) * variance / 2)
        return np.pad(logs, ((0, unseen), (0, 0))) + np.log1p(np.maximum(scatter, -0.99)) / root


@lean_kernel
def _grow(
    world: World, rule: Weights, fitness: Array, rows: Rows, shapes: Array, goal: int, room: Array
) -> None:
    """Add events until there are `goal` edges. `room` is for an event's members and contacts."""
    past, members, contacts = world.past, room[0][0], room[1]
    for event in range(len(shapes)):
        new, old = shapes[event, 0], min(shapes[event, 1], past.now.nodes)
        if past.now.edges >= goal or past.now.nodes + new > len(fitness):
            continue
        kind = PAIR if (new, old) == (0, 2) else ARRIVAL if (new, old) == (1, 1) else SET
        past.now.time, count = past.now.edges + 1, 0
        draw_steps(world, kind, rule, fitness, rows, room[0], old)
        while old and members[old - 1] == NOBODY:
            old -= 1
        for index in range(new):
            members[old + index] = past.now.nodes + index
        for one in range(1 if shapes[event, 2] else max(old + new - 1, 1), old + new):
            for other in range(one):
                if past.now.edges + count < goal and arc(past, members[one], members[other]) < 0:
                    contacts[count, 0], contacts[count, 1] = members[one], members[other]
                    count += 1
        if count:
            happen(world, contacts[:count], past.now.nodes + new)
