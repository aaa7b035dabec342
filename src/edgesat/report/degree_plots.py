"""The observed degrees beside a fitted model's."""

from dataclasses import replace
from itertools import cycle
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.measure.log_bins import LogBins, Sample
from edgesat.network import FloatArray
from edgesat.report import style as look
from edgesat.report.style import Axes
from edgesat.report.wording import direction
from edgesat.snapshot.model_fit import ModelFit

_BINS_PER_OCTAVE, _FEWEST_BINS = 3, 12


class HasFindings(Protocol):
    @property
    def findings(self) -> Findings: ...


def plot_survival(
    findings: Findings | HasFindings, model: str | None = None, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw the share of linked nodes above each degree, in the band of a fitted model.

    `findings` is a result of `fit`. The `model` is by default the best, or the closest if all are
    rejected. Further keywords, such as ``color=``, are Matplotlib's for the data.
    """
    findings = findings_of(findings)
    (fit, label), sample = chosen_fit(findings, model), _observed(findings)
    if not sample.size:
        return _say_empty(ax)
    ax = labelled_axes(ax, sample.quantity, "share of {items} above {x}")
    survival, floor = 1 - np.cumsum(sample.counts) / sample.size, 0.5 / sample.size
    least, most = sample.values[[0, -1]]
    (steps,) = ax.step([0, *sample.values], [1, *survival], where="post", label="observed")
    steps.set(color=look.DATA, zorder=3)
    steps.set(**style)
    if fit is not None:
        k, mean, low, high = _staircase(fit)
        ax.plot(k, mean, color=look.MODEL, linewidth=1.3, label=label)
        ax.fill_between(k, low, high, color=look.BAND, linewidth=0, label="90% of its networks")
        least, most = k[mean < 1 - floor].min(initial=least), k[high > floor].max(initial=most)
    ax.set(xscale="log", yscale="log", xlim=(0.8 * least, 1.25 * most), ylim=(floor, 1.3))
    return look.finished(ax)


def plot_distribution(
    findings: Findings | HasFindings, model: str | None = None, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw P(k) on log axes, in bins that widen with k, and shade the ranges that a model misses.

    The arguments are those of `plot_survival`.
    """
    findings = findings_of(findings)
    (fit, label), sample = chosen_fit(findings, model), _observed(findings)
    if not sample.size:
        return _say_empty(ax)
    ax, bins = labelled_axes(ax, sample.quantity), _bins(sample, fit)
    centres, shares = np.exp(bins.log_centres), sample.counts_between(bins.edges) / sample.size
    draw_points(ax, centres, shares / bins.widths, "observed", style)
    if fit is not None:
        expected = -np.diff(np.interp(bins.edges - 0.5, fit.band.degrees, fit.band.mean))
        # The model's far tail would squeeze the data into a corner.
        drawn = np.where(expected * sample.size > 0.02, expected / bins.widths, np.nan)
        ax.plot(centres, drawn, ".-", color=look.MODEL, linewidth=1.3, markersize=3, label=label)
        for side, colour in (("too many", look.ACCENT), ("too few", look.MUTED)):
            for index, miss in enumerate(m for m in fit.misses if direction(m) == side):
                span = max(miss.low - 0.5, 0.8), miss.high + 0.5
                name = None if index else f"{side} nodes"
                ax.axvspan(*span, color=colour, alpha=0.15, linewidth=0, label=name)
    return look.finished(ax, backed=bool(fit and fit.misses))


def plot_every_model(findings: Findings, ax: Axes) -> None:
    """Draw the survival function against each model's mean, dashed where it is rejected."""
    plot_survival(replace(findings, shown_model=None), ax=ax)
    for (name, fit), other in zip(findings.models.items(), cycle((*look.SERIES[1:], look.MUTED))):
        colour = look.MODEL if name == findings.shown_model else other
        line, label = "--" if fit.rejected else "-", chosen_fit(findings, name)[1]
        ax.plot(*_staircase(fit)[:2], line, color=colour, linewidth=1.1, label=label)
    ax.legend(frameon=False, fontsize="x-small", loc="lower left")


def findings_of(result: Findings | HasFindings) -> Findings:
    """Take a whole result, or its findings."""
    findings = getattr(result, "findings", result)
    if not isinstance(findings, Findings):
        raise ParameterError(f"this plot takes what fit returns, got {type(result).__name__}")
    return findings


def chosen_fit(findings: Findings, model: str | None) -> tuple[ModelFit | None, str]:
    """A model's fit and its label in a plot: by default the best, or else the closest."""
    name = model or findings.shown_model
    if name is None:
        return None, ""
    if name not in findings.models:
        fitted = ", ".join(findings.models) or "none"
        raise ParameterError(f"the model {name!r} was not fitted; fitted models: {fitted}")
    fit = findings.models[name]
    return fit, look.literal(name) + " (rejected)" * fit.rejected


def labelled_axes(ax: Axes | None, quantity: str, height: str = "P({x})") -> Axes:
    """Return the caller's axes or new ones, labelled for degrees or for any other values."""
    ax = look.axes_or_new(ax)
    x, items = ("k", "nodes") if quantity == "degree" else ("x", "values")
    ax.set(xlabel=f"{quantity} {x}", ylabel=height.format(x=x, items=items))
    return ax


def draw_points(ax: Axes, x: ArrayLike, y: ArrayLike, name: str, style: dict[str, Any]) -> None:
    """Draw the data that are above 0 on log axes, in the caller's `style` over ours."""
    shown = np.array([x, y])[:, np.greater(y, 0)]
    (points,) = ax.loglog(*shown, "o", color=look.DATA, markersize=3.5, zorder=3, label=name)
    points.set(**style)


def _observed(findings: Findings) -> Sample:
    values, counts = np.array([findings.observed.values, findings.observed.counts], dtype=float)
    sample = Sample(values=values, counts=counts, step=float(np.all(values % 1 == 0)))
    return replace(sample, quantity="value") if findings.data.kind == "values" else sample


def _say_empty(ax: Axes | None) -> Axes:
    ax = look.axes_or_new(ax)
    ax.text(0.5, 0.5, "no node has an edge", ha="center", transform=ax.transAxes)
    return ax


def _staircase(fit: ModelFit) -> FloatArray:
    """Return the band's rows, with steps where it has every degree and slopes where it skips."""
    band = np.array([fit.band.degrees, fit.band.mean, fit.band.low, fit.band.high], dtype=float)
    steps = np.flatnonzero(np.diff(band[0]) == 1)
    corners = band[:, steps]
    corners[0] += 1
    return np.insert(band, steps + 1, corners, axis=1)


def _bins(sample: Sample, fit: ModelFit | None) -> LogBins:
    least, most = (1, max(sample.values[-1], *fit.band.degrees)) if fit else sample.values[[0, -1]]
    per_octave = max(_BINS_PER_OCTAVE, _FEWEST_BINS / np.log2(1.001 * most / least))
    bins = LogBins.spanning(least, most, per_octave=per_octave, step=sample.step)
    if not sample.step:
        return bins
    # A bin past the largest degree would seem thin. One that ends where the band is known has the
    # model's exact share.
    edges = np.minimum(bins.edges, most + 0.5)
    known = np.union1d(fit.band.degrees, [0, most]) + 0.5 if fit else edges
    return replace(bins, edges=np.unique(known[np.searchsorted(known, edges)]))
