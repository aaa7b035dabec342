"""The search of a grid of prototypes for the sums that best match binned counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from edgesat.measure.log_bins import LogBins, Sample
from edgesat.network import FloatArray
from edgesat.shape.mixture import Mixture, best_mixtures, improve
from edgesat.shape.prototypes import Prototypes

_FEWEST_IN_CELL = 8
_MOST_CELLS = 40
_REDRAWS = 79


@dataclass(frozen=True, kw_only=True, eq=False)
class Setting:
    """Prototypes of one size at one scale, with their best mixtures of 1, 2, ... rows."""

    prototypes: Prototypes
    scale: float | None
    shares: FloatArray
    mixtures: list[Mixture]

    @classmethod
    def search(
        cls,
        prototypes: Prototypes,
        scale: float | None,
        edges: FloatArray,
        counts: FloatArray,
        most: int,
    ) -> "Setting":
        """Find the best mixtures for the `counts` below, between and above `edges`."""
        # One value's share is spread over all cells, so that a stray cannot rule a prototype out.
        stray = 1 / counts.sum()
        shares = (1 - stray) * prototypes.shares(edges, scale) + stray / len(counts)
        found = best_mixtures(shares, counts, prototypes.coarse, most)
        mixtures = [_by_increasing_p(mixture, prototypes) for mixture in found]
        return cls(prototypes=prototypes, scale=scale, shares=shares, mixtures=mixtures)

    def parts_below(self, points: FloatArray, mixture: Mixture) -> FloatArray:
        """Return the CDF of each of a mixture's prototypes, times its weight."""
        below = [self.prototypes.cumulative(row, points, self.scale) for row in mixture.rows]
        return mixture.weights[:, None] * np.array(below)


def refit(
    settings: list[Setting], size: int, counts: FloatArray, generator: np.random.Generator
) -> Iterator[tuple[Prototypes, Mixture]]:
    """Fit `size` prototypes to redrawn counts, each time in the setting that suits them best."""
    starts = [setting.mixtures[size - 1] for setting in settings]
    log_shares = np.log(
        [
            start.weights @ one.shares[start.rows]
            for one, start in zip(settings, starts, strict=True)
        ]
    )
    for redrawn in generator.poisson(counts, (_REDRAWS, len(counts))).astype(np.float64):
        best = int(np.argmax(log_shares @ redrawn))
        setting, start = settings[best], starts[best]
        mixture = improve(setting.shares, redrawn, start.rows, start.weights)
        yield setting.prototypes, _by_increasing_p(mixture, setting.prototypes)


def cell_edges(sample: Sample) -> FloatArray:
    """Return the borders of logarithmic cells, merged until each is well filled."""
    if sample.size == 0:
        return np.empty(0)
    first, last = sample.values[0], sample.values[-1]
    bins = LogBins.spanning(first, last, per_octave=6, step=sample.step)
    counts = sample.counts_between(bins.edges)
    fewest = _FEWEST_IN_CELL
    while True:
        edges, held = [], 0.0
        for edge, count in zip(bins.edges[-2::-1], counts[::-1], strict=True):
            held += count
            if held >= fewest:
                edges.append(edge)
                held = 0
        if len(edges) <= _MOST_CELLS:
            return np.array(edges[-2::-1] if len(edges) > 1 else [])
        fewest += fewest // 4


def _by_increasing_p(mixture: Mixture, prototypes: Prototypes) -> Mixture:
    order = np.argsort(prototypes.p[mixture.rows], kind="stable")
    return replace(mixture, rows=mixture.rows[order], weights=mixture.weights[order])
