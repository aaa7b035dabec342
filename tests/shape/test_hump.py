import dataclasses
import json

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgesat.api.shape import assess_hump, ensemble_hump
from edgesat.engine.ensemble import ensemble
from edgesat.engine.grow import grow
from edgesat.io.reader import read
from edgesat.models.random_graph import RandomGraph
from edgesat.network import Degrees, Network, Values
from edgesat.shape.hump import HumpTest
from tests.hump_free import SHAPES, two_parts

pytestmark = pytest.mark.filterwarnings("error")


def pareto(size, exponent, seed=1):
    return 1 + np.random.default_rng(seed).pareto(exponent - 1, size)


def assert_storable(test):
    json.dumps(dataclasses.asdict(test), allow_nan=False)
    assert msgspec.json.decode(msgspec.json.encode(test), type=HumpTest) == test
    assert len(test.summary) < 260
    assert (test.humpiness is not None) == test.has_hump == (test.outcome == "hump")


def test_ensemble_has_the_reference_hump():
    hump = ensemble_hump(ensemble(1000, p="1/24", m=2, replicates=1000, rng=1))
    assert hump.exponent == pytest.approx(1.49, abs=0.02)
    assert hump.humpiness == pytest.approx(3.9, abs=0.4)
    assert hump.position == pytest.approx(183, abs=6)


def test_low_degrees_of_a_start_graph_do_not_move_the_window():
    star = Network(n_nodes=30, edges=np.array([(0, i) for i in range(1, 30)], dtype=np.int32))
    runs = ensemble(1000, p=1, m=4, start=star, replicates=50, rng=1)
    assert runs.degree_distribution[1] > 0
    assert ensemble_hump(runs).window[0] == 8


def test_finds_the_hump_of_one_network():
    test = assess_hump(grow(1000, p="1/24", m=2, rng=1), rng=1)
    assert (test.outcome, test.quantity) == ("hump", "degree")
    assert test.p_value <= 0.01
    assert test.exponent.low < 1.49 < test.exponent.high
    assert test.humpiness.low < 3.9 < test.humpiness.high
    assert test.position.low < 183 < test.position.high
    assert_storable(test)


@pytest.mark.parametrize("unit", [1000, 0.01, 1 / 217])
def test_the_unit_of_values_changes_nothing(unit):
    degrees = grow(1000, p="1/24", m=2, rng=1).degrees.astype(float)
    plain, scaled = (assess_hump(Values(values=degrees * each), rng=1) for each in (1, unit))
    assert scaled.humpiness.estimate == pytest.approx(plain.humpiness.estimate)
    assert scaled.position.estimate == pytest.approx(plain.position.estimate * unit)


def test_recovers_a_hump_planted_in_continuous_values():
    generator = np.random.default_rng(1)
    x = np.exp(generator.uniform(0, np.log(300), 400_000))
    chance = x**-0.5 * (1 + 2 * np.exp(-(np.log(x / 200) ** 2) / 0.08))
    test = assess_hump(Values(values=x[generator.random(len(x)) < chance]), rng=1)
    assert test.exponent.estimate == pytest.approx(1.5, abs=0.02)
    assert test.humpiness.estimate == pytest.approx(2, abs=0.2)
    assert test.position.estimate == pytest.approx(200, rel=0.08)


def test_first_nodes_of_barabasi_albert_are_no_hump_in_degrees():
    networks = [grow(1000, p=1, m=30, rng=seed) for seed in range(6)]
    assert not any(assess_hump(network, rng=1).has_hump for network in networks)
    as_values = (Values(values=network.degrees.astype(float)) for network in networks)
    assert any(assess_hump(values, rng=1).has_hump for values in as_values)


def heaped(x):
    rounded = (np.random.default_rng(2).random(len(x)) < 0.4) & (x > 5)
    return np.where(rounded, np.round(x, -1), np.round(x))


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.r_[pareto(8000, 3.5), pareto(2000, 1.7)], id="shallower tail"),
        pytest.param(heaped(pareto(20_000, 2)), id="round numbers"),
        pytest.param(np.ceil(pareto(300_000, 2.5)), id="rounded up"),
    ],
)
def test_an_excess_that_does_not_end_the_tail_is_no_hump(values):
    test = assess_hump(Values(values=values), rng=1)
    assert test.outcome == "no_hump"
    assert test.summary.startswith("An excess is seen")


@pytest.mark.parametrize(
    ("draw", "lookalikes"),
    [
        (SHAPES["stragglers"]["35 below 400 of a gamma law"], {None}),
        (two_parts(300, 0.3, ("geometric", 0.2), ("normal", 40, 5)), {"second_mode"}),
        (SHAPES["ceilings"]["a power law clipped at 60"], {"heap"}),
        (two_parts(1000, 0.3, ("geometric", 0.45), ("gamma", 4, 4.5)), {"shoulder", "second_mode"}),
    ],
)
def test_what_only_looks_like_a_hump_is_named(draw, lookalikes):
    tests = [assess_hump(draw(np.random.default_rng(seed)), rng=1) for seed in range(8)]
    assert not any(test.has_hump for test in tests)
    assert {test.lookalike for test in tests} - {None} <= lookalikes
    assert sum(test.lookalike in lookalikes for test in tests) >= 5


def test_small_networks_of_the_model_are_not_taken_for_two_modes():
    networks = (grow(100, p="1/48", m=2, rng=seed) for seed in range(10))
    assert sum(assess_hump(network, rng=1).has_hump for network in networks) >= 9


def test_a_broad_shoulder_of_a_real_network_is_no_hump(corpus):
    assert assess_hump(corpus / "networks" / "wiki-Vote.txt", rng=1).lookalike == "shoulder"


def test_pure_power_law_has_its_exponent_and_no_hump():
    test = assess_hump(Values(values=pareto(5000, 2.3)), rng=1)
    assert (test.outcome, test.domain) == ("no_hump", "I")
    assert test.exponent.low < 2.3 < test.exponent.high
    assert test.prefactor == pytest.approx(1.3, rel=0.1)


@pytest.mark.parametrize("edges", [1000, 14_000])
def test_random_graph_has_no_power_law_part(edges):
    test = assess_hump(grow(1000, model=RandomGraph(edges=edges), rng=1), rng=1)
    assert (test.outcome, test.exponent, test.p_value) == ("no_power_law", None, None)
    assert "No power-law part" in test.summary


@pytest.mark.parametrize(
    ("degrees", "outcome"),
    [([], "too_few"), ([0] * 99, "too_few"), ([1, 2, 50], "too_few"), ([4] * 99, "no_power_law")],
)
def test_says_when_there_is_nothing_to_test(degrees, outcome):
    test = assess_hump(Degrees(degrees=np.array(degrees, dtype=np.int64)), rng=1)
    assert test.outcome == outcome
    assert_storable(test)


@given(
    st.lists(st.tuples(st.floats(1e-300, 1e300), st.integers(1, 60)), min_size=1, max_size=8),
    st.sampled_from([1e-140, 1, 1e140]),
)
def test_any_values_give_a_storable_answer(heaps, unit):
    values = np.r_[np.repeat(*zip(*heaps, strict=True)), unit * pareto(60, 3)]
    assert_storable(assess_hump(Values(values=values), rng=1))


@pytest.mark.parametrize("name", ["words", "flares", "cities", "blackouts"])
def test_classic_power_laws_have_no_hump(corpus, name):
    values = read(corpus / "values" / f"{name}.txt", format="values")
    assert assess_hump(values, rng=1).outcome == "no_hump"
