"""The verdicts on the paper's claims, at the effort of a quick run."""

import numpy as np
import pytest

from edgesat.paper import degree_claims, example_claims, theory_claims
from edgesat.paper.examples import INTERMEDIATE_COUPLING, STRONG_COUPLING, Examples
from edgesat.paper.study import Study
from edgesat.support.parallel import Runner

FAILING_PARTS = {
    degree_claims.m_weakens_hump: ("p = 1/6", "p = 1/12"),
    degree_claims.start_does_not_matter: ("clique of 50",),
    theory_claims.hump_follows_crossover: ("their ratio is steady",),
}


@pytest.fixture(scope="module")
def study():
    return Study(seed=1, quick=True, runner=Runner())


@pytest.fixture(scope="module")
def examples(study):
    return Examples(study=study, fly=None, yeast=None)


@pytest.mark.parametrize("measure", degree_claims.DEGREE_CLAIMS + theory_claims.THEORY_CLAIMS)
def test_claims_about_the_model_get_their_documented_verdicts(study, measure):
    claim = measure(study)
    print(f"\n{claim.status}: {claim.claim} {claim.measured}")
    assert claim.parts_that_fail == FAILING_PARTS.get(measure, ())


def test_intermediate_coupling_gives_a_hump_and_strong_coupling_levels_the_weights(examples):
    claim = example_claims.intermediate_coupling_gives_a_hump(examples)
    print(f"\n{claim.measured}")
    assert claim.holds
    assert 0.1 < claim.measured["coupling 1.5"]["hump at w"] < 0.2
    assert examples.oscillators[INTERMEDIATE_COUPLING].link_order[-1] < 0.9
    np.testing.assert_allclose(examples.oscillators[STRONG_COUPLING].weights, 1 / 20, rtol=0.01)


def test_prototypes_are_fitted_to_the_weights_and_rejected(examples):
    print(f"\n{examples.weights_fit.summary}")
    assert examples.weights_fit.outcome == "rejected"
