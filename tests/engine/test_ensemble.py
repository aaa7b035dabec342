import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from operator import attrgetter

import numpy as np
import pytest

import edgesat as es
from edgesat.engine.ensemble import measure_replicates


def same(one, other):
    return np.array_equal(one.histograms.toarray(), other.histograms.toarray())


@pytest.mark.parametrize("model", [es.Saturation(p=0.05, m=2), es.Extended(p=0.2, m=2.5, a=0.8)])
def test_one_seed_gives_one_result_on_any_workers_and_in_any_process(model):
    def run(**where):
        return es.ensemble(300, model=model, replicates=400, rng=5, **where)

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
        assert same(run(workers=1), run(executor=elsewhere))
    assert same(run(workers=1), run(workers=3))


def test_a_drawn_seed_repeats_the_ensemble():
    runs = es.ensemble(50, p=0.2, m=2, replicates=20)
    assert same(runs, es.ensemble(50, p=0.2, m=2, replicates=20, rng=runs.seed))


def test_summaries_equal_those_of_the_networks_themselves():
    model, n = es.Saturation(p=0.1, m=2), 60
    runs = es.ensemble(n, model=model, replicates=50, rng=2)
    degrees = np.array(
        measure_replicates(
            model, n, attrgetter("degrees"), replicates=50, seed=2, runner=es.Runner()
        )
    )
    survival = (degrees[:, :, None] > np.arange(degrees.max() + 1)).mean(axis=1)
    assert np.array_equal(runs.edge_counts, degrees.sum(axis=1) // 2)
    assert np.array_equal(runs.max_degrees, degrees.max(axis=1))
    assert np.allclose(runs.degree_distribution, np.bincount(degrees.ravel()) / degrees.size)
    assert np.allclose(runs.mean_survival, survival.mean(axis=0))
    assert np.allclose(runs.survival([0.05, 0.95]), np.quantile(survival, [0.05, 0.95], axis=0))


def test_progress_counts_networks_and_an_interrupt_stops_the_run():
    heard = []

    def interrupt(label, done, total):
        heard.append((done, total))
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        es.ensemble(1000, p=0.01, m=2, replicates=200_000, workers=2, progress=interrupt)
    assert [total for _, total in heard] == [200_000, 200_000]


@pytest.mark.parametrize("arguments", [{"replicates": 0}, {"replicates": 10**13}, {"workers": 0}])
def test_bad_effort_is_refused(arguments):
    with pytest.raises(es.ParameterError, match=next(iter(arguments))):
        es.ensemble(10, p=0.5, m=2, **arguments)
