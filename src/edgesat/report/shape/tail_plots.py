"""The plot of a power-law tail, and what the plots of a distribution's shape share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from edgesat.errors import ParameterError
from edgesat.report.style import ACCENT, DATA, MUTED, add_legend, axes_or_new, plain_log_ticks
from edgesat.shape.power_law import PowerLaw, share_at_least
from edgesat.shape.tail import TailFit
from edgesat.support.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

Part = TypeVar("Part")


def plot_tail(
    tail: object, ax: Axes | None = None, *, label: str | None = None, **style: Any
) -> Axes:
    """Draw the share of the data from each value on, with the fitted power law over its tail.

    `tail` is a result of `fit_tail` or `fit`, and `label` names what was measured. Further
    keywords, such as ``color=``, are Matplotlib's for the data's points.
    """
    fit = part_of(tail, "tail", TailFit, "fit_tail")
    ax = axes_or_new(ax)
    ax.set(xlabel=f"{label or fit.quantity or 'value'} x", ylabel="share at or above x")
    if not fit.values:
        return ax
    draw_points(ax, fit.values, fit.at_least, "data", style)
    if fit.xmin is not None and fit.exponent is not None and fit.n_tail is not None:
        law = PowerLaw(xmin=fit.xmin, exponent=fit.exponent, distance=0, discrete=fit.discrete)
        x = np.geomspace(fit.xmin, fit.values[-1], 60)
        share = share_at_least(law, x) * fit.n_tail / fit.n
        shown = share > 0.1 / fit.n
        name = "closest power law" if fit.is_short else f"exponent {fit.exponent:.2f}"
        doubt = {"rejected": " (rejected)", "too_short": " (too short a tail)"}.get(fit.verdict, "")
        ax.plot(x[shown], share[shown], "--" if doubt else "-", color=ACCENT, label=name + doubt)
        ax.axvline(fit.xmin, color=MUTED, linestyle=":", label=f"x_min = {number(fit.xmin)}")
    plain_log_ticks(ax)
    add_legend(ax)
    return ax


def part_of(result: object, key: str, kind: type[Part], verb: str) -> Part:
    """Return `result` if it is a `kind`, or else what a whole fit holds under `key`."""
    findings = getattr(result, "findings", result)
    part = getattr(findings, key, findings)
    if part is None:
        raise ParameterError(f"this fit has no {key} to draw; {verb} gives one")
    if not isinstance(part, kind):
        raise ParameterError(f"a result of {verb} or fit is needed, got {type(result).__name__}")
    return part


def draw_points(ax: Axes, x: ArrayLike, y: ArrayLike, name: str, style: dict[str, Any]) -> None:
    """Draw the data on log axes, in the caller's `style` over ours."""
    (points,) = ax.loglog(x, y, "o", color=DATA, markersize=3.5, label=name)
    points.set(**style)
