"""Plots of one sample's shape: its hump, its tail, and a sum of prototypes."""

from itertools import cycle
from typing import Any, TypeVar

import numpy as np

from edgesat.errors import ParameterError
from edgesat.report.degree_plots import draw_points, labelled_axes
from edgesat.report.shape.summaries import parameters_label
from edgesat.report.style import ACCENT, MODEL, MUTED, SERIES, Axes, finished
from edgesat.shape.hump import HumpTest
from edgesat.shape.power_law import PowerLaw, share_at_least
from edgesat.shape.superposition import Superposition
from edgesat.shape.tail import TailFit
from edgesat.support.text import number

Part = TypeVar("Part")


def plot_hump(test: object, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the binned distribution with its power-law part, and its hump if one was found.

    `test` is a result of `assess_hump` or `fit`. Further keywords, such as ``color=``, are
    Matplotlib's for the data's points.
    """
    test = part_of(test, "hump", HumpTest, "assess_hump")
    ax = labelled_axes(ax, test.quantity)
    centres, densities = test.density.centres, test.density.densities
    if not centres:
        return ax
    spread = np.exp(1 / np.sqrt(test.density.counts))
    ax.vlines(centres, densities / spread, densities * spread, color=MUTED, linewidth=0.7)
    draw_points(ax, centres, densities, "data, ± 1 s.e.", style)
    ax.set_ylim(ax.get_ylim()[0] / 3, ax.get_ylim()[1])  # Room for the legend.
    if test.window and test.exponent and test.prefactor:
        (low, high), exponent = test.window, test.exponent.estimate
        x = np.array([low, high, max(high, centres[-1])])
        law = test.prefactor * x**-exponent
        name = f"power law from {number(low)} to {number(high)}, exponent {exponent:.2f}"
        ax.plot(x[:2], law[:2], color=MODEL, label=name)
        ax.plot(x[1:], law[1:], ":", color=MODEL)
        if test.position and test.humpiness:
            peak, humpiness = test.position.estimate, test.humpiness.estimate
            foot = test.prefactor * peak**-exponent
            name = f"hump, humpiness {humpiness:.1f} (domain {test.domain})"
            ax.plot([peak] * 2, [foot, foot * (1 + humpiness)], "_-", color=ACCENT, label=name)
            ax.axvspan(test.position.low, test.position.high, color=ACCENT, alpha=0.12, lw=0)
    return finished(ax)


def plot_superposition(fit: object, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the binned distribution with the best sum of prototypes, and its parts if it fits.

    `fit` is a result of `fit_superposition`, or of `fit` on values. Further keywords, such as
    ``color=``, are Matplotlib's for the data's points.
    """
    fit = part_of(fit, "superposition", Superposition, "fit_superposition")
    ax, curves = labelled_axes(ax, fit.quantity), fit.curves
    if not curves.centres:
        return ax
    draw_points(ax, curves.centres, curves.observed, "data", style)
    ax.set_ylim(min(filter(None, curves.observed)) / 5, max(curves.observed) * 3)

    def draw(curve: tuple[float, ...], line: str, colour: str, name: str) -> None:
        ax.plot(curves.centres, np.ma.masked_less_equal(curve, 0), line, color=colour, label=name)

    if not fit.prototypes:
        draw(curves.fitted, "--", MUTED, "closest sum of prototypes (rejected)")
    elif len(fit.prototypes) == 1:
        draw(curves.fitted, "-", MODEL, parameters_label(fit.prototypes[0]))
    else:
        draw(curves.fitted, "-", MODEL, "sum of prototypes")
        for one, curve, colour in zip(fit.prototypes, curves.parts, cycle(SERIES[1:])):
            draw(curve, ":", colour, parameters_label(one))
    return finished(ax)


def plot_tail(
    tail: object, ax: Axes | None = None, *, label: str | None = None, **style: Any
) -> Axes:
    """Draw the share of the data from each value on, with the fitted power law over its tail.

    `tail` is a result of `fit_tail` or `fit`, and `label` names what was measured. Further
    keywords, such as ``color=``, are Matplotlib's for the data's points.
    """
    fit = part_of(tail, "tail", TailFit, "fit_tail")
    ax = labelled_axes(ax, label or fit.quantity or "value", "share at or above {x}")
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
    return finished(ax)


def part_of(result: object, key: str, kind: type[Part], verb: str) -> Part:
    """Return `result` if it is a `kind`, or else what a whole fit holds under `key`."""
    findings = getattr(result, "findings", result)
    part = getattr(findings, key, findings)
    if part is None:
        raise ParameterError(f"this fit has no {key} to draw; {verb} gives one")
    if not isinstance(part, kind):
        raise ParameterError(f"a result of {verb} or fit is needed, got {type(result).__name__}")
    return part
