"""Which sets of mechanisms fit, and which mechanisms are needed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgesat.estimate import LEVEL, Answer, Estimate
from edgesat.fitting.generic import Posterior
from edgesat.fitting.modes import shares
from edgesat.fitting.trial import Outcome
from edgesat.models.family import Mechanism
from edgesat.network import FloatArray

Names = frozenset[str]
Cause = Literal[
    "rivals_fail", "negligible", "nothing_fits", "substitute", "too_little", "too_close",
    "at_bound", "too_few_nodes", "only_less_probable", "in_best_model",
]  # fmt: skip

FEWEST_FOR_ANSWERS = 30
"""With fewer linked nodes, the tests have too little power to answer for a mechanism."""

REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""

DECISIVE_ODDS = 1000
"""A set is no explanation if another that fits is so many times more probable."""

_MOST_SETS_TRIED = 10
# A set is worth a trial if its evidence, and its misfit under the emulator, are within these.
_PLAUSIBLE_EVIDENCE, _PLAUSIBLE_MISFIT = 5.0, 1.7
_DRAWS = 1200


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """An answer and its cause. `p_value` is that of the best set without the mechanism."""

    needed: Answer
    cause: Cause
    effect: Estimate
    p_value: float | None = None
    substitutes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Mechanisms:
    """The answers; the smallest sets that fit; and the mode that fits best, or is closest."""

    judgements: dict[str, Judgement]
    explanations: tuple[tuple[str, ...], ...]
    mode: int
    closest: tuple[str, ...]
    lost_share: Estimate

    @property
    def saturation_matters(self) -> Answer:
        inside = self.judgements["inside"]
        if inside.needed == "yes" and self.lost_share.low >= REAL_SHARE:
            return "yes"
        is_open = inside.cause in ("nothing_fits", "too_few_nodes", "in_best_model")
        return "unknown" if is_open or self.lost_share.high >= REAL_SHARE else "no"


class _Inquiry:
    """The trials of sets of mechanisms, each by its most probable mode."""

    def __init__(self, posterior: Posterior) -> None:
        self.posterior, space = posterior, posterior.space
        self.names = [mechanism.name for mechanism in space.family.mechanisms]
        self.switches = posterior.halves[0].modes.points.on
        self.sets = [
            Names(name for name, on in zip(self.names, row, strict=True) if on)
            for row in self.switches[:, space.mechanisms]
        ]
        self.chances = shares(posterior.evidence)
        self.outcomes: dict[int, Outcome] = {}

    def passes(self, mode: int) -> bool:
        if mode not in self.outcomes:
            self.outcomes[mode] = self.posterior.trial(mode).settle(LEVEL)
        return self.outcomes[mode].p_value > LEVEL and not self.is_outweighed(mode)

    @property
    def passed(self) -> list[int]:
        return sorted(mode for mode in self.outcomes if self.passes(mode))

    def is_outweighed(self, mode: int) -> bool:
        """A set that varies widely can pass the test, and yet predict the data far worse."""
        best = min((at for at, each in self.outcomes.items() if each.p_value > LEVEL), default=mode)
        evidence, trial = self.posterior.evidence, self.posterior.trial
        bar = math.log(DECISIVE_ODDS)
        return bool(
            evidence[best] - evidence[mode] > bar and trial(best).lead_over(trial(mode)) > bar
        )

    def champions(self, without: str | None = None) -> list[int]:
        """The likeliest mode; the one that fits best; and the likeliest in the other regime."""
        modes = np.flatnonzero([without not in names for names in self.sets])
        evidence = self.posterior.evidence[modes]
        if not len(modes):
            return []
        plausible = modes[evidence > evidence.max() - _PLAUSIBLE_EVIDENCE]
        best_fitting = plausible[np.argmin(self.posterior.misfit[plausible])]
        regime = self.switches[modes, self.posterior.space.names.index("static")]
        return list(
            dict.fromkeys(map(int, [modes[0], best_fitting, *modes[regime != regime[0]][:1]]))
        )

    def confirm(self) -> int:
        """Return the mode to report, tested at full size: the best that passes, or the closest."""
        trial = self.posterior.trial
        while True:
            mode = min(
                self.passed or self.outcomes,
                key=lambda at: at if self.passed else trial(at).closest.gap,
            )
            if self.outcomes[mode] is trial(mode).final:
                return mode
            self.outcomes[mode] = trial(mode).final

    def find_smallest_sets(self) -> None:
        """Try the probable sets in turn, and below each that passes, its subsets."""
        any(map(self.passes, self.champions()))
        self.confirm()
        if not self.passed:
            return
        tried = len(self.outcomes)
        for mode in self._candidates():
            if len(self.outcomes) >= tried + _MOST_SETS_TRIED:
                break
            if not any(self.sets[other] <= self.sets[mode] for other in self.passed):
                self.passes(mode)

    def explanations(self) -> list[Names]:
        """The sets that pass and hold no smaller one that does, the most probable first."""
        passed = list(dict.fromkeys(self.sets[mode] for mode in self.passed))
        smallest = [names for names in passed if not any(other < names for other in passed)]
        return sorted(
            smallest, key=lambda names: -self.chances @ [names <= each for each in self.sets]
        )

    def ordered(self, names: Names) -> tuple[str, ...]:
        return tuple(name for name in self.names if name in names)

    def _candidates(self) -> Iterator[int]:
        firsts = {names: mode for mode, names in reversed(list(enumerate(self.sets)))}
        behind = self.posterior.evidence[self.passed[0]] - self.posterior.evidence
        hopeful = (self.posterior.misfit < _PLAUSIBLE_MISFIT) & (behind < math.log(DECISIVE_ODDS))
        modes = sorted(at for at in firsts.values() if hopeful[at])
        floor = self.posterior.evidence[0] - _PLAUSIBLE_EVIDENCE
        for mode in [*self.passed, *(at for at in modes if self.posterior.evidence[at] > floor)]:
            subsets = [at for at in modes if self.sets[at] < self.sets[mode]]
            yield from sorted(subsets, key=lambda at: len(self.sets[at]))
            yield mode


def judge_mechanisms(posterior: Posterior, simpler: dict[Names, float]) -> Mechanisms:
    """Answer for each mechanism. `simpler` has the mechanisms and p of other models that fit."""
    inquiry, mechanisms = _Inquiry(posterior), posterior.space.family.mechanisms
    inquiry.find_smallest_sets()
    rivals = {each.name: _strongest_rival(inquiry, each.name) for each in mechanisms}
    mode = inquiry.confirm()
    if not inquiry.passed:
        return _describe_closest(inquiry, mode)
    effects, weights = _draw_effects(inquiry)
    judgements = {
        each.name: _judge(inquiry, each, simpler, rivals[each.name], effects[each.name], weights)
        for each in mechanisms
    }
    # A set that passes, yet leans on a mechanism whose effect is negligible, is too improbable.
    ruled_out = {name for name, each in judgements.items() if each.needed == "no"}
    found = inquiry.explanations()
    return Mechanisms(
        judgements=judgements,
        explanations=tuple(
            map(inquiry.ordered, [each for each in found if not each & ruled_out] or found)
        ),
        mode=mode,
        closest=inquiry.ordered(inquiry.sets[mode]),
        lost_share=_weighted_estimate(effects["lost_share"], weights),
    )


def _strongest_rival(inquiry: _Inquiry, name: str) -> list[int]:
    """Try the best sets without a mechanism, unless one is known to pass or nothing does."""
    if not inquiry.passed or any(name not in inquiry.sets[mode] for mode in inquiry.passed):
        return []
    modes = inquiry.champions(without=name)
    return [] if any(map(inquiry.passes, modes)) else modes


def _judge(
    inquiry: _Inquiry,
    mechanism: Mechanism,
    simpler: dict[Names, float],
    rivals: list[int],
    effects: FloatArray,
    weights: FloatArray,
) -> Judgement:
    name, effect = mechanism.name, _weighted_estimate(effects, weights)
    is_sizeable = (
        min(abs(effect.low), abs(effect.high)) > mechanism.small and effect.low * effect.high > 0
    )
    open_ = Judgement(
        needed="unknown", cause="too_little", effect=replace(effect, determined=is_sizeable)
    )
    if inquiry.posterior.target.n < FEWEST_FOR_ANSWERS:
        return replace(open_, cause="too_few_nodes")
    if any(name not in names for names in (*simpler, *(inquiry.sets[at] for at in inquiry.passed))):
        return _judge_dispensable(inquiry, mechanism, simpler, effect, open_)

    level, p_values = LEVEL / len(inquiry.names), []
    for mode in rivals:
        trial, is_outweighed = inquiry.posterior.trial(mode), inquiry.is_outweighed(mode)
        # Long odds are a second line of evidence, which stands in for the correction.
        outcome = inquiry.outcomes[mode] if is_outweighed else trial.settle(level)
        p_values.append(outcome.p_value)
        open_ = replace(open_, p_value=max(p_values))
        if is_outweighed and outcome.p_value > LEVEL:
            return replace(open_, cause="only_less_probable")
        halves_agree = max(rank.p_value for rank in outcome.ranks) <= LEVEL / 2
        if not is_outweighed and not (outcome.p_value <= level and halves_agree):
            return replace(open_, cause="too_close")
        if not trial.fails_past_bounds(LEVEL if is_outweighed else level):
            return replace(open_, cause="at_bound")
    if not rivals or inquiry.chances @ [name not in names for names in inquiry.sets] > level:
        return replace(open_, cause="too_close")
    return replace(open_, needed="yes", cause="rivals_fail", effect=effect)


def _judge_dispensable(
    inquiry: _Inquiry,
    mechanism: Mechanism,
    simpler: dict[Names, float],
    effect: Estimate,
    open_: Judgement,
) -> Judgement:
    """Something fits without the mechanism. Is its effect negligible too?"""
    name = mechanism.name
    passing = simpler | {inquiry.sets[at]: inquiry.outcomes[at].p_value for at in inquiry.passed}
    open_ = replace(open_, p_value=max(p for names, p in passing.items() if name not in names))
    in_best = inquiry.posterior.trial(inquiry.passed[0]).closest.networks(1).effects[name].mean()
    if max(abs(effect.low), abs(effect.high), abs(in_best)) < mechanism.small:
        if name in next(iter(simpler), ()):
            return replace(open_, cause="in_best_model")
        return replace(open_, needed="no", cause="negligible", effect=effect)
    found = inquiry.explanations()
    own = next((names for names in found if name in names), None)
    other = next((names for names in found if name not in names), None)
    if own is None or other is None:
        return open_
    return replace(open_, cause="substitute", substitutes=inquiry.ordered(other - own))


def _draw_effects(inquiry: _Inquiry) -> tuple[dict[str, FloatArray], FloatArray]:
    """Grow networks from the posterior, with more of its rarer modes, and weigh them back."""
    posterior, chances = inquiry.posterior, np.sqrt(inquiry.chances)
    chances[[mode for mode, outcome in inquiry.outcomes.items() if outcome.p_value <= LEVEL]] = 0
    points, modes = posterior.draw(
        posterior.target.affordable(_DRAWS, fewest=0.25), "effects", chances
    )
    grown = posterior.target.branch("effects").grow(
        posterior.space.family, posterior.space.settings(points)
    )
    return grown.effects, chances[modes] / chances[modes].sum()


def _weighted_estimate(values: FloatArray, weights: FloatArray) -> Estimate:
    levels = [0.5, LEVEL / 2, 1 - LEVEL / 2]
    estimate, low, high = np.quantile(
        values, levels, weights=weights, method="inverted_cdf"
    ).tolist()
    return Estimate(estimate=estimate, low=low, high=high)


def _describe_closest(inquiry: _Inquiry, mode: int) -> Mechanisms:
    """Nothing fits, so effects only describe the closest set, and have no intervals."""
    effects = inquiry.posterior.trial(mode).closest.networks(1).effects
    described = {
        name: Estimate(estimate=mean, low=mean, high=mean, determined=False)
        for name, values in effects.items()
        for mean in [float(values.mean())]
    }
    return Mechanisms(
        judgements={
            name: Judgement(needed="unknown", cause="nothing_fits", effect=described[name])
            for name in inquiry.names
        },
        explanations=(),
        mode=mode,
        closest=inquiry.ordered(inquiry.sets[mode]),
        lost_share=described["lost_share"],
    )
