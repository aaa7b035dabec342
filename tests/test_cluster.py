"""Against a real scheduler and workers, each a process of its own on this machine."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import distributed
import matplotlib
import pytest

import edgesat as es
from edgesat.api.batch import fit_many
from edgesat.cli.main import run
from edgesat.cluster import ClusterError, connect
from edgesat.paper.sweep import sweep
from tests.commands import PATIENCE, QUICK, QUICK_FLAGS, started, wait_until, write_networks

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def dask(*arguments, folder):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    return started(*arguments, *LOOPBACK, module="dask", cwd=folder, env=env, **quiet)


@contextmanager
def scheduler(folder):
    record = folder / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", record, folder=folder) as process:
        wait_until(lambda: record.exists() and record.read_text().rstrip().endswith("}"))
        yield json.loads(record.read_text())["address"], process


def worker(address, folder):
    return dask("worker", address, "--nthreads", 1, "--no-nanny", folder=folder)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with scheduler(folder) as (address, _), worker(address, folder):
        yield address


@pytest.fixture
def client(address):
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=PATIENCE)
        yield client


@pytest.fixture(autouse=True)
def _away_from_the_workers(tmp_path, monkeypatch):
    """Relative names then mean nothing to a worker, as if it had another disk."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_plain_dask_executor_gives_the_local_ensemble_and_sweep(client):
    before, executor = tasks_done(client), client.get_executor()
    options = {"p": 0.2, "m": 2, "replicates": 300, "rng": 1}
    remote, local = es.ensemble(80, **options, executor=executor), es.ensemble(80, **options)
    assert (remote.histograms != local.histograms).nnz == 0
    assert len(set(remote.edge_counts)) > 20
    options["p"] = [0.1, 0.5]
    assert sweep(80, **options, executor=executor).table().equals(sweep(80, **options).table())
    assert tasks_done(client) >= before + 3


@pytest.mark.parametrize("files", [1, 2, 8])
def test_the_command_prints_the_same_on_a_cluster(files, address, client, tmp_path, capsys):
    names = [path.name for path in write_networks(tmp_path, files)]
    command = ["fit", *names, *QUICK_FLAGS, "--seed", "1", "--json"]
    before = tasks_done(client)
    assert run([*command, "--scheduler", address]) == 0
    remote = capsys.readouterr().out
    assert tasks_done(client) >= before + files
    assert run(command) == 0
    assert capsys.readouterr().out == remote


def test_a_worker_killed_in_mid_task_changes_nothing(address, client, tmp_path):
    networks = [es.grow(30, p=0.4, m=2, rng=seed) for seed in range(8)]
    steady, lost = set(client.nthreads()), []

    def kill_when_busy(label, done, total):
        busy = [tasks for name, tasks in client.processing().items() if name not in steady]
        if not lost and any(busy):
            doomed.kill()
            lost.extend(busy)

    with worker(address, tmp_path) as doomed, connect(address) as executor:
        client.wait_for_workers(2, timeout=PATIENCE)
        remote = fit_many(networks, **QUICK, rng=2, executor=executor, progress=kill_when_busy)
    assert lost
    assert remote.to_dict() == fit_many(networks, **QUICK, rng=2).to_dict()


def test_a_worker_with_another_version_is_refused(address, monkeypatch):
    monkeypatch.setattr("edgesat.cluster.__version__", "0.0.1")
    with pytest.raises(ClusterError, match="a worker has edgesat"), connect(address) as executor:
        es.ensemble(20, p=0.5, m=2, replicates=2, executor=executor)


def test_a_worker_without_edgesat_is_refused(address, client, tmp_path):
    # `python -m` looks in the worker's own folder first.
    (tmp_path / "edgesat.py").write_text("raise ModuleNotFoundError")
    wait_until(lambda: len(client.nthreads()) == 1)
    with worker(address, tmp_path):
        client.wait_for_workers(2, timeout=PATIENCE)
        with pytest.raises(ClusterError, match="a worker lacks edgesat"), connect(address):
            pass
    wait_until(lambda: len(client.nthreads()) == 1)


def test_a_scheduler_that_ends_in_mid_run_is_one_clear_error(tmp_path):
    with scheduler(tmp_path) as (address, ending):
        command = ["fit", "--example", "florentine", *QUICK_FLAGS, "--scheduler", address]
        with started(*command) as process:
            next(line for line in process.stderr if "no workers yet" in line)
            with distributed.Client(address, set_as_default=False) as client:
                count = client.run_on_scheduler
                wait_until(lambda: count(lambda dask_scheduler: len(dask_scheduler.tasks)))
            ending.kill()
            assert process.wait(timeout=PATIENCE) == 2
            assert process.stderr.read() == f"Error: lost the Dask scheduler at {address}\n"


def test_an_unreachable_scheduler():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ClusterError, match="cannot reach"), connect(address, timeout=0.5):
            pass


@pytest.mark.parametrize("address", ["", "127.0.0.1", "smoke://127.0.0.1:1", "127.0.0.1:port"])
def test_a_malformed_address(address, capsys):
    assert run(["fit", "--example", "karate", "--scheduler", address]) == 2
    assert "address looks like" in capsys.readouterr().err


def test_a_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run(["fit", "--example", "karate", "--scheduler", "tcp://127.0.0.1:1"]) == 2
    assert "edgesat[cluster]" in capsys.readouterr().err
