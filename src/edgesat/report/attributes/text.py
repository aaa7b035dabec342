"""Each attribute's answers, in plain words."""

import math

from edgesat.findings import Findings
from edgesat.mechanisms.reciprocity import RECIPROCITY
from edgesat.report.wording import ANSWERS
from edgesat.snapshot.attributes.result import AttributeAnswers, Sociality
from edgesat.support.estimate import Estimate
from edgesat.support.keywords import spell
from edgesat.support.text import counted, listed, number

_LABELS_LISTED = 6


def sentences(name: str, found: AttributeAnswers, *, details: bool = False) -> list[str]:
    """Each answer with its effect, and the reason why it is open."""
    return [
        f"{question}? {ANSWERS[needed].capitalize()}{f': {effect}' if effect else ''}."
        + f" {reason}" * (details or needed == "unknown")
        for question, needed, effect, reason in rows(name, found)
    ]


def reading(found: AttributeAnswers) -> str:
    read = {
        "categories": f"categories ({listed(found.labels, most=_LABELS_LISTED)})",
        "number": "a number",
        "position": f"a straight line, by {listed(found.labels)}",
    }[found.reading]
    blanks = f"; blank for {counted(found.blanks, 'node')}" if found.blanks else ""
    return f"Read as {read}{blanks}.{' The order of links is used.' * found.from_history}"


def rows(name: str, found: AttributeAnswers) -> list[tuple[str, str, str, str]]:
    """Each question with its answer, its effect in words, and its reason."""
    alike, step = found.homophily, f"{number(found.deviation or 0, 2)} (one standard deviation)"
    partner, scale = {
        "categories": (f"of the same {name}", 1.0),
        "number": (f"whose {name} is nearer by {step}", 1.0),
        "position": ("at half the distance", math.log(2)),
    }[found.reading]
    words = (
        f"a partner {partner} is {_times(alike.effect, 'as likely', scale)}" if alike.effect else ""
    )
    if found.beyond_closure and alike.needed == "yes":
        beyond = _times(found.beyond_closure, "", scale)
        words += f", or {beyond} among those with as many shared partners"
    question = "Does distance matter" if found.reading == "position" else "Homophily"
    listing = [(question, str(alike.needed), words, alike.reason)]
    by_time = found.sociality and found.sociality.from_history
    roles = [("Sociality", None if by_time else "have", found.sociality)]
    if found.sending and not by_time:
        roles = [
            ("Sociality in sending", "send", found.sending),
            ("Sociality in receiving", "receive", found.receiving),
        ]
    for question, verb, each in roles:
        if each is not None:
            listing.append((question, each.needed, _sociable(name, each, verb, step), each.reason))
    return listing


def _sociable(name: str, found: Sociality, verb: str | None, step: str) -> str:
    if found.effect is None:
        return ""
    whose = f"is higher by {step}" if found.category is None else f"is {found.category}"
    others = "" if found.category is None else " as the rest"
    what = "as many links" if verb else "as likely to link"
    return f"nodes whose {name} {whose} {verb or 'are'} {_times(found.effect, what + others)}"


def _times(log: Estimate, what: str, scale: float = 1) -> str:
    value, low, high = (number(math.exp(scale * x), 2) for x in (log.estimate, log.low, log.high))
    return " ".join(filter(None, [value, "times", what, f"({low} to {high})"]))


def unused(findings: Findings) -> str:
    """Mention the attributes that the nodes have, if the fit was given none."""
    names = list(findings.data.attributes)
    if not names or findings.provenance.options.keys() & {"attributes", "position", "born"}:
        return ""
    return f"The nodes have {listed(names, most=_LABELS_LISTED)}: see {spell('attributes')}."


def reciprocity_in_brief(findings: Findings) -> str:
    answer = findings.mechanisms.get(RECIPROCITY.name)
    if answer is None or findings.by_time:
        return ""
    return f"Reciprocity? {ANSWERS[answer.needed].capitalize()}. {answer.reason}"
