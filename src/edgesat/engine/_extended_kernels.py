"""The extended model's kernel: attachment in proportion to fitness times degree**a.

Draws take constant time. A node holds its weight, rounded up to whole units, as tickets
in one array. A uniform ticket is accepted with the node's weight over its tickets' worth.
Weights only grow, so tickets are only appended; too many are dealt again in larger units.
"""

import math

import numpy as np

from edgesat.engine._primitives import (
    WORK_PER_CALL,
    as_fraction,
    attempt_scale,
    draw_attempts,
    draw_gamma,
    draw_normal,
    draw_uniform,
    draw_word,
    high_product,
    link,
)
from edgesat.support.jit import Array, Word, lean_kernel, part

NODE = np.dtype(
    [
        ("fitness", np.float64),  # In tickets for each unit of degree**a.
        ("weight", np.float64),  # In tickets.
        ("tickets", np.int32),
        ("degree", np.int32),
        ("chosen_by", np.int32),  # The last newcomer to pick it.
        ("brings", np.int32),
    ]
)
_RULE = ("p", "m", "m_spread", "a", "fitness_spread", "attempts_after")
RULE = np.dtype([(name, np.float64) for name in _RULE])
TICKETS_PER_NODE = 24
# After a deal a node has this many tickets on average, so that most draws are accepted.
_DEALT_PER_NODE = 6


@part
def _begin(now: Array, ends: Array, rule: Array, table: Array, powers: Array) -> None:
    """Give each node its fitness, and the number of edges that it will bring."""
    for node in range(len(table)):
        entry, normal = table[node], 0.0
        if rule.fitness_spread > 0:
            now.stream, normal = draw_normal(now.stream)
        now.stream, factor = draw_gamma(now.stream, rule.m_spread)
        now.stream, uniform = draw_uniform(now.stream)
        entry.fitness = math.exp(rule.fitness_spread * normal)
        entry.brings = 1 + int(min((rule.m - 1) * factor + uniform, node - 1))
        entry.degree, entry.chosen_by, entry.tickets = 0, 0, 0
        powers[node] = node if rule.a == 1 else float(node) ** rule.a
    for position in range(now.length):
        table[ends[position]].degree += 1


@part
def _draw_node(stream: Word, tickets: Array, listed: int, table: Array) -> tuple[Word, Word]:
    while True:
        stream, word = draw_word(stream)
        node = tickets[high_product(word, np.uint64(listed))]
        # The product's low half is uniform too, and independent of the ticket.
        if as_fraction(word * np.uint64(listed)) * table[node].tickets < table[node].weight:
            return stream, node


@part
def _deal(tickets: Array, table: Array, nodes: int, powers: Array) -> int:
    total = 0.0
    for node in range(nodes):
        total += table[node].fitness * powers[table[node].degree]
    rescale = _DEALT_PER_NODE * nodes / total
    for node in range(len(table)):
        table[node].fitness *= rescale
    listed = 0
    for node in range(nodes):
        entry = table[node]
        entry.weight = entry.fitness * powers[entry.degree]
        entry.tickets = math.ceil(entry.weight)
        for _ in range(entry.tickets):
            tickets[listed] = node
            listed += 1
    return listed


@part
def _gain(node: Word, by: int, tickets: Array, listed: int, table: Array, powers: Array) -> int:
    """Raise a node's degree. A result past the end of `tickets` calls for a new deal."""
    entry = table[node]
    entry.degree += by
    entry.weight = entry.fitness * powers[np.uint32(entry.degree)]
    if entry.weight > entry.tickets:
        if listed + entry.weight - entry.tickets >= len(tickets):
            return len(tickets) + 1
        while entry.weight > entry.tickets:
            tickets[np.uint64(listed)] = node
            entry.tickets += 1
            listed += 1
    return listed


@part
def _scan_for_target(table: Array, newcomer: int, uniform: float) -> int:
    """Draw among the nodes not yet chosen, for when the chosen hold nearly all the weight."""
    total = 0.0
    for node in range(newcomer):
        if table[node].chosen_by != newcomer:
            total += table[node].weight
    remaining, target = uniform * total, 0
    for node in range(newcomer):
        if table[node].chosen_by != newcomer:
            remaining, target = remaining - table[node].weight, node
            if remaining < 0:
                break
    return target


@part
def _grow(now: Array, ends: Array, links: Array, side: int, rule: Array, space: Array) -> None:
    table, tickets, powers = space
    nodes, length, pending, stream = now.nodes, now.length, now.pending, now.stream
    listed, scale, steps, gains, work = now.listed, attempt_scale(rule.p), 0, 0, 0
    while nodes < len(table) and work < WORK_PER_CALL:
        if length + 2 * table[nodes].brings > len(ends):
            break
        if listed > TICKETS_PER_NODE * nodes:
            listed = _deal(tickets, table, nodes, powers)
        if pending < 0 and nodes > rule.attempts_after:
            stream, pending = draw_attempts(stream, scale)
        if pending > 0 and length == nodes * (nodes - 1):  # A complete graph loses them all.
            now.steps += pending
            pending = 0
        steps, work = steps + 1, work + 1
        if pending > 0:
            pending -= 1
            stream, one = _draw_node(stream, tickets, listed, table)
            stream, other = _draw_node(stream, tickets, listed, table)
            if link(links, side, one, other):
                ends[np.uint64(length)], ends[np.uint64(length + 1)] = one, other
                length, gains = length + 2, gains + 1
                listed = _gain(one, 1, tickets, listed, table, powers)
                listed = _gain(other, 1, tickets, listed, table, powers)
            continue

        before = length
        for _ in range(table[nodes].brings):
            stream, target = _draw_node(stream, tickets, listed, table)
            repeats = 0
            while table[target].chosen_by == nodes:
                repeats += 1
                if 4 * repeats > nodes:
                    stream, uniform = draw_uniform(stream)
                    target = np.uint32(_scan_for_target(table, nodes, uniform))
                else:
                    stream, target = _draw_node(stream, tickets, listed, table)
            table[target].chosen_by = nodes
            ends[length], ends[length + 1] = nodes, target
            length, work = length + 2, work + 1 + repeats
        # Weights change only now: targets are drawn by degree as it stood before the arrival.
        for position in range(before + 1, length, 2):
            if rule.p < 1.0:
                link(links, side, ends[position], nodes)
            listed = _gain(np.uint32(ends[position]), 1, tickets, listed, table, powers)
        listed = _gain(np.uint32(nodes), table[nodes].brings, tickets, listed, table, powers)
        nodes, pending, gains = nodes + 1, -1, gains + 1
    now.steps += steps
    now.gains += gains
    now.nodes, now.length, now.pending, now.stream = nodes, length, pending, stream
    now.listed = listed


@lean_kernel
def grow_extended(
    states: Array, ends: Array, links: Array, side: int, n: int, rules: Array, space: Array
) -> None:
    """Grow a network for each rule, one after another in `ends`, until room or work runs out."""
    table, tickets, powers = space
    for row in range(len(rules)):
        now = states[row]
        if now.nodes == 0:  # It has no start, and so begins with one edge.
            if len(ends) < 2:
                return
            for index in range(len(links) if rules[row].p < 1 else 0):
                links[index] = 0
            ends[0], ends[1], now.nodes, now.length = 1, 0, 2, 2
            link(links, side, ends[0], ends[1])
        if not now.listed:
            _begin(now, ends, rules[row], table, powers)
            now.listed = _deal(tickets, table, now.nodes, powers)
        _grow(now, ends, links, side, rules[row], space)
        if now.nodes < n:
            return
        ends = ends[now.length :]
