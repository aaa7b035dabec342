"""One network's answer to the paper's question, as one figure."""

import math
from dataclasses import replace
from importlib.resources import files
from itertools import product

import msgspec
from matplotlib.figure import Figure

from edgesat.findings import Findings
from edgesat.paper.phase_diagram import mark_place, plot_phase_diagram
from edgesat.paper.sweep import Sweep
from edgesat.report.degree_plots import plot_survival
from edgesat.report.shape.plots import plot_hump, plot_superposition
from edgesat.report.shape.summaries import parameters_label
from edgesat.report.shape.text import fitted_parts, is_description, on_degrees
from edgesat.report.style import add_legend, new_figure

STORED_SIZES = (100, 300, 1000, 3000, 10_000)
"""The sizes of the sweeps in ``maps/``, which ``validation/test_hump.py`` makes and checks."""

_MAP_NOTE = "Grey: no power-law part.\nHumps at p = 1 are the first m + 1 nodes."
_OUTCOMES = {
    "hump": "A power law that ends in a hump",
    "no_hump": "A power-law part, and no hump resolved",
    "no_power_law": "No power-law part can be made out",
    "too_few": "Too few to look for a hump",
}


def stored_sweep(nodes: int) -> Sweep:
    """Return the stored sweep whose networks are nearest to this size."""
    size = min(STORED_SIZES, key=lambda size: abs(math.log(size / max(nodes, 1))))
    stored = files("edgesat.paper") / "maps" / f"{size}.json"
    return msgspec.json.decode(stored.read_bytes(), type=Sweep)


def draw_hump_figure(findings: Findings) -> Figure:
    """Draw P(k) with its hump, the model beside the data (Fig. 5), and both maps of Fig. 3."""
    assert findings.hump is not None
    figure = new_figure(2, 2, panel=(4.5, 3.5))
    shape, model, exponents, humps = figure.axes
    parts, fit = fitted_parts(findings), findings.models.get("saturation")
    label = "\n".join(map(parameters_label, parts))
    label += " (a description only)" * is_description(findings)
    plot_hump(findings.hump, shape)
    if parts and findings.superposition:
        plot_superposition(findings.superposition, model)
        outcome, sweep = "Prototypes of the model", stored_sweep(findings.superposition.nodes or 0)
    else:
        plot_survival(findings, "saturation" if fit else None, model)
        outcome = f"Model of degrees: {on_degrees(fit) if fit else 'not fitted'}"
        sweep = stored_sweep(sum(findings.observed.counts))
    if fit:
        model.lines[-1].set_label(f"model: {label}".replace(" (", "\n("))
        add_legend(model)
    plot_phase_diagram(sweep, "exponent", exponents)
    plot_phase_diagram(sweep, "humpiness", humps)
    maps = (f"{name} of the model at {sweep.nodes:,} nodes" for name in ("Exponent", "Humpiness"))
    titles = _OUTCOMES[findings.hump.outcome], outcome, *maps
    for ax, letter, title in zip((shape, model, exponents, humps), "abcd", titles, strict=True):
        ax.set_title("")
        ax.set_title(f"({letter}) {title}", loc="left", fontsize="medium")

    for ax, part in product((exponents, humps), parts):
        if is_description(findings):  # A cross, as intervals would claim too much.
            p, m = (replace(at, low=at.estimate, high=at.estimate) for at in (part.p, part.m))
            mark_place(ax, sweep, p, m, marker="X")
        else:
            mark_place(ax, sweep, part.p, part.m)
    if parts:
        label += "; off the map" * any(not sweep.covers(x.p.estimate, x.m.estimate) for x in parts)
        figure.legend(humps.lines[-1:], [label], loc="outside lower left", frameon=False)
    figure.legend(
        [], [], title=_MAP_NOTE, title_fontsize="small", loc="outside lower right", frameon=False
    )
    return figure
