"""The statistics by which networks are compared: the same code for data and simulations."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from edgesat.measure._profile_kernels import WIDTH
from edgesat.measure._statistics_kernels import BANDS, SOURCES, measure_degrees, measure_networks
from edgesat.measure._statistics_kernels import DEGREE_COUNT as DEGREE_COUNT
from edgesat.network import Degrees, FloatArray, Network


def _of_size(values: FloatArray) -> FloatArray:
    return np.log(values + 0.05)


def _of_share(values: FloatArray) -> FloatArray:
    return np.arcsin(np.sqrt(np.clip(values, 0, 1)))


def _of_correlation(values: FloatArray) -> FloatArray:
    return np.arctanh(0.98 * np.nan_to_num(values))


@dataclass(frozen=True)
class Statistic:
    """One number that describes a network. Isolated nodes never count."""

    name: str
    label: str  # Its name in a sentence.
    meaning: str
    # Takes it to a scale on which its noise is about even and normal.
    scale: Callable[[FloatArray], FloatArray]
    # What its smallest change is: one, or a share of one node or edge.
    step: Literal["one", "node", "edge"] | None = None


# fmt: off
STATISTICS = (
    Statistic("mean_degree", "mean degree", "links of the average node", _of_size, "node"),
    Statistic("max_degree", "largest degree", "links of the best-linked node", _of_size, "one"),
    Statistic("degree_spread", "spread of degrees", "their standard deviation", _of_size),
    Statistic("leaves", "share of leaves", "nodes with one link", _of_share, "node"),
    *(
        Statistic(
            f"degree_{100 * low:.0f}_{100 * high:.0f}",
            f"degree at percentiles {100 * low:.0f}–{100 * high:.0f}",
            "geometric mean, with ties spread over k ± ½",
            _of_size,
        )
        for low, high in pairwise(BANDS)
    ),
    Statistic("transitivity", "transitivity",
              "two-edge paths whose ends are linked", _of_share),
    Statistic("local_clustering", "local clustering",
              "linked pairs among a node's neighbours, averaged; 0 for a leaf", _of_share, "node"),
    Statistic("hub_clustering", "clustering of hubs",
              "the same for the √n nodes of highest degree", _of_share),
    Statistic("clique_nodes", "share of nodes inside a clique",
              "nodes whose neighbours are all linked to each other", _of_share, "node"),
    Statistic("open_edges", "share of edges in no triangle",
              "edges whose ends have no common neighbour", _of_share, "edge"),
    Statistic("squares", "share of paths closing a square",
              "three-edge paths whose ends are linked", _of_share),
    Statistic("assortativity", "assortativity",
              "correlation of the degrees at an edge's two ends", _of_correlation),
    Statistic("log_assortativity", "assortativity of log degrees",
              "the same, less ruled by hubs", _of_correlation),
    Statistic("rich_club", "rich club", "linked pairs among the hubs", _of_share, "node"),
    Statistic("hub_saturation", "saturation of hubs",
              "the chance F that a hub's attempt at an inside edge is lost", _of_share),
    Statistic("max_core", "largest core number",
              "the largest k for which some nodes all have k links among them", _of_size, "one"),
    Statistic("mean_core", "mean core number",
              "how deep in such a core the average node lies", _of_size, "node"),
    Statistic("giant", "largest component's share",
              "nodes in the largest connected piece", _of_share, "node"),
    Statistic("components", "number of components", "connected pieces", _of_size, "one"),
    Statistic("mean_distance", "mean distance",
              f"steps from {SOURCES} nodes, evenly spaced by degree, to all they reach", _of_size),
    Statistic("distance_spread", "spread of distances", "their standard deviation", _of_size),
    Statistic("persistence", "separation into regions",
              "near 1 where a random walk is slow to leave its part of the network",
              _of_correlation),
)
"""Those of degrees come first: there are `DEGREE_COUNT` of them."""
# fmt: on


def measure(
    data: Network | Degrees, *, core_size: bool = False, profile: bool = False
) -> FloatArray:
    """Return the `STATISTICS` of a network, or without edges those of its degrees.

    `core_size` adds the nodes in the innermost core, a number too jumpy to fit. `profile` adds
    that, and then what the trained posterior reads of the nodes' surroundings.

    >>> path = Network(n_nodes=3, edges=np.array([[0, 1], [1, 2]], dtype=np.int32))
    >>> found = dict(zip((each.name for each in STATISTICS), measure(path).tolist()))
    >>> found["max_degree"], found["transitivity"], round(found["mean_distance"], 2)
    (2.0, 0.0, 1.33)
    """
    if isinstance(data, Degrees):
        row = np.zeros(DEGREE_COUNT)
        padding = np.zeros(max(data.degrees.max() + 1 - data.n_nodes, 0), np.int64)
        measure_degrees(np.append(data.degrees, padding), row)
        return row
    rows = np.zeros((1, len(STATISTICS) + (1 + WIDTH if profile else core_size)))
    ends = np.require(data.edges, np.int32, ["C", "W"]).ravel()
    measure_networks(ends, np.array([0, len(ends)]), np.zeros((1, data.n_nodes), np.int32), rows)
    return rows.ravel()


def rescale(rows: FloatArray) -> FloatArray:
    """Put each statistic, along the last axis, on its own `Statistic.scale`."""
    columns = zip(STATISTICS, np.moveaxis(rows, -1, 0), strict=False)
    return np.stack([statistic.scale(column) for statistic, column in columns], axis=-1)


def resolution(row: FloatArray, nodes: int, edges: int) -> FloatArray:
    """The least noise that each statistic is taken to have near `row`, on its own scale.

    It keeps a statistic that a model holds constant, or nearly, from outweighing the rest:
    one stray leaf is an ordinary deviation.
    """
    sizes = {"one": 0.5, "node": 1 / nodes, "edge": 1 / edges, None: 0.0}
    step = np.array([sizes[statistic.step] for statistic in STATISTICS[: len(row)]])
    here = rescale(row)
    steps = np.maximum(rescale(row + step) - here, here - rescale(row - step * (row > step)))
    floors: FloatArray = np.maximum(steps, 0.03 / nodes**0.5)
    return floors
