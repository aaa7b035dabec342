"""Homophily, sociality, distance, direction and birth: against planted effects and exact laws."""

import json
import math
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, sparse
from typer.testing import CliRunner

import edgesat as es
from edgesat.answers import Answers
from edgesat.api.attributes import net_of_attributes, read_named
from edgesat.cli.main import app
from edgesat.mechanisms.attribute import likenesses
from edgesat.mechanisms.chosen import choose_attributes
from edgesat.snapshot.attributes import regression
from edgesat.snapshot.attributes.effects import Effects, attributes_of
from edgesat.snapshot.attributes.surrogates import plant, relinked
from edgesat.snapshot.snapshot import Snapshot
from edgesat.snapshot.target import Target
from edgesat.support.parallel import Runner
from tests.attributed import (
    barabasi_albert,
    blocks,
    directed,
    friends,
    holme_kim,
    hubs,
    in_classes,
    placed,
    planted,
    space,
    uniform,
)
from tests.test_docs import run_page

TWOFOLD = math.log(2)
QUICK = {"models": ["random"], "rng": 1, "workers": 1}


def answers(network, names="x", position=None):
    return Effects(network, choose_attributes(network, names, position)).answers


def holds(answer, truth):
    return answer.effect.low < truth < answer.effect.high


def having(network, **columns):
    return replace(network, attributes=dict(network.attributes) | columns)


@pytest.mark.parametrize("frailty", [0, 3])
def test_the_regression_reaches_the_peak_of_the_literal_posterior(frailty):
    network = planted(uniform, 1, homophily=1, n=30)
    pairs = regression.Pairs(network)
    x = network.attributes["x"][pairs.ends]
    design = np.column_stack([x[:, 0] == x[:, 1], np.ones(len(x))])

    def cost(values):
        rates = (
            np.exp(design @ values) * network.degrees[pairs.ends].prod(1) / (2 * network.n_edges)
        )
        chances = 1 - ((1 + frailty * rates) ** (-1 / frailty) if frailty else np.exp(-rates))
        return values @ values / 18 - np.log(np.where(pairs.linked, chances, 1 - chances)).sum()

    found = regression.Regression(pairs, sparse.csr_array(design), np.arange(len(x)), 1, frailty)
    assert found.values == pytest.approx(optimize.minimize(cost, [0, -1]).x, abs=0.02)


@pytest.mark.parametrize("has_births", [False, True])
def test_earlier_partners_follow_a_literal_random_order(has_births):
    rng, shared = np.random.default_rng(1), np.array([0, 1, 2, 9])
    found = np.zeros((4, 5))
    rows, levels, shares = regression.earlier_partners(shared, has_births=has_births)
    found[rows, levels] = shares
    for row, count in zip(found, shared, strict=True):
        made = rng.random((20_000, count, 1 if has_births else 2)).max(axis=2)
        earlier = np.sum(made < rng.random((20_000, 1)), axis=1)
        literal = np.bincount(np.ceil(np.log2(1 + earlier)).astype(int), minlength=5) / 20_000
        assert row == pytest.approx(literal, abs=0.01)


def test_with_births_only_those_already_there_are_shared_partners():
    pairs = regression.Pairs(es.Network(n_nodes=4, edges=[(0, 1), (1, 2), (0, 3), (2, 3)]))
    assert pairs.shared_partners().tolist() == [0, 2, 0, 0, 2, 0]
    assert pairs.shared_partners(np.arange(4.0)).tolist() == [0, 1, 0, 0, 2, 0]


def test_homophily_leaves_out_what_friends_of_friends_add():
    networks = [in_classes(friends, seed, 6) for seed in range(4)]

    def mean(*without):
        found = [Effects(x, attributes_of(x, "x", None, None), without) for x in networks]
        return np.mean([each.with_closure.values[0] for each in found])

    assert mean() == pytest.approx(math.log(6), abs=0.15)
    assert mean("closure") > math.log(6) + 0.2


