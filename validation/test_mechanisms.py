"""The snapshot's answers, probabilities, intervals and check, where the truth is known."""

from collections import Counter

import numpy as np
import pytest

import edgesat as es
from edgesat.models.composed.model import MECHANISMS
from edgesat.models.family import Size
from edgesat.snapshot.inputs import INPUTS, OF_DEGREES
from edgesat.snapshot.mechanisms import CALIBRATION, check, consult, fit_composed
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import NAMES, SETS, load_weights, set_chances, summarise
from edgesat.support.estimate import LEVEL
from training.labelled import composed
from training.simulate import MOST_NODES, SOURCES
from training.simulate import simulate as training_set
from validation.foreign_generators import SNAPSHOTS
from validation.generators import HELD_BACK, OTHERS, PLANTED
from validation.planted import covers, in_parallel, log_uniform, share

ONE_CORE = es.Runner(workers=1)
FRESH = 10_000
"""The first seed that training never used."""


def answered(data, seed):
    """The answers of a default fit, or None where its check fails; and the check's p-value.

    The surrogates, on which no answer depends where there are edges, are not made.
    """
    target = Target.of(es.as_data(data), None, seed, ONE_CORE).branch("composed")
    if not target.has_structure:
        fit, answers = fit_composed(target)
        return None if fit.rejected else answers, fit.p_value
    found = consult(target)
    p_value = check(found.posterior, target).p_value
    return None if p_value <= LEVEL else found.answers, p_value


def said(answers):
    return {name: answers.mechanisms[name].needed if answers else "unknown" for name in NAMES}


def score(label, cases):
    """Fit (kind, data, absent, present). Returns the rates of false runs, of yes and of no."""
    fits = in_parallel(answered, [(data, seed) for seed, (_, data, *_) in enumerate(cases)])
    wrong, found, cleared, misled, tallies = [], [], [], [], {}
    for (kind, _, absent, present), (answers, _) in zip(cases, fits, strict=True):
        needed = said(answers)
        false = [
            name for name in NAMES if name in {"yes": absent, "no": present}.get(needed[name], ())
        ]
        wrong.append(bool(false))
        found += [needed[name] == "yes" for name in present]
        cleared += [needed[name] == "no" for name in absent]
        misled += (
            [bool(set(names) & set(absent)) for names in answers.explanations] if answers else []
        )
        tally = tallies.setdefault(kind, Counter())
        tally.update(name for name in present if needed[name] == "yes")
        tally.update(f"FALSE {needed[name]}: {name}" for name in false)
        tally.update(["rejected"] * (answers is None))
    for kind, tally in tallies.items():
        print(f"  {kind}: {dict(tally)}")
    share(f"{label}: explanations with an absent mechanism", misled or [0])
    return (
        share(f"{label}: runs with a false yes or no", wrong),
        share(f"{label}: present mechanisms that get yes", found),
        share(f"{label}: absent mechanisms that get no", cleared),
    )


def cases_of(generators, seeds=range(100, 110), observe=lambda network: network):
    return [
        (
            kind,
            observe(es.as_network(each.make(300, seed))),
            set(NAMES) - {*each.present, *each.arguable},
            each.present,
        )
        for kind, each in generators.items()
        for seed in seeds
    ]


def test_foreign_snapshots():
    cases = [
        (kind, es.as_network(make(seed)), absent, present)
        for kind, (make, absent, present) in SNAPSHOTS.items()
        for seed in range(100, 110)
    ]
    false, power, _ = score("foreign", cases)
    assert false <= 0.05
    assert power >= 0.55


def test_the_classics_of_networkx_and_igraph():
    theirs = {kind: each for kind, each in OTHERS.items() if "inside" not in each.present}
    cases = [
        (kind, data, absent, {theirs[kind].structural} if theirs[kind].structural else present)
        for kind, data, absent, present in cases_of(theirs)
    ]
    false, defining, cleared = score("classics", cases)
    assert false <= 0.05
    assert cleared >= 0.65
    assert defining >= 0.9


