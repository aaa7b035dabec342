"""Is there a hump? Measured for an ensemble, and tested for one network or sample."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgesat.engine.ensemble import Ensemble, run_ensemble
from edgesat.estimate import LEVEL, Estimate
from edgesat.evidence.hump_line import Line
from edgesat.evidence.hump_scan import FEWEST_VALUES, Excess, Scan
from edgesat.measure.hump import (
    Domain,
    Hump,
    hump_domain,
    measure_hump,
)
from edgesat.measure.log_bins import LogBins, Sample, tally
from edgesat.models.catalogue import BarabasiAlbert
from edgesat.network import Data, Values
from edgesat.parallel import Runner
from edgesat.seeds import RNGLike, derive_seed, resolve_seed

Outcome = Literal["hump", "no_hump", "no_power_law", "too_few"]

_BASELINE_NODES = 100_000
_FEWEST_BASELINE_NETWORKS = 20
# A hump with more nodes than this for each of the m + 1 first ones is not their doing.
_NODES_PER_FIRST_NODE = 10


@dataclass(frozen=True, kw_only=True)
class Density:
    """Shares of the data per unit of degree or value, in logarithmic bins that hold any."""

    centres: tuple[float, ...] = ()
    densities: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()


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
    exponent, prefactor, window
        The density ``prefactor * k**-exponent`` fitted over the window, both ends included.
    humpiness, position : Estimate or None
        The largest (P(k) − p(k)) / p(k), and where it is. None unless a hump was found.
    domain : {"I", "II", "III", "IV"} or None
        "I" where no hump can be resolved; None without a power-law part.
    quantity : {"degree", "value"}
    """

    outcome: Outcome
    summary: str
    has_hump: bool = False
    has_power_law: bool = False
    p_value: float | None = None
    exponent: Estimate | None = None
    prefactor: float | None = None
    window: tuple[float, float] | None = None
    humpiness: Estimate | None = None
    position: Estimate | None = None
    domain: Domain | None = None
    quantity: Literal["degree", "value"] = "degree"
    density: Density = Density()


def ensemble_hump(runs: Ensemble, *, m: int | None = None) -> Hump:
    """Measure the hump of an ensemble's mean degree distribution, as `measure_hump` does.

    By default `m` is the degree at which the distribution sets in.
    """
    shares = runs.degree_distribution
    largest = float(runs.max_degrees.mean())
    if m is None:
        # Skip the few nodes of a start graph that stay below the newcomers' degree.
        ahead = (shares[k : 2 * k + int(largest / 4)].max() for k in range(1, len(shares)))
        m = next((k for k, most in enumerate(ahead, start=1) if shares[k] > most / 10), 1)
    return measure_hump(shares, m=m, largest=largest, nodes=runs.replicates * runs.n_nodes)


def assess_hump(data: Data, *, rng: RNGLike = None, runner: Runner | None = None) -> HumpTest:
    """Test one network or sample for a hump that ends a power law, and measure it.

    A hump is a range that holds more than a power law fitted below it predicts, and after
    which the distribution falls away. Zeros are left out. For degrees, the hump that
    Barabási–Albert networks inherit from their first nodes does not count.

    Parameters
    ----------
    data : Network, Degrees or Values
    rng : int, SeedSequence or Generator, optional
    runner : Runner, optional
    """
    seed = derive_seed(resolve_seed(rng), "hump")
    sample = tally(data)
    quantity: Literal["degree", "value"] = "value" if isinstance(data, Values) else "degree"
    test = _assess(sample, quantity, seed, runner or Runner())
    return replace(test, quantity=quantity, density=_density(sample))


def _assess(sample: Sample, quantity: str, seed: int, runner: Runner) -> HumpTest:
    if sample.size < FEWEST_VALUES:
        return HumpTest(
            outcome="too_few",
            summary=f"Too few usable {quantity}s to look for a hump: {sample.size}, "
            f"where it takes {FEWEST_VALUES}.",
        )
    generator = np.random.default_rng(seed)
    scan = Scan.of(sample)
    excess = scan.strongest_excess(generator)
    if quantity == "degree" and excess is not None and excess.rise_p_value <= LEVEL:
        m = _onset(sample)
        if excess.count <= _NODES_PER_FIRST_NODE * (m + 1) and sample.values[-1] < sample.size:
            excess = scan.strongest_excess(
                generator, _barabasi_albert(sample.size, m, seed, runner)
            )
    p_value = 1.0 if excess is None else max(excess.rise_p_value, excess.fall_p_value)
    if excess is not None and p_value <= LEVEL:
        return _measure_hump(sample, scan, excess, p_value, quantity, generator)
    window = scan.power_law_part()
    if window is None:
        return HumpTest(
            outcome="no_power_law",
            summary=f"No power-law part can be made out in these {sample.size:,} {quantity}s, "
            "so a hump above one is not defined.",
        )
    line = Line.fit(sample, window, window[1], generator)
    rises = excess is not None and excess.rise_p_value <= LEVEL
    finding = (
        "An excess is seen, but no hump that ends the tail" if rises else "No hump is resolved"
    )
    return _no_hump(line, finding, p_value, quantity)


def _no_hump(line: Line, finding: str, p_value: float, quantity: str) -> HumpTest:
    low, high = line.window
    return HumpTest(
        outcome="no_hump",
        summary=f"{finding} (p-value {p_value:.2g}). {quantity.capitalize()}s from {_plain(low)} "
        f"to {_plain(high)} are near a power law with exponent {line.exponent.estimate:.2f}.",
        has_power_law=True,
        p_value=p_value,
        exponent=line.exponent,
        prefactor=line.prefactor,
        window=line.window,
        domain="I",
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


def _measure_hump(
    sample: Sample,
    scan: Scan,
    excess: Excess,
    p_value: float,
    quantity: str,
    generator: np.random.Generator,
) -> HumpTest:
    straight = scan.widest_straight_window(below=excess.low)
    line = Line.below(sample, straight, excess.high, generator)
    humpiness, position = line.peak(excess.low, 2 * excess.high)
    domain = hump_domain(humpiness.estimate)
    if domain == "I":
        return _no_hump(line, "An excess is too slight to count as a hump", p_value, quantity)
    return HumpTest(
        outcome="hump",
        summary=f"A hump near {quantity} {_plain(position.estimate)} lies above a power law with "
        f"exponent {line.exponent.estimate:.2f} (p-value {p_value:.2g}); humpiness "
        f"{humpiness.estimate:.1f} ({humpiness.low:.1f} to {humpiness.high:.1f}), domain {domain}.",
        has_hump=True,
        has_power_law=True,
        p_value=p_value,
        exponent=line.exponent,
        prefactor=line.prefactor,
        window=line.window,
        humpiness=humpiness,
        position=position,
        domain=domain,
    )


def _plain(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e12 else f"{value:.3g}"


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
