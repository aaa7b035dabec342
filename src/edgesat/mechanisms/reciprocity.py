"""Reciprocity: a link answers one in the other direction."""

from edgesat.mechanisms.inertia import law_of_a_pair, note
from edgesat.mechanisms.mechanism import Mechanism, share_of_links
from edgesat.mechanisms.past import Past
from edgesat.support.jit import Array, lean_kernel


@lean_kernel
def _learn(past: Past, notes: Array, sender: int, receiver: int) -> None:
    note(past, notes, receiver, sender)


RECIPROCITY = Mechanism(
    name="reciprocity",
    rank=10,
    phrase="reciprocity",
    meaning="a link answers one in the other direction",
    effect=share_of_links("links answer one in the other direction"),
    needs=("direction",),
    law=law_of_a_pair("reciprocity", _learn),
)
