import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import optimize

from edgesat.engine.grow import grow
from edgesat.history.paper_fit import _read, fit_paper_rule
from edgesat.history.replay import Replay
from tests.awkward_networks import AWKWARD, network_of, small_histories
from tests.histories import grow_with_change, stamped, step_times


def fit_history(network):
    return fit_paper_rule(Replay(network))


def free_chance(graph):
    total = 2 * graph.number_of_edges()
    return sum(2 * graph.degree[i] * graph.degree[j] for i, j in nx.non_edges(graph)) / total**2


def literal_likelihood(network, m, first):
    """The rule's log likelihood of the edges from `first` on, as a function of p."""
    edges = network.edges.tolist()
    graph, at, steps = nx.Graph(edges[:first]), first, []
    while at < len(edges):
        (i, j), total = edges[at], 2 * at
        arrives = i not in graph
        if arrives:
            chance, left = 1.0, total
            for newcomer, target in edges[at : at + m]:
                assert newcomer == i
                chance *= graph.degree[target] / left
                left -= graph.degree[target]
        else:
            chance = 2 * graph.degree[i] * graph.degree[j] / total**2
        steps.append((arrives, chance, free_chance(graph)))
        graph.add_edges_from(edges[at : (at := at + (m if arrives else 1))])
    return lambda p: sum(
        math.log((p if arrives else 1 - p) * chance / (p + (1 - p) * q))
        for arrives, chance, q in steps
    )


def peak(likelihood):
    found = optimize.minimize_scalar(
        lambda p: -likelihood(p), bounds=(1e-6, 1 - 1e-6), options={"xatol": 1e-10}
    )
    return found.x, -found.fun


@given(small_histories())
def test_the_chance_of_success_matches_a_sum_over_free_pairs(network):
    history = Replay(network)
    literal = [free_chance(nx.Graph(network.edges[:end].tolist())) for end in history.bounds[1:]]
    assert history.free[1:] == pytest.approx(literal, abs=1e-12)


@pytest.mark.parametrize(("p", "m"), [(0.1, 1), (0.2, 2), (0.5, 4)])
def test_estimate_and_interval_match_the_literal_likelihood(p, m):
    network = grow(40, p=p, m=m, rng=1)
    fit = fit_history(network)
    likelihood = literal_likelihood(network, m, fit.start_edges)
    best, height = peak(likelihood)
    assert (fit.m.low, fit.m.high, fit.newcomers) == (m, m, 40 - m - 1)
    assert fit.p.estimate == pytest.approx(best, rel=1e-5)
    drops = [height - likelihood(end) for end in (fit.p.low, fit.p.high)]
    assert drops == pytest.approx([1.9207, 1.9207], abs=1e-3)
    assert fit.start_edges + m * fit.newcomers + fit.inside_edges == network.n_edges


def test_the_evidence_for_m_matches_the_literal_likelihood():
    network = grow(30, p=0.3, m=3, rng=1)
    literal = [peak(literal_likelihood(network, m, 6))[1] for m in (1, 2, 3)]
    ours = [_read(Replay(network), 6, m).log_likelihood for m in (1, 2, 3)]
    assert np.diff(ours) == pytest.approx(np.diff(literal))


def test_m_matches_the_literal_likelihood_where_runs_are_ambiguous():
    # Each newcomer links to all before it, which any m explains at some p.
    clique = network_of([(i, j) for i in range(1, 5) for j in range(i)], ordered=True)
    fit = fit_history(clique)
    heights = {m: peak(literal_likelihood(clique, m, fit.start_edges))[1] for m in (1, 2, 3)}
    likely = [m for m, height in heights.items() if height > max(heights.values()) - 1.92]
    assert (fit.m.low, fit.m.high) == (min(likely), max(likely)) == (1, 3)
    assert not fit.p.determined


def test_one_time_for_each_step_gives_the_same_as_no_ties():
    network = grow(200, p=0.3, m=4, rng=1)
    tied = fit_history(stamped(network, step_times(network, 4), np.random.default_rng(1)))
    plain = fit_history(network)
    assert vars(tied.p) == pytest.approx(vars(plain.p))
    assert tied.m == plain.m
    assert (plain.tied_edges, tied.tied_edges) == (0, 10 + 4 * 195)


@pytest.mark.parametrize("size", [2, 3, 7, 100])
def test_ties_that_cut_through_arrivals_keep_m_and_p_in_any_row_order(size):
    network = grow(400, p=0.3, m=4, rng=1)
    generator, times = np.random.default_rng(1), np.arange(network.n_edges) // size
    fit, again = (fit_history(stamped(network, times, generator)) for _ in range(2))
    assert fit == again
    assert (fit.m.estimate, fit.short_arrivals, fit.detached_edges) == (4, 0, 0)
    assert fit.p.estimate == pytest.approx(fit_history(network).p.estimate, rel=0.03)


def test_events_that_the_rule_cannot_make_are_counted_and_leave_m_alone():
    network = grow(200, p=0.3, m=3, rng=1)
    strays = [(200, 0), (201, 202), (203, 5), (203, 6), (204, 205)]
    fit = fit_history(network_of([*network.edges, *strays], ordered=True))
    plain = fit_history(network)
    assert (fit.m.estimate, fit.short_arrivals, fit.detached_edges) == (3, 2, 2)
    assert (fit.newcomers, fit.inside_edges) == (plain.newcomers + 2, plain.inside_edges)


def test_a_change_in_p_shows_in_the_windows():
    fit = fit_history(grow_with_change(600, 0.4, 0.15, 2, seed=1))
    first, last = fit.windows[0], fit.windows[-1]
    assert first.p.low < 0.4 < first.p.high
    assert last.p.low < 0.15 < last.p.high
    assert first.first_edge == fit.start_edges + 1


def test_with_no_inside_edges_p_is_one():
    fit = fit_history(grow(100, p=1, m=2, rng=1))
    assert (fit.p.estimate, fit.p.high, fit.windows) == (1, 1, ())
    assert 0.95 < fit.p.low < 1


def test_there_is_no_p_without_a_newcomer():
    for name in ("one edge", "matching"):
        assert fit_history(AWKWARD[name]).p is None
