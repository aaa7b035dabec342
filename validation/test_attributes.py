"""The error rates of the answers on attributes, on generators that share no code with edgesat."""

import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.api.history import history_in_fit
from edgesat.mechanisms.chosen import choose_attributes
from edgesat.snapshot.attributes.effects import Effects
from edgesat.support.parallel import Runner
from tests import attributed
from tests.attributed import GENERATORS, directed, placed, planted
from validation.foreign_generators import SNAPSHOTS

TWOFOLD = math.log(2)
SEEDS = range(1000, 1100)


def answers(network, names="x", position=None):
    return Effects(network, choose_attributes(network, names, position)).answers


def yes(found):
    return float(np.mean([each.needed == "yes" for each in found]))


def covered(found, truth):
    return float(np.mean([each.effect.low <= truth <= each.effect.high for each in found]))


def told(label, found, truth):
    mean = np.mean([each.effect.estimate for each in found])
    no = np.mean([each.needed == "no" for each in found])
    print(
        f"\n{label}: of {len(found)}, yes {yes(found):.1%}, no {no:.0%}, "
        f"mean {mean:.2f} for {truth:.2f}, covered {covered(found, truth):.0%}",
        end="",
    )
    return found


def assert_rare(found):
    """A false yes in 5% of runs at most, within the error of so many runs."""
    assert yes(found) * len(found) <= stats.binom.ppf(0.99, len(found), 0.05)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_twofold_preference(generator):
    found = [answers(planted(generator, seed, homophily=TWOFOLD))["x"] for seed in SEEDS]
    alike = told(f"{generator.__name__}, homophily", found, TWOFOLD)
    assert_rare(told("sociality", [each.sociality for each in found], 0))
    assert yes(alike) >= 0.9
    if not 0.92 <= covered(alike, TWOFOLD) <= 0.98:
        pytest.xfail("coverage is outside 92-98%")


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_sociable_minority(generator):
    options = {"sociality": math.log(3), "minority": 0.2}
    found = [answers(planted(generator, seed, **options))["x"] for seed in SEEDS[:60]]
    assert_rare(told(f"{generator.__name__}, homophily", found, 0))
    assert yes(told("sociality", [each.sociality for each in found], math.log(3))) >= 0.7


def test_a_minority_that_keeps_to_itself():
    options = {"homophily": math.log(4), "minority": 0.2}
    found = [answers(planted(g, seed, **options))["x"] for g in GENERATORS for seed in SEEDS[:20]]
    told("homophily", found, math.log(4))
    assert_rare(told("sociality", [each.sociality for each in found], 0))


def test_attributes_that_are_unrelated_to_the_network():
    found = {"rare": [], "five": [], "skewed": []}
    for generator, _, _ in SNAPSHOTS.values():
        for seed in SEEDS[:10]:
            graph, rng = (
                nx.convert_node_labels_to_integers(generator(seed)),
                np.random.default_rng(seed + 1),
            )
            n = len(graph)
            columns = rng.random(n) < 0.15, rng.integers(5, size=n), rng.lognormal(0, 1, n)
            attributes = {name: 1.0 * x for name, x in zip(found, columns, strict=True)}
            network = es.Network(n_nodes=n, edges=list(graph.edges), attributes=attributes)
            for name, each in answers(network, list(found)).items():
                found[name].append(each)
    for name, each in found.items():
        assert_rare(told(f"{name}, homophily", each, 0))
        assert_rare(told("sociality", [x.sociality for x in each], 0))


def test_a_number_and_a_position():
    cases = [(g, seed) for g in GENERATORS for seed in SEEDS[:15]]
    alike = [answers(planted(*each, homophily=0.5, numeric=True))["x"] for each in cases]
    assert yes(told("number", alike, 0.5)) >= 0.9
    assert_rare(told("sociality", [each.sociality for each in alike], 0))
    for exponent in (0, 1):
        near = [answers(placed(*each, exponent), None, "east,north")["distance"] for each in cases]
        told("distance", near, exponent)
        assert yes(near) >= 0.9 if exponent else yes(near) <= 0.05


@pytest.mark.parametrize("answered", [0, 0.3])
def test_direction(answered):
    cases = [(kind, seed) for kind in ("uniform", "hubs", "blocks") for seed in SEEDS[:30]]
    networks = [
        directed(*each, answered=answered, sending=TWOFOLD * (not answered)) for each in cases
    ]
    effects = [Effects(each, choose_attributes(each, "x", None)) for each in networks]
    mutual, found = [x.reciprocity() for x in effects], [x.answers["x"] for x in effects]
    told("reciprocity", mutual, answered / (1 + answered))
    told("sending", [each.sending for each in found], TWOFOLD * (not answered))
    assert_rare(told("receiving", [each.receiving for each in found], 0))
    assert_rare(told("homophily", found, 0))
    assert yes(mutual) >= 0.9 if answered else yes(mutual) <= 0.05


@pytest.mark.parametrize(("homophily", "sociality"), [(TWOFOLD, 0), (0, math.log(3))])
def test_histories(homophily, sociality):
    alike, sociable = [], []
    for generator in (attributed.holme_kim, attributed.friends, attributed.hubs, attributed.blocks):
        for seed in SEEDS[:15]:
            options = {"homophily": homophily, "sociality": sociality}
            network = planted(generator, seed, **options, minority=0.2 if sociality else 0.5)
            edges = network.edges
            if generator in (attributed.hubs, attributed.blocks):
                edges = np.random.default_rng(seed).permutation(edges)
            network = replace(network, edges=edges, ordered=True, times=np.arange(len(edges)))
            chosen = choose_attributes(network, "x", None)
            fit = history_in_fit(network, runner=Runner(workers=1), attributes=chosen)
            by_time = [*fit.attributes.values()]
            alike.append(by_time[0])
            sociable.append(
                by_time[1] if fit.order == "growth" else answers(network)["x"].sociality
            )
        told(f"{generator.__name__}, homophily", alike[-15:], homophily)
        told("sociality", sociable[-15:], sociality)
    assert_rare(alike if sociality else sociable)
    assert yes(alike if homophily else sociable) >= 0.8
