"""A comparison of groups in words: its verdict, what limits that, and its methods."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from edgesat.groups.effects import FEWEST_NODES
from edgesat.groups.results import Difference, GroupFindings, PaperFit
from edgesat.mechanisms.catalogue import catalogue
from edgesat.snapshot.snapshot import MOST_EDGES
from edgesat.support.estimate import LEVEL
from edgesat.support.keywords import spell
from edgesat.support.text import counted, interval, listed, number, p_value, percent

SHARES = ("act", "transition")
_NAMED_FIRST = (*SHARES, "mechanism", "paper", "structure", "values")
_MOST_PHRASES, _MOST_PAIRS = 3, 6
_MOST_OF_THE_DATA = 0.9


def in_words(found: GroupFindings) -> dict[str, Any]:
    """The `verdict`, `cautions` and `methods` of these findings."""
    verdict = " ".join([*_whether(found), *_on_the_papers_p(found), *_on_the_cut(found)])
    return {"verdict": verdict, "cautions": tuple(_cautions(found)), "methods": _methods(found)}


def chance(found: GroupFindings, value: float) -> str:
    """Write a p-value, as a bound if no other permutation was as extreme as the data."""
    return p_value(value, replicates=found.permutations - 1)


def is_p(each: Difference) -> bool:
    return (each.kind, each.name) == ("paper", "p")


def written_p(fit: PaperFit) -> str:
    """Two digits, unless that would write both ends of the interval alike."""
    return interval(fit.p, 4 if number(fit.p.low, 2) == number(fit.p.high, 2) else 2)


def label(each: Difference) -> str:
    """Name the measure, with a mechanism's unit."""
    unit = f" ({catalogue()[each.name].effect.unit})" if each.kind == "mechanism" else ""
    return each.label + unit


def amount(each: Difference, value: float) -> str:
    """Write a value of this measure: acts and transitions in hundredths."""
    if each.kind in SHARES:
        return number(round(100 * value, 1))
    return number(round(value, 2 if each.kind == "mechanism" else 4))


def design_phrase(found: GroupFindings) -> str:
    """Count the units, and say whether they are all different animals."""
    units = sum(len(group.units) for group in found.groups.values())
    text = f"{counted(units, 'unit')} in {counted(len(found.groups), 'group')}"
    repeated = units > sum(group.animals for group in found.groups.values())
    return text + "; an animal's trials in one group are averaged" * repeated


def _single(found: GroupFindings) -> str:
    return listed(name for name, group in found.groups.items() if group.animals == 1)


def _whether(found: GroupFindings) -> Iterator[str]:
    sizes = listed(f"{group.animals:,}" for group in found.groups.values())
    sizes += f", with {found.paired_animals} paired" * bool(found.paired_animals)
    test = f"(permutation test, n = {sizes}, p-value {chance(found, found.p_value)})"
    if found.differ == "yes":
        yield f"The groups differ {test}."
        yield from _what_differs(found)
    elif found.differ == "no":
        acts = " in acts, transitions or their networks" * (found.length.clock == "transitions")
        yield f"No difference between {listed(found.groups)} was found{acts} {test}."
        tested = (each for each in found.differences if each.p_value)
        if most := max(tested, key=lambda d: abs(d.difference) * (d.kind == "act"), default=None):
            pair = f"in {most.second}, compared with {most.first}"
            yield f"That does not show them to be alike: {pair}, {_phrase(most)}."
    elif found.smallest_p_value <= LEVEL:
        yield (
            f"Whether the groups differ in anything but size cannot be told: their numbers of "
            f"{listed(found.unmatched)} do not overlap, and size alone changes every measure. "
            "Sequences or time-stamped edges would let them be compared at one length."
        )
    else:
        few = f"one unit in {_single(found)}" if _single(found) else f"so few units (n = {sizes})"
        need = "six pairs" if found.paired_animals else "four in each group"
        yield (
            f"Whether the groups differ cannot be concluded from {few}: animals of one kind differ "
            f"too, and it takes at least {need} to show more than that. The differences shown "
            "describe these particular networks."
        )


