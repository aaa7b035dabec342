"""What fitting one model to one network gives."""

from dataclasses import dataclass, field

from edgesat.engine.model import Model
from edgesat.models.draws import Draws
from edgesat.models.family import Family
from edgesat.snapshot.predictions import Prediction
from edgesat.support.display import Shown
from edgesat.support.estimate import Estimate
from edgesat.support.text import p_value


@dataclass(frozen=True)
class Miss:
    """A range of degrees, both ends included, with too many or too few nodes.

    `expected_low` and `expected_high` bound the count in 95% of the model's networks.
    """

    low: int
    high: int
    observed: int
    expected: float
    expected_low: float
    expected_high: float


@dataclass(frozen=True, kw_only=True)
class Band:
    """The fitted model's degrees, at an increasing subset of whole `degrees`.

    `mean` is the mean share of linked nodes with a degree above each of them, the
    survival function. `low` and `high` are its 5% and 95% quantiles, as in the paper's Fig. 5.
    The subset starts at 0, and holds every degree up to 64.
    """

    degrees: tuple[int, ...]
    mean: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class ModelFit(Shown):
    """One model, fitted and tested. If it is `rejected`, its parameters are not findings."""

    parameters: dict[str, Estimate]  # Estimates with 95% intervals.
    # For models fitted by simulation, the central 95% of each parameter's prior.
    priors: dict[str, tuple[float, float]]
    ks: float  # The largest gap between the observed CDF and the model's mean CDF.
    ks_expected: float  # Its median over the model's own networks with about as many edges.
    p_value: float  # Of the test of degrees, which allows for the fitting.
    p_value_error: float  # Its Monte Carlo standard error.
    replicates: int
    rejected: bool
    # False where the model cannot make this many edges, which rejects it outright.
    edges_in_reach: bool
    mean_edges: float
    # The share of steps spent on linked pairs or self-pairs; None without inside edges.
    lost_share: Estimate | None
    misses: tuple[Miss, ...]  # The degree ranges that the model gets wrong, by increasing degree.
    band: Band
    nodes: int  # Of the simulated networks.
    settings: dict[str, int | float]  # The arguments of the model that grew them.
    p_value_joint: float | None = None  # Of degrees and structure. With edges it sets `rejected`.
    p_value_joint_error: float | None = None
    replicates_joint: int | None = None
    # The mean gap between the data's statistics and the model's medians, on scales (log, arcsine,
    # Fisher's z) that are the same for every model. None without edges.
    distance: float | None = None
    # What the model predicts of each statistic.
    statistics: dict[str, Prediction] = field(default_factory=dict)
    phrase: str = ""  # The model in a few words.
    meanings: dict[str, str] = field(default_factory=dict)  # Each parameter likewise.
    # For the composed model, each argument at some draws of its posterior, of which the first is
    # `settings`. Its tests and its surrogates use them all.
    draws: dict[str, tuple[float, ...]] = field(default_factory=dict, repr=False)

    def grower(self, family: Family) -> Model:
        """The model as it was tested, from which surrogates come."""
        if not self.draws:
            return family.build(**self.settings)
        count = len(next(iter(self.draws.values())))
        rows = ({name: each[at] for name, each in self.draws.items()} for at in range(count))
        return Draws(models=tuple(family.build(**row) for row in rows))

    @property
    def deciding_p_value(self) -> float:
        """The p-value that `rejected` follows."""
        return self.p_value if self.p_value_joint is None else self.p_value_joint

    @property
    def written_p_value(self) -> str:
        """The same for people: a bound, where no network was as far off as the data."""
        return p_value(self.deciding_p_value, replicates=self.replicates_joint or self.replicates)
