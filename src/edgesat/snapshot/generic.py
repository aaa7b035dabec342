"""Fit any family by simulation, on all the statistics that the data have."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from edgesat.measure.statistics import STATISTICS
from edgesat.models.family import Columns, row_of
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.goodness import judge
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.modes import shares
from edgesat.snapshot.predictions import predict
from edgesat.snapshot.search import Half, Lens, search
from edgesat.snapshot.space import Points, Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trial import Trial, trial_of_mode
from edgesat.support.estimate import LEVEL, Estimate, central_range, estimate_among

_DRAWS, _FEWEST_DRAWS = 600, 100
_METROPOLIS_STEPS = 40


@dataclass(frozen=True, eq=False)
class Posterior:
    """What a search found, with the trials of its modes so far."""

    space: Space
    target: Target
    lens: Lens
    halves: list[Half]
    trials: dict[int, Trial] = field(default_factory=dict)

    @cached_property
    def evidence(self) -> FloatArray:
        """Each mode's, as the halves' mean."""
        return np.asarray(np.mean([half.modes.evidence for half in self.halves], axis=0))

    @cached_property
    def misfit(self) -> FloatArray:
        return np.asarray(np.mean([half.modes.misfit for half in self.halves], axis=0))

    def trial(self, mode: int) -> Trial:
        if mode not in self.trials:
            self.trials[mode] = trial_of_mode(self.halves, mode, self.lens, self.target)
        return self.trials[mode]

    def point(self, mode: int) -> Points:
        point = self.trial(mode).closest.point
        assert point is not None
        return point

    def settings(self, mode: int) -> dict[str, int | float]:
        return row_of(self.space.settings(self.point(mode)), 0)

    def draw(
        self, count: int, purpose: str, chances: FloatArray | None = None
    ) -> tuple[Points, IntArray]:
        """Draw points, and return each one's mode. Modes have these `chances`, or their own."""
        rng = np.random.default_rng(self.target.branch(purpose).seed)
        totals = np.cumsum(shares(self.evidence) if chances is None else chances)
        modes = np.searchsorted(totals, totals[-1] * (np.arange(count) + rng.random()) / count)
        own = [modes[at :: len(self.halves)] for at in range(len(self.halves))]
        streams = rng.spawn(len(own))

        def sample(at: int) -> Points:
            half = self.halves[at]
            return half.surface.sample(half.modes[own[at]], _METROPOLIS_STEPS, streams[at])

        points = self.target.runner.side_by_side(sample, range(len(own)))
        return Points.join(points), np.concatenate(own)


def fit_by_simulation(space: Space, target: Target) -> ModelFit:
    """Fit all statistics. If that fails, say also what the model can make of the degrees alone."""
    joint = Posterior(space, target, *search(space, target))
    if not target.has_structure or joint.trial(0).final.p_value > LEVEL:
        return fit_at(joint, 0)
    degrees = replace(target.branch("degrees"), measured=None)
    fit = with_joint_test(fit_by_simulation(space, degrees), joint.trial(0))
    return replace(fit, settings=joint.settings(0))


def fit_at(posterior: Posterior, mode: int) -> ModelFit:
    """Report a family by one of its modes, with intervals from the whole posterior."""
    space, target, trial = posterior.space, posterior.target, posterior.trial(mode)
    passes, witness = trial.final.p_value > LEVEL, trial.closest
    settings = posterior.settings(mode)
    draws = posterior.draw(2 * _DRAWS, "intervals")[0]
    prior = space.draw(4000, np.random.default_rng(0))
    at_point, drawn, from_prior = (
        _values(space, at) for at in (posterior.point(mode), draws, prior)
    )
    names = [
        name for name, value in at_point.items() if len(value) and np.ptp(from_prior[name]) > 0
    ]
    parameters = {name: _against(settings[name], drawn[name], from_prior[name]) for name in names}
    priors = {name: central_range(from_prior[name]) for name in names}
    if space.family.mechanisms and not passes:  # Only a description, which has no intervals.
        parameters = {
            name: Estimate(estimate=at, low=at, high=at, determined=False)
            for name, at in settings.items()
            if name in parameters
        }
    grown = witness.networks(target.replicates)
    lost_share = None
    if "inside" in (space.family.uses or ()):
        some = space.settings(draws[:: 2 * _DRAWS // target.affordable(150, fewest=0.3)])
        lost = target.branch("lost").grow(space.family, some).effects["lost_share"]
        lost_share = estimate_among(grown.effects["lost_share"].mean(), lost)
    fit = judge(
        target,
        grown.ensemble,
        parameters=parameters,
        settings=space.family.build(**settings).parameters if space.family.mechanisms else settings,
        priors=priors,
        lost_share=lost_share,
        # Conditioning on a fit that failed on structure would excuse what it did to the degrees.
        fitted=witness.refit(target.replicates)[1] if passes or not target.has_structure else None,
    )
    return with_joint_test(fit, trial)


def with_joint_test(fit: ModelFit, trial: Trial) -> ModelFit:
    """Add what the trial says of degrees and structure together, where the data have edges."""
    target, outcome = trial.witnesses[0].target, trial.final
    if not target.has_structure:
        return fit
    replicates = outcome.pooled.replicates
    p_value = outcome.p_value if fit.edges_in_reach else 1 / (1 + replicates)
    ranges = predict(target.statistics, trial.closest.networks(1).statistics)
    return replace(
        fit,
        p_value_joint=p_value,
        p_value_joint_error=outcome.error,
        replicates_joint=replicates,
        rejected=p_value <= LEVEL,
        distance=trial.closest.gap,
        statistics={each.name: one for each, one in zip(STATISTICS, ranges, strict=True) if one},
    )


def _values(space: Space, points: Points) -> Columns:
    """The settings at these points. One of a mechanism counts only where that is on."""
    settings = space.settings(points)
    if not space.family.mechanisms:
        return settings
    on = dict(zip(space.names, points.on.T, strict=True))
    return {name: values[on[name]] for name, values in settings.items() if name in on}


def _against(value: float, draws: FloatArray, prior: FloatArray) -> Estimate:
    """Determined, if the interval holds under half of the prior and was not cut by its top."""
    if len(draws) < _FEWEST_DRAWS:
        return replace(estimate_among(value, prior), determined=False)
    found = estimate_among(value, draws)
    if not np.any(prior % 1):
        found = replace(found, low=math.floor(found.low), high=math.ceil(found.high))
    held = np.mean((prior > found.low) & (prior < found.high))
    is_cut = np.mean(draws > np.quantile(prior, 0.98)) > 0.5
    return replace(found, determined=bool(held < 0.5 and not is_cut))
