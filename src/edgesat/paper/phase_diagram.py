"""The two maps of a sweep, with users' fits marked on them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.measure.hump import DOMAIN_NAMES, DOMAIN_THRESHOLDS, EXPONENT_THRESHOLDS
from edgesat.network import FloatArray
from edgesat.paper.sweep import Sweep
from edgesat.report.degree_plots import findings_of
from edgesat.report.style import DATA, axes_or_new, literal, new_figure
from edgesat.support.estimate import Estimate
from edgesat.support.text import number

_THRESHOLDS = {"exponent": EXPONENT_THRESHOLDS, "humpiness": DOMAIN_THRESHOLDS}
_COLOURS = {
    "exponent": ("#6baed6", "#bdd7e7", "#eff3ff"),
    "humpiness": ("#fff5eb", "#fdd9b4", "#fdae6b", "#f1833c"),
}
_BANDS = {
    "exponent": ("below 2", "2 to 2.5", "above 2.5"),
    "humpiness": tuple(f"{domain}\n{name}" for domain, name in DOMAIN_NAMES.items()),
}
_UNDEFINED = "#d9dce1"
_MOST_LABELS = 12


def plot_phase_diagram(
    sweep: Sweep,
    quantity: Literal["exponent", "humpiness"] = "humpiness",
    ax: Axes | None = None,
    *,
    fits: object = (),
    **style: Any,
) -> Axes:
    """Map the exponent or the humpiness over p and m, a square for each cell.

    `fits` is a result of `fit`, or several. Each is marked at its saturation model's p and m,
    with their intervals, or else the legend says why not. Further keywords, such as ``color=``,
    are Matplotlib's for those marks.
    """
    if not isinstance(sweep, Sweep):
        raise ParameterError(f"a result of sweep is needed, got {type(sweep).__name__}")
    if quantity not in _BANDS:
        raise ParameterError(f"quantity must be exponent or humpiness, got {quantity}")
    ax, p_values, m_values = axes_or_new(ax), sweep.p_values, sweep.m_values
    grid = np.full((len(m_values), len(p_values)), np.nan)
    for cell in sweep.cells:
        grid[m_values.index(cell.m), p_values.index(cell.p)] = getattr(cell.hump, quantity)

    names, colours = _BANDS[quantity], ListedColormap(_COLOURS[quantity])
    bands = np.ma.masked_array(np.digitize(grid, _THRESHOLDS[quantity]), np.isnan(grid))
    y, x = (np.arange(size + 1) - 0.5 for size in grid.shape)
    image = ax.pcolormesh(x, y, bands, cmap=colours, vmin=-0.5, vmax=len(names) - 0.5)
    ax.figure.colorbar(image, ax=ax).set_ticks(range(len(names)), labels=names, fontsize="small")
    if max(grid.shape) <= _MOST_LABELS:
        for (row, column), value in np.ndenumerate(grid):
            text = "–" if np.isnan(value) else f"{value:.2f}" if value < 10 else number(value, 2)
            # Above the middle, where a mark would hide it.
            ax.text(column, row + 0.27, text, ha="center", va="center", color=DATA, size="x-small")
    for axis, labels in ((ax.xaxis, map(_fraction, p_values)), (ax.yaxis, map(str, m_values))):
        names = tuple(labels)
        stride = -(-len(names) // _MOST_LABELS)
        axis.set_ticks(range(0, len(names), stride), names[::stride])
    undefined = "; grey: no power-law part" if np.isnan(grid).any() else ""
    ax.set(xlabel="p", ylabel="m", xlim=ax.get_xlim(), ylim=ax.get_ylim(), facecolor=_UNDEFINED)
    title = f"{quantity.capitalize()} at {sweep.nodes:,} nodes{undefined}"
    if quantity == "humpiness" and any(cell.p == 1 and cell.hump.position for cell in sweep.cells):
        title += "\nHumps at p = 1 are the start graph's m + 1 nodes"
    ax.set_title(title, fontsize="medium")
    _mark(ax, sweep, _findings(fits), style)
    return ax


def draw_phase_diagrams(sweep: Sweep, *, fits: object = ()) -> Figure:
    """Draw both maps side by side, on a figure that is ready for ``savefig``."""
    fits = _findings(fits)
    figure = new_figure(1, 2, panel=(5.6, 4.2 + 0.2 * len(fits)))
    plot_phase_diagram(sweep, "exponent", figure.axes[0], fits=fits)
    plot_phase_diagram(sweep, "humpiness", figure.axes[1], fits=fits)
    return figure


def why_unmarked(findings: Findings, sweep: Sweep) -> str | None:
    """Say why a fit has no place on the maps, or return None if it has one."""
    fit = findings.models.get("saturation")
    if fit is None:
        return "the saturation model was not fitted"
    if fit.rejected:
        return "the saturation model is rejected"
    if left_open := [name for name, value in fit.parameters.items() if not value.determined]:
        return f"the data leave {left_open[0]} open"
    p, m = fit.parameters["p"].estimate, fit.parameters["m"].estimate
    return None if sweep.covers(p, m) else f"p = {number(p)}, m = {m:g} is off the map"


def mark_place(ax: Axes, sweep: Sweep, p: Estimate, m: Estimate, **style: Any) -> Line2D:
    """Mark p and m with their intervals. What lies off the map is marked at its edge."""

    def places(value: Estimate, grid: Sequence[float]) -> FloatArray:
        logs = np.log([value.estimate, value.low, value.high])
        return np.interp(logs, np.log(grid), np.arange(len(grid)), -0.5, len(grid) - 0.5)

    x, y = places(p, sweep.p_values), places(m, sweep.m_values)
    bars = ax.plot(x[1:], [y[0]] * 2, "|-", [x[0]] * 2, y[1:], "_-", linewidth=1)
    (point,) = ax.plot(x[0], y[0], "o", ms=7, mfc="white", color="black", clip_on=False, zorder=3)
    point.set(**style)
    for bar in bars:
        bar.set_color(point.get_color())
    return point


def _findings(fits: Any) -> list[Findings]:
    return list(map(findings_of, fits if isinstance(fits, Iterable) else [fits]))


def _mark(ax: Axes, sweep: Sweep, fits: list[Findings], style: dict[str, Any]) -> None:
    handles = []
    for findings, marker in zip(fits, cycle("oD^sv*")):
        name = literal(findings.data.source)
        if reason := why_unmarked(findings, sweep):
            handles.append(Line2D([], [], linestyle="", label=f"Not marked: {name} ({reason})"))
            continue
        fit = findings.models["saturation"]
        p, m = fit.parameters["p"], fit.parameters["m"]
        at = f"p = {number(p.estimate, 2)}, m = {m.estimate:g}"
        own = {"marker": marker, "label": f"Fit of {name}, {fit.nodes:,} nodes: {at}"}
        handles.append(mark_place(ax, sweep, p, m, **own | style))
    if handles:
        below: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0, -0.14)}
        ax.legend(handles=handles, frameon=False, fontsize="small", borderaxespad=0, **below)


def _fraction(p: float) -> str:
    simple = Fraction(p).limit_denominator(999)
    is_plainer = float(simple) == p and (simple.numerator == 1 or simple.denominator < 10)
    return str(simple) if is_plainer else number(p, 2)
