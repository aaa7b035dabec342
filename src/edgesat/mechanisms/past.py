"""All that has happened so far in a history, as terms and ways to meet may read it.

Nodes are numbered by arrival. A newcomer that is still choosing has the number `now.nodes`,
and its neighbours are the partners that it has picked so far.
"""

from typing import Any, NamedTuple

import numpy as np

from edgesat.engine._primitives import draw_word
from edgesat.support.jit import Array, part

WINDOWS = (16, 128, 1024, 8192)
"""A node's activity is counted among so many of the latest contacts' ends."""
LATEST = 8
MOST_PARTNERS = 40
_LOGGED = 2 * WINDOWS[-1]

# fmt: off
NOW = np.dtype([
    ("nodes", np.int64), ("edges", np.int64), ("contacts", np.int64), ("steps", np.int64),
    ("time", np.float64),
    ("tick", np.float64),  # The time in which nothing much happens.
    ("horizon", np.float64),  # The nodes at the end of the fitted history.
    ("copied", np.float64), ("closed", np.float64), ("power", np.float64),  # As presumed.
    ("stream", np.uint64), ("marking", np.int64), ("pool_used", np.int64),
    ("directed", np.bool_), ("repeats", np.bool_),
    ("is_new", np.bool_),  # Whether the latest contact made an edge.
], align=True)
NODE = np.dtype([
    ("start", np.int64),  # Of its neighbours in the pool.
    ("last", np.int64), ("last_time", np.float64),  # Of its latest contact.
    ("marked", np.int64),
    ("degree", np.int32), ("room", np.int32), ("contacts", np.int32),
    ("brought", np.int32), ("born_by", np.int32),  # Its own edges, and all edges, on arrival.
    ("shared", np.int32),  # Of a candidate: its neighbours among the chooser's latest.
    ("lately", np.int32, len(WINDOWS)), ("latest", np.int32, LATEST),
], align=True)
# fmt: on


class Past(NamedTuple):
    now: Any
    node: Array
    pool: Array
    ends: Array  # Of the edges.
    log: Array  # The ends of the latest contacts, in a ring.
    links: Array  # A hash table of pairs: the key, then four times the edge plus a bit each way.


def empty_past(nodes: int, edges: int) -> Past:
    now = np.zeros(1, NOW)[0]
    now["pool_used"] = MOST_PARTNERS
    return Past(
        now=now,
        node=np.zeros(nodes + 1, NODE),
        pool=np.zeros(8 * edges + 4 * nodes + MOST_PARTNERS, np.int32),
        ends=np.zeros(2 * edges, np.int32),
        log=np.zeros(_LOGGED, np.int32),
        links=np.zeros((2 << edges.bit_length(), 2), np.int64),
    )


@part
def degree(past: Past, node: int) -> int:
    return int(past.node[node].degree)


@part
def neighbour(past: Past, node: int, index: int) -> int:
    """In order of linking."""
    return int(past.pool[past.node[node].start + index])


@part
def spaced(past: Past, node: int, index: int, count: int) -> int:
    """One of `count` neighbours that are evenly spaced among all, so that hubs cost no more."""
    return neighbour(past, node, (2 * index + 1) * degree(past, node) // (2 * count))


@part
def logged(past: Past, back: int) -> int:
    """A contact's end, counted back from 0. Receivers are at even places, and senders at odd."""
    return int(past.log[(2 * past.now.contacts - 1 - back) & (_LOGGED - 1)])


@part
def _slot(past: Past, one: int, other: int) -> tuple[int, int]:
    key, mask = (min(one, other) << 32) + max(one, other), len(past.links) - 1
    slot = int(np.int64(draw_word(np.uint64(key))[1])) & mask
    while past.links[slot, 0] != key and past.links[slot, 0] != 0:
        slot = (slot + 1) & mask
    return slot, key


@part
def arc(past: Past, one: int, other: int) -> int:
    """Twice the number of their edge, plus 1 if `one` is the younger. Negative without one."""
    slot, key = _slot(past, one, other)
    return int(past.links[slot, 1] >> 2) * 2 + (one > other) if past.links[slot, 0] == key else -1


@part
def is_newcomer(past: Past, node: int) -> bool:
    return bool(node >= past.now.nodes)


@part
def is_free(past: Past, chooser: int, node: int) -> bool:
    if is_newcomer(past, chooser):
        picked = False
        for index in range(degree(past, chooser)):
            picked |= neighbour(past, chooser, index) == node
        return not picked
    if chooser < 0 or chooser == node or past.now.repeats:
        return chooser != node
    return not past.links[_slot(past, chooser, node)[0], 1] & (1 + (chooser > node))


@part
def add_contact(past: Past, sender: int, receiver: int) -> None:
    now, (slot, key) = past.now, _slot(past, sender, receiver)
    now.is_new = past.links[slot, 0] == 0
    if now.is_new:
        past.links[slot, 0], past.links[slot, 1] = key, 4 * now.edges
        past.ends[2 * now.edges], past.ends[2 * now.edges + 1] = sender, receiver
        now.edges += 1
    past.links[slot, 1] |= 1 + (sender > receiver) if now.directed else 3
    for side in range(2):
        node, other = (receiver, sender) if side else (sender, receiver)
        each, place = past.node[node], 2 * now.contacts + side
        if now.is_new:
            if each.degree == each.room:
                for index in range(each.degree):
                    past.pool[now.pool_used + index] = past.pool[each.start + index]
                each.start, each.room = now.pool_used, max(2 * each.room, 4)
                now.pool_used += each.room
            past.pool[each.start + each.degree] = other
            each.degree += 1
        each.latest[each.contacts % LATEST], each.contacts = other, each.contacts + 1
        each.last, each.last_time = now.contacts + 1, now.time
        past.log[place & (_LOGGED - 1)] = node
        for window in range(len(WINDOWS)):
            each.lately[window] += 1
            if place >= WINDOWS[window]:
                past.node[past.log[(place - WINDOWS[window]) & (_LOGGED - 1)]].lately[window] -= 1
    now.contacts += 1
