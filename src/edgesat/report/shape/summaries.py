"""The sentence that sums up a tail fit, a hump test or a superposition."""

from edgesat.measure.hump import DOMAIN_NAMES
from edgesat.shape.hump import HumpTest
from edgesat.shape.hump_scan import FEWEST_VALUES, NULL_DRAWS
from edgesat.shape.superposition import Prototype, Superposition
from edgesat.shape.tail import FEWEST_DISTINCT, TAIL_LEVEL, TailFit
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.text import counted, number, p_value, percent

LOOKALIKES = {
    "heap": "is a pile on one value, such as a ceiling or a round number",
    "second_mode": "cannot be told from a second mode",
    "shoulder": "is a broad shoulder",
}


def tail_summary(fit: TailFit) -> str:
    """Say whether the tail is a power law. A tail too short to bear an exponent is given none."""
    if fit.xmin is None or fit.p_value is None:
        return f"There is no tail to fit, and no exponent: the {fit.quantity}s {_flatness(fit)}."
    size = counted(fit.n_tail or 0, "node" if fit.quantity == "degree" else "value")
    reach = f"{size}, from {number(fit.xmin, 4)} to {number(fit.values[-1], 4)}"
    test = f"p-value {p_value(fit.p_value, TAIL_LEVEL, replicates=fit.replicates)}"
    fitted = f"exponent {fit.exponent:.2f} ± {fit.exponent_error:.2f} s.e.; {reach}; {test}"
    standing = f"A power-law tail is not rejected ({fitted})"
    match fit.verdict:
        case "rejected":
            closest = "covers only" if fit.is_short else f"has exponent {fit.exponent:.2f} over"
            return (
                f"A power-law tail is rejected at the {TAIL_LEVEL:.0%} level "
                f"({test}; the closest {closest} {reach})."
            )
        case "too_short":
            return f"The tail is too short to support a power law: {reach}."
        case "rival_better":
            better = {one.log_ratio: n for n, one in fit.rivals.items() if one.favours == "rival"}
            return f"{standing}, but the {better[min(better)].replace('_', ' ')} fits better."
        case "undecided":
            return f"{standing}, but cannot be told from an exponential."
    caveat = "; a lognormal fits as well" if fit.rivals["lognormal"].favours == "neither" else ""
    return f"A power-law tail is plausible ({fitted}){caveat}."


def _flatness(fit: TailFit) -> str:
    if not fit.values:
        return "hold nothing above zero"
    if len(fit.values) < FEWEST_DISTINCT:
        return f"take only {counted(len(fit.values), 'distinct value')}"
    return "are nearly all alike, or none reaches twice their median"


def hump_summary(test: HumpTest) -> str:
    """Say whether there is a hump, and above what power law."""
    size, noun = sum(test.density.counts), test.quantity
    if test.outcome == "too_few":
        return f"Too few usable {noun}s to look for a hump: {size}, where it takes {FEWEST_VALUES}."
    if test.p_value is None or test.exponent is None or test.window is None:
        return (
            f"No power-law part can be made out in these {counted(size, noun)}, "
            "so a hump above one is not defined."
        )
    low, high = map(number, test.window)
    law = f"a power law with exponent {_with_range(test.exponent, 2)}"
    chance = f"p-value {p_value(test.p_value, replicates=NULL_DRAWS)}"
    if test.humpiness and test.position and test.domain:
        span = f"95%: {number(test.position.low)} to {number(test.position.high)}"
        return (
            f"A hump near {noun} {test.written_position} ({span}; {chance}) ends {law}, "
            f"fitted from {low} to {high}. Its humpiness is {_with_range(test.humpiness, 1)}: "
            f"domain {test.domain}, {DOMAIN_NAMES[test.domain]}."
        )
    finding = "No hump is resolved" + f" ({chance})" * (test.p_value < 1)
    if test.lookalike:
        finding = f"An excess is seen, but no hump: it {LOOKALIKES[test.lookalike]}"
    elif test.p_value <= LEVEL:
        finding = f"An excess is too slight to count as a hump ({chance})"
    elif test.rise_p_value is not None and test.rise_p_value <= LEVEL:
        finding = "An excess is seen, but no hump that ends the tail"
    return f"{finding}. {noun.capitalize()}s from {low} to {high} are near {law}."


def _with_range(value: Estimate, decimals: int) -> str:
    estimate, low, high = (f"{x:.{decimals}f}" for x in (value.estimate, value.low, value.high))
    return f"{estimate} (95%: {low} to {high})"


def superposition_summary(fit: Superposition) -> str:
    """Say which sum of prototypes is best. One that does not fit is given no parameters here."""
    if fit.p_value is None:
        return (
            f"These {fit.n:,} usable {fit.quantity}s are too few, or too much alike, "
            "to fit and test a sum of prototypes."
        )
    size = fit.n_prototypes
    subject = "One prototype" if size == 1 else f"A sum of {size} prototypes"
    evidence = f"KS {fit.ks:.3f}, p-value {p_value(fit.p_value)}"
    if fit.prototypes:
        parts = (parameters_label(part, weighted=size > 1) for part in fit.prototypes)
        return f"{subject} is best by BIC and is not rejected ({evidence}): {'; '.join(parts)}."
    if fit.p_value > LEVEL:
        far = counted(fit.n_beyond_reach or 0, fit.quantity)
        evidence = f"KS {fit.ks:.3f}, but {far} lie far beyond its reach"
    return f"{subject} is best by BIC but does not fit ({evidence})."


def parameters_label(prototype: Prototype, *, weighted: bool = False) -> str:
    """Write p and m, as far as the data determine them."""
    return f"{percent(prototype.weight.estimate)} with " * weighted + ", ".join(
        f"{name} = {number(value.estimate, 2)}" if value.determined else f"{name} undetermined"
        for name, value in (("p", prototype.p), ("m", prototype.m))
    )
