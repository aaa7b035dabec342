"""The likelihood of a history's choices under a rule, and its maximum."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from scipy import optimize

from edgesat.history.events import Events, Mask
from edgesat.history.pairs import PairChances, Pairs, find_pairs
from edgesat.history.partners import Partners
from edgesat.history.terms import OF_A_WALK, TERMS, Rule, term
from edgesat.history.weights import Credit, Weigher, Weights
from edgesat.network import FloatArray
from edgesat.support.parallel import Runner

_NUDGE = 1e-5
_MOST_STEPS = 30
_SETTLED = 0.02
_CHOICES_PER_NAT, _SHORT_HISTORY = 3000, 5000
_THREADED_EVENTS = 10_000
_FEWEST_CHANCES = 5


class Choices:
    """All that the likelihood needs from one history."""

    def __init__(self, events: Events, workers: int | None = 1) -> None:
        self.events = events
        self.weigher, self.partners, self.pairs = (
            Weigher(events),
            Partners(events),
            find_pairs(events),
        )
        self.count = int(events.links[events.scored].sum())
        self.is_short = self.count <= _SHORT_HISTORY
        self.runner = Runner(workers=workers if len(events) > _THREADED_EVENTS else 1)


@dataclass(frozen=True, eq=False)
class Point:
    """A rule, with the log chance of each event under it."""

    rule: Rule
    credit: Credit
    weights: Weights
    logs: FloatArray

    @cached_property
    def height(self) -> float:
        return float(self.logs.sum())


@dataclass(frozen=True, eq=False)
class Fit:
    """A maximum, with each event's score for each of the free terms `names`."""

    point: Point
    names: list[str]
    scores: FloatArray

    @property
    def rule(self) -> Rule:
        return self.point.rule

    @cached_property
    def covariance(self) -> FloatArray:
        """The inverse of the information, where a term's range limits what the data leave open."""
        return np.asarray(np.linalg.inv(information(self.scores, self.names)), dtype=np.float64)


def information(scores: FloatArray, names: list[str]) -> FloatArray:
    ranges = np.array([term(name).high - term(name).low for name in names])
    products = scores.T @ scores
    return np.asarray(products + np.diag(1 / ranges**2 + 1e-10 * np.diag(products)))


