"""Everything that the order of a network's edges shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from edgesat.history import attachment
from edgesat.history.changes import Change, Changes, comparable, find_changes
from edgesat.history.events import Events, read_events
from edgesat.history.growth import Growth, growth_of
from edgesat.history.held_out import check_rule
from edgesat.history.likelihood import Likelihood
from edgesat.history.order import date_of, is_listed, shows_growth, shuffled
from edgesat.history.paper_fit import fit_paper_rule
from edgesat.history.replay import Replay, replay
from edgesat.history.result import ChangePoint, HistoryFit, Shift
from edgesat.history.rule import Menu
from edgesat.history.selection import Names, Selection
from edgesat.history.steps import Steps, read_steps, steps_of_events
from edgesat.history.table import ALTERNATIVES, tabulate
from edgesat.history.verdict import (
    FEWEST_CHOICES,
    Part,
    answer,
    answer_briefly,
    answer_in_part,
    fit_part,
)
from edgesat.history.world import scales_of
from edgesat.mechanisms.fitness import FITNESS
from edgesat.mechanisms.inside import INSIDE
from edgesat.mechanisms.law import Need
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.preference import PREFERENCE
from edgesat.network import FloatArray, Network
from edgesat.support.parallel import Runner

_ROWS_FOR_FITNESS, _MOST_REFINEMENT, _MOST_WORK = 200_000, 4, 25e6
_LEAST_SHIFT = 0.03
_CLEARLY = 1.5
"""A difference is clear beyond so many half-widths of its interval."""


def menu_for(steps: Steps, mechanisms: Sequence[Mechanism]) -> Menu:
    """What these mechanisms offer, of all that such steps can show."""
    shown: dict[Need, bool] = {
        "time": True,
        "direction": steps.directed,
        "all_events": steps.all_events,
        "first_links": not steps.all_events,
        "repeats": len(steps.contacts) > steps.n_edges,
    }
    has = frozenset(need for need in shown if shown[need])
    return Menu(
        [each for each in mechanisms if has.issuperset(each.needs)], has, len(steps.contacts)
    )


def likelihood_of(steps: Steps, mechanisms: Sequence[Mechanism]) -> Likelihood:
    return Likelihood(tabulate(steps, menu_for(steps, mechanisms), scales_of(steps)))


def bare_steps(events: Events) -> Steps:
    """The history as it can be grown: new edges alone, with their number for a clock."""
    steps = steps_of_events(events, directed=False)
    return replace(steps, times=(steps.bounds[:-1] + 1).astype(float))


def free_chances(events: Events, replayed: Replay) -> FloatArray:
    """At each event, the paper's chance q that an attempted inside edge succeeds."""
    return np.maximum(np.interp(events.edge_bounds[:-1], replayed.bounds, replayed.free), 1e-3)


