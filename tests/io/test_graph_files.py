import datetime
import io

import networkx as nx
import pytest
import xlsxwriter

from edgesat.errors import InputError
from edgesat.io.reader import read
from tests.io.graphs import pairs, spelled

MARKET = "%%MatrixMarket matrix "
VERTICES = '*Vertices 3\n1 "a"\n2 "b" 0.1 0.2\n3 c\n'


def graphml(body):
    return f"<graphml>\n<graph>\n{body}\n</graph>\n</graphml>"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.gml", nx.write_gml),
        ("g.graphml", nx.write_graphml),
        ("g.gexf", nx.write_gexf),
        ("g.net", nx.write_pajek),
        ("g.adjlist", nx.write_adjlist),
    ],
)
def test_files_that_networkx_writes(tmp_path, name, save):
    graph = nx.les_miserables_graph()
    graph.add_nodes_from(["Zoë", "R&D"])
    save(graph, tmp_path / name)
    network = read(tmp_path / name)
    assert sorted(network.names) == sorted(graph)
    assert sorted(pairs(network)) == sorted(tuple(sorted(edge)) for edge in graph.edges)


@pytest.mark.parametrize(
    ("name", "text", "n_nodes", "expected"),
    [
        ("x", VERTICES + "*Edgeslist\n2 1 3\n", 3, "a-b b-c"),
        ("x", VERTICES + '*Arcs :1 "likes"\n1 2\n*Arcs\n2: 2 3 -1\n', 3, "a-b b-c"),
        ("x", "*Partition p\n*Vertices 3\n1\n1\n2\n*Network n\n*Vertices 3\n*Edges\n1 2", 3, "0-1"),
        ("x", "*Vertices 3 1\n*Matrix\n1 0\n", 3, "0-1"),
        ("x", '*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', 2, "0-1"),
        ("x.net", "1 2\n2 3\n", 3, "1-2 2-3"),
        ("x", MARKET + "coordinate real general\n3 3 2\n1 2 0\n2 3 .5", 3, "1-2"),
        ("x", MARKET + "coordinate pattern general\n2 3 1\n1 1\n", 5, "0-2"),
        ("x", MARKET + "array real symmetric\n2 2\n0\n1\n0\n", 2, "0-1"),
        ("x.sif", "a pp b c\nd\n", 4, "a-b a-c"),
        ("x.sif", "a x\tbinds to\tb\t\n", 2, "a x-b"),
        ("x", 'graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', 2, ""),
        ("x", graphml('<edge source="a" target="b"/><node id="a"/><node id="b"/>'), 2, "a-b"),
        ("x", graphml('<node id="a"><graph><node id="b"/></graph></node>'), 2, ""),
        ("x.csv", "from,to\n<html>,graph [ x ]\n", 2, "<html>-graph [ x ]"),
    ],
)
def test_corners_of_each_format(load, name, text, n_nodes, expected):
    network = load(text, name)
    assert (network.n_nodes, spelled(network)) == (n_nodes, expected)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x", VERTICES, "line 4 .* cut short"),
        ("x", VERTICES + "*Edges\n1 2\n3", "line 7 has only one end"),
        ("x", VERTICES + "*Edges\n1 4\n", "line 6 has vertex 4"),
        ("x", VERTICES + "*Matrix\n0 1 0\n", "3×3 matrix at line 5 has 3 entries"),
        ("x", VERTICES + "*Edges\n" + VERTICES, "line 6 begins a second network"),
        ("x", "*Vertices 99999999999\n*Edges\n", "above the limit"),
        ("x", MARKET + "coordinate pattern general\n3 3 2\n1 2\n", "cut short"),
        ("x", MARKET + "coordinate pattern general\n3 3 1\n1 4\n", "Line 3"),
        ("x", MARKET + "coordinate pattern general\n3 3 9999999999\n", "declares"),
        ("x", MARKET + "coordinate pattern general\n9999999999 2 0\n", "above the limit"),
        ("x", MARKET + "array real general\n99999 99999\n1\n", "declares"),
        ("x.sif", "a pp b\nb pp\n", "line 2 .* no partner"),
        ("x", "graph [\nnode [ id 1 ]\nedge [ source 1", "line 3"),
        ("x", "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]", "ends at '2'"),
        ("x", "graph [ node [ id 1 ] ]\ngraph [ ]", "several graphs"),
        ("x", "graph [ " + "a [ " * 5000 + "]" * 5001, "nest deeper"),
        ("x", graphml('<node id="a"/>')[:-12], "cut short: .* line 4"),
        ("x", graphml('<node id="a"/><edge source="a" target="b"/>'), "ends at 'b'"),
        ("x", graphml('<node id="a"/><node id="a"/>'), "two nodes are 'a'"),
        ("x", graphml("</graph><graph>"), "second graph"),
        ("x", graphml("<hyperedge/>"), "hyperedge"),
        ("x", graphml("<a>" * 5000 + "</a>" * 5000), "nest deeper"),
        ("x", graphml(""), "no nodes"),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_files_name_the_place_and_the_cause(load, name, text, message):
    with pytest.raises(InputError, match=message):
        load(text, name)


def test_xml_entities_are_never_expanded(load, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text('<node id="b"/>')
    for entity in (f'SYSTEM "{other.as_uri()}"', '"text"'):
        with pytest.raises(InputError, match="XML entity"):
            load(f"<!DOCTYPE graphml [<!ENTITY e {entity}>]>" + graphml('<node id="a"/>&e;'))


def workbook(corner="A1", **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for offset, row in enumerate(rows):
                sheet.write_row(f"{corner[:-1]}{int(corner[-1]) + offset}", row)
    return content.getvalue()


def test_workbook_cells_of_any_type(load):
    rows = [["Survey"], [], ["From", "To", "Day"]]
    rows += [[1, "007", datetime.date(2024, 2, 1)], ["1", 7, datetime.date(2024, 1, 2)]]
    network = load(workbook("B3", Data=rows), "x.xlsx", time="day")
    assert pairs(network) == [("1", "7"), ("007", "1")]
    with pytest.raises(InputError, match="row 8 has no node"):
        load(workbook("B3", Data=[*rows, ["x"]]), "x.xlsx")


def test_choice_of_sheet(load, tmp_path):
    nodes, edges = [["Id", "Label"], [1, "a"]], [["Source", "Target"], [1, 2]]
    assert spelled(load(workbook(Nodes=nodes, Edges=edges), "x.xlsx")) == "1-2"
    with pytest.raises(InputError, match=r"several sheets \(A, B\)"):
        load(workbook(A=edges, B=[*edges, [2, 3]]), "x.xlsx")
    assert spelled(read(tmp_path / "x.xlsx#B")) == "1-2 2-3"


def test_a_far_off_cell_is_refused_before_the_sheet_is_allocated(load):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    with pytest.raises(InputError, match="reaches out to XFD1048576"):
        load(content.getvalue(), "x.xlsx")
