"""The likelihood of a rule on some entries of a table, and its maximum."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgesat.history._likelihood_kernel import RECORD, SLOT, Records, Results, Scratch, score
from edgesat.history.events import Mask
from edgesat.history.rule import Rule, split
from edgesat.history.table import MOST_PICKS, Table
from edgesat.mechanisms.past import MOST_PARTNERS
from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import stop_if_abandoned

_MOST_STEPS, _MOST_HALVINGS = 40, 6
_SETTLED = 0.02
"""A fit ends when a step promises, or brings, less than so much log likelihood."""


class Scorer:
    """Scores a table by rules that have the same coefficients."""

    def __init__(self, table: Table, names: list[str]) -> None:
        chosen = [table.menu.coefficients[name] for name in names]
        columns = np.array(sorted({each.column for each in chosen if each.column is not None}), int)
        ways = np.array([each.way for each in chosen if each.way is not None], int)
        self.table, self.places = table, table.menu.places(names, columns, ways)
        self.has_fitness = any(each.extras and each.mechanism for each in chosen)
        self.rows = table.rows._replace(terms=table.rows.terms.take(columns, axis=1))
        self.ways = table.way_chances.take(ways, axis=1)
        size = self.places.shape[1]
        self.work = Scratch(
            row_weights=np.empty(len(self.rows.nodes)),
            slots=np.zeros(MOST_PARTNERS, SLOT),
            sums=np.zeros((MOST_PARTNERS, size)),
            readings=np.zeros(MOST_PICKS),
            reading_slopes=np.zeros((MOST_PICKS, size)),
            mean=np.zeros(size),
            by_weights=np.zeros((MOST_PICKS, 2)),
        )

    def begin(self, values: FloatArray) -> "Scorer":
        table, size = self.table, self.places.shape[1]
        nodes, picks = len(table.steps.labels), len(table.roles)
        tracked = nodes * self.has_fitness
        self.weights, self.done = split(values @ self.places, self.rows.terms.shape[1]), 0
        self.records = Records(
            np.zeros((tracked, 2), RECORD),
            np.zeros((nodes, 2)),
            np.zeros((tracked, 2, size)),
            np.zeros(2),
            1 / table.share,
            *table.passed_over,
        )
        self.records.of["fitness"] = 1
        entries = len(table.at)
        self.results = Results(np.zeros(entries), np.zeros((entries, size)), *np.zeros((2, picks)))
        return self

    def score(self, entries: IntArray) -> None:
        """Score these increasing entries and, where fitness is learnt, all before them."""
        stop_if_abandoned()
        if self.has_fitness and len(entries):
            entries, self.done = np.arange(self.done, entries[-1] + 1), entries[-1] + 1
        given = self.table.sheets, self.rows, self.ways, self.weights
        score(entries, *given, self.records, self.results, self.work)

    def learn_until(self, entry: int) -> FloatArray:
        """Each node's expected log fitness in both roles, before this entry."""
        if self.has_fitness and entry > self.done:
            self.score(np.array([entry - 1]))
        return np.asarray(self.records.log_fitness)


def scorer_of(table: Table, rule: Rule) -> Scorer:
    return Scorer(table, [*rule]).begin(np.array([*rule.values()]))


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """A rule, with the log chance and the scores of each entry that was used."""

    rule: Rule
    logs: FloatArray
    scores: FloatArray
    ridge: FloatArray
    pick_chances: FloatArray
    pick_weights: FloatArray

    @cached_property
    def values(self) -> FloatArray:
        return np.array([*self.rule.values()])

    @cached_property
    def height(self) -> float:
        return float(self.logs.sum() - self.ridge @ self.values**2 / 2)

    @cached_property
    def slope(self) -> FloatArray:
        return np.asarray(self.scores.sum(axis=0) - self.ridge * self.values)

    @cached_property
    def information(self) -> FloatArray:
        products = self.scores.T @ self.scores
        return np.asarray(products + np.diag(self.ridge + 1e-9 * products.diagonal()))

    @cached_property
    def covariance(self) -> FloatArray:
        return np.asarray(np.linalg.inv(self.information), float)

    def gain_of(self, names: list[str]) -> float:
        """The log likelihood that these coefficients bring, by Wald's approximation."""
        at = [[*self.rule].index(name) for name in names]
        spread = self.covariance[np.ix_(at, at)]
        return float(self.values[at] @ np.linalg.solve(spread, self.values[at]) / 2)