def test_a_hidden_space_neither_hides_a_preference_nor_mimics_one():
    assert holds(answers(planted(space, 1, homophily=TWOFOLD))["x"], TWOFOLD)
    assert answers(planted(space, 1, sociality=1.1, minority=0.2))["x"].needed != "yes"
    assert Effects(directed("space", 1), []).reciprocity().needed != "yes"


@pytest.mark.parametrize("generator", [hubs, blocks, holme_kim])
def test_a_twofold_preference_is_found_and_a_sociable_minority_is_not_taken_for_one(generator):
    alike = answers(planted(generator, 1, homophily=TWOFOLD))["x"]
    assert (alike.homophily.needed, alike.sociality.needed != "yes") == ("yes", True)
    assert holds(alike.homophily, TWOFOLD)
    assert not holds(alike.homophily, 2 * TWOFOLD)
    sociable = answers(planted(generator, 1, sociality=1.1, minority=0.2))["x"]
    assert (sociable.sociality.needed, sociable.homophily.needed != "yes") == ("yes", True)
    assert (sociable.sociality.category, sociable.sociality.effect.estimate > 0) == ("1", True)


def test_opposites_and_numbers_have_their_signs():
    found = answers(planted(uniform, 2, homophily=-0.5, sociality=-0.4, numeric=True))["x"]
    assert (found.reading, found.homophily.needed, found.sociality.needed) == (
        "number",
        "yes",
        "yes",
    )
    assert holds(found.homophily, -0.5)
    assert holds(found.sociality, -0.4)


def test_an_attribute_that_only_goes_with_the_cause_is_not_named():
    network = planted(uniform, 3, homophily=1.5)
    x = network.attributes["x"]
    network = having(network, y=np.where(np.random.default_rng(0).random(200) < 0.15, 1 - x, x))
    assert answers(network, "y")["y"].needed == "yes"
    found = answers(network, "x,y")
    assert (found["x"].needed, found["y"].needed != "yes") == ("yes", True)


def test_no_links_across_still_gives_a_finite_answer():
    found = answers(planted(uniform, 1, homophily=30))["x"]
    assert found.needed == "yes"
    assert 3 < found.effect.estimate < 10


def test_a_sample_of_pairs_agrees_with_all_pairs(monkeypatch):
    network = planted(hubs, 4, homophily=1, sociality=0.5)
    whole = answers(network)["x"]
    monkeypatch.setattr(regression, "_FEWEST_DRAWN", 6000)
    sampled = answers(network)["x"]
    assert sampled.effect != whole.effect
    assert sampled.effect.estimate == pytest.approx(whole.effect.estimate, abs=0.12)
    assert holds(sampled.sociality, whole.sociality.effect.estimate)


def test_distance_is_found_on_a_plane_and_across_the_date_line():
    network = placed(uniform, 1, 1.5)
    flat = answers(network, None, "east,north")["distance"]
    assert holds(flat, 1.5)
    east, north = network.attributes.values()
    globe = having(network, lon=(east + 359.5) % 360 - 180, Lat=north)
    found = answers(globe, None, "lon,Lat")["distance"]
    assert found.effect.estimate == pytest.approx(flat.effect.estimate, abs=0.01)
    assert found.labels == ("latitude", "longitude")


def test_direction_gives_reciprocity_and_two_socialities():
    result = es.fit(directed("uniform", 1, answered=0.4), **QUICK)
    assert result.mechanisms["reciprocity"].needed == "yes"
    assert result.mechanisms["reciprocity"].effect.estimate == pytest.approx(0.4 / 1.4, abs=0.04)
    assert "sends and receives" in result.summary()
    result = es.fit(directed("uniform", 1, sending=1), attributes="x", **QUICK)
    found = result.attributes["x"]
    assert result.mechanisms["reciprocity"].needed == "no"
    assert (found.sending.needed, found.receiving.needed != "yes") == ("yes", True)
    assert holds(found.sending, 1)


