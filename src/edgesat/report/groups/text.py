"""A comparison of groups in words and tables."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from edgesat.groups.effects import FEWEST_NODES
from edgesat.groups.features import Kind
from edgesat.groups.length import LengthControl
from edgesat.groups.results import Difference, Group, GroupFindings, PaperFit
from edgesat.measure.hump import DOMAIN_NAMES
from edgesat.models.composed.model import MECHANISMS
from edgesat.report.terminal import WIDTH, align
from edgesat.snapshot.snapshot import MOST_EDGES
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
UNITS = {each.name: each.effect.unit for each in MECHANISMS}
_MOST_ROWS, _FEWEST_ROWS, _MOST_PHRASES = 12, 5, 3
_MOST_OF_THE_DATA = 0.9
_DENSITY = {("paper", "p"), ("paper", "mean_degree")}


def write_verdict(found: GroupFindings) -> str:
    """Say whether the groups differ, in what, at what p, and at what length."""
    sizes = listed(f"{group.animals:,}" for group in found.groups.values())
    test = f"(permutation test, n = {sizes}, p-value {chance(found, found.p_value)})"
    opening = [f"No difference between {listed(found.groups)} was found {test}."]
    if found.differ == "unknown":
        opening = [_why_unknown(found)]
    elif found.differ == "yes":
        opening = [f"The groups differ {test}.", *_what_differs(found)]
    cut = [_on_the_cut(found.length)] if found.length.share_used < 1 else []
    return " ".join([*opening, *_on_the_papers_p(found), *cut])


def chance(found: GroupFindings, value: float) -> str:
    """Write a p-value, as a bound if no other permutation was as extreme as the data."""
    return p_value(value, replicates=found.permutations - 1)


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


def _what_differs(found: GroupFindings) -> Iterator[str]:
    clear = [each for each in found.differences if each.differs]
    if not clear:
        yield "No single measure stands out: the difference is spread over several."
        return
    pairs = list(dict.fromkeys((each.first, each.second) for each in clear))
    if len(found.groups) > 2:
        named = [f"{a} and {b}" for a, b in pairs[:6]] + ["other pairs"] * (len(pairs) > 6)
        yield f"Differences were found between {'; '.join(named)}."
    own = [each for each in clear if (each.first, each.second) == pairs[0]]
    kinds = ("act", "transition", "mechanism", "paper", "structure", "values")
    firsts = (next((d for d in own if d.kind == k and not _is_p(d)), None) for k in kinds)
    if phrases := [_phrase(each) for each in firsts if each][:_MOST_PHRASES]:
        rest = f" In all, {len(own)} measures differ." * (
            len(own) > len(phrases) + any(map(_is_p, own))
        )
        yield f"In {pairs[0][1]}, compared with {pairs[0][0]}, {'; '.join(phrases)}.{rest}"
    weighed = any(d.kind == "mechanism" and d.p_value for d in found.differences)
    if weighed and {"structure", "mechanism"} & {d.kind for d in clear} == {"structure"}:
        yield "The networks do not show which growth mechanism makes the difference."
    if found.length.length is None and any((d.kind, d.name) in _DENSITY for d in clear):
        yield (
            "Longer recording would make networks denser too, so the difference in density "
            "reflects behaviour only if the groups were observed equally long."
        )


def _is_p(each: Difference) -> bool:
    return (each.kind, each.name) == ("paper", "p")


def _phrase(each: Difference) -> str:
    """Give the difference as tested, which the plain means need not show."""
    sign, share = np.sign(each.difference), each.kind in ("act", "transition")
    size = amount(each, abs(each.difference)).removesuffix("%")
    ends = sorted(sign * end for end in (each.low, each.high) if end is not None)
    span = " to ".join(amount(each, end).removesuffix("%") for end in ends)
    subject = f"share of the {each.kind} “{each.label}”" if share else label(each)
    return (
        f"the {subject} is {'higher' if sign > 0 else 'lower'} by {size}"
        f"{' percentage points' * share} (95% interval {span})"
    )


def _on_the_papers_p(found: GroupFindings) -> Iterator[str]:
    fits = {name: group.paper for name, group in found.groups.items() if group.paper}
    if not fits:
        return
    ms = {fit.m for fit in fits.values()}
    values = (
        f"{_p_of(fit)}{f' at m = {fit.m}' * (len(ms) > 1)} in {name}" for name, fit in fits.items()
    )
    shared = f" with m = {min(ms)}" * (len(ms) == 1)
    yield (
        f"In the saturation model{shared}, the chance p that a step adds a node (with its 95% "
        f"interval) is {listed(values, most=6)}."
    )
    if len(ms) > 1:
        yield "Values of p at different m cannot be compared."
    elif test := next((d for d in found.differences if _is_p(d) and d.p_value), None):
        outcome = f"differs between {test.first} and {test.second}"
        outcome = outcome if test.differs else "shows no significant difference"
        yield f"It {outcome} (corrected p-value {chance(found, test.p_value or 1)})."
    if rejected := [name for name, fit in fits.items() if fit.rejected]:
        yield f"The model is rejected for {listed(rejected)}, where p only describes the density."


def _p_of(fit: PaperFit) -> str:
    """Two digits, unless that would write both ends of the interval alike."""
    return interval(fit.p, 4 if number(fit.p.low, 2) == number(fit.p.high, 2) else 2)


def _on_the_cut(control: LengthControl) -> str:
    first = f"the first {control.length:,} {control.clock} of each recording"
    done = f"networks were made from {first}"
    if control.clock == "counts":
        done = f"weights were taken as counts, and thinned at random to {control.length:,} a unit"
    elif control.longest:
        done += f", and acts were compared step by step over the first {control.longest:,}"
    elif control.clock == "transitions":
        done = f"every sequence was cut to its first {control.length:,} transitions"
    return f"To allow for length, {done}, which uses {percent(control.share_used)} of the data."


def write_cautions(found: GroupFindings) -> Iterator[str]:
    """Name what limits the verdict."""
    control = found.length
    single = [name for name, group in found.groups.items() if group.animals == 1]
    if single and found.differ != "unknown":
        yield (
            f"With one unit in {listed(single)}, the test asks only whether that unit could "
            "belong to the other groups. It cannot show that its kind differs."
        )
    if found.copies:
        yield f"Left out as identical to another unit of its group: {listed(found.copies, most=8)}."
    if control.left_out:
        yield f"Left out as too short: {listed(control.left_out, most=8)}."
    if control.length and control.share_used < _MOST_OF_THE_DATA and found.differ != "unknown":
        missed = "rare edges" if control.clock == "counts" else "what comes late in long recordings"
        without = ""
        if (whole := found.whole_p_value) is not None:
            outcome = "differ" if whole <= LEVEL else "show no difference"
            without = (
                f" Without it, when length can play a part, acts and transitions {outcome} "
                f"(p-value {chance(found, whole)})."
            )
        yield f"The cut misses {missed}.{without} To turn it off, give {spell('length', 'whole')}."
    if control.clock and control.length is None:
        yield "The recordings are whole, so a difference in length can pass for another one."
    elif control.clock is None and any(group.hump for group in found.groups.values()):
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
    named = any(each.differs and each.kind == "mechanism" for each in found.differences)
    if named and control.clock == "transitions":
        yield "In sequences, a mere change in how often acts occur can look like a mechanism."
    if unfitted := [name for name, group in found.groups.items() if group.effects == {}]:
        yield (
            f"No mix of the mechanisms was found to make networks like those of "
            f"{listed(unfitted, 'or')}, so mechanisms are not compared."
        )
    elif any(group.paper and group.effects is None for group in found.groups.values()):
        yield (
            f"Mechanisms are not compared: that takes networks of {FEWEST_NODES} nodes or more, "
            f"and at most {MOST_EDGES:,} edges."
        )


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
    control, groups = found.length, found.groups.values()
    sizes = listed(f"{name} (n = {group.animals})" for name, group in found.groups.items())
    tested = {(each.kind, each.name) for each in found.differences if each.p_value is not None}
    held = {size for each in found.differences for size in each.at_equal}
    within = "between groups"
    if found.paired_animals:
        within = f"within the {found.paired_animals} animals that appear in several groups"
        within += ", and between the others" * (found.pairing == "partly_paired")
    residuals = ", taking residuals on the covariates (Freedman and Lane)" * bool(held - {"length"})
    parts = [
        f"We compared {sizes} with edgesat {found.version} (seed {found.seed}).",
        found.copies and f"We left out {counted(len(found.copies), 'exact copy', 'exact copies')}.",
        control.left_out and f"We left out {counted(len(control.left_out), 'unit')} as too short.",
        control.clock == "transitions"
        and "Each sequence became an undirected network that links acts that follow directly.",
        control.share_used < 1 and _on_the_cut(control),
        "length" in held
        and "At each step, a unit was set against the mean of those still running, with the "
        "weights of Gehan's test.",
        "nodes" in held and "Log node count was a covariate.",
        "edges" in held and "Log edge count was a covariate for all measures but density and p.",
        any(group.paper for group in groups)
        and "The saturation model of Lorimer, Gomez and Stoop (Sci. Rep. 5:12353, 2015) was fitted "
        "to each group, with m chosen by the likelihood of all its degrees, and p averaged over "
        "the values that match each unit's edge count.",
        any(group.effects for group in groups)
        and "The effects of growth mechanisms are each network's medians under a neural posterior "
        "trained on simulations. One counts as different only if the test finds it so, and the "
        "groups' posteriors agree on its direction with a chance of 97.5%.",
        "The design allowed no test, so the differences are descriptive."
        if found.differ == "unknown"
        else f"We tested {counted(len(tested), 'measure')} together by {found.permutations:,} "
        f"permutations of whole units, {within}"
        f"{residuals}. The statistic "
        "was the most extreme, over families of measures, of the largest t and the mean share of "
        "variance explained. The same permutations give p-values and 95% intervals that are "
        "corrected for all measures and pairs of groups (Westfall and Young's single-step method).",
    ]
    return " ".join(part for part in parts if isinstance(part, str))


def label(each: Difference) -> str:
    """Name the measure, with a mechanism's unit."""
    return f"{each.label} ({UNITS[each.name]})" if each.kind == "mechanism" else each.label


