"""A model from any function that makes networks."""

import inspect
import math
import numbers
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from edgesat.engine.model import Model
from edgesat.engine.workspace import Growth
from edgesat.errors import ParameterError
from edgesat.io.convert import as_network
from edgesat.mechanisms.prior import Knots, Prior, Unknown
from edgesat.models.family import Columns, Family, Size, always
from edgesat.network import EdgeArray, Network, pair_keys
from edgesat.support.checks import whole_number
from edgesat.support.parallel import Progress
from edgesat.support.text import counted, number

_MOST_PARAMETERS = 20
_GIVEN = ("n_nodes", "n_edges", "rng")


@dataclass(frozen=True, kw_only=True)
class CustomModel(Model):
    """What `custom_model` returns. To grow from it, give it values with `at`."""

    name: str
    generator: Callable[..., object] = field(repr=False)
    priors: Mapping[str, Prior] = field(repr=False, hash=False)
    values: Mapping[str, float] = field(default_factory=dict, hash=False)
    is_ordered, fewest_nodes = False, 2

    def at(self, *, n_edges: int, **values: float) -> "CustomModel":
        """The same model, for `grow` or `ensemble`, with a value for each parameter."""
        if set(values) != set(self.priors):
            own, got = (", ".join(names) or "no more" for names in (self.priors, values))
            raise ParameterError(f"the {self.name} model takes n_edges and {own}, got {got}")
        whole = {name for name, prior in self.priors.items() if hasattr(prior, "pmf")}
        values = {name: round(value) if name in whole else value for name, value in values.items()}
        return replace(self, values={"n_edges": whole_number("n_edges", n_edges, least=1)} | values)

    @property
    def family(self) -> Family:
        return Family(
            name=self.name,
            phrase=f"your own model {self.name}",
            build=self.at,
            unknowns=partial(always, {name: Unknown(law) for name, law in self.priors.items()}),
            settings=_settings,
        )

    @property
    def parameters(self) -> dict[str, int | float]:
        return dict(self.values)

    def expected_edges(self, n: int) -> float:
        if not self.values:
            raise ParameterError(f"give the {self.name} model its values first: .at(n_edges=...)")
        return self.values["n_edges"]

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        edges = self._edges(n, key)
        if not len(edges):
            # A corner of the priors may give no edges, but their middle may not.
            middle = {name: law.ppf(np.array([0.5])).item() for name, law in self.priors.items()}
            if not len(self.at(n_edges=int(self.values["n_edges"]), **middle)._edges(n, key)):
                raise self._fault(n, "returned a network with no edges")
            edges = np.array([[0, 1]], np.int32)
        return Growth(edges=edges, lost_share=0.0)

    def _edges(self, n: int, key: int) -> EdgeArray:
        values: dict[str, Any] = dict(self.values)
        try:
            made = self.generator(n, values.pop("n_edges"), np.random.default_rng(key), **values)
        except Exception as error:
            raise self._fault(n, f"raised {type(error).__name__}: {error}") from error
        if isinstance(made, str | os.PathLike):
            raise self._fault(n, "returned text, which is no network")
        try:
            if (edges := _numbered_edges(made, n)) is not None:
                return edges
            network = as_network(made)
        except Exception as error:
            what = f"returned no network, but a value of type {type(made).__name__}: {error}"
            raise self._fault(n, what) from error
        # An edge list need not name every node, but a graph does.
        is_graph = hasattr(made, "degree") or isinstance(made, Network)
        if not n / 2 * is_graph <= network.n_nodes <= n:
            raise self._fault(n, f"returned {counted(network.n_nodes, 'node')}, and not {n:,}")
        return network.edges

    def _fault(self, n: int, what: str) -> ParameterError:
        values = ", ".join(f"{name}={number(value, 6)}" for name, value in self.values.items())
        return ParameterError(f"the {self.name} model, at n_nodes={n}, {values}, {what}")


