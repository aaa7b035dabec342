"""Many networks from one model, kept only as their degree histograms."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from edgesat.engine.grow import grow_from_key
from edgesat.engine.model import Keys, Model
from edgesat.models.catalogue import choose_model
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.checks import whole_number
from edgesat.support.display import Shown
from edgesat.support.memory import require_memory
from edgesat.support.parallel import Runner, while_awaited
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, derive_seed, resolve_seed

Result = TypeVar("Result")
HistogramRows = tuple[NDArray[np.int32], NDArray[np.int32], IntArray]
"""Some networks' distinct degrees, their counts, and how many of them each network has."""

# Draws in one task: a few milliseconds on threads, and more where tasks cross a network.
_WORK_PER_LOCAL_TASK, _WORK_PER_REMOTE_TASK = 1 << 20, 1 << 23
_WORK_PER_CALL_FROM_PYTHON = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Ensemble(Shown):
    """The degrees of many simulated networks.

    Attributes
    ----------
    histograms : sparse array of shape (replicates, largest degree + 1)
        How many nodes of each network have each degree.
    lost_shares : ndarray
        The share of each network's steps that fell on one node twice, or on a linked pair.
    seed : int
        Passed as `rng`, gives this ensemble again.
    """

    n_nodes: int
    seed: int
    histograms: "scipy.sparse.csr_array[np.int32]" = field(repr=False)
    lost_shares: FloatArray = field(repr=False)

    @classmethod
    def of(
        cls, rows: Sequence[HistogramRows], *, n_nodes: int, seed: int, lost_shares: FloatArray
    ) -> "Ensemble":
        degrees, counts, sizes = (np.concatenate(column) for column in zip(*rows, strict=True))
        histograms = scipy.sparse.csr_array((counts, degrees, np.append(0, np.cumsum(sizes))))
        return cls(n_nodes=n_nodes, seed=seed, histograms=histograms, lost_shares=lost_shares)

    @property
    def replicates(self) -> int:
        return len(self.lost_shares)

    @cached_property
    def edge_counts(self) -> IntArray:
        """Each network's number of edges."""
        ends = self.histograms.data * self.histograms.indices.astype(np.int64)
        return np.add.reduceat(ends, self.histograms.indptr[:-1]) // 2

    @cached_property
    def max_degrees(self) -> IntArray:
        """Each network's largest degree."""
        return np.asarray(self.histograms.indices[self.histograms.indptr[1:] - 1], np.int64)

    @cached_property
    def degree_distribution(self) -> FloatArray:
        """The mean P(k), indexed by k."""
        totals = np.bincount(self.histograms.indices, weights=self.histograms.data)
        return totals / (self.replicates * self.n_nodes)

    @cached_property
    def mean_survival(self) -> FloatArray:
        """The mean share of nodes with a degree above k, indexed by k."""
        return np.append(np.cumsum(self.degree_distribution[:0:-1])[::-1], 0.0)

    def survival(self, quantiles: ArrayLike = (0.05, 0.5, 0.95)) -> FloatArray:
        """Quantiles over networks of SF(k) = 1 - CDF(k): a row a quantile, indexed by k."""
        by_degree = self.histograms.tocsc()
        at_most, blocks = np.zeros((self.replicates, 1)), []
        width = max(1, (1 << 22) // self.replicates)
        for first in range(0, by_degree.shape[1], width):
            block = by_degree[:, first : first + width].toarray()
            at_most = at_most[:, -1:] + np.cumsum(block, axis=1)
            blocks.append(np.quantile(1 - at_most / self.n_nodes, np.asarray(quantiles), axis=0))
        return np.concatenate(blocks, axis=-1)


def ensemble(
    n: int,
    *,
    p: float | str | None = None,
    m: int | None = None,
    start: object = None,
    model: Model | None = None,
    replicates: int = 1000,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
) -> Ensemble:
    """Grow many networks in parallel, and keep their degree histograms.

    `n`, `p`, `m`, `start`, `model` and `rng` are as in `grow`; `workers`, `executor` and
    `progress` are as in `Runner`. Each replicate has its own random stream, so one seed
    gives the same ensemble on any number of workers.

    Examples
    --------
    >>> ensemble(100, p=1, m=2, replicates=3, rng=1).edge_counts
    array([197, 197, 197])
    """
    model, seed = choose_model(p, m, start, model), resolve_seed(rng)
    with running(workers, executor, progress) as runner:
        return run_ensemble(model, n, replicates=replicates, seed=seed, runner=runner)


def run_ensemble(
    model: Model, n: int, *, replicates: int, seed: int, runner: Runner, label: str = "growing"
) -> Ensemble:
    """Grow `replicates` networks from one model."""
    tasks = _share_out(model, n, replicates, seed, runner)
    parts = runner.map(partial(_histogram_rows, model, int(n)), tasks, label, [*map(len, tasks)])
    rows, lost = zip(*parts, strict=True)
    return Ensemble.of(rows, n_nodes=int(n), seed=seed, lost_shares=np.concatenate(lost))


def measure_replicates(
    model: Model,
    n: int,
    measure: Callable[[Network], Result],
    *,
    replicates: int,
    seed: int,
    runner: Runner,
    label: str = "growing",
) -> list[Result]:
    """Apply a picklable `measure` to each network of an ensemble, without keeping them."""
    # A measurement usually costs far more than the growth.
    tasks = _share_out(model, n, replicates, seed, runner, slowdown=16)
    job = partial(_measure_each, measure, model, int(n))
    return list(chain.from_iterable(runner.map(job, tasks, label, [*map(len, tasks)])))


def _share_out(
    model: Model, n: int, replicates: int, seed: int, runner: Runner, slowdown: int = 1
) -> list[Keys]:
    """Check the request, give each replicate its key, and split them into even tasks."""
    replicates = whole_number("replicates", replicates, least=1)
    n = model.check_size(n, at_once=0 if runner.executor else min(runner.threads, replicates))
    distinct_degrees = min(n, (2 * model.expected_edges(n)) ** 0.5)
    require_memory(replicates * (64 + 24 * distinct_degrees), f"{replicates:,} replicates")
    keys = np.random.PCG64(derive_seed(seed, "replicates")).random_raw(replicates)
    budget = _WORK_PER_REMOTE_TASK if runner.executor else _WORK_PER_LOCAL_TASK
    size = int(budget / slowdown / (model.expected_work(n) + _WORK_PER_CALL_FROM_PYTHON)) + 1
    return np.split(keys, range(size, replicates, size))


def _histogram_rows(model: Model, n: int, keys: Keys) -> tuple[HistogramRows, FloatArray]:
    degrees, lost = model.simulate_degrees(n, keys)
    return histograms_of(degrees), lost


def histograms_of(degrees: NDArray[np.int32]) -> HistogramRows:
    """Tally a row of degrees for each network."""
    count, width = len(degrees), int(degrees.max()) + 1
    tallies = np.bincount((degrees + width * np.arange(count)[:, np.newaxis]).ravel())
    rows, values = np.divmod(cells := np.flatnonzero(tallies), width)
    return values.astype(np.int32), tallies[cells].astype(np.int32), np.bincount(rows)


def _measure_each(
    measure: Callable[[Network], Result], model: Model, n: int, keys: Keys
) -> list[Result]:
    return [measure(grow_from_key(model, n, key)) for key in while_awaited(keys.tolist())]
