from dataclasses import replace

import numpy as np
import pytest

from edgesat.estimate import Estimate
from edgesat.fitting.model_fit import Band, ModelFit
from edgesat.fitting.verdict import (
    are_inside_edges_needed,
    best_model,
    does_saturation_matter,
    write_verdict,
)


def fit(p_value, share=None, highest_p=0.5):
    return ModelFit(
        parameters={"p": Estimate(estimate=0.3, low=0.1, high=highest_p)},
        priors={},
        ks=0.1,
        ks_expected=0.1,
        p_value=p_value,
        p_value_error=0.01,
        replicates=999,
        rejected=p_value <= 0.05,
        edges_in_reach=True,
        mean_edges=100,
        lost_share=share and Estimate(estimate=sum(share) / 2, low=share[0], high=share[1]),
        misses=(),
        band=Band(degrees=(), mean=(), low=(), high=()),
        nodes=100,
        settings={},
    )


HIGH, LOW, WIDE = (0.3, 0.4), (0.05, 0.1), (0.1, 0.5)


@pytest.mark.parametrize(
    ("saturation", "attachment", "extended", "expected"),
    [
        (fit(0.5, HIGH), fit(0.01), fit(0.5, WIDE), ("saturation", "yes", "yes")),
        (fit(0.5, LOW), fit(0.01), fit(0.5, LOW), ("saturation", "yes", "no")),
        (fit(0.5, LOW), fit(0.01), fit(0.5, WIDE), ("saturation", "yes", "unknown")),
        (fit(0.01, HIGH), fit(0.01), fit(0.5, WIDE), ("extended", "yes", "unknown")),
        (fit(0.5, HIGH), fit(0.5), fit(0.5, HIGH), ("saturation", "unknown", "unknown")),
        (fit(0.01, HIGH), fit(0.5), fit(0.5, LOW), ("attachment", "no", "no")),
        (fit(0.01, HIGH), fit(0.01), fit(0.01, HIGH), (None, "unknown", "unknown")),
        (fit(0.01, HIGH), fit(0.04), fit(0.06, WIDE, 1), ("extended", "unknown", "unknown")),
        (fit(0.5, HIGH), None, None, ("saturation", "unknown", "unknown")),
    ],
)
def test_answers_claim_no_more_than_the_fits_show(saturation, attachment, extended, expected):
    named = {"saturation": saturation, "attachment": attachment, "extended": extended}
    fits = {name: one for name, one in named.items() if one}
    questions = (are_inside_edges_needed, does_saturation_matter)
    assert (best_model(fits), *(ask(fits, 100)[0] for ask in questions)) == expected
    assert [ask(fits, 20)[0] for ask in questions] == ["unknown", "unknown"]


@pytest.mark.parametrize(("ks", "is_explained"), [(0.1, True), (0.3, False)])
def test_a_rejection_with_a_usual_gap_says_what_else_the_test_sees(ks, is_explained):
    fits = {name: replace(fit(0.01), ks=ks) for name in ("saturation", "attachment")}
    assert ("also weighs hubs" in write_verdict(fits, np.full(100, 4))) == is_explained
