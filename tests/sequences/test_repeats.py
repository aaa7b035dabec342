from dataclasses import replace
from types import SimpleNamespace

import msgspec
import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.report.html import render
from edgesat.report.sequence import sequence_images, summarise_repeats, summarise_sequence
from edgesat.sequences import repeats
from edgesat.sequences.repeats import compare_repeats
from edgesat.sequences.shuffles import shuffle_sequence
from tests.recordings import as_contacts, as_sequences, paper_contacts, zipf_draws


def literal_chances(contacts):
    graph, newest = nx.Graph(), None
    for i, j in contacts:
        chance = 0
        if i not in graph or j not in graph:
            newest = j if j not in graph else i
        elif newest not in (i, j):
            others = set(graph) - {i, newest}
            linked = sum(graph.degree[node] for node in others & set(graph[i]))
            chance, newest = linked / sum(graph.degree[node] for node in others), None
        yield graph.has_edge(i, j), chance
        graph.add_edge(i, j)


@pytest.mark.parametrize("kind", ["contacts", "sequence"])
def test_chances_match_a_literal_replay(kind):
    generator = np.random.default_rng(1)
    if kind == "contacts":
        network = as_contacts(paper_contacts(generator, 40, 0.2, 3))
    else:
        network = as_sequences(*(zipf_draws(generator, 50, 30) for _ in range(10)))
    repeated, chances, _ = repeats.replay_contacts(network.contacts, network.degrees)
    expected = np.array(list(literal_chances(network.contacts.tolist())))
    np.testing.assert_allclose(np.column_stack([repeated, chances]), expected)


def test_the_papers_rule_passes_and_a_little_loyalty_fails():
    generator = np.random.default_rng(2)

    def run(loyalty):
        return compare_repeats(as_contacts(paper_contacts(generator, 80, 0.1, 2, loyalty)), 1)

    shares = [run(0).overall for _ in range(30)]
    scores = [(s.observed - s.predicted) / (s.high - s.predicted) * 1.96 for s in shares]
    assert stats.kstest(scores, "norm").pvalue > 0.01
    loyal = run(0.2)
    assert loyal.outcome == "more"
    assert "more often" in summarise_repeats(loyal)
    for bins in (loyal.by_degree, loyal.over_time):
        assert sum(part.contacts for part in bins) == loyal.overall.contacts
    assert loyal.by_degree[0].predicted < loyal.by_degree[-1].predicted
    assert msgspec.json.decode(msgspec.json.encode(loyal), type=repeats.RepeatsTest) == loyal


def test_few_steps_give_no_p_value():
    test = compare_repeats(as_sequences([0, 1, 2, 0, 1, 3, 0, 2]), 1)
    assert (test.outcome, test.p_value) == ("too_few", None)


def test_data_that_record_no_repeat_have_no_test():
    assert compare_repeats(es.example("karate"), 1) is None
    assert compare_repeats(as_contacts([(0, 1), (1, 2), (2, 3), (0, 2)]), 1) is None


def test_the_report_shows_both_tests():
    network = as_sequences(zipf_draws(np.random.default_rng(3), 40, 600))
    shuffled = shuffle_sequence(network, 1, es.Runner(workers=1))
    found = SimpleNamespace(
        sequence=replace(shuffled, summary=summarise_sequence(shuffled)),
        repeats=compare_repeats(network, 1),
    )
    images = sequence_images(found.sequence, found.repeats)
    page = render("report_sequence.html", found=found, images=images)
    assert page.count("<img") == 3
    assert found.sequence.summary.split("alone")[1][:30] in page
