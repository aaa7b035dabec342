"""The paper's model, fitted to the replicates of each group together.

A group has one m, chosen by the likelihood of all its degrees. Each unit has the p that
matches its edges, so that differences between animals widen the interval of the group's p.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.engine.workspace import pair_count
from edgesat.models.saturation import Saturation, thinned_start
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.edge_match import EdgeMatch
from edgesat.snapshot.histograms import binned, degree_grid
from edgesat.snapshot.saturation_fit import match_p
from edgesat.support.estimate import Estimate
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

FEWEST_NODES = 4

_SERIAL = Runner(workers=1)
_MOST_CANDIDATES = 6
# The rule leaves no degree below m. Such a node, or a missing edge, has this chance.
_ACCIDENT = 0.01
_CLEAR_LOG_LIKELIHOOD = 3.0
_SMALL_EDGES = 3000


@dataclass(frozen=True, kw_only=True, eq=False)
class UnitFit:
    """One unit's p at its group's m, and the survival functions of networks like it, a row each."""

    m: int
    p: Estimate
    survivals: FloatArray


def can_be_fitted(degrees: IntArray) -> bool:
    """Whether these positive degrees could be those of a network that the rule grew."""
    return len(degrees) >= FEWEST_NODES and degrees.max() < len(degrees)


def fit_units(
    degrees: Sequence[IntArray], groups: IntArray, grid: IntArray, seed: int, runner: Runner
) -> list[UnitFit]:
    """Fit each unit's positive `degrees`. Survival functions are given at the degrees `grid`."""
    ms = _candidates(degrees)
    tasks = [(each, derive_seed(seed, "unit", index)) for index, each in enumerate(degrees)]
    scores = np.array(runner.map(partial(_log_likelihoods, ms), tasks, "choosing m"))
    shared = int(np.argmax(scores.sum(axis=0)))
    own = [_own_choice(scores[groups == group], shared) for group in range(groups.max() + 1)]
    replicates = 199 if max(each.sum() for each in degrees) < 2 * _SMALL_EDGES else 39
    jobs = [(*task, ms[own[group]]) for task, group in zip(tasks, groups, strict=True)]
    return runner.map(partial(_fit_unit, grid, replicates), jobs, "fitting p")


def _candidates(degrees: Sequence[IntArray]) -> list[int]:
    """The model's commonest and smallest degree is m, so try the units' low degrees."""
    low = [
        np.minimum(np.quantile(each, [0, 0.05, 0.15, 0.3], method="lower"), _largest_m(each))
        for each in degrees
    ]
    values, counts = np.unique(low, return_counts=True)
    return sorted(values[np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]].tolist())


def _largest_m(degrees: IntArray) -> int:
    """Newcomers alone would bring more edges than there are, at any larger m."""
    n, edges = len(degrees), int(degrees.sum()) // 2
    return next((m - 1 for m in range(2, n // 2 + 1) if m * (n - m) > edges), n - 1)


def _own_choice(scores: FloatArray, shared: int) -> int:
    """A group keeps the shared m unless its units clearly favour another."""
    best = int(np.argmax(scores.sum(axis=0)))
    gains = scores[:, best] - scores[:, shared]
    noise = 2 * gains.std() * math.sqrt(len(gains))
    return best if gains.sum() > _CLEAR_LOG_LIKELIHOOD + noise else shared


def _model(n: int, edges: int, m: int, level: float) -> Saturation:
    m = min(m, n - 1)
    start = thinned_start(m, int(np.clip(edges - m * (n - m - 1), m, pair_count(m + 1))))
    return Saturation(p=math.exp(-level), m=m, start=start)


def _grow(model: Saturation, n: int, replicates: int, seed: int) -> Ensemble:
    return run_ensemble(model, n, replicates=replicates, seed=seed, runner=_SERIAL)


def _log_likelihoods(ms: list[int], task: tuple[IntArray, int]) -> list[float]:
    degrees, seed = task
    n, edges, scores = len(degrees), int(degrees.sum()) // 2, []
    tops = degree_grid(int(degrees.max()), all_up_to=ms[-1] + 2, ratio=1.5)
    observed = np.bincount(np.searchsorted(tops, degrees), minlength=len(tops))
    for m in ms:
        model_at = partial(_model, n, edges, m)
        fewest = model_at(0).fewest_edges(n)
        match = EdgeMatch(
            model_at=model_at, n=n, edges=edges, fewest_edges=fewest, seed=seed, runner=_SERIAL
        )
        networks = _grow(model_at(match.rough_level()), n, max(8, min(64, 20_000 // n)), seed)
        expected = binned(networks.histograms, tops).mean(axis=0) + _ACCIDENT
        missing_edges = max(fewest - edges, 0)
        scores.append(float(observed @ np.log(expected)) + missing_edges * math.log(_ACCIDENT))
    return scores


def _fit_unit(grid: IntArray, replicates: int, job: tuple[IntArray, int, int]) -> UnitFit:
    degrees, seed, m = job
    n, edges = len(degrees), int(degrees.sum()) // 2
    p = match_p(n, edges, min(m, n - 1), seed=seed, runner=_SERIAL)
    # The edge count set p, so only networks with about as many edges are a fair comparison.
    grown = replicates * (3 if edges < _SMALL_EDGES else 1)
    networks = _grow(_model(n, edges, m, -math.log(p.estimate)), n, grown, derive_seed(seed, m))
    nearest = np.sort(np.argsort(np.abs(networks.edge_counts - edges), kind="stable")[:replicates])
    counts = binned(networks.histograms, np.append(grid, max(n, grid[-1] + 1)))[nearest]
    return UnitFit(m=m, p=p, survivals=1 - np.cumsum(counts, axis=1)[:, :-1] / n)
