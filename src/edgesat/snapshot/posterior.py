"""A family's posterior, and the one fitter by simulation.

In each round networks are grown from the current draws, and a polynomial regression learns
their statistics and noise. That is a synthetic likelihood, under which Metropolis steps move the
draws. As they close in, the regression has less to span, and its misfit shrinks to the noise.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from edgesat.measure.statistics import rescale
from edgesat.models.family import Columns
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.joint_test import Metric, softened
from edgesat.snapshot.regression import least_squares, polynomial
from edgesat.snapshot.space import Points, Space
from edgesat.snapshot.target import Target

DRAWS = 600
_STEPS, _LAST_STEPS = 8, 48
_ROWS_PER_TERM = 5
_SWITCHING = 0.25
"""The chance that a Metropolis step takes another draw's switches."""

_DEGREES_OF_FREEDOM = 12
"""The likelihood is Student's, so that a model which misses the data is not falsely sharp."""

_TEMPER = 0.6
"""The power of the likelihood before the last round, which keeps the next regression wide."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Draws of a family's unknowns. After a fit by simulation, the most typical come first.

    `expected` then has the statistics that each draw would give, on their own scales.
    """

    space: Space
    points: Points
    expected: FloatArray | None = None

    @classmethod
    def of_prior(cls, space: Space, rng: np.random.Generator) -> "Posterior":
        """What is known before the data are seen."""
        return cls(space, space.draw(DRAWS, rng))

    @property
    def settings(self) -> Columns:
        """The model's settings at each draw."""
        return self.space.settings(self.points)

    def sample(self, count: int, rng: np.random.Generator) -> Columns:
        """The model's settings at so many draws."""
        return self.space.settings(self.points[rng.integers(len(self.points), size=count)])


def fit_by_simulation(
    prior: Posterior, target: Target, *, rounds: int, networks: int, start: Posterior | None = None
) -> Posterior:
    """Move draws from `start`, or else from `prior`, towards the data."""
    space, rng = prior.space, np.random.default_rng(target.seed)
    points, designs, statistics = (start or prior).points, [], []
    for turn in range(rounds):
        designs.append(points[np.resize(rng.permutation(len(points)), networks)])
        grown = target.branch(turn).explore(space.family, space.settings(designs[-1]))
        statistics.append(rescale(grown))
        # A round from the prior spans too much to be of use beside a later one.
        kept = slice(max(turn - 1, 0 if start else min(turn, 1)), None)
        likelihood = Likelihood(
            prior, Points.join(designs[kept]), np.vstack(statistics[kept]), target
        )
        is_last = turn == rounds - 1
        power, steps = (1, _LAST_STEPS) if is_last else (_TEMPER, _STEPS)
        points = _metropolis(points, prior.points, likelihood, power, steps, rng)
    points = points[np.argsort(-likelihood.typicality(points))]
    return replace(prior, points=points, expected=likelihood.expected(points))


