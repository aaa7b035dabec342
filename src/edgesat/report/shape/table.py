"""The paper's question for many inputs, with a row for each."""

import polars as pl

from edgesat.findings import Findings
from edgesat.report.batch import Layout, estimate_cells, estimate_columns
from edgesat.report.shape.summaries import written
from edgesat.report.shape.text import fitted_parts, is_description, on_degrees, on_structure
from edgesat.support.text import number

_COLUMNS: dict[str, type[pl.DataType]] = {
    "file": pl.String,
    **dict.fromkeys(("nodes", "edges"), pl.Int64),
    **dict.fromkeys(("hump", "lookalike", "domain"), pl.String),
    **estimate_columns("exponent", "humpiness", "position", "p", "m"),
    **dict.fromkeys(("p_value", "p_value_joint", "hump_p_value", "tail_exponent"), pl.Float64),
    **dict.fromkeys(("p_and_m", "tail", "seed", "verdict", "error"), pl.String),
}


def _cells(findings: Findings) -> dict[str, str | None]:
    test, fit, parts = findings.hump, findings.models.get("saturation"), fitted_parts(findings)
    assert test is not None
    peak, star = test.position, "*" * is_description(findings)
    cells: dict[str, str | None] = {
        "Nodes": f"{findings.data.nodes:,}",
        "Shape": (test.lookalike or test.outcome).replace("_", " "),
        "Exponent": f"{test.exponent.estimate:.2f}" if test.exponent else None,
        "Hump at": f"{written(peak.estimate, test)} ({test.domain})" if peak else None,
    }
    for name in ("p", "m") if parts else ():
        values = (getattr(part, name) for part in parts)
        figures = (number(each.estimate, 2) if each.determined else "?" for each in values)
        cells[name] = ", ".join(figures) + star
    for heading, write in (("Degrees", on_degrees), ("Structure", on_structure)):
        cells[heading] = write(fit).replace("p-value ", "") if fit else None
    return cells


def _record(findings: Findings) -> dict[str, object]:
    test, tail, parts = findings.hump, findings.tail, fitted_parts(findings)
    assert test is not None
    record: dict[str, object] = {"lookalike": test.lookalike, "domain": test.domain}
    for name in ("exponent", "humpiness", "position"):
        record |= estimate_cells(name, getattr(test, name))
    for name in ("p", "m"):
        record |= estimate_cells(name, getattr(parts[0], name) if len(parts) == 1 else None)
    fit, standing = findings.models.get("saturation"), ("estimates", "description")
    is_supported = tail and not tail.is_short and tail.verdict != "rejected"
    tested = fit or findings.superposition
    return record | {
        "p_and_m": standing[is_description(findings)] if parts else None,
        "p_value": tested and tested.p_value,
        "p_value_joint": fit and fit.p_value_joint,
        "hump_p_value": test.p_value,
        "tail_exponent": tail.exponent if tail and is_supported else None,
    }


HUMPS = Layout(
    question="are these power laws that end in humps?",
    cells=_cells,
    legend=(
        "p and m are the edge-saturation model's. *: it is rejected, so they only describe.",
        "Degrees and Structure are its two tests, with their p-values.",
    ),
    record=_record,
    columns=_COLUMNS,
)
