"""The look that every plot shares. Nothing here changes Matplotlib's global settings."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from edgesat.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
else:  # For annotations, so that Matplotlib loads only when something is drawn.
    Axes = Figure = Any

# After Okabe and Ito's palette, which colour-blind readers can tell apart.
DATA = "#1c2430"
MODEL = "#0072b2"
BAND = "#c6dff0"
ACCENT = "#d55e00"
RIVAL = "#009e73"
MUTED = "#7b8594"
SERIES = (MODEL, ACCENT, RIVAL, "#cc79a7", "#e69f00", "#56b4e9")

PANEL_INCHES = (4.8, 3.5)


def axes_or_new(ax: Axes | None, inches: tuple[float, float] = PANEL_INCHES) -> Axes:
    """Return the caller's axes as they are, or styled ones on a new pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return _styled(plt.figure(figsize=inches, layout=_layout()).add_subplot())


def new_figure(
    rows: int = 1, columns: int = 1, *, panel: tuple[float, float] = PANEL_INCHES
) -> Figure:
    """Make a figure for a file, with styled axes in ``figure.axes``, row by row.

    It is unknown to pyplot, so it opens no window and needs no closing.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout=_layout())
    for ax in figure.subplots(rows, columns, squeeze=False).flat:
        _styled(ax)
    return figure


def add_legend(ax: Axes, *, backed: bool = False) -> None:
    """Add a quiet legend where it hides the least; `backed` in white, to stand on shading."""
    ax.legend(frameon=backed, edgecolor="none", fontsize="small")


def plain_log_ticks(ax: Axes) -> None:
    """Label log axes 1, 2, 5, 10 where they span too few decades for powers of ten."""
    from matplotlib.ticker import LogLocator, NullFormatter

    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high / low < 300:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter(NullFormatter())


def finished(ax: Axes, *, backed: bool = False) -> Axes:
    """Give a plot its plain ticks and its legend."""
    plain_log_ticks(ax)
    add_legend(ax, backed=backed)
    return ax


def literal(text: str) -> str:
    """Keep users' text from being read as mathtext, and spell out what no font here can draw."""
    drawable = (x if x.isascii() or _font_for(x) else ascii(x)[1:-1] for x in printable(text))
    return "".join(drawable).replace("$", r"\$")


@cache
def _font_for(character: str) -> str | None:
    """The family of an installed font that has a character, as the usual one lacks Chinese."""
    from matplotlib import font_manager

    fonts = [f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)]
    for font in sorted(
        fonts, key=lambda f: (f.name != "DejaVu Sans", "Sans" not in f.name, f.name)
    ):
        # The Last Resort font has a box for every character.
        with suppress(OSError, RuntimeError):  # It may have been removed since it was listed.
            has = font_manager.get_font(font.fname).get_char_index(ord(character))
            if has and not font.name.startswith(("Last", ".Last")):
                return font.name
    return None


def _layout() -> Any:
    """Constrained layout, which first gives each text the further fonts that it needs."""
    from matplotlib.layout_engine import ConstrainedLayoutEngine
    from matplotlib.text import Text

    class WithFonts(ConstrainedLayoutEngine):
        def execute(self, fig: Figure) -> Any:
            for text in fig.findobj(Text):
                needed = [_font_for(x) for x in text.get_text() if not x.isascii()]
                text.set_fontfamily(
                    [*dict.fromkeys([*text.get_fontfamily(), *filter(None, needed)])]
                )
            return super().execute(fig)

        def __reduce__(self) -> tuple[Any, ...]:  # So that figures can still be pickled.
            return _layout, ()

    return WithFonts()


def _styled(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED, labelsize="small")
    return ax
