"""Grow one network."""

import numpy as np

from edgesat.engine.model import Model
from edgesat.models.catalogue import choose_model
from edgesat.network import Network, Origin
from edgesat.support.parallel import Progress
from edgesat.support.progress import ProgressLike, running
from edgesat.support.seeds import RNGLike, derive_seed, resolve_seed


def grow(
    n: int,
    *,
    p: float | str | None = None,
    m: int | None = None,
    start: object = None,
    model: Model | None = None,
    rng: RNGLike = None,
    progress: ProgressLike = None,
) -> Network:
    """Grow a network by preferential attachment with edge saturation, or by another model.

    Time is in proportion to the steps, about n / p, and memory to the edges.

    Parameters
    ----------
    n : int
        The final number of nodes. Growth stops as the last one joins.
    p : float or str
        The chance that a step adds a newcomer, in (0, 1]; may be written ``"1/24"``.
    m : int
        The edges that each newcomer brings.
    start : graph, optional
        Any connected graph; its nodes come first. By default complete, on m + 1 nodes.
    model : Model, optional
        Instead of `p` and `m`.
    rng : int, SeedSequence or Generator, optional
        By default a seed is drawn. It is recorded as ``origin.seed``.
    progress : bool or callable, optional
        True shows a bar. A function is called as ``progress(label, done, total)``.

    Returns
    -------
    Network
        Nodes are numbered by arrival, and edges are in order of creation.

    Raises
    ------
    ParameterError
        For a parameter out of range, a disconnected start, or a network too large for memory.

    Examples
    --------
    >>> grow(100, p=1, m=2, rng=1).n_edges
    197
    """
    model = choose_model(p, m, start, model)
    n, seed = model.check_size(n), resolve_seed(rng)
    with running(progress=progress) as runner:
        key = derive_seed(seed, "grow")
        return grow_from_key(model, n, key, seed=seed, progress=runner.progress)


def grow_from_key(
    model: Model, n: int, key: int, *, seed: int | None = None, progress: Progress | None = None
) -> Network:
    """Grow the network that a 64-bit key stands for, without checking its size."""
    edges, start = model.simulate(n, key, progress).edges, getattr(model, "start", None)
    # A given start's edges share time 0, so that no fit of the history reads them as growth.
    times = start and np.maximum(np.arange(1.0, len(edges) + 1) - start.n_edges, 0)
    origin = Origin(source="grown network", reading=f"grown by {model.label}", seed=seed)
    ordered = model.is_ordered
    return Network.trusted(n_nodes=n, edges=edges, times=times, ordered=ordered, origin=origin)


def surrogate(model: Model, n: int, seed: int, index: int) -> Network:
    """One of the numbered networks that a fit with this seed grows from its model."""
    return grow(n, model=model, rng=derive_seed(seed, "surrogate", index))
