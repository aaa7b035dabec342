"""The verdict: which mechanisms are needed and how large they are, what is open, what is missed."""

import math
from collections.abc import Sequence

import numpy as np

from edgesat.answers import Answers, probability
from edgesat.measure.statistics import DEGREE_COUNT, STATISTICS
from edgesat.mechanisms.catalogue import catalogue
from edgesat.network import IntArray
from edgesat.report.wording import effect_in_words, set_in_words
from edgesat.snapshot.mechanisms import FEWEST_FOR_ANSWERS
from edgesat.snapshot.model_fit import Miss, ModelFit
from edgesat.snapshot.snapshot import Snapshot
from edgesat.support.estimate import Estimate
from edgesat.support.text import capitalised, counted, listed, number

Observed = dict[str, float | None]

_MISSES_NAMED = 3


def write_verdict(
    snapshot: Snapshot, degrees: IntArray, observed: Observed, without: Sequence[str] = ()
) -> str:
    """Three sentences or so. `degrees` are the positive ones."""
    if snapshot.answers is None:
        return _on_models(snapshot, degrees, observed)
    said = snapshot.answers.mechanisms
    left_out = [said[name].reason for name in without if name in said]
    return " ".join([_on_mechanisms(snapshot, degrees, observed, without), *left_out])


def _on_mechanisms(
    snapshot: Snapshot, degrees: IntArray, observed: Observed, without: Sequence[str]
) -> str:
    fit, answers = snapshot.fits["composed"], snapshot.answers
    assert answers is not None
    tried = f"the {len(answers.mechanisms.keys() - set(without))} mechanisms tried"
    if not fit.rejected:
        if len(degrees) < FEWEST_FOR_ANSWERS:
            found = [f"With {len(degrees)} linked nodes, no mechanism can be shown to be needed."]
        else:
            found = [_needed(answers, tried), _rest(answers, without)]
        return " ".join(filter(None, [*found, _check(snapshot, observed)]))
    opening = f"No mix of {tried} was found to fit ({_test(fit)})"
    if snapshot.best is not None:
        return f"{opening}. {_on_models(snapshot, degrees, observed)}"
    effects = [
        effect_in_words(name, each.effect)
        for name, each in answers.mechanisms.items()
        if each.effect and abs(each.effect.estimate) >= catalogue()[name].effect.small
    ]
    return (
        f"{opening}, so none can be named as needed. In the closest mix, which is only a "
        f"description, {'; '.join(effects) or 'no mechanism has a sizeable effect'}. "
        f"It fails {_fault(fit, observed)}."
    )


def _needed(answers: Answers, tried: str) -> str:
    needed = {name: each for name, each in answers.mechanisms.items() if each.needed == "yes"}
    groups = [f"at least one of {set_in_words(group, 'or')}" for group in answers.either]
    either = f"{', and '.join(groups)}; the data cannot say which"
    if not needed:
        return f"Of {tried}, " + (
            f"this network needs {either}." if groups else "none is shown to be needed."
        )
    effects = "; ".join(_sized(name, each.effect) for name, each in needed.items() if each.effect)
    opening = f"Of {tried}, this network needs {set_in_words(needed)}: {effects}."
    return f"{opening} It also needs {either}." if groups else opening


def _sized(name: str, effect: Estimate) -> str:
    size = catalogue()[name].effect
    value, low, high = map(size.in_figures, (effect.estimate, effect.low, effect.high))
    figures = [f"{size.unit} {value}"] * (not size.is_share)
    figures += [f"95% interval {low} to {high}"] * (low != high)
    return effect_in_words(name, effect) + f" ({', '.join(figures)})" * bool(figures)


def _rest(answers: Answers, without: Sequence[str]) -> str:
    """What is probable, what is ruled out, and what is open."""
    said = {name: each for name, each in answers.mechanisms.items() if name not in without}
    grouped = {name for group in answers.either for name in group}
    open_ = [name for name in said if said[name].needed == "unknown" and name not in grouped]
    likely = [name for names in answers.explanations for name in names if name in open_]
    chances = (f"{set_in_words([x])} ({probability(said[x].probability or 0)})" for x in likely)
    clauses = [f"the evidence favours {listed(chances)}"] if likely else []
    if ruled_out := [name for name, each in said.items() if each.needed == "no"]:
        clauses.append(f"a sizeable effect of {set_in_words(ruled_out, 'or')} is improbable")
    if rest := [name for name in open_ if name not in likely]:
        many = "all of them" if len(rest) == len(said) else f"the other {len(rest)}"
        named = set_in_words(rest) if len(rest) < 4 else many
        clauses.append(f"the data leave {named} open")
    return capitalised("; ".join(clauses)) + "." * bool(clauses)


