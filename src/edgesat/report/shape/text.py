"""The paper's question, answered: the shape of the degrees, and what its model makes of them."""

import numpy as np

from edgesat.findings import Findings
from edgesat.report.shape.summaries import LOOKALIKES, parameters_label
from edgesat.report.snapshot.verdict import structural_misses
from edgesat.shape.superposition import Prototype
from edgesat.snapshot.model_fit import ModelFit
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.text import counted, interval, number, p_value, percent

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
    clauses = _shape(findings), _model(findings)
    return "; ".join(filter(None, clauses)) + "."


def _shape(findings: Findings) -> str:
    test, tail, observed = findings.hump, findings.tail, findings.observed
    assert test is not None
    nouns = f"{test.quantity}s"
    if test.outcome == "too_few":
        return f"The {nouns} are too few ({sum(observed.counts)}) to show a power law or a hump"
    if test.exponent and test.position:
        return (
            f"The {nouns} follow a power law with exponent {test.exponent.estimate:.2f} that "
            f"ends in a hump near {test.written_position} (domain {test.domain})"
        )
    ending = "no hump is resolved"
    if test.lookalike:
        ending += f" (an excess {LOOKALIKES[test.lookalike]})"
    if tail and tail.verdict == "plausible" and tail.xmin:
        law = f"exponent {tail.exponent:.2f} from {number(tail.xmin)} on"
        return f"The {nouns} have a tail like a power law with {law}, and {ending}"
    if test.exponent and test.window:
        law = f"a power law with exponent {test.exponent.estimate:.2f}"
        low, high = map(number, test.window)
        return f"The {nouns} from {low} to {high} are near {law}, and {ending}"
    ends = np.quantile(
        observed.values, [0.05, 0.95], weights=observed.counts, method="inverted_cdf"
    )
    low, high = map(number, ends)
    spread = f"are {low}" if low == high else f"lie from {low} to {high}"
    return f"No power law, and so no hump, can be made out in the {nouns} (nine in ten {spread})"


def _model(findings: Findings) -> str:
    if not (parts := fitted_parts(findings)):
        return ""
    at = " and ".join(parameters_label(part, weighted=len(parts) > 1) for part in parts)
    if findings.superposition:
        model = f"a sum of {len(parts)} prototypes of {_MODEL}" if len(parts) > 1 else _MODEL
        if is_description(findings):
            return f"{model} does not fit them (closest at {at})"
        return f"{model} is consistent with them (parameters {at})"
    fit = findings.models["saturation"]
    if fit.p_value <= LEVEL:
        return f"{_MODEL} does not fit them (closest at {at})"
    if fit.rejected:
        return (
            f"{_MODEL} describes them (parameters {at}), but does not fit the network's structure"
        )
    plain = "; no saturation is needed" * (parts[0].p.high == 1)
    structure = " and with the network's structure" * (fit.p_value_joint is not None)
    return f"{_MODEL} is consistent with them{structure} (parameters {at}{plain})"


def model_facts(findings: Findings) -> list[tuple[str, str]]:
    """Labelled lines on the paper's model: its parameters, and each of its tests."""
    parts, fit = fitted_parts(findings), findings.models.get("saturation")
    if not parts:
        return [("Model", findings.verdict.removeprefix(findings.shape).strip())]
    if is_description(findings):
        at = "; ".join(parameters_label(part, weighted=len(parts) > 1) for part in parts)
        parameters = f"{at}: a description only, since the model is rejected."
    else:
        each = (
            f"{percent(part.weight.estimate)} with " * (len(parts) > 1)
            + f"p = {interval(part.p, 2)}, m = {interval(part.m)}"
            for part in parts
        )
        parameters = f"{'; '.join(each)}, with 95% intervals.".replace("= und", "und")
    meanings = "p: the share of steps that add a node; m: the links that it brings."
    facts = [("Model", f"{parameters} ({meanings})")]
    if fit is None:
        return facts
    gaps = f"KS gap {fit.ks:.3f}, where {fit.ks_expected:.3f} is usual"
    if not fit.edges_in_reach:
        gaps = f"it makes about {counted(round(fit.mean_edges), 'edge')} on so many nodes"
    return [
        *facts,
        ("Degrees", f"{on_degrees(fit).capitalize()}: {gaps}."),
        ("Structure", f"{on_structure(fit).capitalize()}{_misses(findings, fit)}."),
    ]


def on_degrees(fit: ModelFit) -> str:
    """Write the outcome of the test of degrees."""
    written = p_value(fit.p_value, replicates=fit.replicates)
    return f"{'rejected' if fit.p_value <= LEVEL else 'passes'} (p-value {written})"


def on_structure(fit: ModelFit) -> str:
    """Write the outcome of the test of degrees and structure together."""
    if fit.p_value_joint is None:
        return "not tested"
    return f"{'rejected' if fit.rejected else 'passes'} (p-value {fit.written_p_value})"


def _misses(findings: Findings, fit: ModelFit) -> str:
    if fit.p_value_joint is None:
        return " without edges" if findings.data.kind == "degrees" else " in so large a network"
    misses = structural_misses(fit, findings.statistics, every=False) if fit.rejected else ""
    return ", together with the degrees" + f": the network has {misses}" * bool(misses)
