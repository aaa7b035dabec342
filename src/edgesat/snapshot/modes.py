"""The peaks of the posterior under an emulator: one for each setting of the switches.

Targets are measured from the data, so the data are always at 0.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from edgesat.network import FloatArray, IntArray
from edgesat.snapshot._emulator_kernels import FREEDOM
from edgesat.snapshot.emulator import Emulator
from edgesat.snapshot.space import Points, Single, Space
from edgesat.support.parallel import stop_if_abandoned

_LONGEST_STEP = 1.2
_BLOCK = 128
_MOST_CHECKED = 400


@dataclass(frozen=True, eq=False)
class Modes:
    """Peaks, with Laplace's approximation around each.

    Attributes
    ----------
    evidence : ndarray
        The log of the switches' prior probability times their marginal likelihood.
    misfit : ndarray
        The squared distance from the data, for each statistic that the fit leaves free.
    information : ndarray
        The posterior's precision matrix, over the unknowns that vary.
    """

    points: Points
    evidence: FloatArray
    misfit: FloatArray
    information: FloatArray

    def __len__(self) -> int:
        return len(self.evidence)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        arrays = (
            np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)[1:]
        )
        return cls(Points.join(part.points for part in parts), *arrays)

    def distinct(self) -> Self:
        """The highest peak for each setting of the switches, the highest first."""
        order = np.argsort(-self.evidence, kind="stable")
        return self[order[np.sort(np.unique(codes(self.points[order]), return_index=True)[1])]]


def codes(points: Points) -> IntArray:
    """One whole number for each setting of the switches."""
    return np.asarray(points.on[:, :62] @ (1 << np.arange(min(points.on.shape[1], 62))))


def shares(log_weights: FloatArray) -> FloatArray:
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Surface:
    """The posterior over a space, with the likelihood raised to `power`.

    `bias` is the emulator's error, where it has been measured.
    """

    space: Space
    emulator: Emulator
    power: float = 1.0
    bias: FloatArray | float = 0.0

    def calibrated(self, features: Single, targets: Single) -> Self:
        """Lower the power until the posterior is no surer than it should be on unseen networks.

        Each network must pick out its own point among those of all the others.
        """
        mean, log_noise = self.emulator.predict(features)
        # For each point, its whitening as one matrix; then all pairs are one product.
        whiteners = np.exp(-log_noise)[:, :, np.newaxis] * self.emulator.whitener
        centres, rows = np.einsum("ij,ijk->ik", mean, whiteners), targets[:_MOST_CHECKED]
        squares = np.array(
            [
                np.square(rows @ each - at).sum(axis=1)
                for each, at in zip(whiteners, centres, strict=True)
            ]
        )
        logs = self._log_t(squares.T) - log_noise.sum(axis=1)
        logs -= logs.max(axis=1, keepdims=True)
        powers = np.geomspace(0.1, 1, 25, dtype=np.float32)
        losses = [
            np.log(np.exp(np.maximum(power * logs, -30)).sum(axis=1)).sum() - power * np.trace(logs)
            for power in powers
        ]
        return replace(self, power=float(powers[np.argmin(losses)]))

    def log_likelihood(self, points: Points) -> FloatArray:
        return self._judge(*self.emulator.predict(self.space.features(points)))[0]

    def log_density(self, points: Points) -> FloatArray:
        return np.asarray(self.log_likelihood(points) - (points.z**2 * points.on).sum(axis=1) / 2)

    def climb(self, start: Points, steps: int) -> Modes:
        """Go uphill from each point by damped Fisher scoring, leaving its switches alone."""
        blocks = range(0, len(start), _BLOCK)
        return Modes.join([self._climb(start[first : first + _BLOCK], steps) for first in blocks])

    def scatter(self, modes: Modes, width: float, rng: np.random.Generator) -> Points:
        """Draw a point around each mode, `width` times as far off as the posterior's own."""
        z = rng.normal(size=modes.points.z.shape)
        varies = self.space.varies
        root = np.linalg.cholesky(modes.information + (width**2 - 1) * np.eye(len(varies)))
        offsets = np.linalg.solve(root.transpose(0, 2, 1), z[:, varies, np.newaxis])[..., 0]
        z[:, varies] = (modes.points.z * modes.points.on)[:, varies] + width * offsets
        return Points(z, modes.points.on)

    def sample(self, chosen: Modes, steps: int, rng: np.random.Generator) -> Points:
        """Draw a point from the posterior around each mode, by Metropolis steps from Laplace's."""
        count = len(chosen)
        varies, z = self.space.varies, self.scatter(chosen, 1, rng).z
        spread = np.linalg.inv(np.linalg.cholesky(chosen.information)).transpose(0, 2, 1)
        spread *= 2.4 / np.sqrt(chosen.points.on[:, varies].sum(axis=1) + 1)[:, None, None]
        logs = self.log_density(Points(z, chosen.points.on))
        for _ in range(steps):
            moved, jumps = (
                z.copy(),
                rng.normal(size=(count, len(varies))) * rng.uniform(0.3, 1.3, (count, 1)),
            )
            moved[:, varies] += np.einsum("ijk,ik->ij", spread, jumps)
            proposed = self.log_density(Points(moved, chosen.points.on))
            moves = proposed - logs > -rng.exponential(size=count)
            z[moves], logs[moves] = moved[moves], proposed[moves]
        return Points(z, chosen.points.on)

    def _log_t(self, squares: Single) -> Single:
        power = -(FREEDOM + self.emulator.outputs) / 2
        return np.asarray(power * np.log1p(squares / FREEDOM), np.float32)

    def _judge(self, mean: Single, log_noise: Single) -> tuple[FloatArray, Single, Single]:
        """The log likelihood, the data's residuals, and their squared distance."""
        residuals = -(mean + np.float32(self.bias)) * np.exp(-log_noise)
        squares = ((residuals @ self.emulator.whitener) ** 2).sum(axis=1)
        logs = self._log_t(squares)
        return self.power * (logs - log_noise.sum(axis=1)).astype(float), residuals, squares

    def _climb(self, points: Points, steps: int) -> Modes:
        stop_if_abandoned()
        varies, whitener = self.space.varies, self.emulator.whitener
        z, on, identity = points.z.copy(), points.on, np.eye(len(varies))
        trust = np.ones(len(z))
        for step in range(steps + 1):
            here = Points(z, on)
            mean, log_noise, of_mean, of_noise = self.emulator.differentiate(
                self.space.features(here), len(varies)
            )
            logs, residuals, squares = self._judge(mean, log_noise)
            logs -= (z**2 * on).sum(axis=1) / 2
            weights, slopes = self.emulator.weights(squares), self.space.slopes(here)
            moving = (
                of_mean * np.exp(-log_noise)[:, np.newaxis] + of_noise * residuals[:, np.newaxis]
            )
            moving = (moving.reshape(-1, len(whitener)) @ whitener).reshape(moving.shape)
            fisher = weights[:, None, None] * (moving @ moving.transpose(0, 2, 1))
            fisher += of_noise @ of_noise.transpose(0, 2, 1)
            information = (
                self.power * fisher * slopes[:, np.newaxis] * slopes[:, :, np.newaxis] + identity
            )
            if step == steps:
                break
            score = weights[:, np.newaxis] * np.einsum("ijk,ik->ij", moving, residuals @ whitener)
            gradient = self.power * (score - of_noise.sum(axis=2)) * slopes - (z * on)[:, varies]
            jump = np.linalg.solve(information + identity / 2, gradient[..., np.newaxis])[..., 0]
            jump *= (trust / np.maximum(np.abs(jump).max(axis=1) / _LONGEST_STEP, 1))[:, np.newaxis]
            best, start = np.zeros(len(z)), z.copy()
            for length in (0.35, 1.0, 1.8):
                moved = start.copy()
                moved[:, varies] += length * jump
                proposed = self.log_density(Points(moved, on))
                better = proposed > logs
                z[better], logs[better], best[better] = moved[better], proposed[better], length
            trust = np.where(best > 0, np.minimum(2 * trust, 1), trust / 4)
        fitted = len(varies) - np.trace(np.linalg.inv(information), axis1=1, axis2=2)
        evidence = logs + self.space.log_chance(on) - np.linalg.slogdet(information)[1] / 2
        misfit = squares / np.maximum(self.emulator.outputs - fitted, 1)
        return Modes(Points(z, on), evidence, misfit, information)