def _what_differs(found: GroupFindings) -> Iterator[str]:
    clear = [each for each in found.differences if each.differs]
    if not clear:
        yield "No single measure stands out: the difference is spread over several."
        return
    if len(found.groups) > 2:
        yield f"Differences were found {_between(found, clear)}."
    own = [d for d in clear if (d.first, d.second) == (clear[0].first, clear[0].second)]
    firsts = (next((d for d in own if d.kind == k and not is_p(d)), None) for k in _NAMED_FIRST)
    if phrases := [_phrase(each) for each in firsts if each][:_MOST_PHRASES]:
        yield f"In {own[0].second}, compared with {own[0].first}, {'; '.join(phrases)}."
        if len(own) > len(phrases) + any(map(is_p, own)):
            yield f"In all, {len(own)} measures differ between them."
    weighed = any(d.kind == "mechanism" and d.p_value for d in found.differences)
    if weighed and {"structure", "mechanism"} & {d.kind for d in clear} == {"structure"}:
        yield "The networks do not show which growth mechanism makes the difference."
    if found.length.length is None and any(is_p(d) or d.name == "mean_degree" for d in clear):
        yield (
            "Longer recording would make networks denser too, so the difference in density "
            "reflects behaviour only if the groups were observed equally long."
        )


def _between(found: GroupFindings, clearest_first: list[Difference]) -> str:
    pairs: dict[str, str] = {}
    for each in clearest_first:
        test = f"(corrected p-value {chance(found, each.p_value or 1)})"
        pairs.setdefault(f"between {each.first} and {each.second}", test)
    return listed(map(" ".join, pairs.items()), most=_MOST_PAIRS)


def _phrase(each: Difference) -> str:
    """Give the difference as tested, which the plain means need not show."""
    subject, points = label(each), " percentage points" * (each.kind in SHARES)
    subject = f"share of the {each.kind} “{each.label}”" if points else subject
    low, high, sign = each.low or 0, each.high or 0, 1 if each.difference > 0 else -1
    if not each.differs:
        span = f"from {amount(each, -low)}{points} lower to {amount(each, high)} higher"
        return f"the {subject} could be {span} (95% interval)"
    span = " to ".join(amount(each, end) for end in sorted([sign * low, sign * high]))
    size = f"{'higher' if sign > 0 else 'lower'} by {amount(each, abs(each.difference))}{points}"
    return f"the {subject} is {size} (95% interval {span})"


def _on_the_papers_p(found: GroupFindings) -> Iterator[str]:
    fits = {name: group.paper for name, group in found.groups.items() if group.paper}
    if not fits:
        return
    values = (f"{written_p(fit)} in {name}" for name, fit in fits.items())
    ms = [str(fit.m) for fit in fits.values()]
    ms = ms if len(set(ms)) > 1 else ms[:1]
    new = "act" if found.length.clock == "transitions" else "node"
    yield (
        f"The saturation model's p, the chance that a step brings a new {new}, averages "
        f"{listed(values, most=6)} (95% intervals; m = {listed(ms)})."
    )
    if tests := [each for each in found.differences if is_p(each) and each.p_value]:
        clear = [each for each in tests if each.differs]
        outcome = "differs" if clear else "does not differ significantly"
        yield f"It {outcome} {_between(found, clear or tests)}."
    if len(ms) > 1:
        yield "Values of p at different m cannot be compared."
    if rejected := listed((name for name, fit in fits.items() if fit.rejected), "or"):
        yield f"The model does not fit {rejected}, where p only measures sparseness."
    if median(unit.nodes for group in found.groups.values() for unit in group.units) < FEWEST_NODES:
        yield "In networks this small, such an average tends to overstate p."


