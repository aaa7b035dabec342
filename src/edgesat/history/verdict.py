"""From fitted rules to answers: the evidence, and the doubts that a history's flaws raise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from edgesat.answers import SURE, Answers, Evidence, MechanismAnswer, decide
from edgesat.history.effects import Size, size_of
from edgesat.history.events import Events, Mask
from edgesat.history.held_out import OF_PAIRS
from edgesat.history.kinds import judge_kinds
from edgesat.history.result import HeldOut
from edgesat.history.selection import USUAL_COST, Names, Selection
from edgesat.mechanisms.ageing import AGEING
from edgesat.mechanisms.fitness import FITNESS
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.preference import PREFERENCE
from edgesat.mechanisms.teams import TEAMS

FEWEST_CHOICES = 30
_MANY = 0.2
"""A flaw in this share of the choices can bend a fit."""
_MODEST = 3
"""So many small sizes, a flaw can make."""
_MISFIT = 0.02
"""The form of the main mechanism may be off by this share of what it gains."""
_BEYOND_A_MISS = 4
"""A mechanism stands beside a miss if it gains so many times what the miss costs."""
_CLEAR, _WELL_SAMPLED = 5, 0.7
_TEAM_EDGES = 15
_REMEDY = "A longer history would tell."
_DOUBTS = {
    "few": "The history shows too few choices.",
    "slight": "There is a sign of it, but so slight that a small misfit could make it.",
    "offset": "There is a sign of its reverse, which may only offset a stronger mechanism.",
    "sampled": "So long a history is sampled, and fitness learnt from a sample can mimic it.",
    "listed": "The edges are listed node by node, so their order says nothing of it.",
    "fixed": "The nodes seem to have been there all along, so their ages are not known.",
    "choosers": "It shows only in who makes a link, which the way of meeting could explain.",
    "mimic": "There is a sign of it, but the hidden groups that also show can leave the same sign.",
    "related": "It seems small, but a pattern akin to it shows, and could hide more of it.",
    "missed": "The rule misses a feature of the later links that bears on it.",
    "one_rule": "It shows in the whole history, but in none of the stages that seem to differ.",
    "one_stage": "It shows in one stage, but not in the history as a whole.",
    "one_kind": "It shows in these links, but not clearly in the history as a whole.",
    "coarse": "Nodes age within one time stamp, which can mimic or hide it. Finer ones would tell.",
    "unordered": "Closure can mimic it where newcomers bring many links in no known order.",
    "overlap": "Teams that share a time stamp can mimic so small an effect.",
    "cut_teams": "Many small cliques form almost at once: teams cut by time stamps can mimic it.",
}

Sizes: TypeAlias = dict[str, Size]
Causes: TypeAlias = dict[str, set[str]]


class Part(NamedTuple):
    """What one fit, with every mechanism on, has `shown` of a stage or of a kind of event."""

    sizes: Sizes
    shown: Names


def fit_part(selection: Selection, used: Mask) -> Part | None:
    likelihood, menu, rule = selection.likelihood.among(used), selection.menu, selection.best.rule
    if likelihood.choices < FEWEST_CHOICES:
        return None
    absent = [menu.usual[name] for name in selection.weighed.keys() - menu.at_work(rule)]
    fit = likelihood.maximise(rule | dict.fromkeys(sorted(absent), 0.0), selection.scale / 4)
    sizes = {name: size_of(each, fit, likelihood) for name, each in selection.weighed.items()}
    gains = {name: fit.gain_of(menu.owned(fit.rule, name)) - USUAL_COST for name in sizes}
    clear = {name for name in sizes if gains[name] > special.logit(SURE)}
    return Part(sizes, frozenset(name for name in clear if sizes[name].sizeable > 0.5))


def answer_briefly(mechanisms: Sequence[Mechanism], events: Events) -> Answers:
    """With too few choices, only the kinds of event can be judged."""
    sizes, needed, doubts = judge_kinds(events)
    doubts |= {each.name: _DOUBTS["few"] for each in mechanisms if each.name not in sizes}
    return _decide(mechanisms, {frozenset(needed): 1.0}, sizes, doubts)


def answer(
    selection: Selection, events: Events, order: str, check: HeldOut | None, stages: Sequence[Part]
) -> Answers:
    """`order` is as in `HistoryFit`."""
    sizes, needed, doubts = judge_kinds(events)
    for name, each in selection.weighed.items():
        sizes[name] = size_of(each, selection.best_with(name), selection.likelihood)
        if each.mimics and sizes[name].sizeable > 0.5:  # Only the part that was seen is measured.
            at_least = replace(sizes[name].effect, high=1.0, determined=False)
            sizes[name] = replace(sizes[name], effect=at_least)
    chances = {names | needed: chance for names, chance in selection.chances().items()}
    mimicked, equals = _mimicked(selection, sizes, check)
    # Counts at fixed rates follow the law of an urn with preference, unless nodes truly arrive.
    for pair in equals + [(PREFERENCE.name, FITNESS.name)] * (order != "growth"):
        chances, sizes = _confounded(chances, sizes, pair)
    if (
        is_rough := selection.likelihood.table.share < _WELL_SAMPLED
        and FITNESS.name in selection.gains
    ):
        rough = replace(sizes[FITNESS.name].effect, determined=False)
        sizes[FITNESS.name] = replace(sizes[FITNESS.name], effect=rough, sizeable=1.0)
    judged = sizes.keys() - selection.without
    mechanisms = [each for each in selection.menu.mechanisms if each.name in judged]
    first = _decide(mechanisms, chances, sizes, {}).mechanisms
    yes, no = ({x for x in selection.weighed if first[x].needed == each} for each in ("yes", "no"))
    causes = {"mimic": mimicked - no} | _of_order(selection, order, sizes.keys(), no)
    causes |= _of_stamps(selection, events, sizes, yes, no, is_cut=TEAMS.name in doubts)
    causes |= _of_fit(selection, check, stages, sizes, yes, no)
    if is_rough:
        causes["sampled"] = yes & ({PREFERENCE.name} | _modest(sizes) - selection.of_pairs) - {
            FITNESS.name
        }
    for cause, names in causes.items():
        doubts = dict.fromkeys(names & judged, _DOUBTS[cause]) | doubts
    return _decide(mechanisms, chances, sizes, doubts, order)


def answer_in_part(
    whole: Answers, selection: Selection, part: Part | None
) -> dict[str, MechanismAnswer]:
    """A part can narrow the answers of the whole, and adds no `yes` to them."""
    sizes, shown = part or Part({}, frozenset())
    doubts = dict.fromkeys(selection.weighed.keys() - sizes, _DOUBTS["few"])
    doubts |= {
        name: _DOUBTS["one_kind"] for name in shown if whole.mechanisms[name].needed != "yes"
    }
    return _decide([*selection.weighed.values()], {shown: 1.0}, sizes, doubts).mechanisms


def _decide(
    mechanisms: Sequence[Mechanism],
    chances: Mapping[Names, float],
    sizes: Mapping[str, Size],
    doubts: Mapping[str, str],
    order: str = "growth",
) -> Answers:
    names = [each.name for each in mechanisms]
    evidence = Evidence(
        mechanisms=mechanisms,
        sets=np.array([[name in each for name in names] for each in chances], bool),
        weights=np.array([*chances.values()]),
        sizeable={name: sizes[name].sizeable if name in sizes else 0.5 for name in names},
        effects={name: size.effect for name, size in sizes.items()},
        remedy=_REMEDY if order == "growth" else "",
    )
    return decide(evidence, doubts)


def _confounded(
    chances: dict[Names, float], sizes: Sizes, pair: tuple[str, str]
) -> tuple[dict[Names, float], Sizes]:
    """Let either of two mechanisms stand wherever one of them does."""
    above = max(
        sizes[x].sizeable * (sizes[x].effect.estimate > 0) if x in sizes else 0 for x in pair
    )
    if above <= 0.5 or not sizes.keys() >= set(pair):
        return chances, sizes
    shared: dict[Names, float] = defaultdict(float)
    for (names, chance), stand_ins in product(chances.items(), (pair[:1], pair[1:], pair)):
        rest = names.difference(pair)
        shared[rest.union(stand_ins) if rest != names else rest] += chance / 3
    return shared, sizes | {name: replace(sizes[name], sizeable=above) for name in pair}


def _mimicked(
    selection: Selection, sizes: Sizes, check: HeldOut | None
) -> tuple[set[str], list[tuple[str, str]]]:
    """What a mechanism that is seen in part could account for, and what could account for it."""
    best, gains, offered = selection.best, selection.gains, selection.menu.coefficients
    is_missed = check and any(x.misses for key, x in check.features.items() if key in OF_PAIRS)
    found, equals, fade, steep = set(), [], set(), set()
    for name, each in selection.weighed.items():
        fading = [key for key in each.law.fading if key in best.rule]
        fade |= {name} if fading and best.gain_of(fading) > _CLEAR * selection.scale else set()
        steep |= {name for x in each.law.terms if best.rule.get(x.name, 0) > x.plain_up_to}
    for name, each in selection.weighed.items():
        gain = best.gain_of([key for key in best.rule if offered[key].source == name])
        signs = (gains.keys() - fade) & set(each.mimics)
        if signs and (gain > _CLEAR * selection.scale or signs & steep):
            # What stands in for it favours hubs, and that must then be offset.
            found |= signs | {x for x in gains if sizes[x].effect.estimate < 0}
            main = max(sorted(signs), key=gains.__getitem__)
            if (gains[main] > gain or is_missed) and sizes[main].sizeable > 0.5:
                equals.append((main, name))
                found.remove(main)
    return found, equals


def _modest(sizes: Sizes) -> set[str]:
    return {
        name for name, each in sizes.items() if abs(each.effect.estimate) < _MODEST * each.small
    }


def _of_order(selection: Selection, order: str, judged: Iterable[str], no: set[str]) -> Causes:
    if order == "listed":
        return {"listed": set(judged) - {PREFERENCE.name, FITNESS.name}}
    return {"fixed": {AGEING.name} - no} if order == "fixed" else {}


def _of_stamps(
    selection: Selection, events: Events, sizes: Sizes, yes: set[str], no: set[str], is_cut: bool
) -> Causes:
    table, gains, causes = selection.likelihood.table, selection.gains, {}
    steps, modest = table.steps, yes & _modest(sizes)
    meetings = selection.of_pairs & gains.keys()
    if meetings and table.choices @ table.is_partly_summed > _MANY * table.choices.sum():
        causes["unordered"] = (modest | yes & meetings) - {max(meetings, key=gains.__getitem__)}
    # Teams that overlap in a time stamp, or that one cuts in two, leave triangles behind.
    if events.teams.real and np.mean(np.diff(events.times) == 0) > _MANY:
        causes["overlap"] = modest
    tie = np.median(np.unique(events.stamps, return_counts=True)[1])
    if is_cut and 1 < tie <= _TEAM_EDGES and sizes[TEAMS.name].effect.estimate > _MANY:
        causes["cut_teams"] = yes
    # Where partners are often as new as the time stamp, their ages are guesses.
    began = np.repeat(steps.nodes[np.searchsorted(steps.times, steps.times)], steps.sizes)
    within = np.mean((steps.members >= began)[np.repeat(steps.scored, steps.sizes)])
    if AGEING.name in gains and within > _MANY / 3:
        causes["coarse"] = (yes | no if within > _MANY else modest) - {AGEING.name}
    return causes


def _of_fit(
    selection: Selection,
    check: HeldOut | None,
    stages: Sequence[Part],
    sizes: Sizes,
    yes: set[str],
    no: set[str],
) -> Causes:
    gains, pairs = defaultdict(float, selection.gains), selection.of_pairs
    offered = [selection.menu.coefficients[name] for name in selection.best.rule]
    most = max(gains.values(), default=0)
    least = _MISFIT * max(most, (selection.best.height - selection.likelihood.of({}).height) / 4)
    in_part = {
        name for name in no if selection.weighed[name].mimics and gains[name] > least + _CLEAR
    }
    shown = {name for name in yes | no if any(name in part.shown for part in stages)}
    causes = {
        "slight": {x for x in yes & _modest(sizes) if gains[x] < least or sizes[x].sizeable < 0.5},
        "offset": {x for x in yes if sizes[x].effect.estimate < 0 and gains[x] < _MANY * most},
        "choosers": {x for x in yes if sizes[x].of_choosers and pairs & selection.gains.keys()},
        "related": no & {each.source for each in offered if not each.mechanism} | in_part,
        "one_rule": yes - shown if stages else set(),
        "one_stage": no & shown,
        "missed": set(),
    }
    for feature, each in check.features.items() if check else ():
        # A feature that is off by d standard deviations costs d²/2 nats a choice.
        cost = each.misses * each.shift**2 / 2 * selection.likelihood.choices
        related = {name for name in yes | no if (name in pairs) == (feature in OF_PAIRS) and cost}
        if feature == "nearness" and each.z > 0:  # Groups that are seen in part leave just that.
            related -= {name for name in yes if selection.weighed[name].mimics}
        causes["missed"] |= {name for name in yes if gains[name] < cost}
        causes["missed"] |= {name for name in related if gains[name] < _BEYOND_A_MISS * cost}
    return causes
