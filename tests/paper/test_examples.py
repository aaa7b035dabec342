import networkx as nx
import numpy as np
import pytest

from edgesat.errors import InputError
from edgesat.io.reader import read
from edgesat.paper.claims import model_fits_a_small_network
from edgesat.paper.figures import fig5
from edgesat.paper.study import Study, fly_example
from edgesat.support.parallel import Runner


def study_of(fly):
    return Study(seed=1, quick=True, runner=Runner(workers=1), fly=fly_example(fly))


def test_the_stand_in_is_named_in_the_figure_its_table_and_its_claim():
    study = study_of(None)
    plate = fig5(study)
    assert "STAND-IN" in plate.figure.axes[0].get_title(loc="left")
    assert plate.table["data"].str.contains("STAND-IN").all()
    assert "STAND-IN" in model_fits_a_small_network(study).claim
    assert study.network_fit.parameters["p"].estimate == pytest.approx(0.5, abs=0.05)


def test_a_rejected_model_gives_no_parameters():
    study = study_of(nx.random_regular_graph(6, 60, seed=1))
    claim = model_fits_a_small_network(study)
    assert not claim.holds
    assert "p" not in claim.measured
    assert "closest model (rejected)" in fig5(study).figure.axes[0].get_legend_handles_labels()[1]


def test_degrees_alone_will_do_and_isolated_nodes_are_left_out():
    degrees = np.array([0, 0, *dict(nx.karate_club_graph().degree).values()])
    table = fig5(study_of(degrees)).table
    np.testing.assert_allclose(table["observed"], [np.mean(degrees[2:] > k) for k in table["k"]])


@pytest.mark.parametrize(
    ("fly", "cause"), [([0.5, 1.5, 2.5], "need a network"), (nx.path_graph(3), "at least 5")]
)
def test_data_that_cannot_fill_the_fly_panels_are_refused(fly, cause):
    with pytest.raises(InputError, match=cause):
        fly_example(fly)


def test_spider_courtship_fills_the_fly_panel(corpus):
    spider = read(corpus / "networks" / "spider_courtship_transitions.csv")
    assert "14 linked nodes and 37 edges" in fig5(study_of(spider)).caption
