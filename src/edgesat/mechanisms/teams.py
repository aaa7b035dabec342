"""Teams: one event links all members of a small group, as a paper does its authors."""

import math

from edgesat.engine._graph import Graph, uniform
from edgesat.engine._primitives import draw_normal
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.support.jit import part

TEAMS = Mechanism(
    name="teams",
    rank=8,
    phrase="teams",
    meaning="one event links all members of a small group",
    effect=share_of_links("links form within teams"),
    unknowns={
        "teams": Unknown(Knots(0.01, 0.15, 0.45, 0.8, 1, 1), chance=0.5),
        "team_size": Unknown(Knots(0.1, 0.5, 1.2, 3, 15, log=True), off=1, needs=("teams",)),
        "team_spread": Unknown(Knots(0, 0.6, 1.6), needs=("teams",)),
    },
)


@part
def extra_members(g: Graph) -> int:
    """A lognormal number with mean `team_size`, rounded at random."""
    g.run.stream, normal = draw_normal(g.run.stream)
    size = g.run.team_size * math.exp(g.run.team_spread * (normal - g.run.team_spread / 2))
    return int(min(size + uniform(g), len(g.node)))
