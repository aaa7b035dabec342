"""Everything that a fit found, as plain values that JSON can hold."""

from dataclasses import dataclass

from edgesat.estimate import Answer
from edgesat.evidence.hump import HumpTest
from edgesat.evidence.superposition import Superposition
from edgesat.evidence.tail import TailFit
from edgesat.fitting.model_fit import ModelFit
from edgesat.fitting.structure import StructureCheck
from edgesat.history.paper_rule import HistoryFit
from edgesat.measure.description import Description

SCHEMA = 1


@dataclass(frozen=True, kw_only=True)
class Observed:
    """The distinct positive degrees or values, increasing, and how often each occurs."""

    values: tuple[float, ...]
    counts: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A sentence or two behind each of the two answers."""

    inside_edges_needed: str
    saturation_matters: str


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What it takes to repeat a fit. A seed reproduces within one version."""

    version: str
    seed: int
    options: dict[str, int | str | list[str] | None]
    checksum: str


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
        The model with the smallest `ks`, rejected or not.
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
    cautions: tuple[str, ...]
    best_model: str | None
    closest_model: str | None
    inside_edges_needed: Answer
    saturation_matters: Answer
    evidence: Evidence
    models: dict[str, ModelFit]
    hump: HumpTest | None
    tail: TailFit | None
    structure: StructureCheck | None
    history: HistoryFit | None
    superposition: Superposition | None
    observed: Observed
    provenance: Provenance

    @property
    def shown_model(self) -> str | None:
        """The model that plots and structure checks compare with: the best, or the closest."""
        return self.best_model or self.closest_model
