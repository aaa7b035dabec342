"""Which mechanisms a history's choices need.

Every set of mechanisms has a merit: its log likelihood, less a cost for each mechanism and each
variant. A mechanism is needed if the best set with it beats every set without it by a margin.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from edgesat.history.likelihood import Choices, Fit, Likelihood, Point, best_step, information
from edgesat.history.terms import CHOICE_MECHANISMS, TERMS, Rule, share_of, shares
from edgesat.history.weights import Credit
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL, Estimate

MECHANISM_COST, VARIANT_COST, MARGIN = 2.0, 3.0, 3.0
Z = float(special.ndtri(1 - LEVEL / 2))
FEW_UNSUMMED, _MOST_LEFT_OUT = 0.02, 0.7
_WORTH_TRYING = 1.5
_BEYOND_DOUBT = 40.0
_EVERY_SET = [
    frozenset(some) for size in range(6) for some in combinations(CHOICE_MECHANISMS, size)
]
ALL = _EVERY_SET[-1]


def fit_mechanisms(
    likelihood: Likelihood,
    mechanisms: frozenset[str],
    near: Rule,
    credit: Credit | None,
    searches: bool,
) -> Fit:
    """Fit the mechanisms' main terms, and each variant that pays its cost.

    The fit starts from `near`, and keeps to its variants unless it `searches`.
    """
    main, variants = (likelihood.terms(mechanisms, variants=each) for each in (False, True))
    start = {name: near.get(name, TERMS[name].start) for name in main}
    start |= {name: near[name] for name in variants if near.get(name)}
    fit, cost = (
        likelihood.maximise(start, credit=credit, roughly=True),
        VARIANT_COST * likelihood.unit,
    )

    def refit(rule: Rule) -> Fit:
        return likelihood.maximise(rule, credit=fit.point.credit, roughly=True)

    if not searches:
        return fit
    # Ageing as a power lies too far from the exponential kind for its score to show it.
    if fit.rule.get("decay", 0) > 1 and "power_decay" not in fit.rule:
        afresh = {name: TERMS[name].start for name in main if TERMS[name].acts_on == "weights"}
        by_power = refit(fit.rule | afresh | {"power_decay": 0.7})
        fit = by_power if by_power.point.height > fit.point.height + cost else fit
    untried = [name for name in variants if name not in fit.names]
    while promising := _promising(likelihood, fit, untried):
        untried = [name for name in untried if name not in promising]
        wider = refit(fit.rule | {name: TERMS[name].start for name in promising})
        if wider.point.height > fit.point.height + cost:
            fit = wider
    for name in sorted(
        (name for name in fit.names if TERMS[name].variant), key=lambda name: _wald(fit, [name])
    ):
        if (loss := _wald(fit, [name])) < 3 * cost:
            narrower = refit({other: at for other, at in fit.rule.items() if other != name})
            if not loss or narrower.point.height > fit.point.height - cost:
                fit = narrower
    return fit


def _promising(likelihood: Likelihood, fit: Fit, untried: list[str]) -> list[str]:
    """The variant whose score promises most, and any others that promise much beside it."""
    names = [*fit.names, *untried]
    scores = np.column_stack([fit.scores, likelihood.scores(fit.point, untried)])
    curvature, slope = information(scores, names), scores.sum(axis=0)

    def gain(added: list[str]) -> float:
        at = [names.index(name) for name in (*fit.names, *added)]
        return best_step(fit.rule, [*fit.names, *added], curvature[np.ix_(at, at)], slope[at])[1]

    chosen: list[str] = []
    while left := [
        name
        for name in untried
        if name not in chosen and (slope[names.index(name)] > 0 or TERMS[name].low < 0)
    ]:
        most, name = max((gain([*chosen, name]), name) for name in left)
        if most - gain(chosen) < _WORTH_TRYING * likelihood.unit * (4 if chosen else 1):
            break
        chosen.append(name)
    return chosen


def _wald(fit: Fit, names: list[str]) -> float:
    """About how much log likelihood it would cost to turn these terms off."""
    at = [fit.names.index(name) for name in names]
    values = np.array([fit.rule[name] for name in names])
    return float(values @ np.linalg.solve(fit.covariance[np.ix_(at, at)], values) / 2)


@dataclass(frozen=True, eq=False)
class Selection:
    """The sets of mechanisms that had to be fitted to find the best, and all within its margin."""

    likelihood: Likelihood
    fits: dict[frozenset[str], Fit]

    def merit(self, mechanisms: frozenset[str]) -> float:
        fit = self.fits[mechanisms]
        variants = VARIANT_COST * sum(TERMS[name].variant for name in fit.names)
        return fit.point.height / self.likelihood.unit - variants - MECHANISM_COST * len(mechanisms)

    @property
    def best(self) -> frozenset[str]:
        return max(self.fits, key=self.merit)

    def best_with(self, mechanism: str) -> Fit:
        return self.fits[max((each for each in self.fits if mechanism in each), key=self.merit)]

    def rival(self, mechanism: str) -> frozenset[str] | None:
        """The best set without `mechanism`, unless that is beaten by the margin."""
        without = [each for each in self.fits if mechanism not in each]
        rival = max(without, key=self.merit, default=None)
        stands = rival is not None and self.merit(rival) > self.merit(self.best) - MARGIN
        return rival if stands else None

    def effect(self, mechanism: str) -> Estimate | None:
        """The mechanism's size in the best set that has it; None if it had no chance to act."""
        fit = self.best_with(mechanism)
        if not any(TERMS[name].mechanism == mechanism for name in fit.names):
            return None
        value, error = measure(fit, lambda rule: size_of(mechanism, rule, self.likelihood))
        low, high = value - Z * error, value + Z * error
        if mechanism == "fitness":
            # Far from zero the likelihood is more nearly quadratic in the spread than its square.
            reach = Z * error / 2 / math.sqrt(value) if low > 0 else None
            value, high = math.sqrt(value), math.sqrt(high)
            low, high = (value - reach, value + reach) if reach else (0.0, high)
        elif mechanism in ("closure", "copying"):
            low, high = max(low, 0.0), 1.0 if high > 0.998 else high
        widest = {"closure": 0.7, "copying": 0.7, "ageing": 10 + abs(value)}.get(mechanism, 2)
        at_limit = any(
            TERMS[name].mechanism == mechanism
            and fit.rule[name] in (TERMS[name].high, TERMS[name].low or None)
            for name in ("exponent", "variance", "decay")
            if name in fit.rule
        )
        return Estimate(
            estimate=value, low=low, high=high, determined=high - low < widest and not at_limit
        )


