"""How a kind of model describes itself to the fitter, the command and the report."""

from collections.abc import Callable, Mapping, Set
from dataclasses import MISSING, dataclass, field
from functools import partial
from typing import Any, NamedTuple

from edgesat.engine.model import Batch, Keys, Model, declared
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


def always(value: Any, *arguments: object, **keywords: object) -> Any:
    """With `partial`, a function that returns one value, and that can be sent to a cluster."""
    return value


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """A kind of model, with all that a fit needs to know of it."""

    name: str
    phrase: str
    build: Callable[..., Model]  # Makes a `Model` from settings, as keywords.
    meanings: Mapping[str, str] = field(default_factory=dict)  # A phrase for each parameter.
    required: tuple[str, ...] = ()  # The parameters that `build` cannot do without.
    # What is to be found for data of a given size, and the settings that those values mean.
    unknowns: Callable[[Size], dict[str, Unknown]] = field(default=partial(always, {}))
    settings: Callable[[Columns, Size], Columns] = field(default=partial(always, {}))
    # A quicker way to grow one network for each row of settings than to build each model.
    grow_many: Callable[[Columns, int, Keys], Batch] | None = None
    uses: Set[str] | None = None  # The mechanisms that it always has; None where that is not known.
    # Those that a fit may switch on and off.
    mechanisms: tuple[Mechanism, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, kind: type[Model], name: str, phrase: str, **rest: Any) -> "Family":
        """The family of a class of model, with the parameters that it declares."""
        meanings = {each.name: each.metadata["meaning"] for each in declared(kind)}
        needed = tuple(each.name for each in declared(kind) if each.default is MISSING)
        rest.setdefault("build", kind)
        return cls(name=name, phrase=phrase, meanings=meanings, required=needed, **rest)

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
        return (self.grow_many or partial(grow_each, self.build))(settings, n, keys)


def grow_each(build: Callable[..., Model], settings: Columns, n: int, keys: Keys) -> Batch:
    """Build a model from each row of `settings`, and grow one network from it."""
    rows = enumerate(while_awaited(keys.tolist()))
    return Batch.of(build(**row_of(settings, row)).simulate(n, key) for row, key in rows)


def row_of(columns: Columns, row: int) -> dict[str, Any]:
    return {name: column[row].item() for name, column in columns.items()}
