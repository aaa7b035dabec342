"""Refuse work that would not fit in memory, before the system kills the process for it."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from edgesat.errors import EdgesatError, ParameterError

# Below this many bytes, asking the system for its free memory costs more than it could save.
_ALWAYS_FITS = 1 << 26
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# By controller (version 2 names none): the limit, the use, and the part of it that is only cache.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_memory(needed: float, what: str, error: type[EdgesatError] = ParameterError) -> None:
    """Raise `error` if `what` needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        raise error(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free"
        )


def free_memory() -> int:
    """The bytes that this process can still take: on the machine, in its container, by ulimit."""
    return max(0, min([psutil.virtual_memory().available, *_cgroup_room(), *_ulimit_room()]))


def _cgroup_room() -> Iterator[int]:
    """What is left in each control group around this process, as Docker and SLURM set them."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit, use, cache = _CGROUP_FILES[controller]
        own = Path(group.lstrip("/"))
        for folder in (_CGROUPS / controller / level for level in (own, *own.parents)):
            with suppress(OSError, ValueError):  # No such file, or a limit of "max".
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield room + int(counts.get(cache, 0))


def _ulimit_room() -> Iterator[int]:
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken
