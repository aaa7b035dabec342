import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import edgesat as es

QUICK = {"replicates": 99, "rng": 1}


@pytest.fixture(scope="module")
def karate():
    return es.fit(nx.karate_club_graph(), models="barabasi_albert,saturation", rng=1)


def test_karate_has_m_2_and_p_near_a_half(karate):
    fit = karate.to_dict()["models"]["saturation"]
    assert fit["p_value"] > 0.05
    assert fit["parameters"]["m"]["estimate"] == 2
    assert fit["parameters"]["p"]["estimate"] == pytest.approx(0.5, abs=0.04)
    assert fit["replicates"] == 999


def test_both_fitters_find_the_parameters_of_a_saturated_network():
    network = es.Network(n_nodes=300, edges=es.grow(300, p=1 / 16, m=2, rng=3).edges)
    found = es.fit(network, models="saturation,extended", replicates=199, rng=1).findings
    assert found.best_model == "saturation"
    for fit in found.models.values():
        p, m = fit.parameters["p"], fit.parameters["m"]
        assert p.low < 1 / 16 < p.high < 2 * p.low
        assert m.low <= 2 <= m.high
    assert found.inside_edges_needed == "unknown"
    assert "was not fitted" in found.evidence.inside_edges_needed


def test_structure_rejects_a_model_whose_degrees_fit():
    graph = es.grow(200, model=es.Composed(m=3, preference=1, closure=0.8), rng=1)
    with_edges, without = (
        es.fit(data, models="saturation", **QUICK) for data in (graph, es.as_network(graph).degrees)
    )
    fit = with_edges.models["saturation"]
    assert fit.p_value == without.models["saturation"].p_value > 0.05 >= fit.p_value_joint
    assert (with_edges.best_model, without.best_model) == (None, "saturation")
    assert without.models["saturation"].p_value_joint is None
    assert fit.statistics["transitivity"].result == "too high"
    assert "a higher" in with_edges.verdict


def test_barabasi_albert_from_a_star_is_recognised():
    graph = nx.barabasi_albert_graph(200, 6, seed=1)
    result = es.fit(graph, models="saturation,Barabasi-Albert", rng=1)
    saturation = result.models["saturation"].parameters
    assert (saturation["m"].estimate, saturation["p"].estimate) == (6, 1)
    assert result.sample(1, model="barabasi_albert")[0].n_edges == 6 * 194


def test_a_whole_fit_depends_on_neither_workers_nor_the_other_models(tmp_path):
    graph, heard = nx.karate_club_graph(), []
    result = es.fit(graph, workers=3, progress=lambda *news: heard.append(news), **QUICK)
    assert es.fit(graph, workers=1, **QUICK) == result
    alone = es.fit(graph, models=["attachment"], **QUICK)
    assert alone.models["attachment"] == result.models["attachment"]

    done = [done for label, done, _ in heard if label == "fitting models"]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, 1000)

    result.save(tmp_path / "fit.json")
    assert es.load(tmp_path / "fit.json") == result
    assert result.findings.inside_edges_needed == result.mechanisms["inside"].needed
    assert {each.n_edges for each in result.sample(3, model="composed")} == {78}
    assert len(result.summary().splitlines()) <= 28 < len(result.summary(details=True).splitlines())
    assert len(repr(result)) < 700


def test_a_large_network_is_fitted_on_degrees_and_told_so(monkeypatch):
    monkeypatch.setattr("edgesat.api.analysis.MOST_EDGES", 50)
    found = es.fit(nx.karate_club_graph(), models="saturation,composed", **QUICK).findings
    assert (list(found.models), found.mechanisms) == (["saturation"], {})
    assert found.models["saturation"].p_value_joint is None
    assert "degrees alone" in found.cautions[0]


def test_a_two_mode_network_is_not_tested_against_one_mode_models():
    pairs = [(person, (person * step) % 7) for person in range(30) for step in (1, 2, 3)]
    result = es.fit(pairs, two_mode=True, **QUICK)
    assert not result.models
    assert "two kinds of node" in result.verdict


def test_a_saved_result_loads_whole_and_gives_the_same_surrogates(karate, tmp_path):
    karate.save(tmp_path / "fit.json")
    loaded = es.load(tmp_path / "fit.json")
    assert loaded == karate
    surrogates = loaded.sample(200, model="saturation")
    assert np.array_equal(surrogates[3].edges, karate.sample(4, model="saturation")[3].edges)
    assert {net.n_nodes for net in surrogates} == {34}
    assert np.mean([net.n_edges for net in surrogates]) == pytest.approx(78, abs=1.5)


