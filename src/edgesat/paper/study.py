"""The data, simulations and fits behind the figures and claims, each made on first use."""

from dataclasses import dataclass, field
from functools import cached_property

import networkx
import numpy as np

from edgesat.api.shape import ensemble_hump, fit_superposition
from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.errors import InputError
from edgesat.io.convert import as_data, example
from edgesat.measure.hump import Hump
from edgesat.models.saturation import Saturation
from edgesat.network import Data, FloatArray, IntArray, Values
from edgesat.paper.oscillators import Oscillators, simulate_oscillators
from edgesat.paper.theory.broken_power_law import BrokenPowerLaw, fit_broken_power_law
from edgesat.paper.theory.continuity import solve_continuity
from edgesat.paper.theory.growth_record import GrowthRecord, record_growth
from edgesat.paper.theory.rate_equation import Trajectories, solve_rate_equation
from edgesat.shape.superposition import Superposition
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.saturation_fit import fit_saturation
from edgesat.snapshot.target import Target, affordable
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

NODES = 1000
P, M = 1 / 24, 2
SMALL_PS = (1 / 6, 1 / 12, 1 / 24, 1 / 48)
PS = (1.0, *SMALL_PS)
MS = (2, 3, 5, 10)
TIMES = (25, 50, 100, 250, 500, 1000, 2000)
JOINED = (21, 41, 81, 161, 321)
_FEWEST_LINKED = 5


def p_label(p: float) -> str:
    """Write one of the paper's values of p as it does.

    >>> p_label(1), p_label(1 / 24)
    ('p = 1', 'p = 1/24')
    """
    return "p = 1" if p == 1 else f"p = 1/{round(1 / p)}"


@dataclass(frozen=True)
class Example:
    """The data of a panel, and what figures and claims call them."""

    data: Data
    title: str
    is_stand_in: bool = False


def fly_example(fly: object = None) -> Example:
    """Take the user's network for Figs 4f and 5, or say why it will not do."""
    if fly is None:
        title = "STAND-IN: Zachary's karate club, not the fly network"
        return Example(example("karate"), title, is_stand_in=True)
    data = as_data(fly)
    if isinstance(data, Values):
        raise InputError("the fly panels need a network or its degrees, got other values")
    if (count := np.count_nonzero(data.degrees)) < _FEWEST_LINKED:
        raise InputError(f"the fly panels need at least {_FEWEST_LINKED} linked nodes, got {count}")
    return Example(data, f"Your data: {data.origin.source}")


def yeast_example(yeast: object = None) -> Example:
    """Take the user's family sizes for Fig. 2b."""
    if yeast is None:
        counts = [weight for *_, weight in networkx.les_miserables_graph().edges(data="weight")]
        title = "STAND-IN: Les Misérables co-appearances, not yeast"
        return Example(Values(values=np.array(counts, dtype=float)), title, is_stand_in=True)
    data = yeast if isinstance(yeast, Data) else as_data(yeast, format="values")
    return Example(data, f"Your data: {data.origin.source}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """Each simulation has its own stream, so the order in which they run changes nothing."""

    seed: int
    quick: bool
    runner: Runner
    fly: Example = field(default_factory=fly_example)
    yeast: Example = field(default_factory=yeast_example)
    _ensembles: dict[tuple[int, float, int], Ensemble] = field(default_factory=dict, repr=False)

    @property
    def replicates(self) -> int:
        """How many networks of 1,000 nodes each mean is taken over."""
        return 1000 if self.quick else 10_000

    def seed_for(self, *purpose: str | int) -> int:
        return derive_seed(self.seed, "paper", *purpose)

    def ensemble(self, p: float = P, m: int = M, n: int = NODES) -> Ensemble:
        if (n, p, m) not in self._ensembles:
            self._ensembles[n, p, m] = self.grow(Saturation(p=p, m=m), n, p_label(p))
        return self._ensembles[n, p, m]

    def grow(self, model: Saturation, n: int, name: str) -> Ensemble:
        """Grow an ensemble, with fewer networks where they are larger than usual."""
        count, seed = self.replicates * NODES // max(n, NODES), self.seed_for(name, model.m, n)
        return run_ensemble(model, n, replicates=count, seed=seed, runner=self.runner)

    def hump(self, p: float = P, m: int = M, n: int = NODES) -> Hump:
        return ensemble_hump(self.ensemble(p, m, n), m=m)

    def record(self, p: float, times: tuple[int, ...], count: int, seed: int) -> GrowthRecord:
        n, joined = times[-1], JOINED if times == TIMES else None
        return record_growth(
            n, p=p, m=M, times=times, joined=joined, replicates=count, rng=seed, runner=self.runner
        )

    @cached_property
    def growth(self) -> GrowthRecord:
        """The ensemble of Figs 6 and 7."""
        return self.record(P, TIMES, self.replicates, self.seed_for("growth", p_label(P)))

    @cached_property
    def law(self) -> BrokenPowerLaw:
        return fit_broken_power_law(self.growth)

    @cached_property
    def laws(self) -> dict[float, BrokenPowerLaw]:
        """Eq. 4 for each p below 1. Its fit needs few networks."""

        def fit(p: float) -> BrokenPowerLaw:
            seed = self.seed_for("growth", p_label(p))
            return fit_broken_power_law(self.record(p, TIMES, self.replicates // 20, seed))

        return {p: self.law if p == P else fit(p) for p in SMALL_PS}

    @cached_property
    def solved_trajectories(self) -> Trajectories:
        """Eq. 3, at the times of the simulated trajectories."""
        times, edges = self.growth.trajectories.times, self.growth.edge_count
        return solve_rate_equation(
            TIMES[-1], p=P, m=M, joined=JOINED, saturation=self.law, edge_count=edges, times=times
        )

    @cached_property
    def solved_distribution(self) -> FloatArray:
        """Eq. 5, fed with Eq. 4."""
        return solve_continuity(NODES, p=P, m=M, saturation=self.law)

    @cached_property
    def oscillators(self) -> list[Oscillators]:
        """A run at intermediate coupling, and one at strong."""
        return [simulate_oscillators(coupling=at, rng=self.seed_for("phases")) for at in (1.5, 5)]

    @cached_property
    def weights_fit(self) -> Superposition:
        weights, seed = self.oscillators[0].to_values(), self.seed_for("superposition")
        return fit_superposition(weights, nodes=NODES, rng=seed, runner=self.runner)

    @cached_property
    def sizes_fit(self) -> Superposition:
        nodes, seed = NODES if self.yeast.is_stand_in else None, self.seed_for("superposition")
        return fit_superposition(self.yeast.data, nodes=nodes, rng=seed, runner=self.runner)

    @property
    def linked(self) -> IntArray:
        """The degrees of the small network, without its isolated nodes."""
        assert not isinstance(self.fly.data, Values)
        return self.fly.data.degrees[self.fly.data.degrees > 0]

    @cached_property
    def network_fit(self) -> ModelFit:
        degrees, seed = self.linked, self.seed_for("fly")
        count = affordable(int(degrees.sum()) // 2, most=1000, fewest=100)
        target = Target(degrees=degrees, replicates=count, seed=seed, runner=self.runner)
        return fit_saturation(target)

    @property
    def network_parameters(self) -> dict[str, float]:
        """The estimates that are findings: none for a rejected model."""
        estimates = {} if self.network_fit.rejected else self.network_fit.parameters
        return {name: one.estimate for name, one in estimates.items() if one.determined}
