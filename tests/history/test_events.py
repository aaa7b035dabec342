import numpy as np
import pytest
from hypothesis import given

from edgesat.history.events import read_events
from edgesat.history.steps import Use, with_repeats
from edgesat.network import pair_keys
from tests.awkward_networks import network_of, small_histories
from tests.literal_growth import Literal


def edges_by_use(events):
    return {Use(x).name.lower(): events.counts[events.use == x].sum() for x in set(events.use)}


@given(small_histories())
def test_every_edge_is_in_one_event_and_only_existing_nodes_are_chosen(network):
    events = read_events(network)
    relabelled = events.labels[events.contacts].astype(np.int32)
    assert sorted(pair_keys(relabelled)) == sorted(pair_keys(network.edges))
    assert sum(edges_by_use(events).values()) == network.n_edges
    steps = with_repeats(events, network, all_events=True)
    assert np.all(steps.members < np.repeat(steps.nodes[:-1], steps.sizes))


@pytest.mark.parametrize("clock", ["edges", "steps", 2, 7, 30])
def test_no_clock_turns_a_newcomers_links_into_inside_edges_or_teams(clock):
    events = read_events(Literal(1, edges=600, m=4, closure=0.6).network(clock))
    assert not (events.use == Use.INSIDE).any()
    assert not events.has_teams
    assert np.mean(events.sizes[events.use == Use.NEWCOMERS] == 4) > 0.9


@pytest.mark.parametrize("clock", ["edges", "steps"])
def test_teams_are_found_whole(clock):
    history = Literal(1, edges=600, teams=1, preference=1)
    events = read_events(history.network(clock))
    planted = set(np.flatnonzero(np.diff(history.steps)) + 1)
    found = set(events.bounds[:-1][events.bounds[:-1] > 40])
    assert events.has_teams
    assert len(found - planted) <= 2
    assert len(planted - found) <= 10


def test_unseen_pairs_and_heavy_time_stamps_are_counted_with_their_reason():
    start = [(0, node) for node in range(1, 13)]
    heavy = [(node, 1) for node in range(16, 40)]
    edges = [*start, (13, 14), (15, 0), (2, 3), *heavy]
    times = [0] * 12 + [1, 2, 3] + [4] * 24
    events = read_events(network_of(edges, ordered=True, times=np.array(times, float)))
    assert edges_by_use(events) == {
        "start": 12,
        "founding": 1,
        "newcomers": 1,
        "inside": 1,
        "coarse": 24,
    }
