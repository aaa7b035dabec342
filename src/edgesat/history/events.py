"""Read a history as events: a newcomer with its links, a team, or an inside edge.

Within a time stamp the order is unknown, and is not taken from the rows.
"""

import heapq
import random
import zlib
from collections import defaultdict
from itertools import groupby

import numpy as np

from edgesat.history.replay import Replay
from edgesat.history.steps import SCRAMBLE, Mask, Steps, Use, lots, oriented
from edgesat.history.teams import Groups, find_teams
from edgesat.mechanisms.past import MOST_PARTNERS
from edgesat.network import IntArray, Network
from edgesat.support.parallel import stop_if_abandoned

_START_SHARE, _START_RANGE = 0.05, (10, 100)
STRAY_SHARE = 0.005
LEFT_BY_TEAMS = 0.1
"""So large a share of inside edges may be what teams that overlap, or were mostly linked, leave."""
_SORTED = 0.6
"""Partners that come by age four times in five were sorted, which hides the order of choice."""
_SWEEPS = 12


def read_events(network: Network, *, blind: bool = False) -> Steps:
    """Split an ordered network that has an edge. If `blind`, no event depends on later edges."""
    history, priority = Replay(network), priority_of(network).tolist()
    tie, bounds = history.tie_of_edge, history.bounds
    wanted = np.clip(int(_START_SHARE * network.n_edges), *_START_RANGE)
    start = int(bounds[min(np.searchsorted(bounds, wanted), len(bounds) - 1)])
    is_walk = network.sequences is not None and network.times is None
    cliques, real = ([], False) if is_walk or blind else find_teams(network, tie, start, priority)
    home, clear = _home_ties(network, history, start, teams := cliques if real else [])
    is_own, home = home < tie, tie if is_walk or blind else home

    reader, teams_by_tie = _Reader(network, priority), defaultdict(list)
    for team in teams:
        teams_by_tie[home[team[0]]].append(team)
    for at, positions in groupby(np.argsort(home, kind="stable").tolist(), home.__getitem__):
        stop_if_abandoned()
        reader.read_tie([*positions], teams_by_tie.get(at, []), len(reader.positions) < start)

    order, counts, use = map(np.array, (reader.positions, reader.counts, reader.uses))
    before, rank = np.cumsum(counts) - counts, np.zeros(network.n_nodes, np.int32)
    rank[reader.arrivals] = np.arange(len(reader.arrivals))
    edges = oriented(rank[network.edges[order]], network.directed or is_walk)
    clear_inside = int(clear[order[before]] @ np.isin(use, (Use.INSIDE, Use.COARSE)).astype(int))
    if real and clear_inside < LEFT_BY_TEAMS * (network.n_edges - start):
        use[use == Use.INSIDE] = Use.UNORDERED
    if is_walk:
        use[(use == Use.NEWCOMERS) & (edges[:, 1] > edges[:, 0])] = Use.FOUNDING
        use[(use == Use.INSIDE) & is_own] = Use.NEWCOMERS
    stamps = np.arange(1.0, len(order) + 1) if network.times is None else network.times
    first, arriving = np.repeat(before, counts), np.repeat(use == Use.NEWCOMERS, counts)
    rises = np.sign(np.diff(edges.min(axis=1)))[(np.diff(first) == 0) & arriving[1:]]
    is_sorted = abs(rises.sum()) > _SORTED * len(rises) and not blind
    own = stamps[np.where(arriving & is_sorted, order[first], order)]
    shuffle = np.lexsort((lots(edges), own, first))
    return Steps(
        contacts=edges[shuffle],
        stamps=own[shuffle],
        counts=counts,
        times=stamps[bounds[home[order[before]]]],
        use=use,
        event=np.arange(len(use)),
        free=np.maximum(np.interp(before, bounds, history.free), 1e-3),
        labels=np.array(reader.arrivals),
        cliques=np.array([*map(len, cliques)], int),
        has_teams=real,
        clear_inside=clear_inside,
        is_walk=is_walk,
        directed=network.directed,
    )


def priority_of(network: Network) -> IntArray:
    """Rank the nodes as if at random, yet alike in every run and for any order of rows."""
    names = names_of(network, np.arange(network.n_nodes))
    keys = np.array([zlib.crc32(name.encode(errors="replace")) for name in names], np.uint64)
    return np.argsort(np.argsort(keys * SCRAMBLE, kind="stable"))


def names_of(network: Network, nodes: IntArray) -> list[str]:
    return [str(node if network.names is None else network.names[node]) for node in nodes.tolist()]


