"""The options that several commands share, and what they open."""

import functools
import hashlib
import inspect
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

import platformdirs
import typer

from edgesat.errors import OutputError
from edgesat.io.output import Kind, check_output
from edgesat.support.parallel import Runner
from edgesat.support.progress import note, show_progress


def option(flags: str, metavar: str, text: str) -> Any:
    """Declare an option that takes a value, with its flags apart by spaces."""
    return typer.Option(*flags.split(), metavar=metavar, help=text)


def as_flag(name: str, value: object, prefix: str = "") -> str:
    """Spell a keyword of the library as an option of the command, or of its second input."""
    if prefix and name not in ("format", "columns"):
        return f"{name}= (in Python only)"
    flag = f"--{prefix}{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


# An input of whichever command is running, which no output may replace.
_node_table: ContextVar[str | None] = ContextVar("node_table", default=None)

_READING_OPTIONS = {
    "format": (
        str,
        "NAME",
        "A file format, or what the file holds: edges, matrix, adjlist, degrees, histogram, "
        "values, sequence, characters or text.",
    ),
    "columns": (str, "A,B", "The columns to read: headers, positions from 1, or a range like 4-."),
    "time": (str, "C", "The column of time stamps: a header, or a position from 1."),
    "directed": (bool, "", "Keep the direction of each link, from its first end to its second."),
    "node_table": (str, "FILE", "A table with a row for each node: its id and its attributes."),
    "min_weight": (float, "X", "Keep only the edges of at least this weight."),
    "two_mode": (bool, "", "The two ends of an edge are different kinds of node."),
    "project": (str, "C", "Link the nodes of this column that share a partner in the other."),
    "split": (str, "SEP", "What stands between the names in a cell that lists several."),
    "missing": (str, "9,10", "Codes that stand for no answer: no partner, no edge, or a blank."),
    "encoding": (str, "NAME", "The text's encoding, such as cp1252 or shift_jis."),
}


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every reading option, in place of its parameter ``reading: ReadOptions``."""
    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    options = [
        keyword(
            name,
            default=False if kind is bool else None,
            annotation=Annotated[kind | None, option(as_flag(name, None), metavar, text)],
        )
        for name, (kind, metavar, text) in _READING_OPTIONS.items()
    ]
    parameters = []
    for own in inspect.signature(command, eval_str=True).parameters.values():
        kept = own.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        parameters += options if own.name == "reading" else [kept]

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        reading = {name: given.pop(name) for name in _READING_OPTIONS}
        previous = _node_table.set(reading["node_table"])
        try:
            command(reading=reading, **given)
        finally:
            _node_table.reset(previous)

    vars(gather)["__signature__"] = inspect.Signature(parameters)
    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    return gather


ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace files that are not such results of edgesat's.")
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
AttributesOption = Annotated[
    str | None, option("--attributes", "A,B", "Weigh homophily and sociality by these attributes.")
]
PositionOption = Annotated[
    str | None, option("--position", "X,Y", "The nodes' coordinates, or lat,lon: weigh distance.")
]
BornOption = Annotated[
    str | None, option("--born", "C", "The attribute that says when each node arrived.")
]
FilesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE...", help="Data files, or - for stdin.", show_default=False),
]
ExampleOption = Annotated[
    str | None, option("--example", "NAME", "Instead of a file: karate, lesmis or florentine.")
]
ReplicatesOption = Annotated[
    int | None, option("--replicates", "N", "Networks simulated for each test (up to 999).")
]
ReportOption = Annotated[
    Path | None, option("--report", "OUT.html", "Write a self-contained report.")
]
SaveOption = Annotated[Path | None, option("--save", "OUT.json", "Write the JSON.")]
TableOption = Annotated[
    Path | None, option("--table", "OUT.csv", "Write a table with a row for each file.")
]
PlotOption = Annotated[Path | None, option("--plot", "OUT.pdf", "Draw as PNG, PDF or SVG.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a summary.")]


def note_reading(origin: Any) -> None:
    """Say how a file was read, from its origin or its description."""
    for sentence in (f"Read {origin.source}: {origin.reading}.", *origin.notes):
        note(sentence)


def check_outputs(
    outputs: Iterable[tuple[Path | None, Kind]], inputs: Sequence[str] = (), force: bool = False
) -> None:
    """Refuse, before any work, outputs that cannot or must not be written, or share one name."""
    inputs = [*inputs, *filter(None, [_node_table.get()])]
    files = ["/dev/stdin" if name == "-" else name for name in inputs]  # It may be redirected.
    seen = set()
    for output, kind in outputs:
        if output is None:
            continue
        check_output(output, files, kind, force)
        if (real := os.path.realpath(output.expanduser())) in seen:
            raise OutputError(f"cannot write two outputs to {output}")
        seen.add(real)


@contextmanager
def open_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """Give a runner on local threads or on a cluster, which shows its progress.

    Print results after leaving the block, once the progress display is gone. Within it, what a
    plugin prints goes to standard error.
    """
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            from edgesat.cluster import connect

            executor = stack.enter_context(connect(scheduler, notify=note))
        progress = stack.enter_context(show_progress())
        stack.enter_context(redirect_stdout(sys.stderr))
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
    name = hashlib.sha256(repr(job).encode()).hexdigest()[:16]
    try:
        folder = platformdirs.user_cache_path("edgesat") / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # The second means that there is no home folder.
        note("Cannot write in your cache, so this run cannot be resumed without --checkpoint DIR.")
        yield None
        return
    if any(folder.iterdir()):
        note("Resuming an unfinished run.")
    try:
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        with suppress(OSError):
            folder.rmdir()  # A job that was refused saved nothing in it.
