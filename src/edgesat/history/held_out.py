"""Check a rule on the last fifth of a history, having fitted it to the rest.

At each later step the rule makes choices of its own, in the network as it really stood.
"""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
import scipy.sparse
from scipy import special

from edgesat.history.choice import DRAWN_AMONG, draw_steps, empty_rows
from edgesat.history.events import Mask
from edgesat.history.likelihood import Likelihood, scorer_of
from edgesat.history.result import Comparison, HeldOut
from edgesat.history.rule import Rule
from edgesat.history.steps import Steps
from edgesat.history.table import Table
from edgesat.history.world import Script, advance, world_for
from edgesat.network import EdgeArray, FloatArray, IntArray, pair_keys

FEATURES = ("degree", "age", "idleness", "triangles", "nearness", "unevenness")
OF_PAIRS = ("triangles", "nearness")
HELD_SHARE = 0.2
_FEWEST_STEPS, _MOST_STEPS = 20, 1000
_DRAWS = 10
_LEVEL = 0.02
_LEAST_MISS = 0.1
_DIMENSIONS, _DIFFUSION_STEPS = 16, 12
_RIVALS: dict[str, Rule] = {
    "degree": {"exponent": 0.5},
    "mixture": {"exponent": 0.5, "closure_any": 0.1, "pair_closure": 0.1},
    "uniform": {},
}


def check_rule(whole: Likelihood, rule: Rule, changes: list[int]) -> HeldOut | None:
    """Refit `rule` to the earlier steps, since any `changes`, and try it on the rest."""
    table, steps = whole.table, whole.table.steps
    times, done = steps.times[table.at], np.cumsum(table.choices)
    is_later = times >= times[np.searchsorted(done, (1 - HELD_SHARE) * done[-1])]
    earlier, later = whole.among(~is_later), whole.among(is_later)
    if min(len(earlier.at), len(later.at)) < _FEWEST_STEPS:
        return None
    for event in changes:
        if (recent := earlier.among(steps.event[table.at] >= event)).choices >= later.choices:
            earlier = recent
    starts = {"rule": rule} | {
        name: start
        for name, start in _RIVALS.items()
        if start.keys() <= table.menu.coefficients.keys()
    }
    rules = {name: earlier.maximise(start, 0.2).rule for name, start in starts.items()}
    tried = later.at[np.linspace(0, len(later.at) - 1, min(len(later.at), _MOST_STEPS)).astype(int)]
    features = _compare(_describe(table, rules["rule"], tried), len(tried) / len(earlier.at))
    return HeldOut(
        edges=int(np.diff(steps.bounds)[steps.scored & (steps.times >= times[is_later][0])].sum()),
        passed=not any(feature.misses for feature in features.values()),
        log_likelihood={
            name: float(later.of(fitted).logs.sum() / later.choices)
            for name, fitted in rules.items()
        },
        features=features,
    )


def _describe(table: Table, rule: Rule, tried: IntArray) -> FloatArray:
    """The features of each tried entry: first as it was, and then in each of the rule's draws."""
    steps, menu, scorer = table.steps, table.menu.narrowed(rule), scorer_of(table, rule)
    world, script, weights = (
        world_for(steps, menu, table.scales),
        Script.of(steps),
        menu.weights(rule),
    )
    rows, done, groups = (
        empty_rows(DRAWN_AMONG * (1 + 2 * (len(tried) == _MOST_STEPS)) + 1, len(menu.columns)),
        0,
        defaultdict(list),
    )
    for entry, step in zip(tried.tolist(), table.at[tried].tolist(), strict=True):
        advance(world, script, done, done := step)
        world.past.now["time"] = steps.times[step]
        real = steps.members[steps.member_bounds[step] : steps.member_bounds[step + 1]]
        drawn = np.tile(real, (1 + _DRAWS, 1))
        draw_steps(
            world, steps.kinds[step], weights, scorer.learn_until(entry), rows, drawn[1:], len(real)
        )
        drawn[(drawn < 0).any(axis=1)] = real
        groups[len(real), steps.is_inside[step]].append((step, drawn))
    record = _Record(steps, int(table.at[tried[0]]))
    return np.concatenate([record.features(group, key[1]) for key, group in groups.items()])


