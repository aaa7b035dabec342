import io
import re

import numpy as np
import pytest

import edgesat as es
from edgesat.cli.main import run
from edgesat.io.writer import FORMATS
from edgesat.models.catalogue import FAMILIES

CASES = {
    "random": ("--edges 400", es.RandomGraph(edges=400)),
    "barabasi_albert": ("--m 3", es.BarabasiAlbert(m=3)),
    "saturation": ("--p 1/24 --m 2", es.Saturation(p=1 / 24, m=2)),
    "word_web": ("--c 0.1", es.WordWeb(c=0.1)),
    "attachment": ("--m 2.5 --a 0", es.Extended(p=1, m=2.5, a=0)),
    "composed": ("--m 3 --closure 1/2 --ageing 2", es.Composed(m=3, closure=0.5, ageing=2)),
    "extended": (
        "--p 0.3 --m 2 --m-spread 0.5 --a 1.2 --fitness-spread 0.7",
        es.Extended(p=0.3, m=2, m_spread=0.5, a=1.2, fitness_spread=0.7),
    ),
}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grow(options):
    return run(["grow", *options.split()])


def rows_in(text):
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_model_prints_the_network_that_python_grows(name, capsys):
    options, model = CASES[name]
    assert grow(f"--nodes 50 --model {name} {options} --seed 7") == 0
    assert np.array_equal(rows_in(capsys.readouterr().out), es.grow(50, model=model, rng=7).edges)


@pytest.mark.parametrize("suffix", [*FORMATS, "csv.gz"])
def test_each_format_reads_back(suffix, capsys):
    assert grow(f"-n 40 --p 0.3 --m 2 --seed 1 -o net.{suffix}") == 0
    assert capsys.readouterr().out == ""
    expected = es.grow(40, p=0.3, m=2, rng=1).degrees
    assert sorted(es.read(f"net.{suffix}").degrees) == sorted(expected)


def test_the_seed_shown_repeats_the_run(capsys):
    grow("-n 40 --p 0.3 --m 2")
    first = capsys.readouterr()
    grow("-n 40 --p 0.3 --m 2")
    assert capsys.readouterr().out != first.out
    grow("-n 40 --p 0.3 --m 2 --seed " + re.search(r"seed (\d+)", first.err)[1])
    assert capsys.readouterr().out == first.out


def test_growth_goes_on_from_a_start_file(tmp_path, capsys):
    (tmp_path / "path.txt").write_text("a b\nb c\nc d\n")
    assert grow("-n 10 --p 1 --m 2 --start path.txt") == 0
    rows = rows_in(capsys.readouterr().out)
    assert np.sort(rows[:3, :2]).tolist() == [[0, 1], [1, 2], [2, 3]]
    assert rows[:, 2].tolist() == [0, 0, 0, *range(1, 2 * 6 + 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-n 50 --p 0 --m 2", "p must be above 0"),
        ("-n 50 --p 1/0 --m 2", "p must be above 0"),
        ("-n 50 --p 0.5 --m 0", "at least 1, got 0\n"),
        ("-n 50 --p 0.5 --m 2.5", "whole number"),
        ("-n 50 --p 0.5 --m nan", "whole number"),
        ("-n 2 --p 0.5 --m 2", "too few nodes"),
        ("-n 50 --m 2", "needs --p"),
        ("-n 50 --p 0.5 --m 2 --a 1", "--model attachment or extended"),
        ("-n 50 --model chaos", "--model must be one of"),
        ("-n 50 --p 0.5 --m 2 --seed -1", "seed must be"),
        ("-n 2000000000 --p 0.001 --m 2", "memory"),
        ("-n 50 --p 0.5 --m 2 -o net.docx", "networks are saved as"),
        ("-n 50 --p 0.5 --m 2 -o nowhere/net.csv", "no folder"),
        ("-n 50 --p 0.5 --m 1 --start apart.csv", "must be connected"),
        ("-n 50 --p 0.5 --m 1 --start apart.csv -o ./apart.csv", "is an input"),
        ("-n 50 --model random --edges 3 -o net.csv", "isolated"),
    ],
)
def test_a_bad_request_gets_one_line_and_changes_nothing(options, message, tmp_path, capsys):
    (tmp_path / "apart.csv").write_text("a,b\nc,d\n")
    assert grow(options) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a,b\nc,d\n"]
