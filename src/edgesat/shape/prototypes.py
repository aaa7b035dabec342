"""The mean degree distributions of a grid of (p, m) prototypes, for superposition."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from edgesat.engine.ensemble import run_ensemble
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

M_VALUES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16)
OCTAVES_OF_P = 7
"""p runs from 1 down to 2 to the minus this."""

STEPS_PER_OCTAVE = 16
SIMULATED_NODES = 40_000
"""Nodes behind each simulated prototype, over all of its networks."""

_SIMULATED_PER_OCTAVE = 2
_SIZES_KEPT = 4
# Shares at which quantiles are kept: even in the body, and ever finer into the tail.
_LEVELS = np.unique(np.r_[np.linspace(0, 1, 601), 1 - np.geomspace(0.3, 1e-5, 400)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Prototypes:
    """Prototypes of one size, a row each, with p falling within each m.

    A whole degree k is spread evenly from k − ½ to k + ½, which makes quantiles
    continuous, so that they can be interpolated between the simulated values of p.
    """

    nodes: int
    p: FloatArray
    m: IntArray
    largest: FloatArray
    quantiles: FloatArray

    @cached_property
    def coarse(self) -> IntArray:
        """The rows at whole octaves of p."""
        return np.flatnonzero(np.isclose(np.log2(self.p), np.round(np.log2(self.p))))

    def cumulative(self, row: int, points: FloatArray, scale: float | None) -> FloatArray:
        """Return a prototype's CDF at degrees, or at values where k_max stands for `scale`."""
        degrees = points if scale is None else points * (self.largest[row] / scale)
        return np.asarray(np.interp(degrees, self.quantiles[row], _LEVELS))

    def shares(self, inner_edges: FloatArray, scale: float | None) -> FloatArray:
        """Return each prototype's shares below, between and above `inner_edges`."""
        below = [self.cumulative(row, inner_edges, scale) for row in range(len(self.p))]
        return np.diff(below, prepend=0, append=1)


_last_used: dict[int, Prototypes] = {}


def prototypes_of_size(nodes: int, runner: Runner) -> Prototypes:
    """Return the grid at one size. It is a fixed table, so the last few are kept."""
    prototypes = _last_used.pop(nodes, None) or _simulate(nodes, runner)
    _last_used[nodes] = prototypes
    for stale in list(_last_used)[:-_SIZES_KEPT]:
        _last_used.pop(stale, None)
    return prototypes


def _simulate(nodes: int, runner: Runner) -> Prototypes:
    m_values = [m for m in M_VALUES if 2 * m < nodes]
    simulated = np.linspace(0, OCTAVES_OF_P, OCTAVES_OF_P * _SIMULATED_PER_OCTAVE + 1)
    octaves = np.linspace(0, OCTAVES_OF_P, OCTAVES_OF_P * STEPS_PER_OCTAVE + 1)
    models = [Saturation(p=2.0**-octave, m=m) for m in m_values for octave in simulated]
    rows = runner.map(partial(_summarise, nodes), models, f"prototypes of {nodes:,} nodes")
    blend = np.array([np.interp(octaves, simulated, unit) for unit in np.eye(len(simulated))]).T
    by_m = np.log(rows).reshape(len(m_values), len(simulated), -1)
    table = np.exp(blend @ by_m).reshape(len(m_values) * len(octaves), -1)
    return Prototypes(
        nodes=nodes,
        p=np.tile(2.0**-octaves, len(m_values)),
        m=np.repeat(m_values, len(octaves)),
        largest=table[:, 0].copy(),
        quantiles=table[:, 1:].copy(),
    )


def _summarise(nodes: int, model: Saturation) -> FloatArray:
    """Return the mean largest degree, and then the quantiles."""
    runs = run_ensemble(
        model,
        nodes,
        replicates=-(-SIMULATED_NODES // nodes),
        seed=derive_seed(0, "prototype", nodes, model.m, repr(model.p)),
        runner=Runner(workers=1),
    )
    shares = runs.degree_distribution[model.m :]
    edges = model.m - 0.5 + np.arange(len(shares) + 1)
    quantiles = np.interp(_LEVELS, np.append(0, np.cumsum(shares)), edges)
    return np.append(runs.max_degrees.mean(), quantiles)
