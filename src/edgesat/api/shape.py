"""The public verbs on the shape of a distribution: its tail, its hump and its parts."""

import numbers
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

import numpy as np

from edgesat.engine.ensemble import Ensemble
from edgesat.errors import InputError
from edgesat.io.convert import as_data
from edgesat.io.options import ReadOptions
from edgesat.measure.hump import Hump
from edgesat.network import Degrees, IntArray, Values
from edgesat.report.shape.summaries import hump_summary, superposition_summary, tail_summary
from edgesat.shape.hump import HumpTest, find_hump, hump_of_mean
from edgesat.shape.superposition import (
    FEWEST_NODES,
    MOST_NODES,
    MOST_PROTOTYPES,
    Superposition,
    find_superposition,
)
from edgesat.shape.tail import FEWEST_REPLICATES, MOST_REPLICATES, TailFit, find_tail
from edgesat.support.checks import whole_number
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed


def fit_tail(
    data: object,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
    **reading: Unpack[ReadOptions],
) -> TailFit:
    """Fit and test a power-law tail, as Clauset, Shalizi and Newman (2009) do.

    Parameters
    ----------
    data, **reading
        As for `as_data`. Zeros are left out.
    replicates : int, optional
        For the bootstrap, from 19 to a million. By default 999, and fewer for over 10,000
        distinct values.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three.

    Examples
    --------
    >>> round(fit_tail([1] * 8 + [2, 2, 2, 3, 5, 9], rng=1).exponent, 3)
    2.088
    >>> fit_tail([4] * 20).summary
    'There is no tail to fit, and no exponent: the degrees take only 1 distinct value.'
    """
    if replicates is not None:
        replicates = whole_number(
            "replicates", replicates, least=FEWEST_REPLICATES, most=MOST_REPLICATES
        )
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        fit = find_tail(as_data(data, **reading), replicates=replicates, seed=seed, runner=runner)
    return replace(fit, summary=tail_summary(fit))


def assess_hump(
    data: object,
    *,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
    **reading: Unpack[ReadOptions],
) -> HumpTest:
    """Test one network or sample for a hump that ends a power law, and measure it.

    A hump is a range that holds more than a power law fitted below it predicts, and after
    which the distribution falls away. For degrees, the hump that Barabási–Albert networks
    inherit from their first nodes does not count.

    Parameters
    ----------
    data, **reading
        As for `as_data`. Zeros are left out.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three.
    """
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        test = find_hump(as_data(data, **reading), seed=seed, runner=runner)
    return replace(test, summary=hump_summary(test))


def ensemble_hump(runs: object, *, m: int | None = None) -> Hump:
    """Measure the hump of the mean degree distribution of networks, as `measure_hump` does.

    Parameters
    ----------
    runs
        An `Ensemble`, or a list of graphs, paths or lists of degrees. One network is too noisy
        for this measure, and gets the estimates of `assess_hump` instead.
    m : int, optional
        The degree at which the distribution sets in. By default it is read off the data.
    """
    if isinstance(runs, Ensemble):
        nodes = runs.replicates * runs.n_nodes
        return hump_of_mean(runs.degree_distribution, runs.max_degrees, nodes, m)
    if not isinstance(runs, list | tuple) or not runs or any(map(_is_row, runs)):
        return _hump_of_one(runs)
    degrees = [_degrees(each) for each in runs]
    counts = np.bincount(np.concatenate(degrees))
    largest = np.array([each.max() for each in degrees])
    return hump_of_mean(counts / counts.sum(), largest, int(counts.sum()), m)


def _hump_of_one(network: object) -> Hump:
    test = assess_hump(Degrees(degrees=_degrees(network)), rng=0)
    if test.exponent is None or test.window is None:
        return Hump()
    return Hump(
        exponent=test.exponent.estimate,
        prefactor=test.prefactor,
        window=(round(test.window[0]), round(test.window[1])),
        humpiness=test.humpiness.estimate if test.humpiness else 0.0,
        position=round(test.position.estimate) if test.position else None,
        domain=test.domain,
    )


def _is_row(item: object) -> bool:
    """Whether an item is one degree or one edge, and so no network of its own."""
    if isinstance(item, list | tuple | np.ndarray):
        return len(item) <= 3 and np.ndim(item[:1]) == 1
    return isinstance(item, numbers.Number)


def _degrees(network: object) -> IntArray:
    data = as_data(network)
    if isinstance(data, Values):
        raise InputError("ensemble_hump needs networks or degrees; for values, use assess_hump")
    return data.degrees


def fit_superposition(
    data: object,
    *,
    max_prototypes: int = 3,
    nodes: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
    **reading: Unpack[ReadOptions],
) -> Superposition:
    """Fit a weighted sum of (p, m) prototypes, choosing how many by BIC, and test the fit.

    Degrees and counts are compared with the prototypes' degrees as they are. Continuous
    values, and counts too large to be degrees, are compared with k / k_max.

    Parameters
    ----------
    data, **reading
        As for `as_data`. Zeros are left out.
    max_prototypes : int
        At most 6.
    nodes : int, optional
        The size of the prototypes' networks, from 10 to 20,000. By default 1,000; for
        whole numbers the sample's size and half of it are tried as well.
    rng, workers, executor, progress
        As for `fit`. A `runner` may stand for the last three.
    """
    most = whole_number("max_prototypes", max_prototypes, least=1, most=MOST_PROTOTYPES)
    if nodes is not None:
        nodes = whole_number("nodes", nodes, least=FEWEST_NODES, most=MOST_NODES)
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        sample = as_data(data, **reading)
        fit = find_superposition(sample, most=most, nodes=nodes, seed=seed, runner=runner)
    return replace(fit, summary=superposition_summary(fit))
