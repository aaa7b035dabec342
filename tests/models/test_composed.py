"""What holds for every setting of the composed model, and what it refuses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edgesat as es
from edgesat.engine.workspace import pair_count
from edgesat.models.composed import model as composed
from tests.models.samples import from_kernel

# fmt: off
ALWAYS = {
    "fitness": (0, 6), "fitness_skew": (-1, 1), "closure": (0, 1), "copying": (0, 1),
    "locality": (0, 1), "group_spread": (0, 3), "teams": (0, 1), "team_size": (0, 1e4),
    "team_spread": (0, 3),
}
GROWING = {
    "preference": (-8, 8), "ageing": (0, 500), "inside": (0, 1), "pace": (0.1, 50),
    "inheritance": (0, 1), "m_spread": (0, 30), "densification": (-5, 8), "founding": (0, 1),
}
# fmt: on
STATIC = {"evenness": (0, 40)}
RANGES = ALWAYS | GROWING | STATIC


@st.composite
def requests(draw):
    """Any size from separate pairs to a complete graph, and any parameters, often extreme."""
    n, rng = draw(st.integers(2, 40)), draw(st.randoms(use_true_random=True))
    fewest, most = (n + 1) // 2, pair_count(n)
    edges = rng.choice([fewest, n - 1, n, 3 * n, most - 1, most, rng.randint(fewest, most)])
    static = rng.random() < 0.35
    values = {
        name: rng.choice([low, high, rng.uniform(low, high), rng.uniform(0.1, 1)])
        for name, (low, high) in (ALWAYS | (STATIC if static else GROWING)).items()
        if rng.random() < 0.5
    }
    return n, es.Composed(
        edges=min(max(edges, fewest), most),
        static=static,
        turns=static and rng.random() < 0.5,
        reach=rng.choice([1, rng.uniform(1, n), 5 * n, 1e9]),
        dimensions=rng.randrange(3),
        **values,
    )


@settings(max_examples=250)
@given(requests(), st.integers(0, 2**64 - 1))
def test_any_setting_gives_a_simple_graph_of_exactly_that_size(request, seed):
    n, model = request
    edges = es.grow(n, model=model, rng=seed).edges
    pairs = {frozenset(edge) for edge in edges.tolist()}
    assert len(edges) == len(pairs) == model.edges
    assert {len(pair) for pair in pairs} == {2}
    assert set().union(*pairs) == set(range(n))


@settings(max_examples=60)
@given(requests())
def test_a_key_gives_one_network_however_it_is_grown(request):
    n, model = request
    together = from_kernel(n, model, 3, seed=5)
    keys = np.random.PCG64(5).random_raw(3).tolist()
    assert np.array_equal([model.simulate(n, key).edges for key in keys], together)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(composed, "choose_link_store", lambda n, edges: "table")
        assert np.array_equal(from_kernel(n, model, 3, seed=5), together)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(composed, "WORK_PER_CALL", 4)
        assert np.array_equal(from_kernel(n, model, 3, seed=5), together)


@pytest.mark.parametrize("n", [64, 65, 200])
def test_rows_of_several_words_give_what_a_table_gives(n, monkeypatch):
    model = es.Composed(edges=20 * n, preference=1.5, inside=0.7, closure=0.5, copying=0.9)
    by_matrix = from_kernel(n, model, 3, seed=5)
    monkeypatch.setattr(composed, "choose_link_store", lambda n, edges: "table")
    assert np.array_equal(from_kernel(n, model, 3, seed=5), by_matrix)


def test_the_kernel_pauses_and_reports_its_progress(monkeypatch):
    monkeypatch.setattr(composed, "WORK_PER_CALL", 4)
    seen = []
    es.Composed(edges=60).simulate(30, 1, lambda label, done, total: seen.append((done, total)))
    assert len(seen) > 20
    assert seen == sorted(seen)
    assert seen[-1] == (60, 60)


def test_another_seed_gives_another_network():
    one, other = (es.grow(30, model=es.Composed(m=2), rng=seed).edges for seed in (1, 2))
    assert not np.array_equal(one, other)


@pytest.mark.parametrize(
    ("values", "edges"),
    [({"m": 3}, 114), ({"m": 2.5}, 96), ({"m": 3, "inside": 0.5}, 228), ({"m": 100}, 780)],
)
def test_m_sets_the_number_of_edges(values, edges):
    assert es.grow(40, model=es.Composed(**values), rng=1).n_edges == edges


@pytest.mark.parametrize("name", RANGES)
def test_a_value_outside_its_range_is_refused_by_name(name):
    low, high = RANGES[name]
    for value in (low - 0.01, high + 0.01, float("nan"), "much", None):
        with pytest.raises(es.ParameterError, match=f"^{name} must be a number from"):
            es.Composed(edges=50, static=name in STATIC, **{name: value})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "either m or edges"),
        ({"m": 2, "edges": 40}, "either m or edges"),
        ({"m": 0.5}, "m must be"),
        ({"edges": 40.5}, "edges must be a whole number"),
        ({"m": 2, "inside": 1}, "inside must be below 1"),
        ({"m": 2, "reach": 0.5}, "reach must be"),
        ({"m": 2, "reach": 1e300}, "reach must be"),
        ({"m": 2, "dimensions": 3}, "dimensions must be"),
        ({"m": 2, "static": 1, "preference": 1}, "preference applies only to a growing"),
        ({"m": 2, "turns": 1}, "turns applies only to a static"),
        ({"edges": 9}, "at least 10 edges"),
        ({"edges": 191}, "at least 21, got 20"),
    ],
)
def test_an_impossible_request_is_refused(values, message):
    with pytest.raises(es.ParameterError, match=message):
        es.grow(20, model=es.Composed(**values))
