"""What every growth model offers to ensembles, fits and reports."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from edgesat.engine.workspace import Growth, LinkStore, choose_link_store, workspace_bytes
from edgesat.errors import ParameterError
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.checks import real_number, whole_number
from edgesat.support.jit import Array, kernel
from edgesat.support.memory import require_memory
from edgesat.support.parallel import Progress, stop_if_abandoned

MAX_NODES = 2**31 - 1

Keys = NDArray[np.uint64]
"""A 64-bit random key for each network."""


def parameter(
    meaning: str,
    default: Any = dataclasses.MISSING,
    *,
    least: float = 0,
    most: float = math.inf,
    whole: bool = False,
    check: Callable[[object], float] | None = None,
) -> Any:
    """Declare a model's number, with its meaning and its range, or a `check` of its own."""

    def checked(name: str, value: object) -> float:
        if check is not None:
            return check(value)
        if whole:
            value = int(value) if isinstance(value, bool) and most == 1 else value
            whole_number(name, value, least=int(least))
        number = real_number(name, value, least=least, most=most)
        return int(number) if whole else number

    return dataclasses.field(default=default, metadata={"meaning": meaning, "check": checked})


@cache
def _declared(kind: "type[Model]") -> "list[dataclasses.Field[Any]]":
    return [field for field in dataclasses.fields(kind) if field.metadata]


def meanings(kind: "type[Model]") -> dict[str, str]:
    """A phrase for each of a model's parameters."""
    return {field.name: field.metadata["meaning"] for field in _declared(kind)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Batch:
    """Many networks' edge ends in one array, cut at `bounds`, and what their growth did."""

    ends: NDArray[np.int32]
    bounds: IntArray
    effects: dict[str, FloatArray]

    @classmethod
    def of(cls, growths: Iterable[Growth]) -> Self:
        edges, lost = zip(*((growth.edges, growth.lost_share) for growth in growths), strict=True)
        bounds = 2 * np.cumsum([0, *map(len, edges)])
        return cls(
            ends=np.concatenate(edges).ravel(),
            bounds=bounds,
            effects={"lost_share": np.array(lost)},
        )

    def cut_to(self, edges: int) -> Self:
        """Each network as it was when it had at most so many edges."""
        lengths = np.diff(self.bounds)
        if lengths.max() <= 2 * edges:
            return self
        kept = [each[: 2 * edges] for each in np.split(self.ends, self.bounds[1:-1])]
        bounds = np.cumsum([0, *map(len, kept)])
        return dataclasses.replace(self, ends=np.concatenate(kept), bounds=bounds)


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A rule that makes networks: a small frozen value that can simulate itself."""

    def __post_init__(self) -> None:
        for field in _declared(type(self)):
            if (value := getattr(self, field.name)) is not None or field.default is not None:
                object.__setattr__(self, field.name, field.metadata["check"](field.name, value))

    @property
    def is_ordered(self) -> bool:
        """Whether edges come in an order of growth."""
        return True

    @property
    def parameters(self) -> dict[str, int | float]:
        """The model's numbers, by name."""
        names = (field.name for field in dataclasses.fields(self) if field.init)
        values = {name: getattr(self, name) for name in names}
        return {name: value for name, value in values.items() if isinstance(value, int | float)}

    @property
    def label(self) -> str:
        """The model as it would be typed, without the values that are at their default."""
        defaults = {field.name: field.default for field in dataclasses.fields(self)}
        given = (
            f"{name}={value:g}"
            for name, value in self.parameters.items()
            if value != defaults.get(name)
        )
        return f"{getattr(self, 'name', type(self).__name__)}({', '.join(given)})"

    @property
    @abstractmethod
    def fewest_nodes(self) -> int:
        """The smallest network that the model can make."""

    @abstractmethod
    def expected_edges(self, n: int) -> float:
        """A rough edge count at `n` nodes, for planning memory and work only."""

    @abstractmethod
    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        """Make one network of `n` nodes, from a 64-bit random key."""

    def expected_work(self, n: int) -> float:
        """A rough count of the draws in one simulation."""
        return n + self.expected_edges(n)

    def link_store(self, n: int) -> LinkStore:
        return choose_link_store(n, self.expected_edges(n))

    def expected_bytes(self, n: int) -> float:
        """A rough peak of the memory that one simulation takes."""
        return workspace_bytes(n, self.expected_edges(n), self.link_store(n))

    def simulate_degrees(
        self, n: int, keys: NDArray[np.uint64]
    ) -> tuple[NDArray[np.int32], FloatArray]:
        """Make one network a key; return a row of degrees and a lost share for each."""
        degrees, lost = np.zeros((len(keys), n), np.int32), np.empty(len(keys))
        for row, key in enumerate(keys.tolist()):
            stop_if_abandoned()
            growth = self.simulate(n, key)
            _count_ends(growth.edges.ravel(), degrees[row])
            lost[row] = growth.lost_share
        return degrees, lost

    def check_size(self, n: int, *, at_once: int = 1) -> int:
        """Return `n` if `at_once` such networks can be made side by side on this machine."""
        n = whole_number("the number of nodes", n, least=1)
        if n < self.fewest_nodes:
            raise ParameterError(
                f"too few nodes: {self.label} needs at least {self.fewest_nodes}, got {n}"
            )
        if n > MAX_NODES:
            raise ParameterError(
                f"too many nodes: the limit is {MAX_NODES:,}, and {n:,} would need more than "
                f"{16 * n // 10**9:,} GB of memory"
            )
        require_memory(
            at_once * self.expected_bytes(n),
            f"{n:,} nodes with about {self.expected_edges(n):.2g} edges"
            + (f", on {at_once} workers at once," if at_once > 1 else ""),
        )
        return n


@lru_cache(maxsize=8)
def complete_graph(n: int) -> Network:
    """The complete graph, with each node's edges to earlier nodes in turn."""
    edges = np.ascontiguousarray(np.column_stack(np.tril_indices(n, -1)), np.int32)
    return Network.trusted(n_nodes=n, edges=edges)


def check_start(start: Network | None, fewest: int) -> None:
    """Refuse a start graph that is too small or not connected."""
    if start is None:
        return
    from scipy.sparse.csgraph import connected_components

    if not isinstance(start, Network):
        raise ParameterError(
            f"a model's start must be a Network, got {type(start).__name__}: "
            "convert it with edgesat.as_network"
        )
    if start.n_nodes < fewest:
        raise ParameterError(f"the start graph needs at least {fewest} nodes, got {start.n_nodes}")
    components, _ = connected_components(start.to_scipy(), directed=False)
    if components > 1:
        raise ParameterError(f"the start graph must be connected, but has {components} components")


@kernel
def _count_ends(ends: Array, degrees: Array) -> None:
    for node in ends:
        degrees[np.uint32(node)] += 1
