"""The chance that a rule gives to any receiver, at any moment of a history."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from edgesat.engine._graph import NOBODY
from edgesat.errors import InputError, ParameterError
from edgesat.history._likelihood_kernel import MOST_SHARED
from edgesat.history.choice import add_rows, empty_rows, way_chances, weigh_rows
from edgesat.history.likelihood import scorer_of
from edgesat.history.rule import Menu, Rule
from edgesat.history.steps import steps_of_contacts
from edgesat.history.table import tabulate
from edgesat.history.world import Scales, Script, advance, world_for
from edgesat.mechanisms.catalogue import catalogue
from edgesat.network import FloatArray, Network

IMPOSSIBLE = 1e-12
_RECENT_STEPS = 2000


def log_chances(
    rule: Rule,
    scales: Scales,
    network: Network,
    pairs: Sequence[Sequence[object]],
    times: Sequence[object],
    all_events: bool,
) -> FloatArray:
    """See `HistoryFit.log_chance`."""
    if not (network.ordered and network.n_edges):
        raise InputError("the events need an order: give their time stamps")
    if len(pairs) != len(times) or any(len(pair) != 2 for pair in pairs):
        raise ParameterError("give pairs of (sender, receiver), and one time for each")
    steps, menu = steps_of_contacts(network, all_events=all_events), Menu([*catalogue().values()])
    menu, n, moments = menu.narrowed(rule), len(steps.labels), _moments(times, network.time_zero)
    names = range(network.n_nodes) if network.names is None else network.names
    number = {str(names[label]): node for node, label in enumerate(steps.labels.tolist())}
    ends = np.array([[number.get(str(end), n) for end in pair] for pair in pairs], int).reshape(
        -1, 2
    )
    table = tabulate(steps, menu, scales, thinned=False)
    scorer, weights = scorer_of(table, rule), menu.weights(rule)
    world, script = world_for(steps, menu, scales), Script.of(steps)
    rows, ways = empty_rows(n + 1, len(menu.columns)), np.zeros((len(menu.ways), 2), np.float32)
    is_new = steps.contacts[:, 1 if network.directed else 0] >= steps.nodes[:-1]
    met_new = np.append(0, np.cumsum(is_new)) / (1 if network.directed else 2)

    chances, done = np.zeros(len(ends)), 0
    order = np.lexsort((ends[:, 0], moments)).tolist()
    for (moment, sender), asked in groupby(order, lambda at: (moments[at], ends[at, 0])):
        advance(world, script, done, done := int(np.searchsorted(steps.times, moment)))
        world.past.now["time"], seen = moment, int(steps.nodes[done])
        chooser, recent = min(int(sender), seen), min(done, _RECENT_STEPS)
        of_newcomer = (met_new[done] - met_new[done - recent] + 0.5) / (recent + 1) if seen else 1
        end = add_rows(world, chooser, seen, NOBODY, rows, 0)
        fitness = scorer.learn_until(int(np.searchsorted(table.at, done)))
        weigh_rows(world.past, chooser, weights, fitness, rows, end)
        for at in asked:
            receiver = int(ends[at, 1])
            row = np.searchsorted(rows.nodes[:end], receiver)
            if receiver == sender < n:
                chances[at] = scales.loops
            elif receiver >= seen:
                chances[at] = of_newcomer / max(seen, 1)
            elif row < end and rows.nodes[row] == receiver:
                way_chances(world, chooser, receiver, ways)
                by_ways, taken = weights.shares @ ways
                by_terms = rows.weights[row] / rows.weights[:end].sum()
                excess = max(taken / MOST_SHARED, 1)
                chances[at] = by_terms + (by_ways - taken * by_terms) / excess
                chances[at] *= (1 - of_newcomer) * (1 - scales.loops)
    return np.log(np.maximum(chances, IMPOSSIBLE))


def _moments(times: Sequence[object], zero: int) -> FloatArray:
    """Count times as the reader does: from `zero`, and dates in seconds since 1970."""
    stamps = np.asarray(times)
    try:
        if stamps.dtype.kind in "MOU":
            stamps = stamps.astype("datetime64[us]").astype(np.int64) / 1e6
        moments = (stamps - zero).astype(float)
    except (TypeError, ValueError) as error:
        raise ParameterError(f"times must be numbers or dates: {error}") from error
    if not np.isfinite(moments).all():
        raise ParameterError("times must be numbers or dates, with none missing")
    return np.asarray(moments)
