"""A network after its next edges, and how well the same method foretold its last ones.

The method is tried on one stretch after another, blind to each. Where the earlier tries missed,
the later bands are widened, and the chances of links scaled, by as much.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

import numpy as np

from edgesat.history.analysis import bare_steps, free_chances, likelihood_of
from edgesat.history.changes import find_changes
from edgesat.history.events import Events, read_events
from edgesat.history.growth import LONE_ARRIVAL, fitness_posterior, grow_on, shapes_of, spreads_of
from edgesat.history.order import date_of
from edgesat.history.outlook import BackTest, FutureHump, Hub, Link, Outlook, Survival
from edgesat.history.replay import replay
from edgesat.history.rule import Rule
from edgesat.history.selection import Selection
from edgesat.history.verdict import FEWEST_CHOICES
from edgesat.history.world import Script, advance, copy_of, new_world
from edgesat.measure.hump import measure_hump
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import EdgeArray, FloatArray, IntArray, Network, pair_keys
from edgesat.support.estimate import LEVEL, Estimate, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

LISTED = 20
WINDOWS = 5
_FEWEST_RECENT, _FEWEST_FITTED = 200, 2000
_EDGES_FOR_LINKS, _MOST_COPIED, _HEAVIEST = 20_000, 5_000_000, 60
_DEGREES_SHOWN = 40
_TRUSTED_LINKS = 8
"""The chances of links are scaled as if so many more had formed just as expected."""


@dataclass
class _TrackRecord:
    """The earlier back-tests' errors, each in half-widths of its band before any widening."""

    of_degrees: list[float] = field(default_factory=list)
    of_hubs: list[float] = field(default_factory=list)
    links_formed: float = _TRUSTED_LINKS
    links_expected: float = _TRUSTED_LINKS


def first_edges(network: Network, count: int) -> Network:
    times = None if network.times is None else network.times[:count]
    return replace(network, edges=network.edges[:count], times=times, weights=None)


