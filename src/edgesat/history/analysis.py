"""Everything that the order of a network's edges shows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from edgesat.history.changes import CLEARLY, Changes
from edgesat.history.effects import attachment_kernel, node_fitness, power_alone
from edgesat.history.events import read_events
from edgesat.history.growth import growth_of
from edgesat.history.held_out import check_rule
from edgesat.history.likelihood import Likelihood
from edgesat.history.order import is_listed, shows_growth, shuffled
from edgesat.history.paper_fit import fit_paper_rule
from edgesat.history.replay import Replay
from edgesat.history.result import HistoryFit
from edgesat.history.selection import Names, Selection
from edgesat.history.steps import Use, with_repeats
from edgesat.history.table import ALTERNATIVES, Table, menu_for
from edgesat.history.verdict import FEWEST_CHOICES, Part, Verdict
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import Network
from edgesat.support.parallel import Runner

_ROWS_FOR_FITNESS, _MOST_REFINEMENT, _MOST_WORK = 200_000, 4, 25e6
_FEW_LATER_PICKS, _TURNS = 0.1, 3


def analyse(
    network: Network, offered: Sequence[Mechanism], runner: Runner, all_events: bool, without: Names
) -> HistoryFit | None:
    """Analyse an ordered network, but for the `summary`. None if it shows no step at all."""
    report = partial(runner.report, "reading the history")
    report(0, 100)
    fit, was_listed = fit_paper_rule(Replay(network)), is_listed(network)
    fit = replace(fit, directed=network.directed, all_events=all_events)
    events = read_events(network := shuffled(network) if was_listed else network)
    steps = with_repeats(events, network, all_events)
    menu = menu_for(steps, offered)
    edges = {use.name.lower(): int(events.counts @ (events.use == use)) for use in [*Use][:-1]}
    fit = replace(fit, edges=edges, choices=int(steps.choices.sum()))
    verdict = Verdict(events, [each for each in menu.mechanisms if each.name not in without])
    if fit.choices < FEWEST_CHOICES:
        report(100, 100)
        return replace(fit, **vars(verdict.briefly())) if fit.p or fit.choices else None

    order = "listed" if was_listed else "growth" if shows_growth(events) else "fixed"
    whole = Likelihood(Table(steps, menu))
    report(10, 100)
    selection = _refined(Selection(whole, without)).weigh_rivals()
    best, table = selection.best, selection.likelihood.table
    report(45, 100)
    changes = Changes(best, events, grows=order == "growth")
    if was_listed:
        changes.steps, changes.p_value = {}, None
    stages = changes.stages(selection)
    points, trends = tuple(changes.points(network, stages)), changes.trends * (order == "growth")
    report(60, 100)
    check = check_rule(table, events, best.rule, changes.steps)
    answers = verdict.in_full(selection, order, check, [*stages.values()])
    newcomers, inside = (
        {name: answers.mechanisms[name] for name in selection.weighed}
        if kind[selection.likelihood.at].all()
        else Part(selection, kind).answers(answers)
        for kind in (~steps.is_inside[table.at], steps.is_inside[table.at])
    )
    report(80, 100)
    exponent, alone = power_alone(whole)
    has_others, has_fitness = menu.at_work(best.rule) - {"preference"}, "fitness" not in without
    loops, records = network.origin.loops_dropped, network.n_edges + network.origin.repeats_merged
    lost = np.sum((1 / events.free - 1)[events.is_inside & events.counted])
    fit = replace(
        fit,
        **vars(answers),
        newcomer_mechanisms=newcomers,
        inside_mechanisms=inside,
        order=order,
        lost_share=float(lost / (lost + max(events.counted.sum(), 1))),
        attachment_exponent=exponent,
        kernel=attachment_kernel(whole, alone),
        adjusted_kernel=attachment_kernel(whole, best.rule) if has_others else None,
        fitness=node_fitness(network, selection.best_with("fitness")) if has_fitness else None,
        change_points=points,
        trends=trends,
        drift_p_value=changes.p_value,
        drifts=None if changes.p_value is None else bool(points or trends),
        check=check,
        rule=best.rule,
        scales=replace(table.scales, loops=loops / (loops + records)),
        growth=growth_of(events, selection),
    )
    report(100, 100)
    needed = {name for name, each in fit.mechanisms.items() if each.needed == "yes"}
    is_linear = abs(exponent.estimate - 1) <= CLEARLY * (exponent.high - exponent.estimate)
    is_other = needed - {"preference", "inside"} or points or (check and not check.passed)
    return replace(fit, descriptive=bool(is_other) or not is_linear or order != "growth")


def _refined(selection: Selection) -> Selection:
    """Select again from a better table, where fitness or copying calls for one."""
    table, rule = selection.likelihood.table, selection.best.rule
    scales, share, more = table.scales, table.share, 1.0
    # Templates are weighed by a presumed rule. A share presumed too high makes the estimate too
    # low, so the two are made to meet.
    copying = table.menu.owned(rule, "copying")
    if copying and np.mean(table.sheets.picks["earlier"] > 0) > _FEW_LATER_PICKS:
        rule = {name: at for name, at in rule.items() if name not in copying} | {"copying": 0.3}
        for _ in range(_TURNS):
            narrow = Table(table.steps, table.menu.narrowed(rule), scales=scales)
            rule = Likelihood(narrow).maximise(rule, selection.scale / 10).rule
            copied = (scales.presumed[0] + 2 * rule["copying"]) / 3
            closed = sum((rule[name] for name in table.menu.owned(rule, "closure")), 0.0)
            power = min(max(rule.get("exponent", 0.0), 0.0), 1.5)
            scales = replace(scales, presumed=(copied, min(closed, 1.0), power))
    # Fitness is learnt from the alternatives, so take more of them where that costs little.
    rows = len(table.sheets.rows.nodes) / share
    is_cheap = 1.5 * rows < _ROWS_FOR_FITNESS or (share < 1 and rows * len(rule) < _MOST_WORK)
    if is_cheap and table.menu.owned(rule, "fitness"):
        more, share = min(max(_ROWS_FOR_FITNESS / rows, 1), _MOST_REFINEMENT), 1.0
    elif scales is table.scales:
        return selection
    table = Table(table.steps, table.menu, int(more * ALTERNATIVES), share, scales)
    return Selection(Likelihood(table), selection.without, rule)
