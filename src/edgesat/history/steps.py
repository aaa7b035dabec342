"""A history as the steps that the law scores: its events, with any repeats between them."""

from collections import namedtuple
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from edgesat.mechanisms.past import MOST_PARTNERS
from edgesat.network import (
    EdgeArray,
    FloatArray,
    IntArray,
    Network,
    arc_keys,
    first_rows,
    pair_keys,
)

Mask = NDArray[np.bool_]
Use = IntEnum("Use", "NEWCOMERS TEAMS INSIDE FOUNDING START COARSE UNORDERED OVERSIZED REPEAT")
"""What became of a step's edges. The first three are scored as choices."""
Script = namedtuple("Script", "contacts bounds members member_bounds nodes times")
"""The arrays of `Steps` that kernels read."""

UNSEEN, SET, LIST, PAIR, ARC, STEP, ARRIVAL, PICKED = range(8)
"""What is seen of a step's choices. Nothing; a newcomer's partners, in no order or in order; two
nodes, of which either or the first chose; the next node of a walk; one node that met a newcomer,
where either or that node chose."""

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@dataclass(kw_only=True, eq=False)
class Steps:
    """Nodes are numbered by arrival. Without repeats, each step is one of the *events*."""

    contacts: EdgeArray  # One step's after another. The sender is first, or else the younger.
    stamps: FloatArray  # Of each contact.
    counts: IntArray  # The contacts in each step.
    times: FloatArray  # Each step's time stamp, or else the number of its first edge.
    use: IntArray
    event: IntArray  # The event that each step is, or that it follows.
    free: FloatArray  # At each event, the paper's chance q that an attempted inside edge succeeds.
    labels: IntArray  # Each node's number in the network.
    cliques: IntArray  # The edges in each clique that formed at once.
    has_teams: bool = False  # Whether those cliques are too many to be chance.
    clear_inside: int = 0  # Inside edges that cannot be the rest of a newcomer's opening run.
    is_walk: bool = False  # In a sequence, only the second end of each edge is chosen.
    directed: bool = False
    all_events: bool = False

    def __post_init__(self) -> None:
        self.bounds = np.append(0, np.cumsum(self.counts))
        self.owner = np.repeat(np.arange(len(self)), self.counts)
        newest = np.maximum.accumulate(self.contacts.max(axis=1))[self.bounds[1:] - 1]
        self.nodes = np.append(0, newest + 1)  # Before each step, and then in all.
        self.n_edges = int(self.counts @ (np.diff(self.event, prepend=-1) > 0))

        # A step's members are the existing nodes that it chose.
        ends, step = self.contacts.ravel().astype(np.int64), np.repeat(self.owner, 2)
        firsts = first_rows(step << 32 | ends)
        firsts = firsts[ends[firsts] < self.nodes[step[firsts]]]
        self.members, self.sizes = ends[firsts], np.bincount(step[firsts], minlength=len(self))
        self.member_bounds = np.append(0, np.cumsum(self.sizes))
        self.script = Script(*(getattr(self, name) for name in Script._fields))

        self.is_inside = (self.counts == 1) & (self.sizes == 2)
        self.kinds = self._kinds()
        self.counted = ~np.isin(self.use, (Use.START, Use.COARSE))  # Those with a place in time.
        # The others that are seen still tell of fitness.
        self.scored = (self.use <= Use.INSIDE) & (self.kinds != UNSEEN)
        self.choices = np.where(self.is_inside, 1, self.sizes) * self.scored

    def __len__(self) -> int:
        return len(self.use)

    def members_of(self, step: int) -> IntArray:
        return self.members[self.member_bounds[step] : self.member_bounds[step + 1]]

    def _kinds(self) -> IntArray:
        is_tied = np.append(False, (np.diff(self.stamps) == 0) & (np.diff(self.owner) == 0))
        in_order = (np.bincount(self.owner, is_tied) == 0) & (self.use == Use.NEWCOMERS)
        sent_by_old = self.contacts[self.bounds[:-1], 0] < self.nodes[:-1]
        alone = np.where(sent_by_old, UNSEEN if self.is_walk else PICKED, LIST)
        kinds = np.where(in_order, LIST, SET)
        kinds = np.where(self.counts > 1, kinds, alone if self.directed | self.is_walk else ARRIVAL)
        kinds[self.is_inside] = STEP if self.is_walk else ARC if self.directed else PAIR
        kinds[(self.sizes == 0) | (self.sizes > MOST_PARTNERS) | (self.use == Use.REPEAT)] = UNSEEN
        return kinds


