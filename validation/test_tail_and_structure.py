"""Error rates of the power-law test and of the structure checks."""

import numpy as np
import pytest

from edgesat.api.evidence import fit_tail
from edgesat.engine.grow import grow
from edgesat.evidence.tail import TAIL_LEVEL
from edgesat.fitting.structure import compare_structure
from edgesat.measure.structure import MEASURES
from edgesat.models.catalogue import RandomGraph, Saturation
from edgesat.network import Degrees
from edgesat.parallel import Runner

SAMPLES = 400


def tails(draw, count):
    generator = np.random.default_rng(1)
    return [
        fit_tail(Degrees(degrees=draw(generator)), replicates=19, rng=generator)
        for _ in range(count)
    ]


def test_true_power_laws_are_rejected_at_the_stated_level():
    fits = tails(lambda generator: generator.zipf(2.5, 500), SAMPLES)
    rejected = np.mean([fit.verdict == "rejected" for fit in fits])
    plausible = np.mean([fit.verdict == "plausible" for fit in fits])
    print(f"\nZipf samples: {rejected:.1%} rejected, {plausible:.1%} called plausible")
    assert abs(rejected - TAIL_LEVEL) <= 0.045
    assert plausible >= 0.75


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("Poisson", lambda generator: generator.poisson(4, 500)),
        ("geometric", lambda generator: generator.geometric(0.3, 500)),
    ],
)
def test_light_tails_are_never_called_plausible(name, draw):
    plausible = sum(fit.verdict == "plausible" for fit in tails(draw, 50))
    print(f"\n{name} samples: {plausible} of 50 called plausible")
    assert plausible == 0


@pytest.mark.parametrize(
    ("null", "model"), [("model", Saturation(p=0.2, m=2)), ("rewired", RandomGraph(edges=150))]
)
def test_structure_is_rarely_flagged_under_its_own_null(null, model):
    # A uniform random graph is also uniform given its degrees, which is what rewiring assumes.
    flagged = []
    for seed in range(SAMPLES):
        check = compare_structure(
            grow(50, model=model, rng=seed),
            model if null == "model" else None,
            replicates=39,
            rng=seed,
            runner=Runner(workers=1),
        )
        flagged.append([getattr(m, null).result != "predicted" for m in check.measures.values()])
    rates = dict(zip(MEASURES, np.mean(flagged, axis=0).tolist(), strict=True))
    print(f"\nflagged against {null}:", ", ".join(f"{k} {v:.1%}" for k, v in rates.items()))
    assert max(rates.values()) <= 0.08
    # The other measures take few values, and ties count as predicted.
    assert min(rates["clustering"], rates["assortativity"]) >= 0.02
