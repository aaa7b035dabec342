"""Figs 2, 4f and 5: the model beside data."""

import textwrap

import networkx
import numpy as np
import polars as pl
from matplotlib.axes import Axes

from edgesat.network import Network
from edgesat.paper.examples import INTERMEDIATE_COUPLING, Examples
from edgesat.paper.plate import Plate, title_panel
from edgesat.report.shape.hump_plots import plot_superposition
from edgesat.report.style import (
    ACCENT,
    BAND,
    DATA,
    MODEL,
    MUTED,
    add_legend,
    literal,
    new_figure,
    plain_log_ticks,
)
from edgesat.shape.superposition import Superposition
from edgesat.support.text import number, p_value

_MOST_NODES_IN_INSET = 150


def figure_2(examples: Examples) -> Plate:
    """Sums of prototypes, fitted to link weights and to sizes."""
    figure = new_figure(1, 2, panel=(4.6, 3.7))
    left, right = figure.axes
    tables = [
        _draw_superposition(left, examples.weights_fit, "a"),
        _draw_superposition(right, examples.sizes_fit, "b"),
    ]
    left.set(xlabel="link weight $w$", ylabel="$P(w)$")
    right.set(xlabel="size $x$", ylabel="$P(x)$")
    title_panel(left, f"(a) Adaptive oscillators, coupling {INTERMEDIATE_COUPLING:g}")
    _title_data(right, f"(b) {examples.sizes_title}", stand_in=examples.yeast is None)
    weights = examples.oscillators[INTERMEDIATE_COUPLING].weights
    return Plate(
        title="Fig. 2. Superposed prototypes",
        caption=f"(a) The {weights.size:,} link weights of {len(weights)} simulated oscillators. "
        f"{examples.weights_fit.summary} (b) {examples.sizes_title}. {examples.sizes_fit.summary}",
        figure=figure,
        table=pl.concat(tables, how="diagonal_relaxed"),
    )


def figure_5(examples: Examples) -> Plate:
    """A network's survival function, in the band of the model's."""
    fit, degrees = examples.network_fit, np.sort(examples.linked_degrees)
    band, grid = fit.band, np.array(fit.band.degrees)
    observed = 1 - np.searchsorted(degrees, grid, side="right") / len(degrees)
    figure = new_figure(panel=(5.6, 4.0))
    ax = figure.axes[0]
    ax.fill_between(grid, band.low, band.high, color=BAND, linewidth=0, alpha=0.6)
    ax.plot(grid, band.mean, color=MODEL, linewidth=1.4, label=_model_label(examples))
    ax.plot(grid, band.low, "--", color=MODEL, linewidth=0.9, label="5% and 95% quantiles")
    ax.plot(grid, band.high, "--", color=MODEL, linewidth=0.9)
    shown = grid <= degrees[-1]
    ax.plot(grid[shown], observed[shown], "o", color=ACCENT, markersize=4, label="observed")
    last = grid[np.array(band.high) > 0].max(initial=degrees[-1])
    ax.set(xlabel="degree $k$", ylabel="$SF(k)$", xlim=(0, last + 2), ylim=(-0.02, 1.03))
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small", loc="upper right")
    _title_data(ax, examples.network_title, stand_in=examples.fly is None)
    if isinstance(examples.network, Network) and examples.network.n_nodes <= _MOST_NODES_IN_INSET:
        _draw_inset(ax, examples.network)
    columns = {"observed": observed, "mean": band.mean, "q05": band.low, "q95": band.high}
    return Plate(
        title="Fig. 5. A small real network",
        caption=f"{examples.network_title}: {len(degrees):,} linked nodes and "
        f"{examples.network.n_edges:,} edges. SF(k) is the share of nodes above degree k. The "
        f"lines are from {fit.replicates:,} networks, with m chosen from the degrees and p matched "
        f"to the edge count. The model is {'' if fit.rejected else 'not '}rejected (test p = "
        f"{p_value(fit.p_value)}; KS {fit.ks:.3f}, where {fit.ks_expected:.3f} is usual).",
        figure=figure,
        table=pl.DataFrame({"data": examples.network_title, "k": grid, **columns}),
    )


def draw_network_distribution(ax: Axes, examples: Examples) -> pl.DataFrame:
    """Draw Fig. 4f, and return its numbers."""
    band, degrees = examples.network_fit.band, examples.linked_degrees
    tops = np.array(band.degrees)
    widths = np.diff(tops)
    k = tops[1:] - (widths - 1) / 2
    model = -np.diff(band.mean) / widths
    observed = np.histogram(degrees, tops + 0.5)[0] / len(degrees) / widths
    drawn = model * widths * len(degrees) > 0.01
    ax.loglog(k[drawn], model[drawn], color=MODEL, linewidth=1.4, label=_model_label(examples))
    ax.loglog(k[observed > 0], observed[observed > 0], "o", color=ACCENT, ms=4, label="observed")
    ax.set(xlabel="degree $k$", ylabel="$P(k)$")
    plain_log_ticks(ax)
    add_legend(ax)
    _title_data(ax, f"(f) {examples.network_title}", stand_in=examples.fly is None)
    columns = {"k": k, "P": model, "observed": observed, "data": examples.network_title}
    return pl.DataFrame({"panel": "f", **columns})


def _model_label(examples: Examples) -> str:
    if examples.network_fit.rejected:
        return "closest model (rejected)"
    found = (f"{name} = {number(value, 2)}" for name, value in examples.network_parameters.items())
    return ", ".join(["model", *found])


def _title_data(ax: Axes, title: str, *, stand_in: bool) -> None:
    lines = textwrap.wrap(title, 44, max_lines=3, placeholder="…")
    title_panel(ax, "\n".join(map(literal, lines)), ACCENT if stand_in else "black")


def _draw_inset(ax: Axes, network: Network) -> None:
    graph = network.to_networkx()
    inset = ax.inset_axes((0.56, 0.27, 0.44, 0.5))
    places = networkx.spring_layout(graph, seed=0)
    networkx.draw_networkx_edges(graph, places, ax=inset, edge_color=MUTED, width=0.4)
    networkx.draw_networkx_nodes(graph, places, ax=inset, node_color=DATA, node_size=9)
    inset.set_axis_off()


def _draw_superposition(ax: Axes, fit: Superposition, panel: str) -> pl.DataFrame:
    plot_superposition(fit, ax)
    curves = fit.curves
    if not curves.centres:
        ax.text(0.5, 0.5, "too few values to fit", ha="center", transform=ax.transAxes)
        return pl.DataFrame(schema={"panel": pl.String})
    parts = {f"prototype_{index}": part for index, part in enumerate(curves.parts, start=1)}
    return pl.DataFrame(
        {
            "panel": panel,
            "x": curves.centres,
            "observed": curves.observed,
            "fitted": curves.fitted,
            **parts,
        }
    )
