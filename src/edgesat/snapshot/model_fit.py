"""What fitting one model to one network gives."""

from dataclasses import dataclass, field

from edgesat.engine.model import Model
from edgesat.models.draws import Draws
from edgesat.models.family import Family
from edgesat.snapshot.predictions import Prediction
from edgesat.support.display import shown
from edgesat.support.estimate import Estimate
from edgesat.support.text import p_value


@dataclass(frozen=True, kw_only=True)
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


@shown
@dataclass(frozen=True, kw_only=True)
class ModelFit:
    """One model, fitted and tested. If it is `rejected`, its parameters are not findings.

    Attributes
    ----------
    parameters : dict
        Estimates with 95% intervals.
    priors : dict
        For models fitted by simulation, the central 95% of each parameter's prior.
    ks, ks_expected : float
        The largest gap between the observed CDF and the model's mean CDF, and the
        median of that gap over the model's own networks with about as many edges.
    p_value, p_value_error : float
        The test of degrees, which allows for the fitting, and its Monte Carlo standard error.
    p_value_joint, p_value_joint_error : float or None
        The test of degrees and structure together, where the data have edges. Then it is this
        test that sets `rejected`. Its error includes that of a fit by simulation.
    distance : float or None
        The mean gap between the data's statistics and the model's medians, on scales (log,
        arcsine, Fisher's z) that are the same for every model. None without edges.
    statistics : dict
        What the model predicts of each statistic.
    phrase, meanings
        The model, and each of its parameters, in a few words.
    edges_in_reach : bool
        False where the model cannot make this many edges, which rejects it outright.
    lost_share : Estimate or None
        The share of steps spent on linked pairs or self-pairs; None without inside edges.
    misses : tuple of Miss
        The degree ranges that the model gets wrong, by increasing degree.
    nodes, settings
        The size of the simulated networks, and the arguments of the model that grew them.
    draws : dict
        For the composed model, each argument at some draws of its posterior, of which the first
        is `settings`. Its tests and its surrogates use them all.
    """

    parameters: dict[str, Estimate]
    priors: dict[str, tuple[float, float]]
    ks: float
    ks_expected: float
    p_value: float
    p_value_error: float
    replicates: int
    rejected: bool
    edges_in_reach: bool
    mean_edges: float
    lost_share: Estimate | None
    misses: tuple[Miss, ...]
    band: Band
    nodes: int
    settings: dict[str, int | float]
    p_value_joint: float | None = None
    p_value_joint_error: float | None = None
    replicates_joint: int | None = None
    distance: float | None = None
    statistics: dict[str, Prediction] = field(default_factory=dict)
    phrase: str = ""
    meanings: dict[str, str] = field(default_factory=dict)
    draws: dict[str, tuple[float, ...]] = field(default_factory=dict, repr=False)

    def grower(self, family: Family) -> Model:
        """The model as it was tested, from which surrogates come."""
        if not self.draws:
            return family.build(**self.settings)
        rows = (
            dict(zip(self.draws, row, strict=True))
            for row in zip(*self.draws.values(), strict=True)
        )
        return Draws(models=tuple(family.build(**row) for row in rows))

    @property
    def deciding_p_value(self) -> float:
        """The p-value that `rejected` follows."""
        return self.p_value if self.p_value_joint is None else self.p_value_joint

    @property
    def written_p_value(self) -> str:
        """The same for people: a bound, where no network was as far off as the data."""
        return p_value(self.deciding_p_value, replicates=self.replicates_joint or self.replicates)
