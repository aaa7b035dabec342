"""Every node's weight through a history, and the share of it that each chosen node held.

A weight is k**a × youth × the node's expected fitness given its past alone. So each choice
is predicted from what came before it, and fitness needs no parameter for each node.
"""

import math
from dataclasses import dataclass

import numpy as np

from edgesat.history.events import Events
from edgesat.history.fitness import (
    EXPOSURE_SCALE,
    EXPOSURE_STEP,
    HIT_STEP,
    MOST_COUNTED,
    log_fitness_table,
)
from edgesat.history.terms import Rule
from edgesat.network import EdgeArray, FloatArray, IntArray
from edgesat.support.jit import lean_kernel
from edgesat.support.parallel import stop_if_abandoned

WEIGHT, BASE, FROM_SMALLER, HITS, EXPOSURE, OPEN_SEEN, FREE_SEEN, HIT_ROW = range(8)
_NEXT_ROUND, _DRAWS, _RESCALE = 4, 5, 6
_LONG_HISTORY = 10_000
_EVENTS_PER_CALL = 1 << 16


@dataclass(frozen=True, eq=False)
class Credit:
    """How much of each choice was a draw by weight, and so says something about fitness.

    Attributes
    ----------
    hits, absent : ndarray
        For each chosen node: its own draw, and the event's later ones, which could not hit it.
    open_draws, free_draws : ndarray
        For each event: draws among all nodes, and draws of one end of a free pair.
    """

    hits: FloatArray
    absent: FloatArray
    open_draws: FloatArray
    free_draws: FloatArray


def log_kernel(rule: Rule, degrees: FloatArray, typical: float) -> FloatArray:
    """The log of the attachment kernel A(k)."""
    logs = np.log(degrees)
    knots = sorted((int(name[5:]), at) for name, at in rule.items() if name.startswith("knot"))
    if knots:
        return np.interp(logs, np.log([k for k, _ in knots]), [at for _, at in knots])
    return rule.get("exponent", 0) * logs + rule.get("bend", 0) * typical / degrees


def birthdays(nodes: int, ratio: float = 1.4) -> IntArray:
    """The ages, in arrivals and from 0, at which a weight that falls as a power is renewed."""
    steps = np.arange(math.log(nodes + 1, ratio) + 2)
    return np.unique(np.round(ratio**steps).astype(np.int64)) - 1


def log_ages(ages: IntArray, youngest: float) -> FloatArray:
    """The log of 1 + age, held at its middle from one birthday to the next."""
    middles = np.sqrt((ages[:-1] + 1) * ages[1:])
    return np.repeat(np.log(np.maximum(middles, youngest)), np.diff(ages))


class Weigher:
    """The parts of a pass through one history that no rule changes."""

    def __init__(self, events: Events) -> None:
        self.events = events
        final = np.diff(events.adjacency[0])
        self.largest, self.typical = int(final.max()), float(np.quantile(final, 0.25))
        # A node visits only the neighbours that end up larger; the others keep it informed.
        swap = final[events.edges[:, 0]] > final[events.edges[:, 1]]
        self.edges = np.where(swap[:, None], events.edges[:, ::-1], events.edges)
        self.larger = self.edges[np.argsort(self.edges[:, 0], kind="stable"), 1]
        self.starts = np.append(0, np.cumsum(np.bincount(self.edges[:, 0], None, len(final))))
        # A long history renews its weights less often; they still depend on the past alone.
        is_long = len(events) > _LONG_HISTORY
        self.birthdays = birthdays(
            len(final), 1.96 if is_long else 1.2 if len(events) < _LONG_HISTORY / 4 else 1.4
        )
        # Ages within one time stamp are guesses, so none counts as less than half of one.
        _, firsts, counts = np.unique(events.times, return_index=True, return_counts=True)
        arrivals = np.repeat(events.nodes[firsts + counts] - events.nodes[firsts], counts)
        self.youngest = max(float(np.median(arrivals)) / 2, 1.0)
        self.log_ages = log_ages(self.birthdays, self.youngest)
        self.round_growth = (4 if is_long else 1) * float(
            np.clip(len(final) / (6 * len(self.edges)), 0.02, 0.06)
        )


