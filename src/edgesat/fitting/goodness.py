"""The distance and the calibrated test by which every model is judged.

A fit makes some statistics of the data, such as the edge count, agree with the model.
The test therefore conditions on them: it removes from every network's CDF, observed and
simulated alike, the part that those statistics predict, and ranks what is left.
"""

from dataclasses import dataclass

import numpy as np

from edgesat.engine.ensemble import Ensemble
from edgesat.estimate import LEVEL, Estimate
from edgesat.fitting.histograms import binned, cdfs, degree_grid
from edgesat.fitting.misses import find_misses
from edgesat.fitting.model_fit import Band, ModelFit
from edgesat.fitting.regression import least_squares, polynomial, standardised
from edgesat.fitting.target import Target
from edgesat.network import FloatArray, IntArray

STRAY_EDGES = 0.01
"""The share of edges by which data may pass a model's range of edge counts."""

_ROWS_PER_TERM = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Reference:
    """Simulated networks to rank the data among, where a fit used more than the edge count.

    `fitted` holds the statistics that the fit used: the data's in row 0, then each network's.
    """

    networks: Ensemble
    fitted: FloatArray


def judge(
    target: Target,
    networks: Ensemble,
    *,
    parameters: dict[str, Estimate],
    settings: dict[str, int | float],
    lost_share: Estimate | None = None,
    priors: dict[str, tuple[float, float]] | None = None,
    reference: Reference | None = None,
) -> ModelFit:
    """Test a fitted model, given `networks` grown at its point estimate."""
    node_gaps, end_gaps, conditions = _conditional_gaps(target, networks, None)
    ks_expected = float(np.median(node_gaps[1:]))
    ks, ranked = ks_distance(target, networks), networks
    # Conditioning must not excuse data that are further off than every network of the best fit.
    beyond_all = reference is not None and ks > node_gaps[1:].max()
    if reference is not None:
        ranked = reference.networks
        node_gaps, end_gaps, conditions = _conditional_gaps(target, ranked, reference.fitted)
    distances = _combine(node_gaps, end_gaps, conditions)
    nearest = np.clip(target.edges, ranked.edge_counts.min(), ranked.edge_counts.max())
    in_reach = bool(abs(target.edges - nearest) <= STRAY_EDGES * target.edges)
    exceedances = int(np.sum(distances[1:] >= distances[0] - 1e-9))
    if beyond_all or not in_reach:
        exceedances = 0
    p_value = (1 + exceedances) / (1 + ranked.replicates)
    rejected = p_value <= LEVEL
    return ModelFit(
        parameters=parameters,
        priors=priors or {},
        ks=ks,
        ks_expected=ks_expected,
        p_value=p_value,
        p_value_error=(p_value * (1 - p_value) / ranked.replicates) ** 0.5,
        replicates=ranked.replicates,
        rejected=rejected,
        edges_in_reach=in_reach,
        mean_edges=float(networks.edge_counts.mean()),
        lost_share=lost_share,
        misses=find_misses(target, networks) if rejected else (),
        band=_survival_band(target, networks),
        nodes=networks.n_nodes,
        settings=settings,
    )


def ks_distance(target: Target, networks: Ensemble) -> float:
    """The largest gap between the observed CDF and the networks' mean, isolated nodes left out."""
    every_degree = np.arange(_largest_degree(target, networks) + 1)
    shares = np.zeros(len(every_degree))
    shares[1 : len(networks.degree_distribution)] = networks.degree_distribution[1:]
    mean_cdf = np.cumsum(shares) / shares.sum()
    return float(np.abs(cdfs(target.histogram, every_degree)[0] - mean_cdf).max())


def _largest_degree(target: Target, networks: Ensemble) -> int:
    return int(max(target.degrees.max(), networks.max_degrees.max()))


def _conditional_gaps(
    target: Target, networks: Ensemble, fitted: FloatArray | None
) -> tuple[FloatArray, FloatArray, FloatArray]:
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

    def gaps(tops: IntArray, by_edge_ends: bool) -> FloatArray:
        rows = (target.histogram, networks.histograms)
        curves = np.vstack([cdfs(row, tops, by_edge_ends=by_edge_ends) for row in rows])
        largest: FloatArray = np.abs(least_squares(features, curves)[1]).max(axis=1)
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
