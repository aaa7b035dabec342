"""Many fits in one table: for the terminal, for a spreadsheet and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from edgesat.findings import Findings
from edgesat.report import wording
from edgesat.report.degree_plots import plot_survival
from edgesat.report.html import embed_plot, render
from edgesat.report.terminal import align
from edgesat.text import number, p_value, printable

HEADINGS = (
    "File",
    "Nodes",
    "Edges",
    "Best model",
    "p-value",
    "p",
    "m",
    "Inside edges",
    "Saturation",
)

_SIDES = "<>><>>><<"
_MOST_PLOTS = 60
_PARAMETERS = ("p", "m", "c", "m_spread", "a", "fitness_spread")
_ENDS = {"": "estimate", "_low": "low", "_high": "high"}
_COLUMNS = {
    "file": pl.String,
    "nodes": pl.Int64,
    "edges": pl.Int64,
    "best_model": pl.String,
    "closest_model": pl.String,
    "ks": pl.Float64,
    "ks_expected": pl.Float64,
    "p_value": pl.Float64,
    "inside_edges_needed": pl.String,
    "saturation_matters": pl.String,
    **{name + end: pl.Float64 for name in (*_PARAMETERS, "lost_share") for end in _ENDS},
    "hump": pl.String,
    "tail": pl.String,
    "seed": pl.String,
    "verdict": pl.String,
    "error": pl.String,
}


@dataclass(frozen=True, kw_only=True)
class Row:
    """One input's findings, or else the reason why it has none."""

    name: str
    findings: Findings | None = None
    error: str | None = None


def comparison_table(rows: Sequence[Row]) -> pl.DataFrame:
    """Return a row for each input, with the parameters of its best model where determined."""
    records = [
        {"file": printable(row.name), "error": row.error and printable(row.error)}
        | (_record(row.findings) if row.findings else {})
        for row in rows
    ]
    return pl.DataFrame(records, schema=_COLUMNS)


def summarise_comparison(rows: Sequence[Row], seed: int) -> str:
    """Return the table as plain text, with the cause of each failure below it."""
    failures = [printable(f"{row.name} failed: {row.error}") for row in rows if row.error]
    legend = [
        "p and m are the best model's; ? is undetermined. With none, the p-value is the closest's.",
        "Inside edges: are they needed? Saturation: does it matter?",
        f"Seed {seed}. Fit one file with this seed to see its row in full.",
    ]
    blocks = [align([HEADINGS, *map(_cells, rows)], _SIDES), failures, legend]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def render_comparison(rows: Sequence[Row], seed: int) -> str:
    """Return a self-contained HTML page: the table, then each input's verdict."""
    drawn = len(rows) <= _MOST_PLOTS
    plots = [
        embed_plot(plot_survival, row.findings, panel=(4.2, 2.9))
        if drawn and row.findings
        else None
        for row in rows
    ]
    return render(
        "comparison.html",
        rows=rows,
        headings=HEADINGS,
        sides=_SIDES,
        cells=[_cells(row) for row in rows],
        plots=plots,
        seed=seed,
        wording=wording,
    )


def _cells(row: Row) -> list[str]:
    findings = row.findings
    if findings is None:
        return [row.name, "", "", "failed", "", "", "", "", ""]
    data, shown = findings.data, findings.shown_model
    answers = (findings.inside_edges_needed, findings.saturation_matters)
    return [
        row.name,
        f"{data.nodes:,}",
        "–" if data.edges is None else f"{data.edges:,}",
        findings.best_model or ("none fits" if shown else "not judged"),
        p_value(findings.models[shown].deciding_p_value) if shown else "–",
        _best_estimate(findings, "p"),
        _best_estimate(findings, "m"),
        *(wording.ANSWERS[answer] for answer in answers),
    ]


def _best_estimate(findings: Findings, parameter: str) -> str:
    best = findings.best_model
    value = findings.models[best].parameters.get(parameter) if best else None
    if value is None:
        return "–"
    return number(value.estimate, 2) if value.determined else "?"


def _record(findings: Findings) -> dict[str, object]:
    record: dict[str, object] = {
        "nodes": findings.data.nodes,
        "edges": findings.data.edges,
        "best_model": findings.best_model,
        "closest_model": findings.closest_model,
        "inside_edges_needed": findings.inside_edges_needed,
        "saturation_matters": findings.saturation_matters,
        "hump": findings.hump and findings.hump.outcome,
        "tail": findings.tail and findings.tail.verdict,
        "seed": str(findings.provenance.seed),
        "verdict": findings.verdict,
    }
    if findings.shown_model is None:
        return record
    fit = findings.models[findings.shown_model]
    record |= {"ks": fit.ks, "ks_expected": fit.ks_expected, "p_value": fit.p_value}
    if not fit.rejected:
        for name, value in {**fit.parameters, "lost_share": fit.lost_share}.items():
            if value is not None and value.determined:
                record |= {name + end: getattr(value, field) for end, field in _ENDS.items()}
    return record
