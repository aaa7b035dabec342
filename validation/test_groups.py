"""The error rates of `compare_groups`, on real units and on generators that are not ours."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import edgesat as es
from edgesat.groups import mechanisms, paper_fit
from edgesat.groups.compare import measure_units
from edgesat.groups.design import plan_design
from edgesat.groups.differences import find_differences, usable
from edgesat.groups.features import Feature
from edgesat.groups.length import equalise
from edgesat.groups.units import Unit
from edgesat.models.family import Size
from tests.corpus import CORPUS
from tests.recordings import as_contacts, as_sequences, markov_chain, walk

SERIAL = es.Runner(workers=1)
real = pytest.mark.skipif(not CORPUS.exists(), reason="no corpus of real data")


@pytest.fixture
def quickly(monkeypatch):
    """Match p once for each size, and skip the mechanisms, which the one test does not use."""
    match_p = cache(paper_fit.match_p)
    monkeypatch.setattr(
        paper_fit, "match_p", lambda *size, seed, runner: match_p(*size, seed=1, runner=runner)
    )
    monkeypatch.setattr(mechanisms, "MOST_EDGES", 0)


def compare(first, second, seed):
    return es.compare_groups({"a": first, "b": second}, rng=seed, workers=1)


def check_false_alarms(name, p_values):
    rate = np.mean(np.array(p_values) <= 0.05)
    print(f"{name}: {rate:.1%} false alarms in {len(p_values)} runs")
    assert 0.02 <= rate <= 0.08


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
    return {str(i): (as_contacts if timed else es.as_data)(rows) for i, rows in enumerate(lists)}


class Pool:
    """Units that are measured once, since that is blind to groups, and then divided many ways."""

    def __init__(self, named, animal=str):
        self.units = [
            Unit(group="all", name=name, animal=animal(name), data=data)
            for name, data in named.items()
        ]
        recordings, control = equalise(self.units, None)
        self.units = [recording.unit for recording in recordings]
        self.measured = measure_units(recordings, plan_design(self.units, None), 1, SERIAL)
        self.sizes = {} if control.clock else self.measured.sizes

    def p_value(self, groups, seed):
        """`groups` maps the positions of some units to their groups."""
        kept = list(groups)
        design = plan_design([replace(self.units[i], group=str(groups[i])) for i in kept], None)
        features = [replace(each, values=each.values[kept]) for each in self.measured.features]
        sizes = {size: values[kept] for size, values in self.sizes.items()}
        return find_differences(usable(features, design), design, sizes, seed).p_value


@real
@pytest.mark.parametrize(
    ("name", "read", "groups"),
    [
        ("spider trials", spiders, 2),
        ("finch songs, in three groups", finch_songs, 3),
        ("school contacts", lambda: school_half_hours(timed=True), 2),
        ("school networks without times", lambda: school_half_hours(timed=False), 2),
    ],
)
def test_real_units_split_at_random(name, read, groups):
    pool, generator = Pool(read()), np.random.default_rng(1)
    splits = (generator.permutation(len(pool.units)) % groups for _ in range(400))
    check_false_alarms(name, [pool.p_value(dict(enumerate(s)), i) for i, s in enumerate(splits)])


@real
def test_real_pairs_swapped_at_random():
    pool = Pool(spiders(), animal=lambda name: name.partition("x")[0])
    generator, p_values = np.random.default_rng(2), []
    for seed in range(400):
        sides = {unit.animal: list(generator.permutation(2)) for unit in pool.units}
        groups = {index: sides[unit.animal].pop() for index, unit in enumerate(pool.units)}
        p_values.append(pool.p_value(groups, seed))
    check_false_alarms("spider trials, partly paired", p_values)


@real
def test_real_trials_of_which_one_group_is_recorded_half_as_long(quickly):
    def first_half(trial):
        acts = [trial.names[act].replace(" ", "") for act in trial.sequences[0]]
        return as_sequences(acts), as_sequences(acts[: len(acts) // 2])

    trials = [first_half(trial) for trial in spiders().values()]
    generator, p_values = np.random.default_rng(3), []
    for seed in range(200):
        order = generator.permutation(len(trials))
        halves = [trials[i][1] for i in order[13:]]
        p_values.append(compare([trials[i][0] for i in order[:13]], halves, seed).p_value)
    check_false_alarms("spider trials, halved in one group", p_values)


def test_markov_chains_of_which_one_group_is_recorded_five_times_as_long(quickly):
    generator, p_values = np.random.default_rng(4), []
    for seed in range(200):
        chain = markov_chain(generator, 12)
        lengths = generator.integers(60, 120, (2, 8)) * [[1], [5]]
        groups = ([as_sequences(walk(generator, chain, n)) for n in row] for row in lengths)
        p_values.append(compare(*groups, seed).p_value)
    check_false_alarms("Markov chains, five times as long", p_values)


def test_transition_counts_of_which_one_group_is_recorded_five_times_as_long():
    def counted(path):
        steps = Counter(map(frozenset, pairwise(path)))
        return es.as_data(nx.Graph((*pair, {"weight": count}) for pair, count in steps.items()))

    generator, p_values = np.random.default_rng(8), []
    for _ in range(2):
        chain = markov_chain(generator, 15)
        lengths = generator.integers(100, 150, 300) * np.repeat([1, 5], 150)
        pool = Pool({str(i): counted(walk(generator, chain, n)) for i, n in enumerate(lengths)})
        for seed in range(150):
            chosen = [first + generator.choice(150, 10, replace=False) for first in (0, 150)]
            p_values.append(pool.p_value({i: i // 150 for i in np.concatenate(chosen)}, seed))
    check_false_alarms("transition counts, five times as long", p_values)


def test_networks_without_times_that_grew_for_longer():
    generator = np.random.default_rng(5)
    sizes = np.sort(generator.integers(25, 90, 300))
    grown = (nx.powerlaw_cluster_graph(int(n), 2, 0.5, seed=i) for i, n in enumerate(sizes))
    pool, p_values = Pool({str(i): es.as_data(graph) for i, graph in enumerate(grown)}), []
    for seed in range(400):
        smaller = generator.choice(200, 10, replace=False)
        larger = generator.choice(np.setdiff1d(np.arange(100, 300), smaller), 10, replace=False)
        p_values.append(pool.p_value(dict.fromkeys(smaller, 0) | dict.fromkeys(larger, 1), seed))
    check_false_alarms("Holme–Kim networks of 25–68 and 47–90 nodes", p_values)


def test_power_for_the_papers_p_and_the_coverage_of_its_fit(quickly):
    generator, counts, runs = np.random.default_rng(6), Counter(), 100
    for seed in range(runs):
        groups = [[es.grow(40, p=p, m=2, rng=generator) for _ in range(10)] for p in (0.2, 0.5)]
        if seed % 2:  # As edge lists without times give them.
            groups = [[replace(each, ordered=False) for each in group] for group in groups]
        result = compare(*groups, seed)
        counts["differ"] += result.differ == "yes"
        counts["p named"] += any(each.differs and each.name == "p" for each in result.differences)
        for p, group in zip((0.2, 0.5), result.groups.values(), strict=True):
            counts["covered"] += (group.paper.p.low <= p <= group.paper.p.high) / 2
            counts["rejected"] += group.paper.rejected / 2
    print(f"of {runs} runs, half with ordered edges: {dict(counts)}")
    assert min(counts["differ"], counts["p named"], counts["covered"]) >= 0.9 * runs
    assert counts["rejected"] <= 0.08 * runs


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


def test_intervals_cover_the_mechanisms_effects():
    generator, covered, size = np.random.default_rng(7), [], Size(40, 120)
    space = mechanisms.Space(mechanisms.COMPOSED, size)
    for seed in range(60):
        drawn = space.settings(space.draw(1, generator))
        settings = {name: np.repeat(column, 10) for name, column in drawn.items()}
        grown = mechanisms.simulate(mechanisms.COMPOSED, settings, 40, seed=seed, runner=SERIAL)
        truth = grown.effects | {"ageing": np.log1p(grown.effects["ageing"])}
        if fit := mechanisms.fit_effects(grown.statistics, size, seed, SERIAL):
            ranges = fit.estimates().items()
            covered.append([e.low <= truth[name].mean() <= e.high for name, e in ranges])
    print(f"{len(covered)} of 60 fitted; coverage {np.mean(covered):.1%}", np.mean(covered, 0))
    assert len(covered) >= 55
    assert np.mean(covered) >= 0.92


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
        ("Barabási–Albert", "Holme–Kim", "closure", 10),
        ("random", "Barabási–Albert", "preference", 0),  # Fitness can stand in for it.
        ("random", "teams", "teams", 10),
    ],
)
def test_mechanisms_that_are_named(first, second, planted, least):
    named = Counter()
    for run in range(12):
        seeds = range(20 * run, 20 * run + 20)
        groups = map(GENERATORS[first], seeds[:10]), map(GENERATORS[second], seeds[10:])
        found = compare(*groups, run).differences
        named.update(each.name for each in found if each.differs and each.kind == "mechanism")
    print(f"{first} against {second}, of 12 runs: {dict(named)}")
    assert named[planted] >= least
    assert named.total() - named[planted] <= 1
