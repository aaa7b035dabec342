"""Many fits in one table: for the terminal, for a spreadsheet and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from edgesat.findings import Findings
from edgesat.models.composed.model import MECHANISMS
from edgesat.report import wording
from edgesat.report.groups.survival import draw_fits
from edgesat.report.html import embed, render
from edgesat.report.terminal import align
from edgesat.support.estimate import Estimate
from edgesat.support.text import number, p_value, printable

_ENDS = {"": "estimate", "_low": "low", "_high": "high"}
# Every table has these, so that tables of different runs line up. Other parameters come last.
_ALWAYS = ("p", "m", "c", "m_spread", "a", "fitness_spread", "lost_share")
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
    **{name + end: pl.Float64 for name in _ALWAYS for end in _ENDS},
    "hump": pl.String,
    "tail": pl.String,
    "seed": pl.String,
    "verdict": pl.String,
    "error": pl.String,
    "p_value_joint": pl.Float64,
    "explanation": pl.String,
    **{f"{each.name}_needed": pl.String for each in MECHANISMS},
    **{f"{each.name}_by_time": pl.String for each in MECHANISMS},
    **{f"{each.name}_effect{end}": pl.Float64 for each in MECHANISMS for end in _ENDS},
}


@dataclass(frozen=True, kw_only=True)
class Row:
    """One input's findings, or else the reason why it has none."""

    name: str
    findings: Findings | None = None
    error: str | None = None


def comparison_table(rows: Sequence[Row]) -> pl.DataFrame:
    """Return a row for each input: its answers, and its best model's determined parameters."""
    records = [
        {"file": printable(row.name), "error": row.error and printable(row.error)}
        | (_record(row.findings) if row.findings else {})
        for row in rows
    ]
    further = {key: pl.Float64 for record in records for key in record if key not in _COLUMNS}
    return pl.DataFrame(records, schema=_COLUMNS | further)


def summarise_comparison(rows: Sequence[Row], seed: int) -> str:
    """Return the table as plain text, with the cause of each failure below it."""
    headings, sides, cells = _overview(rows)
    failures = [printable(f"{row.name} failed: {row.error}") for row in rows if row.error]
    legend = [*_legend(rows), f"Seed {seed}. Fit one file with this seed to see its row in full."]
    blocks = [align([headings, *cells], sides), failures, legend]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def render_comparison(rows: Sequence[Row], seed: int) -> str:
    """Return a self-contained HTML page: the table, the degrees, then each input's verdict."""
    headings, sides, cells = _overview(rows)
    fits = [(row.name, row.findings) for row in rows if row.findings]
    figure = draw_fits(fits) if fits else None
    return render(
        "comparison.html",
        rows=rows,
        headings=headings,
        sides=sides,
        cells=cells,
        legend=_legend(rows),
        mechanisms=MECHANISMS if _have_mechanisms(rows) else (),
        image=figure and embed(figure),
        panels=len(figure.axes) if figure else 0,
        seed=seed,
        wording=wording,
    )


def _have_mechanisms(rows: Sequence[Row]) -> bool:
    return any(row.findings and row.findings.mechanisms for row in rows)


def _legend(rows: Sequence[Row]) -> list[str]:
    last = (
        "Needed: no set of mechanisms fits without these. Explanation: the likeliest smallest set."
        if _have_mechanisms(rows)
        else "The parameters are the best model's; ? is undetermined."
    )
    return [
        "The best model is the simplest that fits. With none, the p-value is the closest's.",
        last,
    ]


def _overview(rows: Sequence[Row]) -> tuple[list[str], str, list[list[str]]]:
    """The headings, the side to which each column is set, and the cells."""
    last = {"Needed": _needed, "Explanation": _explanation}
    if not _have_mechanisms(rows):
        last = {"Parameters": _parameters}
    cells = []
    for row in rows:
        if (findings := row.findings) is None:
            cells.append([row.name, "", "", "failed", "", *[""] * len(last)])
            continue
        data, shown = findings.data, findings.shown_model
        cells.append(
            [
                row.name,
                f"{data.nodes:,}",
                "–" if data.edges is None else f"{data.edges:,}",
                findings.best_model or ("none fits" if shown else "not judged"),
                p_value(findings.models[shown].deciding_p_value) if shown else "–",
                *(write(findings) or "–" for write in last.values()),
            ]
        )
    headings = ["File", "Nodes", "Edges", "Best model", "p-value", *last]
    return headings, "<>><>" + "<" * len(last), cells


def _needed(findings: Findings) -> str | None:
    timed = findings.history if wording.is_told_by_time(findings) else None
    if not (timed or findings.explanations):
        return None
    answers = timed.mechanisms if timed else findings.mechanisms
    names = [name for name, answer in answers.items() if answer.needed == "yes"]
    return (", ".join(names) or "none shown") + " (by time)" * bool(timed)


def _explanation(findings: Findings) -> str | None:
    if not findings.explanations:
        return None
    return " + ".join(findings.explanations[0]) or "no mechanism"


def _parameters(findings: Findings) -> str | None:
    best = findings.best_model
    return best and ", ".join(
        f"{name} = {number(value.estimate, 2) if value.determined else '?'}"
        for name, value in findings.models[best].parameters.items()
    )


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
        "explanation": _explanation(findings),
    }
    for name, answer in findings.mechanisms.items():
        record[f"{name}_needed"] = answer.needed
        record |= _estimate_cells(f"{name}_effect", answer.effect)
    for name, answer in findings.history.mechanisms.items() if findings.history else ():
        record[f"{name}_by_time"] = answer.needed
    if findings.shown_model is None:
        return record
    fit = findings.models[findings.shown_model]
    record |= {key: getattr(fit, key) for key in ("ks", "ks_expected", "p_value", "p_value_joint")}
    if not fit.rejected:
        record |= _estimate_cells("lost_share", fit.lost_share)
        for name, value in fit.parameters.items():
            # A custom model's parameter may be called "seed" or "nodes".
            is_taken = name in record or (name in _COLUMNS and name not in _ALWAYS)
            record |= _estimate_cells(f"parameter_{name}" if is_taken else name, value)
    return record


def _estimate_cells(name: str, value: Estimate | None) -> dict[str, float | None]:
    return {
        name + end: getattr(value, field) if value and value.determined else None
        for end, field in _ENDS.items()
    }