class Likelihood:
    """The likelihood of the choices in the events `used`, given everything before each.

    All events tell of fitness. If only one kind is used, `context` has the other's shares.
    """

    def __init__(self, choices: Choices, used: Mask, context: Rule | None = None) -> None:
        events = choices.events
        self.choices, self.used, self.at = choices, used, np.flatnonzero(used)
        self.first = int(self.at.min(initial=len(used)))
        self.unit = max(1.0, float(events.links[used].sum()) / _CHOICES_PER_NAT)
        """The log likelihood that counts as one nat. In a long history a slight misfit is many."""
        self.end = int(self.at.max(initial=-1)) + 1
        self._arrivals = np.flatnonzero(used & ~events.paired)
        self._pairs = choices.pairs.select(used)
        self.has_partners, self.has_pairs = len(self._arrivals) > 0, len(self._pairs.events) > 0
        unused = ("partners", "relay") * (not self.has_partners) + ("pairs", "saturation") * (
            not self.has_pairs
        )
        self._context = {
            name: at for name, at in (context or {}).items() if term(name).acts_on in unused
        }
        partners = events.sizes[self._arrivals]
        self.open_links = {
            ("partners", "closure"): float(np.sum(partners - 1)),
            ("partners", "copying"): float(np.sum(partners)),
            ("pairs", "closure"): self._pairs.open_links("pair_closure"),
            ("pairs", "copying"): self._pairs.open_links("pair_copying"),
        }
        """By kind of event and mechanism, how many choices the mechanism could have made."""

    def bears_on(self, name: str) -> bool:
        """Whether these events can tell anything of a term."""
        each = TERMS[name]
        if each.acts_on in ("pairs", "saturation"):
            applies = self.has_pairs and (name in OF_A_WALK or not self.choices.events.is_walk)
        else:
            applies = each.acts_on == "weights" or self.has_partners
        way = ("partners", "closure") if name == "relay" else (each.acts_on, each.mechanism or "")
        return applies and self.open_links.get(way, np.inf) >= _FEWEST_CHANCES

    def terms(self, mechanisms: frozenset[str], *, variants: bool) -> list[str]:
        """The main terms, or the variants, of `mechanisms` on which these events bear."""
        return [
            name
            for name, each in TERMS.items()
            if each.variant == variants
            and (each.mechanism is None or each.mechanism in mechanisms)
            and (name != "relay" or "closure" in mechanisms)
            and self.bears_on(name)
        ]

    def weights(self, rule: Rule, credit: Credit) -> Weights:
        """A pass that has not begun. Without fitness, only the events used matter."""
        if "variance" in rule:
            return Weights(
                self.choices.weigher, rule, credit, pairs=len(self.choices.pairs.events) > 0
            )
        return Weights(self.choices.weigher, rule, credit, pairs=self.has_pairs, begin=self.first)

    def weigh(self, rule: Rule, credit: Credit, *, to_end: bool = False) -> Weights:
        weights = self.weights(rule, credit)
        return weights.advance(len(self.used) if to_end else self.end)

    def evaluate(
        self, rule: Rule, credit: Credit, like: Point | None = None, moved: str = ""
    ) -> Point:
        """Score a rule. Reuse the rest of `like`, which differs only where `moved` acts."""
        anew = like is None or moved == "weights"
        weights = self.weigh(rule, credit) if like is None or anew else like.weights
        logs = np.zeros(len(self.used))
        if like is not None:
            logs[self.at] = like.logs
        if self.has_partners and (anew or moved in ("partners", "relay")):
            self.choices.partners.chances(
                rule, weights.share, self._arrivals, logs, np.zeros((3, 0))
            )
        if self.has_pairs and (anew or moved in ("pairs", "saturation")):
            logs[self._pairs.events] = _pair_chances(self._pairs, rule, weights).logs
        return Point(rule, credit, weights, logs[self.at])

    def credit(self, rule: Rule, weights: Weights) -> Credit:
        """Say how much of each choice the rule puts down to the weights."""
        events, rule = self.choices.events, self._context | rule
        passed = events.telling & (np.arange(len(events)) < weights.done)
        arrivals, pairs = np.flatnonzero(passed & ~events.paired), self.choices.pairs.select(passed)
        by_slot, (open_draws, free_draws) = (
            np.zeros((3, len(events.drawn))),
            np.zeros((2, len(events))),
        )
        self.choices.partners.chances(rule, weights.share, arrivals, free_draws.copy(), by_slot)
        hits, present, absent = by_slot
        open_draws[arrivals] = (present + absent)[events.drawn_bounds[arrivals]]
        inside = _pair_chances(pairs, rule, weights)
        hits[pairs.slots], open_draws[pairs.events] = inside.hits(), inside.open_draws()
        if events.is_walk:
            hits[pairs.slots[0]], open_draws[pairs.events] = ~events.chained[pairs.events], 0
        free_draws[pairs.events] = hits[pairs.slots].sum(axis=0) - open_draws[pairs.events]
        return Credit(hits, absent, open_draws, free_draws)

    def begin(self, rule: Rule, credit: Credit | None = None) -> Point:
        """Score a rule with the credit that it gives itself, found from one that is near it."""
        events, rounds = self.choices.events, 1
        if credit is None or not credit.hits.any():
            credit, rounds = (
                Credit(*np.zeros((2, len(events.drawn))), *np.zeros((2, len(events)))),
                3,
            )
        for _ in range(rounds if "variance" in rule else 0):
            credit = self.credit(rule, self.weigh(rule, credit))
        return self.evaluate(rule, credit)

    def scores(self, point: Point, names: list[str]) -> FloatArray:
        """The slope of each event's log chance in each of the terms `names`."""
        slopes = self.choices.runner.map(partial(self._slope, point), names, "")
        return np.array(slopes).reshape(len(names), len(self.at)).T

    def _slope(self, point: Point, name: str) -> FloatArray:
        each, value = term(name), point.rule.get(name, 0.0)
        nudge = _NUDGE if value + _NUDGE <= each.high else -_NUDGE
        moved = self.evaluate(point.rule | {name: value + nudge}, point.credit, point, each.acts_on)
        return (moved.logs - point.logs) / nudge

    def maximise(
        self,
        start: Rule,
        fixed: Rule | None = None,
        credit: Credit | None = None,
        *,
        roughly: bool = False,
    ) -> Fit:
        """Climb by Gauss–Newton steps on the events' scores, within each term's range."""
        names, rule = list(start), start | (fixed or {})
        point = self.begin(rule, credit)
        settled = _SETTLED * self.unit
        if roughly and not self.choices.is_short:
            settled *= 15 * min(self.choices.count / _CHOICES_PER_NAT / self.unit, 3)
        trail: list[tuple[FloatArray, FloatArray]] = []
        for _ in range(_MOST_STEPS):
            scores = self.scores(point, names)
            trail.append((np.array([point.rule[name] for name in names]), scores.sum(axis=0)))
            curvature = _corrected(information(scores, names), trail[-3:])
            step, promised = best_step(point.rule, names, curvature, trail[-1][1])
            better = self._climb(point, names, step, promised) if promised > settled else None
            if better is None:
                break
            gained, point = better.height - point.height, better
            if "variance" in rule:
                point = self.evaluate(point.rule, self.credit(point.rule, point.weights))
            if gained < settled:
                break
        return Fit(point, names, scores)

    def _climb(
        self, point: Point, names: list[str], step: FloatArray, promised: float
    ) -> Point | None:
        def along(length: float) -> Point:
            moved = {
                name: min(max(point.rule[name] + length * change, term(name).low), term(name).high)
                for name, change in zip(names, step.tolist(), strict=True)
            }
            return self.evaluate(point.rule | moved, point.credit)

        length, best = 1.0, along(1.0)
        while best.height - point.height > 1.3 * promised * length and length < 64:
            if not (further := along(2.5 * length)).height > best.height:
                break
            length, best = 2.5 * length, further
        while not best.height - point.height > 0.4 * promised * length and length > 0.01:
            nearer = along(length := 0.4 * length)
            if best.height > max(nearer.height, point.height):
                break
            best = nearer
        return best if best.height > point.height else None


