"""Put a fitted model on trial: grow networks from it for as long as the answer is open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from edgesat.engine.model import Model
from edgesat.measure.statistics import rescale
from edgesat.network import FloatArray
from edgesat.snapshot.goodness import degree_distances
from edgesat.snapshot.joint_test import Metric, Rank
from edgesat.snapshot.search import Half, Lens
from edgesat.snapshot.simulation import Simulations
from edgesat.snapshot.space import Points, Space
from edgesat.snapshot.target import Target
from edgesat.support.estimate import LEVEL

_AT_BOUND = 1.9
"""Beyond this `z`, an unknown is in the outermost 3% of its prior."""

_CORRECTIONS = 2
_PILOT = 50
_FIRST_REPLICATES = 99


@dataclass(kw_only=True, eq=False)
class Witness:
    """One point estimate, and the networks grown from it so far.

    Its fit could move the statistics along `directions`; or along `wider` ones, if unknowns
    at an end of their prior could go on beyond it.
    """

    target: Target
    grow: Callable[[Target, int], Simulations]
    lens: Lens
    metric: Metric
    directions: FloatArray
    wider: FloatArray
    point: Points | None = None
    evidence: float = 0.0
    at_bound: bool = False
    grown: Simulations | None = None

    def networks(self, count: int) -> Simulations:
        """At least `count` networks."""
        if self.grown is None:
            self.grown = self.grow(self.target.branch(0), count)
        elif (have := len(self.grown.statistics)) < count:
            self.grown += self.grow(self.target.branch(have), count - have)
        return self.grown

    def refit(self, count: int, *, past_bounds: bool = False) -> tuple[FloatArray, FloatArray]:
        """The joint distance that is left, and the move that the fit makes: the data's first."""
        rows = self.lens(np.vstack([self.target.statistics, self.networks(count).statistics]))
        offsets = rows.astype(float) - rows.mean(axis=0)
        return self.metric.refit(offsets, self.wider if past_bounds else self.directions)

    @property
    def gap(self) -> float:
        """The mean difference from the data, on scales that are the same for every model."""
        typical = np.median(rescale(self.networks(1).statistics), axis=0)
        return float(np.abs(typical - rescale(self.target.statistics)).mean())

    def rank(self, count: int, *, past_bounds: bool = False) -> Rank:
        """Rank the data by the joint test or, without edges, by the test of degrees."""
        distances, moves = self.refit(count, past_bounds=past_bounds)
        if not self.target.has_structure:
            distances = degree_distances(self.target, self.networks(count).ensemble, moves)
        return Rank.of(distances)


def witness_for_mode(half: Half, index: int, lens: Lens, target: Target) -> Witness:
    """Correct a mode by the emulator's error there, which pilot batches measure."""
    surface, space, point = half.surface, half.surface.space, half.modes.points[[index]]
    pilots, size = [], target.affordable(_PILOT, fewest=0.6)
    for turn in range(_CORRECTIONS):
        pilot = lens(_grow_at(space, point, target.branch("pilot", turn), size).statistics)
        pilots.append(pilot - pilot.mean(axis=0))
        bias = pilot.mean(axis=0) - surface.emulator.predict(space.features(point))[0][0]
        corrected = replace(surface, bias=bias).climb(point, 3)
        point = corrected.points
    tangents = surface.emulator.differentiate(space.features(point), len(space.varies))[2][0]
    z = np.where(np.abs(point.z) > _AT_BOUND, 0, point.z)
    slopes, wider = (
        space.slopes(at)[0][point.on[0, space.varies]] for at in (point, Points(z, point.on))
    )
    tangents = tangents[point.on[0, space.varies]].astype(float)
    return Witness(
        target=target,
        grow=partial(_grow_at, space, point),
        lens=lens,
        metric=Metric.of(np.vstack(pilots).astype(float), target.resolution / lens.unit),
        directions=slopes[:, np.newaxis] * tangents,
        wider=wider[:, np.newaxis] * tangents,
        point=point,
        at_bound=bool((point.on & (z != point.z)).any()),
        evidence=float(corrected.evidence[0]),
    )


