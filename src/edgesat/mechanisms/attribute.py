"""What is known of each node, as the mechanisms take it: categories, a number or a position."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from edgesat.network import FloatArray, IntArray
from edgesat.support.jit import Array, kernel, part

Reading = Literal["categories", "number", "position"]
AXES = 3
_READING, _UNIT, _USUAL = range(AXES, AXES + 3)
_CATEGORIES, _NUMBER = range(2)
_PAIRS_AVERAGED = 20_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Attribute:
    """One attribute of a network's nodes.

    `values` has a row for each node, with NaN for a blank: a category's place in `labels`, a
    number, or coordinates. `unit` is a number's standard deviation, or the least distance that
    counts. If it `is_ordered`, its categories are numbers, and there may be a trend over them.
    """

    name: str
    reading: Reading
    values: FloatArray
    labels: tuple[str, ...] = ()
    unit: float = 1.0
    is_ordered: bool = False
    is_birth: bool = False

    @cached_property
    def is_known(self) -> Array:
        return ~np.isnan(self.values).any(axis=1)

    @property
    def numbers(self) -> FloatArray:
        """Each node's number, or its ordered category's. That of a blank means nothing."""
        values = np.nan_to_num(self.values[:, 0])
        return np.array(self.labels, float)[values.astype(int)] if self.is_ordered else values

    @property
    def deviation(self) -> float | None:
        has_trend = self.reading == "number" or (self.is_ordered and len(self.labels) > 2)
        return float(self.numbers[self.is_known].std()) if has_trend else None

    @cached_property
    def notes(self) -> FloatArray:
        """The rows that `likeness` reads."""
        notes, known = np.zeros((len(self.values), _USUAL + 1)), np.flatnonzero(self.is_known)
        notes[:, : self.values.shape[1]], notes[~self.is_known, 0] = self.values, np.nan
        notes[:, _READING] = ("categories", "number", "position").index(self.reading)
        notes[:, _UNIT] = self.unit
        pairs = np.random.default_rng(0).choice(known, (_PAIRS_AVERAGED, 2))
        notes[:, _USUAL] = likenesses(notes, pairs[pairs[:, 0] != pairs[:, 1]]).mean()
        return notes


@part
def likeness(notes: Array, one: int, other: int) -> float:
    """1 for the same category; else minus the standard deviations, or the log distance, apart.

    A node with a blank is as like any other as two nodes usually are.
    """
    square, reading, unit = 0.0, notes[one, _READING], notes[one, _UNIT]
    for axis in range(AXES):
        square += (notes[one, axis] - notes[other, axis]) ** 2
    if math.isnan(square):
        return float(notes[one, _USUAL])
    if reading == _CATEGORIES:
        return 1.0 if square == 0 else 0.0
    apart = math.sqrt(square) / unit
    return float(-apart if reading == _NUMBER else -math.log(max(apart, 1.0)))


@kernel
def likenesses(notes: FloatArray, pairs: IntArray) -> FloatArray:
    return np.array([likeness(notes, one, other) for one, other in pairs])
