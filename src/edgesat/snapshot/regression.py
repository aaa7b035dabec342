"""Polynomial least squares, as the fits and their tests use it."""

from itertools import combinations_with_replacement

import numpy as np

from edgesat.network import FloatArray


def polynomial(variables: FloatArray, degree: int) -> FloatArray:
    """Every product of up to `degree` columns, the constant first."""
    terms: dict[tuple[int, ...], FloatArray] = {(): np.ones(len(variables))}
    for order in range(1, degree + 1):
        for factors in combinations_with_replacement(range(variables.shape[1]), order):
            terms[factors] = terms[factors[:-1]] * variables[:, factors[-1]]
    return np.array(list(terms.values())).T


def least_squares(
    features: FloatArray, responses: FloatArray, weights: FloatArray | float = 1.0
) -> tuple[FloatArray, FloatArray]:
    """Return the coefficients, and each row's residual from a fit to the other rows.

    The features have a constant first, and a scale near 1: a slight ridge on the rest
    keeps repeated or constant columns harmless.
    """
    ridge = np.diag([0.0] + [1e-2] * (features.shape[1] - 1))
    weighted = features.T * weights
    solver = np.linalg.inv(weighted @ features + ridge) @ weighted
    coefficients = solver @ responses
    leverage = np.einsum("ij,ji->i", features, solver)
    residuals = (responses - features @ coefficients).T / np.maximum(1 - leverage, 0.05)
    return coefficients, residuals.T


def standardised(columns: FloatArray) -> FloatArray:
    """Shift and scale each column to mean 0 and deviation 1; a constant one becomes 0."""
    scaled: FloatArray = (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-6)
    return scaled
