"""How saturated the nodes of a network are: Eqs 1 and 2 of the paper."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from edgesat.errors import InputError
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.display import Shown

# np.bincount copies its input, so long edge lists are summed in blocks.
_BLOCK = 1 << 21


@dataclass(frozen=True, kw_only=True, eq=False)
class SaturationCurve(Shown):
    """F(k), the mean saturation of the nodes of degree k (Eq. 1)."""

    degrees: IntArray  # The degrees above 0 that occur, in rising order.
    saturation: FloatArray  # The mean F_i at each of `degrees`.
    counts: IntArray  # How many nodes each mean is taken over.


def node_saturation(network: Network) -> FloatArray:
    """Return each node's F_i = (k_i + the sum of its neighbours' degrees) / 2K (Eq. 2)."""
    if network.n_edges == 0:
        raise InputError("saturation is not defined for a network with no edges")
    degrees = network.degrees.astype(np.float64)
    blocked = degrees.copy()
    step = max(_BLOCK, network.n_nodes)
    for first in range(0, network.n_edges, step):
        edges = network.edges[first : first + step]
        blocked += np.bincount(edges.ravel(), degrees[edges[:, ::-1].ravel()], network.n_nodes)
    return blocked / (2 * network.n_edges)


def saturation_by_degree(network: Network) -> SaturationCurve:
    """Return F(k), the mean of F_i over the linked nodes of each degree (Eq. 1)."""
    return _mean_by_degree(network.degrees, node_saturation(network), np.ones_like(network.degrees))


def pool_saturation(curves: Iterable[SaturationCurve]) -> SaturationCurve:
    """Return F(k) over the nodes of several networks together, each node counting once."""
    columns = zip(*((each.degrees, each.saturation, each.counts) for each in curves), strict=True)
    return _mean_by_degree(*map(np.concatenate, columns))


def _mean_by_degree(degrees: IntArray, saturation: FloatArray, counts: IntArray) -> SaturationCurve:
    nodes = np.bincount(degrees, counts)
    totals = np.bincount(degrees, saturation * counts)
    seen = np.flatnonzero(nodes[1:]) + 1
    return SaturationCurve(
        degrees=seen, saturation=totals[seen] / nodes[seen], counts=nodes[seen].astype(np.int64)
    )
