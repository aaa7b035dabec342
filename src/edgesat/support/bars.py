"""The display of progress: bars on a terminal or in a notebook, and few lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module

from numba.core import event
from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, Task, TaskProgressColumn, TextColumn
from rich.spinner import Spinner

from edgesat.support.text import duration, printable

COMPILING = "Compiling for this machine; later runs skip this"

_FIRST_LINE_SECONDS, _NEXT_LINE_SECONDS, _REDRAW_SECONDS = 5, 30, 0.2
# A pace is believed after a fifth of the work, or after half a minute and ten steps.
_TELLING_PERCENT, _TELLING_SECONDS, _TELLING_STEPS = 20, 30, 10


class Bars(Progress, event.Listener):  # type: ignore[misc]
    """A bar for each open stage, on a clock that stands still while Numba compiles."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._stages, self._spinner, self._compilations = dict[str, Task](), Spinner("dots"), 0
        self._clock, self._began, self._stopped_at = clock, clock(), 0.0
        name, left = TextColumn("{task.description}", markup=False), "{task.fields[left]}"
        super().__init__(
            *(name, BarColumn(30), TaskProgressColumn(), left),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=math.inf,
            get_time=lambda: self._stopped_at if self._compilations else clock() - self._began,
            disable=not sys.stderr.isatty(),
        )

    def __call__(self, label: str, done: int, total: int) -> None:
        if label in self._stages and not 0 < done < total:
            self.remove_task(self._stages.pop(label).id)
        if done < total:
            if label not in self._stages:
                self.add_task(printable(label), total=total, completed=done, left="", steps=0)
                self._stages[label] = self.tasks[-1]
            self._move(self._stages[label], done, total)
        self._changed()

    def _move(self, stage: Task, done: int, total: int) -> None:
        stage.total, steps = total, stage.fields["steps"] + (done > stage.completed)
        self.advance(stage.id, done - stage.completed)
        is_long = (stage.elapsed or 0) >= _TELLING_SECONDS and steps >= _TELLING_STEPS
        seconds = (is_long or stage.percentage >= _TELLING_PERCENT) and stage.time_remaining
        stage.fields.update(steps=steps, left=f"about {duration(seconds)} left" if seconds else "")

    def on_start(self, _: object) -> None:
        """Compilations nest, and run one at a time, in any thread."""
        self._stopped_at, self._compilations = self.get_time(), self._compilations + 1
        self._changed()

    def on_end(self, _: object) -> None:
        self._began = self._clock() - self.get_time()
        self._compilations = max(self._compilations - 1, 0)

    def get_renderables(self) -> Iterator[RenderableType]:
        self._spinner.update(text=COMPILING if self._compilations else "Working")
        yield from (self._spinner, self.make_tasks_table(self.tasks))

    def _changed(self) -> None:
        """On a terminal, Rich redraws at its own pace."""


class LogLines(Bars):
    """Nothing for short work, and then a line every half minute."""

    _said_compiling = False
    _next_line: float = _FIRST_LINE_SECONDS

    def _changed(self) -> None:
        if self._compilations and not self._said_compiling:
            self._said_compiling = True
            print(f"{COMPILING}.", file=sys.stderr)
        if self.tasks and self.get_time() >= self._next_line:
            self._next_line = self.get_time() + _NEXT_LINE_SECONDS
            lines = map("{0.description}: {0.percentage:.0f}%, {0.fields[left]}".format, self.tasks)
            print("; ".join(line.removesuffix(", ") for line in lines), file=sys.stderr)


class NotebookBars(Bars):
    """The same bars in a notebook, where Rich's own would need widgets."""

    def start(self) -> None:
        self._output, self._drawn = import_module("IPython.display").DisplayHandle(), (-1.0, False)
        self._output.display({"text/plain": ""}, raw=True)

    def _changed(self) -> None:
        (when, was_compiling), compiling = self._drawn, self._compilations > 0
        if compiling != was_compiling or self.get_time() > when + _REDRAW_SECONDS:
            self._drawn, table = (self.get_time(), compiling), self.make_tasks_table(self.tasks)
            table.add_row(COMPILING * compiling)
            self._output.update(table)

    def stop(self) -> None:
        self._output.update({"text/html": ""}, raw=True)
