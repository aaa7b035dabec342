import bz2
import gzip
import hashlib
import io
import lzma
import tarfile
import tracemalloc
import zipfile

import pytest

from edgesat.errors import InputError
from edgesat.io import unpack
from tests.io.graphs import spelled

SIF = b"a pp b\nb pp c\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:bz2") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.sif.gz", gzip.compress(SIF)),
        ("x.SIF.BZ2", bz2.compress(SIF)),
        ("x.sif.xz", lzma.compress(SIF)),
        ("x.sif.gz", SIF),
        ("x.zip", zipped({"d/x.sif": SIF, "d/x.txt": "About", "__MACOSX/d/._x.sif": "?"})),
        ("x.tar.bz2", tarred({"d/out.x": b"a b\nb c\n", "d/README.x": b"?", "d/meta.x": b"?"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_packed_files(load, name, content):
    network = load(content, name)
    assert spelled(network) == "a-b b-c"
    assert network.origin.source == name
    assert network.origin.checksum == hashlib.sha256(content).hexdigest()


def test_archives_that_cannot_be_read(load):
    nested = SIF
    for _ in range(unpack.MAX_ARCHIVE_DEPTH + 1):
        nested = gzip.compress(nested)
    for content, message in [
        (gzip.compress(SIF)[:-4], "cut short"),
        (zipped({"x.sif": SIF})[:-30], "cut short"),
        (zipped({"a.csv": SIF, "b.csv": SIF}), r"several files \(a.csv, b.csv\)"),
        (zipped({}), "no data file"),
        (nested, "packed more than 3 times"),
    ]:
        with pytest.raises(InputError, match=message):
            load(content)


@pytest.fixture(scope="module", params=[gzip.compress, lambda data: zipped({"x": data})])
def bomb(request):
    return request.param(b"\n" * (41 << 20))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "ANY_RATIO_BYTES"])
def test_size_limits_hold_before_the_content_is_kept(load, monkeypatch, bomb, limit):
    monkeypatch.setattr(unpack, limit, 40 << 20)
    tracemalloc.start()
    with pytest.raises(InputError, match="the limit of"):
        load(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 << 20
