"""The one seam for parallel work: threads by default, any Executor on request."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from edgesat.errors import ParameterError
from edgesat.support.checks import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with a stage's label, the work done and the work in all."""

_POLL_SECONDS = 0.1

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    """End a long task between its chunks once nobody waits for it, as after Ctrl-C."""
    event = _abandoned.get()
    if event is not None and event.is_set():
        raise CancelledError


class _SerialBlas:
    """Keeps BLAS on one thread while any thread asks for it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        import scipy.linalg  # noqa: F401  Kernels use its BLAS, which must be loaded to be limited.
        from threadpoolctl import threadpool_limits

        with self._lock:
            if self._users == 0:
                self._limits = threadpool_limits(1, "blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limits.restore_original_limits()


serial_blas = _SerialBlas()
"""A context in which rounding in linear algebra does not depend on the number of cores."""


@cache
def available_cores() -> int:
    """Count the cores that this process may use, which a batch system or container may narrow."""
    import joblib

    return int(joblib.cpu_count())


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Where tasks run, and who hears of their progress. It never changes a result.

    Parameters
    ----------
    workers : int, optional
        Threads to use; all available cores by default.
    executor : concurrent.futures.Executor, optional
        Runs the tasks instead of local threads, such as Dask's ``client.get_executor()``.
    progress : callable, optional
        Called as ``progress(label, done, total)`` in the caller's thread.
    """

    workers: int | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            object.__setattr__(self, "workers", whole_number("workers", self.workers, least=1))
        if self.executor is not None and not isinstance(self.executor, Executor):
            raise ParameterError(
                "executor must be a concurrent.futures.Executor, such as Dask's "
                f"client.get_executor(), got {type(self.executor).__name__}"
            )
        if self.progress is not None and not callable(self.progress):
            raise ParameterError(
                "progress must be a function of (label, done, total), or True in a call "
                f"such as fit(data, progress=True), got {self.progress!r}"
            )

    @property
    def threads(self) -> int:
        """How many tasks run at once in this process."""
        return 1 if self.executor else self.workers or available_cores()

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        sizes: Sequence[int] | None = None,
    ) -> list[Result]:
        """Apply an importable, picklable `function` to each task, and keep the tasks' order."""
        results = dict(self.as_finished(function, tasks, label, sizes))
        return [results[index] for index in range(len(tasks))]

    def as_finished(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        sizes: Sequence[int] | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task's index and result as it finishes. Progress adds up their `sizes`."""
        sizes = sizes or [1] * len(tasks)
        done, total = 0, sum(sizes)
        self.report(label, done, total)
        for index, result in self._run(function, tasks):
            done += sizes[index]
            self.report(label, done, total)
            yield index, result

    def side_by_side(self, job: Callable[[Task], Result], items: Sequence[Task]) -> list[Result]:
        """Do a job for each item, in this process. Its heavy work should go through `map`."""
        return list(map(job, items))

    def report(self, label: str, done: int, total: int) -> None:
        """Tell `progress`, if there is one. A stage begins at 0 and ends at `total`."""
        if self.progress is not None:
            self.progress(label, done, total)

    def _run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        if self.executor is not None:
            yield from _gather(self.executor, function, tasks)
        elif self.threads == 1 or len(tasks) <= 1:
            for index, task in enumerate(tasks):
                stop_if_abandoned()
                yield index, function(task)
        else:
            with _threads(self.threads) as pool:
                yield from _gather(pool, function, tasks)


@dataclass(frozen=True, kw_only=True)
class SharedRunner(Runner):
    """One set of workers for several jobs at once, so that each fills the others' pauses."""

    pool: Executor | None
    caller: threading.Thread
    inbox: "SimpleQueue[Any]"

    def side_by_side(self, job: Callable[[Task], Result], items: Sequence[Task]) -> list[Result]:
        if self.pool is None or len(items) <= 1:
            return super().side_by_side(job, items)
        inbox = self.inbox if threading.current_thread() is self.caller else None
        with _threads(len(items)) as leaders:
            results = dict(_gather(leaders, job, items, inbox))
        return [results[index] for index in range(len(items))]

    def _run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        return _gather(self.pool, function, tasks) if self.pool else super()._run(function, tasks)


@contextmanager
def sharing(runner: Runner) -> Iterator[SharedRunner]:
    """Keep a runner's workers for a while. Its `progress` is still called in this thread only."""
    inbox: SimpleQueue[Any] = SimpleQueue()
    caller = threading.current_thread()

    def relay(label: str, done: int, total: int) -> None:
        if threading.current_thread() is caller:
            runner.report(label, done, total)
        else:
            inbox.put(partial(runner.report, label, done, total))

    with _threads(runner.threads) as threads:
        pool = runner.executor or (threads if runner.threads > 1 else None)
        yield SharedRunner(
            workers=runner.workers,
            executor=runner.executor,
            progress=relay,
            pool=pool,
            caller=caller,
            inbox=inbox,
        )


@contextmanager
def _threads(count: int) -> Iterator[Executor]:
    """A pool that is not waited for at the end: its tasks are told to stop."""
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=lambda: _abandoned.set(abandoned))
    try:
        yield pool
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _gather(
    executor: Executor,
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    inbox: "SimpleQueue[Any] | None" = None,
) -> Iterator[tuple[int, Result]]:
    """Finished tasks arrive in `inbox`. Anything else that is put there is called."""
    pending: dict[Future[Result], int] = {}
    inbox = inbox or SimpleQueue()
    try:
        for index, task in enumerate(tasks):
            pending[future := executor.submit(function, task)] = index
            future.add_done_callback(inbox.put)
        while pending:
            stop_if_abandoned()
            try:
                arrived = inbox.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(arrived, Future):
                yield pending.pop(arrived), arrived.result()
            else:
                arrived()
    finally:
        for future in pending:
            future.cancel()
