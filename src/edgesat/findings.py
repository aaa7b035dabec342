"""Everything that a fit found, as plain values that JSON can hold."""

from dataclasses import dataclass, field

from edgesat.display import shown
from edgesat.estimate import Answer, MechanismAnswer
from edgesat.evidence.hump import HumpTest
from edgesat.evidence.repeats import RepeatsTest
from edgesat.evidence.sequence import SequenceTest
from edgesat.evidence.superposition import Superposition
from edgesat.evidence.tail import TailFit
from edgesat.fitting.model_fit import ModelFit
from edgesat.fitting.structure import StructureCheck
from edgesat.history.result import HistoryFit
from edgesat.measure.description import Description
from edgesat.measure.sketch import Sketch

SCHEMA = 2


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


@shown
@dataclass(frozen=True, kw_only=True)
class Findings:
    """The whole result of a fit.

    Attributes
    ----------
    models : dict
        Simplest first. Empty for values, and for networks that cannot be judged.
    best_model : str or None
        The simplest model that is not rejected.
    closest_model : str or None
        The model nearest the data, rejected or not: by `distance`, or without edges by `ks`.
    mechanisms, explanations
        Whether each mechanism is needed, and the smallest sets that fit. Empty where the
        composed model was not fitted.
    statistics : dict
        The data's own, against which each model's stand.
    sketches : tuple of Sketch
        The network, and two surrogates of the best or closest model, for drawing.
    verdict : str
        A few plain sentences.
    cautions : tuple of str
        What limits the verdict: isolated nodes, several components, few nodes.
    structure : StructureCheck or None
        Compared with the best model, or else the closest. None without edges.
    superposition : Superposition or None
        For values only.
    """

    schema: int = SCHEMA
    data: Description
    verdict: str
    cautions: tuple[str, ...] = ()
    mechanisms: dict[str, MechanismAnswer] = field(default_factory=dict)
    explanations: tuple[tuple[str, ...], ...] = ()
    best_model: str | None = None
    closest_model: str | None = None
    inside_edges_needed: Answer = "unknown"
    saturation_matters: Answer = "unknown"
    evidence: Evidence = Evidence()
    models: dict[str, ModelFit] = field(default_factory=dict)
    statistics: dict[str, float | None] = field(default_factory=dict)
    hump: HumpTest | None = None
    tail: TailFit | None = None
    structure: StructureCheck | None = None
    history: HistoryFit | None = None
    sequence: SequenceTest | None = None
    repeats: RepeatsTest | None = None
    superposition: Superposition | None = None
    observed: Observed
    provenance: Provenance
    sketches: tuple[Sketch, ...] = field(default=(), repr=False)

    @property
    def headline(self) -> str:
        return self.verdict

    @property
    def shown_model(self) -> str | None:
        """The model that plots and structure checks compare with: the best, or the closest."""
        return self.best_model or self.closest_model
