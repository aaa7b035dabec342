import io
import random

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgesat.errors import InputError, ParameterError
from edgesat.io.reader import read
from tests.io.graphs import pairs, spelled


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", "1-2 2-3"),
        ("% sym positive\n% 2 3 3\n1 2 1\t108\n2 3 1\t109\n", "1-2 2-3"),
        ("% bip unweighted\n1 1\n1 2\n", "left 1-right 1 left 1-right 2"),
        ("a b {'weight': 1, 'k': \"x\"}\nb c {}\n", "a-b b-c"),
        ('1 2 # strong\n# a remark, with "quote\n#2 9\n2   3\n', "1-2 2-3"),
        ("1 2 0,5\n2 3 1,5\n", "1-2 2-3"),
        ("1 2\n2\t3\n", "1-2 2-3"),
        ('"from" "to"\n"1" "a b" "c"\n"2" "c" "d"\n', "a b-c c-d"),
        ('"","V1","V2"\n"1",5,6\n"2",6,7\n', "5-6 6-7"),
        ("V1,V2,V3\n5,6,1\n6,7,1\n", "5-6 6-7"),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", "5-6 6-7 7-8"),
        ("Id,Source,Target,Type\n0,a,b,Directed\n1,b,c,Directed\n", "a-b b-c"),
        ("source,target,weight\n1,2,3\n2,3,1\n3,1,2\n", "1-2 1-3 2-3"),
        ("score1,score2,Gene A,Gene B\n1,2,x,y\n3,4,y,z\n", "x-y y-z"),
        ("from_date,to_date,from_id,to_id\n1,2,x,y\n3,4,y,z\n", "x-y y-z"),
        ("#node1\tnode2\tnode1_id\tnode2_id\nA\tB\t1\t2\n", "A-B"),
        ("protein1 protein2 combined_score\np.1 p.2 900\np.2 p.3 400\n", "p.1-p.2 p.2-p.3"),
        ("bird1,bird2\nann,bo\nbo,cy\n", "ann-bo bo-cy"),
        ("node1 node2\nnode2 node3\n", "node1-node2 node2-node3"),
        ("n1 n2\nn3 n4\nn4 n5\n", "n1-n2 n3-n4 n4-n5"),
        ("u v\nv w\n", "u-v v-w"),
        ("u v\n1 2\n", "1-2"),
        ("ann bo\ncy di\n", "ann-bo cy-di"),
        ("came from\nfrom to\nto go\n", "came-from from-to go-to"),
        ("#ai #ml\n#ml data\ndata #ai\n", "#ai-#ml #ai-data #ml-data"),
        ("source,target\n#ai,bo\nbo,cy\n", "#ai-bo bo-cy"),
        ("#my list\na b\nb c\n", "a-b b-c"),
        ("a b\n#b c\nb d\n", "a-b b-d"),
        ("a,b,x\nb,c,\nc,d,\n", "a-b b-c c-d"),
        ("x1,y1,,,\nb2,c2,k,l,m\nc2,d2,n,o,p\n", "b2-c2 c2-d2 x1-y1"),
        ("Spring survey,\nann,bo\nbo,cy\n", "ann-bo bo-cy"),
        ("Survey, part one\nhunter,meal,kg\nfox,hare,1\nfox,vole,2\n", "fox-hare fox-vole"),
        ("sep=;\na;b\nb;c\n", "a-b b-c"),
        ("Trial 2 of the survey\n1 2\n2 3\n", "1-2 2-3"),
        ("Saved,2024-01-05\nfrom,to\na,b\n", "a-b"),
        (",,\n,from,to\n,a,b\n,b,c\n", "a-b b-c"),
        ("from,to\na,b\nfrom,to\nb,c\n", "a-b b-c"),
        ('from,to,note\na,b\nb,c,"two\nlines"\n', "a-b b-c"),
        ('from, to\n"a, x" , "b"\nb,5" disk\n', '5" disk-b a, x-b'),
        ("from,to\nZoe\u0308,b\nZoë,c\n", "Zoë-b Zoë-c"),
        ("from,to\n'=a,=a\n", "'=a-=a"),
        ("from,to\n7,+7\n7,0\n", "+7-7 0-7"),
        ("a,b,x;y\nb,c,z\n", "a-b b-c"),
        ("from,to\n1,2.0\n2,3.0\n", "1-2 2-3"),
        ("a,\tb\nb,\tc\n", "a-b b-c"),
        ("Smith, J\tLi, W\nLi, W\tOh, K\n", "Li, W-Oh, K Li, W-Smith, J"),
    ],
)
def test_tables_as_programs_and_people_write_them(load, text, expected):
    assert spelled(load(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hunter,meal\nfox,hare\nfox,vole\n", "line 1 .*--columns hunter,meal.*--columns 1,2"),
        ("Survey 2024\n1 2\n2 3\n", "line 1 .*header or an edge"),
        ("a pp b\nb pp c\nc pd a\nd pp a\n", "--columns A,B"),
        ("".join(f"{i} {i % 5} {i * 2 % 7}\n" for i in range(9)), "--columns A,B"),
        ("2024-01-01,a,b\n2024-01-02,b,c\n", "--columns A,B"),
        ("0 1 2\n0 2 3\n1 1 3\n1 3 4\n2 4 1\n", "--columns A,B"),
        ("0.5 1 2\n0.7 2 3\n", "--columns A,B"),
        ("ann,3\nbo,2\ncy,3\n", "--columns A,B"),
        ("gene1,gene2,symbol1,symbol2\n1,2,a,b\n", "--columns A,B"),
        ("0 1 0\n1 0 1\n0 1 0\n1 0 0\n", "--columns A,B"),
        ("1 2\n\n3\n", "line 3 has 1 cell"),
        ("1\n2 3\n3 4\n", "line 2 has 2 cells"),
        ("a\nb c\nc d\n", "line 2 has 2 cells"),
        ("1 2 3 4\n2 3\n3 4 5\n", "--format adjlist"),
        ("from,to\na,b\nAmes, IA,b\n", "line 3 has 3 cells"),
        ("from,to,w\nann,bo,1\nbo,cy,2\ncy,an", "line 4 stops early"),
        ('from,to\na,b\n"b,c\nc,d\n', "line 3 has a quotation mark"),
        ('from,to\n"a,b\nb",c\n', "line 2 opens a quotation mark"),
        ("from,to\n", "header .* but no rows"),
        ("degree,count\n", "header .* but no rows"),
        (",a,b,c\n", "header .* but no rows"),
        ("# nothing\n", "only comments"),
        (",,\n,,\n", "empty"),
        ("1\n2\n3\n", "--format degrees"),
        ('{"type": "FeatureCollection"}', "JSON"),
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>", "neither GraphML nor GEXF"),
        ("a b\nb \0c\n", "line 2 has a zero byte"),
    ],
)
def test_doubtful_and_malformed_tables_name_the_place_or_the_option(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_columns_settle_each_doubt(load):
    text = "hunter,meal\nfox,hare\nfox,vole\n"
    assert load(text, columns="Hunter, Meal").n_edges == 2
    assert load(text, columns=(1, 2)).n_edges == 3
    with pytest.raises(InputError, match="add --format edges"):
        load(text, columns="2,1")
    assert load(text, columns="2,1", format="edges").n_edges == 3
    assert spelled(load("a pp b\nb pp c\n", columns="1,3")) == "a-b b-c"
    assert load("1 2 9\n2 3 4\n3 1 6\n", format="edges").n_edges == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "from,x"}, "no column 'x'; its columns are 1=from, 2=to"),
        ({"columns": "0,1"}, "no column '0'"),
        ({"columns": "1,1"}, "a column each"),
        ({"columns": "1"}, "two ends"),
        ({"time": "to"}, "a column each"),
        ({"format": "text", "time": 1}, "--time does not apply"),
    ],
)
def test_bad_options(load, options, message):
    with pytest.raises(InputError, match=message):
        load("from,to\na,b\n", **options)


