import numpy as np
import pytest
from scipy.integrate import solve_ivp

from edgesat.errors import ParameterError
from edgesat.paper.theory.rate_equation import solve_rate_equation


def saturation(k, t):
    return np.minimum(0.5 * k * t**-0.7, 1)


def edge_count(t):
    return 2 * t**1.3


def solve(n=500, **changes):
    settings = {"p": 0.05, "m": 2, "joined": [10, 70], "saturation": saturation}
    return solve_rate_equation(n, edge_count=edge_count, **settings | changes)


def test_runge_kutta_matches_an_adaptive_solver_on_the_equation_as_printed():
    def equation_3(t, k, p=0.05, m=2):
        edges = edge_count(t)
        return m * k / (2 * edges) + (1 - p) / p * k / edges * (1 - saturation(k, t))

    solved = solve(times=[100, 500])
    for s, degrees in zip(solved.joined, solved.degrees, strict=True):
        exact = solve_ivp(equation_3, (s, 500), [2], t_eval=[100, 500], rtol=1e-10, atol=1e-10)
        np.testing.assert_allclose(degrees, exact.y[0], rtol=1e-4)


def test_a_node_is_absent_before_it_joins_and_then_has_degree_m():
    degrees = solve(times=[5, 10, 70]).degrees
    np.testing.assert_array_equal(np.isnan(degrees), [[True, False, False], [True, True, False]])
    assert degrees[0, 1] == degrees[1, 2] == 2


def test_numpy_integers_and_fractions_are_accepted():
    typed = solve(np.int64(500), p="1/20", m=np.int64(2), joined=np.array([70, 10]))
    np.testing.assert_array_equal(typed.degrees, solve().degrees)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"joined": []}, "joined must hold"),
        ({"joined": [501]}, "from 3 to 500"),
        ({"joined": [2]}, "at least 3"),
        ({"times": [10.5]}, "whole number"),
        ({"p": 1e-9}, "p of at least"),
        ({"n": 3}, "n must be"),
    ],
)
def test_bad_parameters_are_named(changes, cause):
    with pytest.raises(ParameterError, match=cause):
        solve(**changes)
