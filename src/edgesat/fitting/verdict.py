"""From the fitted models to plain sentences, and the two answers on mechanism."""

import math

import numpy as np

from edgesat.estimate import Answer, Estimate
from edgesat.fitting.cautions import FEWEST_FOR_ANSWERS
from edgesat.fitting.families import FAMILIES
from edgesat.fitting.model_fit import Miss, ModelFit
from edgesat.network import IntArray

Fits = dict[str, ModelFit]

REAL_SHARE = 0.25
"""Saturation matters where at least this share of steps falls on pairs already linked."""

_NEXT_TO_1 = 0.99
_USUAL_GAPS = 1.5
_TOO_FEW_NODES = "There are too few nodes to tell."
_NOTHING_FITTED = "No model was fitted."


def best_model(fits: Fits) -> str | None:
    """The simplest model that is not rejected."""
    return next(iter(_supported(fits)), None)


def closest_model(fits: Fits) -> str | None:
    """The model with the smallest KS distance, among those that reach the edge count if any."""
    return min(fits, key=lambda name: (not fits[name].edges_in_reach, fits[name].ks), default=None)


def write_verdict(fits: Fits, degrees: IntArray) -> str:
    """Say which model fits, or where the closest one fails. `degrees` are the positive ones."""
    best, closest = best_model(fits), closest_model(fits)
    if best is None:
        if (
            any(not fit.edges_in_reach for fit in fits.values())
            and degrees.sum() < 2 * len(degrees) - 2
        ):
            return (
                f"No model fits. With {degrees.sum() // 2:,} edges on {len(degrees):,} linked "
                "nodes the network has too few to be connected, so no growth model could have "
                "made it. Its largest component may be worth fitting alone."
            )
        return _rejection(fits, closest or next(iter(fits)))
    fit, others = fits[best], [name for name in _supported(fits) if name != best]
    sentences = [
        f"The degrees are consistent with {FAMILIES[best].phrase}: the {best} model is "
        f"{'the simplest that is ' if len(fits) > 1 else ''}not rejected ({_p_value(fit)})."
    ]
    if len(degrees) < FEWEST_FOR_ANSWERS:
        sentences.insert(0, "The network is too small for a firm verdict.")
    if best in ("saturation", "barabasi_albert"):
        strays = int(np.sum(degrees < fit.settings["m"]))
        if strays:
            have = "node has" if strays == 1 else "nodes have"
            sentences.append(f"{strays:,} {have} fewer than m edges, which no newcomer can.")
    if others:
        sentences.append(f"{_listed(others).capitalize()} cannot be ruled out either.")
    if "saturation" in fits and fits["saturation"].rejected:
        sentences.append(f"The paper's saturation model is rejected{_fault(fits['saturation'])}.")
    return " ".join(sentences)


def are_inside_edges_needed(fits: Fits, n: int) -> tuple[Answer, str]:
    """Yes where a model with inside edges fits, and the best one without them does not."""
    if not fits or n < FEWEST_FOR_ANSWERS:
        return "unknown", _TOO_FEW_NODES if fits else _NOTHING_FITTED
    without, within = _supported(fits, inside_edges=False), _supported(fits, inside_edges=True)
    if without and best_model(fits) != without[0]:
        return "unknown", (
            f"The simplest model that fits, {within[0]}, has them, but {without[0]} has none "
            f"and fits too ({_p_value(fits[without[0]])})."
        )
    if without:
        return "no", (
            f"The {without[0]} model has none and fits ({_p_value(fits[without[0]])}). "
            "That does not show that none formed."
        )
    if "attachment" not in fits:
        return "unknown", "The attachment model, the strongest rival without them, was not fitted."
    if not within:
        return "unknown", "Every model that was fitted is rejected, so none can answer."
    rival = f"Without them attachment is rejected ({_p_value(fits['attachment'])})"
    if _allows_no_inside_edges(fits[within[0]]):
        return "unknown", f"{rival}, yet {within[0]} fits with next to none."
    return "yes", f"{rival}; with them {within[0]} fits ({_p_value(fits[within[0]])})."


