"""What surveys, bibliographies and observers give, and the corners of each format's rules."""

# A case to a line reads better than a wrapped one.
# ruff: noqa: E501

import io
import json

import numpy as np
import pandas as pd
import pytest
import scipy.io

from edgesat.errors import InputError
from edgesat.io.convert import as_data
from tests.io.graphs import keywords, pairs, spelled

PATH = "a-b b-c"
ACTS = "--format sequence --columns act"
NODES = '<node id="a"/><node id="b"/><node id="c"/>'
DYADS = [(i, j) for i in "abcde" for j in "abcde" if i < j]
CODED = "0 1 0 0 0\n1 0 1 0 0\n0 1 0 0 0\n{0} {0} {0} 0 {0}\n0 0 0 0 0\n"


def dyads(header, cells, none):
    return header + "".join(f"\n{i},{j},{cells.get(i + j, none)}" for i, j in DYADS) + "\n"


def gexf(first, second, head=""):
    edges = f'<edge source="a" target="b">{first}</edge><edge source="b" target="c">{second}</edge>'
    return f"<gexf><graph>{head}<nodes>{NODES}</nodes><edges>{edges}</edges></graph></gexf>"


def values(*numbers):
    return (
        "<attvalues>"
        + "".join(f'<attvalue for="0" value="{x}" start="{i}"/>' for i, x in enumerate(numbers))
        + "</attvalues>"
    )


WEIGHT = '<attributes class="edge"><attribute id="0" title="weight"><default>0</default></attribute></attributes>'


