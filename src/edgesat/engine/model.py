"""What every growth model offers to ensembles, fits and reports."""

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import psutil
from numpy.typing import NDArray

from edgesat.checks import whole_number
from edgesat.engine._primitives import Array
from edgesat.engine.workspace import Growth, LinkStore, choose_link_store, workspace_bytes
from edgesat.errors import ParameterError
from edgesat.jit import kernel
from edgesat.network import FloatArray, Network
from edgesat.parallel import Progress, stop_if_abandoned

MAX_NODES = 2**31 - 1
# Below this many bytes, asking the system for its free memory costs more than it could save.
_ALWAYS_FITS = 1 << 26


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A rule that makes networks: a small frozen value that can simulate itself."""

    @property
    def parameters(self) -> dict[str, int | float]:
        """The model's numbers, by name."""
        names = (field.name for field in dataclasses.fields(self) if field.init)
        return {name: getattr(self, name) for name in names if name != "start"}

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
                f"too few nodes: this model needs at least {self.fewest_nodes}, got {n}"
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


def require_memory(needed: float, what: str) -> None:
    """Refuse work that needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (free := psutil.virtual_memory().available):
        raise ParameterError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free"
        )


@lru_cache(maxsize=8)
def complete_graph(n: int) -> Network:
    """The complete graph, with each node's edges to earlier nodes in turn."""
    return Network(n_nodes=n, edges=np.column_stack(np.tril_indices(n, -1)).astype(np.int32))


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
