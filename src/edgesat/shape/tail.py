"""The classical answer: do the largest degrees or values follow a power law?"""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from edgesat.measure.log_bins import Quantity, Sample
from edgesat.shape.hump_scan import FEWEST_VALUES, LEAST_SPAN
from edgesat.shape.power_law import LARGEST_WHOLE, bootstrap_power_law, fit_power_law
from edgesat.shape.tail_rivals import LikelihoodRatio, compare_rivals
from edgesat.support.display import Shown
from edgesat.support.parallel import Runner

TailVerdict = Literal["none", "rejected", "too_short", "rival_better", "undecided", "plausible"]

TAIL_LEVEL = 0.1
"""The classical level for this test, which errs against claiming a power law."""

FEWEST_REPLICATES = 19

_FEWEST_DISTINCT = 3
_ENOUGH_IN_TAIL = 50
_MOST_STRAYS = 9
_POINTS_DRAWN = 200
# Where the density changes by a thousandth from one whole number to the next, it is continuous.
_FINE_STEPS = 1000
# By default the bootstrap fits about this many distinct values in all.
_BOOTSTRAP_BUDGET = 10_000_000


@dataclass(frozen=True, kw_only=True)
class TailFit(Shown):
    """A power law fitted from `xmin` on. The numbers are None where the verdict is "none".

    Attributes
    ----------
    verdict : str
        The first that applies: "none" (nearly constant data), "rejected" (`p_value`
        at most 0.1), "too_short" (see `is_short`), "rival_better",
        "undecided" (no better than an exponential) or "plausible".
    n, n_searched, n_tail : int
        The positive values; those among which `xmin` was sought, which is all; those from it on.
    exponent_error : float
        The exponent's standard deviation over the bootstrap, in which `xmin` is chosen anew.
    p_value, p_value_error : float
        The bootstrap test of `ks`, and its Monte Carlo standard error.
    rivals : dict
        Likelihood ratios against ``lognormal``, ``exponential`` and ``truncated_power_law``.
    values, at_least : tuple of float
        For plots: up to 200 of the distinct values, and the share of the data from each on.
    """

    summary: str = ""
    verdict: TailVerdict
    n: int
    n_searched: int = field(repr=False)
    discrete: bool
    quantity: Quantity | None = None
    xmin: float | None = None
    exponent: float | None = None
    exponent_error: float | None = None
    n_tail: int | None = None
    ks: float | None = None
    p_value: float | None = None
    p_value_error: float | None = None
    replicates: int = 0
    rivals: dict[str, LikelihoodRatio] = field(default_factory=dict)
    values: tuple[float, ...] = field(default=(), repr=False)
    at_least: tuple[float, ...] = field(default=(), repr=False)

    @property
    def is_short(self) -> bool:
        """Whether the tail is too short for an exponent: in values, in span, or in precision."""
        if self.verdict == "too_short" or self.xmin is None or self.n_tail is None:
            return True
        # Two errors would take the exponent down to 1, where there is no such law.
        is_vague = (self.exponent or 0) - 2 * (self.exponent_error or 0) <= 1
        fewest = _ENOUGH_IN_TAIL if is_vague else FEWEST_VALUES
        return self.n_tail < fewest or self.values[-1] < LEAST_SPAN * self.xmin


def find_tail(sample: Sample, seed: int, runner: Runner, *, replicates: int | None) -> TailFit:
    """Fit a power-law tail, test it by bootstrap, and compare it with other laws."""
    whole = bool(np.all((sample.values % 1 == 0) & (sample.values < LARGEST_WHOLE)))
    values, at_least = _survival_points(sample)
    fit = TailFit(
        verdict="none",
        n=sample.size,
        n_searched=sample.size,
        discrete=whole,
        quantity=sample.quantity,
        values=values,
        at_least=at_least,
    )
    if _is_nearly_constant(sample):
        return fit
    law = fit_power_law(sample.values, sample.counts, discrete=whole)
    if whole and law.xmin >= _FINE_STEPS * law.exponent:
        law = fit_power_law(sample.values, sample.counts, discrete=False)
    tail = sample.values >= law.xmin
    replicates = replicates or _default_replicates(len(sample.values))
    refits = bootstrap_power_law(sample, law, replicates=replicates, seed=seed, runner=runner)
    p_value = (1 + sum(refit.distance >= law.distance for refit in refits)) / (1 + replicates)
    fit = replace(
        fit,
        discrete=law.discrete,
        xmin=law.xmin,
        exponent=law.exponent,
        exponent_error=float(np.std([refit.exponent for refit in refits], ddof=1)),
        n_tail=int(sample.counts[tail].sum()),
        ks=law.distance,
        p_value=p_value,
        p_value_error=math.sqrt(p_value * (1 - p_value) / replicates),
        replicates=replicates,
        rivals=compare_rivals(sample.values[tail], sample.counts[tail], discrete=law.discrete),
    )
    return replace(fit, verdict="rejected" if p_value <= TAIL_LEVEL else _judge_rivals(fit))


def _is_nearly_constant(sample: Sample) -> bool:
    """Whether nothing reaches twice the median, or all but a few strays are equal."""
    if len(sample.values) < _FEWEST_DISTINCT or sample.values[-1] < 2 * sample.quantile(0.5):
        return True
    return bool(sample.size - sample.counts.max() <= min(_MOST_STRAYS, sample.size / 20))


def _default_replicates(distinct: int) -> int:
    """Scale the effort by the data, never by a clock, so that a seed repeats."""
    step = FEWEST_REPLICATES + 1
    return step * min(max(_BOOTSTRAP_BUDGET // (distinct * step), 1), 50) - 1


def _survival_points(sample: Sample) -> tuple[tuple[float, ...], tuple[float, ...]]:
    values, at_least = sample.values, np.cumsum(sample.counts[::-1])[::-1]
    if len(values) > _POINTS_DRAWN:
        from_top = np.geomspace(1, len(values), _POINTS_DRAWN // 2).round().astype(int)
        kept = np.union1d(len(values) - from_top, from_top - 1)
        values, at_least = values[kept], at_least[kept]
    return tuple(values.tolist()), tuple((at_least / sample.size).tolist())


def _judge_rivals(fit: TailFit) -> TailVerdict:
    if fit.is_short:
        return "too_short"
    if any(ratio.favours == "rival" for ratio in fit.rivals.values()):
        return "rival_better"
    return "plausible" if fit.rivals["exponential"].favours == "power_law" else "undecided"
