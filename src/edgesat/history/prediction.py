"""The chance that a rule gives to any receiver, at any moment of a history."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from edgesat.engine._graph import NOBODY
from edgesat.errors import InputError, ParameterError
from edgesat.history._likelihood_kernel import MOST_SHARED
from edgesat.history.choice import add_rows, empty_rows, way_chances, weigh
from edgesat.history.events import names_of, read_events
from edgesat.history.likelihood import Scorer
from edgesat.history.rule import Menu, Rule, Scales
from edgesat.history.steps import with_repeats
from edgesat.history.table import Table
from edgesat.history.world import advance, world_for
from edgesat.mechanisms.catalogue import catalogue
from edgesat.network import FloatArray, Network
from edgesat.support.jit import Array

_IMPOSSIBLE, _RECENT_CONTACTS = 1e-12, 2000
_EPOCH = np.datetime64(0, "s")


def log_chances(
    rule: Rule, scales: Scales, network: Network, all_events: bool, pairs: Array, times: Array
) -> FloatArray:
    """See `HistoryFit.log_chance`."""
    if not (network.ordered and network.n_edges):
        raise InputError("the events need an order: give their time stamps")
    if len(pairs) != len(times) or any(len(pair) != 2 for pair in pairs):
        raise ParameterError("give pairs of (sender, receiver), and one time for each")
    steps = with_repeats(read_events(network, blind=True), network, all_events)
    menu = Menu(catalogue().values()).narrowed(rule)
    n, moments = len(steps.labels), _moments(times, network.time_zero)
    number = {name: node for node, name in enumerate(names_of(network, steps.labels))}
    ends = np.array([number.get(str(end), n) for pair in pairs for end in pair], int).reshape(-1, 2)
    scorer = Scorer(Table(steps, menu, least_share=1, scales=scales), rule)
    world, weights = world_for(steps, menu, scales), menu.weights(rule)
    rows, ways = empty_rows(n + 1, len(menu.columns)), np.zeros((len(menu.ways), 2), np.float32)
    is_new = steps.contacts >= steps.nodes[steps.owner, None]
    met_new = np.append(0, np.cumsum(is_new[:, 1] if steps.directed else is_new.mean(axis=1)))

    chances, order = np.zeros(len(ends)), np.lexsort((ends[:, 0], moments)).tolist()
    for (moment, sender), asked in groupby(order, lambda at: (moments[at], ends[at, 0])):
        advance(world, steps, step := int(np.searchsorted(steps.times, moment)))
        world.past.now["time"], seen, done = moment, int(steps.nodes[step]), steps.bounds[step]
        chooser, recent = min(int(sender), seen), min(done, _RECENT_CONTACTS)
        of_newcomer = (met_new[done] - met_new[done - recent] + 0.5) / (recent + 1) if seen else 1
        end = add_rows(world, chooser, seen, NOBODY, rows, 0)
        weigh(world.past, chooser, weights, scorer.fitness_before(step), rows, end)
        for at in asked:
            row = np.searchsorted(rows.nodes[:end], receiver := int(ends[at, 1]))
            if receiver == sender < n:
                chances[at] = scales.loops
            elif receiver >= seen:
                chances[at] = of_newcomer / max(seen, 1)
            elif row < end and rows.nodes[row] == receiver:
                way_chances(world, chooser, receiver, ways)
                by_ways, taken = weights.shares @ ways
                by_terms = rows.weights[row] / rows.weights[:end].sum()
                chances[at] = by_terms + (by_ways - taken * by_terms) / max(taken / MOST_SHARED, 1)
                chances[at] *= (1 - of_newcomer) * (1 - scales.loops)
    return np.log(np.maximum(chances, _IMPOSSIBLE))


def _moments(times: Sequence[object], zero: int) -> FloatArray:
    """Count times as the reader does: from `zero`, and dates in seconds since 1970."""
    stamps = np.asarray(times)
    try:
        if stamps.dtype.kind in "MOU":
            stamps = (stamps.astype("datetime64[us]") - _EPOCH) / np.timedelta64(1, "s")
        return np.asarray_chkfinite(stamps - zero, float)
    except (TypeError, ValueError) as error:
        raise ParameterError(f"times must be numbers or dates, none missing: {error}") from error
