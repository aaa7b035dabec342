import numpy as np
import pytest

from edgesat.engine.ensemble import measure_replicates
from edgesat.errors import ParameterError
from edgesat.measure.saturation import pool_saturation, saturation_by_degree
from edgesat.models.saturation import Saturation
from edgesat.network import Network
from edgesat.paper.theory.growth_record import record_growth
from edgesat.support.parallel import Runner


def when_node_joined(network, t, m):
    edges = []
    for edge in network.edges.tolist():
        edges.append(edge)
        if sum(t - 1 in each for each in edges) == m:
            return Network(n_nodes=t, edges=np.array(edges, dtype=np.int32))


def test_record_matches_replaying_each_network_edge_by_edge():
    record = record_growth(40, p=0.2, m=3, times=[15, 40], joined=[6, 15], replicates=6, rng=4)
    networks = measure_replicates(
        Saturation(p=0.2, m=3), 40, lambda grown: grown, replicates=6, seed=4, runner=Runner()
    )
    for t in (15, 40):
        past = [when_node_joined(network, t, 3) for network in networks]
        expected = pool_saturation(map(saturation_by_degree, past))
        degrees = np.array([network.degrees for network in past])
        np.testing.assert_allclose(record.saturation[t].saturation, expected.saturation)
        np.testing.assert_allclose(
            record.degree_distribution(t), np.bincount(degrees.flat) / (6 * t)
        )
        assert record.largest_degrees[t] == pytest.approx(degrees.max(axis=1).mean())
        assert record.edge_count(t) == pytest.approx(degrees.sum() / 12)
        followed = record.trajectories.degrees[:, record.trajectories.times == t]
        np.testing.assert_allclose(followed.ravel(), degrees.mean(axis=0)[[5, 14]])
    assert record.edge_count(4) == pytest.approx(6)


def test_workers_do_not_change_the_record():
    one, two = (
        record_growth(200, p="1/24", m=2, replicates=30, rng=1, runner=Runner(workers=workers))
        for workers in (1, 2)
    )
    assert list(one.saturation) == [25, 50, 100, 200]
    np.testing.assert_array_equal(one.trajectories.degrees, two.trajectories.degrees)


def test_times_beyond_the_growth_are_refused():
    with pytest.raises(ParameterError, match="times must hold numbers from 3 to 50"):
        record_growth(50, p=0.5, m=2, times=[60])
