"""The error rates of the shuffle test and of the test of repeats."""

from collections import Counter

import numpy as np
import pytest

import edgesat as es
from edgesat.sequences.repeats import compare_repeats
from edgesat.sequences.shuffles import shuffle_sequence
from tests.recordings import (
    as_contacts,
    as_sequences,
    markov_chain,
    paper_contacts,
    walk,
    zipf_draws,
)


def merged(draws):
    return draws[np.append(True, np.diff(draws) != 0)]


WITHOUT_ORDER = {
    "20,000 Zipf draws of 300": (100, lambda g: [zipf_draws(g, 300, 20_000)]),
    "200 Zipf draws of 15": (300, lambda g: [zipf_draws(g, 15, 200)]),
    "runs merged": (300, lambda g: [merged(zipf_draws(g, 15, 300))]),
    "runs drawn out": (300, lambda g: [np.repeat(zipf_draws(g, 15, 200), g.integers(1, 9, 200))]),
    "bouts with their own frequencies": (
        300,
        lambda g: [g.permutation(30)[zipf_draws(g, 8, 12)] for _ in range(20)],
    ),
}


def answers(make, runs):
    generator, serial = np.random.default_rng(1), es.Runner(workers=1)
    tests = (shuffle_sequence(as_sequences(*make(generator)), i, serial) for i in range(runs))
    return Counter(test.beyond_frequencies for test in tests)


@pytest.mark.parametrize("name", WITHOUT_ORDER)
def test_frequencies_alone_are_rarely_called_order(name):
    runs, make = WITHOUT_ORDER[name]
    found = answers(make, runs)
    print(f"{name}, of {runs}: {dict(found)}")
    assert found["yes"] <= 0.05 * runs
    assert found["no"] >= 0.85 * runs


@pytest.mark.parametrize(("concentration", "least"), [(0.3, 95), (2, 25)])
def test_power_against_markov_chains(concentration, least):
    found = answers(lambda g: [walk(g, markov_chain(g, 15, concentration), 200)], 100)
    print(f"200 steps among 15 symbols, Dirichlet({concentration}), of 100: {dict(found)}")
    assert found["yes"] >= least


@pytest.mark.parametrize(
    ("nodes", "p", "m", "loyalty", "runs"),
    [(40, 0.2, 2, 0, 500), (150, 0.1, 3, 0, 500), (150, 0.1, 3, 0.1, 100)],
)
def test_repeats_under_the_papers_rule_and_with_loyalty(nodes, p, m, loyalty, runs):
    generator = np.random.default_rng(2)
    lists = (as_contacts(paper_contacts(generator, nodes, p, m, loyalty)) for _ in range(runs))
    found = Counter(compare_repeats(each, seed).outcome for seed, each in enumerate(lists))
    print(f"{nodes} nodes, p = {p}, m = {m}, loyalty {loyalty}, of {runs}: {dict(found)}")
    rejected = 1 - found["as_predicted"] / runs
    assert rejected >= 0.9 if loyalty else 0.02 <= rejected <= 0.08
