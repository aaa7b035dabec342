"""The composed model as a value, and as a family that a fit can search."""

from dataclasses import dataclass

import numpy as np

from edgesat.engine._graph import NODE, RULE, RUN, workspace
from edgesat.engine._primitives import WORK_PER_CALL
from edgesat.engine.model import Batch, Keys, Model, parameter
from edgesat.engine.workspace import Growth, choose_link_store, empty_links, nodes_for, pair_count
from edgesat.errors import ParameterError
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.inside import share_at
from edgesat.mechanisms.locality import GROUPS, PLANE, RING, reach_at
from edgesat.mechanisms.prior import Unknown
from edgesat.models.composed._arrivals import ARRIVALS
from edgesat.models.composed._growth import grow_composed
from edgesat.models.composed.static import STATIC
from edgesat.models.family import Columns, Family, Size
from edgesat.support.parallel import Progress, stop_if_abandoned

MECHANISMS = tuple(each for each in catalogue().values() if each.unknowns)
"""Those that a snapshot can show."""


@dataclass(frozen=True, kw_only=True)
class Composed(Model):
    """Growth by any mix of eight mechanisms, to an exact number of edges.

    Give either `m` or `edges`. Each mechanism has a parameter of its own name, and is off at 0.
    ``Composed(m=3, preference=1)`` is the rule of Barabási and Albert; with ``closure=0.5`` too,
    it is that of Holme and Kim. ``edgesat grow --help`` lists every parameter.

    Examples
    --------
    >>> from edgesat import grow
    >>> grow(100, model=Composed(edges=400, preference=1, inside=0.4, closure=0.3), rng=1).n_edges
    400
    """

    m: float | None = parameter("the edges that a newcomer brings, on average", None, least=1)
    edges: int | None = parameter("the number of edges", None, least=1, whole=True)
    preference: float = parameter("the power of degree in a node's weight", 0.0, least=-8, most=8)
    fitness: float = parameter("the standard deviation of log fitness", 0.0, most=6)
    fitness_skew: float = parameter(
        "the shape of fitness: −1 bounded above, 0 lognormal, 1 Pareto", 0.0, least=-1, most=1
    )
    ageing: float = parameter("the fall in log weight over the whole growth", 0.0, most=500)
    inside: float = parameter("the share of edges between existing nodes", 0.0, most=1)
    pace: float = parameter("inside edges add up as time to this power", 1.0, least=0.1, most=50)
    closure: float = parameter("the chance to seek a neighbour's neighbour", 0.0, most=1)
    copying: float = parameter("the chance, failing that, to copy a link", 0.0, most=1)
    inheritance: float = parameter("the chance that a newcomer is a true duplicate", 0.0, most=1)
    locality: float = parameter("the chance, failing both, to choose nearby", 0.0, most=1)
    reach: float = parameter("the nodes that are nearby, or in a group", 20.0, least=1, most=2**31)
    dimensions: int = parameter("0 for groups, 1 a ring, 2 a square", RING, most=2, whole=True)
    group_spread: float = parameter("the standard deviation of log group size", 0.0, most=3)
    teams: float = parameter("the chance that an event is a team", 0.0, most=1)
    team_size: float = parameter("a team's mean members beyond its fewest", 1.0, most=1e4)
    team_spread: float = parameter("the standard deviation of their log", 0.0, most=3)
    m_spread: float = parameter("how much the edges of a newcomer vary", 0.0, most=30)
    densification: float = parameter(
        "a newcomer's further edges go as time to this power", 0.0, least=-5, most=8
    )
    founding: float = parameter("the chance that an arrival starts a component", 0.0, most=1)
    static: int = parameter("1 if all nodes are there from the start", 0, most=1, whole=True)
    turns: int = parameter("if static, 1 if nodes choose in turn", 0, most=1, whole=True)
    evenness: float = parameter("if static, how closely degrees keep to fitness", 0.0, most=40)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.m is None) == (self.edges is None):
            raise ParameterError("the composed model needs either m or edges, and not both")
        if self.m is not None and self.inside == 1:
            raise ParameterError("with m given, inside must be below 1")
        of_growth = ("preference", "ageing", "inside", *ARRIVALS)
        for name in of_growth if self.static else ("evenness", "turns"):
            if getattr(self, name):
                regime = "a growing" if self.static else "a static"
                raise ParameterError(f"{name} applies only to {regime} network")

    @property
    def is_ordered(self) -> bool:
        return not self.static

    @property
    def fewest_nodes(self) -> int:
        return nodes_for(self.edges or 1)

    def expected_edges(self, n: int) -> int:
        if self.m is None:
            return self.edges or 0
        start = min(int(self.m), n - 1)
        brought = pair_count(start + 1) + self.m * (n - start - 1)
        return min(round(brought / (1 - self.inside)), pair_count(n))

    def expected_work(self, n: int) -> float:
        return 8 * super().expected_work(n)

    def expected_bytes(self, n: int) -> float:
        return super().expected_bytes(n) + n * (NODE.itemsize + 112) + 32 * self.expected_edges(n)

    def check_size(self, n: int, *, at_once: int = 1) -> int:
        n = super().check_size(n, at_once=at_once)
        if 2 * self.expected_edges(n) < n:
            raise ParameterError(f"{n:,} nodes need at least {(n + 1) // 2:,} edges to be linked")
        return n

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        settings = self.parameters | {"edges": self.expected_edges(n)}
        columns = {name: np.array([settings[name]], float) for name in RULE}
        batch = _grow_many(columns, n, np.array([key], np.uint64), progress)
        return Growth(edges=batch.ends.reshape(-1, 2), lost_share=batch.effects["lost_share"][0])


