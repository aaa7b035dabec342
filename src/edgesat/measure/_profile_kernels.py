"""The profile of a network: what its nodes' surroundings are like, in bands of degree.

It is what the trained posterior reads, beside the statistics. Nodes come numbered by rising
degree, and those that tie share their bands, so that their order does not count.
"""

import math

import numpy as np

from edgesat.support.jit import Array, part

BANDS = np.array([0.0, 0.3, 0.6, 0.82, 0.94, 1.0])
TRAITS = 20
"""Numbers for each node: `_among_neighbours` and `_among_strangers` say which."""

_EDGE_BINS = 7
POOLED = TRAITS * (len(BANDS) - 1)
WIDTH = 2 * POOLED + 3 * _EDGE_BINS
"""The traits' means in each band, their mean squares, and three histograms over edges."""

# Each node costs a visit to all its neighbours' neighbours, so a larger band is sampled evenly.
_NODES_IN_A_BAND = 300


@part
def _walk_two_steps(node: int, start: Array, adjacent: Array, shared: Array, seen: Array) -> int:
    """Count each node's neighbours in common with `node`, and list those that have any."""
    reached = 0
    for position in range(start[node], start[node + 1]):
        middle = adjacent[position]
        for place in range(start[middle], start[middle + 1]):
            far = adjacent[place]
            seen[np.uint64(reached)] = far
            reached += shared[far] == 0
            shared[far] += 1
    return reached


@part
def _among_neighbours(
    own: int, others: Array, k: Array, shared: Array, chance: float, traits: Array, edges: Array
) -> int:
    """Fill the first 15 traits and the node's histograms. Returns its walks of two steps."""
    least, most, walks = k[others[0]], 0, 0
    logs = log_squares = higher = common = overlaps = overlap_squares = excess = 0.0
    best = twin = bare = inside = 0.0
    for other in others:
        degree, both = k[other], shared[other]
        shared[other], log = 0, math.log(degree)
        overlap = both / max(min(own, degree) - 1, 1)
        logs, log_squares = logs + log, log_squares + log * log
        least, most, walks = min(least, degree), max(most, degree), walks + degree - 1
        higher += (degree > own) + 0.5 * (degree == own)
        overlaps, overlap_squares = overlaps + overlap, overlap_squares + overlap * overlap
        best, twin = max(best, both), max(twin, (both + 2) / (own + degree - both))
        common, bare, inside = common + both, bare + (both == 0), inside + (both == own - 1)
        excess += math.sqrt(both) - math.sqrt(chance * (own - 1) * (degree - 1))
        edges[(both > 0) + int(overlap * (_EDGE_BINS - 2) + 1e-9)] += 1
        edges[_EDGE_BINS + min(int(math.sqrt(2.5 * both)), _EDGE_BINS - 1)] += 1
        edges[2 * _EDGE_BINS + min(int(2 * abs(log - math.log(own))), _EDGE_BINS - 1)] += 1
    traits[0], traits[1] = math.log(own), math.sqrt(common / max(own * (own - 1), 1))
    traits[2], traits[3] = logs / own, math.sqrt(max(log_squares / own - (logs / own) ** 2, 0.0))
    traits[4], traits[5] = math.log(least), math.log(most)
    traits[6], traits[7] = higher / own, math.log(1 + higher)
    traits[8], traits[9] = best / max(own - 1, 1), twin
    traits[10], traits[11] = bare / own, inside / own
    traits[12] = overlaps / own
    traits[13] = math.sqrt(max(overlap_squares / own - (overlaps / own) ** 2, 0.0))
    traits[14] = excess / own
    return int(walks)


@part
def _among_strangers(
    own: int, walks: int, seen: Array, k: Array, shared: Array, chance: float, traits: Array
) -> None:
    """Fill the last 5 traits, from the nodes that are two steps away and no nearer."""
    best = strangers = common = pairs = 0
    twin = excess = 0.0
    for far in seen:
        both, shared[far] = shared[far], 0
        if both:
            expected = chance * own * k[far]
            best, twin = max(best, both), max(twin, both / (own + k[far] - both))
            excess = max(excess, (both - expected) * abs(both - expected) / (expected + 1))
            strangers, common, pairs = strangers + 1, common + both, pairs + both * (both - 1)
    traits[15], traits[16], traits[17] = best / own, twin, math.log(1 + excess)
    traits[18] = math.log((strangers + 1) / (walks + 1))
    traits[19] = math.sqrt(pairs / max(common * (own - 1), 1))


@part
def profile_nodes(
    k: Array, start: Array, adjacent: Array, shared: Array, seen: Array, space: Array, out: Array
) -> None:
    """Add the profile to `out`. `shared` holds zeros, and `space` has room for `WIDTH` numbers."""
    n, ends = len(k), float(len(adjacent))
    chance = 0.0  # Times two degrees: the neighbours that such nodes would share by chance.
    for degree in k:
        chance += degree * (degree - 1) / ends**2
    traits, edges, totals = space, space[TRAITS:], space[2 * POOLED :]
    first = stop = 0
    due = counted = 0.0
    for node in range(n):
        if node == stop:
            first = node
            while stop < n and k[stop] == k[first]:
                stop += 1
        low, high, weight = first / n, stop / n, 1.0
        for band in range(len(BANDS) - 1):
            if BANDS[band] < high:
                weight = max(n * (BANDS[band + 1] - BANDS[band]) / _NODES_IN_A_BAND, 1.0)
        weight = max(weight, (stop - first) / (4 * _NODES_IN_A_BAND))
        due += 1 / weight
        if due < 1:
            continue
        due, counted = due - 1, counted + weight * k[node]
        reached = _walk_two_steps(node, start, adjacent, shared, seen)
        others, shared[node] = adjacent[start[node] : start[node + 1]], 0
        walks = _among_neighbours(k[node], others, k, shared, chance, traits, edges)
        _among_strangers(k[node], walks, seen[:reached], k, shared, chance, traits)
        for place in range(3 * _EDGE_BINS):
            out[2 * POOLED + place] += weight * edges[place]
            edges[place] = 0
        for band in range(len(BANDS) - 1):
            share = weight * (min(high, BANDS[band + 1]) - max(low, BANDS[band])) / (high - low)
            totals[band] += max(share, 0.0)
            for trait in range(TRAITS if share > 0 else 0):
                out[band * TRAITS + trait] += share * traits[trait]
                out[POOLED + band * TRAITS + trait] += share * traits[trait] ** 2
    for place in range(WIDTH):
        out[place] /= totals[place % POOLED // TRAITS] if place < 2 * POOLED else counted
