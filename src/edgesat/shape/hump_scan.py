"""The search of one sample for a straight part, and for an excess above a straight part.

A distribution is hump-free if log P(k) is concave in log k, as it is for power laws with or
without a cut-off, and for lognormal, exponential and Poisson laws. Then a power law fitted
to any window lies above all that follows the window. The scan looks for the contrary.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, kl_div, xlogy

from edgesat.measure.log_bins import Sample, fit_power_laws
from edgesat.network import FloatArray, IntArray

FEWEST_VALUES, LEAST_SPAN = 30, 4
"""An exponent is given for no fewer values than this, over no smaller a factor."""

NULL_DRAWS = 1999

_BINS_PER_OCTAVE = 4
# The scan looks this many octaves below and above the tenth largest value.
_OCTAVES_BELOW, _OCTAVES_ABOVE = 18, 6
_BLOCK_BINS = (2, 3, 4, 6, 8)
_FEWEST_IN_HUMP = 5
# A block ends the tail if it holds this share of the values from its start on.
_SHARE_OF_THE_REST = 0.8
_OCTAVES_TO_END = 3
# Rounding alone bends a distribution a little, which enough values would show.
_ALLOWED_EXCESS = 0.05
# A straight part spans this many bins, and falls at least this steeply.
_LEAST_BINS, _LEAST_EXPONENT = 4, 0.3
_STRAIGHTNESS_LEVEL = 0.01
# Each bin may miss by about this share, beyond its noise, however many values there are.
_FORGIVEN_MISFIT = 0.1
_LEAST_LOG_LIKELIHOOD_LEAD = 4.0


@dataclass(frozen=True, kw_only=True)
class Excess:
    """The strongest excess that ends the tail: its range, its values, and those beyond the law's.

    `p_value` is the larger of those for its rise and for its fall.
    """

    low: float
    high: float
    count: int
    surplus: float
    p_value: float


class Scan:
    """A power law for every window of bins, from `starts` up to but without `stops`."""

    def __init__(self, sample: Sample) -> None:
        """Scan a sample of at least `FEWEST_VALUES`."""
        anchor = sample.values[::-1][np.searchsorted(np.cumsum(sample.counts[::-1]), 10)]
        first = sample.values[np.searchsorted(sample.values, anchor / 2**_OCTAVES_BELOW)]
        last = min(8 * sample.values[-1], anchor * 2**_OCTAVES_ABOVE)
        self.bins, self.counts = sample.binned(_BINS_PER_OCTAVE, first, last)
        # Windows begin and end on occupied bins: empty ones bear out no power law.
        occupied = np.flatnonzero(self.counts)
        firsts, lasts = np.triu_indices(len(occupied), 1)
        # Long windows that start a bin apart say the same, so over a wide range some are skipped.
        kept = (firsts % (1 + len(occupied) // 36) == 0) | (lasts - firsts <= 3 * _BINS_PER_OCTAVE)
        self.starts, self.stops = occupied[firsts[kept]], occupied[lasts[kept]] + 1
        self.lows, self.highs = self.bins.firsts[self.starts], self.bins.lasts[self.stops - 1]
        self.windows = self._mark(self.starts, self.stops)
        self.laws = fit_power_laws(self.bins, self.counts, self.windows)
        self.straight = self._straight_windows()

    def widest_straight_window(self, *, below: float) -> tuple[float, float]:
        """Return the ends of the widest straight window under an excess that starts at `below`."""
        return self._widest(self._straight_below(below))

    def onset(self) -> float:
        """Return the value at which the distribution first reaches half of its peak."""
        densities = self.counts / self.bins.widths
        return float(self.bins.firsts[np.argmax(densities >= densities.max() / 2)])

    def power_law_part(self, *, below: float = np.inf) -> tuple[float, float] | None:
        """Return the ends of the widest straight window that is clearly no exponential.

        Without that demand, a short stretch of any tail would pass.
        """
        rows = self._straight_below(below)
        rows = rows[self._lead_over_exponential(rows) >= _LEAST_LOG_LIKELIHOOD_LEAD]
        return self._widest(rows) if len(rows) else None

    def strongest_excess(
        self, generator: np.random.Generator, baseline: Sample | None = None
    ) -> tuple[float, Excess | None]:
        """Score each block against the power laws fitted just below it.

        Returns the p-value of the largest excess anywhere, and the strongest of those that end
        the tail and hold less than the power law does. What the `baseline` has does not count.
        """
        rows, starts, stops = self._blocks_after(self.straight)
        if len(rows) == 0:
            return 1.0, None
        inherited = np.ones(len(rows))
        if baseline is not None:
            counts = baseline.counts_between(self.bins.edges)
            expected = fit_power_laws(self.bins, counts, self.windows).expected[rows]
            blocks = self._mark(starts, stops)
            predicted = (expected * blocks).sum(axis=1)
            np.divide(blocks @ counts, predicted, out=inherited, where=predicted > 0)
        allowed = np.maximum(inherited, 1 + _ALLOWED_EXCESS)
        scores, loadings = self._compare(rows, starts, stops, allowed)
        below = np.concatenate([[0], np.cumsum(self.counts)])
        held, rest = below[stops] - below[starts], below[-1] - below[starts]
        scores = np.where(held >= _FEWEST_IN_HUMP, scores, np.minimum(scores, 0))
        anywhere = _p_value_of_largest(scores, loadings, generator)
        ends = (held >= _SHARE_OF_THE_REST * rest) & (rest <= self.laws.totals[rows])
        if not np.any(scores[ends] > 0):
            return anywhere, None
        best = np.flatnonzero(ends)[np.argmax(scores[ends])]
        start, stop = starts[best], stops[best]

        # A hump falls away nearby, unlike a tail that grows shallower, and no power law resumes.
        over = (self.starts >= start - _BINS_PER_OCTAVE) & (self.starts <= start)
        over &= (self.stops > start) & (self.stops <= stop + _BINS_PER_OCTAVE)
        falls, fall_loadings = self._compare(*self._blocks_after(np.flatnonzero(over)), 1)
        far = stop + _OCTAVES_TO_END * _BINS_PER_OCTAVE
        resumes = self.counts[far:].sum() > self.laws.expected[rows[best], far:].sum() / 2
        fall = 1.0 if resumes else _p_value_of_largest(-falls, fall_loadings, generator)
        rise = _p_value_of_largest(scores[ends], loadings[ends], generator)
        return anywhere, Excess(
            low=float(self.bins.firsts[start]),
            high=float(self.bins.lasts[stop - 1]),
            count=round(held[best]),
            surplus=float(held[best] - self.laws.expected[rows[best], start:stop].sum()),
            p_value=max(rise, fall),
        )

    def _straight_below(self, value: float) -> IntArray:
        return np.asarray(self.straight[self.highs[self.straight] <= value])

    def _widest(self, rows: IntArray) -> tuple[float, float]:
        row = rows[np.argmax(self.highs[rows] / self.lows[rows])]
        return float(self.lows[row]), float(self.highs[row])

    def _mark(self, starts: IntArray, stops: IntArray) -> np.ndarray:
        index = np.arange(len(self.counts))
        return (index >= starts[:, None]) & (index < stops[:, None])

    def _straight_windows(self) -> IntArray:
        """The windows that are wide, well filled, falling and fitted by their power law."""
        sizes = self.stops - self.starts
        inside = self.counts * self.windows
        expected = self.laws.expected * self.windows
        misfits = (2 * kl_div(inside, expected) / (1 + _FORGIVEN_MISFIT**2 * expected)).sum(axis=1)
        return np.flatnonzero(
            (self.highs / self.lows >= LEAST_SPAN * (1 - 1e-9))
            & (sizes >= _LEAST_BINS)
            & (self.laws.totals >= FEWEST_VALUES)
            & (self.laws.exponents >= _LEAST_EXPONENT)
            & (chdtrc(np.maximum(sizes - 2, 1), misfits) > _STRAIGHTNESS_LEVEL)
        )

    def _lead_over_exponential(self, rows: IntArray) -> FloatArray:
        """Return the log-likelihood of each power law less that of the best exponential."""
        windows, totals = self.windows[rows], self.laws.totals[rows]
        inside = self.counts * windows
        centres = (self.bins.firsts + self.bins.lasts) / 2
        beyond = np.maximum(centres - self.lows[rows, None], 0)
        scales = (inside * beyond).sum(axis=1) / totals + self.bins.step / 2
        best = np.full(len(rows), -np.inf)
        for rate in np.linspace(0.05, 1.2, 24):  # 1 but for the window's end and the lattice.
            logs = np.log(self.bins.widths) - rate * beyond / scales[:, None]
            norms = np.log((np.exp(logs) * windows).sum(axis=1))
            best = np.maximum(best, (inside * logs).sum(axis=1) - totals * norms)
        own = xlogy(inside, self.laws.expected[rows] / totals[:, None]).sum(axis=1)
        return np.asarray(own - best)

    def _blocks_after(self, rows: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Pair each window with blocks that start at the next occupied bin, or else at its end."""
        occupied = np.flatnonzero(self.counts)
        following = np.append(occupied, occupied[-1] + 1)
        starts = following[np.searchsorted(occupied, self.stops[rows])]
        rows, starts = (np.repeat(each, len(_BLOCK_BINS)) for each in (rows, starts))
        stops = starts + np.resize(_BLOCK_BINS, len(starts))
        seen = stops <= len(self.counts)
        return rows[seen], starts[seen], stops[seen]

    def _compare(
        self, rows: IntArray, starts: IntArray, stops: IntArray, factor: FloatArray | float
    ) -> tuple[FloatArray, FloatArray]:
        """Score each block's count against `factor` times its window's power law.

        Returns standard normal scores, and the unit vectors by which each depends on the
        noise in the bins.
        """
        x, blocks = self.bins.log_centres, self._mark(starts, stops)
        law = self.laws.expected[rows]
        moments = self.laws.totals, self.laws.means, self.laws.variances
        total, mean, variance = (each[rows, None] for each in moments)
        predicted = (law * blocks).sum(axis=1, keepdims=True)
        reach = (law * blocks) @ x[:, None] / predicted - mean
        observed = blocks @ self.counts

        # The prediction is as uncertain as a count of `worth`, so two counts are compared.
        worth = (total / (1 + reach**2 / variance))[:, 0]
        expected = factor * predicted[:, 0]
        both = (observed + worth) / (expected + worth)
        deviances = 2 * (xlogy(observed, observed / (expected * both)) - worth * np.log(both))
        scores = np.sign(observed - expected) * np.sqrt(np.maximum(deviances, 0))

        pull = (1 + reach * (x - mean) / variance) / total
        loadings = (blocks / predicted - self.windows[rows] * pull) * np.sqrt(law)
        return scores, loadings / np.linalg.norm(loadings, axis=1, keepdims=True)


def _p_value_of_largest(
    scores: FloatArray, loadings: FloatArray, generator: np.random.Generator
) -> float:
    """Calibrate the largest of correlated scores as if every one lay on the null's border."""
    if len(scores) == 0:
        return 1.0
    noise = generator.standard_normal((NULL_DRAWS, loadings.shape[1]), dtype=np.float32)
    largest = (noise @ loadings.T.astype(np.float32)).max(axis=1)
    return (1 + int(np.sum(largest >= scores.max()))) / (1 + NULL_DRAWS)
