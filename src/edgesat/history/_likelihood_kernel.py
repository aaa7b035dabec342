"""The log chance of each entry of a table, and its slope in every weight of the rule.

Slopes are laid out as `Weights` are: the terms for each role, the shares, and the extras.
"""

import math
from typing import NamedTuple

import numpy as np

from edgesat.history.choice import Rows
from edgesat.history.rule import APART, CHOOSER, EXTRAS, PARTNER, PICKED_SHARE, SHAPE, Weights
from edgesat.history.steps import ARRIVAL
from edgesat.history.table import Sheets
from edgesat.mechanisms.fitness import expect
from edgesat.support.jit import Array, lean_kernel, part

MOST_SHARED, LARGEST_LOG = 0.999, 300.0
_OF_A_RECORD = "hits exposure fitness by_hits by_exposure by_variance by_shape"
RECORD = np.dtype([(name, np.float64) for name in _OF_A_RECORD.split()])
SLOT = np.dtype("i8, i8, i8, i8, i8, f8, f8, f8, ?")
SLOT.names = "first", "end", "role", "held", "earlier", "total", "free", "use", "is_sampled"


class Records(NamedTuple):
    """For each node as chooser and as partner, what its past says of its fitness."""

    of: Array
    log_fitness: Array
    slopes: Array  # Of the exposure.
    credit: Array  # The hits credited to the weights so far, and all picks.
    stands_for: float  # The steps for each entry.
    passed_bounds: Array
    passed_nodes: Array
    passed_chose: Array


class Results(NamedTuple):
    logs: Array
    scores: Array
    pick_chances: Array
    pick_weights: Array  # The chance of each pick's reading, given the entry.


class Scratch(NamedTuple):
    row_weights: Array
    slots: Array
    sums: Array  # For each slot, of weight times slope.
    readings: Array  # Their log chances, and then their chances given the entry.
    reading_slopes: Array
    mean: Array
    by_weights: Array  # For each pick, the chance that the weights made it, before and after.


@part
def _add_slopes(
    into: Array, factor: float, rows: Rows, row: int, role: int, records: Records, apart: bool
) -> None:
    """Add `factor` times the slopes of a row's log weight."""
    terms = rows.terms[row]
    own = into[role * len(terms) :]
    for column in range(len(terms)):
        own[column] += factor * terms[column]
    if len(records.of):
        node, side, extras = rows.nodes[row], min(role, PARTNER), len(into) - len(EXTRAS)
        record, slopes = records.of[node, side], records.slopes[node, side * apart]
        through, other = factor * record.by_exposure, records.of[node, 1 - side]
        for index in range(len(into) if through else 0):
            into[index] += through * slopes[index]
        into[extras + side] += factor * record.by_variance
        into[extras + SHAPE] += factor * record.by_shape
        into[extras + APART] -= factor * (
            record.by_hits * other.hits + record.by_exposure * other.exposure
        )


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
def _learn(
    entry: int,
    sheets: Sheets,
    rows: Rows,
    rule: Weights,
    records: Records,
    out: Results,
    work: Scratch,
) -> None:
    """Credit the entry's members with hits, and expose its alternatives."""
    first, end, apart = sheets.pick_bounds[entry], sheets.pick_bounds[entry + 1], rule.extras[APART]
    width, slots = rows.terms.shape[1], 0
    for pick in range(first, end):
        plan, weight = sheets.plans[sheets.plan[entry] + pick - first], out.pick_weights[pick]
        hit, slots = weight * work.by_weights[pick - first, 1], slots + plan.opens
        records.of[rows.nodes[sheets.pick_rows[pick]], min(plan.role, PARTNER)].hits += hit
        work.slots[plan.slot].use += weight * work.by_weights[pick - first, 0]
        records.credit[0], records.credit[1] = records.credit[0] + hit, records.credit[1] + weight
    for at in range(slots):
        slot, sums = work.slots[at], work.sums[at]
        side = min(slot.role, PARTNER)
        for row in range(slot.first, slot.end if slot.use * slot.total > 0 else 0):
            node, terms = rows.nodes[row], rows.terms[row]
            # In a sample, a row's share is unbiased where the pick's row stands in for its own.
            weight = work.row_weights[row] * (sheets.row_members[row] & slot.earlier == 0)
            total = max(slot.free - weight * slot.is_sampled, weight)
            gain = records.stands_for * slot.use * weight / (total * records.of[node, side].fitness)
            records.of[node, side].exposure += gain
            for copy in range(1 + (apart > 0)):
                slopes = records.slopes[node, copy]
                factor = (
                    gain
                    * (1 + weight * slot.is_sampled / total)
                    * (1 if copy == side else 1 - apart)
                )
                scaled, own = factor / slot.total, slopes[slot.role * width :]
                for index in range(len(sums)):
                    slopes[index] -= scaled * sums[index]
                for column in range(width):
                    own[column] += factor * terms[column]
    credit, passed = records.credit[0] / records.credit[1], records.passed_bounds[entry]
    for at in range(passed, records.passed_bounds[entry + 1]):
        node, chose = records.passed_nodes[at], records.passed_chose[at]
        records.of[node, CHOOSER].hits += credit * chose
        records.of[node, PARTNER].hits += credit * (1 - chose)
    seen = rows.nodes[work.slots[0].first : sheets.pick_rows[end - 1] + 1]
    for nodes in seen, records.passed_nodes[passed : records.passed_bounds[entry + 1]]:
        for node in nodes:
            _renew(records, rule.extras, node)


