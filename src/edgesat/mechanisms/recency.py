"""Recency: nodes that were lately active act, or are chosen, again. Idle ones may have left."""

import math

from edgesat.mechanisms.law import ITSELF, Law, Need, Term, Way
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import WINDOWS, Past, logged
from edgesat.support.jit import Array, lean_kernel

_SPANS = (1, 6, 24, 96, 6, 24, 96)
"""For each way, the contacts over which activity fades."""
_LEAVING = "Nodes that stay idle for long are seldom seen again, as if they had left."
_CLOCKS: dict[str, tuple[Need, ...]] = {
    "freshness": (),
    "freshness_in_time": (),
    "link_freshness": ("repeats",),
    "link_freshness_in_time": ("repeats",),
}
_RUN, _FIRST_OF_RECEIVERS = 0, 4


@lean_kernel
def _measure(past: Past, last_links: Array, chooser: int, nodes: Array, out: Array) -> None:
    now = past.now
    for row in range(len(nodes)):
        each = past.node[nodes[row]]
        out[row, 0] = -math.log(1 + now.contacts - each.last)
        out[row, 1] = -math.log(1 + (now.time - each.last_time) / now.tick)
        out[row, 2] = -math.log(1 + now.edges - last_links[nodes[row], 0])
        out[row, 3] = -math.log(1 + (now.time - last_links[nodes[row], 1]) / now.tick)
        for clock in range(4):
            out[row, 4 + clock] = out[row, clock] ** 2
        out[row, 8] = math.log(each.last / now.contacts)
        for window in range(len(WINDOWS)):
            out[row, 9 + window] = math.log(1 + each.lately[window]) if each.lately[window] else 0


@lean_kernel
def _learn(past: Past, last_links: Array, sender: int, receiver: int) -> None:
    if past.now.is_new:
        last_links[sender, 0] = last_links[receiver, 0] = past.now.edges
        last_links[sender, 1] = last_links[receiver, 1] = past.now.time


@lean_kernel
def _route(past: Past, notes: Array, chooser: int, way: int, nodes: Array, weights: Array) -> int:
    """List the latest ends. A run is carried on by the end that was in the contact before too."""
    span, listed = min(_SPANS[way], past.now.contacts), 0
    for back in range(2 * span):
        node, weight = logged(past, back), (span - back // 2) ** 2
        if past.now.directed:
            weight *= back % 2 == (way < _FIRST_OF_RECEIVERS)
        elif way == _RUN and past.now.contacts > 1:
            weight += 100 * (node == logged(past, 2) or node == logged(past, 3))
        if weight:
            nodes[listed], weights[listed], listed = node, weight, listed + 1
    return listed


RECENCY = Mechanism(
    name="recency",
    rank=9,
    phrase="recent activity",
    meaning="nodes that were lately active act, or are chosen, again",
    effect=share_of_links("links owe one of their ends to its recent activity"),
    needs=("time",),
    law=Law(
        terms=(
            *(Term(name, low=0, needs=needs) for name, needs in _CLOCKS.items()),
            *(Term(f"{name}_bend", low=-2, high=2, after=name) for name in _CLOCKS),
            Term("leaving", low=0, high=100, is_nuisance=True, remark=_LEAVING),
            # A window that spans much of the history would be the degree.
            *(Term(f"active_in_{ends}", low=0, fewest=4 * ends) for ends in WINDOWS),
        ),
        ways=(
            Way("run", ITSELF, finds_chooser=True),
            *(Way(f"burst_of_{span}", ITSELF, True) for span in _SPANS[1:_FIRST_OF_RECEIVERS]),
            *(
                Way(f"woken_within_{span}", ITSELF, True, needs=("direction",))
                for span in _SPANS[_FIRST_OF_RECEIVERS:]
            ),
        ),
        measure=_measure,
        route=_route,
        learn=_learn,
        notes=2,
    ),
)
