"""Everything that a comparison of groups found, as plain values that JSON can hold."""

from dataclasses import dataclass

from edgesat.answers import Answer
from edgesat.groups.design import Pairing
from edgesat.groups.features import Kind, Size
from edgesat.groups.length import LengthControl
from edgesat.measure.hump import Hump
from edgesat.support.estimate import Estimate


@dataclass(frozen=True)
class UnitValues:
    """One unit as compared, with its `length` before any cut, and a value for each measure."""

    name: str
    animal: str | None
    length: int | None
    nodes: int
    edges: int | None
    checksum: str | None
    values: tuple[float | None, ...]


@dataclass(frozen=True)
class PaperFit:
    """The paper's model for a whole group. If it is `rejected`, p and m only describe.

    `mean`, `low` and `high` are the group's survival function under the model, at the
    comparison's `degrees`: its mean and central 90% over simulated groups.
    """

    p: Estimate
    m: int
    p_value: float
    rejected: bool
    mean: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Group:
    """A group's units, their mean survival function, and the hump of their pooled degrees.

    `effects` are the mechanisms' in the composed model. They are None for networks too small or
    too large to weigh, and empty where no mix of mechanisms makes networks like the group's.
    """

    animals: int
    units: tuple[UnitValues, ...]
    survival: tuple[float, ...]
    paper: PaperFit | None
    hump: Hump | None
    effects: dict[str, Estimate] | None


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Each group's mean of one measure, with a 95% interval across its animals.

    A group of one animal has none: its mean is not `determined`.
    """

    kind: Kind
    name: str
    label: str
    means: dict[str, Estimate]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One measure in the `second` group, less that in the `first`."""

    kind: Kind
    name: str
    label: str
    first: str
    second: str
    first_mean: float
    second_mean: float
    difference: float
    low: float | None  # The interval and p-value are corrected for all tests; None if untested.
    high: float | None
    # The difference over the standard deviation between the animals of a group.
    standardised: float | None
    p_value: float | None
    differs: bool
    # The sizes that are held equal: nodes and edges, where lengths are not recorded; or length,
    # where sequences of different lengths are compared step by step.
    at_equal: tuple[Size, ...]


@dataclass(frozen=True, kw_only=True)
class GroupTest:
    """The test of any difference, and each of the `differences`, for a measure and two groups."""

    # Of the hypothesis that the groups do not differ at all. 1 where no test is possible.
    p_value: float
    # "no" means that no difference was found. "unknown" means that none could have been.
    differ: Answer
    smallest_p_value: float  # The least that so many animals allow, about.
    permutations: int
    pairing: Pairing
    paired_animals: int
    # The sizes in which some groups do not overlap, so that what follows them was not tested.
    unmatched: tuple[Size, ...]
    differences: tuple[Difference, ...]


@dataclass(frozen=True, kw_only=True)
class GroupFindings(GroupTest):
    """The whole result of `compare_groups`.

    Where sequences were cut, `whole_p_value` tests acts and transitions without the cut.
    `copies` are the units left out for being identical to an earlier one of their group.
    """

    schema: int = 1
    verdict: str = ""
    cautions: tuple[str, ...] = ()
    methods: str = ""
    whole_p_value: float | None
    length: LengthControl
    copies: tuple[str, ...]
    degrees: tuple[float, ...]
    groups: dict[str, Group]
    measures: tuple[Measure, ...]
    version: str
    seed: int
