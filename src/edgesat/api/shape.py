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
from edgesat.measure.hump import Hump, measure_hump
from edgesat.measure.log_bins import tally
from edgesat.network import Degrees, IntArray, Values
from edgesat.report.shape.summaries import hump_summary, superposition_summary, tail_summary
from edgesat.shape.hump import HumpTest, find_hump
from edgesat.shape.superposition import FEWEST_NODES, MOST_NODES, Superposition, find_superposition
from edgesat.shape.tail import FEWEST_REPLICATES, TailFit, find_tail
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

    `data` and `reading` are as for `as_data`, and zeros are left out. The bootstrap has 19 to a
    million `replicates`: by default 999, and fewer for over 10,000 distinct values. `rng`,
    `workers`, `executor` and `progress` are as for `fit`; a `runner` may stand for the last three.

    Examples
    --------
    >>> round(fit_tail([1] * 8 + [2, 2, 2, 3, 5, 9], rng=1).exponent, 3)
    2.088
    >>> fit_tail([4] * 20).summary
    'There is no tail to fit, and no exponent: the degrees vary too little.'
    """
    if replicates is not None:
        replicates = whole_number("replicates", replicates, least=FEWEST_REPLICATES, most=10**6)
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        fit = find_tail(tally(as_data(data, **reading)), seed, runner, replicates=replicates)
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
    inherit from their first nodes does not count. The arguments are those of `fit_tail`.
    """
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        test = find_hump(tally(as_data(data, **reading)), seed, runner)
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
        shares, largest = runs.degree_distribution, float(runs.max_degrees.mean())
        nodes = runs.replicates * runs.n_nodes
    elif isinstance(runs, list | tuple) and runs and not any(map(_is_row, runs)):
        degrees = [_degrees(each) for each in runs]
        nodes, largest = sum(map(len, degrees)), float(np.mean([each.max() for each in degrees]))
        shares = np.bincount(np.concatenate(degrees)) / nodes
    else:
        return _hump_of_one(runs)
    if m is None:
        # Skip the few nodes of a start graph that stay below the newcomers' degree.
        ahead = (shares[k : 2 * k + int(largest / 4)].max() for k in range(1, len(shares)))
        m = next((k for k, most in enumerate(ahead, start=1) if shares[k] > most / 10), 1)
    return measure_hump(shares, m=m, largest=largest, nodes=nodes)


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
    data, rng, workers, executor, progress, runner, **reading
        As for `fit_tail`.
    max_prototypes : int
        At most 6.
    nodes : int, optional
        The size of the prototypes' networks, from 10 to 20,000. By default 1,000; for
        whole numbers the sample's size and half of it are tried as well.
    """
    most = whole_number("max_prototypes", max_prototypes, least=1, most=6)
    if nodes is not None:
        nodes = whole_number("nodes", nodes, least=FEWEST_NODES, most=MOST_NODES)
    seed = resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner, serial_blas():
        sample = tally(as_data(data, **reading))
        fit = find_superposition(sample, seed, runner, most=most, nodes=nodes)
    return replace(fit, summary=superposition_summary(fit))
