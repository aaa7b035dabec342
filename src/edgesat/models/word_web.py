"""The word web."""

from dataclasses import dataclass

from edgesat.engine import _crowded_kernels, _rival_kernels
from edgesat.engine.model import Model, check_start, complete_graph, meanings, parameter
from edgesat.engine.workspace import Growth, LinkStore, Workspace, pair_count
from edgesat.models.family import Family
from edgesat.network import Network
from edgesat.support.parallel import Progress

# The web's density is about c. From here on, listing the free pairs beats drawing again.
_CROWDED_WEB = 0.5


@dataclass(frozen=True, kw_only=True)
class WordWeb(Model):
    """The word web of Dorogovtsev and Mendes (2001), whose inside edges always succeed.

    Node t joins with one edge, drawn in proportion to degree. Then c * t free pairs,
    rounded at random, are linked one by one, each drawn in proportion to k_i * k_j.
    Where fewer pairs are free, all of them are linked.

    Parameters
    ----------
    c : float
        At least 0. The network's density tends to c.
    start : Network, optional
        Connected. By default one edge.
    """

    c: float = parameter("step t adds c·t inside edges")
    start: Network | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_start(self.start, 2)

    @property
    def fewest_nodes(self) -> int:
        return self.start.n_nodes if self.start else 2

    def expected_edges(self, n: int) -> float:
        at_start = self.start.n_edges if self.start else 0
        return min(at_start + n + self.c * n * (n + 1) / 2, pair_count(n))

    def expected_work(self, n: int) -> float:
        return 4 * super().expected_work(n)

    def link_store(self, n: int) -> LinkStore:
        return "free_pairs" if self.c >= _CROWDED_WEB else super().link_store(n)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        store = self.link_store(n)
        edges = pair_count(n) if store == "free_pairs" else self.expected_edges(n)
        work = Workspace(self.start or complete_graph(2), n, key, store=store, edges=edges, spare=1)
        degrees = work.degrees() if store == "free_pairs" else None

        def advance() -> None:
            state, ends, links = work.state, work.ends, work.links
            if store == "free_pairs":
                _crowded_kernels.grow_crowded_web(state, ends, links, degrees, n, self.c)
            else:
                _rival_kernels.grow_web(state, ends, links, work.side, n, self.c)

        return work.run(advance, progress)


WORD_WEB = Family(
    name="word_web",
    phrase="the word web, whose inside edges come ever faster",
    build=WordWeb,
    meanings=meanings(WordWeb),
    required=("c",),
    uses=frozenset({"preference", "inside"}),
)
