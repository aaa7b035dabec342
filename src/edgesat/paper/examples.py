"""The paper's real-world examples: the user's own data, or stand-ins that say what they are."""

from dataclasses import dataclass

import networkx
import numpy as np

from edgesat.errors import InputError
from edgesat.io.convert import as_data, example
from edgesat.network import Data, Values

_FEWEST_LINKED = 5


@dataclass(frozen=True)
class Example:
    """The data of a panel, and what figures and claims call them."""

    data: Data
    title: str
    is_stand_in: bool = False


def fly_example(fly: object = None) -> Example:
    """Take the user's network for Figs 4f and 5, or say why it will not do."""
    if fly is None:
        title = "STAND-IN: Zachary's karate club, not the fly network"
        return Example(example("karate"), title, is_stand_in=True)
    data = as_data(fly)
    if isinstance(data, Values):
        raise InputError("the fly panels need a network or its degrees, got other values")
    if (count := np.count_nonzero(data.degrees)) < _FEWEST_LINKED:
        raise InputError(f"the fly panels need at least {_FEWEST_LINKED} linked nodes, got {count}")
    return Example(data, f"Your data: {data.origin.source}")


def yeast_example(yeast: object = None) -> Example:
    """Take the user's family sizes for Fig. 2b."""
    if yeast is None:
        counts = [weight for *_, weight in networkx.les_miserables_graph().edges(data="weight")]
        title = "STAND-IN: Les Misérables co-appearances, not yeast"
        return Example(Values(values=np.array(counts, dtype=float)), title, is_stand_in=True)
    data = yeast if isinstance(yeast, Data) else as_data(yeast, format="values")
    return Example(data, f"Your data: {data.origin.source}")
