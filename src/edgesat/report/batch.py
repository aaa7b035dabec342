"""Many fits in one table: for the terminal, for a spreadsheet and as a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from edgesat.answers import MechanismAnswer
from edgesat.findings import Findings
from edgesat.mechanisms.catalogue import catalogue
from edgesat.report import wording
from edgesat.report.groups.survival import draw_fits
from edgesat.report.html import embed, render
from edgesat.report.terminal import align
from edgesat.support.estimate import Estimate
from edgesat.support.text import number, printable

_ENDS = {"": "estimate", "_low": "low", "_high": "high"}
# Every table has these, so that tables of different runs line up. Other parameters come last.
_ALWAYS = ("p", "m", "c", "m_spread", "a", "fitness_spread", "lost_share")


def estimate_columns(*names: str) -> dict[str, type[pl.DataType]]:
    """A table's columns for estimates and their intervals."""
    return {name + end: pl.Float64 for name in names for end in _ENDS}


_NUMBERS = ("Nodes", "Edges", "p-value", "Exponent", "Hump at", "p", "m")
_COLUMNS: dict[str, type[pl.DataType]] = {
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
    **estimate_columns(*_ALWAYS),
    "hump": pl.String,
    "tail": pl.String,
    "seed": pl.String,
    "verdict": pl.String,
    "error": pl.String,
    "p_value_joint": pl.Float64,
    "explanation": pl.String,
    **{f"{name}_needed": pl.String for name in catalogue()},
    **{f"{name}_by_time": pl.String for name in catalogue()},
    **estimate_columns(*(f"{name}_effect" for name in catalogue())),
    **{f"{name}_probability": pl.Float64 for name in catalogue()},
    "either": pl.String,
}


@dataclass(frozen=True, kw_only=True)
class Row:
    """One input's findings, or else the reason why it has none."""

    name: str
    findings: Findings | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What is shown of each input: `cells` by heading to be read, and a `record` for a table."""

    question: str
    cells: Callable[[Findings], dict[str, str | None]]
    legend: tuple[str, ...]
    record: Callable[[Findings], dict[str, object]]
    columns: Mapping[str, type[pl.DataType]]

    def table(self, rows: Sequence[Row]) -> pl.DataFrame:
        """Return a row for each input."""
        records = [
            {"file": printable(row.name), "error": row.error and printable(row.error)}
            | (_identity(row.findings) | self.record(row.findings) if row.findings else {})
            for row in rows
        ]
        further = {
            key: pl.String if isinstance(value, str) else pl.Float64
            for each in records
            for key, value in each.items()
            if key not in self.columns
        }
        return pl.DataFrame(records, schema={**self.columns, **further})

    def summarise(self, rows: Sequence[Row], seed: int) -> str:
        """Return the table as plain text, with the cause of each failure below it."""
        headings, sides, cells = self._overview(rows)
        failures = [printable(f"{row.name} failed: {row.error}") for row in rows if row.error]
        legend = [*self.legend, f"Seed {seed}. Run one file with this seed to see its row in full."]
        blocks = [align([headings, *cells], sides), failures, legend]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def render(self, rows: Sequence[Row], seed: int) -> str:
        """Return a self-contained HTML page: the table, the degrees, then each input's verdict."""
        headings, sides, cells = self._overview(rows)
        fits = [(row.name, row.findings) for row in rows if row.findings]
        figure = draw_fits(fits) if fits else None
        drawn = {"image": figure and embed(figure), "panels": len(figure.axes) if figure else 0}
        table = {"rows": rows, "headings": headings, "sides": sides, "cells": cells}
        named = {"mechanisms": catalogue().values() if "Needed" in headings else (), "seed": seed}
        return render("comparison.html", layout=self, wording=wording, **table, **drawn, **named)

    def _overview(self, rows: Sequence[Row]) -> tuple[list[str], str, list[list[str]]]:
        """The headings, the side to which each column is set, and the cells."""
        found = [
            {"File": row.name} | (self.cells(row.findings) if row.findings else {"Nodes": "failed"})
            for row in rows
        ]
        headings = list(dict.fromkeys(heading for each in found for heading in each))
        sides = "".join(">" if heading in _NUMBERS else "<" for heading in headings)
        return headings, sides, [[each.get(key) or "–" for key in headings] for each in found]


