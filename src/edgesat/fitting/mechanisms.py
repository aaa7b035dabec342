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
    "at_bound", "too_few_nodes",
]  # fmt: skip

FEWEST_FOR_ANSWERS = 30
"""With fewer linked nodes, the tests have too little power to answer for a mechanism."""

REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""

DECISIVE_ODDS = 1000
"""A set fails also if another that fits is so many times more probable."""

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
        is_open = inside.cause in ("nothing_fits", "too_few_nodes")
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
        modes = modes[evidence > evidence.max(initial=-np.inf) - _PLAUSIBLE_EVIDENCE]
        if not len(modes):
            return []
        regime = self.switches[modes, 0]
        best_fitting = modes[np.argmin(self.posterior.misfit[modes])]
        return list(
            dict.fromkeys(map(int, [modes[0], best_fitting, *modes[regime != regime[0]][:1]]))
        )

    def find_smallest_sets(self) -> None:
        """Try the probable sets in turn, and below each that passes, its subsets."""
        if not any(map(self.passes, self.champions())):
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
    """Answer for each mechanism. `simpler` holds other models that fit: what they use, and p."""
    inquiry, mechanisms = _Inquiry(posterior), posterior.space.family.mechanisms
    inquiry.find_smallest_sets()
    rivals = {each.name: _strongest_rival(inquiry, each.name) for each in mechanisms}
    if not inquiry.passed:
        return _describe_closest(inquiry)
    effects, weights = _draw_effects(inquiry)
    passing = simpler | {inquiry.sets[at]: inquiry.outcomes[at].p_value for at in inquiry.passed}
    judgements = {
        each.name: _judge(inquiry, each, passing, rivals[each.name], effects[each.name], weights)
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
        mode=inquiry.passed[0],
        closest=inquiry.ordered(inquiry.sets[inquiry.passed[0]]),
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
    passing: dict[Names, float],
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
    without = {names: p_value for names, p_value in passing.items() if name not in names}
    if without:
        p_value = max(without.values())
        if max(abs(effect.low), abs(effect.high)) < mechanism.small:
            return Judgement(needed="no", cause="negligible", effect=effect, p_value=p_value)
        found = inquiry.explanations()
        own = next((names for names in found if name in names), None)
        other = next((names for names in found if name not in names), None)
        if own is None or other is None:
            return replace(open_, p_value=p_value)
        substitutes = inquiry.ordered(other - own)
        return replace(open_, cause="substitute", p_value=p_value, substitutes=substitutes)

    level = LEVEL / len(inquiry.names)
    trials = [inquiry.posterior.trial(mode) for mode in rivals if not inquiry.is_outweighed(mode)]
    p_value = 0.0
    for trial in trials:
        outcome = trial.settle(level)
        p_value = max(p_value, outcome.p_value)
        if p_value > level or max(rank.p_value for rank in outcome.ranks) > LEVEL / 2:
            return replace(open_, cause="too_close", p_value=p_value)
    if not rivals or inquiry.chances @ [name not in names for names in inquiry.sets] > level:
        return replace(open_, cause="too_close", p_value=p_value or None)
    if any(trial.settle(level, past_bounds=True).p_value > level for trial in trials):
        return replace(open_, cause="at_bound", p_value=p_value)
    return Judgement(needed="yes", cause="rivals_fail", effect=effect, p_value=p_value or None)


def _draw_effects(inquiry: _Inquiry) -> tuple[dict[str, FloatArray], FloatArray]:
    """Grow networks from the posterior, with more of its rarer modes, and weigh them back."""
    posterior, chances = inquiry.posterior, np.sqrt(inquiry.chances)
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


def _describe_closest(inquiry: _Inquiry) -> Mechanisms:
    """Nothing fits, so effects only describe the closest set, and have no intervals."""
    mode = min(inquiry.outcomes, key=lambda at: inquiry.posterior.trial(at).closest().gap)
    effects = inquiry.posterior.trial(mode).closest().networks(1).effects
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
