"""Fit and test each family on one network."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from edgesat.answers import Answers
from edgesat.engine.model import Model
from edgesat.models.family import Family
from edgesat.models.random_graph import RANDOM
from edgesat.models.saturation import BARABASI_ALBERT, SATURATION
from edgesat.models.word_web import WORD_WEB
from edgesat.snapshot.generic import fit_family
from edgesat.snapshot.goodness import judge_model
from edgesat.snapshot.mechanisms import fit_composed
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.rival_fits import fit_random, fit_word_web
from edgesat.snapshot.saturation_fit import fit_barabasi_albert, fit_saturation
from edgesat.snapshot.simulation import Simulations
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trial import Trial
from edgesat.snapshot.work import Work
from edgesat.support.parallel import serial_blas

MOST_EDGES = 120_000
"""A larger network is fitted on its degrees alone."""

# These match the edge count directly, which is sharper than any search.
_SHARPER: dict[Family, Callable[[Target], ModelFit]] = {
    RANDOM: fit_random,
    BARABASI_ALBERT: fit_barabasi_albert,
    SATURATION: fit_saturation,
    WORD_WEB: fit_word_web,
}


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """Each family's fit, in the order given, and the answers if a family has mechanisms."""

    fits: dict[str, ModelFit]
    answers: Answers | None
    families: Sequence[Family] = ()

    @property
    def best(self) -> str | None:
        """The simplest model that is not rejected."""
        return next((name for name, fit in self.fits.items() if not fit.rejected), None)

    @property
    def closest(self) -> str | None:
        """The model nearest the data, among those that reach the edge count if any does."""

        def gap(name: str) -> tuple[bool, float]:
            fit = self.fits[name]
            return not fit.edges_in_reach, fit.ks if fit.distance is None else fit.distance

        return min(self.fits, key=gap, default=None)

    @property
    def shown(self) -> str | None:
        """The simplest model that fits and agrees with the answers, or else the closest."""
        agreeing = (each.name for each in self.families if self._agrees(each))
        return next((name for name in agreeing if not self.fits[name].rejected), self.closest)

    def _agrees(self, family: Family) -> bool:
        if self.answers is None or family.uses is None:
            return True
        said = {name: each.needed for name, each in self.answers.mechanisms.items()}
        needed = [*self.answers.either, *((name,) for name in said if said[name] == "yes")]
        has_all = all(family.uses & set(group) for group in needed)
        return has_all and not any(said[name] == "no" for name in family.uses)


def fit_snapshot(
    families: Sequence[Family], target: Target, without: Collection[str] = ()
) -> Snapshot:
    """A model's own fit does not depend on the others named.

    The composed model has the mechanisms in `without` switched off.
    """
    with serial_blas():
        work = Work(families, target)
        found = target.runner.side_by_side(partial(_fit, work, without), families)
        work.close()
    fits = {}
    for family, (fit, _) in zip(families, found, strict=True):
        meanings = {name: family.meanings.get(name, "") for name in fit.parameters}
        fits[family.name] = replace(fit, phrase=family.phrase, meanings=meanings)
    answers = next((answers for _, answers in found if answers), None)
    return Snapshot(fits=fits, answers=answers, families=families)


def _fit(work: Work, without: Collection[str], family: Family) -> tuple[ModelFit, Answers | None]:
    target, answers = work.target_for(family).branch(family.name), None
    if family.mechanisms:
        fit, answers = fit_composed(target, without)
    elif (space := Space(family, target.size)).varies.any():
        fit = fit_family(space, target)
    else:
        fit = _fit_directly(family, target)
    work.finish(family)
    return fit, answers


def _fit_directly(family: Family, target: Target) -> ModelFit:
    if family in _SHARPER:
        fit = _SHARPER[family](target)
    else:
        settings = family.fixed_settings(target.size)
        model = family.build(**settings)
        fit = judge_model(target, model, parameters={}, settings=settings or model.parameters)
    if not target.has_structure:
        return fit
    grow = partial(_grow, family.build(**fit.settings), fit.nodes)
    return Trial(target.branch("joint"), grow, matched=family in _SHARPER).added_to(fit)


def _grow(model: Model, nodes: int, target: Target, count: int) -> Simulations:
    return target.grow(model, count, nodes=nodes)