def _grow_many(settings: Columns, n: int, keys: Keys, progress: Progress | None = None) -> Batch:
    runs, edges = np.zeros(len(keys), RUN), int(settings["edges"][0])
    for name in RULE:
        runs[name] = settings[name]
    runs["stream"] = keys
    side = 64 * -(-n // 64) if choose_link_store(n, edges) == "matrix" else 0
    lists = bool(runs["closure"].any() or runs["copying"].any())
    space = workspace(n, edges, empty_links(side, edges), lists=lists)
    ends, done = np.empty((len(keys), 2 * edges), np.int32), False
    while not done:
        stop_if_abandoned()
        done = grow_composed(runs, ends, side, space, WORK_PER_CALL // 4)
        if progress is not None:
            progress("growing", int(runs["made"].sum()), edges * len(keys))
    choices, lost = np.maximum(runs["choices"], 1), runs["lost"] * (runs["inside"] > 0)
    effects = {
        **{name: settings[name] for name in ("preference", "fitness", "ageing")},
        **{name: runs[f"by_{name}"] / edges for name in ("inside", "teams")},
        **{name: runs[f"by_{name}"] / choices for name in ("closure", "copying", "locality")},
        "lost_share": lost / (lost + runs["steps"]),
    }
    return Batch(ends=ends.ravel(), bounds=2 * edges * np.arange(len(keys) + 1), effects=effects)


def _unknowns(size: Size) -> dict[str, Unknown]:
    own = {name: unknown for each in MECHANISMS for name, unknown in each.unknowns.items()}
    return STATIC | own | ARRIVALS


def _settings(values: Columns, size: Size) -> Columns:
    per_node = size.edges / size.nodes
    found = values | {
        "edges": np.full(len(values["static"]), float(size.edges)),
        "inside": share_at(values["inside"], per_node),
        "reach": reach_at(values["reach"], size.nodes, 2 * per_node),
        "dimensions": np.select([values["plane"] > 0, values["groups"] > 0], [PLANE, GROUPS], RING),
    }
    return {name: found[name] for name in RULE}


COMPOSED = Family.of(
    Composed,
    "composed",
    "a mix of eight mechanisms",
    unknowns=_unknowns,
    settings=_settings,
    grow_many=_grow_many,
    mechanisms=MECHANISMS,
)