class Weights:
    """One pass through a history under one rule. Nothing is weighed before the event `begin`.

    Attributes
    ----------
    share, blocked : ndarray
        For each chosen node: its share of all weight, and that of itself and its neighbours.
    free : ndarray
        For each inside edge, the chance that two draws by weight give a free pair.
    state : ndarray
        A row for each node, as it stands after the events passed.
    """

    def __init__(
        self, weigher: Weigher, rule: Rule, credit: Credit, *, pairs: bool, begin: int = 0
    ) -> None:
        events, n = weigher.events, weigher.events.n_nodes
        self.weigher, self.credit, self.pairs, self.done = weigher, credit, pairs, 0
        self.begin = begin
        logs = log_kernel(rule, np.arange(1.0, weigher.largest + 1), weigher.typical)
        self.by_degree = np.append(0, np.exp(logs - logs.mean()))
        self.by_arrival = np.exp(rule.get("decay", 0) * (np.arange(n) / n - 0.5))
        self.by_age = np.exp(-rule.get("power_decay", 0) * weigher.log_ages)
        self.table = log_fitness_table(rule)
        ages = rule.get("power_decay") or (self.table.size and rule.get("decay", 0) > 5)
        self.birthdays = weigher.birthdays[1 : None if ages else 1]
        self.state, self.counts = np.zeros((n, 8)), np.zeros((n, 2), np.int64)
        self.totals, self.due = np.zeros(7), np.zeros(2 * n + 64, np.int64)
        self.share, self.blocked = np.zeros((2, len(events.drawn)))
        self.free = np.zeros(len(events))

    def advance(self, end: int) -> "Weights":
        """Pass the events before `end`."""
        weigher, events, credit = self.weigher, self.weigher.events, self.credit
        while self.done < end:
            stop_if_abandoned()
            first, self.done = self.done, min(self.done + _EVENTS_PER_CALL, end)
            _pass_events(
                first, self.done, self.begin, self.pairs, weigher.round_growth,
                weigher.edges, events.edge_bounds, events.drawn, events.drawn_bounds, events.nodes,
                weigher.starts, weigher.larger, self.birthdays,
                self.by_degree, self.by_arrival, self.by_age, self.table,
                credit.hits, credit.absent, credit.open_draws, credit.free_draws,
                self.state, self.counts, self.totals, self.due,
                self.share, self.blocked, self.free,
            )  # fmt: skip
        return self