def _check(snapshot: Snapshot, observed: Observed) -> str:
    fit, shown = snapshot.fits["composed"], snapshot.shown
    opening = "The fitted mix of mechanisms"
    if fit.p_value_joint is None:
        check = f"{opening} matches the degrees ({_test(fit)}); structure was not compared."
    elif misses := structural_misses(fit, observed, every=True):
        check = f"{opening} passes the check ({_test(fit)}), though the network has {misses}."
    else:
        check = f"{opening} passes the check on {len(fit.statistics)} statistics ({_test(fit)})."
    if shown is None or shown == "composed":
        return check
    simpler = snapshot.fits[shown]
    return f"{check} A simpler one passes too: {simpler.phrase} ({_test(simpler)})."


def _on_models(snapshot: Snapshot, degrees: IntArray, observed: Observed) -> str:
    """Without the composed model, only whole models can be named."""
    fits, best = snapshot.fits, snapshot.best
    if best is None:
        closest = snapshot.closest or next(iter(fits))
        fit = fits[closest]
        if not fit.edges_in_reach and degrees.sum() < 2 * len(degrees) - 2:
            return (
                f"No model fits. With {degrees.sum() // 2:,} edges on {len(degrees):,} linked "
                "nodes the network has too few to be connected, and these models make one piece."
            )
        opening = (
            f"This model does not fit: {fit.phrase} is rejected"
            if len(fits) == 1
            else f"None of the {len(fits)} models fits. The closest, {closest}, is rejected"
        )
        return f"{opening} ({_test(fit)}). It fails {_fault(fit, observed)}."
    fit, others = fits[best], [name for name in fits if not fits[name].rejected and name != best]
    what = "The degrees are" if fit.p_value_joint is None else "Degrees and structure are"
    sentences = [
        f"{what} consistent with {fit.phrase}: the {best} model is "
        f"{'the simplest that is ' if len(fits) > 1 else ''}not rejected ({_test(fit)})."
    ]
    if len(degrees) < FEWEST_FOR_ANSWERS:
        sentences.insert(0, "The network is too small for a firm verdict.")
    if "start_edges" in fit.settings and (strays := int(np.sum(degrees < fit.settings["m"]))):
        sentences.append(
            f"{counted(strays, 'node has', 'nodes have')} fewer than m edges, as no newcomer can."
        )
    if others:
        sentences.append(f"Nor can {listed(others, 'or')} be ruled out.")
    return " ".join(sentences)


def _fault(fit: ModelFit, observed: Observed) -> str:
    """Where a rejected model is furthest off, to follow "It fails"."""
    if not fit.edges_in_reach:
        return f"on the edge count: it makes about {fit.mean_edges:,.0f} edges"
    faults = [structural_misses(fit, observed, every=not fit.misses)]
    if fit.misses:
        miss = max(fit.misses, key=_surprise)
        degrees = f"{miss.low:,}" if miss.low == miss.high else f"{miss.low:,} to {miss.high:,}"
        faults.append(
            f"too {'many' if miss.observed > miss.expected else 'few'} nodes of degree {degrees} "
            f"({miss.observed:,} against {number(miss.expected, 2)})"
        )
    if not any(faults):
        return "on no one statistic, but on how they go together"
    return f"in that the network has {', and '.join(filter(None, faults))}"


def structural_misses(fit: ModelFit, observed: Observed, *, every: bool) -> str:
    """The statistics furthest outside their range; those of degrees only with `every`."""
    misses = []
    for statistic in STATISTICS if every else STATISTICS[DEGREE_COUNT:]:
        band, value = fit.statistics.get(statistic.name), observed.get(statistic.name)
        if band and value is not None and band.result != "predicted":
            ends = statistic.scale(np.array([value, band.median, band.low, band.high]))
            side = "higher" if band.result == "too high" else "lower"
            digits = next(
                (at for at in range(2, 6) if number(value, at) != number(band.median, at)), 6
            )
            figures = f"{number(value, digits)} against {number(band.median, digits)}"
            text = f"a {side} {statistic.label} ({figures})"
            misses.append((abs(ends[0] - ends[1]) / (ends[3] - ends[2] + 0.02), text))
    return listed([text for _, text in sorted(misses, reverse=True)[:_MISSES_NAMED]])


def _surprise(miss: Miss) -> float:
    return abs(math.sqrt(miss.observed) - math.sqrt(miss.expected))


def _test(fit: ModelFit) -> str:
    return f"p-value {fit.written_p_value}"
