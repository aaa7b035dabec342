"""Cut recordings to one length, since a longer one makes a larger and denser network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgesat.errors import InputError, ParameterError
from edgesat.groups.units import Unit
from edgesat.keywords import spell
from edgesat.network import EdgeArray, Network, pair_keys

Clock = Literal["transitions", "contacts", "edges", "nodes"]
Length = int | Literal["whole"] | None

SHORT_SHARE = 1 / 5
"""A unit below this share of its group's median length is left out, not imposed on all."""


@dataclass(frozen=True, kw_only=True)
class LengthControl:
    """How the units were made comparable.

    Attributes
    ----------
    clock : {"transitions", "contacts", "edges", "nodes"} or None
        What a length counts. None where the data record none.
    length : int or None
        What each unit was cut to. None where they are whole.
    share_used : float
        Of all steps recorded.
    left_out : tuple of str
        The units that are too short.
    """

    clock: Clock | None = None
    length: int | None = None
    share_used: float = 1.0
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    """A unit as compared: its `length` before any cut and, for sequences, the `steps` kept."""

    unit: Unit
    length: int | None = None
    steps: EdgeArray | None = None


def equalise(units: Sequence[Unit], length: Length) -> tuple[list[Recording], LengthControl]:
    """Keep the same first stretch of every unit: `length`, or else that of the shortest.

    Any other stretch would differ between long and short recordings if behaviour drifts.
    """
    networks = [unit.data for unit in units if isinstance(unit.data, Network) and unit.data.ordered]
    if len(networks) < len(units):
        if isinstance(length, int):
            raise ParameterError(f"{spell('length')} needs sequences or time stamps in every unit")
        return [Recording(unit=unit) for unit in units], LengthControl()
    clock, records = _records(networks)
    # For each unit, the rows of its record that it takes to reach a length of 1, 2, ...
    reach = [np.flatnonzero(rows[:, 0] != rows[:, 1]) + 1 for rows in records]
    if length is None and all(len(r) == n.n_edges for r, n in zip(records, networks, strict=True)):
        by_nodes = [_rows_to_each_node(rows) for rows in records]
        if clock != "transitions" and _rows_kept(by_nodes) > _rows_kept(reach):
            clock, reach = "nodes", by_nodes
    lengths = np.array([len(rows) for rows in reach])
    kept = _long_enough(units, lengths, length, clock)
    common = None if length == "whole" else length or int(lengths[kept].min())

    recordings, used = [], 0
    for index in np.flatnonzero(kept):
        rows = records[index] if common is None else records[index][: reach[index][common - 1]]
        used += len(rows)
        recordings.append(
            Recording(
                unit=replace(units[index], data=_network_of(rows, networks[index])),
                length=int(lengths[index]),
                steps=rows if clock == "transitions" else None,
            )
        )
    return recordings, LengthControl(
        clock=clock,
        length=common,
        share_used=used / sum(map(len, records)),
        left_out=tuple(units[index].title for index in np.flatnonzero(~kept)),
    )


def _records(networks: list[Network]) -> tuple[Clock, list[EdgeArray]]:
    """The fullest record of steps that every unit has."""
    bouts = [network.sequences for network in networks if network.sequences is not None]
    if len(bouts) == len(networks):
        return "transitions", list(map(_steps, bouts))
    contacts = [network.contacts for network in networks if network.contacts is not None]
    if len(contacts) == len(networks):
        return "contacts", contacts
    return "edges", [network.edges for network in networks]


def _steps(bouts: Sequence[EdgeArray]) -> EdgeArray:
    symbols = np.concatenate(bouts)
    joints = np.cumsum([len(bout) for bout in bouts])[:-1] - 1
    return np.delete(np.column_stack([symbols[:-1], symbols[1:]]), joints, axis=0)


def _rows_to_each_node(edges: EdgeArray) -> np.ndarray:
    """The edges up to the end of each newcomer's opening run, where its growth would stop."""
    nodes, firsts = np.unique(edges, return_index=True)
    order = np.argsort(firsts)
    nodes, arrivals = nodes[order], firsts[order] // 2
    newest = nodes[np.searchsorted(arrivals, np.arange(len(edges)), side="right") - 1]
    breaks = np.flatnonzero((edges != newest[:, np.newaxis]).all(axis=1))
    stops = np.union1d(np.append(breaks, len(edges)), arrivals)
    return np.asarray(stops[np.searchsorted(stops, arrivals, side="right")])


def _rows_kept(reach: list[np.ndarray]) -> int:
    shortest = min(map(len, reach))
    return sum(int(rows[shortest - 1]) for rows in reach)


def _long_enough(
    units: Sequence[Unit], lengths: np.ndarray, length: Length, clock: Clock
) -> np.ndarray:
    groups, kept = np.array([unit.group for unit in units]), np.ones(len(units), bool)
    for group in dict.fromkeys(groups.tolist()) if length != "whole" else ():
        own = lengths[groups == group]
        kept[groups == group] = own >= (length or SHORT_SHARE * np.median(own))
        if not kept[groups == group].any():
            raise InputError(
                f"no unit of {group} reaches {spell('length', length)}: "
                f"its longest has {own.max():,} {clock}"
            )
    return kept


def _network_of(rows: EdgeArray, whole: Network) -> Network:
    """Keep the numbers of the whole network's nodes; those not yet seen are isolated."""
    rows = rows[rows[:, 0] != rows[:, 1]]
    firsts = np.sort(np.unique(pair_keys(rows), return_index=True)[1])
    return Network.trusted(
        n_nodes=whole.n_nodes,
        edges=np.ascontiguousarray(rows[firsts], dtype=np.int32),
        names=whole.names,
        two_mode=whole.two_mode,
        origin=whole.origin,
    )
