import csv
import subprocess
import sys
import unicodedata

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from edgesat.errors import OutputError, ParameterError
from edgesat.io import writer
from edgesat.io.convert import as_data, as_network
from edgesat.io.reader import read
from edgesat.io.writer import FORMATS, write
from edgesat.network import Network, Origin
from tests.io.graphs import names_of, pairs

AWKWARD = ["=1+1", "'=1+1", "-3", "@a", "#a", "% b", "NA", "007", "7", "1.0", "&lt;", "a, b", '"']
NAMES = st.sampled_from([*AWKWARD, "source", "target", "#N/A", "(blank)", r"\N"]) | st.text(
    st.sampled_from("ab1 ,;|\t\"'#%=&<>[]{}*\\/é水😀"), min_size=1, max_size=6
).map(lambda name: unicodedata.normalize("NFC", name.strip()) or "x")


@st.composite
def networks(draw):
    names = draw(st.lists(NAMES, min_size=2, max_size=8, unique=True))
    node = st.integers(0, len(names) - 1)
    edge = st.tuples(node, node).filter(lambda ends: ends[0] != ends[1])
    edges = draw(st.lists(edge, min_size=1, unique_by=frozenset))
    labels = draw(st.sampled_from([names, names, None]))
    return Network(n_nodes=len(names), edges=np.array(edges, dtype=np.int32), names=labels)


@pytest.mark.parametrize("suffix", [*FORMATS, "csv.gz"])
@settings(max_examples=25)
@given(network=networks())
def test_writing_then_reading_changes_nothing(tmp_path_factory, suffix, network):
    path = tmp_path_factory.getbasetemp() / f"net.{suffix}"
    write(network, path, drop_isolated=True, force=True)
    as_written = {"missing": "nothing"} | ({} if suffix in FORMATS[3:] else {"split": "nothing"})
    again = read(path, **as_written)
    assert pairs(again) == pairs(network)
    kept = np.array(names_of(network))[(network.degrees > 0) | ("sv" not in suffix)]
    assert sorted(names_of(again)) == sorted(kept)


def test_other_libraries_open_the_same_graph(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_BLOCK", 7)
    graph = nx.gnm_random_graph(20, 60, seed=1)
    network = Network(n_nodes=20, edges=np.array(graph.edges, dtype=np.int32))
    paths = {format: str(tmp_path / f"net.{format}") for format in FORMATS}
    for path in paths.values():
        write(network, path)
    for opened in (
        nx.from_pandas_edgelist(pd.read_csv(paths["csv"])),
        nx.Graph(pl.read_parquet(paths["parquet"]).rows()),
        nx.read_graphml(paths["graphml"], node_type=int),
        nx.read_gml(paths["gml"], destringizer=int),
        nx.Graph(scipy.io.mmread(paths["mtx"])),
        nx.Graph(igraph.Graph.Read_GraphML(paths["graphml"]).get_edgelist()),
        nx.Graph(igraph.Graph.Read_GML(paths["gml"]).get_edgelist()),
    ):
        assert not opened.is_directed()
        assert set(map(frozenset, opened.edges)) == set(map(frozenset, graph.edges))


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    write(as_network([("=1+1", "@a"), ("-3", "+b"), ("-x", "=1+1")]), tmp_path / "net.csv")
    rows = list(csv.reader((tmp_path / "net.csv").read_text().splitlines()))
    assert rows[1:] == [["'=1+1", "'@a"], ["-3", "'+b"], ["'-x", "'=1+1"]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_times_are_saved(tmp_path, suffix):
    write(as_data([("a", "b", 5), ("b", "c", 2.5)], time=3), tmp_path / f"net.{suffix}")
    assert read(tmp_path / f"net.{suffix}", time="time").times.tolist() == [2.5, 5]


@pytest.mark.parametrize("suffix", ["parquet", "graphml", "gml", "mtx"])
def test_a_network_without_edges(tmp_path, suffix):
    write(as_network(nx.empty_graph(3)), tmp_path / f"net.{suffix}")
    assert read(tmp_path / f"net.{suffix}").degrees.tolist() == [0, 0, 0]


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(OutputError, match="isolated nodes"):
        write(as_network([("a", "b"), ("c", "c")]), tmp_path / "net.csv")
    with pytest.raises(OutputError, match="' a'"):
        write(as_network([(" a", "a")]), tmp_path / "net.csv")
    with pytest.raises(ParameterError, match=r"\.graphml"):
        write(as_network([("a", "b")]), tmp_path / "net.dot")
    assert not list(tmp_path.iterdir())


def test_the_writer_imports_no_graph_library():
    heavy = {"igraph", "networkx", "scipy"}
    code = f"import sys, edgesat.io.writer; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_igraph_and_excel_get_the_names(tmp_path):
    network = as_network([("Zoë", "R&D")])
    write(network, tmp_path / "net.graphml")
    assert igraph.read(str(tmp_path / "net.graphml")).vs["name"] == ["Zoë", "R&D"]
    write(network, tmp_path / "net.tsv")
    assert (tmp_path / "net.tsv").read_bytes().startswith(b"\xef\xbb\xbfsource")
    frame = pd.read_csv(tmp_path / "net.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert list(nx.from_pandas_edgelist(frame)) == ["Zoë", "R&D"]


THEIRS = [
    "from,to\n1,0\n",
    "source,target\nann,bo\n",
    "source,target\n7,8\n",
    "source,target\n0,1\n0,2\n1,2\n",
    "source,target\n1,0\n5,0\n",
    "source,target\n1,0\n0,1\n",
    "source,target\n1,0\nann,0\n",
    "source,target,time\n1,0,0\n2,0,1\n",
    "source,target,time\n1,0,0.0\n2,0,7.0\n",
    '<?xml version="1.0"?>\n<graphml xmlns="x">\n<graph edgedefault="undirected">\n<node id="a"/>',
]


@pytest.mark.parametrize("suffix", [*FORMATS, "parquet.gz"])
def test_a_network_replaces_only_a_network_in_our_own_form(tmp_path, suffix):
    path = tmp_path / f"net.{suffix}"
    grown = Network(n_nodes=3, edges=[[1, 0], [2, 0]], origin=Origin(seed=1))
    for theirs in THEIRS:
        path.write_text(theirs)
        with pytest.raises(OutputError, match="force=True"):
            write(grown, path)
        assert path.read_text() == theirs
    write(grown, path, force=True)
    write(as_network([("a", "b")]), path)
    assert read(path).n_edges == 1


def test_a_table_that_may_be_the_users_gives_way_only_to_itself(tmp_path):
    path, named = tmp_path / "net.csv", as_network([("ann", "bo")])
    write(named, path)
    write(named, path)
    with pytest.raises(OutputError, match="force=True"):
        write(as_network([("ann", "cy")]), path)
    assert path.read_text() == "source,target\nann,bo\n"


def test_a_network_grown_from_a_given_start_is_replaced(tmp_path):
    edges, times = [[0, 1], [2, 1], [3, 0]], np.array([0.0, 0, 1])
    write(Network(n_nodes=4, edges=edges, times=times, ordered=True), tmp_path / "net.csv")
    write(as_network([("a", "b")]), tmp_path / "net.csv")
    assert read(tmp_path / "net.csv").n_edges == 1