def test_unknown_format_and_missing_file(tmp_path):
    with pytest.raises(ParameterError, match="edges, matrix"):
        read(tmp_path / "x", format="dot")
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "x")


def test_every_reduction_is_counted(load):
    origin = load("from,to,weight\na,b,1\nb,a,2\na,a,1\na,b,1\n# end\nb,c,1\n").origin
    assert (origin.loops_dropped, origin.repeats_merged) == (1, 2)
    said = " ".join(origin.notes)
    for part in ("1 pair of nodes", "Weights ignored on 5", "1 comment line, from line 6"):
        assert part in said


def test_a_snap_file_with_fewer_rows_than_it_declares(load):
    assert "cut short" in load("# Nodes: 9 Edges: 12\n1 2\n").origin.notes[0]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.sampled_from("1n"))
def test_graph_and_order_agree_with_networkx(links, prefix):
    links = [(f"{prefix}{i}", f"{prefix}{j}") for i, j in links]
    network = read(io.StringIO("from,to\n" + "".join(f"{a},{b}\n" for a, b in links)))
    assert network.names == list(nx.Graph(links))
    assert pairs(network) == list(dict.fromkeys(tuple(sorted(e)) for e in links if e[0] != e[1]))
    origin = network.origin
    assert network.n_edges + origin.loops_dropped + origin.repeats_merged == len(links)


def test_files_that_networkx_and_pandas_write(tmp_path):
    path = tmp_path / "edges.txt"
    for graph in (nx.karate_club_graph(), nx.les_miserables_graph()):
        frame = nx.to_pandas_edgelist(graph)
        expected = sorted(tuple(sorted(map(str, edge))) for edge in graph.edges)
        for save in (nx.write_edgelist, nx.write_weighted_edgelist):
            save(graph, path)
            assert sorted(pairs(read(path))) == expected
        for table in (frame, pd.DataFrame(frame.to_numpy()[:, :2])):
            table.to_csv(path)
            assert sorted(pairs(read(path))) == expected


