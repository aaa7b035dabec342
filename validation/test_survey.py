"""A survey of 200 networks in one command: on a Dask cluster, killed half way, and resumed."""

import json
import subprocess
import time

import pytest

import edgesat as es
from edgesat.support.parallel import available_cores
from tests.commands import started
from tests.test_cluster import dask, scheduler
from validation.generators import OTHERS
from validation.planted import in_parallel, share

NETWORKS, NODES, SEED = 200, 50, 1


def fit_here(path):
    return json.loads(es.fit(path, rng=SEED, workers=1).to_json())


@pytest.fixture
def address(tmp_path):
    workers = "--nworkers", available_cores(), "--nthreads", 1
    with (
        scheduler(tmp_path) as (address, _),
        dask("worker", address, *workers, folder=tmp_path) as nanny,
    ):
        yield address
        nanny.terminate()
        nanny.wait()


def test_a_killed_survey_resumes_with_the_results_of_single_fits(address, tmp_path):
    kinds = [list(OTHERS.values())[at % len(OTHERS)] for at in range(NETWORKS)]
    paths = [tmp_path / f"net{at:03}.graphml" for at in range(NETWORKS)]
    for at, (kind, path) in enumerate(zip(kinds, paths, strict=True)):
        es.write(es.as_network(kind.make(NODES, 1000 + at)), path)
    pieces, saved = tmp_path / "pieces", tmp_path / "survey.json"
    options = "--seed", SEED, "--scheduler", address, "--checkpoint", pieces, "--save", saved
    began = time.monotonic()

    with started("fit", *paths, *options, stdout=subprocess.DEVNULL, stderr=None) as process:
        while len(list(pieces.glob("*.json"))) < NETWORKS // 2:
            assert process.poll() is None
            time.sleep(0.2)
        process.kill()
    kept = {
        path: path.stat().st_mtime_ns for path in pieces.glob("*.json") if path.stat().st_size > 99
    }
    assert not saved.exists()
    with started("fit", *paths, *options, stdout=subprocess.DEVNULL, stderr=None) as process:
        assert process.wait() == 0
    print(f"{NETWORKS} networks in {time.monotonic() - began:.0f} s, {len(kept)} before the kill")
    assert kept == {path: path.stat().st_mtime_ns for path in kept}

    fits = json.loads(saved.read_text())["fits"]
    again = in_parallel(fit_here, [(path,) for path in paths[::17]])
    assert [{key: fit[key] for key in again[0]} for fit in fits[::17]] == again

    false = [
        any(
            each["needed"] == ("no" if name in kind.present else "yes")
            for name, each in fit["mechanisms"].items()
        )
        for kind, fit in zip(kinds, fits, strict=True)
    ]
    assert share("runs with a false yes or no", false) <= 0.05