def witness_for_model(model: Model, nodes: int, target: Target, *, matched: bool) -> Witness:
    """For a model with no unknowns left. If it was `matched` to the edge count, allow for that."""
    grow = partial(_grow_model, model, nodes)
    lens = Lens(rescale(target.statistics), np.ones(len(target.statistics)))
    size = _CORRECTIONS * target.affordable(_PILOT, fewest=0.6)
    pilot = lens(grow(target.branch("pilot"), size).statistics).astype(float)
    metric = Metric.of(pilot, target.resolution)
    # A long move along what goes with the mean degree is the same as conditioning on it.
    directions = 3 * metric.scatter[: int(matched)] * metric.noise
    return Witness(
        target=target, grow=grow, lens=lens, metric=metric, directions=directions, wider=directions
    )


def _grow_at(space: Space, point: Points, target: Target, count: int) -> Simulations:
    return target.grow(space.family, space.settings(point[np.zeros(count, int)]))


def _grow_model(model: Model, nodes: int, target: Target, count: int) -> Simulations:
    return target.grow(model, count, nodes=nodes)


@dataclass(frozen=True)
class Outcome:
    """The data's rank by each witness."""

    ranks: tuple[Rank, ...]

    @property
    def pooled(self) -> Rank:
        return Rank(
            exceedances=sum(rank.exceedances for rank in self.ranks),
            replicates=sum(rank.replicates for rank in self.ranks),
            lead=min(rank.lead for rank in self.ranks),
        )

    @property
    def p_value(self) -> float:
        return self.pooled.p_value

    @property
    def error(self) -> float:
        """The standard error, with the part that comes from the fit."""
        p_values = [rank.p_value for rank in self.ranks]
        return float(np.hypot(self.pooled.error, np.ptp(p_values) / 2))


@dataclass(eq=False)
class Trial:
    """The witnesses for one model, or for one setting of a family's switches."""

    witnesses: list[Witness]

    def outcome(self, replicates: int, *, past_bounds: bool = False) -> Outcome:
        def rank(at: int) -> Rank:
            share = (replicates + at) // len(self.witnesses)
            return self.witnesses[at].rank(share, past_bounds=past_bounds)

        runner = self.witnesses[0].target.runner
        return Outcome(tuple(runner.side_by_side(rank, range(len(self.witnesses)))))

    def settle(self, level: float, *, past_bounds: bool = False) -> Outcome:
        """Double the networks until the data are clearly on one side of `level`, or enough."""
        target = self.witnesses[0].target
        most = max(target.affordable(target.replicates, fewest=0.2), round(2 / level))
        replicates = _FIRST_REPLICATES
        while True:
            outcome = self.outcome(replicates, past_bounds=past_bounds)
            if outcome.pooled.is_settled(level) or replicates >= most:
                return outcome
            replicates = min(2 * replicates + 1, most)

    def lead_over(self, rival: "Trial") -> float:
        """The log odds against a rival, in the half that finds them least.

        The rival is credited with all that it could gain past the ends of its priors.
        """
        leads = [
            own.evidence
            - other.evidence
            - (other.refit(1)[0][0] - other.refit(1, past_bounds=True)[0][0]) / 2
            for own, other in zip(self.witnesses, rival.witnesses, strict=True)
        ]
        return float(min(leads))

    def fails_past_bounds(self, level: float) -> bool:
        """Whether it would fail with wider priors too, which the test of degrees cannot try."""
        if not self.witnesses[0].target.has_structure:
            return not any(witness.at_bound for witness in self.witnesses)
        return self.settle(level, past_bounds=True).p_value <= level

    @cached_property
    def closest(self) -> Witness:
        return min(self.witnesses, key=lambda witness: witness.gap)

    @cached_property
    def final(self) -> Outcome:
        """The outcome that is reported, at full size where it passes."""
        target, outcome = self.witnesses[0].target, self.settle(LEVEL)
        if not target.has_structure:
            return Outcome((self.closest.rank(target.replicates),))
        if outcome.p_value <= LEVEL:
            return outcome
        return self.outcome(target.affordable(target.replicates, fewest=0.2))


def trial_of_mode(halves: list[Half], index: int, lens: Lens, target: Target) -> Trial:
    """Each half tries its own estimate, on networks of its own."""

    def witness(at: int) -> Witness:
        return witness_for_mode(halves[at], index, lens, target.branch("trial", index, at))

    return Trial(target.runner.side_by_side(witness, range(len(halves))))
