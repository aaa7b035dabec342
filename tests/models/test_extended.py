"""A fit grows many networks in one call. They must be those that `simulate` makes."""

import numpy as np
import pytest

from edgesat.models.extended import ATTACHMENT, EXTENDED
from edgesat.models.family import Size, grow_each
from edgesat.snapshot.space import Space


@pytest.mark.parametrize("family", [ATTACHMENT, EXTENDED], ids=lambda family: family.name)
@pytest.mark.parametrize("size", [Size(10, 12), Size(200, 500), Size(60, 900)])
def test_a_batch_holds_the_networks_grown_one_by_one(family, size):
    space = Space(family, size)
    settings = space.settings(space.draw(100, np.random.default_rng(1)))
    keys = np.random.PCG64(1).random_raw(100)
    batch = family.grow(settings, size.nodes, keys)
    singly = grow_each(family.build, settings, size.nodes, keys)
    assert np.array_equal(batch.bounds, singly.bounds)
    assert np.array_equal(batch.ends, singly.ends)
    assert np.array_equal(batch.effects["lost_share"], singly.effects["lost_share"])


def test_a_network_that_just_fills_a_batchs_first_array_leaves_the_next_one_whole():
    """With m = 9, 45 nodes have 360 edges: all the room that two networks get at first."""
    settings = {"m": np.full(2, 9.0), "a": np.ones(2)}
    batch = ATTACHMENT.grow(settings, 45, np.arange(2, dtype=np.uint64))
    assert batch.bounds.tolist() == [0, 720, 1440]
