import os

import pytest
from hypothesis import settings

import edgesat as es
from edgesat.snapshot.search import Effort
from tests.corpus import CORPUS

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "MANIFEST.tsv").exists():
        pytest.skip("no corpus of real data; set EDGESAT_CORPUS to its folder")
    return CORPUS


@pytest.fixture
def hasty(monkeypatch):
    """Searches with a twentieth of their effort, for tests of anything but accuracy."""
    effort = Effort(networks=(300, 200), steps=(60, 60), width=24)
    monkeypatch.setattr("edgesat.snapshot.search.plan_effort", lambda *_: effort)
    monkeypatch.setattr("edgesat.snapshot.inquiry._MOST_SETS_TRIED", 1)


@pytest.fixture(scope="session")
def composed_fit():
    """The demo's fit, at full effort."""
    return es.fit(es.example("lesmis"), rng=1)
