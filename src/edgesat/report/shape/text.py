"""The sentence that sums up a tail fit, a hump test or a superposition."""

from edgesat.findings import Findings
from edgesat.shape.hump import HumpTest
from edgesat.shape.hump_scan import FEWEST_VALUES
from edgesat.shape.superposition import Prototype, Superposition
from edgesat.shape.tail import FEWEST_DISTINCT, FEWEST_IN_TAIL, TAIL_LEVEL, TailFit
from edgesat.support.estimate import LEVEL
from edgesat.support.text import counted, number, p_value, percent


def tail_summary(fit: TailFit) -> str:
    """Say whether the tail is a power law. A tail too short to bear an exponent is given none."""
    if fit.xmin is None or fit.p_value is None:
        return f"There is no tail to fit, and no exponent: the {fit.quantity}s {_flatness(fit)}."
    size = counted(fit.n_tail or 0, "node" if fit.quantity == "degree" else "value")
    reach = f"{size}, from {number(fit.xmin, 4)} to {number(fit.values[-1], 4)}"
    fitted = f"exponent {fit.exponent:.2f} from {number(fit.xmin, 4)}, {size}"
    test = f"p-value {p_value(fit.p_value, TAIL_LEVEL)}"
    standing = f"A power-law tail is not rejected ({fitted}, {test})"
    match fit.verdict:
        case "rejected":
            closest = f"covers only {reach}" if fit.is_short else f"has {fitted}"
            return (
                f"A power-law tail is rejected at the {TAIL_LEVEL:.0%} level "
                f"({test}; the closest {closest})."
            )
        case "too_short":
            return (
                f"The tail is too short to support a power law: {reach}. It takes at least "
                f"{FEWEST_IN_TAIL} that span a factor of ten."
            )
        case "rival_better":
            better = {one.log_ratio: n for n, one in fit.rivals.items() if one.favours == "rival"}
            return f"{standing}, but the {better[min(better)].replace('_', ' ')} fits better."
        case "undecided":
            return f"{standing}, but cannot be told from an exponential."
    caveat = "; a lognormal fits as well" if fit.rivals["lognormal"].favours == "neither" else ""
    return f"A power-law tail is plausible ({fitted}, {test}){caveat}."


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
    law, chance = f"a power law with exponent {test.exponent.estimate:.2f}", p_value(test.p_value)
    if test.position and (height := test.humpiness):
        return (
            f"A hump near {noun} {number(test.position.estimate)} lies above {law} (p-value "
            f"{chance}); humpiness {height.estimate:.1f} ({height.low:.1f} to {height.high:.1f}), "
            f"domain {test.domain}."
        )
    finding = "No hump is resolved"
    if test.p_value <= LEVEL:
        finding = "An excess is too slight to count as a hump"
    elif test.rise_p_value is not None and test.rise_p_value <= LEVEL:
        finding = "An excess is seen, but no hump that ends the tail"
    low, high = map(number, test.window)
    window = f"{noun.capitalize()}s from {low} to {high}"
    return f"{finding} (p-value {chance}). {window} are near {law}."


def superposition_summary(fit: Superposition) -> str:
    """Say which sum of prototypes is best. One that does not fit is given no parameters."""
    if fit.p_value is None:
        return (
            f"These {fit.n:,} usable {fit.quantity}s are too few, or too much alike, "
            "to fit and test a sum of prototypes."
        )
    size = fit.n_prototypes
    subject = "One prototype" if size == 1 else f"A sum of {size} prototypes"
    evidence = f"KS {fit.ks:.3f}, p-value {p_value(fit.p_value)}"
    if fit.prototypes:
        parts = (f"{percent(p.weight.estimate)} with {prototype_label(p)}" for p in fit.prototypes)
        return f"{subject} is best by BIC and is not rejected ({evidence}): {'; '.join(parts)}."
    if fit.p_value > LEVEL:
        far = counted(fit.n_beyond_reach or 0, fit.quantity)
        evidence = f"KS {fit.ks:.3f}, but {far} lie far beyond its reach"
    return f"{subject} is best by BIC but does not fit ({evidence}), so no p or m is reported."


def prototype_label(prototype: Prototype) -> str:
    """Write a prototype's parameters, as far as the data determine them."""
    return ", ".join(
        f"{name} = {number(value.estimate, 2)}" if value.determined else f"{name} open"
        for name, value in (("p", prototype.p), ("m", prototype.m))
    )


def shape_sentence(findings: Findings) -> str:
    """What shape the degrees have."""
    return findings.hump.summary if findings.hump else ""
