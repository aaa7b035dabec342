"""The paper's figures, each with its caption and its numbers."""

import textwrap
from dataclasses import dataclass, field

import networkx
import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from edgesat.measure.hump import DOMAIN_THRESHOLDS
from edgesat.measure.log_bins import Sample
from edgesat.network import FloatArray, Network
from edgesat.paper.phase_diagram import draw_phase_diagrams
from edgesat.paper.study import MS, NODES, PS, TIMES, Example, M, P, Study, p_label
from edgesat.paper.sweep import DEFAULT_M, DEFAULT_P, sweep
from edgesat.paper.theory.closure import solve_closure
from edgesat.paper.theory.continuity import distribution_gap
from edgesat.report.degree_plots import draw_points, labelled_axes
from edgesat.report.shape.plots import plot_superposition
from edgesat.report.style import (
    ACCENT,
    BAND,
    DATA,
    MODEL,
    MUTED,
    SERIES,
    finished,
    literal,
    new_figure,
)
from edgesat.shape.superposition import Superposition
from edgesat.support.display import Shown
from edgesat.support.text import number

_ONE_PANEL = (5.6, 4.1)
# Points that rest on fewer nodes than these are too noisy to draw.
_FEWEST_NODES_COUNTED, _FEWEST_NODES_AVERAGED = 10, 5
_MOST_NODES_IN_INSET = 150


@dataclass(frozen=True, eq=False)
class Plate(Shown):
    """A figure with its caption, and the numbers that it shows."""

    title: str
    caption: str
    figure: Figure = field(repr=False)
    table: pl.DataFrame = field(repr=False)


def fig1(study: Study) -> Plate:
    """P(k) for five values of p."""
    figure, nodes = new_figure(panel=_ONE_PANEL), NODES * study.replicates
    ax, tables = figure.axes[0], []
    for p, color in zip(PS, (DATA, *SERIES), strict=False):
        shares = study.ensemble(p).degree_distribution
        _draw_mean(ax, shares, nodes, color, p_label(p) + " (Barabási–Albert)" * (p == 1))
        tables.append(_tabulate(shares, p=p, m=M))
    for exponent, prefactor, ends, side in ((1.5, 1.1, (8, 80), "left"), (3, 4, (12, 60), "right")):
        k = np.geomspace(*ends, 3)
        guide = prefactor * k**-exponent
        ax.plot(k, guide, "--", color=MUTED, linewidth=1)
        ax.text(k[1], guide[1], f"   $k^{{-{exponent}}}$   ", ha=side, va="center", color=DATA)
    ax.set(xlim=(1.7, 400), ylim=(3e-6, 0.8))
    finished(ax)
    caption = f"{_means(study)} and m = {M}. The dashed lines are guides."
    return Plate("Fig. 1. A power law that ends in a hump", caption, figure, pl.concat(tables))


def fig2(study: Study) -> Plate:
    """Sums of prototypes, fitted to link weights and to sizes."""
    figure, run = new_figure(1, 2, panel=(4.6, 3.7)), study.oscillators[0]
    left, right = figure.axes
    tables = [_draw_sum(left, study.weights_fit, "a"), _draw_sum(right, study.sizes_fit, "b")]
    left.set(xlabel="link weight w", ylabel="P(w)")
    right.set(xlabel="size x", ylabel="P(x)")
    _title(left, f"(a) Adaptive oscillators, coupling {run.coupling:g}")
    _title(right, "(b) ", study.yeast)
    caption = (
        f"(a) The {run.weights.size:,} link weights of {len(run.weights)} simulated oscillators. "
        f"{study.weights_fit.summary} (b) {study.yeast.title}. {study.sizes_fit.summary}"
    )
    table = pl.concat(tables, how="diagonal_relaxed")
    return Plate("Fig. 2. Superposed prototypes", caption, figure, table)