def test_blanks_are_counted_and_are_no_category_and_no_zero():
    network = planted(uniform, 5, homophily=TWOFOLD, numeric=True)
    x = np.where(np.arange(200) < 40, np.nan, network.attributes["x"])
    found, shifted = (answers(having(network, x=x + shift))["x"] for shift in (0, 100.0))
    assert (found.blanks, holds(found, TWOFOLD)) == (40, True)
    assert shifted.effect.estimate == pytest.approx(found.effect.estimate, abs=1e-3)
    sex = np.array([None if each != each else "FM"[each > 0] for each in x.tolist()])
    assert answers(having(network, sex=sex), "sex")["sex"].labels == ("F", "M")


def test_whole_numbers_are_codes_only_if_few_or_if_neighbouring_values_are_unrelated():
    rng = np.random.default_rng(1)
    code = rng.integers(20, size=200)
    teams = es.Network(n_nodes=200, edges=uniform(3 * (code[:, None] == code), rng))
    ages = es.Network(n_nodes=200, edges=uniform(-np.abs(code[:, None] - code) / 2, rng))

    def reading(network, name="x", x=code):
        return choose_attributes(having(network, x=x), name, None)[0].reading

    assert (reading(teams), reading(ages)) == ("categories", "number")
    assert (reading(teams, "x:number"), reading(ages, "x:categories")) == ("number", "categories")
    assert reading(ages, x=code // 4) == "categories"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attributes": "Sex"}, "no attribute 'Sex': they have 'x', 'one'"),
        ({"attributes": "one"}, "the one value 'a'"),
        ({"attributes": "blank"}, "only blanks"),
        ({"attributes": "name"}, "different value for every node"),
        ({"attributes": "x,sex"}, "'x' and 'sex' say the same"),
        ({"attributes": "cm,inches"}, "say the same"),
        ({"attributes": "sex:number"}, "must hold numbers"),
        ({"position": "x"}, "three different places"),
        ({"position": "lat,lon"}, "too large for degrees"),
        ({"born": "sex"}, "must hold numbers"),
    ],
)
def test_what_could_show_nothing_is_refused_with_its_cause(options, message):
    network, cm = planted(uniform, 1, n=40), np.linspace(150, 190, 40)
    sex = np.where(network.attributes["x"], "F", "M")
    columns = {"one": ["a"] * 40, "blank": cm * np.nan, "name": cm.astype(str), "sex": sex}
    network = having(network, **columns, cm=cm, inches=cm / 2.54, lat=cm, lon=cm)
    with pytest.raises(es.EdgesatError, match=message):
        es.fit(network, **options, **QUICK)


def test_degrees_alone_are_refused_and_unused_attributes_are_mentioned():
    network = planted(uniform, 1, n=40)
    with pytest.raises(es.InputError, match="need a network's edges"):
        es.fit(network.degrees, attributes="x", **QUICK)
    result = es.fit(network, **QUICK)
    assert (result.attributes, "have attributes ('x')" in result.summary()) == ({}, True)


@pytest.mark.parametrize(
    "network", [planted(space, 1, homophily=1), directed("blocks", 1, answered=0.4)]
)
def test_surrogates_keep_the_nodes_and_the_totals_and_forget_the_links(network):
    chosen = choose_attributes(network, "x", None)

    def totals(each):
        triangles = sum(nx.triangles(nx.Graph(each.edges.tolist())).values())
        return likenesses(chosen[0].notes, each.links).sum(), triangles, each.n_edges

    made = relinked(network, chosen, True, 1, 0)
    es.Network(n_nodes=made.n_nodes, edges=made.edges)  # It checks for loops and repeats.
    assert totals(made) == pytest.approx(totals(network), rel=0.08)
    assert totals(relinked(network, chosen, False, 1, 0))[1] < 0.7 * totals(network)[1]
    for ends in ([0], [1]) if network.directed else ([0, 1],):
        assert sorted(made.links[:, ends].ravel()) == sorted(network.links[:, ends].ravel())
    kept = set(map(frozenset, made.edges.tolist())) & set(map(frozenset, network.edges.tolist()))
    assert len(kept) < 0.3 * network.n_edges


