"""Planted networks, fitted with the default settings."""

import numpy as np

import edgesat as es
from edgesat.api.analysis import fit_models
from edgesat.api.fit import REPLICATES
from edgesat.fitting.families import choose_families


def fit_degrees(network, seed, models=None):
    """What `es.fit` gives under `models`, without the checks that it adds to them."""
    return fit_models(
        es.as_data(network).degrees,
        choose_families(models),
        replicates=REPLICATES,
        seed=seed,
        runner=es.Runner(workers=1),
    )


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def covers(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


def share(what, outcomes):
    print(f"{what}: {np.mean(outcomes):.1%} of {len(outcomes)}")
    return np.mean(outcomes)
