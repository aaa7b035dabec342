"""The phrases that the terminal summary, the report and the comparison share."""

from edgesat.estimate import Estimate
from edgesat.findings import Findings
from edgesat.fitting.model_fit import Miss
from edgesat.history.paper_rule import HistoryFit
from edgesat.measure.description import Description
from edgesat.text import counted, number

ANSWERS = {"yes": "yes", "no": "no", "unknown": "cannot tell"}


def size(data: Description) -> str:
    """Say how large the data are."""
    if data.kind == "values":
        return counted(data.nodes, "value")
    edges = "" if data.edges is None else f", {counted(data.edges, 'edge')}"
    return f"{counted(data.nodes, 'node')}{edges}, largest degree {data.max_degree:,}"


def interval(value: Estimate) -> str:
    """Write an estimate with its interval, or say that there is none to give.

    >>> interval(Estimate(estimate=0.5, low=0.31, high=0.7))
    '0.5 (0.31–0.7)'
    >>> interval(Estimate(estimate=0.5, low=0.01, high=1, determined=False))
    'undetermined'
    """
    if not value.determined:
        return "undetermined"
    if value.low == value.high:
        return number(value.estimate)
    dash = " to " if value.low < 0 else "–"
    return f"{number(value.estimate)} ({number(value.low)}{dash}{number(value.high)})"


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


def history(fit: HistoryFit) -> str:
    """Summarise a history, whose p is no mechanism's unless the paper's model fits."""
    return f"Descriptive only. {fit.summary}" if fit.descriptive else fit.summary


def degree_range(miss: Miss) -> str:
    """Write the degrees that a miss covers."""
    return f"{miss.low:,}" if miss.low == miss.high else f"{miss.low:,}–{miss.high:,}"


def direction(miss: Miss) -> str:
    """Say on which side of the model the data lie."""
    return "too many" if miss.observed > miss.expected else "too few"


def p_value(value: float) -> str:
    """Write a p-value, without rounding it onto zero or across the 5% level.

    >>> p_value(0.001), p_value(0.0504), p_value(1e-7)
    ('0.001', '0.0504', '<0.001')
    """
    if value < 0.001:
        return "<0.001"
    return f"{value:.4f}" if 0.05 < value < 0.0505 else f"{value:.3f}"


def precision(findings: Findings) -> str:
    """State the Monte Carlo precision of the model tests, if there were any."""
    fits = [fit for fit in findings.models.values() if fit.replicates]
    if not fits:
        return ""
    counts = sorted({fit.replicates for fit in fits})
    replicates = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    error = max(fit.p_value_error for fit in fits)
    return f"{replicates} networks per test; Monte Carlo error of p-values up to ±{error:.2g}."