class Likelihood:
    """Of the `used` entries that show a choice."""

    def __init__(self, table: Table, used: Mask | bool = True) -> None:
        self.table, self.menu = table, table.menu
        self.used: Mask = (table.choices > 0) & used
        self.at = np.flatnonzero(self.used)
        self.choices = int(table.choices[self.at].sum())

    def among(self, used: Mask) -> "Likelihood":
        return Likelihood(self.table, self.used & used)

    def of(self, rule: Rule, scorer: Scorer | None = None) -> Fit:
        scorer = (scorer or Scorer(self.table, [*rule])).begin(np.array([*rule.values()]))
        scorer.score(self.at)
        # Without a spread, the pull is so slight that it only keeps a free coefficient finite.
        offered = map(self.menu.coefficients.__getitem__, rule)
        spreads = np.array([each.spread or 2 * (each.high - each.low) for each in offered], float)
        return Fit(
            rule=rule,
            logs=scorer.results.logs[self.at],
            scores=scorer.results.scores[self.at] @ scorer.places.T,
            ridge=1 / spreads**2,
            pick_chances=scorer.results.pick_chances,
            pick_weights=scorer.results.pick_weights * self.used[self.table.entry_of_pick],
        )

    def bounds(self, rule: Rule) -> FloatArray:
        ends = [(each.low, each.high) for each in map(self.menu.coefficients.__getitem__, rule)]
        return np.array(ends, float).reshape(-1, 2).T

    def maximise(self, rule: Rule, settled: float = _SETTLED) -> Fit:
        """Climb by Newton's steps within the bounds, with the scores' products as curvature."""
        rule = self.menu.completed(rule)
        scorer, (low, high) = Scorer(self.table, [*rule]), self.bounds(rule)
        fit, secants = self.of(rule, scorer), []  # type: ignore[var-annotated]
        for _ in range(_MOST_STEPS):
            step = _bounded_step(fit, _corrected(fit.information, secants[-3:]), low, high)
            if not step @ fit.slope > 2 * settled:
                break
            for _ in range(_MOST_HALVINGS):
                values = np.clip(fit.values + step, low, high)
                tried = self.of(dict(zip(rule, values.tolist(), strict=True)), scorer)
                if tried.height > fit.height or step @ fit.slope < 8 * settled:
                    break
                step = step / 3
            if not tried.height > fit.height:
                break
            secants.append((tried.values - fit.values, fit.slope - tried.slope))
            fit, gain = tried, tried.height - fit.height
            if gain < settled:
                break
        return fit


def _corrected(curvature: FloatArray, secants: list[tuple[FloatArray, FloatArray]]) -> FloatArray:
    """Far from the peak the scores' products mislead, so let the last steps correct them (BFGS)."""
    for moved, fell in secants:
        expected = curvature @ moved
        if moved @ fell > 0.02 * moved @ expected > 0:
            gained = np.outer(fell, fell) / (moved @ fell)
            curvature = curvature + gained - np.outer(expected, expected) / (moved @ expected)
    return curvature


def _bounded_step(fit: Fit, curvature: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """Newton's step, in which whatever would cross a bound stops there."""
    below, above = low - fit.values, high - fit.values
    is_free = ~(((below == 0) & (fit.slope < 0)) | ((above == 0) & (fit.slope > 0)))
    step = np.zeros(len(low))
    while is_free.any():
        pull = fit.slope[is_free] - curvature[np.ix_(is_free, ~is_free)] @ step[~is_free]
        step[is_free] = np.linalg.solve(curvature[np.ix_(is_free, is_free)], pull)
        within = np.clip(step, below, above)
        if (within == step).all():
            break
        first = np.argmin(np.divide(within, step, np.ones(len(step)), where=within != step))
        step[first], is_free[first] = within[first], False
    return step
