"""Estimate p and m from the order in which edges formed, by the growth rule's likelihood.

Lost steps leave no edge. If an attempted inside edge succeeds with chance q, the next
visible step is a newcomer with chance p / (p + (1 − p) q), so its log odds are logit p − ln q.
*Steps* here are three rows: each tie's newcomers, its inside edges, and ln q.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from edgesat.history.replay import Replay
from edgesat.history.result import HistoryFit, Window
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import while_awaited

_INTERVAL_DROP, _HOPELESS_DROP = float(special.chdtri(1, LEVEL)) / 2, 50
_LARGEST_LOGIT = 30.0
_MOST_WINDOWS, _RARER_STEPS_PER_WINDOW = 8, 15


class _Reading(NamedTuple):
    """The history as steps, if newcomers bring m edges, and its likelihood at the best p."""

    log_likelihood: float
    m: int
    steps: FloatArray


def fit_paper_rule(history: Replay) -> HistoryFit:
    """Estimate p and m together."""
    sizes, lengths = np.diff(history.bounds), history.run_lengths
    tied_edges = int(sizes[sizes > 1].sum())
    # No run is shorter than m. Asking that the shortest be common in the later half lets strays by.
    counts = np.bincount(lengths[len(lengths) // 2 :], minlength=1)
    largest_m = int(np.argmax(3 * counts >= counts.max()))
    # The start graph is all that precedes the first node that could bring that many edges.
    last, *beyond = history.arrivals[largest_m : largest_m + 2].tolist()
    if not (largest_m and beyond) or history.run_ties[-1] < (start := max(last + 1, *beyond)):
        return HistoryFit(tied_edges=tied_edges)

    readings: list[_Reading] = []
    for m in while_awaited(range(largest_m, 0, -1)):
        readings = sorted([*readings, tried := _read(history, start, m)], reverse=True)
        floor = readings[0].log_likelihood - _INTERVAL_DROP
        readings = [each for each in readings if each.log_likelihood > floor]
        if tried.log_likelihood < floor - _HOPELESS_DROP:
            break
    _, m, steps = readings[0]
    ps = np.array([_profile(each.steps, each.log_likelihood - floor) for each in readings])
    likely_m, start_edges = [float(each.m) for each in readings], int(history.bounds[start])
    return HistoryFit(
        p=_interval(float(ps[0, 0]), float(ps.min()), float(ps.max())),
        m=Estimate(estimate=float(m), low=min(likely_m), high=max(likely_m)),
        newcomers=int(steps[0].sum()),
        inside_edges=int(steps[1].sum()),
        start_edges=start_edges,
        tied_edges=tied_edges,
        short_arrivals=int(np.sum(lengths[history.run_ties >= start] < m)),
        detached_edges=int(history.detached[start_edges:].sum()),
        windows=_windows(steps, history.bounds[start:].tolist()),
    )


def best_logit(steps: FloatArray) -> float:
    def score(logit: float) -> float:
        as_newcomer = special.expit(logit - steps[2])
        return float(steps[0] @ (1 - as_newcomer) - steps[1] @ as_newcomer)

    return _root(score, -_LARGEST_LOGIT, _LARGEST_LOGIT)


def _root(falling: Callable[[float], float], start: float, end: float) -> float:
    """Where a function that falls from `start` to `end` is nearest to 0."""
    if falling(end) >= 0:
        return end
    return start if falling(start) <= 0 else optimize.brentq(falling, start, end, xtol=1e-10)


def _log_likelihood(steps: FloatArray, logit: float) -> float:
    """Leave out the chance of each step's own edges, which does not depend on p."""
    return float(logit * steps[0].sum() - (steps[0] + steps[1]) @ np.logaddexp(logit, steps[2]))


def _profile(steps: FloatArray, drop: float = _INTERVAL_DROP) -> list[float]:
    """Return the best p, and the ends of the range whose log likelihood is within `drop` of it."""
    best, ends = best_logit(steps), (-_LARGEST_LOGIT, _LARGEST_LOGIT)
    floor = _log_likelihood(steps, best) - drop
    logits = [best, *(_root(lambda x: _log_likelihood(steps, x) - floor, best, to) for to in ends)]
    return [float(logit > 0 if logit in ends else special.expit(logit)) for logit in logits]


def _interval(value: float, low: float, high: float) -> Estimate:
    return Estimate(estimate=value, low=low, high=high, determined=low > 0 and high - low <= 0.5)


def _read(history: Replay, start: int, m: int) -> _Reading:
    """Read each newcomer's first m edges as its own, and the others as inside edges."""
    lengths, bounds, sizes = history.run_lengths, history.bounds, np.diff(history.bounds)
    run_first = np.repeat(np.cumsum(lengths) - lengths, lengths)
    rank = np.arange(len(run_first)) - run_first
    own = (rank < m) & (history.tie_of_edge[history.run_edges] >= start)
    no_step = np.append(history.run_edges[own], np.flatnonzero(history.detached))
    inside = np.maximum(sizes - np.bincount(history.tie_of_edge[no_step], None, len(sizes)), 0)
    newcomers = np.bincount(history.run_ties, minlength=len(sizes))
    # q is exact between ties. Within one, take it where the steps begin on average.
    middle = bounds[:-1] + sizes * (1 - 1 / np.maximum(newcomers + inside, 1)) / 2
    log_free = np.log(np.maximum(np.interp(middle, bounds, history.free), 1e-300))
    steps = np.array([newcomers, inside, log_free])[:, start:]

    # Only the later edges of a run can be read either way. Each has the chance
    # k / (2K − degrees already chosen) as the newcomer's, and 2 rank k / (2K)² as an inside edge.
    later, chosen = own & (rank > 0), np.cumsum(history.run_targets) - history.run_targets
    at_arrival = history.run_edges[run_first[later]]
    left = np.maximum(2 * at_arrival - (chosen - chosen[run_first])[later], 1)
    as_own = np.log((2.0 * (at_arrival + rank[later])) ** 2 / (2 * rank[later] * left)).sum()

    # Short arrivals get a share of their own, spread evenly over the m − 1 shorter lengths.
    counts = np.bincount(lengths[history.run_ties >= start] >= m, minlength=2)
    of_lengths = special.xlogy(counts, counts / counts.sum() / [max(m - 1, 1), 1]).sum()
    return _Reading(_log_likelihood(steps, best_logit(steps)) + as_own + of_lengths, m, steps)


def _windows(steps: FloatArray, bounds: list[int]) -> tuple[Window, ...]:
    """Split the steps evenly, and estimate p in each part."""
    parts = int(min(steps[:2].sum(axis=1).min() // _RARER_STEPS_PER_WINDOW, _MOST_WINDOWS))
    done = np.cumsum(steps[0] + steps[1])
    ends = np.searchsorted(done, np.linspace(0, done[-1], parts + 1)[1:-1]) + 1
    cuts = np.unique([0, *ends[done[ends - 1] < done[-1]], len(done)]).tolist()
    return tuple(
        Window(first_edge=bounds[a] + 1, last_edge=bounds[b], p=_interval(*_profile(steps[:, a:b])))
        for a, b in pairwise(cuts if len(cuts) > 2 else ())
    )
