"""Cut recordings to one length, since a longer one makes a larger and denser network.

Each keeps its first stretch, as behaviour may drift. The length must not depend on a unit's group:
a recording that is cut loses its ending, and permutations allow for that only if it is blind.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgesat.errors import InputError, ParameterError
from edgesat.groups.units import Unit
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, first_rows, pair_keys
from edgesat.support.keywords import spell

Clock = Literal["transitions", "contacts", "edges", "nodes", "counts"]
Length = int | Literal["whole"] | None

_SHORT_SHARE = 1 / 5  # Of its group's median: a unit below that is left out, not imposed on all.
_STILL_RUNNING = 1 / 4  # Sequences are followed while this share of every group goes on.
_MOST_COUNTS = 10**9  # NumPy draws from no larger urn.


@dataclass(frozen=True)
class LengthControl:
    """How the units were made comparable."""

    clock: Clock | None = None  # What a length counts. None where the data record none.
    # What each unit was cut to, for its network. None where they are whole.
    length: int | None = None
    longest: int | None = None  # How far acts and transitions were followed, if that is further.
    share_used: float = 1.0  # Of all steps recorded.
    left_out: tuple[str, ...] = ()  # The units that are too short.


def equalise(units: list[Unit], length: Length, seed: int = 0) -> tuple[list[Unit], LengthControl]:
    """Cut every unit to `length`, or else to that of the shortest."""
    networks = [unit.data for unit in units if isinstance(unit.data, Network)]
    rng, counts = np.random.default_rng(seed), list[IntArray]()
    if len(networks) == len(units) and all(network.ordered for network in networks):
        clock, records = _records(networks, rng)
        # For each unit, the rows of its record that it takes to reach a length of 1, 2, ...
        reach = [np.flatnonzero(rows[:, 0] != rows[:, 1]) + 1 for rows in records]
        no_repeats = all(len(r) == n.n_edges for r, n in zip(records, networks, strict=True))
        if length is None and no_repeats and clock != "transitions":
            by_nodes = [_rows_to_each_node(rows) for rows in records]
            if _rows_kept(by_nodes) > _rows_kept(reach):
                clock, reach = "nodes", by_nodes
        lengths, total = np.array(list(map(len, reach))), sum(map(len, records))
    elif len(networks) == len(units) and (counts := _counts(networks)):
        clock, lengths = "counts", np.array([each.sum() for each in counts])
        total = int(lengths.sum())
    elif isinstance(length, int):
        raise ParameterError(f"{spell('length')} needs sequences, times or counts in every unit")
    else:
        return units, LengthControl()

    kept, common, later = _choose_lengths(units, lengths, length, clock)
    cut, used = [], 0
    for index in np.flatnonzero(kept).tolist():
        own, whole, steps = int(lengths[index]), networks[index], None
        if counts:  # They have no first stretch, so they are thinned at random.
            drawn = rng.multivariate_hypergeometric(counts[index], common or own)
            rows, used = whole.edges[drawn > 0], used + int(drawn.sum())
        else:
            rows = records[index][: common and reach[index][common - 1]]
            steps = records[index][: reach[index][min(later, own) - 1]] if later else rows
            used += len(steps)
        cut.append(replace(units[index], data=_network_of(rows, whole), length=own, steps=steps))
    left_out = tuple(units[index].title for index in np.flatnonzero(~kept).tolist())
    return cut, LengthControl(clock, common, later, used / total, left_out)


def _counts(networks: list[Network]) -> list[IntArray]:
    """The weights, if all are whole numbers that could count how often an edge was seen."""
    weights = [network.weights for network in networks if network.weights is not None]
    if len(weights) < len(networks) or max(each.sum() for each in weights) >= _MOST_COUNTS:
        return []
    pooled = np.concatenate(weights)
    if pooled.min() < 1 or (pooled % 1).any() or pooled.min() == pooled.max():
        return []
    # A file that lists each pair both ways doubles every count.
    return [each.astype(np.int64) // np.gcd.reduce(pooled.astype(np.int64)) for each in weights]


def _records(networks: list[Network], rng: np.random.Generator) -> tuple[Clock, list[EdgeArray]]:
    """The fullest record of steps that every unit has."""
    bouts = [network.sequences for network in networks if network.sequences is not None]
    if len(bouts) == len(networks):
        steps = ([np.column_stack([bout[:-1], bout[1:]]) for bout in own] for own in bouts)
        return "transitions", list(map(np.vstack, steps))
    contacts = [(n, n.contacts, n.contact_times) for n in networks if n.contacts is not None]
    if len(contacts) == len(networks):
        return "contacts", [_ties_shuffled(*each, rng) for each in contacts]
    return "edges", [_ties_shuffled(n, n.edges, n.times, rng) for n in networks]


def _ties_shuffled(
    network: Network, rows: EdgeArray, times: FloatArray | None, rng: np.random.Generator
) -> EdgeArray:
    """A cut within a time stamp must keep a random part of it, whatever the order of the file."""
    if times is None or np.all(np.diff(times)):
        return rows
    ranks = np.argsort(np.argsort(np.array(network.names or range(network.n_nodes)), kind="stable"))
    by_name = rows[np.lexsort((pair_keys(ranks[rows]), times))]
    return by_name[np.lexsort((rng.random(len(rows)), times))]


def _rows_to_each_node(edges: EdgeArray) -> np.ndarray:
    """The edges up to the end of each newcomer's opening run, where its growth would stop."""
    firsts = first_rows(edges.ravel().astype(np.int64))
    nodes, arrivals = edges.ravel()[firsts], firsts // 2
    newest = nodes[np.searchsorted(arrivals, np.arange(len(edges)), side="right") - 1]
    breaks = np.flatnonzero((edges != newest[:, np.newaxis]).all(axis=1))
    stops = np.union1d(np.append(breaks, len(edges)), arrivals)
    return np.asarray(stops[np.searchsorted(stops, arrivals, side="right")])


def _rows_kept(reach: list[np.ndarray]) -> int:
    shortest = min(map(len, reach))
    return sum(int(rows[shortest - 1]) for rows in reach)


def _choose_lengths(
    units: Sequence[Unit], lengths: IntArray, length: Length, clock: Clock
) -> tuple[np.ndarray, int | None, int | None]:
    """Mark the units that are long enough, and give the `length` and `longest` of the control."""
    groups, kept, ends = np.array([unit.group for unit in units]), np.ones(len(units), bool), []
    if length == "whole":
        return kept, None, None
    for group in dict.fromkeys(groups.tolist()):
        own = lengths[groups == group]
        kept[groups == group] = is_long = own >= (length or _SHORT_SHARE * np.median(own))
        if not is_long.any():
            longest = f"its longest has {own.max():,} {clock}"
            raise InputError(f"no unit of {group} reaches {spell('length', length)}: {longest}")
        ends.append(int(np.quantile(own[is_long], 1 - _STILL_RUNNING, method="lower")))
    common = length or int(lengths[kept].min())
    goes_on = clock == "transitions" and length is None and min(ends) > common
    return kept, common, min(ends) if goes_on else None


def _network_of(rows: EdgeArray, whole: Network) -> Network:
    """Keep the numbers of the whole network's nodes; those not yet seen are isolated."""
    rows = rows[rows[:, 0] != rows[:, 1]]
    edges = np.ascontiguousarray(rows[first_rows(pair_keys(rows))], dtype=np.int32)
    kept = {name: getattr(whole, name) for name in ("names", "attributes", "two_mode", "origin")}
    return Network.trusted(n_nodes=whole.n_nodes, edges=edges, **kept)
