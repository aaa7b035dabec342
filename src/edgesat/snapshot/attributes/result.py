"""What a fit says of one attribute, from a snapshot or from a history."""

from dataclasses import dataclass, field

from edgesat.answers import MechanismAnswer
from edgesat.mechanisms.attribute import Reading
from edgesat.support.estimate import Estimate

OPTIONS = ("attributes", "position", "born")


@dataclass(frozen=True, kw_only=True)
class Sociality(MechanismAnswer):
    """Its effect is that of `category` against the rest, or else of one standard deviation."""

    category: str | None = None
    from_history: bool = False


@dataclass(frozen=True, kw_only=True)
class Mixing:
    """The links of one kind: as observed, as the fit predicts, and from the degrees alone."""

    label: str
    observed: int
    predicted: Estimate
    by_degrees: float


@dataclass(frozen=True, kw_only=True)
class AttributeAnswers(MechanismAnswer):
    """Each effect is a log factor: positive where like links to like, or larger values link more.

    `labels` are the categories or coordinates, and `deviation` is the standard deviation of
    numbers. `needed`, `reason` and `effect` repeat those of homophily: for a position, a link's
    chance goes as distance ** -effect. `classes` has each linked node's row in `mixing`, or -1.
    """

    reading: Reading
    labels: tuple[str, ...]
    deviation: float | None
    blanks: int
    homophily: MechanismAnswer
    sociality: Sociality | None = None
    sending: Sociality | None = None
    receiving: Sociality | None = None
    from_history: bool = False
    mixing: tuple[Mixing, ...] = ()
    classes: tuple[int, ...] = field(default=(), repr=False)
