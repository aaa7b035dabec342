"""Plots of one sample's hump, and of a superposition of prototypes."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from edgesat.report.shape.summaries import parameters_label
from edgesat.report.shape.tail_plots import draw_points, part_of
from edgesat.report.style import (
    ACCENT,
    MODEL,
    MUTED,
    SERIES,
    add_legend,
    axes_or_new,
    plain_log_ticks,
)
from edgesat.shape.hump import HumpTest
from edgesat.shape.superposition import Superposition

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_hump(test: object, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the binned distribution with its power-law part, and its hump if one was found.

    `test` is a result of `assess_hump` or `fit`. Further keywords, such as ``color=``, are
    Matplotlib's for the data's points.
    """
    test = part_of(test, "hump", HumpTest, "assess_hump")
    ax = _density_axes(ax, test.quantity)
    centres, densities = np.array(test.density.centres), np.array(test.density.densities)
    if len(centres) == 0:
        return ax
    spread = np.exp(1 / np.sqrt(test.density.counts))
    ax.vlines(centres, densities / spread, densities * spread, color=MUTED, linewidth=0.7)
    draw_points(ax, centres, densities, "data, ± 1 s.e.", style)
    ax.set_ylim(ax.get_ylim()[0] / 3, ax.get_ylim()[1])  # Room for the legend.

    if test.window and test.exponent and test.prefactor:
        prefactor, exponent = test.prefactor, test.exponent.estimate

        def law(*points: float) -> list[float]:
            return [prefactor * point**-exponent for point in points]

        name = f"power law, exponent {exponent:.2f}"
        ax.plot(test.window, law(*test.window), color=MODEL, label=name)
        beyond = (test.window[1], max(test.window[1], centres[-1]))
        ax.plot(beyond, law(*beyond), ":", color=MODEL)
        if test.position and test.humpiness:
            peak, humpiness = test.position.estimate, test.humpiness.estimate
            foot = law(peak)[0]
            name = f"hump, humpiness {humpiness:.1f} (domain {test.domain})"
            ax.plot([peak] * 2, [foot, foot * (1 + humpiness)], "_-", color=ACCENT, label=name)
            ax.axvspan(test.position.low, test.position.high, color=ACCENT, alpha=0.12, lw=0)
    plain_log_ticks(ax)
    add_legend(ax)
    return ax


def plot_superposition(fit: object, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the binned distribution with the best sum of prototypes, and its parts if it fits.

    `fit` is a result of `fit_superposition`, or of `fit` on values. Further keywords, such as
    ``color=``, are Matplotlib's for the data's points.
    """
    fit = part_of(fit, "superposition", Superposition, "fit_superposition")
    ax = _density_axes(ax, fit.quantity)
    centres, observed = np.array(fit.curves.centres), np.array(fit.curves.observed)
    if len(centres) == 0:
        return ax
    held = observed > 0
    draw_points(ax, centres[held], observed[held], "data", style)
    ax.set_ylim(observed[held].min() / 5, observed.max() * 3)

    def draw(curve: tuple[float, ...], line: str, colour: str, name: str) -> None:
        ax.plot(centres, np.ma.masked_less_equal(curve, 0), line, color=colour, label=name)

    if not fit.prototypes:
        draw(fit.curves.fitted, "--", MUTED, "closest sum of prototypes (rejected)")
    elif len(fit.prototypes) == 1:
        draw(fit.curves.fitted, "-", MODEL, parameters_label(fit.prototypes[0]))
    else:
        draw(fit.curves.fitted, "-", MODEL, "sum of prototypes")
        for one, curve, colour in zip(fit.prototypes, fit.curves.parts, cycle(SERIES[1:])):
            draw(curve, ":", colour, parameters_label(one, weighted=True))
    plain_log_ticks(ax)
    add_legend(ax)
    return ax


def _density_axes(ax: Axes | None, quantity: str) -> Axes:
    ax = axes_or_new(ax)
    symbol = "k" if quantity == "degree" else "x"
    ax.set(xlabel=f"{quantity} {symbol}", ylabel=f"P({symbol})")
    return ax
