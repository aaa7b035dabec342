"""The error rates of the answers on attributes, on generators that share no code with edgesat."""

import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.snapshot.attributes.effects import Effects, attributes_of
from tests import attributed
from tests.attributed import GENERATORS, directed, in_classes, placed, planted
from validation.foreign_generators import SNAPSHOTS

TWOFOLD = math.log(2)
SEEDS = range(1000, 1100)
ONLY_COMPOSED = {"models": ["composed"], "rng": 1, "workers": 1}


def answers(network, names="x", position=None, born=None):
    return Effects(network, attributes_of(network, names, position, born)).answers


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


def assert_coverage(found, truth):
    """Between 92% and 98%, within the error of so many runs."""
    least, most = stats.binom.ppf([0.05, 0.95], len(found), [0.92, 0.98]) / len(found)
    assert least <= covered(found, truth) <= most


def ratio_of_links(networks):
    """What sociality estimates: the log ratio of the two categories' mean degrees."""
    means = [[n.degrees[n.attributes["x"] == x].mean() for x in (0, 1)] for n in networks]
    return float(np.diff(np.log(np.mean(means, axis=0)))[0])


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_twofold_preference(generator):
    found = [answers(planted(generator, seed, homophily=TWOFOLD))["x"] for seed in SEEDS]
    alike = told(f"{generator.__name__}, homophily", found, TWOFOLD)
    assert_rare(told("sociality", [each.sociality for each in found], 0))
    assert yes(alike) >= 0.9
    assert_coverage(alike, TWOFOLD)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_sociable_minority(generator):
    options = {"sociality": math.log(3), "minority": 0.2}
    networks = [planted(generator, seed, **options) for seed in SEEDS[:50]]
    found = [answers(each)["x"] for each in networks]
    assert_rare(told(f"{generator.__name__}, homophily", found, 0))
    sociable = told("sociality", [each.sociality for each in found], ratio_of_links(networks))
    assert yes(sociable) >= 0.7
    assert_coverage(found, 0)


def test_a_strong_preference_is_told_from_what_closure_adds():
    closing = (attributed.holme_kim, attributed.friends, attributed.in_turn)
    for generator in closing:
        found = [answers(in_classes(generator, seed, 6))["x"] for seed in SEEDS[:30]]
        told(generator.__name__, found, math.log(6))
        assert np.mean([x.effect.estimate for x in found]) == pytest.approx(math.log(6), abs=0.2)


def test_the_order_of_births():
    found = []
    for seed in SEEDS[:40]:
        network = in_classes(attributed.holme_kim, seed, 6)
        born = np.unique(network.edges.ravel(), return_index=True)[1]
        network = replace(network, attributes=network.attributes | {"born": born})
        found.append(answers(network, born="born")["x"])
    assert_coverage(told("with births", found, math.log(6)), math.log(6))


def test_mechanisms_that_homophily_mimics():
    said = [
        es.fit(in_classes(generator, seed, *strength), attributes="x", **ONLY_COMPOSED).mechanisms
        for generator in (attributed.uniform, attributed.hubs, attributed.barabasi_albert)
        for strength in ((20, 6), (100, 20))
        for seed in SEEDS[:6]
    ]
    for name in ("closure", "teams", "locality", "copying"):
        print(f"\n{name}: of {len(said)}, yes {yes([each[name] for each in said]):.1%}", end="")
        assert_rare([each[name] for each in said])


def test_a_minority_that_keeps_to_itself():
    options = {"homophily": math.log(4), "minority": 0.2}
    found = [answers(planted(g, seed, **options))["x"] for g in GENERATORS for seed in SEEDS[:10]]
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


def test_a_number():
    cases = [(g, seed) for g in GENERATORS for seed in SEEDS[:12]]
    alike = [answers(planted(*each, homophily=0.5, numeric=True))["x"] for each in cases]
    assert yes(told("number", alike, 0.5)) >= 0.9
    assert_rare(told("sociality", [each.sociality for each in alike], 0))
    assert_coverage(alike, 0.5)


@pytest.mark.parametrize("exponent", [0, 1])
def test_a_position(exponent):
    near = []
    for generator in GENERATORS:
        networks = [placed(generator, seed, exponent) for seed in SEEDS[: 20 if exponent else 10]]
        found = [answers(each, None, "east,north")["distance"] for each in networks]
        near += told(generator.__name__, found, exponent) if exponent else found
    told("distance", near, exponent)
    assert yes(near) >= 0.9 if exponent else yes(near) <= 0.05
    assert_coverage(near, exponent)


@pytest.mark.parametrize("answered", [0, 0.3])
def test_direction(answered):
    mutual, found = [], []
    for kind in ("uniform", "hubs", "blocks", "space"):
        options = {"answered": answered, "sending": TWOFOLD * (not answered)}
        networks = [directed(kind, seed, **options) for seed in SEEDS[:40]]
        # The same seed draws the same links before any is answered.
        unanswered = [directed(kind, seed, **options | {"answered": 0}) for seed in SEEDS[:40]]
        share = 1 - sum(len(x.arcs) for x in unanswered) / sum(len(x.arcs) for x in networks)
        effects = [Effects(each, attributes_of(each, "x", None, None)) for each in networks]
        mutual += told(f"{kind}, reciprocity", [x.reciprocity() for x in effects], share)
        found += [x.answers["x"] for x in effects]
    told("sending", [each.sending for each in found], options["sending"])
    assert_rare(told("receiving", [each.receiving for each in found], 0))
    assert_rare(told("homophily", found, 0))
    assert yes(mutual) >= 0.9 if answered else yes(mutual) <= 0.05


@pytest.mark.parametrize(("homophily", "sociality"), [(TWOFOLD, 0), (0, math.log(3))])
def test_histories(homophily, sociality):
    found, options = [], {"homophily": homophily, "sociality": sociality}
    for generator in (attributed.holme_kim, attributed.friends, attributed.hubs, attributed.blocks):
        for seed in SEEDS[:15]:
            network = planted(generator, seed, **options, minority=0.2 if sociality else 0.5)
            edges = network.edges
            if generator in (attributed.hubs, attributed.blocks):
                edges = np.random.default_rng(seed).permutation(edges)
            network = replace(network, edges=edges, ordered=True, times=np.arange(len(edges)))
            fit = es.fit(network, attributes="x", models=["random"], rng=1, workers=1)
            found.append(fit.attributes["x"])
        told(generator.__name__, found[-15:], homophily)
    sociable = told("sociality", [each.sociality for each in found], sociality)
    told("homophily", found, homophily)
    assert_rare(found if sociality else sociable)
    assert yes(found if homophily else sociable) >= 0.8
    assert_coverage(found, homophily)