def _compare(described: FloatArray, fit_noise: float) -> dict[str, Comparison]:
    """Compare each feature's mean. `fit_noise` is the variance that the fit adds, as a share."""
    threshold, features = special.ndtri(1 - _LEVEL / 2 / len(FEATURES)), {}
    for name, values in zip(FEATURES, described.transpose(2, 0, 1), strict=True):
        values = values[~np.isnan(values[:, 0])]
        if (
            len(values) < _FEWEST_STEPS
            or not (variance := values.var(axis=1, ddof=1).mean()) > 1e-12
        ):
            continue
        observed, expected = float(values[:, 0].mean()), float(values[:, 1:].mean())
        shift = (observed - expected) / math.sqrt(variance)
        z = shift * math.sqrt(len(values) / (1 + 1 / _DRAWS + 2 * fit_noise))
        in_units = float if name in OF_PAIRS else math.exp
        features[name] = Comparison(
            observed=in_units(observed),
            expected=in_units(expected),
            z=z,
            misses=bool(abs(z) > threshold and abs(shift) > _LEAST_MISS),
            shift=shift,
        )
    return features


class _Record:
    """The edges of a history, as they stood before any step."""

    def __init__(self, steps: Steps, first_tried: int) -> None:
        self.steps = steps
        self.keys, firsts = np.unique(pair_keys(steps.contacts), return_index=True)
        self.made = np.searchsorted(steps.bounds, firsts, side="right") - 1
        edges = steps.contacts[firsts]
        ends = edges.ravel().astype(np.int64) << 32 | np.repeat(self.made, 2)
        order = np.argsort(ends)
        self.ends, self.neighbours = ends[order], edges.ravel()[order ^ 1]
        self.places = _places(edges[self.made < first_tried], len(steps.labels))
        # A later newcomer is where its partners are.
        for step in first_tried + np.flatnonzero(np.diff(steps.nodes[first_tried:])):
            chosen = steps.members[steps.member_bounds[step] : steps.member_bounds[step + 1]]
            self.places[steps.nodes[step] : steps.nodes[step + 1]] = _unit(
                self.places[chosen].sum(0)
            )

    def features(self, group: list[tuple[int, IntArray]], is_inside: bool) -> FloatArray:
        """Describe some steps' chosen nodes, by draw and member, in the order of `FEATURES`."""
        step, chosen = map(np.array, zip(*group, strict=True))
        step, count, event = step[:, None, None], chosen.shape[2], self.steps.event
        start, end = (np.searchsorted(self.ends, chosen << 32 | each) for each in (0, step))
        degrees, last = np.log(end - start), self.ends[end - 1] & 0xFFFFFFFF
        idle = np.maximum(event[step] - event[last], 1)
        alone = np.mean([degrees, np.log(self.steps.nodes[step] - chosen), np.log(idle)], axis=3)
        if count == 1:
            return np.dstack([*alone, *np.full_like(alone, np.nan)])
        if is_inside:
            fewer = np.argmin(degrees, axis=2, keepdims=True)
            first, links = (
                np.take_along_axis(each, fewer, 2).ravel() for each in (start, end - start)
            )
            draw = np.repeat(np.arange(len(links)), links)
            around = self.neighbours[
                (first - np.cumsum(links) + links)[draw] + np.arange(len(draw))
            ]
            other = np.take_along_axis(chosen, 1 - fewer, 2).ravel()[draw]
            shared = self._linked(around, other, step.ravel()[draw // chosen.shape[1]])
            closes = np.bincount(draw, shared).reshape(chosen.shape[:2]) > 0
        else:
            one, other = np.array([*combinations(range(count), 2)]).T
            closes = self._linked(chosen[..., one], chosen[..., other], step).max(axis=2)
        vectors = self.places[chosen]
        crossed = np.sum(vectors.sum(axis=2) ** 2, axis=2) - np.sum(vectors**2, axis=(2, 3))
        return np.dstack([*alone, closes, crossed / (count * (count - 1)), np.ptp(degrees, axis=2)])

    def _linked(self, one: IntArray, other: IntArray, step: IntArray) -> Mask:
        keys = pair_keys(np.column_stack([one.ravel(), other.ravel()])).reshape(one.shape)
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.asarray((self.keys[at] == keys) & (self.made[at] < step))


def _places(edges: EdgeArray, n: int) -> FloatArray:
    """Give nodes directions that agree within a group, by diffusing noise along the edges."""
    links = scipy.sparse.csr_array(
        (np.ones(edges.size), (edges.ravel(), edges[:, ::-1].ravel())), (n, n)
    )
    degrees = np.bincount(edges.ravel(), minlength=n)[:, None]
    places = np.random.default_rng(0).normal(size=(n, _DIMENSIONS))
    for _ in range(_DIFFUSION_STEPS):
        places = (places + 3 * (links @ places) / np.maximum(degrees, 1)) / 4
    return _unit((places - np.sum(places * degrees, axis=0) / edges.size) * (degrees > 0))


def _unit(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