def test_the_papers_rule_and_its_extension():
    ours = {kind: each for kind, each in OTHERS.items() if "inside" in each.present}
    assert score("the paper's", cases_of(ours))[0] <= 0.05


def test_generators_held_back():
    assert score("held back", cases_of(HELD_BACK))[0] <= 0.05


def test_degrees_alone():
    cases = cases_of(OTHERS, range(100, 104), lambda network: network.degrees)
    assert score("degrees alone", cases)[0] <= 0.05


def planted(n, models, runs):
    return [
        (kind, es.grow(n, model=model, rng=seed), set(NAMES) - present, present)
        for kind, model in models.items()
        for present in [{name for name in NAMES if getattr(model, name)}]
        for seed in range(100, 100 + runs)
    ]


@pytest.mark.parametrize(("n", "runs"), [(50, 10), (300, 10), (2000, 5), (20_000, 1)])
def test_each_mechanism_planted(n, runs):
    assert score(f"{n} nodes", planted(n, PLANTED, runs))[0] <= 0.05


def test_effects_just_above_the_small_size():
    slight = {
        each.name: es.Composed(m=3, **{"preference": 1} | {each.name: 1.5 * each.effect.small})
        for each in MECHANISMS
    }
    cases = planted(300, slight, 10)
    effects = [
        consult(Target.of(data, None, 1, ONE_CORE)).answers.mechanisms[name].effect
        for name, data, *_ in cases
    ]
    smalls = np.repeat([each.effect.small for each in MECHANISMS], 10)
    share("intervals that end below the small size", [x.high for x in effects] < smalls)
    assert score("slight effects", cases)[0] <= 0.05


@pytest.mark.parametrize(
    ("sources", "given"),
    [(SOURCES, INPUTS), (SOURCES, OF_DEGREES), ([(composed, 1, MOST_NODES)], INPUTS)],
    ids=["mixture", "degrees", "law"],
)
def test_probabilities_on_fresh_networks(sources, given):
    data, weights = training_set(10_000, FRESH, sources), load_weights()
    chances = (
        set_chances(weights, summarise(weights, data["inputs"][:, :given].astype(float))) @ SETS
    ).ravel()
    tenths, truth = (
        np.minimum(10 * chances, 9).astype(int),
        data["at_work"][:, : len(NAMES)].ravel(),
    )
    gaps = np.bincount(tenths, truth - chances) / np.bincount(tenths)
    print(f"frequency less probability, in each tenth: {gaps.round(3)}")
    assert np.abs(gaps).max() <= 0.03


def from_the_prior(seed):
    rng = np.random.default_rng(seed)
    n = round(log_uniform(rng, 30, 600))
    truth = next(composed(Size(n, round(n * log_uniform(rng, 1.3, 7))), 1, rng))
    target = Target.of(es.Network(n_nodes=n, edges=truth.edges), None, seed, ONE_CORE)
    found = consult(target)
    rank = check(found.posterior, target)
    effects = {name: each.effect for name, each in found.answers.mechanisms.items()}
    covered = [
        covers(effects[name], truth.effects[name]) for name in NAMES if name in truth.effects
    ]
    return rank.share, rank.p_value, covered


def test_the_check_and_the_intervals_on_the_laws_own_networks():
    ranks, p_values, covered = zip(
        *in_parallel(from_the_prior, [(FRESH + at,) for at in range(500)]), strict=True
    )
    print(f"power that gives the level: {np.log(LEVEL) / np.log(np.quantile(ranks, LEVEL)):.2f}")
    print(f"power in use: {CALIBRATION}")
    size = share("rejected", np.array(p_values) <= LEVEL)
    coverage = share("effects at work within their intervals", np.concatenate(covered))
    assert 0.02 <= size <= 0.08
    assert 0.92 <= coverage <= 0.98
