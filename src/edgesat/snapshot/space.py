"""A family's unknowns as points: a standard normal number and a switch for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from edgesat.models.family import Columns, Family, Size
from edgesat.network import FloatArray

Mask = NDArray[np.bool_]
Single = NDArray[np.float32]

_GRID = 200
_SPREAD = 3.5
"""Quantiles are stretched by this, so that the emulator's inputs have about unit deviation."""


@dataclass(frozen=True, eq=False)
class Points:
    """A row for each point. Under the prior `z` is standard normal, whether or not it is `on`."""

    z: FloatArray
    on: Mask

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.z[rows], self.on[rows])

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        z, on = zip(*((part.z, part.on) for part in parts), strict=True)
        return cls(np.vstack(z), np.vstack(on))


class Space:
    """The prior of one family, for data of one size."""

    def __init__(self, family: Family, size: Size) -> None:
        self.family, self.size, self.unknowns = family, size, family.unknowns(size)
        self.names = list(self.unknowns)
        self.chances = np.array([unknown.chance for unknown in self.unknowns.values()])
        self.switches = np.flatnonzero(self.chances < 1)
        self.mechanisms = [self.names.index(mechanism.name) for mechanism in family.mechanisms]
        grid = (np.arange(_GRID) + 0.5) / _GRID
        values = np.reshape([each.prior.ppf(grid) for each in self.unknowns.values()], (-1, _GRID))
        offs = np.array([unknown.off for unknown in self.unknowns.values()])
        self.varies = np.flatnonzero(np.ptp(values, axis=1) > 0)
        # Switched off, an unknown looks to the emulator like its nearest value when on.
        nearest = grid[np.abs(values - offs[:, np.newaxis]).argmin(axis=1)]
        has_off = [each.chance < 1 or bool(each.needs) for each in self.unknowns.values()]
        self._anchors = np.where(has_off, nearest, 0.5)[self.varies]
        # The emulator sees a whole number as one input, and so need not learn where it steps.
        self._steps = {
            at: np.array([grid[values[at] == value].mean() for value in values[at]])
            for at, unknown in enumerate(self.unknowns.values())
            if hasattr(unknown.prior, "pmf")
        }

    def draw(self, count: int, rng: np.random.Generator) -> Points:
        """Draw from the prior."""
        shape = count, len(self.names)
        return self.settled(Points(rng.normal(size=shape), rng.random(shape) < self.chances))

    def settled(self, points: Points) -> Points:
        """Switch off what may not be on, and switch on what then must be."""
        on = points.on | (self.chances == 1)
        for column in range(len(self.names)):
            on[:, column] &= self._may_be_on(on, column)
        return Points(points.z, on)

    def log_chance(self, on: Mask) -> FloatArray:
        """The log prior probability of each row of switches."""
        logs = np.zeros(len(on))
        for column in self.switches.tolist():
            chance = np.where(on[:, column], self.chances[column], 1 - self.chances[column])
            logs += np.log(chance) * self._may_be_on(on, column)
        return logs

    def settings(self, points: Points) -> Columns:
        """The arguments of the model at each point."""
        quantiles = np.clip(ndtr(points.z), 1e-6, 1 - 1e-6)
        values = {
            name: np.where(points.on[:, at], unknown.prior.ppf(quantiles[:, at]), unknown.off)
            for at, (name, unknown) in enumerate(self.unknowns.items())
        }
        return self.family.settings(values, self.size)

    def features(self, points: Points) -> Single:
        """The emulator's inputs: first one for each unknown that varies, then the switches."""
        quantiles = ndtr(points.z)
        for at, middles in self._steps.items():
            quantiles[:, at] = middles[np.minimum(quantiles[:, at] * _GRID, _GRID - 1).astype(int)]
        varying = (quantiles[:, self.varies] - self._anchors) * points.on[:, self.varies]
        return np.hstack([_SPREAD * varying, points.on[:, self.switches]], dtype=np.float32)

    def slopes(self, points: Points) -> FloatArray:
        """The derivative of each varying unknown's feature by its `z`."""
        density = np.exp(-(points.z[:, self.varies] ** 2) / 2) / np.sqrt(2 * np.pi)
        return np.asarray(_SPREAD * density * points.on[:, self.varies])

    def _may_be_on(self, on: Mask, column: int) -> Mask:
        unknown = self.unknowns[self.names[column]]
        needs = on[:, [self.names.index(name) for name in unknown.needs]].all(axis=1)
        return np.asarray(needs & ~on[:, [self.names.index(x) for x in unknown.unless]].any(axis=1))
