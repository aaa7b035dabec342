"""The uniform random graph."""

import math
from dataclasses import dataclass

import numpy as np

from edgesat.engine import _rival_kernels
from edgesat.engine.model import Model, meanings, parameter
from edgesat.engine.workspace import Growth, Workspace, pair_count
from edgesat.models.family import Family
from edgesat.network import Network
from edgesat.support.parallel import Progress

_NO_NODES = Network(n_nodes=0, edges=np.empty((0, 2), np.int32))


@dataclass(frozen=True, kw_only=True)
class RandomGraph(Model):
    """The Erdős–Rényi graph: uniform over all simple graphs with this many `edges`."""

    edges: int = parameter("the number of edges", least=1, whole=True)

    @property
    def is_ordered(self) -> bool:
        return False

    @property
    def fewest_nodes(self) -> int:
        n = math.isqrt(2 * self.edges)
        return next(size for size in range(n, n + 3) if pair_count(size) >= self.edges)

    def expected_edges(self, n: int) -> float:
        return self.edges

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        work = Workspace(_NO_NODES, n, key, store=self.link_store(n), edges=self.edges, spare=1)

        def advance() -> None:
            _rival_kernels.scatter_edges(
                work.state, work.ends, work.links, work.side, n, self.edges
            )

        return work.run(advance, progress)


RANDOM = Family(
    name="random",
    phrase="a uniform random graph",
    build=RandomGraph,
    meanings=meanings(RandomGraph),
    required=("edges",),
    uses=frozenset(),
)
