"""The arrays in which one network grows, and the loop that drives a kernel through them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgesat.engine._primitives import BUCKET, WORK_PER_CALL, link
from edgesat.network import EdgeArray, Network
from edgesat.support.jit import Array, kernel
from edgesat.support.parallel import Progress, stop_if_abandoned

LinkStore = Literal["none", "matrix", "table", "free_pairs"]

STATE = np.dtype(
    [
        ("nodes", np.int64),
        ("length", np.int64),  # Edge ends in use: twice the number of edges.
        ("pending", np.int64),  # Inside attempts before the next newcomer; -1 if not yet drawn.
        ("stream", np.uint64),
        ("steps", np.float64),  # Newcomers and inside attempts so far.
        ("gains", np.int64),  # The steps that were not lost.
        ("listed", np.int64),  # Entries in the kernel's own list: free pairs or tickets.
    ]
)
_SLOTS_PER_EDGE = 1.25
_HEADROOM = 1.1
# A bit matrix is the faster store until clearing it costs more than the growth itself.
_MATRIX_BYTES_ALWAYS = 1 << 19
_MATRIX_BYTES_PER_EDGE = 128
_MATRIX_BYTES_IN_CACHE = 1 << 25


def pair_count(n: int) -> int:
    return n * (n - 1) // 2


def nodes_for(edges: int) -> int:
    """The fewest nodes that have so many pairs."""
    return (math.isqrt(8 * edges - 7) + 3) // 2


def choose_link_store(n: int, edges: float) -> LinkStore:
    """Pick the faster way to look up links, among those in proportion to the edges."""
    matrix_bytes = n * n / 8
    in_cache = matrix_bytes <= min(_MATRIX_BYTES_PER_EDGE * edges, _MATRIX_BYTES_IN_CACHE)
    return "matrix" if in_cache or matrix_bytes <= max(_MATRIX_BYTES_ALWAYS, 8 * edges) else "table"


def link_bytes(n: int, edges: float, store: LinkStore) -> float:
    table = 8 * _SLOTS_PER_EDGE * _HEADROOM * edges
    return {"none": 0, "matrix": n * n / 8, "table": table, "free_pairs": 2 * n * n}[store]


@dataclass(frozen=True, kw_only=True, eq=False)
class Growth:
    """One simulated network's edges, and the share of its steps that fell on linked pairs."""

    edges: EdgeArray
    lost_share: float


def lost_share(steps: float, gains: int) -> float:
    # Skipped steps are counted by their expectation, which can fall short of the gains.
    return max(steps - gains, 0) / max(steps, 1)


class Workspace:
    """A growing network. Its arrays are enlarged whenever a kernel runs out of room.

    `spare` is the most edges that the kernel wants room for before it takes a step. `lookup` is
    the side of a bit matrix, 0 for a table, or the degrees that weigh a list of free pairs.
    """

    def __init__(
        self, start: Network, n: int, key: int, *, store: LinkStore, edges: float, spare: int
    ) -> None:
        self.n, self.store, self._spare = n, store, spare
        self.state = np.array([(start.n_nodes, 2 * start.n_edges, -1, key, 0, 0, 0)], STATE)
        self.lookup: Array = n if store == "matrix" else 0
        self.ends, edges = start.edges.ravel(), pair_count(n) if store == "free_pairs" else edges
        self._reserve(min(int(_HEADROOM * max(edges, start.n_edges)), pair_count(n)))

    def run(self, advance: Callable[..., None], progress: Progress | None, *rule: Array) -> Growth:
        """Call a kernel on these arrays, and on its `rule`, until the network is whole."""
        while True:
            advance(self.state, self.ends, self.links, self.lookup, self.n, *rule)
            nodes, length, pending, _, steps, gains, _ = self.state.item()
            if progress is not None:
                progress("growing", nodes, self.n)
            if nodes == self.n and pending <= 0:
                edges = self.ends[:length].reshape(-1, 2)
                return Growth(edges=edges, lost_share=lost_share(steps, gains))
            stop_if_abandoned()
            if length + 2 * self._spare > len(self.ends):
                self._reserve(min(3 * len(self.ends) // 4, pair_count(self.n)))

    def _reserve(self, edges: int) -> None:
        self.links = np.zeros(1, np.uint64)  # Let the old table go before the new one comes.
        length = int(self.state["length"][0])
        live, self.ends = self.ends[:length], np.empty(2 * (edges + self._spare), np.int32)
        self.ends[:length] = live
        if self.store == "free_pairs":
            self._list_free_pairs(live)
        elif self.store != "none":
            self.links = empty_links(self.lookup, len(self.ends) // 2)
            for first in range(0, length, WORK_PER_CALL):
                _link_all(self.links, self.lookup, self.ends[first:length][:WORK_PER_CALL])

    def _list_free_pairs(self, live: Array) -> None:
        nodes = int(self.state["nodes"][0])
        linked = np.tri(nodes, dtype=bool)
        linked[live[::2], live[1::2]] = linked[live[1::2], live[::2]] = True
        one, other = np.nonzero(~linked)
        self.links = np.empty(pair_count(self.n), np.uint64)
        self.links[: len(one)] = one << 32 | other
        self.state["listed"], self.lookup = len(one), np.bincount(live, minlength=self.n)


def empty_links(side: int, edges: int) -> Array:
    """A bit matrix or, where `side` is 0, a table for `edges` keys with a bucket a cache line."""
    if side:
        return np.zeros(side**2 // 64 + 1, np.uint64)
    slots = BUCKET * (int(_SLOTS_PER_EDGE * edges) // BUCKET + 1)
    padded = np.zeros(slots + BUCKET, np.uint64)
    return padded[-padded.ctypes.data // padded.itemsize % BUCKET :][:slots]


@kernel
def _link_all(links: Array, side: int, ends: Array) -> None:
    for position in range(0, len(ends), 2):
        link(links, side, ends[position], ends[position + 1])


@kernel
def count_ends(ends: Array, degrees: Array) -> None:
    for node in ends:
        degrees[np.uint32(node)] += 1
