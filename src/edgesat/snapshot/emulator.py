"""A small neural network in place of the simulator.

From a point's features it predicts the mean and the noise of each statistic. With one
correlation matrix for the residuals, that gives a Student-t likelihood. The noise that it
learns includes its own error, so where it knows little it claims little.
"""

from itertools import pairwise

import numpy as np

from edgesat.snapshot._emulator_kernels import (
    BATCH,
    FREEDOM,
    LOG_NOISE_LIMIT,
    activate,
    descend,
    workspace,
)
from edgesat.snapshot.space import Single
from edgesat.support.parallel import stop_if_abandoned

_STEPS_PER_CALL = 100
_DECAY = 1000
"""Weights shrink by this over the number of rows, so a short table gives a smooth answer."""

_SHRINKAGE = 0.015


class Emulator:
    """Two hidden layers, trained by Adam. All weights are views of one array."""

    def __init__(self, inputs: int, outputs: int, width: int, seed: int) -> None:
        self.rng, self.outputs = np.random.default_rng(seed), outputs
        self._shapes = [(a + 1, b) for a, b in pairwise((inputs, width, width, 2 * outputs))]
        self._weights = np.concatenate(
            [
                gain * self.rng.normal(size=rows * columns) / rows**0.5
                for (rows, columns), gain in zip(self._shapes, (1.0, 1.0, 0.1), strict=True)
            ],
            dtype=np.float32,
        )
        self.whitener = np.eye(outputs, dtype=np.float32)

    def predict(self, features: Single) -> tuple[Single, Single]:
        """The mean and the log noise of each statistic, a row for each point."""
        return self._split(self._forward(features)[0][-1])

    def differentiate(self, features: Single, count: int) -> tuple[Single, Single, Single, Single]:
        """`predict`, and the derivatives of both by the first `count` features, on axis 1."""
        values, slopes = self._forward(features)
        first, *later = self._layers(self._weights)
        tangent = first[:count]
        for slope, layer in zip(slopes, later, strict=True):
            scaled = (tangent * slope[:, np.newaxis]).reshape(-1, len(layer) - 1)
            tangent = (scaled @ layer[:-1]).reshape(len(features), count, -1)
        return *self._split(values[-1]), tangent[..., : self.outputs], tangent[..., self.outputs :]

    def train(
        self, features: Single, targets: Single, jitter: Single, steps: int, rate: float
    ) -> None:
        """Learn from rows drawn at random, with normal noise of size `jitter` on their targets."""
        state = np.zeros((4, len(self._weights)), np.float32)
        state[0] = self._weights
        network = state, self._layers(state[0]), self._layers(state[1]), self.whitener
        noise = jitter * self.rng.standard_normal((8 * BATCH, self.outputs), np.float32)
        table = tuple(
            np.require(each, np.float32, ["C", "W"]) for each in (features, targets, noise)
        )
        work = workspace(features.shape[1], self._shapes[0][1], self.outputs)
        step = np.arange(1, steps + 1)
        paces = rate * np.minimum(step / 25, 1.02 - step / steps) * (1 - 0.99**step) ** 0.5
        for some in np.array_split(paces, -(-steps // _STEPS_PER_CALL)):
            stop_if_abandoned()
            rows = self.rng.integers(len(features), size=(len(some), BATCH + 1))
            descend(*network, table, rows, some, _DECAY / len(features), work)
        self._weights = state[0].copy()

    def correlate(self, features: Single, targets: Single, jitter: Single) -> None:
        """Set the correlation of residuals from these rows, robustly."""
        mean, log_noise = self.predict(features)
        noisy = targets + jitter * self.rng.standard_normal(targets.shape, np.float32)
        residuals = (noisy - mean) * np.exp(-log_noise)
        for _ in range(3):
            weights = self.weights(((residuals @ self.whitener) ** 2).sum(axis=1))
            scatter = (weights * residuals.T) @ residuals / len(residuals)
            scatter += np.diag(_SHRINKAGE * np.diag(scatter) + 1e-4)
            self.whitener = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32, "C")

    def weights(self, squares: Single) -> Single:
        """What a row with this squared distance counts for, under the likelihood's heavy tails."""
        return np.asarray((FREEDOM + self.outputs) / (FREEDOM + squares), np.float32)

    def _layers(self, flat: Single) -> tuple[Single, ...]:
        """Each layer's weights, with its bias as the last row."""
        layers, first = [], 0
        for rows, columns in self._shapes:
            layers.append(flat[first : first + rows * columns].reshape(rows, columns))
            first += rows * columns
        return tuple(layers)

    def _split(self, last: Single) -> tuple[Single, Single]:
        log_noise = np.clip(last[:, self.outputs :] - 1, -LOG_NOISE_LIMIT, LOG_NOISE_LIMIT)
        return last[:, : self.outputs], log_noise

    def _forward(self, features: Single) -> tuple[list[Single], list[Single]]:
        """Each layer's values, and the slopes of the hidden ones."""
        values, slopes = [features], []
        *hidden, last = self._layers(self._weights)
        for layer in hidden:
            values.append(values[-1] @ layer[:-1])
            slopes.append(np.empty_like(values[-1]))
            activate(values[-1], layer, slopes[-1])
        return [*values, values[-1] @ last[:-1] + last[-1]], slopes
