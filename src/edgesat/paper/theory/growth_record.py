"""F(k,t), K(t) and k(s,t) as measured on an ensemble while it grows (Figs 6 and 7)."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from edgesat.engine.ensemble import measure_replicates
from edgesat.errors import ParameterError
from edgesat.measure.saturation import SaturationCurve, pool_saturation, saturation_by_degree
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray, IntArray, Network
from edgesat.paper.theory.rate_equation import Trajectories, checked_times, count_at
from edgesat.support.checks import newcomer_probability, whole_number
from edgesat.support.display import Shown
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed

_TRACED_TIMES = 100


@dataclass(frozen=True, kw_only=True, eq=False)
class GrowthRecord(Shown):
    """Means over an ensemble, taken as it grew. Time t is the moment at which node t joined."""

    n: int
    p: float
    m: int
    replicates: int
    seed: int
    # F(k,t): a `SaturationCurve` for each time asked for, pooled over the replicates.
    saturation: dict[int, SaturationCurve] = field(repr=False)
    # The mean largest degree at the same times.
    largest_degrees: dict[int, float] = field(repr=False)
    # The mean k(s,t) of the nodes followed, at about 100 times evenly spaced in log t.
    trajectories: Trajectories = field(repr=False)
    edge_counts: FloatArray = field(repr=False)  # The mean K(t) at ``trajectories.times``.

    def edge_count(self, t: float) -> float:
        """The mean K(t), interpolated on logarithmic axes, for t from m + 1 to n."""
        return count_at(self.trajectories.times, self.edge_counts, t)

    def degree_distribution(self, t: int) -> FloatArray:
        """The mean P(k,t), indexed by k, at one of the times in `saturation`."""
        if t not in self.saturation:
            raise ParameterError(f"t must be one of {list(self.saturation)}, got {t}")
        curve = self.saturation[t]
        return np.asarray(np.bincount(curve.degrees, curve.counts) / curve.counts.sum())


def record_growth(
    n: int,
    *,
    p: float | str,
    m: int,
    times: Iterable[int] | None = None,
    joined: Iterable[int] | None = None,
    replicates: int = 200,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
) -> GrowthRecord:
    """Grow an ensemble of the paper's model, and measure it along the way.

    Parameters
    ----------
    times : iterable of int, optional
        When to measure F(k,t) and P(k,t). By default n, n/2, n/4 and so on, at most
        seven times, none of them before 10 m unless it is n.
    joined : iterable of int, optional
        The times s at which the nodes to follow joined. By default, `times`.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three.

    Examples
    --------
    >>> record = record_growth(100, p=1, m=2, times=[10, 100], replicates=5, rng=1)
    >>> round(record.edge_count(100))
    197
    """
    model = Saturation(p=newcomer_probability(p), m=m)
    first = model.m + 1
    n = whole_number("n", n, least=first + 1)
    replicates = whole_number("replicates", replicates, least=1)
    if times is None:
        times = [n, *(n >> halved for halved in range(1, 7) if n >> halved >= 10 * model.m)]
    snapshots = checked_times("times", times, first=first, last=n)
    followed = snapshots if joined is None else checked_times("joined", joined, first=first, last=n)
    spread = np.geomspace(first, n, _TRACED_TIMES).round().astype(np.int64)
    traced = np.unique(np.concatenate([spread, snapshots, followed]))

    seed = resolve_seed(rng)
    replay = partial(_replay, m=model.m, snapshots=snapshots, followed=followed, traced=traced)
    with running(workers, executor, progress, runner) as runner:
        histories = measure_replicates(
            model, n, replay, replicates=replicates, seed=seed, runner=runner, label="growing"
        )
    curves, degrees, edge_counts = zip(*histories, strict=True)
    curves_at = dict(zip(snapshots.tolist(), zip(*curves, strict=True), strict=True))
    largest = np.mean([[curve.degrees[-1] for curve in each] for each in curves], axis=0)
    mean_degrees = np.where(traced >= followed[:, None], np.mean(degrees, axis=0), np.nan)
    return GrowthRecord(
        n=n,
        p=model.p,
        m=model.m,
        replicates=replicates,
        seed=seed,
        saturation={t: pool_saturation(each) for t, each in curves_at.items()},
        largest_degrees=dict(zip(curves_at, largest.tolist(), strict=True)),
        trajectories=Trajectories(joined=followed, times=traced, degrees=mean_degrees),
        edge_counts=np.mean(edge_counts, axis=0),
    )


def _replay(
    network: Network, *, m: int, snapshots: IntArray, followed: IntArray, traced: IntArray
) -> tuple[list[SaturationCurve], IntArray, IntArray]:
    """Read one network's past from the order of its edges."""
    newest = np.maximum.accumulate(np.maximum(network.edges[:, 0], network.edges[:, 1]))

    def edges_at(times: IntArray) -> IntArray:
        return np.where(times > m + 1, np.searchsorted(newest, times - 1) + m, m * (m + 1) // 2)

    curves = [
        saturation_by_degree(Network.trusted(n_nodes=t, edges=network.edges[:count]))
        for t, count in zip(snapshots.tolist(), edges_at(snapshots), strict=True)
    ]
    edge_counts, ends = edges_at(traced), network.edges.ravel()
    degrees = [np.searchsorted(np.flatnonzero(ends == s - 1), 2 * edge_counts) for s in followed]
    return curves, np.array(degrees), edge_counts
