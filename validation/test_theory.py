"""The equations against simulation."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import argrelmax

from edgesat.engine.ensemble import ensemble, measure_replicates
from edgesat.models.word_web import WordWeb
from edgesat.paper.theory.broken_power_law import fit_broken_power_law
from edgesat.paper.theory.closure import solve_closure
from edgesat.paper.theory.continuity import distribution_gap, solve_continuity
from edgesat.paper.theory.growth_record import record_growth
from edgesat.paper.theory.rate_equation import solve_rate_equation, word_web_degree
from edgesat.support.parallel import Runner

CASE = {"p": 1 / 24, "m": 2}
JOINED = [21, 41, 81, 161, 321]
TIMES = [25, 50, 100, 250, 500, 1000, 2000]


@pytest.fixture(scope="module")
def record():
    return record_growth(2000, **CASE, times=TIMES, joined=JOINED, replicates=10_000, rng=1)


@pytest.fixture(scope="module")
def law(record):
    return fit_broken_power_law(record.saturation)


def peak(distribution):
    smooth = gaussian_filter1d(distribution[10:], 2, mode="nearest")
    (maxima,) = argrelmax(smooth)
    return 10 + maxima[np.argmax(smooth[maxima])]


def trajectory_errors(record, saturation, edge_count):
    simulated = record.trajectories
    solved = solve_rate_equation(
        2000,
        **CASE,
        joined=JOINED,
        saturation=saturation,
        edge_count=edge_count,
        times=simulated.times,
    )
    return np.abs(solved.degrees / simulated.degrees - 1)


def test_broken_power_law_describes_saturation_and_settles_with_few_replicates(law):
    few = fit_broken_power_law(record_growth(2000, **CASE, times=TIMES, rng=2).saturation)
    print(f"\n{law}\nfrom 200 replicates: {few}")
    assert law.log_error < 0.05
    assert 0 < law.gamma < law.beta
    assert 0 < law.lambda_ < 1
    for exponent in ("alpha", "beta", "gamma", "lambda_"):
        assert getattr(few, exponent) == pytest.approx(getattr(law, exponent), abs=0.02)


def test_rate_equation_is_within_12_percent_of_simulated_trajectories(record, law):
    errors = trajectory_errors(record, law, record.edge_count)
    print(f"\nsimulated k(s,2000) {record.trajectories.degrees[:, -1].round(1)}")
    print(f"errors at t=2000 {errors[:, -1].round(3)}, at any time {np.nanmax(errors):.3f}")
    assert errors[:, -1].max() < 0.12
    unsaturated = trajectory_errors(record, lambda k, t: 0.8 * law(k, t), record.edge_count)
    assert unsaturated[:, -1].max() > 0.12


def test_closure_trajectories_are_within_12_percent_too(record):
    closure = solve_closure(2000, **CASE)
    errors = trajectory_errors(record, closure.saturation, closure.edge_count)
    print(f"\nclosure: errors at t=2000 {errors[:, -1].round(3)}, any time {np.nanmax(errors):.3f}")
    assert errors[:, -1].max() < 0.12


def test_continuity_equation_matches_the_simulated_distribution(law):
    simulated = ensemble(1000, **CASE, replicates=20_000, rng=3).degree_distribution
    solved = solve_continuity(1000, **CASE, saturation=law)
    gap = distribution_gap(solved, simulated)
    print(f"\nKS {gap:.4f}, peak at {peak(solved)} against {peak(simulated)}")
    assert gap <= 0.01
    assert peak(solved) == pytest.approx(peak(simulated), rel=0.05)
    missed = solve_continuity(1000, p=1 / 20, m=2, saturation=law)
    assert distribution_gap(missed, simulated) > 0.01


@pytest.mark.parametrize("steps", [48, 24, 12, 6])
@pytest.mark.parametrize(("n", "replicates"), [(1000, 4000), (10_000, 200), (100_000, 10)])
def test_closure_matches_simulation(n, replicates, steps):
    runs = ensemble(n, p=1 / steps, m=2, replicates=replicates, rng=4)
    closure = solve_closure(n, p=1 / steps, m=2)
    error = closure.n_edges / runs.edge_counts.mean() - 1
    gap = distribution_gap(closure.degree_distribution, runs.degree_distribution)
    print(f"\nn={n}, p=1/{steps}: K off by {error:+.1%}, KS {gap:.4f}")
    assert abs(error) < 0.05
    assert gap < 0.02


def word_web_ratios(c, assumed_c, n=10_000):
    """Simulated over analytic degree, for nodes that joined in each band of time."""
    degrees = measure_replicates(
        WordWeb(c=c), n, lambda web: web.degrees, replicates=400, seed=5, runner=Runner()
    )
    analytic = word_web_degree(np.arange(1, n + 1), n, c=assumed_c)
    bands = [10, 30, 100, 300, 1000, 3000]
    return np.add.reduceat(np.mean(degrees, axis=0), bands) / np.add.reduceat(analytic, bands)


def test_sparse_word_web_follows_its_analytic_degrees():
    ratios = word_web_ratios(0.0002, 0.0002)
    print(f"\nsimulated / analytic k(s,t), s from 11 to 10,000: {ratios.round(3)}")
    assert np.abs(ratios - 1).max() < 0.05
    assert np.abs(word_web_ratios(0.0002, 0.00025) - 1).max() > 0.05


def test_hubs_of_a_dense_word_web_fall_short_of_the_formula():
    ratios = word_web_ratios(0.004, 0.004, n=4000)
    print(f"\nc·n = 16: {ratios.round(3)}")
    assert ratios[0] < 0.8
