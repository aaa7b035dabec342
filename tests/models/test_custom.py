"""A user's own model gets all that a built-in one gets."""

import json
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.cli.main import run
from tests.models.own_models import ring_of_pairs
from tests.test_docs import run_page

RING = nx.watts_strogatz_graph(30, 4, 0.1, seed=2)
PLUGIN = """
import edgesat as es
from tests.models.own_models import ring_of_pairs

mine = es.custom_model("ring", ring_of_pairs)
others = [es.Saturation(p=0.3, m=2)]
"""


def fit(*models, data=RING, **options):
    return es.fit(data, models=list(models), replicates=99, rng=1, **options)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("custom")
    with chdir(folder):
        return run_page("docs/custom.md")[1] | {"folder": folder}


def test_the_how_to_recovers_what_it_planted(page):
    result = page["result"]
    assert (result.best_model, result.models["random"].rejected) == ("ring", True)
    assert 0.02 < page["beta"].low < 0.15 < page["beta"].high < 0.4
    assert "your own model ring" in result.verdict
    assert "beta" in (page["folder"] / "ring.html").read_text(encoding="utf-8")
    assert not page["tested"].models[page["given"].label].rejected
    assert (page["larger"].n_nodes, page["larger"].n_edges) == (600, 1200)


def test_surrogates_are_like_the_data_and_survive_saving(page):
    surrogates = page["surrogates"]
    clustering = [nx.transitivity(each.to_networkx()) for each in page["result"].sample(100)]
    assert np.mean(clustering) == pytest.approx(nx.transitivity(page["data"]), abs=0.08)
    assert len(set(clustering[:5])) == 5
    reloaded = page["again"].sample(5, model="ring")
    assert np.array_equal([each.edges for each in reloaded], [each.edges for each in surrogates])


def test_loading_runs_no_code(page):
    path, calls = page["folder"] / "ring.json", []
    watched = es.custom_model("ring", lambda *_, beta: calls.append(beta), {"beta": (0, 1)})
    assert es.load(path, models=[watched]).to_dict() == page["result"].to_dict()
    assert calls == []
    bare = es.load(path)
    assert bare.summary() == page["result"].summary()
    with pytest.raises(es.ParameterError, match=r"ring model.*load\(path, models="):
        bare.sample(1)


def test_a_wrong_model_is_rejected_whatever_its_parameters():
    mine = es.custom_model("ring", ring_of_pairs, {"beta": (0, 1)})
    result = fit(mine, data=es.grow(40, model=es.Composed(edges=80, preference=1.3), rng=1))
    assert (result.models["ring"].rejected, result.best_model) == (True, None)
    assert "rejected" in result.sample(1)[0].origin.notes[0]


def test_scipy_priors_bound_the_values_and_keep_them_whole():
    seen = []

    def watched(n_nodes, n_edges, rng, beta, k):
        seen.append((beta, k))
        return ring_of_pairs(n_nodes, n_edges, rng, beta, k)

    priors = {"beta": stats.beta(1, 3, scale=0.5), "k": stats.randint(1, 4)}
    found = fit(es.custom_model("ring", watched, priors)).models["ring"].parameters
    assert (found["k"].low, found["k"].high) == (2, 2)
    assert all(0 <= beta <= 0.5 and type(k) is int for beta, k in seen)
    assert {k for _, k in seen} == {1, 2, 3}


def test_scipys_newer_discrete_distributions_give_whole_numbers_too():
    mine = es.custom_model("ring", ring_of_pairs, {"k": stats.Binomial(n=3, p=0.5)})
    assert type(mine.at(n_edges=60, k=2.0).parameters["k"]) is int


def test_models_with_nothing_to_estimate_are_tested_as_they_stand():
    mine = es.custom_model("ring", ring_of_pairs, {"beta": (0, 1)})
    plain, paper = es.custom_model("plain", ring_of_pairs), es.Saturation(p=0.3, m=2)
    result = fit(paper, mine.at(n_edges=60, beta=0.9), plain)
    assert {name: each.rejected for name, each in result.models.items()} == {
        "Saturation(p=0.3, m=2)": True,
        "ring(n_edges=60, beta=0.9)": True,
        "plain": False,
    }
    assert [each.parameters for each in result.models.values()] == [{}, {}, {}]
    assert result.fitted_model(paper.label) == paper


