"""What a forecast and its back-tests say, as plain values that JSON can hold."""

from dataclasses import dataclass

from edgesat.support.estimate import Estimate


@dataclass(frozen=True)
class Survival:
    """How many nodes have at least each of some `degrees`: now, and later with a 95% band.

    In a back-test, `actual` is how many turned out to.
    """

    degrees: tuple[int, ...]
    now: tuple[int, ...]
    estimate: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    actual: tuple[int, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class FutureHump:
    """The paper's humpiness now and later, its `position` in degree, and the `chance` of any."""

    now: float
    humpiness: Estimate
    position: Estimate | None
    chance: float


@dataclass(frozen=True, kw_only=True)
class Hub:
    """An existing node with its degree now and later. `actual` is given in a back-test."""

    node: str
    now: int
    degree: Estimate
    actual: int | None = None


@dataclass(frozen=True, kw_only=True)
class Link:
    """Two existing nodes and their chance to become linked. `formed` is given in a back-test."""

    source: str
    target: str
    chance: float
    formed: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """A network after so many more `edges`, with 95% bands over simulated futures."""

    edges: int
    replicates: int
    mechanisms: tuple[str, ...]  # Those in the rule by which partners were chosen.
    new_nodes: Estimate
    max_degree: Estimate
    survival: Survival
    hump: FutureHump
    hubs: tuple[Hub, ...]  # The existing nodes that are expected to be largest.
    links: tuple[Link, ...]  # The likeliest; none where recent edges all came with newcomers.
    start: str | None = None  # Where the stamps are dates, that of the last known edge.
    end: str | None = None  # When so many more would have formed, at the recent pace.


@dataclass(frozen=True, kw_only=True)
class BackTest:
    """A forecast of the last edges from those before them, beside what happened."""

    outlook: Outlook
    new_nodes: int
    max_degree: int
    humpiness: float
    degrees_covered: float  # The share of the points of `survival` that lay in their bands.
    hubs_covered: float  # The same of the hubs.
    gain_error: float  # The hubs' mean absolute error.
    gain_error_by_degree: float  # That of sharing all gains by degree.
    links_formed: int  # Of those listed.
    links_expected: float
    links_formed_by_degree: int  # Of as many pairs with the largest product of degrees.
    gain_error_no_change: float
    gain_error_recent: float  # That of the gain that each had just before.
