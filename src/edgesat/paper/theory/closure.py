"""A pair closure that predicts K(t), F(k,t) and P(k) with nothing fitted or simulated."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from edgesat.errors import ParameterError
from edgesat.network import FloatArray, IntArray
from edgesat.paper.theory.continuity import solve_continuity
from edgesat.paper.theory.rate_equation import checked_parameters, count_at, place_among
from edgesat.support.display import Shown
from edgesat.support.parallel import stop_if_abandoned

_COHORT_SHARE = 0.04  # A cohort holds this share of the nodes that came before it.
_LARGEST_GROWTH = 0.15  # In log k, for any cohort in one step.
_LARGEST_N = 10**9
# Hubs above the oldest cohort are modelled as it, exposed to this many times its attempts.
_EXPOSURES = np.geomspace(1.1, 1e3, 40)


@dataclass(frozen=True, kw_only=True, eq=False)
class Closure(Shown):
    """What the pair closure predicts for a network that grows to n nodes."""

    n: int
    p: float
    m: int
    times: IntArray = field(repr=False)  # The times solved, from m + 1 to n.
    edge_counts: FloatArray = field(repr=False)  # K(t) at those.
    # At each of `times`, two rows: log k and log F.
    curves: tuple[FloatArray, ...] = field(repr=False)

    @property
    def n_edges(self) -> float:
        """K at t = n."""
        return float(self.edge_counts[-1])

    @cached_property
    def degree_distribution(self) -> FloatArray:
        """P(k) at t = n, indexed by k: the continuity equation, fed with `saturation`."""
        return solve_continuity(self.n, p=self.p, m=self.m, saturation=self.saturation)

    def edge_count(self, t: float) -> float:
        """K(t), for t from m + 1 to n."""
        return count_at(self.times, self.edge_counts, t)

    def saturation(self, degrees: FloatArray, t: float) -> FloatArray:
        """F(k,t), for degrees above 0 and t from m + 1 to n."""
        place, log_degrees = place_among(self.times, t), np.log(degrees)
        earlier = min(int(place), len(self.times) - 2)
        before, after = (
            # Below the youngest cohort, F is in proportion to k.
            np.interp(log_degrees, log_k, log_f) + np.minimum(log_degrees - log_k[0], 0)
            for log_k, log_f in self.curves[earlier : earlier + 2]
        )
        return np.asarray(np.exp(before + (place - earlier) * (after - before)))


def solve_closure(n: int, *, p: float | str, m: int) -> Closure:
    """Predict the growth of the paper's model from p and m alone.

    Let a_ij be the probability of a link, k_i = Σ_j a_ij and w = k/2K. Treating links as
    independent gives da_ij/dt = 2 ((1−p)/p) w_i w_j (1 − a_ij), and a newcomer starts
    with a_tj = m w_j, capped at 1. Nodes of about the same age share one row, so the
    cost grows as (log n)³. The start is the complete graph on m + 1 nodes.

    Raises
    ------
    ParameterError
        If p is below 0.0001, or n is above 10⁹.

    Examples
    --------
    >>> closure = solve_closure(1000, p="1/24", m=2)
    >>> round(closure.n_edges, -3)
    14000.0
    """
    n, p, m = checked_parameters(n, p, m)
    if n > _LARGEST_N:
        raise ParameterError(f"the closure is solved for n up to {_LARGEST_N:,}, got {n}")
    cohorts = _Cohorts(m + 1)
    attempts_per_newcomer = (1 - p) / p
    times, edge_counts, curves = [m + 1], [cohorts.n_edges()], [cohorts.saturation_curve()]
    while times[-1] < n:
        stop_if_abandoned()
        size = min(max(1, int(_COHORT_SHARE * times[-1])), n - times[-1])
        # The whole cohort joins at its members' mean time of arrival.
        cohorts.attempt_edges(attempts_per_newcomer * (size + 1) / 2)
        cohorts.add(size, m)
        cohorts.attempt_edges(attempts_per_newcomer * (size - 1) / 2)
        times.append(times[-1] + size)
        edge_counts.append(cohorts.n_edges())
        curves.append(cohorts.saturation_curve())
    counts = np.array(edge_counts)
    return Closure(n=n, p=p, m=m, times=np.array(times), edge_counts=counts, curves=tuple(curves))


class _Cohorts:
    """Groups of nodes by age, and the chance that two distinct nodes are still unlinked."""

    def __init__(self, clique: int) -> None:
        self.sizes: FloatArray = np.array([float(clique)])
        self.unlinked: FloatArray = np.zeros((1, 1))

    def n_edges(self) -> float:
        return float(self.sizes @ self._degrees(self.unlinked)) / 2

    def add(self, size: int, m: int) -> None:
        """Let a cohort of newcomers join, each with m edges."""
        degrees = self._degrees(self.unlinked)
        # What a hub cannot take, since targets are distinct, goes to the others.
        certain = np.zeros(len(degrees), dtype=bool)
        while True:
            left = m - self.sizes[certain].sum()
            linked = left * degrees / (self.sizes * degrees)[~certain].sum()
            if not (linked[~certain] > 1).any():
                break
            certain |= linked > 1
        self.unlinked = np.pad(self.unlinked, (0, 1), constant_values=1)
        self.unlinked[-1, :-1] = self.unlinked[:-1, -1] = np.where(certain, 0, 1 - linked)
        self.sizes = np.append(self.sizes, size)

    def attempt_edges(self, attempts: float) -> None:
        """Attempt inside edges, by the midpoint rule on log(1 − a), which keeps a within 0 to 1."""
        while attempts > 0:
            degrees = self._degrees(self.unlinked)
            ends = self.sizes @ degrees
            free = self.unlinked @ (self.sizes * degrees) - self.unlinked.diagonal() * degrees
            fastest = 2 * free.max() / ends**2
            step = attempts / max(1, math.ceil(attempts * fastest / _LARGEST_GROWTH))
            self.unlinked = self._after(step, self._degrees(self._after(step / 2, degrees)))
            attempts -= step

    def saturation_curve(self) -> FloatArray:
        """Return log k and log F, for the cohorts and for hubs above the oldest."""
        degrees = self._degrees(self.unlinked)
        ends = self.sizes * degrees
        linked = 1 - self.unlinked
        neighbour_ends = linked @ ends - linked.diagonal() * degrees
        saturation = (degrees + neighbour_ends) / ends.sum()

        others = self.sizes.copy()
        others[0] -= 1
        hubs = 1 - self.unlinked[0] ** _EXPOSURES[:, None]
        hub_saturation = (degrees[0] + hubs @ (others * degrees)) / ends.sum()

        every_degree = np.concatenate([degrees, hubs @ others, [others.sum()]])
        every_saturation = np.concatenate([saturation, hub_saturation, [1]]).clip(max=1)
        order = np.argsort(every_degree, kind="stable")
        return np.log([every_degree[order], every_saturation[order]])

    def _degrees(self, unlinked: FloatArray) -> FloatArray:
        linked = 1 - unlinked
        return linked @ self.sizes - linked.diagonal()

    def _after(self, attempts: float, degrees: FloatArray) -> FloatArray:
        shares = degrees / (self.sizes @ degrees)
        return self.unlinked * np.exp(np.outer(-2 * attempts * shares, shares))
