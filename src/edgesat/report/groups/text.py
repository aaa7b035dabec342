"""A comparison of groups in words and tables."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from edgesat.groups.features import Kind
from edgesat.groups.length import LengthControl
from edgesat.groups.mechanisms import FEWEST_NODES, MOST_EDGES, UNITS
from edgesat.groups.results import Difference, Group, GroupFindings
from edgesat.measure.hump import DOMAIN_NAMES
from edgesat.report.terminal import WIDTH, align
from edgesat.support.estimate import LEVEL
from edgesat.support.keywords import spell
from edgesat.support.text import counted, interval, listed, number, p_value, percent, printable

KINDS: dict[Kind, str] = {
    "paper": "The paper's model, density and hump",
    "mechanism": "Mechanisms' effects",
    "structure": "Structure",
    "values": "Values",
    "act": "Acts",
    "transition": "Transitions",
}
GROUP_HEADINGS = ("Group", "Units", "Length", "Nodes", "Edges", "The paper's model", "Hump")
_MOST_ROWS, _FEWEST_ROWS = 12, 5
_DENSITY = {("paper", "p"), ("paper", "mean_degree")}


def write_verdict(found: GroupFindings) -> str:
    """Say whether the groups differ, in what, and at what length."""
    chance = f"p-value {p_value(found.p_value)}"
    if found.differ == "unknown":
        return _why_unknown(found)
    if found.differ == "no":
        return " ".join([f"No difference between the groups was found ({chance}).", *_cut(found)])
    clear = [each for each in found.differences if each.differs]
    if not clear:
        what = ["No single measure carries the difference: it is spread over many."]
    else:
        what = list(_what_differs(clear, several=len(found.groups) > 2))
    effects = [d for d in found.differences if d.kind == "mechanism" and d.p_value is not None]
    if (
        any(d.kind == "structure" for d in clear)
        and effects
        and not any(d.differs for d in effects)
    ):
        what += ["The networks cannot show which growth mechanism makes the difference."]
    if found.length.length is None and any((d.kind, d.name) in _DENSITY for d in clear):
        if all((each.kind, each.name) in _DENSITY for each in clear):
            what += ["That is a difference in density, which longer recording would make too."]
        what += ["It speaks of mechanism only if the groups were observed equally long."]
    return " ".join([f"The groups differ ({chance}).", *what, *_cut(found)])


def _why_unknown(found: GroupFindings) -> str:
    single = [name for name, group in found.groups.items() if group.animals == 1]
    if single and found.smallest_p_value > LEVEL:
        return (
            f"Whether the groups differ cannot be concluded from one unit in {listed(single)}. "
            "The differences shown describe these particular networks. Animals of one kind "
            "differ too, and only replicates show by how much: four in each group are the "
            "fewest that can show a difference."
        )
    if found.smallest_p_value > LEVEL:
        need = "six pairs" if found.paired_animals else "four in each group"
        return (
            "There are too few units to tell whether the groups differ: no result could give a "
            f"p-value below about {number(found.smallest_p_value, 1)}. It takes at least {need}. "
            "The differences shown describe these particular networks."
        )
    return (
        f"Whether the groups differ in anything but size cannot be told: their numbers of "
        f"{listed(found.unmatched)} do not overlap, and size alone changes every measure. "
        "Sequences or time-stamped edges would let them be compared at one length."
    )


def _what_differs(clear: Sequence[Difference], *, several: bool) -> Iterator[str]:
    pairs = list(dict.fromkeys((each.first, each.second) for each in clear))
    if several:
        named = [f"{a} and {b}" for a, b in pairs[:6]] + ["others"] * (len(pairs) > 6)
        yield f"Differences lie between {'; '.join(named)}."
    (first, second), phrases = pairs[0], list[str]()
    own = [each for each in clear if (each.first, each.second) == pairs[0]]
    for kind in ("act", "transition", "paper", "mechanism", "structure", "values"):
        same_kind = [each for each in own if each.kind == kind]
        phrases += map(_phrase, sorted(same_kind, key=lambda each: each.name != "p")[:1])
    rest = len(own) - len(phrases[:4])
    more = f"; and {counted(rest, 'other measure')}" if rest else ""
    yield f"In {second} against {first}: {'; '.join(phrases[:4])}{more}."


def _phrase(each: Difference) -> str:
    subject = {
        "act": f"the act {each.label} makes up",
        "transition": f"the transition {each.label} makes up",
        "mechanism": f"the estimated effect of {each.label} is",
    }.get(each.kind, f"{each.label} is")
    unit = f" ({UNITS[each.name]})" if each.kind == "mechanism" else ""
    second, first = amount(each, each.second_mean), amount(each, each.first_mean)
    return f"{subject} {second} against {first}{unit}"


def _cut(found: GroupFindings) -> list[str]:
    control = found.length
    if control.length is None or control.share_used == 1:
        return []
    if control.clock == "counts":
        return [f"{_cut_phrase(control)}, to allow for the length of a recording."]
    return [f"{_cut_phrase(control)}, so that the length of a recording plays no part."]


def _cut_phrase(control: LengthControl) -> str:
    if control.clock == "counts":
        return f"Weights were taken as counts, and thinned to {control.length:,} in every unit"
    return f"Every unit was cut to its first {control.length:,} {control.clock}"


def write_cautions(found: GroupFindings) -> Iterator[str]:
    """Name what limits the verdict."""
    control = found.length
    single = [name for name, group in found.groups.items() if group.animals == 1]
    if single and found.differ != "unknown":
        yield (
            f"With one unit in {listed(single)}, the test asks only whether that unit could "
            "belong to the other groups. It cannot show that its kind differs."
        )
    if control.left_out:
        yield f"Left out as too short: {listed(control.left_out, most=8)}."
    if control.share_used < 0.8 and found.differ != "unknown":
        yield " ".join(_on_the_cut(found))
    if control.clock and control.length is None:
        yield "The recordings are whole, so a difference in length can pass for another one."
    elif control.clock is None and _has_edges(found):
        yield (
            "The length of recording is not known, so density and p are compared at equal "
            "numbers of nodes, and the rest at equal numbers of edges too."
        )
    if found.unmatched and found.differ != "unknown":
        yield (
            f"Some groups do not overlap in their numbers of {listed(found.unmatched)}, "
            "so what depends on that is shown for them but not tested."
        )
    if found.pairing == "set_aside":
        yield (
            "Some names appear in several groups, but too few to test as pairs. All were taken "
            "as different animals, which errs towards finding no difference."
        )
    rejected = [name for name, g in found.groups.items() if g.paper and g.paper.rejected]
    if rejected:
        yield f"The paper's model is rejected for {listed(rejected)}, so p and m only describe."
    if len({group.paper.m for group in found.groups.values() if group.paper}) > 1:
        yield "The groups favour different m, so their values of p are given but not compared."
    if control.clock == "transitions" and any(
        d.differs and d.kind == "mechanism" for d in found.differences
    ):
        yield "In sequences, a mere change in how often acts occur can look like a mechanism."
    unfitted = [name for name, group in found.groups.items() if group.effects == {}]
    if unfitted:
        yield f"No mix of mechanisms makes networks like those of {listed(unfitted, 'or')}."
    elif any(group.paper and group.effects is None for group in found.groups.values()):
        yield (
            f"Mechanisms' effects were not estimated: that takes networks of {FEWEST_NODES} nodes "
            f"or more, and at most {MOST_EDGES:,} edges."
        )


def _on_the_cut(found: GroupFindings) -> Iterator[str]:
    control = found.length
    missed = "rare edges" if control.clock == "counts" else "what comes later"
    yield f"Equal lengths keep {percent(control.share_used)} of the data, and miss {missed}."
    if (whole := found.whole_p_value) is not None:
        yield (
            "Over the whole recordings, where length can play a part, acts and transitions "
            f"{'differ' if whole <= LEVEL else 'show no difference'} (p-value {p_value(whole)})."
        )
    options = f"To compare whole recordings, give {spell('length', 'whole')}"
    lengths = sorted(unit.length or 0 for group in found.groups.values() for unit in group.units)
    later = lengths[len(lengths) // 5]
    if control.clock != "nodes" and later > 1.2 * (control.length or 0):
        kept = sum(length >= later for length in lengths)
        options += f"; {spell('length', later)} would keep {kept} of the {len(lengths)} units"
    yield f"{options}."


def design_phrase(found: GroupFindings) -> str:
    """Count the units, and say how they are paired."""
    units = sum(len(group.units) for group in found.groups.values())
    text = f"{counted(units, 'unit')} in {counted(len(found.groups), 'group')}"
    if found.paired_animals:
        text += f", with {counted(found.paired_animals, 'animal')} paired across groups"
    if units > sum(group.animals for group in found.groups.values()):
        text += "; an animal's trials in one group are averaged"
    return text


def write_methods(found: GroupFindings) -> str:
    """Write the paragraph for a paper's methods."""
    control = found.length
    sizes = listed(f"{name} (n = {group.animals})" for name, group in found.groups.items())
    parts = [f"We compared {sizes} with edgesat {found.version} (seed {found.seed})."]
    if control.clock == "transitions":
        parts += [
            "Each sequence became an undirected network that links acts that follow directly."
        ]
    if control.length is not None:
        parts += [f"{_cut_phrase(control)}."]
    elif control.clock is None and _has_edges(found):
        parts += [
            "Where sizes varied by over 10%, log node count was a covariate, as was log edge "
            "count for all measures but density and p (Freedman and Lane's permutation)."
        ]
    if control.left_out:
        parts += [f"We left out {counted(len(control.left_out), 'unit')} as too short."]
    if any(group.paper for group in found.groups.values()):
        parts += [
            "The growth model of Lorimer, Gomez and Stoop (Sci. Rep. 5:12353, 2015) was fitted to "
            "each group, with m chosen by the likelihood of all its degrees, and p averaged over "
            "the values that match each unit's edge count."
        ]
    if any(group.effects for group in found.groups.values()):
        parts += [
            "The effects of eight growth mechanisms were fitted to each group's mean network "
            "statistics by approximate Bayesian computation with a local regression. They were "
            "compared with Bonferroni's correction, and count as different only where structure is."
        ]
    if found.differ == "unknown":
        return " ".join([*parts, "The design allowed no test, so the differences are descriptive."])
    tested = {
        (each.kind, each.name)
        for each in found.differences
        if each.p_value is not None and each.kind != "mechanism"
    }
    within = "between animals"
    if found.paired_animals:
        within = f"within the {found.paired_animals} animals that appear in several groups"
        within += ", and between the others" if found.pairing == "partly_paired" else ""
    parts += [
        f"We tested {counted(len(tested), 'measure')} together by {found.permutations:,} "
        f"permutations of whole units, {within}. The statistic was the most extreme, over "
        "families of measures, of the largest t and the mean share of variance explained. The "
        "same permutations give p-values and 95% intervals that are corrected for all measures "
        "and pairs of groups (Westfall and Young's single-step method)."
    ]
    return " ".join(parts)


