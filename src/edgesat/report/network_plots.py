"""The network, drawn beside networks grown from its fit."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection

from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.io.convert import as_network
from edgesat.measure.sketch import Sketch, sketch
from edgesat.report.degree_plots import HasFindings, findings_of
from edgesat.report.layout import lay_out
from edgesat.report.style import DATA, MODEL, MUTED, axes_or_new, literal

SIDE_INCHES = 3.0
_PITCH = 2.3
_MOST_VECTOR_EDGES = 1000


def plot_networks(
    result: Findings | HasFindings | Mapping[str, object], ax: Axes | None = None
) -> Axes:
    """Draw the network beside two surrogates from the best model, or else from the closest.

    Nodes with more links are drawn larger. Of a large network only the neighbourhood of one
    typical node is drawn. The titles say so, and say where the model is rejected.
    `result` is the fit of a network with edges, or a dict of any networks by their titles.
    """
    if isinstance(result, Mapping):
        names, colours = list(map(str, result)), [DATA] * len(result)
        sketches = tuple(sketch(as_network(network)) for network in result.values())
    else:
        findings = findings_of(result)
        names, colours, sketches = titles(findings), [DATA, MODEL, MODEL], findings.sketches
    if not sketches:
        raise ParameterError("this fit holds no edges to draw")
    ax = axes_or_new(ax, (SIDE_INCHES * len(sketches), SIDE_INCHES + 0.3))
    for index, (drawn, name, colour) in enumerate(zip(sketches, names, colours, strict=False)):
        draw_sketch(drawn, colour, ax, at=_PITCH * index)
        part = "" if drawn.whole else "\none neighbourhood"
        ax.text(_PITCH * index, 1.1, literal(name) + part, ha="center", va="bottom", color=colour)
    ax.set(xlim=(-1.1, _PITCH * (len(sketches) - 1) + 1.1), ylim=(-1.07, 1.3))
    return ax


def titles(findings: Findings) -> list[str]:
    """What each of a fit's sketches shows."""
    if findings.history and findings.history.growth:
        return ["observed", *["the history's rule"] * (len(findings.sketches) - 1)]
    name = findings.shown_model
    doubt = " (rejected)" if name and findings.models[name].rejected else ""
    return ["observed", *[f"{name} model{doubt}"] * (len(findings.sketches) - 1)]


def draw_sketch(drawn: Sketch, colour: str, ax: Axes, *, at: float = 0) -> None:
    """Draw one network in the square of side 2 whose centre is `at` on the x axis."""
    ax.set(aspect="equal", xlim=(at - 1.07, at + 1.07), ylim=(-1.07, 1.07))
    ax.set_axis_off()
    if not drawn.ends:
        ax.text(at, 0, "no edges", ha="center", color=MUTED)
        return
    edges, degrees = np.reshape(drawn.ends, (-1, 2)), np.bincount(drawn.ends)
    places = lay_out(edges) + np.array([at, 0])
    faintness = min((200 / len(edges)) ** 0.35, 1)
    lines = LineCollection(list(places[edges]), color=colour, linewidth=0.8 * faintness, zorder=1)
    lines.set_alpha(0.5 * faintness)
    usual = 0.2 * max(len(degrees), 30) ** -0.33
    widths = np.minimum(usual * (degrees / degrees.mean()) ** 0.4, 0.13)
    discs = EllipseCollection(widths, widths, 0, units="xy", offsets=places, zorder=2)
    discs.set(offset_transform=ax.transData, facecolor=colour, edgecolor="white", linewidth=0.4)
    for each in lines, discs:
        each.set_rasterized(len(edges) > _MOST_VECTOR_EDGES)
        ax.add_collection(each, autolim=False)
