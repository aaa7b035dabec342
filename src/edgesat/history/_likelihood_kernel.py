"""The log chance of each entry of a table, and its slope in every weight of the rule.

Slopes are laid out as `Weights` are: the terms for each role, the shares, and the extras.
"""

import math
from typing import NamedTuple

import numpy as np

from edgesat.history.choice import Rows, log_weight
from edgesat.history.rule import APART, CHOOSER, EXTRAS, PARTNER, PICKED_SHARE, SHAPE, Weights
from edgesat.history.steps import ARRIVAL
from edgesat.history.table import Sheets
from edgesat.mechanisms.fitness import expect
from edgesat.support.jit import Array, lean_kernel, part

MOST_SHARED, _LARGEST_LOG = 0.999, 300.0
_OF_A_RECORD = "hits exposure fitness by_hits by_exposure by_variance by_shape"
RECORD = np.dtype([(name, np.float64) for name in _OF_A_RECORD.split()])
SLOT = np.dtype("i8, i8, i8, f8, f8, f8, ?")
SLOT.names = "first", "end", "role", "total", "with_pick", "use", "is_sampled"
OUTCOME = np.dtype([(name, np.float64) for name in ("chance", "weight", "rest", "credit")])
"""A pick's chance; that of its reading, given the entry; that terms made it, before and after."""


class Records(NamedTuple):
    """For each node as chooser and as partner, what its past says of its fitness."""

    of: Array
    log_fitness: Array
    slopes: Array  # Of the exposure.
    credit: Array  # The hits credited to the terms so far, and all picks.
    is_apart: bool  # Whether the two roles have records of their own.
    stands_for: float  # The steps for each entry.
    passed_over: tuple[Array, Array, Array]


class Work(NamedTuple):
    logs: Array
    scores: Array
    picks: Array
    row_weights: Array
    slots: Array
    sums: Array  # For each slot, of weight times slope.
    readings: Array  # Their log chances, and then their chances given the entry.
    reading_slopes: Array


@part
def _add(into: Array, factor: float, values: Array) -> None:
    for index in range(len(values)):
        into[index] += factor * values[index]


@part
def _add_slopes(into: Array, by: float, rows: Rows, row: int, role: int, records: Records) -> None:
    """Add the slopes of a row's log weight, multiplied `by` a factor."""
    _add(into[role * rows.terms.shape[1] :], by, rows.terms[row])
    if len(records.of):
        node, side, extras = rows.nodes[row], min(role, PARTNER), len(into) - len(EXTRAS)
        own, other = records.of[node, side], records.of[node, 1 - side]
        if own.by_exposure:
            _add(into, by * own.by_exposure, records.slopes[node, side * records.is_apart])
        into[extras + side] += by * own.by_variance
        into[extras + SHAPE] += by * own.by_shape
        into[extras + APART] -= by * (own.by_hits * other.hits + own.by_exposure * other.exposure)


@part
def _renew(records: Records, extras: Array, node: int) -> None:
    shared, logs = 1 - extras[APART], records.log_fitness[node]
    for side in range(2 if extras[APART] or extras[0] != extras[1] else 1):
        own, other = records.of[node, side], records.of[node, 1 - side]
        seen = own.hits + shared * other.hits, own.exposure + shared * other.exposure
        logs[side] = expect(own, logs[side], *seen, extras[side], extras[SHAPE])
    if side == CHOOSER:
        other.fitness, other.by_hits, other.by_exposure = own.fitness, own.by_hits, own.by_exposure
        other.by_variance, other.by_shape, logs[PARTNER] = own.by_variance, own.by_shape, logs[0]


@part
def _learn(entry: int, sheets: Sheets, extras: Array, records: Records, work: Work) -> None:
    """Credit the entry's members with hits, and expose its alternatives."""
    rows, end, slots = sheets.rows, sheets.pick_bounds[entry + 1], 0
    for at in range(sheets.pick_bounds[entry], end):
        pick, out = sheets.picks[at], work.picks[at]
        hit, slots = out.weight * out.credit, slots + pick.opens
        records.of[rows.nodes[sheets.pick_rows[at]], min(pick.role, PARTNER)].hits += hit
        work.slots[pick.slot].use += out.weight * out.rest
        records.credit[0] += hit
        records.credit[1] += out.weight
    for at in range(slots):
        slot, side = work.slots[at], min(work.slots[at].role, PARTNER)
        for row in range(slot.first, slot.end if slot.use * slot.total > 0 else 0):
            record, weight = records.of[rows.nodes[row], side], work.row_weights[row]
            # In a sample, a row's share is unbiased where the pick's row stands in for its own.
            total = max(slot.with_pick - weight * slot.is_sampled, weight)
            gain = records.stands_for * slot.use * weight / (total * record.fitness)
            record.exposure += gain
            whole = gain * (1 + weight * slot.is_sampled / total)
            for copy in range(1 + records.is_apart):
                slopes = records.slopes[rows.nodes[row], copy]
                factor = whole if copy == side else whole * (1 - extras[APART])
                _add(slopes, -factor / slot.total, work.sums[at])
                _add(slopes[slot.role * rows.terms.shape[1] :], factor, rows.terms[row])
    (bounds, passed, chose), credit = records.passed_over, records.credit[0] / records.credit[1]
    for at in range(bounds[entry], bounds[entry + 1]):
        records.of[passed[at], CHOOSER].hits += credit * chose[at]
        records.of[passed[at], PARTNER].hits += credit * (1 - chose[at])
    seen = rows.nodes[work.slots[0].first : sheets.pick_rows[end - 1] + 1]
    for nodes in seen, passed[bounds[entry] : bounds[entry + 1]]:
        for node in nodes:
            _renew(records, extras, node)


