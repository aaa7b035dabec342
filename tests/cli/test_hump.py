import json
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest

import edgesat as es
from edgesat.cli.main import run
from edgesat.paper.hump_figure import stored_sweep


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    es.write(es.grow(300, p="1/24", m=2, rng=1), "grown.csv")
    nx.write_edgelist(nx.watts_strogatz_graph(80, 6, 0.3, seed=1), "ring.txt", data=False)


def hump(options):
    return run(["hump", "--seed", "1", "--replicates", "99", *options.split()])


def legends(figure):
    boxes = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    return " | ".join(text.get_text() for box in boxes for text in box.get_texts())


def test_the_command_gives_the_planted_answer_and_its_json_is_a_fits(capsys):
    assert hump("grown.csv --json --save s.json --plot p.pdf --report r.html --table t.csv") == 0
    result = es.hump("grown.csv", replicates=99, rng=1)
    assert json.loads(capsys.readouterr().out) == result.to_dict()
    found = es.load("s.json").findings
    assert found == result.findings
    p, m = found.models["saturation"].parameters.values()
    assert p.estimate == pytest.approx(1 / 24, rel=0.25)
    assert m.estimate == 2
    assert "ends in a hump" in found.verdict
    assert "is consistent with them (p-value 0." in found.verdict
    assert found.verdict.endswith("m = 2) and with the network's structure.")
    assert "ends in a hump" in Path("r.html").read_text(encoding="utf-8")
    assert Path("p.pdf").read_bytes().startswith(b"%PDF")
    assert pl.read_csv("t.csv").select("hump", "p", "p_and_m").row(0) == (
        "hump",
        p.estimate,
        "estimates",
    )
    figure = result.figure()
    assert "m = 2" in figure.axes[1].get_legend().get_texts()[1].get_text()
    assert figure.axes[3].lines[-1].get_xydata()[0] == pytest.approx([2, 1], abs=0.3)


def test_a_fit_with_the_same_seed_says_the_same():
    whole = es.fit("grown.csv", models=["random", "saturation"], rng=1).findings
    alone = es.hump("grown.csv", rng=1).findings
    assert (whole.shape, whole.hump) == (alone.shape, alone.hump)
    assert whole.models["saturation"] == alone.models["saturation"]


def test_a_rejected_model_only_describes_and_its_p_value_is_a_bound():
    result = es.hump("ring.txt", replicates=99, rng=1)
    assert "does not fit them (p-value ≤0.01; closest parameters p = " in result.verdict
    assert "a description only" in result.summary()
    assert "Rejected (p-value ≤0.01)" in result.summary()
    assert legends(result.figure()).count("a description only") == 2


def test_degrees_that_pass_do_not_hide_a_structure_that_fails():
    result = es.hump(es.example("karate"), rng=1)
    assert "Degrees    Passes" in result.summary()
    assert "Structure  Rejected" in result.summary()
    assert "a description only" in result.summary()
    assert "Not tested" in es.hump(es.example("karate").degrees, rng=1).summary()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ([0, 0, 0], "no edges"),
        ([1, 2, 1], "too small to judge"),
        (nx.complete_graph(40), "complete graph"),
        (es.Values(values=np.array([0.5, 2.5])), "too few"),
    ],
)
def test_data_that_cannot_be_judged_get_a_reason_and_a_figure(data, reason):
    result = es.hump(data, rng=1)
    assert reason in result.verdict
    result.report("r.html")


def test_values_get_prototypes():
    values = es.Values(values=np.random.default_rng(1).poisson(28, 1000) + 0.0)
    result = es.hump(values, rng=1)
    assert "closest parameters" in result.verdict
    assert "a description only" in legends(result.figure())


@pytest.mark.parametrize(
    ("largest", "ending"),
    [
        (300, "though their tail fails a strict test of one"),
        (np.inf, "tail is plausible (exponent"),
    ],
)
def test_a_rough_power_law_is_never_given_without_the_strict_test(largest, ending):
    degrees = np.random.default_rng(1).zipf(1.6 if largest == 300 else 2.5, 3000)
    shape = es.fit(degrees[degrees < largest], models=["random"], rng=1).findings.shape
    assert "fall roughly as a power law from 1 to" in shape
    assert ending in shape


def test_several_files_give_a_table_and_resume_apart_from_fits(capsys):
    options = "grown.csv ring.txt --checkpoint pieces"
    assert run(["fit", *f"{options} --models saturation --replicates 99 --seed 1".split()]) == 0
    assert hump(f"missing.csv {options} --table t.csv --report r.html --save s.json") == 2
    assert "rejected (≤0.01)" in capsys.readouterr().out
    assert pl.read_csv("t.csv").select("hump", "p_and_m").rows() == [
        (None, None),
        ("hump", "estimates"),
        ("no_power_law", "description"),
    ]
    row = json.loads(Path("s.json").read_text(encoding="utf-8"))["fits"][1]
    assert row["verdict"] == es.hump("grown.csv", replicates=99, rng=1).verdict


def test_the_stored_map_of_the_nearest_size_agrees_with_a_fresh_sweep():
    stored = stored_sweep(250)
    fresh = es.sweep(300, p=["1/48", "1/6"], m=[2, 8], replicates=300, rng=2)
    cells = {(cell.p, cell.m): cell.hump for cell in stored.cells}
    for cell in fresh.cells:
        assert cells[cell.p, cell.m].exponent == pytest.approx(cell.hump.exponent, abs=0.05)
        assert cells[cell.p, cell.m].humpiness == pytest.approx(cell.hump.humpiness, rel=0.25)
