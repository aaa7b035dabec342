"""Figs 1, 3 and 4: how p and m shape the degree distribution."""

import numpy as np
import polars as pl

from edgesat.measure.hump import DOMAIN_THRESHOLDS
from edgesat.paper.example_figures import draw_network_distribution
from edgesat.paper.examples import Examples
from edgesat.paper.phase_diagram import draw_phase_diagrams
from edgesat.paper.plate import Plate, distribution_table, draw_distribution, title_panel
from edgesat.paper.study import MS, NODES, PS, M, Study, p_label
from edgesat.paper.sweep import DEFAULT_M, DEFAULT_P, sweep
from edgesat.report.style import DATA, MUTED, SERIES, new_figure, plain_log_ticks


def figure_1(study: Study) -> Plate:
    """P(k) for five values of p."""
    figure = new_figure(panel=(5.6, 4.2))
    ax, tables = figure.axes[0], []
    for p, color in zip(PS, (DATA, *SERIES), strict=False):
        distribution = study.ensemble(p).degree_distribution
        label = p_label(p) + (" (Barabási–Albert)" if p == 1 else "")
        draw_distribution(ax, distribution, NODES * study.replicates, color=color, label=label)
        tables.append(distribution_table(distribution, p=p, m=M))
    for exponent, prefactor, ends, side in ((1.5, 1.1, (8, 80), 1), (3, 4.0, (12, 60), -1)):
        k = np.array([ends[0], np.sqrt(np.prod(ends)), ends[1]])
        guide = prefactor * k**-exponent
        ax.plot(k, guide, "--", color=MUTED, linewidth=1)
        offset = (side * 16, side * 6)
        ax.annotate(
            f"$k^{{-{exponent}}}$",
            (k[1], guide[1]),
            offset,
            textcoords="offset points",
            ha="center",
            va="center",
            color=DATA,
        )
    ax.set(xlim=(1.7, 400), ylim=(3e-6, 0.8))
    ax.legend(frameon=False, fontsize="small", loc="lower left")
    plain_log_ticks(ax)
    return Plate(
        title="Fig. 1. A power law that ends in a hump",
        caption=f"Mean degree distributions of {study.replicates:,} networks with {NODES:,} nodes "
        f"and m = {M}. The dashed lines are guides.",
        figure=figure,
        table=pl.concat(tables),
    )


def figure_3(study: Study) -> Plate:
    """The phase diagram."""
    grid = sweep(
        NODES,
        p=PS if study.quick else DEFAULT_P,
        m=MS if study.quick else DEFAULT_M,
        replicates=min(1000, study.replicates // 4),
        rng=study.seed_for("sweep"),
        runner=study.runner,
    )
    thresholds = ", ".join(f"{threshold:g}" for threshold in DOMAIN_THRESHOLDS)
    return Plate(
        title="Fig. 3. Phase diagram",
        caption=f"Each cell is the mean of {grid.replicates:,} networks. Humpiness is the largest "
        "relative excess of P(k) over the power law below the hump. The paper gives no borders "
        f"for its domains: here II, III and IV begin at {thresholds}. At p = 1 the excess is "
        "the m + 1 nodes of the start graph, not saturation.",
        figure=draw_phase_diagrams(grid),
        table=grid.table(),
    )


def figure_4(examples: Examples) -> Plate:
    """The effect of m at each p, and a small real network."""
    study = examples.study
    figure = new_figure(3, 2, panel=(4.2, 2.8))
    tables = []
    for ax, letter, p in zip(figure.axes, "abcde", PS, strict=False):
        for m, color in zip(MS, SERIES, strict=False):
            distribution = study.ensemble(p, m).degree_distribution
            draw_distribution(
                ax, distribution, NODES * study.replicates, color=color, label=f"m = {m}"
            )
            tables.append(distribution_table(distribution, panel=letter, p=p, m=m))
        ax.set(xlim=(1.7, 420), ylim=(1e-5, 0.8))
        plain_log_ticks(ax)
        title_panel(ax, f"({letter}) {p_label(p)}")
    figure.axes[0].legend(frameon=False, fontsize="small")
    tables.append(draw_network_distribution(figure.axes[5], examples))
    return Plate(
        title="Fig. 4. The effect of m",
        caption=f"(a–e) Mean degree distributions of {study.replicates:,} networks with {NODES:,} "
        "nodes. The shoulder in (a) is the m + 1 nodes of the start graph. "
        f"(f) {examples.network_title}, beside the model of Fig. 5.",
        figure=figure,
        table=pl.concat(tables, how="diagonal_relaxed"),
    )
