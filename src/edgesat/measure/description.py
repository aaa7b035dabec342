"""What was read: the counts that `edgesat describe` prints."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import scipy

from edgesat.network import Data, IntArray, Network, Values, stated
from edgesat.support.display import Shown


@dataclass(frozen=True, kw_only=True)
class AttributeCounts:
    """How an attribute was read, how many values it takes, and how many nodes have none."""

    kind: Literal["number", "category"]
    distinct: int
    blanks: int


@dataclass(frozen=True, kw_only=True)
class Description(Shown):
    """The size of a data set, and what was done to it on the way in."""

    kind: Literal["network", "degrees", "values"]
    source: str
    reading: str  # One line on how the input was read.
    nodes: int  # Isolated nodes included. For values, how many there are.
    edges: int | None = None  # None for values, and for degrees with an odd sum.
    max_degree: int | None = None
    isolated: int | None = None
    # Each isolated node counts as one. None where the edges are not known.
    components: int | None = None
    # Where direction was kept, the distinct pairs of a sender and a receiver.
    arcs: int | None = None
    # For each attribute of the nodes, its ``kind``, its ``distinct`` values and its ``blanks``.
    attributes: dict[str, AttributeCounts] = field(default_factory=dict)
    largest_value: float | None = None  # For values only.
    loops_dropped: int = 0
    repeats_merged: int = 0
    notes: tuple[str, ...] = ()  # A sentence for each reduction besides loops and repeats.


def describe(data: Data) -> Description:
    """Count the nodes, edges and components of `data`, and say how it was read."""
    origin = data.origin
    common = Description(
        kind="values",
        source=origin.source,
        reading=origin.reading,
        nodes=len(data.values) if isinstance(data, Values) else int(data.n_nodes),
        loops_dropped=origin.loops_dropped,
        repeats_merged=origin.repeats_merged,
        notes=origin.notes,
    )
    if isinstance(data, Values):
        return replace(common, largest_value=float(data.values.max(initial=0)))
    common = replace(
        common,
        edges=data.n_edges,
        max_degree=int(data.degrees.max(initial=0)),
        isolated=int(data.n_nodes - np.count_nonzero(data.degrees)),
    )
    if isinstance(data, Network):
        return replace(
            common,
            kind="network",
            components=count_components(data),
            arcs=None if data.arcs is None else len(data.arcs),
            attributes={name: _count_values(values) for name, values in data.attributes.items()},
        )
    obstacle = why_not_graphical(data.degrees)
    if obstacle is None:
        return replace(common, kind="degrees")
    note = f"No simple graph has exactly these degrees ({obstacle}), so they count as a sample."
    edges = None if data.degrees.sum() % 2 else data.n_edges
    return replace(common, kind="degrees", edges=edges, notes=(*origin.notes, note))


def why_not_graphical(degrees: IntArray) -> str | None:
    """Say why no simple graph has these degrees, or return None if one does.

    >>> why_not_graphical(np.array([1, 1, 1]))
    'their sum, 3, is odd'
    """
    rising = np.sort(degrees[degrees > 0])
    n, total = len(rising), int(rising.sum())
    if n and rising[-1] >= n:
        return f"degree {rising[-1]:,} needs more than the {n - 1:,} other linked nodes"
    if total % 2:
        return f"their sum, {total:,}, is odd"
    # Erdős–Gallai: the k largest degrees must fit among themselves and the other nodes.
    k = np.arange(1, rising.max(initial=0) + 1)
    smallest = np.concatenate([[0], np.cumsum(rising)])
    below = np.minimum(np.searchsorted(rising, k), n - k)
    room = k * (k - 1) + smallest[below] + k * (n - k - below)
    if np.any(total - smallest[n - k] > room):
        return "the hubs need more partners than there are"
    return None


def _count_values(values: np.ndarray) -> AttributeCounts:
    known = [value for _, value in stated(values)]
    return AttributeCounts(
        kind="category" if values.dtype == object else "number",
        distinct=len(set(known)),
        blanks=len(values) - len(known),
    )


def count_components(network: Network) -> int:
    ones, shape = np.ones(network.n_edges, dtype=np.int8), (network.n_nodes, network.n_nodes)
    links = scipy.sparse.csr_array((ones, tuple(network.edges.T)), shape=shape)
    return int(scipy.sparse.csgraph.connected_components(links, directed=False)[0])
