"""Each mechanism's answer, and the size of its effect."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from edgesat.answers import MechanismAnswer
from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.report.degree_plots import HasFindings, findings_of
from edgesat.report.style import DATA, MODEL, MUTED, axes_or_new
from edgesat.report.wording import ANSWERS, effect_in_figures, effect_in_words

INCHES = (4.8, 4.0)
_ORDER = ("yes", "unknown", "no")
_NEGLIGIBLE = "#e3e7ec"


@dataclass(frozen=True)
class Effect:
    """A mechanism's answer. Where nothing `fits`, its effect only describes the closest set."""

    mechanism: Mechanism
    answer: MechanismAnswer
    fits: bool

    @property
    def size(self) -> float | None:
        """The one value to show, if there is one that means something."""
        if (effect := self.answer.effect) is None:
            return None
        if not self.fits:
            return effect.estimate or None
        return effect.estimate if effect.determined and self.answer.needed != "no" else None

    @property
    def words(self) -> str:
        if self.size is None or self.answer.effect is None:
            return ""
        return effect_in_words(self.mechanism.name, self.answer.effect)

    @property
    def figures(self) -> str:
        if self.fits:
            return effect_in_figures(self.mechanism.name, self.answer)
        if self.size is None:
            return ""
        return self.mechanism.effect.in_figures(self.size)


def effects(findings: Findings) -> list[Effect]:
    """The mechanisms that a fit answers for, those that matter most first."""
    rows = [
        Effect(catalogue()[name], answer, not findings.only_describes)
        for name, answer in findings.mechanisms.items()
    ]
    return sorted(rows, key=lambda row: (_ORDER.index(row.answer.needed), row.size is None))


def plot_mechanisms(result: Findings | HasFindings, ax: Axes | None = None) -> Axes:
    """Draw each mechanism's effect with its 95% interval, and say whether it is needed.

    Shares of links run from none to all. Other effects have a scale each. Grey marks the sizes
    that count as negligible. Where nothing fits, hollow points describe the closest set of
    mechanisms, and there are no intervals.
    `result` is a fit that includes the composed model, as the default does.
    """
    findings = findings_of(result)
    if not (rows := effects(findings)):
        raise ParameterError("this fit names no mechanisms: that takes the composed model")
    ax = axes_or_new(ax, INCHES)
    for at, row in enumerate(rows):
        _draw_effect(ax, at, row)
    labels = [row.mechanism.phrase + f"\n{ANSWERS[row.answer.needed]}" * row.fits for row in rows]
    ax.set_yticks(range(len(rows)), labels)
    for label, row in zip(ax.get_yticklabels(), rows, strict=True):
        if row.answer.needed == "yes":
            label.set(color=MODEL, fontweight="bold")
    ax.set(xlim=(-0.04, 1.04), ylim=(len(rows) - 0.6, -0.7), xticks=[])
    ax.set_xlabel(
        "closest mix, rejected" if findings.only_describes else "effect, with its 95% interval",
        fontsize="small",
    )
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _draw_effect(ax: Axes, at: int, row: Effect) -> None:
    effect, small = row.answer.effect, row.mechanism.effect.small
    if effect is None:
        return
    least = min(1.15 * effect.low, 0)
    most = 1 if row.mechanism.effect.is_share else max(1.15 * effect.high, 8 * small)

    def place(value: float) -> float:
        return (max(value, least) - least) / (most - least)

    colour = {"yes": MODEL, "no": MUTED, "unknown": DATA}[row.answer.needed]
    ax.hlines(at, 0, 1, color=_NEGLIGIBLE, linewidth=1, zorder=0)
    ax.barh(at, place(small) - place(-small), 0.3, place(-small), color=_NEGLIGIBLE, zorder=0)
    if row.fits:
        ends = [place(effect.low), place(effect.high)]
        ax.plot(ends, [at, at], "|-", color=colour, linewidth=2, markersize=5)
    if row.size is not None:
        ax.plot(place(row.size), at, "o", color=colour, mfc=colour if row.fits else "white")
    unit = "of links" if row.mechanism.effect.is_share else ""
    text = f"{row.figures} {unit}" if row.figures else "" if row.fits else "off"
    ax.text(0, at - 0.2, text, va="bottom", color=colour, fontsize="small")