@lean_kernel
def _pass_events(
    first: int, end: int, begin: int, pairs: bool, round_growth: float,
    edges: EdgeArray, edge_bounds: IntArray, drawn: IntArray, drawn_bounds: IntArray,
    nodes: IntArray, starts: IntArray, larger: EdgeArray, birthdays: IntArray,
    by_degree: FloatArray, by_arrival: FloatArray, by_age: FloatArray, table: FloatArray,
    hits: FloatArray, absent: FloatArray, open_draws: FloatArray, free_draws: FloatArray,
    state: FloatArray, counts: IntArray, totals: FloatArray, due: IntArray,
    share: FloatArray, blocked: FloatArray, free: FloatArray,
) -> None:  # fmt: skip
    """Keep Σw, and Σw² + 2 Σ_edges w w, which is the weight of the pairs that are not free.

    A weight is renewed when its node gains an edge, at ages in a geometric series, and in
    rounds over all nodes as the history grows. `counts` holds degrees and larger neighbours.
    """
    total, taken, open_clock, free_clock = totals[0], totals[1], totals[2], totals[3]
    learns = len(table) > 0
    for event in range(first, end):
        low, high, present = drawn_bounds[event], drawn_bounds[event + 1], nodes[event + 1]
        high = low if event < begin else high
        is_pair = high - low == 2 and present == nodes[event]
        n_due = high - low
        for slot in range(low, high):
            node = drawn[slot]
            share[slot] = state[node, WEIGHT] / total
            if is_pair and pairs:
                around = state[node, WEIGHT] + state[node, FROM_SMALLER]
                for at in range(starts[node], starts[node] + counts[node, 1]):
                    around += state[larger[at], WEIGHT]
                blocked[slot] = around / total
            due[slot - low] = node
        if is_pair and pairs:
            free[event] = max(1 - taken / total / total, 2 * share[low] * share[low + 1], 1e-300)
        if learns and high > low:
            open_clock += open_draws[event] / total
            totals[_DRAWS] += open_draws[event] + free_draws[event]
            if free_draws[event] > 0:
                free_clock += free_draws[event] / (total * free[event])
            for slot in range(low, high):
                node = drawn[slot]
                state[node, HITS] += hits[slot]
                state[node, HIT_ROW] = math.log1p(state[node, HITS]) / HIT_STEP
                state[node, EXPOSURE] -= state[node, BASE] * absent[slot] / total

        for edge in range(edge_bounds[event], edge_bounds[event + 1]):
            small, large = edges[edge, 0], edges[edge, 1]
            counts[small, 0] += 1
            counts[large, 0] += 1
            if pairs:
                counts[small, 1] += 1
                state[large, FROM_SMALLER] += state[small, WEIGHT]
                taken += 2 * state[small, WEIGHT] * state[large, WEIGHT]
        if event < begin - 1:
            continue
        whole_round = event < begin or (learns and event >= totals[_NEXT_ROUND])
        if whole_round or (present - nodes[event]) * (len(birthdays) + 1) > present:
            n_due = present
            for node in range(present):
                due[node] = node
        else:
            for newcomer in range(nodes[event], present):
                due[n_due] = newcomer
                n_due += 1
                for index in range(len(birthdays)):
                    if birthdays[index] > newcomer:
                        break
                    due[n_due] = newcomer - birthdays[index]
                    n_due += 1

        if whole_round:
            totals[_NEXT_ROUND] = math.ceil(event * (1 + round_growth)) + 1
        pace = totals[_DRAWS] / ((event + 1) * total) if total > 0 else 0.0
        rescale, surplus, certainty = math.exp(totals[_RESCALE]) if whole_round else 1.0, 0.0, 1.0
        for index in range(n_due):
            node = due[index]
            before, around = state[node, WEIGHT], state[node, FROM_SMALLER]
            row, row_end = starts[node], starts[node] + counts[node, 1]
            for at in range(row, row_end):
                around += state[larger[at], WEIGHT]
            weight = by_degree[counts[node, 0]] * by_arrival[node] * by_age[present - 1 - node]
            if learns:
                if state[node, BASE] > 0:
                    unlinked = max(1 - (around + before) / total, 0.0)
                    ticks = open_clock - state[node, OPEN_SEEN]
                    ticks += unlinked * (free_clock - state[node, FREE_SEEN])
                    state[node, EXPOSURE] += state[node, BASE] * ticks
                state[node, EXPOSURE] *= rescale
                # The weight must last until its next renewal, so look halfway there.
                wait = totals[_NEXT_ROUND] - event - 1
                if len(birthdays):
                    wait = min(wait, 0.4 * (present - 1 - node) * event / present)
                ahead = wait * pace * weight
                fitness = before / state[node, BASE] if state[node, BASE] > 0 else 1.0
                ahead /= 2 + ahead * fitness
                state[node, BASE] = weight
                state[node, OPEN_SEEN] = 0.0 if whole_round else open_clock
                state[node, FREE_SEEN] = 0.0 if whole_round else free_clock
                exposure, x = max(state[node, EXPOSURE], 0.0) + ahead, state[node, HIT_ROW]
                most = max(exposure, state[node, HITS])
                if most > MOST_COUNTED:
                    exposure *= MOST_COUNTED / most
                    x = math.log1p(state[node, HITS] * MOST_COUNTED / most) / HIT_STEP
                y = math.log(1 + EXPOSURE_SCALE * exposure) * (1 / EXPOSURE_STEP)
                i, j = int(x), int(y)
                near = table[i, j] + (y - j) * (table[i, j + 1] - table[i, j])
                far = table[i + 1, j] + (y - j) * (table[i + 1, j + 1] - table[i + 1, j])
                fitness = math.exp(near + (x - i) * (far - near))
                weight *= fitness
                # Chance in the first choices scales all exposures alike. A Newton step mends that.
                if whole_round:
                    fall = (table[i, j] - table[i, j + 1]) / (
                        EXPOSURE_STEP * (exposure + 1 / EXPOSURE_SCALE)
                    )
                    expected = state[node, EXPOSURE] * fitness * (1 + ahead * fall)
                    surplus += state[node, HITS] - expected
                    certainty += expected * max(1 - exposure * fall, 0.0)
            change = weight - before
            state[node, WEIGHT] = weight
            total += change
            taken += change * (2 * around + weight + before)
            for at in range(row, row_end):
                state[larger[at], FROM_SMALLER] += change
        if whole_round:
            # Under ageing the clocks slow down by orders of magnitude, so they start again.
            open_clock, free_clock = 0.0, 0.0
            totals[_RESCALE] = min(max(surplus / certainty, -0.3), 0.3)
    totals[0], totals[1], totals[2], totals[3] = total, taken, open_clock, free_clock
