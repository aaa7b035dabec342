"""The one path by which a fit grows networks and measures them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from edgesat.engine.ensemble import Ensemble, HistogramRows, histograms_of
from edgesat.engine.model import Batch, Keys, Model
from edgesat.measure._statistics_kernels import DEGREE_COUNT, measure_networks
from edgesat.measure.statistics import STATISTICS
from edgesat.models.family import Columns, Family
from edgesat.network import FloatArray
from edgesat.parallel import Runner
from edgesat.seeds import derive_seed

# Nodes and edges in one task: some tens of milliseconds, and more where tasks cross a network.
_LOCAL_TASK, _REMOTE_TASK = 1 << 16, 1 << 19


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulations:
    """A row for each network: its `statistics`, its degrees, and the `effects` that made it."""

    statistics: FloatArray
    effects: Columns
    networks: Ensemble


def simulate(
    source: Family | Model,
    settings: Columns | int,
    n: int,
    *,
    edges: int = 0,
    structure: bool = True,
    seed: int,
    runner: Runner,
) -> Simulations:
    """Grow a network for each row of a family's `settings`, or so many of one model.

    `edges` is about how many each will have, for sharing out the work.
    """
    count = settings if isinstance(settings, int) else len(next(iter(settings.values())))
    keys = np.random.PCG64(derive_seed(seed, "replicates")).random_raw(count)
    step = (_REMOTE_TASK if runner.executor else _LOCAL_TASK) // (n + (edges or 3 * n)) + 1
    pieces = [slice(first, first + step) for first in range(0, count, step)]
    tasks: list[Callable[[], Batch]] = [
        partial(_grow_one_model, source, n, keys[piece])
        if isinstance(source, Model) or isinstance(settings, int)
        else partial(
            source.grow, {name: each[piece] for name, each in settings.items()}, n, keys[piece]
        )
        for piece in pieces
    ]
    width, sizes = len(STATISTICS) if structure else DEGREE_COUNT, [len(keys[at]) for at in pieces]
    parts = runner.map(partial(_grow_and_measure, n, width), tasks, "simulating", sizes)
    statistics, effects, rows = zip(*parts, strict=True)
    joined = {name: np.concatenate([part[name] for part in effects]) for name in effects[0]}
    return Simulations(
        statistics=np.vstack(statistics),
        effects=joined,
        networks=Ensemble.of(rows, n_nodes=n, seed=seed, lost_shares=joined["lost_share"]),
    )


def _grow_one_model(model: Model, n: int, keys: Keys) -> Batch:
    return Batch.of(model.simulate(n, key) for key in keys.tolist())


def _grow_and_measure(
    n: int, width: int, grow: Callable[[], Batch]
) -> tuple[FloatArray, Columns, HistogramRows]:
    batch = grow()
    count = len(batch.bounds) - 1
    degrees, statistics = np.zeros((count, n), np.int32), np.zeros((count, width))
    measure_networks(batch.ends, batch.bounds, degrees, statistics)
    return statistics, batch.effects, histograms_of(degrees)
