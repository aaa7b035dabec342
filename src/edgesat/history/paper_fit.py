"""Estimate p and m from the order in which edges formed, by the growth rule's likelihood.

Lost steps leave no edge. If an attempted inside edge succeeds with chance q, the next
visible step is a newcomer with chance p / (p + (1 − p) q), so its log odds are logit p − ln q.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy
from scipy import special

from edgesat.history.replay import Replay
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import stop_if_abandoned

_INTERVAL_DROP = float(special.chdtri(1, LEVEL)) / 2
_HOPELESS_DROP = 50
_LARGEST_LOGIT = 30.0
_MOST_WINDOWS = 8
_RARER_STEPS_PER_WINDOW = 15


@dataclass(frozen=True, kw_only=True)
class Window:
    """The estimate of p from a stretch of edges, numbered from 1, both ends included."""

    first_edge: int
    last_edge: int
    p: Estimate


@dataclass(frozen=True, kw_only=True)
class PaperFit:
    """The paper's p and m, with 95% profile-likelihood intervals.

    Attributes
    ----------
    p, m : Estimate or None
        None where no newcomer follows the start.
    newcomers, inside_edges : int
        The steps that the likelihood counts.
    start_edges : int
        The first edges, which are taken as given.
    tied_edges : int
        Edges that share their time with another.
    short_arrivals : int
        Newcomers with fewer than m edges, which the rule cannot make. They count as newcomers.
    detached_edges : int
        Edges between unseen nodes, which the rule cannot make. They count as no step.
    """

    p: Estimate | None = None
    m: Estimate | None = None
    newcomers: int = 0
    inside_edges: int = 0
    start_edges: int = 0
    tied_edges: int = 0
    short_arrivals: int = 0
    detached_edges: int = 0
    windows: tuple[Window, ...] = ()


@dataclass(frozen=True, eq=False)
class _Steps:
    """For each tie, its steps of both kinds and ln q."""

    newcomers: FloatArray
    inside: FloatArray
    log_free: FloatArray

    def __getitem__(self, part: slice) -> "_Steps":
        return _Steps(self.newcomers[part], self.inside[part], self.log_free[part])

    def log_likelihood(self, logit: float) -> float:
        """Leave out the chance of each step's own edges, which does not depend on p."""
        log_total = np.logaddexp(logit, self.log_free)
        return float(
            logit * self.newcomers.sum() - np.sum((self.newcomers + self.inside) * log_total)
        )

    def best_logit(self) -> float:
        def score(logit: float) -> float:
            as_newcomer = special.expit(logit - self.log_free)
            return float(np.sum(self.newcomers * (1 - as_newcomer) - self.inside * as_newcomer))

        if score(_LARGEST_LOGIT) >= 0:
            return _LARGEST_LOGIT
        if score(-_LARGEST_LOGIT) <= 0:
            return -_LARGEST_LOGIT
        return scipy.optimize.brentq(score, -_LARGEST_LOGIT, _LARGEST_LOGIT, xtol=1e-10)

    def estimate(self, drop: float = _INTERVAL_DROP) -> Estimate:
        """Return the best p, and the range whose log likelihood is within `drop` of its own."""
        best = self.best_logit()
        floor = self.log_likelihood(best) - drop

        def bound(end: float) -> float:
            if self.log_likelihood(end) >= floor:
                return end
            return scipy.optimize.brentq(
                lambda at: self.log_likelihood(at) - floor, best, end, xtol=1e-8
            )

        logits = np.array([best, bound(-_LARGEST_LOGIT), bound(_LARGEST_LOGIT)])
        at_end = np.abs(logits) == _LARGEST_LOGIT
        return _interval(*np.where(at_end, logits > 0, special.expit(logits)).tolist())


@dataclass(frozen=True, kw_only=True, eq=False)
class _Reading:
    """The history as steps, if newcomers bring m edges, and its likelihood at the best p."""

    m: int
    steps: _Steps
    short_arrivals: int
    log_likelihood: float


def fit_paper_rule(history: Replay) -> PaperFit:
    """Estimate p and m together."""
    sizes = np.diff(history.bounds)
    nothing = PaperFit(tied_edges=int(sizes[sizes > 1].sum()))
    if not len(history.run_lengths):
        return nothing
    largest_m = _largest_m(history)
    # The start graph is all that precedes the first node that could bring that many edges.
    beyond = history.arrivals[largest_m + 1 :]
    if not len(beyond):
        return nothing
    start = max(int(beyond[0]), int(history.arrivals[largest_m]) + 1)
    if history.run_ties[-1] < start:
        return nothing

    readings = _likely_readings(history, start, largest_m)
    best = readings[0]
    estimates = [
        reading.steps.estimate(_INTERVAL_DROP - best.log_likelihood + reading.log_likelihood)
        for reading in readings
    ]
    p = _interval(
        estimates[0].estimate, min(p.low for p in estimates), max(p.high for p in estimates)
    )
    likely_m = [float(reading.m) for reading in readings]
    start_edges = int(history.bounds[start])
    return PaperFit(
        p=p,
        m=Estimate(estimate=likely_m[0], low=min(likely_m), high=max(likely_m)),
        newcomers=int(best.steps.newcomers.sum()),
        inside_edges=int(best.steps.inside.sum()),
        start_edges=start_edges,
        tied_edges=nothing.tied_edges,
        short_arrivals=best.short_arrivals,
        detached_edges=int(history.detached[start_edges:].sum()),
        windows=_windows(best.steps, history.bounds[start:].tolist()),
    )


