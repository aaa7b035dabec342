"""Whole kinds of table: each reads as its right network, or stops with advice that leads there."""

# A case to a line reads better than a wrapped one.
# ruff: noqa: E501

import gzip
import io
import re
import zipfile

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from edgesat.errors import InputError
from edgesat.io.convert import as_data, as_units
from edgesat.io.reader import read
from tests.io.graphs import keywords, pairs, spelled

PATH = "a-b b-c"
GML = "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ]\nedge [ source 1 target 2 {} ] edge [ source 2 target 3\n{}\n] ]"
NODES = '<node id="a"/><node id="b"/><node id="c"/>'
COMPLETE = "".join(f"n{i},n{j},0.{i}{j}\n" for i in range(7) for j in range(i))


def graphml(edges, default=""):
    key = f'<key id="w" for="edge" attr.name="Weight">{default}</key>'
    return f"<graphml>{key}<graph>{NODES}{edges}</graph></graphml>"


@pytest.mark.parametrize(
    ("text", "flags", "n_nodes", "expected"),
    [
        # Weights.
        ("a b 1\nb c 2\nc d 0\n", "", 4, PATH),
        ("a;b;0,5\nb;c;2\nc;d;0,0\n", "", 4, PATH),
        ("from,to,weight\na,b,1\nb,c,2\nc,d,\nd,a,NA\n", "", 4, PATH),
        ("from,to,weight\na,b,1\nb,c,2\nc,d,0\n", "--columns from,to", 4, PATH),
        ("from,to,weight\na,b,0\nb,c,2\n", "--columns from,to,none", 3, PATH),
        ("from,to,weight\na,b,\nb,c,\n", "", 3, PATH),
        ("from,to,strength\na,b,weak\nb,c,strong\n", "", 3, PATH),
        ("from,to,month\na,b,0\nb,c,1\n", "", 3, PATH),
        ("from,to,kg\na,b,3\nb,c,2\nc,d,1\n", "--min-weight 2", 4, PATH),
        ("from,to,n,score\na,b,1,5\nb,c,1,6\nc,d,9,1\n", "--columns 1,2,score --min-weight 2", 4, PATH),
        ('"","Var1","Var2","Freq"\n"1","a","b",1\n"2","b","c",3\n"3","a","c",0\n', "", 3, PATH),
        ("from,to,value\na,b,TRUE\nb,c,TRUE\na,c,FALSE\n", "", 3, PATH),
        ("a b {'weight': 2}\nb c {}\nc d {'weight': 0.0}\n", "", 4, PATH),
        ("a,b,-10\nb,c,4\n", "", 3, PATH),
        ("from,to,r\na,b,0.9\nb,c,0.5\na,c,-0.7\n", "--min-weight 0", 3, PATH),
        (",a,b,c\na,1,.9,.1\nb,.9,1,.5\nc,.1,.5,1\n", "--min-weight 0.5", 3, PATH),
        (",a,b,c\na,0,1,0\nb,9,0,1\nc,0,9,0\n", "--min-weight 5", 3, PATH),
        (GML.format("", "value 0"), "", 3, "1-2 2-3"),
        (GML.format("weight 1", "weight NAN"), "", 3, "1-2"),
        (GML.format("weight 3", "weight 1"), "--min-weight 2", 3, "1-2"),
        (graphml('<edge source="a" target="b"/><edge source="b" target="c"><data key="w">0</data></edge>'), "", 3, "a-b"),
        (graphml('<edge source="a" target="b"/>', "<default>0</default>"), "", 3, ""),
        (f'<gexf><graph><nodes>{NODES}</nodes><edges><edge source="a" target="b" weight="0.0"/></edges></graph></gexf>', "", 3, ""),
        ("*Vertices 3\n*Edges\n1 2 c Blue\n2 3 0\n", "", 3, "0-1"),
        ("% asym dynamic\n1 2 +1 1\n2 1 +1 2\n1 2 -1 3\n2 3 +1 4\n2 3 -1 5\n", "", 3, "1-2"),
        ("% sym dynamic\n1 2 +1 1\n2 1 -1 2\n2 3 +1 4\n2 3 -1 5\n2 3 +1 6\n", "--time 4", 3, "2-3"),
        # Pivot tables.
        ("from,10,20\n5,1,0\n10,0,2\n", "", 3, "10-20 10-5"),
        ("source,1,2,3\n0,1.0,,\n1,,1.0,\n2,,,1.0\n", "", 4, "0-1 1-2 2-3"),
        (",c,b\na,,1\nb,1,\n", "", 3, PATH),
        ("Count of x,Column Labels,,\nRow Labels,b,c,Grand Total\na,2,,2\nb,,1,1\nGrand Total,2,1,3\n", "", 3, PATH),
        ('"","b","c","Sum"\n"a",1,0,1\n"b",0,1,1\n"Sum",1,1,2\n', "", 3, PATH),
        ("source,b,c,All\na,2.0,,2.0\nb,,4.0,4.0\nAll,2.0,4.0,3.0\n", "", 3, PATH),
        (",a,b,c,Total\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\n", "", 3, PATH),
        (",a,b,c,Yht.\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\nYht.,1,2,1,4\n", "", 3, PATH),
        ("source,1,2,All\n0,1,0,1\n1,0,1,1\nAll,1,1,2\n", "", 3, "0-1 1-2"),
        (",a,b,All\na,0,1,0\nb,1,0,1\nAll,0,1,0\n", "", 3, "All-b a-b"),
        (",a,b,c\na,,✓,\nb,✓,,✓\nc,,✓,\n", "", 3, PATH),
        ("who,a,b,c\na,-,yes,no\nb,yes,-,yes\nc,no,yes,-\n", "", 3, PATH),
        (",a,b,c\na,\\,1,0\nb,1,\\,1\nc,0,1,\\\n", "", 3, PATH),
        ('"","Leg.wave","tap"\n"tap",1,0\n"sing",0,1\n"Leg wave",0,0\n', "", 3, "Leg wave-tap sing-tap"),
        (",weight,weight\ntarget,b,c\nsource,,\na,1,\nb,,1\n", "", 3, PATH),
        (",Total,a,b,c\nTotal,4,1,2,1\na,1,0,1,0\nb,2,1,0,1\nc,1,0,1,0\n", "", 3, PATH),
        (",a,b,c,\na,,x,,\nb,x,,x,\nc,,x,,\n", "", 3, PATH),
        ("source,1.0,2.0,1e+05\n0,1,0,0\n1,0,1,0\n100000,0,1,0\n", "", 4, "0-1 1-2 100000-2"),
        # Two modes.
        ("1 0 1 0 0\n0 1 1 0 1\n", "--project rows", 2, "row 1-row 2"),
        ("1 1\n1 2\n", "--two-mode", 3, "left 1-right 1 left 1-right 2"),
        ("author,paper\nAnn,1\nBo,1\nBo,2\nCy,3\n", "--project paper", 3, "1-2"),
        ("a,g\nb,g\nb,h\nc,h\nc,h\n", "--project 1", 3, PATH),
        ("who,club,n\na,1,1\nb,1,1\nb,2,2\nc,2,1\na,2,0\n", "--project who", 3, PATH),
        (",g,h\na,1,0\nb,1,1\nc,0,1\n", "--project rows", 3, PATH),
        ("person,g,h\na,1,0\nb,1,1\nc,0,1\n", "--project person", 3, PATH),
        ("plant,1,2\n1,1,0\n2,1,1\n", "--two-mode", 4, "columns 1-rows 1 columns 1-rows 2 columns 2-rows 2"),
        ("*Vertices 3 2\n*Edges\n1 3\n3 2\n", "--project 1", 2, "0-1"),
        # What programs write.
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "d" NA\n', "", 4, PATH),
        ('"from","to"\n"NA","b"\n"c",NA\n', "", 3, "NA-b"),
        ("from,to\n1,2\n3,NA\n4,NA\n2,5\n", "", 5, "1-2 2-5"),
        ("from,to\na,b\nb,c\nd,#N/A\ne,#N/A\n", "", 5, PATH),
        ("0,1,2\na,b,1\nb,c,2\n", "", 3, PATH),
        ("('a', 'b')\n('b', 'c')\n", "", 3, PATH),
        ("[0, 1, 2.5],\n[1, 2, 0],\n", "", 3, "0-1"),
        ("4 2\n1 2 0.5\n2 3 0.5\n", "", 4, "1-2 2-3"),
        ("4 4 2\n1 2\n2 3\n", "", 4, "1-2 2-3"),
        ("Source,Target,Type,Id,Label,timeset,Weight\na,b,Undirected,0,,,1\nb,c,Undirected,1,,,1\n", "", 3, PATH),
        (";a;b;c\na;0;1.0;0\nb;1.0;0;1.0\nc;0;1.0;0\n", "", 3, PATH),
        ('from\tto\tnote\na\tb\t"open\nb\tc\tx\n', "", 3, PATH),
        ('from\tto\tnote\na\tb\t"\nb\tc\t"\n', "", 3, PATH),
        ('from\tto\tnote\na\tb\t"two\nlines"\nb\tc\tx\n', "", 3, PATH),
        ('# a,"quote\nfrom,to\na,b\nb,c\n', "", 3, PATH),
        (f'from,to,note\na,b,"{"x" * 200_000}"\nb,c,\n', "", 3, PATH),
        ('"V1","V2"\n"a","b"\n"b","c"\n', "", 3, PATH),
        ("from,to\n{0, 1}\n{1, 2}\n", "", 3, "0-1 1-2"),
        ("(0, 1, {'weight': 0})\n(1, 2, {'weight': 2})\n", "", 3, "1-2"),
        ("from,to\n1,2\n3,NULL\n4,nan\n", "", 4, "1-2"),
        # METIS, LGL and DL.
        ("% c\n4 2\n2\n1 3\n2\n\n", "", 4, "1-2 2-3"),
        ("3 2 011\n5 2 1\n5 1 1 3 0\n5 2 0\n", "", 3, "1-2"),
        ("# a\nb\n# b\nc 2\n# d\n", "", 4, PATH),
        ("dl n=3\nlabels:\na,b,c\ndata:\n0 1 0\n1 0 1\n0 1 0\n", "", 3, PATH),
        ("DL N = 3 FORMAT = LOWERHALF DIAGONAL ABSENT\nDATA:\n1\n0 1\n", "", 3, "0-1 1-2"),
        ("dl n=3 labels embedded\ndata:\nc b a\na 0 1 0\nb 1 0 1\nc 0 1 0\n", "", 3, PATH),
        ("dl n=4 format=edgelist1\nlabels embedded:\ndata:\na b\nB c 2\nc a 0\n", "", 4, PATH),
        ("dl n=3 format=nodelist1\ndata:\n2 1 3\n", "", 3, "0-1 1-2"),
        ("dl n=3 nm=2\ndata:\n0 1 0 0 0 0 0 0 0\n0 0 0 0 0 1 0 0 0\n", "", 3, "0-1 1-2"),
        ("dl nr=3 nc=2 format=edgelist2\ndata:\n1 1\n2 1\n3 2\n", "--project rows", 3, "0-1"),
        # Sequences.
        ("Subject,Behavior,Behavior type\n,a,START\n,b,POINT\n,a,STOP\n,c,POINT\nm,d,POINT\n", "--format sequence --columns Behavior,Subject", 4, PATH),
        ("id,site,a1,a2,a3\n1,,a,b,\n2,west,b,c,b\n", "--format sequence --columns 3-", 3, PATH),
        ("f1 a b 9\nf2 b c 8\n", "--format sequence --columns 2-3", 3, PATH),
    ],
    ids=lambda value: str(value)[:40],
)  # fmt: skip
def test_each_kind_reads_as_its_network(load, text, flags, n_nodes, expected):
    network = load(text, **keywords(flags))
    assert (network.n_nodes, spelled(network)) == (n_nodes, expected)


