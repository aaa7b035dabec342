"""A family's unknowns as points: a standard normal number and a switch for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from edgesat.models.family import Columns, Family, Size
from edgesat.network import FloatArray

Mask = NDArray[np.bool_]

_GRID = (np.arange(200) + 0.5) / 200
_PARSIMONY = 0.6
"""The correlation of each mechanism's switch with one number for the whole network.

With independent switches nearly every network would have three to five mechanisms. This keeps
each one's chance, and makes networks with none, one or all of them about as common.
"""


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
        self.mechanisms = [self.names.index(mechanism.name) for mechanism in family.mechanisms]
        values = [each.prior.ppf(_GRID) for each in self.unknowns.values()]
        self.varies = np.array([np.ptp(row) > 0 for row in values], bool)

    def draw(self, count: int, rng: np.random.Generator) -> Points:
        """Draw from the prior."""
        z, own = rng.normal(size=(2, count, len(self.names)))
        shared = _PARSIMONY * self.varies * bool(self.mechanisms)
        levels = shared * rng.normal(size=(count, 1)) + np.sqrt(1 - shared**2) * own
        return self.settled(Points(z, levels < ndtri(self.chances)))

    def settled(self, points: Points) -> Points:
        """Switch off what may not be on, and switch on what then must be."""
        on = points.on | (self.chances == 1)
        for column in range(len(self.names)):
            on[:, column] &= self.may_be_on(on, column)
        return Points(points.z, on)

    def settings(self, points: Points) -> Columns:
        """The arguments of the model at each point."""
        quantiles = np.clip(ndtr(points.z), 1e-6, 1 - 1e-6)
        values = {
            name: np.where(points.on[:, at], unknown.prior.ppf(quantiles[:, at]), unknown.off)
            for at, (name, unknown) in enumerate(self.unknowns.items())
        }
        return self.family.settings(values, self.size)

    def may_be_on(self, on: Mask, column: int) -> Mask:
        unknown = self.unknowns[self.names[column]]
        needs = on[:, [self.names.index(name) for name in unknown.needs]].all(axis=1)
        return np.asarray(needs & ~on[:, [self.names.index(x) for x in unknown.unless]].any(axis=1))
