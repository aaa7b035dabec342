"""The composed fit: its answers, intervals and test, on networks whose mechanisms are known."""

from collections import Counter

import numpy as np
import pytest

import edgesat as es
from edgesat.engine._graph import RULE
from edgesat.models.composed.model import COMPOSED
from edgesat.snapshot.simulation import simulate
from validation.generators import OTHERS, PLANTED
from validation.planted import covers, in_parallel, share, snapshot

NAMES = list(PLANTED)


def fit_composed(data, seed):
    found = snapshot(data, seed, "composed")
    return found.mechanisms, found.fits["composed"]


def answers(found):
    return {name: each.needed for name, each in found.judgements.items()}


def present(model):
    return [name for name in NAMES if getattr(model, name)]


def false_answers(label, runs):
    """The shares of runs with any false yes, and with any false no. A run is (truth, answers)."""
    wrong = [
        [name for name, answer in said.items() if answer == ("no" if name in truth else "yes")]
        for truth, said in runs
    ]
    absent = [said[name] == "no" for truth, said in runs for name in said if name not in truth]
    share(f"{label}: absent mechanisms that get no", absent)
    print(f"{label}: wrong answers {dict(Counter(name for names in wrong for name in names))}")
    return [
        share(
            f"{label}: a false {kind}",
            [
                any(said[name] == kind for name in names)
                for names, (_, said) in zip(wrong, runs, strict=True)
            ],
        )
        for kind in ("yes", "no")
    ]


def test_generators_that_we_did_not_write():
    cases = [(name, seed) for name in OTHERS for seed in range(100, 105)]
    networks = {case: es.as_network(OTHERS[case[0]].make(300, case[1])) for case in cases}
    again = [case for case in cases if case[1] < 102]
    jobs = [
        (networks[case], case[1] + shift)
        for shift, some in ((0, cases), (1000, again))
        for case in some
    ]
    fits = in_parallel(fit_composed, jobs)
    first = {case: found for case, (found, _) in zip(cases, fits, strict=False)}
    for name in OTHERS:
        own = [found for case, found in first.items() if case[0] == name]
        yeses = Counter(
            key for found in own for key, said in answers(found).items() if said == "yes"
        )
        sets = Counter(
            "+".join(found.explanations[0]) if found.explanations else "nothing fits"
            for found in own
        )
        print(f"{name}: yes {dict(yeses)}; first explanation {dict(sets)}")

    named = [
        bool(found.explanations) and OTHERS[name].structural in found.explanations[0]
        for (name, _), found in first.items()
        if OTHERS[name].structural
    ]
    pairs = [
        (answers(first[case])[name], answers(found)[name])
        for case, (found, _) in zip(again, fits[len(cases) :], strict=True)
        for name in NAMES
    ]
    right = share("the structural mechanism is in the first explanation", named)
    agree = share("answers that agree between seeds", [one == other for one, other in pairs])
    false = false_answers(
        "others", [(OTHERS[case[0]].present, answers(found)) for case, found in first.items()]
    )
    assert right >= 0.85
    assert max(false) <= 0.05
    assert {"yes", "no"} not in map(set, pairs)
    assert agree >= 0.95


def true_effects(model, n):
    settings = model.parameters | {"edges": model.expected_edges(n)}
    columns = {name: np.full(100, float(settings[name])) for name in RULE}
    grown = simulate(COMPOSED, columns, n, structure=False, seed=1, runner=es.Runner(workers=1))
    return {name: grown.effects[name].mean() for name in present(model)}


@pytest.mark.parametrize(("n", "runs"), [(50, 5), (300, 5), (2000, 1)])
def test_each_mechanism_planted(n, runs):
    cases = [(name, seed) for name in PLANTED for seed in range(100, 100 + runs)]
    jobs = [(es.grow(n, model=PLANTED[name], rng=seed), seed) for name, seed in cases]
    fits = dict(zip(cases, in_parallel(fit_composed, jobs), strict=True))
    covered = []
    for name, model in PLANTED.items():
        own, truth = (
            [found for case, (found, _) in fits.items() if case[0] == name],
            true_effects(model, n),
        )
        said = [answers(found) for found in own]
        absent = [each[other] for each in said for other in NAMES if other not in truth]
        first = sum(name in found.explanations[0] for found in own if found.explanations)
        yes = sum(each[name] == "yes" for each in said)
        print(f"{n} nodes, {name}: yes {yes}, first {first} of {runs}")
        print(f"  no for {absent.count('no')} of the {len(absent)} absent")
        covered += [
            covers(found.judgements[key].effect, effect)
            for found in own
            if found.explanations
            for key, effect in truth.items()
        ]
    coverage = share(f"{n} nodes: planted effects covered", covered)
    rejected = share(f"{n} nodes: rejected", [fit.rejected for _, fit in fits.values()])
    false = false_answers(
        f"{n} nodes",
        [(present(PLANTED[name]), answers(found)) for (name, _), (found, _) in fits.items()],
    )
    assert rejected <= 0.08
    assert max(false) <= 0.05
    assert coverage >= 0.92


def without_a_fifth(network, seed):
    kept = np.random.default_rng(seed).random(network.n_edges) > 0.2
    return es.Network(n_nodes=network.n_nodes, edges=network.edges[kept])


def test_harder_data():
    """Effects of 1.5 times the small size; degrees alone; and a fifth of the edges unobserved."""
    slight = [
        es.Composed(m=3, **{"preference": 1} | {each.name: 1.5 * each.small})
        for each in COMPOSED.mechanisms
    ]
    others = [(each.present, es.as_network(each.make(300, 100))) for each in OTHERS.values()]
    studies = {
        "slight effects": [
            (present(each), es.grow(300, model=each, rng=seed))
            for each in slight
            for seed in range(100, 103)
        ],
        "degrees alone": [(truth, network.degrees) for truth, network in others],
        "edges unobserved": [(truth, without_a_fifth(network, 1)) for truth, network in others],
    }
    fits = iter(
        in_parallel(fit_composed, [(data, 1) for runs in studies.values() for _, data in runs])
    )
    rates = {
        label: false_answers(label, [(truth, answers(next(fits)[0])) for truth, _ in runs])
        for label, runs in studies.items()
    }
    # Lost edges are no mechanism of ours, so that study only reports.
    assert max(*rates["slight effects"], *rates["degrees alone"]) <= 0.05
