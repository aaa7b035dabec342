import json

import msgspec
import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.groups.results import GroupFindings
from edgesat.report.groups.survival import draw_fits
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import NAMES, Reading
from edgesat.support.text import interval
from tests.recordings import as_sequences, markov_chain, walk
from tests.test_docs import run_page


def compare(groups, **options):
    return es.compare_groups(groups, rng=1, workers=1, **options)


def small(p, count, n=12, first=0):
    return [es.grow(n, p=p, m=1, rng=first + seed) for seed in range(count)]


def differing(result, kind):
    return {each.name for each in result.differences if each.differs and each.kind == kind}


def test_the_tutorial_finds_what_it_planted_and_not_the_length(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, names = run_page("docs/groups.md")
    result, flies = names["result"], names["flies"]
    assert result.differ == "yes"
    assert "p" in differing(result, "paper")
    assert "n = 10 and 10, p-value ≤0.0005" in result.verdict
    for group, p in (("control", 0.2), ("treated", 0.5)):
        fit = result.groups[group].paper
        assert fit.m == 2
        assert fit.p.low < p < fit.p.high
        assert f"{interval(fit.p, 2)} in {group}" in result.verdict
    assert msgspec.json.decode(result.to_json(), type=GroupFindings) == result.findings
    assert names["longer"].differ == "no"
    assert names["longer"].findings.length.length == 149
    assert "tap → sing" in differing(flies, "transition")
    assert "cut to its first 149 transitions" in flies.verdict
    assert "Westfall" in (tmp_path / "flies.html").read_text(encoding="utf-8")


def test_closure_is_named_on_networks_that_another_library_grew():
    result = compare(
        {
            name: [nx.powerlaw_cluster_graph(80, 3, closure, seed=seed) for seed in range(5)]
            for name, closure in (("open", 0), ("closed", 0.9))
        }
    )
    assert differing(result, "mechanism") == {"closure"}
    assert "transitivity" in differing(result, "structure")
    assert result.groups["open"].effects["closure"].high < 0.2
    assert result.groups["closed"].effects["closure"].low > 0.2


def test_one_network_has_the_median_and_central_range_of_its_own_posterior():
    karate = es.example("karate")
    effects = compare({"a": [karate], "b": [karate]}).groups["a"].effects
    reading = Reading.of(Target.of(karate, None, 1, es.Runner()).inputs)
    for name in NAMES:
        sizes, chances = reading.effect_law(name)
        expected = [reading.effect(name).estimate, *np.interp([0.025, 0.975], chances, sizes)]
        found = effects[name]
        assert [found.estimate, found.low, found.high] == pytest.approx(expected, abs=0.01)


def test_no_effects_are_given_for_networks_that_the_law_cannot_make():
    grids = [nx.grid_2d_graph(7, side) for side in range(6, 10)]
    random = [nx.gnm_random_graph(len(each), each.size(), seed=1) for each in grids]
    result = compare({"grids": grids, "random": random})
    assert result.groups["grids"].effects == {}
    assert list(result.groups["random"].effects) == NAMES
    assert "mechanism" not in {each.kind for each in result.findings.measures}
    assert "like those of grids" in " ".join(result.findings.cautions)


def test_copies_of_a_unit_count_once():
    one, other = small(0.1, 2)
    result = compare({"a": [one] * 5, "b": [other, *small(0.9, 4, n=14, first=2), other]})
    assert result.findings.copies == ("a/2", "a/3", "a/4", "a/5", "b/6")
    assert result.differ == "unknown"
    assert "identical to another unit of its group: a/2" in result.summary()
    assert not compare({"a": [nx.path_graph(4)] * 2, "b": [nx.star_graph(3)]}).findings.copies


def test_whole_recordings_differ_by_length_alone_and_say_so():
    generator = np.random.default_rng(1)
    chain = markov_chain(generator, 10)
    groups = {n: [as_sequences(walk(generator, chain, n)) for _ in range(6)] for n in (40, 400)}
    whole = compare(groups, length="whole")
    assert whole.differ == "yes"
    assert "only if the groups were observed equally long" in whole.verdict


def test_without_lengths_a_denser_group_is_not_called_another_mechanism():
    groups = {p: [each.to_networkx() for each in small(p, 6)] for p in (0.03, 0.8)}
    result = compare(groups)
    assert {each.name for each in result.differences if each.differs} == {"p", "mean_degree"}
    assert "only if the groups were observed equally long" in result.verdict


def test_sizes_that_do_not_overlap_cannot_be_told_from_a_difference():
    rings = {
        n: [nx.connected_watts_strogatz_graph(n, 4, 0.2, seed=seed) for seed in range(5)]
        for n in (12, 24)
    }
    result = compare(rings)
    assert (result.differ, result.p_value) == ("unknown", 1)
    assert "numbers of nodes and edges do not overlap" in result.verdict


def test_one_network_in_a_group_is_described_but_not_tested(tmp_path):
    result = compare({"a": small(0.1, 1)[0], "b": small(0.9, 1)})
    assert result.differ == "unknown"
    assert "cannot be concluded from one unit in a and b" in result.verdict
    assert {each.p_value for each in result.differences} == {None}
    assert result.groups["a"].paper.p.low < 0.1 < result.groups["a"].paper.p.high
    result.report(tmp_path / "one.html")


def test_three_groups_name_the_pairs_that_differ_whatever_the_workers():
    groups = {"a": small(0.1, 6), "b": small(0.1, 6, first=10), "c": small(0.9, 6, first=20)}
    result = compare(groups)
    assert {(d.first, d.second) for d in result.differences if d.differs} == {
        ("a", "c"),
        ("b", "c"),
    }
    assert es.compare_groups(groups, rng=1, workers=2).to_json() == result.to_json()
    assert len(repr(result)) < 700
    assert result.table().height == len(result.differences)
    assert result.unit_table().height == 18 * len(result.findings.measures)


def test_degrees_and_values_are_compared_too():
    degrees = compare({p: [each.degrees.tolist() for each in small(p, 5)] for p in (0.05, 0.9)})
    assert degrees.differ == "yes"
    assert "transitivity" not in {each.name for each in degrees.differences}
    generator = np.random.default_rng(2)
    values = compare({s: list(generator.lognormal(0, s, (6, 200))) for s in (0.5, 1)})
    assert "spread" in differing(values, "values")
    assert values.plot().get_xlabel() == "value x"
    json.loads(values.to_json(), parse_constant=pytest.fail)


def test_names_stay_text(tmp_path):
    result = compare({"<b>$x^$": small(0.1, 4), "_b": small(0.9, 4)})
    result.report(tmp_path / "r.html")
    assert "<b>$x" not in (tmp_path / "r.html").read_text(encoding="utf-8") + result._repr_html_()
    assert len(result.plot().get_legend().get_texts()) == 2


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        ({"a": small(0.5, 2), "b": []}, {}, "the group b is empty"),
        ({"a": small(0.5, 2)}, {}, "two groups or more, and found only a"),
        ({"a": small(0.5, 2), "b": [nx.empty_graph(3)]}, {}, "no edges to compare in b/1"),
        ({"a": small(0.5, 2), "b": {"x": "nowhere.csv"}}, {}, "b/x: .*nowhere.csv"),
        ({"a": small(0.5, 2), "b": [[0.5, 1.5, 2.5]]}, {}, "with values, as in b/1"),
        (small(0.5, 2), {}, "give a mapping"),
        ("table.csv", {"group": "kind"}, "needs both group= and unit="),
        ({"a": [nx.path_graph(5)], "b": [nx.path_graph(5)]}, {"length": 3}, "needs sequences"),
        ({}, {"length": "all"}, "length must be a whole number"),
    ],
)
def test_bad_input_gets_a_clear_error(groups, options, message):
    with pytest.raises(es.EdgesatError, match=message):
        compare(groups, **options)


@pytest.mark.parametrize(("count", "panels"), [(2, 1), (5, 5)])
def test_several_fits_share_one_figure(count, panels):
    findings = es.fit(
        es.example("karate").degrees, models=["random"], replicates=99, rng=1
    ).findings
    figure = draw_fits([(f"file {index}", findings) for index in range(count)])
    assert len(figure.axes) == panels
    assert sum(len(ax.collections) for ax in figure.axes) == count
