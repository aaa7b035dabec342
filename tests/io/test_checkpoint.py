import pytest

from edgesat.errors import OutputError
from edgesat.io.checkpoint import Checkpoint
from edgesat.support.estimate import Estimate

PIECE = Estimate(estimate=1 / 3, low=1e-300, high=0.1 + 0.2)


def test_a_piece_comes_back_exactly(tmp_path):
    Checkpoint(tmp_path / "new", {"n": 5, "p": 0.5}, rng=1).save(("cell", 2), PIECE)
    again = Checkpoint(tmp_path / "new", {"p": 0.5, "n": 5}, rng=1)
    assert again.load(("cell", 2), Estimate) == PIECE
    assert again.load(("cell", 3), Estimate) is None


def test_other_settings_seeds_and_versions_see_nothing(tmp_path, monkeypatch):
    Checkpoint(tmp_path, {"n": 5}, rng=1).save("key", PIECE)
    assert Checkpoint(tmp_path, {"n": 6}, rng=1).load("key", Estimate) is None
    assert Checkpoint(tmp_path, {"n": 5}, rng=2).load("key", Estimate) is None
    assert Checkpoint(tmp_path, {"n": 5}).load("key", Estimate) is None
    monkeypatch.setattr("edgesat.io.checkpoint.__version__", "99")
    assert Checkpoint(tmp_path, {"n": 5}, rng=1).load("key", Estimate) is None


def test_only_a_drawn_seed_is_remembered(tmp_path):
    drawn = Checkpoint(tmp_path, {}).seed
    assert Checkpoint(tmp_path, {}, rng=0).seed == 0
    assert Checkpoint(tmp_path, {}).seed == drawn
    assert Checkpoint(None, {}).seed != Checkpoint(None, {}).seed


def test_a_damaged_piece_counts_as_missing(tmp_path):
    store = Checkpoint(tmp_path, {}, rng=1)
    store.save("key", PIECE)
    (path,) = (path for path in tmp_path.iterdir() if b"low" in path.read_bytes())
    for damaged in (path.read_bytes()[:-1], b"", b"\xff\x00", b"[1]"):
        path.write_bytes(damaged)
        assert store.load("key", Estimate) is None


@pytest.mark.parametrize("rng", [None, 1])
def test_an_unusable_folder_is_refused_before_the_work(tmp_path, rng):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="cannot save finished work"):
        Checkpoint(tmp_path / "file", {}, rng=rng)
