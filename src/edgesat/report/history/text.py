"""The sentences on a history: its verdict, its changes and check, and the terminal's lines."""

from dataclasses import replace

from edgesat.history.result import ChangePoint, HeldOut, HistoryFit
from edgesat.mechanisms.catalogue import catalogue
from edgesat.report.wording import ANSWERS as ANSWERS
from edgesat.support.estimate import Estimate
from edgesat.support.text import capitalised, counted, interval, listed, number, percent

EDGE_USES = {
    "newcomers": "brought by newcomers",
    "teams": "within teams",
    "inside": "between existing nodes",
    "founding": "that reach only new nodes, so nobody was chosen",
    "start": "taken as the start",
    "coarse": "in a time stamp that more than doubles the network",
    "unordered": "beside teams, with no clear place in time",
    "oversized": "in an event with too many partners to score",
    "beyond_limit": "beyond the limit that an earlier version had",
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
    "mixture": "a power of degree, and triangle closure",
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
_NO_GROWTH = {
    "fixed": "This order shows no growth: the nodes come into view as if they had been there all "
    "along, as they would with the edges shuffled.",
    "listed": "This order shows no growth: the edges are listed node by node, as by a crawl or in "
    "a sorted file.",
}
_TOLD_IN_FULL = 3


def phrase(name: str) -> str:
    return catalogue()[name].phrase if name in catalogue() else name


def headline(fit: HistoryFit) -> str:
    """The verdict in three sentences at most: what is needed, what is not, and what is missed."""
    names = {
        answer: [name for name, each in fit.mechanisms.items() if each.needed == answer]
        for answer in ANSWERS
    }
    needed = listed(
        _with_effect(name, fit, len(names["yes"]) <= _TOLD_IN_FULL) for name in names["yes"]
    )
    if fit.attachment_exponent is None:
        shown = f", though it shows {needed}" if needed else ""
        return f"The history is too short to say how partners are chosen{shown}."
    either = [f"{listed(map(phrase, group), 'or')}, but not which" for group in fit.either]
    found = "; it also shows ".join(filter(None, (needed, *either))) or "no mechanism clearly"
    if fit.order == "listed":
        advice = "Leave out the time stamps to learn what the finished network shows."
        return f"{_NO_GROWTH[fit.order]} In a shuffled order the network shows {found}. {advice}"
    if fit.order == "fixed":
        return f"{_NO_GROWTH[fit.order]} It shows {found}. {_what_is_missed(fit)}".strip()
    grouped = {name for group in fit.either for name in group}
    no, unknown = (
        [phrase(x) for x in names[each] if x not in grouped] for each in ("no", "unknown")
    )
    rest = [f"shows little or no {listed(no, 'or')}"] if no else []
    rest += [f"leaves open {listed(unknown)}"] if unknown else []
    sentences = (
        f"The order of links shows {found}.",
        f"It {', and '.join(rest)}." if rest else "",
        _what_is_missed(fit),
    )
    return " ".join(filter(None, sentences))


def _with_effect(name: str, fit: HistoryFit, in_full: bool) -> str:
    size, told = fit.mechanisms[name].effect, catalogue()[name].effect
    if size is None or not size.determined:
        return phrase(name)
    if in_full:
        return f"{phrase(name)} ({told.in_words(size.estimate)})"
    return f"{phrase(name)} ({percent(size.estimate)} of links)" if told.is_share else phrase(name)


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


def _changing(name: str) -> str:
    if name not in catalogue():
        return "the number of links that an arrival brings" if name == "m" else name
    return f"the {'share' if _is_share(name) else 'strength'} of {phrase(name)}"


def _is_share(name: str) -> bool:
    return name in catalogue() and catalogue()[name].effect.is_share


def trends(fit: HistoryFit) -> str:
    verb = "changes" if len(fit.trends) == 1 else "change"
    return f"{listed(map(_changing, fit.trends))} {verb} gradually"


def when(point: ChangePoint) -> str:
    if point.date:
        return f"around {point.date}"
    return f"around edge {point.edge:,}" if point.time is None else f"around time {point.time:.12g}"


def what_changed(point: ChangePoint) -> str:
    def size(name: str, value: float) -> str:
        return percent(value) if _is_share(name) else number(round(value, 2))

    parts = [
        f"{_changing(name)} went from {size(name, shift.before)} to {size(name, shift.after)}"
        for name, shift in point.changed.items()
    ]
    return listed(parts)


def effect(name: str, size: Estimate | None) -> str:
    """Write an effect with its interval."""
    if size is None or not size.determined:
        return "undetermined" if size else ""
    if _is_share(name):
        return f"{percent(size.estimate)} ({percent(size.low)} to {percent(size.high)})"
    ends = {key: round(getattr(size, key), 2) for key in ("estimate", "low", "high")}
    return interval(replace(size, **ends))


def remarks(fit: HistoryFit) -> list[str]:
    """What the rule allows for, beside its mechanisms."""
    terms = [term for each in catalogue().values() for term in each.law.terms]
    return [term.remark for term in terms if term.remark and fit.rule.get(term.name)]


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
    exponent, check = fit.attachment_exponent, fit.check
    changes = [f"{when(point)}, {what_changed(point)}" for point in fit.change_points]
    changes += [trends(fit)] * bool(fit.trends)
    unscored = [
        f"{EDGE_USES[use]} ({count:,})" for use, count in list(fit.edges.items())[3:] if count
    ]
    seen = f"The order shows {counted(fit.choices, 'choice')} of a partner."
    steady = "None was found." * (fit.drifts is False)
    lines = {
        "History": " ".join([seen, *remarks(fit)]),
        "Kernel": f"With nothing else on, k^a has a = {effect('', exponent)}." if exponent else "",
        "Changes": f"{capitalised('; '.join(changes))}." if changes else steady,
        "Held out": _held_out(check) if check else "",
        "p and m": paper_rule(fit),
        "Unscored": f"Edges {'; '.join(unscored)}." if unscored else "",
    }
    return [(label, text) for label, text in lines.items() if text]


def _held_out(check: HeldOut) -> str:
    fits = "fit" if check.passed else "do not fit"
    gain = check.log_likelihood["rule"] - check.log_likelihood["degree"]
    gains = f"gains {gain:z.2f} nats a choice on k^a alone"
    return f"The last {counted(check.edges, 'link')} {fits} the rule, which {gains}."
