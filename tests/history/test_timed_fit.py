"""One source governs a timed fit, and a mechanism's file is all of it."""

import json
import sys
import textwrap
from functools import cache

import numpy as np
import pytest

import edgesat as es
from edgesat.mechanisms.catalogue import catalogue
from tests.history.test_fit_history import frame_of, needed
from tests.literal_events import directed_events, network_of
from tests.literal_growth import Literal
from validation import foreign_generators as foreign

TOY = """
    from edgesat.mechanisms.law import Law, Term
    from edgesat.mechanisms.mechanism import Effect, Mechanism
    from edgesat.support.jit import lean_kernel

    @lean_kernel
    def measure(past, notes, chooser, nodes, out):
        for row in range(len(nodes)):
            out[row, 0] = past.node[nodes[row]].degree % 2

    ODDNESS = Mechanism(
        name="oddness",
        rank=20,
        phrase="a liking for odd degrees",
        meaning="nodes of odd degree are chosen more",
        effect=Effect(unit="log factor", small=0.2, in_words=lambda size: f"log factor {size:.0f}"),
        needs=("time",),
        law=Law(terms=(Term("odd"),), measure=measure),
    )
"""


class LikingOddDegrees(Literal):
    def weigh(self):
        self.weights = np.exp(2 * (self.degree[: len(self.around)] % 2))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "oddness.py").write_text(textwrap.dedent(TOY))
    package = sys.modules["edgesat.mechanisms"]
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    catalogue.cache_clear()
    phrases = {name: each.phrase for name, each in catalogue().items()}
    monkeypatch.setattr("edgesat.report.wording.PHRASES", phrases, raising=False)
    yield
    catalogue.cache_clear()


def quick_fit(data, **options):
    return es.fit(data, models=["barabasi_albert"], replicates=99, rng=1, workers=1, **options)


@pytest.mark.usefixtures("toy")
def test_a_mechanism_in_one_file_reaches_the_fit_the_json_the_report_and_the_forecast(tmp_path):
    network = LikingOddDegrees(1, edges=500, m=2).network("steps")
    result = quick_fit(network)
    assert needed(result.mechanisms) == {"oddness"}
    assert "a liking for odd degrees (log factor 2)" in result.verdict
    assert result.to_dict()["history"]["mechanisms"]["oddness"]["needed"] == "yes"
    assert "oddness" in result.summary()
    result.report(tmp_path / "fit.html")
    assert "nodes of odd degree are chosen more" in (tmp_path / "fit.html").read_text()
    assert needed(es.fit_history(result.sample(1)[0]).mechanisms) == {"oddness"}
    assert es.forecast(network, 30, replicates=39, rng=1).mechanisms == ("oddness",)


@cache
def named_fit():
    network = Literal(1, edges=600, fitness=1, inside=0.7).network()
    names = [f"secret{node}" for node in range(network.n_nodes)]
    return network, quick_fit(frame_of(network, names), time="when")


def test_the_history_gives_the_verdict_the_table_and_the_surrogates():
    network, result = named_fit()
    found = result.findings
    assert (found.verdict, found.mechanisms) == (found.history.summary, found.history.mechanisms)
    assert found.inside_edges_needed == "yes"
    for surrogate in result.sample(2):
        assert surrogate.n_edges == network.n_edges
        assert surrogate.n_nodes == pytest.approx(network.n_nodes, abs=2)
        share = es.fit_history(surrogate).mechanisms["inside"].effect.estimate
        assert share == pytest.approx(found.mechanisms["inside"].effect.estimate, abs=0.05)


def test_a_saved_fit_holds_no_names_and_still_grows_the_same_surrogates(tmp_path):
    result = named_fit()[1]
    result.save(tmp_path / "fit.json")
    saved = json.loads((tmp_path / "fit.json").read_text())
    assert "secret" not in json.dumps([saved["history"], saved["sketches"]])
    assert result.findings.history.fitness_table()["node"][0].startswith("secret")
    loaded = es.load(tmp_path / "fit.json")
    assert loaded.findings.history == result.findings.history
    assert np.array_equal(loaded.sample(1)[0].edges, result.sample(1)[0].edges)