def analyse(
    network: Network,
    mechanisms: Sequence[Mechanism],
    runner: Runner,
    *,
    all_events: bool = False,
    without: Names = frozenset(),
) -> HistoryFit | None:
    """Analyse an ordered network, but for the `summary`. None if it shows no step at all."""

    def report(percent: int) -> None:
        runner.report("reading the history", percent, 100)

    report(0)
    paper, was_listed = fit_paper_rule(replayed := replay(network)), is_listed(network)
    if was_listed:
        replayed = replay(network := shuffled(network))
    events = read_events(network, replayed)
    steps = read_steps(network, events, all_events=all_events)
    fit = HistoryFit(
        **vars(paper),
        summary="",
        edges=events.edges_by_use(),
        choices=int(steps.choices.sum()),
        directed=network.directed,
        all_events=all_events,
    )
    if fit.choices < FEWEST_CHOICES:
        report(100)
        weighed = [
            each for each in menu_for(steps, mechanisms).mechanisms if each.name not in without
        ]
        fit = replace(fit, **vars(answer_briefly(weighed, events)))
        return fit if paper.p is not None or fit.choices else None

    order = "listed" if was_listed else "growth" if shows_growth(events) else "fixed"
    whole, free = likelihood_of(steps, mechanisms), free_chances(events, replayed)
    report(10)
    selection = _refined(Selection(whole, without)).weigh_rivals()
    best, fine = selection.best, selection.likelihood
    report(45)
    # Under any rule, a fixed population runs out of newcomers.
    changes = find_changes(fine, best, events, free if order == "growth" else None)
    changes = Changes(steps=[], trends=(), p_value=None) if was_listed else changes
    stages = _stages(selection, changes.steps)
    shifts = _shifts(selection, changes.steps, stages, order)
    points = _change_points(network, events, changes.steps, shifts)
    report(60)
    check = check_rule(
        fine if whole.table.share < 1 else whole, best.rule, [step.event for step in changes.steps]
    )
    answers = answer(selection, events, order, check, [*stages.values()])
    report(70)
    is_inside = steps.is_inside[fine.table.at]
    newcomers, inside = (
        {name: answers.mechanisms[name] for name in selection.weighed}
        if kind[fine.at].all()
        else answer_in_part(answers, selection, fit_part(selection, kind))
        for kind in (~is_inside, is_inside)
    )
    report(80)
    exponent, alone = attachment.power_alone(whole)
    has_others = whole.menu.at_work(best.rule) - {PREFERENCE.name}
    loops, records = network.origin.loops_dropped, network.n_edges + network.origin.repeats_merged
    lost = np.sum((1 / free - 1)[events.paired & events.counted])
    fit = replace(
        fit,
        **vars(answers),
        newcomer_mechanisms=newcomers,
        inside_mechanisms=inside,
        order=order,
        lost_share=float(lost / (lost + max(events.counted.sum(), 1))),
        attachment_exponent=exponent,
        kernel=attachment.attachment_kernel(whole, alone),
        adjusted_kernel=attachment.attachment_kernel(whole, best.rule) if has_others else None,
        fitness=attachment.node_fitness(network, fine, selection.best_with(FITNESS.name).rule)
        if FITNESS.name in selection.weighed
        else None,
        change_points=points,
        trends=changes.trends if order == "growth" else (),
        drift_p_value=changes.p_value,
        check=check,
        rule=best.rule,
        scales=replace(whole.table.scales, loops=loops / (loops + records)),
        growth=_growth(selection, events),
    )
    report(100)
    drifts = None if changes.p_value is None else bool(points or fit.trends)
    return replace(fit, drifts=drifts, descriptive=not _follows_the_paper(fit))


def _refined(selection: Selection) -> Selection:
    """Fitness is learnt from the alternatives, so take more of them where that costs little."""
    table, rule = selection.likelihood.table, selection.best.rule
    rows = len(table.rows.nodes) / table.share
    more = min(max(_ROWS_FOR_FITNESS / rows, 1), _MOST_REFINEMENT)
    is_cheap = more > 1.5 or (table.share < 1 and rows * len(rule) < _MOST_WORK)
    if FITNESS.name not in table.menu.at_work(rule) or not is_cheap:
        return selection
    table = tabulate(table.steps, table.menu, table.scales, int(more * ALTERNATIVES), thinned=False)
    return Selection(Likelihood(table), selection.without, rule)


def _growth(selection: Selection, events: Events) -> Growth:
    """Fit the best rule again to the bare steps, unless that would change nothing."""
    table, rule, bare = selection.likelihood.table, selection.best.rule, bare_steps(events)
    is_timeless = not any(each.needs for each in table.menu.narrowed(rule).mechanisms)
    if not (is_timeless and len(bare) == len(table.steps) and not table.steps.directed):
        again = likelihood_of(bare, table.menu.narrowed(rule).mechanisms)
        start = {name: value for name, value in rule.items() if name in again.menu.coefficients}
        table, rule = again.table, again.maximise(start, selection.scale).rule
    return growth_of(events, rule, table.scales, selection.without)


