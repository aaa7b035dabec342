import json

import numpy as np
import polars as pl
import pytest

from edgesat.cli.main import run
from tests.recordings import markov_chain, walk

READING = ["--format", "sequence", "--columns", "act", "--seed", "1", "--workers", "1"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Six animals before and after, as two folders and as one long table."""
    monkeypatch.chdir(tmp_path)
    generator, rows = np.random.default_rng(1), ["kind,trial,animal,act"]
    for group in ("before", "after"):
        (tmp_path / group).mkdir()
        (tmp_path / group / ".DS_Store").write_bytes(b"\0\1")
        chain = markov_chain(generator, 3, concentration=3)
        for animal in range(6):
            acts = [f"=act{act}" for act in walk(generator, chain, 200)]
            (tmp_path / group / f"m{animal}-{group}.csv").write_text("\n".join(["act", *acts]))
            rows += [f"{group},m{animal}-{group},m{animal},{act}" for act in acts]
    (tmp_path / "long.csv").write_text("\n".join(rows))
    return tmp_path


def test_folders_and_a_long_table_give_the_same_result(study, capsys):
    assert run(["compare", "before", "after/", *READING, "--animal", r"m\d", "--json"]) == 0
    folders = json.loads(capsys.readouterr().out)
    columns = ["--group", "kind", "--unit", "trial", "--animal", "animal"]
    assert run(["compare", "long.csv", *columns, *READING, "--json"]) == 0
    table = json.loads(capsys.readouterr().out)
    assert list(folders["groups"]) == ["before", "after"]
    assert (folders["pairing"], folders["paired_animals"]) == ("paired", 6)
    assert folders["p_value"] == table["p_value"] < 0.05
    assert folders["differences"] == table["differences"]


def test_every_output_is_written_and_only_its_like_is_replaced(study, capsys):
    outputs = ["--report", "r.html", "--plot", "p.svg", "--save", "s.json"]
    tables = ["--table", "d.csv", "--unit-table", "u.csv"]
    command = ["compare", "before", "after", *READING]
    assert run([*command, *outputs, *tables]) == 0
    assert "The groups differ" in capsys.readouterr().out
    assert json.loads((study / "s.json").read_text())["differ"] == "yes"
    assert "'=act0" in pl.read_csv("d.csv")["name"]
    assert pl.read_csv("u.csv")["unit"].n_unique() == 12
    assert (study / "r.html").exists()
    assert (study / "p.svg").exists()
    assert run([*command, *tables, "--save", "s.json"]) == 0
    assert run([*command, "--table", "long.csv"]) == 2
    assert run([*command, "--table", "after/m1-after.csv", "--force"]) == 2
    assert "it is an input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["before", "broken"], "broken/bad.csv"),
        (["before", "empty"], "the group empty is empty"),
        (["before", "missing"], "there is no folder or file missing"),
        (["before", "./before"], "the same folder"),
        (["before"], "only one group"),
        (["long.csv"], "--group and --unit"),
        (["long.csv", "--group", "sex", "--unit", "trial"], "sex"),
        (["before", "after", "--animal", "("], "is not a pattern"),
        (["before", "after", "--animal", "fly"], "finds nothing in the name of before/m0"),
        (["before", "after", "--paired"], "nothing can be paired"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(study, capsys, arguments, message):
    (study / "empty").mkdir()
    (study / "broken").mkdir()
    (study / "broken" / "bad.csv").write_text("")
    assert run(["compare", *arguments, *READING]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_the_spider_study_goes_from_its_folders_to_a_report(corpus, tmp_path, capsys):
    folders = [str(corpus / "studies" / "spider" / name) for name in ("group1", "group2")]
    reading = ["--format", "sequence", "--columns", "Behaviour", "--animal", "^(.*)x"]
    report = tmp_path / "spider.html"
    assert run(["compare", *folders, *reading, "--report", str(report), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [len(group["units"]) for group in found["groups"].values()] == [15, 10]
    assert (found["pairing"], found["paired_animals"]) == ("partly_paired", 10)
    assert found["length"]["share_used"] > 0.75
    assert "Freezing" in report.read_text(encoding="utf-8")
