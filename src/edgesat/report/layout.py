"""Where to draw each node. Nothing here is random, so one network always gives one picture."""

import igraph
import numpy as np

from edgesat.network import FloatArray, IntArray

_GAP = 1.5


def lay_out(edges: IntArray) -> FloatArray:
    """Place nodes 0 to n − 1, all linked, in the square from −1 to 1, as by Kamada and Kawai.

    Distances on the page follow those along edges. An edge is shorter the more neighbours its
    ends share, which draws groups together and gives hubs room.
    """
    n = int(edges.max()) + 1
    links = np.eye(n, dtype=bool)
    links[edges[:, 0], edges[:, 1]] = links[edges[:, 1], edges[:, 0]] = True
    unshared = np.count_nonzero(links[edges[:, 0]] != links[edges[:, 1]], axis=1)
    graph = igraph.Graph(edges=edges.tolist(), edge_attrs={"length": np.sqrt(2 + unshared)})
    pieces = sorted(graph.connected_components(), key=len, reverse=True)
    places = np.zeros((n, 2))
    places[np.concatenate(pieces)] = _pack([_shape(graph.subgraph(nodes)) for nodes in pieces])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(places / np.abs(places).max())


def _shape(piece: igraph.Graph) -> FloatArray:
    """igraph scales each picture to its nodes, so take it back to the edges' lengths."""
    places = np.array(piece.layout_kamada_kawai(weights="length").coords)
    drawn = np.linalg.norm(np.subtract(*places[np.transpose(piece.get_edgelist())]), axis=1)
    return np.asarray(places * np.mean(piece.es["length"]) / drawn.mean())


def _pack(shapes: list[FloatArray]) -> FloatArray:
    """Set the pieces side by side in rows, to fill about a square."""
    sizes = np.array([np.ptp(shape, axis=0) + _GAP for shape in shapes])
    width = max(sizes[:, 0].max(), 1.1 * np.sqrt(sizes.prod(axis=1).sum()))
    if sizes[0].prod() > sizes.prod(axis=1).sum() / 2:
        width = sizes[:, 0].max()
    placed, left, top, height = [], 0.0, 0.0, 0.0
    for shape, size in zip(shapes, sizes, strict=True):
        if left + size[0] > width:
            left, top, height = 0.0, top - height, 0.0
        placed.append(shape + np.array([left - shape[:, 0].min(), top - shape[:, 1].max()]))
        left, height = left + size[0], max(height, size[1])
    return np.vstack(placed)
