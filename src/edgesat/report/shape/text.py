"""The paper's question, answered: the shape of the degrees, and what its model makes of them."""

import numpy as np

from edgesat.findings import Findings
from edgesat.report.shape.summaries import LOOKALIKES, parameters_label, tail_doubt, written
from edgesat.report.snapshot.verdict import structural_misses
from edgesat.shape.superposition import Prototype
from edgesat.shape.tail import TailFit
from edgesat.snapshot.model_fit import ModelFit
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.text import counted, number, p_value

_MODEL = "the edge-saturation model"


def fitted_parts(findings: Findings) -> tuple[Prototype, ...]:
    """The paper's p and m, whether they fit or not: one pair for degrees, and a few for values."""
    if found := findings.superposition:
        return found.prototypes or found.closest
    if fit := findings.models.get("saturation"):
        return (Prototype(**fit.parameters, weight=Estimate(estimate=1, low=1, high=1)),)
    return ()


def is_description(findings: Findings) -> bool:
    """Whether a test rejects the model, so that its p and m only describe the data."""
    if findings.superposition:
        return findings.superposition.outcome != "fits"
    fit = findings.models.get("saturation")
    return fit is None or fit.rejected or fit.p_value <= LEVEL


def shape_sentence(findings: Findings) -> str:
    """Say in one sentence what shape the data have, and what the paper's model makes of them."""
    return "; ".join(filter(None, (_shape(findings), _model(findings)))) + "."


def _shape(findings: Findings) -> str:
    test, tail, observed = findings.hump, findings.tail, findings.observed
    assert test is not None
    nouns = f"{test.quantity}s"
    if test.outcome == "too_few":
        return f"The {nouns} are too few ({sum(observed.counts)}) to show a power law or a hump"
    if test.exponent and test.position:
        law = f"a power law with exponent {test.exponent.estimate:.2f}"
        peak = f"a hump near {written(test.position.estimate, test)} (domain {test.domain})"
        return f"The {nouns} follow {law} that ends in {peak}"
    excess = f" (an excess {LOOKALIKES[test.lookalike]})" if test.lookalike else ""
    opening = f"No hump is resolved in the {nouns}{excess}"
    if test.exponent and test.window:
        low, high = map(number, test.window)
        law = f"a power law from {low} to {high} (exponent {test.exponent.estimate:.2f})"
        return f"{opening}, which fall roughly as {law}{_tail(tail)}"
    if tail and tail.verdict == "plausible":
        return opening + _tail(tail)
    shares = np.cumsum(observed.counts) / sum(observed.counts)
    low, high = (number(observed.values[at]) for at in np.searchsorted(shares, [0.05, 0.95]))
    spread = f"are {low}" if low == high else f"lie from {low} to {high}"
    return f"No power law, and so no hump, can be made out in the {nouns} (nine in ten {spread})"


def _tail(tail: TailFit | None) -> str:
    """A rough power law must not be quoted without what the strict test makes of it."""
    if tail is None or tail.xmin is None:
        return ""
    if tail.verdict == "plausible":
        law = f"exponent {tail.exponent:.2f} ± {tail.exponent_error:.2f}"
        return f", and a strict power-law tail is plausible ({law} from {number(tail.xmin)} on)"
    doubts = {"rejected": "fails a strict test of one", "too_short": "is too short to support one"}
    return f", though their tail {doubts.get(tail.verdict) or tail_doubt(tail)}"


def _model(findings: Findings) -> str:
    if not (parts := fitted_parts(findings)):
        return ""
    model = f"a sum of {len(parts)} prototypes of {_MODEL}" if len(parts) > 1 else _MODEL
    at, fit = parameters_label(*parts), findings.models.get("saturation")
    test = f"p-value {p_value(fit.p_value, replicates=fit.replicates)}; " if fit else ""
    if fit.p_value <= LEVEL if fit else is_description(findings):
        return f"{model} does not fit them ({test}closest parameters {at})"
    plain = "; no saturation is needed" * all(part.p.high == 1 for part in parts)
    passes = f"{model} is consistent with them ({test}parameters {at}{plain})"
    if fit is None or fit.p_value_joint is None:
        return passes
    return f"{passes}{', but not' if fit.rejected else ' and'} with the network's structure"


def model_facts(findings: Findings) -> list[tuple[str, str]]:
    """Labelled lines on the paper's model: its parameters, and each of its tests."""
    parts, fit = fitted_parts(findings), findings.models.get("saturation")
    if not parts:
        return [("Model", findings.verdict.removeprefix(findings.shape).strip())]
    parameters = f"{parameters_label(*parts, intervals=True)}, with 95% intervals"
    if is_description(findings):
        parameters = f"{parameters_label(*parts)}: a description only, since the model is rejected"
    meanings = "Here p is the share of steps that add a node, and m the links that it brings"
    facts = [("Model", f"{parameters}. {meanings}.")]
    if fit is None:
        return facts
    gaps = f"KS distance {fit.ks:.3f}, against {fit.ks_expected:.3f} for the model's own networks"
    if not fit.edges_in_reach:
        made = counted(round(fit.mean_edges), "edge")
        gaps = f"the model cannot match the number of edges, and comes closest with about {made}"
    return [
        *facts,
        ("Degrees", f"{on_degrees(fit).capitalize()}: {gaps}."),
        ("Structure", f"{on_structure(fit).capitalize()}{_misses(findings, fit)}."),
    ]


def on_degrees(fit: ModelFit) -> str:
    """Write the outcome of the test of degrees."""
    chance = p_value(fit.p_value, replicates=fit.replicates)
    return f"{'rejected' if fit.p_value <= LEVEL else 'passes'} (p-value {chance})"


def on_structure(fit: ModelFit) -> str:
    """Write the outcome of the test of degrees and structure together."""
    if fit.p_value_joint is None:
        return "not tested"
    return f"{'rejected' if fit.rejected else 'passes'} (p-value {fit.written_p_value})"


def _misses(findings: Findings, fit: ModelFit) -> str:
    if fit.p_value_joint is None:
        return " without edges" if findings.data.kind == "degrees" else " in so large a network"
    misses = structural_misses(fit, findings.statistics, every=False) if fit.rejected else ""
    return " in a joint test with the degrees" + f": the network has {misses}" * bool(misses)
