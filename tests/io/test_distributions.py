import pytest

from edgesat.errors import InputError


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("2\n1\n1\n", "degrees", [2, 1, 1]),
        ("2 1 1\n", "degrees", [2, 1, 1]),
        ("[2, 1, 1]\n", "degrees", [2, 1, 1]),
        ("2.000\n1.000\n", "degrees", [2, 1]),
        ("1,200\n3\n", "degrees", [1200, 3]),
        ("1 200\n3\n", "degrees", [1200, 3]),
        ("ann 2\nbo 1\n", "degrees", [2, 1]),
        ('"","x"\n"1",2\n"2",1\n', "degrees", [2, 1]),
        (",0\n0,2\n1,1\n", "degrees", [2, 1]),
        ("Node,Degree\n1,2\n2,1\n", None, [2, 1]),
        ("1 2\n3 0\n2 1\n", "histogram", [1, 1, 2]),
        ("count;degree\n2;1\n1;2\n", None, [1, 1, 2]),
        ("# k n\n1 2\n2 1\n", "histogram", [1, 1, 2]),
    ],
)
def test_degrees(load, text, format, expected):
    assert load(text, format=format).degrees.tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.5\n1e3\n", [0.5, 1000]),
        ("size\n0,5\n1,25\n", [0.5, 1.25]),
        ("0,5\n3\n1.200,5\n", [0.5, 3, 1200.5]),
        ('"1,200.5"\n3\n', [1200.5, 3]),
        ("family;size\nA;0,5\nB;2\n", [0.5, 2]),
    ],
)
def test_values(load, text, expected):
    assert load(text, format="values").values.tolist() == expected


def test_zero_values_are_left_out_and_counted(load):
    sample = load("a,b,w\nx,y,0\ny,z,2.5\n", format="values", columns="w")
    assert sample.values.tolist() == [2.5]
    assert sample.origin.notes == ("Left out 1 value of zero.",)


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ("1\n2.5\n", "degrees", "line 2: '2.5' is not a whole number"),
        ("1\nNA\n", "degrees", "line 2: 'NA' is not a number"),
        ("1\n1e30\n", "degrees", "line 2 has a degree above the limit"),
        ("1 4\n2 2\n", "degrees", "--format histogram"),
        ("degree,count\n1,4\n", "degrees", "--format histogram"),
        ("1 0.75\n2 0.25\n", "histogram", "line 1: '0.75' is not a whole number"),
        ("1 4.000\n2 7\n", "histogram", "decimal mark or thousands"),
        ("1 4\n1 2\n", "histogram", "line 2 repeats a degree"),
        ("1 90000000\n2 90000000\n", "histogram", "above the limit"),
        ("1\n-2\n", "values", "line 2 has a negative value"),
        ("1\ninf\n", "values", "line 2: 'inf' is not a number"),
        ("1,234\n5\n", "values", "line 1: .* decimal mark or thousands"),
        ("0,5\n1,5\n", "values", "decimal commas"),
        ("0\n0\n", "values", "every value is zero"),
    ],
)
def test_bad_distributions(load, text, format, message):
    with pytest.raises(InputError, match=message):
        load(text, format=format)
