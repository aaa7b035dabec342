"""The composed model's fit: the trained posterior answers, and simulation refines and checks.

The answers depend on the graph alone. Only whether they pass the check can depend on the seed.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from edgesat.answers import SURE, Answers, Evidence, Odds, decide, odds_between, probability
from edgesat.measure.statistics import rescale
from edgesat.models.composed.model import COMPOSED, MECHANISMS
from edgesat.models.family import Columns
from edgesat.snapshot.generic import against_prior, best_settings, grow_at
from edgesat.snapshot.goodness import judge
from edgesat.snapshot.joint_test import Metric, Rank
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.posterior import DRAWS, Posterior, fit_by_simulation
from edgesat.snapshot.space import Mask, Points, Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import NAMES, SETS, Reading
from edgesat.snapshot.trial import Trial, with_rank
from edgesat.support.estimate import Estimate, central_range

FEWEST_FOR_ANSWERS = 30
"""With fewer linked nodes, the check has too little power to vouch for an answer."""

_ROUNDS, _NETWORKS, _KEPT, _SURROGATES = 2, 320, 30, 199
CALIBRATION = 1.6
"""Data that were fitted lie nearer than fresh networks from the fit do, so that their rank is too
lenient. This power of it is uniform over the prior's own networks (Hjort et al. 2006).
"""

_FEWEST_DRAWS = 30
_BOUND = 2
"""A modest share of partners chosen in one way can leave no trace, and then only the prior speaks
against it. So a `no` needs an interval that ends below so many small sizes. Mechanisms of growth
are exempt: the data can rule them out by showing a static network.
"""

_NOTHING_FITS = "No mix of the mechanisms was found to fit, so none can be named."
_TOO_FEW_NODES = "There are too few nodes to tell."
_LEFT_OUT = "Left out by request: {}, whose probability is otherwise {}."


@dataclass(frozen=True, kw_only=True)
class WeighedAnswers(Answers):
    """Answers from calibrated chances, which also give odds."""

    odds: Odds


@dataclass(frozen=True, kw_only=True)
class Consultation:
    """What the weights say before any simulation. `posterior` agrees with all the `answers`."""

    evidence: Evidence
    answers: WeighedAnswers
    left_out: dict[str, str]
    lost_share: Estimate | None
    posterior: Posterior


def weigh(reading: Reading, *, remedy: str = "") -> Evidence:
    """What the trained posterior says of each mechanism, before any check."""
    chances = dict(zip(NAMES, (reading.chances @ SETS).tolist(), strict=True))
    sizeable, unbounded, effects = {}, [], {}
    for each in MECHANISMS:
        name, small = each.name, each.effect.small
        below, upto = np.interp([-small, small], *reading.effect_law(name))
        sizeable[name] = float(1 - upto + below)
        # The size of a mechanism that is needed is its size given that it is at work.
        given = reading.among(_any_of([name])) if chances[name] >= SURE else reading
        effects[name] = given.effect(name)
        is_a_way_to_meet = each.effect.is_share and "static" not in each.unknowns[name].unless
        if is_a_way_to_meet and effects[name].high > _BOUND * small:
            unbounded.append(name)
    return Evidence(
        mechanisms=MECHANISMS,
        sets=SETS,
        weights=reading.chances,
        sizeable=sizeable,
        effects=effects,
        unbounded=unbounded,
        probability=chances,
        remedy=remedy,
    )


def consult(target: Target, without: Collection[str] = ()) -> Consultation:
    """Answer for each mechanism, given that those in `without` are not at work."""
    free = Reading.of(target.inputs)
    left_out = {
        each.name: _LEFT_OUT.format(each.phrase, probability(chance))
        for each, chance in zip(MECHANISMS, free.chances @ SETS, strict=True)
        if each.name in without
    }
    reading = free.among(~_any_of(left_out))
    remedy = "Time stamps or more nodes" if target.has_structure else "The edges"
    evidence = weigh(reading, remedy=f"{remedy} could decide it.")
    too_few = dict.fromkeys(NAMES if target.n < FEWEST_FOR_ANSWERS else (), _TOO_FEW_NODES)
    answers = decide(evidence, too_few | left_out)
    agreeing = reading.among(_consistent_with(answers))
    return Consultation(
        evidence=evidence,
        answers=WeighedAnswers(**vars(answers), odds=odds_between(evidence)),
        left_out=left_out,
        lost_share=None if too_few else reading.effect("lost_share"),
        posterior=agreeing.posterior(Space(COMPOSED, target.size), DRAWS),
    )


def fit_composed(target: Target, without: Collection[str] = ()) -> tuple[ModelFit, Answers]:
    """The fitted model agrees with every answer. If it is rejected, effects only describe it."""
    found = consult(target, without)
    refined = _refined(found.posterior, target)
    fit = _describe(found.posterior, refined, target.branch("surrogates"))
    if target.has_structure:
        fit = with_rank(fit, check(found.posterior, target))
    if not fit.rejected:
        return replace(fit, lost_share=found.lost_share), found.answers
    made = grow_at(refined.space, refined.points, replace(target, measured=None), _KEPT).effects
    effects = {name: _described(made[name].mean()) for name in NAMES}
    doubts = dict.fromkeys(NAMES, _NOTHING_FITS) | found.left_out
    withdrawn = decide(replace(found.evidence, effects=effects), doubts)
    parameters = {name: _described(each.estimate) for name, each in fit.parameters.items()}
    return replace(fit, parameters=parameters), replace(found.answers, **vars(withdrawn))


def check(trained: Posterior, target: Target) -> Rank:
    """Rank the data among networks from the posterior on which the answers rest."""
    grow = partial(grow_at, trained.space, trained.points)
    return Trial(target.branch("check"), grow, calibration=CALIBRATION).rank


def _describe(trained: Posterior, refined: Posterior, target: Target) -> ModelFit:
    """What the surrogates are like, and where they miss the data."""
    space, draws = refined.space, refined.settings
    if target.has_structure and not target.is_exact:
        target = replace(
            target, replicates=target.affordable(_SURROGATES, fewest=0.3), is_exact=True
        )
    trial = Trial(target, partial(grow_at, space, refined.points), refined.expected)
    fit = judge(
        target,
        trial.networks.ensemble,
        parameters=_parameters(trained, refined.points[:1]),
        settings=COMPOSED.build(**best_settings(refined)).parameters,
        priors={name: central_range(values) for name, values in _prior_values(space).items()},
        fitted=trial.moves,
    )
    fit = replace(fit, draws={name: tuple(each.tolist()) for name, each in draws.items()})
    return trial.added_to(fit) if target.has_structure else fit


def _any_of(names: Collection[str]) -> Mask:
    return np.asarray(SETS[:, [NAMES.index(name) for name in names]].any(axis=1))


def _consistent_with(answers: Answers) -> Mask:
    """The sets that have all that is named as needed or as an explanation, and no `no`."""
    said = {name: each.needed for name, each in answers.mechanisms.items()}
    named = [(name,) for names in answers.explanations for name in names]
    named += [(name,) for name in NAMES if said[name] == "yes"]
    allowed = ~_any_of([name for name in NAMES if said[name] == "no"])
    for group in (*named, *answers.either):
        allowed &= _any_of(group)
    return allowed


def _refined(trained: Posterior, target: Target) -> Posterior:
    """Close in by simulation, and keep the draws whose own networks come nearest."""
    count = target.affordable(_NETWORKS, fewest=0.25)
    found = fit_by_simulation(trained, target.branch("refine"), rounds=_ROUNDS, networks=count)
    settings = found.space.settings(found.points[:count])
    grown = rescale(target.branch("keep").grow(COMPOSED, settings).statistics)
    offsets = grown - rescale(target.statistics)
    squares = Metric.of(grown, target.resolution).refit(offsets, offsets[:0])[0]
    nearest = np.argsort(squares)[: min(_KEPT, count // 8)]
    # One network can be near by luck, so the most typical of them leads.
    return replace(found, points=found.points[np.sort(nearest)])


def _parameters(posterior: Posterior, best: Points) -> dict[str, Estimate]:
    """Those that are on at the best point, among the draws in which they are on."""
    space, prior = posterior.space, _prior_values(posterior.space)
    drawn = _values(space, posterior.points)
    return {
        name: against_prior(value.item(), drawn[name], prior[name])
        if len(drawn[name]) >= _FEWEST_DRAWS
        else replace(against_prior(value.item(), prior[name], prior[name]), determined=False)
        for name, value in _values(space, best).items()
        if len(value) and name in prior
    }


def _prior_values(space: Space) -> Columns:
    values = _values(space, space.draw(4000, np.random.default_rng(0)))
    return {name: each for name, each in values.items() if np.ptp(each) > 0}


def _values(space: Space, points: Points) -> Columns:
    """Each setting, at those points where it is on."""
    on = dict(zip(space.names, points.on.T, strict=True))
    return {name: each[on[name]] for name, each in space.settings(points).items() if name in on}


def _described(size: float) -> Estimate:
    return Estimate(estimate=float(size), low=float(size), high=float(size), determined=False)
