"""The chance of the set of partners that a newcomer or a team chose.

Files seldom keep the order of one event's edges, so the chance is summed over orders, and over
the hidden anchors and template. A *step* of that sum leads from a subset of the partners to one
more. Its chance is multiplied by the number of nodes, which keeps products in range.
"""

import math

import numpy as np
from scipy import special

from edgesat.history.events import MOST_PARTNERS, Events, Mask
from edgesat.history.templates import FORMS, survey
from edgesat.history.terms import Rule, shares
from edgesat.network import FloatArray, IntArray
from edgesat.support.jit import lean_kernel, part

_ALWAYS_SUMMED, _MOST_SUMMED, _AFFORDABLE_STEPS = 4, 7, 70_000
_SHARES = ("closure", "closure_first", "closure_any", *FORMS, "copying_afresh", "even")
_SOURCE, _TARGET, _MEMBER, _TAKEN, _COUNT = range(5)
_PLAIN, _LOCAL, _BY_WEIGHT, _COPYING, _CHANCE, _DRAWN = range(6)


def _steps(size: int, summed: bool) -> list[tuple[int, int, int, int, int]]:
    """Each step's state before and after, its new member, and the members taken: bits, count."""
    if not summed:
        return [(at, at + 1, at, (1 << at) - 1, at) for at in range(size)]
    return [
        (taken, taken | 1 << member, member, taken, taken.bit_count())
        for taken in range(1 << size)
        for member in range(size)
        if not taken >> member & 1
    ]


class Partners:
    """A history's arrivals and teams.

    Attributes
    ----------
    unsummed : ndarray
        The events with too many partners to sum over. Their edges are taken in the given order.
    """

    def __init__(self, events: Events) -> None:
        self.events = events
        self.sizes = sizes = np.where(events.telling & ~events.paired, events.sizes, 0)
        small = sizes[sizes <= _MOST_SUMMED]
        costs = np.cumsum(np.bincount(small, small * 2.0 ** (small - 1), _MOST_SUMMED + 1))
        summed = max(_ALWAYS_SUMMED, int(np.sum(costs <= _AFFORDABLE_STEPS)) - 1)
        self.unsummed: Mask = sizes > summed
        blocks = [_steps(size, size <= summed) for size in range(MOST_PARTNERS + 1)]
        self.steps = np.array([step for block in blocks for step in block])
        self.step_bounds = np.cumsum([0, *map(len, blocks)])
        self.offsets = -sizes * np.log(np.maximum(events.nodes[:-1], 1))
        self.offsets -= special.gammaln(sizes + 1) * ~self.unsummed
        self.around = survey(events, sizes)

    def chances(
        self, rule: Rule, held: FloatArray, at: IntArray, logs: FloatArray, hits: FloatArray
    ) -> None:
        """Write the log chance of the events `at`, whose partners `held` such shares of weight.

        Unless `hits` is empty, fill its rows for each partner: the chance that it was drawn by
        weight, and the event's draws by weight up to it and after it, in units of all weight.
        """
        taken, around = shares(rule, "partners")[0], self.around
        states = 1 << _MOST_SUMMED
        _sum_orders(
            at, self.events.drawn_bounds, self.events.nodes, self.steps, self.step_bounds,
            around.degrees, around.linked, around.afresh,
            around.bounds, around.forms, around.beside, around.links, around.chances,
            np.array([taken.get(name, 0.0) for name in _SHARES]), float(rule.get("relay", 0)), held,
            np.empty((6, len(self.steps))), np.empty((4, states)),
            np.empty((2, states, MOST_PARTNERS)), logs, hits,
        )  # fmt: skip
        logs[at] += self.offsets[at]


