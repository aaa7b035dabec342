"""Read a history as events: a newcomer with its links, a team, or an inside edge.

Within a time stamp the order is unknown, and is not taken from the rows.
"""

import heapq
import random
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edgesat.history.replay import Replay
from edgesat.history.teams import Teams, find_teams
from edgesat.mechanisms.past import MOST_PARTNERS
from edgesat.network import EdgeArray, FloatArray, IntArray, Network
from edgesat.support.parallel import stop_if_abandoned

Mask = NDArray[np.bool_]

NEWCOMER, TEAM, INSIDE, FOUNDING, START, COARSE, UNORDERED, OVERSIZED = range(8)
USES = (
    "newcomers",
    "teams",
    "inside",
    "founding",
    "start",
    "coarse",
    "unordered",
    "oversized",
)
"""By an event's code, what became of its edges. The first three are scored as choices."""

_START_SHARE, _START_RANGE = 0.05, (10, 100)
STRAY_SHARE = 0.005
LEFT_BY_TEAMS = 0.1
"""So large a share of inside edges may be what teams that overlap, or were mostly linked, leave."""
_SWEEPS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Events:
    """A history in events, with its nodes numbered by arrival.

    Attributes
    ----------
    edges, stamps, edge_bounds : ndarray
        Each event's new edges with their own time stamps, one event after another.
    sizes : ndarray
        How many existing nodes each event chose.
    nodes : ndarray
        The number of nodes before each event, and then the number in all.
    use : ndarray
        For each event, its place in `USES`.
    paired : ndarray
        Whether an event is one edge between existing nodes.
    times : ndarray
        Each event's time stamp, or else the number of its first edge.
    labels : ndarray
        Each node's number in the network.
    clear_inside : int
        The inside edges that cannot be the rest of a newcomer's opening run.
    is_walk : bool
        Whether the edges come from a sequence. Each is then an event, in which only the second
        end is chosen: the first is wherever the sequence stood.
    """

    edges: EdgeArray
    edge_bounds: IntArray
    stamps: FloatArray
    sizes: IntArray
    nodes: IntArray
    use: IntArray
    paired: Mask
    times: FloatArray
    labels: IntArray
    teams: Teams
    clear_inside: int
    is_walk: bool

    def __len__(self) -> int:
        return len(self.use)

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    @cached_property
    def scored(self) -> Mask:
        """The events whose choices enter the likelihood."""
        return (self.use <= INSIDE) & (self.sizes > 0)

    @cached_property
    def counted(self) -> Mask:
        """The events that have a place in time."""
        return ~np.isin(self.use, (START, COARSE))

    def edges_by_use(self) -> dict[str, int]:
        counts = np.bincount(self.use, np.diff(self.edge_bounds), len(USES))
        return dict(zip(USES, counts.astype(int).tolist(), strict=True))


