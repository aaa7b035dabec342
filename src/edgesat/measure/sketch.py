"""As much of a network as a picture can show, without its nodes' names."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from edgesat.network import Network

MOST_NODES, MOST_EDGES = 600, 3000


@dataclass(frozen=True, kw_only=True)
class Sketch:
    """The two ends of each edge in turn. Unless `whole`, they are one neighbourhood's."""

    ends: tuple[int, ...] = field(repr=False)
    whole: bool


def sketch(network: Network) -> Sketch:
    """Take a small network whole; of a large one, the nodes nearest to a typical node."""
    edges, degrees = network.edges, network.degrees
    whole = bool(np.count_nonzero(degrees) <= MOST_NODES and len(edges) <= 2 * MOST_EDGES)
    if not whole:
        links = network.to_scipy()
        pieces = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
        giant = np.flatnonzero(pieces == np.bincount(pieces).argmax())
        centre = giant[np.argsort(degrees[giant], kind="stable")[len(giant) // 2]]
        nearest = scipy.sparse.csgraph.breadth_first_order(
            links, centre, return_predecessors=False
        )[:MOST_NODES]
        place = np.full(network.n_nodes, MOST_NODES)
        place[nearest] = np.arange(len(nearest))
        later = place[edges].max(axis=1)
        kept = np.searchsorted(np.cumsum(np.bincount(later, minlength=MOST_NODES)), MOST_EDGES)
        edges = edges[later < min(kept, MOST_NODES)]
    return Sketch(
        ends=tuple(np.unique(edges, return_inverse=True)[1].ravel().tolist()), whole=whole
    )
