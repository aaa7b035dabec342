"""The phrases that the terminal summary, the report and the comparison share."""

from collections.abc import Iterable

from edgesat.answers import Answer, MechanismAnswer, probability
from edgesat.findings import Findings
from edgesat.measure.description import Description
from edgesat.mechanisms.catalogue import catalogue
from edgesat.snapshot.model_fit import Miss
from edgesat.snapshot.structure import MOST_EDGES, StructureCheck
from edgesat.support.estimate import Estimate
from edgesat.support.text import counted, interval, listed, number, percent

ANSWERS = {"yes": "yes", "no": "no", "unknown": "cannot tell"}
REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""


def size(data: Description) -> str:
    """Say how large the data are."""
    if data.kind == "values":
        return counted(data.nodes, "value")
    edges = "" if data.edges is None else f", {counted(data.edges, 'edge')}"
    return f"{counted(data.nodes, 'node')}{edges}, largest degree {data.max_degree:,}"


def parameters(findings: Findings, name: str) -> list[str]:
    """Write a model's parameters. Those of a rejected model are not findings: it has none."""
    fit = findings.models[name]
    if fit.rejected:
        return []
    found = [f"{key} = {interval(each)}" for key, each in fit.parameters.items() if each.determined]
    left_open = [key for key, each in fit.parameters.items() if not each.determined]
    return found + [f"{listed(left_open)} undetermined"] * bool(left_open)


def outcome(findings: Findings, name: str) -> str:
    """Say what the test made of a model."""
    fit = findings.models[name]
    if not fit.rejected:
        return "simplest that fits" if name == findings.best_model else "not rejected"
    if not fit.edges_in_reach:
        return "rejected: edge count"
    return "rejected, closest" if name == findings.shown_model else "rejected"


def chance(findings: Findings, name: str) -> str:
    """Write a mechanism's probability, where there is one that can be relied on."""
    found = findings.mechanisms[name].probability
    return "" if not found or findings.only_describes else probability(found)


def reasons(findings: Findings) -> list[tuple[list[str], str]]:
    """Each reason once, with the mechanisms to which it applies."""
    shared: dict[str, list[str]] = {}
    for name, answer in findings.mechanisms.items():
        shared.setdefault(answer.reason, []).append(name)
    return [(names, reason) for reason, names in shared.items()]


def snapshot_alone(findings: Findings) -> str:
    """Where the order of edges gives the answers, say what the finished network suggests."""
    if findings.snapshot is None:
        return ""
    needed = [name for name, each in findings.snapshot.mechanisms.items() if each.needed == "yes"]
    named = [set_in_words([name]) for name in needed]
    named += [f"at least one of {set_in_words(group)}" for group in findings.snapshot.either]
    suggestion = "; ".join(named) or "no mechanism in particular"
    return f"Without its times, which are the stronger evidence, the network suggests {suggestion}."


def degree_range(miss: Miss) -> str:
    """Write the degrees that a miss covers."""
    return f"{miss.low:,}" if miss.low == miss.high else f"{miss.low:,}–{miss.high:,}"


def direction(miss: Miss) -> str:
    """Say on which side of the model the data lie."""
    return "too many" if miss.observed > miss.expected else "too few"


def precision(findings: Findings) -> str:
    """State the Monte Carlo precision of the model tests, if there were any."""
    fits = findings.models.values()
    if not fits:
        return ""
    counts = sorted({fit.replicates_joint or fit.replicates for fit in fits})
    replicates = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    error = max(fit.p_value_joint_error or fit.p_value_error for fit in fits)
    return f"{replicates} networks per test; Monte Carlo error of p-values up to ±{error:.2g}."


def against_rewiring(check: StructureCheck | None) -> str:
    """Say whether the degrees alone account for the clustering."""
    measure = check and check.measures["clustering"]
    if not measure or measure.observed is None or (rewired := measure.rewired) is None:
        return ""
    reading = {
        "too high": "more than the degrees alone explain",
        "too low": "less than the degrees alone would give",
        "predicted": "which the degrees alone explain",
    }[rewired.result]
    median, low, high = (number(each, 2) for each in (rewired.median, rewired.low, rewired.high))
    return (
        f"Clustering is {number(measure.observed, 2)}, {reading}: rewired with the same degrees, "
        f"the network has {median}{f' ({low} to {high})' if low != high else ''}."
    )


def structure_summary(check: StructureCheck, n_edges: int) -> str:
    """Say which measures are as predicted: by the model, or without one by rewiring."""
    checks, opening = check.measures.values(), "Against the model"
    results = [(each.label, each.model.result) for each in checks if each.model]
    if not results:
        opening = "Against rewiring"
        results = [(each.label, each.rewired.result) for each in checks if each.rewired]
    if not results:
        reason = f"more than {MOST_EDGES:,} edges" if n_edges else "no edges"
        return f"Structure was not compared with simulated networks: the data have {reason}."
    wordings = {"predicted": "as predicted", "too high": "higher", "too low": "lower"}
    parts = [
        f"{wording} in {listed(labels)}"
        for outcome, wording in wordings.items()
        if (labels := [label for label, result in results if result == outcome])
    ]
    return f"{against_rewiring(check)} {opening}, the data are {'; '.join(parts)}.".strip()


def set_in_words(names: Iterable[str], last: str = "and") -> str:
    return listed((catalogue()[name].phrase for name in names), last) or "none of them"


def effect_in_words(name: str, effect: Estimate) -> str:
    """Say how large an effect is.

    >>> effect_in_words("closure", Estimate(estimate=0.61, low=0.5, high=0.7))
    'about 6 in 10 links are chosen to close a triangle'
    """
    return catalogue()[name].effect.in_words(effect.estimate)


def effect_in_figures(name: str, answer: MechanismAnswer) -> str:
    """The effect with its 95% interval; only the interval, where it leaves the size open."""
    effect, size = answer.effect, catalogue()[name].effect
    write = size.in_figures
    if effect is None or (effect.low == effect.high and not effect.determined):
        return ""
    if write(effect.low) == write(effect.high):
        return write(effect.estimate)
    ends = f"{write(effect.low)} to {write(effect.high)}"
    if answer.needed != "no":
        return f"{write(effect.estimate)} ({ends})" if effect.determined else ends
    bound = f"at most {write(effect.high).removeprefix('<')}" if effect.low == 0 else ends
    return f"if any, {bound}" if max(-effect.low, effect.high) > size.small else bound


def saturation_answer(inside: MechanismAnswer, lost: Estimate | None) -> tuple[Answer, str]:
    """Does saturation matter? `lost` is the share of steps that it costs, if that is known."""
    if inside.needed == "no":
        return "no", "There are too few inside edges to lose any."
    if lost is None:
        return "unknown", inside.reason
    bar = percent(REAL_SHARE)
    if lost.high < 0.01:
        return "no", "Fewer than 1 in 100 steps can have been lost on pairs already linked."
    spent = f"Between {percent(lost.low)} and {percent(lost.high)} of steps fell on linked pairs"
    if lost.high < REAL_SHARE:
        return "no", f"{spent}, which is under the bar of {bar}."
    if lost.low < REAL_SHARE:
        return "unknown", f"{spent}; that may be under or over the bar of {bar}."
    if inside.needed == "yes":
        return "yes", f"{spent}. A snapshot cannot tell whether those steps were lost or retried."
    return "unknown", f"{spent}, but the data do not show that inside edges are needed."
