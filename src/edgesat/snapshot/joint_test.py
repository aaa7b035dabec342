"""The test of degrees and structure together: one distance, ranked among fresh networks.

A fit moves a model's statistics towards the data along a few directions. Every network,
observed or simulated, is allowed the same move before its distance is taken, which is the
refit to first order. A pilot batch gives the distance its metric; other networks are ranked.
"""

from dataclasses import dataclass

import numpy as np

from edgesat.network import FloatArray

_SOFT_LIMIT = 4.0
_PRIOR_ROWS = 6


@dataclass(frozen=True, eq=False)
class Metric:
    """Mahalanobis distance in units of each statistic's `noise`."""

    noise: FloatArray
    scatter: FloatArray

    @classmethod
    def of(cls, pilot: FloatArray, resolution: FloatArray) -> "Metric":
        noise = np.hypot(pilot.std(axis=0), resolution)
        residuals = softened((pilot - pilot.mean(axis=0)) / noise)
        shrinkage = _PRIOR_ROWS / len(pilot)
        floor = np.maximum((resolution / noise) ** 2, shrinkage)
        return cls(noise, residuals.T @ residuals / len(pilot) + np.diag(floor))

    def refit(self, offsets: FloatArray, directions: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The squared distance of each row after its best move along `directions`, and that move.

        A move of one whole row of `directions` costs 1, as it does under the prior.
        """
        moves, residuals = directions / self.noise, offsets / self.noise
        widened = self.scatter + moves.T @ moves
        steps = np.linalg.solve(widened, residuals.T).T @ moves.T
        left = softened(residuals - steps @ moves)
        squares = np.einsum("ij,ji->i", left, np.linalg.solve(self.scatter, left.T))
        return squares + (steps**2).sum(axis=1), steps


def softened(residuals: FloatArray) -> FloatArray:
    """One rare jump, such as a network falling in two, must not rule the distance."""
    return _SOFT_LIMIT * np.arcsinh(residuals / _SOFT_LIMIT)


@dataclass(frozen=True)
class Rank:
    """Of so many `replicates`, those at least as far off as the data; and how far that is.

    `lead` is the data's distance over the networks' largest. The p-value is this `power` of
    the rank, and no less than the least rank.
    """

    exceedances: int
    replicates: int
    lead: float
    power: float = 1

    @classmethod
    def of(cls, distances: FloatArray) -> "Rank":
        """Rank the first distance among the others."""
        if not np.isfinite(distances[0]):
            raise FloatingPointError("the distance of the data is not a number")
        observed, simulated = distances[0] + 1e-9, distances[1:] + 1e-9
        return cls(
            exceedances=int(np.sum(simulated >= observed - 1e-9)),
            replicates=len(simulated),
            lead=float(observed / simulated.max()),
        )

    @property
    def share(self) -> float:
        return (1 + self.exceedances) / (1 + self.replicates)

    @property
    def p_value(self) -> float:
        return max(float(self.share**self.power), 1 / (1 + self.replicates))

    @property
    def error(self) -> float:
        slope = self.power * self.share ** (self.power - 1)
        return float(slope * (self.share * (1 - self.share) / self.replicates) ** 0.5)

    def is_settled(self, level: float) -> bool:
        """Whether more networks could hardly bring the p-value to the other side of `level`."""
        if self.p_value <= level and self.lead > 1.5:
            return True
        expected = level ** (1 / self.power) * self.replicates
        return bool(abs(self.exceedances - expected) > 2.5 * expected**0.5 + 0.5)
