"""The command on a machine that is short of memory, of disk or of time."""

import gzip
import signal
import subprocess
import sys

import pytest

from tests.commands import PATIENCE, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")


def python(code, folder):
    # Under a limit on file size, Python would leave cut bytecode that breaks later imports.
    return subprocess.Popen(
        [sys.executable, "-B", "-c", code], cwd=folder, stdout=subprocess.PIPE, text=True
    )


def test_awkward_files_are_read_or_refused_within_4_gb(tmp_path):
    (tmp_path / "row.txt").write_text("1 2\n" * 30_000 + "1 " * 25_000 + "\n")
    (tmp_path / "line.txt").write_text("2 " * 200_000 + "\n")
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"1 2\n" * 2**18) * 240)
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
import edgesat as es
for name, format in [
    ("row.txt", None), ("row.txt", "adjlist"), ("line.txt", None),
    ("line.txt", "degrees"), ("big.gz", None)
]:
    try:
        print(es.read(name, format=format).n_nodes)
    except es.InputError as error:
        print(error)
"""
    lines = python(code, tmp_path).communicate(timeout=PATIENCE)[0].splitlines()
    expected = ["25,000 cells", "2", "200,000 cells", "200000", "GB of memory"]
    assert [part in line for part, line in zip(expected, lines, strict=True)] == [True] * 5


def test_a_full_disk_gives_a_message_in_every_format(tmp_path):
    code = """
import resource, polars, edgesat as es
from edgesat.io import output, writer
network = es.Network(n_nodes=5000, edges=[(0, i) for i in range(1, 5000)])
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
writes = [(es.write, network, f"n.{suffix}") for suffix in writer.FORMATS]
writes += [(output.write_result, "t.parquet", polars.DataFrame(network.edges), output.UNASKED)]
for write, *arguments in writes:
    try:
        write(*arguments)
    except es.OutputError as error:
        print(error)
"""
    assert python(code, tmp_path).communicate(timeout=PATIENCE)[0].count("File too large") == 7
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stuck", [False, True])
def test_a_kill_leaves_no_temporary_file(tmp_path, stuck):
    code = f"""
import time
from edgesat.cli import main
from edgesat.io.output import UNASKED, write_result
def slowly(stream):
    try:
        time.sleep(100)
    finally:
        time.sleep({100 * stuck})
main.run = lambda: write_result("out.csv", slowly, UNASKED)
main.main()
"""
    with python(code, tmp_path) as process:
        wait_until(lambda: any(tmp_path.iterdir()))
        process.terminate()
        assert process.wait(timeout=10) == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())