def _on_the_cut(found: GroupFindings) -> list[str]:
    if (control := found.length).share_used == 1:
        return []
    first = f"first {control.length:,} {control.clock}"
    done = f"networks were made from the {first} of each recording"
    if control.clock == "counts":
        done = f"weights were taken as counts, and thinned at random to {control.length:,} a unit"
    elif control.longest:
        done += f"; acts were compared step by step over the first {control.longest:,}"
    elif control.clock == "transitions":
        done = f"every sequence was cut to its {first}"
    return [f"To allow for length, {done}, which keeps {percent(control.share_used)} of the data."]


def _cautions(found: GroupFindings) -> Iterator[str]:
    control, is_tested = found.length, found.differ != "unknown"
    if _single(found) and is_tested:
        yield (
            f"With one unit in {_single(found)}, the test asks only whether that unit could "
            "belong to the other groups. It cannot show that its kind differs."
        )
    if found.copies:
        yield f"Left out as identical to another unit of its group: {listed(found.copies, most=8)}."
    if control.left_out:
        yield f"Left out as too short: {listed(control.left_out, most=8)}."
    if control.length and control.share_used < _MOST_OF_THE_DATA and is_tested:
        missed = "rare edges" if control.clock == "counts" else "what comes late in long recordings"
        yield f"The cut misses {missed}. To turn it off, give {spell('length', 'whole')}."
        if (whole := found.whole_p_value) is not None:
            outcome = "differ" if whole <= LEVEL else "show no difference"
            test = f"{outcome} (p-value {chance(found, whole)})"
            yield f"Uncut, so that length can play a part, acts and transitions {test}."
    if control.clock and control.length is None:
        yield "The recordings are whole, so a difference in length can pass for another one."
    elif control.clock is None and any(group.hump for group in found.groups.values()):
        yield (
            "The length of recording is not known, so density and p are compared at equal "
            "numbers of nodes, and the rest at equal numbers of edges too."
        )
    if found.unmatched and is_tested:
        sizes = listed(found.unmatched)
        yield f"Where groups do not overlap in their {sizes}, what depends on that is not tested."
    if found.pairing == "set_aside":
        yield (
            "Some names appear in several groups, but too few to test as pairs. All were taken "
            "as different animals, which errs towards finding no difference."
        )
    named = any(each.differs and each.kind == "mechanism" for each in found.differences)
    if named and control.clock == "transitions":
        yield "In sequences, a mere change in how often acts occur can look like a mechanism."
    if unfit := listed((name for name, group in found.groups.items() if group.effects == {}), "or"):
        yield f"Mechanisms are not compared: no mix of them made networks like those of {unfit}."
    elif any(group.paper and group.effects is None for group in found.groups.values()):
        sizes = f"{FEWEST_NODES} nodes or more, and at most {MOST_EDGES:,} edges"
        yield f"Mechanisms are not compared: that takes networks of {sizes}."


def _methods(found: GroupFindings) -> str:
    control, groups = found.length, found.groups.values()
    sizes = listed(f"{name} (n = {group.animals})" for name, group in found.groups.items())
    tested = {(each.kind, each.name) for each in found.differences if each.p_value is not None}
    held = {size for each in found.differences for size in each.at_equal}
    within = "between groups"
    if found.paired_animals:
        within = f"within the {found.paired_animals} animals that appear in several groups"
        within += ", and between the others" * (found.pairing == "partly_paired")
    within += ", taking residuals on the covariates (Freedman and Lane)" * bool(held - {"length"})
    parts = [
        f"We compared {sizes} with edgesat {found.version} (seed {found.seed}).",
        found.copies and f"We left out {counted(len(found.copies), 'exact copy', 'exact copies')}.",
        control.left_out and f"We left out {counted(len(control.left_out), 'unit')} as too short.",
        control.clock == "transitions"
        and "Each sequence became an undirected network that links acts that follow directly.",
        *_on_the_cut(found),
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
        f"permutations of whole units, {within}. The statistic was the most extreme, over families "
        "of measures, of the largest t and the mean share of variance explained. The same "
        "permutations give p-values and 95% intervals that are corrected for all measures and "
        "pairs of groups (Westfall and Young's single-step method).",
    ]
    return " ".join(part for part in parts if isinstance(part, str))
