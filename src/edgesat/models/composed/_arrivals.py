"""Plan who arrives together and with how many edges, so that the totals come out exactly."""

import math

from edgesat.engine._graph import Graph, entry, happens, uniform
from edgesat.engine._primitives import draw_gamma
from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.mechanisms.teams import extra_members
from edgesat.support.jit import part

ARRIVALS = {
    "m_spread": Unknown(Knots(0.05, 0.6, 1, 1.7, 3.2, 10), chance=0.6, unless=("static",)),
    "densification": Unknown(Knots(-1.5, -0.3, 0.3, 0.9, 2.5), chance=0.3, unless=("static",)),
    "founding": Unknown(Knots(0.002, 0.03, 0.15, 0.7, log=True), chance=0.3, unless=("static",)),
}


@part
def fewest_links(joins: int, founds: bool) -> int:
    """Newcomers link to each other and, unless they found a component, to one earlier node."""
    return joins * (joins - 1) // 2 + (0 if founds else joins)


@part
def _group_newcomers(g: Graph) -> int:
    """Split the nodes into arrivals, and return the edges left beyond their fewest."""
    n, run = len(g.node), g.run
    slack, inside = int(run.edges) - n, run.inside * run.edges
    for_teams, node = max(slack - inside, 0.0), 0
    while node < n:
        arrival, left = entry(g, node), n - node
        # With fewer edges than a tree, some must found components of their own.
        founding = max(run.founding, -slack / max(left + slack - 1, 1))
        arrival.founds = node == 0 or (left > 1 and happens(g, founding))
        arrival.is_team = happens(g, run.teams)
        fewest = 1 + arrival.founds
        joins = min(fewest + (extra_members(g) if arrival.is_team else 0), left)
        # Early teams may not use up the edges of all later ones.
        allowed = slack - inside - for_teams * max(0.75 - node / n, 0.0)
        while joins > fewest and fewest_links(joins, arrival.founds) - joins > allowed:
            joins -= 1
        arrival.joins, arrival.brings = joins, fewest_links(joins, arrival.founds)
        arrival.wish = 0 if arrival.founds else joins
        if run.densification:
            arrival.wish *= ((node + 1) / n) ** run.densification
        if run.m_spread:
            run.stream, factor = draw_gamma(run.stream, run.m_spread)
            arrival.wish *= factor + 1e-12
        slack += joins - arrival.brings
        run.reserved, run.last_arrival, node = run.reserved + arrival.brings, node, node + joins
    return slack


@part
def _room(g: Graph, node: int) -> int:
    return int(entry(g, node).joins * (node - 1)) if entry(g, node).wish else 0


@part
def plan_arrivals(g: Graph) -> None:
    """Share out the spare edges by wish; what an early arrival has no room for goes to others."""
    run, slack = g.run, _group_newcomers(g)
    run.inside_goal = min(int(run.inside * run.edges + 0.5), slack)
    spare, level, given = slack - run.inside_goal, 0.0, 0
    for _ in range(50):
        short, wishes = float(spare), 0.0
        for node in range(len(g.node)):
            wish = entry(g, node).wish
            short -= min(level * wish, _room(g, node))
            wishes += wish * (level * wish < _room(g, node))
        if short < 1e-6 or wishes == 0:
            break
        level += short / wishes
    total = uniform(g) * (1 - 1e-4) + 1e-5
    if not (run.m_spread or run.densification or run.teams):
        # Other programs start from a star: thin the start, if that is enough to keep m whole.
        whole, excess = math.ceil(level - 1e-9), -spare
        for node in range(len(g.node)):
            excess += min(whole, _room(g, node))
        if excess <= whole * (whole + 1) // 2:
            level, total = whole, total - excess
    for node in range(len(g.node)):
        total += min(level * entry(g, node).wish, _room(g, node))
        more = max(min(int(total), spare) - given, 0)
        entry(g, node).brings += more
        given += more
