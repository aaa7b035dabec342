"""Is there a hump? Measured for an ensemble, and tested for one network or sample."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from edgesat.engine.ensemble import run_ensemble
from edgesat.measure.hump import Domain, Hump, hump_domain, measure_hump
from edgesat.measure.log_bins import LogBins, Sample, tally
from edgesat.models.saturation import BarabasiAlbert
from edgesat.network import Data, FloatArray, IntArray
from edgesat.shape.hump_line import Line
from edgesat.shape.hump_scan import FEWEST_VALUES, Excess, Scan
from edgesat.shape.quantity import Quantity, quantity_of
from edgesat.shape.two_modes import lead_over_two_modes
from edgesat.support.display import shown
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed
from edgesat.support.text import number

Outcome = Literal["hump", "no_hump", "no_power_law", "too_few"]
Lookalike = Literal["heap", "second_mode", "shoulder"]

_BASELINE_NODES = 100_000
_FEWEST_BASELINE_NETWORKS = 20
# A hump with more nodes than this for each of the m + 1 first ones is not their doing.
_NODES_PER_FIRST_NODE = 10
# An extended power law begins this factor below its hump, and so many of the hump's own widths.
_LEAST_REACH, _LEAST_WIDTHS = 6, 5
# A power law that spans the first is judged without what lies below it. The second needs no rival.
_OWN_SPAN, _SURE_SPAN = 15, 50
# Among a hundred values the two readings often come close, and then no hump is claimed.
_LEAST_LEAD = 1.0


@dataclass(frozen=True, kw_only=True)
class Density:
    """Shares of the data per unit of degree or value, in logarithmic bins that hold any."""

    centres: tuple[float, ...] = ()
    densities: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()


@shown
@dataclass(frozen=True, kw_only=True)
class HumpTest:
    """The test for a hump in one network or sample.

    Attributes
    ----------
    outcome : {"hump", "no_hump", "no_power_law", "too_few"}
        "no_hump" means that none can be resolved, not that there is none.
    has_hump, has_power_law : bool
        Whether a hump, and a power-law part, were found.
    p_value : float or None
        Of the hypothesis that there is no hump. None without a power-law part.
    rise_p_value : float or None
        Of the hypothesis that nothing exceeds the power law, whether it ends the tail or not.
    exponent, prefactor, window
        The density ``prefactor * k**-exponent`` fitted over the window, both ends included.
    humpiness, position : Estimate or None
        The largest (P(k) − p(k)) / p(k), and where it is. None unless a hump was found.
    domain : {"I", "II", "III", "IV"} or None
        "I" where no hump can be resolved; None without a power-law part.
    lookalike : {"heap", "second_mode", "shoulder"} or None
        What a significant excess at the end is instead of a hump: a pile on one value, one
        that follows no extended power law, or one too broad for its power law.
    quantity : {"degree", "value"}
    """

    outcome: Outcome
    summary: str = ""
    has_hump: bool = False
    has_power_law: bool = False
    p_value: float | None = None
    rise_p_value: float | None = None
    exponent: Estimate | None = None
    prefactor: float | None = None
    window: tuple[float, float] | None = None
    humpiness: Estimate | None = None
    position: Estimate | None = None
    domain: Domain | None = None
    lookalike: Lookalike | None = None
    quantity: Quantity = "degree"
    density: Density = field(default=Density(), repr=False)

    @property
    def written_position(self) -> str:
        """The hump's position for people: a whole number, if it is a degree."""
        at = self.position.estimate if self.position else np.nan
        return number(np.round(at) if self.quantity == "degree" else at)


def hump_of_mean(shares: FloatArray, max_degrees: IntArray, nodes: int, m: int | None) -> Hump:
    """Measure the hump of the mean P(k) of `nodes`. Without `m`, find where P(k) sets in."""
    largest = float(max_degrees.mean())
    if m is None:
        # Skip the few nodes of a start graph that stay below the newcomers' degree.
        ahead = (shares[k : 2 * k + int(largest / 4)].max() for k in range(1, len(shares)))
        m = next((k for k, most in enumerate(ahead, start=1) if shares[k] > most / 10), 1)
    return measure_hump(shares, m=m, largest=largest, nodes=nodes)


