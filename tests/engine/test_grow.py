import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgesat as es

PS = st.sampled_from([1, 0.5, 0.05, 1e-3])
MODELS = st.one_of(
    st.builds(es.Saturation, p=PS, m=st.integers(1, 9)),
    st.builds(es.WordWeb, c=st.floats(0, 2)),
    st.builds(
        es.Extended,
        p=PS,
        m=st.floats(1, 100),
        m_spread=st.floats(0, 10),
        a=st.floats(0, 3),
        fitness_spread=st.floats(0, 5),
    ),
)


@given(model=MODELS, n=st.integers(10, 80), seed=st.integers(0, 2**70))
def test_every_growth_model_makes_a_simple_connected_graph(model, n, seed):
    net = es.grow(n, model=model, rng=seed)
    graph = net.to_networkx()
    assert nx.is_connected(graph)
    assert (len(graph), graph.size(), nx.number_of_selfloops(graph)) == (n, net.n_edges, 0)


def test_conversions_give_the_same_graph():
    net = es.grow(50, p="1/4", m=2, rng=1)
    assert net.degrees.tolist() == [degree for _, degree in net.to_networkx().degree]
    assert net.degrees.tolist() == net.to_igraph().degree()
    assert np.array_equal(net.to_scipy().toarray(), nx.to_numpy_array(net.to_networkx()))


def test_a_drawn_seed_is_recorded_and_repeats_the_network():
    net = es.grow(100, p=0.2, m=2)
    assert np.array_equal(net.edges, es.grow(100, p=0.2, m=2, rng=net.origin.seed).edges)
    assert net.origin.seed != es.grow(100, p=0.2, m=2).origin.seed


def test_any_connected_graph_is_a_start():
    net = es.grow(40, p=1, m=2, start=nx.cycle_graph(7), rng=np.random.default_rng(1))
    assert nx.is_isomorphic(net.to_networkx().subgraph(range(7)), nx.cycle_graph(7))
    assert net.n_edges == 7 + 2 * 33
    assert es.grow(7, p=0.5, m=2, start=nx.cycle_graph(7)).n_edges == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"p": 0}, "p must be above 0"),
        ({"p": 1.5}, "at most 1"),
        ({"p": "1/0"}, "got 1/0"),
        ({"p": float("nan")}, "got nan"),
        ({"m": 0}, "m must be a whole number of at least 1"),
        ({"m": 2.5}, "got 2.5"),
        ({"m": None}, "both p and m"),
        ({"n": 2}, "needs at least 3"),
        ({"n": 10**12}, "too many nodes"),
        ({"n": 2 * 10**9, "p": 1e-4}, "GB of memory"),
        ({"start": nx.Graph([(0, 1), (2, 3)])}, "connected, but has 2 components"),
        ({"start": nx.path_graph(2), "m": 3}, "at least 3 nodes"),
        ({"rng": -1}, "seed"),
        ({"model": es.WordWeb(c=0.1)}, "not both"),
    ],
)
def test_bad_parameters_get_one_clear_message(arguments, message):
    with pytest.raises(es.ParameterError, match=message):
        es.grow(**{"n": 10, "p": 0.5, "m": 2} | arguments)


def test_a_given_start_is_not_read_as_growth():
    net = es.grow(400, p=0.5, m=2, start=nx.complete_graph(40), rng=1)
    history = es.fit_history(net)
    assert history.start_edges == 40 * 39 // 2
    assert history.p.low < 0.5 < history.p.high