def test_hidden_locality_is_what_the_attributes_leave():
    def locality(network, **named):
        return es.fit(network, **named, **QUICK | {"models": ["composed"]}).mechanisms["locality"]

    network = planted(space, 2, homophily=TWOFOLD, n=500)
    assert answers(network)["x"].needed == locality(network, attributes="x").needed == "yes"
    places = np.random.default_rng(1).random((400, 2))
    edges = np.argwhere(np.triu(np.linalg.norm(places[:, None] - places, axis=2) < 0.075, 1))
    network = es.Network(
        n_nodes=400, edges=edges, attributes=dict(zip("xy", places.T, strict=True))
    )
    assert "named attributes make" in locality(network, position="x,y").reason


def test_closure_needs_more_triangles_than_homophily_makes():
    def closure(network):
        target = Target.of(network, None, 1, Runner(workers=1))
        sure = es.MechanismAnswer(needed="yes", reason="", effect=None, probability=1.0)
        said = Answers(mechanisms={"closure": sure}, either=(), explanations=(("closure",),))
        snapshot = Snapshot(fits={"composed": SimpleNamespace(rejected=False)}, answers=said)
        effects = Effects(network, attributes_of(network, "x", None, None))
        said = net_of_attributes(snapshot, effects, target).answers
        return said.mechanisms["closure"].needed, said.explanations

    assert closure(in_classes(uniform, 1, 150, count=12)) == ("unknown", ())
    assert closure(in_classes(friends, 1, 6)) == ("yes", (("closure",),))


def test_a_history_gives_the_answers_and_the_forecast_uses_them():
    network = planted(barabasi_albert, 1, homophily=1.2)
    network = replace(network, ordered=True, times=np.arange(network.n_edges))
    result = es.fit(network, attributes="x", **QUICK)
    found = result.attributes["x"]
    assert (found.from_history, found.needed, holds(found, 1.2)) == (True, "yes", True)
    assert result.mechanisms["preference"].needed == "yes"
    assert not any("by x" in name for name in (*result.mechanisms, *result.findings.history.rule))
    ahead = es.forecast(network, 300, attributes="x", replicates=39, rng=1, workers=1)
    assert "homophily by x" in ahead.summary


def test_a_history_of_matings_gets_a_bounded_effect():
    rng = np.random.default_rng(1)
    edges = [(i, j) for i in range(6, 120) for j in rng.choice(range(1 - i % 2, i, 2), 2, False)]
    sex = np.array(["F", "M"] * 60)
    plain = es.Network(n_nodes=120, edges=edges, attributes={"sex": sex})
    network = replace(plain, ordered=True, times=np.arange(len(edges)))
    found = es.fit(network, attributes="sex", **QUICK).attributes["sex"]
    assert found.needed == "yes"
    assert -12 < found.effect.low < found.effect.high < -2


