"""What `hump` found, for the terminal and as a page."""

from edgesat.findings import Findings
from edgesat.report import wording
from edgesat.report.shape.text import model_facts
from edgesat.report.style import Figure
from edgesat.report.terminal import WIDTH, labelled, wrap


def hump_facts(findings: Findings) -> list[tuple[str, str]]:
    """The evidence behind the answer, as labelled lines."""
    parts = {"Hump": findings.hump, "Tail": findings.tail, "Prototypes": findings.superposition}
    summaries = [(label, part.summary) for label, part in parts.items() if part]
    return summaries + model_facts(findings)


def summarise_hump(findings: Findings, width: int = WIDTH) -> str:
    """The answer, and its evidence."""
    facts = [*hump_facts(findings), ("Seed", f"{findings.provenance.seed}.")]
    blocks = [
        wrap(f"{findings.data.source}: {wording.size(findings.data)}", width),
        wrap(findings.shape, width) + labelled([("Caution", " ".join(findings.cautions))], width),
        labelled(facts, width),
    ]
    return "\n\n".join(map("\n".join, blocks))


def render_hump(findings: Findings, figure: Figure) -> str:
    """The same as a self-contained page, with the figure and its caption."""
    from edgesat.report.html import embed, render

    facts = model_facts(findings)
    return render("hump.html", found=findings, facts=facts, image=embed(figure), wording=wording)
