"""Mechanisms, their effects and the reason for each answer, in plain words."""

import math
from collections.abc import Iterable

from edgesat.estimate import Answer, Estimate, MechanismAnswer
from edgesat.fitting.mechanisms import REAL_SHARE, Judgement, Mechanisms
from edgesat.models.composed.model import MECHANISMS
from edgesat.text import in_ten, interval, listed, number, p_value, percent

PHRASES = {mechanism.name: mechanism.phrase for mechanism in MECHANISMS}
_BY_NAME = {mechanism.name: mechanism for mechanism in MECHANISMS}
_OF_LINKS = {
    "inside": "links join two nodes that were already there",
    "closure": "links are chosen to close a triangle",
    "copying": "links are copied from a similar node",
    "locality": "links are chosen within a hidden group or neighbourhood",
    "teams": "links form within teams",
}


def set_in_words(names: Iterable[str]) -> str:
    return listed(PHRASES[name] for name in names) or "none of them"


def effect_in_words(name: str, effect: Estimate) -> str:
    """Say how large an effect is.

    >>> effect_in_words("closure", Estimate(estimate=0.61, low=0.5, high=0.7))
    'about 6 in 10 links are chosen to close a triangle'
    """
    size = effect.estimate
    if name == "preference":
        return f"a node with twice the links attracts {number(2**size, 2)} times as many new ones"
    if name == "fitness":
        return f"attractiveness varies {number(math.exp(size), 2)}-fold (one standard deviation)"
    if name == "ageing":
        halving = math.log(2) / max(size, 1e-9)
        if halving >= 1:
            return f"the oldest nodes have lost {percent(-math.expm1(-size))} of their attraction"
        return f"a node's attraction halves while {percent(halving)} of all nodes arrive"
    return f"{in_ten(size)} {_OF_LINKS[name]}"


def effect_in_figures(name: str, answer: MechanismAnswer) -> str:
    """The effect with its 95% interval; only the interval, where it leaves the size open."""
    effect, write = answer.effect, percent if name in _OF_LINKS else lambda x: number(x, 2)
    if effect is None or (effect.low == effect.high and not effect.determined):
        return ""
    if effect.low == effect.high:
        return write(effect.estimate)
    ends = f"{write(effect.low)} to {write(effect.high)}"
    return (
        f"{write(effect.estimate)} ({ends})"
        if effect.determined and answer.needed != "no"
        else ends
    )


def answer_for(name: str, judgement: Judgement) -> MechanismAnswer:
    """Put a judgement's cause into a sentence."""
    mechanism = _BY_NAME[name]
    small = percent(mechanism.small) if name in _OF_LINKS else number(mechanism.small)
    test = "" if judgement.p_value is None else f" (p-value {p_value(judgement.p_value)})"
    substitutes = set_in_words(judgement.substitutes)
    reason = {
        "rivals_fail": f"The likeliest sets without it are all rejected{test}.",
        "negligible": f"A set without it fits{test}, and its {mechanism.unit} is below {small}.",
        "nothing_fits": "None of the likeliest sets of mechanisms fits, so none can answer.",
        "substitute": f"It fits, but so does a set with {substitutes} in its place{test}.",
        "too_little": f"A set without it fits{test}, but the data allow a sizeable effect too.",
        "too_close": f"Too close to call: the sets without it do not fail clearly enough{test}.",
        "only_less_probable": f"Sets without it are far less probable, but one still passes{test}.",
        "in_best_model": "The mixes do not call for it, but the simplest model that fits has it.",
        "at_bound": "The best set without it fails, but at a prior's end: a wider prior might fit.",
        "too_few_nodes": "There are too few nodes to tell.",
    }[judgement.cause]
    return MechanismAnswer(needed=judgement.needed, reason=reason, effect=judgement.effect)


def saturation_answer(found: Mechanisms) -> tuple[Answer, str]:
    """Does saturation matter? With the share of steps that it costs."""
    answer, share, inside = found.saturation_matters, found.lost_share, found.judgements["inside"]
    if inside.is_unjudged:
        return answer, answer_for("inside", inside).reason
    if share.high == 0:
        return answer, "The sets that fit are static or have no inside edges, so they lose none."
    spent = f"The sets that fit lose a share {interval(share, 2)} of their steps on linked pairs"
    if answer == "yes":
        return answer, f"{spent}. A snapshot cannot tell whether those steps were lost or retried."
    if answer == "no":
        return answer, f"{spent}, which is under the bar of {REAL_SHARE}."
    if share.low < REAL_SHARE:
        return answer, f"{spent}; that may be under or over the bar of {REAL_SHARE}."
    return answer, f"{spent}, but the data do not show that inside edges are needed."
