"""The chance of an inside edge. Either of its ends may have chosen the other."""

from dataclasses import dataclass

import numpy as np

from edgesat.history.events import Events, Mask
from edgesat.history.terms import Rule, shares
from edgesat.network import EdgeArray, FloatArray, IntArray
from edgesat.support.jit import lean_kernel
from edgesat.support.parallel import stop_if_abandoned

WIDEST_SEARCH = 20_000
"""A node with more two-step walks than this cannot copy, which keeps the time linear."""

_CLOSES, _CLOSES_NOT, _COPIES, _COPIES_NOT, _DISTINCT, _DISTINCT_NOT = range(6)
_WEDGE, _PIVOT, _BY_DEGREE = range(6, 9)
_FROM_AN_END = {
    "pair_closure": (True, _CLOSES),
    "pair_closure_even": (False, _CLOSES),
    "pair_closure_distinct": (False, _DISTINCT),
    "pair_copying": (True, _COPIES),
    "pair_copying_even": (False, _COPIES),
}
"""Whether the first end is drawn by weight, and the column that gives its partner."""
_PAIRS_PER_CALL = 1 << 11


@dataclass(frozen=True, eq=False)
class PairChances:
    """Each edge's chance by chooser, in the parts where so many ends were drawn by weight.

    `lost` is the paper's way, in which an attempt on a linked pair is lost.
    """

    lost: FloatArray
    both: FloatArray
    first: FloatArray
    second: FloatArray
    whole: FloatArray

    @property
    def logs(self) -> FloatArray:
        return np.log(self.whole)

    def hits(self) -> FloatArray:
        """The chance that each end was drawn by weight."""
        by_weight = 2 * self.lost + self.both.sum(axis=0) + self.first + self.second[::-1]
        return np.asarray(by_weight / self.whole)

    def open_draws(self) -> FloatArray:
        """The chance that the first end was drawn by weight, whatever its saturation."""
        return np.asarray((self.both + self.first).sum(axis=0) / self.whole)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Some inside edges. `slots` and `columns` hold a row for each end as the chooser.

    Where an edge `is_step` of a walk, its first end is given, and is the chooser.
    """

    events: IntArray
    slots: IntArray
    nodes: IntArray
    free_pairs: FloatArray
    is_step: Mask
    columns: FloatArray

    def select(self, used: Mask) -> "Pairs":
        kept = used[self.events]
        return Pairs(*(np.compress(kept, array, axis=-1) for array in vars(self).values()))

    def chances(
        self, rule: Rule, held: FloatArray, blocked: FloatArray, free: FloatArray
    ) -> PairChances:
        """Score the edges, given the `share`, `blocked` and `free` that `Weights` explains."""
        partner = held[::-1] / np.maximum(1 - blocked, held[::-1] + 1e-300)
        even, columns = 1 / self.nodes, self.columns
        taken, left = shares(rule, "pairs")
        retry, by_weight = rule.get("retry", 0), held
        if self.is_step.any():
            retry, by_weight = 1, np.outer([1, 0], self.is_step).astype(np.float64)
            even = by_weight

        lost = left * (1 - retry) * held[0] * held[1] / free
        both, first, second, neither = (
            left * retry * by_weight * partner,
            *np.zeros((3, *held.shape)),
        )
        for name, share in taken.items():
            if name in _FROM_AN_END:
                is_weighted, column = _FROM_AN_END[name]
                chooser = share * (by_weight if is_weighted else even)
                direct, fallen_back = (first, both) if is_weighted else (neither, second)
                direct += chooser * columns[column]
                fallen_back += chooser * columns[column + 1] * partner
            elif name == "pair_by_degree":
                first += share * held * columns[_BY_DEGREE]
            elif name == "pair_one_even":
                second += share * even * partner
            elif name == "pair_both_even":
                neither += share / 2 / self.free_pairs
            else:
                neither += share / 2 * columns[_WEDGE if name.endswith("wedge") else _PIVOT]
        whole = np.maximum((lost + both + first + second + neither).sum(axis=0), 1e-300)
        return PairChances(lost, both, first, second, whole)

    def open_links(self, name: str) -> float:
        """How many of the edges this way of choosing could have made."""
        return float(np.sum(1 - self.columns[_FROM_AN_END[name][1] + 1]) / 2)


def find_pairs(events: Events) -> Pairs:
    """Look around each inside edge, as it was about to form."""
    at = np.flatnonzero(events.paired)
    slots = events.drawn_bounds[at] + np.arange(2)[:, None]
    return _look_around(events, at, slots, events.drawn[slots])


def future_pairs(events: Events, ends: IntArray) -> Pairs:
    """Look around pairs that are still free, each a column of `ends`, which become its `slots`."""
    return _look_around(events, np.full(ends.shape[1], len(events)), ends, ends)


def _look_around(events: Events, at: IntArray, slots: IntArray, ends: IntArray) -> Pairs:
    n, made = events.n_nodes, np.append(0, events.edge_bounds[at])
    counts, walks, totals = np.zeros((6, n + 1), np.int64), np.zeros(n), np.zeros(2)
    columns, ends = np.zeros((9, 2, len(at))), np.ascontiguousarray(ends)
    for first in range(0, len(at), _PAIRS_PER_CALL):
        stop_if_abandoned()
        end = min(first + _PAIRS_PER_CALL, len(at))
        _search(
            first, end, ends, made, events.edges, *events.adjacency, counts, walks, totals, columns
        )
    nodes = events.nodes[at]
    is_step = events.is_walk & (at < len(events))
    return Pairs(at, slots, nodes, nodes * (nodes - 1) / 2 - made[1:], is_step, columns)


@lean_kernel
def _search(
    first: int, end: int, ends: IntArray, made: IntArray, edges: EdgeArray,
    starts: IntArray, neighbours: IntArray,
    counts: IntArray, walks: FloatArray, totals: FloatArray, columns: FloatArray,
) -> None:  # fmt: skip
    """Walk two steps from each end.

    `totals` holds the open wedges, and their sum if each counts 2/k² for the degree amid it.
    """
    degree, is_near, is_across = counts[0], counts[1], counts[2]
    paths, reached, open_wedges = counts[3], counts[4], counts[5]
    for at in range(first, end):
        for edge in range(made[at], made[at + 1]):
            one, other, stamp, closed = edges[edge, 0], edges[edge, 1], -edge - 1, 0
            if degree[one] and degree[other]:
                for slot in range(starts[one], starts[one] + degree[one]):
                    is_near[neighbours[slot]] = stamp
                for slot in range(starts[other], starts[other] + degree[other]):
                    amid = neighbours[slot]
                    if is_near[amid] == stamp:
                        closed += 1
                        open_wedges[amid] -= 1
                        totals[1] -= 2 / (degree[amid] * degree[amid])
            totals[0] += degree[one] + degree[other] - 3 * closed
            for side in range(2):
                amid = edges[edge, side]
                totals[1] -= 2 * open_wedges[amid] / max(degree[amid] * degree[amid], 1)
                open_wedges[amid] += degree[amid] - closed
                degree[amid] += 1
                totals[1] += 2 * open_wedges[amid] / (degree[amid] * degree[amid])

        for side in range(2):
            one, other = ends[side, at], ends[1 - side, at]
            stamp, width, n_reached = 2 * at + side + 1, 0, 0
            for slot in range(starts[other], starts[other] + degree[other]):
                is_across[neighbours[slot]] = stamp
            for slot in range(starts[one], starts[one] + degree[one]):
                is_near[neighbours[slot]] = stamp
                width += degree[neighbours[slot]]
            columns[_BY_DEGREE, side, at] = degree[other] / (2 * made[at + 1] - width - degree[one])
            searches = width <= WIDEST_SEARCH
            for slot in range(starts[one], starts[one] + degree[one]):
                anchor = neighbours[slot]
                free, step = degree[anchor] - 1, 1 / (degree[one] * degree[anchor])
                for onward in range(starts[anchor], starts[anchor] + degree[anchor] * searches):
                    node = neighbours[onward]
                    reached[n_reached] = node
                    n_reached += paths[node] == 0
                    paths[node] += 1
                    walks[node] += step
                    free -= is_near[node] == stamp
                if is_across[anchor] == stamp:
                    columns[_CLOSES, side, at] += 1 / (degree[one] * free)
                    columns[_WEDGE, side, at] += 1 / totals[0]
                    columns[_PIVOT, side, at] += 2 / (degree[anchor] * degree[anchor] * totals[1])
                columns[_CLOSES_NOT, side, at] += (free == 0) / degree[one]
            distinct, copies = 0, 0.0
            for index in range(n_reached):
                node = reached[index]
                free = degree[node] - paths[node] - (is_near[node] == stamp)
                distinct += node != one and is_near[node] != stamp
                if free > 0:
                    copies += walks[node]
                    columns[_COPIES, side, at] += (is_across[node] == stamp) * walks[node] / free
                paths[node], walks[node] = 0, 0.0
            columns[_COPIES_NOT, side, at] = 1 - copies
            columns[_DISTINCT_NOT, side, at] = distinct == 0
            if distinct and columns[_WEDGE, side, at] > 0:
                columns[_DISTINCT, side, at] = 1 / distinct