def _pair_chances(pairs: Pairs, rule: Rule, weights: Weights) -> PairChances:
    held, blocked = weights.share[pairs.slots], weights.blocked[pairs.slots]
    return pairs.chances(rule, held, blocked, weights.free[pairs.events])


def _corrected(curvature: FloatArray, trail: list[tuple[FloatArray, FloatArray]]) -> FloatArray:
    """Apply BFGS updates: products of scores give the curvature only of a true rule."""
    for (before, slope_before), (after, slope_after) in pairwise(trail):
        step, fall = after - before, slope_before - slope_after
        expected = curvature @ step
        if 0.1 * (step @ expected) < step @ fall < 10 * (step @ expected):
            curvature = curvature + np.outer(fall, fall) / (step @ fall)
            curvature -= np.outer(expected, expected) / (step @ expected)
    return curvature


def best_step(
    rule: Rule, names: list[str], curvature: FloatArray, slope: FloatArray
) -> tuple[FloatArray, float]:
    """Return the step within bounds that a quadratic likelihood favours, and what it gains."""
    if not names:
        return np.zeros(0), 0.0
    values = np.array([rule.get(name, 0.0) for name in names])
    low, high = np.array([(term(name).low, term(name).high) for name in names]).T - values
    step = np.linalg.solve(curvature, slope)
    if np.any((step < low) | (step > high)):
        scale = np.sqrt(np.diag(curvature))
        root = np.linalg.cholesky(curvature / np.outer(scale, scale) + 1e-9 * np.eye(len(names)))
        target, bounds = np.linalg.solve(root, slope / scale), (low * scale, high * scale)
        step = optimize.lsq_linear(root.T, target, bounds, method="bvls").x / scale
        step = np.where(step < low + 1e-12, low, step)
    return np.asarray(step, np.float64), float(slope @ step - step @ curvature @ step / 2)
