"""Whether each mechanism is needed, with the ground for saying so."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from edgesat.answers import Answer
from edgesat.history.events import LEFT_BY_TEAMS, NEWCOMER, START, STRAY_SHARE, Events
from edgesat.history.selection import FEW_UNSUMMED, Selection, Z
from edgesat.history.terms import CHOICE_MECHANISMS
from edgesat.models.composed.model import MECHANISMS
from edgesat.network import IntArray
from edgesat.support.estimate import LEVEL, Estimate

FEWEST_CHOICES = 30
SMALL = {mechanism.name: mechanism.effect.small for mechanism in MECHANISMS}
_TEAM_EDGES = 15
_MOST_WITHIN_TIES = 0.2

Ground = Literal[
    "needed", "small", "reversed", "no_chance", "open", "substitute", "few",
    "one_rule", "in_a_stage", "coarse", "unordered", "groups",
    "frequency", "overlap", "cut_teams", "in_teams", "quick_closure",
]  # fmt: skip
_ANSWERS: dict[Ground, Answer] = {
    "needed": "yes",
    "in_a_stage": "yes",
    "small": "no",
    "reversed": "no",
    "no_chance": "no",
}


@dataclass(frozen=True)
class Finding:
    """`substitutes` are the mechanisms that could stand in for this one."""

    ground: Ground
    effect: Estimate | None = None
    substitutes: tuple[str, ...] = ()

    @property
    def needed(self) -> Answer:
        return _ANSWERS.get(self.ground, "unknown")


Findings = dict[str, Finding]


def judge_choices(selection: Selection) -> Findings:
    """Judge the mechanisms by which partners are chosen."""
    found = {name: _judge(selection, name) for name in CHOICE_MECHANISMS}
    choices, used = selection.likelihood.choices, selection.likelihood.used
    events, links = choices.events, choices.events.links * used
    if (
        "closure" in selection.best
        and links @ choices.partners.unsummed > FEW_UNSUMMED * links.sum()
    ):
        found = in_doubt(found, "unordered", "copying")
        found = in_doubt(found, "unordered", "preference", "fitness", "ageing", below=3)
    # Symbols drawn with fixed frequencies follow the same law as an urn with preference.
    if events.is_walk:
        found = in_doubt(
            found, "frequency", "preference", "fitness", answers=("yes", "no", "unknown")
        )
    # Teams that overlap in a time stamp, or that one cuts in two, leave triangles behind.
    if events.teams.real and np.mean(np.diff(events.times) == 0) > _MOST_WITHIN_TIES:
        found = in_doubt(found, "overlap", "closure", "copying", below=3)
    # Where partners are often as new as the time stamp, their ages are guesses.
    tie_began = events.nodes[np.searchsorted(events.times, events.times)]
    within = (events.drawn >= np.repeat(tie_began, events.sizes))[np.repeat(used, events.sizes)]
    if "ageing" in selection.best and within.mean() > _MOST_WITHIN_TIES:
        found = in_doubt(found, "coarse", "preference", "fitness", "copying", answers=("yes", "no"))
    elif "ageing" in selection.best and within.mean() > _MOST_WITHIN_TIES / 3:
        found = in_doubt(found, "coarse", "fitness", "copying")
    return found


def in_doubt(
    found: Findings,
    ground: Ground,
    *names: str,
    below: float = np.inf,
    answers: tuple[Answer, ...] = ("yes",),
) -> Findings:
    """Withdraw these mechanisms' `answers`, where the effect is `below` so many small sizes."""
    return found | {
        name: replace(each, ground=ground)
        for name, each in found.items()
        if name in names
        and each.needed in answers
        and (each.effect is None or abs(each.effect.estimate) < below * SMALL[name])
    }


def _judge(selection: Selection, name: str) -> Finding:
    effect, rival, best = selection.effect(name), selection.rival(name), selection.best
    if effect is None:
        return Finding("no_chance")
    if (
        name == "ageing"
        and effect.high < SMALL[name]
        and (rival is None or effect.low < -SMALL[name])
    ):
        return Finding("reversed" if effect.high < 0 else "small", effect)
    if rival is None and effect.determined and not effect.low <= 0 <= effect.high:
        return Finding("needed", effect)
    if max(-effect.low, effect.high) < SMALL[name]:
        return Finding("small", effect)
    substitutes = tuple(each for each in CHOICE_MECHANISMS if each in (rival or best) - best)
    return Finding("substitute" if substitutes else "open", effect, substitutes)


def judge_kinds(events: Events) -> Findings:
    """Judge inside edges and teams, whose effects are shares of the edges after the start."""
    counted = events.use != START
    sizes, inside = (
        np.diff(events.edge_bounds)[counted],
        (events.paired & (events.use != NEWCOMER))[counted],
    )
    total = int(sizes.sum())
    if total < FEWEST_CHOICES / 2:
        return {"inside": Finding("few"), "teams": Finding("few")}
    share, teams = (
        _share(sizes[inside], sizes),
        _share(np.array([*map(len, events.teams.groups)], int), sizes),
    )
    clear = events.clear_inside
    least_clear = special.betaincinv(clear, total - clear + 1, LEVEL / 2) if clear else 0
    among_existing = sizes[np.diff(events.nodes)[counted] == 0].sum()
    of_inside: Ground = "open"
    if least_clear > (LEFT_BY_TEAMS if events.teams.real else STRAY_SHARE):
        of_inside = "needed"
    elif events.teams.real and among_existing > 2 * STRAY_SHARE * total:
        of_inside = "in_teams"
    # With very few time stamps, a newcomer's later edges pass for those that it brought.
    elif share.high < SMALL["inside"] and len(np.unique(events.times[counted])) > 2:
        of_inside = "small"
    of_teams: Ground = "quick_closure" if teams.low > 0 else "open"
    if events.teams.real:
        of_teams = "needed"
    elif teams.high < SMALL["teams"]:
        of_teams = "small"
    return {"inside": Finding(of_inside, share), "teams": Finding(of_teams, teams)}


def may_be_cut_teams(events: Events, teams: Finding) -> bool:
    """Whether many cliques form at once, in time stamps so short that they could cut more."""
    _, first = np.unique(events.times, return_index=True)
    typical_tie = np.median(np.diff(events.edge_bounds[first])) if len(first) > 1 else 1
    many = teams.effect is not None and teams.effect.estimate > _MOST_WITHIN_TIES
    return bool(teams.ground == "quick_closure" and many and typical_tie <= _TEAM_EDGES)


def _share(part: IntArray, sizes: IntArray) -> Estimate:
    """The share of edges in some events, with Wilson's interval for edges that come in clumps."""
    total, taken, own = sizes.sum(), part.sum(), np.sum(part**2)
    share = taken / total
    spread = ((1 - share) ** 2 * own + share**2 * max(np.sum(sizes**2) - own, 0)) / total**2
    count = (
        share * (1 - share) / spread if spread > 0 and share < 1 else total**2 / np.sum(sizes**2)
    )
    centre = (share + Z**2 / 2 / count) / (1 + Z**2 / count)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / 4 / count**2) / (1 + Z**2 / count)
    low, high = (0.0 if share == 0 else centre - reach), (1.0 if share == 1 else centre + reach)
    return Estimate(estimate=float(share), low=float(low), high=float(high))
