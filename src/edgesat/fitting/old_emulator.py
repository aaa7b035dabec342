"""Simulation-based inference in a few dimensions, with a polynomial in place of the simulator.

Parameters are points in the unit cube, under a uniform prior. Within a region of it, a
polynomial predicts a network's summaries from the point and the network's edge count.
Its residuals, which hold both the model's noise and the polynomial's own error, give a
heavy-tailed likelihood at the observed edge count.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edgesat.fitting.regression import least_squares, polynomial
from edgesat.network import FloatArray

_RADIUS = 3.6
"""In deviations: just enough for the region around a uniform cube to hold its corners."""

_DEGREES_OF_FREEDOM = 12
_REWEIGHTINGS = 4
_METROPOLIS_STEPS = 50
# Summaries are nearly collinear, so the smallest directions of their covariance are mostly error.
_SHRINKAGE = 0.01


@dataclass(frozen=True, eq=False)
class Region:
    """The part of the unit cube that lies in an ellipsoid."""

    centre: FloatArray
    axes: FloatArray

    @classmethod
    def around(cls, points: FloatArray) -> Self:
        covariance = np.cov(points.T) + 1e-8 * np.eye(points.shape[1])
        return cls(points.mean(axis=0), np.linalg.cholesky(covariance).astype(float))

    def whiten(self, points: FloatArray) -> FloatArray:
        return (points - self.centre) @ np.linalg.inv(self.axes).T

    def holds(self, points: FloatArray) -> NDArray[np.bool_]:
        in_cube = np.all((points >= 0) & (points <= 1), axis=1)
        return np.asarray(in_cube & ((self.whiten(points) ** 2).sum(axis=1) <= _RADIUS**2))


class Emulator:
    """Summaries as a function of the point, learnt from the simulations in a region.

    `edge_excess` is the log of each simulation's edge count over the observed one.
    """

    def __init__(
        self, region: Region, points: FloatArray, edge_excess: FloatArray, summaries: FloatArray
    ) -> None:
        self.region = region
        inside = region.holds(points)
        self._excess_scale = max(float(edge_excess[inside].std()), 1e-3)
        shape = polynomial(region.whiten(points[inside]), 3)
        features = np.hstack([shape, self._excess_terms(points[inside], edge_excess[inside])])
        # Student-t weights keep the wild networks of one corner from blurring the rest.
        weights, size = np.ones(len(features)), summaries.shape[1]
        for _ in range(_REWEIGHTINGS):
            coefficients, residuals = least_squares(features, summaries[inside], weights)
            covariance = (weights * residuals.T) @ residuals / weights.sum()
            covariance += np.diag(_SHRINKAGE * np.diag(covariance) + 1e-8)
            self._whitener = np.linalg.inv(np.linalg.cholesky(covariance)).T
            squares = ((residuals @ self._whitener) ** 2).sum(axis=1)
            weights = (_DEGREES_OF_FREEDOM + size) / (_DEGREES_OF_FREEDOM + squares)
        self._of_point, self._of_excess = np.split(coefficients, [shape.shape[1]])

    def sample(
        self, observed: FloatArray, start: FloatArray, power: float, rng: np.random.Generator
    ) -> FloatArray:
        """Move the `start` points until they follow the likelihood, raised to `power`.

        Each is a Metropolis chain whose steps are differences between two of the others,
        at many scales, so that it can follow a narrow curved ridge.
        """

        def log_density(points: FloatArray) -> FloatArray:
            logs = power * self.log_likelihoods(observed, points)[0]
            return np.where(self.region.holds(points), logs, -np.inf)

        count = len(start)
        points = rng.choice(start, count, p=normalised(log_density(start) / 2))
        logs = log_density(points)
        for step in range(_METROPOLIS_STEPS):
            guides = points if step else start
            one, other = rng.integers(count, size=(2, count))
            scales = np.exp(rng.uniform(np.log(0.05), 0, (count, 1)))
            proposed = points + scales * (guides[one] - guides[other])
            proposed_logs = log_density(proposed)
            moves = proposed_logs - logs > -rng.exponential(size=count)
            points[moves], logs[moves] = proposed[moves], proposed_logs[moves]
        return points

    def at_observed_edges(
        self, points: FloatArray, edge_excess: FloatArray, summaries: FloatArray
    ) -> FloatArray:
        """What simulated summaries would have been, had the edge counts been the observed one."""
        return summaries - self._excess_terms(points, edge_excess) @ self._of_excess

    def log_likelihoods(self, summaries: FloatArray, points: FloatArray) -> FloatArray:
        """A row for each network's summaries, and a column for each point."""
        predicted = polynomial(self.region.whiten(points), 3) @ self._of_point
        centre = predicted.mean(axis=0)
        seen, expected = ((rows - centre) @ self._whitener for rows in (summaries, predicted))
        squares = (seen**2).sum(axis=1)[:, np.newaxis] + (expected**2).sum(axis=1)
        squares -= 2 * seen @ expected.T
        power = -(_DEGREES_OF_FREEDOM + summaries.shape[1]) / 2
        logs: FloatArray = power * np.log1p(np.maximum(squares, 0) / _DEGREES_OF_FREEDOM)
        return logs

    def _excess_terms(self, points: FloatArray, edge_excess: FloatArray) -> FloatArray:
        excess = (edge_excess / self._excess_scale)[:, np.newaxis]
        return excess * polynomial(self.region.whiten(points), 1)


def normalised(log_weights: FloatArray) -> FloatArray:
    """Weights that sum to 1 along the last axis."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    shares: FloatArray = weights / weights.sum(axis=-1, keepdims=True)
    return shares
