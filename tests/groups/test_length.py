import io

import networkx as nx
import numpy as np
import polars as pl
import pytest

import edgesat as es
from edgesat.groups.design import plan_design
from edgesat.groups.features import hump_feature, sequence_features
from edgesat.groups.length import equalise
from edgesat.groups.units import Unit
from tests.recordings import as_contacts, as_sequences, paper_contacts


def units_of(*data, groups="ab"):
    return [
        Unit(group=groups[index % len(groups)], name=str(index), animal=None, data=each)
        for index, each in enumerate(data)
    ]


def test_sequences_are_cut_at_a_change_of_act_and_never_across_bouts():
    long = as_sequences([1, 1, 2], [3], [2, 4, 4, 1, 5, 6])
    recordings, control = equalise(units_of(long, as_sequences([4, 2, 1, 2])), None)
    assert (control.clock, control.length, control.share_used) == ("transitions", 3, 0.8)
    assert [recording.length for recording in recordings] == [5, 3]
    assert sorted(recordings[0].data.degrees) == [0, 0, 0, 2, 2, 2]
    shares = {each.name: each.values.tolist() for each in sequence_features(recordings)}
    assert shares["s1 → s1"] == [1 / 5, 0]
    assert shares["s2 → s1"] == [0, 1 / 3]
    assert shares["s4"] == [4 / 10, 1 / 6]
    assert "s5" not in shares


def test_a_longer_contact_list_is_cut_to_the_network_of_its_start():
    contacts = paper_contacts(np.random.default_rng(1), 30, 0.2, 2)
    short = as_contacts(contacts[:80])
    (cut, _), control = equalise(units_of(as_contacts(contacts), short), None)
    assert (control.clock, control.length) == ("contacts", 80)
    assert (cut.data.edges == short.edges).all()


def test_grown_networks_of_one_size_stay_whole_and_larger_ones_are_cut_to_it():
    grown = [es.grow(n, p=p, m=3, rng=1) for n, p in ((30, 0.2), (30, 0.7), (60, 0.2))]
    recordings, control = equalise(
        units_of(
            *grown,
        ),
        None,
    )
    assert (control.clock, control.length) == ("nodes", 30)
    assert [each.data.n_edges for each in recordings[:2]] == [g.n_edges for g in grown[:2]]
    degrees = recordings[2].data.degrees
    assert (np.count_nonzero(degrees), degrees[29]) == (30, 3)


def test_acts_are_followed_while_a_quarter_of_every_group_goes_on():
    walks = [as_sequences(np.arange(size + 1) % 4) for size in (30, 60, 90, 20, 50, 200, 400)]
    recordings, control = equalise(units_of(*walks, groups="aaabbbb"), None)
    assert (control.length, control.longest, control.left_out) == (30, 60, ("b/3",))
    assert [len(each.steps) for each in recordings] == [30, 60, 60, 50, 60, 60]
    assert equalise(units_of(*walks, groups="aaabbbb"), 50)[1].longest is None


def test_scores_are_gehans_sum_over_pairs_of_units_at_their_common_length():
    generator = np.random.default_rng(1)
    walks = [generator.integers(3, size=size) for size in (20, 35, 50, 50, 35, 20)]
    units = units_of(*map(as_sequences, walks))
    features = sequence_features(equalise(units, "whole")[0], plan_design(units, None))
    scores = next(each.scores for each in features if each.name == "s0 → s1")
    made = [(walk[:-1] == 0) & (walk[1:] == 1) for walk in walks]
    sums = [
        sum(one[: len(other)].sum() - other[: len(one)].sum() for other in made) for one in made
    ]
    common = sum(min(len(one), len(other)) for one in made for other in made) / len(made)
    assert scores - scores.mean() == pytest.approx(np.array(sums) / common)


def test_a_cut_within_a_time_stamp_is_the_same_in_any_order_of_rows():
    def kept(edges):
        rows = "".join(f"n{a},n{b},1\n" for a, b in edges)
        whole = es.read(io.BytesIO(f"source,target,time\nx,y,0\n{rows}".encode()), time="time")
        cut = equalise(units_of(whole), 20)[0][0].data
        return {frozenset(cut.names[end] for end in edge) for edge in cut.edges}

    edges = sorted(nx.gnm_random_graph(14, 60, seed=1).edges)
    assert kept(edges) == kept(np.random.default_rng(1).permutation(edges))
    assert len(kept(edges)) == 20


def test_one_stub_is_left_out_and_named():
    walks = [as_sequences(np.arange(size) % 4) for size in (101, 3, 91, 81)]
    units = units_of(*walks, groups="aaab")
    assert (equalise(units, None)[1].length, equalise(units, None)[1].left_out) == (80, ("a/1",))
    assert equalise(units, "whole")[1].share_used == 1
    with pytest.raises(es.InputError, match="no unit of b reaches length=90: its longest has 80"):
        equalise(units, 90)


def test_counts_are_thinned_to_one_total_and_other_weights_are_not():
    def star(*weights):
        graph = nx.Graph((0, leaf, {"weight": w}) for leaf, w in enumerate(weights, start=1))
        return es.as_data(graph)

    units = units_of(star(4, 2, 2), star(*[2] * 20))
    recordings, control = equalise(units, None)
    assert (control.clock, control.length, control.share_used) == ("counts", 4, 1 / 3)
    assert [each.data.n_edges for each in recordings] == [3, 4]
    assert equalise(units_of(star(1.5, 2), star(1, 2, 3)), None)[1].clock is None
    assert equalise(units_of(star(1, 1), star(1, 1, 1)), None)[1].clock is None


def test_the_hump_measure_rises_with_saturation():
    grown = [es.grow(600, p=p, m=2, rng=seed) for p in (1, 1 / 24) for seed in range(4)]
    values = hump_feature([*grown, es.as_data([2, 2, 2])]).values
    assert values[:4].max() < values[4:8].min()
    assert np.isnan(values[8])


def test_a_cut_within_a_time_stamp_does_not_depend_on_the_order_of_rows():
    network = es.grow(60, p=0.3, m=2, rng=1)
    table = pl.DataFrame({"a": network.edges[:, 0], "b": network.edges[:, 1]})
    table = table.with_columns(when=np.arange(network.n_edges) // 100)

    def kept(rows):
        data = es.as_network(rows, time="when")
        unit = Unit(group="all", name="one", animal=None, data=data)
        cut = equalise([unit], 150, seed=1)[0][0].data
        return {frozenset(data.names[end] for end in edge) for edge in cut.edges.tolist()}

    assert kept(table.sort("a", "b")) == kept(table.sample(fraction=1, shuffle=True, seed=1))
