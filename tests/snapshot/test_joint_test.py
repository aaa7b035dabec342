"""The joint test and the predicted ranges, on normal data whose answers are known."""

import numpy as np
import pytest
from scipy import stats

from edgesat.snapshot.joint_test import Metric, Rank
from edgesat.snapshot.predictions import predict

MIXING = np.random.default_rng(0).normal(size=(8, 8))
DIRECTION = 30 * MIXING[:1]


def p_values(shift, directions, runs=400):
    rng, found = np.random.default_rng(1), []
    for _ in range(runs):
        pilot, rows = (rng.normal(size=(100, 8)) @ MIXING for _ in range(2))
        rows[0] += shift
        distances, _ = Metric.of(pilot, np.full(8, 1e-3)).refit(
            rows - rows.mean(axis=0), directions
        )
        found.append(Rank.of(distances).p_value)
    return np.array(found)


def test_p_values_are_uniform_under_the_model():
    assert stats.kstest(p_values(0, DIRECTION), "uniform").pvalue > 0.01


def test_a_miss_is_forgiven_only_along_a_direction_that_the_fit_can_move_in():
    shift = 6 * MIXING[0]
    assert np.mean(p_values(shift, DIRECTION, 100) <= 0.05) < 0.12
    assert np.mean(p_values(shift, DIRECTION[:0], 100) <= 0.05) > 0.9
    assert np.mean(p_values(6 * MIXING[1], DIRECTION, 100) <= 0.05) > 0.7


@pytest.mark.parametrize(
    ("exceedances", "replicates", "lead", "level", "settled"),
    [
        (0, 99, 3.0, 0.05, True),
        (0, 99, 1.1, 0.05, False),
        (6, 99, 0.7, 0.05, False),
        (30, 99, 0.4, 0.05, True),
        (0, 99, 3.0, 0.00625, False),
        (0, 199, 3.0, 0.00625, True),
    ],
)
def test_more_networks_are_grown_while_the_answer_is_open(
    exceedances, replicates, lead, level, settled
):
    assert Rank(exceedances, replicates, lead).is_settled(level) == settled


@pytest.mark.parametrize("replicates", [39, 199])
def test_ranges_hold_all_statistics_at_once_in_95_percent(replicates):
    rng = np.random.default_rng(2)

    def flagged(shift):
        rows = np.exp(rng.normal(size=(replicates + 1, 6)) / 2)
        rows[:, 5] = rng.poisson(0.2, len(rows))
        rows[0, 0] *= shift
        return any(each.result != "predicted" for each in predict(rows[0], rows[1:]))

    assert 0.025 < np.mean([flagged(1) for _ in range(600)]) < 0.075
    assert np.mean([flagged(30) for _ in range(50)]) > 0.9


def test_a_constant_is_predicted_only_as_itself_and_the_undefined_not_at_all():
    simulated = np.tile([1.0, 1.0, np.nan, 2.0], (39, 1))
    same, other, *undefined = predict(np.array([1.0, 0.9, 3.0, np.nan]), simulated)
    assert (same.result, other.result, undefined) == ("predicted", "too low", [None, None])