def custom_model(
    name: str, generator: Callable[..., object], priors: Mapping[str, object] | None = None
) -> CustomModel:
    """Make a model of your own, which `fit` treats like any other.

    Parameters
    ----------
    name : str
        Letters, digits and underscores. Results stand under it.
    generator : callable
        Called as ``generator(n_nodes, n_edges, rng, **parameters)``, with the data's size and a
        NumPy Generator. It returns anything that `as_network` takes, with at most that many
        nodes, and may be called from several threads at once.
    priors : mapping, optional
        For each parameter, a range ``(low, high)`` or a SciPy distribution.

    Examples
    --------
    >>> import networkx
    >>> def ring(n_nodes, n_edges, rng, beta):
    ...     return networkx.watts_strogatz_graph(n_nodes, 2 * n_edges // n_nodes, beta, seed=rng)
    >>> model = custom_model("ring", ring, priors={"beta": (0, 1)})
    >>> from edgesat import grow
    >>> grow(50, model=model.at(n_edges=100, beta=0.1), rng=1).n_edges
    100
    """
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,40}", name):
        raise ParameterError(f"a model's name is up to 40 letters, digits or _, got {name!r}")
    if not isinstance(priors, Mapping | None) or len(priors or ()) > _MOST_PARAMETERS:
        raise ParameterError(f"priors must map up to {_MOST_PARAMETERS} names to their priors")
    parsed = {key: _as_prior(key, prior) for key, prior in (priors or {}).items()}
    try:
        inspect.signature(generator).bind(*_GIVEN, **parsed)
    except TypeError as error:
        call = ", ".join([*_GIVEN, *(f"{key}=..." for key in parsed)])
        raise ParameterError(f"the {name} model is called with ({call}): {error}") from error
    return CustomModel(name=name, generator=generator, priors=parsed)


def _numbered_edges(made: Any, n: int) -> EdgeArray | None:
    """Pairs of node numbers, or a plain graph on them, need none of a reader's slow guesswork."""
    if hasattr(made, "get_edgelist") and made.vcount() == n and not made.es.attributes():
        made = made.get_edgelist()
    elif hasattr(made, "number_of_nodes") and set(made) == set(range(n)):
        made = made if any(data for *_, data in made.edges(data=True)) else list(made.edges())
    if not isinstance(made, list | tuple | np.ndarray):
        return None
    pairs = np.asarray(made) if len(made) else np.empty((0, 2), np.int32)
    are_pairs = pairs.dtype.kind in "iu" and pairs.shape[1:] == (2,)
    if not (are_pairs and np.all((pairs >= 0) & (pairs < n))):
        return None
    keys = np.unique(pair_keys(pairs[pairs[:, 0] != pairs[:, 1]].astype(np.int32)))
    return np.column_stack(np.divmod(keys, 1 << 32)).astype(np.int32)


def _as_prior(name: str, prior: Any) -> Prior:
    try:
        if hasattr(prior, "icdf"):  # SciPy's newer distributions all have a `pmf`.
            discrete = {"pmf": prior.pmf} if prior.pmf(prior.median()) > 0 else {}
            prior = SimpleNamespace(ppf=prior.icdf, **discrete)
        if hasattr(prior, "ppf") and np.isfinite(prior.ppf(np.array([1e-6, 1 - 1e-6]))).all():
            return cast(Prior, prior)
        low, high = prior if isinstance(prior, tuple | list) else ()
        if isinstance(low, numbers.Real) and -math.inf < float(low) < high < math.inf:
            return Knots(float(low), high)
    except (TypeError, ValueError):
        pass
    raise ParameterError(
        f"the prior of {name} must be a finite range (low, high) or a SciPy distribution "
        f"with its arguments, got {prior!r}"
    )


def _settings(values: Columns, size: Size) -> Columns:
    count = len(next(iter(values.values()), [0]))
    return {"n_edges": np.full(count, size.edges), **values}
