"""The likelihood of a rule on some entries of a table, and its maximum."""

import numpy as np

from edgesat.history._likelihood_kernel import OUTCOME, RECORD, SLOT, Records, Work, score
from edgesat.history.rule import APART, SHAPE, Rule, Weights
from edgesat.history.steps import Mask
from edgesat.history.table import MOST_PICKS, Table
from edgesat.mechanisms.past import MOST_PARTNERS
from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import stop_if_abandoned

_MOST_STEPS, _MOST_HALVINGS = 40, 6
_SETTLED = 0.02
"""A fit ends when a step promises, or brings, less than so much log likelihood."""


class Scorer:
    """Scores a table by a rule, and learns the nodes' fitness as it goes."""

    def __init__(self, table: Table, rule: Rule) -> None:
        chosen = [table.menu[name] for name in rule]
        columns = sorted({each.column for each in chosen if each.column is not None})
        ways = [each.way for each in chosen if each.way is not None]

        def narrowed(rule: Rule) -> Weights:
            terms, shares, extras = table.menu.weights(rule)
            return Weights(terms.take(columns, axis=1), shares[ways], extras)

        self.sheets, self.weights = table.narrowed(tuple(rule), columns, ways), narrowed(rule)
        size, nodes = sum(each.size for each in self.weights), len(table.steps.labels)
        # What each coefficient adds to the weights, laid end to end.
        places = [np.concatenate(narrowed({name: 1.0}), axis=None) for name in rule]
        self.places = np.reshape(places, (len(rule), size))
        self.has_fitness, self.done = any(x.of == "hidden" and x.source for x in chosen), 0
        self.records = Records(
            of=np.zeros((nodes * self.has_fitness, 2), RECORD),
            log_fitness=np.zeros((nodes, 2)),
            slopes=np.zeros((nodes * self.has_fitness, 2, size)),
            credit=np.zeros(2),
            is_apart=bool(self.weights.extras[APART] > 0),
            stands_for=1 / table.share,
            passed_over=table.passed_over,
        )
        self.records.of["fitness"] = 1
        self.work = Work(
            logs=np.zeros(len(table.at)),
            scores=np.zeros((len(table.at), size)),
            picks=np.zeros(len(table.roles), OUTCOME),
            row_weights=np.empty(len(self.sheets.rows.nodes)),
            slots=np.zeros(MOST_PARTNERS, SLOT),
            sums=np.zeros((MOST_PARTNERS, size)),
            readings=np.zeros(MOST_PICKS),
            reading_slopes=np.zeros((MOST_PICKS, size)),
        )

    def score(self, entries: IntArray) -> None:
        """Score these increasing entries and, where fitness is learnt, all before them."""
        stop_if_abandoned()
        if self.has_fitness and len(entries):
            entries, self.done = np.arange(self.done, entries[-1] + 1), entries[-1] + 1
        score(entries, self.sheets, self.weights, self.records, self.work)

    def fitness_before(self, step: int) -> FloatArray:
        """The log of each node's expected fitness in both roles."""
        if self.has_fitness:
            self.score(np.arange(self.done, np.searchsorted(self.sheets.steps, step)))
        return np.asarray(self.records.log_fitness)

    def final_fitness(self) -> FloatArray:
        """The same at the end of the history, and then the variance of log fitness."""
        logs, prior = self.fitness_before(self.sheets.steps[-1] + 1), self.weights.extras[:SHAPE]
        learnt = self.records.of["by_hits"] if self.has_fitness else 0 * logs
        return np.array([logs, np.where(learnt > 0, np.minimum(learnt, prior), prior)])


class Fit:
    """A rule, with the log chance and the scores of each entry that is used."""

    def __init__(self, likelihood: "Likelihood", rule: Rule) -> None:
        table, menu, scorer = likelihood.table, likelihood.menu, Scorer(likelihood.table, rule)
        scorer.score(likelihood.at)
        self.likelihood, self.rule, self.values = likelihood, rule, np.array([*rule.values()])
        self.logs = scorer.work.logs[likelihood.at]
        self.scores = scorer.work.scores[likelihood.at] @ scorer.places.T
        self.pick_chances = scorer.work.picks["chance"].copy()
        self.pick_weights = scorer.work.picks["weight"] * likelihood.used[table.entry_of_pick]
        # Without a spread, the pull is so slight that it only keeps a free coefficient finite.
        spreads = [menu[name].spread or 2 * (menu[name].high - menu[name].low) for name in rule]
        self.ridge = 1 / np.array(spreads, float) ** 2
        self.height = float(self.logs.sum() - self.ridge @ self.values**2 / 2)
        self.slope = self.scores.sum(axis=0) - self.ridge * self.values
        products = self.scores.T @ self.scores
        self.information = products + np.diag(self.ridge + 1e-9 * products.diagonal())
        self.covariance = np.linalg.inv(self.information)

    def gain_of(self, names: list[str]) -> float:
        """The log likelihood that these coefficients bring, by Wald's approximation."""
        at = [[*self.rule].index(name) for name in names]
        spread = self.covariance[np.ix_(at, at)]
        return float(self.values[at] @ np.linalg.solve(spread, self.values[at]) / 2)


class Likelihood:
    """Of the `used` entries that show a choice."""

    def __init__(self, table: Table, used: Mask | bool = True) -> None:
        self.table, self.menu, self.used = table, table.menu, (table.choices > 0) & used
        self.at, self.choices = np.flatnonzero(self.used), int(table.choices @ self.used)

    def of(self, rule: Rule) -> Fit:
        return Fit(self, rule)

    def maximise(self, rule: Rule, settled: float = _SETTLED) -> Fit:
        """Climb by Newton's steps within the bounds, with the scores' products as curvature."""
        fit, secants = self.of(rule := self.menu.completed(rule)), []  # type: ignore[var-annotated]
        low, high = self.menu.bounds(rule)
        for _ in range(_MOST_STEPS):
            step = _bounded_step(fit, _corrected(fit.information, secants[-3:]), low, high)
            if not step @ fit.slope > 2 * settled:
                break
            for _ in range(_MOST_HALVINGS):
                values = np.clip(fit.values + step, low, high)
                tried = self.of(dict(zip(rule, values.tolist(), strict=True)))
                if tried.height > fit.height or step @ fit.slope < 8 * settled:
                    break
                step = step / 3
            if not tried.height > fit.height + settled:
                return tried if tried.height > fit.height else fit
            secants.append((tried.values - fit.values, fit.slope - tried.slope))
            fit = tried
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
    below, above, step = low - fit.values, high - fit.values, np.zeros(len(low))
    is_free = ~(((below == 0) & (fit.slope < 0)) | ((above == 0) & (fit.slope > 0)))
    while is_free.any():
        pull = fit.slope[is_free] - curvature[np.ix_(is_free, ~is_free)] @ step[~is_free]
        step[is_free] = np.linalg.solve(curvature[np.ix_(is_free, is_free)], pull)
        within = np.clip(step, below, above)
        if (within == step).all():
            break
        first = np.argmin(np.divide(within, step, np.ones(len(step)), where=within != step))
        step[first], is_free[first] = within[first], False
    return step
