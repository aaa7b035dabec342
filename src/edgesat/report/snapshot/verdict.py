"""The verdict: which mechanisms are needed and how large they are, what is open, what is missed."""

import math

import numpy as np

from edgesat.measure.statistics import DEGREE_COUNT, STATISTICS
from edgesat.network import IntArray
from edgesat.report.mechanisms import PHRASES, effect_in_words, set_in_words
from edgesat.snapshot.mechanisms import FEWEST_FOR_ANSWERS, Mechanisms
from edgesat.snapshot.model_fit import Miss, ModelFit
from edgesat.snapshot.snapshot import Snapshot
from edgesat.support.text import counted, listed, number, p_value

Observed = dict[str, float | None]

_MISSES_NAMED = 3


def write_verdict(snapshot: Snapshot, degrees: IntArray, observed: Observed, *, timed: bool) -> str:
    """Three sentences or so. `degrees` are the positive ones."""
    if snapshot.mechanisms is None:
        return _on_models(snapshot, degrees, observed)
    found, fit = snapshot.mechanisms, snapshot.fits["composed"]
    if found.explanations:
        return " ".join(
            [
                _needed(found, len(degrees)),
                _open(snapshot, found, timed),
                _still_missed(fit, observed),
            ]
        )
    if snapshot.best is not None:
        other = _on_models(snapshot, degrees, observed)
        return f"No mix of the eight mechanisms was found to fit ({_test(fit)}). {other}"
    effects = [effect_in_words(name, found.judgements[name].effect) for name in found.closest]
    return (
        f"No mix of the eight mechanisms was found to fit ({_test(fit)}), so none can be named "
        f"as needed. The closest, as a description only, has {set_in_words(found.closest)}"
        f"{': ' if effects else ''}{'; '.join(effects)}. It fails {_fault(fit, observed)}."
    )


def _needed(found: Mechanisms, n: int) -> str:
    needed = [name for name, each in found.judgements.items() if each.needed == "yes"]
    if n < FEWEST_FOR_ANSWERS:
        return f"With {n} linked nodes the network is too small to show that a mechanism is needed."
    if not needed:
        return "Of the eight mechanisms tried, no single one is shown to be needed."
    effects = "; ".join(effect_in_words(name, found.judgements[name].effect) for name in needed)
    return f"Of the eight mechanisms tried, this network needs {set_in_words(needed)}: {effects}."


def _open(snapshot: Snapshot, found: Mechanisms, timed: bool) -> str:
    """What else it takes, or could have; and what would decide."""
    needed = {name for name, each in found.judgements.items() if each.needed == "yes"}
    rests = [[name for name in names if name not in needed] for names in found.explanations]
    best = snapshot.best
    simplest = f", and {snapshot.fits[best].phrase} fits" if best and best != "composed" else ""
    if not all(rests):
        enough = "Nothing more is required" if needed else "It fits with none of them"
        unsure = [
            PHRASES[name] for name, each in found.judgements.items() if each.needed == "unknown"
        ]
        named = listed(unsure, "or") if len(unsure) < 4 else f"{len(unsure)} mechanisms"
        hidden = f", though {named} cannot be ruled out" if unsure else ""
        return f"{enough}{simplest}{hidden}."
    options = listed([f"with {set_in_words(names)}" for names in rests[:3]], "or")
    if snapshot.fits["composed"].p_value_joint is None:
        remedy = "its edges"
    else:
        remedy = "more nodes" if timed else "time stamps or more nodes"
    verb = "Besides that, it fits" if needed else "It fits"
    among = "decide between these" if len(rests) > 1 else "make sure"
    return f"{verb} {options}{simplest}; it would take {remedy} to {among}."


def _still_missed(fit: ModelFit, observed: Observed) -> str:
    if fit.p_value_joint is None:
        return f"The best mix matches the degrees ({_test(fit)}); structure was not compared."
    if misses := _structural_misses(fit, observed, every=True):
        return f"The best mix passes overall ({_test(fit)}), but the network has {misses}."
    fitted = f"{len(fit.statistics)} statistics that were fitted"
    return f"The best mix misses none of the {fitted} ({_test(fit)})."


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
    m = fit.settings.get("m")
    if (
        isinstance(m, int)
        and "start_edges" in fit.settings
        and (strays := int(np.sum(degrees < m)))
    ):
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
    faults = [_structural_misses(fit, observed, every=not fit.misses)]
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


def _structural_misses(fit: ModelFit, observed: Observed, *, every: bool) -> str:
    """The statistics furthest outside their range; those of degrees only with `every`."""
    misses = []
    for statistic in STATISTICS if every else STATISTICS[DEGREE_COUNT:]:
        band, value = fit.statistics.get(statistic.name), observed.get(statistic.name)
        if band and value is not None and band.result != "predicted":
            ends = statistic.scale(np.array([value, band.median, band.low, band.high]))
            side = "higher" if band.result == "too high" else "lower"
            text = (
                f"a {side} {statistic.label} ({number(value, 2)} against {number(band.median, 2)})"
            )
            misses.append((abs(ends[0] - ends[1]) / (ends[3] - ends[2] + 0.02), text))
    return listed([text for _, text in sorted(misses, reverse=True)[:_MISSES_NAMED]])


def _surprise(miss: Miss) -> float:
    return abs(math.sqrt(miss.observed) - math.sqrt(miss.expected))


def _test(fit: ModelFit) -> str:
    return f"p-value {p_value(fit.deciding_p_value)}"
