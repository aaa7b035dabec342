"""The sentences and tables of a forecast."""

from edgesat.history.forecast import BackTest, Outlook
from edgesat.report.mechanisms import PHRASES
from edgesat.support.estimate import Estimate
from edgesat.support.text import counted, interval, listed, number, percent

_ROWS = 10
_WELL_COVERED = 0.7


def headline(outlook: Outlook, test: BackTest | None) -> str:
    rule = listed(PHRASES[name] for name in outlook.mechanisms) or "random choice"
    ahead = (
        f"By the fitted rule ({rule}), the next {counted(outlook.edges, 'edge')} will bring "
        f"{_count(outlook.new_nodes)} new node{'s' * (outlook.new_nodes.high != 1)}, and the "
        "largest degree will be "
        f"{_count(outlook.max_degree)}."
    )
    if test is None:
        return f"{ahead} The history is too short to test this forecast on."
    held = min(test.degrees_covered, test.hubs_covered) >= _WELL_COVERED
    warning = "" if held else ", so expect larger errors than they show"
    return (
        f"{ahead} Tried on the last {counted(test.outlook.edges, 'edge')}, the 95% bands held "
        f"{percent(test.degrees_covered)} of the degree distribution and "
        f"{percent(test.hubs_covered)} of the hubs{warning}."
    )


def _count(value: Estimate) -> str:
    ends = f" ({value.low:,.0f}–{value.high:,.0f})" * (value.low < value.high)
    return f"{value.estimate:,.0f}{ends}"


def _hump(outlook: Outlook) -> str:
    hump = outlook.hump
    at = f" at degree {_count(hump.position)}" if hump.position else ""
    return f"{interval(hump.humpiness, 2)}{at}"


def tables(outlook: Outlook, test: BackTest | None) -> list[list[list[str]]]:
    """Three tables, each with a row of headings: the forecast beside its test, hubs, and links."""
    main = [
        ["", "Forecast (95%)"],
        ["Edges", f"{outlook.edges:,}"],
        ["New nodes", _count(outlook.new_nodes)],
        ["Largest degree", _count(outlook.max_degree)],
        ["Humpiness", _hump(outlook)],
    ]
    if test:
        tried = test.outlook
        beside = [
            ["Back-test (95%)", "What happened"],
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


def remarks(outlook: Outlook, test: BackTest | None) -> list[str]:
    said = [] if outlook.links else ["No link between existing nodes is forecast."]
    if test:
        said.append(
            f"In the back-test, a hub's degree was off by {number(test.gain_error, 2)} on average, "
            f"against {number(test.gain_error_by_degree, 2)} for growth in proportion to degree."
        )
    if test and (links := test.outlook.links):
        said.append(
            f"Of its {len(links)} likeliest links, {test.links_formed} formed, where it expected "
            f"{number(test.links_expected, 2)}; of as many pairs with the largest degrees, "
            f"{test.links_formed_by_degree} did."
        )
    return said
