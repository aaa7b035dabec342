"""Check a rule on the last fifth of a history, having fitted it to the rest.

At each later step the rule makes choices of its own, in the network as it really stood.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import scipy

from edgesat.history.choice import DRAWN_AMONG, draw_steps, empty_rows
from edgesat.history.likelihood import Likelihood, Scorer
from edgesat.history.result import Comparison, HeldOut
from edgesat.history.rule import Rule
from edgesat.history.steps import Steps
from edgesat.history.table import Table
from edgesat.history.world import advance, world_for
from edgesat.network import FloatArray, IntArray

FEATURES = ("degree", "age", "idleness", "triangles", "nearness", "unevenness")
OF_PAIRS = ("triangles", "nearness")
_HELD_SHARE, _FEWEST_STEPS, _MOST_STEPS, _DRAWS = 0.2, 20, 1000, 10
_LEVEL, _LEAST_MISS = 0.02, 0.1
_DIMENSIONS, _DIFFUSION_STEPS = 16, 12
_RIVALS: dict[str, Rule] = {
    "degree": {"exponent": 0.5},
    "mixture": {"exponent": 0.5, "closure_any": 0.1, "pair_closure": 0.1},
    "uniform": {},
}


def check_rule(table: Table, events: Steps, rule: Rule, changes: Iterable[int]) -> HeldOut | None:
    """Refit `rule` to the earlier steps, since any `changes`, and try it on the rest."""
    steps, times, done = table.steps, table.steps.times[table.at], np.cumsum(table.choices)
    split = times[np.searchsorted(done, (1 - _HELD_SHARE) * done[-1])]
    earlier, later = Likelihood(table, times < split), Likelihood(table, times >= split)
    if min(len(earlier.at), len(later.at)) < _FEWEST_STEPS:
        return None
    for event in changes:
        recent = Likelihood(table, (times < split) & (steps.event[table.at] >= event))
        earlier = recent if recent.choices >= later.choices else earlier
    starts = {"rule": rule} | _RIVALS
    rules = {name: earlier.maximise(start, 0.2).rule for name, start in starts.items()}
    tried = later.at[np.linspace(0, len(later.at) - 1, min(len(later.at), _MOST_STEPS)).astype(int)]
    described = np.array([*_describe(table, events, rules["rule"], table.at[tried])])
    features = dict(_compare(described, len(tried) / len(earlier.at)))
    return HeldOut(
        edges=int(steps.counts[steps.scored & (steps.times >= split)].sum()),
        passed=not any(feature.misses for feature in features.values()),
        log_likelihood={x: float(later.of(rules[x]).logs.sum() / later.choices) for x in rules},
        features=features,
    )


def _describe(table: Table, events: Steps, rule: Rule, tried: IntArray) -> Iterator[FloatArray]:
    """The `FEATURES` of each tried step: first as it was, and then in each of the rule's draws."""
    steps, menu, scorer = table.steps, table.menu.narrowed(rule), Scorer(table, rule)
    world, weights = world_for(steps, menu, table.scales), menu.weights(rule)
    rows = empty_rows(DRAWN_AMONG * (1 + 2 * (len(tried) == _MOST_STEPS)) + 1, len(menu.columns))
    places, known = _places(events, steps.event[tried[0] - 1] + 1), 0
    around, last_link = [set[int]() for _ in places], np.zeros(len(places), int)
    for step in tried.tolist():
        advance(world, steps, step)
        for edge in range(known, known := world.past.now["edges"]):
            one, other = events.contacts[edge].tolist()
            around[one].add(other)
            around[other].add(one)
            last_link[one] = last_link[other] = events.owner[edge]
        world.past.now["time"], real = steps.times[step], steps.members_of(step)
        chosen, count = np.tile(real, (1 + _DRAWS, 1)), len(real)
        fitness = scorer.fitness_before(step)
        draw_steps(world, steps.kinds[step], weights, fitness, rows, chosen[1:], count)
        chosen[(chosen < 0).any(axis=1)] = real

        idle = np.maximum(steps.event[step] - last_link[chosen], 1)
        logs = np.log([world.past.node["degree"][chosen], steps.nodes[step] - chosen, idle])
        features = np.vstack([logs.mean(axis=2), np.full((3, len(chosen)), np.nan)])
        if count > 1:
            for draw, nodes in enumerate(chosen.tolist()):
                linked = any(one in around[other] for one, other in combinations(nodes, 2))
                shares = not around[nodes[0]].isdisjoint(around[nodes[1]])
                features[3, draw] = shares if steps.is_inside[step] else linked
            crossed = places[chosen].sum(axis=1) ** 2 - np.sum(places[chosen] ** 2, axis=1)
            features[4:] = crossed.sum(axis=1) / (count * (count - 1)), np.ptp(logs[0], axis=1)
        yield features


def _compare(described: FloatArray, fit_noise: float) -> Iterator[tuple[str, Comparison]]:
    """Compare each feature's mean. `fit_noise` is the variance that the fit adds, as a share."""
    threshold = scipy.special.ndtri(1 - _LEVEL / 2 / len(FEATURES))
    for name, values in zip(FEATURES, described.swapaxes(0, 1), strict=True):
        values = values[~np.isnan(values[:, 0])]
        if len(values) >= _FEWEST_STEPS and (variance := values.var(axis=1, ddof=1).mean()) > 1e-12:
            means = float(values[:, 0].mean()), float(values[:, 1:].mean())
            shift = (means[0] - means[1]) / math.sqrt(variance)
            z = shift * math.sqrt(len(values) / (1 + 1 / _DRAWS + 2 * fit_noise))
            seen, due = means if name in OF_PAIRS else map(math.exp, means)
            misses = bool(abs(z) > threshold and abs(shift) > _LEAST_MISS)
            yield name, Comparison(observed=seen, expected=due, z=z, misses=misses, shift=shift)


def _places(events: Steps, known: int) -> FloatArray:
    """Give nodes directions that agree within a group, by diffusing noise along the known edges."""
    edges, n = events.contacts[: events.bounds[known]], len(events.labels)
    ends = edges.ravel(), edges[:, ::-1].ravel()
    links = scipy.sparse.csr_array((np.ones(edges.size), ends), (n, n))
    degrees = np.bincount(edges.ravel(), minlength=n)[:, None]
    places = np.random.default_rng(0).normal(size=(n, _DIMENSIONS))
    for _ in range(_DIFFUSION_STEPS):
        places = (places + 3 * (links @ places) / np.maximum(degrees, 1)) / 4
    places = _unit((places - np.sum(places * degrees, axis=0) / edges.size) * (degrees > 0))
    for at in range(known, len(events)):  # A later newcomer is where its partners are.
        if newcomers := range(events.nodes[at], events.nodes[at + 1]):
            places[newcomers] = _unit(places[events.members_of(at)].sum(axis=0))
    return places


def _unit(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
