import json

import numpy as np
import pytest

import edgesat as es
from edgesat.cli.main import run
from edgesat.history.forecast import first_edges
from tests.history.test_fit_history import frame_of
from tests.literal_growth import Literal


def test_a_forecast_matches_the_true_rule_grown_onwards():
    past = es.grow(150, p=0.3, m=2, rng=1)
    found = es.forecast(past, 200, replicates=79, rng=1)
    futures = [
        first_edges(es.grow(260, p=0.3, m=2, start=past, rng=seed), past.n_edges + 200)
        for seed in range(200)
    ]
    degrees = np.array([future.degrees for future in futures])
    for hub in found.hubs:
        assert hub.now == past.degrees[int(hub.node)]
    gains = [
        (hub.degree.estimate - hub.now, degrees[:, int(hub.node)].mean() - hub.now)
        for hub in found.hubs
    ]
    assert np.divide(*np.sum(gains, axis=0)) == pytest.approx(1, abs=0.15)
    assert (
        found.new_nodes.low < np.count_nonzero(degrees, axis=1).mean() - 150 < found.new_nodes.high
    )
    graphs = [future.to_networkx() for future in futures]
    chances = [
        np.mean([g.has_edge(int(x.source), int(x.target)) for g in graphs]) for x in found.links
    ]
    assert sum(chances) == pytest.approx(sum(link.chance for link in found.links), rel=0.35)
    assert not any(past.to_networkx().has_edge(int(x.source), int(x.target)) for x in found.links)


def test_the_back_test_is_blind_and_owns_up_to_a_change():
    network = Literal(1, edges=600, preference=1.2, inside=0.5).network()
    changed = [*network.edges[:450].tolist(), *([1000 + i, 1000 + i // 2 - 1] for i in range(150))]
    other = es.Network(n_nodes=1151, edges=changed, ordered=True, times=network.times)
    same, different = (es.forecast(each, 150, replicates=39, rng=1) for each in (network, other))
    assert same.back_test.outlook.max_degree == different.back_test.outlook.max_degree
    assert same.back_test.hubs_covered > 0.7 > different.back_test.degrees_covered
    assert different.summary.index("expect larger errors") < different.summary.index("will bring")
    assert "bands held only" not in same.summary


def test_the_command_prints_saves_and_repeats(tmp_path, capsys):
    network = Literal(1, edges=200, preference=1, inside=0.5).network()
    file, saved = tmp_path / "edges.csv", tmp_path / "forecast.json"
    frame_of(network, [f"n{node}\x1b" for node in range(network.n_nodes)]).write_csv(file)
    command = ["forecast", str(file), "--time", "when", "--edges", "30", "--replicates", "39"]
    assert run([*command, "--save", str(saved), "--plot", str(tmp_path / "ahead.svg")]) == 0
    text, found = capsys.readouterr().out, json.loads(saved.read_text())
    assert "What happened" in text
    assert "\x1b" not in text
    assert run([*command, "--plot", str(tmp_path / "ahead.jpg")]) == 2
    assert run([*command, "--report", str(tmp_path / "ahead.html")]) == 0
    assert "How well it foretold" in (tmp_path / "ahead.html").read_text()
    capsys.readouterr()
    assert run([*command, "--json", "--seed", str(found["seed"])]) == 0
    assert json.loads(capsys.readouterr().out) == found
    assert run([*command, "--save", str(file)]) == 2
    assert run(["forecast", str(file), "--columns", "a,b,none", "--edges", "30"]) == 2
    assert "--time" in capsys.readouterr().err


@pytest.mark.parametrize("edges", [0, 2.5, 10**9])
def test_an_impossible_horizon_is_refused(edges):
    with pytest.raises(es.ParameterError, match="edges"):
        es.forecast(es.grow(50, p=1, m=2, rng=1), edges)


def test_a_complete_graph_can_only_gain_nodes():
    edges = [(one, other) for one in range(14) for other in range(one + 1, 14)]
    with pytest.raises(es.InputError, match="listed node by node"):
        es.forecast(es.Network(n_nodes=14, edges=edges, ordered=True), 1)
    edges = np.random.default_rng(1).permutation(edges)
    found = es.forecast(es.Network(n_nodes=14, edges=edges, ordered=True), 1, replicates=39, rng=1)
    assert (found.new_nodes.low, found.links) == (1, ())
