import numba
import numpy as np
import pytest

from edgesat.engine._primitives import BUCKET, link
from edgesat.engine.workspace import empty_links


@numba.njit
def are_new(table, pairs):
    return [link(table, 0, pair[0], pair[1]) for pair in pairs]


@pytest.mark.parametrize("edges", [1, 20, 1000])
def test_a_table_filled_to_its_last_slot_agrees_with_a_set(edges):
    # So full a table makes buckets overflow, and the last one wrap around.
    table, rng = empty_links(0, edges), np.random.default_rng(edges)
    distinct = rng.integers(2**31, size=(len(table), 2), dtype=np.int32)
    pairs = rng.permutation(np.concatenate([distinct, distinct, distinct[:, ::-1]]))
    seen, expected = set(), []
    for pair in map(frozenset, pairs.tolist()):
        expected.append(pair not in seen)
        seen.add(pair)
    assert are_new(table, pairs) == expected
    assert table.all()


@pytest.mark.parametrize("edges", [1, 1000, 10**6])
def test_buckets_lie_on_cache_lines(edges):
    table = empty_links(0, edges)
    assert len(table) > edges
    assert len(table) % BUCKET == table.ctypes.data % 64 == 0