@pytest.mark.parametrize(
    ("text", "flags", "advice", "n_nodes", "expected"),
    [
        # Nominations.
        ("id,friend1,friend2\na,b,\nb,a,c\nc,b,\nd,,\n", "", "--format adjlist --columns 1,2,3", 4, PATH),
        ("Name;Sex;Choice 1;Choice 2;Choice 3\na;F;b;NA;NA\nb;M;a;c;NA\nc;F;b;NA;NA\n", "", "--format adjlist --columns 1,3,4,5", 3, PATH),
        ("pupil,1st choice,2nd choice\n1,2,3\n2,1,3\n3,1,4\n4,3,1\n", "", "--format adjlist --columns 1,2,3", 4, "1-2 1-3 1-4 2-3 3-4"),
        ("ego,alter1,alter2\n1,2,3\n2,1,3\n3,1,2\n", "--columns ego,alter1,alter2", "--format adjlist", 3, "1-2 1-3 2-3"),
        ("pupil,best,second\na,b,c\nb,a,c\nc,a,d\nd,c,a\n", "", "--format adjlist", 4, "a-b a-c a-d b-c c-d"),
        ("1,2,3\n2,1,3\n3,1,4\n4,3,5\n5,4,3\n", "", "--format adjlist", 5, "1-2 1-3 2-3 3-4 3-5 4-5"),
        ("id,f1,f2\n1,2,0\n2,1,3\n3,0,0\n", "--format adjlist", "--missing 0", 3, "1-2 2-3"),
        ("Class 7b,,\nid,f1,f2\n1,2,NA\n2,1,3\n3,NA,NA\n", "--format adjlist", "", 3, "1-2 2-3"),
        ("student,best,second\na,b,N/A\nb,c,-\nc,,\n", "--format adjlist", "", 3, PATH),
        ("id,f1,f2\n1,2.0,\n2,1.0,3.0\n3,,\n", "--format adjlist", "", 3, "1-2 2-3"),
        ("n1 n2 n3\nn4 n5\n", "--format adjlist", "", 5, "n1-n2 n1-n3 n4-n5"),
        ("id,node1,node2\n1,1,2\n2,2,3\n", "", "", 3, "1-2 2-3"),
        ("id,partner_a,partner_b\n1,2,3\n2,1,3\n3,1,2\n", "", "--format adjlist --columns 1,2,3", 3, "1-2 1-3 2-3"),
        ("source,target,target2\n1,2,3\n2,1,3\n3,1,4\n", "", "--format adjlist --columns 1,2,3", 4, "1-2 1-3 2-3 3-4"),
        # Codes for no answer.
        ("from,to\n1,2\n3,999\n4,999\n", "", "--missing 999", 4, "1-2"),
        ("from,to\n1,2\n3,-1\n4,-9\n", "", "--missing -1,-9", 4, "1-2"),
        (CODED.format(9), "", "--missing 9", 5, "0-1 1-2"),
        (CODED.format(99).replace("1", "3"), "", "--missing 99", 5, "0-1 1-2"),
        (CODED.format(-1), "", "--missing -1", 5, "0-1 1-2"),
        (",9,10,11\n9,0,1,9\n10,1,0,1\n11,0,1,0\n", "", "--missing 9", 3, "10-11 10-9"),
        ("ego,alter,value\n9,1,1\n1,9,1\n1,2,9\n2,9,0\n", "", "--missing 9", 3, "1-9"),
        ("from,to,weight\na,b,1\nb,c,2\nc,d,n.d.\n", "--missing n.d.", "", 4, PATH),
        ("a,b,1\nb,c,10\n", "", "", 3, PATH),
        ("from,to\n1,2\n3,-9\n2,4\n", "", "--missing -9", 4, "1-2 2-4"),
        ("from,to\n-1,0\n0,1\n-2,-1\n", "", "", 4, "-1--2 -1-0 0-1"),
        ("actor,recipient\na,b\nb,c\nd,unknown\na,unknown\n", "", "--missing unknown", 4, PATH),
        ("from,to\nNA,a\nb,NA\nNA,d\nd,NA\na,b\nb,c\n", "", "--missing NA", 4, PATH),
        ("from,to\na,b\nb,c\nd,\n", "--missing ''", "", 4, PATH),
        # All pairs, with their relations.
        (dyads("i,j,likes,helps", {"ab": "1,0", "bc": "0,1"}, "0,0"), "", "--columns 1,2,3,4", 5, PATH),
        (dyads("ego,alter,likes,helps", {"ab": "yes,no", "bc": "no,yes"}, "no,no"), "", "--columns 1,2,3,4", 5, PATH),
        (dyads("i,j,groom_count,fight_count", {"ab": "1,0", "bc": "0,4"}, "0,0"), "", "--columns 1,2,3,4", 5, PATH),
        (dyads("i,j,kin,km", {"ab": "1,3", "bc": "1,2"}, "0,7"), "", "--columns 1,2,3", 5, PATH),
        (dyads("i,j,interaction", {"ab": "1", "bc": "1"}, "0"), "", "--columns 1,2,3", 5, PATH),
        ("V1,V2,V3\na,b,1\nb,c,2\na,c,0\n", "--columns 1,2,3", "", 3, PATH),
        # Lists in a cell.
        ("from,to\nb,a|c\na,b\n", "", "--split '|'", 3, PATH),
        ('from,to\nb,"a, c"\na,b\nc,b\n', "", "--split ,", 3, PATH),
        ("from,to\nb,\"['a', 'c']\"\na,['b']\nc,[]\n", "", "--split ,", 3, PATH),
        ('sender,recipient\nb@x,"a@x,c@x"\n', "", "--split ,", 3, "a@x-b@x b@x-c@x"),
        ("from,to\nb,a;c;\nd,\n", "--split ';'", "", 4, PATH),
        ("paper,author\nk1,a and b\nk2,b and c\n", "--project author", "--split ' and '", 3, PATH),
        ('Title,Authors,Year\n"x; y",a; b,2001\n"x; y",b; c,2000\nz,d,1999\n', "--project Authors --split ';' --time Year", "", 4, PATH),
        ("Authors\na;b\nb;c\nd\n", "--project Authors --split ';'", "", 4, PATH),
        ('from,to\n"Lee, A","Ito, B"\n"Lee, C","Ito, B"\n', "", "", 3, "Ito, B-Lee, A Ito, B-Lee, C"),
        ("from,to\nk1;p1;x,k1;p1;y\nk1;p1;y,k1;p2;z\n", "", "", 3, "k1;p1;x-k1;p1;y k1;p1;y-k1;p2;z"),
        ('from,to\n"a\nx",b\n', "", "", 2, "a\nx-b"),
        ("from,to\nb,a/c\na,b\nc,b\n", "", "--split /", 3, PATH),
        ('from,to\nb,a & c\na,b\n', "", "--split ' & '", 3, PATH),
        ("Authors,Title\na; b,x; y\nb; c,x; z\n", "--columns Authors,Title --project Authors --split ';' --format csv", "", 3, PATH),
        # Times beside the ends.
        ("from,to,who,whom\n0,4,a,b\n4,6,b,c\n", "", "--columns", 3, None),
        ("onset,offset,who,whom\n1,3,a,b\n3,4,b,c\n4,9,a,b\n", "", "--columns", 3, None),
        ("from,to,who,whom\n0.5,1.5,a,b\n1.5,2.5,b,c\n", "", "--columns", 3, None),
        ("time1,time2,who,whom\n1,3,7,8\n3,4,8,9\n4,6,9,7\n", "", "--columns", 3, None),
        # Observers.
        ("act,Event Type\na,State start\nb,Point event\na,State stop\nc,State start\n", ACTS, "", 3, PATH),
        ("t;act\n0,0;\n0,2;a\n0,4;a\n0,6;\n0,8;b\n1,0;c\n1,2;\n", ACTS, "", 3, PATH),
        ("".join(f"setting {i},x,\n" for i in range(35)) + "t,act,Status\n1,a,START\n2,b,POINT\n3,a,STOP\n4,c,POINT\n", ACTS, "", 3, PATH),
        # Rows that pandas has filtered, and Cytoscape's edges.
        (",hunter,meal\n0,5,6\n3,6,7\n7,7,8\n", "", "", 4, "5-6 6-7 7-8"),
        ("name,interaction,selected\na (x) (pp) b,pp,true\nb (pd) c,pd,false\n", "", "", 3, "a (x)-b b-c"),
        ("1 2 {}\n2 3 {}\n", "", "", 3, "1-2 2-3"),
        # KONECT.
        ("% sym unweighted\n% 2 5 5\n1 2\n2 3\n", "", "", 5, "1-2 2-3"),
        ("% bip weighted\n% 2 2 3\n1 1 0\n2 1 -1\n", "--project 1", "", 2, "1-2"),
        ("% bip unweighted\n% 1 2 3\n1 1\n", "", "", 5, "left 1-right 1"),
        # GEXF, GraphML, GML and JSON.
        (gexf(values(0, 2, 0), "", WEIGHT), "", "", 3, "a-b"),
        (gexf(values(1, 10, 9), values(9), WEIGHT), "--min-weight 10", "", 3, "a-b"),
        (f'<graphml><key id="w" attr.name="weight"><default>0</default></key><graph>{NODES}<edge source="a" target="b"/><edge source="b" target="c"><data key="w">1</data></edge></graph></graphml>', "", "", 3, "b-c"),
        ('graph [ node [ id a ] node [ id "b id c" ] edge [ source a target "b id c" ] ]', "", "", 2, "a-b id c"),
        (json.dumps({"nodes": [{"name": x} for x in "abc"], "links": [{"source": 0, "target": 1, "value": 0}, {"source": 1, "target": 2}]}), "", "", 3, PATH),
        (json.dumps({"nodes": [{"id": 2}, {"id": 0}, {"id": 1}], "edges": [{"source": 0, "target": 1}]}), "", "", 3, "0-1"),
        (json.dumps({"elements": {"nodes": [{"data": {"id": x}} for x in "abc"], "edges": [{"data": {"source": "a", "target": "b"}}]}}), "", "", 3, "a-b"),
        (json.dumps([{"source": "a", "target": "b"}, {"source": "b", "target": "c", "weight": 0}]), "", "", 3, "a-b"),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_each_is_read_rightly_or_stops_with_advice_that_leads_there(
    load, text, flags, advice, n_nodes, expected
):
    if advice:
        with pytest.raises(InputError) as refusal:
            load(text, **keywords(flags))
        assert advice in str(refusal.value)
    network = load(text, **keywords(f"{flags} {advice if expected else '--columns who,whom'}"))
    assert network.n_nodes == n_nodes
    assert expected in (None, spelled(network))


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ("2024-01-02 05:00 UTC", "2024-01-02 10:00 UTC+05:30"),
        ("2024-01-02 10:00 GMT-3", "2024-01-02 12:00 GMT"),
        ("2024-01-02 05:00", "2024-01-02 10:00 (UTC+5:30)"),
        ("03/2022", "11/2021"),
        ("<[10.0, 12.0]>", "<[9.0, 20.0]; [30.0, 31.0]>"),
        ("<[2024-01-02T00:00:00Z]>", "<[2023-01-02T00:00:00Z, 2025-01-01T00:00:00Z]>"),
        ("12.5", "3.25"),
    ],
)
def test_times_in_order(load, late, early):
    assert pairs(load(f'a,b,"{late}"\nb,c,"{early}"\n', time=3))[0] == ("b", "c")