@part
def _sum_readings(
    count: int, is_arrival: bool, picked: float, scores: Array, work: Scratch
) -> float:
    """Write the entry's scores, leave each reading's chance given it, and return its log chance."""
    readings, peak, total = work.readings, -np.inf, 1e-300
    for at in range(count):
        peak = max(peak, readings[at])
    for at in range(count):
        readings[at] = math.exp(readings[at] - peak)
    gain = readings[1] - readings[0] if is_arrival else 0.0
    if is_arrival:
        readings[0], readings[1] = readings[0] * (1 - picked), readings[1] * picked
    for at in range(count):
        total += readings[at]
    for at in range(count):
        readings[at] /= total
        for index in range(len(scores)):
            scores[index] += readings[at] * work.reading_slopes[at, index]
    scores[len(scores) - len(EXTRAS) + PICKED_SHARE] = gain / max(total, 1e-6)
    return float(peak + math.log(total))


@lean_kernel
def score(
    entries: Array,
    sheets: Sheets,
    rows: Rows,
    ways: Array,
    rule: Weights,
    records: Records,
    out: Results,
    work: Scratch,
) -> None:
    """Score these entries in turn. With `records`, they must be all that follow the last."""
    width, size, apart = rows.terms.shape[1], len(work.mean), rule.extras[APART] > 0
    for entry in entries:
        first, end, reading = sheets.pick_bounds[entry], sheets.pick_bounds[entry + 1], -1
        for pick in range(first, end):
            plan, last = sheets.plans[sheets.plan[entry] + pick - first], sheets.pick_rows[pick]
            slot, sums, role = work.slots[plan.slot], work.sums[plan.slot], plan.role
            begin = sheets.pick_rows[pick - 1] + 1 if pick else 0
            if plan.opens:
                slot.first, slot.end, slot.role = begin, last, role
                slot.total, slot.use, slot.held = 0, 0, 0
                for index in range(size):
                    sums[index] = 0
            for row in range(begin, last + 1):
                log = records.log_fitness[rows.nodes[row], min(role, PARTNER)]
                for column in range(width):
                    log += rule.terms[role, column] * rows.terms[row, column]
                weight = rows.weights[row] * math.exp(max(min(log, LARGEST_LOG), -LARGEST_LOG))
                work.row_weights[row] = weight
                if row < last:
                    slot.total, slot.held = slot.total + weight, slot.held | sheets.row_members[row]
                    _add_slopes(sums, weight, rows, row, role, records, apart)

            # Where all nodes are listed the pick's own row stands for its other, and has no scale.
            own, scale, mean = work.row_weights[last], sheets.pick_scales[pick], work.mean
            barred, total = plan.earlier | (scale == 0) << plan.member, slot.total
            for index in range(size):
                mean[index] = sums[index]
            if barred & slot.held:
                total = 0.0
                for index in range(size):
                    mean[index] = 0
                for row in range(slot.first, slot.end):
                    if not barred & sheets.row_members[row]:
                        total += work.row_weights[row]
                        _add_slopes(mean, work.row_weights[row], rows, row, role, records, apart)
            if plan.opens:
                slot.earlier, slot.free, slot.is_sampled = plan.earlier, total + own, scale > 0
            by_terms = own / (total + own) * (scale if scale else 1.0)

            taken = by_ways = 0.0
            for way in range(len(rule.shares)):
                by_ways += rule.shares[way] * ways[pick, way, 0]
                taken += rule.shares[way] * ways[pick, way, 1]
            excess = max(taken / MOST_SHARED, 1.0)
            rest = 1 - taken / excess
            chance = rest * by_terms + by_ways / excess + 1e-300
            credit = rest * by_terms / chance
            out.pick_chances[pick] = chance
            work.by_weights[pick - first, 0], work.by_weights[pick - first, 1] = rest, credit

            slopes = work.reading_slopes[plan.reading]
            if plan.reading != reading:
                reading, work.readings[plan.reading] = plan.reading, 0
                for index in range(size):
                    slopes[index] = 0
            # A sample understates the chance by the weights, which would favour the ways: on the
            # whole, and more so for a row that weighs much. Take both back, to first order.
            heavy, loss = own / (total + own) * (scale > 0), sheets.sampling_loss * (scale > 0)
            over, mixed = heavy - sheets.even_share * (scale > 0), credit * (1 - credit)
            work.readings[reading] += math.log(chance) - mixed * over - loss * (1 - credit) ** 2
            by_credit = 2 * loss * (1 - credit) - (1 - 2 * credit) * over
            factor = (credit + mixed * (by_credit - heavy)) / (total + own)
            _add_slopes(slopes, factor * total, rows, last, role, records, apart)
            for index in range(size):
                slopes[index] -= factor * mean[index]
            displaced = by_ways / taken if excess > 1 else by_terms
            for way in range(len(rule.shares)):
                gain = (ways[pick, way, 0] - ways[pick, way, 1] * displaced) / (excess * chance)
                fall = credit * (gain + (excess == 1) * ways[pick, way, 1] / rest)
                slopes[3 * width + way] += min(gain - by_credit * fall, 1e9)

        is_arrival, picked = sheets.kinds[entry] == ARRIVAL, rule.extras[PICKED_SHARE]
        out.logs[entry] = _sum_readings(reading + 1, is_arrival, picked, out.scores[entry], work)
        for pick in range(first, end):
            plan = sheets.plans[sheets.plan[entry] + pick - first]
            out.pick_weights[pick] = work.readings[plan.reading]
        if len(records.of):
            _learn(entry, sheets, rows, rule, records, out, work)
