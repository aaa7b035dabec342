import numpy as np
import pytest
from scipy.integrate import solve_ivp

from edgesat.errors import ParameterError
from edgesat.paper.theory.continuity import distribution_gap, rate_slope, solve_continuity


def saturation(k, t):
    return np.minimum(k / (t - 1) ** 0.9, 1)


def literal_solution(n, p, m):
    k = np.arange(n, dtype=float)

    def change(t, counts):
        edges = k @ counts / 2
        rate = m * k / (2 * edges) + (1 - p) / p * k / edges * (1 - saturation(k, t))
        flow = np.where(k + 1 < t, rate * counts, 0)
        return np.roll(flow, 1) - flow + (k == m)

    return solve_ivp(change, (m + 1, n), (m + 1.0) * (k == m), rtol=1e-8, atol=1e-9).y[:, -1] / n


def test_solution_matches_a_literal_master_equation_and_not_a_near_miss():
    solved = solve_continuity(60, p=0.1, m=2, saturation=saturation)
    assert distribution_gap(solved, literal_solution(60, 0.1, 2)) < 0.001
    assert distribution_gap(solved, literal_solution(60, 0.11, 2)) > 0.01


@pytest.mark.parametrize("m", [1, 3])
def test_without_inside_edges_it_gives_the_barabasi_albert_law(m):
    k = np.arange(m, 30)
    solved = solve_continuity(20_000, p=1, m=m, saturation=saturation)
    np.testing.assert_allclose(solved[k], 2 * m * (m + 1) / (k * (k + 1) * (k + 2)), rtol=0.01)


@pytest.mark.parametrize(("n", "p", "m"), [(4, 0.5, 2), (30, 0.001, 1), (300, 0.05, 7)])
def test_result_is_a_distribution_over_possible_degrees(n, p, m):
    solved = solve_continuity(n, p=p, m=m, saturation=saturation)
    assert solved.sum() == pytest.approx(1)
    assert solved.min() >= 0
    assert not solved[:m].any()
    assert len(solved) <= n


def test_rate_slope_is_equation_6():
    k, p, m, edges = np.array([3.0, 20, 80]), 0.1, 2, 900
    blocked, derivative = 0.02 * k**0.8, 0.016 * k**-0.2
    a_1, a_2 = m / (2 * edges), (1 - p) / (p * edges)
    slope = rate_slope(k, 100, p=p, m=m, saturation=lambda k, t: 0.02 * k**0.8, n_edges=edges)
    np.testing.assert_allclose(slope, a_1 + a_2 - a_2 * (k * derivative + blocked), rtol=1e-6)


def test_a_request_past_the_limit_is_refused():
    with pytest.raises(ParameterError, match="up to 100,000,000"):
        solve_continuity(10**8, p=0.1, m=2, saturation=saturation)
