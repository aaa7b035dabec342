"""An interval from fits to redrawn data."""

import numpy as np

from edgesat.estimate import LEVEL, Estimate
from edgesat.network import FloatArray


def estimate_from_refits(fits: FloatArray) -> Estimate:
    """Return the fit to the data, ``fits[0]``, with the central 95% of the other fits."""
    low, high = np.quantile(fits[1:], [LEVEL / 2, 1 - LEVEL / 2], method="weibull")
    return Estimate(
        estimate=float(fits[0]), low=float(min(low, fits[0])), high=float(max(high, fits[0]))
    )
