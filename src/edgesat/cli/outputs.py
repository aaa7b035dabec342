"""A command's files: checked before the work, and written after it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from edgesat.cli.options import check_outputs
from edgesat.errors import ParameterError
from edgesat.io.output import PLOT, REPORT, Kind, write_each, write_result
from edgesat.support.progress import note

_TABLES = (".csv", ".tsv", ".txt", ".parquet")
_SUFFIXES: dict[str, Sequence[str]] = dict.fromkeys(("--table", "--unit-table", "--core"), _TABLES)
_SUFFIXES["--plot"] = (".png", ".pdf", ".svg")


class Output(NamedTuple):
    """An option that names a file, and how its content comes from a result."""

    flag: str
    path: Path | None
    kind: Kind
    make: Callable[[Any], Any]


def usual(
    save: Path | None, saved_as: Kind, report: Path | None, plot: Path | None
) -> list[Output]:
    """The JSON, the page and the figure, which every result has."""
    return [
        Output("--save", save, saved_as, lambda result: result.to_json() + "\n"),
        Output("--report", report, REPORT, lambda result: result._page()),
        Output("--plot", plot, PLOT, lambda result: result.figure()),
    ]


def check(outputs: Sequence[Output], inputs: Sequence[str], force: bool) -> None:
    """Refuse what could not or must not be written."""
    for flag, path, _, _ in outputs:
        if path and flag in _SUFFIXES and path.suffix.lower() not in _SUFFIXES[flag]:
            endings = ", ".join(_SUFFIXES[flag])
            raise ParameterError(f"{flag} takes a name that ends in {endings}, got {path}")
    check_outputs([(each.path, each.kind) for each in outputs], inputs, force)


def write(
    outputs: Sequence[Output], result: object, force: bool, *more: Callable[[], None]
) -> None:
    """Write each file that is wanted, even if another fails."""

    def write_one(path: Path, each: Output) -> None:
        write_result(path, each.make(result), each.kind, force=force)
        note(f"Wrote {path}.")

    write_each(*(partial(write_one, each.path, each) for each in outputs if each.path), *more)


@contextmanager
def then_print(text: str) -> Iterator[None]:
    """Print after the block, so that neither a closed pipe nor a full disk costs both results."""
    try:
        with redirect_stdout(sys.stderr):  # Writing may run a plugin, which may print.
            yield
    finally:
        print(text, flush=True)
