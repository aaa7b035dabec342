"""A network after its next edges, and how well the same method foretold its last ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy.sparse
from scipy import optimize

from edgesat.history.analysis import first_edges
from edgesat.history.answers import FEWEST_CHOICES
from edgesat.history.changes import counted_events, find_changes
from edgesat.history.events import read_events
from edgesat.history.futures import Present, expected_weights, grow_futures, likely_pairs
from edgesat.history.likelihood import Choices, Likelihood
from edgesat.history.pairs import future_pairs
from edgesat.history.replay import replay
from edgesat.history.selection import select, select_soundly
from edgesat.history.terms import CHOICE_MECHANISMS, term
from edgesat.history.weights import EXPOSURE, HITS
from edgesat.measure.hump import measure_hump
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, pair_keys
from edgesat.support.estimate import Estimate, central_range, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

LISTED = 20
_RECENT_SHARE, _FEWEST_RECENT = 0.1, 200
_PAIR_DRAWS, _CANDIDATES, _CALIBRATED = 100_000, 5000, 300
_HEAVIEST = 60
_DEGREES_SHOWN = 40
_FUTURES_PER_TASK = 25


@dataclass(frozen=True, kw_only=True)
class Survival:
    """How many nodes have at least each of some `degrees`: now, and later with a 95% band.

    In a back-test, `actual` is how many turned out to.
    """

    degrees: tuple[int, ...]
    now: tuple[int, ...]
    estimate: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    actual: tuple[int, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class FutureHump:
    """The paper's humpiness now and later, its `position` in degree, and the `chance` of any."""

    now: float
    humpiness: Estimate
    position: Estimate | None
    chance: float


@dataclass(frozen=True, kw_only=True)
class Hub:
    """An existing node with its degree now and later. `actual` is given in a back-test."""

    node: str
    now: int
    degree: Estimate
    actual: int | None = None


@dataclass(frozen=True, kw_only=True)
class Link:
    """Two existing nodes and their chance to become linked. `formed` is given in a back-test."""

    source: str
    target: str
    chance: float
    formed: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """A network after so many more `edges`, with 95% bands over simulated futures.

    Attributes
    ----------
    mechanisms : tuple of str
        Those in the rule by which partners were chosen.
    hubs : tuple of Hub
        The existing nodes that are expected to be largest.
    links : tuple of Link
        The likeliest; none where recent edges all came with newcomers.
    """

    edges: int
    replicates: int
    mechanisms: tuple[str, ...]
    new_nodes: Estimate
    max_degree: Estimate
    survival: Survival
    hump: FutureHump
    hubs: tuple[Hub, ...]
    links: tuple[Link, ...]


@dataclass(frozen=True, kw_only=True)
class BackTest:
    """A forecast of the last edges from those before them, beside what happened.

    Attributes
    ----------
    new_nodes, max_degree, humpiness
        What happened.
    degrees_covered, hubs_covered : float
        The share of the points of `survival`, and of the hubs, that lay in their bands.
    gain_error, gain_error_by_degree : float
        The hubs' mean absolute error, and that of sharing the same total gain by degree.
    links_formed, links_expected, links_formed_by_degree
        How many listed links formed, how many should have, and how many of as many pairs
        with the largest product of degrees.
    """

    outlook: Outlook
    new_nodes: int
    max_degree: int
    humpiness: float
    degrees_covered: float
    hubs_covered: float
    gain_error: float
    gain_error_by_degree: float
    links_formed: int
    links_expected: float
    links_formed_by_degree: int


def fit_present(network: Network, count: int, runner: Runner) -> Present | None:
    """Fit the rule that has held since the last change point. None with too few choices."""
    events = read_events(network, replay(network))
    if events.links[events.scored].sum() < FEWEST_CHOICES:
        return None
    selection = select_soundly(Choices(events, runner.workers))
    fit, likelihood = selection.fits[selection.best], selection.likelihood
    steps, index = find_changes(likelihood, fit).steps, np.arange(len(events))
    cuts = [step.event for step in steps if set(step.names) & set(CHOICE_MECHANISMS)]
    if (
        cuts
        and events.links[later := likelihood.used & (index >= cuts[-1])].sum() >= FEWEST_CHOICES
    ):
        likelihood = Likelihood(likelihood.choices, later)
        selection = select(likelihood, fit.point)
        fit = selection.fits[selection.best]
    state = likelihood.weigh(fit.rule, fit.point.credit, to_end=True).state
    # Look back as far as ahead, but never into a time stamp, whose events are sorted by kind.
    span = max(count, _RECENT_SHARE * network.n_edges, _FEWEST_RECENT)
    first = max(
        [
            int(np.searchsorted(events.edge_bounds[1:], network.n_edges - span)),
            *(step.event for step in steps),
        ]
    )
    recent = counted_events(events) & (events.times >= events.times[first])
    return Present(
        events=events,
        rule={name: fit.rule[name] for name in fit.names},
        covariance=fit.covariance,
        typical_degree=likelihood.choices.weigher.typical,
        youngest=likelihood.choices.weigher.youngest,
        hits=state[:, HITS].copy(),
        exposure=state[:, EXPOSURE].copy(),
        recent=np.flatnonzero(recent if recent.any() else events.scored),
    )


