"""Simulate the training set, in shards that are each made once."""

import numpy as np
from scipy.special import ndtr

from edgesat.measure._profile_kernels import WIDTH
from edgesat.measure._statistics_kernels import measure_networks
from edgesat.measure.statistics import STATISTICS
from edgesat.models.composed.model import COMPOSED
from edgesat.models.family import Size
from edgesat.snapshot.inputs import inputs_of
from training import spaces, variants
from training.classics import classics
from training.labelled import EFFECTS, composed, log_uniform
from training.observation import seen_in_part

SHARD = 20_000
FEWEST_NODES, MOST_NODES, MOST_EDGES = 10, 130_000, 130_000

# Each source of networks, its share of them, and the most nodes that it can afford.
SOURCES = (
    (composed, 0.53, MOST_NODES),
    (seen_in_part, 0.19, 20_000),
    (spaces.hidden_spaces, 0.145, spaces.MOST_NODES),
    (variants.other_forms, 0.11, variants.MOST_NODES),
    (spaces.given_degrees, 0.025, MOST_NODES),
)
_UNKNOWNS = len(COMPOSED.unknowns(Size(10, 10)))
_CHEAP = 1400
"""Networks with more nodes and edges than this are rarer, in proportion to their cost."""


def draw_size(rng):
    """A size, and how many networks to make of it."""
    while True:
        n, roll = round(log_uniform(rng, FEWEST_NODES, MOST_NODES)), rng.random()
        if roll < 0.16:
            edges = round(rng.uniform(0.1, 0.995) * n * (n - 1) / 2)
        elif roll < 0.36:  # Other programs give each node a whole number of edges.
            m = int(log_uniform(rng, 1, 12))
            edges = m * (n - m * rng.integers(2))
        else:
            edges = round(n * np.exp(rng.normal(1.15, 0.95)))
        if not (n + 1) // 2 <= edges <= min(n * (n - 1) // 2 - 1, MOST_EDGES):
            continue
        # Under 30 nodes no mechanism is named, so those sizes matter less.
        expected = 16 * min(_CHEAP / (n + edges), 1) ** 1.3 * (0.25 if n < 28 else 1)
        if count := int(expected + rng.random()):
            return Size(n, edges), count


def describe(networks):
    """The inputs and the labels of some networks, as arrays with a row for each."""
    networks = [each for each in networks if len(np.unique(each.edges[:200])) >= FEWEST_NODES]
    if not networks:
        return None
    ends = np.concatenate([each.edges.ravel() for each in networks]).astype(np.int32)
    bounds = np.cumsum([0] + [each.edges.size for each in networks])
    degrees = np.zeros((len(networks), ends.max() + 1), np.int32)
    measured = np.zeros((len(networks), len(STATISTICS) + 1 + WIDTH))
    measure_networks(ends, bounds, degrees, measured)
    quantiles = np.full((len(networks), _UNKNOWNS), np.nan)
    for row, each in zip(quantiles, networks, strict=True):
        if each.point is not None:
            row[:] = np.where(each.point.on, ndtr(each.point.z), -1)
    return {
        "inputs": inputs_of(degrees, measured).astype(np.float16),
        "at_work": np.array([[name in each.effects for name in EFFECTS] for each in networks]),
        "effects": np.array(
            [[each.effects.get(name, 0) for name in EFFECTS] for each in networks], np.float32
        ),
        "quantiles": quantiles.astype(np.float32),  # −1 where off; NaN for an impostor.
    }


def simulate(count, seed, sources=SOURCES):
    """At least `count` networks from a mixture of sources."""
    rng, parts, made = np.random.default_rng(seed), [], 0
    while made < count:
        size, networks = draw_size(rng)
        source = rng.choice(len(sources), p=[share for _, share, _ in sources])
        source *= size.nodes <= sources[source][2]
        if part := describe(sources[source][0](size, networks, rng)):
            parts.append(part)
            made += len(part["inputs"])
    return joined(parts)


def joined(parts):
    return {
        key: np.concatenate([part[key] for part in parts]) for key in parts[0] if key != "source"
    }


def shard(folder, index):
    """Load a shard, after making it if it is not there. Those below 0 hold the classics."""
    path = folder / f"{index:03}.npz"
    if not path.exists():
        sources = SOURCES if index >= 0 else [(classics, 1, MOST_NODES)]
        np.savez(
            unfinished := path.with_suffix(".part.npz"), **simulate(SHARD, index % 1000, sources)
        )
        unfinished.rename(path)
    return dict(np.load(path))