def _has_edges(found: GroupFindings) -> bool:
    return next(iter(found.groups.values())).units[0].edges is not None


def amount(each: Difference, value: float) -> str:
    """Write a value of this measure: acts and transitions as percentages."""
    if each.kind in ("act", "transition"):
        return f"{number(round(100 * value, 1))}%"
    return number(round(value, 2 if each.kind == "mechanism" else 4))


def difference_cells(each: Difference) -> list[str]:
    """The two means, the difference with its interval, its size and its p-value."""
    ends = ""
    if each.low is not None and each.high is not None:
        ends = f" ({amount(each, each.low)} to {amount(each, each.high)})"
    return [
        amount(each, each.first_mean),
        amount(each, each.second_mean),
        amount(each, each.difference) + ends,
        "–" if each.standardised is None else f"{each.standardised:+.1f}",
        "not tested" if each.p_value is None else p_value(each.p_value),
    ]


def group_cells(name: str, group: Group) -> list[str]:
    """A row under `GROUP_HEADINGS`. Sizes are medians, and the length is before any cut."""

    def median(field: str) -> str:
        values = [getattr(unit, field) for unit in group.units]
        return "–" if None in values else number(float(np.median(values)))

    model, hump = "–", "–"
    if fit := group.paper:
        model = f"p = {interval(fit.p, 2)}, m = {fit.m}{', rejected' if fit.rejected else ''}"
    if group.hump and group.hump.domain:
        hump = DOMAIN_NAMES[group.hump.domain]
    return [name, str(len(group.units)), *map(median, ("length", "nodes", "edges")), model, hump]


