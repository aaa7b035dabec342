"""The classical answer: do the largest degrees or values follow a power law?"""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from edgesat.checks import whole_number
from edgesat.evidence.power_law import LARGEST_WHOLE, PowerLaw, bootstrap_power_law, fit_power_law
from edgesat.evidence.tail_rivals import LikelihoodRatio, compare_rivals
from edgesat.io.convert import as_data
from edgesat.network import FloatArray, Values
from edgesat.parallel import Runner
from edgesat.seeds import RNGLike, resolve_seed

TailVerdict = Literal["none", "rejected", "too_short", "rival_better", "undecided", "plausible"]

TAIL_LEVEL = 0.1
"""The classical level for this test, which errs against claiming a power law."""

_FEWEST_DISTINCT = 3
_FEWEST_IN_TAIL = 50
_NARROWEST_SPAN = 10
_FEWEST_REPLICATES = 19
_POINTS_DRAWN = 200

# From here on, whole numbers lie so close that they are as good as continuous.
_FINE_STEPS = 1000

# plfit's scan is quadratic and cannot be interrupted. These keep one call under a second.
_MOST_DISTINCT_WHOLE = 1000
_MOST_DISCRETE = 50_000
_MOST_CONTINUOUS = 10_000


@dataclass(frozen=True, kw_only=True)
class TailFit:
    """A power law fitted from `xmin` on. The numbers are None where the verdict is "none".

    Attributes
    ----------
    verdict : str
        The first that applies: "none" (under three distinct values), "rejected" (`p_value`
        at most 0.1), "too_short" (under 50 values, or under a decade), "rival_better",
        "undecided" (no better than an exponential) or "plausible".
    n, n_searched, n_tail : int
        The positive values; the largest of them, among which `xmin` was sought; those from it on.
    exponent_error : float
        The exponent's standard deviation over the bootstrap, in which `xmin` is chosen anew.
    p_value, p_value_error : float
        The bootstrap test of `ks`, and its Monte Carlo standard error.
    rivals : dict
        Likelihood ratios against ``lognormal``, ``exponential`` and ``truncated_power_law``.
    values, at_least : tuple of float
        For plots: up to 200 of the distinct values, and the share of the data from each on.
    """

    summary: str
    verdict: TailVerdict
    n: int
    n_searched: int
    discrete: bool
    xmin: float | None = None
    exponent: float | None = None
    exponent_error: float | None = None
    n_tail: int | None = None
    ks: float | None = None
    p_value: float | None = None
    p_value_error: float | None = None
    replicates: int = 0
    rivals: dict[str, LikelihoodRatio] = field(default_factory=dict)
    values: tuple[float, ...] = ()
    at_least: tuple[float, ...] = ()


def fit_tail(
    data: object,
    *,
    replicates: int | None = None,
    rng: RNGLike = None,
    runner: Runner | None = None,
) -> TailFit:
    """Fit and test a power-law tail, as Clauset, Shalizi and Newman (2009) do.

    Parameters
    ----------
    data : object
        Anything that `fit` takes. Zeros are left out.
    replicates : int, optional
        For the bootstrap, at least 19. By default up to 999, as the cost of a fit allows.

    Examples
    --------
    >>> from edgesat.network import Degrees
    >>> fit_tail(Degrees(degrees=np.full(20, 4))).summary
    'There is no tail to fit, and no exponent: the degrees take only 1 distinct value.'
    """
    seed, runner = resolve_seed(rng), runner or Runner()
    if replicates is not None:
        replicates = whole_number("replicates", replicates, least=_FEWEST_REPLICATES)
    data = as_data(data)
    noun, given = ("data", data.values) if isinstance(data, Values) else ("degrees", data.degrees)
    positive = np.sort(given[given > 0]).astype(np.float64)
    searched, discrete = _choose_sample(positive)
    values, at_least = _survival_points(positive)
    if (distinct := len(np.unique(searched))) < _FEWEST_DISTINCT:
        if len(searched) < len(positive):
            reason = f"the largest {noun} take fewer than {_FEWEST_DISTINCT} distinct values"
        elif distinct:
            reason = f"the {noun} take only {distinct} distinct value{'s' * (distinct > 1)}"
        else:
            reason = f"the {noun} hold nothing above zero"
        return TailFit(
            summary=f"There is no tail to fit, and no exponent: {reason}.",
            verdict="none",
            n=len(positive),
            n_searched=len(searched),
            discrete=discrete,
            values=values,
            at_least=at_least,
        )

    law = fit_power_law(searched, discrete=discrete)
    tail = searched[searched >= law.xmin]
    replicates = replicates or _default_replicates(len(searched), distinct, law)
    refits = bootstrap_power_law(searched, law, replicates=replicates, seed=seed, runner=runner)
    p_value = (1 + sum(refit.distance >= law.distance for refit in refits)) / (1 + replicates)
    rivals = compare_rivals(tail, law.xmin, discrete=discrete)
    verdict, summary = _judge(
        law, tail, p_value, rivals, "nodes" if noun == "degrees" else "values"
    )
    return TailFit(
        summary=summary,
        verdict=verdict,
        n=len(positive),
        n_searched=len(searched),
        discrete=discrete,
        xmin=law.xmin,
        exponent=law.exponent,
        exponent_error=float(np.std([refit.exponent for refit in refits], ddof=1)),
        n_tail=len(tail),
        ks=law.distance,
        p_value=p_value,
        p_value_error=math.sqrt(p_value * (1 - p_value) / replicates),
        replicates=replicates,
        rivals=rivals,
        values=values,
        at_least=at_least,
    )


