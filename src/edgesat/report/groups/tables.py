"""A comparison of groups in tables, and as the command prints it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from edgesat.groups.results import Difference, Group, GroupFindings
from edgesat.measure.hump import DOMAIN_NAMES
from edgesat.report.groups.text import SHARES, amount, chance, design_phrase, is_p, written_p
from edgesat.report.terminal import WIDTH, align, wrap
from edgesat.support.text import counted, listed, number

GROUP_HEADINGS = ("Group", "Units", "Length", "Nodes", "Edges", "The paper's model", "Hump")
UNIT_COLUMNS = pl.Schema(dict.fromkeys(("group", "unit", "animal", "kind", "name"), str))
UNIT_COLUMNS["value"] = float
_NUMBERS = ("first_mean", "second_mean", "difference", "low", "high", "standardised", "p_value")
DIFFERENCE_COLUMNS = pl.Schema(
    dict.fromkeys(("kind", "name", "label", "first", "second"), str)
    | dict.fromkeys(_NUMBERS, float)
    | {"differs": bool, "at_equal": str}
)
_MOST_ROWS, _FEWEST_ROWS = 12, 5


def difference_cells(found: GroupFindings, each: Difference) -> list[str]:
    """The two means, the difference with its interval, its size and its p-value."""
    sign, points = ("%", " points") if each.kind in SHARES else ("", "")
    ends = " to ".join(amount(each, end) for end in (each.low, each.high) if end is not None)
    return [
        amount(each, each.first_mean) + sign,
        amount(each, each.second_mean) + sign,
        amount(each, each.difference) + points + (ends and f" ({ends})"),
        "–" if each.standardised is None else f"{each.standardised:+.1f}",
        "not tested" if each.p_value is None else chance(found, each.p_value),
    ]


def group_cells(name: str, group: Group) -> list[str]:
    """A row under `GROUP_HEADINGS`. Sizes are medians, and the length is before any cut."""
    sizes = np.array([(unit.length, unit.nodes, unit.edges) for unit in group.units], float)
    medians = ["–" if np.isnan(size) else number(size) for size in np.median(sizes, axis=0)]
    fit, domain = group.paper, group.hump and group.hump.domain
    model = f"p = {written_p(fit)}, m = {fit.m}{', rejected' * fit.rejected}" if fit else "–"
    return [name, str(len(group.units)), *medians, model, DOMAIN_NAMES[domain] if domain else "–"]


def leading(ranked: Sequence[Difference], most: int, fewest: int) -> list[Difference]:
    """Those that differ, or else the nearest, in an order that shows each kind's first early."""
    clear = [each for each in ranked if each.differs]
    if len(clear) < fewest:
        return list(ranked[:fewest])
    places = [sum(other.kind == d.kind for other in clear[:i]) for i, d in enumerate(clear[:500])]
    return [clear[i] for i in sorted(np.argsort(places, kind="stable")[:most])]


def summarise_groups(found: GroupFindings) -> str:
    """Return the verdict, the groups and the clearest differences as plain text."""
    groups = [GROUP_HEADINGS, *(group_cells(*each) for each in found.groups.items())]
    blocks = [wrap(design_phrase(found), WIDTH), wrap(found.verdict, WIDTH)]
    blocks.append(align(groups, "<>>>><<"))
    shown = leading(found.differences, _MOST_ROWS, _FEWEST_ROWS)
    shown += [each for each in found.differences if is_p(each) and each not in shown][:1]
    for pair in dict.fromkeys((each.first, each.second) for each in shown):
        own = (each for each in shown if (each.first, each.second) == pair)
        rows = [[*difference_cells(found, each), "*" * each.differs, each.label] for each in own]
        headings = [*pair, "Difference (95%)", "In s.d.", "p-value", "", "Measure"]
        blocks.append(align([headings, *rows], ">>>>><<"))
    blocks.append([line for each in found.cautions for line in wrap(f"- {each}", WIDTH, "  ")])
    closing = f"Seed {found.seed}."
    adjusted = ["pairing"] * (found.pairing == "partly_paired")
    if adjusted := [*adjusted, *dict.fromkeys(size for each in shown for size in each.at_equal)]:
        closing = f"Differences are adjusted for {listed(adjusted)}; the means are not. {closing}"
    if tested := sum(each.p_value is not None for each in found.differences):
        marked = " A star marks a difference." * any(each.differs for each in shown)
        closing = f"Intervals and p-values allow for {counted(tested, 'test')}.{marked} {closing}"
    return "\n\n".join("\n".join(block) for block in [*blocks, wrap(closing, WIDTH)] if block)
