"""How often the structure check flags a true model."""

import pytest

import edgesat as es
from validation.planted import share, snapshot

SAMPLES = 400


@pytest.mark.parametrize("null", ["model", "rewired"])
def test_structure_is_rarely_flagged_under_its_own_null(null):
    # A uniform random graph is also uniform given its degrees, which is what rewiring assumes.
    truth = es.Saturation(p=0.2, m=2) if null == "model" else es.RandomGraph(edges=150)
    flagged = []
    for seed in range(SAMPLES):
        network, model = es.grow(50, model=truth, rng=seed), None
        if null == "model":
            fit = snapshot(network.degrees, seed, "saturation").fits["saturation"]
            model = es.Saturation(p=fit.settings["p"], m=fit.settings["m"])
        check = es.compare_structure(network, model, replicates=39, rng=seed, workers=1)
        flagged.append(any(getattr(m, null).result != "predicted" for m in check.measures.values()))
    assert 0.02 <= share(f"any measure flagged against {null}", flagged) <= 0.08
