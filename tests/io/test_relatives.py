"""What R, pandas, Excel and Gephi leave in a table besides the data."""

import polars as pl
import pytest

from edgesat.errors import InputError
from edgesat.io.reader import read
from tests.io.graphs import spelled

MARGINS = "a,b,1 b,b,0 Sum,b,1 a,c,0 b,c,1 Sum,c,1 a,Sum,1 b,Sum,1 Sum,Sum,2"
TABLES = [
    ("from,to\na,b\nb,c\nTotal,2\n", "a-b b-c"),
    ("from;to\na;b\nb;c\nSumme;2 Kanten\n", "a-b b-c"),
    ("from,to\na,b\nb,c\nGrand Total,\n", "a-b b-c"),
    ("1\t2\n2\t3\nTOTAL:\t3\n", "1-2 2-3"),
    ("from,to,n\na,b,2\nb,c,3\nTotal,-,5\nMean,-,2.5\n", "a-b b-c"),
    ("Var1,Var2,Freq\n" + MARGINS.replace(" ", "\n"), "a-b b-c"),
    ("from,to\nBP,Eni\nEni,Shell\nTotal,BP\n", "BP-Eni BP-Total Eni-Shell"),
    ("from,to\n1,Total\n2,1\nTotal,2\n", "1-2 1-Total 2-Total"),
    ('from\tto\n"a"\t"b"\n"b"\tNA\n"c"\tNA\n', "a-b"),
    ('"a","b",1\n"b",NA,2\n"c",NA,1\n', "a-b"),
    ("from,to,Count\na,b,1\na,(blank),1\nc,(blank),2\n", "a-b"),
    ("from,to\na,b\nb,#REF!\nc,#VALUE!\n", "a-b"),
    ("source\ttarget\na\tb\nb\t\\N\nc\t\\N\n", "a-b"),
    ("source,target,0\na,b,2\nb,c,1\n", "a-b b-c"),
    ("level_0,level_1,0\na,a,0\na,b,1\na,c,0\nb,a,1\nb,b,0\nb,c,1\nc,a,0\nc,b,1\nc,c,0", "a-b b-c"),
    ("(np.int64(1), np.int64(2))\n(np.int64(2), np.int64(3))\n", "1-2 2-3"),
    ("| from | to |\n|---|:---|\n| a | b |\n| b | c |\n", "a-b b-c"),
]


@pytest.mark.parametrize(("text", "edges"), TABLES)
def test_only_the_edges_are_read(load, text, edges):
    network = load(text)
    assert spelled(network) == edges
    assert set(network.names) <= {*edges.replace("-", " ").split(), "c"}


def test_a_total_is_no_degree_and_is_noted(load):
    for text in ("node,degree\na,1\nb,2\nc,1\nTotal,4\n", "degree;count\n1;2\n2;1\nTotal;3\n"):
        data = load(text)
        assert sorted(data.degrees) == [1, 1, 2]
        assert "(Total), which sums up" in data.origin.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("firm,person\nBP,1\nEni,1\nEni,5\nTotal,9\n", "line 5 .* a total or data"),
        ("Id,Label\nann,Ann\nbo,Bo\n", "list nodes"),
    ],
)
def test_what_may_be_no_edge_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_the_blanks_of_a_pivot_table_are_no_node(load, tmp_path):
    text = "Row Labels;a;b;(blank);Grand Total\na;;1;1;2\nb;1;;;1\nc;1;;;1\nGrand Total;2;1;1;4\n"
    assert load(text).names == ["a", "b", "c"]
    pl.DataFrame({"from": ["a", "c"], "to": ["b", "(blank)"]}).write_excel(tmp_path / "x.xlsx")
    assert read(tmp_path / "x.xlsx").names == ["a", "b", "c"]


def test_guesses_about_names_are_noted(load):
    content = "from,to\nDvořák,Łucja\n".encode("cp1250")
    (note,) = load(content).origin.notes
    assert "3 bytes" in note
    assert "--encoding cp1250" in note
    assert load(content, encoding="cp1250").names == ["Dvořák", "Łucja"]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert not load("from,to\nDvořák,😀\n".encode(encoding)).origin.notes
    assert "NA was taken as a name" in load("from,to\nZA,NA\n").origin.notes[0]
