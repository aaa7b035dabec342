"""Inertia: a pair meets again, beyond what the weights of its nodes give."""

import math

from edgesat.mechanisms.law import ITSELF, MOST_ROUTES, Law, Term, Way
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past, arc, degree, is_newcomer, neighbour
from edgesat.support.jit import Array, lean_kernel, part

_COUNT, _LAST, _LAST_TIME, _OWN_LAST, _FADED = range(5)
_FADING = 30
"""A count fades over so many contacts of the node that chooses."""
_REFINEMENTS = ("count", "freshness", "freshness_in_time", "time_bend", "rank", "faded_count")


def law_of_a_pair(name: str, learn: object) -> Law:
    """The law of what has passed between a chooser and a partner, as `learn` notes it."""
    return Law(
        terms=(
            Term(name, "pair", low=0),
            *(Term(f"{name}_{each}", "pair", after=name) for each in _REFINEMENTS),
        ),
        ways=tuple(Way(f"{name}_{each}", ITSELF) for each in ("evenly", "by_count", "by_recency")),
        measure=_measure,
        route=_route,
        learn=learn,  # type: ignore[arg-type]
        fading=tuple(f"{name}_{each}" for each in (*_REFINEMENTS[1:], "by_recency")),
        notes=5,
        notes_on_arcs=True,
    )


@part
def note(past: Past, notes: Array, chooser: int, partner: int) -> None:
    at, own = arc(past, chooser, partner), past.node[chooser].contacts
    faded = notes[at, _FADED] * math.exp((notes[at, _OWN_LAST] - own) / _FADING)
    notes[at, _COUNT], notes[at, _FADED] = notes[at, _COUNT] + 1, faded + 1
    notes[at, _LAST], notes[at, _LAST_TIME] = past.now.contacts, past.now.time
    notes[at, _OWN_LAST] = own


@lean_kernel
def _measure(past: Past, notes: Array, chooser: int, nodes: Array, out: Array) -> None:
    now = past.now
    for row in range(len(nodes) if chooser >= 0 else 0):
        at = arc(past, chooser, nodes[row])
        if at >= 0 and notes[at, _COUNT]:
            since = past.node[chooser].contacts - notes[at, _OWN_LAST]
            out[row, 0], out[row, 1] = 1, math.log(notes[at, _COUNT])
            out[row, 2] = -math.log(1 + now.contacts - notes[at, _LAST])
            out[row, 3] = -math.log(1 + (now.time - notes[at, _LAST_TIME]) / now.tick)
            out[row, 4], out[row, 5] = out[row, 3] ** 2, -math.log(1 + since)
            out[row, 6] = math.log(0.1 + notes[at, _FADED] * math.exp(-since / _FADING))


@lean_kernel
def _route(past: Past, notes: Array, chooser: int, way: int, nodes: Array, weights: Array) -> int:
    links, listed = 0 if is_newcomer(past, chooser) else degree(past, chooser), 0
    for index in range(max(links - MOST_ROUTES, 0), links):
        nodes[listed] = neighbour(past, chooser, index)
        at = arc(past, chooser, nodes[listed])
        since = past.node[chooser].contacts - notes[at, _OWN_LAST]
        weights[listed] = (1.0, notes[at, _COUNT], 1 / (1 + since) ** 3)[way]
        listed += notes[at, _COUNT] > 0
    return listed


@lean_kernel
def _learn(past: Past, notes: Array, sender: int, receiver: int) -> None:
    note(past, notes, sender, receiver)
    if not past.now.directed:
        note(past, notes, receiver, sender)


INERTIA = Mechanism(
    name="inertia",
    rank=11,
    phrase="inertia",
    meaning="a pair that has met meets again, more than its nodes' activity explains",
    effect=share_of_links("events are owed to the pair having met before"),
    needs=("time", "all_events"),
    law=law_of_a_pair("inertia", _learn),
)
