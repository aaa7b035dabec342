"""`fit`."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, Unpack

from edgesat.api.analysis import analyse
from edgesat.api.attributes import name_attributes
from edgesat.api.result import FitResult
from edgesat.io.convert import as_data
from edgesat.io.options import ReadOptions
from edgesat.mechanisms.chosen import Names
from edgesat.models.catalogue import ModelsLike, choose_families
from edgesat.snapshot.target import FEWEST_REPLICATES
from edgesat.support.checks import whole_number
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, resolve_seed

MOST_REPLICATES = 1_000_000


def fit(
    data: object,
    *,
    models: ModelsLike = None,
    attributes: Names = None,
    position: Names = None,
    born: str | None = None,
    without: Iterable[str] | str | None = None,
    all_events: bool = False,
    replicates: int | None = None,
    rng: RNGLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    **reading: Unpack[ReadOptions],
) -> FitResult:
    """Say which growth mechanisms could have made a network, and where the fit fails.

    Parameters
    ----------
    data
        What `read` returns, a path, a NetworkX or igraph graph, a sparse matrix, an edge
        table, or a 1-D array of degrees. `Values` are fitted by a superposition instead.
    models : list, optional
        Any of ``random``, ``barabasi_albert``, ``saturation``, ``word_web``, ``attachment``,
        ``extended`` and ``composed``, which names the mechanisms. All by default. What
        `custom_model` returns is fitted too, and any other `Model` is tested as it stands.
    attributes : list of str, optional
        Attributes of the nodes, for each of which to weigh homophily and sociality. A name may end
        in ``:number`` or ``:categories``, to say how it is to be read.
    position : list of str, optional
        Up to three attributes that are coordinates, or ``lat`` and ``lon`` in degrees.
    born : str, optional
        The attribute that says when each node arrived. If links run from later nodes to earlier
        ones, as citations do, this makes a history. If not, it is weighed as a number.
    without : list of str, optional
        Mechanisms to leave out, with the models that have them. The test then says whether the
        rest suffice, and surrogates are a null model that lacks them.
    all_events : bool, optional
        For timed data, score the repeats of a pair too, and not only its first event.
    replicates : int, optional
        The networks simulated for each model's test, at least 99. By default up to 999:
        fewer where the answer is clear, or the network is large.
    rng : int, SeedSequence or Generator, optional
        By default a seed is drawn. It is recorded in the result's provenance.
    workers, executor, progress
        As in `Runner`; ``progress=True`` shows a bar. They never change the result.
    **reading
        The keywords of `read`, such as ``time=``.

    Raises
    ------
    InputError
        If `data` cannot be read as one of the kinds above.
    ParameterError
        For an unknown model, too few replicates, or a generator of yours that fails.

    Examples
    --------
    >>> import networkx
    >>> result = fit(networkx.barabasi_albert_graph(80, 2, seed=1), models=["saturation"], rng=1)
    >>> result.best_model, result.models["saturation"].parameters["m"].estimate
    ('saturation', 2)
    """
    families, seed = choose_families(models), resolve_seed(rng)
    replicates, found = check_replicates(replicates), as_data(data, **reading)
    asked: dict[str, Any] = {"without": without, "all_events": all_events}
    asked["named"] = name_attributes(attributes, position, born)
    with running(workers, executor, progress) as runner:
        findings = analyse(found, families, replicates, seed, runner, **asked)
    return FitResult(findings, tuple(families), found if findings.attributes else None)


def check_replicates(replicates: int | None) -> int | None:
    """Return the number of networks to simulate for each test, if one is asked for."""
    if replicates is None:
        return None
    return whole_number("replicates", replicates, least=FEWEST_REPLICATES, most=MOST_REPLICATES)
