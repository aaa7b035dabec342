from collections import Counter
from itertools import pairwise, permutations

import msgspec
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.report.sequence import summarise_sequence
from edgesat.sequences.shuffles import Runs, SequenceTest, shuffle_sequence
from tests.recordings import as_sequences, markov_chain, walk, zipf_draws

SERIAL = es.Runner(workers=1)


def assess(*bouts, seed=1):
    return shuffle_sequence(as_sequences(*bouts), seed, SERIAL)


def test_shuffles_are_uniform_over_the_orders_without_runs():
    bout = (0, 1, 0, 2, 3, 1, 0)
    allowed = {
        (*order, 0)
        for order in permutations(bout[:-1])
        if all(a != b for a, b in pairwise((*order, 0)))
    }
    runs, seen = Runs.of((np.array([0, 0, *bout]), np.array([4, 5]))), Counter()
    for key in range(5 * 4000):
        runs = runs.shuffled(key * 7919)
        if key % 5 == 0:
            seen[tuple(runs.symbols[1:8].tolist())] += 1
    assert runs.symbols[8:].tolist() == [-1, 4, 5, -1]
    assert set(seen) == allowed
    counts = np.array(list(seen.values()))
    assert stats.chisquare(counts).pvalue > 1e-3
    tilted = np.array([1.5 if order[0] == 0 else 1 for order in seen])
    assert stats.chisquare(counts, tilted * counts.sum() / tilted.sum()).pvalue < 1e-3


def test_degrees_of_runs_are_those_that_reading_gives():
    generator = np.random.default_rng(1)
    network = as_sequences(*(zipf_draws(generator, 30, size) for size in (1, 2, 40, 300)))
    assert (Runs.of(network.sequences).degrees(network.n_nodes) == network.degrees).all()


def test_independent_zipf_draws_are_explained_by_their_frequencies():
    test = assess(zipf_draws(np.random.default_rng(1), 300, 20_000))
    assert test.beyond_frequencies == "no"
    assert summarise_sequence(test).startswith(
        "The symbols' frequencies alone explain this network"
    )
    assert msgspec.json.decode(msgspec.json.encode(test), type=SequenceTest) == test


def test_runs_of_one_symbol_are_not_taken_for_order():
    generator = np.random.default_rng(2)
    draws = zipf_draws(generator, 20, 400)
    sticky = assess(np.repeat(draws, generator.integers(1, 9, len(draws))))
    merged = assess(draws[np.append(True, np.diff(draws) != 0)])
    assert sticky.p_value == merged.p_value > 0.05


def test_a_markov_chain_is_beyond_frequencies():
    generator = np.random.default_rng(3)
    test = assess(walk(generator, markov_chain(generator, 20), 400))
    assert test.beyond_frequencies == "yes"
    assert test.measures["edges"].observed < test.measures["edges"].low


@pytest.mark.parametrize("bouts", [[[0, 1, 2, 0, 3]], [[i, i + 1] for i in range(200)]])
def test_what_a_shuffle_can_hardly_move_is_unknown(bouts):
    test = assess(*bouts)
    assert test.beyond_frequencies == "unknown"
    assert "too short" in summarise_sequence(test)


def test_workers_do_not_change_the_result():
    network = as_sequences(zipf_draws(np.random.default_rng(4), 30, 1500))
    assert shuffle_sequence(network, 1, es.Runner(workers=2)) == shuffle_sequence(
        network, 1, SERIAL
    )


def test_other_data_have_no_such_test():
    assert shuffle_sequence(es.example("karate"), 1, SERIAL) is None
    assert es.fit([1, 2, 1], models=["random"], replicates=99, rng=1).findings.sequence is None
