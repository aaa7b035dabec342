"""Mechanisms, their effects and the reason for each answer, in plain words."""

from collections.abc import Iterable

from edgesat.answers import Answer, MechanismAnswer
from edgesat.mechanisms.catalogue import catalogue
from edgesat.snapshot.mechanisms import REAL_SHARE, Judgement, Mechanisms
from edgesat.support.estimate import Estimate
from edgesat.support.text import interval, listed, p_value

PHRASES = {name: each.phrase for name, each in catalogue().items()}


def set_in_words(names: Iterable[str]) -> str:
    return listed(PHRASES[name] for name in names) or "none of them"


def effect_in_words(name: str, effect: Estimate) -> str:
    """Say how large an effect is.

    >>> effect_in_words("closure", Estimate(estimate=0.61, low=0.5, high=0.7))
    'about 6 in 10 links are chosen to close a triangle'
    """
    return catalogue()[name].effect.in_words(effect.estimate)


def effect_in_figures(name: str, answer: MechanismAnswer) -> str:
    """The effect with its 95% interval; only the interval, where it leaves the size open."""
    effect, write = answer.effect, catalogue()[name].effect.in_figures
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
    size = catalogue()[name].effect
    small = size.in_figures(size.small)
    test = "" if judgement.p_value is None else f" (p-value {p_value(judgement.p_value)})"
    substitutes = set_in_words(judgement.substitutes)
    reason = {
        "rivals_fail": f"The likeliest sets without it are all rejected{test}.",
        "negligible": f"A set without it fits{test}, and its {size.unit} is below {small}.",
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
