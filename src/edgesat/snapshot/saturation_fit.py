"""Fit the paper's model, and its Barabási–Albert limit, to one network's degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgesat.engine.workspace import pair_count
from edgesat.models.saturation import BarabasiAlbert, Saturation, thinned_start
from edgesat.snapshot.edge_match import EdgeMatch
from edgesat.snapshot.goodness import STRAY_EDGES, judge, ks_distance
from edgesat.snapshot.histograms import binned, degree_grid
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.target import Target, affordable
from edgesat.support.estimate import Estimate
from edgesat.support.parallel import Runner

# The rule leaves no degree below m. Such a node counts as a one-in-a-hundred accident,
# so that a stray leaf costs 4.6 in log likelihood and does not force m = 1.
_STRAY_NODES = 0.01
_PLAUSIBLE_LOG_LIKELIHOOD = 3.0
_REPLICATES, _REPLICATES_IF_SMALL = 32, 200


@dataclass(frozen=True)
class _Candidate:
    m: int
    match: EdgeMatch
    level: float
    log_likelihood: float
    ks: float


def match_p(n: int, n_edges: int, m: int, *, seed: int, runner: Runner) -> Estimate:
    """The p at which the mean edge count is `n_edges`, as in the paper's Fig. 5."""
    Saturation(p=1, m=m).check_size(n)
    match = _edge_match(n, n_edges, m, seed, runner)
    return _as_p(match.refine(match.rough_level())[0])


def model_at_p(n: int, edges: int, m: int, p: float) -> Saturation:
    """The model, from a start that allows so few `edges`."""
    return Saturation(p=p, m=m, start=thinned_start(m, _start_edges(n, edges, m)))


def rough_fits(ms: Sequence[int], target: Target) -> list[tuple[float, float]]:
    """A log likelihood and a p for each of the rising `ms`, for adding up over several networks.

    An m may need more edges than this one has. Each that is missing counts as an accident.
    """
    fits = []
    for each in _score_candidates(target, [min(m, target.n - 1) for m in ms], _REPLICATES):
        missing = max(each.match.fewest_edges - target.edges, 0)
        fits.append((each.log_likelihood + missing * math.log(_STRAY_NODES), math.exp(-each.level)))
    return fits


def fit_saturation(target: Target) -> ModelFit:
    """Choose m by likelihood, match p to the edge count, and test the result.

    The model is rejected only if the m with the smallest KS distance is rejected too.
    """
    most = _REPLICATES_IF_SMALL if target.n < 200 else _REPLICATES
    candidates = _score_candidates(target, candidate_ms(target), most)
    likeliest = max(candidates, key=lambda candidate: candidate.log_likelihood)
    closest = min(candidates, key=lambda candidate: candidate.ks)
    fit = _fit_at(target, likeliest, candidates)
    if fit.rejected and closest is not likeliest:
        return _fit_at(target, closest, candidates)
    return fit


def fit_barabasi_albert(target: Target) -> ModelFit:
    """Take the m whose edge count is nearest the observed one, and test it."""
    n, edges = target.n, target.edges

    def shortfall(m: int) -> int:
        return abs(_start_edges(n, edges, m) + m * (n - m - 1) - edges)

    m = min(range(1, min(n, 2 * edges // n + 2)), key=shortfall)
    start_edges = _start_edges(n, edges, m)
    model = BarabasiAlbert(m=m, start=thinned_start(m, start_edges))
    return judge(
        target,
        target.simulate(model, target.replicates),
        parameters={"m": Estimate(estimate=m, low=m, high=m)},
        settings={"m": m, "start_edges": start_edges},
    )


def _start_edges(n: int, edges: int, m: int) -> int:
    """Other programs start from a star or so, and end with fewer edges than our start allows."""
    return int(np.clip(edges - m * (n - m - 1), m, pair_count(m + 1)))


def _edge_match(n: int, edges: int, m: int, seed: int, runner: Runner) -> EdgeMatch:
    def model_at(level: float) -> Saturation:
        return model_at_p(n, edges, m, math.exp(-level))

    return EdgeMatch(model_at, n, edges, model_at(0).fewest_edges(n), seed, runner)


def _as_p(level: Estimate) -> Estimate:
    estimate, low, high = (math.exp(-at) for at in (level.estimate, level.high, level.low))
    return Estimate(estimate=estimate, low=low, high=high, determined=high < 30 * low)


def candidate_ms(target: Target) -> list[int]:
    """The model's commonest and smallest degree is m, so try the low observed degrees."""
    n, most_edges = target.n, (1 + STRAY_EDGES) * target.edges
    largest = next((m - 1 for m in range(2, n // 2 + 1) if m * (n - m) > most_edges), n - 1)
    low = np.quantile(target.degrees, [0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.25, 0.4], method="lower")
    return sorted({min(int(m), largest) for m in (*low, np.partition(target.degrees, 1)[1])})


def _score_candidates(target: Target, ms: Sequence[int], most: int) -> list[_Candidate]:
    tops = degree_grid(int(target.degrees.max()), all_up_to=ms[-1] + 2, ratio=1.5)
    observed = binned(target.histogram, tops)[0]
    replicates = affordable(target.edges, most=most, fewest=6)
    candidates = []
    for m in ms:
        own = target.branch("candidate", m)
        match = _edge_match(target.n, target.edges, m, own.seed, target.runner)
        level = match.rough_level()
        networks = own.simulate(match.model_at(level), replicates)
        expected = binned(networks.histograms, tops).mean(axis=0) + _STRAY_NODES
        likelihood = float(observed @ np.log(expected))
        candidates.append(_Candidate(m, match, level, likelihood, ks_distance(target, networks)))
    return candidates


def _fit_at(target: Target, chosen: _Candidate, candidates: list[_Candidate]) -> ModelFit:
    """Test one m. The intervals span every m that is nearly as likely, if it is the likeliest."""
    floor = max(other.log_likelihood for other in candidates) - _PLAUSIBLE_LOG_LIKELIHOOD
    rivals = [other for other in candidates if other.log_likelihood >= floor]
    plausible = [chosen]
    if chosen.log_likelihood >= floor:
        plausible += [other for other in rivals if other is not chosen]
    levels, shares = zip(*(one.match.refine(one.level) for one in plausible), strict=True)
    ms = tuple(Estimate(estimate=one.m, low=one.m, high=one.m) for one in plausible)
    model = chosen.match.model_at(levels[0].estimate)
    start_edges = _start_edges(target.n, target.edges, chosen.m)
    return judge(
        target,
        target.branch("test", chosen.m).simulate(model, target.replicates),
        parameters={"p": _as_p(_span(levels)), "m": _span(ms)},
        settings={**model.parameters, "start_edges": start_edges},
        lost_share=_span(shares),
    )


def _span(estimates: tuple[Estimate, ...]) -> Estimate:
    """The first estimate, with an interval that covers them all."""
    low, high = min(one.low for one in estimates), max(one.high for one in estimates)
    return replace(estimates[0], low=low, high=high)
