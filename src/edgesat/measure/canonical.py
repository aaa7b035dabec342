"""Number a network's nodes by its structure alone, so that names and row order cannot count.

Colours are refined as by Weisfeiler and Leman. Nodes that still tie are taken to be
interchangeable, which fails only where all degrees around them are equal, as in a regular graph.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from edgesat.network import IntArray, Network, pair_keys

Colours = NDArray[np.uint64]

# A colour spreads one step a round, so a chain of thousands of like nodes stays partly tied.
_MOST_WORK = 5_000_000


def canonical(network: Network) -> Network:
    """The linked nodes and their edges, in an order that is the same for any copy of the graph.

    >>> one = Network(n_nodes=4, edges=[(0, 1), (1, 2), (2, 3)])
    >>> other = Network(n_nodes=5, edges=[(4, 1), (0, 3), (0, 4)])
    >>> bool((canonical(one).edges == canonical(other).edges).all())
    True
    """
    linked = np.flatnonzero(network.degrees)
    edges = np.searchsorted(linked, network.edges)
    places = np.argsort(np.argsort(_colours(network.degrees[linked], edges), kind="stable"))
    keys = np.sort(pair_keys(places[edges]))
    ordered = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
    return Network.trusted(n_nodes=len(linked), edges=ordered)


def _colours(degrees: IntArray, edges: IntArray) -> Colours:
    final = _mixed(degrees.astype(np.uint64))
    nodes, colours, known, work = np.arange(len(degrees)), final.copy(), 0, 0
    while len(nodes) and work < _MOST_WORK:
        around = np.zeros(len(nodes), np.uint64)
        np.add.at(around, edges.ravel(), _mixed(~colours)[edges[:, ::-1].ravel()])
        final[nodes] = colours = _mixed(colours + around)
        _, classes, sizes = np.unique(colours, return_inverse=True, return_counts=True)
        work += len(nodes) + len(edges)
        if len(sizes) > known:
            known = len(sizes)
            continue
        tied = sizes[classes] > 1
        edges = (np.cumsum(tied) - 1)[edges[tied[edges].all(axis=1)]]
        nodes, colours, known = nodes[tied], _singled_out(colours[tied], edges), 0
    return final


def _singled_out(colours: Colours, edges: IntArray) -> Colours:
    """Tell apart the pieces that tied nodes form, and one node in each from the rest."""
    tied = Network.trusted(n_nodes=len(colours), edges=edges.astype(np.int32))
    count, pieces = scipy.sparse.csgraph.connected_components(tied.to_scipy(), directed=False)
    kinds, serials = np.zeros((2, count), np.uint64)
    np.add.at(kinds, pieces, colours)
    order = np.argsort(kinds, kind="stable")
    serials[order] = np.arange(count) - np.searchsorted(kinds[order], kinds[order])
    by_piece = np.lexsort((colours, pieces.astype(np.uint64)))
    chosen = by_piece[np.searchsorted(pieces[by_piece], np.arange(count))]
    colours = colours + _mixed(kinds + serials)[pieces]
    colours[chosen] = _mixed(colours[chosen])
    return colours


def _mixed(words: Colours) -> Colours:
    """SplitMix64's finaliser."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(words ^ words >> 31, np.uint64)