@pytest.mark.parametrize(
    "stamps",
    ["3.2022 11.2021", "2021.10 2021.9", "01.03 28.02", "03.22 11.21", "01022024 31012024"],
)
def test_dates_that_pass_for_numbers_are_refused(load, stamps):
    with pytest.raises(InputError, match="may be a date or a number"):
        load("a,b,{}\nb,c,{}\n".format(*stamps.split()), time=3)


def test_an_edge_begins_with_its_earliest_spell(load):
    spells = '<spells><spell start="30"/><spell start="9"/></spells>'
    network = load(gexf('<spells><spell start="10"/></spells>', spells), time="start")
    assert (pairs(network), network.times.tolist()) == ([("b", "c"), ("a", "b")], [9, 10])


def test_saved_arrays(tmp_path):
    ring = np.roll(np.eye(6), 1, axis=0)
    np.save(tmp_path / "edges.npy", np.array([[1, 2], [2, 3]]))
    np.save(tmp_path / "objects.npy", np.array([{}, {}]))
    scipy.io.savemat(tmp_path / "two.mat", {"A": ring, "B": ring @ ring @ ring})
    assert spelled(as_data(tmp_path / "edges.npy")) == "1-2 2-3"
    with pytest.raises(InputError, match="Object arrays cannot be loaded"):
        as_data(tmp_path / "objects.npy")
    with pytest.raises(InputError, match=r"A, B\); .*two\.mat#"):
        as_data(tmp_path / "two.mat")
    assert [as_data(f"{tmp_path}/two.mat#{name}").n_edges for name in "AB"] == [6, 3]