def _identity(findings: Findings) -> dict[str, object]:
    return {
        "nodes": findings.data.nodes,
        "edges": findings.data.edges,
        "hump": findings.hump and findings.hump.outcome,
        "tail": findings.tail and findings.tail.verdict,
        "seed": str(findings.provenance.seed),
        "verdict": findings.verdict,
    }


def _cells(findings: Findings) -> dict[str, str | None]:
    data, shown = findings.data, findings.best_model or findings.closest_model
    cells = {
        "Nodes": f"{data.nodes:,}",
        "Edges": None if data.edges is None else f"{data.edges:,}",
        "Best model": findings.best_model or ("none fits" if shown else "not judged"),
        "p-value": shown and findings.models[shown].written_p_value,
    }
    if answers := _of_attributes(findings):
        needed = [name.replace("_", " ") for name in answers if answers[name].needed == "yes"]
        cells["Attributes"] = ", ".join(needed) or "none shown"
    if findings.mechanisms:
        return cells | {"Needed": _needed(findings), "Explanation": _explanation(findings)}
    return cells | ({"Parameters": _parameters(findings)} if shown else {})


def _of_attributes(findings: Findings) -> dict[str, MechanismAnswer]:
    return {
        name if found.reading == "position" else f"{kind}_{printable(name)}": answer
        for name, found in findings.attributes.items()
        for kind in ("homophily", "sociality")
        if (answer := getattr(found, kind))
    }


def _needed(findings: Findings) -> str | None:
    if findings.only_describes:
        return None
    names = [name for name, answer in findings.mechanisms.items() if answer.needed == "yes"]
    needed = ", ".join([*names, *_either(findings)]) or "none shown"
    return needed + " (by time)" * findings.by_time


def _either(findings: Findings) -> list[str]:
    return [" or ".join(group) for group in findings.either]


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
        "best_model": findings.best_model,
        "closest_model": findings.closest_model,
        "inside_edges_needed": findings.inside_edges_needed,
        "saturation_matters": findings.saturation_matters,
        "explanation": _explanation(findings),
        "either": "; ".join(_either(findings)) or None,
    }
    for name, answer in findings.mechanisms.items():
        record[f"{name}_needed"] = answer.needed
        if not findings.only_describes:
            record[f"{name}_probability"] = answer.probability
            record |= estimate_cells(f"{name}_effect", answer.effect)
    for name, answer in _of_attributes(findings).items():
        record[f"{name}_needed"] = answer.needed
        record |= estimate_cells(f"{name}_effect", answer.effect)
    for name, answer in findings.history.mechanisms.items() if findings.history else ():
        record[f"{name}_by_time"] = answer.needed
    if (shown := findings.best_model or findings.closest_model) is None:
        return record
    fit = findings.models[shown]
    record |= {key: getattr(fit, key) for key in ("ks", "ks_expected", "p_value", "p_value_joint")}
    if not fit.rejected:
        record |= estimate_cells("lost_share", fit.lost_share)
        for name, value in fit.parameters.items():
            # A custom model's parameter may be called "seed" or "nodes".
            is_taken = name in record or (name in _COLUMNS and name not in _ALWAYS)
            record |= estimate_cells(f"parameter_{name}" if is_taken else name, value)
    return record


def estimate_cells(name: str, value: Estimate | None) -> dict[str, float | None]:
    """A table's cells for an estimate and its interval, which are empty if it is undetermined."""
    return {
        name + end: getattr(value, field) if value and value.determined else None
        for end, field in _ENDS.items()
    }


FITS = Layout(
    question="which growth mechanisms could have made these networks?",
    cells=_cells,
    legend=("The best model is the simplest that fits. With none, the p-value is the closest's.",),
    record=_record,
    columns=_COLUMNS,
)
