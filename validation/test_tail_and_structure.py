"""Error rates of the structure checks."""

import numpy as np
import pytest

from edgesat.engine.grow import grow
from edgesat.fitting.structure import compare_structure
from edgesat.measure.structure import MEASURES
from edgesat.models.random_graph import RandomGraph
from edgesat.models.saturation import Saturation
from edgesat.parallel import Runner

SAMPLES = 400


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
