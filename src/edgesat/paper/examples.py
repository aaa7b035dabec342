"""The paper's real-world examples: the user's own data, or stand-ins that say what they are."""

from dataclasses import dataclass
from functools import cached_property

import networkx
import numpy as np

from edgesat.api.shape import fit_superposition
from edgesat.errors import InputError
from edgesat.io.convert import as_data
from edgesat.io.examples import example
from edgesat.network import Data, Degrees, IntArray, Network, Values
from edgesat.paper.oscillators import Oscillators, simulate_oscillators
from edgesat.paper.study import NODES, Study
from edgesat.shape.superposition import Superposition
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.saturation_fit import fit_saturation
from edgesat.snapshot.target import Target, affordable

INTERMEDIATE_COUPLING, STRONG_COUPLING = 1.5, 5.0

_FEWEST_LINKED_NODES = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Examples:
    """The data of Figs 2, 4f and 5, and the fits to them. None stands for a stand-in."""

    study: Study
    fly: Network | Degrees | None
    yeast: Data | None

    @cached_property
    def network(self) -> Network | Degrees:
        return example("karate") if self.fly is None else self.fly

    @property
    def network_title(self) -> str:
        if self.fly is None:
            return "STAND-IN: Zachary's karate club, not the fly network"
        return f"Your data: {self.fly.origin.source}"

    @property
    def linked_degrees(self) -> IntArray:
        return self.network.degrees[self.network.degrees > 0]

    @cached_property
    def network_fit(self) -> ModelFit:
        return fit_saturation(
            Target(
                degrees=self.linked_degrees,
                replicates=affordable(self.network.n_edges, most=1000, fewest=100),
                seed=self.study.seed_for("fly"),
                runner=self.study.runner,
            )
        )

    @property
    def network_parameters(self) -> dict[str, float]:
        """The estimates that are findings: none for a rejected model."""
        fit = self.network_fit
        estimates = {} if fit.rejected else fit.parameters
        return {name: one.estimate for name, one in estimates.items() if one.determined}

    @cached_property
    def sizes(self) -> Data:
        if self.yeast is not None:
            return self.yeast
        counts = [weight for *_, weight in networkx.les_miserables_graph().edges(data="weight")]
        return Values(values=np.array(counts, dtype=np.float64))

    @property
    def sizes_title(self) -> str:
        if self.yeast is None:
            return "STAND-IN: Les Misérables co-appearances, not yeast"
        return f"Your data: {self.yeast.origin.source}"

    @cached_property
    def sizes_fit(self) -> Superposition:
        return self._superpose(self.sizes, nodes=NODES if self.yeast is None else None)

    @cached_property
    def oscillators(self) -> dict[float, Oscillators]:
        return {
            coupling: simulate_oscillators(coupling=coupling, rng=self.study.seed_for("phases"))
            for coupling in (INTERMEDIATE_COUPLING, STRONG_COUPLING)
        }

    @cached_property
    def weights_fit(self) -> Superposition:
        return self._superpose(self.oscillators[INTERMEDIATE_COUPLING].to_values(), nodes=NODES)

    def _superpose(self, data: Data, *, nodes: int | None) -> Superposition:
        seed = self.study.seed_for("superposition")
        return fit_superposition(data, nodes=nodes, rng=seed, runner=self.study.runner)


def checked_network(fly: object) -> Network | Degrees:
    """Convert the user's network for Figs 4f and 5, or say why it will not do."""
    data = as_data(fly)
    if isinstance(data, Values):
        raise InputError("the fly panels need a network or its degrees, got other values")
    linked = np.count_nonzero(data.degrees)
    if linked < _FEWEST_LINKED_NODES:
        raise InputError(
            f"the fly panels need at least {_FEWEST_LINKED_NODES} linked nodes, got {linked}"
        )
    return data
