"""Write results whole or not at all, and only over edgesat's own result of the same kind."""

from __future__ import annotations

import gzip
import io
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from edgesat._version import __version__
from edgesat.errors import OutputError
from edgesat.support.keywords import spell

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

PathLike = str | os.PathLike[str]

# Apostrophes are part of the pattern so that adding one can always be undone.
_FORMULA = r"^'*[=+\-@\t\r]"
_PLAIN_NUMBER = r"^-\d+(\.\d+)?$"
_drafts: set[Path] = set()


class Kind(NamedTuple):
    """A kind of result: its name in messages, and a test of whether a file is one."""

    noun: str
    matches: Callable[[Path], object]


def json_kind(noun: str, *keys: str) -> Kind:
    """JSON objects that have all of `keys`, or all those of one of several `"a b c"`."""

    def matches(file: Path) -> bool:
        import msgspec

        found = msgspec.json.decode(file.read_bytes(), type=dict[str, msgspec.Raw])
        return any(set(each.split()) <= set(found) for each in keys)

    return Kind(noun, matches)


def table_kind(noun: str, *headings: str) -> Kind:
    """Tables whose first columns have these headings."""

    def matches(file: Path) -> bool:
        import polars as pl

        found = re.split(r"[,\t\r\n]", glance(file).decode("utf-8-sig", errors="replace"))
        if found[0].startswith("PAR1"):
            with suppress(pl.exceptions.PolarsError):
                found = list(pl.read_parquet_schema(file))
        return tuple(found[: len(headings)]) == headings

    return Kind(noun, matches)


def glance(file: Path, size: int = 1 << 16) -> bytes:
    """The start of a file, unpacked if its name ends in ``.gz``."""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        return stream.read(size)


_MAKER = re.compile(rb"(Software\0|/Creator \(|<dc:title>)edgesat \d")
FIT = json_kind("saved fit", "schema verdict models provenance", "schema seed fits")
REPORT = Kind("report", lambda file: "· edgesat</title>".encode() in glance(file))
PLOT = Kind("plot", lambda file: _MAKER.search(file.read_bytes()))
# For a name that the user did not type: whatever has that name is kept.
UNASKED = Kind("", lambda _: False)


def write_result(
    path: PathLike,
    content: str | bytes | pl.DataFrame | Figure | Callable[[IO[bytes]], object],
    kind: Kind,
    *,
    force: bool = False,
) -> None:
    """Write text, a table, a figure, or what a function writes to a stream.

    A table is Parquet (``.parquet``), TSV (``.tsv``, ``.txt``) or else CSV, where text that a
    spreadsheet would run as a formula gets a leading apostrophe.

    Raises
    ------
    OutputError
        If it cannot be written or, without `force`, would replace a file of another kind.
    """
    check_output(path, kind=kind, force=force)
    suffix = Path(path).suffix.lower()
    with whole_file(path) as draft, draft.open("wb") as stream:
        if isinstance(content, str | bytes):
            stream.write(content.encode() if isinstance(content, str) else content)
        elif callable(content):
            content(stream)
        elif hasattr(content, "savefig"):
            from matplotlib import rc_context

            maker = {"Software" if suffix == ".png" else "Creator": f"edgesat {__version__}"}
            with rc_context({"pdf.fonttype": 42}):  # Journals refuse the default, Type 3.
                content.savefig(stream, format=suffix[1:], dpi=300, metadata=maker)
        else:
            stream.write(_table_bytes(content, suffix))


def write_each(*writes: Callable[[], object]) -> None:
    """Make every write, even after one has failed; then raise for those that did."""
    failures: list[Exception] = []
    for write in writes:
        try:
            write()
        except Exception as error:
            failures.append(error)
    if len(failures) > 1 and all(isinstance(error, OutputError) for error in failures):
        raise OutputError("; ".join(map(str, failures)))
    if failures:
        raise failures[0]


def check_output(
    path: PathLike, inputs: Iterable[PathLike] = (), kind: Kind | None = None, force: bool = False
) -> None:
    """Raise OutputError now, before any long work, if `path` cannot or must not be written.

    `force` allows a file of another kind to be replaced, but never one of the `inputs`.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    with _as_output_error(f"write {path}"):
        if not target.parent.is_dir():
            raise FileNotFoundError(f"there is no folder {Path(path).parent}")
        if not os.access(target.parent, os.W_OK | os.X_OK):
            raise PermissionError("its folder is read-only")
        if not target.exists():
            return
        sources = (Path(split_part(source)[0]).expanduser() for source in inputs)
        if any(source.exists() and target.samefile(source) for source in sources):
            raise FileExistsError("it is an input; choose another name")
        if not target.is_file():
            raise OSError("it is a folder" if target.is_dir() else "it is not a regular file")
        if not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        with suppress(OSError, ValueError, EOFError, RecursionError, zlib.error):
            if not kind or force or not target.stat().st_size or kind.matches(target):
                return
        what = f", and is not a {kind.noun} that edgesat wrote" if kind and kind.noun else ""
        advice = f"choose another name, or replace it with {spell('force', True)}"
        raise FileExistsError(f"it exists{what}; {advice}")


def make_folder(folder: PathLike) -> Path:
    """Make a folder for results, if it is missing."""
    with _as_output_error(f"make the folder {folder}"):
        (made := Path(folder).expanduser()).mkdir(parents=True, exist_ok=True)
    return made


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` if all goes well."""
    check_output(path)
    target = Path(os.path.realpath(Path(path).expanduser()))
    draft = target.with_name(f".edgesat-{secrets.token_hex(6)}{Path(path).suffix}")
    _drafts.add(draft)
    try:
        with _as_output_error(f"write {path}"):
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:  # Or a crash could leave an empty file in place.
                os.fsync(written.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


def discard_drafts() -> None:
    """Remove every half-written file, as a process must that ends without unwinding."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def split_part(source: PathLike) -> tuple[PathLike, str | None]:
    """Split ``book.xlsx#Edges`` or ``data.zip#edges.csv`` into the file and its part."""
    holders = "xls[xm]|mat|npz|zip|tar|t?gz|bz2|xz"
    parts = re.fullmatch(rf"(?i)(.*?\.(?:{holders}))#(.+)", os.fspath(source))
    return (parts[1], parts[2]) if parts and not os.path.lexists(source) else (source, None)


def shield_formulas(text: pl.Series) -> pl.Series:
    """Put an apostrophe before each entry that a spreadsheet would run as a formula."""
    formula = text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER)
    return ("'" + text).zip_with(formula.fill_null(False), text).alias(text.name)


def unshield_formulas(text: pl.Series) -> pl.Series:
    """Undo `shield_formulas`. Text that it cannot have produced is left alone."""
    if not text.str.starts_with("'").any():
        return text
    bare = text.str.replace(f"^'({_FORMULA[1:]})", "$1")
    return bare if shield_formulas(bare).equals(text) else text


def _table_bytes(frame: pl.DataFrame, suffix: str) -> bytes:
    import polars as pl

    # By way of memory, since Polars reports a full disk in errors of its own.
    if suffix == ".parquet":
        frame.write_parquet(buffer := io.BytesIO())
        return buffer.getvalue()
    text = frame.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    safe = frame.with_columns(shield_formulas(column) for column in text)
    table = safe.write_csv(separator="\t" if suffix in (".tsv", ".txt") else ",")
    # Without a byte-order mark, Excel takes UTF-8 for a legacy code page.
    return table.encode("ascii" if table.isascii() else "utf-8-sig")


@contextmanager
def _as_output_error(act: str) -> Iterator[None]:
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"cannot {act}: {error.strerror or error}") from error
