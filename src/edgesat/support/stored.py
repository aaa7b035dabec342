"""Results stored as JSON, in a numbered format that later versions still read."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from edgesat.errors import InputError, ParameterError

Stored = TypeVar("Stored")

_DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError

Migration = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns the JSON of one format into that of the next, but for the format's number."""


def load_stored(
    path: str | os.PathLike[str],
    kind: type[Stored],
    *,
    key: str,
    noun: str,
    migrations: Sequence[Migration] = (),
    check: Callable[[Stored], object] = lambda _: None,
) -> Stored:
    """Read a `kind`, whose format is numbered under `key`. Reading never runs stored code.

    The first of the `migrations` leads from format 1 to 2, and the last to today's.
    Messages call the content a `noun`, such as "saved fit". `check` uses the result, and so
    fails where its parts have the right types but do not fit together.
    """
    if not isinstance(path, str | os.PathLike):
        raise ParameterError(f"the path of a {noun} is needed, got {type(path).__name__}")
    try:
        fields = msgspec.json.decode(Path(path).expanduser().read_bytes(), type=dict[str, Any])
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {noun}: {error}") from error
    found, newest = fields.get(key), len(migrations) + 1
    if type(found) is not int:
        raise InputError(f"{path} is not a {noun}: it has no number under {key!r}")
    if not 1 <= found <= newest:
        raise InputError(
            f"{path} holds a {noun} in format {found}, and this edgesat reads up to format {newest}"
        )
    try:
        for migrate in migrations[found - 1 :]:
            fields = migrate(fields)
        check(stored := msgspec.convert(fields | {key: newest}, kind, str_keys=True))
    except _DAMAGE as error:
        # A migration meets a damaged file before the types have been checked.
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a {noun}: {fault}") from error
    return stored
