"""The trained posterior: its weights against today's law, and the fit that rests on it."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.mechanisms.prior import Knots
from edgesat.models.composed.model import MECHANISMS
from edgesat.snapshot import trained
from edgesat.snapshot.inputs import INPUTS
from edgesat.snapshot.mechanisms import consult
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import NAMES, SETS, load_weights, set_chances, summarise
from training.drift import fresh
from validation.generators import OTHERS

FRESH = 10_000


def drift(rows):
    """The largest gap, in standard errors, from the means that the weights were made with."""
    means, spreads = load_weights()["reference"]
    return np.max(np.abs(rows.mean(axis=0) - means) / (spreads + 1e-3)) * len(rows) ** 0.5


@pytest.fixture(scope="module")
def rows():
    return fresh(FRESH, 1)


def test_the_law_the_priors_and_the_statistics_are_those_of_the_weights(rows):
    assert drift(rows) < 4.5, "something that the weights rest on has changed: run make train"


def test_a_slightly_different_prior_is_noticed(monkeypatch):
    closure = next(each for each in MECHANISMS if each.name == "closure")
    lower = replace(closure.unknowns["closure"], prior=Knots(0.02, 0.15, 0.3, 0.5, 0.7, 0.9, 1))
    monkeypatch.setitem(closure.unknowns, "closure", lower)
    assert drift(fresh(FRESH, 1)) > 4.5


def test_probabilities_are_calibrated_on_fresh_networks(rows):
    weights = load_weights()
    chances = (set_chances(weights, summarise(weights, rows[:, :INPUTS])) @ SETS).ravel()
    truth = (rows[:, INPUTS : INPUTS + len(NAMES)] != 0).ravel()

    def worst(said):
        fifths = np.minimum(said * 5, 4).astype(int)
        return np.abs(np.bincount(fifths, said - truth) / np.bincount(fifths)).max()

    assert worst(chances) < 0.07
    assert worst(chances**2 / (chances**2 + (1 - chances) ** 2)) > 0.07


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "flipped", "other"])
def test_damaged_weights_get_a_clear_error(tmp_path, damage):
    path, whole = tmp_path / "posterior.npz", bytearray(trained.WEIGHTS.read_bytes())
    whole[len(whole) // 2] ^= 1
    if damage == "other":
        np.savez(path, centre=np.zeros(3))
    elif damage != "missing":
        path.write_bytes({"empty": b"", "cut": whole[:5000], "flipped": whole}[damage])
    with pytest.raises(es.EdgesatError, match=r"trained weights.*install edgesat again"):
        load_weights(path)


def fitted(graph, **options):
    return es.fit(graph, **{"models": "composed", "rng": 1} | options)


@pytest.mark.parametrize(
    ("name", "needed"),
    [("Barabási–Albert", "preference"), ("block model", "locality"), ("shared groups", "teams")],
)
def test_a_classic_gets_its_mechanism_and_one_model_stands_behind_the_answers(name, needed):
    result = fitted(OTHERS[name].make(300, 2))
    said = {name: each.needed for name, each in result.mechanisms.items()}
    assert [name for name in said if said[name] == "yes"] == [needed]
    assert needed in result.explanations[0]
    draws, model = result.models["composed"].draws, result.fitted_model()
    assert min(map(abs, draws[needed])) > 0
    assert getattr(model, needed) == draws[needed][0]
    ruled_out = [name for name in said if said[name] == "no"]
    assert len(ruled_out) >= 2
    assert not any(any(draws[name]) for name in ruled_out)


def test_neither_row_order_nor_names_nor_the_seed_move_an_answer():
    rng, edges = np.random.default_rng(0), np.array(nx.les_miserables_graph().edges)
    names = {name: f"n{at}" for at, name in enumerate(rng.permutation(np.unique(edges)))}
    shuffled = [(names[b], names[a]) for a, b in rng.permutation(edges)]
    one, other = fitted(edges.tolist()), fitted(shuffled)
    assert (one.verdict, one.models, one.mechanisms) == (
        other.verdict,
        other.models,
        other.mechanisms,
    )
    reseeded = fitted(shuffled, rng=2)
    assert (reseeded.mechanisms, reseeded.either) == (one.mechanisms, one.either)


def test_a_failed_check_withdraws_every_answer():
    result = fitted(nx.convert_node_labels_to_integers(nx.hypercube_graph(7)))
    assert result.models["composed"].rejected
    assert {each.needed for each in result.mechanisms.values()} == {"unknown"}
    assert (result.either, result.explanations) == ((), ())
    assert "only a description" in result.verdict


def test_a_mechanism_can_be_left_out_and_weighed_against_another(tmp_path):
    graph = OTHERS["duplication–divergence"].make(200, 1)
    assert fitted(graph).odds("Copying", "preference") > 20
    result = fitted(graph, without="copying", models=["barabasi_albert", "composed"])
    assert not any(result.models["composed"].draws["copying"])
    assert result.mechanisms["copying"].needed == "unknown"
    assert "Left out by request: copying, whose probability is otherwise" in result.verdict
    result.save(tmp_path / "null.json")
    again = es.load(tmp_path / "null.json")
    assert np.array_equal(again.sample(1)[0].edges, result.sample(1)[0].edges)
    assert list(fitted(graph, without=["preference"], models=["saturation", "random"]).models) == [
        "random"
    ]


@pytest.mark.parametrize(
    "options", [{"without": "luck"}, {"without": "inside", "models": "extended"}]
)
def test_what_cannot_be_left_out_is_refused(options):
    with pytest.raises(es.ParameterError, match=r"unknown mechanism 'luck'|every model named has"):
        fitted(nx.karate_club_graph(), **options)


@pytest.mark.parametrize(("name", "share"), [("locality", 0.3), ("copying", 0.2)])
def test_a_share_that_leaves_little_trace_is_not_ruled_out(name, share):
    def answers(**added):
        model = es.Composed(m=3, preference=1, **added)
        networks = (es.grow(300, model=model, rng=seed) for seed in range(10))
        targets = (Target.of(each, None, 1, es.Runner(workers=1)) for each in networks)
        return [consult(target).answers.mechanisms for target in targets]

    assert sum(each[name].needed == "no" for each in answers(**{name: share})) <= 1
    assert all(each["closure"].needed == "no" for each in answers())
