"""The paper's rule with a random m, non-linear attachment and node fitness."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np

from edgesat.engine._extended_kernels import NODE, RULE, TICKETS_PER_NODE, grow_extended
from edgesat.engine.model import NEWCOMER, Batch, FromStart, Keys, parameter
from edgesat.engine.workspace import STATE, Growth, LinkStore, empty_links, lost_share, pair_count
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.models.family import Columns, Family, Size, grow_each
from edgesat.models.saturation import MOST_NODES_IN_BATCH, rough_inside_edges
from edgesat.network import FloatArray
from edgesat.support.jit import Array
from edgesat.support.parallel import Progress, stop_if_abandoned

_MOST_ATTEMPTS_PER_EDGE = 60


@dataclass(frozen=True, kw_only=True)
class Extended(FromStart):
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

    p: float = field(metadata=NEWCOMER)
    m: float = parameter("the edges that a newcomer brings, on average", least=1)
    m_spread: float = parameter("how much the edges of a newcomer vary", 0.0, most=10)
    a: float = parameter("the power of degree in a node's weight", 1.0, most=3)
    fitness_spread: float = parameter("the standard deviation of log fitness", 0.0, most=5)

    def expected_edges(self, n: int) -> float:
        return min(self._start_edges + n * self.m + rough_inside_edges(n, self.p), pair_count(n))

    def expected_work(self, n: int) -> float:
        return 4 * n * (4 + self.m + min(1 / self.p, 1e30))

    def link_store(self, n: int) -> LinkStore:
        return "none" if self.p == 1 else super().link_store(n)

    def expected_bytes(self, n: int) -> float:
        return super().expected_bytes(n) + n * (NODE.itemsize + 4 * TICKETS_PER_NODE + 32)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        rule = self.p, self.m, self.m_spread, self.a, self.fitness_spread, self.m * (not self.start)
        work = self._workspace(n, key, spare=n)
        return work.run(grow_extended, progress, np.array([rule], RULE), _space(n))


def _space(n: int) -> tuple[Array, Array, Array]:
    """Room for the nodes, their tickets, and the powers of degree."""
    return np.zeros(n, NODE), np.empty(TICKETS_PER_NODE * n, np.uint32), np.empty(n)


def _grow_many(settings: Columns, n: int, keys: Keys) -> Batch:
    """The networks that `Extended.simulate` makes from these keys."""
    settings = {"p": np.ones(len(keys))} | settings
    if n > MOST_NODES_IN_BATCH:
        return grow_each(Extended, settings, n, keys)
    rules, states = np.zeros(len(keys), RULE), np.zeros(len(keys), STATE)
    for name, column in settings.items():
        rules[name] = column
    rules["attempts_after"], states["stream"], states["pending"] = rules["m"], keys, -1
    ends, links, space = np.empty(8 * n * len(keys), np.int32), empty_links(n, 0), _space(n)
    while states["nodes"][-1] < n:
        stop_if_abandoned()
        if states["length"].sum() + 2 * n > len(ends):
            ends = np.append(ends, np.empty_like(ends))
        grow_extended(states, ends, links, n, n, rules, space)
    bounds = np.append(0, np.cumsum(states["length"]))
    effects = {"lost_share": np.vectorize(lost_share)(states["steps"], states["gains"])}
    return Batch(ends=ends[: bounds[-1]], bounds=bounds, effects=effects)


def _unknowns(size: Size, *, inside_edges: bool) -> dict[str, Unknown]:
    """The edge count ties p to m. So the unknowns are how it is split, and by what it is missed."""
    unknowns = {
        "excess": Unknown(Knots(-1.2, -0.25, -0.05, 0.05, 0.25, 0.7, 2)),
        "m_spread": Unknown(Knots(0.05, 0.6, 1.2, 2.2, 6), chance=0.7),
        "a": Unknown(Knots(0, 0.6, 1, 1.8)),
        "fitness_spread": Unknown(Knots(0.02, 0.5, 1.1, 2.5), chance=0.7),
        # The paper's m is whole, where the law has a corner that no interval would reach.
        "whole": Unknown(Knots(1, 1), chance=0.5, unless=("m_spread",)),
    }
    return unknowns | ({"inside": Unknown(Knots(0, 1.05), chance=0.9)} if inside_edges else {})


@lru_cache(maxsize=8)
def _inside_edges_made(n: int, per_node: float) -> tuple[FloatArray, FloatArray]:
    """Some rates of attempts for each newcomer, and about how many edges a node they make."""
    rates = np.append(0, np.geomspace(1e-2, _MOST_ATTEMPTS_PER_EDGE * per_node, 100))
    return rates, np.array([rough_inside_edges(n, 1 / (1 + rate)) / n for rate in rates])


def _settings(values: Columns, size: Size) -> Columns:
    per_node, excess = max(size.edges / (size.nodes - 1), 1.0), np.exp(values["excess"])
    varied = {name: values[name] for name in ("m_spread", "a", "fitness_spread")}
    if "inside" not in values:
        return {"m": np.maximum(per_node * excess, 1)} | varied
    m, is_whole = per_node ** (1 - np.minimum(values["inside"], 1)), values["whole"] > 0
    m = np.where(is_whole, np.round(m), m)
    rates, made = _inside_edges_made(size.nodes, per_node)
    # The excess goes to whichever makes the edges, so that m stays sharp where it is small.
    attempts = np.interp(per_node - m, made, rates) * excess**2
    m = np.where(is_whole, m, np.maximum(m * excess ** ((m / per_node) ** 2), 1))
    return {"p": 1 / (1 + np.minimum(attempts, rates[-1])), "m": m} | varied


EXTENDED = Family.of(
    Extended,
    "extended",
    "attachment by varied newcomers, with inside edges",
    unknowns=partial(_unknowns, inside_edges=True),
    settings=_settings,
    grow_many=_grow_many,
    uses={"preference", "fitness", "inside"},
)
ATTACHMENT = replace(
    EXTENDED,
    name="attachment",
    phrase="attachment by varied newcomers, without inside edges",
    build=partial(Extended, p=1),
    meanings={name: text for name, text in EXTENDED.meanings.items() if name != "p"},
    required=("m",),
    unknowns=partial(_unknowns, inside_edges=False),
    uses={"preference", "fitness"},
)
