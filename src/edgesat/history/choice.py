"""One choice of a node: its alternatives, its chance by each way to meet, and a draw.

Alternatives are sampled where there are many: uniformly, by degree, among the lately active,
among the chooser's partners and two steps away. Each is then weighed by one over its chance.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from edgesat.engine._graph import NOBODY
from edgesat.engine._primitives import draw_uniform
from edgesat.history.rule import CHOOSER, OF_NEWCOMER, PARTNER, PICKED_SHARE, Weights
from edgesat.history.steps import ARC, ARRIVAL, PAIR, PICKED, STEP
from edgesat.history.world import World, ask
from edgesat.mechanisms.law import ANYONE, BROUGHT, ITSELF
from edgesat.mechanisms.past import (
    LATEST,
    WINDOWS,
    Past,
    arc,
    degree,
    is_free,
    is_newcomer,
    logged,
    neighbour,
    spaced,
)
from edgesat.support.jit import Array, lean_kernel, part

# The parts that each source has in a sample. A window has 1, as have each kind of partner.
_EVENLY, _BY_DEGREE, _TWO_STEPS = 4, 3, 4
_GO_BETWEENS = 64
_LOOKED_AT = 24
_FEW = 4
_TRIES = 30
_whole: Any = np.int64  # A literal would have its own copy of a kernel compiled.
DRAWN_AMONG = 64
"""A draw is made among so many sampled alternatives."""


class Rows(NamedTuple):
    """Alternatives, with their terms and one over the chance that each had to be sampled."""

    nodes: Array
    terms: Array
    weights: Array


def empty_rows(count: int, columns: int) -> Rows:
    return Rows(np.empty(count, np.int64), np.empty((count, columns), np.float32), np.empty(count))


@part
def _uniform(past: Past) -> float:
    past.now.stream, value = draw_uniform(past.now.stream)
    return value


@part
def _sources(past: Past, chooser: int) -> tuple[int, int, int]:
    """The chooser's go-betweens, and the parts in a sample of partners and of all sources."""
    near = min(degree(past, chooser), _GO_BETWEENS) if chooser >= 0 else 0
    again = 2 * (near > 0 and not is_newcomer(past, chooser))
    again *= 2 if past.now.repeats else past.now.directed
    return near, again, _EVENLY + _BY_DEGREE + len(WINDOWS) + _TWO_STEPS * (near > 0) + again


@part
def _propose(past: Past, chooser: int) -> int:
    near, again, parts = _sources(past, chooser)
    source, place = int(_uniform(past) * parts), _uniform(past)
    if source < _EVENLY:
        return int(place * past.now.nodes)
    if (source := source - _EVENLY) < _BY_DEGREE:
        return int(past.ends[int(place * 2 * past.now.edges)])
    if (source := source - _BY_DEGREE) < len(WINDOWS):
        return logged(past, int(place * min(WINDOWS[source], 2 * past.now.contacts)))
    each = past.node[chooser]
    if (source := source - len(WINDOWS)) < again // 2:
        return int(each.latest[int(place * min(each.contacts, LATEST))])
    if source < again:
        return neighbour(past, chooser, int(place * each.degree))
    through = neighbour(past, chooser, each.degree - 1 - int(place * near))
    return neighbour(past, through, int(_uniform(past) * degree(past, through)))


@part
def _proposal(past: Past, chooser: int, node: int) -> float:
    """The chance that `_propose` gives `node`. It also counts their shared neighbours."""
    now, each, (near, again, parts) = past.now, past.node[node], _sources(past, chooser)
    chance = _EVENLY / now.nodes + _BY_DEGREE * each.degree / (2 * now.edges)
    for window in range(len(WINDOWS)):
        chance += each.lately[window] / min(WINDOWS[window], 2 * now.contacts)
    each.shared, is_small = 0, each.degree < _FEW * near
    for index in range(each.degree if is_small else near):
        if is_small:
            through = neighbour(past, node, index)
            is_shared = past.node[through].marked == now.marking
        else:
            through = neighbour(past, chooser, degree(past, chooser) - 1 - index)
            is_shared = arc(past, through, node) >= 0
        if is_shared:
            each.shared += 1
            chance += _TWO_STEPS / (near * degree(past, through))
    if again and arc(past, chooser, node) >= 0:
        own = past.node[chooser]
        chance += again / 2 / own.degree
        for index in range(min(own.contacts, LATEST)):
            chance += again / 2 * (own.latest[index] == node) / min(own.contacts, LATEST)
    return float(chance / parts)


@lean_kernel
def add_rows(world: World, chooser: int, count: int, node: int, rows: Rows, first: int) -> int:
    """From row `first`, describe `count` alternatives and then any `node`. Return the end.

    Where there are no more than `count`, all that are free are listed.
    With a negative count `node` stands alone, weighed as it would be among so many.
    """
    past, end = world.past, first
    is_whole = past.now.nodes <= abs(count)
    past.now.marking += 1
    for index in range(_sources(past, chooser)[0]):
        through = neighbour(past, chooser, degree(past, chooser) - 1 - index)
        past.node[through].marked = past.now.marking
    for index in range(min(count, past.now.nodes)):
        rows.nodes[end] = index if is_whole else _propose(past, chooser)
        end += is_free(past, chooser, rows.nodes[end])
    rows.nodes[end] = node
    end += node != NOBODY
    for row in range(first, end):
        chance = _proposal(past, chooser, rows.nodes[row])
        rows.weights[row] = 1 if is_whole else 1 / chance
    nodes, terms = rows.nodes[first:end], rows.terms[first:end]
    terms.fill(0)
    for law in world.laws:
        if law.measure:
            ask(world, law, law.measure, (np.int64(chooser), nodes, terms[:, law.column :]))
    return end


