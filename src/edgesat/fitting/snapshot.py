"""Fit and test each family on one network, under one estimate of the work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from edgesat.fitting.generic import Posterior, fit_at, fit_by_simulation, with_joint_test
from edgesat.fitting.goodness import judge
from edgesat.fitting.mechanisms import Mechanisms, Names, judge_mechanisms
from edgesat.fitting.model_fit import ModelFit
from edgesat.fitting.rival_fits import fit_random, fit_word_web
from edgesat.fitting.saturation_fit import fit_barabasi_albert, fit_saturation
from edgesat.fitting.search import HALVES, plan_effort, search
from edgesat.fitting.space import Space
from edgesat.fitting.target import Target
from edgesat.fitting.trial import Trial, witness_for_model
from edgesat.models.family import Family
from edgesat.models.random_graph import RANDOM
from edgesat.models.saturation import BARABASI_ALBERT, SATURATION
from edgesat.models.word_web import WORD_WEB
from edgesat.parallel import Runner, serial_blas

MOST_EDGES = 120_000
"""A larger network is fitted on its degrees alone."""

# These match the edge count directly, which is sharper than any search.
_SHARPER: dict[Family, Callable[[Target], ModelFit]] = {
    RANDOM: fit_random,
    BARABASI_ALBERT: fit_barabasi_albert,
    SATURATION: fit_saturation,
    WORD_WEB: fit_word_web,
}
# With fewer edges, a model's batches are too small to share out, so each model is a task.
_MODELS_AS_TASKS = 6000
_TICKS = 1000


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """Each family's fit, in the order given, and the answers if a family has mechanisms."""

    fits: dict[str, ModelFit]
    mechanisms: Mechanisms | None

    @property
    def best(self) -> str | None:
        """The simplest model that is not rejected."""
        return next((name for name, fit in self.fits.items() if not fit.rejected), None)

    @property
    def closest(self) -> str | None:
        """The model nearest the data, among those that reach the edge count if any does."""

        def gap(name: str) -> tuple[bool, float]:
            fit = self.fits[name]
            return (
                not fit.edges_in_reach,
                fit.ks if fit.distance is None else fit.distance,
            )

        return min(self.fits, key=gap, default=None)


def fit_snapshot(families: Sequence[Family], target: Target) -> Snapshot:
    """A model's own fit does not depend on the others named."""
    plain = [family for family in families if not family.mechanisms]
    work = _Work(target, sum(_cost(family, target) for family in families))
    if target.edges < _MODELS_AS_TASKS and len(plain) > 1:
        order = sorted(plain, key=lambda family: -_cost(family, target))
        task = partial(_fit_plain, replace(target, runner=Runner(workers=1)))
        costs = [_cost(family, target) for family in order]
        done = work.runner(sum(costs), 1).map(task, order, "models", costs)
        fits = {family.name: fit for family, fit in zip(order, done, strict=True)}
    else:
        fits = {family.name: _fit_plain(work.target_for(family), family) for family in plain}
    simpler = {
        family.uses: fit.deciding_p_value
        for family in plain
        if family.uses is not None and not (fit := fits[family.name]).rejected
    }
    mechanisms = None
    for family in families:
        if family.mechanisms:
            fits[family.name], mechanisms = _fit_mechanisms(
                work.target_for(family), family, simpler
            )
    target.runner.report("fitting models", _TICKS, _TICKS)
    described = {
        family.name: replace(
            fit := fits[family.name],
            phrase=family.phrase,
            meanings={name: family.meanings.get(name, "") for name in fit.parameters},
        )
        for family in families
    }
    return Snapshot(fits=described, mechanisms=mechanisms)


def _fit_plain(target: Target, family: Family) -> ModelFit:
    target, space = target.branch(family.name), Space(family, target.size)
    with serial_blas():
        if len(space.varies):
            return fit_by_simulation(space, target)
        if family in _SHARPER:
            fit = _SHARPER[family](target)
        else:
            settings = family.fixed_settings(target.size)
            model = family.build(**settings)
            networks = target.simulate([model], target.replicates)
            fit = judge(target, networks, parameters={}, settings=settings or model.parameters)
        if not target.has_structure:
            return fit
        model, own = family.build(**fit.settings), target.branch("joint")
        witness = witness_for_model(model, fit.nodes, own, matched=family in _SHARPER)
        return with_joint_test(fit, Trial([witness]))


def _fit_mechanisms(
    target: Target, family: Family, simpler: dict[Names, float]
) -> tuple[ModelFit, Mechanisms]:
    target, space = target.branch(family.name), Space(family, target.size)
    with serial_blas():
        posterior = Posterior(space, target, *search(space, target))
        found = judge_mechanisms(posterior, simpler)
        return replace(fit_at(posterior, found.mode), lost_share=found.lost_share), found


def _network_cost(family: Family, target: Target) -> int:
    """About the microseconds that growing and measuring one network takes."""
    per_edge = 0.35 if family.mechanisms else 0.02 if family in _SHARPER else 0.2
    return round(
        (50 if family.grow_many or family in _SHARPER else 250) / 5
        + per_edge * (target.n + target.edges)
    )


def _cost(family: Family, target: Target) -> int:
    space, networks = Space(family, target.size), 2 * target.replicates
    if not len(space.varies):
        return 2 * networks * _network_cost(family, target)
    effort = plan_effort(space, target)
    networks += (
        sum(effort.networks)
        + effort.unseen
        + target.affordable(4000, fewest=0.25) * bool(family.mechanisms)
    )
    return networks * _network_cost(family, target) + HALVES * sum(effort.lessons)


@dataclass
class _Work:
    """Turns the many small stages of a fit into one, with one estimate of the time left."""

    target: Target
    total: int
    planned: int = 0

    def target_for(self, family: Family) -> Target:
        runner = self.runner(_cost(family, self.target), _network_cost(family, self.target))
        return replace(self.target, runner=runner)

    def runner(self, cost: int, per_network: int) -> Runner:
        start, finished = self.planned, 0
        self.planned += cost

        def count(label: str, done: int, total: int) -> None:
            nonlocal finished
            spent = finished + done * (1 if label == "learning" else per_network)
            ticks = (_TICKS - 1) * (start + min(spent, cost)) // self.total
            self.target.runner.report("fitting models", ticks, _TICKS)
            finished = spent if done == total else finished

        return replace(self.target.runner, progress=count)
