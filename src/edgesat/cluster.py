"""Connect to a Dask cluster, whose executor runs the tasks that threads would."""

import pkgutil
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from edgesat._version import __version__
from edgesat.errors import EdgesatError

Result = TypeVar("Result")


class ClusterError(EdgesatError):
    """A cluster that cannot be reached, or cannot do the work."""


@contextmanager
def connect(
    address: str, *, timeout: float = 10, notify: Callable[[str], None] | None = None
) -> Iterator[Executor]:
    """Give an executor on the Dask cluster whose scheduler is at `address`.

    Unlike ``client.get_executor()``, it refuses workers that have another version of
    edgesat, on which the same seed could give another result.

    Parameters
    ----------
    address : str
        Such as ``"tcp://127.0.0.1:8786"``. A scheduler runs any code that it is sent, so it
        belongs on a trusted network.
    timeout : float
        Seconds to wait for the scheduler to answer.
    notify : callable, optional
        Is told if the cluster has no workers yet.

    Raises
    ------
    ClusterError
        If Dask is missing, or the cluster cannot be reached or fails in mid-run.
    """
    with _failing("a cluster needs Dask: install the extra, as 'edgesat[cluster]'", ImportError):
        import distributed.comm.addressing
    malformed = f"a scheduler's address looks like tcp://127.0.0.1:8786, got {address!r}"
    with _failing(malformed, ValueError, RuntimeError):
        distributed.comm.addressing.get_address_host_port(address)
    try:
        client: Any = distributed.Client(address, timeout=timeout, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ClusterError(f"cannot reach a Dask scheduler at {address}: {cause}") from error

    try:
        # Ask with the standard library alone: a task that cannot be unpickled ends its worker.
        for place, ask in (("the scheduler", client.run_on_scheduler), ("a worker", client.run)):
            with _failing(f"{place} lacks edgesat; install version {__version__}", ImportError):
                ask(pkgutil.resolve_name, "edgesat._version:__version__")
        if notify is not None and not client.nthreads():
            notify(f"The scheduler at {address} has no workers yet. Waiting for one.")
        yield _SameVersionExecutor(client.get_executor(pure=False))
    except distributed.KilledWorker as error:
        raise ClusterError("one task ended several workers; they may lack memory") from error
    except Exception as error:
        if isinstance(error, CancelledError) or client.status != "running":
            raise ClusterError(f"lost the Dask scheduler at {address}") from error
        raise
    finally:
        client.close()


@contextmanager
def _failing(message: str, *causes: type[Exception]) -> Iterator[None]:
    try:
        yield
    except causes as error:
        raise ClusterError(message) from error


@dataclass
class _SameVersionExecutor(Executor):
    """Checks the version with every task, since workers can join at any time."""

    executor: Executor

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self.executor.submit(edgesat_task, __version__, partial(fn, *args, **kwargs))


def edgesat_task(version: str, task: Callable[[], Result]) -> Result:
    """Run `task` on a worker, if that has the sender's version of edgesat."""
    if version != __version__:
        raise ClusterError(f"a worker has edgesat {__version__}, but this is {version}")
    return task()
