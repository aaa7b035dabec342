"""The observed degrees beside a fitted model's."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.network import FloatArray
from edgesat.report.style import (
    ACCENT,
    BAND,
    DATA,
    MODEL,
    MUTED,
    SERIES,
    add_legend,
    axes_or_new,
    literal,
    plain_log_ticks,
)
from edgesat.report.wording import direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from edgesat.snapshot.model_fit import ModelFit

_BINS_PER_DECADE = 8


class HasFindings(Protocol):
    @property
    def findings(self) -> Findings: ...


def plot_survival(
    findings: Findings | HasFindings, model: str | None = None, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw the share of linked nodes above each degree, in the band of a fitted model.

    Parameters
    ----------
    findings : FitResult or Findings
    model : str, optional
        By default the best model, or the closest if all are rejected.
    ax : Axes, optional
    **style
        Matplotlib's keywords for the data, such as ``color=``.
    """
    findings = findings_of(findings)
    fit, label = chosen_fit(findings, model)
    ax = axes_or_new(ax)
    values, counts = _observed(findings)
    if not len(values):
        return _say_empty(ax)

    survival = 1 - np.cumsum(counts) / counts.sum()
    floor = 0.5 / counts.sum()
    least, most = values[0], values[-1]
    ax.step([0, *values], [1, *survival], where="post", **_styled(style))
    if fit is not None:
        degrees, mean, low, high = _staircase(fit)
        ax.plot(degrees, mean, color=MODEL, linewidth=1.3, label=label)
        ax.fill_between(degrees, low, high, color=BAND, linewidth=0, label="90% of its networks")
        least = degrees[mean < 1 - floor].min(initial=least)
        most = degrees[high > floor].max(initial=most)
    ax.set(xscale="log", yscale="log", xlim=(0.8 * least, 1.25 * most), ylim=(floor, 1.3))
    if findings.data.kind == "values":
        ax.set(xlabel="value x", ylabel="share of values above x")
    else:
        ax.set(xlabel="degree k", ylabel="share of nodes above k")
    plain_log_ticks(ax)
    add_legend(ax)
    return ax


def plot_distribution(
    findings: Findings | HasFindings, model: str | None = None, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw P(k) on log axes, in bins that widen with k, and shade the ranges that a model misses.

    The arguments are those of `plot_survival`.
    """
    findings = findings_of(findings)
    fit, label = chosen_fit(findings, model)
    ax = axes_or_new(ax)
    values, counts = _observed(findings)
    if not len(values):
        return _say_empty(ax)

    edges = _bin_edges(values, fit)
    widths = np.diff(edges)
    density = np.histogram(values, edges, weights=counts)[0] / counts.sum() / widths
    centres = np.sqrt(edges[:-1] * edges[1:])
    if _are_whole(values):
        centres = np.sqrt((edges[:-1] + 0.5) * (edges[1:] - 0.5))
    seen = density > 0
    ax.plot(centres[seen], density[seen], **_styled(style, marker="o", linestyle="", markersize=4))
    ax.set(xscale="log", yscale="log")
    if fit is not None:
        expected = -np.diff(np.interp(edges - 0.5, fit.band.degrees, fit.band.mean)) / widths
        # The model's far tail would squeeze the data into a corner.
        drawn = np.where(expected * widths * counts.sum() > 0.02, expected, np.nan)
        ax.plot(centres, drawn, ".-", color=MODEL, linewidth=1.3, markersize=3, label=label)
        for side, colour in (("too many", ACCENT), ("too few", MUTED)):
            for index, miss in enumerate(m for m in fit.misses if direction(m) == side):
                span = max(miss.low - 0.5, 0.8), miss.high + 0.5
                name = None if index else f"{side} nodes"
                ax.axvspan(*span, color=colour, alpha=0.15, linewidth=0, label=name)
    if findings.data.kind == "values":
        ax.set(xlabel="value x", ylabel="P(x)")
    else:
        ax.set(xlabel="degree k", ylabel="P(k)")
    plain_log_ticks(ax)
    add_legend(ax, backed=bool(fit and fit.misses))
    return ax


def plot_every_model(findings: Findings, ax: Axes) -> None:
    """Draw the survival function against each model's mean, dashed where it is rejected."""
    plot_survival(replace(findings, best_model=None, closest_model=None), ax=ax)
    for name, colour in zip(findings.models, cycle((*SERIES[1:], MUTED)), strict=False):
        fit, label = chosen_fit(findings, name)
        assert fit is not None
        ax.plot(
            *_staircase(fit)[:2],
            "--" if fit.rejected else "-",
            color=MODEL if name == findings.shown_model else colour,
            linewidth=1.1,
            label=label,
        )
    ax.legend(frameon=False, fontsize="x-small", loc="lower left")


def findings_of(result: Findings | HasFindings) -> Findings:
    """Take a whole result, or its findings."""
    findings = getattr(result, "findings", result)
    if not isinstance(findings, Findings):
        raise ParameterError(f"this plot takes what fit returns, got {type(result).__name__}")
    return findings


def _styled(style: dict[str, Any], **own: Any) -> dict[str, Any]:
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    defaults = {"color": DATA, "label": "observed", "zorder": 3, **own}
    return defaults | normalize_kwargs(style, Line2D)


def chosen_fit(findings: Findings, model: str | None) -> tuple[ModelFit | None, str]:
    """A model's fit and its label in a plot: by default the best, or else the closest."""
    name = model or findings.shown_model
    if name is None:
        return None, ""
    if name not in findings.models:
        fitted = ", ".join(findings.models) or "none"
        raise ParameterError(f"the model {name!r} was not fitted; fitted models: {fitted}")
    fit = findings.models[name]
    return fit, literal(name) + " (rejected)" * fit.rejected


def _observed(findings: Findings) -> tuple[FloatArray, FloatArray]:
    observed = findings.observed
    return np.array(observed.values, dtype=float), np.array(observed.counts, dtype=float)


def _say_empty(ax: Axes) -> Axes:
    ax.text(0.5, 0.5, "no node has an edge", ha="center", transform=ax.transAxes)
    return ax


def _staircase(fit: ModelFit) -> FloatArray:
    """Return the band's rows, with steps where it has every degree and slopes where it skips."""
    band = np.array([fit.band.degrees, fit.band.mean, fit.band.low, fit.band.high], dtype=float)
    steps = np.flatnonzero(np.diff(band[0]) == 1)
    corners = band[:, steps]
    corners[0] += 1
    return np.insert(band, steps + 1, corners, axis=1)


def _are_whole(values: FloatArray) -> bool:
    return bool(np.all(values % 1 == 0))


def _bin_edges(values: FloatArray, fit: ModelFit | None) -> FloatArray:
    """Return widening bins. Those of whole numbers end halfway between two of them."""
    whole = _are_whole(values)
    least = 1 if fit is not None else values[0]
    most = values[-1] if fit is None else max(values[-1], fit.band.degrees[-1])
    n_bins = max(int(_BINS_PER_DECADE * np.log10(most / least)), 3 * _BINS_PER_DECADE // 2)
    if not whole:
        return np.geomspace(0.999 * least, 1.001 * most, n_bins + 1)
    tops = np.geomspace(least, most, n_bins + 1)[1:].round()
    if fit is not None:
        # Ending a bin where the band is known makes the model's share of it exact.
        known = np.union1d(fit.band.degrees, [most])
        tops = known[np.searchsorted(known, tops)]
    edges: FloatArray = np.union1d([least - 1], tops) + 0.5
    return edges
