"""Which coefficients a history needs, and how the rival sets of mechanisms compare.

A rule scores its log likelihood, less a cost for each coefficient. In a long history the costs
grow in proportion, so that a slight misfit is not taken for a mechanism.
"""

from collections.abc import Iterable
from copy import copy
from itertools import combinations

import numpy as np
from scipy import special

from edgesat.history.likelihood import Fit, Likelihood
from edgesat.history.rule import OF_PAIRS, Rule

USUAL_COST, OTHER_COST = 2.0, 3.0
_CHOICES_AT_COST = 3000
_WORTH_TRYING = 0.6
"""A coefficient is tried where its score promises this share of its cost."""
_BEYOND_DOUBT = 40
"""A mechanism that gains so much, whatever else is added, needs no rival fitted."""
_MOST_ROUNDS, _ROUGHLY, _FIRST_SHARE = 8, 0.1, 0.1
_UNDECIDED = (0.05, 0.9)

Names = frozenset[str]


class Selection:
    """The `best` rule, and the best that was found for each other set of mechanisms."""

    def __init__(
        self, likelihood: Likelihood, without: Names = frozenset(), start: Rule | None = None
    ) -> None:
        self.likelihood, self.menu, self.without = likelihood, likelihood.menu, without
        usual = self.menu.usual
        self.weighed = {x.name: x for x in self.menu.mechanisms if x.name in usual.keys() - without}
        self.of_pairs = {name for name in self.weighed if self.menu[usual[name]].roles == OF_PAIRS}
        self.scale = max(likelihood.choices / _CHOICES_AT_COST, 1.0)
        self.fits: dict[Names, Fit] = {}
        self.gains: dict[str, float] = {}
        self._wide: dict[Fit, Fit] = {}
        self._climb(self._pruned(self._fit(start or {})), frozenset())

    @property
    def best(self) -> Fit:
        return max(self.fits.values(), key=self.merit)

    def best_with(self, mechanism: str) -> Fit:
        return max((fit for names, fit in self.fits.items() if mechanism in names), key=self.merit)

    def cost(self, names: Iterable[str]) -> float:
        paid = [name for name in names if not self.menu[name].spread]
        usual = sum(name in self.menu.usual.values() for name in paid)
        refining = sum(self.menu[name].after is not None for name in paid)
        whole = USUAL_COST * usual + OTHER_COST * (len(paid) - usual - refining)
        return float(self.scale * whole + self.scale**0.5 * OTHER_COST * refining)

    def merit(self, fit: Fit) -> float:
        return fit.height - self.cost(fit.rule)

    def chances(self) -> dict[Names, float]:
        weights = special.softmax([self.merit(fit) for fit in self.fits.values()])
        return dict(zip(self.fits, weights.tolist(), strict=True))

    def weigh_rivals(self) -> "Selection":
        """Seek the best rule without each of its mechanisms, and with each of the others."""
        # A climb may have taken a mimic for the usual form of a mechanism, so try those alone.
        usual = [self.menu.usual[x] for x in self.weighed if self.menu.owned(self.best.rule, x)]
        if self.scale < 2:
            self._fit({name: self.best.rule.get(name) or _FIRST_SHARE for name in usual})
        settled = None
        while settled != (names := self.menu.at_work(self.best.rule)):
            settled, best = names, self.best
            self.gains = {name: self._gain(best, name) for name in self.weighed if name in names}
        for mechanism in self.weighed:
            if mechanism not in self.menu.at_work(self.best.rule):
                self._fit(self.best.rule | {self.menu.usual[mechanism]: 0.0})
        sets = self.chances().items()
        chances = {name: sum(p for names, p in sets if name in names) for name in self.weighed}
        undecided = [name for name, p in chances.items() if _UNDECIDED[0] < p < _UNDECIDED[1]]
        for group in (*combinations(undecided, 2), *[undecided] * (len(undecided) > 2)):
            self._without(self.best, frozenset(group))
        self._keep(self.likelihood.maximise(self.best.rule))
        return self

    def averaged(self) -> Fit:
        """The best rule, with a covariance that allows for its form being chosen from the data.

        It is the mean squared error over the rules with one coefficient more or less, each by its
        weight (Buckland, Burnham and Augustin). They are found from the scores, without a fit.
        """
        best, wide = self.best, copy(self._widened(self.best))
        on, (low, high) = len(best.rule), self.menu.bounds(wide.rule)
        covariance = np.pad(best.covariance, (0, len(wide.rule) - on))
        # Each column has how all coefficients move as one is added or dropped.
        moves = np.eye(len(wide.rule)) - covariance @ wide.information
        moves[:, :on] = covariance[:, :on] / best.covariance.diagonal()
        variance = 1 / np.maximum(np.sum(wide.information * moves.T, axis=1), wide.ridge)
        variance[:on] = best.covariance.diagonal()
        step = np.append(-best.values, np.clip(wide.slope * variance, low, high)[on:])
        odds = step**2 / (2 * variance) - [self.cost([name]) for name in wide.rule]
        odds[:on] *= -1
        variance[:on] *= -1
        # A term that joins a mechanism's ways would take over links that still count as its own.
        sharing = self.of_pairs & self.menu.at_work(best.rule)
        offered = [self.menu[name] for name in wide.rule]
        is_fixed = [
            x.spread or x.mechanism in self.without or (x.mechanism in sharing and x.way is None)
            for x in offered
        ]
        errors = special.expit(odds) * np.maximum(step**2 + variance, 0) * (step != 0)
        errors[np.array(is_fixed, bool)] = 0
        wide.covariance = covariance + moves * errors @ moves.T
        return wide

    def _gain(self, best: Fit, mechanism: str) -> float:
        """What a mechanism brings beyond its best rival."""
        wide, owned = self._widened(best), self.menu.owned(best.rule, mechanism)
        others = [name for name in wide.rule if self.menu[name].mechanism != mechanism]
        at = [[*wide.rule].index(name) for name in (*owned, *others)]
        spread = np.linalg.inv(wide.information[np.ix_(at, at)])[: len(owned), : len(owned)]
        values = wide.values[at[: len(owned)]]
        gain = float(values @ np.linalg.solve(spread, values) / 2)
        # Several coefficients may be the patches on a wrong form, which a rival would replace.
        is_plain = len(owned) == 1 or self.scale > 2 or mechanism in self.of_pairs
        if is_plain and gain > max(_BEYOND_DOUBT, 4 * OTHER_COST * self.scale):
            return gain
        return best.height - self._without(best, frozenset({mechanism})).height

    def _without(self, fit: Fit, barred: Names) -> Fit:
        dropped = self.menu.owned(fit.rule, *barred)
        rest = {name: value for name, value in fit.rule.items() if name not in dropped}
        return self._climb(self._pruned(self._fit(rest)), barred)

    def _fit(self, rule: Rule) -> Fit:
        return self._keep(self.likelihood.maximise(rule, _ROUGHLY * self.scale))

    def _keep(self, fit: Fit) -> Fit:
        names = self.menu.at_work(fit.rule)
        if names not in self.fits or self.merit(fit) >= self.merit(self.fits[names]):
            self.fits[names] = fit
        return fit

    def _widened(self, fit: Fit) -> Fit:
        """The same rule, with the scores of all that could be added to it."""
        if fit not in self._wide:
            rest = {name: 0.0 for name in self.menu if self.menu[name].after in (None, *fit.rule)}
            self._wide = {each: self._wide[each] for each in self._wide if each is self.best}
            self._wide[fit] = self.likelihood.of(fit.rule | rest | fit.rule)
        return self._wide[fit]

    def _climb(self, fit: Fit, barred: Names) -> Fit:
        for _ in range(_MOST_ROUNDS):
            added = self._promising(fit, barred)
            # Together they can hide the one that is needed, so fall back on the first.
            for some in (added, dict([*added.items()][:1]))[: len(added)]:
                tried = self._pruned(self._fit(fit.rule | some))
                if self.merit(tried) > self.merit(fit) and tried.rule.keys() != fit.rule.keys():
                    fit = tried
                    break
            else:
                break
        return fit

    def _promising(self, fit: Fit, barred: Names) -> Rule:
        """Pick coefficients one by one, each by its score given all before it."""
        wide, added = self._widened(fit), {}
        offered = [self.menu[name] for name in wide.rule]
        slope, curvature = wide.slope.copy(), wide.information.copy()
        costs = np.array([self.cost([each.name]) for each in offered])
        is_open = np.array([each.mechanism not in barred | self.without for each in offered])
        is_signed, least = np.array([each.low < 0 for each in offered]), 0.0
        for turn in range(len(offered)):
            at = turn
            if turn >= len(fit.rule):
                gains = slope**2 / (2 * np.maximum(curvature.diagonal(), wide.ridge))
                gains *= is_open & (is_signed | (slope > 0))
                at = int(np.argmax(gains - costs))
                if gains[at] < max(_WORTH_TRYING * costs[at], least):
                    break
                # After a large gain the scores of the rest say little.
                least, each = max(least, gains[at] / 20), offered[at]
                added[each.name] = 0.0 if each.way is None else _FIRST_SHARE
            pull = curvature[at] / max(curvature[at, at], wide.ridge[at])
            slope, curvature = slope - pull * slope[at], curvature - np.outer(pull, curvature[at])
            is_open[at] = False
        return added

    def _pruned(self, fit: Fit, part: float = 1.0) -> Fit:
        """Drop, one by one, the coefficients that do not earn this `part` of their cost."""
        kept, values, spread = dict(enumerate(fit.rule)), fit.values, fit.covariance
        while kept:
            offered = [self.menu[name] for name in kept.values()]
            bases = {each.name if each.spread else each.after for each in offered}
            spare = {
                at: values[at] ** 2 / (2 * spread[at, at]) - part * self.cost([name])
                for at, name in kept.items()
                if name not in bases
            }
            if not spare or spare[at := min(spare, key=spare.__getitem__)] > 0:
                break
            pull = spread[at] / spread[at, at]
            values, spread = values - pull * values[at], spread - np.outer(pull, spread[at])
            del kept[at]
        if len(kept) == len(fit.rule):
            return fit
        values = np.clip(values, *self.menu.bounds(fit.rule))
        smaller = self._fit({name: float(values[at]) for at, name in kept.items()})
        if self.merit(smaller) > self.merit(fit):
            return smaller
        return self._pruned(fit, 0.1) if part == 1 else fit
