"""The hump measures against reference values, and the hump test's error rates."""

import csv
import shlex
from collections import Counter

import msgspec
import networkx
import numpy as np
import pytest

from edgesat.api.hump import hump
from edgesat.api.shape import assess_hump, ensemble_hump
from edgesat.engine.ensemble import ensemble
from edgesat.engine.grow import grow
from edgesat.models.random_graph import RandomGraph
from edgesat.network import Degrees, Values
from edgesat.paper.hump_figure import STORED_SIZES, stored_sweep
from edgesat.paper.sweep import sweep
from edgesat.support.parallel import Runner
from tests.corpus import CORPUS
from tests.hump_free import SHAPES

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
    found = ensemble_hump(ensemble(n, p=p, m=2, replicates=1000, rng=1, workers=1))
    print(f"\nn = {n}, p = {p}: {found}")
    assert found.humpiness == pytest.approx(humpiness, rel=0.1)
    assert exponent is None or found.exponent == pytest.approx(exponent, abs=0.03)
    assert position is None or found.position == pytest.approx(position, rel=0.04)
    assert (found.position is None) == (humpiness == 0)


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
        (100, "1/24", 2, 0.66),
        (1000, "1/12", 2, 0.35),
        (300, "1/24", 10, 0.55),
        (100, "1/12", 2, 0.15),
        (60, "1/24", 2, 0.45),
    ],
)
def test_power_elsewhere(n, p, m, least):
    power = np.mean([test.has_hump for test in assess_many(grown(p, m, n), 200)])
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
    assert alarms <= 0.05 * 400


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
    assert alarms <= 5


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


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in SHAPES for name in SHAPES[kind]]
)
def test_false_alarms_on_the_shapes_of_real_networks(kind, name):
    alarms = sum(test.has_hump for test in assess_many(SHAPES[kind][name], 200))
    print(f"\n{kind}, {name}: a hump in {alarms} of 200")
    if 10 < alarms <= 24 and name.endswith("45% of 100"):
        pytest.xfail("so few values cannot always tell two equal modes from the model's networks")
    assert alarms <= 10


@pytest.mark.parametrize("size", STORED_SIZES)
def test_stored_maps_are_sweeps_of_this_model(size, tmp_path):
    """To renew a map, copy the file that this writes to ``src/edgesat/paper/maps``."""
    stored = stored_sweep(size)
    fresh = sweep(size, p=stored.p_values, m=stored.m_values, replicates=600_000 // size, rng=1)
    (tmp_path / f"{size}.json").write_bytes(msgspec.json.encode(fresh) + b"\n")
    for old, new in zip(stored.cells, fresh.cells, strict=True):
        assert old.hump.exponent == pytest.approx(new.hump.exponent, abs=0.1)
        humps = [cell.hump.humpiness or 0 for cell in (old, new)]  # None, with no power law.
        assert humps[0] == pytest.approx(humps[1], rel=0.2, abs=0.5)


def real_networks(part):
    if not CORPUS.exists():
        pytest.skip("no corpus of real data; set EDGESAT_CORPUS to its folder")
    if part == "survey":
        return [(path, {}) for path in sorted((CORPUS / part).glob("*.graphml*"))]
    rows = csv.DictReader((CORPUS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t")
    listed = [(row["file"], shlex.split(row["options"])) for row in rows]
    return [
        (CORPUS / name, {flag[2:]: at for flag, at in zip(words[::2], words[1::2], strict=True)})
        for name, words in listed
        if name.startswith(("networks", "temporal", "sequences"))
    ]


@pytest.mark.parametrize("part", ["corpus", "survey"])
def test_every_real_network_gets_an_answer(part):
    counts = Counter()
    for path, reading in real_networks(part):
        found = hump(path, **reading, rng=1, workers=1).findings
        print(f"{path.name}: {found.verdict}")
        assert found.verdict.startswith(found.shape)
        counts.update(["all", found.hump.outcome, f"lookalike {found.hump.lookalike}"])
        if fit := found.models.get("saturation"):
            size = "from 30 nodes" if fit.nodes >= 30 else "under 30 nodes"
            counts[f"fitted, {size}"] += 1
            counts[f"passes on degrees, {size}"] += fit.p_value > 0.05
            counts[f"passes on both, {size}"] += fit.p_value > 0.05 and not fit.rejected
    print(dict(sorted(counts.items())))
