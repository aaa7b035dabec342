"""Homophily: a pair's weight has the factor exp(homophily × likeness). Distance is one case."""

import math
from dataclasses import dataclass

from edgesat.mechanisms.attribute import Attribute, likeness
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Effect, Mechanism
from edgesat.mechanisms.past import Past
from edgesat.support.jit import Array, lean_kernel
from edgesat.support.text import number


@dataclass(frozen=True, kw_only=True)
class Factor(Effect):
    """An effect that is kept as a logarithm, and told as a factor."""

    def in_figures(self, size: float) -> str:
        return number(math.exp(size), 2)


def _times(size: float) -> str:
    return f"{number(math.exp(size), 2)} times as likely"


BY_CATEGORY = Factor(unit="factor, up or down,", small=math.log(1.3), in_words=_times)
BY_NUMBER = Factor(unit="factor for a standard deviation", small=math.log(1.2), in_words=_times)
_BY_DISTANCE = Effect(unit="exponent of distance", small=0.25, in_words=_times)


@lean_kernel
def _measure(past: Past, notes: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes) if chooser >= 0 else 0):
        out[row, 0] = likeness(notes, nodes[row], chooser)


def homophily(attribute: Attribute) -> Mechanism:
    """Like links to like, or near to near; or, with a negative effect, to unlike."""
    name, notes = f"homophily by {attribute.name}", attribute.notes
    effects = {"categories": BY_CATEGORY, "number": BY_NUMBER, "position": _BY_DISTANCE}
    return Mechanism(
        name=name,
        rank=20,
        phrase="distance" if attribute.reading == "position" else name,
        meaning="nodes link to those like themselves, or to those unlike",
        effect=effects[attribute.reading],
        law=Law(terms=(Term(name, "pair"),), measure=_measure, notes=notes.shape[1], given=notes),
    )
