import dataclasses

import pytest

from edgesat import plot_history, plot_tail
from edgesat.api.data import compare_structure
from edgesat.api.history import fit_history
from edgesat.api.shape import fit_tail
from edgesat.engine.grow import grow
from edgesat.models.saturation import Saturation
from edgesat.report.evidence_plots import plot_saturation, plot_structure
from edgesat.report.style import new_figure
from tests.awkward_networks import AWKWARD

MODEL = Saturation(p=0.3, m=2)


def drawn(plot, result):
    figure = new_figure()
    ax = plot(result, figure.axes[0])
    figure.draw_without_rendering()
    return ax


def test_the_power_law_starts_on_the_data_at_xmin():
    fit = fit_tail(grow(300, p=1, m=2, rng=1), replicates=19, rng=1)
    data, law = drawn(plot_tail, fit).lines[:2]
    on_data = dict(data.get_xydata())[fit.xmin]
    assert law.get_xydata()[0] == pytest.approx([fit.xmin, on_data])


def test_structure_plots_show_the_results():
    check = compare_structure(grow(100, model=MODEL, rng=1), MODEL, replicates=39, rng=1)
    legend = drawn(plot_structure, check).get_legend()
    assert [text.get_text() for text in legend.texts] == ["data", "model", "rewired"]
    points = drawn(plot_saturation, check).lines[0].get_ydata()
    assert points[0] == check.saturation[0].observed


def test_a_descriptive_p_is_labelled_so():
    fit = dataclasses.replace(fit_history(grow(200, model=MODEL, rng=1)), descriptive=True)
    ax = drawn(plot_history, fit)
    assert ax.get_ylabel() == "p (descriptive)"
    assert len(ax.collections[0].get_segments()) == len(fit.windows) > 1


@pytest.mark.parametrize("name", ["no edges", "one edge", "ring"])
@pytest.mark.filterwarnings("error")
def test_undefined_measures_are_drawn_as_such(name):
    check = compare_structure(AWKWARD[name], None, replicates=39, rng=1)
    assert "not defined" in [text.get_text() for text in drawn(plot_structure, check).texts]
    assert len(drawn(plot_saturation, check).collections) == 0
    assert len(drawn(plot_tail, fit_tail(AWKWARD[name])).lines) <= 1
