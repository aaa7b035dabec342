import errno
import itertools
import json
from pathlib import Path

import pytest

from edgesat.errors import InputError, OutputError, ParameterError
from edgesat.paper.sweep import load_sweep, sweep

SMALL = {"n": 200, "p": ["1/12", 0.5], "m": [1, 2, 3], "replicates": 20, "workers": 1}


def run(**changes):
    """Return a small sweep, and how many of its cells had to be computed."""
    totals = []
    result = sweep(**SMALL | changes, progress=lambda label, done, total: totals.append(total))
    return result, totals[0]


def test_table_has_a_row_for_each_cell_with_the_reference_values():
    table = sweep(p=[1, "1/24", 1 / 24], m=2, replicates=300, rng=1).table()
    humped, plain = table.iter_rows(named=True)
    assert (humped["p"], humped["m"], humped["domain"]) == (1 / 24, 2, "IV")
    assert humped["exponent"] == pytest.approx(1.49, abs=0.02)
    assert (plain["humpiness"], plain["position"], plain["mean_edges"]) == (0, None, 1997)


def test_cells_depend_on_neither_workers_nor_grid():
    whole, _ = run(rng=1)
    assert run(rng=1, workers=2)[0] == whole
    assert run(rng=1, p=0.5, m=3)[0].cells == whole.cells[-1:]
    assert run(rng=2)[0].cells != whole.cells


def test_resumes_without_a_seed_after_ctrl_c(tmp_path):
    def interrupt(label, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(**SMALL, checkpoint=tmp_path, progress=interrupt)
    resumed, computed = run(checkpoint=tmp_path)
    assert computed == 4
    assert resumed == run(rng=resumed.seed)[0]


def test_resumes_after_a_full_disk(tmp_path, monkeypatch):
    write, calls = Path.write_bytes, itertools.count()

    def fill_up(path, content):
        if next(calls) < 3:  # The seed and two cells.
            return write(path, content)
        write(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(OutputError, match="No space left"):
            run(checkpoint=tmp_path)
    resumed, computed = run(checkpoint=tmp_path)
    assert computed == 4
    assert resumed == run(rng=resumed.seed)[0]


def test_a_damaged_piece_is_computed_again(tmp_path):
    whole, _ = run(rng=1, checkpoint=tmp_path)
    piece = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)  # Not the seed's file.
    piece.write_text('{"p": 0.')
    assert run(rng=1, checkpoint=tmp_path) == (whole, 1)


@pytest.mark.parametrize("change", [{"n": 201}, {"replicates": 21}, {"rng": 2}])
def test_pieces_of_other_settings_are_not_mixed_in(tmp_path, change):
    run(rng=1, checkpoint=tmp_path)
    other = {"rng": 1} | change
    assert run(**other, checkpoint=tmp_path) == run(**other)


def test_stored_sweep_loads_and_names_its_format(tmp_path):
    result, path = run(rng=1)[0], tmp_path / "sweep.json"
    result.save(path)
    assert load_sweep(path) == result
    assert json.loads(path.read_text())["sweep_format"] == 1


def test_another_sweep_is_replaced_only_by_force(tmp_path):
    (first, _), (second, _), path = run(rng=1), run(rng=2), tmp_path / "sweep.json"
    first.save(path)
    first.save(path)
    with pytest.raises(OutputError, match="force=True"):
        second.save(path)
    assert load_sweep(path) == first
    second.save(path, force=True)
    assert load_sweep(path) == second


def test_a_sweep_stored_by_the_first_release_opens_whole(tmp_path):
    stored = Path(__file__).with_name("stored_sweep_1.json")
    load_sweep(stored).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(stored.read_text())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"sweep_format": 2}', "format 2"),
        ('{"schema": 1}', "not a stored"),
        ("p,m", "not a stored"),
    ],
)
def test_refuses_other_files(tmp_path, text, cause):
    (tmp_path / "other").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_sweep(tmp_path / "other")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"p": [0.5, 0]}, "p must"),
        ({"p": []}, "values of p"),
        ({"m": [1.5]}, "m must"),
        ({"m": range(1, 10**12)}, "values of m"),
        ({"m": range(1, 6000)}, "at most 10,000 cells"),
        ({"m": [1, 200]}, "too few nodes"),
        ({"replicates": 0}, "replicates"),
    ],
)
def test_refuses_a_bad_grid_before_any_work(tmp_path, change, cause):
    with pytest.raises(ParameterError, match=cause):
        run(**change, checkpoint=tmp_path)
    assert not any(tmp_path.iterdir())
