"""Real histories: held-out likelihood, PAFit's exponents, and statsmodels' conditional logit."""

import time

import numpy as np
import pytest
from scipy import optimize
from statsmodels.discrete.conditional_models import ConditionalLogit

import edgesat as es
from benchmarks.timing import peak_bytes
from edgesat.history.selection import measure
from edgesat.report.history import terminal_lines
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


@needs_corpus
@pytest.mark.parametrize("name", TIMED)
def test_the_rule_predicts_later_edges_better_than_its_rivals(name):
    network, began = es.read(CORPUS / name, **TIMED[name]), time.process_time()
    fit = es.fit_history(network, workers=1)
    scores = fit.check.log_likelihood
    print(
        f"\n{name}: {time.process_time() - began:.0f} core-seconds, peak {peak_bytes() / 1e9:.2f} GB"
    )
    print(
        fit.summary,
        *terminal_lines(fit),
        {key: round(at, 2) for key, at in scores.items()},
        sep="\n",
    )
    assert sum(fit.edges.values()) == network.n_edges
    assert scores["rule"] > max(scores["degree"], scores["mixture"])


def exponent_by_edge_ends(network):
    """Count each new edge's existing ends as draws by the degrees at the start of its month."""
    degrees, months = np.zeros(network.n_nodes), []
    for month in np.unique(network.times):
        ends = network.edges[network.times == month].ravel()
        months.append((np.log(degrees[ends][degrees[ends] > 0]), np.log(degrees[degrees > 0])))
        degrees += np.bincount(ends, minlength=network.n_nodes)

    def loss(a):
        return sum(
            len(hit) * np.log(np.exp(a * each).sum()) - a * hit.sum() for hit, each in months[1:]
        )

    return optimize.minimize_scalar(loss, bounds=(0, 2)).x


@needs_corpus
def test_pafits_exponent_differs_by_what_is_counted():
    network = es.read(CORPUS / COAUTHORS, time="month")
    likelihood = likelihood_of(network)
    alone = measure(likelihood.maximise({"exponent": 0.5}), lambda rule: rule["exponent"])
    joint = likelihood.maximise({"exponent": 0.5, "variance": 0.3})
    by_ends = exponent_by_edge_ends(network)
    print(
        f"\nby members {np.round(alone, 3)}, with fitness {joint.rule} {measure(joint, lambda rule: rule['exponent'])}, by edge ends {by_ends:.3f}"
    )
    assert alone[0] < by_ends < 1.05 + 0.07


def test_the_choice_model_matches_statsmodels():
    history = Literal(1, edges=250, m=1, preference=0.8, ageing=2)
    n = len(history.around)
    likelihood = likelihood_of(es.Network(n_nodes=n, edges=history.edges, ordered=True))
    ours = likelihood.maximise({"exponent": 0.5, "decay": 0.0})
    rows = []
    for edge in likelihood.at:
        degrees = np.bincount(np.ravel(history.edges[:edge]))
        rows += [
            (edge, node == history.edges[edge][1], np.log(k), node / n)
            for node, k in enumerate(degrees)
        ]
    table = np.array(rows)
    theirs = ConditionalLogit(table[:, 1], table[:, 2:], groups=table[:, 0]).fit(disp=False)
    errors = np.sqrt(np.diag(ours.covariance))
    print(
        f"\nours {ours.rule} ± {errors}, {ours.point.height}; theirs {theirs.params} ± {theirs.bse}, {theirs.llf}"
    )
    assert np.all(np.abs([*ours.rule.values()] - theirs.params) < 0.2 * theirs.bse)
    assert ours.point.height == pytest.approx(theirs.llf, abs=0.03)
    assert errors == pytest.approx(theirs.bse, rel=0.2)
