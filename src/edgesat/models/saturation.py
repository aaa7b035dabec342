"""The paper's model, and its limit without inside edges."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgesat.engine import _saturation_kernels as kernels
from edgesat.engine._crowded_kernels import grow_saturated
from edgesat.engine._primitives import WORK_PER_CALL
from edgesat.engine.model import NEWCOMER, FromStart, Keys, complete_graph, parameter
from edgesat.engine.workspace import Growth, LinkStore, lost_share, pair_count
from edgesat.models.family import Family
from edgesat.network import FloatArray, Network
from edgesat.support.parallel import Progress

# With more attempts a newcomer than this many times n, listing the free pairs is faster.
_CROWDED_ATTEMPTS = 16
_MOST_LINKS_TO_SCAN = 24
MOST_NODES_IN_BATCH = 2048
"""Up to this size, calls from Python cost as much as the growth, and a bit matrix is small."""

_KERNELS = {
    "none": kernels.grow_without_inside_edges,
    "matrix": kernels.grow_with_matrix,
    "table": kernels.grow_with_table,
    "free_pairs": grow_saturated,
}


def rough_inside_edges(n: int, p: float) -> float:
    """Guess the number of inside edges, from a curve through simulated odds of losing a step."""
    attempts = min((1 - p) / p, 1e30)
    edges: float = n * attempts / (1 + 0.8 * attempts**0.54 * n**-0.22)
    return edges


@dataclass(frozen=True, kw_only=True)
class Saturation(FromStart):
    """Preferential attachment with edge saturation (Lorimer, Gomez and Stoop, 2015).

    With probability `p` a newcomer links to `m` distinct nodes, drawn in proportion to
    degree. Otherwise two nodes are drawn in the same way, and are linked if they differ
    and are not linked yet. If not, the step is lost.

    Parameters
    ----------
    p : float
        In (0, 1]. Text such as ``"1/24"`` is accepted.
    m : int
        At least 1.
    start : Network, optional
        Connected, with at least `m` nodes. By default the complete graph on m + 1 nodes.
    """

    p: float = field(metadata=NEWCOMER)
    m: int = parameter("the edges that a newcomer brings", least=1, whole=True)

    @property
    def _founders(self) -> int:
        return self.m + 1

    def fewest_edges(self, n: int) -> int:
        """The edge count at `n` nodes if no inside edge forms."""
        return self._start_edges + self.m * (n - self.fewest_nodes)

    def expected_edges(self, n: int) -> float:
        return min(self.fewest_edges(n) + rough_inside_edges(n, self.p), pair_count(n))

    def expected_work(self, n: int) -> float:
        return n * (self.m + min(1 / self.p, _CROWDED_ATTEMPTS * n))

    def link_store(self, n: int) -> LinkStore:
        if self.p == 1 and self.m <= _MOST_LINKS_TO_SCAN:
            return "none"
        return "free_pairs" if self.p * _CROWDED_ATTEMPTS * n < 1 else super().link_store(n)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        work = self._workspace(n, key, spare=kernels.LOOKAHEAD + self.m + 1)
        return work.run(_KERNELS[work.store], progress, self.m, self.p)

    def simulate_degrees(self, n: int, keys: Keys) -> tuple[NDArray[np.int32], FloatArray]:
        is_brief = n <= MOST_NODES_IN_BATCH and self.expected_work(n) < WORK_PER_CALL
        if self.link_store(n) != "matrix" or not is_brief:
            return super().simulate_degrees(n, keys)
        work = self._workspace(n, 0, spare=kernels.LOOKAHEAD + self.m + 1, edges=pair_count(n))
        degrees, states = np.zeros((len(keys), n), np.int32), np.repeat(work.state, len(keys))
        states["stream"] = keys
        kernels.grow_many_with_matrix(states, work.ends, work.links, self.m, self.p, degrees)
        return degrees, np.vectorize(lost_share)(states["steps"], states["gains"])


@dataclass(frozen=True, kw_only=True)
class BarabasiAlbert(Saturation):
    """Preferential attachment alone: `Saturation` with p = 1."""

    p: float = field(default=1.0, init=False, repr=False)


def thinned_start(m: int, start_edges: int) -> Network | None:
    """A connected graph on m + 1 nodes, from the star to the default, which is None."""
    if start_edges >= pair_count(m + 1):
        return None
    edges = complete_graph(m + 1).edges
    hub_first = edges[np.argsort(edges[:, 1], kind="stable")]
    return Network.trusted(n_nodes=m + 1, edges=hub_first[:start_edges])


def _build(kind: type[Saturation], start_edges: int | None = None, **settings: Any) -> Saturation:
    start = None if start_edges is None else thinned_start(settings["m"], start_edges)
    return kind(start=start, **settings)


BARABASI_ALBERT = Family.of(
    BarabasiAlbert,
    "barabasi_albert",
    "plain preferential attachment (Barabási–Albert)",
    build=partial(_build, BarabasiAlbert),
    uses={"preference"},
)
SATURATION = Family.of(
    Saturation,
    "saturation",
    "preferential attachment with edge saturation",
    build=partial(_build, Saturation),
    uses={"preference", "inside"},
)
