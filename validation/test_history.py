"""Mechanisms, intervals and change points, on histories from generators that share no code."""

from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from tests.histories import grow_with_change
from tests.literal_growth import Literal

RUNS, VARIANT_RUNS = 30, 6
CLOCKS = ("edges", "steps", 50)
SIZED = ("preference", "fitness", "ageing", "closure", "copying")
PLANTED = [
    {},
    {"preference": 1},
    {"fitness": 1},
    {"ageing": 4},
    {"closure": 0.5},
    {"copying": 0.5},
    {"teams": 0.5},
    {"preference": 1, "inside": 0.8},
    {"preference": 0.7, "fitness": 0.7},
    {"preference": 1, "ageing": 4},
    {"preference": 1, "closure": 0.5, "inside": 0.5},
    {"preference": 1, "teams": 0.5},
    {"fitness": 0.8, "ageing": 3, "inside": 0.6},
    {"closure": 0.4, "copying": 0.4},
    {"copying": 0.25},
    {"copying": 0.8},
]
VARIANTS = {
    "k + 5": ({"preference": 1}, {"offset": 5}),
    "in-degree + 1": ({"preference": 1}, {"offset": -2}),
    "uniform fitness": ({"fitness": 1}, {"fitness_law": "uniform"}),
    "Bianconi–Barabási": ({"fitness": 1, "preference": 1}, {"fitness_law": "uniform"}),
    "exponential fitness": ({"fitness": 1}, {"fitness_law": "exponential"}),
    "two kinds of node": ({"fitness": 1}, {"fitness_law": "two kinds"}),
    "ageing as a power": ({"preference": 1, "ageing": 1e-9}, {"power_ageing": 0.7}),
    "closure through any partner": ({"closure": 0.5}, {"anchor": "any", "m": 4}),
    "closure, varied m": ({"closure": 0.5}, {"varied_m": True}),
    "copying own links": ({"copying": 0.6}, {"template": "own"}),
    "a template for each link": ({"copying": 0.8}, {"template": "afresh"}),
    "uniform first end": ({"closure": 0.5, "inside": 0.7}, {"first_end": "uniform"}),
    "retried inside edges": ({"preference": 1, "inside": 0.9}, {"first_end": "retry"}),
}


def needed(answers):
    return {name for name, answer in answers.items() if answer.needed == "yes"}


@cache
def planted_runs(index):
    runs = []
    for run in range(RUNS):
        history = Literal([index, run], **PLANTED[index])
        truth = PLANTED[index] | ({"ageing": history.true_ageing} if history.ageing else {})
        runs.append((truth, es.fit_history(history.network(CLOCKS[run % 3]), workers=1)))
    return runs


def every_run():
    return [run for index in range(len(PLANTED)) for run in planted_runs(index)]


def tally(label, runs):
    """Print and return the shares of runs that are exactly right, and that have a false yes."""
    exact = np.mean([needed(fit.mechanisms) == set(truth) for truth, fit in runs])
    false = [sorted(needed(fit.mechanisms) - set(truth)) for truth, fit in runs]
    missed = [name for truth, fit in runs for name in set(truth) - needed(fit.mechanisms)]
    changes = sum(bool(fit.change_points) for _, fit in runs)
    print(
        f"\n{label}: exact {exact:.1%} of {len(runs)}, false {[*filter(None, false)]}, "
        f"missed {missed}, changes {changes}"
    )
    return exact, np.mean([*map(bool, false)])


def test_exactly_the_planted_mechanisms_are_needed():
    for index, planted in enumerate(PLANTED):
        tally(planted, planted_runs(index))
    for start, clock in enumerate(CLOCKS):
        tally(f"clock {clock}", every_run()[start::3])
    exact, false = tally("all", every_run())
    false_no = np.mean(
        [any(fit.mechanisms[name].needed == "no" for name in truth) for truth, fit in every_run()]
    )
    by_kind = np.mean(
        [
            bool((needed(fit.newcomer_mechanisms) | needed(fit.inside_mechanisms)) - set(truth))
            for truth, fit in every_run()
        ]
    )
    print(f"false no {false_no:.1%}; false yes for one kind of event {by_kind:.1%}")
    assert exact >= 0.95
    assert max(false, false_no, by_kind) <= 0.05


@pytest.mark.parametrize("name", ["fitness", "closure"])
def test_pure_fitness_and_pure_closure_are_not_called_preference(name):
    fits = [fit for _, fit in planted_runs([*map(set, PLANTED)].index({name}))]
    print(f"\n{name}, k^a alone:", np.mean([fit.attachment_exponent.estimate for fit in fits]))
    assert np.mean(["preference" in needed(fit.mechanisms) for fit in fits]) <= 0.05


