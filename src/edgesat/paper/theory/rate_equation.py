"""The rate equation for one node's degree: Eq. 3 of the paper, and the word web's solution."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from edgesat.errors import ParameterError
from edgesat.network import FloatArray, IntArray
from edgesat.support.checks import newcomer_probability, real_number, whole_number
from edgesat.support.display import Shown

SaturationFunction = Callable[[FloatArray, float], FloatArray]
"""F(k,t), for an array of degrees at one time."""

EdgeCountFunction = Callable[[float], float]
"""K(t), the number of edges when there are t nodes."""

_SMALLEST_P = 1e-4  # The cost of the equations grows as 1/p.


@dataclass(frozen=True, kw_only=True, eq=False)
class Trajectories(Shown):
    """k(s,t), the degree at time t of the node that joined at time s.

    Time counts nodes, so node s is the s-th node of the network.
    """

    joined: IntArray  # The values of s.
    times: IntArray  # The values of t.
    degrees: FloatArray  # Of shape (len(joined), len(times)). NaN before a node has joined.


def checked_parameters(n: int, p: float | str, m: int) -> tuple[int, float, int]:
    """Return n, p and m as numbers, if the equations can be solved for them."""
    m = whole_number("m", m, least=1)
    n = whole_number("n", n, least=m + 2)
    p = newcomer_probability(p)
    if p < _SMALLEST_P:
        raise ParameterError(f"the equations need a p of at least {_SMALLEST_P:g}, got {p:g}")
    return n, p, m


def place_among(times: IntArray, t: float) -> float:
    """Return where t lies among rising `times`, as an index that is interpolated in log t."""
    if not times[0] <= round(t, 6) <= times[-1]:
        raise ParameterError(f"t must be from {times[0]} to {times[-1]}, got {t}")
    return float(np.interp(np.log(t), np.log(times), np.arange(len(times))))


def count_at(times: IntArray, counts: FloatArray, t: float) -> float:
    """Interpolate `counts` on logarithmic axes."""
    return float(np.exp(np.interp(place_among(times, t), np.arange(len(times)), np.log(counts))))


def checked_times(name: str, times: Iterable[int] | int, *, first: int, last: int) -> IntArray:
    """Return the distinct `times` in rising order, if all lie from `first` to `last`."""
    listed = times if isinstance(times, Iterable) else [times]
    distinct = sorted({whole_number(f"each of {name}", time, least=first) for time in listed})
    if not distinct or distinct[-1] > last:
        raise ParameterError(f"{name} must hold numbers from {first} to {last}, got {distinct}")
    return np.array(distinct, dtype=np.int64)


def degree_rate(
    degrees: FloatArray, *, p: float, m: int, saturation: FloatArray, n_edges: float
) -> FloatArray:
    """Return ∂k/∂t = m k/2K + ((1−p)/p) (k/K) (1 − F), the right side of Eq. 3.

    Examples
    --------
    >>> degree_rate(np.array([10.0]), p=0.5, m=2, saturation=np.array([0.5]), n_edges=100)
    array([0.15])
    """
    return degrees * (m / 2 + (1 - p) / p * (1 - saturation)) / n_edges


def solve_rate_equation(
    n: int,
    *,
    p: float | str,
    m: int,
    joined: Iterable[int],
    saturation: SaturationFunction,
    edge_count: EdgeCountFunction,
    times: Iterable[int] | None = None,
) -> Trajectories:
    """Integrate Eq. 3 from k(s,s) = m to t = n, by a Runge–Kutta method of order 5(4).

    Parameters
    ----------
    joined : iterable of int
        The times s at which the nodes to follow joined.
    saturation : callable
        F(k,t): a `BrokenPowerLaw`, a closure's `saturation`, or your own function.
    edge_count : callable
        K(t): the `edge_count` of a growth record or a closure, or your own function.
    times : iterable of int, optional
        When to report the degrees. By default, about 100 times evenly spaced in log t.

    Examples
    --------
    With p = 1 and K = mt, this is the law k = m √(t/s) of Barabási and Albert:

    >>> solved = solve_rate_equation(
    ...     400, p=1, m=2, joined=[25, 100], saturation=lambda k, t: 0 * k,
    ...     edge_count=lambda t: 2 * t,
    ... )
    >>> solved.degrees[:, -1].round(6)
    array([8., 4.])
    """
    n, p, m = checked_parameters(n, p, m)
    arrivals = checked_times("joined", joined, first=m + 1, last=n)
    if times is None:
        times = {*arrivals, *np.geomspace(arrivals[0], n, 100).round()}
    reported = checked_times("times", times, first=m + 1, last=n)

    def growth(t: float, log_degrees: FloatArray) -> FloatArray:
        k = np.exp(log_degrees)
        return degree_rate(k, p=p, m=m, saturation=saturation(k, t), n_edges=edge_count(t)) / k

    stops = np.union1d(arrivals, reported)
    table = np.where(stops == arrivals[:, None], m, np.nan)
    for column, (start, end) in enumerate(itertools.pairwise(stops.tolist())):
        if (present := arrivals <= start).any():
            logs = solve_ivp(growth, (start, end), np.log(table[present, column]), rtol=1e-7).y
            table[present, column + 1] = np.exp(logs[:, -1])
    return Trajectories(joined=arrivals, times=reported, degrees=table[:, np.isin(stops, reported)])


def word_web_degree(s: ArrayLike, t: ArrayLike, *, c: float) -> FloatArray:
    """Return k(s,t), the mean degree at time t of the word-web node that joined at time s.

    Each step adds a node with one edge, and c·t inside edges, so 2K = 2t + ct² and
    ∂k/∂t = (1 + 2ct) k / 2K. From k(s,s) = 1, k(s,t) = (t/s)^½ ((2+ct)/(2+cs))^(3/2).
    This holds while few of the pairs drawn are already linked; beyond that the oldest
    nodes fall short of it.

    Examples
    --------
    >>> word_web_degree([25, 100], 100, c=0)
    array([2., 1.])
    """
    c = real_number("c", c, least=0)
    joined, now = np.asarray(s, dtype=np.float64), np.asarray(t, dtype=np.float64)
    if not np.all((joined >= 1) & (joined <= now)):
        raise ParameterError(f"s must be from 1 to t, got s={joined} and t={now}")
    return np.asarray(np.sqrt(now / joined) * ((2 + c * now) / (2 + c * joined)) ** 1.5)
