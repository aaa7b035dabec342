"""Gather the units of a comparison from folders, lists, mappings or one long table."""

import numbers
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgesat.errors import InputError, ParameterError
from edgesat.io.convert import as_data, as_units
from edgesat.io.options import Column, ReadOptions, parse_options
from edgesat.network import Data, EdgeArray, Values
from edgesat.support.keywords import spell
from edgesat.support.text import listed

# What systems and spreadsheets leave in a folder.
_LITTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx|icon\r", re.IGNORECASE)
# Records shorter than this are often the same by chance.
_FEWEST_ROWS_OF_A_COPY = 12
_RECORDED = ("edges", "weights", "contacts", "contact_times", "times", "degrees", "values")


@dataclass(frozen=True, kw_only=True, eq=False)
class Unit:
    """One recording or network. Units with the same `animal` are not independent.

    Once cut, it has its former `length` and, if it is a sequence, the `steps` that were kept.
    """

    group: str
    name: str
    animal: str | None
    data: Data
    length: int | None = None
    steps: EdgeArray | None = None

    @property
    def title(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def edges(self) -> int | None:
        return None if isinstance(self.data, Values) else self.data.n_edges

    @cached_property
    def sample(self) -> np.ndarray:
        """Its values, or its positive degrees."""
        data = self.data
        return data.values if isinstance(data, Values) else data.degrees[data.degrees > 0]


def gather_units(
    source: Any, group: Column | None, unit: Column | None, animal: Any, reading: ReadOptions
) -> list[Unit]:
    """Read every unit, in order. Any that cannot be read is an error that names it."""
    parse_options(**reading)
    if group is not None and unit is not None:
        units = _from_table(source, group, unit, animal, reading)
    elif group is not None or unit is not None:
        raise ParameterError(f"a long table needs both {spell('group')} and {spell('unit')}")
    else:
        groups = _groups(source).items()
        units = [each for name, members in groups for each in _read(name, members, reading)]
        if animal is not None:
            units = [replace(each, animal=_animal_in_name(each, str(animal))) for each in units]
    if len(names := {each.group for each in units}) < 2:
        found = f"only {min(names)}" if names else "none"
        raise InputError(f"a comparison needs two groups or more, and found {found}")
    values = [each.title for each in units if each.edges is None]
    if 0 < len(values) < len(units):
        raise InputError(f"networks cannot be compared with values, as in {listed(values, most=3)}")
    if bare := [each.title for each in units if each.edges == 0]:
        raise InputError(f"there are no edges to compare in {listed(bare, most=5)}")
    return units


def without_copies(units: Sequence[Unit]) -> tuple[list[Unit], tuple[str, ...]]:
    """Set apart the units that repeat one of their group, row for row: they are no replicates."""
    firsts: dict[object, Unit] = {}
    for unit in units:
        held = [getattr(unit.data, name, None) for name in _RECORDED]
        rows = [each for each in held if each is not None]
        rows += getattr(unit.data, "sequences", None) or ()
        content = [each.tobytes() for each in rows] + list(getattr(unit.data, "names", None) or ())
        is_long = max(map(len, rows)) >= _FEWEST_ROWS_OF_A_COPY
        firsts.setdefault((unit.group, *content) if is_long else unit, unit)
    kept = list(firsts.values())
    return kept, tuple(unit.title for unit in units if unit not in kept)


def _files_in(folder: Path) -> list[Path]:
    """List what a folder holds, without hidden files and the like."""
    try:
        return sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error


def _from_table(
    table: Any, group: Column, unit: Column, animal: Column | None, reading: ReadOptions
) -> list[Unit]:
    if isinstance(table, Mapping) or _is_folder(table):
        raise ParameterError(f"{spell('group')} and {spell('unit')} apply to one long table")
    if group in (unit, animal):
        raise ParameterError(f"the column {group} cannot name both the groups and their members")
    by = [group, unit] if animal in (None, unit) else [group, animal, unit]
    return [
        Unit(group=key[0], name=" ".join(key[1:]), animal=key[1], data=data)
        for key, data in as_units(table, by, **reading).items()
    ]


def _groups(source: Any) -> dict[str, Any]:
    if isinstance(source, Mapping):
        if len(set(map(str, source))) < len(source):
            raise ParameterError("two groups have the same name")
        return {str(name): members for name, members in source.items()}
    given = [source] if _is_path(source) else source
    table = f"a long table with {spell('group')} and {spell('unit')}"
    if not isinstance(given, Sequence) or not all(map(_is_path, given)):
        raise ParameterError(f"give a mapping of groups to their units, folders, or {table}")
    paths = [Path(os.path.abspath(Path(each).expanduser())) for each in given]  # noqa: PTH100
    for path, typed in zip(paths, given, strict=True):
        if not path.exists():
            raise InputError(f"there is no folder or file {typed}")
    if len(paths) == 1:
        paths = [each for each in _files_in(paths[0]) if each.is_dir()] if paths[0].is_dir() else []
        if not paths:
            raise InputError(f"{given[0]} is only one group: give a folder for each, or {table}")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("the same folder is given as two groups")
    return dict(zip(short_names(paths), paths, strict=True))


def short_names(paths: list[Path]) -> list[str]:
    """Keep only as many folders as tell the paths apart, since reports are sent to others."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    # A file's name need not be valid text, but JSON must be.
    return ["/".join(path.parts[-depth:]).encode(errors="replace").decode() for path in paths]


def _read(group: str, members: Any, reading: ReadOptions) -> Iterator[Unit]:
    if not (named := _members(members)):
        raise InputError(f"the group {group} is empty")
    for name, animal, member in named:
        try:
            yield Unit(group=group, name=name, animal=animal, data=as_data(member, **reading))
        except InputError as error:
            raise InputError(f"{group}/{name}: {str(error).removeprefix(f'{name}: ')}") from error


def _members(given: Any) -> list[tuple[str, str | None, Any]]:
    """Each unit's name, its animal as far as the name says, and its source."""
    if isinstance(given, Mapping):
        return [(str(name), str(name), member) for name, member in given.items()]
    if _is_folder(given):
        given = _files_in(Path(given).expanduser())
    is_one = _is_path(given) or not isinstance(given, Sequence | Iterator)
    members = [given] if is_one else list(given)
    if members and all(map(_is_row, members)):
        members = [members]
    if not all(map(_is_path, members)):
        return [(str(place), None, member) for place, member in enumerate(members, start=1)]
    paths = [Path(member).expanduser().absolute() for member in members]
    if len(set(paths)) < len(paths):
        raise InputError(f"{max(paths, key=paths.count).name} is given twice in one group")
    names = zip(short_names(paths), members, strict=True)
    return [(name, re.sub(r"(?i)\.[a-z]\w*(\.gz)?$", "", name), member) for name, member in names]


def _is_folder(source: Any) -> bool:
    return _is_path(source) and Path(source).expanduser().is_dir()


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_row(item: object) -> bool:
    """Whether this is a degree or an edge of one network, and not a unit of its own."""
    if isinstance(item, tuple | list) and len(item) == 2:
        return all(isinstance(end, str) or not isinstance(end, Iterable) for end in item)
    return isinstance(item, numbers.Number)


def _animal_in_name(unit: Unit, pattern: str) -> str:
    try:
        found = re.search(pattern, unit.name)
    except re.error as error:
        raise ParameterError(f"{spell('animal', pattern)} is not a pattern: {error}") from error
    if not (animal := found and found[min(found.re.groups, 1)]):
        raise InputError(f"{spell('animal', pattern)} finds nothing in the name of {unit.title}")
    return animal
