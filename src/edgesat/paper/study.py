"""The simulations behind the figures and claims, each run once and on first use."""

from dataclasses import dataclass, field
from functools import cached_property

from edgesat.api.shape import ensemble_hump
from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.measure.hump import Hump, measure_hump
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray
from edgesat.paper.theory.broken_power_law import BrokenPowerLaw, fit_broken_power_law
from edgesat.paper.theory.closure import solve_closure
from edgesat.paper.theory.continuity import solve_continuity
from edgesat.paper.theory.growth_record import GrowthRecord, record_growth
from edgesat.paper.theory.rate_equation import Trajectories, solve_rate_equation
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

NODES = 1000
P, M = 1 / 24, 2
SMALL_PS = (1 / 6, 1 / 12, 1 / 24, 1 / 48)
PS = (1.0, *SMALL_PS)
MS = (2, 3, 5, 10)
TIMES = (25, 50, 100, 250, 500, 1000, 2000)
JOINED = (21, 41, 81, 161, 321)


def p_label(p: float) -> str:
    """Write one of the paper's values of p as it does.

    >>> p_label(1), p_label(1 / 24)
    ('p = 1', 'p = 1/24')
    """
    return "p = 1" if p == 1 else f"p = 1/{round(1 / p)}"


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """Each simulation has its own stream, so the order in which they run changes nothing."""

    seed: int
    quick: bool
    runner: Runner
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
        return run_ensemble(
            model,
            n,
            replicates=self.replicates * NODES // max(n, NODES),
            seed=self.seed_for(name, model.m, n),
            runner=self.runner,
            label="growing ensembles",
        )

    def hump(self, p: float = P, m: int = M, n: int = NODES) -> Hump:
        return ensemble_hump(self.ensemble(p, m, n), m=m)

    def record(self, p: float, replicates: int) -> GrowthRecord:
        return record_growth(
            TIMES[-1],
            p=p,
            m=M,
            times=TIMES,
            joined=JOINED,
            replicates=replicates,
            rng=self.seed_for("growth", p_label(p)),
            runner=self.runner,
        )

    @cached_property
    def growth(self) -> GrowthRecord:
        """The ensemble of Figs 6 and 7."""
        return self.record(P, self.replicates)

    def hump_at(self, t: int) -> Hump:
        return measure_hump(
            self.growth.degree_distribution(t),
            m=M,
            largest=self.growth.largest_degrees[t],
            nodes=t * self.growth.replicates,
        )

    @cached_property
    def law(self) -> BrokenPowerLaw:
        return fit_broken_power_law(self.growth.saturation)

    @cached_property
    def laws(self) -> dict[float, BrokenPowerLaw]:
        """Eq. 4 for each p below 1. Its fit needs few networks."""
        few = self.replicates // 20
        return {
            p: self.law if p == P else fit_broken_power_law(self.record(p, few).saturation)
            for p in SMALL_PS
        }

    @cached_property
    def solved_trajectories(self) -> Trajectories:
        """Eq. 3, at the times of the simulated trajectories."""
        return solve_rate_equation(
            TIMES[-1],
            p=P,
            m=M,
            joined=JOINED,
            saturation=self.law,
            edge_count=self.growth.edge_count,
            times=self.growth.trajectories.times,
        )

    @cached_property
    def solved_distribution(self) -> FloatArray:
        """Eq. 5, fed with Eq. 4."""
        return solve_continuity(NODES, p=P, m=M, saturation=self.law)

    @cached_property
    def predicted_distribution(self) -> FloatArray:
        """Eq. 5, fed with the pair closure."""
        return solve_closure(NODES, p=P, m=M).degree_distribution
