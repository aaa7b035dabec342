"""The public verbs that count, measure and shuffle one network."""

from typing import Unpack

from edgesat.engine import rewire as swaps
from edgesat.io.convert import as_data, as_network
from edgesat.io.options import ReadOptions
from edgesat.measure import description, saturation
from edgesat.network import FloatArray, Network
from edgesat.support.seeds import RNGLike


def describe(data: object, **reading: Unpack[ReadOptions]) -> description.Description:
    """Count the nodes, edges and components of `data`, and say how it was read.

    `data` is anything that `as_data` takes, with the same options for `reading`.

    Examples
    --------
    >>> describe([("a", "b"), ("c", "d")]).components
    2
    """
    return description.describe(as_data(data, **reading))


def rewire(network: object, *, rng: RNGLike = None, **reading: Unpack[ReadOptions]) -> Network:
    """Shuffle who is linked to whom, keeping every node's degree.

    Swaps the ends of two edges, in ten trials per edge, which tends to the uniform law over
    simple graphs with these degrees. `network` is anything that `as_network` takes.

    Examples
    --------
    >>> rewire([("a", "b"), ("b", "c"), ("c", "d")], rng=1).degrees
    array([1, 2, 2, 1])
    """
    return swaps.rewire(as_network(network, **reading), rng=rng)


def node_saturation(graph: object, **reading: Unpack[ReadOptions]) -> FloatArray:
    """Return each node's saturation F_i, the paper's Eq. 2.

    It is the chance that a partner drawn in proportion to degree is node i itself, or is
    already linked to it. `graph` is anything that `as_network` takes.
    """
    return saturation.node_saturation(as_network(graph, **reading))


def saturation_by_degree(
    graph: object, **reading: Unpack[ReadOptions]
) -> saturation.SaturationCurve:
    """Return F(k), the mean of `node_saturation` at each degree above 0: the paper's Eq. 1."""
    return saturation.saturation_by_degree(as_network(graph, **reading))
