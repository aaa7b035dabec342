"""Estimate p and m from the order in which edges formed, by the growth rule's likelihood.

Lost steps leave no edge. If an attempted inside edge succeeds with chance q, the next
visible step is a newcomer with chance p / (p + (1 − p) q), so its log odds are logit p − ln q.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import optimize, special

from edgesat.estimate import LEVEL, Estimate
from edgesat.history.replay import Replay, replay
from edgesat.io.convert import as_network
from edgesat.network import FloatArray
from edgesat.parallel import stop_if_abandoned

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
class HistoryFit:
    """The paper's p and m, read from the order of edges.

    Attributes
    ----------
    descriptive : bool
        Whether the paper's model is rejected for these data. p then describes the mix
        of arrivals and inside edges, and is not the parameter of a mechanism.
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
    drift_p_value, drifts
        The test of one p against one for each of `windows`; None with too few steps.
    """

    summary: str
    p: Estimate
    m: Estimate
    descriptive: bool = False
    newcomers: int
    inside_edges: int
    start_edges: int
    tied_edges: int
    short_arrivals: int
    detached_edges: int
    windows: tuple[Window, ...]
    drift_p_value: float | None
    drifts: bool | None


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
        return optimize.brentq(score, -_LARGEST_LOGIT, _LARGEST_LOGIT, xtol=1e-10)

    def estimate(self, drop: float = _INTERVAL_DROP) -> Estimate:
        """Return the best p, and the range whose log likelihood is within `drop` of its own."""
        best = self.best_logit()
        floor = self.log_likelihood(best) - drop

        def bound(end: float) -> float:
            if self.log_likelihood(end) >= floor:
                return end
            return optimize.brentq(lambda at: self.log_likelihood(at) - floor, best, end, xtol=1e-8)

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


def fit_history(graph: object) -> HistoryFit | None:
    """Estimate p and m from the order of edges, with 95% profile-likelihood intervals.

    Returns None where the order is not known, or no newcomer follows the start graph.

    Examples
    --------
    >>> from edgesat.engine.grow import grow
    >>> history = fit_history(grow(500, p=1, m=3, rng=1))
    >>> history.p.estimate, history.m.estimate, history.inside_edges
    (1.0, 3.0, 0)
    """
    network = as_network(graph)
    if not network.ordered or network.n_edges == 0:
        return None
    history = replay(network)
    if not len(history.run_lengths):
        return None
    largest_m = _largest_m(history)
    # The start graph is all that precedes the first node that could bring that many edges.
    beyond = history.arrivals[largest_m + 1 :]
    if not len(beyond):
        return None
    start = max(int(beyond[0]), int(history.arrivals[largest_m]) + 1)
    if history.run_ties[-1] < start:
        return None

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
    windows, drift_p_value = _test_drift(best.steps, history.bounds[start:].tolist())
    sizes, start_edges = np.diff(history.bounds), int(history.bounds[start])
    return HistoryFit(
        summary=_summarise(p, best.m, windows, drift_p_value),
        p=p,
        m=Estimate(estimate=likely_m[0], low=min(likely_m), high=max(likely_m)),
        newcomers=int(best.steps.newcomers.sum()),
        inside_edges=int(best.steps.inside.sum()),
        start_edges=start_edges,
        tied_edges=int(sizes[sizes > 1].sum()),
        short_arrivals=best.short_arrivals,
        detached_edges=int(history.detached[start_edges:].sum()),
        windows=windows,
        drift_p_value=drift_p_value,
        drifts=None if drift_p_value is None else drift_p_value <= LEVEL,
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


def _test_drift(steps: _Steps, bounds: list[int]) -> tuple[tuple[Window, ...], float | None]:
    """Split the steps evenly, and test by likelihood ratio whether all parts share one p."""
    rarer = min(steps.newcomers.sum(), steps.inside.sum())
    parts = int(min(rarer // _RARER_STEPS_PER_WINDOW, _MOST_WINDOWS))
    done = np.cumsum(steps.newcomers + steps.inside)
    ends = np.searchsorted(done, np.linspace(0, done[-1], parts + 1)[1:-1]) + 1
    cuts = np.unique([0, *ends[done[ends - 1] < done[-1]], len(done)]).tolist()
    if len(cuts) < 3:
        return (), None
    windows, gain = [], -steps.log_likelihood(steps.best_logit())
    for first, end in pairwise(cuts):
        part = steps[first:end]
        gain += part.log_likelihood(part.best_logit())
        windows.append(
            Window(first_edge=bounds[first] + 1, last_edge=bounds[end], p=part.estimate())
        )
    return tuple(windows), float(special.chdtrc(len(windows) - 1, max(2 * gain, 0)))


def _summarise(p: Estimate, m: int, windows: tuple[Window, ...], drift: float | None) -> str:
    digits = next((d for d in range(3, 9) if f"{p.low:.{d}g}" != f"{p.high:.{d}g}"), 9)
    best, low, high = (f"{value:.{digits}g}" for value in (p.estimate, p.low, p.high))
    found = f"{f'gives p = {best}' if p.determined else 'leaves p open'} ({low} to {high})"
    if drift is None:
        over_time = "there are too few steps to test for drift"
    elif drift > LEVEL:
        over_time = "no drift in p is detected"
    else:
        values = [window.p.estimate for window in windows]
        over_time = f"p appears to drift, between {min(values):.2g} and {max(values):.2g}"
    return f"Read by the paper's rule, the order of edges {found} with m = {m}; {over_time}."
