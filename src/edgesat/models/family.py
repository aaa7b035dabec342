"""How a kind of model describes itself to the fitter, the command and the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from edgesat.engine.model import Batch, Keys, Model
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.prior import Unknown
from edgesat.network import FloatArray
from edgesat.support.parallel import while_awaited

Columns = dict[str, FloatArray]
"""A value of each parameter for each of many networks."""


class Size(NamedTuple):
    """The linked nodes and the edges of the data."""

    nodes: int
    edges: int


def _nothing_unknown(size: Size) -> dict[str, Unknown]:
    return {}


def _as_they_are(values: Columns, size: Size) -> Columns:
    return values


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """A kind of model, with all that a fit needs to know of it.

    Attributes
    ----------
    build : callable
        Makes a `Model` from settings, as keywords.
    meanings, required
        A phrase for each parameter, and those that `build` cannot do without.
    unknowns, settings : callable
        What is to be found for data of a given size, and the settings that those values mean.
    grow_many : callable, optional
        A quicker way to grow one network for each row of settings than to build each model.
    uses : set or None
        The mechanisms that it always has; None where that is not known.
    mechanisms : tuple of Mechanism
        Those that a fit may switch on and off.
    """

    name: str
    phrase: str
    build: Callable[..., Model]
    meanings: Mapping[str, str] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    unknowns: Callable[[Size], dict[str, Unknown]] = _nothing_unknown
    settings: Callable[[Columns, Size], Columns] = _as_they_are
    grow_many: Callable[[Columns, int, Keys], Batch] | None = None
    uses: frozenset[str] | None = None
    mechanisms: tuple[Mechanism, ...] = field(default=(), repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        """Equal by name and phrase, so that a family is still itself on another machine."""
        return isinstance(other, Family) and (self.name, self.phrase) == (other.name, other.phrase)

    def fixed_settings(self, size: Size) -> dict[str, Any]:
        """The settings of a family that has no unknowns."""
        return row_of(self.settings({}, size), 0)

    def grow(self, settings: Columns, n: int, keys: Keys) -> Batch:
        """Grow one network of `n` nodes for each key, from its own row of `settings`."""
        if self.grow_many is not None:
            return self.grow_many(settings, n, keys)
        return grow_each(self.build, settings, n, keys)


def grow_each(build: Callable[..., Model], settings: Columns, n: int, keys: Keys) -> Batch:
    """Build a model from each row of `settings`, and grow one network from it."""
    rows = enumerate(while_awaited(keys.tolist()))
    return Batch.of(build(**row_of(settings, row)).simulate(n, key) for row, key in rows)


def row_of(columns: Columns, row: int) -> dict[str, Any]:
    return {name: column[row].item() for name, column in columns.items()}
