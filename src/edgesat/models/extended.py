"""The paper's rule with a random m, non-linear attachment and node fitness."""

import math
from dataclasses import dataclass

import numpy as np

from edgesat.checks import newcomer_probability, real_number
from edgesat.engine._extended_kernels import NODE, TICKETS_PER_NODE, draw_nodes, grow_extended
from edgesat.engine.model import Model, check_start, complete_graph
from edgesat.engine.workspace import Growth, LinkStore, Workspace, pair_count
from edgesat.models.saturation import rough_inside_edges
from edgesat.network import Network
from edgesat.parallel import Progress


@dataclass(frozen=True, kw_only=True)
class Extended(Model):
    """The paper's rule, lost steps included, with three more sources of variety.

    Every draw picks a node in proportion to ``fitness * degree**a``. With a whole `m`
    and the other defaults, the law is exactly that of `Saturation`. With ``p=1`` there
    are no inside edges, which is the `attachment` model of a fit.

    Parameters
    ----------
    p : float
        The chance that a step adds a newcomer, in (0, 1].
    m : float
        The mean number of edges that a newcomer brings, at least 1.
    m_spread : float
        A newcomer brings one edge, plus a gamma-distributed number with mean m - 1 and
        this coefficient of variation, rounded up or down at random to keep its mean.
        It never brings more edges than there are nodes.
    a : float
        The exponent of attachment, from 0 (blind to degree) to 3.
    fitness_spread : float
        The standard deviation of the log of each node's lifelong fitness, from 0 to 5.
    start : Network, optional
        Connected. By default one edge, with no inside attempts until there are more than
        m nodes; for a constant m that builds the paper's complete graph on m + 1 nodes.
    """

    p: float
    m: float
    m_spread: float = 0.0
    a: float = 1.0
    fitness_spread: float = 0.0
    start: Network | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "p", newcomer_probability(self.p))
        bounds = {"m": (1, math.inf), "m_spread": (0, 10), "a": (0, 3), "fitness_spread": (0, 5)}
        for name, (least, most) in bounds.items():
            value = real_number(name, getattr(self, name), least=least, most=most)
            object.__setattr__(self, name, value)
        check_start(self.start, 2)

    @property
    def fewest_nodes(self) -> int:
        return self.start.n_nodes if self.start else 2

    def expected_edges(self, n: int) -> float:
        at_start = self.start.n_edges if self.start else 0
        return min(at_start + n * self.m + rough_inside_edges(n, self.p), pair_count(n))

    def expected_work(self, n: int) -> float:
        return 4 * n * (4 + self.m + min(1 / self.p, 1e30))

    def link_store(self, n: int) -> LinkStore:
        return "none" if self.p == 1 else super().link_store(n)

    def expected_bytes(self, n: int) -> float:
        return super().expected_bytes(n) + n * (NODE.itemsize + 4 * TICKETS_PER_NODE + 32)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        start, edges = self.start or complete_graph(2), self.expected_edges(n)
        work = Workspace(start, n, key, store=self.link_store(n), edges=edges, spare=n)
        table = np.zeros(n, NODE)
        draw_nodes(work.state, work.ends, table, self.m, self.m_spread, self.fitness_spread)
        tickets, powers = np.empty(TICKETS_PER_NODE * n, np.uint32), np.arange(float(n)) ** self.a
        first_attempts_at = 0 if self.start else int(min(self.m, n)) + 1

        def advance() -> None:
            links = work.state, work.ends, work.links, work.side
            grow_extended(*links, table, tickets, powers, self.p, first_attempts_at)

        return work.run(advance, progress)
