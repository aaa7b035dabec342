"""Every growth model, and the choice of one from a caller's arguments."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from edgesat.engine.model import FromStart, Model
from edgesat.errors import ParameterError
from edgesat.io.convert import as_network
from edgesat.models.composed.model import COMPOSED
from edgesat.models.custom import CustomModel
from edgesat.models.extended import ATTACHMENT, EXTENDED
from edgesat.models.family import Family, always
from edgesat.models.random_graph import RANDOM
from edgesat.models.saturation import BARABASI_ALBERT, SATURATION, Saturation
from edgesat.models.word_web import WORD_WEB
from edgesat.network import Network
from edgesat.support.checks import newcomer_probability
from edgesat.support.text import listed

FAMILIES = {
    family.name: family
    for family in (RANDOM, BARABASI_ALBERT, SATURATION, WORD_WEB, ATTACHMENT, EXTENDED, COMPOSED)
}
"""The built-in models, simplest first."""

ModelsLike = Iterable[str | Model] | str | Model | None


def choose_families(models: ModelsLike) -> list[Family]:
    """Return the models named, in any case, or given. None names all that are built in.

    Those given come after the named, except for one with mechanisms, which is always last.
    """
    if models is None:
        return list(FAMILIES.values())
    chosen = _as_list(models)
    if any(map(callable, chosen)):
        raise ParameterError("models are names or Model values: wrap a function in custom_model")
    own = [_family_of(each) for each in chosen if isinstance(each, Model)]
    names = (str(each) for each in chosen if not isinstance(each, Model))
    wanted = {name.strip().lower().replace("-", "_") for name in names} - {""}
    unknown = sorted(wanted - set(FAMILIES))
    if unknown or not (wanted or own):
        fault = f"unknown model {unknown[0]!r}" if unknown else "no model was named"
        raise ParameterError(f"{fault}: choose from {', '.join(FAMILIES)}, or give a Model")
    taken = [*FAMILIES, *(family.name for family in own)]
    if twice := next((family.name for family in own if taken.count(family.name) > 1), None):
        raise ParameterError(f"two models are called {twice}; choose another name")
    named = [family for name, family in FAMILIES.items() if name in wanted]
    return sorted(named + own, key=lambda family: bool(family.mechanisms))


def mechanisms_named(names: Iterable[str] | str | None, known: Collection[str]) -> list[str]:
    """Return the mechanisms named, in any case, in a list or with commas between."""
    wanted = [str(name).strip().lower() for name in _as_list(() if names is None else names)]
    if unknown := [name for name in wanted if name not in known]:
        raise ParameterError(f"unknown mechanism {unknown[0]!r}: choose from {', '.join(known)}")
    return [name for name in known if name in wanted]


def _as_list(given: object) -> list[object]:
    given = given.split(",") if isinstance(given, str) else given
    return list(given) if isinstance(given, Iterable) else [given]


def families_without(families: Iterable[Family], without: Collection[str]) -> list[Family]:
    """Leave out the models that always have one of these mechanisms."""
    kept = [family for family in families if not (family.uses or set()) & set(without)]
    if not kept:
        raise ParameterError(f"every model named has {listed(without, 'or')}; add composed")
    return kept


def _family_of(model: Model) -> Family:
    """A model with all its values is tested as it stands, under its class and those values."""
    if isinstance(model, CustomModel) and not model.values:
        return model.family
    name = model.label
    if not type(model).__module__.startswith("edgesat."):  # Check what it makes, as for any other.
        checked = CustomModel(name=name, generator=partial(_edges_of, model), priors={})
        return replace(checked.family, phrase="the model as given")
    return Family(name=name, phrase="the model as given", build=partial(always, model))


def _edges_of(model: Model, n_nodes: int, n_edges: int, rng: np.random.Generator) -> Network:
    return Network(n_nodes=n_nodes, edges=model.simulate(n_nodes, int(rng.integers(2**63))).edges)


def choose_model(p: float | str | None, m: int | None, start: object, model: Model | None) -> Model:
    """Return `model`, or else the paper's model at `p` and `m`, growing from `start`."""
    if model is None:
        if p is None or m is None:
            raise ParameterError("give both p and m, or else a model")
        model = Saturation(p=newcomer_probability(p), m=m)
    elif p is not None or m is not None:
        raise ParameterError("give either p and m or a model, not both")
    elif not isinstance(model, Model):
        raise ParameterError(f"model must be one such as Saturation(p=0.5, m=2), got {model!r}")
    if start is None:
        return model
    if not isinstance(model, FromStart):
        raise ParameterError(f"{type(model).__name__} does not grow from a start graph")
    return replace(model, start=as_network(start))
