"""Refuse work that would not fit in memory, before the system kills the process for it."""

import sys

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
    rooms = [psutil.virtual_memory().available]
    if budget := proclimits.get_memory_budget():
        rooms.append(budget.available)
    if sys.platform == "linux":
        used = psutil.Process().memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := psutil.Process().rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return max(0, min(rooms))
