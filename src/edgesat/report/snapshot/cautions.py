"""Networks whose degrees cannot be judged, and what limits a verdict on the others."""

import numpy as np

from edgesat.measure.description import Description
from edgesat.network import Degrees, IntArray, Network
from edgesat.snapshot.mechanisms import FEWEST_FOR_ANSWERS
from edgesat.snapshot.snapshot import MOST_EDGES
from edgesat.support.keywords import spell
from edgesat.support.text import counted

FEWEST_NODES = 10
"""With fewer linked nodes, no model is fitted."""


def why_not_judged(data: Network | Degrees) -> str | None:
    """Say why no model should be fitted to these data, if that is so."""
    degrees = data.degrees[data.degrees > 0]
    n = len(degrees)
    if isinstance(data, Network) and data.two_mode:
        return (
            "This network has two kinds of node, and every model here has one, so none was "
            f"fitted. With {spell('project', 'COLUMN')} the nodes of one kind are linked where "
            "they share a partner, and that network can be fitted."
        )
    if n == 0:
        return "The network has no edges, so there is nothing for a growth model to explain."
    if degrees.max() >= n:
        return (
            f"These are not the degrees of one network: degree {degrees.max():,} needs more than "
            f"the {n - 1:,} other linked nodes. No model was fitted. Counts of another kind can "
            f"be fitted as values ({spell('format', 'values')})."
        )
    if degrees.min() == n - 1 and n > 2:
        return (
            f"The {n:,} linked nodes form a complete graph. Every mechanism that fills all pairs "
            "ends there, so its degrees cannot tell one from another. No model was fitted."
        )
    if n < FEWEST_NODES:
        return (
            f"With {n} linked nodes the network is too small to judge: it takes at least "
            f"{FEWEST_NODES}. No model was fitted."
        )
    return None


def find_cautions(data: Description, degrees: IntArray, *, is_large: bool) -> tuple[str, ...]:
    """Name the features of a network, given its positive degrees, that limit a verdict."""
    n, cautions = len(degrees), []
    if n == 0:
        return ()
    if FEWEST_NODES <= n < FEWEST_FOR_ANSWERS:
        cautions.append(
            f"With only {n} linked nodes the finished network is too small to judge a mechanism: "
            "the tests are weak, and a model that is not rejected may still be wrong."
        )
    if data.kind == "degrees":
        cautions.append(
            "Without edges only degrees are tested, and they seldom name a mechanism. They must "
            "be those of every node of one network: a sample would be misjudged."
        )
    if is_large:
        cautions.append(
            f"Above {MOST_EDGES:,} edges, models are tested on degrees alone, and no mechanism "
            "is named from a snapshot."
        )
    if data.isolated:
        nodes = counted(data.isolated, "isolated node is", "isolated nodes are")
        cautions.append(f"{nodes} left out: only linked nodes are compared.")
    pieces = None if data.components is None else data.components - (data.isolated or 0)
    if pieces is not None and pieces > 1:
        cautions.append(
            f"The linked nodes form {pieces:,} components. Of the growth models, only the "
            "composed one makes more than one."
        )
    if pieces == 1 and degrees.sum() == 2 * (n - 1):
        cautions.append("The network is a tree, so no inside edge has formed.")
    if np.ptp(degrees) == 0:
        cautions.append(f"The network is regular: every linked node has degree {degrees[0]:,}.")
    return tuple(cautions)
