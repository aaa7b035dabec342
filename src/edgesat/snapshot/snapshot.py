"""Fit and test each family on one network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from edgesat.models.family import Family
from edgesat.models.random_graph import RANDOM
from edgesat.models.saturation import BARABASI_ALBERT, SATURATION
from edgesat.models.word_web import WORD_WEB
from edgesat.snapshot.generic import Posterior, fit_at, fit_by_simulation, with_joint_test
from edgesat.snapshot.goodness import judge
from edgesat.snapshot.inquiry import Record, inquire
from edgesat.snapshot.mechanisms import Mechanisms, judge_mechanisms
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.rival_fits import fit_random, fit_word_web
from edgesat.snapshot.saturation_fit import fit_barabasi_albert, fit_saturation
from edgesat.snapshot.search import search
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trial import Trial, witness_for_model
from edgesat.snapshot.work import Work
from edgesat.support.parallel import serial_blas, sharing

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
    with sharing(target.runner) as runner, serial_blas():
        work = Work(families, replace(target, runner=runner), _SHARPER)
        begun = dict(
            zip(families, runner.side_by_side(partial(_begin, work), families), strict=True)
        )
        simpler = {
            family.uses: fit.deciding_p_value
            for family, fit in begun.items()
            if isinstance(fit, ModelFit) and family.uses is not None and not fit.rejected
        }
        fits, mechanisms = {}, None
        for family, fit in begun.items():
            if isinstance(fit, Record):
                mechanisms = judge_mechanisms(fit, simpler)
                at_best = fit_at(fit.inquiry.posterior, mechanisms.mode)
                fit = replace(at_best, lost_share=mechanisms.lost_share)
            meanings = {name: family.meanings.get(name, "") for name in fit.parameters}
            fits[family.name] = replace(fit, phrase=family.phrase, meanings=meanings)
        work.close()
    return Snapshot(fits=fits, mechanisms=mechanisms)


def _begin(work: Work, family: Family) -> ModelFit | Record:
    """All of a family's fit that needs no other's."""
    target = work.target_for(family).branch(family.name)
    space = Space(family, target.size)
    if family.mechanisms:
        return inquire(Posterior(space, target, *search(space, target)))
    fit = fit_by_simulation(space, target) if len(space.varies) else _fit_directly(family, target)
    work.finish(family)
    return fit


def _fit_directly(family: Family, target: Target) -> ModelFit:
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