@dataclass(frozen=True, kw_only=True)
class Ring(es.Model):
    beta: float
    first_node: int = 0
    fewest_nodes = 5

    def expected_edges(self, n):
        return 2 * n

    def simulate(self, n, key, progress=None):
        graph = nx.watts_strogatz_graph(n, 4, self.beta, seed=key)
        return es.Growth(edges=np.array(graph.edges) + self.first_node, lost_share=0.0)


def test_a_subclass_of_model_is_tested_and_checked():
    result = fit(Ring(beta=0.1))
    assert result.best_model == "Ring(beta=0.1)"
    assert result.sample(1)[0].n_edges == 60
    with pytest.raises(es.ParameterError, match=re.escape("Ring(beta=0.1, first_node=1)")):
        fit(Ring(beta=0.1, first_node=1))


def test_processes_give_the_same_result_as_threads():
    mine = es.custom_model("ring", ring_of_pairs, {"beta": stats.uniform(0, 0.5)})
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert fit(mine, executor=pool).to_dict()["models"] == fit(mine).to_dict()["models"]


def test_a_corner_of_the_prior_may_give_no_edges():
    def sparse(n_nodes, n_edges, rng, share):
        return ring_of_pairs(n_nodes, n_edges, rng)[: int(share * n_edges)]

    mine = es.custom_model("sparse", sparse, {"share": (0, 1)})
    assert es.grow(30, model=mine.at(n_edges=60, share=0.001), rng=1).n_edges <= 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda n: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda n: None, "NoneType"),
        (lambda n: "ring.csv", "returned text"),
        (lambda n: [2] * n, "only degrees"),
        (lambda n: np.full((n, 2), np.nan), "no network"),
        (lambda n: nx.path_graph(n + 1), "31 nodes"),
        (lambda n: [(node, node + 1) for node in range(n)], "31 nodes"),
        (nx.empty_graph, "no edges"),
    ],
)
def test_a_failing_generator_is_named_with_its_values(make, message):
    mine = es.custom_model("broken", lambda n, edges, rng, beta: make(n), {"beta": (2, 3)})
    named = r"the broken model, at n_nodes=30, n_edges=60, beta=2\.\d+, .*"
    with pytest.raises(es.ParameterError, match=named + message):
        fit(mine)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: es.custom_model("<b>", ring_of_pairs), "a model's name"),
        (lambda: es.custom_model("ring", ring_of_pairs, {"bta": (0, 1)}), "bta"),
        (lambda: es.custom_model("ring", ring_of_pairs, {"beta": (1, 0)}), "prior of beta"),
        (lambda: es.custom_model("ring", ring_of_pairs, {"beta": stats.beta}), "prior of beta"),
        (lambda: es.custom_model("ring", ring_of_pairs, {"k": range(1, 3)}), "prior of k"),
        (lambda: es.grow(30, model=es.custom_model("ring", ring_of_pairs)), r"\.at\("),
        (lambda: fit(es.custom_model("random", ring_of_pairs)), "two models are called random"),
        (lambda: fit(ring_of_pairs), "custom_model"),
        (lambda: fit(es.Saturation(p=0.5, m=80)), r"Saturation\(p=0.5, m=80\)"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(attempt, message):
    with pytest.raises(es.ParameterError, match=message):
        attempt()


def fit_with_plugin(folder, source):
    (folder / "mine.py").write_text(source, encoding="utf-8")
    nx.write_edgelist(RING, folder / "ring.txt", data=False)
    options = ["--models", "random", "--replicates", "99", "--seed", "1", "--json"]
    return run(["fit", str(folder / "ring.txt"), "--plugin", str(folder / "mine.py"), *options])


def test_the_command_fits_every_model_of_a_plugin(tmp_path, capsys):
    assert fit_with_plugin(tmp_path, PLUGIN) == 0
    printed = json.loads(capsys.readouterr().out)
    assert list(printed["models"]) == ["random", "ring", "Saturation(p=0.3, m=2)"]
    assert printed["best_model"] == "ring"


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "holds no model"), ("def ring(:", "failed to run: SyntaxError")],
)
def test_a_faulty_plugin_is_named(source, message, tmp_path, capsys):
    assert fit_with_plugin(tmp_path, source) != 0
    assert f"mine.py {message}" in " ".join(capsys.readouterr().err.split())