def look_ahead(
    network: Network,
    mechanisms: Sequence[Mechanism],
    count: int,
    replicates: int,
    seed: int,
    runner: Runner,
    windows: int = WINDOWS,
) -> tuple[Outlook | None, list[BackTest]]:
    """Back-test so many `windows` in the later half, then forecast the next `count` edges."""
    length = min(count, network.n_edges // 2) or 1
    cuts = np.arange(network.n_edges, network.n_edges // 2 - 1, -length)[windows:0:-1]
    if network.times is not None:
        cuts = np.searchsorted(network.times, network.times[cuts])
    bounds = [*np.unique(cuts[cuts > 0]).tolist(), network.n_edges, network.n_edges + count]
    record, rule, tests, outlook = _TrackRecord(), {}, [], None  # type: ignore[var-annotated]
    for index, (known, end) in enumerate(pairwise(bounds)):
        is_test = end <= network.n_edges
        label = f"back-test {index + 1} of {len(bounds) - 2}" if is_test else "forecast"
        runner.report(label, 0, replicates)
        past = first_edges(network, known)
        events = read_events(past, replayed := replay(past))
        if bare_steps(events).choices.sum() < FEWEST_CHOICES:
            continue
        present = _Present(events, free_chances(events, replayed), mechanisms, end - known, rule)
        # Seeds go by the place in the history, so that a back-test is the forecast made there.
        # A short future holds few links, so more are grown to rank them.
        for_links = min(_EDGES_FOR_LINKS // max(end - known, 30), _MOST_COPIED // known)
        seeds = [derive_seed(seed, known, each) for each in range(max(replicates, for_links))]
        futures = replace(runner, executor=None).map(present.grow, seeds, label)
        raw, rule = _outlook(past, present, futures[:replicates], futures), present.rule
        outlook = _calibrated(raw, record)
        if is_test:
            tests.append(_back_test(outlook, past, first_edges(network, end)))
            _learn(record, raw, tests[-1])
            outlook = None
    return outlook, tests


class _Present:
    """The rule that has held lately, and the world from which its futures start."""

    def __init__(
        self,
        events: Events,
        free: FloatArray,
        mechanisms: Sequence[Mechanism],
        count: int,
        start: Rule,
    ) -> None:
        likelihood, n_edges = likelihood_of(bare_steps(events), mechanisms), len(events.edges)
        table, fit = likelihood.table, Selection(likelihood, start=start).best
        changes = find_changes(likelihood, fit, events, free)
        since = max((step.event for step in changes.steps), default=0)
        if changes.trends:
            since = max(since, min(2 * len(events) // 3, len(events) - _FEWEST_FITTED))
        if since and (later := likelihood.among(table.at >= since)).choices >= FEWEST_CHOICES:
            fit = Selection(later, start=fit.rule).best
        # Look back as far as ahead, but never into a time stamp, whose events are sorted by kind.
        span = max(count, _FEWEST_RECENT, 0 if since else n_edges // 4)
        first = max(int(np.searchsorted(events.edge_bounds[1:], n_edges - span)), since)
        recent = events.counted & (events.times >= events.times[first])
        self.shapes = shapes_of(events)[recent if recent.any() else events.scored]
        self.rule, self.covariance = fit.rule, fit.covariance
        self.menu, self.count, self.labels = table.menu.narrowed(fit.rule), count, events.labels
        self.posterior = fitness_posterior(table, fit.rule)
        self.bounds = likelihood.bounds(fit.rule)
        arrivals = min(2 * count, int(2 * count * self.shapes[:, 0].mean()) + _FEWEST_FITTED)
        labels = np.resize(events.labels, events.n_nodes + arrivals + self.shapes.max())
        self.world = new_world(self.menu, table.scales, labels, n_edges + count)
        advance(self.world, Script.of(table.steps), 0, len(events))
        self.spreads = spreads_of(events.edges[::-1])

    def grow(self, seed: int) -> EdgeArray:
        """Draw the rule, the fitnesses and the mix of events, and add the edges of one future."""
        generator, values = np.random.default_rng(seed), np.array([*self.rule.values()])
        if self.rule:
            values = generator.multivariate_normal(values, self.covariance, check_valid="ignore")
        rule = dict(zip(self.rule, np.clip(values, *self.bounds), strict=True))
        mix = generator.choice(self.shapes, len(self.shapes))
        # Where no pair is free, only an arrival can add an edge.
        shapes = np.vstack(
            [generator.choice(mix, 2 * self.count), np.tile(LONE_ARRIVAL, (self.count, 1))]
        )
        world = copy_of(self.world)
        return grow_on(
            world, self.menu, rule, self.posterior, shapes, self.count, self.spreads, generator
        )


def _outlook(
    network: Network, present: _Present, futures: list[EdgeArray], more: list[EdgeArray]
) -> Outlook:
    now, names = network.degrees[present.labels], _names(network, present.labels)
    later = [np.bincount(future.ravel(), minlength=len(now)) for future in futures]
    for degrees in later:
        degrees[: len(now)] += now
    largest = [int(degrees.max()) for degrees in later]
    shown = np.unique(np.geomspace(1, max(largest), _DEGREES_SHOWN).round().astype(int))
    bands = [_band(each) for each in np.array([_at_least(degrees, shown) for degrees in later]).T]
    hubs = np.argsort(-sum(degrees[: len(now)] for degrees in later), kind="stable")[:LISTED]
    start, end = _dates(network, present.count)
    return Outlook(
        edges=present.count,
        replicates=len(futures),
        mechanisms=tuple(
            name for name in present.menu.usual if name in present.menu.at_work(present.rule)
        ),
        new_nodes=_band([int(np.count_nonzero(degrees)) - len(now) for degrees in later]),
        max_degree=_band(largest),
        survival=_survival(tuple(shown.tolist()), tuple(_at_least(now, shown).tolist()), bands),
        hump=_future_hump(now, later),
        hubs=tuple(
            Hub(node=names[hub], now=int(now[hub]), degree=_band([each[hub] for each in later]))
            for hub in hubs.tolist()
        ),
        links=tuple(
            Link(source=names[key >> 32], target=names[key & 0xFFFFFFFF], chance=chance)
            for key, chance in _likeliest_links(more, len(now))
        ),
        start=start,
        end=end,
    )


def _dates(network: Network, count: int) -> tuple[str | None, str | None]:
    if (times := network.times) is None:
        return None, None
    back = min(max(count, _FEWEST_RECENT), len(times) - 1)
    end = times[-1] + (times[-1] - times[-1 - back]) * count / back
    return date_of(times[-1], times, network.time_zero), date_of(end, times, network.time_zero)


def _likeliest_links(futures: list[EdgeArray], nodes: int) -> list[tuple[int, float]]:
    """Rank pairs by most of the futures, and take their chances from the rest.

    The same futures would flatter the pairs that were lucky in them.
    """
    keys = [pair_keys(future[future.max(axis=1) < nodes]) for future in futures]
    spared = len(keys) // 4
    pairs, counts = np.unique(np.concatenate(keys[spared:]), return_counts=True)
    best = np.argsort(-counts, kind="stable")[:LISTED]
    formed = (np.isin(np.concatenate(keys[:spared]), pairs[best]).sum() + 0.5) / spared
    chances = np.minimum(formed * counts[best] / max(counts[best].sum(), 1), 0.99)
    return list(zip(pairs[best].tolist(), chances.tolist(), strict=True))


def _survival(degrees: tuple[int, ...], now: tuple[int, ...], bands: list[Estimate]) -> Survival:
    estimate, low, high = zip(
        *((each.estimate, each.low, each.high) for each in bands), strict=True
    )
    return Survival(degrees=degrees, now=now, estimate=estimate, low=low, high=high)


def _bands(curve: Survival) -> list[Estimate]:
    rows = zip(curve.estimate, curve.low, curve.high, strict=True)
    return [Estimate(estimate=value, low=low, high=high) for value, low, high in rows]


def _reach(band: Estimate, now: int) -> FloatArray:
    """The root of the expected gain, and how far the band goes below and above that."""
    middle, low, high = np.sqrt(np.maximum(np.array([band.estimate, band.low, band.high]) - now, 0))
    return np.array([middle, max(middle - low, 0.5), max(high - middle, 0.5)])


def _error(band: Estimate, now: int, actual: int | None) -> float:
    middle, below, above = _reach(band, now)
    off = np.sqrt((actual or 0) - now) - middle
    return float(max(off / above, -off / below))


def _widened(band: Estimate, now: int, errors: list[float]) -> Estimate:
    if not errors or (factor := np.quantile(errors, 1 - LEVEL, method="higher")) <= 1:
        return band
    middle, below, above = _reach(band, now)
    low, high = np.maximum([middle - factor * below, middle + factor * above], 0) ** 2 + now
    return replace(band, low=float(np.floor(low + 1e-9)), high=float(np.ceil(high - 1e-9)))


def _calibrated(raw: Outlook, record: _TrackRecord) -> Outlook:
    curve, scale = raw.survival, record.links_formed / record.links_expected
    bands = [
        _widened(*each, record.of_degrees) for each in zip(_bands(curve), curve.now, strict=True)
    ]
    return replace(
        raw,
        new_nodes=_widened(raw.new_nodes, 0, record.of_degrees),
        max_degree=_widened(raw.max_degree, max(hub.now for hub in raw.hubs), record.of_hubs),
        survival=_survival(curve.degrees, curve.now, bands),
        hubs=tuple(replace(x, degree=_widened(x.degree, x.now, record.of_hubs)) for x in raw.hubs),
        links=tuple(replace(x, chance=1 - (1 - x.chance) ** scale) for x in raw.links),
    )


def _learn(record: _TrackRecord, raw: Outlook, test: BackTest) -> None:
    curve, hubs = test.outlook.survival, zip(raw.hubs, test.outlook.hubs, strict=True)
    record.of_degrees += map(_error, _bands(raw.survival), curve.now, curve.actual or ())
    record.of_hubs += (_error(hub.degree, hub.now, seen.actual) for hub, seen in hubs)
    record.links_formed += test.links_formed
    record.links_expected += sum(link.chance for link in raw.links)


def _back_test(outlook: Outlook, past: Network, network: Network) -> BackTest:
    before, after, kept = past.degrees, network.degrees, past.n_edges
    number = {name: node for node, name in enumerate(_names(network, np.arange(network.n_nodes)))}
    formed = {frozenset(edge) for edge in network.edges[kept:].tolist()}
    hubs = [number[hub.node] for hub in outlook.hubs]
    links = tuple(
        replace(link, formed={number[link.source], number[link.target]} in formed)
        for link in outlook.links
    )
    survival, gained = outlook.survival, (after - before)[hubs]
    actual = _at_least(after, np.array(survival.degrees))
    estimate, low, high = np.array(
        [(x.degree.estimate, x.degree.low, x.degree.high) for x in outlook.hubs]
    ).T
    by_degree = before[hubs] * (2 * outlook.edges - after[before == 0].sum()) / (2 * kept)
    lately = np.bincount(past.edges[-outlook.edges :].ravel(), minlength=past.n_nodes)[hubs]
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
        gain_error_by_degree=float(np.abs(by_degree - gained).mean()),
        gain_error_no_change=float(gained.mean()),
        gain_error_recent=float(np.abs(lately - gained).mean()),
        links_formed=sum(bool(link.formed) for link in links),
        links_expected=sum(link.chance for link in links),
        links_formed_by_degree=sum(pair in formed for pair in _heaviest_pairs(past)[: len(links)]),
    )


def _heaviest_pairs(network: Network) -> list[frozenset[int]]:
    """The free pairs among the largest nodes, by the product of their degrees."""
    degrees = network.degrees
    top = np.argsort(-degrees, kind="stable")[: min(_HEAVIEST, np.count_nonzero(degrees))]
    pairs = np.array([*combinations(top.tolist(), 2)], np.int32).reshape(-1, 2)
    pairs = pairs[~np.isin(pair_keys(pairs), pair_keys(network.edges))]
    pairs = pairs[np.argsort(-degrees[pairs].prod(axis=1), kind="stable")]
    return [*map(frozenset, pairs.tolist())]


def _band(draws: Sequence[float]) -> Estimate:
    return estimate_among(float(np.median(draws)), draws)


def _names(network: Network, nodes: IntArray) -> list[str]:
    return [str(node) if network.names is None else network.names[node] for node in nodes.tolist()]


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
