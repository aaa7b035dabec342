"""A bad cache of kernels costs a compilation, and never a wrong result."""

import importlib
import sys

import pytest
from numba.core import caching

KERNEL = """
import jitted_constants
from jitted_constants import STEP
from edgesat.support.jit import kernel, part

@kernel
def total(x):
    return _later(x) + jitted_constants.SHIFT[0]

@part
def _later(x):
    return x + STEP
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the kernel anew, and give its result and whether that came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    (tmp_path / "jitted.py").write_text(KERNEL)

    def run_with(step=1, shift=10):
        (tmp_path / "jitted_constants.py").write_text(f"STEP, SHIFT = {step}, ({shift},)")
        importlib.invalidate_caches()
        total = importlib.import_module("jitted").total
        result = total(100), bool(total.stats.cache_hits)
        del sys.modules["jitted"], sys.modules["jitted_constants"]
        return result

    return run_with


def test_constants_of_other_files_are_never_stale(run):
    assert [run(), run()] == [(111, False), (111, True)]
    assert [run(2), run(2, 20), run(2, 20)] == [(112, False), (122, False), (122, True)]


@pytest.mark.parametrize(("files", "kept"), [("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 2000)])
def test_a_damaged_cache_is_rebuilt(run, tmp_path, files, kept):
    run()
    (file,) = tmp_path.rglob(files)
    content = file.read_bytes()
    file.write_bytes(content[:kept] + b"\xff" * 8 + content[kept + 8 :] if kept else b"")
    assert [run(), run()] == [(111, False), (111, True)]


def test_a_full_disk_is_not_fatal(run, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    run()
    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", fail)
    assert [run(2), run(2)] == [(112, False)] * 2