def _choose_sample(ranked: FloatArray) -> tuple[FloatArray, bool]:
    """Return the values among which to seek x_min, and whether to fit them as whole numbers."""

    def largest(most: int) -> FloatArray:
        return ranked if len(ranked) <= most else ranked[ranked > ranked[-most - 1]]

    sample = largest(_MOST_DISCRETE)
    whole = np.all((sample == np.round(sample)) & (sample <= LARGEST_WHOLE))
    coarse = np.any(sample < _FINE_STEPS) and len(np.unique(sample)) <= _MOST_DISTINCT_WHOLE
    if whole and coarse:
        return sample, True
    return largest(_MOST_CONTINUOUS), False


def _default_replicates(n: int, distinct: int, law: PowerLaw) -> int:
    """Scale the effort by a model of plfit's cost, never by a clock, so that a seed repeats."""
    if law.discrete:
        steepness = min(max(law.exponent - 8, 0), 100)
        microseconds = 3000 + n + distinct * (40 + distinct / 10 + 25 * steepness)
    else:
        microseconds = 400 + n + distinct * n / 600
    allowed = min(300_000 + 700 * n, 5_000_000)
    step = _FEWEST_REPLICATES + 1
    return step * min(max(int(allowed / microseconds / step), 1), 50) - 1


def _survival_points(ranked: FloatArray) -> tuple[tuple[float, ...], tuple[float, ...]]:
    values, below = np.unique(ranked, return_index=True)
    if len(values) > _POINTS_DRAWN:
        from_top = np.geomspace(1, len(values), _POINTS_DRAWN // 2).round().astype(int)
        kept = np.union1d(len(values) - from_top, from_top - 1)
        values, below = values[kept], below[kept]
    return tuple(values.tolist()), tuple((1 - below / len(ranked)).tolist())


def _judge(
    law: PowerLaw, tail: FloatArray, p_value: float, rivals: dict[str, LikelihoodRatio], unit: str
) -> tuple[TailVerdict, str]:
    def number(value: float) -> str:
        return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"

    fitted = f"exponent {law.exponent:.2f} from {number(law.xmin)}, {len(tail):,} {unit}"
    test = f"p-value {p_value:.2g}"
    if p_value <= TAIL_LEVEL:
        return "rejected", (
            f"A power-law tail is rejected at the {TAIL_LEVEL:.0%} level "
            f"({test}; the closest has {fitted})."
        )
    if len(tail) < _FEWEST_IN_TAIL or tail[-1] < _NARROWEST_SPAN * law.xmin:
        return "too_short", (
            f"The tail is too short to support a power law: {len(tail):,} {unit}, from "
            f"{number(law.xmin)} to {number(tail[-1])}. It takes at least {_FEWEST_IN_TAIL} "
            "that span a factor of ten."
        )
    if better := [name for name, ratio in rivals.items() if ratio.favours == "rival"]:
        best = min(better, key=lambda name: rivals[name].log_ratio).replace("_", " ")
        return "rival_better", (
            f"A power-law tail is not rejected ({fitted}, {test}), but the {best} fits better."
        )
    if rivals["exponential"].favours != "power_law":
        return "undecided", (
            f"A power-law tail is not rejected ({fitted}, {test}), "
            "but cannot be told from an exponential."
        )
    caveat = "; a lognormal fits as well" if rivals["lognormal"].favours == "neither" else ""
    return "plausible", f"A power-law tail is plausible ({fitted}, {test}){caveat}."
