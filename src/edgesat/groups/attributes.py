"""Each unit's homophily, as one more measure for the permutations."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from edgesat.errors import InputError
from edgesat.groups.features import MOST_MISSING, Feature
from edgesat.mechanisms.chosen import Names
from edgesat.mechanisms.homophily import homophily
from edgesat.network import Data, FloatArray, Network
from edgesat.snapshot.attributes.effects import Effects, attributes_of


def homophily_features(
    data: Sequence[Data], attributes: Names, position: Names, born: str | None = None
) -> list[Feature]:
    """A unit that cannot show them, as where all are of one sex, has no value."""
    found = defaultdict[str, FloatArray](lambda: np.full(len(data), np.nan))
    for unit, network in enumerate(data):
        if isinstance(network, Network) and network.n_edges and not network.two_mode:
            with suppress(InputError):
                effects = Effects(network, attributes_of(network, attributes, position, born))
                for at, each in enumerate(effects.attributes):
                    name = f"{homophily(each).phrase} (as {each.reading})"
                    found[name][unit] = effects.with_closure.values[at]
    if not found or any(np.isnan(values).mean() > MOST_MISSING for values in found.values()):
        raise InputError(
            "too few units are networks in which these attributes vary and are read alike: fit one "
            "to see why, or end a name in :number or :categories"
        )
    return [Feature("structure", name, f"log factor of {name}", x) for name, x in found.items()]