def does_saturation_matter(fits: Fits, n: int) -> tuple[Answer, str]:
    """Yes where inside edges are needed, and the best model surely loses a real share of steps."""
    if not fits or n < FEWEST_FOR_ANSWERS:
        return "unknown", _TOO_FEW_NODES if fits else _NOTHING_FITTED
    if not _supported(fits):
        return "unknown", "The share of steps on linked pairs means nothing in a rejected model."
    shares = {name: share for name in _supported(fits) if (share := fits[name].lost_share)}
    if not shares:
        if "extended" not in fits:
            return "unknown", "The extended model, which would show it, was not fitted."
        return "no", "Only models without inside edges fit, and they spend nothing on linked pairs."
    simplest, highest = next(iter(shares)), max(shares, key=lambda name: shares[name].high)
    spends, bar = _spending(simplest, shares[simplest], fits[simplest]), f"{REAL_SHARE:.0%}"
    if shares[highest].high < REAL_SHARE:
        return "no", f"{spends}; no model that fits reaches {bar} of steps."
    if shares[simplest].high < REAL_SHARE:
        return "unknown", f"{spends}, but {highest} allows up to {shares[highest].high:.0%}."
    if shares[simplest].low < REAL_SHARE:
        return (
            "unknown",
            f"{spends}; that may be under or over the bar, {bar} of steps.",
        )
    if are_inside_edges_needed(fits, n)[0] != "yes":
        return "unknown", f"{spends}, but the data do not show that inside edges are needed."
    return "yes", f"{spends}. Degrees cannot tell whether those steps were lost or retried."


def _supported(fits: Fits, *, inside_edges: bool | None = None) -> list[str]:
    return [
        name
        for name, fit in fits.items()
        if not fit.rejected and inside_edges in (None, FAMILIES[name].inside_edges)
    ]


def _allows_no_inside_edges(fit: ModelFit) -> bool:
    p, c = fit.parameters.get("p"), fit.parameters.get("c")
    return (p is not None and p.high >= _NEXT_TO_1) or (c is not None and c.low == 0)


def _rejection(fits: Fits, closest: str) -> str:
    fit = fits[closest]
    if len(fits) == 1:
        return (
            f"This model does not fit: {FAMILIES[closest].phrase} is rejected "
            f"({_p_value(fit)}){_fault(fit)}."
        )
    is_closest = fit.ks == min(other.ks for other in fits.values())
    which = "The closest" if is_closest else "The closest that can make this many edges"
    looks_close = fit.edges_in_reach and fit.ks <= _USUAL_GAPS * fit.ks_expected
    rejects = (
        "The test, which also weighs hubs and allows for the fitting, still rejects it"
        if looks_close
        else "It is rejected"
    )
    return (
        f"None of the {len(fits)} models fits these degrees. {which} is {closest}, with a gap "
        f"of {fit.ks:.3f} where {fit.ks_expected:.3f} is usual. {rejects} "
        f"({_p_value(fit)}){_fault(fit)}."
    )


def _fault(fit: ModelFit) -> str:
    """A clause on the range of degrees in which a rejected model is furthest off."""
    if not fit.edges_in_reach:
        return f": it cannot match the edge count, and makes about {fit.mean_edges:,.0f} edges"
    if not fit.misses:
        return ", though no single range of degrees is far off"
    miss = max(fit.misses, key=_surprise)
    degrees = f"{miss.low:,}" if miss.low == miss.high else f"{miss.low:,} to {miss.high:,}"
    expected = f"{miss.expected:,.0f}" if miss.expected >= 10 else f"{miss.expected:.1f}"
    return (
        f": the network has too {'many' if miss.observed > miss.expected else 'few'} nodes of "
        f"degree {degrees} ({miss.observed:,} against {expected} expected)"
    )


def _surprise(miss: Miss) -> float:
    return abs(math.sqrt(miss.observed) - math.sqrt(miss.expected))


def _spending(name: str, share: Estimate, fit: ModelFit) -> str:
    p, of_inside = fit.settings.get("p", 1), ""
    if p < _NEXT_TO_1:
        of_inside = f", or {min(share.estimate / (1 - p), 1):.0%} of its inside attempts,"
    return (
        f"The {name} model spends {share.estimate:.0%} of its steps ({share.low:.0%} to "
        f"{share.high:.0%}){of_inside} on linked pairs or self-pairs"
    )


def _p_value(fit: ModelFit) -> str:
    return f"p-value {fit.p_value:.3g}"


def _listed(names: list[str]) -> str:
    if len(names) == 1:
        return f"the {names[0]} model"
    return f"the {', '.join(names[:-1])} and {names[-1]} models"
