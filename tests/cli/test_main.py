import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

import edgesat as es
from edgesat.cli.main import run
from tests.commands import PATIENCE, started, write_networks

LONG_FIT = [
    "fit",
    "--example",
    "lesmis",
    "--models",
    "composed",
    "--replicates",
    "300000",
    "--workers",
    "1",
]
HEAVY = {"numpy", "scipy", "numba", "polars", "matplotlib", "networkx", "igraph", "dask", "jinja2"}


@pytest.mark.parametrize("command", [[], ["fit"]])
def test_help_imports_nothing_heavy(command):
    with started(*command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        out, err = process.communicate(timeout=PATIENCE)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in err.splitlines()}
    assert process.returncode == 0
    assert "Usage: edgesat" in out
    assert "typer" in imported
    assert not imported & HEAVY


def test_version(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"edgesat {es.__version__}\n"


def test_an_error_cannot_command_the_terminal(capsys):
    assert run(["fit", "no\x1b[2Jfile.csv"]) == 2
    assert capsys.readouterr().err.startswith(r"Error: no\x1b[2Jfile.csv")


def test_ctrl_c_ends_a_long_fit_and_writes_nothing(tmp_path):
    command = [*LONG_FIT, "--save", tmp_path / "a.json"]
    with started(*command) as process:
        next(line for line in process.stderr if "fitting models" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == 130
        assert process.stderr.read() == "Interrupted.\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_bars_and_gets_its_cursor_back():
    screen, terminal = os.openpty()
    with started(*LONG_FIT, stderr=terminal, env={"TERM": "xterm"}) as process:
        shown = b""
        while not re.search(rb"fitting models.*about .* left", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(screen, 4096)
        assert process.wait(timeout=10) == 130
    os.close(screen)
    os.close(terminal)
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")


def test_a_read_only_install_with_no_home_works(tmp_path):
    package = tmp_path / "site" / "edgesat"
    shutil.copytree(Path(es.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop the superuser, but a file in the place of a folder does.
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    blocked = str(package / "py.typed" / "home")
    caches = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR")
    env = {"PYTHONPATH": str(package.parent), **dict.fromkeys(caches, blocked)}
    before, page = set(package.rglob("*")), tmp_path / "report.html"
    options = ["--models", "random", "--replicates", 99, "--report", page]
    with started("fit", *write_networks(tmp_path, 2), *options, env=env) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, err
    assert "cannot be resumed" in err
    assert "net1.csv" in out
    assert "net1.csv" in page.read_text(encoding="utf-8")
    assert set(package.rglob("*")) == before
