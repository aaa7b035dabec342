"""The options that several commands share, and what they open."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from edgesat.errors import OutputError
from edgesat.io.output import check_output
from edgesat.parallel import Runner
from edgesat.progress import note, show_progress


def option(flags: str, metavar: str, text: str) -> Any:
    """Declare an option that takes a value, with its flags apart by spaces."""
    return typer.Option(*flags.split(), metavar=metavar, help=text)


FormatOption = Annotated[
    str | None,
    option(
        "--format",
        "NAME",
        "A file format, or what the file holds: edges, matrix, degrees, histogram, values, "
        "sequence, characters or text.",
    ),
]
ColumnsOption = Annotated[
    str | None, option("--columns", "A,B", "The columns to read: headers, or positions from 1.")
]
TimeOption = Annotated[
    str | None, option("--time", "C", "The column of time stamps: a header, or a position from 1.")
]
SeedOption = Annotated[
    int | None, option("--seed", "N", "Repeats a run. Drawn and shown if absent.")
]
WorkersOption = Annotated[
    int | None, option("--workers", "N", "Threads to use. All cores by default.")
]
SchedulerOption = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler.")
]
CheckpointOption = Annotated[
    Path | None,
    option(
        "--checkpoint",
        "DIR",
        "Keep finished pieces here. By default they stay in your cache until the run ends.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a summary.")]


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[str] = ()) -> None:
    """Refuse, before any work, outputs that are unwritable, are inputs or share one name."""
    # "-" may be a redirected file, and "book.xlsx#Edges" is part of one.
    files = ["/dev/stdin" if name == "-" else name for name in inputs]
    files += [name.rpartition("#")[0] for name in inputs if not os.path.lexists(name)]
    seen = set()
    for output in filter(None, outputs):
        check_output(output, files)
        if (real := os.path.realpath(output.expanduser())) in seen:
            raise OutputError(f"cannot write two outputs to {output}")
        seen.add(real)


@contextmanager
def open_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """Give a runner on local threads or on a cluster, which shows its progress.

    Print results after leaving the block, once the progress display is gone.
    """
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            from edgesat.cluster import connect

            executor = stack.enter_context(connect(scheduler, notify=note))
        progress = stack.enter_context(show_progress())
        yield Runner(workers=workers, executor=executor, progress=progress)


@contextmanager
def checkpoint_folder(given: Path | None, *job: object) -> Iterator[Path | None]:
    """Give the folder for a job's finished pieces: the user's own, or one in their cache.

    The one in the cache is named after `job`, the arguments that define the work, and is
    removed if the block succeeds. So write the job's outputs inside the block.
    """
    if given is not None:
        yield given
        return
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    name = hashlib.sha256(repr(job).encode()).hexdigest()[:16]
    try:
        folder = cache.expanduser() / "edgesat" / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # The second means that there is no home folder.
        note(f"Cannot write in {cache}, so this run cannot be resumed without --checkpoint DIR.")
        yield None
        return
    if any(folder.iterdir()):
        note("Resuming an unfinished run.")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
