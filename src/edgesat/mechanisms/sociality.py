"""Sociality: a node's weight has the factor exp(sociality × its value)."""

import numpy as np

from edgesat.mechanisms.attribute import Attribute
from edgesat.mechanisms.homophily import BY_CATEGORY, BY_NUMBER
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.past import Past
from edgesat.network import FloatArray
from edgesat.support.jit import Array, lean_kernel

FEWEST_NODES = 5
"""With fewer nodes on either side, a difference says more of those nodes than of a category."""
_MOST_CATEGORIES = 8


def contrasts(attribute: Attribute) -> dict[str | None, FloatArray]:
    """The nodes' scores: under None a trend, and for each large category, it against the rest.

    Scores have a mean of 0, which is also the score of a blank.
    """
    labels, codes, known = attribute.labels, attribute.values[:, 0], attribute.is_known
    found: dict[str | None, FloatArray] = {}
    if attribute.deviation:
        found[None] = attribute.numbers / attribute.deviation
    if attribute.reading == "categories":
        sizes = np.bincount(codes[known].astype(int))
        largest = np.argsort(-sizes, kind="stable")[:_MOST_CATEGORIES]
        for code in largest if len(labels) > 2 else [1]:
            if FEWEST_NODES <= sizes[code] <= known.sum() - FEWEST_NODES:
                found[labels[code]] = codes == code
    return {key: np.where(known, x - x[known].mean(), 0) for key, x in found.items()}


@lean_kernel
def _measure(past: Past, scores: Array, chooser: int, nodes: Array, out: Array) -> None:
    for row in range(len(nodes)):
        out[row, 0] = scores[nodes[row], 0]


def socialities(attribute: Attribute) -> dict[str | None, Mechanism]:
    """Some kinds of node make more links than others: a mechanism for each of `contrasts`."""
    phrase, found = f"sociality by {attribute.name}", {}
    for category, scores in contrasts(attribute).items():
        name = f"{phrase} ({category or ''})"
        found[category] = Mechanism(
            name=name,
            rank=21,
            phrase=phrase,
            meaning="some kinds of node have more links than others",
            effect=BY_NUMBER if category is None else BY_CATEGORY,
            law=Law(terms=(Term(name),), measure=_measure, notes=1, given=scores[:, None]),
        )
    return found
