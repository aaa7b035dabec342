"""The plain values that hold data: a network, a list of degrees, a sample of values."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from edgesat.errors import InputError

if TYPE_CHECKING:
    import igraph
    import networkx
    import scipy.sparse

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float64]
EdgeArray = NDArray[np.int32]

# np.bincount copies its input to int64, so long edge lists are counted in blocks.
_COUNTING_BLOCK = 1 << 21


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where data came from, and what was done to make it a simple undirected graph."""

    # The file's name without its folder, or a few words on an object in memory.
    source: str = "data in memory"
    reading: str = ""  # One line on how the input was read.
    checksum: str | None = None  # SHA-256 of the input's bytes, where it was a file.
    loops_dropped: int = 0
    repeats_merged: int = 0
    # A sentence, with its count, for every other reduction: direction, weights, zeros.
    notes: tuple[str, ...] = ()
    seed: int | None = None  # For a grown network, the seed that grows it again.


@dataclass(frozen=True, kw_only=True, eq=False)
class Network:
    """A simple undirected graph on the nodes 0 to ``n_nodes - 1``.

    Attributes
    ----------
    edges : ndarray of shape (K, 2)
        In order of creation or first appearance. A grown network numbers its nodes by arrival.
        Any list of pairs may be given, without loops or repeats.
    names : sequence of str or None
        The nodes' labels, where they have any.
    ordered : bool
        Whether the order of `edges` is the order in which they formed.
    times : ndarray or None
        For time-stamped data, when each edge first appeared; never decreasing.
    weights : ndarray or None
        Where the data have weights, each edge's sum of them. No model uses them.
    contacts : ndarray of shape (R, 2) or None
        For time-stamped data and sequences, every record between two different nodes, in order
        and with its repeats. `contact_times` holds their times, where there are any.
    sequences : tuple of ndarray or None
        For sequences, the nodes of each bout as they were read, with immediate repeats.
    two_mode : bool
        Whether the nodes are of two kinds, such as plants and pollinators, with edges only between.
    arcs : ndarray of shape (A, 2) or None
        Where direction was kept, each distinct (sender, receiver), in order of first appearance.
        Each row of `edges` and `contacts` then names its sender first.
    attributes : mapping of str to ndarray
        A value for each node: floats with NaN for a blank, or else objects, text with None.
    time_zero : int
        Times count from this stamp. It is 0 unless floats could not keep the stamps apart.

    Raises
    ------
    InputError
        If `edges` are not those of such a graph. `as_network` takes any list of pairs.
    """

    n_nodes: int
    edges: EdgeArray = field(repr=False)
    names: Sequence[str] | None = field(default=None, repr=False)
    ordered: bool = False
    times: FloatArray | None = field(default=None, repr=False)
    weights: FloatArray | None = field(default=None, repr=False)
    contacts: EdgeArray | None = field(default=None, repr=False)
    contact_times: FloatArray | None = field(default=None, repr=False)
    sequences: tuple[NDArray[np.int32], ...] | None = field(default=None, repr=False)
    two_mode: bool = False
    arcs: EdgeArray | None = field(default=None, repr=False)
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    time_zero: int = 0
    origin: Origin = Origin()

    def __post_init__(self) -> None:
        if not (isinstance(self.n_nodes, numbers.Integral) and 0 <= self.n_nodes < 2**31):
            raise InputError(f"n_nodes must be a whole number of at least 0, got {self.n_nodes}")
        vars(self).update(n_nodes=int(self.n_nodes), edges=_simple_edges(self.edges, self.n_nodes))
        if self.names is not None and len(self.names) != self.n_nodes:
            raise InputError(f"there are {len(self.names)} names for {self.n_nodes} nodes")
        for name, values in self.attributes.items():
            if len(values) != self.n_nodes:
                raise InputError(f"{name} has {len(values)} values for {self.n_nodes} nodes")
        vars(self)["attributes"] = {name: _as_attribute(x) for name, x in self.attributes.items()}
        if self.times is not None:
            vars(self)["times"] = times = np.asarray(self.times, dtype=np.float64)
            if times.shape != (self.n_edges,) or not (np.diff(times) >= 0).all():
                raise InputError("times must hold one number for each edge, and never decrease")

    @classmethod
    def trusted(cls, *, n_nodes: int, edges: EdgeArray, **fields: Any) -> Network:
        """Make a network without any check, of edges that are simple by construction."""
        network = object.__new__(cls)
        vars(network).update({"attributes": {}} | fields, n_nodes=n_nodes, edges=edges)
        return network

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    @property
    def directed(self) -> bool:
        """Whether direction was kept, in `arcs`."""
        return self.arcs is not None

    @property
    def links(self) -> EdgeArray:
        """The arcs where direction was kept, and else the edges."""
        return self.edges if self.arcs is None else self.arcs

    @property
    def link_times(self) -> FloatArray | None:
        """When each of `links` first appeared. Without contacts, an arc has its edge's time."""
        if self.times is None or self.arcs is None:
            return self.times
        if self.contacts is not None and self.contact_times is not None:
            return self.contact_times[first_rows(arc_keys(self.contacts))]
        order = np.argsort(keys := pair_keys(self.edges))
        return self.times[order[np.searchsorted(keys, pair_keys(self.arcs), sorter=order)]]

    @cached_property
    def degrees(self) -> IntArray:
        """Each node's degree."""
        degrees = np.zeros(self.n_nodes, dtype=np.int64)
        step = max(_COUNTING_BLOCK, self.n_nodes)
        for first in range(0, self.n_edges, step):
            degrees += np.bincount(self.edges[first : first + step].ravel(), minlength=self.n_nodes)
        return degrees

    def to_networkx(self) -> networkx.Graph[Any]:
        """Convert to a NetworkX graph, with any direction and attributes. Nodes are the names."""
        import networkx

        labels: Sequence[Any] = range(self.n_nodes) if self.names is None else self.names
        graph: networkx.Graph[Any] = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(labels)
        for name, values in self.attributes.items():
            for node, value in stated(values):
                graph.nodes[labels[node]][name] = value
        graph.add_edges_from((labels[i], labels[j]) for i, j in self.links.tolist())
        return graph

    def to_igraph(self) -> igraph.Graph:
        """Convert to an igraph graph, with any direction and attributes.

        Names go to the vertex attribute ``name``, and an attribute of that name to ``name_``.
        """
        import igraph

        graph = igraph.Graph(n=self.n_nodes, edges=self.links.tolist(), directed=self.directed)
        if self.names is not None:
            graph.vs["name"] = list(self.names)
        for name, values in self.attributes.items():
            graph.vs["name_" if name == "name" else name] = values.tolist()
        return graph

    def to_scipy(self) -> scipy.sparse.csr_array[np.int64]:
        """Convert to the symmetric sparse adjacency matrix."""
        import scipy.sparse

        rows, columns = self.edges.ravel(), self.edges[:, ::-1].ravel()
        ones = np.ones(len(rows), dtype=np.int64)
        return scipy.sparse.csr_array((ones, (rows, columns)), shape=(self.n_nodes, self.n_nodes))


