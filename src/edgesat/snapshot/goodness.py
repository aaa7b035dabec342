"""The distance and the calibrated test by which every model is judged.

A fit makes some statistics of the data, such as the edge count, agree with the model.
The test therefore conditions on them: it removes from every network's CDF, observed and
simulated alike, the part that those statistics predict, and ranks what is left.
"""

from itertools import groupby
from typing import Any

import numpy as np

from edgesat.engine.ensemble import Ensemble
from edgesat.engine.model import Model
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.histograms import binned, cdfs, degree_grid
from edgesat.snapshot.joint_test import Rank
from edgesat.snapshot.model_fit import Band, Miss, ModelFit
from edgesat.snapshot.regression import least_squares, polynomial, standardised
from edgesat.snapshot.target import Target
from edgesat.support.estimate import LEVEL, Estimate

STRAY_EDGES = 0.01
"""The share of edges by which data may pass a model's range of edge counts."""

_ROWS_PER_TERM = 10
_FEW, _CLEARLY = 99, 3

_Gaps = tuple[FloatArray, FloatArray, FloatArray]


def judge(
    target: Target,
    networks: Ensemble,
    *,
    parameters: dict[str, Estimate],
    settings: dict[str, int | float],
    lost_share: Estimate | None = None,
    priors: dict[str, tuple[float, float]] | None = None,
    fitted: FloatArray | None = None,
) -> ModelFit:
    """Test a model's degrees, given `networks` grown at its point estimate.

    Where a fit used more than the edge count, `fitted` holds what it made of the data, in
    row 0, and then of each network.
    """
    plain = _conditional_gaps(target, networks, None)
    ks, ks_expected = ks_distance(target, networks), float(np.median(plain[0][1:]))
    rank = Rank.of(_distances(target, networks, fitted, plain))
    rejected = rank.p_value <= LEVEL
    return ModelFit(
        parameters=parameters,
        priors=priors or {},
        ks=ks,
        ks_expected=ks_expected,
        p_value=rank.p_value,
        p_value_error=rank.error,
        replicates=networks.replicates,
        rejected=rejected,
        edges_in_reach=_in_reach(target, networks),
        mean_edges=float(networks.edge_counts.mean()),
        lost_share=lost_share,
        misses=find_misses(target, networks) if rejected else (),
        band=_survival_band(target, networks),
        nodes=networks.n_nodes,
        settings=settings,
    )


def judge_model(
    target: Target, model: Model, *, nodes: int | None = None, **found: Any
) -> ModelFit:
    """Grow a model's networks, and `judge` it. A clear rejection stops early."""
    if not target.is_exact:
        few = judge(target, target.simulate(model, _FEW, nodes=nodes), **found)
        if few.p_value <= 1 / (1 + _FEW) and few.ks > _CLEARLY * few.ks_expected:
            return few
    return judge(target, target.simulate(model, target.replicates, nodes=nodes), **found)


def _distances(
    target: Target, networks: Ensemble, fitted: FloatArray | None, plain: _Gaps
) -> FloatArray:
    """`plain` holds the gaps that are conditioned on the edge count alone."""
    gaps = plain if fitted is None else _conditional_gaps(target, networks, fitted)
    distances = np.exp(_combine(*gaps) / 2)
    # Conditioning must not excuse data that are further off than every network of the best fit.
    beyond_all = fitted is not None and (ks_distance(target, networks) > plain[0][1:].max())
    if beyond_all or not _in_reach(target, networks):
        distances[0] = max(distances[0], 2 * distances[1:].max())
    return distances


def _strays(target: Target, networks: Ensemble) -> int:
    nearest = np.clip(target.edges, networks.edge_counts.min(), networks.edge_counts.max())
    return int(abs(target.edges - nearest))


def _in_reach(target: Target, networks: Ensemble) -> bool:
    return _strays(target, networks) <= STRAY_EDGES * target.edges


def ks_distance(target: Target, networks: Ensemble) -> float:
    """The largest gap between the observed CDF and the networks' mean, isolated nodes left out."""
    every_degree = np.arange(_largest_degree(target, networks) + 1)
    shares = np.zeros(len(every_degree))
    shares[1 : len(networks.degree_distribution)] = networks.degree_distribution[1:]
    mean_cdf = np.cumsum(shares) / shares.sum()
    return float(np.abs(cdfs(target.histogram, every_degree)[0] - mean_cdf).max())


