import pytest

import edgesat as es


@pytest.fixture
def force_store(monkeypatch):
    """Send a model down one kernel's path, whatever its size."""

    def force(store):
        for model in (es.Saturation, es.Extended, es.WordWeb, es.RandomGraph):
            monkeypatch.setattr(model, "link_store", lambda self, n: store)

    return force