@part
def _bits(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@lean_kernel
def _sum_orders(
    at: IntArray, drawn_bounds: IntArray, nodes: IntArray, steps: IntArray, step_bounds: IntArray,
    degrees: IntArray, linked: IntArray, afresh: FloatArray,
    bounds: IntArray, forms: IntArray, beside: IntArray, links: FloatArray, chances: FloatArray,
    share: FloatArray, relay: float, held: FloatArray,
    row: FloatArray, sums: FloatArray, anchors: FloatArray, logs: FloatArray, hits: FloatArray,
) -> None:  # fmt: skip
    """Sum forwards over subsets, then backwards for the part of each choice that was by weight."""
    closure, by_template = share[0] + share[1] + share[2], share[3] + share[4] + share[5] + share[6]
    copying = by_template + share[7]
    for event in at:
        base, size, n = (
            drawn_bounds[event],
            drawn_bounds[event + 1] - drawn_bounds[event],
            nodes[event],
        )
        low, high = step_bounds[size], step_bounds[size + 1]
        last, any_linked = steps[high - 1, _TARGET], 0
        for member in range(size * (closure > 0)):
            any_linked |= linked[base + member]
        for state in range((last + 1) * (any_linked > 0)):
            for anchor in range(size):
                anchors[0, state, anchor], anchors[1, state, anchor] = 0.0, 0.0

        sums[2, 0], sums[3, 0] = 1.0, n  # What is left of the weights, and of fresh templates.
        for step in range(low, high):
            source, target = steps[step, _SOURCE], steps[step, _TARGET]
            member, taken = steps[step, _MEMBER], steps[step, _TAKEN]
            sums[2, target] = sums[2, source] - held[base + member]
            sums[3, target] = sums[3, source] - afresh[base + member]
            copied = n * afresh[base + member] / sums[3, source]
            plain = n * held[base + member] / max(sums[2, source], held[base + member], 1e-300)
            local, closes = 0.0, closure * (taken > 0)
            # The anchor is the last partner found otherwise, the first partner, or any.
            for form in range(3 * (any_linked > 0)):
                if share[form] == 0:
                    continue
                mass, hit, miss = 1e-300, 0.0, 0.0
                other = (1 - copying) * plain + copying * copied
                for anchor in range(size):
                    if taken >> anchor & 1:
                        free = degrees[base + anchor] - _bits(linked[base + anchor] & taken)
                        chance = n / free if linked[base + anchor] >> member & 1 else 0.0
                        belief = anchors[form, source, anchor] if form < 2 else 1.0
                        mass, hit = mass + belief, hit + belief * chance
                        miss += belief * (free == 0)
                        if form < 2:
                            stays = form * (1 - closure * (free > 0)) * other
                            anchors[form, target, anchor] += belief * (closure * chance + stays)
                local += share[form] * hit / mass
                closes -= share[form] * miss / mass
                if taken == 0 and form < 2:
                    anchors[form, target, member] = other
                elif form == 0:
                    anchors[0, target, member] += (mass - closure * (mass - miss)) * other
            # Where closure finds nobody, copying may get its usual chance before the weights do.
            boost = 1 + relay * (closure - closes) / (1 - closure)
            local += boost * share[7] * copied
            row[_LOCAL, step] = local + share[8] * n / (n - steps[step, _COUNT])
            row[_BY_WEIGHT, step] = 1 - closes - boost * copying - share[8]
            row[_PLAIN, step], row[_COPYING, step] = plain, boost * by_template

        whole = 1e-300
        for template in range(
            bounds[event], bounds[event + 1] if by_template else bounds[event] + 1
        ):
            prior = (
                chances[template] * share[3 + forms[template]] / by_template if by_template else 1.0
            )
            if prior == 0:
                continue
            for state in range(last + 1):
                sums[0, state], sums[1, state] = 0.0, 0.0
            sums[0, 0], sums[1, last], mask = prior, 1.0, beside[template]
            for step in range(low, high):
                free = links[template] - _bits(mask & steps[step, _TAKEN])
                drawn = (row[_BY_WEIGHT, step] + row[_COPYING, step] * (free < 0.5)) * row[
                    _PLAIN, step
                ]
                chance = drawn + row[_LOCAL, step]
                if mask >> steps[step, _MEMBER] & 1:
                    chance += row[_COPYING, step] * n / free
                row[_DRAWN, step], row[_CHANCE, step] = drawn, chance
                sums[0, steps[step, _TARGET]] += sums[0, steps[step, _SOURCE]] * chance
            whole += sums[0, last]
            for back in range((high - low) * (hits.shape[1] > 0)):
                step = high - 1 - back
                source, onward = steps[step, _SOURCE], sums[1, steps[step, _TARGET]]
                sums[1, source] += row[_CHANCE, step] * onward
                drawn = sums[0, source] * row[_DRAWN, step] * onward
                hits[0, base + steps[step, _MEMBER]] += drawn
                drawn /= max(sums[2, source], held[base + steps[step, _MEMBER]], 1e-300)
                for member in range(size):
                    hits[1 + (steps[step, _TAKEN] >> member & 1), base + member] += drawn
        logs[event] = math.log(whole)
        for slot in range(base, base + size * (hits.shape[1] > 0)):
            for kind in range(3):
                hits[kind, slot] /= whole
