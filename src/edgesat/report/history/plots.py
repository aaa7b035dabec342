"""Plots of a history and of a forecast."""

from collections.abc import Sequence

import numpy as np

from edgesat.errors import ParameterError
from edgesat.history.outlook import BackTest, Outlook
from edgesat.history.result import HistoryFit
from edgesat.report import style
from edgesat.report.html import embed_plot
from edgesat.report.shape.plots import part_of
from edgesat.report.style import ACCENT, BAND, DATA, MODEL, MUTED, Axes


def history_images(history: HistoryFit) -> dict[str, str]:
    """The images that ``report_history.html`` shows, to add to its ``images``."""
    images = {}
    if history.kernel:
        images["history_kernel"] = embed_plot(plot_kernel, history)
    if history.p:
        images["history"] = embed_plot(plot_history, history)
    return images


def plot_kernel(history: object, ax: Axes | None = None) -> Axes:
    """Draw the attachment kernel A(k) with its 95% band: alone, and beside the other mechanisms."""
    history = part_of(history, "history", HistoryFit, "fit_history")
    if (alone := history.kernel) is None:
        raise ParameterError("this history has too few choices, or degrees, for a kernel")
    ax = style.axes_or_new(ax)
    curves = [
        (alone, DATA, "degree alone"),
        (history.adjusted_kernel, MODEL, "other mechanisms allowed for"),
    ]
    shown: list[float] = []
    for kernel, color, label in curves:
        if kernel:
            ax.fill_between(kernel.degrees, kernel.low, kernel.high, color=color, alpha=0.18, lw=0)
            ax.plot(kernel.degrees, kernel.estimate, "o-", color=color, markersize=4, label=label)
            shown += kernel.estimate
    ends = np.array(alone.degrees)[[0, -1]]
    ax.plot(ends, ends / alone.reference, ":", color=MUTED, label="in proportion to degree")
    ax.set(xscale="log", yscale="log", ylim=(min(shown) / 2.5, max(shown) * 2.5))
    ax.set(xlabel="degree k", ylabel=f"attraction A(k), relative to k = {alone.reference}")
    return style.finished(ax)


def plot_history(history: object, ax: Axes | None = None) -> Axes:
    """Draw the paper's p in each stretch and over all, with 95% intervals and change points."""
    history = part_of(history, "history", HistoryFit, "fit_history")
    if history.p is None or history.m is None:
        raise ParameterError("no newcomer follows the start of this history, so it has no p")
    ax, p = style.axes_or_new(ax), history.p
    ax.axhspan(p.low, p.high, color=BAND, linewidth=0)
    ax.axhline(p.estimate, color=MODEL, label=f"whole history, m = {history.m.estimate:.0f}")
    if history.windows:
        rows = [
            (w.first_edge, w.last_edge, w.p.estimate, w.p.low, w.p.high) for w in history.windows
        ]
        first, last, estimate, low, high = np.array(rows).T
        ax.hlines(estimate, first, last, color=DATA, linewidth=2, label="each stretch")
        ax.vlines((first + last) / 2, low, high, color=DATA, linewidth=1)
    elif history.edges:
        ax.set_xlim(right=sum(history.edges.values()))
    else:
        ax.set_xticks([])
    for index, point in enumerate(history.change_points):
        ax.axvline(point.edge, color=ACCENT, ls="--", label=None if index else "change point")
    ax.set(xlabel="edges formed", ylabel="p (descriptive)" if history.descriptive else "p")
    ax.set_xlim(left=0)
    ax.set_ylim(0, min(1.3 * ax.get_ylim()[1], 1.02))
    style.add_legend(ax)
    return ax


def plot_back_tests(tests: Sequence[BackTest], ax: Axes | None = None) -> Axes:
    """Draw the links that each hub gained in the back-tests, against the forecast."""
    ax, hubs = style.axes_or_new(ax), [hub for test in tests for hub in test.outlook.hubs]
    rows = [(x.degree.estimate, x.degree.low, x.degree.high, x.actual or 0) for x in hubs]
    estimate, low, high, actual = np.array(rows).T - [hub.now for hub in hubs]
    missed = (actual < low) | (actual > high)
    for shown, color, label in (~missed, DATA, "within its band"), (missed, ACCENT, "outside it"):
        ax.plot(estimate[shown], actual[shown], "o", color=color, markersize=3.5, label=label)
    ax.axline((0, 0), slope=1, color=MUTED, linestyle=":")
    ax.set(xlabel="new links forecast for a hub", ylabel="new links that it gained")
    style.add_legend(ax)
    return ax


def plot_outlook(outlook: Outlook, ax: Axes | None = None) -> Axes:
    """Draw a forecast of the degrees with its 95% band; for a back-test, also what happened."""
    ax, curve = style.axes_or_new(ax), outlook.survival
    is_test = curve.actual is not None
    ax.fill_between(curve.degrees, curve.low, curve.high, color=BAND, linewidth=0)
    ax.plot(curve.degrees, curve.now, ":", color=MUTED, label="before" if is_test else "now")
    ax.plot(curve.degrees, curve.estimate, color=MODEL, label="forecast")
    if curve.actual is not None:
        ax.plot(curve.degrees, curve.actual, "o", color=DATA, markersize=3.5, label="what happened")
    which = "Back-test: the last" if is_test else "The next"
    ax.set(xscale="log", yscale="log", xlabel="degree k", ylabel="nodes of degree k or more")
    ax.set_title(f"{which} {outlook.edges:,} edges", fontsize="medium")
    ax.set_ylim(bottom=0.7)
    return style.finished(ax)