@part
def _score_pick(at: int, sheets: Sheets, rule: Weights, records: Records, work: Work) -> None:
    """Add a pick's log chance, and its slopes, to those of its reading."""
    pick, out, ways, rows = sheets.picks[at], work.picks[at], sheets.ways[at], sheets.rows
    slot, sums, scale = work.slots[pick.slot], work.sums[pick.slot], sheets.pick_scales[at]
    first, last = sheets.pick_rows[at - 1] + 1 if at else 0, sheets.pick_rows[at]
    if pick.opens:
        slot.first, slot.end, slot.role, slot.total, slot.use = first, last, pick.role, 0, 0
        sums.fill(0)
    for row in range(first, last + 1):
        log = min(log_weight(rule, records.log_fitness, rows, row, pick.role), _LARGEST_LOG)
        work.row_weights[row] = own = rows.weights[row] * math.exp(max(log, -_LARGEST_LOG))
        if row < last:
            slot.total += own
            _add_slopes(sums, own, rows, row, pick.role, records)
    # Where all nodes are listed the pick is among them, and has no scale.
    total = slot.total + own if scale else max(slot.total, own)
    if pick.opens:
        slot.with_pick, slot.is_sampled = total, scale > 0

    by_terms, by_ways, taken = own / total * (scale if scale else 1.0), 0.0, 0.0
    for way in range(len(ways)):
        by_ways += rule.shares[way] * ways[way, 0]
        taken += rule.shares[way] * ways[way, 1]
    excess = max(taken / MOST_SHARED, 1.0)
    out.rest = 1 - taken / excess
    out.chance = out.rest * by_terms + by_ways / excess + 1e-300
    out.credit = credit = out.rest * by_terms / out.chance

    # A sample understates the chance by the terms, which would favour the ways: on the
    # whole, and more so for a row that weighs much. Take both back, to first order.
    heavy, loss = own / total * (scale > 0), sheets.sampling_loss * (scale > 0)
    over, mixed = heavy - (scale > 0) / (sheets.alternatives + 1), credit * (1 - credit)
    work.readings[pick.reading] += math.log(out.chance) - mixed * over - loss * (1 - credit) ** 2
    by_credit = 2 * loss * (1 - credit) - (1 - 2 * credit) * over
    factor = (credit + mixed * (by_credit - heavy)) / total
    slopes = work.reading_slopes[pick.reading]
    _add_slopes(slopes, factor * slot.total, rows, last, pick.role, records)
    _add(slopes, -factor, sums)
    displaced = by_ways / taken if excess > 1 else by_terms
    for way in range(len(ways)):
        gain = (ways[way, 0] - ways[way, 1] * displaced) / (excess * out.chance)
        fall = credit * (gain + (excess == 1) * ways[way, 1] / out.rest)
        slopes[rule.terms.size + way] += min(gain - by_credit * fall, 1e9)


@lean_kernel
def score(entries: Array, sheets: Sheets, rule: Weights, records: Records, work: Work) -> None:
    """Score these entries in turn. With `records`, they must be all that follow the last."""
    for entry in entries:
        picks = range(sheets.pick_bounds[entry], sheets.pick_bounds[entry + 1])
        readings, scores = work.readings[: sheets.picks[picks.stop - 1].reading + 1], work.scores
        readings.fill(0)
        work.reading_slopes[: len(readings)].fill(0)
        for at in picks:
            _score_pick(at, sheets, rule, records, work)

        peak, total, gain = max(readings), 1e-300, 0.0
        for at in range(len(readings)):
            readings[at] = math.exp(readings[at] - peak)
        if sheets.kinds[entry] == ARRIVAL:
            gain, picked = readings[1] - readings[0], rule.extras[PICKED_SHARE]
            readings[0], readings[1] = readings[0] * (1 - picked), readings[1] * picked
        total += sum(readings)
        for at in range(len(readings)):
            _add(scores[entry], readings[at] / total, work.reading_slopes[at])
        scores[entry, PICKED_SHARE - len(EXTRAS)] = gain / max(total, 1e-6)
        work.logs[entry] = peak + math.log(total)
        for at in picks:
            work.picks[at].weight = readings[sheets.picks[at].reading] / total
        if len(records.of):
            _learn(entry, sheets, rule.extras, records, work)