def oriented(pairs: EdgeArray, has_senders: bool) -> EdgeArray:
    """Without senders the younger comes first, so that nothing depends on the order of ends."""
    return pairs if has_senders else -np.sort(-pairs, axis=1)


def lots(pairs: EdgeArray) -> FloatArray:
    """A number from 0 to 1 for each pair, as if at random, which stands in for the rows' order."""
    keys = arc_keys(pairs).astype(np.uint64) * SCRAMBLE
    return np.asarray((keys ^ keys >> np.uint64(29)) * SCRAMBLE / 2.0**64)


def bare(events: Steps) -> Steps:
    """The history as it can be grown: undirected edges, with their number for a clock."""
    contacts = oriented(events.contacts, events.is_walk)
    return replace(events, contacts=contacts, times=events.bounds[:-1] + 1.0, directed=False)


def with_repeats(events: Steps, network: Network, all_events: bool) -> Steps:
    """Add the repeats. They are scored with `all_events`, or as the first of their direction."""
    pairs, times = _records(events, network)
    order = np.argsort(keys := pair_keys(events.contacts))
    edge = order[np.searchsorted(keys, pair_keys(pairs), sorter=order)]
    is_first = np.isin(np.arange(len(pairs)), first_rows(arc_keys(pairs)))
    is_extra = ~is_first | (pairs[:, 0] != events.contacts[edge, 0])

    # Within a time stamp a repeat comes anywhere after its own edge.
    lot, last = lots(pairs), np.searchsorted(events.times, times, side="right") - 1
    earliest = np.maximum(np.searchsorted(events.times, times) - 1, events.owner[edge])
    after = earliest + (lot * (last + 1 - earliest)).astype(np.int64)
    after, lot = (last, 0 * lot) if network.times is None else (after, lot)
    use = np.where(events.counted[after], Use.INSIDE, Use.START)
    use = np.where(all_events | (is_first & network.directed), use, Use.REPEAT)

    order = np.lexsort((lot, times, after))
    at = after[extra := order[is_extra[order]]] + 1
    return replace(
        events,
        contacts=np.insert(events.contacts, events.bounds[at], pairs[extra], axis=0),
        stamps=np.insert(events.stamps, events.bounds[at], times[extra]),
        counts=np.insert(events.counts, at, 1),
        times=np.insert(events.times, at, times[extra]),
        use=np.insert(events.use, at, use[extra]),
        event=np.insert(events.event, at, after[extra]),
        all_events=all_events,
    )


def _records(events: Steps, network: Network) -> tuple[EdgeArray, FloatArray]:
    """The contacts and their times, or else how many edges there then were. Copies count once."""
    if network.contacts is None:
        return events.contacts, events.stamps
    rank = np.zeros(network.n_nodes, np.int32)
    rank[events.labels] = np.arange(len(events.labels))
    pairs, times = rank[network.contacts], network.contact_times
    pairs = oriented(pairs, events.directed or events.is_walk)
    if times is None:
        firsts = first_rows(pair_keys(pairs))
        return pairs, np.searchsorted(firsts, np.arange(len(pairs)), side="right").astype(float)
    order = np.lexsort((arc_keys(pairs), times))
    pairs, times = pairs[order], times[order]
    is_distinct = np.append(True, (np.diff(arc_keys(pairs)) != 0) | (np.diff(times) != 0))
    return pairs[is_distinct], times[is_distinct]
