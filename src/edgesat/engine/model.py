"""What every growth model offers to ensembles, fits and reports."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from edgesat.engine import workspace
from edgesat.engine.workspace import Growth, LinkStore, Workspace
from edgesat.errors import ParameterError
from edgesat.measure.description import count_components
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.checks import newcomer_probability, real_number, whole_number
from edgesat.support.memory import require_memory
from edgesat.support.parallel import Progress, while_awaited

MAX_NODES = 2**31 - 1

Keys = NDArray[np.uint64]
"""A 64-bit random key for each network."""


def parameter(meaning: str, default: Any = MISSING, *, whole: bool = False, **bounds: Any) -> Any:
    """Declare a model's number, with its meaning and its bounds: `least`, or else 0, and `most`."""

    def checked(name: str, value: object) -> float:
        if whole and isinstance(value, bool) and bounds.get("most") == 1:
            return int(value)
        return (whole_number if whole else real_number)(name, value, **{"least": 0} | bounds)

    return field(default=default, metadata={"meaning": meaning, "check": checked})


NEWCOMER = {
    "meaning": "the chance that a step adds a node",
    "check": lambda name, value: newcomer_probability(value),
}


@cache
def declared(kind: "type[Model]") -> "list[Field[Any]]":
    return [each for each in fields(kind) if each.metadata]


@dataclass(frozen=True, kw_only=True, eq=False)
class Batch:
    """Many networks' edge ends in one array, cut at `bounds`, and what their growth did."""

    ends: NDArray[np.int32]
    bounds: IntArray
    effects: dict[str, FloatArray]

    @classmethod
    def of(cls, growths: Iterable[Growth]) -> Self:
        edges, lost = zip(*((growth.edges, growth.lost_share) for growth in growths), strict=True)
        ends, bounds = np.concatenate(edges).ravel(), 2 * np.cumsum([0, *map(len, edges)])
        return cls(ends=ends, bounds=bounds, effects={"lost_share": np.array(lost)})

    def cut_to(self, edges: int) -> Self:
        """Each network as it was when it had at most so many edges."""
        if np.diff(self.bounds).max() <= 2 * edges:
            return self
        kept = [each[: 2 * edges] for each in np.split(self.ends, self.bounds[1:-1])]
        bounds = np.cumsum([0, *map(len, kept)])
        return replace(self, ends=np.concatenate(kept), bounds=bounds)


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A rule that makes networks: a small frozen value that can simulate itself."""

    def __post_init__(self) -> None:
        for each in declared(type(self)):
            if (value := getattr(self, each.name)) is not None or each.default is not None:
                object.__setattr__(self, each.name, each.metadata["check"](each.name, value))

    @property
    def is_ordered(self) -> bool:
        """Whether edges come in an order of growth."""
        return True

    @property
    def parameters(self) -> dict[str, int | float]:
        """The model's numbers, by name."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        return {name: value for name, value in values.items() if isinstance(value, int | float)}

    @property
    def label(self) -> str:
        """The model as it would be typed, without the values that are at their default."""
        defaults = {each.name: each.default for each in fields(self)}
        given = (f"{name}={x:g}" for name, x in self.parameters.items() if x != defaults.get(name))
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
        return workspace.choose_link_store(n, self.expected_edges(n))

    def expected_bytes(self, n: int) -> float:
        """A rough peak of the memory that one simulation takes."""
        edges = self.expected_edges(n)
        return 8 * (edges + n) + workspace.link_bytes(n, edges, self.link_store(n))

    def simulate_degrees(self, n: int, keys: Keys) -> tuple[NDArray[np.int32], FloatArray]:
        """Make one network a key; return a row of degrees and a lost share for each."""
        degrees, lost = np.zeros((len(keys), n), np.int32), np.empty(len(keys))
        for row, key in enumerate(while_awaited(keys.tolist())):
            growth = self.simulate(n, key)
            workspace.count_ends(growth.edges.ravel(), degrees[row])
            lost[row] = growth.lost_share
        return degrees, lost

    def check_size(self, n: int, *, at_once: int = 1) -> int:
        """Return `n` if `at_once` such networks can be made side by side on this machine."""
        n = whole_number("the number of nodes", n, least=1)
        if n < (fewest := self.fewest_nodes):
            raise ParameterError(f"too few nodes: {self.label} needs at least {fewest}, got {n}")
        if n > MAX_NODES:
            need = f"{n:,} would need more than {16 * n // 10**9:,} GB of memory"
            raise ParameterError(f"too many nodes: the limit is {MAX_NODES:,}, and {need}")
        what = f"{n:,} nodes with about {self.expected_edges(n):.2g} edges"
        what += f", on {at_once} workers at once," if at_once > 1 else ""
        require_memory(at_once * self.expected_bytes(n), what)
        return n


@dataclass(frozen=True, kw_only=True)
class FromStart(Model):
    """A model that grows from a connected `start`, by default a complete graph."""

    start: Network | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start is None:
            return
        if not isinstance(self.start, Network):
            given = type(self.start).__name__
            raise ParameterError(f"a model's start must be a Network, from as_network, got {given}")
        if (nodes := self.start.n_nodes) < (fewest := max(self._founders - 1, 2)):
            raise ParameterError(f"the start graph needs at least {fewest} nodes, got {nodes}")
        if (parts := count_components(self.start)) > 1:
            raise ParameterError(f"the start graph must be connected, but has {parts} components")

    @property
    def _founders(self) -> int:
        """The nodes of the default start."""
        return 2

    @property
    def fewest_nodes(self) -> int:
        return self.start.n_nodes if self.start else self._founders

    @property
    def _start_edges(self) -> int:
        return self.start.n_edges if self.start else workspace.pair_count(self._founders)

    def _workspace(self, n: int, key: int, *, spare: int, edges: float = 0) -> Workspace:
        start, edges = self.start or complete_graph(self._founders), edges or self.expected_edges(n)
        return Workspace(start, n, key, store=self.link_store(n), edges=edges, spare=spare)


@lru_cache(maxsize=8)
def complete_graph(n: int) -> Network:
    """The complete graph, with each node's edges to earlier nodes in turn."""
    edges = np.ascontiguousarray(np.column_stack(np.tril_indices(n, -1)), np.int32)
    return Network.trusted(n_nodes=n, edges=edges)