@pytest.mark.parametrize("seed", range(80))
def test_the_same_table_saved_any_way_is_the_same_graph(load, seed):
    pick = random.Random(seed).choice
    names = pick([["Zoë", "Åsa", "Li", "Noé"], ["1", "20", "007", "7"], ["a x", "b,y", "c;z", "d"]])
    edges = [(names[i], names[j]) for i, j in ((0, 1), (1, 2), (2, 0), (2, 3))]
    separator, pad = pick(",;\t| "), pick(["", " ", "  "])
    header = [pick([str.upper, str.title, str])(word) for word in ("source", "target", "weight")]
    width, quote_all = pick([2, 3]), pick([True, False])
    rows = [header, *([*edge, pick(["1.5", "2,5"])] for edge in edges)]
    if pick([True, False]):
        rows = [["Contacts, spring survey", "", ""], *rows]

    def cell(text):
        quoted = text and (quote_all or separator in text)
        return pad + (f'"{text}"' if quoted else text) + pad

    lines = [separator.join(map(cell, row[:width])) for row in rows]
    lines.insert(pick(range(len(lines))), pick(["", "  ", separator * (width - 1)]))
    end = pick(["\n", "\r\n", "\r"])
    text = end.join(lines) + pick(["", end, end * 3])
    network = load(text.encode(pick(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])))
    assert pairs(network) == [tuple(sorted(edge)) for edge in edges], text


@pytest.mark.parametrize("encoding", ["cp1251", "cp932", "gb18030", "koi8_r"])
def test_other_code_pages_are_asked_for_and_then_give_the_names(load, encoding):
    content = "from,to\nАнна,Боря\nБоря,Вера\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 2 .* --encoding"):
        load(content)
    assert load(content, encoding=encoding).names == ["Анна", "Боря", "Вера"]


def test_one_bad_byte_changes_no_other_name(load):
    assert load("from,to\nZoë,水\n".encode() + b"Zo\xeb,No\xe9\n").names == ["Zoë", "水", "Noé"]


@pytest.mark.parametrize(
    "stamps",
    [
        ("10", "9", "10", "-1e1"),
        ("2,5", "1,25", "2,5", "0,5"),
        ("2024-03-01", "2024-02-10", "2024-03-01", "2023-12-31"),
        ("2024-03", "2024-02", "2024-03", "2023-12"),
        ("01/03/2024", "13/02/2024", "01/03/2024", "02/01/2024"),
        ("3/1/24 1:00 PM", "3/1/24 11:00 AM", "3/1/24 1:00 PM", "2/13/24 12:00 AM"),
        ("1 Mar 2024", "10 Feb 2024", "1 Mar 2024", "31 December 2023"),
        ("2024-03-01T10:00Z", "2024-03-01T11:00+02:00", "2024-03-01T05:00-05", "2024-03-01"),
        ("1:00 PM", "12:30 PM", "1:00 PM", "12:10 AM"),
        ("01-Mar-24", "13-Feb-24", "01-Mar-24", "20-Dec-23"),
        ("10:00:00", "9:59:59.5", "10:00:00", "0:01:00"),
    ],
)
def test_time_orders_edges_by_first_appearance_and_keeps_ties_in_place(load, stamps):
    rows = zip(("a;b", "b;c", "c;d", "d;e", "b;a"), (*stamps, stamps[0]), strict=True)
    network = load("from;to;when\n" + "".join(f"{e};{t}\n" for e, t in rows), time="when")
    assert pairs(network) == [("d", "e"), ("b", "c"), ("a", "b"), ("c", "d")]
    assert network.ordered
    assert network.times[0] < network.times[1] < network.times[2] == network.times[3]


@pytest.mark.parametrize(
    ("stamps", "message"),
    [
        (("01/02/2024", "02/01/2024"), "line 1: .* the month or the year first"),
        (("2024-01-01", "2024-02-30"), "line 2: '2024-02-30' is not a date"),
        (("2024-01-01", ""), "line 2: an empty cell"),
        (("10:00", ""), "line 2: an empty cell"),
        (("1", "nan"), "line 2: 'nan' is not a number"),
    ],
)
def test_bad_times(load, stamps, message):
    with pytest.raises(InputError, match=message):
        load(f"a,b,{stamps[0]}\nb,c,{stamps[1]}\n", time=3)


def test_a_leading_time_column_leaves_the_next_two_as_ends(load):
    assert pairs(load("20 1 2\n10 2 3\n", time=1)) == [("2", "3"), ("1", "2")]
    assert not load("1 2\n2 3\n").ordered


def test_names_that_differ_only_in_case_are_two_nodes_and_a_note(load):
    network = load("from,to\nANN,Bo\nBo,Cy\nAnn,Cy\n")
    assert network.n_nodes == 4
    assert "2 names differ from another only in letter case" in network.origin.notes[0]
    assert "'ANN' and 'Ann'" in network.origin.notes[0]
    assert load("from,to\nAnn,Bo\nBo,Cy\n").origin.notes == ()
