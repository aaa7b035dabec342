"""Fit networks whose truth is known, with the default settings, on every core."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import edgesat as es
from edgesat.models.catalogue import choose_families
from edgesat.snapshot.snapshot import fit_snapshot
from edgesat.snapshot.target import Target
from edgesat.support.parallel import available_cores

WORKERS = int(os.environ.get("EDGESAT_STUDY_WORKERS", available_cores()))


def snapshot(data, seed, models=None):
    """What `es.fit` finds from the snapshot, without the evidence that it sets beside that."""
    target = Target.of(es.as_data(data), None, seed, es.Runner(workers=1))
    return fit_snapshot(choose_families(models), target)


def in_parallel(function, jobs):
    """Apply an importable function to each tuple of arguments."""
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(WORKERS, mp_context=context) as pool:
        return list(pool.map(function, *zip(*jobs, strict=True)))


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def covers(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


def share(what, outcomes):
    print(f"{what}: {np.mean(outcomes):.1%}, {np.sum(outcomes)} of {len(outcomes)}", flush=True)
    return np.mean(outcomes)
