"""Does one network or sample end in a hump, and how large is it?"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from edgesat.engine.ensemble import run_ensemble
from edgesat.measure.hump import Domain, find_peaks, hump_domain, power_law_window
from edgesat.measure.log_bins import Quantity, Sample, fit_power_laws
from edgesat.models.saturation import BarabasiAlbert
from edgesat.shape.hump_scan import FEWEST_VALUES, Excess, Scan
from edgesat.shape.two_modes import lead_over_two_modes
from edgesat.support.display import Shown
from edgesat.support.estimate import LEVEL, Estimate, estimate_among
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

Outcome = Literal["hump", "no_hump", "no_power_law", "too_few"]
Lookalike = Literal["heap", "second_mode", "shoulder"]

_BASELINE_NODES, _FEWEST_BASELINE_NETWORKS = 100_000, 20
# A hump with more nodes than this for each of the m + 1 first ones is not their doing.
_NODES_PER_FIRST_NODE = 10
# An extended power law begins this factor below its hump, and so many of the hump's own widths.
_LEAST_REACH, _LEAST_WIDTHS = 6, 5
# A power law that spans the first is judged without what lies below it. The second needs no rival.
_OWN_SPAN, _SURE_SPAN = 15, 50
# Among a hundred values the two readings often come close, and then no hump is claimed.
_LEAST_LEAD = 1.0
# One sample's peak is sought more coarsely than an ensemble's, as it is far noisier.
_BINS_PER_OCTAVE, _BANDWIDTHS, _MARGIN = 32, (0.03, 0.06, 0.12), 2.5
_REDRAWS = 400


@dataclass(frozen=True, kw_only=True)
class Density:
    """Shares of the data per unit of degree or value, in logarithmic bins that hold any."""

    centres: tuple[float, ...] = ()
    densities: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class HumpTest(Shown):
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


def find_hump(sample: Sample, seed: int, runner: Runner) -> HumpTest:
    """Test one network or sample for a hump that ends a power law, and measure it."""
    test = HumpTest(outcome="too_few", quantity=sample.quantity, density=_density(sample))
    if sample.size < FEWEST_VALUES:
        return test
    seed = derive_seed(seed, "hump")
    generator, scan = np.random.default_rng(seed), Scan(sample)
    rise, excess = scan.strongest_excess(generator)
    if sample.quantity == "degree" and excess and excess.p_value <= LEVEL:
        m = int(min(sample.quantile(0.05), sample.size // 2))  # Overlooks a few stray low degrees.
        if excess.count <= _NODES_PER_FIRST_NODE * (m + 1) and sample.values[-1] < sample.size:
            baseline = _barabasi_albert(sample.size, m, seed, runner)
            rise, excess = scan.strongest_excess(generator, baseline)
    p_value = excess.p_value if excess else 1.0
    peak = excess if p_value <= LEVEL else None
    if peak and (lookalike := _lookalike(sample, scan, peak)):
        test, peak, p_value = replace(test, lookalike=lookalike), None, 1.0
    window = _window_below(sample, scan, peak) if peak else scan.power_law_part()
    if window is None:
        return replace(test, outcome="no_power_law")
    test = replace(test, outcome="no_hump", p_value=p_value, rise_p_value=rise, domain="I")
    return _measured(test, sample, window, peak, generator)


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


def _window_below(sample: Sample, scan: Scan, peak: Excess) -> tuple[float, float]:
    """Take an ensemble's window, so that the two measures compare, unless it holds too little."""
    straight = scan.widest_straight_window(below=peak.low)
    low, high = power_law_window(straight[0], sample.values[sample.values <= 1.2 * peak.high][-1])
    high = min(max(high, 4 * low), straight[1])
    held = sample.counts_between(np.array([low, high]))[0]
    return straight if high < 3 * low or held < FEWEST_VALUES else (low, high)


def _measured(
    test: HumpTest,
    sample: Sample,
    window: tuple[float, float],
    peak: Excess | None,
    generator: np.random.Generator,
) -> HumpTest:
    """Add the power law and any hump above it, with intervals from redraws of the counts."""
    bins, seen = sample.binned(_BINS_PER_OCTAVE, window[0], 4 * peak.high if peak else window[1])
    counts = np.vstack([seen, generator.poisson(seen, (_REDRAWS, len(seen)))])
    inside = bins.lasts <= window[1] * (1 + 1e-9)
    laws = fit_power_laws(bins, counts, inside)
    prefactor = laws.prefactor(bins) / sample.size
    test = replace(
        test,
        has_power_law=True,
        exponent=estimate_among(laws.exponents[0], laws.exponents[1:]),
        prefactor=prefactor if 0 < prefactor < np.inf else None,
        window=(float(bins.firsts[0]), float(min(bins.lasts[inside][-1], sample.values[-1]))),
    )
    if peak is None:
        return test
    near = (bins.lasts >= peak.low) & (bins.firsts <= 2 * peak.high)
    heights, places, _ = find_peaks(bins, counts, laws, near, _BANDWIDTHS, _MARGIN)
    humpiness, position = (estimate_among(each[0], each[1:]) for each in (heights, places))
    if (domain := hump_domain(humpiness.estimate)) == "I":
        return test
    return replace(
        test, outcome="hump", has_hump=True, humpiness=humpiness, position=position, domain=domain
    )


def _barabasi_albert(n: int, m: int, seed: int, runner: Runner) -> Sample:
    """Return the mean counts of degrees over whole simulated networks."""
    model, count = BarabasiAlbert(m=m), max(_BASELINE_NODES // n, _FEWEST_BASELINE_NETWORKS)
    runs = run_ensemble(model, n, replicates=count, seed=seed, runner=runner, label="baseline")
    shares = runs.degree_distribution
    return Sample(values=np.arange(len(shares), dtype=np.float64), counts=n * shares)


def _density(sample: Sample) -> Density:
    if sample.size == 0:
        return Density()
    bins, counts = sample.binned(per_octave=4)
    held = counts > 0
    return Density(
        centres=tuple(np.exp(bins.log_centres[held]).tolist()),
        densities=tuple((counts / (sample.size * bins.widths))[held].tolist()),
        counts=tuple(counts[held].astype(int).tolist()),
    )
