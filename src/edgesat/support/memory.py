"""Refuse work that would not fit in memory, before the system kills the process for it."""

import sys
from collections.abc import Iterator

import proclimits
import psutil

from edgesat.errors import EdgesatError, ParameterError

# Below this many bytes, asking the system for its free memory costs more than it could save.
_ALWAYS_FITS = 1 << 26


def require_memory(needed: float, what: str, error: type[EdgesatError] = ParameterError) -> None:
    """Raise `error` if `what` needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        raise error(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free"
        )


def free_memory() -> int:
    """The bytes that this process can still take: on the machine, in its container, by ulimit."""
    container = [budget.available] if (budget := proclimits.get_memory_budget()) else []
    return max(0, min([psutil.virtual_memory().available, *container, *_ulimit_room()]))


def _ulimit_room() -> Iterator[int]:
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken
