import pytest

from edgesat.errors import InputError
from tests.io.graphs import spelled


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 1 0\n1 0 1\n0 1 0\n", "0-1 1-2"),
        ("0 2 0 0\n2 0 5 0\n0 5 0 0\n0 0 0 0\n", "0-1 1-2"),
        ("0 1 2 3\n1 0 0 0\n2 0 0 0\n3 0 0 0\n", "0-1 0-2 0-3"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "a-b b-c"),
        (",a,b\na,0,1\nb,1,0\n", "a-b"),
        ("who,C,A,B\na,0,0,1\nb,1,1,0\nc,0,0,1\n", "a-b b-c"),
        ("a b c\na 0 1 0\nb 1 0 1\nc 0 1 0\n", "a-b b-c"),
        ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", "a-b b-c"),
        ("a,0,1,0\nb,1,0,1\nc,0,1,0\n", "a-b b-c"),
        (",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n", "0-1 1-2"),
        ("id,7,8,9\n7,0,1,0\n8,1,0,1\n9,0,1,0\n", "7-8 8-9"),
        ("0,1,2\n0,1,0\n1,0,1\n0,1,0\n", "0-1 1-2"),
        ('"","X7","X8","X9"\n"7",0,1,0\n"8",1,0,1\n"9",0,1,0\n', "7-8 8-9"),
        ("Title;;;\n;a;b;c\na;x;0,5;0,0\nb;;x;NA\nc;;-2;x\n", "a-b b-c"),
        (",a,b,c\na,,1,\nb,,,1\nc,,,\n", "a-b b-c"),
        (",a,b,c\na,FALSE,TRUE,FALSE\nb,TRUE,FALSE,TRUE\nc,FALSE,TRUE,FALSE\n", "a-b b-c"),
    ],
)
@pytest.mark.parametrize("format", [None, "matrix"])
def test_matrices_with_and_without_labels(load, text, expected, format):
    assert spelled(load(text, format=format)) == expected


def test_a_symmetric_matrix_has_no_repeats_and_an_asymmetric_one_is_directed(load):
    symmetric = load("1 1 0\n1 0 0\n0 0 0\n")
    assert (symmetric.n_nodes, symmetric.n_edges) == (3, 1)
    assert (symmetric.origin.loops_dropped, symmetric.origin.repeats_merged) == (1, 0)
    directed = load("0 1 1\n1 0 0\n0 0 0\n").origin
    assert directed.repeats_merged == 1
    assert "Direction ignored on 3 links." in directed.notes


def test_different_labels_on_the_two_sides_make_a_bipartite_network(load):
    network = load(",x,y,z\na,1,0,0\nb,1,1,0\n", format="matrix")
    assert (network.n_nodes, spelled(network)) == (5, "a-x b-x b-y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,0,1,0\nb,1,0,l\nc,0,1,0\n", "line 3: 'l' is not a number"),
        (",a,b,c\na,0,1,0\nb,1,0,1\na,0,1,0\n", "the label 'a' twice"),
        (",a,b,c\na,0,1,0\nb,1,0\nc,0,1,0\n", "line 3 has 3 cells"),
        ("a,b,c,d\n0,1,0,0\n1,0,?!,0\n0,1,0,0\n0,0,0,0\n", "line 3: '\\?!' is not a number"),
        ("0 3 0 2 0 0\n3 0 1 0 0 0\n0 1 0 0 0 4\n", "--format matrix"),
    ],
)
def test_a_damaged_matrix_is_never_taken_for_an_edge_list(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
