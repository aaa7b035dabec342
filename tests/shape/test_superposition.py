import msgspec
import numpy as np
import pytest

from edgesat.api.shape import fit_superposition
from edgesat.engine.ensemble import ensemble
from edgesat.engine.grow import grow
from edgesat.errors import ParameterError
from edgesat.network import Degrees, Values
from edgesat.report.shape.summaries import parameters_label
from edgesat.shape.prototypes import prototypes_of_size
from edgesat.shape.superposition import Superposition
from edgesat.support.parallel import Runner

pytestmark = pytest.mark.filterwarnings("error")


def degrees(p, m, seed=1):
    return grow(1000, p=p, m=m, rng=seed).degrees


def fit(data, **options):
    found = fit_superposition(data, rng=1, **{"nodes": 1000, **options})
    assert msgspec.json.decode(msgspec.json.encode(found), type=Superposition) == found
    return found


def test_interpolated_prototype_matches_its_own_simulation():
    grid, p = prototypes_of_size(1000, Runner()), 2**-4.25
    row = np.flatnonzero(np.isclose(grid.p, p) & (grid.m == 2))[0]

    def gap(p):
        survival = ensemble(1000, p=p, m=2, replicates=200, rng=1).mean_survival
        return np.abs(1 - survival - grid.cumulative([row], np.arange(len(survival)) + 0.5))

    assert gap(p).max() < 0.008 < gap(1.5 * p).max()


@pytest.mark.parametrize(("p", "m"), [(1, 1), (2**-7, 1), (2**-3, 7), (1, 16), (2**-7, 16)])
def test_stored_prototypes_have_not_drifted_from_the_model(p, m):
    grid, runs = prototypes_of_size(1000, Runner()), ensemble(1000, p=p, m=m, replicates=60, rng=1)
    (row,) = np.flatnonzero(np.isclose(grid.p, p) & (grid.m == m))
    below = grid.cumulative([row], np.arange(len(runs.mean_survival)) + 0.5)
    assert np.abs(1 - runs.mean_survival - below).max() < 0.01
    assert grid.largest[row] == pytest.approx(runs.max_degrees.mean(), rel=0.15)


def test_picks_one_prototype_and_its_size_for_a_pure_sample():
    found = fit(grow(500, p="1/24", m=2, rng=1), nodes=None)
    (only,) = found.prototypes
    assert only.p.low <= 1 / 24 <= only.p.high < 1.5 * only.p.low
    assert (only.m.estimate, only.weight.estimate) == (2, 1)
    assert (found.nodes, found.scale, found.bic[0]) == (500, None, 0)


def test_recovers_a_planted_mixture_of_counts():
    counts = np.r_[degrees("1/48", 2), degrees(0.5, 6, 2), degrees(0.5, 6, 3)]
    found = fit(Values(values=counts.astype(float)))
    humped, steep = found.prototypes
    assert (humped.m.estimate, steep.m.estimate) == (2, 6)
    assert humped.p.estimate == pytest.approx(1 / 48, rel=0.15)
    assert steep.p.low <= 0.5 <= steep.p.high
    assert humped.weight.estimate == pytest.approx(1 / 3, abs=0.04)
    assert np.sum(found.curves.parts, axis=0) == pytest.approx(found.curves.fitted)


def test_rescales_continuous_values():
    k = degrees("1/24", 2)
    values = (k + np.random.default_rng(1).uniform(-0.5, 0.5, len(k))) / 1000
    found = fit(Values(values=values), max_prototypes=2)
    (only,) = found.prototypes
    assert only.p.estimate == pytest.approx(1 / 24, rel=0.25)
    assert found.scale == pytest.approx(0.213, rel=0.08)


def test_a_stray_leaf_does_not_change_m():
    found = fit(Degrees(degrees=np.r_[1, degrees("1/12", 3)]))
    assert [one.m.estimate for one in found.prototypes] == [3]


def test_a_bad_fit_has_no_parameters():
    found = fit(Degrees(degrees=np.random.default_rng(1).poisson(28, 1000)))
    assert (found.outcome, found.prototypes) == ("rejected", ())
    assert found.p_value < 0.001
    assert "does not fit" in found.summary
    assert "m =" not in found.summary


def test_values_far_beyond_every_prototype_reject_the_fit():
    found = fit(Degrees(degrees=np.r_[degrees("1/24", 2), 700, 800, 900]))
    assert (found.outcome, found.prototypes) == ("rejected", ())


def test_p_below_the_grid_is_not_a_finding():
    (only,) = fit(Degrees(degrees=degrees(1 / 132, 2))).prototypes
    assert parameters_label(only) == "p undetermined, m = 2"


def test_the_end_of_the_grid_describes_nothing():
    found = fit(Degrees(degrees=np.arange(50, 350).repeat(3)), max_prototypes=1)
    assert parameters_label(*found.closest) == "p undetermined, m undetermined"


@pytest.mark.parametrize("values", [[], [2.5], [3.0] * 500, [1.0, 2.0] * 500, range(1, 20)])
def test_says_when_there_is_too_little_to_fit(values):
    found = fit(Values(values=np.array(values, dtype=float)))
    assert (found.outcome, found.prototypes, found.ks) == ("too_few", (), None)


@pytest.mark.parametrize(
    "options", [{"nodes": 3}, {"nodes": 10**7}, {"max_prototypes": 0}, {"max_prototypes": 50}]
)
def test_refuses_options_past_their_limits(options):
    with pytest.raises(ParameterError, match=next(iter(options))):
        fit(Values(values=np.ones(3)), **options)
