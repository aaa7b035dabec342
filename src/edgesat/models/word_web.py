"""The word web."""

from dataclasses import dataclass

from edgesat.engine._crowded_kernels import grow_crowded_web
from edgesat.engine._primitives import WORK_PER_CALL, draw_below, draw_uniform, link
from edgesat.engine.model import FromStart, parameter
from edgesat.engine.workspace import Growth, LinkStore, pair_count
from edgesat.models.family import Family
from edgesat.support.jit import Array, kernel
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

    def link_store(self, n: int) -> LinkStore:
        return "free_pairs" if self.c >= _CROWDED_WEB else super().link_store(n)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        work = self._workspace(n, key, spare=1)
        advance = grow_crowded_web if work.store == "free_pairs" else _grow_web
        return work.run(advance, progress, self.c)


@kernel
def _grow_web(state: Array, ends: Array, links: Array, side: int, n: int, c: float) -> None:
    """The word web, drawing each inside edge again until it finds a free pair."""
    now, stop = state[0], state[0].steps + WORK_PER_CALL
    while (now.nodes < n or now.pending > 0) and now.length + 2 <= len(ends) and now.steps < stop:
        now.steps += 1
        now.stream, position = draw_below(now.stream, now.length)
        one, other = now.nodes, ends[position]
        if now.pending > 0:
            now.stream, position = draw_below(now.stream, now.length)
            one = ends[position]
        if not link(links, side, one, other):
            continue
        ends[now.length], ends[now.length + 1] = one, other
        now.length, now.gains, now.pending = now.length + 2, now.gains + 1, now.pending - 1
        if one == now.nodes:
            now.nodes += 1
            now.stream, uniform = draw_uniform(now.stream)
            now.pending = int(min(c * now.nodes + uniform, (one * now.nodes - now.length) // 2))


_PHRASE = "the word web, whose inside edges come ever faster"
WORD_WEB = Family.of(WordWeb, "word_web", _PHRASE, uses={"preference", "inside"})
