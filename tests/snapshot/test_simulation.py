"""What a search learns from networks that are far denser than the data."""

import numpy as np

import edgesat as es
from edgesat.measure.statistics import DEGREE_COUNT, measure
from edgesat.models.extended import ATTACHMENT
from edgesat.snapshot.target import Target
from edgesat.support.seeds import derive_seed


def test_a_far_denser_network_keeps_its_degrees_and_has_the_structure_of_its_start():
    data = es.grow(100, p=1, m=2, rng=1)
    target = Target(
        degrees=data.degrees, measured=measure(data), replicates=99, seed=1, runner=es.Runner()
    )
    settings = {"m": np.array([2.0, 9.0, 3.0]), "a": np.ones(3)}
    explored, whole = target.explore(ATTACHMENT, settings), target.grow(ATTACHMENT, settings)
    assert np.array_equal(explored[::2], whole.statistics[::2])
    assert np.array_equal(explored[1, :DEGREE_COUNT], whole.statistics[1, :DEGREE_COUNT])

    key = np.random.PCG64(derive_seed(1, "replicates")).random_raw(3).tolist()[1]
    start = es.Extended(p=1, m=9).simulate(100, key).edges[: 2 * data.n_edges]
    expected = measure(es.Network(n_nodes=100, edges=start))
    assert np.array_equal(explored[1, DEGREE_COUNT:], expected[DEGREE_COUNT:])
    assert not np.array_equal(explored[1], whole.statistics[1])