def read_events(network: Network, history: Replay) -> Events:
    """Split an ordered network that has at least one edge."""
    tie, bounds = history.tie_of_edge, history.bounds
    wanted = np.clip(int(_START_SHARE * network.n_edges), *_START_RANGE)
    start = int(bounds[min(np.searchsorted(bounds, wanted), len(bounds) - 1)])
    priority = priority_of(network)
    is_walk = network.sequences is not None and network.times is None
    teams = Teams(groups=[], real=False) if is_walk else find_teams(network, tie, start, priority)
    groups = teams.groups if teams.real else []
    home, clear = _home_ties(network, history, start, groups)

    own = home < tie
    home = tie if is_walk else home

    reader = _Reader(network, priority.tolist())
    by_tie = defaultdict(list)
    for group in groups:
        by_tie[home[group[0]]].append(group)
    order = np.argsort(home, kind="stable")
    cuts = np.flatnonzero(np.diff(home[order], prepend=-1, append=-1)).tolist()
    positions, homes = order.tolist(), home[order].tolist()
    for first, end in pairwise(cuts):
        stop_if_abandoned()
        reader.read_tie(positions[first:end], by_tie.get(homes[first], []), first < start)

    order = np.array(reader.positions)
    edge_bounds = np.cumsum([0, *reader.edge_counts])
    labels, rank = np.array(reader.arrivals), np.zeros(network.n_nodes, np.int32)
    rank[labels] = np.arange(len(labels))
    use, firsts = np.array(reader.uses), order[edge_bounds[:-1]]
    clear_inside = int(clear[firsts[np.isin(use, (INSIDE, COARSE))]].sum())
    if teams.real and clear_inside < LEFT_BY_TEAMS * (network.n_edges - start):
        use[use == INSIDE] = UNORDERED
    nodes = np.array([0, *reader.nodes_after])
    if is_walk:
        use[(use == NEWCOMER) & (rank[network.edges[:, 1]] >= nodes[:-1])] = FOUNDING
        use[(use == INSIDE) & own] = NEWCOMER
    stamps = np.arange(1.0, len(order) + 1) if network.times is None else network.times
    return Events(
        edges=rank[network.edges[order]],
        edge_bounds=edge_bounds,
        stamps=stamps[order],
        sizes=np.array(reader.drawn_counts),
        nodes=nodes,
        use=use,
        paired=(np.diff(nodes) == 0) & (np.diff(edge_bounds) == 1),
        times=stamps[bounds[home[firsts]]],
        labels=labels,
        teams=teams,
        clear_inside=clear_inside,
        is_walk=is_walk,
    )


def priority_of(network: Network) -> IntArray:
    """Rank the nodes as if at random, yet alike in every run and for any order of rows."""
    names = range(network.n_nodes) if network.names is None else network.names
    keys = np.array([zlib.crc32(str(name).encode(errors="replace")) for name in names], np.uint64)
    return np.argsort(np.argsort(keys * np.uint64(0x9E3779B97F4A7C15), kind="stable"))


def _home_ties(
    network: Network, history: Replay, start: int, teams: list[list[int]]
) -> tuple[IntArray, Mask]:
    """Return the tie in which each edge's event began, and which edges are clearly inside."""
    tie = history.tie_of_edge
    arrival = np.full(network.n_nodes, tie[-1])
    np.minimum.at(arrival, network.edges.ravel(), np.repeat(tie, 2))
    younger = arrival[network.edges].max(axis=1)
    latest = history.arrivals[np.maximum(np.searchsorted(history.arrivals, tie) - 1, 0)]
    counted = np.arange(len(tie)) >= start
    counted[[position for team in teams for position in team]] = False
    clear, trailing = counted & (younger < latest), counted & (younger == latest)

    home = tie.copy()
    home[history.run_edges] = np.repeat(history.run_ties, history.run_lengths)
    # Where nothing else joins existing nodes, these are opening runs that a time stamp cut.
    ends = network.edges[trailing]
    owners = np.where(arrival[ends[:, 0]] > arrival[ends[:, 1]], ends[:, 0], ends[:, 1])
    one_for_each_tie = len(np.unique(owners)) <= 2 * len(np.unique(tie[trailing]))
    if clear.sum() <= STRAY_SHARE * counted.sum() and one_for_each_tie:
        home[trailing] = younger[trailing]
    for team in teams:
        home[team] = tie[team].min()
    return home, clear


