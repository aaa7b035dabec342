"""Real networks: does anything fit, and are its surrogates like the data? Prints docs/corpus.md."""

import random
import time
from collections import Counter

import numpy as np
import pytest

import edgesat as es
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


def answered(found, answer):
    return [name for name, each in found.mechanisms.items() if each.needed == answer]


def says_something(fits):
    """The shares of networks with a yes or an either, and of answers decided."""
    share("passing the check", [not each.only_describes for each in fits])
    decided = [one.needed != "unknown" for each in fits for one in each.mechanisms.values()]
    return (
        share(
            "with a yes or an either", [bool(each.either or answered(each, "yes")) for each in fits]
        ),
        share("answers decided", decided),
    )


def fit_file(network):
    result = es.fit(network, rng=1, workers=1)
    found, fit = result.findings, result.models["composed"]
    matched = matches(network, result.sample(SURROGATES))
    cells = [
        f"`{found.data.source}`",
        f"{found.data.nodes:,}",
        f"{found.data.edges:,}",
        fit.written_p_value,
        "; ".join([*answered(found, "yes"), *map(" or ".join, found.either)]),
        ", ".join(answered(found, "no")),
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
    saying, decided = says_something([found for found, _ in results])
    named = share("fidelity on the named statistics", matched[:, :NAMED].ravel())
    unfitted = share("fidelity on statistics never fitted", matched[:, NAMED:].ravel())
    assert named >= 0.92
    assert unfitted >= 0.84
    assert decided >= 0.25
    assert saying >= 0.8


@pytest.mark.skipif(not CORPUS.exists(), reason="no corpus; set EDGESAT_CORPUS to its folder")
def test_the_survey_of_animal_networks():
    began, paths = time.monotonic(), sorted((CORPUS / "survey").glob("*.graphml.gz"))
    rows = es.fit_many(paths, rng=1).rows
    print(f"{len(rows)} networks in {time.monotonic() - began:.0f} s")
    assert [row.error for row in rows if row.error] == []
    fits = [row.findings for row in rows if row.findings.mechanisms]
    says_something(fits)
    for answer in ("yes", "no"):
        print(answer, Counter(name for each in fits for name in answered(each, answer)))
    print("either", Counter(group for each in fits for group in each.either))
    print("simplest model that fits", Counter(each.best_model for each in fits))
