"""The sentences on a history: its verdict, each answer's reason, and the terminal's lines."""

import math
from dataclasses import replace

from edgesat.answers import MechanismAnswer
from edgesat.history.analysis import Analysis
from edgesat.history.answers import Finding, Findings
from edgesat.history.result import ChangePoint, HeldOut, HistoryFit
from edgesat.models.composed.model import MECHANISMS
from edgesat.report.mechanisms import PHRASES as PHRASES
from edgesat.report.mechanisms import effect_in_words
from edgesat.report.wording import ANSWERS as ANSWERS
from edgesat.support.estimate import Estimate
from edgesat.support.text import counted, in_ten, interval, listed, number, percent

UNITS = {mechanism.name: mechanism.effect.unit for mechanism in MECHANISMS}
EDGE_USES = {
    "newcomers": "brought by newcomers",
    "teams": "within teams",
    "inside": "between existing nodes",
    "founding": "that reach only new nodes, so nobody was chosen",
    "start": "taken as the start",
    "coarse": "in a time stamp that more than doubles the network",
    "unordered": "beside teams, with no clear place in time",
    "oversized": "in an event with too many partners to score",
    "beyond_limit": "beyond the limit of a default fit; fit_history reads them all",
}
FEATURES = {
    "degree": "degree of the chosen node (geometric mean)",
    "age": "its age in arrivals (geometric mean)",
    "idleness": "events since its last new link (geometric mean)",
    "triangles": "share of events that close a triangle",
    "nearness": "nearness of the chosen nodes, from −1 to 1",
    "unevenness": "ratio of their degrees (geometric mean)",
}
BASELINES = {
    "rule": "the fitted rule",
    "degree": "a power of degree alone",
    "mixture": "a mixture of random, degree and triangle",
    "uniform": "uniform choice",
}
_MISSES = {
    "degree": ("go to less connected nodes", "go to better connected nodes"),
    "age": ("go to younger nodes", "go to older nodes"),
    "idleness": ("go to more recently active nodes", "go to longer idle nodes"),
    "triangles": ("close fewer triangles", "close more triangles"),
    "nearness": ("cross between groups more", "stay within groups more"),
    "unevenness": ("join more equal nodes", "join more unequal nodes"),
}
_CHANGING = PHRASES | {
    "inside": "the share of inside edges",
    "m": "the number of links that an arrival brings",
    "fitness": "the spread of fitness",
    "preference": "the exponent of preference",
}
_SHARES = ("inside", "teams", "closure", "copying")
_GROUNDS = {
    "few": "The history shows too few choices.",
    "no_chance": "No link was made where this mechanism could have acted.",
    "reversed": "Older nodes are favoured, if any.",
    "one_rule": "It is needed only if one rule must hold across a change point.",
    "coarse": "Nodes age within one time stamp, which can mimic or hide it. Finer ones would tell.",
    "unordered": "Closure can mimic it where newcomers bring many links in no known order.",
    "groups": "Links also stay within groups more than the rule explains, which can mimic it.",
    "frequency": "In a sequence, symbols that are simply frequent pass for preference or fitness.",
    "overlap": "Teams that share a time stamp can mimic so small an effect.",
    "cut_teams": "Many small cliques form almost at once: teams cut by time stamps can mimic it.",
    "in_teams": "Existing nodes become linked, but perhaps only as members of teams.",
    "quick_closure": "Small cliques form at once, but hardly more often than in quick succession.",
}


def describe(analysis: Analysis, *, paper_passed: bool = True) -> HistoryFit:
    """Give an analysis its sentences. `paper_passed` is from the snapshot's test of that model."""
    fit = replace(
        analysis.fit,
        mechanisms=_answers(analysis.all_choices),
        newcomer_mechanisms=_answers(analysis.newcomers),
        inside_mechanisms=_answers(analysis.inside),
        descriptive=analysis.fit.descriptive or not paper_passed,
    )
    return replace(fit, summary=headline(fit))


def headline(fit: HistoryFit) -> str:
    """The verdict in three sentences at most: what is needed, what is not, and what is missed."""
    if not fit.mechanisms:
        return fit.summary
    by_answer = {
        answer: {name: each for name, each in fit.mechanisms.items() if each.needed == answer}
        for answer in ANSWERS
    }
    needed = listed(
        f"{PHRASES[name]} ({_in_words(name, each.effect)})"
        for name, each in by_answer["yes"].items()
        if each.effect
    )
    if fit.attachment_exponent is None:
        shown = f", though it shows {needed}" if needed else ""
        return f"The order of links is too short to say how partners are chosen{shown}."
    no, unknown = ([PHRASES[name] for name in by_answer[answer]] for answer in ("no", "unknown"))
    rest = [f"shows little or no {listed(no, 'or')}"] if no else []
    rest += [f"leaves open {listed(unknown)}"] if unknown else []
    sentences = (
        f"The order of links shows {needed or 'no mechanism clearly'}.",
        f"It {', and '.join(rest)}." if rest else "",
        _what_is_missed(fit),
    )
    return " ".join(filter(None, sentences))


def _what_is_missed(fit: HistoryFit) -> str:
    clauses = []
    if points := fit.change_points:
        often = f" at least {len(points)} times, first" if len(points) > 1 else ""
        clauses.append(f"the rule changed{often} {when(points[0])}")
    elif fit.trends:
        clauses.append(trends(fit))
    if fit.check and not fit.check.passed:
        clauses.append(f"this is not the whole rule: {_misses(fit.check)}")
    elif fit.check and not clauses:
        return "Fitted to the earlier links, the rule predicts the later ones well."
    return f"But {', and '.join(clauses)}." if clauses else ""


def _misses(check: HeldOut) -> str:
    missed = sorted(
        (-abs(each.z), name, each.z) for name, each in check.features.items() if each.misses
    )
    ways = listed(_MISSES[name][z > 0] for _, name, z in missed[:3])
    return f"later links {ways} than it predicts"


def trends(fit: HistoryFit) -> str:
    verb = "changes" if len(fit.trends) == 1 else "change"
    return f"{listed(_CHANGING[name] for name in fit.trends)} {verb} gradually"


def when(point: ChangePoint) -> str:
    if point.date:
        return f"around {point.date}"
    return f"around edge {point.edge:,}" if point.time is None else f"around time {point.time:.12g}"


def what_changed(point: ChangePoint) -> str:
    def size(name: str, value: float) -> str:
        return percent(value) if name in _SHARES else number(round(value, 2))

    parts = [
        f"{_CHANGING[name]} went from {size(name, shift.before)} to {size(name, shift.after)}"
        for name, shift in point.changed.items()
    ]
    return listed(parts)


def _in_words(name: str, size: Estimate) -> str:
    """A newcomer's first link cannot close a triangle, and ageing need not be exponential."""
    if name == "closure":
        return f"where they can, {in_ten(size.estimate)} links go to a neighbour's neighbour"
    if name == "ageing":
        lost = percent(-math.expm1(-min(size.estimate, 9)))
        return f"the oldest nodes have lost {lost} of their attraction"
    return effect_in_words(name, size)


def effect(name: str, size: Estimate | None) -> str:
    """Write an effect with its interval."""
    if size is None or not size.determined:
        return "undetermined" if size else ""
    if name in _SHARES:
        return f"{percent(size.estimate)} ({percent(size.low)} to {percent(size.high)})"
    ends = {key: round(getattr(size, key), 2) for key in ("estimate", "low", "high")}
    return interval(replace(size, **ends))


def _answers(findings: Findings) -> dict[str, MechanismAnswer]:
    return {
        name: MechanismAnswer(needed=each.needed, reason=_reason(name, each), effect=each.effect)
        for name, each in findings.items()
    }


def _reason(name: str, finding: Finding) -> str:
    if finding.ground in _GROUNDS or finding.effect is None:
        return _GROUNDS[finding.ground]
    size = f"the {UNITS[name]} is {effect(name, finding.effect)}"
    if finding.ground == "needed":
        seen = {"inside": "Such links are seen", "teams": "Whole cliques form at once"}
        ground = seen.get(name, "No mix of the other mechanisms explains the choices as well")
        return f"{ground}: {size}."
    if finding.ground == "in_a_stage":
        return f"It is needed on one side of a change point, where {size}."
    if finding.ground == "small":
        return f"Any effect is small: {size}."
    if finding.ground == "substitute":
        others = listed(PHRASES[each] for each in finding.substitutes)
        return f"The choices are explained about as well by {others}."
    return f"The evidence is not decisive: {size}. A longer history would tell."


def paper_rule(fit: HistoryFit) -> str:
    """State the paper's p and m, and whether they are a mechanism's parameters."""
    if fit.p is None or fit.m is None:
        return ""
    values = f"p {'= ' * fit.p.determined}{interval(fit.p)} and m = {interval(fit.m)}"
    if fit.descriptive:
        return f"Descriptive only, as the paper's rule is not shown to hold: {values}."
    return f"The paper's rule gives {values}."


def terminal_lines(fit: HistoryFit) -> list[tuple[str, str]]:
    """Labels and their text, to stand below the headline. Empty texts are left out."""
    if not fit.mechanisms:
        return [("History", f"{'Descriptive only. ' * fit.descriptive}{fit.summary}")]
    needed = [
        f"{name} {effect(name, each.effect)}"
        for name, each in fit.mechanisms.items()
        if each.needed == "yes"
    ]
    exponent, check = fit.attachment_exponent, fit.check
    changes = [f"{when(point)}, {what_changed(point)}" for point in fit.change_points]
    changes += [trends(fit)] * bool(fit.trends)
    unscored = [
        f"{count:,} {EDGE_USES[use]}" for use, count in list(fit.edges.items())[3:] if count
    ]
    lines = {
        "History": f"{counted(fit.choices, 'choice')} need: {'; '.join(needed) or 'no mechanism'}.",
        "Kernel": f"k^a alone has a = {effect('preference', exponent)}." if exponent else "",
        "Changes": f"{'; '.join(changes)}." if changes else "none found." * (fit.drifts is False),
        "Held out": _held_out(check) if check else "",
        "p and m": paper_rule(fit),
        "Unscored": f"edges: {'; '.join(unscored)}." if unscored else "",
    }
    return [(label, text) for label, text in lines.items() if text]


def _held_out(check: HeldOut) -> str:
    gain = check.log_likelihood["rule"] - check.log_likelihood["degree"]
    fits = "fit" if check.passed else "do not fit"
    gains = f"gains {gain:z.2f} nats a choice on k^a alone"
    return f"the last {check.edges:,} edges {fits} the rule, which {gains}."
