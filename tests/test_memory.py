from types import SimpleNamespace

import pytest

from edgesat.errors import ParameterError
from edgesat.support import memory

MB = 10**6


def test_a_containers_limit_is_seen(monkeypatch):
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: SimpleNamespace(available=100 * MB))
    assert memory.free_memory() == 100 * MB
    memory.require_memory(99 * MB, "this")
    with pytest.raises(ParameterError, match=r"this would need about 0\.2 GB .* 0\.1 GB is free"):
        memory.require_memory(200 * MB, "this")
