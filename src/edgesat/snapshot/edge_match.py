"""Tune a model's rate of inside edges until its mean edge count is the observed one.

The rate is searched as ``level = log(1 + inside attempts a newcomer)``, which is -log p
in the paper's model. The edge count rises with it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.engine.model import Model
from edgesat.engine.workspace import pair_count
from edgesat.network import IntArray
from edgesat.snapshot.target import affordable
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

HIGHEST_LEVEL = 28.0
"""Here p is below 1e-12, and any network small enough to fit is as full as it can be."""

_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_MOST_STEPS = 16


@dataclass(frozen=True)
class EdgeMatch:
    """A search for the level at which `model_at` gives `n` nodes a mean of `edges` edges.

    `fewest_edges` is the edge count at level 0.
    """

    model_at: Callable[[float], Model]
    n: int
    edges: int
    fewest_edges: int
    seed: int
    runner: Runner

    def rough_level(self) -> float:
        """Find the level by the secant method, to well within its statistical error."""
        if self.edges <= self.fewest_edges:
            return 0.0
        goal, slope = self._fullness(self.edges), 0.8
        level, previous = float(np.log1p((self.edges - self.fewest_edges) / self.n)), None
        for step in range(_MOST_STEPS):
            counts = self._grow(level, affordable(self.edges, most=16, fewest=4), step).edge_counts
            fullness = self._fullness(counts.mean())
            if previous is not None and abs(level - previous[0]) > 0.1:
                slope = np.clip((fullness - previous[1]) / (level - previous[0]), 0.2, 2)
            previous = level, fullness
            level = float(np.clip(level + min((goal - fullness) / slope, 3), 0, HIGHEST_LEVEL))
            if abs(counts.mean() - self.edges) <= counts.std():
                break
        return level

    def refine(self, level: float) -> tuple[Estimate, Estimate]:
        """Return the level and the share of lost steps, each with its 95% interval.

        The interval holds the levels at which the observed count is in the central 95% of
        counts. They are read off a ladder of ensembles that climbs both ways from `level`.
        """
        replicates = affordable(self.edges, most=160, fewest=30)
        ladder = {level: self._grow(level, replicates, "middle")}
        spread = ladder[level].edge_counts.std()
        first_rung = max(spread, 0.7) / (self.n + max(self.edges - self.fewest_edges, 0)) * 1.5
        for direction in (-1, 1):
            here, rung = level, first_rung
            for step in range(_MOST_STEPS):
                surprise = direction * self._excess(ladder[here].edge_counts)
                beyond = float(np.clip(here + direction * rung, 0, HIGHEST_LEVEL))
                if surprise > _Z or beyond == here:
                    break
                here, ladder[beyond] = beyond, self._grow(beyond, replicates, direction, step)
                if direction * self._excess(ladder[here].edge_counts) < surprise + 0.5:
                    rung *= 2
        levels = sorted(ladder)
        means = np.sort([ladder[at].edge_counts.mean() for at in levels])
        excesses = np.sort([self._excess(ladder[at].edge_counts) for at in levels])
        low, high = np.interp([-_Z, _Z], excesses, levels).tolist()
        if self.edges <= self.fewest_edges:
            low = best = 0.0
        else:
            best = float(np.clip(np.interp(self.edges, means, levels), low, high))
        lost = np.sort([ladder[at].lost_shares.mean() for at in levels])
        shares = np.interp([best, low, high], levels, lost).tolist()
        return (
            Estimate(estimate=best, low=low, high=high),
            Estimate(estimate=shares[0], low=shares[1], high=shares[2]),
        )

    def _grow(self, level: float, replicates: int, *purpose: str | int) -> Ensemble:
        seed, model = derive_seed(self.seed, "match", *purpose), self.model_at(level)
        return run_ensemble(
            model, self.n, replicates=replicates, seed=seed, runner=self.runner, label="matching"
        )

    def _fullness(self, edges: float) -> float:
        """A scale on which the edge count is close to linear in the level, even when dense."""
        inside, free = max(edges - self.fewest_edges, 0), pair_count(self.n) - edges
        return float(np.log((self.n + inside) / (self.n + free)))

    def _excess(self, counts: IntArray) -> float:
        """By how many deviations simulated counts exceed the observed one.

        Square roots make small counts of inside edges nearly normal.
        """
        inside = np.maximum(np.append(self.edges, counts) - self.fewest_edges, 0)
        roots = np.sqrt(inside + 3 / 8)
        least_spread = 0.25 if inside[1:].mean() < 4 else 0.25 / roots[0]
        return float((roots[1:].mean() - roots[0]) / max(roots[1:].std(ddof=1), least_spread))
