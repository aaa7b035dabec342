"""A network after its next edges, and how well the same method foretold its last ones.

The method is tried on one stretch after another, blind to each. Where the earlier tries missed,
the later bands are widened, and the chances of links scaled, by as much.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import ArrayLike

from edgesat.history.changes import Changes
from edgesat.history.events import names_of, read_events
from edgesat.history.growth import LONE_ARRIVAL, Start, shapes_of, spreads_of
from edgesat.history.likelihood import Likelihood, Scorer
from edgesat.history.order import date_of
from edgesat.history.outlook import BackTest, FutureHump, Hub, Link, Outlook, Survival
from edgesat.history.rule import Rule
from edgesat.history.selection import Selection
from edgesat.history.steps import Steps, bare
from edgesat.history.table import Table, menu_for
from edgesat.history.verdict import FEWEST_CHOICES
from edgesat.history.world import advance, new_world
from edgesat.measure.hump import measure_hump
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, pair_keys
from edgesat.support.estimate import LEVEL, Estimate, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

_LISTED, _DEGREES_SHOWN, _HEAVIEST = 20, 40, 60
_FEWEST_RECENT, _FEWEST_FITTED = 200, 2000
_EDGES_FOR_LINKS, _MOST_COPIED = 20_000, 5_000_000
_TRUSTED_LINKS = 8.0
"""The chances of links are scaled as if so many more had formed just as expected."""


@dataclass
class _Record:
    """The last rule, and the back-tests' errors in half-widths of a band before any widening."""

    rule: Rule = field(default_factory=dict)
    of_degrees: list[float] = field(default_factory=list)
    of_hubs: list[float] = field(default_factory=list)
    links_formed: float = _TRUSTED_LINKS
    links_expected: float = _TRUSTED_LINKS


def first_edges(network: Network, count: int) -> Network:
    times = None if network.times is None else network.times[:count]
    return replace(network, edges=network.edges[:count], times=times, weights=None)