@pytest.mark.parametrize(
    ("text", "flags", "meanings"),
    [
        ("from,to,kg\na,b,1\nb,c,0\n", "", [(3, 1), (3, 2)]),
        ("plant,pollinator\n1,1\n1,2\n2,1\n", "", [(4, 3), (2, 1)]),
        ("hunter,meal\nfox,hare\nfox,vole\n", "", [(3, 2), (5, 3)]),
        ("1 2 9\n2 3 4\n3 1 6\n", "", [(3, 3), (3, 3)]),
        ("degree,sheep\n1,4\n2,3\n", "", [(2, 1), (7, 5)]),
        ("5 4\n4 3\n3 2\n2 1\n1 0\n", "", [(6, 5)]),
        ("".join(f"{i} {i + 1} {10 * i}\n" for i in range(9)), "", [(10, 8), (10, 9)]),
        ("degree,count\n1,4\n", "--format degrees", [(4, 2)]),
        ("0 1 1\n1 0 0\n", "--format matrix", [(5, 3)]),
        ("1 a b\n2 b c\n", "--format sequence", [(3, 2)]),
        ("a,g\nb,g\n", "--project people", [(2, 1), (1, 0)]),
    ],
)
def test_following_each_piece_of_advice_gives_its_meaning(load, text, flags, meanings):
    with pytest.raises(InputError) as refusal:
        load(text, **keywords(flags))
    advice = re.findall(r"--two-mode|--[a-z-]+ [^A-Z\s]+(?<![,;])", str(refusal.value))
    found = [load(text, **keywords(flags) | keywords(each)) for each in advice]
    assert [(data.n_nodes, data.n_edges) for data in found] == meanings


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (COMPLETE, "", "nearly every pair .* --min-weight"),
        ("1 .9 .1\n.9 1 .5\n.1 .5 1\n", "", "nearly every pair"),
        ("from,to,r\na,b,0.9\nb,c,-0.7\n", "", "negative.* --min-weight"),
        (",a,b,c\na,0,1,-99\nb,1,0,0\nc,-99,0,0\n", "", "--missing -99"),
        (",a,b,c\na,,o,x\nb,o,,o\nc,x,o,\n", "", "line 2: 'o' is not a number"),
        ("a,b\nb,c\n", "--min-weight 1", "no weights"),
        ("from,to,weight\na,b,1\nb,c,2\nc,d,n.d.\n", "", "line 4: 'n.d.' is not a weight"),
        ("from;to;weight\na;b;1,234\nb;c;5\n", "--min-weight 2", "decimal mark or thousands"),
        (",a,b,c\na,0,2,x\nb,2,0,3\nc,x,3,0\n", "", "line 2: 'x' is not a number"),
        ("from,to\n1.23457E+11,5\n1.23457E+11,6\n", "", "line 2 .* rounded"),
        ("(0, 0) (0, 1)\n(0, 1) (1, 1)\n", "", "--columns|bracket"),
        ("*Vertices 3\n*Edges\n1 2\n2 3\n", "--two-mode", "not two-mode"),
        ("3 2\n2\n1\n2\n", "--format metis", "both ends"),
        ("dl n=3\ndata:\n0 1 0\n", "", "do not fill"),
        ("graph {\n  0 -- 1;\n}\n", "", "it is DOT"),
        ("1\n2\n", "--format degrees --two-mode", "--two-mode does not apply"),
        ("a,b,31/12/23\nb,c,15/01/24\n", "--time 3", "year first"),
        ("a,b,24-Jan-15\nb,c,23-Dec-31\n", "--time 3", "year first"),
        ("a,b,12/31/60\nb,c,1/15/99\n", "--time 3", "century"),
        ("a,b,Jan 5 10:00\nb,c,Dec 5 10:00\n", "--time 3", "is not a date"),
        ("a,b,2024-01-05 10:00 XYZ\n", "--time 3", "is not a date"),
        ("a,b,12:10\nb,c,1:02:03\n", "--time 3", "h:mm or mm:ss"),
        ("a,b,23:50\nb,c,00:10\n", "--time 3", "midnight"),
        ("a b\n" * 3000 + "x " * 3000 + "\n", "", "line 3001 has 3,000 cells"),
        ("1 " * 40_000 + "\n", "", "40,000 cells, above the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_open_or_wrong_is_refused_with_its_cause(load, text, flags, message):
    with pytest.raises(InputError, match=message):
        load(text, **keywords(flags))


@pytest.mark.parametrize(
    ("stamp", "seconds"),
    [
        ("Tue, 02 Jan 2024 10:00:00 -0800", 18 * 3600),
        ("Tue, 2 Jan 2024 10:00:00 -0800 (PST)", 18 * 3600),
        ("Tue, 02 Jan 2024 10:00:00 EST", 15 * 3600),
        ("Tue Jan 02 10:00:05 +0000 2024", 10 * 3600 + 5),
        ("Tue Jan 02 2024 10:00:00 GMT+0100 (Central European Standard Time)", 9 * 3600),
        ("2024-01-02T00:30:00.250Z", 1800.25),
        ("2024-01-02 10:00:00+05:30", 4.5 * 3600),
        ("20240102T100000Z", 10 * 3600),
        ("January 2, 2024 at 12:30 AM", 1800),
        ("January 2, 2024 12:30 PM", 12.5 * 3600),
        ("02/Jan/2024:10:00:00 -0700", 17 * 3600),
        ("02-Jan-24", 0),
        ("2024/01/02", 0),
    ],
)
def test_dates_as_mail_and_web_services_write_them(load, stamp, seconds):
    assert load(f'a,b,"{stamp}"\n', time=3).times[0] == 1704153600 + seconds


def test_contacts_sequences_and_weights_keep_what_the_simple_graph_drops(load):
    network = load("from,to,t,n\nb,a,3,1\na,b,1,2\nc,c,2,1\nb,c,2,5\nc,a,0,0\n", time="t")
    names = np.array(network.names)
    assert names[network.contacts].tolist() == [["a", "b"], ["b", "c"], ["b", "a"]]
    assert (network.contact_times.tolist(), network.weights.tolist()) == ([1, 2, 3], [3, 5])
    bouts = load("a a b a\nc\n", format="sequence")
    assert [bout.tolist() for bout in bouts.sequences] == [[0, 0, 1, 0], [2]]
    assert bouts.contacts.tolist() == [[0, 1], [1, 0]]
    plain = load("a,b\n")
    assert plain.contacts is plain.sequences is plain.weights is None


def test_two_modes_are_marked_wherever_they_show(load, tmp_path):
    graph = nx.davis_southern_women_graph()
    top = graph.graph.pop("top")
    graph.graph.clear()
    nx.write_graphml(graph, tmp_path / "g.graphml")
    marked = [
        as_data(graph),
        read(tmp_path / "g.graphml"),
        as_data(igraph.Graph.Full_Bipartite(2, 3)),
        as_data(pd.DataFrame(graph.edges, columns=["woman", "party"])),
        as_data(pd.crosstab(*map(pd.Series, zip(*graph.edges, strict=True)))),
        load("author,paper\nAnn,1\nBo,1\n"),
        load("% bip\n1 1\n"),
    ]
    assert [network.two_mode for network in marked] == [True] * len(marked)
    assert not load("source,target\nhub,a\nhub,b\n").two_mode
    women = as_data(graph, project="rows")
    expected = nx.projected_graph(graph, top)
    assert not women.two_mode
    assert sorted(pairs(women)) == sorted(tuple(sorted(edge)) for edge in expected.edges)


def test_a_shared_partner_links_two_nodes_when_the_later_joins(load):
    network = load("who,club,t\na,1,1\nb,1,5\nc,2,2\na,2,3\n", project="who", time="t")
    assert (pairs(network), network.times.tolist()) == ([("a", "c"), ("a", "b")], [3, 5])


def test_a_graph_is_ordered_by_an_edge_attribute(tmp_path):
    graph = nx.MultiGraph([("a", "b", {"t": 5}), ("b", "c", {"t": 2}), ("a", "b", {"t": 3})])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nx.write_gml(graph, tmp_path / "g.gml")
    listed = igraph.Graph.TupleList(graph.edges(data="t"), edge_attrs=["t"])
    for data in (graph, listed, graph.edges(data=True), *tmp_path.iterdir()):
        network = as_data(data, time="t")
        assert (pairs(network), network.times.tolist()) == ([("b", "c"), ("a", "b")], [2, 3])
    with pytest.raises(InputError, match="no 'when', only: t"):
        as_data(graph, time="when")


def test_python_callers_are_told_keywords():
    with pytest.raises(InputError, match='format="edges" or format="matrix"'):
        read(io.StringIO("1 2 9\n2 3 4\n3 1 6\n"))


def test_a_file_of_an_archive_is_named_after_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("d/small.gml", GML.format("", ""))
        archive.writestr("d/edges.txt", "a b\nb c\n")
        archive.writestr("d/more.csv.gz", gzip.compress(b"p,q\n"))
    with pytest.raises(InputError, match=r"d/small.gml, d/edges.txt.*\"d.zip#d/small.gml\""):
        read(tmp_path / "d.zip")
    for part, expected in {
        "d/small.gml": "1-2 2-3",
        "edges.txt": PATH,
        "more.csv.gz": "p-q",
    }.items():
        assert spelled(read(f"{tmp_path}/d.zip#{part}")) == expected


def test_a_long_table_is_split_into_units_and_its_meaning_is_found_once():
    text = "diet,cage,bird1,bird2,day\nx,1,a,b,01/02/2024\ny,1,a,c,13/01/2024\nx,1,b,c,02/01/2024\n"
    units = as_units(io.StringIO(text), ["diet", "cage"], time="day")
    assert {key: pairs(unit) for key, unit in units.items()} == {
        ("x", "1"): [("b", "c"), ("a", "b")],
        ("y", "1"): [("a", "c")],
    }
    acts = pd.DataFrame({"fly": [1, 2, 1, 2], "act": list("abcd")})
    units = as_units(acts, ["fly"], format="sequence")
    assert {key: spelled(unit) for key, unit in units.items()} == {("1",): "a-c", ("2",): "b-d"}
    degrees = as_units(pd.DataFrame({"fly": [1, 1, 2], "degree": [1, 1, 0]}), ["fly"])
    assert [unit.degrees.tolist() for unit in degrees.values()] == [[1, 1], [0]]


def test_an_error_names_the_column_that_is_missing():
    with pytest.raises(InputError, match="no column 'fly'; its columns are 1=kind, 2=act"):
        as_units(io.StringIO("kind,act\nwild,tap\nwild,sing\nmutant,tap\n"), ["kind", "fly"])
