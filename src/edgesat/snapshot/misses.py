"""Where a rejected model fails: the ranges of degree with too many or too few nodes."""

from itertools import groupby

import numpy as np

from edgesat.engine.ensemble import Ensemble
from edgesat.snapshot.histograms import binned, degree_grid
from edgesat.snapshot.model_fit import Miss
from edgesat.snapshot.target import Target
from edgesat.support.estimate import LEVEL


def find_misses(target: Target, networks: Ensemble) -> tuple[Miss, ...]:
    """Join neighbouring bins that err the same way; keep ranges outside the model's 95%.

    The ranges are chosen after looking, so they describe a rejection and do not test anew.
    """
    largest = int(max(target.degrees.max(), networks.max_degrees.max()))
    tops = degree_grid(largest, all_up_to=8, ratio=1.2)
    observed, simulated = binned(target.histogram, tops)[0], binned(networks.histograms, tops)
    excess = observed - simulated.mean(axis=0)
    misses = []
    for _, run in groupby(np.flatnonzero(excess).tolist(), key=lambda column: excess[column] > 0):
        columns = list(run)
        counts, count = simulated[:, columns].sum(axis=1), observed[columns].sum()
        low, high = np.quantile(counts, [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
        if not low <= count <= high:
            misses.append(
                Miss(
                    low=int(tops[columns[0] - 1]) + 1,
                    high=int(tops[columns[-1]]),
                    observed=int(count),
                    expected=float(counts.mean()),
                    expected_low=float(low),
                    expected_high=float(high),
                )
            )
    return tuple(misses)
