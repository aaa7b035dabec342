"""The word web."""

from dataclasses import dataclass

from edgesat.engine._crowded_kernels import grow_crowded_web
from edgesat.engine._rival_kernels import grow_web
from edgesat.engine.model import FromStart, meanings, parameter
from edgesat.engine.workspace import Growth, LinkStore, pair_count
from edgesat.models.family import Family
from edgesat.support.parallel import Progress

# The web's density is about c. From here on, listing the free pairs beats drawing again.
_CROWDED_WEB = 0.5


@dataclass(frozen=True, kw_only=True)
class WordWeb(FromStart):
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

    def expected_edges(self, n: int) -> float:
        return min(self._start_edges + n + self.c * n * (n + 1) / 2, pair_count(n))

    def expected_work(self, n: int) -> float:
        return 4 * super().expected_work(n)

    def link_store(self, n: int) -> LinkStore:
        return "free_pairs" if self.c >= _CROWDED_WEB else super().link_store(n)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        work = self._workspace(n, key, spare=1)
        advance = grow_crowded_web if work.store == "free_pairs" else grow_web
        return work.run(advance, progress, self.c)


WORD_WEB = Family(
    name="word_web",
    phrase="the word web, whose inside edges come ever faster",
    build=WordWeb,
    meanings=meanings(WordWeb),
    required=("c",),
    uses=frozenset({"preference", "inside"}),
)
