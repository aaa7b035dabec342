"""Several survival functions, each in its model's band, as in the paper's Fig. 5."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgesat.findings import Findings
from edgesat.report.degree_plots import labelled_axes
from edgesat.report.style import SERIES, Axes, Figure, literal, new_figure, plain_log_ticks

_MARKERS = "os^Dv<P"
_MOST_OVERLAID, _MOST_PANELS = 4, 24

Curve = tuple[str, ArrayLike, ArrayLike | None]
"""A label; rows of values and the share above each; and a band's degrees, mean, low and high."""


def look(index: int) -> dict[str, Any]:
    """The colour and marker of a series. The marker tells them apart in grey too."""
    return {"color": SERIES[index % len(SERIES)], "marker": _MARKERS[index % len(_MARKERS)]}


def draw_curves(ax: Axes, curves: Sequence[Curve], *, values: bool = False) -> Axes:
    """Draw the data as points, and each model's mean as a line in its band."""
    points, lowest, least, most = [], 0.5, math.inf, 0.0
    for index, (_, observed, band) in enumerate(curves):
        x, y = np.array(observed, dtype=float)
        x, y = x[(x > 0) & (y > 1e-12)], y[(x > 0) & (y > 1e-12)]
        points += ax.plot(x, y, linestyle="none", markersize=3.5, zorder=3, **look(index))
        lowest, least, most = y.min(initial=lowest), x.min(initial=least), x.max(initial=most)
        if band is not None:
            degrees, mean, low, high = np.array(band, dtype=float)[:, 1:]
            colour = look(index)["color"]
            ax.plot(degrees, mean, color=colour, linewidth=1)
            ax.fill_between(degrees, low, high, color=colour, alpha=0.2, linewidth=0)
    limits = (0.85 * least, 1.5 * most) if most else (0.85, 10)
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=(0.5 * lowest, 1.3))
    labelled_axes(ax, "value" if values else "degree", "share of {items} above {x}")
    plain_log_ticks(ax)
    # Given explicitly, since Matplotlib hides labels that start with an underscore.
    labels = [textwrap.fill(literal(label), 40, max_lines=2) for label, *_ in curves]
    ax.legend(points, labels, frameon=False, fontsize="small", loc="lower left", handletextpad=0.2)
    return ax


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
    counts = findings.observed.counts
    observed = np.array([findings.observed.values, 1 - np.cumsum(counts) / max(sum(counts), 1)])
    if (model := findings.shown_model) is None:
        return name, observed, None
    band, fate = findings.models[model].band, " (rejected)" * findings.models[model].rejected
    return f"{name}: {model}{fate}", observed, [band.degrees, band.mean, band.low, band.high]
