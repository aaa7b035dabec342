import gc

import pytest

from edgesat.cli.options import as_flag
from edgesat.io.reader import read
from edgesat.support.keywords import spelled_by


@pytest.fixture(scope="module", autouse=True)
def _frozen_heap():
    """Spare the collector from walking every imported library, again and again."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def load(tmp_path):
    """Save text or bytes as a file, and read it, with messages as the command gives them."""

    def save_and_read(content, name="data.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with spelled_by(as_flag):
            return read(path, **options)

    return save_and_read
