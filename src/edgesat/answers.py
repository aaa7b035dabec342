"""One rule for answers, from snapshots and histories alike: evidence and a check go in."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import FloatArray
from edgesat.support.estimate import Estimate
from edgesat.support.text import listed, percent

Answer = Literal["yes", "no", "unknown"]
Odds = dict[str, dict[str, float]]

SURE = 0.95
"""The chance from which evidence counts as strong."""

_NEARLY_SURE = 0.85
"""A mechanism this probable would make any group look needed, so it joins none."""

_LARGEST_GROUP = 3
_PROBABLE = 0.8
"""A set is named as an explanation only if all of it is at work with this chance."""

_LONGEST_ODDS = 1000
"""No evidence here is known to be calibrated further out."""


_REASONS = {
    "needed": "The evidence that it is at work is strong.",
    "negligible": "The evidence is strong that its {unit} is below {small}.",
    "improbable": "A sizeable effect is improbable, though the data allow any in its interval.",
    "either": "At least one of {group} is needed, and the data cannot say which. {remedy}",
    "likely": "More probably at work than not, but the evidence is not strong. {remedy}",
    "open": "Not called for, but the data allow a sizeable effect. {remedy}",
}


@dataclass(frozen=True, kw_only=True)
class MechanismAnswer:
    """Whether a mechanism is `needed`, a sentence on why, and the size of its effect.

    `probability` is the calibrated chance that it is at work, which only a snapshot gives.
    """

    needed: Answer
    reason: str
    effect: Estimate | None
    probability: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """What some data say of `mechanisms`, before any check."""

    mechanisms: Sequence[Mechanism]
    sets: NDArray[np.bool_]  # A row for each set of mechanisms, true where one is at work.
    weights: FloatArray  # The chance of each row.
    # For each mechanism, the chance that its effect is above its small size.
    sizeable: Mapping[str, float]
    effects: Mapping[str, Estimate | None]
    # Calibrated chances of being at work, where there are any. They stand for those of `sets`.
    probability: Mapping[str, float] = field(default_factory=dict)
    # Those that get no `no` however improbable they are, as the data leave their size open.
    unbounded: Collection[str] = ()
    remedy: str = ""  # A sentence on what would decide an open question.

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.mechanisms]

    def chance(self, name: str) -> float:
        return self.probability.get(name, self.chance_of_any([name]))

    def chance_of_any(self, names: Sequence[str]) -> float:
        return float(self.weights @ self._columns(names).any(axis=1))

    def chance_of_all(self, names: Sequence[str]) -> float:
        return float(self.weights @ self._columns(names).all(axis=1))

    def _columns(self, names: Sequence[str]) -> NDArray[np.bool_]:
        return self.sets[:, [self.names.index(name) for name in names]]


@dataclass(frozen=True, kw_only=True)
class Answers:
    """Each mechanism's answer, the groups of which one is needed, and the probable set."""

    mechanisms: dict[str, MechanismAnswer]
    either: tuple[tuple[str, ...], ...]
    explanations: tuple[tuple[str, ...], ...]


def decide(evidence: Evidence, doubts: Mapping[str, str]) -> Answers:
    """Answer for each mechanism.

    `doubts` has, for each one that a failed check or a want of data leaves open, the reason.
    """
    either = _either(evidence, doubts)
    answers = {each.name: _answer(evidence, each, either) for each in evidence.mechanisms}
    for name in answers.keys() & doubts.keys():
        effect = answers[name].effect
        described = effect and replace(effect, determined=False)
        answers[name] = replace(
            answers[name], needed="unknown", reason=doubts[name], effect=described
        )
    trusted = [name for name in answers if name not in doubts and answers[name].needed != "no"]
    is_open = doubts.keys() >= answers.keys()
    return Answers(
        mechanisms=answers,
        either=either,
        explanations=() if is_open else _explanations(evidence, trusted),
    )


def _answer(
    evidence: Evidence, mechanism: Mechanism, either: Sequence[Sequence[str]]
) -> MechanismAnswer:
    name, size = mechanism.name, mechanism.effect
    chance, effect = evidence.chance(name), evidence.effects.get(name)
    group = next((names for names in either if name in names), ())
    needed: Answer = "unknown"
    if 1 - evidence.sizeable[name] >= SURE and name not in evidence.unbounded:
        needed, ground = "no", "negligible"
        # Unlike a likelihood, a posterior can be sure from its prior alone.
        if name in evidence.probability and effect and max(-effect.low, effect.high) > size.small:
            ground = "improbable"
    elif chance >= SURE:
        needed, ground = "yes", "needed"
    else:
        ground = "either" if group else "likely" if chance > 1 / 2 else "open"
        effect = effect and replace(effect, determined=False)
    phrases = {each.name: each.phrase for each in evidence.mechanisms}
    reason = _REASONS[ground].format(
        unit=size.unit,
        small=size.in_figures(size.small),
        group=listed(phrases[each] for each in group),
        remedy=evidence.remedy,
    )
    given = evidence.probability.get(name)
    return MechanismAnswer(needed=needed, reason=reason.strip(), effect=effect, probability=given)


def probability(chance: float) -> str:
    """Write a chance, never as a certainty, and without rounding it up to that of a `yes`.

    >>> probability(0.9993), probability(0.948), probability(0.0)
    ('over 99%', '94%', 'under 1%')
    """
    written = percent(chance if chance >= SURE else min(chance, SURE - 0.01))
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else written


def _either(evidence: Evidence, doubts: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
    """The smallest groups that are surely needed, the surest first, with no member twice."""
    members = [
        name
        for name in evidence.names
        if name not in doubts
        and evidence.chance(name) < _NEARLY_SURE
        and evidence.sizeable[name] > 1 - SURE
    ]
    found: list[tuple[str, ...]] = []
    for size in range(2, _LARGEST_GROUP + 1):
        for group in sorted(combinations(members, size), key=evidence.chance_of_any, reverse=True):
            is_new = not any(set(group) & set(earlier) for earlier in found)
            if is_new and evidence.chance_of_any(group) >= SURE:
                found.append(group)
    return tuple(found)


def _explanations(evidence: Evidence, trusted: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """The largest set, taken in order of chance, of which all is probably at work."""
    named: list[str] = []
    for name in sorted(trusted, key=evidence.chance, reverse=True):
        if evidence.chance_of_all([*named, name]) >= _PROBABLE:
            named.append(name)
    if named or all(chance < 1 - _PROBABLE for chance in evidence.sizeable.values()):
        return (tuple(name for name in evidence.names if name in named),)
    return ()


def odds_between(evidence: Evidence) -> Odds:
    """``odds[a][b]`` are those of a without b, against b without a."""
    alone = (evidence.sets.T * evidence.weights) @ ~evidence.sets + 1 / _LONGEST_ODDS**2
    odds = np.clip(alone / alone.T, 1 / _LONGEST_ODDS, _LONGEST_ODDS).tolist()
    names = evidence.names
    return {one: dict(zip(names, row, strict=True)) for one, row in zip(names, odds, strict=True)}
