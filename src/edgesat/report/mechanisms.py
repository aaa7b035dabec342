"""Mechanisms, their effects and the reason for each answer, in plain words."""

from collections.abc import Iterable

from edgesat.answers import Answer, MechanismAnswer
from edgesat.mechanisms.catalogue import catalogue
from edgesat.support.estimate import Estimate
from edgesat.support.text import listed, percent

REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""


def set_in_words(names: Iterable[str], last: str = "and") -> str:
    return listed((catalogue()[name].phrase for name in names), last) or "none of them"


def effect_in_words(name: str, effect: Estimate) -> str:
    """Say how large an effect is.

    >>> effect_in_words("closure", Estimate(estimate=0.61, low=0.5, high=0.7))
    'about 6 in 10 links are chosen to close a triangle'
    """
    return catalogue()[name].effect.in_words(effect.estimate)


def effect_in_figures(name: str, answer: MechanismAnswer) -> str:
    """The effect with its 95% interval; only the interval, where it leaves the size open."""
    effect, size = answer.effect, catalogue()[name].effect
    write = size.in_figures
    if effect is None or (effect.low == effect.high and not effect.determined):
        return ""
    if write(effect.low) == write(effect.high):
        return write(effect.estimate)
    ends = f"{write(effect.low)} to {write(effect.high)}"
    if answer.needed != "no":
        return f"{write(effect.estimate)} ({ends})" if effect.determined else ends
    bound = f"at most {write(effect.high).removeprefix('<')}" if effect.low == 0 else ends
    return f"if any, {bound}" if max(-effect.low, effect.high) > size.small else bound


def saturation_answer(inside: MechanismAnswer, lost: Estimate | None) -> tuple[Answer, str]:
    """Does saturation matter? `lost` is the share of steps that it costs, if that is known."""
    if inside.needed == "no":
        return "no", "There are too few inside edges to lose any."
    if lost is None:
        return "unknown", inside.reason
    bar = percent(REAL_SHARE)
    if lost.high < 0.01:
        return "no", "Fewer than 1 in 100 steps can have been lost on pairs already linked."
    spent = f"Between {percent(lost.low)} and {percent(lost.high)} of steps fell on linked pairs"
    if lost.high < REAL_SHARE:
        return "no", f"{spent}, which is under the bar of {bar}."
    if lost.low < REAL_SHARE:
        return "unknown", f"{spent}; that may be under or over the bar of {bar}."
    if inside.needed == "yes":
        return "yes", f"{spent}. A snapshot cannot tell whether those steps were lost or retried."
    return "unknown", f"{spent}, but the data do not show that inside edges are needed."