def fig3(study: Study) -> Plate:
    """The phase diagram."""
    p, m = (PS, MS) if study.quick else (DEFAULT_P, DEFAULT_M)
    replicates, seed = min(1000, study.replicates // 4), study.seed_for("sweep")
    grid = sweep(NODES, p=p, m=m, replicates=replicates, rng=seed, runner=study.runner)
    caption = (
        f"Each cell is the mean of {replicates:,} networks. Humpiness is the largest relative "
        "excess of P(k) over the power law below the hump. The paper gives no borders for its "
        f"domains: here II, III and IV begin at {', '.join(map(number, DOMAIN_THRESHOLDS))}. "
        "At p = 1 the excess is the m + 1 nodes of the start graph, not saturation."
    )
    return Plate("Fig. 3. Phase diagram", caption, draw_phase_diagrams(grid), grid.table())


def fig4(study: Study) -> Plate:
    """The effect of m at each p, and a small real network."""
    figure, tables = new_figure(3, 2, panel=(4.2, 2.8)), []
    for ax, letter, p in zip(figure.axes, "abcde", PS, strict=False):
        for m, color in zip(MS, SERIES, strict=False):
            shares = study.ensemble(p, m).degree_distribution
            _draw_mean(ax, shares, NODES * study.replicates, color, f"m = {m}")
            tables.append(_tabulate(shares, panel=letter, p=p, m=m))
        ax.set(xlim=(1.7, 420), ylim=(1e-5, 0.8))
        _title(finished(ax), f"({letter}) {p_label(p)}")

    ax, band, degrees = figure.axes[5], study.network_fit.band, study.linked
    tops, widths = np.array(band.degrees), np.diff(band.degrees)
    k, model = tops[1:] - (widths - 1) / 2, -np.diff(band.mean) / widths
    observed = np.histogram(degrees, tops + 0.5)[0] / len(degrees) / widths
    drawn = model * widths * len(degrees) > 0.01
    ax.plot(k[drawn], model[drawn], color=MODEL, linewidth=1.4, label=_model_label(study))
    draw_points(ax, k, observed, "observed", {"color": ACCENT})
    _title(finished(labelled_axes(ax, "degree")), "(f) ", study.fly)
    columns = {"panel": "f", "k": k, "P": model, "observed": observed, "data": study.fly.title}
    table = pl.concat([*tables, pl.DataFrame(columns)], how="diagonal_relaxed")
    caption = (
        f"(a–e) {_means(study)}. The shoulder in (a) is the m + 1 nodes of the start graph. "
        f"(f) {study.fly.title}, beside the model of Fig. 5."
    )
    return Plate("Fig. 4. The effect of m", caption, figure, table)


def fig5(study: Study) -> Plate:
    """A network's survival function, in the band of the model's."""
    fit, network, degrees = study.network_fit, study.fly.data, np.sort(study.linked)
    band, k, figure = fit.band, np.array(fit.band.degrees), new_figure(panel=_ONE_PANEL)
    observed, ax = 1 - np.searchsorted(degrees, k, side="right") / len(degrees), figure.axes[0]
    ax.plot(k, band.mean, color=MODEL, linewidth=1.4, label=_model_label(study))
    ax.fill_between(k, band.low, band.high, color=BAND, linewidth=0, label="5% to 95% quantiles")
    seen, last = k <= degrees[-1], k[np.array(band.high) > 0].max(initial=degrees[-1])
    ax.plot(k[seen], observed[seen], "o", color=ACCENT, markersize=4, label="observed")
    ax.set(xlabel="degree k", ylabel="SF(k)", xlim=(0, last + 2), ylim=(-0.02, 1.03))
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small", loc="upper right")
    _title(ax, "", study.fly)
    if isinstance(network, Network) and network.n_nodes <= _MOST_NODES_IN_INSET:
        graph, inset = network.to_networkx(), ax.inset_axes((0.56, 0.27, 0.44, 0.5))
        places = networkx.spring_layout(graph, seed=0)
        networkx.draw(graph, places, inset, edge_color=MUTED, width=0.4, node_size=9)
    caption = (
        f"{study.fly.title}: {len(degrees):,} linked nodes and {degrees.sum() // 2:,} edges. SF(k) "
        f"is the share of nodes above degree k. The band is from {fit.replicates:,} networks, with "
        "m chosen from the degrees and p matched to the edge count. The model is "
        f"{'' if fit.rejected else 'not '}rejected (p-value {fit.written_p_value}; KS distance "
        f"{fit.ks:.3f}, against {fit.ks_expected:.3f} for its own networks)."
    )
    columns = {"k": k, "observed": observed, "mean": band.mean, "q05": band.low, "q95": band.high}
    table = pl.DataFrame({"data": study.fly.title, **columns})
    return Plate("Fig. 5. A small real network", caption, figure, table)


def fig6(study: Study) -> Plate:
    """Degree against time, simulated and from Eq. 3."""
    simulated, solved = study.growth.trajectories, study.solved_trajectories
    figure, t = new_figure(panel=_ONE_PANEL), simulated.times
    ax, tables = figure.axes[0], []
    rows = zip(simulated.joined.tolist(), simulated.degrees, solved.degrees, SERIES, strict=False)
    for s, mean, theory, color in rows:
        ax.loglog(t, theory, t, mean, "--", color=color, linewidth=1.3)
        ax.text(s, 1.6, f"s = {s}", ha="center", color=color, fontsize="small")
        tables.append(pl.DataFrame({"s": s, "t": t, "k_simulated": mean, "k_equation_3": theory}))
    for line, label in (("--", "simulation"), ("-", "Eq. 3")):
        ax.plot([], [], line, color=DATA, linewidth=1.3, label=label)
    ax.set(xlabel="time t (nodes)", ylabel="degree k(s,t)", xlim=(16, 2200), ylim=(1.4, 380))
    finished(ax)
    caption = (
        "Nodes that joined at time s, with p = 1/24 and m = 2. Dashed: the mean of "
        f"{study.replicates:,} networks. Solid: Eq. 3 by the Runge–Kutta method, with F(k,t) from "
        "the fit of Fig. 7a and the simulated K(t)."
    )
    return Plate("Fig. 6. Degree against time", caption, figure, pl.concat(tables).drop_nans())


def fig7(study: Study) -> Plate:
    """F(k,t) above P(k,t), with the crossover marked in both."""
    record, law, figure, tables = study.growth, study.law, new_figure(2, 1, panel=(6.0, 3.4)), []
    upper, lower = figure.axes
    upper.sharex(lower)
    for t, color in zip(TIMES, colormaps["viridis"](np.linspace(0, 0.85, len(TIMES))), strict=True):
        curve, shares = record.saturation[t], record.degree_distribution(t)
        k, crossover = curve.degrees, float(law.crossover(t))
        enough = curve.counts >= _FEWEST_NODES_AVERAGED
        upper.loglog(k[enough], curve.saturation[enough], color=color, linewidth=1.6)
        upper.loglog(k[enough], law(k[enough], t), ":", color=DATA, linewidth=0.8)
        upper.plot(crossover, law(crossover, t), "o", color=color, markerfacecolor="white", ms=4.5)
        _draw_mean(lower, shares, t * record.replicates, color, f"t = {t}")
        for ax in (upper, lower):
            ax.axvline(crossover, color=MUTED, linewidth=0.5, alpha=0.5, zorder=0)
        columns = {"t": t, "k": k, "nodes": curve.counts, "P": shares[k], "F": curve.saturation}
        tables.append(pl.DataFrame(columns | {"F_equation_4": law(k, t), "k_c": crossover}))
    upper.legend(upper.lines[:3], ["simulation", "Eq. 4", "$k_c$"], frameon=False, fontsize="small")
    upper.set(ylabel="F(k,t)")
    lower.set(ylabel="P(k,t)", ylim=(1e-5, 0.5))
    _title(upper, "(a) Saturation")
    _title(finished(lower), "(b) Degree distribution")
    caption = (
        f"Means of {record.replicates:,} growing networks with p = 1/24 and m = 2. Grey lines mark "
        f"k_c. The fit of Eq. 4 gives A = {law.prefactor:.2f}, α = {law.alpha:.2f}, β = "
        f"{law.beta:.2f}, γ = {law.gamma:.2f}, B = {law.crossover_prefactor:.2f} and λ = "
        f"{law.lambda_:.2f}."
    )
    return Plate("Fig. 7. Saturation and the hump", caption, figure, pl.concat(tables))


def continuity(study: Study) -> Plate:
    """P(k) from Eq. 5, which the paper states but does not solve."""
    simulated, fitted = study.ensemble().degree_distribution, study.solved_distribution
    predicted = solve_closure(NODES, p=P, m=M).degree_distribution
    figure, tables = new_figure(panel=_ONE_PANEL), []
    for label, shares, color, line in (
        ("simulation", simulated, DATA, "-"),
        ("Eq. 5 with the fit of Eq. 4", fitted, ACCENT, "--"),
        ("Eq. 5 with the pair closure", predicted, MODEL, ":"),
    ):
        _draw_mean(figure.axes[0], shares, NODES * study.replicates, color, label, line)
        tables.append(_tabulate(shares, source=label))
    figure.axes[0].set(ylim=(1e-5, 0.5), xlim=(1.7, 350))
    finished(figure.axes[0])
    caption = (
        "P(k) for 1,000 nodes, p = 1/24 and m = 2. Its KS distance from simulation is "
        f"{distribution_gap(fitted, simulated):.4f} with the fitted F(k,t), and "
        f"{distribution_gap(predicted, simulated):.4f} with the pair closure, which fits nothing."
    )
    title = "Beyond the paper. The continuity equation, solved"
    return Plate(title, caption, figure, pl.concat(tables))


FIGURES = {draw.__name__: draw for draw in (fig1, fig2, fig3, fig4, fig5, fig6, fig7, continuity)}


def _draw_mean(
    ax: Axes, shares: FloatArray, nodes: float, color: ColorType, label: str, line: str = "-"
) -> None:
    """Draw P(k) on log axes, averaged over narrow bins that hold enough of `nodes` to trust."""
    (k,) = np.nonzero(shares)
    bins, held = Sample(values=k.astype(float), counts=shares[k]).binned(per_octave=24)
    density = np.where(held * nodes >= _FEWEST_NODES_COUNTED, held / bins.widths, np.nan)
    ax.loglog(np.exp(bins.log_centres), density, line, color=color, label=label, linewidth=1.4)
    labelled_axes(ax, "degree")


def _tabulate(shares: FloatArray, **constants: str | float) -> pl.DataFrame:
    """Tabulate P(k) where it is not 0, beside columns that say whose it is."""
    (k,) = np.nonzero(shares)
    return pl.DataFrame({**constants, "k": k, "P": shares[k]})


def _draw_sum(ax: Axes, fit: Superposition, panel: str) -> pl.DataFrame:
    plot_superposition(fit, ax)
    curves = fit.curves
    if not curves.centres:
        ax.text(0.5, 0.5, "too few values to fit", ha="center", transform=ax.transAxes)
        return pl.DataFrame(schema={"panel": pl.String})
    parts = {f"prototype_{index}": part for index, part in enumerate(curves.parts, start=1)}
    columns = {"x": curves.centres, "observed": curves.observed, "fitted": curves.fitted}
    return pl.DataFrame({"panel": panel, **columns, **parts})


def _title(ax: Axes, text: str, example: Example | None = None) -> None:
    lines = textwrap.wrap(text + (example.title if example else ""), 44, max_lines=3)
    color = ACCENT if example and example.is_stand_in else "black"
    ax.set_title("\n".join(map(literal, lines)), loc="left", fontsize="medium", color=color)


def _means(study: Study) -> str:
    return f"Mean degree distributions of {study.replicates:,} networks with {NODES:,} nodes"


def _model_label(study: Study) -> str:
    found = "".join(f", {name} = {number(at, 2)}" for name, at in study.network_parameters.items())
    return "closest model (rejected)" if study.network_fit.rejected else f"model{found}"
