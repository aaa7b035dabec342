"""Fit any family by simulation, on all the statistics that the data have."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from edgesat.models.family import row_of
from edgesat.network import FloatArray
from edgesat.snapshot.goodness import judge
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.posterior import DRAWS, Posterior, fit_by_simulation
from edgesat.snapshot.simulation import Simulations
from edgesat.snapshot.space import Points, Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trial import Trial
from edgesat.support.estimate import LEVEL, Estimate, central_range, estimate_among

_ROUNDS, _FURTHER_ROUNDS = 4, 2
_NETWORKS_PER_UNKNOWN, _FEWEST_NETWORKS = 45, 160


def fit_family(space: Space, target: Target) -> ModelFit:
    """Fit the degrees, which is cheap, and go on from there to all statistics.

    If that fails, the first fit says what the model can make of the degrees alone.
    """
    unknowns = int(space.varies.sum())
    networks = target.affordable(
        max(_NETWORKS_PER_UNKNOWN * unknowns, _FEWEST_NETWORKS), fewest=0.4
    )
    fit = partial(fit_by_simulation, _prior(space), networks=networks)
    degrees = replace(target.branch("degrees"), measured=None)
    rough = fit(degrees, rounds=_ROUNDS + unknowns // 6)
    if not target.has_structure:
        return _report(rough, degrees)
    joint = fit(target.branch("joint"), rounds=_FURTHER_ROUNDS + unknowns // 6, start=rough)
    trial = _try_best(joint, target.branch("trial"))
    if trial.rank.p_value > LEVEL:
        return trial.added_to(_report(joint, target, trial))
    return trial.added_to(replace(_report(rough, degrees), settings=best_settings(joint)))


def _try_best(posterior: Posterior, target: Target) -> Trial:
    """Test the model at the most typical of its draws."""
    return Trial(
        target, partial(grow_at, posterior.space, posterior.points[:1]), posterior.expected
    )


def grow_at(space: Space, points: Points, target: Target, count: int) -> Simulations:
    """Grow so many networks, from each of the points in turn, starting anywhere."""
    rows = (target.seed % len(points) + np.arange(count)) % len(points)
    return target.grow(space.family, space.settings(points[rows]))


def best_settings(posterior: Posterior) -> dict[str, int | float]:
    return row_of(posterior.space.settings(posterior.points[:1]), 0)


def _prior(space: Space) -> Posterior:
    return Posterior.of_prior(space, np.random.default_rng(0))


def _report(posterior: Posterior, target: Target, trial: Trial | None = None) -> ModelFit:
    space, trial = posterior.space, trial or _try_best(posterior, target.branch("trial"))
    settings, drawn = best_settings(posterior), posterior.settings
    prior = _prior(space).settings
    names = [name for name, values in prior.items() if np.ptp(values) > 0]
    lost_share = None
    if "inside" in (space.family.uses or ()):
        some = posterior.sample(target.affordable(DRAWS // 5, fewest=0.3), np.random.default_rng(0))
        lost = replace(target.branch("lost"), measured=None).grow(space.family, some)
        lost_share = estimate_among(
            trial.networks.effects["lost_share"].mean(), lost.effects["lost_share"]
        )
    return judge(
        target,
        trial.networks.ensemble,
        parameters={
            name: against_prior(settings[name], drawn[name], prior[name]) for name in names
        },
        settings=settings,
        priors={name: central_range(prior[name]) for name in names},
        lost_share=lost_share,
        fitted=trial.moves,
    )


def against_prior(value: float, draws: FloatArray, prior: FloatArray) -> Estimate:
    """Determined, if the interval holds under half of the prior and was not cut by its top."""
    found = estimate_among(value, draws)
    if not np.any(prior % 1):
        found = replace(found, low=math.floor(found.low), high=math.ceil(found.high))
    # A prior may have much of its weight on its ends, which count only if both are held.
    spans = found.low <= prior.min() and found.high >= prior.max()
    held = 1 if spans else np.mean((prior > found.low) & (prior < found.high))
    is_cut = np.mean(draws > np.quantile(prior, 0.98)) > 0.5
    return replace(found, determined=bool(held < 0.5 and not is_cut))
