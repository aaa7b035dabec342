import numpy as np
import pytest
from scipy.integrate import solve_ivp

from edgesat.errors import ParameterError
from edgesat.paper.theory.rate_equation import word_web_degree


def test_formula_solves_the_rate_equation():
    c = 0.01
    solved = solve_ivp(
        lambda t, k: (1 + 2 * c * t) * k / (2 * t + c * t**2), (20, 900), [1.0], rtol=1e-10
    )
    np.testing.assert_allclose(word_web_degree(20, solved.t, c=c), solved.y[0], rtol=1e-5)


def test_a_node_that_has_not_joined_is_refused():
    with pytest.raises(ParameterError, match="from 1 to t"):
        word_web_degree(11, 10, c=0.1)
