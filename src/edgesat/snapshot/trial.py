"""Test a fitted model: grow networks from it for as long as the answer is open."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edgesat.measure.statistics import STATISTICS, rescale
from edgesat.network import FloatArray
from edgesat.snapshot.joint_test import Metric, Rank
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.predictions import predict
from edgesat.snapshot.simulation import Simulations
from edgesat.snapshot.target import FEWEST_REPLICATES, Target
from edgesat.support.estimate import LEVEL

Grow = Callable[[Target, int], Simulations]

_PILOT, _ENOUGH = 100, 399
_MOST_MOVES, _REAL_MOVE = 4, 0.5
"""The test of degrees allows for the fit's largest moves: those of half the noise or more."""

_FREELY = 3
"""A move this many times the usual costs so little that it is the same as conditioning."""


class Trial:
    """The data among the networks that `grow` makes from a fit.

    The fit moved the model's statistics towards the data, and every network may do the same:
    as far as those `expected` at the posterior's draws vary, or if it was `matched` to the edge
    count, along what goes with that. `moves` has what each did, the data first.
    """

    def __init__(
        self,
        target: Target,
        grow: Grow,
        expected: FloatArray | None = None,
        matched: bool = False,
        calibration: float = 1,
    ) -> None:
        self._target, self._calibration = target, calibration
        pilot = grow(target.branch("pilot"), target.affordable(_PILOT, fewest=0.4)).statistics
        self._metric = Metric.of(rescale(pilot), target.resolution)
        self._moves = 0
        if expected is None:
            self._directions = _FREELY * self._metric.scatter[: int(matched)] * self._metric.noise
        else:
            scaled = (expected - expected.mean(axis=0)) / self._metric.noise / len(expected) ** 0.5
            _, spreads, axes = np.linalg.svd(scaled, full_matrices=False)
            self._directions = _FREELY * spreads[:, np.newaxis] * axes * self._metric.noise
            self._moves = min(int(np.sum(spreads > _REAL_MOVE)), _MOST_MOVES)
        self.networks = grow(
            target.branch(0), target.replicates if target.is_exact else FEWEST_REPLICATES
        )
        self._rank_the_data()
        while (have := self.rank.replicates) < (wanted := self._wanted()):
            self.networks += grow(target.branch(have), wanted - have)
            self._rank_the_data()

    def _rank_the_data(self) -> None:
        rows = rescale(np.vstack([self._target.statistics, self.networks.statistics]))
        distances, moves = self._metric.refit(rows - rows.mean(axis=0), self._directions)
        self.rank = replace(Rank.of(distances), power=self._calibration)
        self.moves = moves[:, : self._moves]

    def _wanted(self) -> int:
        """A clear rejection needs no more networks, and a close call gets the most."""
        target, most = self._target, self._target.replicates
        if not (target.has_structure and self.rank.is_settled(LEVEL)):
            return min(2 * self.rank.replicates + 1, most) if target.has_structure else most
        return min(target.affordable(_ENOUGH, fewest=0.2), most) if self.rank.p_value > LEVEL else 0

    def added_to(self, fit: ModelFit) -> ModelFit:
        """Add the test of degrees and structure together, and each statistic's range."""
        observed, grown = self._target.statistics, self.networks.statistics
        ranges = zip(STATISTICS, predict(observed, grown), strict=True)
        return replace(
            with_rank(fit, self.rank),
            distance=float(np.abs(np.median(rescale(grown), axis=0) - rescale(observed)).mean()),
            statistics={each.name: one for each, one in ranges if one},
        )


def with_rank(fit: ModelFit, rank: Rank) -> ModelFit:
    """Let this test of degrees and structure together decide."""
    p_value = rank.p_value if fit.edges_in_reach else 1 / (1 + rank.replicates)
    return replace(
        fit,
        p_value_joint=p_value,
        p_value_joint_error=rank.error,
        replicates_joint=rank.replicates,
        rejected=p_value <= LEVEL,
    )