def leading(differences: Iterable[Difference], most: int, fewest: int) -> list[Difference]:
    """Those that differ, or else the nearest, in an order that shows each kind's first early."""
    ranked = list(differences)
    clear = [each for each in ranked if each.differs]
    if len(clear) < fewest:
        return ranked[:fewest]
    places = [sum(other.kind == d.kind for other in clear[:i]) for i, d in enumerate(clear[:500])]
    return [clear[i] for i in sorted(np.argsort(places, kind="stable")[:most])]


def summarise_groups(found: GroupFindings, *, width: int = WIDTH) -> str:
    """Return the verdict, the groups and the clearest differences as plain text."""

    def wrap(text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(
            printable(text), width, subsequent_indent=indent, break_on_hyphens=False
        )

    groups = [group_cells(name, group) for name, group in found.groups.items()]
    blocks = [
        wrap(design_phrase(found)),
        wrap(found.verdict),
        align([GROUP_HEADINGS, *groups], "<>>>><<"),
    ]
    shown = leading(found.differences, _MOST_ROWS, _FEWEST_ROWS)
    for pair in dict.fromkeys((each.first, each.second) for each in shown):
        names = [_shortened(name, 12) for name in pair]
        rows = [
            ["*" if each.differs else "", _shortened(each.label, 32), *difference_cells(each)]
            for each in shown
            if (each.first, each.second) == pair
        ]
        headings = ["", "Measure", *names, "Difference (95%)", "In s.d.", "p-value"]
        blocks.append(align([headings, *rows], "<<>>>>>"))
    closing = f"Seed {found.seed}."
    if found.pairing == "partly_paired" or any(each.at_equal for each in shown):
        closing = f"Differences allow for pairing and size, and the means do not. {closing}"
    if tested := sum(each.p_value is not None for each in found.differences):
        clear = sum(each.differs for each in found.differences)
        closing = (
            f"Of {counted(tested, 'comparison')}, {clear or 'none'} stand{'s' * (clear < 2)} out"
            f"{' (*)' if clear else ''}. Intervals and p-values allow for their number. {closing}"
        )
    blocks.append([line for caution in found.cautions for line in wrap(f"- {caution}", "  ")])
    return "\n\n".join("\n".join(block) for block in [*blocks, wrap(closing)] if block)


def _shortened(text: str, width: int) -> str:
    half = width // 2
    return text if len(text) <= width else f"{text[: width - half - 1]}…{text[-half:]}"


def differences_table(found: GroupFindings) -> pl.DataFrame:
    """A row for each measure and pair of groups, the clearest first."""
    numbers = ("first_mean", "second_mean", "difference", "low", "high", "standardised", "p_value")
    schema = {
        **dict.fromkeys(("kind", "name", "label", "first", "second"), pl.String),
        **dict.fromkeys(numbers, pl.Float64),
        "differs": pl.Boolean,
        "at_equal": pl.String,
    }
    rows = [asdict(each) | {"at_equal": " ".join(each.at_equal)} for each in found.differences]
    return pl.DataFrame(rows, schema=schema)


def units_table(found: GroupFindings) -> pl.DataFrame:
    """A row for each unit and measure."""
    texts = dict.fromkeys(("group", "unit", "animal", "kind", "name"), pl.String)
    rows = [
        (name, unit.name, unit.animal, measure.kind, measure.name, value)
        for name, group in found.groups.items()
        for unit in group.units
        for measure, value in zip(found.measures, unit.values, strict=True)
    ]
    return pl.DataFrame(rows, schema={**texts, "value": pl.Float64}, orient="row")
