"""The error rates of `compare_groups`, on real units and on generators that are not ours."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.groups import compare as comparing
from edgesat.groups import effects, permutation
from edgesat.groups.design import plan_design
from edgesat.groups.differences import find_differences
from edgesat.groups.features import Feature
from edgesat.groups.units import Unit
from edgesat.models.composed.model import COMPOSED
from edgesat.models.family import Size
from edgesat.snapshot.saturation_fit import rough_fits
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target
from tests.corpus import CORPUS
from tests.recordings import as_contacts, as_sequences, markov_chain, walk

SERIAL, REJECTED = es.Runner(workers=1), SimpleNamespace(rejected=True)
real = pytest.mark.skipif(not CORPUS.exists(), reason="no corpus of real data")


@pytest.fixture
def quickly(monkeypatch):
    """Permute less, match p once for each size at m = 1, and skip the checks of the models."""
    p_at, measured, measure = {}, {}, comparing._target

    def measured_once(seed, numbered):
        if (key := numbered[1].edges.tobytes()) not in measured:
            measured[key] = measure(seed, numbered)
        return measured[key]

    def only_p(targets, *_):
        for each in targets:
            if each.size not in p_at:
                p_at[each.size] = rough_fits([1], each)[0][1]
        values = np.array([p_at[each.size] for each in targets])
        return [Feature("paper", "p", "p", values, sizes=("nodes",))], {"": REJECTED}

    monkeypatch.setattr(permutation, "PERMUTATIONS", 200)
    monkeypatch.setattr(permutation, "_PERMUTATIONS_NEAR_THE_LEVEL", 200)
    monkeypatch.setattr(comparing, "_target", measured_once)
    monkeypatch.setattr(effects, "_quantiles", cache(effects._quantiles))
    monkeypatch.setattr(comparing, "fit_paper", only_p)
    monkeypatch.setattr(effects, "_can_be_made", lambda *_: True)


def compare(*groups, seed, **options):
    return es.compare_groups(dict(enumerate(groups)), rng=seed, workers=1, **options)


def check_false_alarms(name, results):
    """The rate may miss 5% by no more than chance allows, either way."""
    alarms = [each.differ == "yes" for each in results]
    print(f"{name}: {np.mean(alarms):.1%} false alarms in {len(alarms)} runs")
    assert stats.binomtest(sum(alarms), len(alarms), 0.05).pvalue > 0.01


def spiders():
    paths = sorted((CORPUS / "studies" / "spider").glob("*/*.csv"))
    return {path.stem: es.read(path, format="sequence", columns="Behaviour") for path in paths}


def finch_songs():
    path = CORPUS / "sequences" / "bengalese_finch_bl26lb16.txt"
    bouts = es.read(path, format="characters").sequences
    return {str(first): as_sequences(*bouts[first : first + 5]) for first in range(0, 90, 5)}


def school_half_hours(*, timed):
    path = CORPUS / "temporal" / "High-School_data_2013.csv.gz"
    school = es.read(path, columns="2,3", time=1)
    slots = school.contact_times // 1800
    lists = [school.contacts[slots == slot].tolist() for slot in np.unique(slots)[1:80:4]]
    read = as_contacts if timed else partial(es.as_data, missing="nothing")
    return {str(i): read(rows) for i, rows in enumerate(lists)}


def split(named, count, generator):
    names = generator.permutation(list(named))
    return [{name: named[name] for name in names[first::count]} for first in range(count)]


@real
@pytest.mark.parametrize(
    ("name", "read", "groups", "runs"),
    [
        ("spider trials", spiders, 2, 300),
        ("finch songs, in three groups", finch_songs, 3, 100),
        ("school contacts", lambda: school_half_hours(timed=True), 2, 60),
        ("school networks without times", lambda: school_half_hours(timed=False), 2, 60),
    ],
)
def test_real_units_split_at_random(name, read, groups, runs, quickly):
    named, generator = read(), np.random.default_rng(1)
    found = (compare(*split(named, groups, generator), seed=seed) for seed in range(runs))
    check_false_alarms(name, found)


@real
def test_real_pairs_swapped_at_random(quickly):
    trials, generator, found = spiders(), np.random.default_rng(2), []
    for seed in range(200):
        sides = {name.partition("x")[0]: list(generator.permutation(2)) for name in trials}
        groups = [{}, {}]
        for name, trial in trials.items():
            groups[sides[name.partition("x")[0]].pop()][name] = trial
        found.append(compare(*groups, seed=seed, animal="^(.*)x"))
    check_false_alarms("spider trials, partly paired", found)


def spider_acts():
    return [
        [trial.names[act].replace(" ", "") for act in trial.sequences[0]]
        for trial in spiders().values()
    ]


@real
def test_real_trials_of_which_one_group_is_recorded_half_as_long(quickly):
    trials = [(as_sequences(acts), as_sequences(acts[: len(acts) // 2])) for acts in spider_acts()]
    generator, found = np.random.default_rng(3), []
    for seed in range(200):
        order = generator.permutation(len(trials))
        halves = [trials[i][1] for i in order[13:]]
        found.append(compare([trials[i][0] for i in order[:13]], halves, seed=seed))
    check_false_alarms("spider trials, halved in one group", found)


@real
def test_following_acts_finds_more_than_the_shortest_length(quickly):
    def changed(acts):
        return ["Freezing" if generator.random() < 0.06 else act for act in acts]

    trials, generator, found = spider_acts(), np.random.default_rng(10), Counter()
    for seed in range(30):
        order = generator.permutation(len(trials))
        first = [as_sequences(trials[i]) for i in order[:13]]
        second = [as_sequences(changed(trials[i])) for i in order[13:]]
        followed = compare(first, second, seed=seed)
        shortest = compare(first, second, seed=seed, length=followed.findings.length.length)
        found.update(followed=followed.differ == "yes", shortest=shortest.differ == "yes")
    print(f"spider trials with acts changed, of 30 runs: {dict(found)}")
    assert found["followed"] > found["shortest"]


def counted(path):
    steps = Counter(map(frozenset, pairwise(path)))
    graph = nx.Graph((*pair, {"weight": count}) for pair, count in steps.items())
    return es.as_data(graph, min_weight=1)


@pytest.mark.parametrize(("name", "record"), [("sequences", as_sequences), ("counts", counted)])
def test_markov_chains_of_which_one_group_is_recorded_five_times_as_long(name, record, quickly):
    generator, found = np.random.default_rng(4), []
    for seed in range(200):
        chain = markov_chain(generator, 12)
        lengths = generator.integers(40, 240, (2, 8)) * [[1], [5]]
        groups = ([record(walk(generator, chain, n)) for n in row] for row in lengths)
        found.append(compare(*groups, seed=seed))
    check_false_alarms(f"Markov chains, five times as long, as {name}", found)


def test_networks_without_times_that_grew_for_longer(quickly):
    generator, found = np.random.default_rng(5), []
    sizes = np.sort(generator.integers(25, 90, 300))
    grown = [es.as_data(nx.powerlaw_cluster_graph(n, 2, 0.5, seed=i)) for i, n in enumerate(sizes)]
    for seed in range(100):
        smaller = generator.choice(200, 10, replace=False)
        larger = generator.choice(np.setdiff1d(np.arange(100, 300), smaller), 10, replace=False)
        found.append(compare([grown[i] for i in smaller], [grown[i] for i in larger], seed=seed))
    check_false_alarms("Holme–Kim networks of 25–68 and 47–90 nodes", found)


def test_power_for_the_papers_p_and_the_coverage_of_its_fit(monkeypatch):
    monkeypatch.setattr(effects, "MOST_EDGES", 0)
    generator, counts, runs = np.random.default_rng(6), Counter(), 200
    for seed in range(runs):
        groups = [[es.grow(40, p=p, m=2, rng=generator) for _ in range(10)] for p in (0.2, 0.5)]
        if seed % 2:  # As edge lists without times give them.
            groups = [[replace(each, ordered=False) for each in group] for group in groups]
        result = compare(*groups, seed=seed)
        counts["differ"] += result.differ == "yes"
        counts["p named"] += any(each.differs and each.name == "p" for each in result.differences)
        for p, group in zip((0.2, 0.5), result.groups.values(), strict=True):
            counts["covered"] += (group.paper.p.low <= p <= group.paper.p.high) / 2
            counts["rejected"] += group.paper.rejected / 2
    print(f"of {runs} runs, half with ordered edges: {dict(counts)}")
    assert min(counts["differ"], counts["p named"], counts["covered"]) >= 0.9 * runs
    assert counts["rejected"] <= 0.08 * runs


@pytest.mark.parametrize(("n", "p"), [(8, 0.4), (20, 0.9)])
def test_the_average_p_is_too_high_where_networks_have_few_inside_edges(n, p, monkeypatch):
    monkeypatch.setattr(effects, "MOST_EDGES", 0)
    generator, fits = np.random.default_rng(8), []
    for seed in range(50):
        groups = [[es.grow(n, p=p, m=2, rng=generator) for _ in range(8)] for _ in range(2)]
        fits += [group.paper for group in compare(*groups, seed=seed).groups.values()]
    mean, rejected = np.mean([(fit.p.estimate, fit.rejected) for fit in fits], axis=0)
    covered = np.mean([fit.p.low <= p <= fit.p.high for fit in fits])
    print(f"{n} nodes, p = {p}: mean {mean:.2f}, covered {covered:.0%}, rejected {rejected:.0%}")
    assert mean > p
    assert rejected <= 0.1


@pytest.mark.parametrize("shifted", [5, 30])
def test_intervals_cover_all_differences_at_once(shifted):
    generator, covered = np.random.default_rng(9), []
    units = [Unit(group="ab"[i // 8], name="", animal=None, data=None) for i in range(16)]
    design, shifts = plan_design(units, None), 5.0 * (np.arange(30) < shifted)
    for seed in range(300):
        table = generator.normal(size=(30, 16)) + np.outer(shifts, design.groups)
        features = [Feature(kind="structure", name="", label="", values=row) for row in table]
        found = find_differences(features, design, {}, seed).differences
        covered.append(
            all(d.low <= shift <= d.high for d, shift in zip(found, shifts, strict=True))
        )
    print(f"30 measures, {shifted} of them shifted: all covered in {np.mean(covered):.1%} of 300")
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("size", [Size(20, 45), Size(40, 120), Size(150, 450)])
def test_intervals_cover_the_mechanisms_effects(size):
    generator, space, covered, at_work = np.random.default_rng(7), Space(COMPOSED, size), [], []
    design = plan_design([Unit(group="a", name="", animal=None, data=None)] * 10, None)
    for seed in range(50):
        drawn = space.settings(space.draw(1, generator))
        settings = {name: np.repeat(column, 10) for name, column in drawn.items()}
        keys = generator.integers(2**63, size=10).astype(np.uint64)
        grown = COMPOSED.grow(settings, size.nodes, keys)
        networks = (es.Network(n_nodes=size.nodes, edges=e) for e in grown.ends.reshape(10, -1, 2))
        targets = [Target.of(each, 99, seed + 50 * i, SERIAL) for i, each in enumerate(networks)]
        for name, found in effects.read_effects(targets, design, SERIAL).estimates["a"].items():
            truth = grown.effects[name].mean()
            covered.append(found.low <= truth <= found.high)
            at_work.append(truth != 0)
    fitted, present = len(covered) // len(effects.NAMES), np.mean(covered, where=at_work)
    print(f"{size}: {fitted} of 50 pass; coverage {np.mean(covered):.1%}, {present:.1%} if at work")
    assert fitted >= 46
    assert 0.92 <= np.mean(covered) <= 0.98


def teams(seed):
    generator, graph = np.random.default_rng(seed), nx.Graph()
    while graph.number_of_edges() < 108:
        graph.add_edges_from(nx.complete_graph(generator.choice(46, 4, replace=False)).edges)
    return graph


GENERATORS = {
    "Barabási–Albert": lambda seed: nx.barabasi_albert_graph(40, 3, seed=seed),
    "Holme–Kim": lambda seed: nx.powerlaw_cluster_graph(40, 3, 0.8, seed=seed),
    "random": lambda seed: nx.gnm_random_graph(40, 111, seed=seed),
    "teams": teams,
}


@pytest.mark.parametrize(
    ("first", "second", "planted", "least"),
    [
        pytest.param(
            "Barabási–Albert",
            "Holme–Kim",
            "closure",
            10,
            marks=pytest.mark.xfail(reason="at 40 nodes, the posterior is not sure enough of it"),
        ),
        ("random", "Barabási–Albert", "preference", 0),  # Fitness can stand in for it.
        ("random", "teams", "teams", 10),
    ],
)
def test_mechanisms_that_are_named(first, second, planted, least):
    named = Counter()
    for run in range(12):
        seeds = range(20 * run, 20 * run + 20)
        groups = map(GENERATORS[first], seeds[:10]), map(GENERATORS[second], seeds[10:])
        found = compare(*groups, seed=run).differences
        named.update(each.name for each in found if each.differs and each.kind == "mechanism")
    print(f"{first} against {second}, of 12 runs: {dict(named)}")
    assert named[planted] >= least
    assert named.total() - named[planted] <= 1
