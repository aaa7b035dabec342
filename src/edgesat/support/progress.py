"""Progress and notes, on stderr or in a notebook, and the runner that a public verb opens."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from importlib import import_module

from edgesat.errors import ParameterError
from edgesat.support.parallel import Progress, Runner
from edgesat.support.text import duration, printable

ProgressLike = Progress | bool | None
"""A callback, or True for the display that the command shows."""

COMPILING = "Compiling for this machine; later runs skip this"

_FIRST_LINE_SECONDS, _NEXT_LINE_SECONDS = 5, 30
_REDRAW_SECONDS = 0.2
# A pace is believed after a fifth of the work, or after half a minute and ten steps.
_TELLING_SHARE, _TELLING_SECONDS, _TELLING_STEPS = 0.2, 30, 10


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
    elif progress is True:
        with show_progress() as display:
            yield Runner(workers=workers, executor=executor, progress=display)
    else:
        callback = None if progress is False else progress
        yield Runner(workers=workers, executor=executor, progress=callback)


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Give a progress callback: bars on a terminal or in a notebook, and few lines in a log."""
    from numba.core import event

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_notebook = hasattr(shell, "kernel")
    display = (NotebookBars if in_notebook else TerminalBars if sys.stderr.isatty() else LogLines)()

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            display.compiling(+1)

        def on_end(self, _: object) -> None:
            display.compiling(-1)

    try:
        with event.install_listener("numba:compile", Listener()):
            yield display
    finally:
        display.close()


@dataclass
class _Stage:
    began: float
    done_before: int
    steps: int = 0
    share: float = 0.0
    left: str = ""

    def advance(self, now: float, done: int, total: int) -> None:
        self.steps += done / total > self.share
        self.share, spent, made = done / total, now - self.began, done - self.done_before
        telling = made >= _TELLING_SHARE * (total - self.done_before) or (
            spent >= _TELLING_SECONDS and self.steps >= _TELLING_STEPS
        )
        if telling and made > 0:
            self.left = f"about {duration(spent * (total - done) / made)} left"


class Display:
    """Follows the open stages, on a clock that stands still while Numba compiles."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._stages: dict[str, _Stage] = {}
        self._compilations = 0
        self._worked, self._read_at = 0.0, clock()

    def __call__(self, label: str, done: int, total: int) -> None:
        with self._lock:
            now = self._working_time()
            if done == 0 or label not in self._stages:
                self._stages[label] = _Stage(now, done)
            if done < total:
                self._stages[label].advance(now, done, total)
            else:
                del self._stages[label]
            self._draw()

    def compiling(self, change: int) -> None:
        """Hear, from any thread, that a compilation began (+1) or ended (−1). They nest."""
        with self._lock:
            self._working_time()
            self._compilations = max(self._compilations + change, 0)
            self._draw()

    def close(self) -> None:
        """Take the display away."""

    def _draw(self) -> None:
        raise NotImplementedError

    def _working_time(self) -> float:
        before, self._read_at = self._read_at, self._clock()
        if not self._compilations:
            self._worked += self._read_at - before
        return self._worked


class LogLines(Display):
    """Nothing for short work, and then a line every half minute."""

    _next_line: float = _FIRST_LINE_SECONDS
    _said_compiling = False

    def _draw(self) -> None:
        if self._compilations and not self._said_compiling:
            self._said_compiling = True
            note(f"{COMPILING}.")
        if self._stages and self._worked >= self._next_line:
            self._next_line = self._worked + _NEXT_LINE_SECONDS
            lines = (f"{name}: {one.share:.0%}, {one.left}" for name, one in self._stages.items())
            note("; ".join(line.removesuffix(", ") for line in lines))


class TerminalBars(Display):
    """A bar for each stage, under a spinner that shows that the program is alive."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        super().__init__()
        self._spinner = Spinner("dots")
        self._live = Live(
            get_renderable=self._picture,  # type: ignore[arg-type]
            console=Console(stderr=True),
            refresh_per_second=1 / _REDRAW_SECONDS,
            transient=True,
            redirect_stdout=False,
        )
        self._live.start()

    def _draw(self) -> None:
        """Leave it to Rich, which asks for the picture at its own pace."""

    def _picture(self) -> object:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        bars = Table.grid(padding=(0, 1))
        with self._lock:
            self._spinner.update(text=COMPILING if self._compilations else "Working")
            for name, one in self._stages.items():
                bar = ProgressBar(total=1, completed=one.share, width=30)
                bars.add_row(Text(printable(name)), bar, f"{one.share:4.0%}", one.left)
        return Group(self._spinner, bars)

    def close(self) -> None:
        self._live.stop()


class NotebookBars(Display):
    """The same bars as plain HTML, which needs no widgets."""

    def __init__(self) -> None:
        super().__init__()
        self._output = import_module("IPython.display").DisplayHandle()
        self._output.display({"text/plain": ""}, raw=True)
        self._drawn = (-_REDRAW_SECONDS, False)

    def _draw(self) -> None:
        (when, was_compiling), compiling = self._drawn, self._compilations > 0
        if compiling == was_compiling and self._read_at < when + _REDRAW_SECONDS:
            return
        self._drawn = self._read_at, compiling
        lines = [COMPILING] * compiling + [
            f'<progress value="{one.share:.3f}"></progress> {escape(name)} {one.left}'
            for name, one in self._stages.items()
        ]
        self._output.update({"text/html": "<br>".join(lines)}, raw=True)

    def close(self) -> None:
        self._output.update({"text/html": ""}, raw=True)
