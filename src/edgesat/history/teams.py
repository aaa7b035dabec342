"""Find teams: groups whose members all became linked in one event.

With tied times a team lies within one time stamp. Otherwise its edges are consecutive.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy import special

from edgesat.network import IntArray, Network
from edgesat.support.parallel import stop_if_abandoned

LARGEST_TEAM = 60
_RECENT_EDGES = 8
_FEWEST_TEAMS = 5
_LEAST_SHARE = 0.02
_CHANCE_LEVEL = 0.001
_ROWS_MUST_GAIN = 1.1

Links = list[dict[int, int]]
"""For each node, its neighbours and the position of the edge to each."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Teams:
    """The cliques that formed at once, each as the positions of its new edges.

    Attributes
    ----------
    real : bool
        Whether they are too many to be chance, or quick closure of triangles.
    """

    groups: list[list[int]]
    real: bool


def find_teams(network: Network, tie: IntArray, start: int, priority: IntArray) -> Teams:
    """Find the teams from edge `start` on. `priority` ranks nodes where nothing else does."""
    edges = network.edges.tolist()
    links: Links = [{} for _ in range(network.n_nodes)]
    for position, (one, other) in enumerate(edges):
        links[one][other] = links[other][one] = position
    first_of_tie = np.searchsorted(tie, np.arange(tie[-1] + 2))
    bounds = first_of_tie[first_of_tie >= start].tolist()

    groups, plain = _in_ties(edges, links, bounds, priority.tolist())
    in_rows, plain_in_rows = _in_rows(edges, links, start)
    if sum(map(len, in_rows)) > _ROWS_MUST_GAIN * sum(map(len, groups)):
        groups, plain = in_rows, plain_in_rows
    if plain < _FEWEST_TEAMS or sum(map(len, groups)) < _LEAST_SHARE * (len(edges) - start):
        return Teams(groups=groups, real=False)

    # Triangles that close quickly by other means would as often take a little longer.
    positions = np.arange(len(edges))
    recent = np.minimum(first_of_tie[np.maximum(tie - 1, 0)], positions - _RECENT_EDGES).tolist()
    near_misses = 0
    for position in set(range(start, len(edges))).difference(*groups):
        one, other = (links[end] for end in edges[position])
        window = range(recent[position], position)
        near_misses += any(
            one[x] in window and other[x] in window for x in one.keys() & other.keys()
        )
    by_chance = special.bdtr(near_misses, near_misses + plain, 0.5)
    return Teams(groups=groups, real=bool(by_chance < max(_CHANCE_LEVEL, 0.04 * (not near_misses))))


def _has_new_triangle(pairs: list[list[int]]) -> bool:
    fresh = _neighbours(pairs)
    return any(fresh[one] & fresh[other] for one, other in pairs)


def _neighbours(pairs: list[list[int]]) -> dict[int, set[int]]:
    around = defaultdict(set)
    for one, other in pairs:
        around[one].add(other)
        around[other].add(one)
    return around


def _debut(neighbours: dict[int, int]) -> int:
    return next(iter(neighbours.values()))


def _in_rows(edges: list[list[int]], links: Links, start: int) -> tuple[list[list[int]], int]:
    """Return the runs of edges that complete a clique, and how many of them leave no doubt."""
    groups, plain, first = [], 0, start
    while first < len(edges):
        end = _end_of_clique(edges, links, first)
        pairs = edges[first:end]
        newcomers = {node for pair in pairs for node in pair if _debut(links[node]) >= first}
        has_triangle = len(pairs) > 2 and _has_new_triangle(pairs)
        if has_triangle or (len(pairs) > 1 and not newcomers):
            groups.append(list(range(first, end)))
            plain += has_triangle and (end == len(edges) or newcomers.isdisjoint(edges[end]))
            first = end
            continue
        # No team begins amid a newcomer's opening run.
        opening = {node for node in edges[first] if _debut(links[node]) == first}
        first += 1
        while first < len(edges) and (opening := opening.intersection(edges[first])):
            first += 1
    return groups, plain


def _end_of_clique(edges: list[list[int]], links: Links, first: int) -> int:
    """Return the end of the longest run of edges after which all its nodes are linked."""
    members, complete_at, end = list(edges[first]), first, first + 1
    horizon = first + LARGEST_TEAM**2 // 2
    for position in range(first + 1, min(horizon, len(edges))):
        for node in edges[position]:
            if node not in members:
                last = max(links[node].get(member, horizon) for member in members)
                if last >= horizon or len(members) == LARGEST_TEAM:
                    return end
                complete_at = max(complete_at, last)
                members.append(node)
        if complete_at <= position:
            end = position + 1
    return end


def _in_ties(
    edges: list[list[int]], links: Links, bounds: list[int], priority: list[int]
) -> tuple[list[list[int]], int]:
    """Cover each tie's new triangles with cliques. Count those whose newcomers did no more."""
    groups, plain = [], 0
    for first, end in pairwise(bounds):
        if end - first < 2:
            continue
        stop_if_abandoned()
        fresh = _neighbours(edges[first:end])
        left = {node: set(around) for node, around in fresh.items()}
        ranked = sorted(
            (-len(fresh[one] & fresh[other]), sorted((priority[one], priority[other])), one, other)
            for one, other in edges[first:end]
        )
        for _, _, one, other in ranked:
            if other not in left[one]:
                continue
            members = _grow_clique([one, other], left, links, end, priority)
            pairs = [[a, b] for a, b in combinations(members, 2) if b in left[a]]
            newcomers = [node for node in members if _debut(links[node]) >= first]
            apart = all(fresh[node] <= set(members) for node in newcomers or members)
            has_triangle = _has_new_triangle(pairs)
            if has_triangle or (len(pairs) > 1 and apart and not newcomers):
                groups.append([links[a][b] for a, b in pairs])
                plain += has_triangle and apart
                for a, b in pairs:
                    left[a].remove(b)
                    left[b].remove(a)
    return groups, plain


def _grow_clique(
    members: list[int], left: dict[int, set[int]], links: Links, end: int, priority: list[int]
) -> list[int]:
    """Add nodes linked to all members by edge `end`, those with most unused new links first."""
    one, other = (links[member] for member in members)
    options = {node for node in one.keys() & other.keys() if max(one[node], other[node]) < end}
    options &= left.keys()
    while options and len(members) < LARGEST_TEAM:
        new_links, _, best = max(
            (len(left[node].intersection(members)), priority[node], node) for node in options
        )
        if not new_links:
            break
        members.append(best)
        options = {node for node in options if links[best].get(node, end) < end}
    return members
