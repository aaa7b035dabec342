"""The public verbs that count, measure, shuffle and compare one network."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from edgesat.engine import rewire as swaps
from edgesat.engine.model import Model
from edgesat.errors import ParameterError
from edgesat.io.convert import as_data, as_network
from edgesat.io.options import ReadOptions
from edgesat.measure import description, saturation
from edgesat.network import FloatArray, Network
from edgesat.report.wording import structure_summary
from edgesat.snapshot.structure import FEWEST_REPLICATES, StructureCheck, check_structure
from edgesat.support.checks import whole_number
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed


def describe(data: object, **reading: Unpack[ReadOptions]) -> description.Description:
    """Count the nodes, edges and components of `data`, and say how it was read.

    `data` is anything that `as_data` takes, with the same options for `reading`.

    Examples
    --------
    >>> describe([("a", "b"), ("c", "d")]).components
    2
    """
    return description.describe(as_data(data, **reading))


def rewire(network: object, *, rng: RNGLike = None, **reading: Unpack[ReadOptions]) -> Network:
    """Shuffle who is linked to whom, keeping every node's degree.

    Swaps the ends of two edges, in ten trials per edge, which tends to the uniform law over
    simple graphs with these degrees. `network` is anything that `as_network` takes.

    Examples
    --------
    >>> rewire([("a", "b"), ("b", "c"), ("c", "d")], rng=1).degrees
    array([1, 2, 2, 1])
    """
    return swaps.rewire(as_network(network, **reading), rng=rng)


def node_saturation(graph: object, **reading: Unpack[ReadOptions]) -> FloatArray:
    """Return each node's saturation F_i, the paper's Eq. 2.

    It is the chance that a partner drawn in proportion to degree is node i itself, or is
    already linked to it. `graph` is anything that `as_network` takes.
    """
    return saturation.node_saturation(as_network(graph, **reading))


def saturation_by_degree(
    graph: object, **reading: Unpack[ReadOptions]
) -> saturation.SaturationCurve:
    """Return F(k), the mean of `node_saturation` at each degree above 0: the paper's Eq. 1."""
    return saturation.saturation_by_degree(as_network(graph, **reading))


def compare_structure(
    graph: object,
    model: Model | None,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
) -> StructureCheck:
    """Compare a network's structure with a model's, and with its own degrees rewired.

    Parameters
    ----------
    graph : object
        Any network that `fit` takes.
    model : Model or None
        Grown to the number of linked nodes. With None, only rewiring is compared.
    replicates : int, optional
        At least 39. By default 199 for small networks, falling to 39 for large ones.
    rng, workers, executor, progress
        As in `fit`. A `runner` may hold the last three.
    """
    if not isinstance(model, Model | None):
        raise ParameterError(f"model must be one such as Saturation(p=0.5, m=2), got {model!r}")
    if replicates is not None:
        replicates = whole_number("replicates", replicates, least=FEWEST_REPLICATES)
    network, seed = as_network(graph), resolve_seed(rng)
    with running(workers, executor, progress, runner) as runner:
        check = check_structure(network, model, replicates, seed, runner)
    return replace(check, summary=structure_summary(check, network.n_edges))
