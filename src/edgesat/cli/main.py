"""The `edgesat` program: its commands and its exit codes."""

import gc
import io
import logging
import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from edgesat._version import __version__
from edgesat.cli.compare import compare
from edgesat.cli.describe import describe
from edgesat.cli.fit import fit
from edgesat.cli.forecast import forecast
from edgesat.cli.grow import grow
from edgesat.cli.hump import hump
from edgesat.cli.options import as_flag
from edgesat.cli.reproduce import reproduce
from edgesat.cli.sweep import sweep
from edgesat.errors import EdgesatError
from edgesat.io.output import discard_drafts
from edgesat.support.keywords import spelled_by
from edgesat.support.progress import note

BAD_INPUT = 2
INTERRUPTED = 130

# After Ctrl-C, the time left for removing half-written files before the process is ended.
_GRACE_SECONDS = 0.8

app = typer.Typer(
    name="edgesat",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="To begin: edgesat hump --example karate, then edgesat fit --example karate",
)
for _command in (hump, fit, compare, forecast, describe, grow, sweep, reproduce):
    app.command(cls=getattr(_command, "cls", None))(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"edgesat {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Do this network's degrees end in a hump, and which growth mechanisms could have made it?

    Preferential attachment with edge saturation, after Lorimer, Gomez and Stoop (2015).
    """


def run(arguments: list[str] | None = None) -> int:
    """Run one command in this process, and return its exit code."""
    try:
        with spelled_by(as_flag):
            app(arguments, prog_name="edgesat")
    except SystemExit as ending:
        return int(ending.code or 0)
    except (EdgesatError, OSError) as error:
        note(f"Error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("Error: this machine ran out of memory")
        return BAD_INPUT
    return 0


def main() -> NoReturn:
    """Be the `edgesat` program."""
    # Imports and compilation make millions of lasting objects, which collecting only slows.
    gc.set_threshold(200_000)
    # Dask logs tracebacks for faults that already end in one message of ours.
    logging.disable(logging.ERROR)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    signalled = _watch_for_signals()
    try:
        code = run()
    except BaseException:
        # Compiled libraries turn Ctrl-C into errors of their own.
        if not wait([signalled], 0.1).done:
            raise
        code = INTERRUPTED
    if code == INTERRUPTED:
        _exit_on(signalled.result() if wait([signalled], 0.1).done else signal.SIGINT)
    gc.freeze()  # Python would otherwise spend half a second on a last collection.
    sys.exit(code)


def _watch_for_signals() -> Future[int]:
    """End the process soon after Ctrl-C or a kill, even while a kernel compiles."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    for ending in endings:
        if signal.getsignal(ending) == signal.SIG_DFL:  # nohup has chosen to ignore one.
            signal.signal(ending, signal.default_int_handler)
    listener, alarm = socket.socketpair()
    alarm.setblocking(False)
    signal.set_wakeup_fd(alarm.detach())
    signalled: Future[int] = Future()

    def watch() -> None:
        while (number := listener.recv(1)[0]) not in (signal.SIGINT, *endings):
            pass
        signalled.set_result(number)
        time.sleep(_GRACE_SECONDS)
        _exit_on(number)

    threading.Thread(target=watch, daemon=True).start()
    return signalled


def _exit_on(number: int) -> NoReturn:
    # An ordinary exit would wait for every worker thread.
    discard_drafts()
    show_cursor = "\x1b[?25h\n" if os.isatty(2) else ""
    with suppress(OSError):  # The terminal may be gone.
        os.write(2, f"{show_cursor}Interrupted.\n".encode())
    os._exit(128 + number)