def look_ahead(
    network: Network,
    count: int,
    replicates: int,
    seed: int,
    runner: Runner,
    label: str = "forecast",
) -> Outlook | None:
    """Forecast the next `count` edges. None where the history shows too few choices."""
    runner.report(label, 0, replicates)
    if (present := fit_present(network, count, runner)) is None:
        return None
    seeds = [derive_seed(seed, label, index) for index in range(replicates)]
    chunks = [
        seeds[first : first + _FUTURES_PER_TASK]
        for first in range(0, replicates, _FUTURES_PER_TASK)
    ]
    # Growth is plain Python, so threads would only queue for the interpreter.
    grown = replace(runner, workers=1).map(
        grow_futures, [(present, count, chunk) for chunk in chunks], label, [*map(len, chunks)]
    )
    futures = [future for chunk in grown for future in chunk]

    now = np.diff(present.events.adjacency[0])
    names = _names(network, present.events.labels)
    later = [_degrees(now, future) for future in futures]
    largest = [int(degrees.max()) for degrees in later]
    shown = np.unique(np.geomspace(1, max(largest), _DEGREES_SHOWN).round().astype(int))
    counts = np.array([_at_least(degrees, shown) for degrees in later])
    low, high = zip(*map(central_range, counts.T), strict=True)
    hubs = np.argsort(-sum(degrees[: len(now)] for degrees in later), kind="stable")[
        :LISTED
    ].tolist()
    return Outlook(
        edges=count,
        replicates=replicates,
        mechanisms=tuple(
            name
            for name in CHOICE_MECHANISMS
            if any(term(each).mechanism == name for each in present.rule)
        ),
        new_nodes=_band([int(np.count_nonzero(degrees)) - len(now) for degrees in later]),
        max_degree=_band(largest),
        survival=Survival(
            degrees=tuple(shown.tolist()),
            now=tuple(_at_least(now, shown).tolist()),
            estimate=tuple(np.median(counts, axis=0).tolist()),
            low=low,
            high=high,
        ),
        hump=_future_hump(now, later),
        hubs=tuple(
            Hub(
                node=names[hub],
                now=int(now[hub]),
                degree=_band([degrees[hub] for degrees in later]),
            )
            for hub in hubs
        ),
        links=tuple(
            Link(source=names[one], target=names[other], chance=chance)
            for one, other, chance in _likeliest_links(present, futures, derive_seed(seed, label))
        ),
    )