class _Reader:
    """Turns one tie after another into events."""

    def __init__(self, network: Network, priority: list[int]) -> None:
        self.edges: list[list[int]] = network.edges.tolist()
        self.priority, self.random = priority, random.Random(0)
        self.seen = [False] * network.n_nodes
        self.positions: list[int] = []
        self.edge_counts: list[int] = []
        self.drawn_counts: list[int] = []
        self.arrivals: list[int] = []
        self.nodes_after: list[int] = []
        self.uses: list[int] = []

    def read_tie(self, positions: list[int], teams: list[list[int]], is_start: bool) -> None:
        """Inside edges come first: in a tie, those of its newcomers pass for their own."""
        first_event, edges_before = len(self.uses), len(self.positions)
        if len(positions) == 1:
            self._add(positions, INSIDE if self._is_inside(positions[0]) else NEWCOMER)
        else:
            rest = self._add_inside(sorted(set(positions).difference(*teams)), INSIDE)
            if teams:
                rest = self._add_beside_teams(rest, teams)
            self._add_newcomers(rest)
        events = len(self.uses) - first_event
        if is_start or (events > 1 and len(positions) > edges_before):
            self.uses[first_event:] = [START if is_start else COARSE] * events

    def _add_beside_teams(self, rest: list[int], teams: list[list[int]]) -> list[int]:
        """Add the newcomers that came alone, then the teams, and return the edges left."""
        pairs = {position: self.edges[position] for position in rest}
        alone = {end for pair in pairs.values() if any(self.seen[x] for x in pair) for end in pair}
        early = [at for at, pair in pairs.items() if all(self.seen[x] or x in alone for x in pair)]
        self._add_newcomers(early)
        for team in sorted(teams, key=lambda team: min(map(self._shuffled, team))):
            self._add(team, TEAM)
        return self._add_inside(sorted(set(rest).difference(early)), UNORDERED)

    def _shuffled(self, position: int) -> int:
        return hash(tuple(sorted(self.priority[end] for end in self.edges[position])))

    def _is_inside(self, position: int) -> bool:
        one, other = self.edges[position]
        return self.seen[one] and self.seen[other]

    def _add_inside(self, positions: list[int], use: int) -> list[int]:
        for position in sorted(filter(self._is_inside, positions), key=self._shuffled):
            self._add([position], use)
        return [position for position in positions if not self._is_inside(position)]

    def _add_newcomers(self, positions: list[int]) -> None:
        """Peel off the newcomer with the fewest edges as the last to come, and so on."""
        own = defaultdict(set)
        for position in positions:
            for end in self.edges[position]:
                if not self.seen[end]:
                    own[end].add(position)
        queue = [(len(mine), self.priority[node], node) for node, mine in own.items()]
        heapq.heapify(queue)
        runs = {}
        while queue:
            node = heapq.heappop(queue)[2]
            if mine := own.pop(node, None):
                runs[node] = sorted(mine)
                for position in mine:
                    other = sum(self.edges[position]) - node
                    if other in own:
                        own[other].remove(position)
                        heapq.heappush(queue, (len(own[other]), self.priority[other], other))
        for node in self._any_order(runs):
            self._add(runs[node], NEWCOMER)

    def _any_order(self, runs: dict[int, list[int]]) -> list[int]:
        """Draw one of the orders in which every newcomer follows its partners, by Gibbs sweeps.

        The order of peeling would put partners just before their choosers, which mimics ageing.
        """
        place = {node: 1 - (index + 1) / (len(runs) + 1) for index, node in enumerate(runs)}
        earlier, later = defaultdict(list), defaultdict(list)
        for node, run in runs.items():
            for other in {sum(self.edges[position]) - node for position in run} & runs.keys():
                earlier[node].append(other)
                later[other].append(node)
        for _ in range(_SWEEPS if earlier else len(runs) > 1):
            for node in runs:
                low = max((place[other] for other in earlier[node]), default=0.0)
                high = min((place[other] for other in later[node]), default=1.0)
                place[node] = self.random.uniform(low, high)
        return sorted(runs, key=place.__getitem__)

    def _add(self, positions: list[int], use: int) -> None:
        members = Counter(end for position in positions for end in self.edges[position])
        drawn = [node for node in members if self.seen[node]]
        for node in sorted(members.keys() - drawn, key=self.priority.__getitem__):
            self.seen[node] = True
            self.arrivals.append(node)
        if use == NEWCOMER and not drawn:
            use = FOUNDING
        self.uses.append(OVERSIZED if len(drawn) > MOST_PARTNERS else use)
        self.positions += positions
        self.edge_counts.append(len(positions))
        self.drawn_counts.append(len(drawn))
        self.nodes_after.append(len(self.arrivals))
