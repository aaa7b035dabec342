"""One sample's power law and the peak above it, with intervals."""

from dataclasses import dataclass

import numpy as np

from edgesat.measure.hump import Peaks, power_law_window
from edgesat.measure.log_bins import LogBins, PowerLaws, Sample, fit_power_laws
from edgesat.network import FloatArray
from edgesat.shape.hump_scan import FEWEST_VALUES
from edgesat.support.estimate import Estimate, estimate_among

_BINS_PER_OCTAVE = 32
_BANDWIDTHS = (0.03, 0.06, 0.12)
_MARGIN = 2.5
_REDRAWS = 400


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    """A power law fitted to the data, in row 0, and to Poisson redraws of their counts."""

    bins: LogBins
    window: tuple[float, float]
    counts: FloatArray
    laws: PowerLaws
    prefactor: float | None

    @classmethod
    def fit(
        cls,
        sample: Sample,
        window: tuple[float, float],
        last: float,
        generator: np.random.Generator,
    ) -> "Line":
        """Fit over `window`, and count the values as far as `last`."""
        bins = LogBins.spanning(window[0], last, per_octave=_BINS_PER_OCTAVE, step=sample.step)
        observed = sample.counts_between(bins.edges)
        counts = np.vstack([observed, generator.poisson(observed, (_REDRAWS, len(observed)))])
        inside = bins.lasts <= window[1] * (1 + 1e-9)
        laws = fit_power_laws(bins, counts, inside)
        prefactor = laws.prefactor(bins) / sample.size
        return cls(
            bins=bins,
            window=(float(bins.firsts[0]), float(min(bins.lasts[inside][-1], sample.values[-1]))),
            counts=counts,
            laws=laws,
            prefactor=prefactor if 0 < prefactor < np.inf else None,
        )

    @classmethod
    def below(
        cls,
        sample: Sample,
        straight: tuple[float, float],
        top: float,
        generator: np.random.Generator,
    ) -> "Line":
        """Fit within the `straight` part under a hump that reaches up to about `top`.

        The window is an ensemble's, so that the two measures compare, unless it holds too little.
        """
        low, high = power_law_window(straight[0], sample.values[sample.values <= 1.2 * top][-1])
        high = min(max(high, 4 * low), straight[1])
        if high < 3 * low or sample.counts_between(np.array([low, high]))[0] < FEWEST_VALUES:
            low, high = straight
        return cls.fit(sample, (low, high), 4 * top, generator)

    @property
    def exponent(self) -> Estimate:
        return estimate_among(self.laws.exponents[0], self.laws.exponents[1:])

    def peak(self, low: float, high: float) -> tuple[Estimate, Estimate]:
        """Return the humpiness and its position between `low` and `high`."""
        near = (self.bins.lasts >= low) & (self.bins.firsts <= high)
        peaks = Peaks.find(self.bins, self.counts, self.laws, near, _BANDWIDTHS, margin=_MARGIN)
        heights, places = peaks.humpiness, peaks.positions
        return estimate_among(heights[0], heights[1:]), estimate_among(places[0], places[1:])
