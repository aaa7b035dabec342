"""Error rates of the power-law test, and how well it finds the exponent."""

import numpy as np
import pytest

from edgesat.api.shape import fit_tail
from edgesat.shape.tail import TAIL_LEVEL


def tails(draw, count):
    generator = np.random.default_rng(1)
    return [
        fit_tail(draw(generator), replicates=99, rng=generator, workers=1) for _ in range(count)
    ]


def above_a_flat_body(generator):
    return np.append(generator.uniform(0, 5, 250), 5 * (1 + generator.pareto(1.5, 250)))


POWER_LAWS = {
    "Zipf, 500 values": lambda generator: generator.zipf(2.5, 500),
    "Zipf, 100 values": lambda generator: generator.zipf(2.5, 100),
    "Pareto above a flat body": above_a_flat_body,
    "Pareto to one decimal": lambda generator: (1 + generator.pareto(1.5, 500)).round(1),
}


@pytest.mark.parametrize("name", POWER_LAWS)
def test_true_power_laws_are_rejected_at_the_stated_level(name):
    fits = tails(POWER_LAWS[name], 400)
    rejected = np.mean([fit.verdict == "rejected" for fit in fits])
    plausible = np.mean([fit.verdict == "plausible" for fit in fits])
    covered = np.mean([abs(fit.exponent - 2.5) <= 1.96 * fit.exponent_error for fit in fits])
    print(
        f"\n{name}: {rejected:.1%} rejected, {plausible:.1%} plausible, median exponent "
        f"{np.median([fit.exponent for fit in fits]):.2f}, covered in {covered:.1%}"
    )
    assert abs(rejected - TAIL_LEVEL) <= 0.045
    assert covered >= 0.92
    assert plausible >= 0.75 or name != "Zipf, 500 values"


@pytest.mark.parametrize(
    ("name", "draw", "most"),
    [
        ("Poisson", lambda generator: generator.poisson(4, 500), 0),
        ("geometric", lambda generator: generator.geometric(0.3, 500), 0),
        ("lognormal", lambda generator: generator.lognormal(0, 2, 500), 50),
    ],
)
def test_other_laws_are_seldom_called_plausible(name, draw, most):
    plausible = sum(fit.verdict == "plausible" for fit in tails(draw, 100))
    print(f"\n{name} samples: {plausible} of 100 called plausible")
    assert plausible <= most