def _interval(estimate: float, low: float, high: float) -> Estimate:
    determined = low > 0 and high - low <= 0.5
    return Estimate(estimate=estimate, low=low, high=high, determined=determined)


def _largest_m(history: Replay) -> int:
    """Return the shortest opening run that is common among the later half of newcomers.

    Under the rule no run is shorter than m. Asking that it be common lets strays pass.
    """
    counts = np.bincount(history.run_lengths[len(history.run_lengths) // 2 :])
    return int(np.argmax(3 * counts >= counts.max()))


def _likely_readings(history: Replay, start: int, largest_m: int) -> list[_Reading]:
    """Return the readings inside the interval for m, the most likely first."""
    readings: list[_Reading] = []
    peak = -np.inf
    for m in range(largest_m, 0, -1):
        stop_if_abandoned()
        reading = _read(history, start, m)
        if reading.log_likelihood < peak - _HOPELESS_DROP:
            break
        peak = max(peak, reading.log_likelihood)
        readings = [r for r in (*readings, reading) if r.log_likelihood > peak - _INTERVAL_DROP]
    return sorted(readings, key=lambda reading: -reading.log_likelihood)


def _read(history: Replay, start: int, m: int) -> _Reading:
    """Read each newcomer's first m edges as its own, and the others as inside edges."""
    lengths, bounds, n_ties = history.run_lengths, history.bounds, len(history.bounds) - 1
    run_first = np.repeat(np.cumsum(lengths) - lengths, lengths)
    rank = np.arange(len(run_first)) - run_first
    own = (rank < m) & (history.tie_of_edge[history.run_edges] >= start)
    no_step = np.append(history.run_edges[own], np.flatnonzero(history.detached))
    sizes = np.diff(bounds)
    inside = np.maximum(sizes - np.bincount(history.tie_of_edge[no_step], minlength=n_ties), 0)
    newcomers = np.bincount(history.run_ties, minlength=n_ties)
    # q is exact between ties. Within one, take it where the steps begin on average.
    middle = bounds[:-1] + sizes * (1 - 1 / np.maximum(newcomers + inside, 1)) / 2
    log_free = np.log(np.maximum(np.interp(middle, bounds, history.free), 1e-300))
    steps = _Steps(newcomers.astype(float), inside.astype(float), log_free)[start:]

    # Only the later edges of a run can be read either way. Each has the chance
    # k / (2K − degrees already chosen) as the newcomer's, and 2 rank k / (2K)² as an inside edge.
    later = own & (rank > 0)
    chosen = np.cumsum(history.run_targets) - history.run_targets
    at_arrival = history.run_edges[run_first[later]]
    left = np.maximum(2 * at_arrival - (chosen - chosen[run_first])[later], 1)
    as_own = np.log((2.0 * (at_arrival + rank[later])) ** 2 / (2 * rank[later] * left)).sum()

    # Short arrivals get a share of their own, spread evenly over the m − 1 shorter lengths.
    is_short = lengths[history.run_ties >= start] < m
    short, share = int(is_short.sum()), is_short.mean()
    of_lengths = special.xlogy(short, share / max(m - 1, 1)) + special.xlog1py(
        len(is_short) - short, -share
    )
    total = steps.log_likelihood(steps.best_logit()) + as_own + of_lengths
    return _Reading(m=m, steps=steps, short_arrivals=short, log_likelihood=float(total))


def _windows(steps: _Steps, bounds: list[int]) -> tuple[Window, ...]:
    """Split the steps evenly, and estimate p in each part."""
    rarer = min(steps.newcomers.sum(), steps.inside.sum())
    parts = int(min(rarer // _RARER_STEPS_PER_WINDOW, _MOST_WINDOWS))
    done = np.cumsum(steps.newcomers + steps.inside)
    ends = np.searchsorted(done, np.linspace(0, done[-1], parts + 1)[1:-1]) + 1
    cuts = np.unique([0, *ends[done[ends - 1] < done[-1]], len(done)]).tolist()
    if len(cuts) < 3:
        return ()
    return tuple(
        Window(first_edge=bounds[first] + 1, last_edge=bounds[end], p=steps[first:end].estimate())
        for first, end in pairwise(cuts)
    )
