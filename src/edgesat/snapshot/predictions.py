"""The range of each statistic over simulated networks, and where the data fall."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL

_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A statistic's median and range over simulated networks, and where the data fall.

    The ranges of all statistics that are checked together hold 95% of networks at once.
    `result` is "too high" where the observed value lies above `high`, and "too low" where it
    lies below `low`. `p_value` is two-sided, for this statistic alone.
    """

    median: float
    low: float
    high: float
    p_value: float
    result: Literal["predicted", "too high", "too low"]


def predict(observed: FloatArray, simulated: FloatArray) -> list[Prediction | None]:
    """Predict each column, or give None where it is undefined in the data or in most networks.

    Each side of a median has its own unit, the root mean square deviation there. The ranges
    reach as many units as hold every statistic in 95% of networks, the data counted as one.
    """
    defined = np.isfinite(observed) & (np.isfinite(simulated).mean(axis=0) > 0.5)
    medians = np.nanmedian(np.where(defined, simulated, 0), axis=0)
    rows = np.nan_to_num(np.vstack([observed, simulated]) - medians) * defined
    sides = np.maximum(-rows, 0), np.maximum(rows, 0)
    # No network, simulated or not, counts towards its own unit.
    others = [
        np.sqrt(2 * np.maximum((side**2).sum(axis=0) - side**2, 0) / len(simulated))
        for side in sides
    ]
    least = [_smallest_step(side) for side in sides]
    units = [np.maximum(unit, step) for unit, step in zip(others, least, strict=True)]
    furthest = np.maximum(sides[0] / units[0], sides[1] / units[1]).max(axis=1)
    reach = np.sort(furthest[1:])[-max(int(LEVEL * len(rows)), 1)]
    lows, highs = medians - reach * units[0][0], medians + reach * units[1][0]
    return [
        _prediction(observed[at], simulated[:, at], medians[at], lows[at], highs[at])
        if defined[at]
        else None
        for at in range(len(observed))
    ]


def _smallest_step(side: FloatArray) -> FloatArray:
    """Half the least deviation among the simulations: a rare jump of one step is no surprise."""
    steps = np.where(side[1:] > _ROUNDING, side[1:], np.inf).min(axis=0)
    return np.where(np.isfinite(steps), steps / 2, _ROUNDING)


def _prediction(
    observed: float, values: FloatArray, median: float, low: float, high: float
) -> Prediction:
    as_high, as_low = np.sum(values >= observed - _ROUNDING), np.sum(values <= observed + _ROUNDING)
    # A range shows no values that no network had, unless it must to hold the data.
    low, high = (
        max(low, min(np.nanmin(values), observed)),
        min(high, max(np.nanmax(values), observed)),
    )
    inside = low - _ROUNDING <= observed <= high + _ROUNDING
    return Prediction(
        median=float(median),
        low=float(low),
        high=float(high),
        p_value=float(min(1, 2 * (1 + min(as_high, as_low)) / (1 + len(values)))),
        result="predicted" if inside else "too high" if observed > high else "too low",
    )
