"""From a file's bytes to its content: compression, archives and text."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from edgesat.errors import InputError
from edgesat.io.options import SUFFIXES, parsing
from edgesat.support.keywords import spell
from edgesat.support.memory import require_memory
from edgesat.support.text import counted

MAX_BYTES = 2 << 30
MAX_RATIO = 100
ANY_RATIO_BYTES = 256 << 20
MAX_ARCHIVE_DEPTH = 3

_PACKERS: Any = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY&SY": bz2.open, rb"\xfd7zXZ\x00": lzma.open}
_TWO_TABLES = {"edges.csv", "nodes.csv"}  # As Netzschleuder packs a network.
_FOREIGN = re.compile(rb"[\x80-\xff]{4}")
_BYSTANDER = re.compile(
    r"(?i)(^|/)(__MACOSX/|\.[^./]|readme|licen[cs]e|(meta|ent)\.(?![ct]sv|txt))|\.(html?|md|pdf)$"
)


def check_size(size: int, packed: int = MAX_BYTES) -> None:
    """Refuse content that is too large, or large and packed far tighter than real data."""
    if size > MAX_BYTES:
        raise InputError(f"unpacked, it is larger than the limit of {MAX_BYTES >> 30} GiB")
    if size > max(ANY_RATIO_BYTES, MAX_RATIO * packed):
        raise InputError(f"it grows past the limit of {MAX_RATIO} times its size; unpack it first")
    require_memory(2 * size, "its content", InputError)


def unpack(content: bytes, name: str, part: str | None) -> tuple[bytes, str, str | None]:
    """Undo gzip, bzip2, xz, zip and tar, taking the file `part` of an archive.

    Returns the content, its name, and `part` if that is still to be found in a workbook.
    """
    outer = name
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        opener = next((f for magic, f in _PACKERS.items() if re.match(magic, content)), None)
        with parsing("archive"):
            stream: Any
            if opener:
                stream, name = opener(io.BytesIO(content)), re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)
            elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                archive = zipfile.ZipFile(io.BytesIO(content))
                if {"xl/workbook.xml", "format.npy"} & set(archive.namelist()):
                    return content, name, part
                name = _choose(archive.namelist(), outer, part)
                stream, part = archive.open(name), None
            elif content.startswith((b"ustar\0", b"ustar  \0"), 257):
                tar = tarfile.TarFile(fileobj=io.BytesIO(content))
                name = _choose([m.name for m in tar if m.isfile()], outer, part)
                stream, part = tar.extractfile(name), None
            elif part is not None and not content.startswith(b"MATLAB"):
                raise InputError(f"it is no archive or workbook, so it has no part {part!r}")
            else:
                return content, name, part
            # No declared size can be trusted, so it is measured before anything is kept.
            while stream.read(1 << 20):
                check_size(stream.tell(), len(content))
            stream.seek(0)
            content = stream.read()
    raise InputError(f"it is packed more than {MAX_ARCHIVE_DEPTH} times over")


def decode(content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Return a file's text, with Unix line ends and accents in one spelling, and any notes."""
    require_memory(8 * len(content), "its text", InputError)
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?!(?i:utf))([\w-]+)", content)
    encoding = encoding or (declared[1].decode() if declared else None)
    try:
        errors = "strict" if encoding else "edgesat-western"
        text = content.decode(codec := encoding or json.detect_encoding(content), errors)
    except (UnicodeError, LookupError) as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = f"name its encoding, as in {spell('encoding', 'cp1251')} or shift_jis"
        raise InputError(f"line {line} is not {encoding or 'Unicode'} text; {advice}") from None
    strays = 0 if text.isascii() else len(text) - len(content.decode(codec, "ignore"))
    note = f"Read {counted(strays, 'byte')} outside UTF-8 as Windows-1252. If names look wrong, "
    note += f"give the encoding, such as {spell('encoding', 'cp1250')} for Central Europe."
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} has a zero byte: it is binary or damaged")
    if not text or text.isspace():
        raise InputError("the file is empty")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.startswith("```"):  # As copied from a README. The line stays, to keep the count.
        text = re.sub(r"(?m)^```\w*$", "", text)
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").rstrip("\x1a")), [note][:strays]


def _western(error: Any) -> tuple[str, int]:
    """A byte outside UTF-8 is an accent as Excel saves it. A run of them is another script."""
    if error.encoding != "utf-8" or _FOREIGN.match(error.object, error.start):
        raise error
    return error.object[error.start : error.start + 1].decode("cp1252"), error.start + 1


codecs.register_error("edgesat-western", _western)


def name_a_part(kind: str, names: Sequence[str], file: str) -> InputError:
    """The error for a file that holds several files, sheets or arrays, or not the one named."""
    if not names:
        return InputError(f"it holds no data {kind}")
    held = f"several {kind}s" if names[1:] else f"one {kind}"
    return InputError(f'it holds {held} ({", ".join(names[:12])}); name one: "{file}#{names[0]}"')


def _choose(names: list[str], archive: str, part: str | None) -> str:
    # Collections ship a graph with its description, in a .txt file of the same name.
    graphs = [path for path in map(PurePosixPath, names) if path.suffix.lower() in SUFFIXES]
    about = {str(path.with_suffix(".txt")) for path in graphs}
    files = [n for n in names if n[-1:] != "/" and n not in about and not _BYSTANDER.search(n)]
    if part is None and {PurePosixPath(n).name for n in files} - {"gprops.csv"} == _TWO_TABLES:
        part = "edges.csv"
    found = files if part is None else [n for n in names if f"/{n}".endswith(f"/{part}")]
    if part not in found and len(found) != 1:
        raise name_a_part("file", files, archive)
    return part if part in found else found[0]
