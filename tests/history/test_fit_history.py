import json
import re
from functools import cache
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings

import edgesat as es
from edgesat.api import history as api
from edgesat.report.history import text as words
from edgesat.report.history.plots import history_images
from edgesat.report.html import render
from tests.awkward_networks import AWKWARD, small_histories
from tests.histories import grow_with_change
from tests.literal_growth import Literal
from tests.test_docs import run_page


def needed(answers):
    return {name for name, answer in answers.items() if answer.needed == "yes"}


def near(effect, truth):
    """Within half as much again as the interval, so that a seed hardly matters."""
    return abs(effect.estimate - truth) < 0.75 * (effect.high - effect.low)


def frame_of(network, names=None):
    ends = network.edges if names is None else np.array(names)[network.edges]
    return pl.DataFrame({"a": ends[:, 0], "b": ends[:, 1], "when": network.times})


@cache
def with_fitness():
    history = Literal(1, edges=1200, fitness=1)
    names = [f"<i>{node}" for node in range(len(history.around))]
    network = es.Network(n_nodes=len(names), edges=history.edges, names=names, ordered=True)
    return history, es.fit_history(network)


def test_pure_fitness_is_not_called_preference_and_each_node_gets_its_own():
    history, fit = with_fitness()
    assert needed(fit.mechanisms) == {"fitness"}
    assert fit.attachment_exponent.low > 0.5
    assert fit.kernel.low[-1] > 1.5
    assert fit.adjusted_kernel.low[-2] < 1.2
    table = fit.fitness_table()
    truth = history.quality[[int(name[3:]) for name in table["node"]]] / np.exp(0.5)
    assert (
        0.9 < np.mean((table["low"].to_numpy() < truth) & (truth < table["high"].to_numpy())) < 0.99
    )
    assert truth[:20].mean() > 3 * truth[-200:].mean()


def test_closure_is_not_called_preference_in_any_order_of_rows():
    frame = frame_of(Literal(1, edges=900, closure=0.7).network("steps"))
    fit, again = (
        es.fit_history(each, time="when", rng=seed)
        for seed, each in enumerate([frame, frame.reverse()])
    )
    assert needed(fit.mechanisms) == {"closure"}
    assert near(fit.mechanisms["closure"].effect, 0.7)
    assert again.rule == pytest.approx(fit.rule, abs=1e-4)
    assert fit.check.passed
    assert fit.check.log_likelihood["rule"] > fit.check.log_likelihood["degree"] + 0.5


def test_the_papers_rule_is_recognised_and_its_kernel_is_linear():
    fit = es.fit_history(es.grow(200, p=0.15, m=2, rng=2))
    assert needed(fit.mechanisms) == {"preference", "inside"}
    assert needed(fit.newcomer_mechanisms) == needed(fit.inside_mechanisms) == {"preference"}
    assert (fit.descriptive, fit.drifts) == (False, False)
    assert near(fit.p, 0.15)
    assert near(fit.attachment_exponent, 1)
    linear = np.array(fit.kernel.degrees) / fit.kernel.reference
    assert np.mean((fit.kernel.low <= linear) & (linear <= fit.kernel.high)) > 0.7
    assert fit.summary.count(". ") <= 2
    assert len(repr(fit)) < 700


def test_a_change_of_rule_is_dated():
    history = Literal(1, edges=1200, preference=1, later={"preference": 0})
    days = np.datetime64("2020-01-01") + np.array(history.steps)
    fit = es.fit_history(frame_of(history.network("steps")).with_columns(when=days), time="when")
    (point,) = fit.change_points
    assert abs(point.edge - 600) < 100
    assert point.date == str(days[point.edge - 1])
    assert point.changed["preference"].before > 0.7 > 0.3 > point.changed["preference"].after
    assert point.date in fit.summary
    assert needed(fit.mechanisms) == {"preference"}
    assert fit.drifts


def test_a_change_in_the_mix_is_found_but_saturation_is_no_change():
    fit = es.fit_history(grow_with_change(300, 0.5, 0.15, 2, seed=1))
    assert [list(point.changed) for point in fit.change_points] == [["inside"]]
    steep = es.fit_history(es.grow(200, model=es.Extended(p=0.25, m=2, a=1.5), rng=1))
    assert (steep.drifts, steep.descriptive) == (False, True)


def test_hidden_groups_are_locality_and_not_copying():
    fit = es.fit_history(Literal(1, edges=1200, groups=6, inside=0.5).network())
    assert needed(fit.mechanisms) == {"inside", "locality"}
    assert not fit.change_points


