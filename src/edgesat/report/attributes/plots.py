"""The network coloured by an attribute, and its mixing against the predicted range."""

from matplotlib.axes import Axes

from edgesat.findings import Findings
from edgesat.measure.sketch import Sketch
from edgesat.report.html import embed_plot
from edgesat.report.network_plots import draw_sketch
from edgesat.report.style import BAND, DATA, MUTED, SERIES, add_legend, literal
from edgesat.snapshot.attributes.result import AttributeAnswers

_LONGEST_LABEL = 24


def attribute_images(findings: Findings) -> dict[str, str]:
    images = {}
    for at, each in enumerate(findings.attributes.values()):
        if each.mixing:
            images[f"mixing_{at}"] = embed_plot(plot_mixing, each)
        if each.classes and findings.sketches[0].whole:
            images[f"coloured_{at}"] = embed_plot(_draw_coloured, findings.sketches[0], each)
    return images


def _draw_coloured(drawn: Sketch, found: AttributeAnswers, ax: Axes) -> None:
    draw_sketch(drawn, MUTED, ax)
    ax.collections[-1].set_facecolor([(*SERIES, MUTED)[each] for each in found.classes])


def plot_mixing(found: AttributeAnswers, ax: Axes) -> None:
    rows, at = found.mixing, range(len(found.mixing))
    low, high = ([getattr(row.predicted, end) for row in rows] for end in ("low", "high"))
    ax.hlines(at, low, high, color=BAND, linewidth=12, label="predicted")
    ax.plot([row.by_degrees for row in rows], at, "x", color=MUTED, label="by degrees alone")
    ax.plot([row.observed for row in rows], at, "o", color=DATA, label="observed")
    ax.set_yticks(at, [literal(row.label[:_LONGEST_LABEL]) for row in rows])
    for label, colour in zip(ax.get_yticklabels()[:-1], SERIES * bool(found.classes), strict=False):
        label.set(color=colour, fontweight="bold")
    ax.set(xlabel="links", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    add_legend(ax)
