"""Counts in logarithmic bins, and power laws fitted to many windows of them at once."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgesat.network import Data, FloatArray, Values

Quantity = Literal["degree", "value"]

# Values outside this range are left out, as zeros are: their densities would overflow.
_SMALLEST, _LARGEST = 1e-150, 1e150
_STEEPEST = 12.0
_NEWTON_STEPS = 10
# Values that span more steps of their lattice than this are as good as continuous.
_MOST_LATTICE_STEPS = 1e9


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """Distinct positive values, increasing, with their counts.

    `step` is the spacing of the lattice on which they lie: 1 for degrees, 0.01 for
    weights rounded to two decimals, 0 for continuous values.
    """

    values: FloatArray
    counts: FloatArray
    step: float = 1
    quantity: Quantity = "degree"

    @property
    def size(self) -> int:
        return round(float(self.counts.sum()))

    def counts_between(self, edges: FloatArray) -> FloatArray:
        """Count the values from each edge up to, but without, the next."""
        below = np.concatenate([[0], np.cumsum(self.counts)])
        return np.diff(below[np.searchsorted(self.values, edges)])

    def binned(
        self, per_octave: int, first: float | None = None, last: float | None = None
    ) -> tuple["LogBins", FloatArray]:
        """Return bins from `first` to `last`, by default around all values, and their counts."""
        ends = first or self.values[0], last or self.values[-1]
        bins = LogBins.spanning(*ends, per_octave=per_octave, step=self.step)
        return bins, self.counts_between(bins.edges)

    def quantile(self, share: float) -> float:
        return float(self.values[np.searchsorted(np.cumsum(self.counts), share * self.size)])


def tally(data: Data) -> Sample:
    """Count the degrees or values of `data`, without zeros."""
    numbers = data.values if isinstance(data, Values) else data.degrees
    usable = numbers[(numbers >= _SMALLEST) & (numbers <= _LARGEST)]
    values, counts = np.array(np.unique(usable, return_counts=True), dtype=np.float64)
    quantity: Quantity = "value" if isinstance(data, Values) else "degree"
    return Sample(values=values, counts=counts, step=_lattice_step(values), quantity=quantity)


def _lattice_step(values: FloatArray) -> float:
    if np.all((values < 2**53) & (values % 1 == 0)):
        return float(np.gcd.reduce(values.astype(np.int64)) or 1)
    gap = np.diff(values, prepend=0).min()
    if gap < values[-1] / _MOST_LATTICE_STEPS:
        return 0.0
    # The largest value gives the step more exactly than a difference of neighbours does.
    step = values[-1] / np.round(values[-1] / gap)
    return float(step) if np.allclose(values / step, np.round(values / step), 0, 0.01) else 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class LogBins:
    """Bins of about equal width in log k. On a lattice, edges lie midway between its points."""

    edges: FloatArray
    step: float

    @classmethod
    def spanning(cls, first: float, last: float, *, per_octave: float, step: float) -> "LogBins":
        """Make bins that start with the value `first` and hold the value `last`."""
        n_bins = int(per_octave * np.log2((last + step) / first)) + 1
        edges = first * 2.0 ** (np.arange(n_bins + 1) / per_octave)
        if step:
            edges = (np.unique(np.round(edges / step)) - 0.5) * step
        return cls(edges=edges, step=step)

    @property
    def firsts(self) -> FloatArray:
        """The smallest value that each bin can hold."""
        return self.edges[:-1] + self.step / 2

    @property
    def lasts(self) -> FloatArray:
        """The largest value that each bin can hold."""
        return self.edges[1:] - self.step / 2

    @property
    def widths(self) -> FloatArray:
        return np.diff(self.edges)

    @property
    def log_centres(self) -> FloatArray:
        return np.log(np.sqrt(self.firsts * self.lasts))


@dataclass(frozen=True, eq=False)
class PowerLaws:
    """One power law for each window."""

    exponents: FloatArray
    # Of shape (windows, bins). The counts that each predicts, inside its window and out of it.
    expected: FloatArray
    totals: FloatArray  # The count in each window.
    means: FloatArray  # Of log k there, as are the variances.
    variances: FloatArray

    def prefactor(self, bins: LogBins) -> float:
        """Return the first power law's count per unit of k at k = 1."""
        density = self.expected[0, 0] / bins.widths[0]
        with np.errstate(over="ignore"):
            return float(density * np.exp(self.exponents[0] * bins.log_centres[0]))


def fit_power_laws(bins: LogBins, counts: FloatArray, windows: np.ndarray) -> PowerLaws:
    """Fit a power law by maximum likelihood to the bins marked in each row of `windows`.

    `counts` is one row for all windows or one for each; a single window serves many rows.
    """
    x, log_widths = bins.log_centres, np.log(bins.widths)
    inside = np.atleast_2d(counts * windows)
    totals = inside.sum(axis=1)
    target = inside @ x / np.maximum(totals, np.finfo(float).tiny)
    exponents = np.ones(len(inside))  # Flat in log k, from where Newton's steps never overshoot.
    for _ in range(_NEWTON_STEPS):
        fitted = exponents
        logs = log_widths - fitted[:, None] * x
        shape = np.exp(logs - np.where(windows, logs, -np.inf).max(axis=1, keepdims=True))
        shape /= (shape * windows).sum(axis=1, keepdims=True)
        means = (shape * windows) @ x
        variances = (shape * windows * (x - means[:, None]) ** 2).sum(axis=1)
        exponents = np.clip(fitted + (means - target) / variances, -_STEEPEST, _STEEPEST)
    return PowerLaws(fitted, shape * totals[:, None], totals, means, variances)
