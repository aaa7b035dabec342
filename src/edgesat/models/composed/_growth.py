"""The composed model's kernel. A network grows by events, in each of which one node chooses.

An event is an arrival, or else a link between existing nodes. Weights stand as they did
before it. Each partner is sought by closure, then by copying, then nearby, each with its
chance; and otherwise among all nodes, by weight.
"""

import math

from edgesat.engine._graph import (
    NOBODY,
    Graph,
    add_edge,
    admit,
    draw_weighted,
    entry,
    happens,
    is_free,
    set_weight,
    total_weight,
    touch,
    uniform,
)
from edgesat.mechanisms.ageing import log_youth
from edgesat.mechanisms.closure import close_triangle
from edgesat.mechanisms.copying import choose_template, copy_link
from edgesat.mechanisms.fitness import log_fitness
from edgesat.mechanisms.inside import PATIENCE, first_end, schedule, second_end
from edgesat.mechanisms.locality import draw_near, place_nodes
from edgesat.mechanisms.preference import renew_weight
from edgesat.mechanisms.teams import extra_members
from edgesat.models.composed._arrivals import fewest_links, plan_arrivals
from edgesat.models.composed.static import next_isolated
from edgesat.support.jit import Array, lean_kernel, part

_LARGEST_LOG_PULL = 300.0
_INSISTS = -1
_REPAYMENTS = 20


@part
def _begin(g: Graph) -> None:
    run, n = g.run, len(g.node)
    for index in range(len(g.links)):
        g.links[index] = 0
    for index in range(len(g.tree)):
        g.tree[index] = 0
    for node in range(n):
        each = entry(g, node)
        each.degree, each.misses, each.joins, each.brings = 0, 0, 0, 0
        each.wish, each.stretch, each.blocked = 0, 1, 0
        # Evenness pulls each degree towards its node's fitness.
        log_pull = log_fitness(g) * (1 + run.evenness) + log_youth(g, node)
        each.pull = math.exp(max(min(log_pull, _LARGEST_LOG_PULL), -_LARGEST_LOG_PULL))
    run.isolated, run.root = n, len(g.tree) // 2
    if run.locality:
        place_nodes(g)
    if run.static:
        admit(g, n)
        for node in range(n):
            touch(g, node)
    else:
        plan_arrivals(g)


@part
def _draw_free(g: Graph, one: int) -> int:
    """Draw by weight among the free nodes. Any other is set aside until the event ends."""
    while total_weight(g) > 0:
        other = draw_weighted(g)
        if is_free(g, one, other):
            return other
        set_weight(g, other, 0.0)
        touch(g, other)
    return NOBODY


@part
def _choose(g: Graph, one: int, closes: bool, copies: bool, near: bool, lost: int) -> int:
    """Find a partner, or nobody. A node that does not insist has one try, after `lost` others."""
    run = g.run
    other = close_triangle(g, one) if closes else NOBODY
    if other != NOBODY:
        run.by_closure += 1
        return other
    other = copy_link(g, one) if copies else NOBODY
    if other != NOBODY:
        run.by_copying += 1
    elif (
        copies
        and entry(g, one).degree
        and one >= run.nodes
        and 4 * run.owed < len(g.node) - one - 16
    ):
        return NOBODY  # A newcomer with nothing left to copy leaves its edges to later ones.
    elif near and lost < 2 * PATIENCE:
        other = draw_near(g, one, lost == _INSISTS or lost >= PATIENCE)
        run.by_locality += other != NOBODY
    else:
        other = _draw_free(g, one) if lost == _INSISTS else second_end(g, one, lost)
    run.anchor = other
    return other


@part
def _event(g: Graph) -> None:
    run, n, edges = g.run, len(g.node), int(g.run.edges)
    before, present, size, lost = run.made, run.nodes, 1, _INSISTS
    has_room = before < min(present * (present - 1) // 2, edges - run.reserved)
    arrives = present < n and not (has_room and run.by_inside < run.inside_due)
    run.anchor = run.template = other = NOBODY
    if arrives:
        one, arrival = present, entry(g, present)
        size, is_team = arrival.joins, arrival.is_team
        run.reserved -= fewest_links(size, arrival.founds)
        # Edges that earlier arrivals left over, or overspent, are made good a little at a time.
        brings = arrival.brings + run.owed / min(1 + (n - present - size) / 3, _REPAYMENTS)
        brings = choose_template(g, brings) if run.copying and present else brings
        run.owed += arrival.brings
        limit, most = edges - run.reserved, size if arrival.founds else n
        goal = limit if present + size == n else min(before + int(brings + uniform(g)), limit)
    else:
        one, is_team = NOBODY, happens(g, run.teams)
        goal = limit = edges if present == n else before + run.inside_goal - run.by_inside
        limit, most = min(limit, edges - run.reserved), 3 + extra_members(g) if is_team else 2
        if run.static and run.isolated >= edges - before:
            one, most = next_isolated(g), 2
            other = next_isolated(g) if run.isolated > edges - before else NOBODY
        elif run.turns:
            one, limit = run.steps % n, limit - run.isolated + (entry(g, run.steps % n).degree == 0)
        else:
            lost, limit = 0, limit - run.isolated * (run.static > 0)

    # Each turn takes one more member: first the newcomers, then the partners.
    newcomers, size, partners = size, 0, 0
    while size < most and run.made < limit:
        member = one + size
        if size >= newcomers:
            if arrives and partners and goal - run.made < (size / 2 if is_team else 1):
                break
            closes, copies = happens(g, run.closure), happens(g, run.copying)
            near, member = happens(g, run.locality), other
            while member == NOBODY:
                if lost != _INSISTS:
                    one, run.anchor, run.template = first_end(g, lost), NOBODY, NOBODY
                member = _choose(g, one, closes, copies, near, lost)
                if member != NOBODY or lost == _INSISTS:
                    break
                lost, run.lost, closes, copies = lost + 1, run.lost + 1, False, False
            if member == NOBODY:
                break
            g.members[0], lost, partners = one, _INSISTS, partners + 1
        for index in range(size if is_team else min(size, 1)):
            if run.made < limit:
                add_edge(g, int(g.members[index]), member)
        g.members[size], size = member, size + 1

    for index in range(size):
        touch(g, g.members[index])
    run.steps, run.choices = run.steps + 1, run.choices + partners
    run.by_teams += (run.made - before) * (is_team and size > 2)
    if arrives:
        admit(g, present + newcomers)
        run.owed -= run.made - before
        schedule(g)
    elif not run.static:
        run.by_inside += run.made - before


@lean_kernel
def grow_composed(runs: Array, ends: Array, side: int, space: tuple[Array, ...], work: int) -> bool:
    """Grow each run's edges into its row of `ends`. After `work` edges, return False to pause."""
    for row in range(len(runs)):
        g = Graph(runs[row], ends[row], side, *space)
        if g.run.steps == 0:
            _begin(g)
        while g.run.made < g.run.edges:
            if work <= 0 < g.run.steps:
                return False
            for index in range(g.run.touched):
                renew_weight(g, g.touched[index])
            work, g.run.touched, g.run.work = work - g.run.touched - g.run.work, 0, 0
            _event(g)
    return True
