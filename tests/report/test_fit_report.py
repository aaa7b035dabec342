"""The terminal summary, the degree plots and the page, which all show one `Findings`."""

import re
from dataclasses import replace
from html import unescape

import matplotlib
import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.findings import Observed
from edgesat.report.comparison import Row, comparison_table, render_comparison
from edgesat.report.degree_plots import plot_distribution, plot_survival
from edgesat.report.page import render_report
from edgesat.report.style import new_figure
from edgesat.report.terminal import summarise
from tests.commands import QUICK

MARKED = es.Estimate(estimate=0.777, low=0.666, high=0.888)
NASTY = "<script>$\\x$\x1b[2J\u202e"


@pytest.fixture(scope="module")
def karate():
    return es.fit(es.example("karate"), replicates=99, rng=1).findings


@pytest.fixture(scope="module")
def grown():
    network = es.grow(400, p=1 / 12, m=2, rng=1)
    return es.fit(network, **QUICK, rng=1).findings


@pytest.fixture
def undrawn(monkeypatch):
    """Skip the figures, which take most of the time, where only the words are read."""
    for module in ("page", "comparison"):
        monkeypatch.setattr(f"edgesat.report.{module}.embed_plot", lambda *_, **__: "")


def words(page):
    return " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page)).split())


def everything_shown(findings):
    rows = [Row(name="net", findings=findings)]
    pages = render_report(findings), render_comparison(rows, 1)
    return [summarise(findings), *map(words, pages), comparison_table(rows).write_csv()]


def only_saturation(findings, *, rejected, p):
    fit = replace(findings.models["saturation"], rejected=rejected, parameters={"p": p})
    best = None if rejected else "saturation"
    return replace(
        findings, models={"saturation": fit}, best_model=best, closest_model="saturation"
    )


def new_axes():
    return new_figure().axes[0]


def test_the_summary_fits_one_screen(karate):
    lines = summarise(karate).splitlines()
    assert len(lines) <= 32
    assert max(map(len, lines)) <= 100
    assert max(map(len, summarise(karate, width=80).splitlines())) <= 80
    assert karate.verdict in " ".join(lines)


def test_parameters_are_shown_only_where_they_are_findings(karate, undrawn):
    for text in everything_shown(only_saturation(karate, rejected=False, p=MARKED)):
        assert "0.666" in text
    for text in everything_shown(only_saturation(karate, rejected=True, p=MARKED)):
        assert "0.666" not in text
    vague = only_saturation(karate, rejected=False, p=replace(MARKED, determined=False))
    *prose, table = everything_shown(vague)
    assert all("p undetermined" in text and "0.666" not in text for text in prose)
    assert "0.666" not in table


def test_the_page_opens_with_the_verdict_and_stands_alone(grown):
    page = render_report(grown)
    headings = re.findall(r"<h2>(.*?)</h2>", page)
    assert (headings[0], headings[-2:]) == ("Verdict", ["What was read", "Methods"])
    assert "The order in which edges formed" in headings
    for sentence in (grown.verdict, grown.hump.summary, grown.structure.summary, "and seed 1."):
        assert sentence in words(page)
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}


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


@pytest.mark.parametrize(
    "data",
    [nx.empty_graph(5), nx.path_graph(2), nx.complete_graph(12), [3, 3, 2, 2, 1] * 3, [0.5, 1.5]],
    ids=["no edges", "one edge", "complete", "odd degrees", "values"],
)
def test_awkward_data_are_shown_without_a_false_number(data):
    found = es.fit(data, **QUICK, rng=1).findings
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
    found = replace(karate, observed=flat, models={}, best_model=None, closest_model=None)
    (points,) = plot_distribution(found, ax=new_axes()).lines
    assert points.get_ydata() == pytest.approx(1 / 5000)


def test_the_models_distribution_matches_fresh_simulations(grown):
    model = es.FitResult(grown).fitted_model("saturation")
    shares = es.ensemble(400, model=model, replicates=200, rng=2).degree_distribution
    k, drawn = plot_distribution(grown, "saturation", new_axes()).lines[1].get_data()
    assert k[1:4] == pytest.approx([2, 3, 4])
    assert drawn[1:4] == pytest.approx(shares[2:5], rel=0.08)
    assert drawn[1:4] != pytest.approx(shares[3:6], rel=0.08)