class Likelihood:
    """The chance of the data's statistics, by a regression on the unknowns near a `design`."""

    def __init__(
        self, prior: Posterior, design: Points, statistics: FloatArray, target: Target
    ) -> None:
        self._space = prior.space
        self._ranked = {
            name: np.sort(each) for name, each in prior.settings.items() if np.ptp(each)
        }
        plain = self._plain(design)
        self._used = plain.std(axis=0) > 1e-4
        self._centre, self._spread = plain.mean(axis=0), plain.std(axis=0)
        width = int(self._used.sum())
        self._is_full = _ROWS_PER_TERM * (width + 1) * (width + 2) // 2 <= len(design)
        terms = self._terms(plain)
        self._origin = np.median(statistics, axis=0)
        self._unit = np.hypot(np.abs(statistics - self._origin).mean(axis=0), target.resolution)
        self._slopes, residuals = least_squares(terms, scaled := self._scaled(statistics))
        metric = Metric.of(residuals, target.resolution / self._unit)
        root = linalg.cholesky(metric.scatter * np.outer(metric.noise, metric.noise), lower=True)
        whiten = linalg.solve_triangular(root, np.eye(len(root)), lower=True).T
        self._whitened = self._slopes @ whiten
        # A statistic that is out of reach pulls no further than the reach, or it would drown all.
        observed = self._scaled(rescale(target.statistics))
        self._observed = np.clip(observed, scaled.min(axis=0) - 1, scaled.max(axis=0) + 1) @ whiten
        # Statistics that repeat each other, or hardly vary, make this less than their number.
        self._dimensions = np.mean(np.sum((residuals @ whiten) ** 2, axis=1))
        # The errors of the regression and of the covariance are noise too.
        rows = len(design)
        self._trust = max(1 - 2 * self._dimensions / rows, 0.5) / (1 + 2 * terms.shape[1] / rows)
        margin = 0.25 * np.ptp(plain, axis=0) + 0.01
        self._lowest, self._highest = plain.min(axis=0) - margin, plain.max(axis=0) + margin

    def __call__(self, points: Points) -> FloatArray:
        """The log likelihood; none for a point far outside the design."""
        plain = self._plain(points)
        squares = np.sum((self._terms(plain) @ self._whitened - self._observed) ** 2, axis=1)
        logs = np.log1p(squares / _DEGREES_OF_FREEDOM) * (_DEGREES_OF_FREEDOM + self._dimensions)
        is_near = ((plain >= self._lowest) & (plain <= self._highest)).all(axis=1)
        return np.where(is_near, -self._trust * logs / 2, -1e9)

    def typicality(self, points: Points) -> FloatArray:
        """High for a likely draw; of two as likely, for the one that lies amid the others."""
        plain = self._plain(points)
        offsets = (plain - np.median(plain, axis=0)) / (plain.std(axis=0) + 1e-9)
        return np.asarray(self(points) - np.sum(offsets**2, axis=1) / 8)

    def expected(self, points: Points) -> FloatArray:
        return np.asarray(
            self._origin + self._unit * (self._terms(self._plain(points)) @ self._slopes)
        )

    def _scaled(self, statistics: FloatArray) -> FloatArray:
        return softened((statistics - self._origin) / self._unit)

    def _plain(self, points: Points) -> FloatArray:
        """Each setting's quantile in the prior, on which its effect is smoother than on itself."""
        settings, levels = self._space.settings(points), np.linspace(0, 1, DRAWS)
        quantiles = [np.interp(settings[name], each, levels) for name, each in self._ranked.items()]
        return np.reshape(quantiles, (len(quantiles), len(points))).T

    def _terms(self, plain: FloatArray) -> FloatArray:
        plain = ((plain - self._centre) / (self._spread + 1e-9))[:, self._used]
        return (
            polynomial(plain, 2) if self._is_full else np.hstack([polynomial(plain, 1), plain**2])
        )


def _metropolis(
    points: Points,
    prior: Points,
    likelihood: Likelihood,
    power: float,
    steps: int,
    rng: np.random.Generator,
) -> Points:
    """Move each draw under the posterior.

    A step goes along the difference of two other draws (ter Braak 2006), so its size follows
    the posterior's. The prior is taken as normal in `z`, with the switches of its draws.
    """
    count, width = points.z.shape
    centre, spread = prior.z.mean(axis=0), prior.z.std(axis=0)

    def height(at: Points) -> FloatArray:
        return np.asarray(power * likelihood(at) - np.sum(((at.z - centre) / spread) ** 2, 1) / 2)

    points = points[_resampled(power * likelihood(points), rng)]
    heights = height(points)
    for _ in range(steps):
        one, other = rng.integers(count, size=(2, count))
        stride = 2.4 / np.sqrt(2 * width) * rng.uniform(0.1, 1.2, (count, 1))
        z = points.z + stride * (points.z[one] - points.z[other])
        z += 0.01 * rng.normal(size=z.shape)
        switches = rng.random((count, 1)) < _SWITCHING
        on = np.where(switches, prior.on[rng.integers(len(prior), size=count)], points.on)
        offered = height(Points(z, on))
        taken = np.log(rng.random(count)) < offered - heights
        points = Points(
            *(np.where(taken[:, None], *pair) for pair in ((z, points.z), (on, points.on)))
        )
        heights = np.where(taken, offered, heights)
    return points


def _resampled(logs: FloatArray, rng: np.random.Generator) -> IntArray:
    """Give the steps a start: rows by their likelihood, flattened until a third of them count."""
    power = 1.0
    while True:
        weights = np.exp(power * (logs - logs.max()))
        if weights.sum() ** 2 >= len(logs) / 3 * (weights @ weights) or power < 1e-3:
            return rng.choice(len(logs), len(logs), p=weights / weights.sum())
        power *= 0.7
