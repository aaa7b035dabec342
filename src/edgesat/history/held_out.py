"""Check a rule on the last fifth of a history, having fitted it to the rest.

At each later event the rule makes choices of its own, in the network as it really stood.
"""

import math
from itertools import combinations
from random import Random

import numpy as np
import scipy.sparse
from scipy import special

from edgesat.history.attachment import power_alone
from edgesat.history.chooser import Chooser, Graph, Urn
from edgesat.history.events import Events
from edgesat.history.likelihood import Likelihood, Point
from edgesat.history.result import Comparison, HeldOut
from edgesat.history.terms import Rule
from edgesat.history.weights import WEIGHT
from edgesat.network import FloatArray

FEATURES = ("degree", "age", "idleness", "triangles", "nearness", "unevenness")
HELD_SHARE = 0.2
_FEWEST_EVENTS = 20
_MOST_EVENTS = 1000
_DRAWS = 10
_LEVEL = 0.02
_LEAST_MISS = 0.1
_DIMENSIONS, _DIFFUSION_STEPS = 16, 12
_MIXTURE = (
    "closure_any",
    "even",
    "pair_closure",
    "pair_closure_even",
    "pair_closure_wedge",
    "pair_one_even",
    "pair_both_even",
    "retry",
)


def check_rule(whole: Likelihood, rule: Rule) -> HeldOut | None:
    """Refit the terms of `rule` to the earlier events, and try it on the later ones."""
    events = whole.choices.events
    times, links = events.times[whole.at], np.cumsum(events.links[whole.at])
    cut = times[np.searchsorted(links, (1 - HELD_SHARE) * links[-1])]
    later = times >= cut
    if min(later.sum(), (~later).sum()) < _FEWEST_EVENTS:
        return None
    earlier = Likelihood(whole.choices, whole.used & (events.times < cut))
    mixture = {name: 0.1 for name in _MIXTURE if earlier.bears_on(name)}
    fits = {
        "rule": earlier.maximise(rule, roughly=True),
        "degree": power_alone(earlier),
        "mixture": earlier.maximise(mixture, fixed={"exponent": 1.0}),
    }
    points = {name: whole.begin(fit.rule) for name, fit in fits.items()}
    points["uniform"] = whole.begin({})
    held = whole.at[later]
    tried = held[np.linspace(0, len(held) - 1, min(len(held), _MOST_EVENTS)).astype(int)]
    features = _compare(whole, points["rule"], tried.tolist(), len(tried) / len(earlier.at))
    return HeldOut(
        edges=int(np.diff(events.edge_bounds)[held].sum()),
        passed=not any(feature.misses for feature in features.values()),
        log_likelihood={
            name: float(point.logs[later].sum() / events.links[held].sum())
            for name, point in points.items()
        },
        features=features,
    )


def _compare(
    whole: Likelihood, point: Point, tried: list[int], fit_noise: float
) -> dict[str, Comparison]:
    """Compare each feature's mean. `fit_noise` is the variance that the fit adds, as a share."""
    events, random, graph = whole.choices.events, Random(0), Graph()
    weights = whole.weights(point.rule, point.credit)
    places, active = _places(events, tried[0]), [0] * events.n_nodes
    rows, wanted, nodes = [], set(tried), events.nodes.tolist()
    for event in range(tried[-1] + 1):
        drawn = events.drawn[events.drawn_bounds[event] : events.drawn_bounds[event + 1]].tolist()
        if event in wanted:
            urn = Urn(weights.advance(event).state[: nodes[event], WEIGHT], random)
            chooser = Chooser(point.rule, graph, urn, random)
            paired = bool(events.paired[event])
            own = [
                chooser.pair(drawn[0] if events.is_walk else None)
                if paired
                else chooser.partners(len(drawn))
                for _ in range(_DRAWS)
            ]
            rows.append(
                [
                    _features(list(each or drawn), paired, graph, places, event, active)
                    for each in (drawn, *own)
                ]
            )
        edges = events.edges_of(event)
        graph.add(edges, nodes[event + 1])
        for node in (*drawn, *range(nodes[event], nodes[event + 1])):
            active[node] = event
        if event >= tried[0] and drawn:
            places[nodes[event] : nodes[event + 1]] = _unit(places[drawn].sum(axis=0))

    table, threshold = np.array(rows), special.ndtri(1 - _LEVEL / 2 / len(FEATURES))
    features = {}
    for name, values in zip(FEATURES, table.transpose(2, 0, 1), strict=True):
        values = values[~np.isnan(values[:, 0])]
        if (
            len(values) < _FEWEST_EVENTS
            or not (variance := values.var(axis=1, ddof=1).mean()) > 1e-12
        ):
            continue
        observed, expected = float(values[:, 0].mean()), float(values[:, 1:].mean())
        z = (observed - expected) / math.sqrt(
            variance * (1 + 1 / _DRAWS + 2 * fit_noise) / len(values)
        )
        misses = abs(z) > threshold and abs(observed - expected) > _LEAST_MISS * math.sqrt(variance)
        in_units = float if name in ("triangles", "nearness") else math.exp
        features[name] = Comparison(
            observed=in_units(observed), expected=in_units(expected), z=z, misses=bool(misses)
        )
    return features


def _features(
    chosen: list[int], paired: bool, graph: Graph, places: FloatArray, event: int, active: list[int]
) -> list[float]:
    """Describe one event's chosen nodes, in the order of `FEATURES`."""
    count, linked = len(chosen), graph.linked
    degrees = [math.log(len(linked[node])) for node in chosen]
    alone = [
        sum(degrees) / count,
        sum(math.log(len(linked) - node) for node in chosen) / count,
        sum(math.log(event - active[node]) for node in chosen) / count,
    ]
    if count == 1:
        return [*alone, math.nan, math.nan, math.nan]
    if paired:
        closes = not linked[chosen[0]].isdisjoint(linked[chosen[1]])
    else:
        closes = any(other in linked[one] for one, other in combinations(chosen, 2))
    vectors = places[chosen]
    products = vectors @ vectors.T
    nearness = (products.sum() - products.trace()) / (count * (count - 1))
    return [*alone, closes, float(nearness), max(degrees) - min(degrees)]


def _places(events: Events, end: int) -> FloatArray:
    """Give nodes directions that agree within a group, by diffusing noise on the earlier edges."""
    edges, n = events.edges[: events.edge_bounds[end]], events.n_nodes
    links = scipy.sparse.csr_array(
        (np.ones(edges.size), (edges.ravel(), edges[:, ::-1].ravel())), (n, n)
    )
    degrees = np.bincount(edges.ravel(), minlength=n)[:, None]
    places = np.random.default_rng(0).normal(size=(n, _DIMENSIONS))
    for _ in range(_DIFFUSION_STEPS):
        places = (places + 3 * (links @ places) / np.maximum(degrees, 1)) / 4
    return _unit((places - np.sum(places * degrees, axis=0) / edges.size) * (degrees > 0))


def _unit(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
