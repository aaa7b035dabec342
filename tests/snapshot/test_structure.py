import dataclasses

import msgspec
import networkx as nx
import numpy as np
import pytest

from edgesat.api.data import compare_structure
from edgesat.engine.grow import grow
from edgesat.errors import ParameterError
from edgesat.measure.saturation import node_saturation
from edgesat.models.random_graph import RandomGraph
from edgesat.models.saturation import Saturation
from edgesat.snapshot import structure
from edgesat.snapshot.structure import StructureCheck
from edgesat.support.parallel import Runner
from tests.awkward_networks import AWKWARD, network_of

MODEL = Saturation(p=0.1, m=2)


def compare(network, model=MODEL, **options):
    return compare_structure(network, model, **{"replicates": 39, "rng": 1, **options})


def test_a_lattice_is_more_clustered_than_the_model_and_than_its_rewirings():
    lattice = nx.watts_strogatz_graph(100, 6, 0)
    check = compare(lattice, RandomGraph(edges=300))
    clustering = check.measures["clustering"]
    assert clustering.observed == pytest.approx(0.6)
    assert (clustering.model.result, clustering.rewired.result) == ("too high", "too high")
    assert clustering.model.p_value == 0.05
    assert clustering.model.median == pytest.approx(300 / 4950, rel=0.15)
    assert check.measures["assortativity"].model is None
    assert "higher in clustering" in check.summary


def test_a_random_graph_lacks_the_rich_club_of_the_model():
    check = compare(grow(100, model=RandomGraph(edges=600), rng=1))
    assert check.measures["rich_club"].model.result == "too low"
    assert check.measures["rich_club"].rewired.result == "predicted"


def test_the_true_model_predicts_f_of_k_and_a_random_graph_does_not():
    network = grow(300, model=MODEL, rng=1)

    def share_inside(model):
        bins = [b for b in compare(network, model).saturation if b.observed and b.median]
        return np.mean([b.low <= b.observed <= b.high for b in bins])

    assert share_inside(MODEL) > 0.8
    assert share_inside(RandomGraph(edges=network.n_edges)) < 0.5


def test_binned_saturation_is_the_mean_over_the_nodes_in_the_bin():
    network = grow(200, model=MODEL, rng=2)
    saturation, covered = node_saturation(network), 0
    for part in compare(network, None).saturation:
        inside = (network.degrees >= part.first) & (network.degrees <= part.last)
        assert part.observed == pytest.approx(saturation[inside].mean())
        covered += inside.sum()
    assert covered == 200


def test_the_core_table_names_the_nodes():
    path = network_of(nx.path_graph(5).edges, names=["a", "007", "hub", "d", "e"])
    assert compare(path, None).core_table().rows() == [
        ("hub", 2, 0.75),
        ("007", 2, 0.625),
        ("d", 2, 0.625),
    ]
    empty = compare(AWKWARD["ring"], None).core_table()
    assert (empty.columns, empty.height) == (["name", "degree", "saturation"], 0)


def test_results_depend_on_the_seed_but_not_on_workers_or_isolated_nodes():
    network = grow(60, model=MODEL, rng=1)
    check = compare(network, runner=Runner(workers=1))
    assert compare(dataclasses.replace(network, n_nodes=90), runner=Runner(workers=3)) == check
    assert compare(network, rng=2) != check


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_networks_give_results_that_json_holds(name):
    network = AWKWARD[name]
    model = RandomGraph(edges=network.n_edges) if network.n_edges > 1 else None
    check = compare(network, model)
    assert msgspec.json.decode(msgspec.json.encode(check), type=StructureCheck) == check
    for measure in check.measures.values():
        for band in filter(None, (measure.model, measure.rewired)):
            assert (band.result == "predicted") == (
                band.low - 1e-9 <= measure.observed <= band.high + 1e-9
            )


def test_a_graph_that_its_degrees_determine_is_as_rewiring_predicts():
    check = compare(AWKWARD["star"], None)
    assert {measure.rewired.result for measure in check.measures.values()} == {"predicted"}
    assert check.summary.startswith("Clustering is 0, which the degrees alone explain")


def test_a_network_past_the_limit_is_measured_but_not_compared(monkeypatch):
    monkeypatch.setattr(structure, "MOST_EDGES", 10)
    check = compare_structure(AWKWARD["complete"], MODEL, rng=1)
    assert (check.replicates, len(check.core), check.measures["clustering"].observed) == (0, 7, 1)
    assert "was not compared" in check.summary


def test_too_few_replicates_for_the_level_are_refused():
    with pytest.raises(ParameterError, match="at least 39"):
        compare(AWKWARD["ring"], replicates=10)


@pytest.mark.parametrize("p", [0.05, 0.3, 1])
def test_the_sizes_of_both_cores_match_networkx(p):
    network = grow(90, p=p, m=2, rng=1)
    graph, measures = network.to_networkx(), compare(network, None).measures
    blocked = [graph.degree[i] + sum(graph.degree[j] for j in graph[i]) for i in graph]
    assert measures["core_size"].observed == len(nx.k_core(graph))
    assert measures["saturated_core"].observed == sum(total >= network.n_edges for total in blocked)


def test_the_core_includes_exactly_one_half():
    # On a ring of six F is 1/2.
    assert [len(compare(nx.cycle_graph(n), None).core) for n in (6, 7)] == [6, 0]
