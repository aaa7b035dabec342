import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from edgesat.errors import InputError
from edgesat.io.convert import as_data, as_network
from edgesat.io.writer import FORMATS, write
from tests.io.graphs import names_of

GRAPH = nx.gnm_random_graph(9, 30, seed=2, directed=True)
MATRIX = nx.to_numpy_array(GRAPH)
SAVERS = {
    "g.gml": nx.write_gml,
    "g.graphml": nx.write_graphml,
    "g.gexf": nx.write_gexf,
    "g.net": nx.write_pajek,
    "g.adjlist": nx.write_adjlist,
    "g.txt": nx.write_edgelist,
    "g.json": lambda g, path: path.write_text(json.dumps(nx.node_link_data(g, edges="edges"))),
    "matrix.csv": lambda g, path: nx.to_pandas_adjacency(g).iloc[:, ::-1].to_csv(path),
    "g.mtx": lambda _, path: scipy.io.mmwrite(path, scipy.sparse.coo_array(MATRIX)),
    "g.npy": lambda _, path: np.save(path, MATRIX),
    "g.npz": lambda _, path: np.savez(path, MATRIX),
    "sparse.npz": lambda _, path: scipy.sparse.save_npz(path, scipy.sparse.csr_array(MATRIX)),
    "g.mat": lambda _, path: scipy.io.savemat(path, {"xyz": MATRIX[:, :3], "A": MATRIX, "n": 9}),
}
OBJECTS = {
    "networkx": GRAPH,
    "igraph": igraph.Graph.from_networkx(GRAPH),
    "sparse": scipy.sparse.csr_array(MATRIX),
    "dense": MATRIX,
    "frame": nx.to_pandas_edgelist(GRAPH)[["target", "source"]],
}


def named(network, ends):
    return [tuple(pair) for pair in np.array(names_of(network))[ends].tolist()]


@pytest.mark.parametrize("form", [*SAVERS, *OBJECTS])
def test_every_source_keeps_its_arcs_or_points_to_the_option(tmp_path, form):
    source = OBJECTS.get(form, tmp_path / form)
    if form in SAVERS:
        SAVERS[form](GRAPH, source)
    network, plain = as_network(source, directed=True), as_network(source)
    assert sorted(named(network, network.arcs)) == sorted((str(i), str(j)) for i, j in GRAPH.edges)
    assert set(named(network, network.edges)) < set(named(network, network.arcs))
    assert network.n_edges == plain.n_edges == GRAPH.to_undirected().size()
    assert not plain.directed
    assert "directed=True" in " ".join(plain.origin.notes)
    assert "direct" not in " ".join(network.origin.notes).lower()


def test_the_sender_comes_first_in_order_of_time(load):
    network = load("to,from,t\na,b,3\nb,a,1\na,b,4\nb,c,2\n", time="t", directed=True)
    assert named(network, network.edges) == [("a", "b"), ("c", "b")]
    assert named(network, network.arcs) == [("a", "b"), ("c", "b"), ("b", "a")]
    assert named(network, network.contacts)[2:] == [("b", "a")] * 2
    assert network.origin.repeats_merged == 1
    assert as_data(network, directed=True) is network


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n",
        '<gexf><graph defaultedgetype="directed"><nodes><node id="0"/><node id="1"/><node id="2"/>'
        '</nodes><edges><edge source="0" target="1"/><edge source="1" target="2" type="mutual"/>'
        "</edges></graph></gexf>",
    ],
)
def test_an_undirected_link_among_directed_ones_runs_both_ways(load, text):
    assert load(text, directed=True).arcs.tolist() == [[0, 1], [1, 2], [2, 1]]


def test_direction_is_never_made_up(load):
    assert len(load("0 1 0\n1 0 1\n0 1 0\n", directed=True).arcs) == 4
    for data in (nx.path_graph(3), as_network([(1, 2)]), [1, 1]):
        with pytest.raises(InputError, match="directed= does not apply"):
            as_data(data, directed=True)
    with pytest.raises(InputError, match="undirected"):
        load("% sym\n1 2\n", directed=True)


@pytest.mark.parametrize("suffix", FORMATS)
def test_direction_is_written_and_converted(tmp_path, suffix):
    network = as_network([("a", "b", 1), ("c", "b", 2), ("b", "a", 3)], time=3, directed=True)
    expected, path = {("a", "b"), ("c", "b"), ("b", "a")}, tmp_path / f"net.{suffix}"
    write(network, path)
    write(network, path)
    timed = suffix in ("csv", "tsv", "parquet")
    again = as_network(path, directed=True, time="time" if timed else None)
    assert set(named(again, again.arcs)) == set(network.to_networkx().edges) == expected
    assert not timed or again.contact_times.tolist() == [1, 2, 3]
    assert network.to_igraph().get_edgelist() == [(0, 1), (2, 1), (1, 0)]


@pytest.mark.parametrize(
    ("stamp", "unit"),
    [
        ("170000000000000000{}", 1),
        ("1700000000.00000000{}", 1e-9),
        ("2023-11-14T22:13:20.00000000{}Z", 1e-9),
    ],
)
def test_nanoseconds_stay_apart(load, tmp_path, stamp, unit):
    rows = zip(("a,b", "b,c", "c,d"), (3, 1, 2), strict=True)
    network = load("".join(f"{pair},{stamp.format(n)}\n" for pair, n in rows), time=3)
    assert named(network, network.edges) == [("b", "c"), ("c", "d"), ("a", "b")]
    assert np.diff(network.times) / unit == pytest.approx([1, 1])
    assert network.time_zero == (17 * 10**17 + 1 if unit == 1 else 17 * 10**8)
    write(network, tmp_path / "net.csv")
    again = as_network(tmp_path / "net.csv", time="time")
    assert (again.time_zero, again.times.tolist()) == (network.time_zero, network.times.tolist())


def test_nanoseconds_in_frames_and_graphs_stay_apart_or_are_refused(tmp_path):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3], "t": [17 * 10**17 + 1, 17 * 10**17]})
    graph = nx.from_pandas_edgelist(frame, edge_attr="t")
    nx.write_graphml(graph, tmp_path / "g.graphml")
    (tmp_path / "g.gml").write_text(
        "\n".join(nx.generate_gml(graph))
        .replace('"17', "17")
        .replace('00"', "00")
        .replace('01"', "01")
    )
    for data in (frame, frame.assign(t=pd.to_datetime(frame["t"])), graph, *tmp_path.iterdir()):
        network = as_network(data, time="t")
        assert named(network, network.edges) == [("2", "3"), ("1", "2")]
        assert network.times[0] < network.times[1]
    frame.loc[2] = [3, 4, 16 * 10**17]
    with pytest.raises(InputError, match="too fine"):
        as_network(frame, time="t")
    assert as_network(frame[1:], time="t").time_zero == 0
