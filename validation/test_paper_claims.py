"""The verdicts on the paper's claims, at the effort of a quick run."""

import numpy as np
import pytest

from edgesat.paper import claims
from edgesat.paper.study import Study
from edgesat.support.parallel import Runner

FAILING_PARTS = {
    claims.m_weakens_hump: ("p = 1/6", "p = 1/12"),
    claims.start_does_not_matter: ("clique of 50",),
    claims.hump_follows_crossover: ("their ratio is steady",),
}


@pytest.fixture(scope="module")
def study():
    return Study(seed=1, quick=True, runner=Runner())


@pytest.mark.parametrize("measure", claims.CLAIMS[:17])
def test_claims_about_the_model_get_their_documented_verdicts(study, measure):
    claim = measure(study)
    print(f"\n{claim.status}: {claim.claim} {claim.measured}")
    assert claim.parts_that_fail == FAILING_PARTS.get(measure, ())


def test_intermediate_coupling_gives_a_hump_and_strong_coupling_levels_the_weights(study):
    claim = claims.intermediate_coupling_gives_a_hump(study)
    print(f"\n{claim.measured}")
    assert claim.holds
    assert 0.1 < claim.measured["coupling 1.5"]["hump at w"] < 0.2
    assert study.oscillators[0].link_order[-1] < 0.9
    np.testing.assert_allclose(study.oscillators[1].weights, 1 / 20, rtol=0.01)


def test_prototypes_are_fitted_to_the_weights_and_rejected(study):
    print(f"\n{study.weights_fit.summary}")
    assert study.weights_fit.outcome == "rejected"
