"""A fit's result as one self-contained HTML page."""

from functools import partial

from edgesat.findings import Findings
from edgesat.report import wording
from edgesat.report.degree_plots import plot_distribution, plot_survival
from edgesat.report.evidence_plots import plot_history, plot_saturation, plot_structure, plot_tail
from edgesat.report.html import embed_plot, render
from edgesat.report.hump_plots import plot_hump, plot_superposition

_MECHANISMS = {
    "random": "edges placed uniformly at random",
    "barabasi_albert": "preferential attachment alone",
    "saturation": "inside edges too, lost on linked pairs",
    "word_web": "inside edges at a rising rate, never lost",
    "attachment": "varied m, exponent and fitness; no inside edges",
    "extended": "varied m, exponent and fitness; inside edges",
}
_MEANINGS = {
    "p": "the chance that a step adds a node",
    "m": "the edges that a newcomer brings (their mean, where it varies)",
    "c": "step t adds c·t inside edges",
    "m_spread": "how much the edges of a newcomer vary",
    "a": "attachment is in proportion to degree to this power",
    "fitness_spread": "the standard deviation of log fitness",
}


def render_report(findings: Findings) -> str:
    """Return a report that opens with the verdict, and needs no other file or network access."""
    standing = [fit for fit in findings.models.values() if not fit.rejected]
    return render(
        "report.html",
        found=findings,
        noun="value" if findings.data.kind == "values" else "degree",
        shown=findings.shown_model,
        missed=[
            name
            for name, fit in findings.models.items()
            if fit.misses and name in (findings.shown_model, "saturation")
        ],
        meanings={
            name: meaning
            for name, meaning in _MEANINGS.items()
            if any(name in fit.parameters for fit in standing)
        },
        mechanisms=_MECHANISMS,
        images=_images(findings),
        wording=wording,
    )


def _images(findings: Findings) -> dict[str, str]:
    """Draw each figure that has something to show."""
    images = {}
    if findings.observed.values:
        images["survival"] = embed_plot(plot_survival, findings)
        images["distribution"] = embed_plot(plot_distribution, findings)
    if "saturation" in findings.models and findings.shown_model != "saturation":
        images["paper_survival"] = embed_plot(plot_survival, findings, "saturation")
        images["paper_distribution"] = embed_plot(plot_distribution, findings, "saturation")
    if findings.hump and findings.hump.has_power_law:
        images["hump"] = embed_plot(plot_hump, findings.hump)
    if findings.tail and findings.tail.xmin is not None:
        label = "value" if findings.data.kind == "values" else "degree"
        images["tail"] = embed_plot(partial(plot_tail, label=label), findings.tail)
    if findings.superposition and findings.superposition.curves.centres:
        images["superposition"] = embed_plot(plot_superposition, findings.superposition)
    if findings.structure and findings.structure.saturation:
        images["structure"] = embed_plot(plot_structure, findings.structure)
        images["saturation"] = embed_plot(plot_saturation, findings.structure)
    if findings.history:
        images["history"] = embed_plot(plot_history, findings.history)
    return images
