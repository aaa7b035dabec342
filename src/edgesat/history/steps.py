"""A history as the steps that the law scores: its events, with the repeats between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgesat.history.events import NEWCOMER, Events, Mask, priority_of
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

UNSEEN, SET, LIST, PAIR, ARC, STEP, ARRIVAL, PICKED = range(8)
"""What is seen of a step's choices. Nothing; a newcomer's partners, in no order or in order; two
nodes, of which either or the first chose; the next node of a walk; one node that met a newcomer,
where either or that node chose."""

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, kw_only=True, eq=False)
class Steps:
    """Nodes are numbered by arrival, and `labels` has their numbers in the network.

    Attributes
    ----------
    contacts, bounds, members, member_bounds : ndarray
        Each step's contacts, and the existing nodes that it chose, one step after another.
    nodes : ndarray
        The number of nodes before each step, and then the number in all.
    event : ndarray
        The event that each step is, or that it follows.
    scored : ndarray
        Whether a step enters the likelihood. Others that are seen still tell of fitness.
    """

    contacts: EdgeArray
    bounds: IntArray
    members: IntArray
    member_bounds: IntArray
    nodes: IntArray
    times: FloatArray
    kinds: IntArray
    event: IntArray
    scored: Mask
    labels: IntArray
    directed: bool
    all_events: bool

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def sizes(self) -> IntArray:
        return np.diff(self.member_bounds)

    @cached_property
    def is_inside(self) -> Mask:
        return np.isin(self.kinds, (PAIR, ARC, STEP))

    @cached_property
    def choices(self) -> IntArray:
        """How many choices of a partner each step shows."""
        return np.where(self.is_inside, 1, self.sizes) * self.scored

    @cached_property
    def n_edges(self) -> int:
        return len(np.unique(pair_keys(self.contacts)))


def steps_of_events(events: Events, *, directed: bool) -> Steps:
    """A step for each event. Nothing depends on the order of rows or, without direction, ends."""
    counts, sizes = np.diff(events.edge_bounds), events.sizes
    owner = np.repeat(np.arange(len(events)), counts)
    oriented = directed or events.is_walk
    edges = events.edges if oriented else -np.sort(-events.edges, axis=1)
    is_tied = np.append(False, (np.diff(events.stamps) == 0) & (np.diff(owner) == 0))
    in_order = (np.bincount(owner, is_tied) == 0) & (events.use == NEWCOMER)
    edges = edges[np.lexsort((_scrambled(edges) * ~in_order[owner], owner))]

    first = edges[events.edge_bounds[:-1]]
    kinds = np.where(in_order, LIST, SET)
    sent_by_old = first[:, 0] < events.nodes[:-1]
    alone = np.where(sent_by_old, UNSEEN if events.is_walk else PICKED, LIST)
    kinds = np.where(counts == 1, alone if oriented else ARRIVAL, kinds)
    kinds[events.paired] = STEP if events.is_walk else ARC if directed else PAIR
    kinds[(sizes == 0) | (sizes > MOST_PARTNERS)] = UNSEEN
    ends, of_end = edges.ravel().astype(np.int64), np.repeat(owner, 2)
    firsts = first_rows(of_end << 32 | ends)
    return Steps(
        contacts=np.ascontiguousarray(edges),
        bounds=events.edge_bounds,
        members=ends[firsts[ends[firsts] < events.nodes[of_end[firsts]]]],
        member_bounds=np.append(0, np.cumsum(sizes)),
        nodes=events.nodes,
        times=events.times,
        kinds=kinds,
        event=np.arange(len(events)),
        scored=events.scored & (kinds != UNSEEN),
        labels=events.labels,
        directed=directed,
        all_events=False,
    )


def read_steps(network: Network, events: Events, *, all_events: bool) -> Steps:
    """Add the repeats. They are scored with `all_events`, or as the first of their direction."""
    base = steps_of_events(events, directed=network.directed)
    rank = np.zeros(network.n_nodes, np.int64)
    rank[events.labels] = np.arange(events.n_nodes)
    pairs, times = _records(network, rank, oriented=network.directed or events.is_walk)
    keys, own_keys = pair_keys(pairs), pair_keys(base.contacts)
    order = np.argsort(own_keys)
    edge = order[np.searchsorted(own_keys, keys, sorter=order)]
    is_first = np.zeros(len(pairs), bool)
    is_first[first_rows(arc_keys(pairs))] = True
    is_extra = ~is_first | (pairs[:, 0] != base.contacts[edge, 0])
    pairs, times, edge, is_first = (each[is_extra] for each in (pairs, times, edge, is_first))

    # Within a time stamp a repeat comes anywhere after its own edge.
    made = np.searchsorted(base.bounds, edge, side="right") - 1
    last = np.searchsorted(base.times, times, side="right") - 1
    earliest = np.maximum(np.searchsorted(base.times, times) - 1, made)
    chance = _scrambled(pairs) / 2.0**64
    after = earliest + (chance * (last + 1 - earliest)).astype(np.int64)
    after, chance = (last, 0 * chance) if network.times is None else (after, chance)
    is_seen = all_events | (is_first & network.directed)
    kind = STEP if events.is_walk else ARC if network.directed else PAIR

    event = np.append(base.event, after)
    is_repeat = np.arange(len(event)) >= len(base)
    times = np.append(base.times, times)
    order = np.lexsort((np.append(np.zeros(len(base)), chance), times, is_repeat, event))
    ones = np.ones(len(pairs), np.int64)
    contacts, bounds = _reordered(base.contacts, pairs, np.diff(base.bounds), ones, order)
    members, member_bounds = _reordered(base.members, pairs.ravel(), base.sizes, 2 * ones, order)
    return Steps(
        contacts=contacts,
        bounds=bounds,
        members=members,
        member_bounds=member_bounds,
        nodes=np.append(0, base.nodes[event[order] + 1]),
        times=times[order],
        kinds=np.append(base.kinds, np.where(is_seen, kind, UNSEEN))[order],
        event=event[order],
        scored=np.append(base.scored, is_seen & events.counted[after])[order],
        labels=base.labels,
        directed=network.directed,
        all_events=all_events,
    )


def steps_of_contacts(network: Network, *, all_events: bool) -> Steps:
    """A step for each contact, so that none depends on anything later."""
    priority = priority_of(network)
    pairs, times = _records(network, priority, oriented=network.directed)
    pairs = pairs[np.lexsort((_scrambled(pairs), times))]
    seen, debuts = np.unique(pairs, return_index=True)
    rank = np.zeros(network.n_nodes, np.int32)
    rank[seen[np.argsort(debuts)]] = np.arange(len(seen))
    pairs = rank[pairs]
    nodes = np.append(0, np.maximum.accumulate(pairs.max(axis=1)) + 1)
    is_old = pairs < nodes[:-1, None]
    by_age = [UNSEEN, LIST, PICKED, ARC] if network.directed else [UNSEEN, ARRIVAL, ARRIVAL, PAIR]
    firsts = first_rows(arc_keys(pairs))
    kinds = np.array(by_age)[is_old @ [2, 1]] * (all_events | np.isin(range(len(pairs)), firsts))
    return Steps(
        contacts=pairs,
        bounds=np.arange(len(pairs) + 1),
        members=pairs[is_old].astype(np.int64),
        member_bounds=np.append(0, np.cumsum(is_old.sum(axis=1))),
        nodes=nodes,
        times=times,
        kinds=kinds,
        event=np.arange(len(pairs)),
        scored=kinds != UNSEEN,
        labels=np.argsort(priority)[seen[np.argsort(debuts)]],
        directed=network.directed,
        all_events=all_events,
    )


def _records(network: Network, rank: IntArray, *, oriented: bool) -> tuple[EdgeArray, FloatArray]:
    """The contacts and their times, or else how many edges there then were. Copies count once."""
    has_contacts = network.contacts is not None
    pairs = rank[network.contacts if has_contacts else network.edges].astype(np.int32)
    pairs = pairs if oriented else -np.sort(-pairs, axis=1)
    times = network.contact_times if has_contacts else network.times
    if times is None:
        firsts = first_rows(pair_keys(pairs))
        return pairs, np.searchsorted(firsts, np.arange(len(pairs)), side="right").astype(float)
    order = np.lexsort((arc_keys(pairs), times))
    pairs, times = pairs[order], times[order]
    is_distinct = np.append(True, (np.diff(arc_keys(pairs)) != 0) | (np.diff(times) != 0))
    return pairs[is_distinct], times[is_distinct]


def _scrambled(pairs: EdgeArray) -> np.ndarray:
    keys = arc_keys(pairs).astype(np.uint64) * _SCRAMBLE
    return np.asarray((keys ^ keys >> np.uint64(29)) * _SCRAMBLE)


def _reordered(
    own: np.ndarray, extra: np.ndarray, sizes: IntArray, extra_sizes: IntArray, order: IntArray
) -> tuple[np.ndarray, IntArray]:
    """Join two lists of runs, and put the runs in `order`. Return them with their bounds."""
    sizes = np.append(sizes, extra_sizes)
    starts, bounds = np.cumsum(sizes) - sizes, np.append(0, np.cumsum(sizes[order]))
    source = np.repeat(starts[order] - bounds[:-1], sizes[order]) + np.arange(bounds[-1])
    return np.concatenate([own, extra])[source], bounds
