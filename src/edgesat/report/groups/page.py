"""A comparison of groups as a figure for a paper, and as a page."""

import textwrap
from typing import get_args

import numpy as np

from edgesat.groups.features import Kind
from edgesat.groups.results import Difference, GroupFindings
from edgesat.report.groups import tables, text
from edgesat.report.groups.survival import Curve, draw_curves, look
from edgesat.report.html import embed, render
from edgesat.report.style import DATA, MUTED, Axes, Figure, literal, new_figure

_PANELS = 4
_MOST_ROWS, _FEWEST_ROWS = 40, 5


def plot_groups(found: GroupFindings, ax: Axes) -> Axes:
    """Draw each group's survival function, in the band of the paper's model."""
    curves: list[Curve] = []
    for name, group in found.groups.items():
        band = [found.degrees, fit.mean, fit.low, fit.high] if (fit := group.paper) else None
        label = f"{name} (model rejected)" if fit and fit.rejected else name
        curves.append((label, [found.degrees, group.survival], band))
    return draw_curves(ax, curves, values=any(each.kind == "values" for each in found.measures))


def plot_measure(found: GroupFindings, column: int, ax: Axes) -> Axes:
    """Draw each unit as a point, beside its group's mean and 95% interval."""
    measure, by_animal = found.measures[column], dict[str | None, dict[int, list[float]]]()
    for place, (name, group) in enumerate(found.groups.items()):
        values = np.array([unit.values[column] for unit in group.units], dtype=float)
        # Steps of the golden ratio spread neighbouring values apart, without randomness.
        ranks = np.argsort(np.argsort(values))
        x = place - 0.12 + 0.26 * ((0.5 + 0.618 * ranks) % 1 - 0.5)
        ax.plot(x, values, linestyle="none", markersize=3, alpha=0.8, mew=0, **look(place))
        mean = measure.means[name]
        margin = np.abs([[mean.estimate - mean.low], [mean.high - mean.estimate]])
        ax.errorbar(place + 0.18, mean.estimate, margin, fmt="_", color=DATA, linewidth=1.2)
        for unit, point in zip(group.units, np.column_stack([x, values]).tolist(), strict=True):
            by_animal.setdefault(unit.animal, {}).setdefault(place, []).append(point)
    for animal, points in by_animal.items() if found.paired_animals else ():
        if animal is not None:
            centres = np.array([np.mean(each, axis=0) for each in points.values()])
            ax.plot(*centres.T, color=MUTED, linewidth=0.4, alpha=0.6, zorder=1)

    names = [_wrapped(name, 14, 2) for name in found.groups]
    ax.set(xticks=range(len(names)), xticklabels=names, xlim=(-0.55, len(names) - 0.5))
    if sum(min(len(name), 14) + 1 for name in names) > 20:
        ax.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    if measure.kind in text.SHARES:
        ax.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}")
        ax.set_ylabel("% of steps", fontsize="small")
    own = (d for d in found.differences if (d.kind, d.name) == (measure.kind, measure.name))
    chance = next((text.chance(found, d.p_value) for d in own if d.p_value), None)
    title = _wrapped(measure.label.replace("the paper's p", "p of the saturation model"), 21, 3)
    ax.set_title(title + (f"\np-value {chance}" if chance else ""), fontsize="small")
    return ax


def _wrapped(name: str, width: int, lines: int) -> str:
    return textwrap.fill(literal(name), width, max_lines=lines, placeholder="…")


def draw_comparison(found: GroupFindings) -> Figure:
    """Draw the survival functions beside p and the clearest differences, a page wide."""
    columns = _featured(found)
    figure = new_figure(2, 3, panel=(8.2 / 3, 2.2))
    grid, (main, *panels) = figure.add_gridspec(2, 3, width_ratios=(2.3, 1, 1)), figure.axes
    main.set_subplotspec(grid[:, 0])
    plot_groups(found, main)
    for place, (ax, column) in enumerate(zip(panels, columns, strict=False)):
        ax.set_subplotspec(grid[place // 2, 1 + place % 2])
        plot_measure(found, column, ax)
        if place + 2 < len(columns) and ax.get_xticklabels()[0].get_rotation():
            ax.tick_params(labelbottom=False)
    for ax in panels[len(columns) :]:
        ax.remove()
    for letter, ax in zip("abcde", figure.axes, strict=False):
        ax.annotate(letter, (0, 1), (-30, 6), "axes fraction", "offset points", fontweight="bold")
    return figure


def _featured(found: GroupFindings) -> list[int]:
    columns = {(each.kind, each.name): column for column, each in enumerate(found.measures)}
    clearest = tables.leading(found.differences, _PANELS, 1)
    keys = [(each.kind, each.name) for each in (*clearest, *found.differences)]
    keys.sort(key=lambda key: key != ("paper", "p"))
    return [columns[key] for key in dict.fromkeys(keys) if key in columns][:_PANELS]


def render_groups(found: GroupFindings) -> str:
    """Return a report that opens with the verdict and the figure, and needs no other file."""
    sections = []
    for kind in get_args(Kind):
        if own := [each for each in found.differences if each.kind == kind]:
            fewest = _MOST_ROWS if kind in ("paper", "mechanism", "values") else _FEWEST_ROWS
            rows = [(d.differs, _cells(found, d)) for d in tables.leading(own, _MOST_ROWS, fewest)]
            sections.append({"kind": kind, "rows": rows, "count": len(own)})
    groups = [(False, tables.group_cells(*each)) for each in found.groups.items()]
    context = {"sections": sections, "group_rows": groups, "image": embed(draw_comparison(found))}
    return render("groups.html", found=found, text=text, tables=tables, **context)


def _cells(found: GroupFindings, each: Difference) -> list[str]:
    pair = [f"{each.first}, {each.second}"] * (len(found.groups) > 2)
    return [text.label(each), *pair, *tables.difference_cells(found, each)]
