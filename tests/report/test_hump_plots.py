from dataclasses import replace

import numpy as np
import pytest

from edgesat.api.fit import FitResult, fit
from edgesat.api.shape import assess_hump, fit_superposition
from edgesat.engine.grow import grow
from edgesat.network import Degrees
from edgesat.paper.phase_diagram import draw_phase_diagrams, plot_phase_diagram
from edgesat.paper.sweep import sweep
from edgesat.report.degree_plots import plot_every_model
from edgesat.report.shape.plots import plot_hump, plot_superposition
from edgesat.report.style import new_figure


@pytest.fixture
def ax():
    return new_figure().axes[0]


@pytest.fixture(scope="module")
def grid():
    return sweep(200, p=["1/16", "1/4", 1], m=[1, 2, 30], replicates=30, rng=1)


@pytest.fixture(scope="module")
def fitted():
    result = fit(grow(200, p="1/8", m=2, rng=1), models=["saturation"], rng=1)
    return with_saturation(result, rejected=False)


def legend(ax):
    return " | ".join(text.get_text() for text in ax.get_legend().get_texts())


def with_saturation(result, **changes):
    model = replace(result.models["saturation"], **changes)
    return FitResult(replace(result.findings, models={"saturation": model}))


@pytest.mark.parametrize(("p", "has_hump"), [("1/24", True), (1, False)])
def test_hump_is_drawn_only_if_found(ax, p, has_hump):
    plot_hump(assess_hump(grow(1000, p=p, m=2, rng=1), rng=1), ax)
    assert "power law" in legend(ax)
    assert ("humpiness" in legend(ax)) == has_hump


def test_no_data_leave_the_axes_empty(ax):
    nothing = Degrees(degrees=np.zeros(3, dtype=np.int64))
    plot_hump(assess_hump(nothing), ax)
    plot_superposition(fit_superposition(nothing), ax)
    assert not ax.lines


def test_rejected_superposition_shows_no_parameters(ax):
    poisson = Degrees(degrees=np.random.default_rng(1).poisson(28, 1000))
    plot_superposition(fit_superposition(poisson, nodes=1000, rng=1), ax)
    assert legend(ax) == "data | closest sum of prototypes (rejected)"


def test_every_model_is_drawn_once(ax, fitted):
    plot_every_model(replace(fitted.findings, shown_model="saturation"), ax)
    assert legend(ax) == "observed | saturation"


def test_map_puts_each_cell_in_its_band(ax, grid):
    plot_phase_diagram(grid, "exponent", ax)
    bands = ax.collections[0].get_array()
    assert bands[1].tolist() == [0, 0, 2]
    assert bands.mask[2].all()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1/16", "1/4", "1"]


def test_fit_is_marked_at_its_parameters(ax, grid, fitted):
    plot_phase_diagram(grid, ax=ax, fits=[fitted])
    p = fitted.models["saturation"].parameters["p"].estimate
    assert ax.lines[-1].get_xydata()[0] == pytest.approx([np.log(16 * p) / np.log(4), 1])


def test_fits_that_are_no_findings_are_not_marked(ax, grid, fitted):
    parameters = fitted.models["saturation"].parameters
    fits = [
        with_saturation(fitted, rejected=True),
        with_saturation(
            fitted, parameters=parameters | {"p": replace(parameters["p"], determined=False)}
        ),
        with_saturation(
            fitted, parameters=parameters | {"p": replace(parameters["p"], estimate=0.01)}
        ),
        FitResult(replace(fitted.findings, models={})),
    ]
    plot_phase_diagram(grid, ax=ax, fits=fits)
    assert not ax.lines
    for reason in ("is rejected", "leave p open", "off the map", "not fitted"):
        assert reason in legend(ax)


def test_names_are_not_mathtext(grid, fitted, tmp_path):
    named = replace(fitted.findings, data=replace(fitted.findings.data, source=r"$\nope$.csv"))
    figure = draw_phase_diagrams(grid, fits=[FitResult(named)])
    figure.savefig(tmp_path / "maps.png")
    assert r"\$\nope\$.csv" in legend(figure.axes[0])
