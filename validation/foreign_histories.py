"""Histories of known truth that the law cannot make, beyond those of `foreign_generators`.

Each table maps a name to (function of seed, truly absent, truly present), as there.
"""

from functools import partial
from random import Random

import networkx as nx
import numpy as np

from tests.literal_events import directed_events
from validation.foreign_generators import ALL, _timed, forest_fire, klemm_eguiluz, random_order

KNOWN = ALL | {"recency", "reciprocity", "inertia"}


def _case(generator, present=(), arguable=()):
    return generator, set(KNOWN - {*present, *arguable}), set(present)


def _by_arrival(graph):
    return sorted(((max(edge), min(edge), max(edge)) for edge in graph.edges), key=lambda x: x[2])


def hawkes(seed, n=300, edges=2000):
    """Equal nodes excite themselves, with a heavy-tailed delay, and pick uniformly."""
    rng, rows = np.random.default_rng(seed), []
    queue = [(rng.uniform(0, 1000), rng.integers(n)) for _ in range(edges // 2)]
    for time, node in queue:
        rows.append((time, node, rng.integers(n)))
        queue += [(time + rng.pareto(1.2), node) for _ in range(rng.poisson(0.6))]
    return _timed((row[1:] for row in sorted(rows)), edges)


def activity_driven(seed, edges=2000):
    """Perra et al., with arrivals: nodes act at fixed Pareto rates, and pick uniformly."""
    rng, rates, pairs = np.random.default_rng(seed), [1.0] * 10, []
    while len(pairs) < 1.2 * edges:
        if rng.random() < 0.2:
            pairs += [(len(rates), old) for old in rng.choice(len(rates), 2, replace=False)]
            rates.append(min(1 + rng.pareto(1.5), 30))
        else:
            pairs.append(
                (rng.choice(len(rates), p=rates / np.sum(rates)), rng.integers(len(rates)))
            )
    return _timed(pairs, edges)


def growth_in_space(seed, n=670, m=3):
    """A newcomer picks by a power of distance in a square."""
    rng, rows = np.random.default_rng(seed), [(1, 0, 0), (2, 0, 0), (2, 1, 0)]
    places = rng.random((n, 2))
    for new in range(m, n):
        pull = (np.linalg.norm(places[:new] - places[new], axis=1) + 0.03) ** -4
        rows += [(new, old, new) for old in rng.choice(new, m, False, pull / pull.sum())]
    return rows


def two_sides(seed, n=500):
    """Uniform growth in which nearly every link runs between two hidden sides."""
    random, pairs = Random(seed), [(1, 0), (2, 1), (3, 2), (3, 0)]
    for new in range(4, n):
        for chooser in (new, new, random.randrange(new), random.randrange(new)):
            side = (chooser + (random.random() < 0.95)) % 2
            pairs.append((chooser, random.randrange(side, new, 2)))
    return _timed(pairs)


def friends_of_friends(seed, n=300, edges=2000):
    """In a fixed population, a uniform node takes two steps at random, or else picks anyone."""
    random, graph, pairs = Random(seed), nx.empty_graph(n), []
    while graph.number_of_edges() < edges:
        one, other = random.sample(range(n), 2)
        if graph[one] and random.random() < 0.5:
            other = random.choice([*graph[random.choice([*graph[one]])]])
        if one != other:
            graph.add_edge(one, other)
            pairs.append((one, other))
    return _timed(pairs)


def sliding_window(seed, n=670, m=3, window=60):
    """A newcomer picks uniformly among the latest nodes."""
    random = Random(seed)
    olds = [random.sample(range(max(new - window, 0), new), min(m, new)) for new in range(n)]
    return [(new, old, new) for new in range(n) for old in olds[new]]


def thinned(seed, kept=0.6):
    """Preferential attachment, of whose edges some are never seen."""
    rows, random = _by_arrival(nx.barabasi_albert_graph(830, 4, seed)), Random(seed)
    return [row for row in rows if random.random() < kept]


def sorted_file(seed):
    return _timed(sorted(map(sorted, nx.gnm_random_graph(500, 2000, seed).edges)))


def _arrivals_of(generator, seed, **size):
    return _by_arrival(generator(seed, **size))


_FIXED = {"inside"}
OTHERS = {
    "hawkes": _case(hawkes, {"recency"}, _FIXED),
    "activity_driven": _case(activity_driven, {"fitness", "inside"}),
    "growth_in_space": _case(growth_in_space, {"locality"}),
    "two_sides": _case(two_sides, {"inside"}, {"locality"}),
    "friends_of_friends": _case(friends_of_friends, {"closure"}, _FIXED),
    "sliding_window": _case(sliding_window, {"ageing"}, {"recency"}),
    "thinned": _case(thinned, {"preference"}, _FIXED),
    "sorted_file": _case(sorted_file, (), _FIXED),
    "forest_fire": _case(partial(_arrivals_of, forest_fire, n=900), {"closure"}, {"copying"}),
    "klemm_eguiluz": _case(
        partial(_arrivals_of, klemm_eguiluz, n=670),
        (),
        {"ageing", "recency", "preference", "closure", "copying", "teams"},
    ),
    # Shuffled, a hub may as well have been attractive for life.
    "barabasi_albert_shuffled": _case(
        partial(random_order, truth=partial(nx.barabasi_albert_graph, 670, 3)),
        (),
        {"inside", "preference", "fitness"},
    ),
}


def _directed(present=(), arguable=(), **settings):
    return _case(partial(directed_events, **settings), present, {"inside", *arguable})


DIRECTED = {
    "uniform": _directed(),
    "fixed_rates": _directed({"fitness"}, spread=0.8),
    "repeats": _directed({"inertia"}, inertia=0.5),
    "replies": _directed({"reciprocity"}, reply=0.4),
    "bursts": _directed({"recency"}, burst=0.6),
    "groups": _directed({"locality"}, groups=5),
    "friends": _directed({"closure"}, n=300, closure=0.4),
    "popular": _directed({"preference"}, n=10, arrive=0.15, popular=1),
    "arrivals_at_fixed_rates": _directed({"fitness"}, n=10, arrive=0.15, spread=0.8),
    "all_at_once": _directed(
        {"fitness", "inertia", "reciprocity", "recency"},
        spread=0.6,
        inertia=0.3,
        reply=0.2,
        burst=0.4,
    ),
}
