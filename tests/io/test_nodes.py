"""Attributes of nodes, from node tables and from graphs."""

import io
import json
import zipfile

import igraph
import networkx as nx
import pandas as pd
import polars as pl
import pytest

from edgesat.cli.main import run
from edgesat.errors import InputError
from edgesat.io.convert import as_network, as_units
from edgesat.io.writer import write
from edgesat.measure.description import describe
from edgesat.network import stated

EDGES = [("Ann", "Bo"), ("Bo", "Zoë")]
CLEAN = "id,sex,age\nZoë,F,2.5\nDi,,0\nBo,M,\nAnn,F,31\n"
VALUES = {"sex": {"Ann": "F", "Bo": "M", "Zoë": "F"}, "age": {"Ann": 31, "Zoë": 2.5, "Di": 0}}


def values(network):
    return {
        key: {network.names[node]: value for node, value in stated(column)}
        for key, column in network.attributes.items()
    }


def joined(text, edges=EDGES, **options):
    return as_network(edges, node_table=io.StringIO(text), **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Birds of 2024;;\n;;\nid;sex;age\r\n Zoë ;F;2,5\r\n"
        "Di;NA;0\r\nBo;M;#N/A\r\nAnn;F ;31\r\n;;\r\n",
        '"","sex","age","bird"\n"1","F",2.5,"Zoë"\n"2",NA,0,"Di"\n"3","M",NA,"Bo"\n"4","F",31,"Ann"\n',
        '"sex" "age"\n"Di" NA 0\n"Zoë" "F" 2.5\n"Bo" "M" NA\n"Ann" "F" 31\n',
        ",sex,age\nDi,?,0.0\nZoë,F,2.5\nBo,M,n/a\nAnn,F,31.0\n",
        CLEAN + "Total,,33.5\n",
        f"```csv\n{CLEAN}```\n",
        "Saved,today\nwho\tsex\tage\t\nZoë\tF\t2.5\t\nDi\t\t0\t\nBo\tM\nAnn\tF\t31\t\n",
    ],
)
def test_a_node_table_saved_any_way_gives_attributes_and_isolated_nodes(text):
    network = joined(text)
    assert values(network) == VALUES
    assert (network.names, network.degrees.tolist()) == (["Ann", "Bo", "Zoë", "Di"], [1, 2, 1, 0])


