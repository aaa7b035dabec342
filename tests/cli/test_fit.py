import io
import json
import signal
from pathlib import Path

import matplotlib
import networkx as nx
import polars as pl
import pytest

import edgesat as es
from edgesat.api import batch
from edgesat.cli.main import run
from tests.commands import QUICK, QUICK_FLAGS, started, wait_until, write_networks


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder


def fit(options):
    return run(["fit", *QUICK_FLAGS, *options.split()])


def test_one_fit_prints_and_writes_what_python_gives(capsys):
    outputs = "--report r.html --save s.json --core c.csv --table t.csv --plot p.png"
    assert fit(f"--example karate --seed 1 --json {outputs} --surrogates n.csv") == 0
    expected = es.fit(es.example("karate"), **QUICK, rng=1)
    assert json.loads(capsys.readouterr().out) == expected.to_dict()
    assert es.load("s.json").findings == expected.findings
    assert "<h2>Verdict</h2>" in Path("r.html").read_text(encoding="utf-8")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert pl.read_csv("c.csv").select("name", "degree").rows() == [(0, 16), (33, 17)]
    assert pl.read_csv("t.csv").select("closest_model", "edges").rows() == [("saturation", 78)]
    surrogates = [es.read(f"n-{index:02}.csv").n_edges for index in range(1, 11)]
    assert surrogates == [network.n_edges for network in expected.sample(10)]
    assert fit("--example karate --core c.csv --table t.csv --save s.json") == 0


def test_a_rejection_from_standard_input_is_a_result(monkeypatch, capsys):
    ring = "\n".join(nx.generate_edgelist(nx.watts_strogatz_graph(60, 4, 0), data=False))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(ring.encode())))
    assert fit("- --seed 1") == 0
    out = capsys.readouterr().out
    assert out.startswith("standard input: 60 nodes, 120 edges")
    assert "rejected" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give either"),
        ("net0.csv --example karate", "give either"),
        ("--example judo", "example must be one of"),
        ("missing.csv", "No such file"),
        ("- -", "only once"),
        ("net0.csv net1.csv --models chaos", "unknown model"),
        ("net0.csv net1.csv --format chaos", "--format takes one of"),
        ("net0.csv net1.csv --workers 0", "workers must be"),
        ("net0.csv net1.csv --core c.csv", "applies to one file"),
        ("net0.csv --replicates 5", "from 99"),
        ("net0.csv --seed -1", "seed must be"),
        ("net0.csv --report net0.csv", "is an input"),
        ("net0.csv --save link.json", "is an input"),
        ("n-1.csv --surrogates n.csv --surrogate-count 2", "is an input"),
        ("book.xlsx#Edges --report book.xlsx", "is an input"),
        ("--report net0.csv net1.csv", "net0.csv: it exists"),
        ("--table net0.csv net1.csv", "net0.csv: it exists"),
        ("--core net0.csv net1.csv", "net0.csv: it exists"),
        ("net0.csv --table a.csv --core ./a.csv", "two outputs"),
        ("net0.csv --report nowhere/r.html", "no folder"),
        ("net0.csv --table t.xlsx", "ends in .csv"),
        ("net0.csv --plot p.bmp", "ends in .png"),
        ("net0.csv --surrogates n.csv --surrogate-count 0", "from 1 to"),
        ("n-1.csv --format degrees --core c.csv", "needs a network's edges"),
        ("n-1.csv --format degrees --surrogates s.csv", "too small"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(options, message, tmp_path, monkeypatch, capsys):
    write_networks(tmp_path, 2)
    Path("link.json").symlink_to("net0.csv")
    Path("n-1.csv").write_text("1\n2\n1\n")
    Path("book.xlsx").write_text("sheets")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.delattr("edgesat.api.fit.analyse")
    monkeypatch.setattr("edgesat.api.batch.analyse", lambda *_, **__: pytest.fail("fitted again"))
    assert fit(options) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert message in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_bad_file_fails_its_own_row_and_the_exit_code(tmp_path, cache, capsys):
    write_networks(tmp_path, 2)
    Path("empty.csv").touch()
    assert fit("net0.csv empty.csv net1.csv --table t.csv --report r.html --save s.json") == 2
    out, err = capsys.readouterr()
    assert [line.split()[:2] for line in out.splitlines()[1:4]] == [
        ["net0.csv", "30"],
        ["empty.csv", "failed"],
        ["net1.csv", "31"],
    ]
    assert err.endswith("Error: 1 of the 3 files could not be fitted\n")
    errors = [None, "the file is empty", None]
    assert pl.read_csv("t.csv")["error"].to_list() == errors
    assert [row["error"] for row in json.loads(Path("s.json").read_bytes())["fits"]] == errors
    assert "the file is empty" in Path("r.html").read_text(encoding="utf-8")
    assert not list(cache.rglob("*.json"))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_with_the_seed_it_drew(blow, tmp_path, cache, monkeypatch, capsys):
    paths = write_networks(tmp_path, 4)
    command = ["fit", *map(str, paths), *QUICK_FLAGS, "--json"]
    with started(*command) as process:
        wait_until(lambda: len(list(cache.rglob("[!.]*.json"))) > 1)  # The seed, and a fit.
        process.send_signal(blow)
        assert process.wait(timeout=10) in (130, -signal.SIGKILL)
    pieces = [json.loads(path.read_bytes()) for path in cache.rglob("[!.]*.json")]
    (seed,) = (piece for piece in pieces if isinstance(piece, int))
    uninterrupted = batch.fit_many(paths, **QUICK, rng=seed)

    fitted, analyse = [], batch.analyse
    monkeypatch.setattr(
        "edgesat.api.batch.analyse", lambda *args, **kw: fitted.append(1) or analyse(*args, **kw)
    )
    assert run(command) == 0
    out, err = capsys.readouterr()
    assert "Resuming" in err
    assert json.loads(out) == uninterrupted.to_dict()
    assert len(fitted) == len(paths) - (len(pieces) - 1)


def test_work_outlives_a_failure_to_write_the_outputs(tmp_path, monkeypatch, capsys):
    def full_disk(*_, **__):
        raise es.OutputError("No space left on device")

    write_networks(tmp_path, 2)
    with monkeypatch.context() as patch:
        patch.setattr("edgesat.cli.outputs.write_result", full_disk)
        assert fit("net0.csv net1.csv --table t.csv") == 2
    printed = capsys.readouterr().out
    monkeypatch.setattr("edgesat.api.batch.analyse", lambda *_, **__: pytest.fail("fitted again"))
    assert fit("net0.csv net1.csv --table elsewhere.csv --workers 1") == 0
    assert capsys.readouterr().out == printed
