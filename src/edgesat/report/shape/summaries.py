"""The sentence that sums up a tail fit, a hump test or a superposition."""

from edgesat.measure.hump import DOMAIN_NAMES
from edgesat.shape.hump import HumpTest
from edgesat.shape.hump_scan import FEWEST_VALUES, NULL_DRAWS
from edgesat.shape.superposition import Prototype, Superposition
from edgesat.shape.tail import TAIL_LEVEL, TailFit
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.text import counted, interval, number, p_value, percent

LOOKALIKES = {
    "heap": "is a pile on one value, such as a ceiling or a round number",
    "second_mode": "cannot be told from a second mode",
    "shoulder": "is a broad shoulder",
}


def tail_summary(fit: TailFit) -> str:
    """Say whether the tail is a power law. A tail too short to bear an exponent is given none."""
    if fit.xmin is None or fit.p_value is None:
        return f"There is no tail to fit, and no exponent: the {fit.quantity}s vary too little."
    size = counted(fit.n_tail or 0, fit.quantity or "value")
    reach = f"{size} from {number(fit.xmin, 4)} to {number(fit.values[-1], 4)}"
    test = f"p-value {p_value(fit.p_value, TAIL_LEVEL, replicates=fit.replicates)}"
    fitted = f"exponent {fit.exponent:.2f} ± {fit.exponent_error:.2f} s.e.; {reach}; {test}"
    if fit.verdict == "rejected":
        closest = "covers only" if fit.is_short else f"has exponent {fit.exponent:.2f} over"
        evidence = f"{test}; the closest {closest} {reach}"
        return f"A power-law tail is rejected at the {TAIL_LEVEL:.0%} level ({evidence})."
    if fit.verdict == "too_short":
        return f"The tail is too short to support a power law: the closest covers {reach}."
    if fit.verdict != "plausible":
        return f"A power-law tail is not rejected ({fitted}), but it {tail_doubt(fit)}."
    caveat = "; a lognormal fits as well" if fit.rivals["lognormal"].favours == "neither" else ""
    return f"A power-law tail is plausible ({fitted}){caveat}."


def tail_doubt(fit: TailFit) -> str:
    """Say which other law stands against a tail that passes the test."""
    better = {one.log_ratio: name for name, one in fit.rivals.items() if one.favours == "rival"}
    if better:
        return f"is fitted better by the {better[min(better)].replace('_', ' ')}"
    return "cannot be told from an exponential"


def hump_summary(test: HumpTest) -> str:
    """Say whether there is a hump, and above what power law."""
    size, noun = sum(test.density.counts), test.quantity
    if test.outcome == "too_few":
        return f"Too few usable {noun}s to look for a hump: {size}, where it takes {FEWEST_VALUES}."
    if test.p_value is None or test.exponent is None or test.window is None:
        return f"No power-law part, which a hump would end, is found in {counted(size, noun)}."
    low, high = map(number, test.window)
    law = f"a power law with exponent {_with_range(test.exponent, 2)}"
    chance = f"p-value {p_value(test.p_value, replicates=NULL_DRAWS)}"
    if test.humpiness and test.position and test.domain:
        peak = test.position
        at, first, last = (written(x, test) for x in (peak.estimate, peak.low, peak.high))
        return (
            f"A hump near {noun} {at} (95%: {first} to {last}; {chance}) ends {law}, "
            f"fitted from {low} to {high}. Its humpiness is {_with_range(test.humpiness, 1)}: "
            f"domain {test.domain}, which the paper calls {DOMAIN_NAMES[test.domain]}."
        )
    finding = "No hump is resolved" + f" ({chance})" * (test.p_value < 1)
    if test.lookalike:
        finding = f"An excess is seen, but no hump: it {LOOKALIKES[test.lookalike]}"
    elif test.p_value <= LEVEL:
        finding = f"An excess is too slight to count as a hump ({chance})"
    elif test.rise_p_value is not None and test.rise_p_value <= LEVEL:
        finding = "An excess is seen, but no hump that ends the tail"
    return f"{finding}. {noun.capitalize()}s from {low} to {high} fall roughly as {law}."


def written(position: float, test: HumpTest) -> str:
    """Write a position of the hump: as a whole number, if it is a degree."""
    return number(round(position) if test.quantity == "degree" else position)


def _with_range(value: Estimate, decimals: int) -> str:
    estimate, low, high = (f"{x:.{decimals}f}" for x in (value.estimate, value.low, value.high))
    return f"{estimate} (95%: {low} to {high})"


def superposition_summary(fit: Superposition) -> str:
    """Say which sum of prototypes is best. One that does not fit is given no parameters here."""
    if fit.p_value is None:
        return f"The {fit.n:,} usable {fit.quantity}s are too few, or too alike, for prototypes."
    size = fit.n_prototypes
    subject = "One prototype" if size == 1 else f"A sum of {size} prototypes"
    subject += " of the edge-saturation model"
    evidence = f"KS distance {fit.ks:.3f}, p-value {p_value(fit.p_value)}"
    if fit.prototypes:
        parts = parameters_label(*fit.prototypes)
        return f"{subject} is best by BIC and is not rejected ({evidence}): {parts}."
    if fit.p_value > LEVEL:
        far = counted(fit.n_beyond_reach or 0, fit.quantity)
        evidence = f"KS distance {fit.ks:.3f}, but {far} lie far beyond its reach"
    return f"{subject} is best by BIC but does not fit ({evidence})."


def parameters_label(*parts: Prototype, intervals: bool = False) -> str:
    """Write each part's p and m as far as the data determine them, after its share of a sum."""

    def write(name: str, value: Estimate) -> str:
        figures = interval(value, 2) if intervals else number(value.estimate, 2)
        return f"{name} = {figures}" if value.determined else f"{name} undetermined"

    return " and ".join(
        f"{percent(part.weight.estimate)} with " * (part.weight.estimate < 1)
        + f"{write('p', part.p)}, {write('m', part.m)}"
        for part in parts
    )