def back_test(
    network: Network, count: int, replicates: int, seed: int, runner: Runner
) -> BackTest | None:
    """Hide the last `count` edges, or the last half if that is fewer, and forecast them."""
    kept = max(network.n_edges - count, network.n_edges // 2)
    if network.times is not None:
        kept = int(np.searchsorted(network.times, network.times[kept]))
    count = min(count, network.n_edges - kept) if network.times is None else network.n_edges - kept
    past = first_edges(network, kept)
    if (
        not kept
        or (outlook := look_ahead(past, count, replicates, seed, runner, "back-test")) is None
    ):
        return None
    before, after = past.degrees, network.degrees
    number = {name: node for node, name in enumerate(_names(network, np.arange(network.n_nodes)))}
    formed = {frozenset(edge) for edge in network.edges[kept:].tolist()}
    hubs = [number[hub.node] for hub in outlook.hubs]
    links = tuple(
        replace(link, formed={number[link.source], number[link.target]} in formed)
        for link in outlook.links
    )
    survival = outlook.survival
    actual = _at_least(after, np.array(survival.degrees))
    estimate, low, high = np.array(
        [(hub.degree.estimate, hub.degree.low, hub.degree.high) for hub in outlook.hubs]
    ).T
    by_degree = before[hubs] * (2 * network.n_edges - after[before == 0].sum()) / (2 * kept)
    return BackTest(
        outlook=replace(
            outlook,
            survival=replace(survival, actual=tuple(actual.tolist())),
            hubs=tuple(replace(hub, actual=int(after[number[hub.node]])) for hub in outlook.hubs),
            links=links,
        ),
        new_nodes=int(np.count_nonzero(after) - np.count_nonzero(before)),
        max_degree=int(after.max()),
        humpiness=_hump(after)[0],
        degrees_covered=float(np.mean((survival.low <= actual) & (actual <= survival.high))),
        hubs_covered=float(np.mean((low <= after[hubs]) & (after[hubs] <= high))),
        gain_error=float(np.abs(estimate - after[hubs]).mean()),
        gain_error_by_degree=float(np.abs(by_degree - after[hubs]).mean()),
        links_formed=sum(bool(link.formed) for link in links),
        links_expected=sum(link.chance for link in links),
        links_formed_by_degree=sum(
            frozenset(pair) in formed
            for pair in _heaviest_pairs(past.edges, before.astype(float))[: len(links)]
        ),
    )


def _names(network: Network, nodes: IntArray) -> list[str]:
    return [str(node) if network.names is None else network.names[node] for node in nodes.tolist()]


def _band(draws: Sequence[float]) -> Estimate:
    return estimate_among(float(np.median(draws)), draws)


def _degrees(now: IntArray, future: EdgeArray) -> IntArray:
    degrees = np.bincount(future.ravel(), minlength=len(now))
    degrees[: len(now)] += now
    return degrees


def _at_least(degrees: IntArray, shown: IntArray) -> IntArray:
    return len(degrees) - np.searchsorted(np.sort(degrees), shown)


def _hump(degrees: IntArray) -> tuple[float, int | None]:
    counts = np.bincount(degrees[degrees > 0])
    hump = measure_hump(
        counts, m=int(np.argmax(counts)), largest=len(counts) - 1, nodes=int(counts.sum())
    )
    return hump.humpiness or 0.0, hump.position


def _future_hump(now: IntArray, later: list[IntArray]) -> FutureHump:
    humps = [_hump(degrees) for degrees in later]
    positions = [position for humpiness, position in humps if humpiness and position]
    return FutureHump(
        now=_hump(now)[0],
        humpiness=_band([humpiness for humpiness, _ in humps]),
        position=_band(positions) if 2 * len(positions) >= len(later) else None,
        chance=len(positions) / len(later),
    )


def _heaviest_pairs(edges: EdgeArray, weights: FloatArray) -> list[tuple[int, ...]]:
    """The free pairs among the heaviest nodes, by the product of their weights."""
    top = np.sort(np.argsort(-weights, kind="stable")[: min(_HEAVIEST, np.count_nonzero(weights))])
    pairs = np.array([*combinations(top.tolist(), 2)], np.int32).reshape(-1, 2)
    pairs = pairs[~np.isin(pair_keys(pairs), pair_keys(edges))]
    return [*map(tuple, pairs[np.argsort(-weights[pairs].prod(axis=1), kind="stable")].tolist())]


def _likeliest_links(
    present: Present, futures: list[EdgeArray], seed: int
) -> list[tuple[int, int, float]]:
    """Rank pairs by their exact chance to be the next inside edge; scale that to the futures."""
    events, graph = present.events, present.graph()
    if not np.any(np.diff(events.nodes)[present.recent] == 0):
        return []
    weights = expected_weights(present, graph)
    held, n = weights / weights.sum(), events.n_nodes
    drawn = likely_pairs(present, graph, held, min(_PAIR_DRAWS, 10 * len(events.edges)), seed)
    if not (candidates := sorted({*drawn[:_CANDIDATES], *_heaviest_pairs(events.edges, held)})):
        return []
    ends, (starts, neighbours) = np.array(candidates).T, events.adjacency
    blocked = (
        held + scipy.sparse.csr_array((np.ones(len(neighbours)), neighbours, starts), (n, n)) @ held
    )
    free = np.array([max(1 - held @ blocked, 1e-300)])
    rates = future_pairs(events, ends).chances(present.rule, held[ends], blocked[ends], free).whole
    best = np.argsort(-rates, kind="stable")[:_CALIBRATED]
    rates, keys = rates[best] / rates[best[0]], pair_keys(ends.T[best].astype(np.int32))
    formed = np.mean([np.isin(keys, pair_keys(future)).sum() for future in futures])

    def excess(log_scale: float) -> float:
        return float(-np.expm1(-np.exp(log_scale) * rates).sum() - formed)

    scale = (
        np.exp(optimize.brentq(excess, -40, 40)) if excess(-40) < 0 < excess(40) else 1e9 * formed
    )
    chances = -np.expm1(-scale * rates[:LISTED])
    return [
        (one, other, chance)
        for (one, other), chance in zip(ends.T[best].tolist(), chances.tolist(), strict=False)
    ]
