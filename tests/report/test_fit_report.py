"""The terminal summary, the degree plots and the page, which all show one `Findings`."""

import random
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import matplotlib
import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import edgesat as es
from edgesat.findings import Observed
from edgesat.measure.sketch import sketch
from edgesat.models.composed.model import MECHANISMS
from edgesat.report.batch import FITS, Row
from edgesat.report.degree_plots import plot_distribution, plot_survival
from edgesat.report.layout import lay_out
from edgesat.report.mechanism_plots import plot_mechanisms
from edgesat.report.network_plots import plot_networks
from edgesat.report.page import render_report
from edgesat.report.snapshot.statistic_plots import plot_statistics
from edgesat.report.style import new_figure
from edgesat.report.terminal import summarise
from tests.commands import QUICK

MARKED = es.Estimate(estimate=0.777, low=0.666, high=0.888)
NASTY = "<script>$\\x$\x1b[2J\u202e"


@pytest.fixture(scope="module")
def karate():
    return es.fit(es.example("karate"), **QUICK, rng=1).findings


@pytest.fixture(scope="module")
def explained(karate):
    """Made-up answers on a cheap fit: teams are needed, copying is not, and the rest are open."""
    open_ = es.Estimate(estimate=0.123, low=0, high=0.45, determined=False)
    answers = {each.name: answer("unknown", open_) for each in MECHANISMS} | {
        "teams": answer("yes", es.Estimate(estimate=0.61, low=0.52, high=0.74)),
        "copying": answer("no", es.Estimate(estimate=0.01, low=0, high=0.04)),
    }
    return replace(
        only_saturation(karate, rejected=False, p=MARKED),
        mechanisms=answers,
        explanations=(("closure", "teams"), ("locality", "teams")),
    )


@pytest.fixture(scope="module")
def unexplained(karate):
    sizes = {each.name: 0.0 for each in MECHANISMS} | {"closure": 0.37}
    answers = {
        name: answer("unknown", es.Estimate(estimate=size, low=size, high=size, determined=False))
        for name, size in sizes.items()
    }
    found = only_saturation(karate, rejected=True, p=MARKED)
    models = found.models | {"composed": found.models["saturation"]}
    return replace(found, models=models, mechanisms=answers)


def answer(needed, effect):
    return es.MechanismAnswer(needed=needed, reason=f"The reason for {needed}.", effect=effect)


@pytest.fixture(scope="module")
def grown():
    network = es.grow(400, p=1 / 12, m=2, rng=1)
    return es.fit(network, **QUICK, rng=1).findings


@pytest.fixture
def undrawn(monkeypatch):
    """Skip the figures, which take most of the time, where only the words are read."""
    for name in (
        "page.embed_plot",
        "sequence.embed_plot",
        "history.plots.embed_plot",
        "batch.draw_fits",
    ):
        monkeypatch.setattr(f"edgesat.report.{name}", lambda *_, **__: "")


def words(page):
    return " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page)).split())


def everything_shown(findings):
    rows = [Row(name="net", findings=findings)]
    pages = render_report(findings), FITS.render(rows, 1)
    return [summarise(findings), *map(words, pages), FITS.table(rows).write_csv()]


def only_saturation(findings, *, rejected, p):
    fit = replace(findings.models["saturation"], rejected=rejected, parameters={"p": p})
    best = None if rejected else "saturation"
    return replace(
        findings,
        models={"saturation": fit},
        best_model=best,
        closest_model="saturation",
        shown_model="saturation",
    )


def new_axes():
    return new_figure().axes[0]


def test_the_summary_fits_one_screen(explained):
    lines = summarise(explained).splitlines()
    assert len(lines) <= 32
    assert max(map(len, lines)) <= 100
    assert explained.verdict in " ".join(lines)


def test_parameters_are_shown_only_where_they_are_findings(karate, undrawn):
    for text in everything_shown(only_saturation(karate, rejected=False, p=MARKED)):
        assert "0.666" in text
    for text in everything_shown(only_saturation(karate, rejected=True, p=MARKED)):
        assert "0.666" not in text
    vague = only_saturation(karate, rejected=False, p=replace(MARKED, determined=False))
    *prose, table = everything_shown(vague)
    assert all("undetermined" in text and "0.666" not in text for text in prose)
    assert "0.666" not in table


def test_the_page_opens_with_the_verdict_and_stands_alone(grown):
    page = render_report(grown)
    headings = re.findall(r"<h2>(.*?)</h2>", page)
    assert (headings[0], headings[-2:]) == ("Verdict", ["What was read", "Methods"])
    assert "The order in which edges formed" in headings
    assert page.index(grown.verdict[:20]) < page.index("<img") < page.index(headings[1])
    for sentence in (grown.verdict, grown.hump.summary, grown.structure.summary, "and seed 1."):
        assert sentence in words(page)
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}


