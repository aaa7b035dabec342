"""Find teams: groups whose members all became linked in one event.

With tied times a team lies within one time stamp. Otherwise its edges are consecutive.
"""

from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np
from scipy import special

from edgesat.network import IntArray, Network
from edgesat.support.parallel import while_awaited

_LARGEST_TEAM = 60
_RECENT_EDGES = 8
_FEWEST_TEAMS, _LEAST_SHARE = 5, 0.02
_CHANCE_LEVEL = 0.001
_ROWS_MUST_GAIN = 1.1

Groups = list[list[int]]
Links = list[dict[int, int]]
"""For each node, its neighbours and the position of the edge to each."""


def find_teams(
    network: Network, tie: IntArray, start: int, priority: list[int]
) -> tuple[Groups, bool]:
    """The cliques that formed at once from edge `start` on, each as the positions of its new edges.

    Also say whether they are too many to be chance. `priority` ranks nodes where nothing else does.
    """
    edges, links = network.edges.tolist(), [dict[int, int]() for _ in range(network.n_nodes)]
    for position, (one, other) in enumerate(edges):
        links[one][other] = links[other][one] = position
    first_of_tie = np.searchsorted(tie, np.arange(tie[-1] + 2))
    groups, plain = _in_ties(edges, links, first_of_tie[first_of_tie >= start].tolist(), priority)
    in_rows, plain_in_rows = _in_rows(edges, links, start)
    if sum(map(len, in_rows)) > _ROWS_MUST_GAIN * sum(map(len, groups)):
        groups, plain = in_rows, plain_in_rows
    if plain < _FEWEST_TEAMS or sum(map(len, groups)) < _LEAST_SHARE * (len(edges) - start):
        return groups, False

    # Triangles that close quickly by other means would as often take a little longer.
    near_misses, first_of_last_tie = 0, first_of_tie[np.maximum(tie - 1, 0)].tolist()
    for position in set(range(start, len(edges))).difference(*groups):
        one, other = (links[end] for end in edges[position])
        lately = range(min(first_of_last_tie[position], position - _RECENT_EDGES), position)
        near_misses += any(one[x] in lately and other[x] in lately for x in one.keys() & other)
    by_chance = special.bdtr(near_misses, near_misses + plain, 0.5)
    return groups, bool(by_chance < max(_CHANCE_LEVEL, 0.04 * (not near_misses)))


def _neighbours(pairs: Groups) -> dict[int, set[int]]:
    around = defaultdict(set)
    for one, other in pairs:
        around[one].add(other)
        around[other].add(one)
    return around


def _novelty(pairs: Groups, links: Links, first: int) -> tuple[bool, set[int]]:
    """Whether these edges hold a whole triangle, and those of their nodes that are newcomers."""
    around = _neighbours(pairs)
    newcomers = {node for node in around if next(iter(links[node].values())) >= first}
    return any(around[one] & around[other] for one, other in pairs), newcomers


def _in_rows(edges: Groups, links: Links, first: int) -> tuple[Groups, int]:
    """Return the runs of edges that complete a clique, and how many of them leave no doubt."""
    groups, plain = [], 0
    while first < len(edges):
        end = _end_of_clique(edges, links, first)
        has_triangle, newcomers = _novelty(edges[first:end], links, first)
        if has_triangle or (end > first + 1 and not newcomers):
            groups.append(list(range(first, end)))
            plain += has_triangle and (end == len(edges) or newcomers.isdisjoint(edges[end]))
            first = end
            continue
        # No team begins amid a newcomer's opening run.
        opening, first = newcomers.intersection(edges[first]), first + 1
        while first < len(edges) and (opening := opening.intersection(edges[first])):
            first += 1
    return groups, plain


def _end_of_clique(edges: Groups, links: Links, first: int) -> int:
    """Return the end of the longest run of edges after which all its nodes are linked."""
    members, complete_at, end = set(edges[first]), first, first + 1
    horizon = first + _LARGEST_TEAM**2 // 2
    for position in range(first + 1, min(horizon, len(edges))):
        for node in set(edges[position]) - members:
            complete_at = max(complete_at, *(links[node].get(each, horizon) for each in members))
            if complete_at >= horizon or len(members) == _LARGEST_TEAM:
                return end
            members.add(node)
        end = position + 1 if complete_at <= position else end
    return end


def _in_ties(edges: Groups, links: Links, ties: list[int], rank: list[int]) -> tuple[Groups, int]:
    """Cover each tie's new triangles with cliques. Count those whose newcomers did no more."""
    groups, plain = [], 0
    for first, end in while_awaited(span for span in pairwise(ties) if span[1] - span[0] > 1):
        fresh, left = _neighbours(edges[first:end]), _neighbours(edges[first:end])
        ranked = sorted(
            (-len(fresh[one] & fresh[other]), sorted((rank[one], rank[other])), one, other)
            for one, other in edges[first:end]
        )
        for members in ([one, other] for _, _, one, other in ranked if other in left[one]):
            # Add nodes that are by now linked to all members, those with most unused links first.
            options = links[members[0]].keys() & links[members[1]].keys() & left.keys()
            while len(members) < _LARGEST_TEAM:
                options = {x for x in options if all(links[x].get(y, end) < end for y in members)}
                gains = ((len(left[x].intersection(members)), rank[x], x) for x in options)
                if not (best := max(gains, default=(0, 0, 0)))[0]:
                    break
                members.append(best[2])
            pairs = [[a, b] for a, b in combinations(members, 2) if b in left[a]]
            has_triangle, newcomers = _novelty(pairs, links, first)
            apart = all(fresh[node] <= set(members) for node in newcomers or members)
            if has_triangle or (len(pairs) > 1 and apart and not newcomers):
                groups.append([links[a][b] for a, b in pairs])
                plain += has_triangle and apart
                for node in members:
                    left[node].difference_update(members)
    return groups, plain