def _largest_degree(target: Target, networks: Ensemble) -> int:
    return int(max(target.degrees.max(), networks.max_degrees.max()))


def _conditional_gaps(target: Target, networks: Ensemble, fitted: FloatArray | None) -> _Gaps:
    """Each network's largest gap from the CDF that its own fitted statistics predict.

    The gaps are over nodes, and over edge ends, which is where a hump shows. The data
    are row 0 of both, and of the conditions that come third.
    """
    tops = degree_grid(_largest_degree(target, networks), all_up_to=256, ratio=1.01)
    linked = binned(networks.histograms, tops[-1:])[:, 0]
    density = np.log(np.append(target.edges / target.n, networks.edge_counts / linked))
    conditions = np.column_stack([density] if fitted is None else [density, fitted])
    # Data that lie outside the simulations must not be explained away by extrapolation.
    conditions[0] = np.clip(conditions[0], conditions[1:].min(axis=0), conditions[1:].max(axis=0))
    conditions = standardised(conditions)
    features = polynomial(conditions, 2)
    if _ROWS_PER_TERM * features.shape[1] > len(features):
        features = polynomial(conditions, 1)

    strays = 0 if fitted is None else min(_strays(target, networks), STRAY_EDGES * target.n)

    def gaps(tops: IntArray, by_edge_ends: bool) -> FloatArray:
        rows = (target.histogram, networks.histograms)
        curves = np.vstack([cdfs(row, tops, by_edge_ends=by_edge_ends) for row in rows])
        largest: FloatArray = np.abs(least_squares(features, curves)[1]).max(axis=1)
        # After so sharp a fit, the few stray edges that are allowed would alone reject it.
        largest[0] = max(largest[0] - 2 * strays / target.n, min(largest[0], largest[1:].min()))
        return largest

    return gaps(tops, False), gaps(tops, True), conditions


def _combine(node_gaps: FloatArray, end_gaps: FloatArray, conditions: FloatArray) -> FloatArray:
    """The larger of the two gaps, each in units of its own spread under those conditions."""
    logs = np.log(np.column_stack([node_gaps, end_gaps]) + 1e-9)
    _, unexplained = least_squares(polynomial(conditions, 1), logs)
    distances: FloatArray = standardised(unexplained).max(axis=1)
    return distances


def _survival_band(target: Target, networks: Ensemble) -> Band:
    tops = degree_grid(_largest_degree(target, networks), all_up_to=64, ratio=1.02)
    survival = 1 - cdfs(networks.histograms, tops)
    low, high = np.quantile(survival, [0.05, 0.95], axis=0)

    def rounded(shares: FloatArray) -> tuple[float, ...]:
        return tuple(float(f"{share:.6g}") for share in shares)

    return Band(
        degrees=tuple(tops.tolist()),
        mean=rounded(survival.mean(axis=0)),
        low=rounded(low),
        high=rounded(high),
    )


def find_misses(target: Target, networks: Ensemble) -> tuple[Miss, ...]:
    """Join neighbouring bins that err the same way; keep ranges outside the model's 95%.

    The ranges are chosen after looking, so they describe a rejection and do not test anew.
    """
    tops = degree_grid(_largest_degree(target, networks), all_up_to=8, ratio=1.2)
    observed, simulated = binned(target.histogram, tops)[0], binned(networks.histograms, tops)
    excess = observed - simulated.mean(axis=0)
    misses = []
    for _, run in groupby(np.flatnonzero(excess).tolist(), key=lambda column: excess[column] > 0):
        columns = list(run)
        counts, count = simulated[:, columns].sum(axis=1), observed[columns].sum()
        low, high = np.quantile(counts, [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
        if not low <= count <= high:
            ends = int(tops[columns[0] - 1]) + 1, int(tops[columns[-1]])
            misses.append(Miss(*ends, int(count), float(counts.mean()), float(low), float(high)))
    return tuple(misses)
