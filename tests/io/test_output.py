from functools import partial

import polars as pl
import pytest
from matplotlib.figure import Figure

from edgesat.errors import OutputError
from edgesat.io.output import (
    FIT,
    PLOT,
    REPORT,
    UNASKED,
    check_output,
    table_kind,
    whole_file,
    write_each,
    write_result,
)


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, OutputError)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def write_half():
        with whole_file(path) as draft:
            draft.write_text("ne")
            raise failure

    with pytest.raises(raised):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_replacing_follows_links_and_keeps_permissions(tmp_path):
    path, link = tmp_path / "out.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    with whole_file(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_input_is_recognised_under_any_name(tmp_path):
    source = tmp_path / "in.xlsx"
    source.touch()
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("in.xlsx", "soft", "hard"):
        for given in (source, f"{source}#Edges"):
            with pytest.raises(OutputError, match="is an input"):
                check_output(tmp_path / name, ["-", given])
    check_output(tmp_path / "other", [source])


def test_places_that_cannot_be_written(tmp_path):
    with pytest.raises(OutputError, match="is a folder"):
        check_output(tmp_path)
    with pytest.raises(OutputError, match="no folder"):
        check_output(tmp_path / "absent" / "out.csv")


def test_tables_hold_no_formulas(tmp_path):
    frame = pl.DataFrame({"file": ["=cmd()", None, "a"], "gap": [-1, 2, 3]})
    write_result(tmp_path / "t.tsv", frame, UNASKED)
    assert (tmp_path / "t.tsv").read_text() == "file\tgap\n'=cmd()\t-1\n\t2\na\t3\n"
    write_result(tmp_path / "t.parquet", frame, UNASKED)
    assert pl.read_parquet(tmp_path / "t.parquet").equals(frame)


TABLE = table_kind("table", "a", "b")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("x.json", '{"schema": 1, "seed": 1, "fits": []}', FIT),
        ("x.html", "<title>x · edgesat</title>", REPORT),
        *(
            (f"x.{suffix}", pl.DataFrame({"a": [1], "b": [2]}), TABLE)
            for suffix in ("tsv", "parquet")
        ),
        *((f"x.{suffix}", Figure(figsize=(1, 1)), PLOT) for suffix in ("png", "pdf", "svg")),
    ],
)
def test_a_result_replaces_only_one_of_its_own_kind(tmp_path, name, content, kind):
    path = tmp_path / name
    for other in (b'{"schema": 1, "mine": true}', b"a,c\n1,2\n", b"PAR1\xff", b"[" * 5000):
        path.write_bytes(other)
        with pytest.raises(OutputError, match="force=True"):
            write_result(path, content, kind)
        assert path.read_bytes() == other
    write_result(path, content, kind, force=True)
    write_result(path, content, kind)
    with pytest.raises(OutputError, match="it exists"):
        write_result(path, content, UNASKED)


def test_one_failed_write_costs_no_other(tmp_path):
    paths = [tmp_path / "no/a", tmp_path / "b", tmp_path / "no/c"]
    with pytest.raises(OutputError, match=r"no/a.*no/c"):
        write_each(*(partial(write_result, path, "text", UNASKED) for path in paths))
    assert paths[1].read_text() == "text"


def test_a_result_reaches_the_disk_before_it_takes_its_name(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr("os.fsync", lambda _: synced.append((tmp_path / "t.csv").exists()))
    write_result(tmp_path / "t.csv", "text", UNASKED)
    assert synced == [False]


def test_a_table_with_accents_begins_with_the_mark_that_excel_needs(tmp_path):
    for name, start in (("Zoë", b"\xef\xbb\xbfname"), ("Zoe", b"name")):
        write_result(tmp_path / "t.csv", pl.DataFrame({"name": [name]}), table_kind("t", "name"))
        assert (tmp_path / "t.csv").read_bytes().startswith(start)
