import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import polars as pl
import pytest

from edgesat.api.fit import fit
from edgesat.cli.main import run
from edgesat.engine.grow import grow
from edgesat.models.random_graph import RandomGraph
from edgesat.paper.sweep import load_sweep, sweep

SMALL = ["sweep", "--p", "1 / 12, 0.5", "--m", "1-2,4", "-n", "200", "--replicates", "20"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache" / "edgesat"


def small(seed):
    return sweep(200, p=["1/12", 0.5], m=[1, 2, 4], replicates=20, rng=seed)


def test_writes_the_table_and_the_maps(tmp_path, cache):
    assert run([*SMALL, "--seed", "1", "-o", "maps"]) == 0
    assert load_sweep("maps/sweep.json") == small(1)
    assert pl.read_csv("maps/sweep.csv").equals(small(1).table())
    assert (tmp_path / "maps/phase_diagram.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "maps/phase_diagram.pdf").read_bytes().startswith(b"%PDF")
    assert not any(cache.iterdir())


def test_redraws_a_stored_sweep_and_says_why_a_fit_is_not_marked(capsys):
    small(1).save("stored.json")
    random = grow(200, model=RandomGraph(edges=1500), rng=1)
    fit(random, models=["saturation"], rng=1).save("fit.json")
    assert run(["sweep", "--from", "stored.json", "--mark", "fit.json", "-o", "maps"]) == 0
    assert "fit.json is not marked: the saturation model is rejected" in capsys.readouterr().err
    assert load_sweep("maps/sweep.json") == small(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--m", "5-2"], "--m takes"),
        (["--m", "2.5"], "--m takes"),
        (["--p", "0,5"], "p must"),
        (["--mark", "absent.json"], "absent.json"),
        (["--from", "sweep.json", "--seed", "1"], "--from takes no"),
    ],
)
def test_bad_options_give_one_error(capsys, arguments, cause):
    assert run(["sweep", "-o", "maps", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_only_the_same_sweep_is_replaced_without_force(tmp_path, capsys, cache):
    tiny = ["sweep", "--p", "1/2", "--m", "1", "-n", "50", "--replicates", "5", "-o", "maps"]
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/sweep.csv").write_text("p,m,exponent,humpiness\nmine\n")
    assert run([*tiny, "--seed", "1"]) == 2
    assert "mine" in (tmp_path / "maps/sweep.csv").read_text()
    assert run([*tiny, "--seed", "1", "--force"]) == run([*tiny, "--seed", "1"]) == 0
    first = load_sweep("maps/sweep.json")
    for other in ([], ["--seed", "2"], ["--seed", "1", "--m", "2"], ["--seed", "1", "-n", "60"]):
        assert run([*tiny, *other]) == 2
        assert "--force" in capsys.readouterr().err
    assert load_sweep("maps/sweep.json") == first
    assert not any(cache.iterdir())


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_resumes_by_default_and_without_a_seed(cache, capsys, blow):
    arguments = ["sweep", "--p", "1/24", "--m", "1-8", "--replicates", "200", "--workers", "1"]
    arguments += ["-o", "maps"]
    with subprocess.Popen([sys.executable, "-m", "edgesat", *arguments]) as process:
        while len(list(cache.glob("*/[!.]*.json"))) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(blow)
    assert process.returncode in (130, -signal.SIGKILL)
    seed = min((piece.read_text() for piece in cache.glob("*/[!.]*.json")), key=len)

    assert run(arguments) == 0
    assert "Resuming" in capsys.readouterr().err
    whole = sweep(p="1/24", m=range(1, 9), replicates=200, rng=int(seed))
    assert load_sweep("maps/sweep.json") == whole


def test_an_unfinished_sweep_lends_its_seed_to_no_other_folder(monkeypatch):
    tiny = ["sweep", "--p", "1/2", "--m", "1", "-n", "50", "--replicates", "5", "-o"]
    monkeypatch.setattr("edgesat.paper.phase_diagram.draw_phase_diagrams", lambda *_, **__: b"")
    with monkeypatch.context() as patch:
        patch.setattr("edgesat.cli.sweep.write_result", Mock(side_effect=OSError("disk full")))
        assert run([*tiny, "one"]) == 2
    seed = load_sweep("one/sweep.json").seed
    assert run([*tiny, "two"]) == run([*tiny, "one"]) == 0
    assert load_sweep("two/sweep.json").seed != load_sweep("one/sweep.json").seed == seed


def test_dask_gives_the_local_result():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        assert run([*SMALL, "--seed", "1", "--scheduler", address, "-o", "maps"]) == 0
    assert load_sweep("maps/sweep.json") == small(1)