def size_of(mechanism: str, rule: Rule, likelihood: Likelihood) -> float:
    """A mechanism's size over all its terms. That of fitness is the variance of its log."""
    links = {
        kind: likelihood.open_links[kind, mechanism if mechanism == "closure" else "copying"]
        for kind in ("partners", "pairs")
    }
    total = max(sum(links.values()), 1e-9)
    if mechanism in ("closure", "copying"):
        return sum(count * share_of(rule, kind, mechanism) for kind, count in links.items()) / total

    def among_plain_draws(*names: str) -> float:
        found = 0.0
        for kind, count in links.items():
            taken = shares(rule, kind)[0]
            local = share_of(rule, kind, "closure") + share_of(rule, kind, "copying")
            found += count * sum(taken.get(name, 0) for name in names) / max(1 - local, 1e-9)
        return found / total

    # The weights count only for the draws that heed them.
    heeded, weigher = 1 - among_plain_draws("even", "pair_both_even"), likelihood.choices.weigher
    if mechanism == "fitness":
        return heeded**2 * rule.get("variance", 0.0)
    if mechanism == "ageing":
        by_power = rule.get("power_decay", 0) * math.log(weigher.events.n_nodes)
        return heeded * (rule.get("decay", 0) + by_power)
    # The mean slope of log A(k), from a small degree to the largest.
    span, by_degree = max(weigher.largest / weigher.typical, 2), among_plain_draws("pair_by_degree")
    slope = rule.get("exponent", 0) + rule.get("bend", 0) * (1 / span - 1) / math.log(span)
    return (heeded - by_degree / 2) * slope + by_degree / 2


def gradient(fit: Fit, quantity: Callable[[Rule], float]) -> FloatArray:
    nudged = [quantity(fit.rule | {name: fit.rule[name] + 1e-6}) for name in fit.names]
    return np.asarray((np.array(nudged) - quantity(fit.rule)) / 1e-6)


def measure(fit: Fit, quantity: Callable[[Rule], float]) -> tuple[float, float]:
    """Return a function of the fitted rule, and its standard error."""
    slopes = gradient(fit, quantity)
    return float(quantity(fit.rule)), math.sqrt(slopes @ fit.covariance @ slopes)


def select(likelihood: Likelihood, near: Point | None = None) -> Selection:
    """Search by branch and bound: no set is more likely than one that contains it."""
    # In a long history, the forms of the mechanisms are sought only with all of them on.
    is_short = likelihood.choices.is_short
    rule, credit = (near.rule, near.credit) if near else ({}, None)
    full = fit_mechanisms(likelihood, ALL, rule, credit, searches=True)
    found = Selection(likelihood, {ALL: full})
    fits = found.fits
    certain = {
        mechanism
        for mechanism in ALL
        if _wald(full, [name for name in full.names if TERMS[name].mechanism == mechanism])
        > _BEYOND_DOUBT + 2 * (MECHANISM_COST + MARGIN) * likelihood.unit
    }

    def add(mechanisms: frozenset[str]) -> None:
        closest = min((each for each in fits if each > mechanisms), key=len)
        point = fits[closest].point
        fits[mechanisms] = fit_mechanisms(
            likelihood, mechanisms, point.rule, point.credit, is_short
        )

    def ceiling(mechanisms: frozenset[str]) -> float:
        supersets = (each for each in fits if each > mechanisms)
        return min(
            found.merit(each) + MECHANISM_COST * len(each - mechanisms) for each in supersets
        )

    for mechanism in CHOICE_MECHANISMS:
        if mechanism not in certain:
            add(ALL - {mechanism})
    while left := [each for each in _EVERY_SET if each >= certain and each not in fits]:
        best = found.best
        # Only a better set, or one that lacks a mechanism of the best, can change an answer.
        floors = {each: found.merit(best) - MARGIN * (not each >= best) for each in left}
        hopeful = [each for each in left if ceiling(each) > floors[each]]
        hopeful = hopeful or [each for each in left if each > best and len(each - best) == 1]
        if not hopeful:
            break
        add(max(hopeful, key=ceiling))
    if not is_short and near is None:
        rough = fits[found.best].point
        fits[found.best] = likelihood.maximise(rough.rule, credit=rough.credit)
    return found


def select_soundly(choices: Choices) -> Selection:
    """Select on all scored events, less any that closure would have misread.

    Out of order, links by closure pass for copies and for a liking for well-linked nodes.
    Events too large to sum over are therefore left out under closure, unless they are the most.
    """
    events, unsummed = choices.events, choices.partners.unsummed
    selection = select(Likelihood(choices, events.scored))
    point, links = selection.fits[selection.best].point, events.links * events.scored
    if (
        share_of(point.rule, "partners", "closure")
        and FEW_UNSUMMED < links @ unsummed / links.sum() < _MOST_LEFT_OUT
    ):
        return select(Likelihood(choices, events.scored & ~unsummed), point)
    return selection