def test_the_order_of_edges_comes_first_where_it_gives_the_verdict(grown, explained, undrawn):
    history = grown.history
    timed = replace(
        explained, history=history, verdict=history.summary, mechanisms=history.mechanisms
    )
    assert re.findall(r"<h2>(.*?)</h2>", render_report(timed))[1:3] == [
        "Which mechanisms are needed?",
        "The order in which edges formed",
    ]
    rows = [Row(name="net", findings=timed)]
    assert "preference, inside (by time)" in FITS.summarise(rows, 1)
    row = FITS.table(rows).row(0, named=True)
    assert (row["inside_needed"], row["inside_by_time"]) == ("yes", "yes")


def test_a_rejection_lists_every_range_that_misses(undrawn):
    found = es.fit([4] * 50 + [9] * 50, models="saturation", replicates=99, rng=1).findings
    misses = found.models["saturation"].misses
    assert len(re.findall(r"too (many|few)</td>", render_report(found))) == len(misses) > 1
    assert "Misses     nodes in the data against saturation" in summarise(found)
    assert len(plot_distribution(found, ax=new_axes()).patches) == len(misses)


def test_users_text_stays_text(karate, undrawn):
    core = tuple(replace(node, name=NASTY) for node in karate.structure.core)
    data = replace(karate.data, source=NASTY, reading=NASTY, notes=(NASTY,))
    found = replace(karate, data=data, structure=replace(karate.structure, core=core))
    page, spelled = render_report(found), r"<script>$\x$\x1b[2J\u202e"
    assert "<script" not in page
    assert words(page).count(spelled) == 5 + len(core)
    assert summarise(found).startswith(spelled)


