"""The continuity equation for the degree distribution: Eqs 5 and 6 of the paper."""

import math

import numpy as np
from numpy.typing import ArrayLike

from edgesat.errors import ParameterError
from edgesat.network import FloatArray
from edgesat.paper.theory.rate_equation import SaturationFunction, checked_parameters, degree_rate
from edgesat.support.checks import newcomer_probability
from edgesat.support.parallel import stop_if_abandoned

_SLAB = 0.01  # F is held at its midpoint value while t grows by this share.
_LARGEST_OUTFLOW = 0.25  # The share of a degree's nodes that may leave it in one step.
_NEGLIGIBLE_NODES = 1e-12
_MOST_STEPS_OF_GROWTH = 10**8  # Degrees, and with them the cost, grow with n (m + 1/p).


def solve_continuity(
    n: int, *, p: float | str, m: int, saturation: SaturationFunction
) -> FloatArray:
    """Return P(k) at t = n, indexed by k, from the continuity equation (Eq. 5).

    For whole degrees the equation moves r(k) N(k) nodes a unit of time from k to k + 1,
    and adds one at k = m. The rate r is Eq. 3, with K taken from N itself. The start
    is the complete graph on m + 1 nodes, and no degree passes t − 1.

    Parameters
    ----------
    saturation : callable
        F(k,t): a `BrokenPowerLaw`, a closure's `saturation`, or your own function.

    Raises
    ------
    ParameterError
        If p is below 0.0001, or n (m + 1/p) is above 10⁸.

    Examples
    --------
    With p = 1, half of the nodes keep degree 2, as Barabási and Albert's law has it:

    >>> solve_continuity(1000, p=1, m=2, saturation=lambda k, t: 0 * k)[:5].round(2)
    array([0. , 0. , 0.5, 0.2, 0.1])
    """
    n, p, m = checked_parameters(n, p, m)
    if n * (m + 1 / p) > _MOST_STEPS_OF_GROWTH:
        limit = f"P(k) is solved for n (m + 1/p) up to {_MOST_STEPS_OF_GROWTH:,}"
        raise ParameterError(f"{limit}, got n={n}, m={m} and p={p:g}")
    counts = np.zeros(m + 1)
    counts[m] = m + 1
    t = float(m + 1)
    while t < n:
        stop_if_abandoned()
        end = min(t * (1 + _SLAB), n)
        counts = _advance(counts, t, end, p, m, saturation)
        t = end
    return counts / n


def rate_slope(
    degrees: ArrayLike,
    t: float,
    *,
    p: float | str,
    m: int,
    saturation: SaturationFunction,
    n_edges: float,
) -> FloatArray:
    """Return ∂/∂k of ∂k/∂t, which is a₁ + a₂ − a₂ (k ∂F/∂k + F): Eq. 6.

    Here a₁ = m/2K and a₂ = (1−p)/pK. Where this is negative, higher degrees grow more
    slowly than lower ones, so nodes crowd together into a hump.

    Examples
    --------
    >>> slopes = rate_slope([10, 90], 200, p=0.1, m=2, saturation=lambda k, t: k / 100, n_edges=1e3)
    >>> slopes.round(4)
    array([ 0.0082, -0.0062])
    """
    degrees, p = np.asarray(degrees, dtype=np.float64), newcomer_probability(p)
    nudge = 1e-6 * degrees
    above, below = (
        degree_rate(k, p=p, m=m, saturation=saturation(k, t), n_edges=n_edges)
        for k in (degrees + nudge, degrees - nudge)
    )
    return np.asarray((above - below) / (2 * nudge))


def distribution_gap(first: FloatArray, second: FloatArray) -> float:
    """Return the Kolmogorov–Smirnov distance between two P(k), each indexed by k.

    Examples
    --------
    >>> distribution_gap(np.array([0.5, 0.5]), np.array([0.5, 0.25, 0.25]))
    0.25
    """
    difference = np.pad(first, (0, len(second))) - np.pad(second, (0, len(first)))
    return float(np.abs(np.cumsum(difference)).max())


def _advance(
    counts: FloatArray, start: float, end: float, p: float, m: int, saturation: SaturationFunction
) -> FloatArray:
    """Carry N(k) across one slab of time by Heun's method, which keeps it non-negative."""
    middle = math.sqrt(start * end)
    ceiling = math.ceil(end) - 1
    degrees = rates = np.zeros(0)  # The rates are for K = 1.

    def change(counts: FloatArray) -> FloatArray:
        flow = rates * counts / (degrees @ counts / 2)
        net = -flow
        net[1:] += flow[:-1]
        net[m] += 1
        return net

    t = start
    while t < end:
        if len(counts) <= ceiling and counts[-3:].sum() > _NEGLIGIBLE_NODES:
            counts = np.pad(counts, (0, min(len(counts) // 8 + 4, ceiling + 1 - len(counts))))
        if len(rates) != len(counts):
            degrees = np.arange(len(counts), dtype=np.float64)
            blocked = saturation(degrees[m:-1], middle)
            rates = degree_rate(degrees[m:-1], p=p, m=m, saturation=blocked, n_edges=1)
            rates = np.pad(rates, (m, 1))
        steps_left = (end - t) * rates.max() / (degrees @ counts / 2) / _LARGEST_OUTFLOW
        step = (end - t) / max(1, math.ceil(steps_left))
        predicted = counts + step * change(counts)
        counts = (counts + predicted + step * change(predicted)) / 2
        t = end if steps_left <= 1 else t + step
    return counts
