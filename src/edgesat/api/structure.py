"""`compare_structure`."""

from concurrent.futures import Executor
from dataclasses import replace

from edgesat.engine.model import Model
from edgesat.errors import ParameterError
from edgesat.io.convert import as_network
from edgesat.report.wording import structure_summary
from edgesat.snapshot.structure import FEWEST_REPLICATES, StructureCheck, check_structure
from edgesat.support.checks import whole_number
from edgesat.support.parallel import Runner
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed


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
