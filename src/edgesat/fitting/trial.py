"""Put one mode on trial: correct it by real simulations, and test it there."""

from dataclasses import dataclass, replace

import numpy as np

from edgesat.fitting.joint_test import Metric, Rank, rank_among
from edgesat.fitting.search import Half, Lens
from edgesat.fitting.space import Points
from edgesat.fitting.target import Target
from edgesat.models.family import row_of
from edgesat.network import FloatArray

_AT_BOUND = 1.9
"""Beyond this `z`, an unknown is in the outermost 3% of its prior."""

_CORRECTIONS = 2


class HalfTrial:
    """One half's estimate for one setting of the switches, and the networks grown from it."""

    def __init__(self, half: Half, index: int, lens: Lens, target: Target) -> None:
        self._lens, self._target, self._batches = lens, target, 0
        surface, self.space = half.surface, half.surface.space
        self.point = half.modes.points[[index]]
        pilots, size = [], target.affordable(50, fewest=0.6)
        for _ in range(_CORRECTIONS):
            pilot = lens(self._grow(size))
            pilots.append(pilot - pilot.mean(axis=0))
            predicted = surface.emulator.predict(self.space.features(self.point))[0][0]
            corrected = replace(surface, bias=pilot.mean(axis=0) - predicted)
            self.point = corrected.climb(self.point, 3).points
        self._metric = Metric.of(np.vstack(pilots).astype(float), target.resolution / lens.unit)
        features, count = self.space.features(self.point), len(self.space.varies)
        self._tangents = surface.emulator.differentiate(features, count)[2][0].astype(float)
        self.statistics = np.empty((0, len(lens.unit)))

    @property
    def settings(self) -> dict[str, float]:
        return row_of(self.space.settings(self.point), 0)

    def extend(self, replicates: int) -> None:
        if replicates > len(self.statistics):
            more = self._grow(replicates - len(self.statistics))
            self.statistics = np.vstack([self.statistics, more])

    def rank(self, *, past_bounds: bool) -> Rank:
        """With `past_bounds`, an unknown at an end of its prior may go on beyond it."""
        slopes = self.space.slopes(self.point)[0]
        if past_bounds:
            at_bound = (np.abs(self.point.z) > _AT_BOUND) & self.point.on
            centre = Points(np.zeros_like(self.point.z), self.point.on)
            slopes = np.where(at_bound[0, self.space.varies], self.space.slopes(centre)[0], slopes)
        simulated = self._lens(self.statistics).astype(float)
        directions = slopes[:, np.newaxis] * self._tangents
        return rank_among(np.zeros(simulated.shape[1]), simulated, self._metric, directions)

    def _grow(self, count: int) -> FloatArray:
        self._batches += 1
        settings = self.space.settings(self.point[np.zeros(count, int)])
        return self._target.branch(self._batches).grow(self.space.family, settings).statistics


@dataclass(frozen=True)
class Outcome:
    """The ranks of the data in both halves."""

    ranks: tuple[Rank, ...]

    @property
    def pooled(self) -> Rank:
        return Rank(
            exceedances=sum(rank.exceedances for rank in self.ranks),
            replicates=sum(rank.replicates for rank in self.ranks),
            excess=float(np.mean([rank.excess for rank in self.ranks])),
            lead=min(rank.lead for rank in self.ranks),
        )

    @property
    def p_value(self) -> float:
        return self.pooled.p_value

    @property
    def error(self) -> float:
        """The standard error, with the part that comes from the fit."""
        between = np.std([rank.p_value for rank in self.ranks], ddof=1) / len(self.ranks) ** 0.5
        return max(self.pooled.error, float(between))


class Trial:
    """One setting of the switches, tried by both halves."""

    def __init__(self, halves: list[Half], index: int, lens: Lens, target: Target) -> None:
        self._most = target.replicates
        self.halves = [
            HalfTrial(half, index, lens, target.branch("trial", index, at))
            for at, half in enumerate(halves)
        ]

    def outcome(self, replicates: int, *, past_bounds: bool = False) -> Outcome:
        for at, half in enumerate(self.halves):
            half.extend((replicates + at) // len(self.halves))
        return Outcome(tuple(half.rank(past_bounds=past_bounds) for half in self.halves))

    def settle(self, level: float, *, past_bounds: bool = False) -> Outcome:
        """Grow more networks for as long as the answer at `level` is open."""
        replicates = 99
        while True:
            outcome = self.outcome(replicates, past_bounds=past_bounds)
            if outcome.pooled.is_settled(level) or replicates >= max(self._most, 1 / level):
                return outcome
            replicates = min(2 * replicates + 1, max(self._most, round(2 / level)))

    def closest(self) -> HalfTrial:
        return min(self.halves, key=lambda half: half.rank(past_bounds=False).excess)
