import errno
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import edgesat as es
from edgesat.api import batch
from edgesat.api.batch import fit_many
from edgesat.io.output import UNASKED, write_result
from tests.commands import QUICK, write_networks


@pytest.fixture
def fitted(monkeypatch):
    """The sources that get fitted, rather than loaded."""
    sources, analyse = [], batch.analyse

    def counting(data, *arguments, **options):
        sources.append(data.origin.source)
        return analyse(data, *arguments, **options)

    monkeypatch.setattr(batch, "analyse", counting)
    return sources


def test_each_row_equals_the_single_fit(tmp_path):
    inputs = [*write_networks(tmp_path, 1), tmp_path / "missing.csv", es.example("karate")]
    comparison = fit_many(inputs, **QUICK, rng=3)
    assert comparison.errors == {"missing.csv": "cannot read it: No such file or directory"}
    assert list(comparison.results) == ["net0.csv", "input 3"]
    for row, source in zip(comparison.to_dict()["fits"][::2], inputs[::2], strict=True):
        single = es.fit(source, **QUICK, rng=3).to_dict()
        assert row == {"file": row["file"], "error": None, **single}
    assert str(tmp_path) not in comparison.to_json()


def test_names_keep_the_folders_that_tell_them_apart(tmp_path):
    comparison = fit_many([tmp_path / "a" / "net.csv", tmp_path / "b" / "net.csv"])
    assert [Path(name).parts for name in comparison.errors] == [("a", "net.csv"), ("b", "net.csv")]


def test_the_table_holds_findings_only_and_text_stays_text(tmp_path):
    inputs = {"=1+1": es.example("karate").degrees, "<b>ring\x1b": [4] * 60, "\udcff": [1, 2, 1]}
    comparison = fit_many(inputs, **QUICK, rng=1)
    write_result(tmp_path / "t.csv", comparison.table(), UNASKED)
    assert pl.read_csv(tmp_path / "t.csv").select("file", "best_model", "m").rows() == [
        ("'=1+1", "saturation", 2),
        (r"<b>ring\x1b", None, None),
        ("?", None, None),
    ]
    comparison.report(tmp_path / "r.html")
    assert "<b>ring" not in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "\x1b" not in comparison.summary()
    assert "none fits" in comparison.summary()
    assert json.loads(comparison.to_json())["seed"] == 1


def test_only_what_changed_is_fitted_again(tmp_path, fitted):
    paths, options = write_networks(tmp_path, 2), {**QUICK, "checkpoint": tmp_path / "pieces"}
    first = fit_many(paths, **options)
    assert fit_many(paths, **options) == first
    assert fitted == ["net0.csv", "net1.csv"]

    paths[1].write_text(paths[1].read_text() + "0,99\n")
    assert fit_many(paths, **options).rows[1].findings.data.nodes == 32
    assert fitted[2:] == ["net1.csv"]

    changes = {
        "replicates": 100,
        "models": "random",
        "rng": 1,
        "columns": "2,1",
        "all_events": True,
    }
    for name, value in changes.items():
        fitted.clear()
        fit_many(paths[:1], **options | {name: value})
        assert fitted == ["net0.csv"]


def test_data_in_memory_is_told_apart_by_content(tmp_path):
    first, second = (fit_many([degrees], checkpoint=tmp_path) for degrees in ([1, 1], [2, 2, 2]))
    assert (first.table()["nodes"][0], second.table()["nodes"][0]) == (2, 3)


def test_data_are_told_apart_by_their_attributes():
    karate = es.example("karate")
    columns = np.zeros(34), np.ones(34), np.full(34, "a", object), np.full(34, "b", object)
    networks = [replace(karate, attributes={"x": column}) for column in (*columns, columns[0] + 0)]
    assert len(set(map(batch._fingerprint, networks))) == 4


def test_an_unknown_mechanism_is_refused_before_any_input_is_read():
    with pytest.raises(es.ParameterError, match="unknown mechanism"):
        fit_many(["missing.csv"], without="luck")


def test_a_full_disk_loses_one_fit_at_most(tmp_path, monkeypatch, fitted):
    paths, options = write_networks(tmp_path, 3), {**QUICK, "rng": 5}
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if b"net1.csv" not in content:
            return write_bytes(path, content)
        write_bytes(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(es.OutputError, match=r"No space left on device.*resumes"):
            fit_many(paths, **options, checkpoint=tmp_path / "pieces")
    heard = []
    resumed = fit_many(
        paths, **options, checkpoint=tmp_path / "pieces", progress=lambda *step: heard.append(step)
    )
    assert fitted == ["net0.csv", "net1.csv", "net1.csv", "net2.csv"]
    assert resumed == fit_many(paths, **options)
    assert ("files", 1, 2) in heard


@pytest.mark.parametrize("inputs", ["net.csv", [], 5])
def test_inputs_must_be_a_collection(inputs):
    with pytest.raises(es.ParameterError):
        fit_many(inputs)
