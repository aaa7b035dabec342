"""From fitted rules to answers: the evidence, and the doubts that a history's flaws raise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import special

from edgesat.answers import SURE, Answers, Evidence, MechanismAnswer, decide
from edgesat.history.effects import Size, Z, share_of_edges, size_of
from edgesat.history.events import LEFT_BY_TEAMS, STRAY_SHARE
from edgesat.history.held_out import OF_PAIRS
from edgesat.history.likelihood import Likelihood
from edgesat.history.result import HeldOut
from edgesat.history.selection import USUAL_COST, Names, Selection
from edgesat.history.steps import Mask, Steps, Use
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.support.estimate import LEVEL

FEWEST_CHOICES, _FEWEST_EDGES = 30, 15
_MANY = 0.2
"""A flaw in this share of the choices can bend a fit."""
_MODEST = 3
"""So many small sizes, a flaw can make."""
_MISFIT = 0.02
"""The form of the main mechanism may be off by this share of what it gains."""
_BEYOND_A_MISS = 4
"""A mechanism stands beside a miss if it gains so many times what the miss costs."""
_CLEAR, _WELL_SAMPLED, _TEAM_EDGES, _NEARLY_ALL = 5, 0.7, 15, 0.9
_DOUBTS = {
    "few": "The history shows too few choices.",
    "in_teams": "Existing nodes become linked, but perhaps only as members of teams.",
    "few_stamps": "With so few time stamps, later edges pass for a newcomer's own.",
    "cliques": "Small cliques form at once, but hardly more often than in succession.",
    "slight": "There is a sign of it, but so slight that a small misfit could make it.",
    "offset": "There is a sign of its reverse, which may only offset a stronger mechanism.",
    "sampled": "So long a history is sampled, and fitness learnt from a sample can mimic it.",
    "listed": "The edges are listed node by node, so their order says nothing of it.",
    "fixed": "The nodes seem to have been there all along, so their ages are not known.",
    "leftover": "Nearly all links are made in one way, whose misfit could leave this sign.",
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
    "cut_teams": "Many small cliques form almost at once, and may be teams, which can mimic it.",
}
_URN = "preference", "fitness"
"""Counts at fixed rates follow the law of an urn with preference, unless nodes truly arrive."""

Doubts = Iterator[tuple[str, Iterable[str]]]


class Part:
    """What one fit, with every mechanism on, has `shown` of a stage or of a kind of event."""

    def __init__(self, selection: Selection, used: Mask) -> None:
        likelihood, menu = Likelihood(selection.likelihood.table, used), selection.menu
        self.weighed, rule = selection.weighed, selection.best.rule
        self.sizes, self.shown = dict[str, Size](), set[str]()
        if likelihood.choices >= FEWEST_CHOICES:
            absent = {menu.usual[x]: 0.0 for x in self.weighed if x not in menu.at_work(rule)}
            fit = likelihood.maximise(rule | absent, selection.scale / 4)
            for name, mechanism in self.weighed.items():
                self.sizes[name] = size = size_of(mechanism, fit)
                gain = fit.gain_of(menu.owned(fit.rule, name)) - USUAL_COST
                if gain > special.logit(SURE) and size.sizeable > 0.5:
                    self.shown.add(name)

    def answers(self, whole: Answers) -> dict[str, MechanismAnswer]:
        """A part can narrow the answers of the whole, and adds no `yes` to them."""
        doubts = {name: "few" for name in self.weighed if name not in self.sizes}
        doubts |= {x: "one_kind" for x in self.shown if whole.mechanisms[x].needed != "yes"}
        chances = {frozenset(self.shown): 1.0}
        return _decide([*self.weighed.values()], chances, self.sizes, doubts).mechanisms


def _decide(
    mechanisms: Sequence[Mechanism],
    chances: Mapping[Names, float],
    sizes: Mapping[str, Size],
    doubts: Mapping[str, str],
    grows: bool = True,
) -> Answers:
    names = [each.name for each in mechanisms]
    evidence = Evidence(
        mechanisms=mechanisms,
        sets=np.array([[name in each for name in names] for each in chances], bool),
        weights=np.array([*chances.values()]),
        sizeable={name: sizes[name].sizeable if name in sizes else 0.5 for name in names},
        effects={name: size.effect for name, size in sizes.items()},
        remedy="A longer history would tell." if grows else "",
    )
    return decide(evidence, {name: _DOUBTS[cause] for name, cause in doubts.items()})


class Verdict:
    """The `chances` of the sets of mechanisms, their `sizes`, and the `doubts` on them."""

    def __init__(self, events: Steps, mechanisms: Sequence[Mechanism]) -> None:
        """Judge what the kinds of event show by themselves: inside edges and teams."""
        self.events, self.mechanisms, self.chances = events, mechanisms, {Names(): 1.0}
        self.sizes, self.doubts = dict[str, Size](), dict[str, str]()
        counts, clear = events.counts * (events.use != Use.START), events.clear_inside
        if (total := counts.sum()) < _FEWEST_EDGES:
            return
        least_clear = special.betaincinv(clear, total - clear + 1, LEVEL / 2) if clear else 0
        has_inside = least_clear > (LEFT_BY_TEAMS if events.has_teams else STRAY_SHARE)
        needed = {"inside": has_inside, "teams": events.has_teams}
        inside = counts[events.is_inside & (events.use != Use.NEWCOMERS)]
        for name, part in ("inside", inside), ("teams", events.cliques):
            share, small = share_of_edges(part, counts), catalogue()[name].effect.small
            self.sizes[name] = Size(share, float(needed[name] or share.high >= small), small)
        self.chances = {Names(filter(needed.get, needed)): 1.0}
        among_existing = counts[np.diff(events.nodes) == 0].sum() / total
        if not has_inside and events.has_teams and among_existing > 2 * STRAY_SHARE:
            self.doubts["inside"] = "in_teams"
        elif not has_inside and len(np.unique(events.times[counts > 0])) <= 2:
            self.doubts["inside"] = "few_stamps"
        if not events.has_teams and len(events.cliques) and self.sizes["teams"].sizeable:
            self.doubts["teams"] = "cliques"

    def briefly(self) -> Answers:
        """With too few choices, only the kinds of event can be judged."""
        few = {each.name: "few" for each in self.mechanisms if each.name not in self.sizes}
        return _decide(self.mechanisms, self.chances, self.sizes, self.doubts | few)

    def in_full(
        self, selection: Selection, order: str, check: HeldOut | None, stages: Sequence[Part]
    ) -> Answers:
        """`order` is as in `HistoryFit`."""
        (kinds,), averaged, sizes = self.chances, selection.averaged(), self.sizes
        self.selection, self.features = selection, check.features if check else {}
        self.chances = {names | kinds: chance for names, chance in selection.chances().items()}
        is_rough = selection.likelihood.table.share < _WELL_SAMPLED and "fitness" in selection.gains
        for name, each in selection.weighed.items():
            fit = selection.best_with(name)
            sizes[name] = size = size_of(each, averaged if fit is selection.best else fit)
            if each.mimics and size.sizeable > 0.5:  # Only the part that was seen is measured.
                sizes[name] = size._replace(effect=replace(size.effect, high=1.0, determined=False))
        mimicked = self._mimicked()
        if order != "growth":
            self._confound(_URN)
        if is_rough:
            rough = replace(sizes["fitness"].effect, determined=False)
            sizes["fitness"] = sizes["fitness"]._replace(effect=rough, sizeable=1.0)

        first = _decide(self.mechanisms, self.chances, sizes, {}).mechanisms
        self.yes = yes = {name for name in selection.weighed if first[name].needed == "yes"}
        self.no = {name for name in selection.weighed if first[name].needed == "no"}
        self.modest = {x for x in yes if abs(sizes[x].effect.estimate) < _MODEST * sizes[x].small}
        sampled = (yes & {"preference"} | self.modest - selection.of_pairs) - {"fitness"}
        for cause, names in (
            ("mimic", mimicked - self.no),
            ("listed", first.keys() - _URN if order == "listed" else ()),
            ("fixed", {"ageing"} - self.no if order == "fixed" else ()),
            *self._of_stamps(),
            *self._of_fit(stages),
            ("sampled", sampled if is_rough else ()),
        ):
            self.doubts = dict.fromkeys(first.keys() & names, cause) | self.doubts
        return _decide(self.mechanisms, self.chances, sizes, self.doubts, order == "growth")

    def _confound(self, pair: tuple[str, str]) -> None:
        """Let either of two mechanisms stand wherever one of them does."""
        sizes = [self.sizes[name] for name in pair if name in self.sizes]
        above = max((each.sizeable for each in sizes if each.effect.estimate > 0), default=0)
        if above > 0.5 and len(sizes) == len(pair):
            chances, self.chances = self.chances, defaultdict(float)
            for (names, chance), stand_ins in product(chances.items(), (pair[:1], pair[1:], pair)):
                rest = names.difference(pair)
                self.chances[rest.union(stand_ins) if rest != names else rest] += chance / 3
            self.sizes |= {name: self.sizes[name]._replace(sizeable=above) for name in pair}

    def _mimicked(self) -> set[str]:
        """What a mechanism that is seen in part could account for, or be confounded with."""
        selection, best, gains = self.selection, self.selection.best, self.selection.gains
        is_missed = any(each.misses for key, each in self.features.items() if key in OF_PAIRS)
        offered, clear = [selection.menu[name] for name in best.rule], _CLEAR * selection.scale
        least = best.values - Z * np.sqrt(best.covariance.diagonal())
        steep = {each.source for at, each in enumerate(offered) if least[at] > each.plain_up_to}
        fading = {x: [*best.rule.keys() & selection.weighed[x].law.fading] for x in gains}
        lasting, found = {name for name in gains if best.gain_of(fading[name]) <= clear}, set()
        for name, each in selection.weighed.items():
            gain = best.gain_of([x.name for x in offered if x.source == name])
            if (signs := lasting & set(each.mimics)) and (gain > clear or signs & steep):
                # What stands in for it favours hubs, and that must then be offset.
                found |= signs | {x for x in gains if self.sizes[x].effect.estimate < 0}
                main = max(sorted(signs), key=gains.__getitem__)
                if (gains[main] > gain or is_missed) and self.sizes[main].sizeable > 0.5:
                    self._confound((main, name))
                    found.remove(main)
        return found

    def _of_stamps(self) -> Doubts:
        events, table, gains = self.events, self.selection.likelihood.table, self.selection.gains
        steps, meetings = table.steps, self.selection.of_pairs & gains.keys()
        if meetings and table.choices @ table.is_partly_summed > _MANY * table.choices.sum():
            main = max(meetings, key=gains.__getitem__)
            yield "unordered", (self.modest | self.yes & meetings) - {main}
        # Teams that overlap in a time stamp, or that one cuts in two, leave triangles behind.
        if events.has_teams and np.mean(np.diff(events.times) == 0) > _MANY:
            yield "overlap", self.modest
        if "teams" in self.doubts:
            in_stamp = np.median(np.unique(events.stamps, return_counts=True)[1])
            cliques, inside = self.sizes["teams"].effect, self.sizes["inside"].effect
            if in_stamp <= _TEAM_EDGES and cliques.estimate > (_MANY if in_stamp > 1 else 1 / 2):
                yield "cut_teams", self.yes | ({"inside"} if inside.low < cliques.high else set())
        # Where partners are often as new as the time stamp, their ages are guesses.
        began = np.repeat(steps.nodes[np.searchsorted(steps.times, steps.times)], steps.sizes)
        within = np.mean((steps.members >= began)[np.repeat(steps.scored, steps.sizes)])
        if "ageing" in gains and within > _MANY / 3:
            yield "coarse", (self.yes | self.no if within > _MANY else self.modest) - {"ageing"}

    def _of_fit(self, stages: Sequence[Part]) -> Doubts:
        selection, sizes, yes, no = self.selection, self.sizes, self.yes, self.no
        gains, pairs = defaultdict(float, selection.gains), selection.of_pairs
        most = max(gains.values(), default=0)
        in_all = selection.best.height - selection.likelihood.of({}).height
        least, has_meetings = _MISFIT * max(most, in_all / 4), pairs & selection.gains.keys()
        yield "slight", {x for x in self.modest if gains[x] < least or sizes[x].sizeable < 0.5}
        yield "offset", {x for x in yes if sizes[x].effect.estimate < 0 and gains[x] < _MANY * most}
        shares = (x for x in has_meetings if selection.weighed[x].effect.is_share)
        if any(sizes[x].effect.estimate > _NEARLY_ALL for x in shares):
            yield "leftover", yes - pairs
        yield "choosers", {name for name in yes if sizes[name].of_choosers and has_meetings}
        hidden = {name for name, each in selection.weighed.items() if each.mimics}
        offered = [selection.menu[name] for name in selection.best.rule]
        yield "related", no & {each.source for each in offered if not each.mechanism}
        yield "related", {name for name in no & hidden if gains[name] > least + _CLEAR}
        shown = {name for stage in stages for name in stage.shown}
        yield "one_rule", yes - shown if stages else ()
        yield "one_stage", no & shown
        for feature, each in ((key, each) for key, each in self.features.items() if each.misses):
            # A feature that is off by d standard deviations costs d²/2 nats a choice.
            cost = each.shift**2 / 2 * selection.likelihood.choices
            # Groups that are seen in part leave too much nearness, which cannot explain them away.
            exposed = yes - hidden if feature == "nearness" and each.z > 0 else yes
            related = {name for name in exposed | no if (name in pairs) == (feature in OF_PAIRS)}
            yield "missed", {name for name in exposed if gains[name] < cost}
            yield "missed", {name for name in related if gains[name] < _BEYOND_A_MISS * cost}