def _stages(selection: Selection, steps: list[Change]) -> dict[tuple[int, int], Part]:
    """Fit each stretch between the changes in how partners are chosen."""
    table = selection.likelihood.table
    cuts = [step.event for step in steps if selection.weighed.keys() & set(step.names)]
    event = table.steps.event[table.at]
    spans = pairwise([0, *cuts, int(event[-1]) + 1]) if cuts else ()
    stages = {span: fit_part(selection, (span[0] <= event) & (event < span[1])) for span in spans}
    return {span: stage for span, stage in stages.items() if stage}


def _change_points(
    network: Network, events: Events, steps: list[Change], shifts: dict[int, dict[str, Shift]]
) -> tuple[ChangePoint, ...]:
    sizes, arrives = np.diff(events.edge_bounds), np.diff(events.nodes) > 0
    bounds = [0, *(step.event for step in steps), len(events)]

    def level(name: str, first: int, end: int) -> float:
        at = first + np.flatnonzero(events.counted[first:end])
        if name == INSIDE.name:
            return float(sizes[at] @ ~arrives[at] / sizes[at].sum())
        return float(events.sizes[at] @ arrives[at] / max(arrives[at].sum(), 1))

    points = []
    for index, step in enumerate(steps):
        earlier, later = bounds[index : index + 2], bounds[index + 1 : index + 3]
        changed = {
            name: Shift(before=level(name, *earlier), after=level(name, *later))
            for name in step.names
            if name in (INSIDE.name, "m")
        }
        changed = {name: x for name, x in changed.items() if abs(x.after - x.before) > _LEAST_SHIFT}
        changed |= shifts.get(step.event, {})
        if changed:
            time, stamps = float(events.times[step.event]), network.times
            points.append(
                ChangePoint(
                    edge=int(events.edge_bounds[step.event]) + 1,
                    time=None if stamps is None else time + network.time_zero,
                    date=None if stamps is None else date_of(time, stamps, network.time_zero),
                    p_value=step.p_value,
                    changed=changed,
                )
            )
    return tuple(points)


def _shifts(
    selection: Selection, steps: list[Change], stages: dict[tuple[int, int], Part], order: str
) -> dict[int, dict[str, Shift]]:
    """By the event that parts two stages, the mechanisms whose sizes differ clearly there."""
    menu, rule = selection.menu, selection.best.rule
    names = comparable(menu, rule)
    is_learning = order != "growth" or len(names) < len(menu.at_work(rule))
    names += [name for name in selection.weighed if not is_learning or name == PREFERENCE.name]
    # While fixed rates or groups are still being learnt, the same rule looks different over time.
    clearly, shifts = _CLEARLY * (1 + is_learning), defaultdict[int, dict[str, Shift]](dict)
    scanned = {(step.event, name) for step in steps for name in step.names if not is_learning}
    for ((_, event), earlier), (_, later) in pairwise(stages.items()):
        for name in filter(names.__contains__, selection.weighed):
            before, after = earlier.sizes[name].effect, later.sizes[name].effect
            reach = np.hypot(before.high - before.low, after.high - after.low) / 2
            least = max(
                reach * (1 if (event, name) in scanned else clearly), later.sizes[name].small / 2
            )
            if abs(after.estimate - before.estimate) > least and (
                name in earlier.shown | later.shown
            ):
                shifts[event][name] = Shift(before=before.estimate, after=after.estimate)
    return shifts


def _follows_the_paper(fit: HistoryFit) -> bool:
    needed = {name for name, each in fit.mechanisms.items() if each.needed == "yes"}
    a, is_missed = fit.attachment_exponent, fit.check is not None and not fit.check.passed
    is_linear = a is None or abs(a.estimate - 1) <= _CLEARLY * (a.high - a.estimate)
    is_other = needed - {PREFERENCE.name, INSIDE.name} or fit.order != "growth"
    return is_linear and not (is_other or fit.change_points or is_missed)
