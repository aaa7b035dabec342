"""A fit's result as one self-contained HTML page, or as one figure."""

from collections.abc import Callable
from itertools import zip_longest

from matplotlib.figure import Figure

from edgesat.findings import Findings
from edgesat.report import degree_plots, mechanism_plots, network_plots, wording
from edgesat.report.attributes import text as attribute_words
from edgesat.report.attributes.plots import attribute_images, plot_mixing
from edgesat.report.evidence_plots import plot_saturation, plot_structure
from edgesat.report.history import text as history
from edgesat.report.history.plots import history_images
from edgesat.report.html import embed_plot, render
from edgesat.report.sequence import sequence_images
from edgesat.report.shape.plots import plot_hump, plot_superposition, plot_tail
from edgesat.report.snapshot import statistic_plots
from edgesat.report.style import DATA, MODEL, literal, new_figure
from edgesat.report.wording import set_in_words


def render_report(findings: Findings) -> str:
    """Return a report that opens with the verdict, and needs no other file or network access."""
    return render(
        "report.html",
        found=findings,
        noun="value" if findings.data.kind == "values" else "degree",
        shown=findings.shown_model,
        titles=network_plots.titles(findings),
        effects=mechanism_plots.effects(findings),
        statistics=statistic_plots.standings(findings, degree_plots.chosen_fit(findings, None)[0]),
        images=_images(findings),
        figure=statistic_plots.figure,
        set_in_words=set_in_words,
        wording=wording,
        history_words=history,
        attribute_words=attribute_words,
    )


def draw_fit(findings: Findings) -> Figure:
    """The figure of ``--plot``: the degrees, the mechanisms, and each named attribute's mixing."""
    plots: list[Callable[..., object]] = [degree_plots.plot_survival]
    mixed = {name: each for name, each in findings.attributes.items() if each.mixing}
    plots += [] if mixed else [degree_plots.plot_distribution]
    if findings.mechanisms and not findings.only_describes:
        plots.append(mechanism_plots.plot_mechanisms)
    columns = min(count := len(plots) + len(mixed), 3)
    figure = new_figure(-(-count // columns), columns, panel=mechanism_plots.INCHES)
    for (name, each), ax in zip(mixed.items(), figure.axes, strict=False):
        plot_mixing(each, ax)
        ax.set_title(literal(name), fontsize="medium")
    for plot, ax in zip_longest(plots, figure.axes[len(mixed) :]):
        plot(findings, ax=ax) if plot else ax.remove()
    return figure


def _images(findings: Findings) -> dict[str, str]:
    """Draw each figure that has something to show."""
    images = sequence_images(findings.sequence, findings.repeats)
    square = (network_plots.SIDE_INCHES, network_plots.SIDE_INCHES)
    for index, sketch in enumerate(findings.sketches):
        images[f"network_{index}"] = embed_plot(
            network_plots.draw_sketch, sketch, MODEL if index else DATA, panel=square
        )
    if findings.mechanisms and not findings.only_describes:
        images["mechanisms"] = embed_plot(
            mechanism_plots.plot_mechanisms, findings, panel=mechanism_plots.INCHES
        )
    if findings.observed.values:
        images["survival"] = embed_plot(degree_plots.plot_survival, findings)
        images["distribution"] = embed_plot(degree_plots.plot_distribution, findings)
    if len(findings.models) > 1:
        images["every_model"] = embed_plot(degree_plots.plot_every_model, findings)
    if findings.hump and findings.hump.has_power_law:
        images["hump"] = embed_plot(plot_hump, findings.hump)
    if findings.tail and findings.tail.xmin is not None:
        images["tail"] = embed_plot(plot_tail, findings.tail)
    if findings.superposition and findings.superposition.curves.centres:
        images["superposition"] = embed_plot(plot_superposition, findings.superposition)
    if findings.structure and findings.structure.saturation:
        images["structure"] = embed_plot(plot_structure, findings.structure)
        images["saturation"] = embed_plot(plot_saturation, findings.structure)
    images |= attribute_images(findings)
    if findings.history:
        images |= history_images(findings.history)
    return images
