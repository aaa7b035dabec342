"""What a history shows, as plain values that JSON can hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Unpack

import msgspec
import polars as pl

from edgesat.answers import MechanismAnswer
from edgesat.errors import ParameterError
from edgesat.history.rule import Scales
from edgesat.io.convert import as_network
from edgesat.io.options import ReadOptions
from edgesat.network import FloatArray
from edgesat.support.display import Shown
from edgesat.support.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class Growth:
    """A rule, and for each phase of its history the shapes of events, each with its count."""

    rule: dict[str, float]
    scales: Scales
    edges: int
    spreads: tuple[float, ...]  # The sums of cubed degrees after 1, 2, 4, ... edges.
    phases: tuple[tuple[tuple[int, ...], ...], ...]


@dataclass(frozen=True, kw_only=True)
class Window:
    """The estimate of p from a stretch of edges, numbered from 1, both ends included."""

    first_edge: int
    last_edge: int
    p: Estimate


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """The attachment kernel A(k) at some degrees, with a 95% band. It is 1 at `reference`."""

    degrees: tuple[int, ...]
    estimate: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    reference: int


@dataclass(frozen=True, kw_only=True)
class NodeFitness:
    """Each node's fitness with a 95% interval, the fittest first. A new node's mean is 1.

    In a whole fit, which can be saved, `node` holds only ranks such as ``#1``.
    """

    node: tuple[str, ...]
    degree: tuple[int, ...]
    fitness: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """The nodes' own names, unless the fit was saved and loaded."""
        return tuple(vars(self).get("unsaved_names", self.node))

    def anonymous(self) -> NodeFitness:
        """Keep the names out of the fields, and so out of JSON."""
        hidden = replace(self, node=tuple(f"#{rank + 1}" for rank in range(len(self.node))))
        vars(hidden)["unsaved_names"] = self.names
        return hidden


@dataclass(frozen=True, kw_only=True)
class Shift:
    """A quantity between the previous change point and this one, and from there to the next."""

    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class ChangePoint:
    """The first `edge` under a new rule, counted from 1, with any time stamp and its date in UTC.

    What `changed` is by mechanism, or ``m`` for the links that an arrival brings.
    """

    edge: int
    time: float | None
    date: str | None
    p_value: float
    changed: dict[str, Shift]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The mean of one feature of the later choices, against that of the rule's own choices."""

    observed: float
    expected: float
    z: float
    misses: bool
    shift: float = 0.0  # In standard deviations of one choice.


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """A check of the rule, fitted to the earlier edges, on the last `edges`.

    `log_likelihood` is per choice, in nats: of the ``rule``, of k**a alone (``degree``), of its
    ``mixture`` with triangle closure, and of ``uniform`` choice.
    """

    edges: int
    passed: bool
    log_likelihood: dict[str, float]
    features: dict[str, Comparison]


@dataclass(frozen=True, kw_only=True)
class HistoryFit(Shown):
    """What the order of edges shows. The manual's page on histories explains every field.

    `summary` is the verdict, and `mechanisms` has each answer with its effect. `check` tries the
    rule on later edges. `p` and `m` are the paper's; if they are `descriptive`, its rule fails for
    these data, and p only describes the mix of arrivals and inside edges.
    """

    p: Estimate | None = None
    m: Estimate | None = None
    newcomers: int = 0
    inside_edges: int = 0
    start_edges: int = 0
    tied_edges: int = 0
    short_arrivals: int = 0
    detached_edges: int = 0
    windows: tuple[Window, ...] = ()
    summary: str = ""
    mechanisms: dict[str, MechanismAnswer] = field(default_factory=dict)
    newcomer_mechanisms: dict[str, MechanismAnswer] = field(default_factory=dict)
    inside_mechanisms: dict[str, MechanismAnswer] = field(default_factory=dict)
    either: tuple[tuple[str, ...], ...] = ()
    explanations: tuple[tuple[str, ...], ...] = ()
    order: str | None = None
    lost_share: float | None = None  # The steps that saturation would cost, by the paper's rule.
    attachment_exponent: Estimate | None = None
    kernel: Kernel | None = None
    adjusted_kernel: Kernel | None = None
    fitness: NodeFitness | None = None
    change_points: tuple[ChangePoint, ...] = ()
    trends: tuple[str, ...] = ()
    drift_p_value: float | None = None
    drifts: bool | None = None
    check: HeldOut | None = None
    descriptive: bool = False
    edges: dict[str, int] = field(default_factory=dict)
    choices: int = 0
    rule: dict[str, float] = field(default_factory=dict)
    scales: Scales | None = None  # The units of `rule`.
    directed: bool = False
    all_events: bool = False
    attributes: dict[str, MechanismAnswer] = field(default_factory=dict)
    growth: Growth | None = field(default=None, repr=False)  # What surrogates need.

    def fitness_table(self) -> pl.DataFrame:
        """A row for each node: its name, degree, and fitness with a 95% interval."""
        columns = asdict(self.fitness) | {"node": self.fitness.names} if self.fitness else {}
        return pl.DataFrame({name: list(cells) for name, cells in columns.items()})

    def log_chance(
        self,
        timed: object,
        pairs: Sequence[Sequence[object]],
        times: Sequence[object],
        **reading: Unpack[ReadOptions],
    ) -> FloatArray:
        """For each (sender, receiver) by name, the log chance of that receiver given the sender.

        Only the events of `timed` strictly before each pair's time are known to the rule. The
        chance of a newcomer is shared among as many unseen nodes as there are seen ones, and a
        loop has its share of the fitted records. Unless the rule is of all events, a repeat gets
        ln 1e-12.
        """
        from edgesat.history.prediction import log_chances

        if self.scales is None:
            raise ParameterError("this history holds no rule: it is too short, or too old a fit")
        if (network := as_network(timed, **reading)).directed != self.directed:
            raise ParameterError(f"read the events as for the fit, with directed={self.directed}")
        return log_chances(self.rule, self.scales, network, self.all_events, pairs, times)

    def to_dict(self) -> dict[str, object]:
        """The value of ``history`` in a fit's JSON."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, object])

    def _rows(self) -> Iterator[tuple[str, object]]:
        for name, answer in self.mechanisms.items():
            yield name, f"{answer.needed}. {answer.reason}"
        yield "attachment exponent", self.attachment_exponent
        yield "p, descriptive only" if self.descriptive else "p", self.p
        yield "m, descriptive only" if self.descriptive else "m", self.m
