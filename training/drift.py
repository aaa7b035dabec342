"""What the prior's networks were like when the weights were made, for a test to compare."""

import numpy as np

from edgesat.models.family import Size
from training.labelled import composed
from training.simulate import describe

SIZE = Size(48, 130)


def fresh(count, seed):
    """Networks of the prior: their inputs, effects and switches, a row each."""
    made = describe(composed(SIZE, count, np.random.default_rng(seed)))
    return np.hstack([made["inputs"], made["effects"], made["quantiles"] >= 0], dtype=float)


def reference():
    rows = fresh(100_000, 0)
    return {"reference": np.array([rows.mean(axis=0), rows.std(axis=0)], np.float32)}
