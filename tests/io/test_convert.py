import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from edgesat.errors import InputError, ParameterError
from edgesat.io.convert import EXAMPLES, as_data, as_network, example
from edgesat.network import Degrees, Values
from tests.io.graphs import pairs, spelled

KARATE = nx.karate_club_graph()
TABLE = nx.to_pandas_edgelist(KARATE)
FORMS = {
    "networkx": KARATE,
    "directed multigraph": nx.MultiDiGraph(KARATE),
    "igraph": igraph.Graph(list(KARATE.edges)),
    "sparse array": nx.to_scipy_sparse_array(KARATE),
    "sparse matrix": scipy.sparse.lil_matrix(nx.to_numpy_array(KARATE)),
    "dense": nx.to_numpy_array(KARATE),
    "boolean": nx.to_numpy_array(KARATE) > 0,
    "nested lists": nx.to_numpy_array(KARATE).tolist(),
    "pandas matrix": nx.to_pandas_adjacency(KARATE),
    "labelled pandas matrix": nx.to_pandas_adjacency(nx.relabel_nodes(KARATE, str)).iloc[::-1],
    "pandas": TABLE[["weight", "target", "source"]],
    "pandas with a float column": TABLE.astype({"source": float, "target": str}),
    "polars": pl.DataFrame(TABLE.to_dict("list")),
    "polars without names": pl.DataFrame(TABLE.to_numpy()),
    "array": np.array(KARATE.edges),
    "float array with weights": TABLE.to_numpy(dtype=float),
    "pairs": list(KARATE.edges),
    "edge view": KARATE.edges,
    "edges with attributes": KARATE.edges(data=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_karate_club_is_the_same_graph(form):
    network = as_network(FORMS[form])
    assert network.n_nodes == 34
    assert sorted(pairs(network)) == sorted(tuple(sorted(map(str, e))) for e in KARATE.edges)


def test_data_passes_through_unchanged():
    network = example("karate")
    assert as_data(network) is network


def test_nodes_that_print_alike_stay_apart():
    assert as_network(nx.Graph([(1, "1")])).n_nodes == 2
    assert as_network(list(nx.grid_2d_graph(2, 3).edges)).n_nodes == 6


def test_stored_zeros_are_no_edges_and_the_matrix_is_untouched():
    matrix = scipy.sparse.coo_array(([1, 0, 1, -1], ([0, 1, 0, 0], [1, 2, 2, 2])), shape=(3, 3))
    assert spelled(as_network(matrix)) == "0-1"
    assert matrix.nnz == 4


def test_a_two_by_two_array_is_two_edges_or_a_matrix_as_told():
    assert spelled(as_network(np.array([[1, 2], [2, 3]]))) == "1-2 2-3"
    assert spelled(as_data(np.array([[0, 2], [2, 0]]), format="matrix")) == "0-1"


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pl.Series, iter])
def test_flat_numbers_are_degrees_if_whole_and_values_otherwise(make):
    degrees, values = as_data(make([1.0, 2.0, 1.0])), as_data(make([0.5, 2.0]))
    assert isinstance(degrees, Degrees)
    assert degrees.degrees.tolist() == [1, 2, 1]
    assert isinstance(values, Values)
    assert values.values.tolist() == [0.5, 2]


def test_options_apply_to_data_in_memory():
    frame = pd.DataFrame({"a": ["x", "y"], "b": ["y", "z"]})
    frame["day"] = pd.to_datetime(["2024-02-01", "2024-01-02"])
    assert pairs(as_data(frame, time="day")) == [("y", "z"), ("x", "y")]
    assert spelled(as_data(["a", "b", "c"], format="sequence")) == "a-b b-c"
    assert as_data([1, 2], format="values").values.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "cannot make a network of NoneType"),
        ([], "shape"),
        (np.zeros((2, 2, 2)), "shape"),
        (nx.Graph(), "no nodes"),
        ({1: 2}, "dict"),
        ([(1, 2), (3,)], "row 2"),
        ([(1, 2), (3, None)], "row 2 has no node"),
        ([1, -2], "row 2 has a negative degree"),
        ([1, float("nan")], "row 2"),
        (["a", "b"], "sequence"),
        (np.array([[1, 2, 9], [2, 3, 4], [3, 1, 6]]), "edge list or a matrix"),
        (pd.DataFrame({"from": ["a", None], "to": ["b", "c"]}), "row 2 has no node"),
        (pl.DataFrame({"from": [], "to": []}), "empty"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(InputError, match=message):
        as_data(data)


def test_networkx_degree_pairs_are_not_edges():
    assert as_data(nx.path_graph(3).degree).degrees.tolist() == [1, 2, 1]


def test_degrees_are_no_network():
    with pytest.raises(InputError, match="only degrees"):
        as_network([1, 1])


def test_examples():
    assert [example(name).n_edges for name in EXAMPLES] == [78, 254, 20]
    with pytest.raises(ParameterError, match="karate"):
        example("judo")
