"""The exhaustive search for a power law's x_min, with the exact likelihood at each."""

import math

import numpy as np

from edgesat.network import FloatArray, IntArray
from edgesat.support.jit import lean_kernel, part

_MOST_ITERATIONS = 100


@part
def _zeta(exponent: float, x: float) -> tuple[float, float]:
    """Return the sum of (k / x)^−exponent over k = x, x + 1, ..., and the mean of ln(k / x).

    This is Hurwitz's ζ, scaled so that it cannot underflow, by Euler and Maclaurin's formula.
    """
    a, k, term, log, total, moment = exponent, x, 1.0, 0.0, 0.0, 0.0
    while k < 2 * a + 10:
        total += term
        moment += term * log
        if term < 1e-18:
            return total, moment / total
        k += 1
        log = math.log(k / x)
        term = math.exp(-a * log)
    third = a * (a + 1) * (a + 2) / (720 * k * k * k)
    fifth = third * (a + 3) * (a + 4) / (42 * k * k)
    rest = k / (a - 1) + 0.5 + a / (12 * k) - third + fifth
    slope = (fifth - third) * (1 / a + 1 / (a + 1) + 1 / (a + 2)) + 1 / (12 * k)
    slope += fifth * (1 / (a + 3) + 1 / (a + 4)) - k / ((a - 1) * (a - 1))
    total += term * rest
    return total, (moment + term * (log * rest - slope)) / total


@part
def _discrete_exponent(mean_log: float, xmin: float) -> float:
    """Solve the likelihood equation: the law's mean of ln(x / x_min) is the data's."""
    # On this scale, a geometric law's, the mean is almost the exponent plus a constant.
    step = math.log1p(1 / xmin)
    target = math.log1p(step / mean_log) / step
    exponent = 1 + target
    for _ in range(_MOST_ITERATIONS):
        change = target - math.log1p(step / _zeta(exponent, xmin)[1]) / step
        exponent += change
        if abs(change) < 1e-9 * exponent:
            break
    return exponent


@part
def _tabulate(values: FloatArray, counts: FloatArray, table: FloatArray) -> None:
    """Fill three rows: ln(value), the count from it on, and the mean of ln(x / value) there."""
    above, total, previous = 0.0, 0.0, 0.0
    for at in range(len(values) - 1, -1, -1):
        log = math.log(values[at])
        total += above * (previous - log)
        above += counts[at]
        table[0, at], table[1, at], table[2, at], previous = log, above, total / above, log


@lean_kernel
def search_xmin(
    values: FloatArray, counts: FloatArray, order: IntArray, discrete: bool, table: FloatArray
) -> tuple[np.int64, float, float]:
    """Return the index of the best x_min among `order`, its exponent and its KS distance.

    `values` are distinct and rise. `table` is three rows of zeros, one longer than they are.

    A candidate is dropped at its first gap above the best distance so far. That gap is sought
    first where the last candidate failed, so that most candidates cost one step.
    """
    _tabulate(values, counts, table)
    logs, at_least, mean_logs = table[0], table[1], table[2]
    best, best_exponent, best_distance = np.int64(0), 0.0, 2.0
    failed_at = np.int64(0)
    for first in order:
        if mean_logs[first] == 0:  # The largest values may share one logarithm.
            continue
        exponent, norm = 1 + 1 / mean_logs[first], 1.0
        if discrete:
            exponent = _discrete_exponent(mean_logs[first], values[first])
            norm = _zeta(exponent, values[first])[0]
        distance, at = 0.0, failed_at if failed_at > first else first
        for _ in range(len(values) - first):
            # The law's shares from this value on, and above it.
            if discrete:
                here = math.exp(-exponent * (logs[at] - logs[first])) / norm
                share = here * _zeta(exponent, values[at])[0]
                above = share - here
            else:
                share = math.exp((1 - exponent) * (logs[at] - logs[first]))
                # The published fits compare the i-th smallest value with i / n, from i = 0.
                above = share - 1 / at_least[first]
            gap = abs(at_least[at] / at_least[first] - share)
            gap_above = abs(at_least[at + 1] / at_least[first] - above)
            gap = gap if gap > gap_above else gap_above
            if gap > distance:
                distance, failed_at = gap, at
                if distance > best_distance:
                    break
            at = at + 1 if at + 1 < len(values) else first
        if distance < best_distance or (distance == best_distance and first < best):
            best, best_exponent, best_distance = first, exponent, distance
    return best, best_exponent, best_distance
