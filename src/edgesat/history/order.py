"""Whether an order of edges shows growth, or could come from a network that was always there."""

from datetime import UTC, datetime, timedelta

import numpy as np

from edgesat.history.events import priority_of
from edgesat.history.steps import Steps
from edgesat.network import EdgeArray, Network, pair_keys

_FEWEST_LISTED, _LISTED_SHARE = 50, 0.9
_DRIED_UP = 0.15
"""Arrivals have dried up if the later half of the edges brings under this share of the nodes."""
_FEW_INSIDE = 0.05
_BEYOND_DISCOVERY = 1.3
_DAY = 86_400
_EPOCH_RANGE = (3e8, 4.2e9)


def is_listed(network: Network) -> bool:
    """Whether the edges come node by node, as a crawl or a sorted file gives them.

    A newcomer's run of edges is its first. In a listing the run is a node's last, or its only one
    as a sender, and most of these nodes have been seen before.
    """
    edges = network.edges
    if len(edges) < _FEWEST_LISTED or network.sequences is not None:
        return False
    opening, closing = _share_in_first_runs(edges), _share_in_first_runs(edges[::-1])
    runs = np.count_nonzero(np.diff(edges[:, 0], prepend=-1))
    is_by_sender = 2 * runs < len(edges) and len(np.unique(edges[:, 0])) > 0.98 * runs
    has_ties = network.times is not None and 2 * len(np.unique(network.times)) < len(edges)
    return bool(
        (closing > _LISTED_SHARE and 1 - opening > max(3 * (1 - closing), 1 - _LISTED_SHARE))
        or (is_by_sender and opening < 0.6 and not has_ties)
    )


def _share_in_first_runs(edges: EdgeArray) -> float:
    order = np.argsort(edges.ravel(), kind="stable")
    rows, opens = order // 2, np.diff(edges.ravel()[order], prepend=-1) != 0
    first = np.maximum.accumulate(np.arange(len(rows)) * opens)
    return len(np.unique(rows[rows - rows[first] == np.arange(len(rows)) - first])) / len(edges)


def shuffled(network: Network) -> Network:
    """The same edges, in an order that depends only on the nodes' names."""
    order = np.argsort(pair_keys(priority_of(network)[network.edges]))
    edges = network.edges[np.random.default_rng(0).permutation(order)]
    return Network.trusted(n_nodes=network.n_nodes, edges=edges, names=network.names, ordered=True)


def shows_growth(events: Steps) -> bool:
    """Whether nodes arrive more steadily than the same edges, shuffled, would bring them to view.

    In any shuffled order, the chance that a node is new is the share of those seen so far that
    were seen just once (Good and Turing). A run of events counts as one sight.
    """
    if events.is_walk or events.is_inside.sum() < _FEW_INSIDE * events.n_edges:
        return not events.is_walk
    half = int(np.searchsorted(events.bounds, events.n_edges // 2))
    arrived = events.nodes[-1] - events.nodes[half]
    keys = np.unique(events.contacts.astype(np.int64) << 32 | events.owner[:, None])
    keys = keys[np.diff(keys, prepend=-2) > 1]
    is_first = np.diff(keys >> 32, prepend=-1) != 0
    change = is_first * 1.0 - np.append(False, is_first[:-1] & ~is_first[1:])
    sights, once = (np.bincount(keys & 0xFFFFFFFF, each, len(events)) for each in (None, change))
    expected = sights[half:] @ (np.cumsum(once) / np.cumsum(sights))[half - 1 : -1]
    is_beyond = arrived > _BEYOND_DISCOVERY * expected + 2 * np.sqrt(expected)
    return bool(is_beyond and arrived > _DRIED_UP * events.nodes[-1])


def date_of(time: float, network: Network) -> str | None:
    """Write a time in UTC, if the stamps are whole days, or recent in seconds or parts of one."""
    if (times := network.times) is None:
        return None
    zero = network.time_zero
    for per_second in (1, 1e3, 1e6, 1e9):
        low, high = (times[[0, -1]] + zero) / per_second
        are_days = per_second == 1 and not np.any((times + zero) % _DAY) and max(-low, high) < 6e10
        if are_days or _EPOCH_RANGE[0] < low <= high < _EPOCH_RANGE[1]:
            seconds = min((time + zero) / per_second, 2.5e11)
            moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
            return moment.isoformat(" ")[: 10 if are_days or high - low > 90 * _DAY else 16]
    return None
