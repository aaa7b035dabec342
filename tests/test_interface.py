"""Every verb takes the same data and the same options, and every result shows itself briefly."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import igraph
import msgspec
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import edgesat as es
from edgesat.report.shape.plots import plot_tail
from edgesat.report.style import new_figure
from edgesat.support.stored import load_stored
from tests.test_docs import run_page

GRAPH = nx.barabasi_albert_graph(120, 2, seed=1)
PAIRS = list(GRAPH.edges)

ON_DATA = {
    "describe": lambda data: (es.describe(data).nodes, es.describe(data).edges),
    "rewire": lambda data: sorted(es.rewire(data, rng=1).degrees),
    "node_saturation": lambda data: sorted(es.node_saturation(data)),
    "saturation_by_degree": lambda data: es.saturation_by_degree(data).counts.tolist(),
    "ensemble_hump": es.ensemble_hump,
    "assess_hump": partial(es.assess_hump, rng=1),
    "hump": lambda data: es.hump(data, replicates=99, rng=1).verdict,
    "fit_tail": partial(es.fit_tail, replicates=19, rng=1),
    "fit_superposition": partial(es.fit_superposition, nodes=1000, max_prototypes=1, rng=1),
}
SIMULATING = {
    "fit_tail": partial(es.fit_tail, GRAPH, replicates=299),
    "assess_hump": partial(es.assess_hump, GRAPH),
    "fit_superposition": partial(es.fit_superposition, GRAPH, nodes=1000, max_prototypes=1),
    "sweep": partial(es.sweep, 60, p=[0.1, 1], m=1, replicates=5),
    "record_growth": partial(es.record_growth, 60, p=0.5, m=1, replicates=5),
}


@pytest.mark.parametrize("verb", ON_DATA)
def test_every_kind_of_data_gives_the_same_answer(verb, tmp_path):
    nx.write_edgelist(GRAPH, path := tmp_path / "edges.csv", delimiter=",", data=False)
    frame = {"source": [a for a, _ in PAIRS], "target": [b for _, b in PAIRS]}
    expected = ON_DATA[verb](es.as_network(GRAPH))
    for data in (GRAPH, igraph.Graph(PAIRS), PAIRS, path, pl.DataFrame(frame), pd.DataFrame(frame)):
        assert ON_DATA[verb](data) == expected


@pytest.mark.parametrize("verb", ON_DATA)
def test_what_is_no_data_is_refused(verb):
    with pytest.raises(es.InputError):
        ON_DATA[verb](None)


def test_reading_options_reach_the_reader(tmp_path):
    (path := tmp_path / "sizes.txt").write_text("1\n2\n2\n7\n")
    assert es.fit_tail(path, format="values", replicates=19).quantity == "value"


def test_a_list_of_networks_is_an_ensemble():
    networks = [es.grow(1000, p="1/24", m=2, rng=seed) for seed in range(60)]
    hump = es.ensemble_hump(networks)
    assert hump.position == pytest.approx(183, rel=0.1)
    assert es.ensemble_hump([network.degrees for network in networks]) == hump
    assert es.ensemble_hump(networks[1]).position == pytest.approx(183, rel=0.15)


@pytest.mark.parametrize("verb", SIMULATING)
def test_where_work_runs_changes_nothing(verb):
    def numbers(rng=1, **options):
        found = SIMULATING[verb](rng=rng, **options)
        return found.edge_counts.tolist() if verb == "record_growth" else found

    expected = numbers(workers=1)
    assert numbers(workers=np.int64(2), progress=True) == expected
    assert numbers(runner=es.Runner(workers=2), progress=False) == expected
    with ThreadPoolExecutor(2) as executor:
        assert numbers(executor=executor) == expected
    other = numbers(np.random.default_rng(5))
    assert numbers(np.random.default_rng(5)) == other
    # A superposition's intervals end on a grid, so two seeds often agree.
    assert other != expected or verb == "fit_superposition"


@pytest.mark.parametrize("verb", ["fit_tail", "sweep", "record_growth"])
def test_progress_runs_from_nothing_to_all(verb):
    heard = []
    SIMULATING[verb](progress=lambda label, done, total: heard.append(done / total))
    assert (heard[0], heard[-1], heard) == (0, 1, sorted(heard))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"workers": 0}, "workers must"),
        ({"workers": "2"}, "got '2'"),
        ({"executor": 4}, "executor must"),
        ({"progress": "yes"}, "progress must"),
        ({"runner": 2}, "runner must"),
        ({"runner": es.Runner(), "workers": 2}, "either runner"),
        ({"rng": 0.5}, "seed must"),
    ],
)
def test_bad_options_are_named(options, cause, tmp_path):
    for verb in (*SIMULATING.values(), partial(es.reproduce, tmp_path / "paper")):
        with pytest.raises(es.ParameterError, match=cause):
            verb(**options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("verb", SIMULATING)
def test_results_show_themselves_briefly(verb):
    result = SIMULATING[verb](rng=1)
    assert repr(result).startswith(f"<{type(result).__name__}: ")
    assert 40 < len(repr(result)) < 300
    assert "<tr>" in result._repr_html_()
    assert len(result._repr_html_()) < 3000


def test_users_text_stays_text_at_the_prompt_and_in_a_notebook():
    result = es.HumpTest(outcome="<script>", summary="<b>\x1b[2J" + " long" * 900)
    assert "<script>" not in result._repr_html_()
    assert "&lt;b&gt;" in result._repr_html_()
    assert "\x1b" not in repr(result)
    assert len(repr(result)) < 700


@pytest.mark.parametrize(
    ("plot", "verb", "key"),
    [
        (plot_tail, "fit_tail", "tail"),
        (es.plot_hump, "assess_hump", "hump"),
        (es.plot_superposition, "fit_superposition", "superposition"),
    ],
)
def test_plots_take_their_own_result_or_a_whole_fit_and_a_style(plot, verb, key):
    def whole_fit(part):
        return SimpleNamespace(findings=SimpleNamespace(**{key: part}))

    part = SIMULATING[verb](rng=1)
    for result in (part, whole_fit(part)):
        points = plot(result, new_figure().axes[0], c="red", ms=9).lines[0]
        assert (points.get_color(), points.get_markersize()) == ("red", 9)
    for wrong in (GRAPH, whole_fit(None)):
        with pytest.raises(es.ParameterError, match=verb):
            plot(wrong)


def test_evidence_saved_by_the_first_release_opens_whole():
    saved = json.loads((Path(__file__).parent / "shape" / "saved_evidence_1.json").read_text())
    kinds = {"hump": es.HumpTest, "tail": es.TailFit, "superposition": es.Superposition}
    for key, kind in kinds.items():
        again = json.loads(msgspec.json.encode(msgspec.convert(saved[key], kind)))
        assert {name: again[name] for name in saved[key]} == saved[key]


@dataclass
class Third:
    form: int
    metres: float


def load_third(path, text):
    path.write_text(text)
    steps = [lambda old: {"cm": 100 * old["m"]}, lambda old: {"metres": old["cm"] / 100}]
    return load_stored(path, Third, key="form", noun="length", migrations=steps)


@pytest.mark.parametrize("text", ['"form":1,"m":2', '"form":2,"cm":200', '"form":3,"metres":2'])
def test_each_stored_format_passes_through_the_later_migrations(tmp_path, text):
    assert load_third(tmp_path / "a", f"{{{text}}}") == Third(3, 2.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"form":4}', "in format 4"),
        ('{"form":1}', "'m' is missing"),
        ('{"form":2,"cm":"x"}', "not a length"),
        ('{"form":"1"}', "no number"),
        ("[1]", "not a length"),
    ],
)
def test_damaged_and_later_files_are_refused(tmp_path, text, cause):
    with pytest.raises(es.InputError, match=cause):
        load_third(tmp_path / "a", text)


def test_the_page_on_power_laws_runs():
    _, names = run_page("docs/evidence.md")
    assert names["tail"].verdict == "plausible"
    assert names["tail"].exponent == pytest.approx(2.5, abs=2 * names["tail"].exponent_error)


def test_the_page_on_humps_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, names = run_page("docs/hump.md")
    assert names["hump"].domain == "IV"
    assert names["result"].findings.hump.has_hump
    assert names["found"].prototypes[0].m.estimate == 2


def test_the_page_on_the_paper_runs():
    _, names = run_page("docs/paper.md")
    theory, simulated = names["solved"].degrees, names["record"].trajectories.degrees
    assert theory[:, -1] == pytest.approx(simulated[:, -1], rel=0.25)
