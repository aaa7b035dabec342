"""The plot of a power-law tail."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from edgesat.evidence.power_law import PowerLaw, share_at_least
from edgesat.evidence.tail import TailFit
from edgesat.report.style import ACCENT, DATA, MUTED, add_legend, axes_or_new, plain_log_ticks
from edgesat.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tail(tail: TailFit, ax: Axes | None = None, *, label: str = "degree") -> Axes:
    """Draw the share of the data from each value on, with the fitted power law over its tail."""
    ax = axes_or_new(ax)
    ax.set(xlabel=f"{label} x", ylabel="share at or above x")
    if not tail.values:
        return ax
    ax.loglog(tail.values, tail.at_least, "o", color=DATA, markersize=3, label="data")
    if tail.xmin is not None and tail.exponent is not None and tail.n_tail is not None:
        law = PowerLaw(xmin=tail.xmin, exponent=tail.exponent, distance=0, discrete=tail.discrete)
        x = np.geomspace(tail.xmin, tail.values[-1], 60)
        share = share_at_least(law, x) * tail.n_tail / tail.n
        shown = share > 0.1 / tail.n
        doubt = {"rejected": " (rejected)", "too_short": " (too short a tail)"}.get(
            tail.verdict, ""
        )
        name = f"exponent {tail.exponent:.2f}{doubt}"
        ax.plot(x[shown], share[shown], "--" if doubt else "-", color=ACCENT, label=name)
        ax.axvline(tail.xmin, color=MUTED, linestyle=":", label=f"x_min = {number(tail.xmin)}")
    plain_log_ticks(ax)
    add_legend(ax)
    return ax
