"""The uniform random graph."""

from dataclasses import dataclass

from edgesat.engine._rival_kernels import scatter_edges
from edgesat.engine.model import Model, complete_graph, meanings, parameter
from edgesat.engine.workspace import Growth, Workspace, nodes_for
from edgesat.models.family import Family
from edgesat.support.parallel import Progress


@dataclass(frozen=True, kw_only=True)
class RandomGraph(Model):
    """The Erdős–Rényi graph: uniform over all simple graphs with this many `edges`."""

    edges: int = parameter("the number of edges", least=1, whole=True)

    @property
    def is_ordered(self) -> bool:
        return False

    @property
    def fewest_nodes(self) -> int:
        return nodes_for(self.edges)

    def expected_edges(self, n: int) -> float:
        return self.edges

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        store, edges = self.link_store(n), self.edges
        work = Workspace(complete_graph(0), n, key, store=store, edges=edges, spare=1)
        return work.run(scatter_edges, progress, edges)


RANDOM = Family(
    name="random",
    phrase="a uniform random graph",
    build=RandomGraph,
    meanings=meanings(RandomGraph),
    required=("edges",),
    uses=frozenset(),
)