@pytest.mark.parametrize("columns", [["hunter", "meal"], ["hunter", "meal", "weight"]])
def test_the_index_of_a_filtered_frame_is_no_data(tmp_path, columns):
    rows = [[0, 1, 1], [0, 2, 1], [1, 2, 1], [0, 3, 1], [2, 3, 1]]
    frame = pd.DataFrame(rows, [0, 2, 3, 7, 9], ["hunter", "meal", "weight"])[columns]
    frame.to_parquet(tmp_path / "f.parquet")
    frame.to_csv(tmp_path / "f.csv")
    for data in (frame, *tmp_path.iterdir()):
        assert spelled(as_data(data)) == "0-1 0-2 0-3 1-2 2-3"


@pytest.mark.parametrize("n_nodes", [100, 1000])
def test_a_last_id_of_nines_is_no_code(n_nodes):
    rows = [f"{node - step},{node}" for node in range(2, n_nodes) for step in (1, 2)]
    assert as_data(io.StringIO("\n".join(["from,to", *rows]))).n_nodes == n_nodes
    with pytest.raises(InputError, match="may stand for no partner"):
        as_data(
            io.StringIO("\n".join(["from,to", *rows[:-6], *[f"{x},{n_nodes - 1}" for x in "12"]]))
        )


@pytest.mark.parametrize(
    ("names", "row"),
    [
        (["Lee, Kim", "Kim, Ray", "Ray, Ann"], '"{}","{}"'),
        (["sp|P1|A", "sp|P2|B", "sp|P3|C"], "{} {}"),
        (["sp|P1|A", "sp|P2|B", "sp|P3|C"], "{},{}"),
    ],
)
def test_marks_that_every_name_has_are_part_of_it(names, row):
    network = as_data(io.StringIO(f"{row.format(*names[:2])}\n{row.format(*names[1:])}\n"))
    assert (list(network.names), network.n_edges) == (names, 2)