@part
def _list_routes(world: World, chooser: int, way: Any) -> int:
    if way.of_chooser != (chooser < 0):
        return 0
    rest = np.int64(chooser), way.index, world.routes, world.route_weights
    count = ask(world, world.laws[way.law], way.route, rest)
    for index in range(count if way.leads_to == ITSELF else 0):
        world.route_weights[index] *= is_free(world.past, chooser, world.routes[index])
    return count


@part
def _offered(past: Past, through: int, leads_to: int) -> int:
    return int(past.node[through].brought) if leads_to == BROUGHT else degree(past, through)


@part
def _leads(past: Past, through: int, node: int, leads_to: int) -> bool:
    edge = arc(past, through, node) // 2
    return edge >= 0 and (leads_to != BROUGHT or edge < past.node[through].born_by)


@lean_kernel
def way_chances(world: World, chooser: int, node: int, out: Array) -> None:
    """For each way, write the chance that it finds `node`, and that it finds anybody."""
    past = world.past
    for at in range(len(world.ways)):
        way, found, lost, total = world.ways[at], 0.0, 0.0, 0.0
        for index in range(_list_routes(world, chooser, way)):
            through, weight = world.routes[index], world.route_weights[index]
            if way.leads_to == ITSELF:
                found += weight * (through == node)
            elif through == ANYONE:
                count = min(degree(past, node), _LOOKED_AT)
                each = weight * degree(past, node) / (count * past.now.nodes)
                for place in range(count):
                    other = spaced(past, node, place, count)
                    if way.leads_to != BROUGHT or _leads(past, other, node, BROUGHT):
                        found += each / _offered(past, other, way.leads_to)
            else:
                offered = _offered(past, through, way.leads_to)
                leads = _leads(past, through, node, way.leads_to)
                count, free = min(offered, _LOOKED_AT) * (leads or offered <= _FEW), 0
                for place in range(count):
                    other = neighbour(past, through, place * offered // count)
                    free += is_free(past, chooser, other)
                found += weight / max(free * offered / count, 1) if leads else 0
                lost += weight * (free == 0 and not leads and offered <= _FEW)
            total += weight
        out[at, 0], out[at, 1] = found / (total or 1), (total - lost) / (total or 1)


@part
def _draw_among(past: Past, nodes: Array, weights: Array) -> int:
    left = _uniform(past) * sum(weights)
    for index in range(len(weights)):
        left -= weights[index]
        if left < 0:
            return int(nodes[index])
    return NOBODY


@part
def _follow(world: World, chooser: int, way: Any) -> int:
    past, count = world.past, _list_routes(world, chooser, way)
    through = _draw_among(past, world.routes, world.route_weights[:count])
    if way.leads_to == ITSELF or through == NOBODY:
        return through
    through = int(_uniform(past) * past.now.nodes) if through == ANYONE else through
    offered = _offered(past, through, way.leads_to)
    for _ in range(_TRIES if offered else 0):
        node = neighbour(past, through, int(_uniform(past) * offered))
        if is_free(past, chooser, node):
            return node
    return NOBODY


@part
def log_weight(rule: Weights, fitness: Array, rows: Rows, row: int, role: int) -> float:
    log = fitness[rows.nodes[row], min(role, PARTNER)]
    for column in range(rows.terms.shape[1]):
        log += rule.terms[role, column] * rows.terms[row, column]
    return float(log)


@lean_kernel
def weigh(past: Past, chooser: int, rule: Weights, fitness: Array, rows: Rows, end: int) -> None:
    """Multiply the rows' weights by exp(sum of terms), up to a common factor."""
    role = CHOOSER if chooser < 0 else OF_NEWCOMER if is_newcomer(past, chooser) else PARTNER
    peak, weights = -np.inf, rows.weights
    for row in range(end):
        weights[row] = math.log(weights[row]) + log_weight(rule, fitness, rows, row, role)
        peak = max(peak, weights[row])
    for row in range(end):
        weights[row] = math.exp(weights[row] - peak)


@lean_kernel
def _draw(world: World, chooser: int, rule: Weights, fitness: Array, rows: Rows) -> int:
    past, left = world.past, _uniform(world.past)
    for at in range(len(world.ways)):
        if rule.shares[at]:
            node = _follow(world, chooser, world.ways[at])
            left -= rule.shares[at] * (node != NOBODY)
            if left < 0:
                return node
    end = add_rows(world, chooser, len(rows.nodes) - 1, _whole(NOBODY), rows, _whole(0))
    weigh(past, chooser, rule, fitness, rows, end)
    return _draw_among(past, rows.nodes, rows.weights[:end])


@lean_kernel
def draw_steps(
    world: World, kind: int, rule: Weights, fitness: Array, rows: Rows, out: Array, size: int
) -> None:
    """Fill each row of `out` with `size` members, or else NOBODY. A walk's first is given."""
    past, newcomer, is_pair = world.past, world.past.now.nodes, (kind == PAIR) | (kind == ARC)
    picked_share = rule.extras[PICKED_SHARE]
    for draw in range(len(out)):
        members, found = out[draw, :size], int(kind == STEP)
        is_picked = kind == PICKED or (kind == ARRIVAL and _uniform(past) < picked_share)
        for _ in range(_TRIES + len(members)):
            if found < len(members):
                past.node[newcomer].degree = found
                chooser = NOBODY if is_picked or (is_pair and not found) else newcomer
                chooser = members[0] if found and (is_pair or kind == STEP) else chooser
                members[found] = past.pool[found] = _draw(world, chooser, rule, fitness, rows)
                found = found + 1 if members[found] != NOBODY else 0 if is_pair else found
        members[found:].fill(NOBODY)
    past.node[newcomer].degree = 0
