"""Each statistic of the data against the range that a model predicts."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.measure.statistics import STATISTICS, Statistic
from edgesat.report.degree_plots import HasFindings, chosen_fit, findings_of
from edgesat.report.style import ACCENT, BAND, DATA, MUTED, axes_or_new
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.predictions import Prediction
from edgesat.support.text import number


@dataclass(frozen=True)
class Standing:
    """Where the data stand on one statistic."""

    statistic: Statistic
    observed: float
    predicted: Prediction

    @property
    def misses(self) -> bool:
        return self.predicted.result != "predicted"

    @property
    def place(self) -> float:
        """From −1 to 1 across the range. A miss lies visibly beyond, and nears ±2 as it grows."""
        low, high = self.predicted.low, self.predicted.high
        offset, half = self.observed - (low + high) / 2, (high - low) / 2
        if not self.misses:
            return offset / half if half > 1e-9 else 0.0
        return (2 - 0.8 * half / abs(offset)) * (1 if offset > 0 else -1)

    @property
    def span(self) -> str:
        """The range in figures."""
        return " to ".join(dict.fromkeys(map(figure, (self.predicted.low, self.predicted.high))))


def figure(value: float) -> str:
    """Write a statistic, without the dust that rounding leaves on an exact zero."""
    return number(round(value, 9)).replace("-", "−", value < 0)


def standings(findings: Findings, fit: ModelFit | None) -> list[Standing]:
    """The statistics that the data have and `fit` predicts, in their usual order."""
    return [
        Standing(statistic, observed, fit.statistics[statistic.name])
        for statistic in STATISTICS
        if fit and statistic.name in fit.statistics
        if (observed := findings.statistics.get(statistic.name)) is not None
    ]


def plot_statistics(
    result: Findings | HasFindings, model: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each statistic of the network against the range that a fitted model predicts.

    The ranges are simultaneous: 95% of the model's networks lie within all of them at once.
    Each row has its own scale, which shrinks beyond the range.
    `result` is the fit of a network with edges, and `model` is as in `plot_survival`.
    """
    findings = findings_of(result)
    fit, label = chosen_fit(findings, model)
    if not (rows := standings(findings, fit)):
        raise ParameterError("this fit predicts no statistics: that takes a network's edges")
    ax = axes_or_new(ax, (6.4, 0.7 + 0.22 * len(rows)))
    ax.barh(range(len(rows)), 2, 0.55, -1, color=BAND)
    for at, row in enumerate(rows):
        colour, marker = (ACCENT, "D") if row.misses else (DATA, "o")
        ax.plot(row.place, at, marker, color=colour, markersize=4.5)
        ax.text(3.1, at, figure(row.observed), ha="right", va="center", color=colour, size="small")
        ax.text(3.3, at, row.span, va="center", color=MUTED, size="small")
    ax.set_yticks(range(len(rows)), [row.statistic.label for row in rows])
    ax.set_xticks([0, 2.8, 4.2], [label, "data", "95% range"])
    ax.set(xlim=(-2.2, 5.6), ylim=(len(rows) - 0.4, -0.7))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    return ax
