"""A fit's result as plain text that fits one screen."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from edgesat.findings import Findings
from edgesat.report import wording
from edgesat.text import counted, number, printable

WIDTH = 100
_LABEL_WIDTH = 11
_MISSES_SHOWN = 3


def summarise(findings: Findings, *, width: int = WIDTH) -> str:
    """Return the verdict, the two answers, the models and the other evidence, in that order."""
    data = findings.data
    dropped = [
        f"{counted(count, noun)} {fate}"
        for count, noun, fate in (
            (data.loops_dropped, "loop", "dropped"),
            (data.repeats_merged, "repeat", "merged"),
        )
        if count
    ]
    opening = f"{data.source}: {'; '.join([wording.size(data), *dropped])}"
    blocks = [
        _wrap(opening, width),
        _wrap(findings.verdict, width) + _labelled("Caution", " ".join(findings.cautions), width),
        _answers(findings, width),
        _model_table(findings),
        [line for label, text in _details(findings) for line in _labelled(label, text, width)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def align(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Set cells in columns, each to the side that `sides` gives: ``<`` or ``>``.

    >>> align([["a", "1"], ["bcd", "23"]], "<>")
    ['a     1', 'bcd  23']
    """
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, side: str, width: int) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return ["  ".join(map(pad, row, sides, widths)).rstrip() for row in cells]


def _answers(findings: Findings, width: int) -> list[str]:
    if findings.data.kind == "values":
        return []
    evidence = findings.evidence
    answers = (
        ("Inside edges needed?", findings.inside_edges_needed, evidence.inside_edges_needed),
        ("Saturation matters? ", findings.saturation_matters, evidence.saturation_matters),
    )
    return [
        line
        for question, answer, reason in answers
        for line in _wrap(f"{question} {wording.ANSWERS[answer].upper()}. {reason}", width, "  ")
    ]


def _model_table(findings: Findings) -> list[str]:
    if not findings.models:
        return []
    rows = [
        [
            name,
            f"{fit.ks:.3f}",
            f"{fit.ks_expected:.3f}",
            wording.p_value(fit.p_value),
            wording.outcome(findings, name),
        ]
        for name, fit in findings.models.items()
    ]
    return align([["Model", "KS gap", "expected", "p-value", ""], *rows], "<>>><")


def _details(findings: Findings) -> list[tuple[str, str]]:
    # The paper's model is the one that readers look for, even where a simpler one fits.
    named = [name for name in findings.models if name in (findings.best_model, "saturation")]
    estimates = [
        f"{name}: {', '.join(found)}"
        for name in named
        if (found := wording.parameters(findings, name))
    ]
    estimates += [
        f"weight {wording.interval(part.weight)} on p = {wording.interval(part.p)}, "
        f"m = {wording.interval(part.m)}"
        for part in (findings.superposition.prototypes if findings.superposition else ())
    ]
    parts = {"Hump": findings.hump, "Tail": findings.tail, "Structure": findings.structure}
    return [
        ("Fit (95%)", "; ".join(estimates)),
        ("Misses", _misses(findings)),
        *((label, part.summary) for label, part in parts.items() if part is not None),
        ("History", wording.history(findings.history) if findings.history else ""),
        ("Seed", f"{findings.provenance.seed}. {wording.precision(findings)}"),
    ]


def _misses(findings: Findings) -> str:
    name = findings.shown_model
    if name is None or not findings.models[name].rejected:
        return ""
    misses = findings.models[name].misses
    largest = sorted(misses, key=lambda miss: -abs(miss.observed - miss.expected))[:_MISSES_SHOWN]
    ranges = [
        f"degree {wording.degree_range(miss)}: {miss.observed:,} against {number(miss.expected, 2)}"
        for miss in misses
        if miss in largest
    ]
    if len(misses) > len(largest):
        ranges.append(f"{len(misses) - len(largest)} more in the report")
    return f"nodes in the data against {name}, at {'; '.join(ranges)}" if ranges else ""


def _labelled(label: str, text: str, width: int) -> list[str]:
    return _wrap(f"{label:{_LABEL_WIDTH}}{text}", width, " " * _LABEL_WIDTH) if text else []


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)
