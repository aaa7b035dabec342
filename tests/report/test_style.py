import io
import warnings

from edgesat.report.style import literal, new_figure


def test_names_in_any_script_are_drawn_or_spelled_out_but_never_boxes():
    # Of Matplotlib's own fonts, STIX has の and the default has not.
    assert literal("Zoë の \U0010fffd") == r"Zoë の \U0010fffd"
    figure = new_figure()
    figure.axes[0].plot([0, 1], label=literal("水の网络"))
    figure.axes[0].set_xticks([0], [literal("の한")])
    figure.axes[0].legend()
    with warnings.catch_warnings(action="error"):
        for format in ("png", "svg", "pdf"):
            figure.savefig(io.BytesIO(), format=format)
