"""The models that a fit compares, simplest first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from edgesat.errors import ParameterError
from edgesat.fitting.extended_fit import fit_attachment, fit_extended, wave_plan
from edgesat.fitting.model_fit import ModelFit
from edgesat.fitting.rival_fits import fit_random, fit_word_web
from edgesat.fitting.saturation_fit import fit_barabasi_albert, fit_saturation, thinned_start
from edgesat.fitting.target import Target, affordable
from edgesat.models.catalogue import MODELS, Model


@dataclass(frozen=True, kw_only=True)
class Family:
    """How to fit one kind of model, and how to speak of it.

    `search` guesses, from the edge count, how many networks are grown besides the test's.
    `cost` is the time that one network takes, against one of the paper's model.
    """

    fit: Callable[[Target], ModelFit]
    phrase: str
    inside_edges: bool
    search: Callable[[int], int] = lambda edges: 0
    cost: float = 1.0


def _matching(edges: int) -> int:
    return 7 * affordable(edges, most=160, fewest=30)


def _waves(edges: int) -> int:
    waves, size = wave_plan(edges)
    return (waves + 2) * size


FAMILIES = {
    "random": Family(fit=fit_random, phrase="a uniform random graph", inside_edges=False, cost=0.5),
    "barabasi_albert": Family(
        fit=fit_barabasi_albert,
        phrase="plain preferential attachment (Barabási–Albert)",
        inside_edges=False,
        cost=0.5,
    ),
    "saturation": Family(
        fit=fit_saturation,
        phrase="preferential attachment with edge saturation",
        inside_edges=True,
        search=_matching,
    ),
    "word_web": Family(
        fit=fit_word_web,
        phrase="the word web (accelerating inside edges)",
        inside_edges=True,
        search=_matching,
        cost=1.5,
    ),
    "attachment": Family(
        fit=fit_attachment,
        phrase="attachment by varied newcomers, without inside edges",
        inside_edges=False,
        search=_waves,
        cost=3,
    ),
    "extended": Family(
        fit=fit_extended,
        phrase="attachment by varied newcomers, with inside edges",
        inside_edges=True,
        search=_waves,
        cost=5,
    ),
}


def choose_families(names: Iterable[str] | str | None) -> list[str]:
    """Return the models named, in any case and order, simplest first. None names them all."""
    if names is None:
        return list(FAMILIES)
    listed = names.split(",") if isinstance(names, str) else map(str, names)
    wanted = {name.strip().lower().replace("-", "_") for name in listed} - {""}
    unknown = sorted(wanted - set(FAMILIES))
    if unknown or not wanted:
        fault = f"unknown model {unknown[0]!r}" if unknown else "no model was named"
        raise ParameterError(f"{fault}: choose from {', '.join(FAMILIES)}")
    return [name for name in FAMILIES if name in wanted]


def fitted_model(name: str, fit: ModelFit) -> Model:
    """Build the model that grew a fit's networks."""
    settings: dict[str, Any] = dict(fit.settings)
    if "start_edges" in settings:
        settings["start"] = thinned_start(settings["m"], settings.pop("start_edges"))
    return MODELS[name](**settings)
