"""Every growth model, and the choice of one from a caller's arguments."""

import dataclasses
from typing import Any

from edgesat.checks import newcomer_probability
from edgesat.engine.model import Model
from edgesat.errors import ParameterError
from edgesat.models.extended import Extended
from edgesat.models.random_graph import RandomGraph
from edgesat.models.saturation import BarabasiAlbert, Saturation
from edgesat.models.word_web import WordWeb

__all__ = [
    "MODELS",
    "BarabasiAlbert",
    "Extended",
    "Model",
    "RandomGraph",
    "Saturation",
    "WordWeb",
    "choose_model",
]

MODELS: dict[str, type[Model]] = {
    "random": RandomGraph,
    "barabasi_albert": BarabasiAlbert,
    "saturation": Saturation,
    "word_web": WordWeb,
    "attachment": Extended,
    "extended": Extended,
}
"""The class behind each model's name, simplest first."""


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
    if not hasattr(model, "start"):
        raise ParameterError(f"{type(model).__name__} does not grow from a start graph")
    from edgesat.io.convert import as_network

    changes: dict[str, Any] = {"start": as_network(start)}
    return dataclasses.replace(model, **changes)
