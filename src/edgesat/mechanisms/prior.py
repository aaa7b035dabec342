"""What is believed of a model's numbers before the data are seen."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edgesat.network import FloatArray


class Prior(Protocol):
    """Anything with a quantile function, such as a SciPy distribution."""

    def ppf(self, quantiles: FloatArray, /) -> FloatArray: ...


class Knots:
    """A prior with equal mass between neighbouring knots, uniform there or on a log scale.

    A repeated knot holds its mass on that one value.

    >>> Knots(0, 0, 1).ppf(np.array([0.25, 0.75]))
    array([0. , 0.5])
    """

    def __init__(self, *knots: float, log: bool = False) -> None:
        self._knots, self._log = np.log(knots) if log else np.array(knots, float), log

    def ppf(self, quantiles: FloatArray, /) -> FloatArray:
        values = np.interp(quantiles, np.linspace(0, 1, len(self._knots)), self._knots)
        return np.exp(values) if self._log else values


@dataclass(frozen=True)
class Unknown:
    """A number that a fit must find.

    It is switched on with the prior probability `chance`, provided that all it `needs` are on
    and none in `unless` is. Otherwise it has the value `off`.
    """

    prior: Prior
    chance: float = 1.0
    off: float = 0.0
    needs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
