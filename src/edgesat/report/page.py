"""A fit's result as one self-contained HTML page."""

from edgesat.findings import Findings
from edgesat.report import wording
from edgesat.report.degree_plots import plot_distribution, plot_survival
from edgesat.report.evidence_plots import plot_history, plot_saturation, plot_structure, plot_tail
from edgesat.report.html import embed_plot, render
from edgesat.report.hump_plots import plot_hump, plot_superposition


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
        meanings={name: text for fit in standing for name, text in fit.meanings.items() if text},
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
        images["tail"] = embed_plot(plot_tail, findings.tail)
    if findings.superposition and findings.superposition.curves.centres:
        images["superposition"] = embed_plot(plot_superposition, findings.superposition)
    if findings.structure and findings.structure.saturation:
        images["structure"] = embed_plot(plot_structure, findings.structure)
        images["saturation"] = embed_plot(plot_saturation, findings.structure)
    if findings.history:
        images["history"] = embed_plot(plot_history, findings.history)
    return images
