"""The paper's claims about its real-world examples."""

from edgesat.api.shape import assess_hump
from edgesat.paper.claim import Claim, Measured, judge_claim
from edgesat.paper.examples import INTERMEDIATE_COUPLING, STRONG_COUPLING, Examples
from edgesat.shape.superposition import Superposition

_UNTESTED = "The paper's own data are not available, so its claim about them is not tested."


def intermediate_coupling_gives_a_hump(examples: Examples) -> Claim:
    found, measured = {}, dict[str, Measured]()
    for coupling, run in examples.oscillators.items():
        test = assess_hump(run.to_values(), rng=examples.study.seed_for("weights hump"))
        found[coupling] = test.has_hump
        measured[f"coupling {coupling:g}"] = {
            "hump at w": test.position.estimate if test.position else None,
            "test p": test.p_value,
            "global order": float(run.global_order[-1]),
            "link order": float(run.link_order[-1]),
        }
    return judge_claim(
        "Adaptive oscillators at intermediate coupling have a humped weight distribution.",
        figure="2a",
        criterion=f"The hump test finds one at coupling {INTERMEDIATE_COUPLING:g}, and none at "
        f"{STRONG_COUPLING:g}.",
        measured=measured,
        parts={
            "a hump at intermediate coupling": found[INTERMEDIATE_COUPLING],
            "none at strong coupling": not found[STRONG_COUPLING],
        },
    )


def prototypes_model_the_weights(examples: Examples) -> Claim:
    note = "The paper calls its own match qualitative. Here all prototypes end at one weight."
    return _prototypes_fit("the oscillators' weights", "2a", examples.weights_fit, note)


def prototypes_model_the_sizes(examples: Examples) -> Claim:
    subject = f"a distribution of sizes ({examples.sizes_title})"
    return _prototypes_fit(subject, "2b", examples.sizes_fit, _UNTESTED)


def model_fits_a_small_network(examples: Examples) -> Claim:
    fit = examples.network_fit
    return judge_claim(
        f"With p matched to its edges, the model fits a real network ({examples.network_title}).",
        figure="4f, 5",
        criterion="The calibrated test of the degrees does not reject it at the 5% level.",
        measured={
            **examples.network_parameters,
            "KS": fit.ks,
            "KS expected": fit.ks_expected,
            "test p": fit.p_value,
        },
        parts={"passes the test": not fit.rejected},
        note=f"{_UNTESTED} Few nodes make a weak test.",
    )


def _prototypes_fit(subject: str, figure: str, fit: Superposition, note: str) -> Claim:
    parts = {}
    if fit.ks is not None:
        parts = {"close in shape": fit.ks <= 0.05, "passes the test": fit.outcome == "fits"}
    return judge_claim(
        f"Superposed (p, m) prototypes model {subject}.",
        figure=figure,
        criterion="The best sum is within KS distance 0.05, and is not rejected at the 5% level.",
        measured={"prototypes": fit.n_prototypes, "KS": fit.ks, "test p": fit.p_value},
        parts=parts,
        note=note,
    )


EXAMPLE_CLAIMS = (
    intermediate_coupling_gives_a_hump,
    prototypes_model_the_weights,
    prototypes_model_the_sizes,
    model_fits_a_small_network,
)
