"""The compiled statistics, against igraph's and against their definitions."""

import math

import igraph
import networkx as nx
import numpy as np
import pytest

from edgesat.io.convert import as_network
from edgesat.measure.saturation import node_saturation
from edgesat.measure.statistics import BANDS, DEGREE_COUNT, STATISTICS, measure, rescale, resolution
from edgesat.network import Degrees

GRAPHS = {
    "karate": nx.karate_club_graph(),
    "pieces and isolated nodes": nx.gnm_random_graph(200, 130, seed=1),
    "dense": nx.gnp_random_graph(60, 0.7, seed=2),
    "clustered": nx.powerlaw_cluster_graph(300, 3, 0.7, seed=3),
    "geometric": nx.random_geometric_graph(150, 0.12, seed=4),
    "star": nx.star_graph(20),
    "ring": nx.cycle_graph(101),
    "clique": nx.complete_graph(9),
    "edge": nx.path_graph(2),
}


def named(graph):
    return dict(zip((each.name for each in STATISTICS), measure(as_network(graph)), strict=True))


def by_igraph(source):
    network = as_network(source)
    graph = igraph.Graph(n=network.n_nodes, edges=network.edges.tolist())
    graph.vs["F"] = node_saturation(network)
    graph.delete_vertices(np.flatnonzero(network.degrees == 0).tolist())
    n, k = graph.vcount(), np.array(graph.degree())
    order = np.argsort(k, kind="stable")
    places = max(math.ceil(n**0.5), 2)
    above, tied = k > k[order[-places]], k == k[order[-places]]
    hub = above + tied * (places - above.sum()) / tied.sum()
    local = np.array(graph.transitivity_local_undirected(mode="zero"))
    a = np.array(graph.get_adjacency().data)
    two = a @ a
    squares = (np.trace(two @ two) - 2 * k @ k + k.sum()) / 8
    paths = (k - 1) @ a @ (k - 1) / 2 - np.trace(two @ a) / 2
    count = min(n, 64)
    distances = np.array(graph.distances(order[(2 * np.arange(count) + 1) * n // (2 * count)]))
    distances = distances[np.isfinite(distances) & (distances > 0)]
    regular, sizes = np.ptp(k) == 0, graph.connected_components().sizes()
    return {
        "mean_degree": k.mean(),
        "max_degree": k.max(),
        "degree_spread": k.std(),
        "leaves": np.mean(k == 1),
        "transitivity": graph.transitivity_undirected(mode="zero"),
        "local_clustering": local.mean(),
        "hub_clustering": local @ hub / places,
        "clique_nodes": np.mean(local == 1),
        "open_edges": np.mean(two[a == 1] == 0),
        "squares": 4 * squares / max(paths, 1),
        "assortativity": math.nan if regular else graph.assortativity_degree(),
        "log_assortativity": math.nan if regular else graph.assortativity(np.log(k).tolist()),
        "rich_club": hub @ a @ hub / (places**2 - hub @ hub),
        "hub_saturation": hub @ graph.vs["F"] / places,
        "max_core": max(graph.coreness()),
        "mean_core": np.mean(graph.coreness()),
        "giant": max(sizes) / n,
        "components": len(sizes),
        "mean_distance": distances.mean(),
        "distance_spread": distances.std(),
    }


@pytest.mark.parametrize("name", GRAPHS)
def test_statistics_match_igraph(name):
    found, expected = named(GRAPHS[name]), by_igraph(GRAPHS[name])
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-7, nan_ok=True)


def test_bands_are_geometric_means_with_ties_spread():
    degrees = as_network(GRAPHS["clustered"]).degrees
    values, counts = np.unique(degrees, return_counts=True)
    offsets = [(np.arange(100 * count) + 0.5) / (100 * count) - 0.5 for count in counts]
    fine = np.log(np.repeat(values, 100 * counts) + np.concatenate(offsets))
    parts = np.split(fine, np.round(np.array(BANDS[1:-1]) * len(fine)).astype(int))
    found = measure(Degrees(degrees=degrees))
    assert found[4:] == pytest.approx([np.exp(part.mean()) for part in parts], rel=1e-6)
    assert np.array_equal(found, measure(as_network(GRAPHS["clustered"]))[:DEGREE_COUNT])


def test_persistence_nears_the_second_eigenvalue_of_two_groups():
    groups = nx.planted_partition_graph(2, 100, 0.2, 0.01, seed=1)
    second = 1 - nx.normalized_laplacian_spectrum(groups)[1]
    assert second - 0.02 < named(groups)["persistence"] <= second
    assert named(nx.gnm_random_graph(200, len(groups.edges), seed=1))["persistence"] < 0.45


@pytest.mark.parametrize("name", GRAPHS)
def test_scales_and_resolutions_are_finite(name):
    network = as_network(GRAPHS[name])
    row = measure(network)
    assert np.isfinite(rescale(row)).all()
    assert (resolution(row, network.n_nodes, network.n_edges) > 0).all()
