"""Every mechanism that a file of this folder declares. Nothing else lists them."""

import importlib
import pkgutil
from functools import cache

from edgesat import mechanisms
from edgesat.mechanisms.mechanism import Mechanism


@cache
def catalogue() -> dict[str, Mechanism]:
    """By name, in the order of tables."""
    found = [
        value
        for file in pkgutil.iter_modules(mechanisms.__path__, f"{mechanisms.__name__}.")
        for value in vars(importlib.import_module(file.name)).values()
        if isinstance(value, Mechanism)
    ]
    return {each.name: each for each in sorted(found, key=lambda each: each.rank)}
