import os

import pytest
from hypothesis import settings

import edgesat as es
from tests.corpus import CORPUS

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "MANIFEST.tsv").exists():
        pytest.skip("no corpus of real data; set EDGESAT_CORPUS to its folder")
    return CORPUS


@pytest.fixture(scope="session")
def composed_fit():
    """The demo's fit."""
    return es.fit(es.example("lesmis"), rng=1)
