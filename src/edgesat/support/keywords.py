"""Name an option in a message as the caller would write it: a keyword, unless told otherwise."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Speller = Callable[[str, object], str]


def _as_keyword(name: str, value: object) -> str:
    written = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else value
    return f"{name}={'' if value is None else written}"


_spellers: list[Speller] = [_as_keyword]


def spell(name: str, value: object = None) -> str:
    """Write an option, with any value, for a message.

    >>> spell("format", "edges"), spell("two_mode", True), spell("time")
    ('format="edges"', 'two_mode=True', 'time=')
    """
    return _spellers[-1](name, value)


@contextmanager
def spelled_by(speller: Speller) -> Iterator[None]:
    """Within the block, let `speller` write the options that messages name."""
    _spellers.append(speller)
    try:
        yield
    finally:
        _spellers.pop()