AWKWARD = {
    "no edges": nx.empty_graph(5),
    "one edge": nx.path_graph(2),
    "complete": nx.complete_graph(12),
    "odd degrees": [3, 3, 2, 2, 1] * 3,
    "values": [0.5, 1.5],
    "two modes": replace(es.as_network(nx.complete_bipartite_graph(5, 7)), two_mode=True),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_are_shown_without_a_false_number(name, request):
    if name not in ("no edges", "one edge", "values"):
        request.getfixturevalue("undrawn")
    found = es.fit(AWKWARD[name], **QUICK, rng=1).findings
    for text in (summarise(found), words(render_report(found))):
        assert found.verdict in " ".join(text.split())
        assert not re.search(r"\b(nan|inf|None(?! of))\b", text)


def test_the_survival_curve_and_band_are_the_data_and_the_fit(karate):
    before, ax = dict(matplotlib.rcParams), new_axes()
    assert plot_survival(karate, "saturation", ax) is ax
    degrees = es.example("karate").degrees
    observed, model = ax.lines
    for k, share in observed.get_xydata():
        assert share == pytest.approx(np.mean(degrees > k))
    band = karate.models["saturation"].band
    halfway = np.array(band.degrees[:-1]) + 0.5
    assert np.interp(halfway, *model.get_data()) == pytest.approx(band.mean[:-1])
    assert dict(matplotlib.rcParams) == before


def test_a_rejected_model_is_named_so_and_an_absent_one_refused(grown):
    assert plot_survival(grown, "random", new_axes()).lines[1].get_label() == "random (rejected)"
    with pytest.raises(es.ParameterError, match="not fitted"):
        plot_survival(grown, "extended")


@pytest.mark.parametrize("first", [1, 1000])
def test_a_flat_distribution_stays_flat_in_widening_bins(karate, first):
    flat = Observed(values=tuple(range(first, first + 5000)), counts=(1,) * 5000)
    found = replace(
        karate, observed=flat, models={}, best_model=None, closest_model=None, shown_model=None
    )
    (points,) = plot_distribution(found, ax=new_axes()).lines
    assert points.get_ydata() == pytest.approx(1 / 5000)


def test_the_models_distribution_matches_fresh_simulations(grown):
    model = es.FitResult(grown).fitted_model("saturation")
    shares = es.ensemble(400, model=model, replicates=200, rng=2).degree_distribution
    k, drawn = plot_distribution(grown, "saturation", new_axes()).lines[1].get_data()
    assert k[1:4] == pytest.approx([2, 3, 4])
    assert drawn[1:4] == pytest.approx(shares[2:5], rel=0.08)
    assert drawn[1:4] != pytest.approx(shares[3:6], rel=0.08)


def test_mechanisms_come_with_effects_reasons_and_explanations(explained, undrawn):
    text = words(render_report(explained))
    row = "yes About 6 in 10 links form within teams. share of links: 61% (52% to 74%)"
    assert text.index(row) < text.index("cannot tell") < text.index("no share of links: at most 4%")
    assert "Teams. The reason for yes." in text
    assert text.count("The reason for unknown.") == 1
    assert "12%" not in text  # The estimate of an effect that the data leave open.


def test_where_nothing_fits_effects_have_no_intervals(unexplained, undrawn):
    text = words(render_report(unexplained))
    section = text[text.index("Which mechanisms are") : text.index("Does saturation matter?")]
    assert "About 4 in 10 links are chosen to close a triangle" in section
    assert "as a description only" in section
    assert section.count("Off.") == 7
    assert "%" not in section
    assert "That model is the closest, but it is rejected" in text
    assert [len(line.get_xdata()) for line in plot_mechanisms(unexplained, new_axes()).lines] == [1]


def test_the_plot_of_mechanisms_puts_shares_on_one_scale(explained):
    ax = plot_mechanisms(es.FitResult(explained), new_axes())
    assert ax.get_yticklabels()[0].get_text() == "teams\nyes"
    assert [list(line.get_xdata()) for line in ax.lines[:2]] == [[0.52, 0.74], [0.61]]
    assert len(ax.lines) == len(MECHANISMS) + 1


def test_a_statistic_lies_beyond_its_band_only_if_it_misses(karate, undrawn):
    fit = karate.models[karate.shown_model]
    places = [line.get_xdata()[0] for line in plot_statistics(karate, ax=new_axes()).lines]
    sides = [
        int(karate.statistics[name] > band.high + 1e-9)
        - int(karate.statistics[name] < band.low - 1e-9)
        for name, band in fit.statistics.items()
    ]
    assert [np.sign(place) * (abs(place) > 1.001) for place in places] == sides
    assert 0 < np.count_nonzero(sides) < len(sides)
    assert render_report(karate).count('class="miss"') == np.count_nonzero(sides)


def test_the_picture_holds_every_edge_and_says_what_it_is(unexplained, undrawn):
    ring = sketch(es.as_network(nx.cycle_graph(700)))
    ax = plot_networks(unexplained, new_axes())
    assert len(ax.collections[0].get_segments()) == 78
    assert [text.get_text() for text in ax.texts][:2] == ["observed", "saturation model (rejected)"]
    large = replace(unexplained, sketches=(ring,))
    assert "one neighbourhood" in plot_networks(large, new_axes()).texts[0].get_text()
    assert "one neighbourhood" in render_report(large)
    bare = plot_networks({"$\\x$": nx.empty_graph(3)}, new_axes())
    assert [text.get_text() for text in bare.texts] == ["no edges", r"\$\x\$"]
    assert "one neighbourhood" not in render_report(unexplained)


def test_the_layout_is_fixed_and_keeps_pieces_and_twins_apart():
    pieces = [nx.star_graph(20), nx.complete_graph(6), nx.cycle_graph(30), nx.path_graph(2)]
    graph = nx.disjoint_union_all(pieces)
    edges, state = np.array(graph.edges), random.getstate()
    places = lay_out(edges)
    assert random.getstate() == state
    assert np.array_equal(places, lay_out(edges))
    assert np.abs(places).max() == 1
    assert pdist(places).min() > 0.02
    ring = places[27:57] - places[27:57].mean(axis=0)
    assert np.hypot(*ring.T) == pytest.approx(np.hypot(*ring[0]), rel=0.02)


@pytest.mark.parametrize("plot", [plot_networks, plot_statistics, plot_mechanisms])
def test_a_plot_says_what_a_fit_lacks(plot):
    with pytest.raises(es.ParameterError, match="this fit"):
        plot(es.fit([1, 2, 1], rng=1))


def test_a_fit_saved_by_the_first_release_claims_no_joint_test(undrawn):
    found = es.load(Path(__file__).parents[1] / "saved_fit_1.json").findings
    text = words(render_report(found))
    assert found.verdict in text
    assert found.evidence.inside_edges_needed in text
    assert not re.search("joint|Mahalanobis|neural|surrogate", text)


def test_a_custom_model_is_shown_by_its_own_description(explained, undrawn):
    fit = replace(
        explained.models["saturation"],
        phrase=NASTY,
        parameters={"seed": MARKED, "beta": MARKED},
        meanings={"beta": "the chance to rewire"},
    )
    found = replace(
        explained, models={"mine": fit}, best_model="mine", closest_model="mine", shown_model="mine"
    )
    page = render_report(found)
    assert "<script" not in page
    assert "beta the chance to rewire 0.777 (0.666–0.888)" in words(page)
    table = FITS.table([Row(name="net", findings=found)])
    assert table.select("seed", "parameter_seed", "beta_low").row(0) == ("1", 0.777, 0.666)


def test_a_comparison_shows_what_is_needed_and_the_first_explanation(explained, unexplained):
    rows = [
        Row(name="a", findings=explained),
        Row(name="b", findings=unexplained),
        Row(name="c", error="unreadable"),
    ]
    assert re.search(r"teams +closure \+ teams\nb .* none fits .*– +–\n", FITS.summarise(rows, 1))
    page = FITS.render(rows, 1)
    assert "teams closure + teams" in words(page)
    assert page.count("<img") == 1
    table = FITS.table(rows)
    columns = ["explanation", "teams_needed", "teams_effect_low", "closure_effect"]
    assert table.select(columns).rows() == [
        ("closure + teams", "yes", 0.52, None),
        (None, "unknown", None, None),
        (None, None, None, None),
    ]
    assert table["p_value_joint"][0] == explained.models["saturation"].p_value_joint
