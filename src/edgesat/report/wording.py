"""The phrases that the terminal summary, the report and the comparison share."""

from edgesat.findings import Findings
from edgesat.measure.description import Description
from edgesat.snapshot.model_fit import Miss
from edgesat.snapshot.structure import MOST_EDGES, StructureCheck
from edgesat.support.text import counted, interval, listed

ANSWERS = {"yes": "yes", "no": "no", "unknown": "cannot tell"}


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
    return [
        f"{parameter}{' =' if value.determined else ''} {interval(value)}"
        for parameter, value in fit.parameters.items()
    ]


def outcome(findings: Findings, name: str) -> str:
    """Say what the test made of a model."""
    fit = findings.models[name]
    if not fit.rejected:
        return "simplest that fits" if name == findings.best_model else "not rejected"
    if not fit.edges_in_reach:
        return "rejected: edge count"
    return "rejected, closest" if name == findings.shown_model else "rejected"


def is_told_by_time(findings: Findings) -> bool:
    """Whether the verdict is that of the order of edges, and not of the finished network."""
    return findings.history is not None and findings.verdict == findings.history.summary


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
    return f"{opening}, the data are {'; '.join(parts)}."
