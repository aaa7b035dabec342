import networkx as nx
import pytest

from edgesat.engine.grow import grow
from edgesat.measure.structure import measure_structure, saturated_core
from tests.awkward_networks import AWKWARD, network_of


@pytest.mark.parametrize("p", [0.05, 0.3, 1])
def test_measures_match_networkx(p):
    network = grow(90, p=p, m=2, rng=1)
    graph = network.to_networkx()
    tenth = sorted(network.degrees)[-10]
    blocked = {i: graph.degree[i] + sum(graph.degree[j] for j in graph[i]) for i in graph}
    assert measure_structure(network) == pytest.approx(
        {
            "clustering": nx.transitivity(graph),
            "assortativity": nx.degree_assortativity_coefficient(graph),
            "rich_club": nx.rich_club_coefficient(graph, normalized=False)[tenth - 1],
            "core_size": len(nx.k_core(graph)),
            "saturated_core": sum(total >= network.n_edges for total in blocked.values()),
        }
    )


def test_isolated_nodes_change_nothing():
    network = grow(50, p=0.2, m=2, rng=1)
    assert measure_structure(network_of(network.edges + 7, 500)) == measure_structure(network)


@pytest.mark.parametrize(
    ("name", "undefined"),
    [
        ("one edge", {"clustering", "assortativity"}),
        ("ring", {"assortativity"}),
        ("complete", {"assortativity"}),
        ("star", set()),
    ],
)
def test_undefined_measures_are_none(name, undefined):
    measures = measure_structure(AWKWARD[name])
    assert {key for key, value in measures.items() if value is None} == undefined


def test_core_includes_exactly_one_half_and_comes_most_saturated_first():
    # On a path of five nodes F is 3/8, 5/8, 6/8, 5/8, 3/8; on a ring of six it is 1/2.
    assert saturated_core(network_of(nx.path_graph(5).edges)).tolist() == [2, 1, 3]
    assert len(saturated_core(network_of(nx.cycle_graph(6).edges))) == 6
    assert len(saturated_core(network_of(nx.cycle_graph(7).edges))) == 0
