"""Everything that a fit found, as plain values that JSON can hold."""

from dataclasses import dataclass, field

from edgesat.answers import Answer, Answers, MechanismAnswer, Odds
from edgesat.history.result import HistoryFit
from edgesat.measure.description import Description
from edgesat.measure.sketch import Sketch
from edgesat.sequences.repeats import RepeatsTest
from edgesat.sequences.shuffles import SequenceTest
from edgesat.shape.hump import HumpTest
from edgesat.shape.superposition import Superposition
from edgesat.shape.tail import TailFit
from edgesat.snapshot.attributes.result import AttributeAnswers
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.structure import StructureCheck
from edgesat.support.display import Shown

SCHEMA = 3


@dataclass(frozen=True, kw_only=True)
class Observed:
    """The distinct positive degrees or values, increasing, and how often each occurs."""

    values: tuple[float, ...]
    counts: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A sentence or two behind each of the two answers."""

    inside_edges_needed: str = "No model was fitted."
    saturation_matters: str = "No model was fitted."


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What it takes to repeat a fit. A seed reproduces within one version."""

    version: str
    seed: int
    options: dict[str, int | str | list[str] | None]
    checksum: str


@dataclass(frozen=True, kw_only=True)
class Findings(Shown):
    """The whole result of a fit."""

    schema: int = SCHEMA
    data: Description
    verdict: str  # A few plain sentences.
    # One sentence on the shape of the degrees, and on what the paper's model makes of them.
    shape: str = ""
    # What limits the verdict: isolated nodes, several components, few nodes.
    cautions: tuple[str, ...] = ()
    # Empty where the composed model was not fitted.
    mechanisms: dict[str, MechanismAnswer] = field(default_factory=dict)
    # Groups of mechanisms of which at least one is needed.
    either: tuple[tuple[str, ...], ...] = ()
    explanations: tuple[tuple[str, ...], ...] = ()  # The set that is probably all at work.
    # Homophily and sociality for each attribute that was named, and ``distance`` for a position.
    attributes: dict[str, AttributeAnswers] = field(default_factory=dict)
    # From a snapshot, ``odds[a][b]`` are those of a without b, against b without a.
    odds: Odds = field(default_factory=dict)
    # Where a history gives the answers, what the finished network alone suggests.
    snapshot: Answers | None = None
    best_model: str | None = None  # The simplest model that is not rejected.
    # The model nearest the data, rejected or not: by `distance`, or without edges by `ks`.
    closest_model: str | None = None
    # The one behind surrogates and plots: the simplest that fits and agrees with the answers, or
    # else the closest.
    shown_model: str | None = None
    inside_edges_needed: Answer = "unknown"
    saturation_matters: Answer = "unknown"
    evidence: Evidence = Evidence()
    # Simplest first. Empty for values, and for networks that cannot be judged.
    models: dict[str, ModelFit] = field(default_factory=dict)
    # The data's own, against which each model's stand.
    statistics: dict[str, float | None] = field(default_factory=dict)
    hump: HumpTest | None = None
    tail: TailFit | None = None
    # Compared with the best model, or else the closest. None without edges.
    structure: StructureCheck | None = None
    history: HistoryFit | None = None
    sequence: SequenceTest | None = None
    repeats: RepeatsTest | None = None
    superposition: Superposition | None = None  # For values only.
    observed: Observed
    provenance: Provenance
    # The network, and two surrogates of the best or closest model, for drawing.
    sketches: tuple[Sketch, ...] = field(default=(), repr=False)

    @property
    def headline(self) -> str:
        return self.verdict

    @property
    def by_time(self) -> bool:
        """Whether the order of edges gives the answers, and not the finished network."""
        return self.history is not None and self.verdict == self.history.summary

    @property
    def only_describes(self) -> bool:
        """Whether no mix of mechanisms fits, so that effects only describe the closest."""
        composed = self.models.get("composed")
        return bool(composed and composed.rejected and not self.snapshot)
