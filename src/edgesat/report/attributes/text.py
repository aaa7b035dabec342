"""Each attribute's answers, in plain words."""

import math

from edgesat.findings import Findings
from edgesat.report.wording import ANSWERS
from edgesat.snapshot.attributes.result import OPTIONS, AttributeAnswers, Sociality
from edgesat.support.estimate import Estimate
from edgesat.support.keywords import spell
from edgesat.support.text import capitalised, counted, listed, number

_LABELS_LISTED = 6


def paragraph(findings: Findings) -> str:
    """All the attributes' answers, as a paper would give them."""
    every = [row for name, found in findings.attributes.items() for row in rows(name, found)]
    ruled_out, undecided = ([x[0] for x in every if x[1] == said] for said in ("no", "unknown"))
    beside = ["each node's popularity", *["the other attributes"] * (len(findings.attributes) > 1)]
    if "closure" not in str(findings.provenance.options.get("without")):
        beside.insert(1, "friends of friends")
    blanks = [(name, found.blanks) for name, found in findings.attributes.items()]
    parts = [
        *(effect for _, needed, effect, _ in every if needed == "yes"),
        ruled_out and f"there is no sizeable {listed(ruled_out, 'or')}",
        undecided and f"the data leave {listed(undecided)} open",
        listed(f"{name} is blank for {counted(count, 'node')}" for name, count in blanks if count),
        every and f"likeness is weighed beyond {listed(beside)}",
        every and "brackets hold 95% intervals, and an effect is named only at a p-value of 0.01",
    ]
    said = [f"{capitalised(str(part))}." for part in parts if part]
    if (answer := findings.mechanisms.get("reciprocity")) and not findings.by_time:
        said.append(f"Are links answered? {ANSWERS[answer.needed].capitalize()}. {answer.reason}")
    return " ".join(said)


def sentences(name: str, found: AttributeAnswers, *, details: bool = True) -> list[str]:
    """Each answer with its effect and reason. In brief, only what `paragraph` leaves out."""
    return [
        f"{capitalised(question)}? {ANSWERS[needed].capitalize()}"
        f"{f': {effect}' if effect else ''}.{f' {reason}' * (details or not effect)}"
        for question, needed, effect, reason in rows(name, found)
        if details or needed != "yes"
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
    question, partner, scale = {
        "categories": (f"homophily by {name}", f"of the same {name}", 1.0),
        "number": (f"homophily by {name}", f"whose {name} is nearer by {step}", 1.0),
        "position": ("effect of distance", "at half the distance", math.log(2)),
    }[found.reading]
    words = alike.effect and f"a partner {partner} is {_times(alike.effect, 'as likely', scale)}"
    listing = [(question, str(alike.needed), words or "", alike.reason)]
    roles = [(" in sending", "send", found.sending), (" in receiving", "receive", found.receiving)]
    for role, verb, each in roles if found.sending else [("", "have", found.sociality)]:
        if each:
            words = each.effect and _sociable(name, each, each.effect, verb, step)
            listing.append((f"sociality by {name}{role}", each.needed, words or "", each.reason))
    return listing


def _sociable(name: str, found: Sociality, effect: Estimate, verb: str, step: str) -> str:
    verb, what = ("are", "as likely to link") if found.from_history else (verb, "as many links")
    factor = _times(effect, what if found.category is None else f"{what} as the rest")
    return f"nodes whose {name} is {found.category or f'higher by {step}'} {verb} {factor}"


def _times(log: Estimate, what: str, scale: float = 1) -> str:
    factors = (math.exp(scale * x) for x in (log.estimate, log.low, log.high))
    value, low, high = (f"{x:.2f}" if 0.9 < x < 1.1 else number(x, 2) for x in factors)
    return f"{value} times {what} ({low} to {high})"


def unused(findings: Findings) -> str:
    """Mention the attributes that the nodes have, if the fit was given none."""
    names = listed(map(repr, findings.data.attributes), most=_LABELS_LISTED)
    if not names or findings.provenance.options.keys() & OPTIONS:
        return ""
    return f"The nodes have attributes ({names}). To weigh any, name it with {spell('attributes')}."
