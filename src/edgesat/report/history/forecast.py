"""The sentences, tables and page of a forecast."""

from collections.abc import Sequence
from statistics import fmean

from edgesat.history.outlook import BackTest, Outlook
from edgesat.report.history.plots import plot_back_tests, plot_outlook
from edgesat.report.history.text import phrase
from edgesat.report.html import embed_plot, render
from edgesat.report.terminal import WIDTH, align, wrap
from edgesat.support.estimate import Estimate
from edgesat.support.text import counted, interval, listed, number, percent

_ROWS = 10
_WELL_COVERED = 0.8
_LINKS_OFF, _LINKS_BY_CHANCE = 1.5, 2
"""Links are missed if off by this factor, and by so many standard deviations."""


def headline(outlook: Outlook, tests: Sequence[BackTest]) -> str:
    """Where the method failed comes first, and then the forecast."""
    rule = listed(map(phrase, outlook.mechanisms)) or "random choice"
    dates = (
        f", from {outlook.start} to about {outlook.end}," if outlook.end != outlook.start else ""
    )
    ahead = (
        f"By the fitted rule ({rule}), the next {counted(outlook.edges, 'edge')}{dates} will bring "
        f"{_count(outlook.new_nodes)} new node{'s' * (outlook.new_nodes.high != 1)}, and the "
        f"largest degree will be {_count(outlook.max_degree)}."
    )
    if not tests:
        return f"The history is too short to test a forecast on. {ahead}"
    stretches = counted(len(tests), "stretch", "stretches")
    tried = f"Tried on the last {stretches} of about {counted(tests[-1].outlook.edges, 'edge')}"
    if failures := _failures(tests):
        return (
            f"{tried}, the method fell short, so expect larger errors: {listed(failures)}. {ahead}"
        )
    return f"{ahead} {tried}, the 95% bands held {_held(tests)}."


def _mean(tests: Sequence[BackTest], name: str) -> float:
    return fmean(getattr(test, name) for test in tests)


def _held(tests: Sequence[BackTest]) -> str:
    degrees, hubs = (percent(_mean(tests, f"{each}_covered")) for each in ("degrees", "hubs"))
    return f"{degrees} of the degree distribution and {hubs} of the hubs"


def _links(tests: Sequence[BackTest]) -> tuple[int, float]:
    return sum(test.links_formed for test in tests), sum(test.links_expected for test in tests)


def _failures(tests: Sequence[BackTest]) -> list[str]:
    failures, (formed, expected) = [], _links(tests)
    if min(_mean(tests, "degrees_covered"), _mean(tests, "hubs_covered")) < _WELL_COVERED:
        failures.append(f"its 95% bands held only {_held(tests)}")
    rivals = {"gain_error_no_change": "no change", "gain_error_recent": "their recent pace"}
    if better := [rivals[x] for x in rivals if 0 < _mean(tests, "gain_error") >= _mean(tests, x)]:
        failures.append(f"it foretold the hubs no better than {listed(better, 'or')} would")
    is_off = not expected / _LINKS_OFF <= formed <= expected * _LINKS_OFF
    if is_off and abs(formed - expected) > _LINKS_BY_CHANCE * expected**0.5:
        failures.append(f"{formed} of its likeliest links formed, where it expected {expected:.0f}")
    return failures


def _count(value: Estimate) -> str:
    ends = f" ({value.low:,.0f}–{value.high:,.0f})" * (value.low < value.high)
    return f"{value.estimate:,.0f}{ends}"


def _hump(outlook: Outlook) -> str:
    hump = outlook.hump
    at = f" at degree {_count(hump.position)}" if hump.position else ""
    return f"{interval(hump.humpiness, 2)}{at}"


def tables(outlook: Outlook, tests: Sequence[BackTest]) -> list[list[list[str]]]:
    """Three tables, each with a row of headings: the forecast beside its test, hubs, and links."""
    main = [
        ["", "Forecast (95%)"],
        ["Edges", f"{outlook.edges:,}"],
        ["New nodes", _count(outlook.new_nodes)],
        ["Largest degree", _count(outlook.max_degree)],
        ["Humpiness", _hump(outlook)],
    ]
    if tests:
        test, tried = tests[-1], tests[-1].outlook
        beside = [
            ["Last back-test (95%)", "What happened"],
            [f"{tried.edges:,}", ""],
            [_count(tried.new_nodes), f"{test.new_nodes:,}"],
            [_count(tried.max_degree), f"{test.max_degree:,}"],
            [_hump(tried), number(test.humpiness, 2)],
        ]
        main = [left + right for left, right in zip(main, beside, strict=True)]
    hubs = [[hub.node, f"{hub.now:,}", _count(hub.degree)] for hub in outlook.hubs[:_ROWS]]
    links = [
        [link.source, link.target, f"{number(100 * link.chance, 2)}%"]
        for link in outlook.links[:_ROWS]
    ]
    found = [main, [["Hub", "Degree now", "Forecast (95%)"], *hubs]]
    return [*found, [["Likeliest link", "to", "Chance"], *links]] if links else found


def remarks(outlook: Outlook, tests: Sequence[BackTest]) -> list[str]:
    said = [] if outlook.links else ["No link between existing nodes is forecast."]
    if tests:
        own, still, recent, by_degree = (
            number(_mean(tests, f"gain_error{each}"), 2)
            for each in ("", "_no_change", "_recent", "_by_degree")
        )
        said.append(
            f"In the back-tests, a hub's degree was off by {own} on average, against {still} for "
            f"no change, {recent} for its recent pace, and {by_degree} for growth by degree."
        )
    if links := sum(len(test.outlook.links) for test in tests):
        formed, expected = _links(tests)
        said.append(
            f"Of their {links} likeliest links, {formed} formed, where {expected:.1f} were "
            "expected; of as many pairs with the largest degrees, "
            f"{sum(test.links_formed_by_degree for test in tests)} did."
        )
    return said


def summarise_forecast(outlook: Outlook, tests: Sequence[BackTest], summary: str, seed: int) -> str:
    """The text that ``edgesat forecast`` prints."""
    closing = " ".join([*remarks(outlook, tests), f"Seed {seed}; {outlook.replicates:,} futures."])
    parts = [align(rows, "<" * len(rows[0])) for rows in tables(outlook, tests)]
    return "\n\n".join(map("\n".join, [wrap(summary, WIDTH), *parts, wrap(closing, WIDTH)]))


def render_forecast(outlook: Outlook, tests: Sequence[BackTest], summary: str, seed: int) -> str:
    """Return a report that needs no other file."""
    images = {"ahead": embed_plot(plot_outlook, outlook)}
    if tests:
        images["last"] = embed_plot(plot_outlook, tests[-1].outlook)
        images["hubs"] = embed_plot(plot_back_tests, tests)
    main, *lists = tables(outlook, tests)
    shown = {"outlook": outlook, "tests": tests, "main": main, "lists": lists, "images": images}
    said = {"summary": summary, "remarks": remarks(outlook, tests), "seed": seed}
    return render("forecast.html", percent=percent, **shown, **said)
