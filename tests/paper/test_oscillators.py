import numpy as np
import pytest
from scipy.integrate import solve_ivp

from edgesat.errors import ParameterError
from edgesat.paper.oscillators import simulate_oscillators


def literal_run(run, coupling, memory, frozen_until, duration):
    n, inputs = run.sources.shape

    def change(t, state):
        phases = state[:n].real
        weights, averages = state[n:].reshape(2, n, inputs)
        lags = phases[run.sources] - phases[:, None]
        s = np.abs(averages)
        return np.r_[
            run.frequencies + coupling * (weights * np.sin(lags)).sum(axis=1),
            (t >= frozen_until) * (s - weights * s.sum(axis=1, keepdims=True)).ravel(),
            ((np.exp(1j * lags) - averages) / memory).ravel(),
        ]

    start = np.r_[run.initial_phases, np.full(n * inputs, 1 / inputs), np.zeros(n * inputs)] + 0j
    end = solve_ivp(change, (0, duration), start, rtol=1e-8, atol=1e-9).y[:, -1].real
    return end[:n], end[n : n + n * inputs].reshape(n, inputs)


def test_kernel_matches_an_adaptive_solver_and_not_a_near_miss():
    settings = {"memory": 5, "frozen_until": 2, "duration": 6}
    run = simulate_oscillators(10, coupling=1.5, inputs=4, rng=3, **settings)
    phases, weights = literal_run(run, 1.5, **settings)
    assert np.abs(run.phases - phases).max() < 0.05
    assert np.abs(run.weights - weights).max() < 0.015
    missed_phases, missed_weights = literal_run(run, 1.8, **settings)
    assert np.abs(run.phases - missed_phases).max() > 0.05
    assert np.abs(run.weights - missed_weights).max() > 0.015


def test_uncoupled_oscillators_drift_freely_with_the_known_synchrony():
    run = simulate_oscillators(20, coupling=0, inputs=5, memory=10, duration=200, rng=1)
    detuning = run.frequencies[run.sources] - run.frequencies[:, None]
    np.testing.assert_allclose(run.phases, run.initial_phases + 200 * run.frequencies)
    np.testing.assert_allclose(run.synchrony, 1 / np.hypot(1, 10 * detuning), rtol=0.01)


def test_inputs_are_distinct_others_whose_weights_sum_to_one():
    run = simulate_oscillators(25, coupling=1.5, inputs=8, duration=150, rng=2)
    assert all(len({i, *row}) == 9 for i, row in enumerate(run.sources.tolist()))
    np.testing.assert_allclose(run.weights.sum(axis=1), 1)
    assert run.to_values().values.min() > 0


def test_strong_coupling_locks_everything_and_levels_the_weights():
    run = simulate_oscillators(40, coupling=30, inputs=10, memory=10, duration=150, rng=1)
    assert run.global_order[-1] > 0.99
    assert run.link_order[-1] > 0.999
    np.testing.assert_allclose(run.weights, 0.1, rtol=1e-3)


def test_the_recorded_seed_repeats_a_run():
    first = simulate_oscillators(10, coupling=1, inputs=3, duration=5)
    again = simulate_oscillators(10, coupling=1, inputs=3, duration=5, rng=first.seed)
    np.testing.assert_array_equal(first.phases, again.phases)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": 20, "coupling": 1}, "n must be a whole number of at least 21"),
        ({"coupling": -1}, "coupling must be"),
        ({"coupling": 1e12}, "limited to"),
    ],
)
def test_bad_parameters_are_named(settings, cause):
    with pytest.raises(ParameterError, match=cause):
        simulate_oscillators(**settings)