def find_hump(data: Data, *, seed: int, runner: Runner) -> HumpTest:
    """Test one network or sample for a hump that ends a power law, and measure it."""
    seed, sample = derive_seed(seed, "hump"), tally(data)
    test = HumpTest(outcome="too_few", quantity=quantity_of(data), density=_density(sample))
    if sample.size < FEWEST_VALUES:
        return test
    generator, scan = np.random.default_rng(seed), Scan.of(sample)
    rise, excess = scan.strongest_excess(generator)
    if test.quantity == "degree" and excess is not None and excess.p_value <= LEVEL:
        m = _onset(sample)
        if excess.count <= _NODES_PER_FIRST_NODE * (m + 1) and sample.values[-1] < sample.size:
            baseline = _barabasi_albert(sample.size, m, seed, runner)
            rise, excess = scan.strongest_excess(generator, baseline)
    p_value = 1.0 if excess is None else excess.p_value
    tested = replace(test, outcome="no_hump", p_value=p_value, rise_p_value=rise)
    if excess is not None and excess.p_value <= LEVEL:
        straight = scan.widest_straight_window(below=excess.low)
        lookalike = _lookalike(sample, scan, excess)
        if lookalike is None:
            return _with_peak(tested, Line.below(sample, straight, excess.high, generator), excess)
        test = replace(test, lookalike=lookalike)
        tested = replace(tested, lookalike=lookalike, p_value=1.0)
    window = scan.power_law_part()
    if window is None:
        return replace(test, outcome="no_power_law")
    return _with_line(tested, Line.fit(sample, window, window[1], generator))


def _lookalike(sample: Sample, scan: Scan, excess: Excess) -> Lookalike | None:
    """Say what else a significant excess is, if it is not the hump of an extended power law."""
    pile = sample.values >= excess.low
    values, counts = sample.values[pile], sample.counts[pile]
    second, commonest = np.sort(np.append(counts, 0))[-2:]
    if commonest - second >= excess.surplus / 2:
        return "heap"
    median, ninth_decile = np.quantile(values, [0.5, 0.9], weights=counts, method="inverted_cdf")
    first = scan.widest_straight_window(below=excess.low)[0]
    if median < _LEAST_REACH * first:
        return "second_mode"
    if median < (ninth_decile / median) ** _LEAST_WIDTHS * first:
        return "shoulder"
    low, high = scan.power_law_part(below=excess.low) or (first, first)
    if high >= _SURE_SPAN * low:
        return None
    # A short straight stretch may be only the flank of a body, which is then judged whole.
    start = low if high >= _OWN_SPAN * low else min(first, scan.onset())
    return None if lead_over_two_modes(sample, start, median) > _LEAST_LEAD else "second_mode"


def _with_line(test: HumpTest, line: Line) -> HumpTest:
    return replace(
        test,
        has_power_law=True,
        exponent=line.exponent,
        prefactor=line.prefactor,
        window=line.window,
        domain="I",
    )


def _with_peak(test: HumpTest, line: Line, excess: Excess) -> HumpTest:
    test = _with_line(test, line)
    humpiness, position = line.peak(excess.low, 2 * excess.high)
    domain = hump_domain(humpiness.estimate)
    if domain == "I":
        return test
    return replace(
        test, outcome="hump", has_hump=True, humpiness=humpiness, position=position, domain=domain
    )


def _onset(sample: Sample) -> int:
    """Return the m of a growth model with these degrees, overlooking a few stray low ones."""
    fifth_percentile = sample.values[np.searchsorted(np.cumsum(sample.counts), 0.05 * sample.size)]
    return int(min(fifth_percentile, sample.size // 2))


def _barabasi_albert(n: int, m: int, seed: int, runner: Runner) -> Sample:
    """Return the mean counts of degrees over whole simulated networks."""
    runs = run_ensemble(
        BarabasiAlbert(m=m),
        n,
        replicates=max(_BASELINE_NODES // n, _FEWEST_BASELINE_NETWORKS),
        seed=seed,
        runner=runner,
        label="hump-free networks",
    )
    shares = runs.degree_distribution
    return Sample(values=np.arange(len(shares), dtype=np.float64), counts=n * shares, step=1)


def _density(sample: Sample) -> Density:
    if sample.size == 0:
        return Density()
    bins = LogBins.spanning(sample.values[0], sample.values[-1], per_octave=4, step=sample.step)
    counts = sample.counts_between(bins.edges)
    held = counts > 0
    return Density(
        centres=tuple(np.exp(bins.log_centres[held]).tolist()),
        densities=tuple((counts / (sample.size * bins.widths))[held].tolist()),
        counts=tuple(counts[held].astype(int).tolist()),
    )