def test_symbols_drawn_independently_show_no_mechanism_of_choice():
    chances = 1 / np.arange(1, 201)
    symbols = np.random.default_rng(1).choice(200, 800, p=chances / chances.sum())
    fit = es.fit_history([f"w{symbol}" for symbol in symbols], format="sequence")
    assert needed(fit.mechanisms) == {"inside"}
    assert (fit.drifts, fit.check.passed) == (False, True)


def test_ageing_as_a_power_within_coarse_time_stamps_is_not_called_copying():
    fit = es.fit_history(Literal(1, edges=1200, preference=1, power_ageing=0.7).network(40))
    assert {"ageing"} <= needed(fit.mechanisms) <= {"preference", "ageing"}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (nx.path_graph(50), {}, "order of the edges is not known"),
        (pl.DataFrame({"a": [1, 2], "b": [2, 3], "t": [5, 5]}), {"time": "t"}, "same time"),
        (AWKWARD["matching"], {}, "too little growth"),
        ([1, 2, 1], {}, "a network is needed"),
    ],
)
def test_unusable_order_gets_a_clear_error(data, options, message):
    with pytest.raises(es.InputError, match=message):
        es.fit_history(data, **options)
    with pytest.raises(es.InputError, match=message):
        es.forecast(data, 10, **options)


@settings(max_examples=40)
@given(small_histories())
@pytest.mark.filterwarnings("error")
def test_any_small_history_gives_plain_values_or_nothing(network):
    if fit := api.history_in_fit(network, runner=es.Runner()):
        assert msgspec.json.decode(msgspec.json.encode(fit), type=es.HistoryFit) == fit
        assert words.terminal_lines(fit)


@pytest.mark.parametrize("name", ["star", "path", "complete"])
@pytest.mark.filterwarnings("error")
def test_degenerate_histories_give_finite_numbers(name):
    edges = list(getattr(nx, f"{name}_graph")(14 if name == "complete" else 90).edges)
    fit = es.fit_history(es.Network(n_nodes=91, edges=edges, ordered=True))
    assert msgspec.json.decode(msgspec.json.encode(fit), type=es.HistoryFit) == fit


def page_of(history):
    import jinja2

    loader = jinja2.PackageLoader("edgesat.report")
    parts = jinja2.Environment(loader=loader, autoescape=True).get_template("parts.html").module
    context = {"found": {"history": history}, "images": history_images(history), "parts": parts}
    return render("report_history.html", history_words=words, by_time=False, **context)


def test_the_report_shows_the_answers_and_keeps_names_as_text():
    fit = with_fitness()[1]
    assert msgspec.convert(fit.to_dict(), es.HistoryFit) == fit
    page = page_of(fit)
    assert len(re.findall("<img", page)) == 2
    assert f"&lt;i&gt;{fit.fitness.node[0][3:]}" in page
    assert fit.mechanisms["fitness"].reason in page


def test_a_history_saved_as_schema_1_opens_whole():
    saved = json.loads((Path(__file__).parents[1] / "saved_fit_1.json").read_text())["history"]
    fit = msgspec.convert(saved, es.HistoryFit)
    assert saved.items() <= fit.to_dict().items()
    assert words.terminal_lines(fit) == [("History", saved["summary"])]
    assert "369" in page_of(fit)


def test_the_manual_runs():
    _, names = run_page("docs/history.md")
    assert needed(names["history"].mechanisms) == {"preference", "inside", "closure"}
    assert names["ahead"].back_test.hubs_covered > 0.7


def test_a_change_is_found_where_a_bend_in_the_rule_would_blur_it():
    network = Literal([99, 1, 4], preference=0, later={"preference": 1}).network("steps")
    (point,) = es.fit_history(network).change_points
    assert point.edge == pytest.approx(1000, abs=100)
    assert point.changed["preference"].before == pytest.approx(0, abs=0.3)


@pytest.mark.parametrize("sign", [1, -1])
def test_partners_that_were_sorted_are_read_in_no_order(sign):
    graph = nx.powerlaw_cluster_graph(300, 3, 0.7, seed=0)
    edges = sorted(graph.edges, key=lambda edge: (max(edge), sign * min(edge)))
    history = es.fit_history(es.Network(n_nodes=300, edges=edges, ordered=True))
    assert needed(history.mechanisms) == {"preference", "closure"}
