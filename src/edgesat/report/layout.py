"""Where to draw each node. Nothing here is random, so one network always gives one picture."""

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import serial_blas

_STEPS = 40
_GAP = 1.5
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def lay_out(edges: IntArray) -> FloatArray:
    """Place nodes 0 to n − 1, all linked, in the square from −1 to 1. Takes O(n²) a step.

    Distances on the page follow those along edges. An edge is shorter the more neighbours its
    ends share, which draws groups together and gives hubs room.
    """
    n = int(edges.max()) + 1
    links = np.eye(n, dtype=bool)
    links[edges[:, 0], edges[:, 1]] = links[edges[:, 1], edges[:, 0]] = True
    unshared = np.count_nonzero(links[edges[:, 0]] != links[edges[:, 1]], axis=1)
    graph = scipy.sparse.csr_array((np.sqrt(2 + unshared), tuple(edges.T)), shape=(n, n))
    distances = shortest_path(graph, directed=False)
    count, labels = connected_components(graph, directed=False)
    pieces = sorted((np.flatnonzero(labels == at) for at in range(count)), key=len, reverse=True)
    places = np.zeros((n, 2))
    with serial_blas():
        shapes = [_least_stress(distances[np.ix_(nodes, nodes)]) for nodes in pieces]
    places[np.concatenate(pieces)] = _pack(shapes)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(places / np.abs(places).max())


def _least_stress(distances: FloatArray) -> FloatArray:
    """Stress majorisation (Gansner, Koren and North 2004), from classical scaling."""
    n, squares = len(distances), distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = scipy.linalg.eigh(-centred / 2)
    # Nodes with the same neighbours start on one spot, and would never part.
    turns = _GOLDEN_ANGLE * np.arange(n)
    nudges = 0.2 * np.column_stack([np.cos(turns), np.sin(turns)])
    places = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1])) + nudges
    pulls = 1 / np.where(distances > 0, distances, np.inf)
    inverse = np.linalg.inv(np.diag((pulls**2).sum(axis=1)) - pulls**2 + 1 / n)
    for _ in range(_STEPS):
        forces = pulls / np.maximum(cdist(places, places), 1e-9)
        places = inverse @ (forces.sum(axis=1, keepdims=True) * places - forces @ places)
    return np.asarray(places)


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
