"""A number with its uncertainty."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05
"""Every test rejects at this level, and every interval aims to miss this often."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A point estimate and its 95% interval.

    `determined` is false where the data leave most of the allowed range open. The
    estimate is then only one of many values that fit, and is not a finding.
    """

    estimate: int | float
    low: int | float
    high: int | float
    determined: bool = True


def central_range(draws: ArrayLike) -> tuple[float, float]:
    """The range in which 95% of further draws would fall.

    >>> [round(end) for end in central_range(range(1, 200))]
    [5, 195]
    """
    ends = np.quantile(np.asarray(draws, float), [LEVEL / 2, 1 - LEVEL / 2], method="weibull")
    return float(ends[0]), float(ends[1])


def estimate_among(value: float, draws: ArrayLike) -> Estimate:
    """Give `value` the central range of `draws`, stretched to hold it."""
    low, high = central_range(draws)
    return Estimate(estimate=float(value), low=min(low, float(value)), high=max(high, float(value)))
