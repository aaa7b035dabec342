import networkx as nx
import numpy as np
import pytest

from edgesat.errors import InputError
from edgesat.io.reader import read
from edgesat.paper.example_claims import model_fits_a_small_network
from edgesat.paper.example_figures import figure_5
from edgesat.paper.examples import Examples, checked_network
from edgesat.paper.study import Study
from edgesat.support.parallel import Runner


def examples_of(fly):
    study = Study(seed=1, quick=True, runner=Runner(workers=1))
    return Examples(study=study, fly=None if fly is None else checked_network(fly), yeast=None)


def test_the_stand_in_is_named_in_the_figure_its_table_and_its_claim():
    examples = examples_of(None)
    plate = figure_5(examples)
    assert "STAND-IN" in plate.figure.axes[0].get_title(loc="left")
    assert plate.table["data"].str.contains("STAND-IN").all()
    assert "STAND-IN" in model_fits_a_small_network(examples).claim
    assert examples.network_fit.parameters["p"].estimate == pytest.approx(0.5, abs=0.05)


def test_a_rejected_model_gives_no_parameters():
    examples = examples_of(nx.random_regular_graph(6, 60, seed=1))
    claim = model_fits_a_small_network(examples)
    assert not claim.holds
    assert "p" not in claim.measured
    assert (
        "closest model (rejected)"
        in figure_5(examples).figure.axes[0].get_legend_handles_labels()[1]
    )


def test_degrees_alone_will_do_and_isolated_nodes_are_left_out():
    degrees = np.array([0, 0, *dict(nx.karate_club_graph().degree).values()])
    table = figure_5(examples_of(degrees)).table
    np.testing.assert_allclose(table["observed"], [np.mean(degrees[2:] > k) for k in table["k"]])


@pytest.mark.parametrize(
    ("fly", "cause"), [([0.5, 1.5, 2.5], "need a network"), (nx.path_graph(3), "at least 5")]
)
def test_data_that_cannot_fill_the_fly_panels_are_refused(fly, cause):
    with pytest.raises(InputError, match=cause):
        checked_network(fly)


def test_spider_courtship_fills_the_fly_panel(corpus):
    spider = read(corpus / "networks" / "spider_courtship_transitions.csv")
    assert "14 linked nodes and 37 edges" in figure_5(examples_of(spider)).caption
