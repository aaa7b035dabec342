"""The extended model's prior: from points in the unit cube to models with the observed edges.

The last three coordinates are m_spread, a and fitness_spread. With inside edges, a first
one divides the edges between newcomers and inside attempts. It runs along the curve of
(p, m) that keeps the edge count: from p = 1, through falling p, to m = 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.special import gammainc

from edgesat.models.extended import Extended
from edgesat.models.saturation import rough_inside_edges
from edgesat.network import FloatArray

LARGEST = {"m_spread": 2.0, "a": 1.5, "fitness_spread": 1.5}
"""Each of these is uniform from 0 to its largest value."""

# This much of a coordinate rests on its bound, so that an interval can reach p = 1, m = 1
# or a spread of 0, and with them the simpler models.
_ON_BOUND = 0.08
_MOST_ATTEMPTS_PER_EDGE = 40


@dataclass(frozen=True, kw_only=True)
class ExtendedSpace:
    """The extended models that give `n` nodes about `edges` edges."""

    n: int
    edges: int
    inside_edges: bool

    @property
    def dimensions(self) -> int:
        return len(LARGEST) + self.inside_edges

    @property
    def _edges_per_node(self) -> float:
        return max(self.edges / (self.n - 1), 1.0)

    def inside_per_node(self, points: FloatArray) -> FloatArray:
        """The inside edges that each point means to make, for each newcomer."""
        if not self.inside_edges:
            return np.zeros(len(points))
        total = self._edges_per_node
        along = np.clip((points[:, 0] - _ON_BOUND) / (1 - 1.5 * _ON_BOUND), 0, 1)
        inside = total - (total + 1) / (1 + total ** (2 * along - 1))
        return np.where(along > 0, np.maximum(inside, 0), 0.0)

    def parameters(self, points: FloatArray, boost: FloatArray) -> dict[str, FloatArray]:
        """Each point's parameters; `boost` is the log of a correction to its inside attempts."""
        spreads = np.clip((points[:, -3:] - _ON_BOUND) / (1 - _ON_BOUND), 0, 1)
        m_spread = LARGEST["m_spread"] * spreads[:, 0]
        inside = self.inside_per_node(points)
        rates, made = self._rough_inside_edges
        attempts = np.interp(inside, made, rates) * np.exp(boost)
        brought = np.clip(self._edges_per_node - inside, 1, self._edges_per_node)
        return {
            "p": 1 / (1 + np.minimum(attempts, _MOST_ATTEMPTS_PER_EDGE * self._edges_per_node)),
            "m": brought * self._uncapping(np.column_stack([m_spread, brought])),
            "m_spread": m_spread,
            "a": LARGEST["a"] * points[:, -2],
            "fitness_spread": LARGEST["fitness_spread"] * spreads[:, 2],
        }

    def models(self, points: FloatArray, boost: FloatArray) -> list[Extended]:
        p, m, m_spread, a, fitness = (
            column.tolist() for column in self.parameters(points, boost).values()
        )
        return [
            Extended(p=p[i], m=m[i], m_spread=m_spread[i], a=a[i], fitness_spread=fitness[i])
            for i in range(len(points))
        ]

    def boost_needed(self, points: FloatArray, edge_excess: FloatArray) -> FloatArray:
        """The change of boost that would have given each simulation the observed edge count."""
        inside_share = self.inside_per_node(points) / self._edges_per_node
        # Inside edges grow about as attempts**0.7. Where there are few, they cannot help.
        return np.clip(-edge_excess / (0.7 * np.maximum(inside_share, 0.2)), -2, 2)

    @cached_property
    def _rough_inside_edges(self) -> tuple[FloatArray, FloatArray]:
        rates = np.append(0, np.geomspace(1e-2, 1e7, 200))
        return rates, np.array([rough_inside_edges(self.n, 1 / (1 + r)) / self.n for r in rates])

    @cached_property
    def _uncapping(self) -> "RegularGridInterpolator[np.float64]":
        """m over the edges really brought, since node t can bring no more than t."""
        spreads = np.linspace(0, LARGEST["m_spread"], 11)
        brought = np.geomspace(1, self._edges_per_node + 1e-6, 24)
        ms = np.geomspace(1 + 1e-9, 30 * self._edges_per_node, 60)
        times = np.unique(np.round(np.geomspace(1, self.n - 1, 60)))
        every_time = np.arange(1, self.n)
        ratios = []
        for spread in spreads:
            shape, extra, room = max(spread, 0.02) ** -2, ms[:, np.newaxis] - 1, times - 1
            reach = shape * room / extra
            means = 1 + extra * gammainc(shape + 1, reach) + room * (1 - gammainc(shape, reach))
            really = [np.interp(every_time, times, row).mean() for row in means]
            ratios.append(np.maximum(np.interp(brought, really, ms) / brought, 1))
        return RegularGridInterpolator((spreads, brought), np.array(ratios))
