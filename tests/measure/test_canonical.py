"""Any copy of a graph gets the same numbering, and the profile is what its definition says."""

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.measure._profile_kernels import BANDS, POOLED, TRAITS, WIDTH
from edgesat.measure.canonical import canonical
from edgesat.measure.statistics import measure

GRAPHS = {
    "karate": nx.karate_club_graph(),
    "twins": nx.les_miserables_graph(),
    "tree": nx.balanced_tree(3, 4),
    "grid": nx.grid_2d_graph(9, 9),
    "ring": nx.watts_strogatz_graph(60, 4, 0),
    "star": nx.star_graph(3000),
    "pieces": nx.disjoint_union_all(
        [nx.path_graph(4), nx.cycle_graph(3), nx.cycle_graph(6), nx.complete_graph(5)] * 3
    ),
}


def numbered(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return es.Network(n_nodes=len(graph), edges=list(graph.edges))


@pytest.mark.parametrize("name", GRAPHS)
def test_copies_get_the_same_edges(name):
    network, rng = numbered(GRAPHS[name]), np.random.default_rng(0)
    first = canonical(network)
    assert sorted(first.degrees) == sorted(network.degrees)
    for _ in range(5):
        edges = rng.permutation(network.n_nodes + 3)[rng.permutation(network.edges)]
        copy = es.Network(n_nodes=network.n_nodes + 3, edges=edges)
        assert np.array_equal(canonical(copy).edges, first.edges)


def test_the_numbering_keeps_the_graph():
    assert nx.is_isomorphic(canonical(numbered(GRAPHS["karate"])).to_networkx(), GRAPHS["karate"])


def test_the_profile_pools_each_nodes_surroundings_in_bands_of_degree():
    graph = nx.Graph(GRAPHS["karate"].edges)
    degrees, k = np.sort([k for _, k in graph.degree]), graph.degree

    def traits(node):
        own = set(graph[node])
        strangers = [set(graph[far]) for far in set(graph) - own - {node}]
        return {
            1: nx.clustering(graph, node) ** 0.5,
            2: np.mean([np.log(k[other]) for other in own]),
            10: np.mean([not own & set(graph[other]) for other in own]),
            15: max(len(own & theirs) for theirs in strangers) / len(own),
            16: max(len(own & theirs) / len(own | theirs) for theirs in strangers),
        }

    low, high = (
        np.searchsorted(degrees, [k[node] for node in graph], side) / len(graph)
        for side in ("left", "right")
    )
    overlap = np.minimum(high, BANDS[1:, None]) - np.maximum(low, BANDS[:-1, None])
    shares = np.maximum(overlap, 0) / (high - low)
    expected = shares @ [list(traits(node).values()) for node in graph] / shares.sum(1)[:, None]
    means = measure(numbered(graph), profile=True)[-WIDTH:][:POOLED].reshape(-1, TRAITS)
    assert means[:, list(traits(0))] == pytest.approx(expected)
