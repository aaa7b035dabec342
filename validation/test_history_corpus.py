"""Real histories: held-out likelihood, PAFit's exponents, and statsmodels' conditional logit."""

import time
from functools import cache

import numpy as np
import pytest
from scipy import optimize
from statsmodels.discrete.conditional_models import ConditionalLogit

import edgesat as es
from benchmarks.timing import peak_bytes
from edgesat.history.forecast import look_ahead
from edgesat.mechanisms.catalogue import catalogue
from edgesat.report.history.text import terminal_lines
from tests.corpus import CORPUS
from tests.history.test_likelihood import likelihood_of
from tests.literal_growth import Literal

COAUTHORS = "studies/histories/coauthors_pafit.csv"
TIMED = {
    COAUTHORS: {"time": "month"},
    "temporal/High-School_data_2013.csv.gz": {"columns": "2,3", "time": 1},
    "temporal/CollegeMsg.txt.gz": {"time": 3},
    "temporal/email-Eu-core-temporal.txt.gz": {"time": 3},
    "temporal/soc-sign-bitcoinotc.csv.gz": {"time": 4},
    "temporal/sx-mathoverflow-a2q.txt.gz": {"time": 3},
    "studies/histories/facebook_wall.txt.gz": {"time": 3},
}
needs_corpus = pytest.mark.skipif(not CORPUS.exists(), reason="the corpus is not here")


@cache
def fit_of(name):
    network, began = es.read(CORPUS / name, **TIMED[name]), time.process_time()
    fit = es.fit_history(network, workers=1)
    seconds, scores = time.process_time() - began, fit.check.log_likelihood
    print(f"\n{name}: {seconds:.0f} s, peak {peak_bytes() / 1e9:.2f} GB", fit.summary, sep="\n")
    print(*terminal_lines(fit), {key: round(at, 2) for key, at in scores.items()}, sep="\n")
    print({key: round(each.shift, 2) for key, each in fit.check.features.items() if each.misses})
    assert sum(fit.edges.values()) == network.n_edges
    return fit, seconds


@needs_corpus
@pytest.mark.parametrize("name", TIMED)
def test_the_rule_predicts_later_edges_better_than_its_rivals(name):
    fit, seconds = fit_of(name)
    scores = fit.check.log_likelihood
    assert scores["rule"] > max(scores["degree"], scores["mixture"])
    assert seconds < 120


@needs_corpus
def test_five_of_seven_pass_the_check():
    assert sum(fit_of(name)[0].check.passed for name in TIMED) >= 5


@needs_corpus
@pytest.mark.parametrize("name", TIMED)
def test_forecasts_hold_on_ten_windows(name):
    """Two earlier windows only calibrate, as a forecast always has back-tests before it."""
    network, runner = es.read(CORPUS / name, **TIMED[name]), es.Runner(workers=1)
    count = min(network.n_edges // 25, 1000)
    tests = look_ahead(network, [*catalogue().values()], count, 59, 1, runner, windows=12)[1][-10:]
    names = [key for key in vars(tests[0]) if key.startswith(("degrees", "hubs", "gain", "links"))]
    mean = {key: np.mean([getattr(test, key) for test in tests]) for key in names}
    print(f"\n{name}, {count} edges:", {key: round(float(at), 2) for key, at in mean.items()})
    assert min(mean["degrees_covered"], mean["hubs_covered"]) >= 0.85
    assert mean["gain_error"] < min(mean["gain_error_no_change"], mean["gain_error_recent"])
    assert 1 / 1.5 <= mean["links_formed"] / mean["links_expected"] <= 1.5


def exponents_by_edge_ends(network):
    """Count each new edge's existing ends, by their degrees at the start of its month.

    Returns the most likely a, and the slope of a weighted line through log A(k), as PAFit draws.
    """
    degrees, rows, size = np.zeros(network.n_nodes, int), [], network.degrees.max() + 1
    for month in np.unique(network.times):
        ends = network.edges[network.times == month].ravel()
        rows.append([np.bincount(each, minlength=size)[1:] for each in (degrees, degrees[ends])])
        degrees += np.bincount(ends, minlength=network.n_nodes)
    nodes, hits = np.array(rows[1:]).transpose(1, 0, 2)
    k, kernel, by_degree = np.arange(1.0, size), np.ones(size - 1), hits.sum(axis=0)
    for _ in range(500):
        kernel = by_degree / np.maximum((hits.sum(axis=1) / (nodes @ kernel)) @ nodes, 1e-9)

    def loss(a):
        return hits.sum(axis=1) @ np.log(nodes @ k**a) - a * by_degree @ np.log(k)

    seen = by_degree > 0
    line = np.polyfit(np.log(k[seen]), np.log(kernel[seen]), 1, w=by_degree[seen] ** 0.5)
    return optimize.minimize_scalar(loss, bounds=(0, 2)).x, line[0]


@needs_corpus
def test_pafits_exponent_differs_because_it_is_the_slope_of_a_regression():
    network = es.read(CORPUS / COAUTHORS, time="month")
    likelihood = likelihood_of(network, network.n_nodes)
    fits = [likelihood.maximise({"exponent": 0.5} | more) for more in ({}, {"variance": 0.3})]
    alone, joint = ((fit.rule["exponent"], fit.covariance[0, 0] ** 0.5) for fit in fits)
    likeliest, slope = exponents_by_edge_ends(network)
    print(
        "\nalone, with fitness:",
        np.round([alone, joint], 2),
        f"by ends {likeliest:.2f}, {slope:.2f}",
    )
    assert likeliest == pytest.approx(alone[0], abs=2 * alone[1])
    assert slope == pytest.approx(1.05, abs=2 * 0.07)


def test_the_choice_model_matches_statsmodels():
    history = Literal(1, edges=250, m=1, preference=0.8, ageing=2)
    n = len(history.around)
    likelihood = likelihood_of(es.Network(n_nodes=n, edges=history.edges, ordered=True), n)
    ours = likelihood.maximise({"exponent": 0.5, "decay": 0.0}, settled=1e-6)
    rows, rank = [], np.argsort(likelihood.table.steps.labels)
    for edge in likelihood.table.at[likelihood.at]:
        degrees = np.bincount(np.ravel(history.edges[:edge]))
        rows += [
            (edge, node == history.edges[edge][1], np.log(k), rank[node] / n)
            for node, k in enumerate(degrees)
        ]
    table = np.array(rows)
    theirs = ConditionalLogit(table[:, 1], table[:, 2:], groups=table[:, 0]).fit(disp=False)
    errors = np.sqrt(np.diag(ours.covariance))
    print(
        "\nours",
        ours.rule,
        errors,
        ours.logs.sum(),
        "theirs",
        theirs.params,
        theirs.bse,
        theirs.llf,
    )
    assert np.all(np.abs(ours.values[:2] - theirs.params) < 0.2 * theirs.bse)
    assert ours.logs.sum() == pytest.approx(theirs.llf, abs=0.03)
    assert errors[:2] == pytest.approx(theirs.bse, rel=0.2)