def test_node_tables_in_frames_workbooks_and_parquet(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    frame.set_index("id").to_parquet(tmp_path / "n.parquet")
    frame.to_excel(tmp_path / "n.xlsx", engine="xlsxwriter")
    for table in (frame, frame.set_index("id"), pl.read_csv(CLEAN.encode()), *tmp_path.iterdir()):
        assert values(as_network(as_network(EDGES), node_table=table)) == VALUES


def test_attributes_of_graphs_and_their_files(tmp_path):
    network = joined(CLEAN)
    graph = network.to_networkx()
    assert graph.nodes["Bo"] == {"sex": "M"}
    for name in ("gml", "graphml", "gexf"):
        getattr(nx, f"write_{name}")(graph, tmp_path / f"theirs.{name}")
    (tmp_path / "g.json").write_text(json.dumps(nx.node_link_data(graph, edges="links")))
    for name in ("gml", "graphml"):
        write(network, tmp_path / f"ours.{name}")
        opened = getattr(nx, f"read_{name}")(tmp_path / f"ours.{name}")
        assert opened.nodes["Zoë"]["age"] == 2.5
    by_igraph = igraph.read(str(tmp_path / "ours.graphml"))
    del by_igraph.vs["id"]
    for source in (graph, network.to_igraph(), by_igraph, *tmp_path.iterdir()):
        assert values(as_network(source)) == VALUES


def test_a_blank_in_gml_is_no_zero_and_a_drawing_is_no_attribute(load):
    text = "graph [\nnode [ id 1 age NAN\n]\nnode [ id 2 age 0 graphics [ x 1 ] ] node [ id 3 ] ]"
    assert values(load(text)) == {"age": {"2": 0}}


def test_an_archive_of_edges_and_nodes(tmp_path):
    with zipfile.ZipFile(tmp_path / "net.csv.zip", "w") as archive:
        archive.writestr("edges.csv", "# source, target\n0,1\n")
        archive.writestr("nodes.csv", '# index, club, _pos\n0,x,"array([1, 2])"\n1,y,\n2,,\n')
        archive.writestr("gprops.csv", "# prop_name, value\nname,demo\n")
    network = as_network(tmp_path / "net.csv.zip")
    assert (network.n_nodes, values(network)) == (3, {"club": {"0": "x", "1": "y"}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,sex\nAnn,F\nBo,M\n", "column id is missing 1 node of the network .'Zoë'"),
        (CLEAN + "Bo,M,4\n", "line 6 repeats the id 'Bo'"),
        (CLEAN.replace("Bo", "BO"), "'Bo' matches the id 'BO' only after a change of letter case"),
        (CLEAN + ",M,4\n", "line 6 has no id"),
        (CLEAN.replace("age", "sex"), "several columns are headed 'sex'"),
    ],
)
def test_a_table_that_does_not_fit_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        joined(text)


def test_numbers_as_ids():
    path = [(1, 2), (2, 3)]
    expected = {"rank": {"1": 2, "2": 3, "3": 1}}
    assert values(joined("rank,id\n1,3\n2,1\n3,2\n", path)) == expected
    assert values(joined("1 2\n2 3\n3 1\n", path)) == {"2": expected["rank"]}
    assert values(joined("id,rank\n3,1\n1,2\n2,3\n", igraph.Graph([(0, 1), (1, 2)]))) == expected
    with pytest.raises(InputError, match=r"'1' matches the id '001' only after .* padding"):
        joined("id,sex\n001,F\n002,M\n003,F\n", path)
    with pytest.raises(InputError, match="column id is missing 1 node"):
        joined("id,rank\n1,3\n2,1\n4,2\n", path)
    assert (
        values(as_network(path, node_table=pd.DataFrame({"bird": [3, 1, 2], "rank": [1, 2, 3]})))
        == expected
    )
    with pytest.raises(InputError, match="could each hold"):
        joined(",rank\n1,3\n2,1\n3,2\n", path)


def test_words_among_numbers_are_noted_and_the_advice_makes_them_blank():
    text = "id,age,faith\nAnn,3,none\nBo,unknown,a\nZoë,4,-99\n"
    network = joined(text)
    assert "'unknown' is not a number; to make such cells blank" in network.origin.notes[1]
    cleaned = values(joined(text, missing="unknown,-99"))
    assert cleaned == {"age": {"Ann": 3, "Zoë": 4}, "faith": {"Ann": "none", "Bo": "a"}}


def test_a_table_of_ids_alone_brings_its_nodes():
    assert joined("name\nAnn\nBo\nZoë\nDi Lee\n").names[-1] == "Di Lee"


def test_dates_become_years_however_they_are_written():
    for first, second in (("2020-01-01", "2021-12-31"), ("01/01/2020", "31/12/2021")):
        born = values(joined(f"id,born\nAnn,{first}\nBo,{second}\nZoë,\n"))["born"]
        assert born == pytest.approx({"Ann": 2020, "Bo": 2022}, abs=0.01)


def test_codes_that_pandas_calls_categories_stay_so():
    frame = pd.DataFrame({"id": ["Ann", "Bo", "Zoë"], "room": pd.Categorical([1, 7, None])})
    assert values(as_network(EDGES, node_table=frame)) == {"room": {"Ann": "1", "Bo": "7"}}


def test_nodes_of_another_kind_or_unit_are_not_added():
    network = joined(CLEAN + "club,,\n", [("Ann", "club"), ("Bo", "club")], project=1)
    assert network.names == ["Ann", "Bo"]
    assert "3 further nodes left out" in network.origin.notes[-1]
    rows = pl.DataFrame({"cage": [1, 2], "from": ["Ann", "Bo"], "to": ["Bo", "Zoë"]})
    units = as_units(rows, ["cage"], node_table=io.StringIO(CLEAN))
    assert [unit.attributes["sex"].tolist() for unit in units.values()] == [["F", "M"], ["M", "F"]]


def test_describe_lists_attributes_and_no_output_replaces_the_table(tmp_path, capsys):
    (tmp_path / "n.csv").write_text(CLEAN, encoding="utf-8")
    write(as_network(EDGES), tmp_path / "e.csv")
    given = [str(tmp_path / "e.csv"), "--node-table", str(tmp_path / "n.csv")]
    assert run(["describe", *given]) == 0
    assert "sex category, 2 distinct values, 1 blank" in " ".join(capsys.readouterr().out.split())
    assert run(["describe", *given, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["attributes"]
    assert found["age"] == {"kind": "number", "distinct": 3, "blanks": 1}
    assert run(["fit", *given, "--table", given[-1], "--force"]) == 2
    assert "it is an input" in capsys.readouterr().err


def test_the_node_tables_of_the_corpus(corpus):
    tables = sorted((corpus / "attributed").glob("*_nodes.csv"))
    for table in tables:
        found = [*table.parent.glob(table.name.replace("nodes.csv", "edges.csv*"))]
        edges = found[0] if found else corpus / "networks/email-Eu-core.txt"
        expected = pd.read_csv(table, dtype={"id": str}).set_index("id").dropna(axis=1, how="all")
        network = as_network(edges, node_table=table, directed=True)
        assert values(network) == {
            name: (cells.astype(str) if cells.dtype == bool else cells).dropna().to_dict()
            for name, cells in expected.items()
        }
        assert describe(network).nodes == len(expected)
    assert tables