def test_births_make_a_history_of_citations_and_a_number_of_anything_else():
    edges = np.array(nx.barabasi_albert_graph(120, 3, seed=1).edges, np.int32)
    arcs = np.random.default_rng(1).permutation(np.sort(edges)[:, ::-1])
    plain = es.Network(n_nodes=120, edges=arcs, attributes={"year": np.arange(120) // 2})
    for cited in (plain, replace(plain, edges=arcs[:, ::-1], arcs=arcs[:, ::-1])):
        dated, chosen = read_named(cited, {"born": ["year"]})
        assert (chosen, dated.times.tolist()) == ([], sorted(arcs[:, 0] // 2))
    result = es.fit(replace(plain, edges=np.sort(arcs)), born="year", **QUICK)
    assert result.findings.history is None
    assert result.attributes["year"].sociality.effect.high < 0
    assert "citations" in result.summary()


def test_from_two_files_to_json_report_table_and_surrogates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network = planted(uniform, 1, homophily=1.5, n=60)
    kinds = ["<b>$a$", "=b"]
    rows = [f"n{node},{kinds[int(x)]}" for node, x in enumerate(network.attributes["x"])]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,kind", *rows]))
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(
            "from,to\n" + "".join(f"n{a},n{b}\n" for a, b in network.edges)
        )
    fit = "fit --node-table nodes.csv --attributes kind --models random --seed 1 --workers 1 a.csv"
    outputs = "--json --save f.json --report f.html --surrogates s.graphml --surrogate-count 1"
    found = json.loads(CliRunner().invoke(app, f"{fit} {outputs}").stdout)["attributes"]["kind"]
    assert (found["homophily"]["needed"], found["homophily"]["effect"]["low"] > 0) == ("yes", True)
    assert sum(row["observed"] for row in found["mixing"]) == network.n_edges
    page = (tmp_path / "f.html").read_text(encoding="utf-8")
    assert ("Does kind matter?" in page, "<b>$a$" in page) == (True, False)
    surrogate = es.read("s-1.graphml")
    pairs = zip(surrogate.names, surrogate.attributes["kind"], strict=True)
    assert sorted(map(",".join, pairs)) == sorted(rows)
    saved = es.load("f.json")
    assert "times as likely" in saved.summary()
    with pytest.raises(es.ParameterError, match="does not hold the nodes"):
        saved.sample(1)
    assert "homophily kind" in CliRunner().invoke(app, f"{fit} b.csv --table t.csv").stdout
    assert "homophily_kind_effect_low" in (tmp_path / "t.csv").read_text()


def test_the_page_runs_and_finds_what_it_planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = run_page("docs/attributes.md")
    effect = names["result"].attributes["sex"].homophily.effect
    assert effect.low < np.log(3) < effect.high
    quoted = " ".join(line[2:] for line in text.splitlines() if line.startswith("> "))
    assert quoted in " ".join(str(names["result"]).split())
    assert names["result"].attributes["age"].needed != "yes"
    assert min(names["null"]) < names["observed"] < max(names["null"])


def test_grow_plants_a_factor_that_a_fit_recovers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{node},{'FM'[node % 2]}" for node in range(400)]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,sex", *rows]))
    grow = "grow -n 400 --model barabasi_albert --m 3 --seed 1 --node-table nodes.csv -o g.graphml"
    assert CliRunner().invoke(app, f"{grow} --homophily sex=3").exit_code == 0
    found = answers(es.read("g.graphml"), "sex")["sex"]
    assert (holds(found, math.log(3)), holds(found, TWOFOLD)) == (True, False)
    assert "positive factors" in str(CliRunner().invoke(app, f"{grow} --homophily sex").exception)
    assert "sex:M" in str(CliRunner().invoke(app, f"{grow} --sociality sex=2").exception)


def test_a_planted_sociality_is_the_ratio_of_links():
    network = plant(planted(uniform, 1, n=600), sociality={"x:1": 2}, rng=1)
    x = network.attributes["x"]
    assert network.degrees[x == 1].mean() / network.degrees[x == 0].mean() == pytest.approx(2, 0.1)


def test_groups_are_compared_in_their_homophily():
    groups = {
        name: [planted(uniform, first + seed, homophily=log, n=40) for seed in range(7)]
        for name, first, log in (("mixed", 0, 0), ("apart", 10, 1.5))
    }
    found = es.compare_groups(groups, attributes="x", rng=1, workers=1)
    own = next(each for each in found.differences if "homophily by x" in each.label)
    assert (own.differs, own.low < 1.5 < own.high) == (True, True)
    assert "homophily by x" in found.verdict
    alike = {name: [having(each, x=np.ones(40)) for each in groups[name]] for name in groups}
    with pytest.raises(es.InputError, match="too few units"):
        es.compare_groups(alike, attributes="x", rng=1, workers=1)
