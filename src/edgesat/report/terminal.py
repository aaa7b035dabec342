"""A fit's result as plain text that fits one screen."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from edgesat.findings import Findings
from edgesat.mechanisms.catalogue import catalogue
from edgesat.report import wording
from edgesat.report.attributes.text import paragraph, reading, sentences, unused
from edgesat.report.history.text import terminal_lines
from edgesat.report.wording import effect_in_figures
from edgesat.support.keywords import spell
from edgesat.support.text import counted, interval, number, p_value, printable

WIDTH = 100
_LABEL_WIDTH = 11
_MISSES_SHOWN = 3


def summarise(findings: Findings, *, width: int = WIDTH, details: bool = False) -> str:
    """The verdict, the mechanisms and the models on one screen; or with all the `details`."""
    data, in_full = findings.data, details or not findings.mechanisms
    sizes = [wording.size(data)]
    sizes += [f"{counted(data.loops_dropped, 'loop')} dropped"] * bool(data.loops_dropped)
    sizes += [f"{counted(data.repeats_merged, 'repeat')} merged"] * bool(data.repeats_merged)
    beside = [("Shape", findings.shape), ("Unused", unused(findings))]
    beside.append(("Caution", " ".join(findings.cautions)))
    blocks = [
        wrap(f"{data.source}: {'; '.join(sizes)}", width),
        wrap(paragraph(findings), width),
        wrap(findings.verdict, width) + labelled(beside, width),
        _attributes(findings, width, details),
        _mechanism_table(findings, details),
        *([_reasons(findings, width), _model_table(findings)] if in_full else []),
        labelled(_details(findings) if in_full else _in_brief(findings), width),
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


def _attributes(findings: Findings, width: int, details: bool) -> list[str]:
    lines = []
    for name, found in findings.attributes.items():
        lines += wrap(f"{name}. {reading(found)}", width, "    ")
        for sentence in sentences(name, found, details=details):
            lines += wrap(f"  {sentence}", width, "    ")
    return lines


def _mechanism_table(findings: Findings, details: bool) -> list[str]:
    """Where nothing fits, every row would say the same."""
    if not findings.mechanisms or (findings.only_describes and not details):
        return []
    rows = [["Mechanism", "Needed?", "Probability", "Effect (95%)", ""]]
    for name, answer in findings.mechanisms.items():
        figures = effect_in_figures(name, answer)
        unit = catalogue()[name].effect.unit if figures else ""
        rows.append(
            [name, wording.ANSWERS[answer.needed], wording.chance(findings, name), figures, unit]
        )
    if not any(row[2] for row in rows[1:]):
        return align([row[:2] + row[3:] for row in rows], "<<<<")
    return align(rows, "<<><<")


def _reasons(findings: Findings, width: int) -> list[str]:
    if not findings.models:
        return []
    reasons = [(", ".join(names), reason) for names, reason in wording.reasons(findings)]
    reasons = reasons or [("inside edges", findings.evidence.inside_edges_needed)]
    matters = wording.ANSWERS[findings.saturation_matters]
    reasons.append((f"saturation matters ({matters})", findings.evidence.saturation_matters))
    return [line for names, reason in reasons for line in wrap(f"{names}: {reason}", width, "  ")]


def _model_table(findings: Findings) -> list[str]:
    if not findings.models:
        return []
    rows = [
        [
            name,
            f"{fit.ks:.3f}",
            f"{fit.ks_expected:.3f}",
            p_value(fit.p_value, replicates=fit.replicates),
            "–" if fit.p_value_joint is None else fit.written_p_value,
            wording.outcome(findings, name),
        ]
        for name, fit in findings.models.items()
    ]
    return align([["Model", "KS gap", "expected", "p, degrees", "p, joint", ""], *rows], "<>>>><")


def _in_brief(findings: Findings) -> list[tuple[str, str]]:
    fitting = [name for name, fit in findings.models.items() if not fit.rejected]
    rejected = [name for name in findings.models if name not in fitting]
    outcomes = [
        f"{label}: {', '.join(names)}."
        for label, names in (("Fit", fitting), ("Rejected", rejected))
        if names
    ]
    matters = wording.ANSWERS[findings.saturation_matters].capitalize()
    more = f"For reasons and more, use {spell('details', True)}."
    return [
        ("Structure", wording.against_rewiring(findings.structure)),
        ("Models", " ".join(outcomes)),
        ("Saturation", f"Does it matter? {matters}."),
        ("Seed", f"{findings.provenance.seed}. {more}"),
    ]


def _details(findings: Findings) -> list[tuple[str, str]]:
    # The paper's model is the one that readers look for, even where a simpler one fits.
    named = [name for name in findings.models if name in (findings.best_model, "saturation")]
    estimates = [
        f"{name}: {', '.join(found)}"
        for name in named
        if (found := wording.parameters(findings, name))
    ]
    estimates += [
        f"weight {interval(part.weight)} on p = {interval(part.p)}, m = {interval(part.m)}"
        for part in (findings.superposition.prototypes if findings.superposition else ())
    ]
    parts = {x: getattr(findings, x) for x in ("hump", "tail", "structure", "sequence", "repeats")}
    return [
        ("Fit (95%)", "; ".join(estimates)),
        ("Misses", _misses(findings)),
        *((name.capitalize(), part.summary) for name, part in parts.items() if part),
        ("Snapshot", wording.snapshot_alone(findings)),
        *(terminal_lines(findings.history) if findings.history else ()),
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


def labelled(facts: Sequence[tuple[str, str]], width: int) -> list[str]:
    """Set each text that is not empty beside its label."""
    texts = (f"{label:{_LABEL_WIDTH}}{text}" for label, text in facts if text)
    return [line for text in texts for line in wrap(text, width, " " * _LABEL_WIDTH)]


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)
