"""The emulator and its modes, on problems whose posterior is known."""

import numpy as np
import pytest
from scipy.special import ndtri

from edgesat.mechanisms.prior import Knots, Unknown
from edgesat.models.composed.model import COMPOSED
from edgesat.models.family import Family, Size
from edgesat.snapshot._emulator_kernels import BATCH, FREEDOM, descend, workspace
from edgesat.snapshot.emulator import Emulator
from edgesat.snapshot.modes import Surface, shares
from edgesat.snapshot.space import Points, Space

NOISE = 0.05


def unknowns(size):
    return {"a": Unknown(Knots(0, 1)), "b": Unknown(Knots(0, 1), chance=0.5)}


def surface_for(observed):
    """Two statistics, a and a + b, each with normal noise."""
    space = Space(
        Family(name="toy", phrase="", build=None, meanings={}, unknowns=unknowns), Size(9, 9)
    )
    rng = np.random.default_rng(1)
    points = space.draw(20_000, rng)
    a, b = space.settings(points).values()
    targets = np.column_stack([a, a + b]) + NOISE * rng.normal(size=(len(a), 2)) - observed
    lesson = space.features(points), targets.astype(np.float32), np.zeros(2, np.float32)
    emulator = Emulator(3, 2, 32, seed=1)
    emulator.train(*lesson, steps=1500, rate=5e-3)
    emulator.correlate(*lesson)
    return Surface(space, emulator)


BOTH = Points(np.zeros((2, 2)), np.array([[True, False], [True, True]]))


def test_derivatives_match_differences():
    emulator = Emulator(4, 3, 16, seed=1)
    features = np.random.default_rng(1).normal(size=(5, 4)).astype(np.float32)
    *_, of_mean, of_noise = emulator.differentiate(features, 2)
    step = np.array([0, 0.01, 0, 0], np.float32)
    above, below = emulator.predict(features + step), emulator.predict(features - step)
    for exact, high, low in zip((of_mean, of_noise), above, below, strict=True):
        assert exact[:, 1] == pytest.approx((high - low) / 0.02, abs=1e-3)
        assert exact[:, 0] != pytest.approx((high - low) / 0.02, abs=1e-3)


def test_the_compiled_gradient_matches_differences_of_the_likelihood():
    rng, emulator = np.random.default_rng(1), Emulator(4, 3, 16, seed=1)
    features, targets = (rng.normal(size=(BATCH, width)).astype(np.float32) for width in (4, 3))
    whitener = np.triu(rng.uniform(0.3, 1, (3, 3))).astype(np.float32)
    state = np.zeros((4, len(emulator._weights)), np.float32)
    state[0] = weights = emulator._weights
    table = features, targets, np.zeros((BATCH + 1, 3), np.float32)
    network = state, emulator._layers(state[0]), emulator._layers(state[1]), whitener
    descend(*network, table, np.arange(BATCH + 1)[None], np.zeros(1), 0.0, workspace(4, 16, 3))

    def loss(at, freedom):
        emulator._weights = at.astype(np.float32)
        mean, log_noise = (each.astype(float) for each in emulator.predict(features))
        squares = (((targets - mean) * np.exp(-log_noise) @ whitener) ** 2).sum(axis=1)
        return np.mean((freedom + 3) / 2 * np.log1p(squares / freedom) + log_noise.sum(axis=1))

    def differences(freedom):
        steps = 0.002 * np.eye(len(weights))
        return [(loss(weights + h, freedom) - loss(weights - h, freedom)) / 0.004 for h in steps]

    assert state[1] == pytest.approx(differences(FREEDOM), abs=5e-4)
    assert state[1] != pytest.approx(differences(FREEDOM + 1), abs=5e-4)


def test_the_posterior_of_a_linear_model_has_its_exact_centre_and_width():
    surface = surface_for([0.4, 0.9])
    modes = surface.climb(BOTH, 12)
    assert modes.points.z[1] == pytest.approx(ndtri([0.4, 0.5]), abs=0.04)
    assert shares(modes.evidence)[1] > 0.999
    draws = surface.sample(modes[np.ones(4000, int)], 40, np.random.default_rng(1))
    a, b = surface.space.settings(draws).values()
    assert (a.std(), b.std()) == pytest.approx((NOISE, 2**0.5 * NOISE), rel=0.12)


def test_a_switch_that_is_not_needed_pays_for_its_prior():
    surface = surface_for([0.4, 0.4])
    # The exact odds are half of the integral of exp(-b² / (4 noise²)) over all b.
    odds = np.exp(np.diff(surface.climb(BOTH, 12).evidence))[0]
    assert odds == pytest.approx(np.sqrt(np.pi) * NOISE, rel=0.4)


def test_switches_follow_their_prior_and_their_rules():
    space = Space(COMPOSED, Size(100, 300))
    points = space.draw(20_000, np.random.default_rng(1))
    on = dict(zip(space.names, points.on.T, strict=True))
    assert not (on["static"] & on["inside"]).any()
    assert np.array_equal(on["reach"], on["locality"])
    assert on["inside"].mean() == pytest.approx(0.7 * 0.5, abs=0.015)
    rows, counts = np.unique(points.on, axis=0, return_counts=True)
    commonest = counts.argsort()[-20:]
    expected = 20_000 * np.exp(space.log_chance(rows[commonest]))
    assert counts[commonest].sum() == pytest.approx(expected.sum(), rel=0.15)
