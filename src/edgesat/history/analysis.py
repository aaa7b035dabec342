"""Everything that the order of a network's edges shows."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from edgesat.history import attachment
from edgesat.history.answers import (
    FEWEST_CHOICES,
    SMALL,
    Finding,
    Findings,
    in_doubt,
    judge_choices,
    judge_kinds,
    may_be_cut_teams,
)
from edgesat.history.changes import Change, counted_events, find_changes
from edgesat.history.events import INSIDE, Events, Mask, read_events
from edgesat.history.held_out import check_rule
from edgesat.history.likelihood import Choices, Likelihood
from edgesat.history.paper_fit import fit_paper_rule
from edgesat.history.replay import replay
from edgesat.history.result import ChangePoint, HeldOut, HistoryFit, Shift
from edgesat.history.selection import Selection, select, select_soundly
from edgesat.history.terms import CHOICE_MECHANISMS, TERMS
from edgesat.network import Network
from edgesat.support.parallel import Runner

MECHANISM_NAMES = ("preference", "fitness", "ageing", "inside", "closure", "copying", "teams")
_DAY = 86_400
_EPOCH_RANGE = (3e8, 4.2e9)
_LEAST_SHIFT = 0.03
_CLEARLY = 1.5
"""A difference is clear beyond so many half-widths of its interval."""


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """A result that still lacks its sentences, and the findings from which to write them."""

    fit: HistoryFit
    all_choices: Findings
    newcomers: Findings
    inside: Findings


def first_edges(network: Network, count: int) -> Network:
    times = None if network.times is None else network.times[:count]
    return Network.trusted(
        n_nodes=network.n_nodes,
        edges=network.edges[:count],
        names=network.names,
        ordered=True,
        times=times,
    )


def analyse(network: Network, runner: Runner, most_edges: int | None = None) -> Analysis | None:
    """Analyse an ordered network, or its first `most_edges`. None if it shows no step at all."""

    def report(percent: int) -> None:
        runner.report("reading the history", percent, 100)

    report(0)
    history, n_edges = replay(network), network.n_edges
    paper = fit_paper_rule(history)
    if most_edges is not None and n_edges > most_edges:
        history = replay(network := first_edges(network, most_edges))
    events = read_events(network, history)
    fit = HistoryFit(
        **vars(paper),
        summary="",
        edges=events.edges_by_use() | {"beyond_limit": n_edges - network.n_edges},
        choices=int(events.links[events.scored].sum()),
    )
    if fit.choices < FEWEST_CHOICES:
        report(100)
        found = dict.fromkeys(MECHANISM_NAMES, Finding("few")) | judge_kinds(events)
        has_steps = paper.p is not None or fit.choices > 0
        return Analysis(fit=fit, all_choices=found, newcomers={}, inside={}) if has_steps else None

    choices = Choices(events, runner.workers)
    report(5)
    selection = select_soundly(choices)
    whole = selection.likelihood
    best, found = selection.fits[selection.best], judge_choices(selection)
    report(25)
    changes = find_changes(whole, best)
    stages = _stages(selection, changes.steps)
    points = _change_points(network, events, changes.steps, stages)
    if stages:
        changed = {name for point in points for name in point.changed}
        found = _confirmed(
            found,
            [
                judge_choices(stage)
                for stage in sorted(stages.values(), key=lambda stage: len(stage.likelihood.at))
            ],
            changed,
        )
    report(55)
    kinds = [
        _of_kind(selection, found, used) for used in (events.use != INSIDE, events.use == INSIDE)
    ]
    report(75)
    check = check_rule(whole, best.rule)
    if check and _points_to_groups(check):
        found, *kinds = map(_doubting_groups, (found, *kinds))
    report(85)
    alone = attachment.power_alone(whole)
    has_others = any(TERMS[name].mechanism not in (None, "preference") for name in best.names)
    fit = replace(
        fit,
        edges=fit.edges | events.edges_by_use(events.scored & ~whole.used),
        choices=int(events.links[whole.used].sum()),
        attachment_exponent=attachment.attachment_exponent(alone),
        kernel=attachment.attachment_kernel(whole, alone.rule),
        adjusted_kernel=attachment.attachment_kernel(whole, best.rule) if has_others else None,
        fitness=attachment.node_fitness(network, whole, selection.best_with("fitness")),
        change_points=points,
        trends=changes.trends,
        drift_p_value=changes.p_value,
        drifts=None if changes.p_value is None else bool(points or changes.trends),
        check=check,
        rule={name: float(value) for name, value in best.rule.items()},
    )
    found |= judge_kinds(events)
    if may_be_cut_teams(events, found["teams"]):
        found, *kinds = (in_doubt(each, "cut_teams", *MECHANISM_NAMES) for each in (found, *kinds))
    fit = replace(fit, descriptive=not _follows_the_paper(fit, found))
    report(100)
    ordered = {name: found[name] for name in MECHANISM_NAMES}
    return Analysis(fit=fit, all_choices=ordered, newcomers=kinds[0], inside=kinds[1])


def _points_to_groups(check: HeldOut) -> bool:
    """Whether later links stay near more than missed triangles would explain."""
    near, triangles = check.features.get("nearness"), check.features.get("triangles")
    return near is not None and near.misses and near.z > max(triangles.z if triangles else 0, 0)


def _doubting_groups(found: Findings) -> Findings:
    """Hidden groups pass for closure and copying, whose liking for hubs must then be offset."""
    offset = (effect := found["preference"].effect) is not None and effect.estimate < 0
    return in_doubt(found, "groups", "closure", "copying", *["preference"] * offset)


def _select_among(selection: Selection, used: Mask) -> Selection | None:
    choices = selection.likelihood.choices
    used = used & selection.likelihood.used
    if choices.events.links[used].sum() < FEWEST_CHOICES:
        return None
    near = selection.fits[selection.best].point
    return select(Likelihood(choices, used, near.rule), near)


def _of_kind(selection: Selection, found: Findings, used: Mask) -> Findings:
    if used[selection.likelihood.at].all():
        return dict(found)
    among = _select_among(selection, used)
    return judge_choices(among) if among else dict.fromkeys(CHOICE_MECHANISMS, Finding("few"))


def _stages(selection: Selection, steps: list[Change]) -> dict[tuple[int, int], Selection]:
    """Select mechanisms anew between the changes in how partners are chosen."""
    cuts = [step.event for step in steps if set(step.names) & set(CHOICE_MECHANISMS)]
    index = np.arange(len(selection.likelihood.used))
    spans = pairwise([0, *cuts, len(index)]) if cuts else ()
    stages = {
        span: _select_among(selection, (span[0] <= index) & (index < span[1])) for span in spans
    }
    return {span: stage for span, stage in stages.items() if stage}


def _confirmed(found: Findings, stages: list[Findings], changed: set[str]) -> Findings:
    """One rule fitted across a change needs mechanisms that no stage has, and misses some.

    An effect that differs between `stages` is that of the last of them to need it.
    """
    confirmed = {}
    for name, each in found.items():
        needing = [stage[name] for stage in stages if stage[name].needed == "yes"]
        if needing:
            everywhere = (
                each.needed == "yes" and len(needing) == len(stages) and name not in changed
            )
            each = each if everywhere else replace(needing[-1], ground="in_a_stage")
        elif each.needed == "yes":
            each = replace(each, ground="one_rule")
        confirmed[name] = each
    return confirmed


def _change_points(
    network: Network, events: Events, steps: list[Change], stages: dict[tuple[int, int], Selection]
) -> tuple[ChangePoint, ...]:
    counted, sizes = counted_events(events), np.diff(events.edge_bounds)
    arrives, bounds = np.diff(events.nodes) > 0, [0, *(step.event for step in steps), len(events)]

    def level(name: str, first: int, end: int) -> float:
        at = first + np.flatnonzero(counted[first:end])
        if name == "inside":
            return float(sizes[at] @ ~arrives[at] / sizes[at].sum())
        return float(events.sizes[at] @ arrives[at] / max(arrives[at].sum(), 1))

    points = []
    for index, step in enumerate(steps):
        earlier, later = bounds[index : index + 2], bounds[index + 1 : index + 3]
        changed = {
            name: Shift(before=level(name, *earlier), after=level(name, *later))
            for name in step.names
            if name not in CHOICE_MECHANISMS
        }
        changed = {name: x for name, x in changed.items() if abs(x.after - x.before) > _LEAST_SHIFT}
        if len(sides := [stage for span, stage in stages.items() if step.event in span]) == 2:
            changed |= _shifts(*sides)
        if not changed:
            continue
        time = None if network.times is None else float(events.times[step.event])
        points.append(
            ChangePoint(
                edge=int(events.edge_bounds[step.event]) + 1,
                time=time,
                date=None if time is None else _date(time, events),
                p_value=step.p_value,
                changed=changed,
            )
        )
    return tuple(points)


def _shifts(earlier: Selection, later: Selection) -> dict[str, Shift]:
    """The mechanisms whose sizes differ clearly between two stages, each fitted alone."""
    shifts = {}
    for name in CHOICE_MECHANISMS:
        before, after = earlier.effect(name), later.effect(name)
        if before and after:
            reach = np.hypot(before.high - before.low, after.high - after.low) / 2
            if abs(after.estimate - before.estimate) > max(_CLEARLY * reach, SMALL[name] / 2):
                shifts[name] = Shift(before=before.estimate, after=after.estimate)
    return shifts


def _date(time: float, events: Events) -> str | None:
    """Dates are read as seconds since 1970: they are whole days, or else fall in recent decades."""
    low, high = events.times[[0, -1]]
    are_days = not np.any(events.times % _DAY) and max(-low, high) < 6e10
    if not (are_days or _EPOCH_RANGE[0] < low <= high < _EPOCH_RANGE[1]):
        return None
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=time)
    return moment.isoformat(" ")[: 10 if are_days or high - low > 90 * _DAY else 16]


def _follows_the_paper(fit: HistoryFit, found: Findings) -> bool:
    others = any(
        each.needed == "yes" for name, each in found.items() if name not in ("preference", "inside")
    )
    a = fit.attachment_exponent
    is_linear = a is None or abs(a.estimate - 1) <= _CLEARLY * (a.high - a.estimate)
    return is_linear and not (others or fit.change_points or (fit.check and not fit.check.passed))