def amount(each: Difference, value: float) -> str:
    """Write a value of this measure: acts and transitions as percentages."""
    if each.kind in ("act", "transition"):
        return f"{number(round(100 * value, 1))}%"
    return number(round(value, 2 if each.kind == "mechanism" else 4))


def difference_cells(found: GroupFindings, each: Difference) -> list[str]:
    """The two means, the difference with its interval, its size and its p-value."""
    ends = ""
    if each.low is not None and each.high is not None:
        ends = f" ({amount(each, each.low)} to {amount(each, each.high)})"
    return [
        amount(each, each.first_mean),
        amount(each, each.second_mean),
        amount(each, each.difference) + ends,
        "–" if each.standardised is None else f"{each.standardised:+.1f}",
        "not tested" if each.p_value is None else chance(found, each.p_value),
    ]


def group_cells(name: str, group: Group) -> list[str]:
    """A row under `GROUP_HEADINGS`. Sizes are medians, and the length is before any cut."""

    def median(field: str) -> str:
        values = [getattr(unit, field) for unit in group.units]
        return "–" if None in values else number(float(np.median(values)))

    model, hump = "–", "–"
    if fit := group.paper:
        model = f"p = {_p_of(fit)}, m = {fit.m}{', rejected' if fit.rejected else ''}"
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
    shown += [each for each in found.differences if _is_p(each) and each not in shown][:1]
    for pair in dict.fromkeys((each.first, each.second) for each in shown):
        names = [_shortened(name, 12) for name in pair]
        rows = [
            [
                "*" if each.differs else "",
                _shortened(each.label, 32),
                *difference_cells(found, each),
            ]
            for each in shown
            if (each.first, each.second) == pair
        ]
        headings = ["", "Measure", *names, "Difference (95%)", "In s.d.", "p-value"]
        blocks.append(align([headings, *rows], "<<>>>>>"))
    closing = f"Seed {found.seed}."
    adjusted = ["pairing"] * (found.pairing == "partly_paired")
    adjusted += dict.fromkeys(size for each in shown for size in each.at_equal)
    if adjusted:
        closing = f"Differences are adjusted for {listed(adjusted)}; the means are not. {closing}"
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
