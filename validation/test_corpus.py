"""Real networks: does anything fit, and are its surrogates like the data? Prints docs/corpus.md."""

import random

import numpy as np
import pytest

import edgesat as es
from edgesat.support.text import p_value
from tests.corpus import CORPUS
from validation.planted import in_parallel, share

SURROGATES = 19
NAMED = 7
ASSORTATIVITY = 4


def statistics(network):
    """By igraph: seven statistics like those that are fitted, then seven that never are."""
    graph = network.to_igraph()
    graph.delete_vertices(np.flatnonzero(network.degrees == 0).tolist())
    random.seed(0)  # igraph draws from this.
    degrees = np.array(graph.degree())
    return [
        degrees.max(),
        degrees.std(),
        graph.transitivity_undirected(),
        graph.transitivity_avglocal_undirected(mode="zero"),
        graph.assortativity_degree(),
        max(graph.coreness()),
        graph.average_path_length(),
        graph.community_multilevel().modularity,
        graph.diameter(),
        max(graph.betweenness()),
        graph.connected_components().giant().eigenvector_centrality(return_eigenvalue=True)[1],
        max(graph.pagerank()),
        len(graph.articulation_points()),
        np.mean(graph.constraint()),
    ]


def matches(network, surrogates):
    """Within 10% of the median, or within the surrogates' range where that is not too wide."""
    observed, grown = np.array(statistics(network)), np.array(list(map(statistics, surrogates)))
    median, low, high = np.median(grown, axis=0), grown.min(axis=0), grown.max(axis=0)
    widest = np.where(np.arange(len(median)) == ASSORTATIVITY, 0.75, 1.5 * abs(median))
    in_range = (low <= observed) & (observed <= high) & (high - low <= widest)
    return in_range | (abs(observed - median) <= 0.1 * abs(median))


def fit_file(network):
    result = es.fit(network, rng=1, workers=1)
    found, fit = result.findings, result.models["composed"]
    matched = matches(network, result.sample(SURROGATES))
    cells = [
        f"`{found.data.source}`",
        f"{found.data.nodes:,}",
        f"{found.data.edges:,}",
        found.best_model or "none",
        p_value(fit.p_value_joint),
        ", ".join(name for name, each in found.mechanisms.items() if each.needed == "yes"),
        " + ".join(found.explanations[0]) or "no mechanism" if found.explanations else "",
        f"{matched[:NAMED].sum()}, {matched[NAMED:].sum()}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return found, matched


@pytest.mark.skipif(not CORPUS.exists(), reason="no corpus; set EDGESAT_CORPUS to its folder")
def test_networks_of_30_to_2000_nodes():
    paths = sorted((CORPUS / "networks").iterdir())
    networks = [es.read(path, columns="4,5" if "biogrid" in path.name else None) for path in paths]
    networks.sort(key=lambda each: each.n_edges)
    results = in_parallel(fit_file, [(each,) for each in networks if 30 <= each.n_nodes <= 2000])
    matched = np.array([row for found, row in results if found.data.edges < 5000])
    passing = share("with an explanation", [bool(found.explanations) for found, _ in results])
    named = share("fidelity on the named statistics", matched[:, :NAMED].ravel())
    unfitted = share("fidelity on statistics never fitted", matched[:, NAMED:].ravel())
    assert named >= 0.9
    assert unfitted >= 0.8
    assert passing >= 0.75