def test_intervals_cover():
    covered = {
        name: [
            fit.mechanisms[name].effect.low <= truth[name] <= fit.mechanisms[name].effect.high
            for truth, fit in every_run()
            if name in truth
        ]
        for name in SIZED
    }
    pooled = np.concatenate([*covered.values()])
    print(
        "\n",
        {name: f"{np.mean(each):.1%} of {len(each)}" for name, each in covered.items()},
        f"all {pooled.mean():.1%}",
    )
    assert 0.92 <= pooled.mean() <= 0.98
    assert all(0.92 <= np.mean(covered[name]) <= 0.98 for name in ("fitness", "ageing"))


def test_a_steady_rule_rarely_has_a_change_point_or_fails_its_check():
    fits = [fit for _, fit in every_run()]
    fits += [
        es.fit_history(es.grow(300, model=es.Extended(p=0.25, m=2, a=1.5), rng=seed))
        for seed in range(20)
    ]
    for label, part in ("planted", fits[:-20]), ("a = 1.5", fits[-20:]):
        rates = np.mean(
            [(bool(f.change_points), f.drifts, not f.check.passed) for f in part], axis=0
        )
        print(f"\n{label}: change point, any drift, check failed: {rates.round(3)}")
    assert np.mean([fit.drifts for fit in fits]) <= 0.05
    assert np.mean([not fit.check.passed for fit in fits]) <= 0.05


def test_changes_of_rule_are_found_and_placed():
    changes = [
        ({"preference": 1}, {"preference": 0}),
        ({"preference": 0}, {"preference": 1}),
        ({"preference": 1}, {"closure": 0.5}),
        ({"preference": 1, "inside": 0.3}, {"inside": 0.7}),
    ]
    found = []
    for index, (first, later) in enumerate(changes):
        fits = [
            es.fit_history(Literal([99, index, run], later=later, **first).network(CLOCKS[run % 3]))
            for run in range(VARIANT_RUNS)
        ]
        _, false = tally(f"{first} then {later}", [(first | later, fit) for fit in fits])
        print([[point.edge for point in fit.change_points] for fit in fits])
        found += [any(abs(point.edge - 1000) <= 100 for point in fit.change_points) for fit in fits]
        assert false == 0
    halved = [
        es.fit_history(grow_with_change(300, 1 / 6, 1 / 12, 2, seed)).drifts for seed in range(10)
    ]
    print(f"within 100 edges: {sum(found)} of {len(found)}; p halving found in {sum(halved)} of 10")
    assert np.mean(found) >= 0.9


def by_arrival(graph):
    edges = sorted((max(edge), min(edge)) for edge in graph.edges)
    times = np.array([newer for newer, _ in edges], float)
    return es.Network(n_nodes=len(graph), edges=edges, ordered=True, times=times)


def test_other_forms_of_the_mechanisms_bring_no_false_yes():
    runs = []
    for index, (label, (planted, form)) in enumerate(VARIANTS.items()):
        histories = [
            Literal([98, index, run], **planted, **form).network(CLOCKS[run % 3])
            for run in range(VARIANT_RUNS)
        ]
        runs += (part := [(planted, es.fit_history(history)) for history in histories])
        tally(label, part)
    generators = {
        "barabasi_albert": (lambda seed: nx.barabasi_albert_graph(670, 3, seed), {"preference"}),
        "duplication_divergence": (
            lambda seed: nx.duplication_divergence_graph(700, 0.4, seed),
            {"copying"},
        ),
    }
    for label, (grow, planted) in generators.items():
        runs += (
            part := [
                (planted, es.fit_history(by_arrival(grow(seed)))) for seed in range(VARIANT_RUNS)
            ]
        )
        tally(label, part)
    assert tally("all forms", runs)[1] <= 0.05


def test_the_fitness_found_in_networkx_holme_kim_graphs_is_real():
    """It pops targets from a set of integers, and so favours low remainders modulo 8."""
    fit = es.fit_history(by_arrival(nx.powerlaw_cluster_graph(2000, 3, 0.6, seed=1)))
    table = fit.fitness_table()
    nodes, fitness = table["node"].cast(int).to_numpy(), table["fitness"].to_numpy()
    degrees = np.array([k for _, k in nx.powerlaw_cluster_graph(20_000, 3, 0.6, seed=1).degree])
    means = [degrees[104 + remainder :: 8].mean() for remainder in (0, 7)]
    print(f"\nmean degree at remainders 0 and 7: {np.round(means, 1)}")
    assert needed(fit.mechanisms) - {"fitness"} == {"preference", "closure"}
    assert fit.mechanisms["fitness"].needed != "no"
    assert stats.ttest_ind(fitness[nodes % 8 == 0], fitness[nodes % 8 == 7]).statistic > 5
    assert means[0] > 1.5 * means[1]


def test_short_histories_bring_no_false_yes():
    runs = [
        (
            planted,
            es.fit_history(
                Literal([97, index, run], edges=120, m=2, **planted).network(CLOCKS[run % 2])
            ),
        )
        for index, planted in enumerate(PLANTED)
        for run in range(4)
    ]
    assert tally("120 edges", runs)[1] <= 0.05
