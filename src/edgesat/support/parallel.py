"""The one seam for parallel work: threads by default, any Executor on request."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from edgesat.errors import ParameterError
from edgesat.support.checks import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")
Job = Callable[[Task], Result]

Progress = Callable[[str, int, int], None]
"""Called with a stage's label, the work done and the work in all."""

_POLL_SECONDS = 0.1

_blas_lock, _blas_limits = threading.Lock(), list[Any]()


class _ThisThread(threading.local):
    """What a thread of ours was started with. Jobs side by side share a `pool` and an `inbox`."""

    abandoned = threading.Event()
    pool: Executor | None = None
    inbox: SimpleQueue[Any] | None = None


_here = _ThisThread()


def stop_if_abandoned() -> None:
    """End a long task between its chunks once nobody waits for it, as after Ctrl-C."""
    if _here.abandoned.is_set():
        raise CancelledError


def while_awaited(chunks: Iterable[Task]) -> Iterator[Task]:
    """Go through the chunks of a long task, with `stop_if_abandoned` before each."""
    for chunk in chunks:
        stop_if_abandoned()
        yield chunk


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread, so that its rounding does not depend on the number of cores."""
    import scipy.linalg  # noqa: F401  Kernels use its BLAS, which must be loaded to be limited.
    from threadpoolctl import threadpool_limits

    with _blas_lock:  # One stack for all threads, so that the last to leave lifts the limit.
        _blas_limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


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
            rule = "a concurrent.futures.Executor, such as Dask's client.get_executor()"
            raise ParameterError(f"executor must be {rule}, got {type(self.executor).__name__}")
        if self.progress is not None and not callable(self.progress):
            rule = "a function of (label, done, total), or True in a call such as fit"
            raise ParameterError(f"progress must be {rule}, got {self.progress!r}")

    @property
    def threads(self) -> int:
        """How many tasks run at once in this process."""
        return 1 if self.executor else self.workers or available_cores()

    def map(
        self, job: Job[Task, Result], tasks: Sequence[Task], label: str, sizes: Sequence[int] = ()
    ) -> list[Result]:
        """Do an importable, picklable `job` for each task, and keep the tasks' order."""
        return _in_order(self.as_finished(job, tasks, label, sizes))

    def as_finished(
        self, job: Job[Task, Result], tasks: Sequence[Task], label: str, sizes: Sequence[int] = ()
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task's index and result as it finishes. Progress adds up their `sizes`."""
        sizes = sizes or [1] * len(tasks)
        done, total = 0, sum(sizes)
        self.report(label, done, total)
        with _threads(self.threads) as threads:
            pool = self.executor or _here.pool or (threads if len(tasks) > 1 else None)
            serial = enumerate(map(job, while_awaited(tasks)))
            for index, result in _gather(pool, job, tasks, SimpleQueue()) if pool else serial:
                done += sizes[index]
                self.report(label, done, total)
                yield index, result

    def side_by_side(self, job: Job[Task, Result], tasks: Sequence[Task]) -> list[Result]:
        """Do jobs here at once. They `map` on the same workers, and fill each other's pauses."""
        with _threads(self.threads) as threads:
            inbox = SimpleQueue[Any]()
            count = len(tasks) if (self.executor or threads) and not _here.inbox else 1
            with _threads(count, pool=threads, inbox=inbox) as leaders:
                if leaders is None:
                    return list(map(job, tasks))
                return _in_order(_gather(leaders, job, tasks, inbox))

    def report(self, label: str, done: int, total: int) -> None:
        """Tell `progress`, if there is one. A stage begins at 0 and ends at `total`."""
        if self.progress and _here.inbox:
            _here.inbox.put(partial(self.progress, label, done, total))
        elif self.progress:
            self.progress(label, done, total)


@contextmanager
def _threads(count: int, **shared: object) -> Iterator[Executor | None]:
    """A pool, unless one thread will do. It is not waited for: its tasks are told to stop."""
    shared["abandoned"] = abandoned = threading.Event()
    pool = ThreadPoolExecutor(max(count, 1), initializer=lambda: vars(_here).update(shared))
    try:
        yield pool if count > 1 else None
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _gather(
    pool: Executor, job: Job[Task, Result], tasks: Sequence[Task], inbox: SimpleQueue[Any]
) -> Iterator[tuple[int, Result]]:
    """Finished tasks arrive in `inbox`. Anything else that is put there is called."""
    pending: dict[Future[Result], int] = {}
    try:
        for index, task in enumerate(tasks):
            pending[future := pool.submit(job, task)] = index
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


def _in_order(finished: Iterable[tuple[int, Result]]) -> list[Result]:
    return [result for _, result in sorted(finished, key=lambda each: each[0])]
