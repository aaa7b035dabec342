"""From fitted rules to answers: the evidence, and the doubts that a history's flaws raise."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import special

from edgesat.answers import SURE, Answers, Evidence, MechanismAnswer, decide
from edgesat.history.effects import Size, size_of
from edgesat.history.events import Events, Mask
from edgesat.history.held_out import OF_PAIRS
from edgesat.history.kinds import judge_kinds
from edgesat.history.likelihood import Fit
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
_BEYOND_A_MISS = 10
_TEAM_EDGES = 15
_REMEDY = "A longer history would tell."
_DOUBTS = {
    "few": "The history shows too few choices.",
    "slight": "There is a sign of it, but so slight that a small misfit could make it.",
    "listed": "The edges are listed node by node, so their order says nothing of it.",
    "fixed": "The nodes seem to have been there all along, so their ages are not known.",
    "choosers": "It shows only in who makes a link, which the way of meeting could explain.",
    "mimic": "There is a sign of it, but {} is at work too, and can leave the same sign.",
    "missed": "The rule misses a feature of the later links that bears on it.",
    "one_rule": "It is needed only if one rule must hold across a change point.",
    "one_stage": "It shows on one side of a change point, but not in the history as a whole.",
    "one_kind": "It shows in these links, but not clearly in the history as a whole.",
    "coarse": "Nodes age within one time stamp, which can mimic or hide it. Finer ones would tell.",
    "unordered": "Closure can mimic it where newcomers bring many links in no known order.",
    "overlap": "Teams that share a time stamp can mimic so small an effect.",
    "cut_teams": "Many small cliques form almost at once: teams cut by time stamps can mimic it.",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """One fit to a stage or a kind of event, with every mechanism on."""

    fit: Fit
    choices: int
    sizes: dict[str, Size]
    chances: dict[str, float]

    def shows(self, name: str) -> bool:
        return self.chances[name] >= SURE and self.sizes[name].sizeable > 0.5


def fit_part(selection: Selection, used: Mask) -> Part | None:
    likelihood, menu, best = selection.likelihood.among(used), selection.menu, selection.best
    if likelihood.choices < FEWEST_CHOICES:
        return None
    absent = [name for key, name in selection.usual.items() if key not in menu.at_work(best.rule)]
    fit = likelihood.maximise(best.rule | dict.fromkeys(absent, 0.0), selection.scale / 4)
    weighed = [each for each in menu.mechanisms if each.name in selection.usual]
    gains = {each.name: fit.gain_of(menu.owned(fit.rule, each.name)) for each in weighed}
    return Part(
        fit=fit,
        choices=likelihood.choices,
        sizes={each.name: size_of(each, fit, likelihood) for each in weighed},
        chances={name: float(special.expit(gain - USUAL_COST)) for name, gain in gains.items()},
    )


def answer_briefly(mechanisms: Sequence[Mechanism], events: Events) -> Answers:
    """With too few choices, only the kinds of event can be judged."""
    sizes, needed, doubts = judge_kinds(events)
    doubts |= {each.name: _DOUBTS["few"] for each in mechanisms if each.name not in sizes}
    return _decide(mechanisms, {frozenset(needed): 1.0}, sizes, doubts)


def answer(
    selection: Selection, events: Events, order: str, check: HeldOut | None, stages: Sequence[Part]
) -> Answers:
    """`order` is as in `HistoryFit`."""
    menu, likelihood = selection.menu, selection.likelihood
    sizes, needed, doubts = judge_kinds(events)
    if order == "listed":
        doubts |= dict.fromkeys(sizes, _DOUBTS["listed"])
    mechanisms = [
        each
        for each in menu.mechanisms
        if each.name in selection.usual or each.name in sizes.keys() - selection.without
    ]
    for each in mechanisms:
        if each.name in selection.usual:
            sizes[each.name] = size_of(each, selection.best_with(each.name), likelihood)
    chances = {names | needed: chance for names, chance in selection.chances().items()}
    # Counts at fixed rates follow the law of an urn with preference, unless nodes truly arrive.
    if order != "growth":
        chances, sizes = _confounded(chances, sizes, PREFERENCE.name, FITNESS.name)
    doubter = _Doubter(selection, _decide(mechanisms, chances, sizes, {}), sizes)
    doubter.of_the_order(order)
    doubter.of_the_stamps(events, is_cut=TEAMS.name in doubts)
    doubter.of_the_fit(check, stages)
    return _decide(mechanisms, chances, sizes, doubter.doubts | doubts, order)


def answer_in_part(
    whole: Answers, selection: Selection, part: Part | None
) -> dict[str, MechanismAnswer]:
    """A part can narrow the answers of the whole, and adds no `yes` to them."""
    mechanisms = [each for each in selection.menu.mechanisms if each.name in selection.usual]
    if part is None:
        doubts = dict.fromkeys(selection.usual, _DOUBTS["few"])
        return _decide(mechanisms, {frozenset(): 1.0}, {}, doubts).mechanisms
    chances = {frozenset(name for name in part.chances if part.shows(name)): 1.0}
    doubts = {
        name: _DOUBTS["one_kind"] if each.needed == "no" else each.reason
        for name, each in whole.mechanisms.items()
        if name in part.chances and part.shows(name) and each.needed != "yes"
    }
    return _decide(mechanisms, chances, part.sizes, doubts).mechanisms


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
    chances: Mapping[Names, float], sizes: dict[str, Size], *pair: str
) -> tuple[dict[Names, float], dict[str, Size]]:
    """Let either of two mechanisms stand wherever one of them does."""
    if not sizes.keys() >= set(pair):
        return dict(chances), sizes
    sizeable = max(sizes[name].sizeable * (sizes[name].effect.estimate > 0) for name in pair)
    if sizeable <= 0.5:
        return dict(chances), sizes
    shared: Counter[Names] = Counter()
    for (names, chance), stand_ins in product(chances.items(), (pair[:1], pair[1:], pair)):
        rest = names.difference(pair)
        shared[rest.union(stand_ins) if rest != names else rest] += chance / 3  # type: ignore[assignment]
    return dict(shared), sizes | {name: replace(sizes[name], sizeable=sizeable) for name in pair}


class _Doubter:
    """Gathers the reasons not to trust the `first` answers."""

    def __init__(self, selection: Selection, first: Answers, sizes: Mapping[str, Size]) -> None:
        self.selection, self.sizes, menu = selection, sizes, selection.menu
        self.doubts: dict[str, str] = {}
        self.mechanisms = {
            each.name: each for each in menu.mechanisms if each.name in selection.usual
        }
        self.at_work = menu.at_work(selection.best.rule)
        answers = {name: first.mechanisms[name].needed for name in self.mechanisms}
        self.yes = {name for name in answers if answers[name] == "yes"}
        self.no = {name for name in answers if answers[name] == "no"}
        self.of_pairs = {
            key for key, name in selection.usual.items() if menu.coefficients[name].is_of_pairs
        }
        self.of_nodes = answers.keys() - self.of_pairs
        self.modest = {
            name
            for name, each in self.mechanisms.items()
            if abs(sizes[name].effect.estimate) < _MODEST * each.effect.small
        }

    def doubt(self, names: set[str] | Names, cause: str, *details: str) -> None:
        for name in names & self.mechanisms.keys():
            self.doubts.setdefault(name, _DOUBTS[cause].format(*details))

    def of_the_order(self, order: str) -> None:
        if order == "listed":
            timed = {name for name, each in self.mechanisms.items() if each.needs}
            self.doubt({AGEING.name} | timed | self.of_pairs, "listed")
        elif order == "fixed":
            self.doubt({AGEING.name} - self.no, "fixed")

    def of_the_stamps(self, events: Events, *, is_cut: bool) -> None:
        table, used = self.selection.likelihood.table, self.selection.likelihood.used
        steps, choices = table.steps, table.choices * used
        if (
            self.at_work & self.of_pairs
            and choices @ table.is_partly_summed > _MANY * choices.sum()
        ):
            main = max(
                self.at_work & self.of_pairs, key=lambda name: self.selection.gains.get(name, 0)
            )
            self.doubt(self.yes & (self.modest | self.of_pairs) - {main}, "unordered")
        # Teams that overlap in a time stamp, or that one cuts in two, leave triangles behind.
        if events.teams.real and np.mean(np.diff(events.times) == 0) > _MANY:
            self.doubt(self.yes & self.modest, "overlap")
        _, firsts = np.unique(events.times, return_index=True)
        typical_tie = np.median(np.diff(events.edge_bounds[firsts])) if len(firsts) > 1 else 1
        if is_cut and self.sizes[TEAMS.name].effect.estimate > _MANY and typical_tie <= _TEAM_EDGES:
            self.doubt(self.yes, "cut_teams")
        # Where partners are often as new as the time stamp, their ages are guesses.
        tie_began = steps.nodes[np.searchsorted(steps.times, steps.times)]
        within = (steps.members >= np.repeat(tie_began, steps.sizes))[
            np.repeat(steps.scored, steps.sizes)
        ]
        if AGEING.name in self.at_work and within.mean() > _MANY / 3:
            unsure = self.yes | self.no if within.mean() > _MANY else self.yes & self.modest
            self.doubt(unsure - {AGEING.name}, "coarse")

    def of_the_fit(self, check: HeldOut | None, stages: Sequence[Part]) -> None:
        gains, sizes = self.selection.gains, self.sizes
        self.doubt({name for name in self.yes if sizes[name].sizeable < 0.5}, "slight")
        if self.at_work & self.of_pairs:
            self.doubt({name for name in self.yes if sizes[name].of_choosers}, "choosers")
        for name in self.at_work:
            mimicked = self.at_work.intersection(self.mechanisms[name].mimics) - self.no
            within = {
                each
                for each in mimicked
                if gains.get(each, 0) < _BEYOND_A_MISS * gains.get(name, 0)
            }
            # What stands in for it favours hubs, and that must then be offset.
            within |= {
                each for each in self.of_nodes if mimicked and sizes[each].effect.estimate < 0
            } - self.no
            self.doubt(within, "mimic", self.mechanisms[name].phrase)
        for feature, each in check.features.items() if check else ():
            if each.misses:
                # A feature that is off by d standard deviations costs d²/2 nats a choice.
                cost = each.shift**2 / 2 * self.selection.likelihood.choices
                related = self.of_pairs if feature in OF_PAIRS else self.of_nodes
                within = {name for name in self.yes if gains.get(name, 0) < cost}
                within |= {name for name in related if gains.get(name, 0) < _BEYOND_A_MISS * cost}
                self.doubt(within & (self.yes | self.no), "missed")
        if stages:
            shown = {name for name in self.mechanisms if any(part.shows(name) for part in stages)}
            self.doubt(self.yes - shown, "one_rule")
            self.doubt(self.no & shown, "one_stage")
