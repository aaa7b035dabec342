"""Several survival functions, each in its model's band, as in the paper's Fig. 5."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from edgesat.findings import Findings
from edgesat.report.style import SERIES, literal, new_figure, plain_log_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = "os^Dv<P"
_MOST_OVERLAID = 4
_MOST_PANELS = 24


@dataclass(frozen=True)
class Curve:
    """The share above each of `values`. A `band` has rows of degrees, mean, low and high."""

    label: str
    values: ArrayLike
    survival: ArrayLike
    band: ArrayLike | None


def look(index: int) -> dict[str, Any]:
    """The colour and marker of a series. The marker tells them apart in grey too."""
    return {"color": SERIES[index % len(SERIES)], "marker": _MARKERS[index % len(_MARKERS)]}


def draw_curves(ax: Axes, curves: Sequence[Curve], *, values: bool = False) -> None:
    """Draw the data as points, and each model's mean as a line in its band."""
    points, lowest, least, most = [], 0.5, math.inf, 0.0
    for index, curve in enumerate(curves):
        x, y = np.array([curve.values, curve.survival], dtype=float)
        x, y = x[(x > 0) & (y > 1e-12)], y[(x > 0) & (y > 1e-12)]
        points += ax.plot(x, y, linestyle="none", markersize=3.5, zorder=3, **look(index))
        lowest, least, most = y.min(initial=lowest), x.min(initial=least), x.max(initial=most)
        if curve.band is not None:
            degrees, mean, low, high = np.array(curve.band, dtype=float)[:, 1:]
            colour = look(index)["color"]
            ax.plot(degrees, mean, color=colour, linewidth=1)
            ax.fill_between(degrees, low, high, color=colour, alpha=0.2, linewidth=0)
    limits = (0.85 * least, 1.5 * most) if most else (0.85, 10)
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=(0.5 * lowest, 1.3))
    if values:
        ax.set(xlabel="value x", ylabel="share of values above x")
    else:
        ax.set(xlabel="degree k", ylabel="share of nodes above k")
    plain_log_ticks(ax)
    # Given explicitly, since Matplotlib hides labels that start with an underscore.
    labels = [textwrap.fill(literal(curve.label), 40, max_lines=2) for curve in curves]
    ax.legend(points, labels, frameon=False, fontsize="small", loc="lower left", handletextpad=0.2)


def draw_fits(fits: Sequence[tuple[str, Findings]]) -> Figure:
    """Draw each input's degrees in the 90% band of its best or closest model.

    Up to four share a panel. More get a panel each, on common axes, and only the first 24.
    """
    fits = fits[:_MOST_PANELS]
    curves = [_curve(name, findings) for name, findings in fits]
    kinds = [findings.data.kind == "values" for _, findings in fits]
    if len(fits) <= _MOST_OVERLAID and len(set(kinds)) <= 1:
        figure = new_figure(panel=(6, 4.2))
        draw_curves(figure.axes[0], curves, values=any(kinds))
        return figure
    columns = min(len(fits), 3)
    figure = new_figure(math.ceil(len(fits) / columns), columns, panel=(3.3, 2.5))
    for ax in figure.axes[len(fits) :]:
        ax.remove()
    for ax, curve, values in zip(figure.axes, curves, kinds, strict=True):
        draw_curves(ax, [curve], values=values)
    of_degrees = [ax for ax, values in zip(figure.axes, kinds, strict=True) if not values]
    limits = np.array([ax.axis() for ax in of_degrees])
    for ax in of_degrees:
        ax.axis((limits[:, 0].min(), limits[:, 1].max(), limits[:, 2].min(), limits[:, 3].max()))
        plain_log_ticks(ax)
    return figure


def _curve(name: str, findings: Findings) -> Curve:
    values, counts = findings.observed.values, findings.observed.counts
    survival = 1 - np.cumsum(counts) / max(sum(counts), 1)
    model = findings.shown_model
    if model is None:
        return Curve(name, values, survival, None)
    fit = findings.models[model]
    label = f"{name}: {model}{' (rejected)' if fit.rejected else ''}"
    band = fit.band
    return Curve(label, values, survival, [band.degrees, band.mean, band.low, band.high])
