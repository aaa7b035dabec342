"""Plots of the evidence beside the fit: structure and saturation."""

from typing import Any

import numpy as np

from edgesat.report import style
from edgesat.report.style import BAND, DATA, MODEL, MUTED, RIVAL, Axes
from edgesat.snapshot.structure import CORE_SATURATION, MeasureCheck, StructureCheck
from edgesat.support.text import number

_BESIDE: dict[str, Any] = {"textcoords": "offset points", "bbox": {"color": "white", "pad": 0}}


def plot_structure(check: StructureCheck, ax: Axes | None = None) -> Axes:
    """Draw each measure on its own scale, against the model's range and that of rewiring."""
    ax = style.axes_or_new(ax)
    measures = list(check.measures.values())
    for row, measure in enumerate(measures):
        _draw_measure(ax, row, measure)
    ax.set_yticks(range(len(measures)), [measure.label for measure in measures])
    ax.set(xlim=(-0.25, 1.25), ylim=(len(measures) - 0.5, -0.6), xticks=[])
    ax.set_xlabel("each row on its own scale; bars hold 95% of networks", fontsize="small")
    ax.spines["bottom"].set_visible(False)
    handles, labels = ax.get_legend_handles_labels()
    if once := dict(zip(labels, handles, strict=True)):
        above: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 0.98), "ncols": 3}
        ax.legend([*once.values()], [*once], frameon=False, fontsize="small", **above)
    return ax


def plot_saturation(check: StructureCheck, ax: Axes | None = None) -> Axes:
    """Draw the observed F(k) against the band that holds 95% of the model's networks."""
    ax = style.axes_or_new(ax)
    ax.set(xlabel="degree k", ylabel="saturation F(k)")
    if not check.saturation:
        return ax
    rows = [
        (np.sqrt(part.first * part.last), part.observed, part.median, part.low, part.high)
        for part in check.saturation
    ]
    k, observed, median, low, high = np.array(rows, dtype=float).T
    ax.loglog(k, observed, "o", color=DATA, markersize=4, label="data", zorder=3)
    if (grown := ~np.isnan(median)).any():
        ax.plot(k[grown], median[grown], color=MODEL, label="model")
        ax.fill_between(k[grown], low[grown], high[grown], color=BAND, label="95% of its networks")
    ax.axhline(CORE_SATURATION, color=MUTED, linestyle=":", label="edge of the saturated core")
    return style.finished(ax)


def _draw_measure(ax: Axes, row: int, measure: MeasureCheck) -> None:
    if measure.observed is None:
        ax.text(0.5, row, "not defined", ha="center", va="center", color=MUTED, fontsize="small")
        return
    offered = (("model", measure.model, MODEL, 0.0), ("rewired", measure.rewired, RIVAL, 0.22))
    ranges = [(name, band, colour, row + drop) for name, band, colour, drop in offered if band]
    marks = [measure.observed, *(end for _, band, _, _ in ranges for end in (band.low, band.high))]

    def place(value: float) -> float:
        span = max(marks) - min(marks)
        return (value - min(marks)) / span if span > 1e-9 else 0.5

    at = place(measure.observed)
    ax.plot([at, at], [row - 0.15, row + 0.37], color=DATA, linewidth=1.5, label="data", zorder=3)
    ax.text(at, row - 0.18, number(measure.observed), ha="center", va="bottom", fontsize="small")
    for name, band, colour, height in ranges:
        ends = [place(band.low), place(band.high)]
        ax.plot(ends, [height] * 2, "s-", color=colour, linewidth=5, markersize=4, label=name)
        for value, shift, side in ((band.low, -5, "right"), (band.high, 5, "left")):
            label = ax.annotate(number(value), (place(value), height), (shift, 0), **_BESIDE)
            label.set(ha=side, va="center", color=colour, fontsize="x-small", zorder=4)
