"""The manual's code runs, it names every option, and its links lead somewhere."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import pytest
import typer

import edgesat as es
from edgesat.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def run_page(name):
    text, names = (ROOT / name).read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, names)
    return text, names


def test_the_model_page_runs():
    _, names = run_page("docs/model.md")
    assert (names["low"] <= names["high"]).all()


@pytest.fixture
def shared_fit(composed_fit, tmp_path, monkeypatch):
    """Answer a page's default fit of Les Misérables with the one run that all tests share."""
    fit = es.fit

    def fit_once(data, **options):
        is_shared = "models" not in options and es.as_data(data).n_edges == 254
        return composed_fit if is_shared else fit(data, **options)

    monkeypatch.setattr(es, "fit", fit_once)
    monkeypatch.chdir(tmp_path)
    yield composed_fit
    plt.close("all")


def test_the_tutorial_and_the_quick_start_run_and_find_what_they_say(shared_fit):
    _, names = run_page("docs/tutorial.md")
    assert names["p"].low < 1 / 16 < names["p"].high
    assert "teams were needed" in names["paragraph"]
    assert sum(each.needed == "unknown" for each in shared_fit.mechanisms.values()) == 7
    assert run_page("README.md")[1]["result"] is shared_fit

    _, names = run_page("docs/quickstart.md")
    assert names["result"] is shared_fit
    assert shared_fit.mechanisms["teams"].needed == "yes"
    assert shared_fit.mechanisms["teams"].effect.estimate > 0.5
    assert es.load("lesmis.json").verdict == shared_fit.verdict
    assert "Which mechanisms are needed?" in Path("lesmis.html").read_text(encoding="utf-8")


def test_the_gallery_draws_its_images_and_they_show_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = run_page("docs/gallery.md")
    drawn = {f"gallery/{path.name}" for path in Path("gallery").iterdir()}
    assert drawn == set(re.findall(r"\]\((.*\.png)\)", text))

    def largest_degree(graph):
        return max(degree for _, degree in graph.degree)

    def squares(graph):
        return sum(nx.square_clustering(graph).values())

    rising = {
        "preference": largest_degree,
        "fitness": largest_degree,
        "ageing": nx.diameter,
        "inside": lambda graph: max(nx.core_number(graph).values()),
        "closure": nx.average_clustering,
        "copying": squares,
        "teams": nx.average_clustering,
    }
    for name, measure in rising.items():
        weak, _, strong = (measure(network.to_networkx()) for network in names[name])
        assert strong > 1.3 * weak, name
    plain = nx.transitivity(names["preference"][0].to_networkx())
    assert all(nx.transitivity(each.to_networkx()) > 2 * plain for each in names["locality"])


def test_the_command_reference_names_every_option():
    text = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    shared, *sections = re.split(r"\n## (?=[a-z])", text)
    documented = {section.split()[0]: shared + section for section in sections}
    for name, command in typer.main.get_command(app).commands.items():
        flags = {flag for each in command.params for flag in each.opts if flag.startswith("-")}
        assert flags <= set(re.findall(r"`(-[\w-]+)", documented[name])), name


def test_the_page_on_results_names_every_key_of_a_fit():
    text = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    saved = es.load(ROOT / "tests/saved_fit_1.json").to_dict()
    keys = {*saved, *next(iter(saved["models"].values()))}
    assert keys <= set(re.findall(r"`(\w+)", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