def test_what_is_left_out_is_in_neither_the_answers_nor_the_surrogates():
    network = Literal(1, edges=600, closure=0.6, inside=0.5).network()
    result = quick_fit(network, without=["closure", "inside"])
    assert not {"closure", "inside"} & result.mechanisms.keys()
    surrogate = result.sample(1)[0]
    assert surrogate.n_edges == network.n_edges
    assert not needed(es.fit_history(surrogate).mechanisms) & {"closure", "inside"}
    with pytest.raises(es.ParameterError, match="closure"):
        es.fit_history(network, without=["closing"])


@pytest.mark.parametrize(
    ("name", "order", "named", "either"),
    [
        ("bursty_growth", "growth", {"inside", "recency"}, ()),
        ("leavers_uniform", "growth", set(), ()),
        ("rate_by_gamma_activity", "fixed", {"inside"}, (("preference", "fitness"),)),
        ("er_crawl", "listed", set(), ()),
    ],
)
def test_known_mimics_are_not_called_preference(name, order, named, either):
    fit = es.fit_history(network_of(foreign.HISTORIES[name][0](1)))
    assert (fit.order, needed(fit.mechanisms), fit.either) == (order, named, either)
    assert ("shows no growth" in fit.summary) == (order != "growth")
    assert not fit.change_points


def test_direction_adds_reciprocity_and_all_events_add_inertia():
    network = directed_events(1, n=120, events=1200, inertia=0.3, reply=0.3)
    firsts, everything = (es.fit_history(network, all_events=each) for each in (False, True))
    assert "inertia" not in firsts.mechanisms
    assert needed(firsts.mechanisms) == {"inside", "reciprocity"}
    assert needed(everything.mechanisms) == {"inside", "reciprocity", "inertia"}
    assert everything.mechanisms["inertia"].effect.estimate == pytest.approx(0.3, abs=0.06)
    json.dumps(everything.to_dict(), allow_nan=False)


def test_a_chance_depends_on_strictly_earlier_events_alone():
    network = directed_events(1, n=30, events=600, inertia=0.4, spread=1, arrive=0.05)
    rule, names = es.fit_history(network, all_events=True), np.array(network.names)
    rows = [*zip(*names[network.contacts].T.tolist(), network.contact_times.tolist(), strict=True)]
    pairs = [rows[400][:2], rows[399][:2], (rows[400][0], "stranger"), ("stranger", rows[400][1])]
    whole, before, after = (
        rule.log_chance(network_of(known, directed=True), pairs, [rows[400][2] + later] * 4)
        for known, later in ((rows, 0), (rows[:400], 0), (rows, 1e-9))
    )
    assert np.isfinite(whole).all()
    assert whole == pytest.approx(before, abs=0.1)  # Fitness is learnt from sampled alternatives.
    assert after[0] > whole[0]


def test_a_long_history_is_sampled_across_the_whole(monkeypatch):
    monkeypatch.setattr("edgesat.history.table._ENOUGH_STEPS", 700)
    network = Literal(1, edges=1500, m=1, later={"preference": 1.2}).network()
    fit = es.fit_history(network)
    assert [abs(point.edge - 750) < 150 for point in fit.change_points] == [True]
    assert sum(fit.edges.values()) == network.n_edges


def test_a_hub_that_every_newcomer_links_to_gives_finite_answers():
    rows = [(node, 0, node) for node in range(1, 3000)]
    fit = es.fit_history(network_of(rows))
    json.dumps(fit.to_dict(), allow_nan=False)
    assert fit.mechanisms["inside"].needed == "no"


def test_nanosecond_stamps_stay_apart_and_give_dates():
    network = Literal(1, edges=800, preference=1, later={"preference": 0}).network()
    stamps = 1_700_000_000_000_000_000 + np.arange(network.n_edges)
    fit = es.fit_history(frame_of(network).with_columns(when=stamps), time="when")
    assert fit.tied_edges == 0
    assert [point.date for point in fit.change_points] == ["2023-11-14 22:13"]
