"""Figs 6 and 7, and the continuity equation beside simulation."""

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.colors import to_hex

from edgesat.paper.plate import Plate, distribution_table, draw_distribution, title_panel
from edgesat.paper.study import NODES, TIMES, Study
from edgesat.paper.theory.continuity import distribution_gap
from edgesat.report.style import (
    ACCENT,
    DATA,
    MODEL,
    MUTED,
    SERIES,
    add_legend,
    new_figure,
    plain_log_ticks,
)

_FEWEST_NODES_AVERAGED = 5


def figure_6(study: Study) -> Plate:
    """Degree against time, simulated and from Eq. 3."""
    simulated, solved = study.growth.trajectories, study.solved_trajectories
    figure = new_figure(panel=(5.6, 4.0))
    ax, tables = figure.axes[0], []
    rows = zip(simulated.joined.tolist(), simulated.degrees, solved.degrees, SERIES, strict=False)
    for s, mean, theory, color in rows:
        ax.loglog(solved.times, theory, color=color, linewidth=1.3)
        ax.loglog(simulated.times, mean, "--", color=color, linewidth=1.3)
        ax.annotate(
            f"$s$ = {s}",
            (s, 2),
            (0, -11),
            textcoords="offset points",
            ha="center",
            color=color,
            fontsize="small",
        )
        table = {"s": s, "t": simulated.times, "k_simulated": mean, "k_equation_3": theory}
        tables.append(pl.DataFrame(table).drop_nans())
    ax.plot([], [], "--", color=DATA, linewidth=1.3, label="simulation")
    ax.plot([], [], color=DATA, linewidth=1.3, label="Eq. 3")
    ax.set(xlabel="time $t$ (nodes)", ylabel="degree $k(s,t)$", xlim=(16, 2200), ylim=(1.4, 380))
    plain_log_ticks(ax)
    add_legend(ax)
    return Plate(
        title="Fig. 6. Degree against time",
        caption=f"Nodes that joined at time s, with p = 1/24 and m = 2. Dashed: the mean of "
        f"{study.growth.replicates:,} networks. Solid: Eq. 3 by fourth-order Runge–Kutta, with "
        "F(k,t) from the fit of Fig. 7a and the simulated K(t).",
        figure=figure,
        table=pl.concat(tables),
    )


def figure_7(study: Study) -> Plate:
    """F(k,t) above P(k,t), with the crossover marked in both."""
    record, law = study.growth, study.law
    figure = new_figure(2, 1, panel=(6.0, 3.4))
    upper, lower = figure.axes
    upper.sharex(lower)
    tables = []
    for t, shade in zip(TIMES, np.linspace(0, 0.85, len(TIMES)), strict=True):
        color, curve = to_hex(colormaps["viridis"](shade)), record.saturation[t]
        distribution, crossover = record.degree_distribution(t), float(law.crossover(t))
        enough = curve.counts >= _FEWEST_NODES_AVERAGED
        degrees = curve.degrees[enough]
        upper.loglog(degrees, curve.saturation[enough], color=color, linewidth=1.6)
        upper.loglog(degrees, law(degrees, t), ":", color=DATA, linewidth=0.8)
        upper.plot(crossover, law(crossover, t), "o", color=color, markerfacecolor="white", ms=4.5)
        draw_distribution(
            lower, distribution, t * record.replicates, color=color, label=f"$t$ = {t}"
        )
        for ax in (upper, lower):
            ax.axvline(crossover, color=MUTED, linewidth=0.5, alpha=0.5, zorder=0)
        columns = {
            "t": t,
            "k": curve.degrees,
            "nodes": curve.counts,
            "P": distribution[curve.degrees],
            "F": curve.saturation,
            "F_equation_4": law(curve.degrees, t),
            "k_c": crossover,
        }
        tables.append(pl.DataFrame(columns))
    upper.plot([], [], color=DATA, linewidth=1.6, label="simulation")
    upper.plot([], [], ":", color=DATA, linewidth=0.8, label="Eq. 4")
    upper.plot([], [], "o", color=DATA, markerfacecolor="white", ms=4.5, label="$k_c$")
    upper.set(ylabel="$F(k,t)$")
    upper.legend(frameon=False, fontsize="small", loc="lower right")
    lower.set(ylabel="$P(k,t)$", ylim=(1e-5, 0.5))
    lower.legend(frameon=False, fontsize="small", loc="lower left")
    title_panel(upper, "(a) Saturation")
    title_panel(lower, "(b) Degree distribution")
    plain_log_ticks(lower)
    return Plate(
        title="Fig. 7. Saturation and the hump",
        caption=f"Means of {record.replicates:,} growing networks with p = 1/24 and m = 2. Grey "
        f"lines mark k_c. The fit of Eq. 4 gives A = {law.prefactor:.2f}, α = {law.alpha:.2f}, "
        f"β = {law.beta:.2f}, γ = {law.gamma:.2f}, B = {law.crossover_prefactor:.2f} and "
        f"λ = {law.lambda_:.2f}.",
        figure=figure,
        table=pl.concat(tables),
    )


def figure_continuity(study: Study) -> Plate:
    """P(k) from Eq. 5, which the paper states but does not solve."""
    simulated = study.ensemble().degree_distribution
    fitted, predicted = study.solved_distribution, study.predicted_distribution
    figure = new_figure(panel=(5.6, 4.0))
    ax, tables = figure.axes[0], []
    for label, distribution, color, style in (
        ("simulation", simulated, DATA, "-"),
        ("Eq. 5 with the fit of Eq. 4", fitted, ACCENT, "--"),
        ("Eq. 5 with the pair closure", predicted, MODEL, ":"),
    ):
        nodes = NODES * study.replicates
        draw_distribution(ax, distribution, nodes, color=color, label=label, style=style)
        tables.append(distribution_table(distribution, source=label))
    ax.set(ylim=(1e-5, 0.5), xlim=(1.7, 350))
    plain_log_ticks(ax)
    add_legend(ax)
    return Plate(
        title="Beyond the paper. The continuity equation, solved",
        caption="P(k) for 1,000 nodes, p = 1/24 and m = 2. Its KS distance from simulation is "
        f"{distribution_gap(fitted, simulated):.4f} with the fitted F(k,t), and "
        f"{distribution_gap(predicted, simulated):.4f} with the pair closure, which fits nothing.",
        figure=figure,
        table=pl.concat(tables),
    )
