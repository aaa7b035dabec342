"""The degrees that a model must explain, and the means to simulate against them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse

from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.engine.model import Model
from edgesat.measure.canonical import canonical
from edgesat.measure.statistics import STATISTICS, measure, resolution
from edgesat.models.family import Columns, Family, Size
from edgesat.network import Degrees, FloatArray, IntArray, Network
from edgesat.snapshot.inputs import inputs_of
from edgesat.snapshot.simulation import Simulations, simulate
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

REPLICATES, FEWEST_REPLICATES = 999, 99
_FAR_DENSER = 2
_SMALL_EDGES = 1200


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    """One network's degrees, with the seed and effort to spend on them."""

    degrees: IntArray  # Of the linked nodes only: no growth model leaves a node isolated.
    # The networks simulated for each model's test. Unless `is_exact`, the test of structure stops
    # once its answer is clear.
    replicates: int
    seed: int
    runner: Runner
    # The network's `STATISTICS`, and for the composed model its profile too. Without them, only its
    # degrees are compared.
    measured: FloatArray | None = None
    is_exact: bool = False

    @classmethod
    def of(cls, data: Network | Degrees, replicates: int | None, seed: int, runner: Runner) -> Self:
        """Measure the data, in a way that depends on neither the nodes' names nor their order."""
        return cls(
            degrees=np.sort(data.degrees[data.degrees > 0]),
            measured=measure(canonical(data), profile=True) if isinstance(data, Network) else None,
            replicates=replicates or affordable(5 * data.n_edges, most=REPLICATES, fewest=199),
            is_exact=replicates is not None,
            seed=seed,
            runner=runner,
        )

    @property
    def n(self) -> int:
        return len(self.degrees)

    @cached_property
    def edges(self) -> int:
        return int(self.degrees.sum()) // 2

    @cached_property
    def histogram(self) -> "scipy.sparse.csr_array[np.int32]":
        """The degrees as one row like those of an ensemble."""
        return scipy.sparse.csr_array(np.bincount(self.degrees)[np.newaxis].astype(np.int32))

    @property
    def size(self) -> Size:
        return Size(self.n, self.edges)

    @property
    def has_structure(self) -> bool:
        return self.measured is not None

    @cached_property
    def statistics(self) -> FloatArray:
        if self.measured is None:
            return measure(Degrees(degrees=self.degrees))
        return self.measured[: len(STATISTICS)]

    @property
    def inputs(self) -> FloatArray:
        """What the trained posterior reads."""
        measured = self.statistics if self.measured is None else self.measured
        return np.asarray(inputs_of(self.degrees[np.newaxis], measured[np.newaxis])[0])

    @cached_property
    def resolution(self) -> FloatArray:
        return resolution(self.statistics, self.n, self.edges)

    def affordable(self, most: int, *, fewest: float) -> int:
        """Scale a number of measured networks down as they grow, to the share `fewest` at least."""
        return int(most * np.clip((_SMALL_EDGES / self.edges) ** 0.4, fewest, 1))

    def grow(
        self,
        source: Family | Model,
        settings: Columns | int,
        *,
        nodes: int | None = None,
        most_edges: int | None = None,
    ) -> Simulations:
        """Grow networks of the target's size, and measure them as it was measured."""
        return simulate(
            source,
            settings,
            nodes or self.n,
            edges=self.edges,
            structure=self.has_structure,
            most_edges=most_edges,
            seed=self.seed,
            runner=self.runner,
        )

    def explore(self, family: Family, settings: Columns) -> FloatArray:
        """The statistics that a search learns from.

        A network far denser than the data is slow to measure, and its degrees alone rule it out.
        """
        return self.grow(family, settings, most_edges=_FAR_DENSER * self.edges).statistics

    def branch(self, *purpose: str | int) -> Self:
        """The same target with an independent seed."""
        return replace(self, seed=derive_seed(self.seed, *purpose))

    def simulate(self, model: Model, replicates: int, *, nodes: int | None = None) -> Ensemble:
        """Grow so many networks of the target's size, and keep only their degrees."""
        n = nodes or self.n
        return run_ensemble(model, n, replicates=replicates, seed=self.seed, runner=self.runner)


def affordable(edges: int, *, most: int, fewest: int) -> int:
    """Scale a number of simulations down from `most` as networks pass 30,000 edges."""
    return int(np.clip(most * (30_000 / max(edges, 1)) ** 0.5, fewest, most))
