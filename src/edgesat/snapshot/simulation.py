"""The one path by which a fit grows networks and measures them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from edgesat.engine.ensemble import Ensemble, HistogramRows, histograms_of
from edgesat.engine.model import Batch, Keys, Model
from edgesat.measure._statistics_kernels import DEGREE_COUNT, measure_networks
from edgesat.measure.statistics import STATISTICS
from edgesat.models.family import Columns, Family
from edgesat.network import FloatArray
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

# Nodes and edges in one task: some tens of milliseconds, and more where tasks cross a network.
_LOCAL_TASK, _REMOTE_TASK = 1 << 16, 1 << 19


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulations:
    """A row for each network: its `statistics`, its degrees, and the `effects` that made it."""

    n: int
    statistics: FloatArray
    effects: Columns
    histograms: tuple[HistogramRows, ...]

    def __add__(self, more: "Simulations") -> "Simulations":
        return _joined([self, more])

    @cached_property
    def ensemble(self) -> Ensemble:
        lost = self.effects["lost_share"]
        return Ensemble.of(self.histograms, n_nodes=self.n, seed=0, lost_shares=lost)


def _joined(parts: list[Simulations]) -> Simulations:
    return Simulations(
        n=parts[0].n,
        statistics=np.vstack([part.statistics for part in parts]),
        effects={x: np.concatenate([part.effects[x] for part in parts]) for x in parts[0].effects},
        histograms=tuple(rows for part in parts for rows in part.histograms),
    )


def simulate(
    source: Family | Model,
    settings: Columns | int,
    n: int,
    *,
    edges: int = 0,
    structure: bool = True,
    most_edges: int | None = None,
    seed: int,
    runner: Runner,
) -> Simulations:
    """Grow a network for each row of a family's `settings`, or so many of one model.

    `edges` is about how many each will have, for sharing out the work. A network with more
    than `most_edges` gets the structure that it had with so many.
    """
    count = settings if isinstance(settings, int) else len(next(iter(settings.values())))
    keys = np.random.PCG64(derive_seed(seed, "replicates")).random_raw(count)
    step = (_REMOTE_TASK if runner.executor else _LOCAL_TASK) // (n + edges) + 1
    step = -(-count // (-(-count // (step * runner.threads)) * runner.threads))  # Even shares.
    pieces = [slice(first, first + step) for first in range(0, count, step)]
    tasks = [partial(_grow, source, _part(settings, piece), n, keys[piece]) for piece in pieces]
    width, sizes = len(STATISTICS) if structure else DEGREE_COUNT, [len(keys[at]) for at in pieces]
    return _joined(
        runner.map(partial(_grow_and_measure, n, width, most_edges), tasks, "simulating", sizes)
    )


def _part(settings: Columns | int, piece: slice) -> Columns:
    return {} if isinstance(settings, int) else {key: x[piece] for key, x in settings.items()}


def _grow(source: Family | Model, settings: Columns, n: int, keys: Keys) -> Batch:
    if isinstance(source, Family):
        return source.grow(settings, n, keys)
    return Batch.of(source.simulate(n, key) for key in keys.tolist())


def _grow_and_measure(
    n: int, width: int, most_edges: int | None, grow: Callable[[], Batch]
) -> Simulations:
    batch = grow()
    cut = batch if most_edges is None or width == DEGREE_COUNT else batch.cut_to(most_edges)
    degrees, statistics = _measure(cut, n, width)
    if cut is not batch:
        degrees, statistics[:, :DEGREE_COUNT] = _measure(batch, n, DEGREE_COUNT)
    histograms = (histograms_of(degrees),)
    return Simulations(n=n, statistics=statistics, effects=batch.effects, histograms=histograms)


def _measure(batch: Batch, n: int, width: int) -> tuple[NDArray[np.int32], FloatArray]:
    count = len(batch.bounds) - 1
    degrees, statistics = np.zeros((count, n), np.int32), np.zeros((count, width))
    measure_networks(batch.ends, batch.bounds, degrees, statistics)
    return degrees, statistics