def look_ahead(
    network: Network,
    offered: Sequence[Mechanism],
    count: int,
    replicates: int,
    seed: int,
    runner: Runner,
    windows: int = 5,
) -> tuple[Outlook | None, list[BackTest]]:
    """Back-test so many `windows` in the later half, then forecast the next `count` edges."""
    total, times, record, tests = network.n_edges, network.times, _Record(), list[BackTest]()
    cuts = np.arange(total, total // 2 - 1, -(min(count, total // 2) or 1))[windows:0:-1]
    cuts = np.unique(cuts if times is None else np.searchsorted(times, times[cuts]))
    bounds = [*cuts[cuts > 0].tolist(), total, total + count]
    for index, (known, end) in enumerate(pairwise(bounds)):
        label = f"back-test {index + 1} of {len(bounds) - 2}" if known < total else "forecast"
        runner.report(label, 0, replicates)
        events = read_events(past := first_edges(network, known))
        if events.choices.sum() < FEWEST_CHOICES:
            continue
        present = _Present(events, offered, end - known, record)
        # A short future holds few links, so more are grown to rank them.
        for_links = min(_EDGES_FOR_LINKS // max(end - known, 30), _MOST_COPIED // known)
        # Seeds go by the place in the history, so that a back-test is the forecast made there.
        seeds = [derive_seed(seed, known, each) for each in range(max(replicates, for_links))]
        futures = replace(runner, executor=None).map(present.grow, seeds, label)
        forecast = _Forecast(past, present, futures, replicates)
        if known == total:
            return forecast.outlook, tests
        tests.append(forecast.back_test(network.edges[known:end]))
    return None, tests


class _Present:
    """The rule that has held lately, and the world from which its futures start."""

    def __init__(self, events: Steps, offered: Sequence[Mechanism], count: int, record: _Record):
        table = Table(steps := bare(events), menu_for(steps, offered))
        fit = Selection(Likelihood(table), start=record.rule).best
        changes = Changes(fit, events, grows=True)
        since = max(changes.steps, default=0)
        if changes.trends:
            since = max(since, min(2 * len(events) // 3, len(events) - _FEWEST_FITTED))
        if since and (later := Likelihood(table, table.at >= since)).choices >= FEWEST_CHOICES:
            fit = Selection(later, start=fit.rule).best
        # Look back as far as ahead, but never into a time stamp, whose events are sorted by kind.
        span = max(count, _FEWEST_RECENT, 0 if since else events.n_edges // 4)
        first = max(events.owner[max(events.n_edges - span - 1, 0)], since)
        recent = events.counted & (events.times >= events.times[first])
        self.shapes = shapes_of(events)[recent if recent.any() else events.scored]
        self.events, self.count, self.fit, self.record = events, count, fit, record
        record.rule, menu = fit.rule, table.menu.narrowed(fit.rule)
        arrivals = min(2 * count, int(2 * count * self.shapes[:, 0].mean()) + _FEWEST_FITTED)
        labels = np.resize(events.labels, events.nodes[-1] + arrivals + self.shapes.max())
        world = new_world(menu, table.scales, labels, events.n_edges + count)
        advance(world, steps, len(steps))
        fitness = Scorer(table, fit.rule).final_fitness()
        self.start = Start(world, menu, fitness, spreads_of(events.contacts[::-1]))

    def grow(self, seed: int) -> EdgeArray:
        """Draw the rule, the fitnesses and the mix of events, and add the edges of one future."""
        rng, rule, values = np.random.default_rng(seed), self.fit.rule, self.fit.values
        if rule:
            values = rng.multivariate_normal(values, self.fit.covariance, check_valid="ignore")
        rule = dict(zip(rule, np.clip(values, *self.start.menu.bounds(rule)), strict=True))
        mix = rng.choice(rng.choice(self.shapes, len(self.shapes)), 2 * self.count)
        # Where no pair is free, only an arrival can add an edge.
        shapes = np.vstack([mix, np.tile(LONE_ARRIVAL, (self.count, 1))])
        return self.start.grow(rule, shapes, self.count, rng)


class _Bands:
    """For each column of `draws`, a band that is widened by the earlier `errors`.

    They are measured in the root of the gain since `now`, which varies alike at every size.
    """

    def __init__(self, draws: ArrayLike, now: IntArray | int, errors: list[float]) -> None:
        ends = np.array([(x.estimate, x.low, x.high) for x in map(_band, np.transpose(draws))]).T
        self.middle, low, high = np.sqrt(np.maximum(ends - now, 0))
        self.reach = np.array([np.minimum(low - self.middle, -0.5), (high - self.middle).clip(0.5)])
        self.now, self.errors = now, errors
        if errors and (factor := np.quantile(errors, 1 - LEVEL, method="higher")) > 1:
            low, high = np.maximum(self.middle + factor * self.reach, 0) ** 2 + now
            ends[1:] = np.floor(low + 1e-9), np.ceil(high - 1e-9)
        self.ends = ends.tolist()  # The estimates, the lower ends and the upper.
        self.each = [Estimate(estimate=x, low=low, high=high) for x, low, high in ends.T.tolist()]

    def judge(self, actual: IntArray) -> float:
        """Add to the errors, and return the share that lay in their bands."""
        self.errors += np.max((np.sqrt(actual - self.now) - self.middle) / self.reach, 0).tolist()
        return float(np.mean((self.ends[1] <= actual) & (actual <= self.ends[2])))


class _Forecast:
    """What some futures of a network say. Nodes are numbered by arrival."""

    def __init__(self, past: Network, present: _Present, futures: list[EdgeArray], replicates: int):
        self.events, self.record, menu = present.events, present.record, present.start.menu
        names, record = names_of(past, self.events.labels), self.record
        self.now = now = past.degrees[self.events.labels]
        later = [self._degrees_after(future) for future in futures[:replicates]]
        largest, new_nodes = [[x.max()] for x in later], [[np.sum(x > 0) - len(now)] for x in later]
        shown = np.unique(np.geomspace(1, np.max(largest), _DEGREES_SHOWN).round().astype(int))
        at_least = np.array([_at_least(degrees, shown) for degrees in (now, *later)])
        self.curve = _Bands(at_least[1:], at_least[0], record.of_degrees)
        self.hubs = np.argsort(-sum(each[: len(now)] for each in later), kind="stable")[:_LISTED]
        self.of_hubs = _Bands([x[self.hubs] for x in later], now[self.hubs], record.of_hubs)
        self.links, self.chances = _likeliest_links(futures, len(now))
        scaled = 1 - (1 - self.chances) ** (record.links_formed / record.links_expected)
        start, end = _dates(past, present.count)
        curve = shown.tolist(), at_least[0].tolist(), *self.curve.ends
        self.outlook = Outlook(
            edges=present.count,
            replicates=replicates,
            mechanisms=tuple(name for name in menu.usual if menu.owned(present.fit.rule, name)),
            new_nodes=_Bands(new_nodes, 0, record.of_degrees).each[0],
            max_degree=_Bands(largest, now.max(), record.of_hubs).each[0],
            survival=Survival(*map(tuple, curve)),
            hump=_future_hump(now, later),
            hubs=tuple(
                Hub(node=names[hub], now=int(now[hub]), degree=band)
                for hub, band in zip(self.hubs, self.of_hubs.each, strict=True)
            ),
            links=tuple(
                Link(source=names[key >> 32], target=names[key & 0xFFFFFFFF], chance=chance)
                for key, chance in zip(self.links, scaled.tolist(), strict=True)
            ),
            start=start,
            end=end,
        )

    def _degrees_after(self, edges: EdgeArray) -> IntArray:
        degrees = np.bincount(edges.ravel(), minlength=len(self.now))
        degrees[: len(self.now)] += self.now
        return degrees

    def back_test(self, edges: EdgeArray) -> BackTest:
        """Set the network's real next `edges` beside the forecast, and add to the track record."""
        outlook, now, hubs, known = self.outlook, self.now, self.hubs, self.events.contacts
        labels = np.append(self.events.labels, np.setdiff1d(edges, self.events.labels))
        edges = np.argsort(labels)[np.searchsorted(np.sort(labels), edges)].astype(np.int32)
        after, formed = self._degrees_after(edges), np.isin(self.links, pair_keys(edges)).tolist()
        actual, gained = _at_least(after, outlook.survival.degrees), after[hubs] - now[hubs]
        by_degree = now[hubs] * (edges.size - after[len(now) :].sum()) / known.size
        lately = np.bincount(known[-len(edges) :].ravel(), minlength=len(now))[hubs]
        self.record.links_formed += sum(formed)
        self.record.links_expected += self.chances.sum()
        heaviest = _heaviest_pairs(known, now)[: len(formed)]
        survival = replace(outlook.survival, actual=tuple(actual.tolist()))
        grown = tuple(replace(x, actual=int(after[hubs[at]])) for at, x in enumerate(outlook.hubs))
        links = tuple(replace(link, formed=formed[at]) for at, link in enumerate(outlook.links))
        return BackTest(
            outlook=replace(outlook, survival=survival, hubs=grown, links=links),
            new_nodes=len(after) - len(now),
            max_degree=int(after.max()),
            humpiness=_hump(after)[0],
            degrees_covered=self.curve.judge(actual),
            hubs_covered=self.of_hubs.judge(after[hubs]),
            gain_error=float(np.abs(self.of_hubs.ends[0] - after[hubs]).mean()),
            gain_error_by_degree=float(np.abs(by_degree - gained).mean()),
            gain_error_no_change=float(gained.mean()),
            gain_error_recent=float(np.abs(lately - gained).mean()),
            links_formed=sum(formed),
            links_expected=sum(link.chance for link in outlook.links),
            links_formed_by_degree=int(np.isin(heaviest, pair_keys(edges)).sum()),
        )


def _dates(network: Network, count: int) -> tuple[str | None, str | None]:
    if (times := network.times) is None:
        return None, None
    back = min(max(count, _FEWEST_RECENT), len(times) - 1)
    end = times[-1] + (times[-1] - times[-1 - back]) * count / back
    return date_of(times[-1], network), date_of(end, network)


def _likeliest_links(futures: list[EdgeArray], nodes: int) -> tuple[IntArray, FloatArray]:
    """Rank pairs by most of the futures, and take their chances from the rest.

    The same futures would flatter the pairs that were lucky in them.
    """
    keys = [pair_keys(future[future.max(axis=1) < nodes]) for future in futures]
    spared = len(keys) // 4
    pairs, counts = np.unique(np.concatenate(keys[spared:]), return_counts=True)
    best = np.argsort(-counts, kind="stable")[:_LISTED]
    formed = (np.isin(np.concatenate(keys[:spared]), pairs[best]).sum() + 0.5) / spared
    return pairs[best], np.minimum(formed * counts[best] / max(counts[best].sum(), 1), 0.99)


def _heaviest_pairs(edges: EdgeArray, degrees: IntArray) -> IntArray:
    """The free pairs among the largest nodes, by the product of their degrees."""
    pairs = np.array([*combinations(np.argsort(-degrees, kind="stable")[:_HEAVIEST], 2)])
    keys = pair_keys(pairs[np.argsort(-degrees[pairs].prod(axis=1), kind="stable")])
    return keys[~np.isin(keys, pair_keys(edges))]


def _band(draws: ArrayLike) -> Estimate:
    return estimate_among(float(np.quantile(np.asarray(draws, float), 0.5)), draws)


def _at_least(degrees: IntArray, shown: ArrayLike) -> IntArray:
    return np.asarray(len(degrees) - np.searchsorted(np.sort(degrees), np.asarray(shown)))


def _hump(degrees: IntArray) -> tuple[float, int | None]:
    counts = np.bincount(degrees[degrees > 0])
    hump = measure_hump(counts, m=int(counts.argmax()), largest=len(counts) - 1, nodes=sum(counts))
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
