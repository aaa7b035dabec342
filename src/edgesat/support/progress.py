"""Progress and notes, on stderr or in a notebook, and the runner that a public verb opens."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext

from edgesat.errors import ParameterError
from edgesat.support.parallel import Progress, Runner
from edgesat.support.text import printable

ProgressLike = Progress | bool | None
"""A callback, or True for the display that the command shows."""


@contextmanager
def running(
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressLike = None,
    runner: Runner | None = None,
) -> Iterator[Runner]:
    """Give the runner that a public verb's arguments ask for, with any display open."""
    if runner is not None:
        if not isinstance(runner, Runner):
            raise ParameterError(f"runner must be a Runner, got {type(runner).__name__}")
        if workers is not None or executor is not None or progress:
            raise ParameterError("give either runner, or workers, executor and progress")
        yield runner
        return
    with show_progress() if progress is True else nullcontext(progress) as told:
        yield Runner(workers=workers, executor=executor, progress=None if told is False else told)


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Give a progress callback: bars on a terminal or in a notebook, and few lines in a log."""
    from numba.core import event

    from edgesat.support.bars import Bars, LogLines, NotebookBars

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kind = NotebookBars if hasattr(shell, "kernel") else Bars if sys.stderr.isatty() else LogLines
    with kind() as display, event.install_listener("numba:compile", display):
        yield display
