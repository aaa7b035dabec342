"""The mean degree distributions of a grid of (p, m) prototypes, for superposition."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from edgesat.engine.ensemble import run_ensemble
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray, IntArray
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

M_VALUES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16)
OCTAVES_OF_P, STEPS_PER_OCTAVE = 7, 16
"""p falls from 1 by so many octaves, in so many steps each."""

SIMULATED_NODES = 40_000
"""Nodes behind each simulated prototype, over all of its networks."""

PAPER_NODES, STORED = 1000, Path(__file__).with_name("prototypes.npz")
"""The usual size, and what `simulate` gives for it. ``validation/`` makes and checks the file."""

_SIMULATED_OCTAVES = np.linspace(0, OCTAVES_OF_P, 2 * OCTAVES_OF_P + 1)
_SIZES_KEPT = 4
# Shares at which quantiles are kept: even in the body, and ever finer into the tail.
_LEVELS = np.unique(np.r_[np.linspace(0, 1, 601), 1 - np.geomspace(0.3, 1e-5, 400)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Prototypes:
    """Prototypes of one size, a row each, with p falling within each m.

    A whole degree k is spread evenly from k − ½ to k + ½, which makes quantiles
    continuous, so that they can be interpolated between the simulated values of p.
    With a `scale`, they are of values, among which each mean largest degree stands for that.
    """

    nodes: int
    p: FloatArray
    m: IntArray
    largest: FloatArray
    quantiles: FloatArray
    scale: float | None = None

    @property
    def coarse(self) -> IntArray:
        """The rows at whole octaves of p."""
        return np.flatnonzero(np.isclose(np.log2(self.p), np.round(np.log2(self.p))))

    def cumulative(self, rows: Iterable[int], points: FloatArray) -> FloatArray:
        """Return the CDF of each of these prototypes at `points`."""
        units = self.largest / (self.scale or self.largest)
        return np.array([np.interp(points * units[i], self.quantiles[i], _LEVELS) for i in rows])


_last_used: dict[int, Prototypes] = {}


def prototypes_of_size(nodes: int, runner: Runner) -> Prototypes:
    """Return the grid at one size. It is a fixed table, so the last few are kept."""
    prototypes = _last_used.pop(nodes, None) or _interpolate(nodes, runner)
    _last_used[nodes] = prototypes
    for stale in list(_last_used)[:-_SIZES_KEPT]:
        _last_used.pop(stale, None)
    return prototypes


def simulate(nodes: int, runner: Runner) -> list[FloatArray]:
    """For each m and half octave of p, return the mean largest degree, and then P(k) from m on."""
    models = [
        Saturation(p=2.0**-x, m=m) for m in M_VALUES if 2 * m < nodes for x in _SIMULATED_OCTAVES
    ]
    return runner.map(partial(_simulate_one, nodes), models, f"prototypes of {nodes:,} nodes")


def _simulate_one(nodes: int, model: Saturation) -> FloatArray:
    seed = derive_seed(0, "prototype", nodes, model.m, repr(model.p))
    count = -(-SIMULATED_NODES // nodes)
    runs = run_ensemble(model, nodes, replicates=count, seed=seed, runner=Runner(workers=1))
    return np.append(runs.max_degrees.mean(), runs.degree_distribution[model.m :])


def _interpolate(nodes: int, runner: Runner) -> Prototypes:
    means = list(np.load(STORED).values()) if nodes == PAPER_NODES else simulate(nodes, runner)
    count, rows = len(_SIMULATED_OCTAVES), []
    m_values = M_VALUES[: len(means) // count]
    for m, mean in zip(np.repeat(m_values, count), means, strict=True):
        below, edges = np.append(0, np.cumsum(mean[1:])), m - 0.5 + np.arange(len(mean))
        rows.append(np.append(mean[0], np.interp(_LEVELS, below, edges)))
    octaves = np.linspace(0, OCTAVES_OF_P, OCTAVES_OF_P * STEPS_PER_OCTAVE + 1)
    blend = np.array([np.interp(octaves, _SIMULATED_OCTAVES, unit) for unit in np.eye(count)]).T
    table = np.vstack(np.exp(blend @ np.log(rows).reshape(len(m_values), count, -1)))
    p, m = np.tile(2.0**-octaves, len(m_values)), np.repeat(m_values, len(octaves))
    return Prototypes(nodes=nodes, p=p, m=m, largest=table[:, 0], quantiles=table[:, 1:])