def _home_ties(
    network: Network, history: Replay, start: int, teams: Groups
) -> tuple[IntArray, Mask]:
    """Return the tie in which each edge's event began, and which edges are clearly inside."""
    tie, arrival = history.tie_of_edge, history.arrival
    younger = arrival[network.edges].max(axis=1)
    latest = history.arrivals[np.maximum(np.searchsorted(history.arrivals, tie) - 1, 0)]
    counted = np.arange(len(tie)) >= start
    counted[[position for team in teams for position in team]] = False
    clear, trailing = counted & (younger < latest), counted & (younger == latest)

    home = tie.copy()
    home[history.run_edges] = np.repeat(history.run_ties, history.run_lengths)
    # Where nothing else joins existing nodes, these are opening runs that a time stamp cut.
    one, other = network.edges[trailing].T
    owners = np.where(arrival[one] > arrival[other], one, other)
    one_for_each_tie = len(np.unique(owners)) <= 2 * len(np.unique(tie[trailing]))
    if clear.sum() <= STRAY_SHARE * counted.sum() and one_for_each_tie:
        home[trailing] = younger[trailing]
    for team in teams:
        home[team] = tie[team].min()
    return home, clear


class _Reader:
    """Turns one tie after another into events, each with the `positions` of its edges."""

    def __init__(self, network: Network, priority: list[int]) -> None:
        self.edges: Groups = network.edges.tolist()
        self.priority, self.random, self.seen = priority, random.Random(0), set[int]()
        self.positions, self.counts, self.uses, self.arrivals = (list[int]() for _ in range(4))

    def read_tie(self, positions: list[int], teams: Groups, is_start: bool) -> None:
        """Inside edges come first: in a tie, those of its newcomers pass for their own."""
        first_event, edges_before = len(self.uses), len(self.positions)
        rest = self._add_inside(sorted(set(positions).difference(*teams)), Use.INSIDE)
        if teams:  # Newcomers that link to existing nodes by other edges came before the teams.
            pairs = [self.edges[position] for position in rest]
            alone = {end for pair in pairs if not self.seen.isdisjoint(pair) for end in pair}
            early = [at for at in rest if set(self.edges[at]) - alone <= self.seen]
            self._add_newcomers(early)
            for team in sorted(teams, key=lambda team: min(map(self._shuffled, team))):
                self._add(team, Use.TEAMS)
            rest = self._add_inside(sorted(set(rest).difference(early)), Use.UNORDERED)
        self._add_newcomers(rest)
        events = len(self.uses) - first_event
        if is_start or (events > 1 and len(positions) > edges_before):
            self.uses[first_event:] = [Use.START if is_start else Use.COARSE] * events

    def _shuffled(self, position: int) -> int:
        return hash(tuple(sorted(self.priority[end] for end in self.edges[position])))

    def _add_inside(self, positions: list[int], use: int) -> list[int]:
        """Add the edges between existing nodes, and return the others."""
        inside = {at for at in positions if self.seen.issuperset(self.edges[at])}
        for position in sorted(inside, key=self._shuffled):
            self._add([position], use)
        return [position for position in positions if position not in inside]

    def _add_newcomers(self, positions: list[int]) -> None:
        """Peel off the newcomer with the fewest edges as the last to come, and so on."""
        own, runs = defaultdict(dict), {}  # type: ignore[var-annotated]
        for position in positions:
            for end in set(self.edges[position]) - self.seen:
                own[end][sum(self.edges[position]) - end] = position
        queue = sorted((len(mine), self.priority[node], node) for node, mine in own.items())
        while queue:
            if mine := own.pop(node := heapq.heappop(queue)[2], None):
                runs[node] = mine
                for other in filter(own.__contains__, mine):
                    del own[other][node]
                    heapq.heappush(queue, (len(own[other]), self.priority[other], other))
        for node in self._any_order(runs):
            self._add([*runs[node].values()], Use.NEWCOMERS)

    def _any_order(self, runs: dict[int, dict[int, int]]) -> list[int]:
        """Draw one of the orders in which every newcomer follows its partners, by Gibbs sweeps.

        The order of peeling would put partners just before their choosers, which mimics ageing.
        """
        place = {node: 1 - (index + 1) / (len(runs) + 1) for index, node in enumerate(runs)}
        later = defaultdict(list)
        for node, partners in runs.items():
            for other in filter(runs.__contains__, partners):
                later[other].append(node)
        for _ in range(_SWEEPS if later else len(runs) > 1):
            for node, partners in runs.items():
                low = max(place.get(other, 0.0) for other in partners)
                high = min((place[other] for other in later[node]), default=1.0)
                place[node] = self.random.uniform(low, high)
        return sorted(runs, key=place.__getitem__)

    def _add(self, positions: list[int], use: int) -> None:
        members = {end for position in positions for end in self.edges[position]}
        self.arrivals += sorted(members - self.seen, key=self.priority.__getitem__)
        chosen = len(members & self.seen)
        use = Use.FOUNDING if use == Use.NEWCOMERS and not chosen else use
        self.uses.append(Use.OVERSIZED if chosen > MOST_PARTNERS else use)
        self.counts.append(len(positions))
        self.positions += positions
        self.seen |= members
