"""The paper's model, and its limit without inside edges."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgesat.engine import _crowded_kernels, _saturation_kernels
from edgesat.engine._primitives import STATE, WORK_PER_CALL
from edgesat.engine._saturation_kernels import LOOKAHEAD, empty_plan
from edgesat.engine.model import Model, check_start, complete_graph, meanings, parameter
from edgesat.engine.workspace import (
    Growth,
    LinkStore,
    Workspace,
    choose_link_store,
    lost_share,
    pair_count,
)
from edgesat.models.family import Family
from edgesat.network import FloatArray, Network
from edgesat.support.checks import newcomer_probability
from edgesat.support.parallel import Progress

# With more attempts a newcomer than this many times n, listing the free pairs is faster.
_CROWDED_ATTEMPTS = 16
_MOST_LINKS_TO_SCAN = 24
_MOST_NODES_IN_BATCH = 2048


def rough_inside_edges(n: int, p: float) -> float:
    """Guess the number of inside edges, from a curve through simulated odds of losing a step."""
    attempts = min((1 - p) / p, 1e30)
    edges: float = n * attempts / (1 + 0.8 * attempts**0.54 * n**-0.22)
    return edges


@dataclass(frozen=True, kw_only=True)
class Saturation(Model):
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

    p: float = parameter("the chance that a step adds a node", check=newcomer_probability)
    m: int = parameter("the edges that a newcomer brings", least=1, whole=True)
    start: Network | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_start(self.start, max(self.m, 2))

    @property
    def fewest_nodes(self) -> int:
        return self.start.n_nodes if self.start else self.m + 1

    def fewest_edges(self, n: int) -> int:
        """The edge count at `n` nodes if no inside edge forms."""
        at_start = self.start.n_edges if self.start else pair_count(self.m + 1)
        return at_start + self.m * (n - self.fewest_nodes)

    def expected_edges(self, n: int) -> float:
        return min(self.fewest_edges(n) + rough_inside_edges(n, self.p), pair_count(n))

    def expected_work(self, n: int) -> float:
        return n * (self.m + min(1 / self.p, _CROWDED_ATTEMPTS * n))

    def link_store(self, n: int) -> LinkStore:
        if self.p == 1 and self.m <= _MOST_LINKS_TO_SCAN:
            return "none"
        if self.p * _CROWDED_ATTEMPTS * n < 1:
            return "free_pairs"
        return choose_link_store(n, self.expected_edges(n))

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        store, m, p = self.link_store(n), self.m, self.p
        work = self._workspace(n, key, pair_count(n) if store == "free_pairs" else None)
        degrees = work.degrees() if store == "free_pairs" else None

        def advance() -> None:
            state, ends, links = work.state, work.ends, work.links
            if store == "none":
                _saturation_kernels.grow_without_inside_edges(state, ends, n, m)
            elif store == "matrix":
                _saturation_kernels.grow_with_matrix(state, ends, links, work.side, n, m, p)
            elif store == "table":
                _saturation_kernels.grow_with_table(state, ends, links, empty_plan(), n, m, p)
            else:
                _crowded_kernels.grow_saturated(state, ends, links, degrees, n, m, p)

        return work.run(advance, progress)

    def simulate_degrees(
        self, n: int, keys: NDArray[np.uint64]
    ) -> tuple[NDArray[np.int32], FloatArray]:
        is_brief = n <= _MOST_NODES_IN_BATCH and self.expected_work(n) < WORK_PER_CALL
        if self.link_store(n) != "matrix" or not is_brief:
            return super().simulate_degrees(n, keys)
        work = self._workspace(n, 0, pair_count(n))
        degrees, states = np.zeros((len(keys), n), np.int32), np.zeros(len(keys), STATE)
        _saturation_kernels.grow_many_with_matrix(
            keys, work.state, work.ends, work.links, work.side, self.m, self.p, degrees, states
        )
        return degrees, np.array([lost_share(*row) for row in states[["steps", "gains"]].tolist()])

    def _workspace(self, n: int, key: int, edges: int | None) -> Workspace:
        return Workspace(
            self.start or complete_graph(self.m + 1),
            n,
            key,
            store=self.link_store(n),
            edges=edges or self.expected_edges(n),
            spare=LOOKAHEAD + self.m + 1,
        )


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


BARABASI_ALBERT = Family(
    name="barabasi_albert",
    phrase="plain preferential attachment (Barabási–Albert)",
    build=partial(_build, BarabasiAlbert),
    meanings=meanings(BarabasiAlbert),
    required=("m",),
    uses=frozenset({"preference"}),
)
SATURATION = Family(
    name="saturation",
    phrase="preferential attachment with edge saturation",
    build=partial(_build, Saturation),
    meanings=meanings(Saturation),
    required=("p", "m"),
    uses=frozenset({"preference", "inside"}),
)