@pytest.mark.parametrize("file", ["saved_fit_1", "saved_fit_2", "saved_timed_fit_2"])
def test_a_fit_saved_by_an_earlier_release_opens_whole(file, tmp_path):
    path = Path(__file__).with_name(f"{file}.json")
    saved, result = json.loads(path.read_text(encoding="utf-8")), es.load(path)

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    assert holds(result.to_dict(), saved | {"schema": 3})
    assert not holds(result.to_dict(), saved)
    assert saved["verdict"][:40] in result.summary()
    assert result.findings.shown_model == (saved["best_model"] or saved["closest_model"])
    result.report(tmp_path / "old.html")
    for name, fit in saved["models"].items():
        assert result.sample(1, model=name)[0].n_nodes == fit["nodes"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not a saved fit"),
        ('{"schema": 1}', "not a saved fit"),
        ('{"schema": 99}', "format 99"),
    ],
)
def test_other_files_do_not_load(content, message, tmp_path):
    (tmp_path / "fit.json").write_text(content)
    with pytest.raises(es.InputError, match=message):
        es.load(tmp_path / "fit.json")


def test_a_saved_fit_that_contradicts_itself_does_not_load(karate, tmp_path):
    (tmp_path / "fit.json").write_text(json.dumps(karate.to_dict() | {"shown_model": "other"}))
    with pytest.raises(es.InputError, match="not a saved fit"):
        es.load(tmp_path / "fit.json")


def test_a_result_is_never_written_over_its_input(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("a,b\nb,c\n")
    result = es.fit(es.read(path, format="edges", columns="1,2"))
    with pytest.raises(es.OutputError, match="edges"):
        result.save(path)
    assert path.read_text() == "a,b\nb,c\n"


def nearly_complete():
    graph = nx.complete_graph(30)
    graph.remove_edge(0, 1)
    return graph


@pytest.mark.parametrize(
    ("data", "words", "fitted"),
    [
        (nx.empty_graph(5), "no edges", False),
        (nx.path_graph(4), "too small", False),
        (nx.complete_graph(30), "complete graph", False),
        ([50, *[1] * 20], "not the degrees of one network", False),
        (nx.cycle_graph(60), "regular", True),
        (nx.star_graph(80), "a tree", True),
        (nx.path_graph(80), "a tree", True),
        (nx.Graph((2 * i, 2 * i + 1) for i in range(40)), "40 components", True),
        (nearly_complete(), "30 nodes, 434 edges", True),
    ],
)
def test_degenerate_networks_get_a_true_statement_and_no_answer(data, words, fitted):
    result = es.fit(data, **QUICK)
    found = result.findings
    assert words in " ".join(result.summary().split())
    assert bool(found.models) == fitted
    assert "yes" not in (found.inside_edges_needed, found.saturation_matters)
    assert found.best_model != "saturation"
    assert "null" not in json.dumps([one["ks"] for one in result.to_dict()["models"].values()])


def test_isolated_nodes_are_left_out_and_said_to_be(karate):
    graph = nx.karate_club_graph()
    graph.add_nodes_from(range(100, 105))
    result = es.fit(graph, models=["saturation"], rng=1)
    assert result.models["saturation"] == karate.models["saturation"]
    assert "5 isolated nodes" in result.findings.cautions[0]


def test_a_sparse_random_graph_is_recognised_without_its_isolated_nodes():
    graph = nx.Graph(nx.gnm_random_graph(1500, 1100, seed=1).edges)
    fit = es.fit(graph, models=["random"], **QUICK).models["random"]
    assert not fit.rejected
    assert fit.nodes == pytest.approx(1500, rel=0.06)


def test_isolated_nodes_do_not_change_the_test_of_a_random_graph():
    graph = nx.gnm_random_graph(200, 800, seed=1)
    plain = es.fit(graph, models=["random"], **QUICK)
    graph.add_nodes_from(range(200, 240))
    assert es.fit(graph, models=["random"], **QUICK).models == plain.models
    assert plain.best_model == "random"


def test_a_tree_that_lost_three_edges_still_fits_attachment():
    graph = es.grow(400, model=es.Extended(p=1, m=1, a=0.5), rng=0).to_networkx()
    inner = [(a, b) for a, b in graph.edges if min(graph.degree[a], graph.degree[b]) > 2]
    graph.remove_edges_from(inner[:3])
    fit = es.fit(graph, models=["attachment"], replicates=199, rng=1).models["attachment"]
    assert fit.p_value > 0.05
    assert fit.ks < 0.03


def test_a_forest_is_said_to_have_too_few_edges():
    forest = nx.disjoint_union_all([nx.barabasi_albert_graph(20, 1, seed=i) for i in range(4)])
    assert "too few to be connected" in es.fit(forest, models="saturation", **QUICK).verdict


def test_a_clique_with_a_leaf_is_not_explained():
    result = es.fit(nx.lollipop_graph(35, 1), models="attachment", **QUICK)
    assert result.models["attachment"].rejected
    assert "m =" not in result.summary()


def test_plots_take_a_result_and_a_style(karate):
    assert karate.plot(color="red").lines[0].get_color() == "red"
    assert es.plot_survival(karate).get_xlabel() == es.plot_distribution(karate).get_xlabel()
    with pytest.raises(es.ParameterError, match="what fit returns"):
        es.plot_survival(nx.karate_club_graph())


@pytest.mark.parametrize(
    ("options", "message"), [({"models": ["ba"]}, "unknown model 'ba'"), ({"replicates": 10}, "99")]
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(es.ParameterError, match=message):
        es.fit(nx.karate_club_graph(), **options)
