"""Which mechanisms are needed, given the trials of their sets."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgesat.answers import Answer
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import FloatArray
from edgesat.snapshot.inquiry import DECISIVE_ODDS, Inquiry, Names, Record
from edgesat.support.estimate import LEVEL, Estimate

Cause = Literal[
    "rivals_fail", "negligible", "nothing_fits", "substitute", "too_little", "too_close",
    "at_bound", "too_few_nodes", "only_less_probable", "in_best_model",
]  # fmt: skip

FEWEST_FOR_ANSWERS = 30
"""With fewer linked nodes, the tests have too little power to answer for a mechanism."""

REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """An answer and its cause. `p_value` is that of the best set without the mechanism."""

    needed: Answer
    cause: Cause
    effect: Estimate
    p_value: float | None = None
    substitutes: tuple[str, ...] = ()

    @property
    def is_unjudged(self) -> bool:
        """Whether the effect's interval may not be relied on."""
        return self.cause in ("nothing_fits", "too_few_nodes", "in_best_model")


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
        return "unknown" if inside.is_unjudged or self.lost_share.high >= REAL_SHARE else "no"


def judge_mechanisms(record: Record, simpler: dict[Names, float]) -> Mechanisms:
    """Answer for each mechanism. `simpler` has the mechanisms and p of other models that fit."""
    inquiry, mode, rivals = record.inquiry, record.mode, record.rivals
    if record.effects is None:
        return _describe_closest(inquiry, mode)
    effects, weights = record.effects
    judgements = {
        each.name: _judge(inquiry, each, simpler, rivals[each.name], effects[each.name], weights)
        for each in inquiry.posterior.space.family.mechanisms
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


def _judge(
    inquiry: Inquiry,
    mechanism: Mechanism,
    simpler: dict[Names, float],
    rivals: list[int],
    effects: FloatArray,
    weights: FloatArray,
) -> Judgement:
    name, effect = mechanism.name, _weighted_estimate(effects, weights)
    is_sizeable = (
        min(abs(effect.low), abs(effect.high)) > mechanism.effect.small
        and effect.low * effect.high > 0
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
    inquiry: Inquiry,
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
    if max(abs(effect.low), abs(effect.high), abs(in_best)) < mechanism.effect.small:
        if name in next(iter(simpler), ()):
            return replace(open_, cause="in_best_model")
        return replace(open_, needed="no", cause="negligible", effect=effect)
    found = inquiry.explanations()
    own = next((names for names in found if name in names), None)
    other = next((names for names in found if name not in names), None)
    if own is None or other is None:
        return open_
    return replace(open_, cause="substitute", substitutes=inquiry.ordered(other - own))


def _weighted_estimate(values: FloatArray, weights: FloatArray) -> Estimate:
    """Leave out 5% of the draws that have an effect, and not 5% of all.

    Effects just above the small size hold only a few percent of the prior. Counted among all
    draws they would be left out even where the data cannot tell them from none.
    """
    tail = max(LEVEL / 2 * float(weights @ (values != 0)), 1 / DECISIVE_ODDS)
    levels = [0.5, tail, 1 - tail]
    estimate, low, high = np.quantile(
        values, levels, weights=weights, method="inverted_cdf"
    ).tolist()
    return Estimate(estimate=estimate, low=low, high=high)


def _describe_closest(inquiry: Inquiry, mode: int) -> Mechanisms:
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
