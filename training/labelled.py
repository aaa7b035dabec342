"""Networks with what is true of them, and the composed model's own."""

from typing import NamedTuple

import numpy as np

from edgesat.models.composed.model import COMPOSED
from edgesat.snapshot.space import Space

NAMES = [each.name for each in COMPOSED.mechanisms]
EFFECTS = [*NAMES, "lost_share"]


class Labelled(NamedTuple):
    """`effects` names each mechanism at work. NaN stands for a sizeable effect of unknown size."""

    edges: np.ndarray
    effects: dict
    point: object = None


def composed(size, count, rng):
    """Draw from the prior."""
    space = Space(COMPOSED, size)
    points = space.draw(count, rng)
    keys = rng.integers(2**63, size=count).astype(np.uint64)
    batch = COMPOSED.grow(space.settings(points), size.nodes, keys)
    for row, edges in enumerate(batch.ends.reshape(count, -1, 2)):
        names = [
            name for name, at in zip(NAMES, space.mechanisms, strict=True) if points.on[row, at]
        ]
        names += ["lost_share"] * ("inside" in names)
        yield Labelled(edges, {name: batch.effects[name][row] for name in names}, points[row])


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def simple(pairs):
    """Without loops and repeats."""
    pairs = np.sort(np.asarray(pairs, np.int64), axis=1)
    keys = np.unique((pairs[:, 0] << 32 | pairs[:, 1])[pairs[:, 0] != pairs[:, 1]])
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def log_weights(rng, n):
    """Fixed differences between nodes: lognormal, Pareto, gamma, or a few classes."""
    shape = rng.integers(4)
    if shape == 0:
        logs = rng.normal(size=n)
    elif shape == 1:
        logs = rng.exponential(size=n)
    elif shape == 2:
        logs = np.log(rng.gamma(log_uniform(rng, 0.7, 5), size=n))
    else:
        logs = rng.normal(size=n) / 4 + 2.0 * (rng.random(n) < rng.uniform(0.05, 0.5))
    return (logs - logs.mean()) / logs.std() * log_uniform(rng, 0.25, 1.6)