@dataclass(frozen=True, kw_only=True, eq=False)
class Degrees:
    """The degrees of a network whose edges are not known."""

    degrees: IntArray
    origin: Origin = Origin()

    @property
    def n_nodes(self) -> int:
        return len(self.degrees)

    @property
    def n_edges(self) -> int:
        return int(self.degrees.sum()) // 2


@dataclass(frozen=True, kw_only=True, eq=False)
class Values:
    """Positive values that are not degrees, such as link weights or gene family sizes."""

    values: FloatArray
    origin: Origin = Origin()


Data = Network | Degrees | Values
SomeData = TypeVar("SomeData", bound=Data)


def with_origin(data: SomeData, **changes: Any) -> SomeData:
    """The same data with some fields of its origin changed, and without checking it again."""
    changed = copy.copy(data)
    vars(changed)["origin"] = replace(data.origin, **changes)
    return changed


def pair_keys(edges: NDArray[Any]) -> IntArray:
    """One number for each pair of nodes, whichever of them comes first."""
    keys: IntArray = np.minimum(edges[:, 0], edges[:, 1]).astype(np.int64)
    keys <<= 32
    keys |= np.maximum(edges[:, 0], edges[:, 1])
    return keys


def arc_keys(arcs: NDArray[Any]) -> IntArray:
    """One number for each sender and receiver."""
    keys: IntArray = arcs[:, 0].astype(np.int64) << 32 | arcs[:, 1]
    return keys


def first_rows(keys: IntArray) -> IntArray:
    """Where each key first appears, in order."""
    return np.sort(np.unique(keys, return_index=True)[1])


def stated(values: NDArray[Any]) -> list[tuple[int, float | str]]:
    """Each node that has a value of an attribute, with that value."""
    return [(node, x) for node, x in enumerate(values.tolist()) if x is not None and x == x]


def _as_attribute(values: Any) -> NDArray[Any]:
    array = np.asarray(values)
    return array.astype(float if array.dtype.kind in "iuf" else object, copy=False)


def _simple_edges(pairs: Any, n_nodes: int) -> EdgeArray:
    try:
        edges = np.asarray(pairs if hasattr(pairs, "__array__") else list(pairs))
    except (TypeError, ValueError):
        edges = np.array([None])
    if not edges.size:
        return np.empty((0, 2), np.int32)
    advice = "as_network takes any list of pairs"
    if edges.shape[1:] != (2,) or edges.dtype.kind not in "iu":
        raise InputError(f"edges must be pairs of whole numbers; {advice}")
    if edges.min() < 0 or edges.max() >= n_nodes:
        stray = edges[((edges < 0) | (edges >= n_nodes)).any(axis=1)][0].tolist()
        raise InputError(f"the edge {stray} is not between nodes 0 to {n_nodes - 1}; {advice}")
    edges = np.ascontiguousarray(edges, dtype=np.int32)
    keys = np.sort(pair_keys(edges))
    if (edges[:, 0] == edges[:, 1]).any() or (keys[1:] == keys[:-1]).any():
        raise InputError(f"edges must hold no loop and no pair twice; {advice}")
    return edges
