"""One finished figure, and the drawing that several figures share."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgesat.measure.log_bins import LogBins
from edgesat.network import FloatArray
from edgesat.support.display import shown

_BINS_PER_OCTAVE = 24
_FEWEST_NODES_DRAWN = 10


@shown
@dataclass(frozen=True, kw_only=True, eq=False)
class Plate:
    """A figure with its caption, and the numbers that it shows."""

    title: str
    caption: str
    figure: Figure = field(repr=False)
    table: pl.DataFrame = field(repr=False)


def draw_distribution(
    ax: Axes, distribution: FloatArray, nodes: float, *, color: str, label: str, style: str = "-"
) -> None:
    """Draw P(k) on log axes, averaged over narrow bins that hold enough of `nodes` to trust."""
    (seen,) = np.nonzero(distribution)
    bins = LogBins.spanning(seen[0], seen[-1], per_octave=_BINS_PER_OCTAVE, step=1)
    shares = np.histogram(np.arange(len(distribution)), bins.edges, weights=distribution)[0]
    density = np.where(shares * nodes >= _FEWEST_NODES_DRAWN, shares / bins.widths, np.nan)
    ax.loglog(np.exp(bins.log_centres), density, style, color=color, label=label, linewidth=1.4)
    ax.set(xlabel="degree $k$", ylabel="$P(k)$")


def distribution_table(distribution: FloatArray, **constants: str | float) -> pl.DataFrame:
    """Tabulate P(k) where it is not 0, beside columns that say whose it is."""
    (degrees,) = np.nonzero(distribution)
    return pl.DataFrame({**constants, "k": degrees, "P": distribution[degrees]})


def title_panel(ax: Axes, title: str, color: str = "black") -> None:
    ax.set_title(title, loc="left", fontsize="medium", color=color)
