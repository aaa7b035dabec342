"""The emulator's arithmetic, compiled so that two of them can learn side by side.

Each layer's matrix has its bias as the last row. All numbers are single precision.
"""

import numpy as np

from edgesat.support.jit import Array, kernel, lean_kernel, part

FREEDOM = 8
"""The likelihood's degrees of freedom."""

LOG_NOISE_LIMIT = 9
BATCH = 192


@lean_kernel
def activate(totals: Array, layer: Array, slopes: Array) -> None:
    """x (1 + x / √(1 + x²)): a smooth ramp with no exponential to compute."""
    one, bias = np.float32(1), len(layer) - 1
    for row in range(len(totals)):
        for column in range(layer.shape[1]):
            x = totals[row, column] + layer[bias, column]
            shrink = one / np.sqrt(one + x * x)
            gate = x * shrink
            totals[row, column] = x * (one + gate)
            slopes[row, column] = one + gate + gate * shrink * shrink


def workspace(inputs: int, width: int, outputs: int) -> tuple[Array, ...]:
    """Four layers' values, two layers' slopes, and four arrays for the likelihood."""
    widths = inputs, width, width, 2 * outputs, width, width, *[outputs] * 4
    return tuple(np.empty((BATCH, columns), np.float32) for columns in widths)


@kernel
def descend(
    state: Array,
    layers: tuple[Array, ...],
    gradients: tuple[Array, ...],
    whitener: Array,
    table: tuple[Array, ...],
    rows: Array,
    paces: Array,
    decay: float,
    work: tuple[Array, ...],
) -> None:
    """Take a step up the likelihood for each pace. `layers` and `gradients` are views of `state`.

    The table holds features, targets and noise. Each step has a row of `rows`: those of the
    table to learn from, and last where in the noise to begin.
    """
    features, targets, noise = table
    values, slopes, (precisions, residuals, whitened, pulls) = work[:4], work[4:6], work[6:]
    for step in range(len(paces)):
        _pick(features, rows[step], values[0])
        for depth in range(3):
            np.dot(values[depth], layers[depth][:-1], values[depth + 1])
            if depth < 2:
                activate(values[depth + 1], layers[depth], slopes[depth])
        _pick(targets, rows[step], residuals)
        own_noise = noise[rows[step, BATCH] % (len(noise) - BATCH) :]
        _standardise(residuals, own_noise, values[3], layers[2][-1], precisions)
        np.dot(residuals, whitener, whitened)
        np.dot(whitened, whitener.T, pulls)
        # On the way back, each layer's errors take the place of its values.
        _last_errors(residuals, whitened, pulls, precisions, values[3])
        for depth in range(2, -1, -1):
            np.dot(values[depth].T, values[depth + 1], gradients[depth][:-1])
            _add_rows(values[depth + 1], gradients[depth][-1])
            if depth:
                np.dot(values[depth + 1], layers[depth][:-1].T, values[depth])
                _multiply(values[depth], slopes[depth - 1])
        _adam(state, np.float32(paces[step]), np.float32(1 - paces[step] * decay))


@part
def _pick(table: Array, rows: Array, picked: Array) -> None:
    for at in range(BATCH):
        row = np.uint64(rows[at])
        for column in range(table.shape[1]):
            picked[at, column] = table[row, column]


@part
def _standardise(targets: Array, noise: Array, last: Array, bias: Array, precisions: Array) -> None:
    """Turn targets into residuals, in units of the noise that the `last` layer predicts."""
    outputs, limit = targets.shape[1], np.float32(LOG_NOISE_LIMIT)
    for at in range(BATCH):
        for column in range(outputs):
            log_noise = last[at, outputs + column] + bias[outputs + column] - np.float32(1)
            precisions[at, column] = np.exp(-min(max(log_noise, -limit), limit))
            gap = targets[at, column] + noise[at, column] - last[at, column] - bias[column]
            targets[at, column] = gap * precisions[at, column]


@part
def _last_errors(
    residuals: Array, whitened: Array, pulls: Array, precisions: Array, errors: Array
) -> None:
    """The derivatives of minus the mean log likelihood, by each mean and each log noise."""
    outputs, share = residuals.shape[1], np.float32(1 / BATCH)
    for at in range(BATCH):
        square = np.float32(FREEDOM)
        for column in range(outputs):
            square += whitened[at, column] * whitened[at, column]
        weight = share * np.float32(FREEDOM + outputs) / square
        for column in range(outputs):
            pull = weight * pulls[at, column]
            errors[at, column] = -pull * precisions[at, column]
            errors[at, outputs + column] = share - pull * residuals[at, column]


@part
def _add_rows(rows: Array, total: Array) -> None:
    for column in range(len(total)):
        total[column] = 0
    for row in range(BATCH):
        for column in range(len(total)):
            total[column] += rows[row, column]


@part
def _multiply(values: Array, factors: Array) -> None:
    for row in range(BATCH):
        for column in range(values.shape[1]):
            values[row, column] *= factors[row, column]


@part
def _adam(state: Array, pace: np.float32, kept: np.float32) -> None:
    """The rows of `state` are the weights, their gradient, and its two running averages."""
    weights, gradient, mean, square = state[0], state[1], state[2], state[3]
    # The tiny terms keep idle weights' averages from decaying to slow, subnormal numbers.
    tiny = np.float32(1e-14)
    for at in range(len(weights)):
        mean[at] += np.float32(0.1) * (gradient[at] + tiny - mean[at])
        square[at] += np.float32(0.01) * (gradient[at] * gradient[at] + tiny - square[at])
        weights[at] = kept * (weights[at] - pace * mean[at] / np.sqrt(square[at]))
