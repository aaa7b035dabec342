"""A seeded few of the studies in `validation`, at the full effort of a default fit."""

import edgesat as es
from validation.generators import OTHERS


def fitted(name, n):
    network = es.as_network(OTHERS[name].make(n, 1))
    bare = es.Network(n_nodes=network.n_nodes, edges=network.edges)
    result = es.fit(bare, models="composed", replicates=199, rng=1)
    return result, {name: each.needed for name, each in result.mechanisms.items()}


def test_a_geometric_graph_is_explained_by_locality_and_needs_nothing_else():
    result, needed = fitted("geometric", 150)
    assert "locality" in result.explanations[0]
    assert {name for name, answer in needed.items() if answer == "yes"} <= {"locality"}
    assert "locality" in result.verdict
    assert result.models["composed"].statistics["transitivity"].result == "predicted"


def test_a_configuration_model_does_not_need_inside_edges():
    result, needed = fitted("configuration, Zipf 1.8", 150)
    assert result.explanations
    assert "yes" not in (needed["inside"], needed["preference"], result.findings.saturation_matters)
