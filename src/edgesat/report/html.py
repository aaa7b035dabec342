"""Self-contained HTML pages: templates, and figures embedded in them."""

import base64
import io
from collections.abc import Callable

import jinja2

from edgesat._version import __version__
from edgesat.report.style import PANEL_INCHES, Figure, new_figure
from edgesat.support.text import counted, interval, listed, number, p_value, printable


def render(template: str, **context: object) -> str:
    """Fill a template from ``report/templates``, which extends ``base.html``.

    Every value is escaped, so users' text stays text.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edgesat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, counted=counted, listed=listed)
    environment.globals.update(interval=interval, p_value=p_value)
    return environment.get_template(template).render(version=__version__, **context)


def embed(figure: Figure) -> str:
    """Return `figure` as an address for ``<img src>`` that holds the whole SVG image."""
    import matplotlib

    image = io.BytesIO()
    # Without a fixed salt and date, the same figure would give different bytes.
    with matplotlib.rc_context({"svg.hashsalt": "edgesat"}):
        figure.savefig(image, format="svg", dpi=200, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def embed_plot(
    plot: Callable[..., object], *arguments: object, panel: tuple[float, float] = PANEL_INCHES
) -> str:
    """Draw ``plot(*arguments, ax=...)`` on a figure of its own, and embed that."""
    figure = new_figure(panel=panel)
    plot(*arguments, ax=figure.axes[0])
    return embed(figure)
