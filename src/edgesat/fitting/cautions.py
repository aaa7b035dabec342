"""Networks whose degrees cannot be judged, and what limits a verdict on the others."""

import numpy as np

from edgesat.measure.description import Description
from edgesat.network import IntArray

FEWEST_NODES = 10
"""With fewer linked nodes, no model is fitted."""

FEWEST_FOR_ANSWERS = 30
"""With fewer linked nodes, the tests have too little power to answer for the mechanism."""


def why_not_judged(degrees: IntArray) -> str | None:
    """Say why no model should be fitted to these positive degrees, if that is so."""
    n = len(degrees)
    if n == 0:
        return "The network has no edges, so there is nothing for a growth model to explain."
    if degrees.max() >= n:
        return (
            f"These are not the degrees of one network: degree {degrees.max():,} needs more than "
            f"the {n - 1:,} other linked nodes. No model was fitted. Counts of another kind can "
            "be fitted as values (--format values)."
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


def find_cautions(data: Description, degrees: IntArray) -> tuple[str, ...]:
    """Name the features of a network, given its positive degrees, that limit a verdict."""
    n, cautions = len(degrees), []
    if n == 0:
        return ()
    if FEWEST_NODES <= n < FEWEST_FOR_ANSWERS:
        cautions.append(
            f"With only {n} linked nodes the network is too small to judge a mechanism: "
            "the tests are weak, and a model that is not rejected may still be wrong."
        )
    if data.kind == "degrees":
        cautions.append(
            "The tests take these as the degrees of every node of one network. "
            "A sample of a larger network's nodes would be misjudged."
        )
    if data.isolated:
        nodes = "node is" if data.isolated == 1 else "nodes are"
        cautions.append(f"{data.isolated:,} isolated {nodes} left out: no growth model makes any.")
    pieces = None if data.components is None else data.components - (data.isolated or 0)
    if pieces is not None and pieces > 1:
        cautions.append(
            f"The linked nodes form {pieces:,} components. Every growth model here makes just one, "
            "so none made this exact network; the tests speak of its degrees only."
        )
    if pieces == 1 and degrees.sum() == 2 * (n - 1):
        cautions.append("The network is a tree, so no inside edge has formed.")
    if np.ptp(degrees) == 0:
        cautions.append(f"The network is regular: every linked node has degree {degrees[0]:,}.")
    return tuple(cautions)
