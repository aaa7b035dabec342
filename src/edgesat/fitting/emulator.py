"""A small neural network in place of the simulator.

From a point's features it predicts the mean and the noise of each statistic. With one
correlation matrix for the residuals, that gives a Student-t likelihood. The noise that it
learns includes its own error, so where it knows little it claims little.
"""

from itertools import pairwise

import numpy as np

from edgesat.fitting.space import Single
from edgesat.jit import Array, lean_kernel
from edgesat.parallel import stop_if_abandoned

FREEDOM = 8
"""The likelihood's degrees of freedom."""

_BATCH = 192
_ONES = np.ones(_BATCH, np.float32)
_DECAY = 1000
"""Weights shrink by this over the number of rows, so a short table gives a smooth answer."""

_SHRINKAGE = 0.015
_LOG_NOISE_LIMIT = 9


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
        mean, square, gradient = (np.zeros_like(self._weights) for _ in range(3))
        noise = jitter * self.rng.standard_normal((8 * _BATCH, self.outputs), np.float32)
        for step in range(1, steps + 1):
            stop_if_abandoned()
            rows, first = self.rng.integers(len(features), size=_BATCH), step * 37 % (7 * _BATCH)
            self._backward(features[rows], targets[rows] + noise[first : first + _BATCH], gradient)
            pace = rate * min(step / 25, 1.02 - step / steps) * (1 - 0.99**step) ** 0.5
            _adam(self._weights, gradient, mean, square, np.float32(pace))
            self._weights *= np.float32(1 - pace * _DECAY / len(features))

    def correlate(self, features: Single, targets: Single, jitter: Single) -> None:
        """Set the correlation of residuals from these rows, robustly."""
        mean, log_noise = self.predict(features)
        noisy = targets + jitter * self.rng.standard_normal(targets.shape, np.float32)
        residuals = (noisy - mean) * np.exp(-log_noise)
        for _ in range(3):
            weights = self.weights(((residuals @ self.whitener) ** 2).sum(axis=1))
            scatter = (weights * residuals.T) @ residuals / len(residuals)
            scatter += np.diag(_SHRINKAGE * np.diag(scatter) + 1e-4)
            self.whitener = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32)

    def weights(self, squares: Single) -> Single:
        """What a row with this squared distance counts for, under the likelihood's heavy tails."""
        return np.asarray((FREEDOM + self.outputs) / (FREEDOM + squares), np.float32)

    def _layers(self, flat: Single) -> list[Single]:
        """Each layer's weights, with its bias as the last row."""
        layers, first = [], 0
        for rows, columns in self._shapes:
            layers.append(flat[first : first + rows * columns].reshape(rows, columns))
            first += rows * columns
        return layers

    def _split(self, last: Single) -> tuple[Single, Single]:
        log_noise = np.clip(last[:, self.outputs :] - 1, -_LOG_NOISE_LIMIT, _LOG_NOISE_LIMIT)
        return last[:, : self.outputs], log_noise

    def _forward(self, features: Single) -> tuple[list[Single], list[Single]]:
        """Each layer's values, and the slopes of the hidden ones."""
        values, slopes = [features], []
        *hidden, last = self._layers(self._weights)
        for layer in hidden:
            values.append(values[-1] @ layer[:-1])
            slopes.append(np.empty_like(values[-1]))
            _activate(values[-1], layer[-1], slopes[-1])
        return [*values, values[-1] @ last[:-1] + last[-1]], slopes

    def _backward(self, features: Single, targets: Single, gradient: Single) -> None:
        values, slopes = self._forward(features)
        mean, log_noise = self._split(values.pop())
        precision = np.exp(-log_noise)
        residuals = (targets - mean) * precision
        whitened = residuals @ self.whitener
        weights = self.weights(np.einsum("ij,ij->i", whitened, whitened))
        pull = (weights[:, np.newaxis] * whitened) @ self.whitener.T
        error = np.hstack([-pull * precision, 1 - pull * residuals]) / _BATCH
        for layer, own in zip(
            *(self._layers(each)[::-1] for each in (self._weights, gradient)), strict=True
        ):
            np.matmul(values.pop().T, error, out=own[:-1])
            np.matmul(_ONES, error, out=own[-1])
            if slopes:
                error = error @ layer[:-1].T
                error *= slopes.pop()


@lean_kernel
def _activate(totals: Array, bias: Array, slopes: Array) -> None:
    """x (1 + x / √(1 + x²)): a smooth ramp with no exponential to compute."""
    one = np.float32(1)
    for row in range(len(totals)):
        for column in range(len(bias)):
            x = totals[row, column] + bias[column]
            shrink = one / np.sqrt(one + x * x)
            gate = x * shrink
            totals[row, column] = x * (one + gate)
            slopes[row, column] = one + gate + gate * shrink * shrink


@lean_kernel
def _adam(weights: Array, gradient: Array, mean: Array, square: Array, pace: np.float32) -> None:
    # The tiny terms keep idle weights' averages from decaying to slow, subnormal numbers.
    tiny = np.float32(1e-14)
    for at in range(len(weights)):
        mean[at] += np.float32(0.1) * (gradient[at] + tiny - mean[at])
        square[at] += np.float32(0.01) * (gradient[at] * gradient[at] + tiny - square[at])
        weights[at] -= pace * mean[at] / np.sqrt(square[at])
