"""The hump measures against reference values, and the hump test's error rates."""

from collections import Counter

import networkx
import numpy as np
import pytest

from edgesat.api.shape import assess_hump, ensemble_hump
from edgesat.engine.ensemble import ensemble
from edgesat.engine.grow import grow
from edgesat.models.random_graph import RandomGraph
from edgesat.network import Degrees, Values
from edgesat.support.parallel import Runner

N = 1000
MEAN_DEGREE = 28  # That of p = 1/24 and m = 2.


def assess_many(make, count):
    generator = np.random.default_rng(2015)
    return [assess_hump(make(generator), rng=i, runner=Runner(workers=1)) for i in range(count)]


def drawn(weight, low, high=N - 1):
    k = np.arange(low, high + 1)
    shares = weight(k) / weight(k).sum()
    return lambda generator: Degrees(degrees=generator.choice(k, N, p=shares))


def grown(p, m, n=N):
    return lambda generator: grow(n, p=p, m=m, rng=generator)


def from_star(generator):
    graph = networkx.barabasi_albert_graph(N, 14, seed=int(generator.integers(2**31)))
    return Degrees(degrees=np.array([degree for _, degree in graph.degree]))


@pytest.mark.parametrize(
    ("n", "p", "exponent", "humpiness", "position"),
    [
        (1000, "1/48", 1.39, 7.8, 224),
        (1000, "1/24", 1.49, 3.9, 183),
        (1000, "1/12", 1.62, 1.8, 152),
        (1000, "1/6", 1.79, 0.7, 123),
        (1000, "1", 2.64, 0.0, None),
        (100, "1/24", None, 5.0, None),
        (10_000, "1/24", None, 2.9, None),
    ],
)
def test_ensembles_agree_with_an_independent_implementation(n, p, exponent, humpiness, position):
    hump = ensemble_hump(ensemble(n, p=p, m=2, replicates=1000, rng=1, workers=1))
    print(f"\nn = {n}, p = {p}: {hump}")
    assert hump.humpiness == pytest.approx(humpiness, rel=0.1)
    assert exponent is None or hump.exponent == pytest.approx(exponent, abs=0.03)
    assert position is None or hump.position == pytest.approx(position, rel=0.04)
    assert (hump.position is None) == (humpiness == 0)


def test_finds_the_papers_hump_with_intervals_that_cover_the_ensembles():
    tests = assess_many(grown("1/24", 2), 400)
    found = [test for test in tests if test.has_hump]
    truth = ensemble_hump(ensemble(N, p="1/24", m=2, replicates=4000, rng=1, workers=1))
    print(f"\np = 1/24: a hump in {len(found)} of {len(tests)}")
    assert len(found) >= 0.9 * len(tests)
    for name in ("exponent", "humpiness", "position"):
        estimates = [getattr(test, name) for test in found]
        covered = np.mean([each.low <= getattr(truth, name) <= each.high for each in estimates])
        print(f"{name}: intervals cover the ensemble's value in {covered:.1%}")
        assert covered >= 0.9


@pytest.mark.parametrize(
    ("n", "p", "m", "least"),
    [
        (1000, "1/48", 2, 0.9),
        (1000, "1/24", 10, 0.8),
        (300, "1/24", 2, 0.8),
        (100, "1/24", 2, 0.5),
        (1000, "1/12", 2, 0.2),
    ],
)
def test_power_elsewhere(n, p, m, least):
    power = np.mean([test.has_hump for test in assess_many(grown(p, m, n), 100)])
    print(f"\nn = {n}, p = {p}, m = {m}: a hump in {power:.0%}")
    assert power >= least


SAME_MEAN = {
    "Barabási–Albert, m = 14": grown(1, 14),
    "power law 1.5 from 2 to 450": drawn(lambda k: k**-1.5, 2, 450),
    "power law 3 from 15": drawn(lambda k: k**-3.0, 15),
    "lognormal": drawn(lambda k: np.exp(-((np.log(k) - 2.84) ** 2) / 2) / k, 1),
}


@pytest.mark.parametrize("name", SAME_MEAN)
def test_false_alarms_at_the_same_size_and_mean_degree(name):
    generator = np.random.default_rng(1)
    mean = np.mean([SAME_MEAN[name](generator).degrees for _ in range(20)])
    assert mean == pytest.approx(MEAN_DEGREE, rel=0.1)
    alarms = sum(test.has_hump for test in assess_many(SAME_MEAN[name], 400))
    print(f"\n{name}: a hump in {alarms} of 400")
    assert alarms <= 0.08 * 400


OTHER_SHAPES = {
    "Barabási–Albert, m = 1": grown(1, 1),
    "Barabási–Albert, m = 2": grown(1, 2),
    "Barabási–Albert, m = 30": grown(1, 30),
    "Barabási–Albert, m = 14, from a star": from_star,
    "Barabási–Albert, m = 5, n = 100": grown(1, 5, 100),
    "exponential": drawn(lambda k: np.exp(-k / MEAN_DEGREE), 1),
    "power law with a cut-off": drawn(lambda k: k**-1.2 * np.exp(-k / 150), 2),
    "continuous power law": lambda generator: Values(values=1 + generator.pareto(1.2, N)),
    "tail that grows shallower": drawn(lambda k: k**-3.0 + 0.02 * k**-1.8, 1, 10**5),
}


@pytest.mark.parametrize("name", OTHER_SHAPES)
def test_false_alarms_on_other_shapes(name):
    alarms = sum(test.has_hump for test in assess_many(OTHER_SHAPES[name], 100))
    print(f"\n{name}: a hump in {alarms} of 100")
    assert alarms <= 8


@pytest.mark.parametrize(
    ("n", "edges"), [(1000, 14_000), (1000, 2000), (1000, 1000), (100, 100), (20_000, 20_000)]
)
def test_random_graphs_have_no_power_law_part(n, edges):
    tests = assess_many(
        lambda generator: grow(n, model=RandomGraph(edges=edges), rng=generator), 200
    )
    outcomes = Counter(test.outcome for test in tests)
    print(f"\nrandom, n = {n}, {edges} edges: {dict(outcomes)}")
    assert outcomes == {"no_power_law": 200}
