"""Run every benchmark, or those named: ``python -m benchmarks growth fitting``."""

import importlib
import platform
import sys

import edgesat
from edgesat.support.parallel import available_cores

PARTS = (
    "simulation",
    "waiting",
    "growth",
    "scaling",
    "fitting",
    "history",
    "reading",
    "closure",
    "evidence",
)

if __name__ == "__main__":
    print(
        f"edgesat {edgesat.__version__}, Python {platform.python_version()}, "
        f"{available_cores()} cores, {platform.machine()}"
    )
    for name in sys.argv[1:] or PARTS:
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
