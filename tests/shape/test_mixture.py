import numpy as np
import pytest

from edgesat.shape.mixture import best_mixtures


def test_finds_an_exact_mixture_off_the_coarse_rows():
    shares = np.random.default_rng(1).dirichlet(np.ones(25), size=60)
    counts = 1000 * np.array([0.5, 0.3, 0.2]) @ shares[[7, 23, 41]]
    one, two, three = best_mixtures(shares, counts, np.arange(0, 60, 10), 3)
    assert one.rows.tolist() == [np.argmax(np.log(shares) @ counts)]
    assert one.log_likelihood < two.log_likelihood < three.log_likelihood
    weights = dict(zip(three.rows.tolist(), three.weights, strict=True))
    assert weights == pytest.approx({7: 0.5, 23: 0.3, 41: 0.2}, abs=1e-3)
