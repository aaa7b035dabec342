import numpy as np
import pytest
from hypothesis import given

from edgesat.history.events import INSIDE, NEWCOMER, read_events
from edgesat.history.replay import replay
from edgesat.history.steps import read_steps
from edgesat.network import pair_keys
from tests.awkward_networks import network_of, small_histories
from tests.literal_growth import Literal


def events_of(network):
    return read_events(network, replay(network))


@given(small_histories())
def test_every_edge_is_in_one_event_and_only_existing_nodes_are_chosen(network):
    events = events_of(network)
    relabelled = events.labels[events.edges].astype(np.int32)
    assert sorted(pair_keys(relabelled)) == sorted(pair_keys(network.edges))
    assert sum(events.edges_by_use().values()) == network.n_edges
    steps = read_steps(network, events, all_events=True)
    assert np.all(steps.members < np.repeat(steps.nodes[:-1], steps.sizes))


@pytest.mark.parametrize("clock", ["edges", "steps", 2, 7, 30])
def test_no_clock_turns_a_newcomers_links_into_inside_edges_or_teams(clock):
    events = events_of(Literal(1, edges=600, m=4, closure=0.6).network(clock))
    assert not (events.use == INSIDE).any()
    assert not events.teams.real
    assert np.mean(events.sizes[events.use == NEWCOMER] == 4) > 0.9


@pytest.mark.parametrize("clock", ["edges", "steps"])
def test_teams_are_found_whole(clock):
    history = Literal(1, edges=600, teams=1, preference=1)
    events = events_of(history.network(clock))
    planted = set(np.flatnonzero(np.diff(history.steps)) + 1)
    found = set(events.edge_bounds[:-1][events.edge_bounds[:-1] > 40])
    assert events.teams.real
    assert len(found - planted) <= 2
    assert len(planted - found) <= 10


def test_unseen_pairs_and_heavy_time_stamps_are_counted_with_their_reason():
    start = [(0, node) for node in range(1, 13)]
    heavy = [(node, 1) for node in range(16, 40)]
    edges = [*start, (13, 14), (15, 0), (2, 3), *heavy]
    times = [0] * 12 + [1, 2, 3] + [4] * 24
    counts = events_of(network_of(edges, ordered=True, times=np.array(times, float))).edges_by_use()
    assert {use: count for use, count in counts.items() if count} == {
        "start": 12,
        "founding": 1,
        "newcomers": 1,
        "inside": 1,
        "coarse": 24,
    }
