"""The uniform random graph."""

from dataclasses import dataclass

from edgesat.engine._primitives import WORK_PER_CALL, draw_below, link
from edgesat.engine.model import Model, complete_graph, parameter
from edgesat.engine.workspace import Growth, Workspace, nodes_for
from edgesat.models.family import Family
from edgesat.support.jit import Array, kernel
from edgesat.support.parallel import Progress


@dataclass(frozen=True, kw_only=True)
class RandomGraph(Model):
    """The Erdős–Rényi graph: uniform over all simple graphs with this many `edges`."""

    edges: int = parameter("the number of edges", least=1, whole=True)
    is_ordered = False

    @property
    def fewest_nodes(self) -> int:
        return nodes_for(self.edges)

    def expected_edges(self, n: int) -> float:
        return self.edges

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        store, edges = self.link_store(n), self.edges
        work = Workspace(complete_graph(0), n, key, store=store, edges=edges, spare=1)
        return work.run(_scatter, progress, edges)


@kernel
def _scatter(state: Array, ends: Array, links: Array, side: int, n: int, edges: int) -> None:
    """Link uniformly drawn pairs until there are `edges` of them."""
    now = state[0]
    length, stream, work = now.length, now.stream, 0
    while length < 2 * edges and work < WORK_PER_CALL:
        stream, one = draw_below(stream, n)
        stream, other = draw_below(stream, n)
        ends[length], ends[length + 1] = one, other
        length, work = length + 2 * link(links, side, one, other), work + 1
    now.length, now.stream, now.nodes = length, stream, n * (length == 2 * edges)


RANDOM = Family.of(RandomGraph, "random", "a uniform random graph", uses=set())
