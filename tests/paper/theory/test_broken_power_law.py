import dataclasses

import numpy as np
import pytest

from edgesat.errors import InputError
from edgesat.measure.saturation import SaturationCurve
from edgesat.paper.theory.broken_power_law import BrokenPowerLaw, fit_broken_power_law

PLANTED = BrokenPowerLaw(
    prefactor=0.4, alpha=-0.7, beta=1.05, gamma=0.6, crossover_prefactor=1.5, lambda_=0.55
)


def curves(law, times, top=lambda t: 5 * t**0.55):
    every = {t: np.arange(2, int(top(t))) for t in times}
    return {
        t: SaturationCurve(degrees=k, saturation=law(k, t), counts=1000 // k + 1)
        for t, k in every.items()
    }


@pytest.mark.parametrize("gamma", [0.3, 0.6, 1.3])
def test_fit_recovers_a_planted_law_whichever_slope_is_steeper(gamma):
    planted = dataclasses.replace(PLANTED, gamma=gamma, log_error=0)
    fitted = fit_broken_power_law(curves(planted, [50, 200, 1000]))
    assert dataclasses.asdict(fitted) == pytest.approx(dataclasses.asdict(planted), abs=1e-4)


def test_law_is_continuous_at_the_crossover_and_capped():
    crossover = PLANTED.crossover(100)
    below, above, far = PLANTED([crossover * 0.999999, crossover * 1.000001, 1e6], 100)
    assert below == pytest.approx(above, rel=1e-5)
    assert far == 1


@pytest.mark.parametrize(
    "scant",
    [{}, curves(PLANTED, [100]), curves(PLANTED, [100, 200], lambda t: 6)],
    ids=["no time", "one time", "four degrees"],
)
def test_curves_that_cannot_determine_the_law_are_refused(scant):
    with pytest.raises(InputError, match="does not determine"):
        fit_broken_power_law(scant)
