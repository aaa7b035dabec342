"""Shapes that real degrees have, none of them a power law that ends in a hump."""

import networkx as nx
import numpy as np


def whole(*parts):
    return np.maximum(np.round(np.concatenate(parts)), 1).astype(np.int64)


def two_parts(n, share, lower, upper):
    """Each part is a method of a NumPy generator, with its arguments."""

    def draw(rng):
        sizes = n - round(share * n), round(share * n)
        laws = zip((lower, upper), sizes, strict=True)
        return whole(*(getattr(rng, name)(*arguments, size) for (name, *arguments), size in laws))

    return draw


def heaped(n, draw, share, unit):
    """As people report counts: many in round numbers, and the large ones in fifties."""

    def report(rng):
        x = draw(rng, n)
        units = np.where(x > 75, 50, unit)
        return whole(np.where((rng.random(n) < share) & (x > unit), np.round(x / units) * units, x))

    return report


def dense_group(n, spread, rate):
    """Individuals differ in how much they associate, and the keenest know everyone."""

    def draw(rng):
        keenness = rng.lognormal(0, spread, n)
        met = np.triu(rng.random((n, n)) < -np.expm1(-rate * np.outer(keenness, keenness)), 1)
        return (met | met.T).sum(axis=1)

    return draw


def graph(make):
    return lambda rng: np.array([k for _, k in make(seed=int(rng.integers(2**31))).degree])


def _pareto(rng, n):
    return 1 + rng.pareto(0.9, n)


def _lognormal(rng, n):
    return rng.lognormal(2.3, 1, n)


def _core_and_periphery(seed):
    return nx.stochastic_block_model([40, 260], [[0.6, 0.03], [0.03, 0.008]], seed=seed)


def _cliques(rng):
    return whole(*(rng.binomial(size, 0.9, size + 1) for size in rng.geometric(0.2, 50)))


SHAPES = {
    "stragglers": {
        "35 below 400 of a gamma law": two_parts(435, 0.92, ("geometric", 0.45), ("gamma", 4, 4.5)),
        "100 below 900 of a normal law": two_parts(1000, 0.9, ("zipf", 1.8), ("normal", 35, 7)),
        "50 below 100 of a Poisson law": two_parts(150, 2 / 3, ("geometric", 0.3), ("poisson", 25)),
        "a power law below a lognormal": two_parts(500, 0.65, ("zipf", 1.6), ("lognormal", 3, 0.4)),
    },
    "two modes": {
        f"{lower} and {upper}, {share:.0%} of {n}": two_parts(n, share, lower, upper)
        for lower, upper in (
            (("geometric", 0.25), ("poisson", 28)),
            (("geometric", 0.3), ("poisson", 20)),
            (("geometric", 0.4), ("gamma", 6, 3)),
            (("poisson", 4), ("normal", 30, 4)),
            (("lognormal", 1.5, 0.8), ("lognormal", 4, 0.2)),
        )
        for n, share in ((100, 0.2), (100, 0.45), (400, 0.3), (2000, 0.1))
    }
    | {"a core and its periphery": graph(_core_and_periphery)},
    "ceilings": {
        "a dense group of 50": dense_group(50, 1.5, 0.5),
        "a dense group of 150": dense_group(150, 2, 0.5),
        "a sparser group of 120": dense_group(120, 2.5, 0.02),
        "many small groups": _cliques,
        "a power law clipped at 60": lambda rng: whole(np.minimum(_pareto(rng, 1000), 60)),
        "a lognormal clipped at 40": lambda rng: whole(np.minimum(_lognormal(rng, 300), 40)),
    },
    "heaping": {
        "a power law, in tens": heaped(500, _pareto, 0.7, 10),
        "a lognormal, in fives": heaped(300, _lognormal, 0.6, 5),
        "a lognormal, in tens": heaped(2000, _lognormal, 0.9, 10),
        "a geometric law, in tens": heaped(150, lambda rng, n: rng.geometric(0.06, n), 0.5, 10),
    },
}
