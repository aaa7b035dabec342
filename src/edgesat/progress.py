"""Progress and notes, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from edgesat.parallel import Progress
from edgesat.text import duration, printable

_FIRST_LINE_SECONDS = 5
_NEXT_LINE_SECONDS = 30


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Give a progress callback: bars on a terminal, and an occasional line in a log."""
    if sys.stderr.isatty():
        with _bars() as progress:
            yield progress
    else:
        yield ProgressLines()


class TimeLeft:
    """Estimates each stage's time left from its pace so far."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._starts: dict[str, tuple[float, int]] = {}

    def __call__(self, label: str, done: int, total: int) -> str:
        now = self._clock()
        if done == 0 or label not in self._starts:
            self._starts[label] = now, done
        since, done_then = self._starts[label]
        if not done_then < done < total:
            return ""
        return f"about {duration((now - since) * (total - done) / (done - done_then))} left"


class ProgressLines:
    """Progress for a log file: nothing for short work, then a line every half minute."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._time_left = TimeLeft(clock)
        self._stages: dict[str, str] = {}
        self._next_line = clock() + _FIRST_LINE_SECONDS

    def __call__(self, label: str, done: int, total: int) -> None:
        left = self._time_left(label, done, total)
        if not left:
            self._stages.pop(label, None)
            return
        self._stages[label] = f"{label}: {done / total:.0%}, {left}"
        if self._clock() >= self._next_line:
            note("; ".join(self._stages.values()))
            self._next_line = self._clock() + _NEXT_LINE_SECONDS


@contextmanager
def _bars() -> Iterator[Progress]:
    import rich.console
    import rich.progress

    display = rich.progress.Progress(
        rich.progress.SpinnerColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TextColumn("{task.fields[left]}"),
        console=rich.console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    time_left = TimeLeft(time.monotonic)
    bars: dict[str, rich.progress.TaskID] = {}
    # Between stages, this one shows that the program is alive.
    waiting = display.add_task("Working", total=None, left="")

    def update(label: str, done: int, total: int) -> None:
        if label not in bars:
            bars[label] = display.add_task(printable(label), left="")
        display.update(bars[label], completed=done, total=total, left=time_left(label, done, total))
        if done >= total:
            display.remove_task(bars.pop(label))
        display.update(waiting, visible=not bars)

    with display:
        yield update
