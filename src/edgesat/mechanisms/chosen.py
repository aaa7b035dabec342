"""Read the attributes that a user names, and refuse those that could show nothing."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import scipy

from edgesat.errors import InputError, ParameterError
from edgesat.mechanisms.attribute import AXES, Attribute
from edgesat.network import FloatArray, Network
from edgesat.support.keywords import spell
from edgesat.support.text import listed

Names = Iterable[str] | str | None

DISTANCE = "distance"
_MOST_CODES = 8
"""Whole numbers with no more values than this are read as categories."""
_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "long", "lng", "longitude"}
_EARTH_KM = 6371.0
_CLOSEST = 0.02
"""Distances count down to this quantile of those between a place and its nearest other."""


def as_names(names: Names) -> tuple[str, ...]:
    listing = names.split(",") if isinstance(names, str) else names or ()
    return tuple(dict.fromkeys(str(name).strip() for name in listing))


def choose_attributes(network: Network, attributes: Names, position: Names) -> list[Attribute]:
    """Each name may end in ``:number`` or ``:categories``. A position comes last."""
    names, axes = as_names(attributes), as_names(position)
    chosen = [_attribute(network, name) for name in names]
    for one, other in combinations(chosen, 2):
        if one.name == other.name or _say_the_same(one, other):
            raise InputError(
                f"{one.name!r} and {other.name!r} say the same of every node, so their effects "
                "cannot be told apart: name only one"
            )
    if axes and any(each.name == DISTANCE for each in chosen):
        raise ParameterError(f"the position is reported as {DISTANCE!r}: rename that attribute")
    return [*chosen, _position(network, axes)] if axes else chosen


def numbers_of(network: Network, name: str) -> FloatArray:
    column = _column(network, name)
    if column.dtype == object:
        raise InputError(f"{name!r} must hold numbers, but it holds text")
    return column


def _column(network: Network, name: str) -> np.ndarray:
    if name not in network.attributes:
        others = listed(map(repr, network.attributes), most=20)
        advice = f"they have {others}" if others else f"give them with {spell('node_table')}"
        raise ParameterError(f"the nodes have no attribute {name!r}: {advice}")
    column = network.attributes[name]
    if column.dtype != object and np.isinf(column).any():
        raise InputError(f"{name!r} holds an infinite value")
    return column


def _attribute(network: Network, name: str) -> Attribute:
    stem, _, asked = name.rpartition(":")
    is_asked = asked in ("number", "categories") and name not in network.attributes
    name, asked = (stem, asked) if is_asked else (name, "")
    column = numbers_of(network, name) if asked == "number" else _column(network, name)
    is_text, values = column.dtype == object, np.full(network.n_nodes, np.nan)
    known = np.array([cell is not None and cell == cell for cell in column.tolist()])
    kinds, values[known] = np.unique(
        column[known].astype(str if is_text else float), return_inverse=True
    )
    if len(linked := np.unique(values[known & (network.degrees > 0)])) < 2:
        found = f"the one value {kinds[int(linked[0])].item()!r}" if len(linked) else "only blanks"
        raise InputError(f"{name!r} has {found} for all linked nodes, so it cannot tell them apart")
    if not is_text and asked != "categories" and (asked or not _are_codes(network, column, kinds)):
        unit = float(column[known].std())
        return Attribute(name=name, reading="number", values=column[:, None], unit=unit)
    if len(kinds) == known.sum():
        raise InputError(f"{name!r} has a different value for every node, so no two are alike")
    return Attribute(
        name=name,
        reading="categories",
        values=values[:, None],
        labels=tuple(kind if is_text else f"{kind:.15g}" for kind in kinds.tolist()),
        is_ordered=not is_text and len(kinds) <= _MOST_CODES,
    )


def _are_codes(network: Network, column: FloatArray, kinds: FloatArray) -> bool:
    """Many whole numbers are codes if equal ones link, and the next ones hardly more than any."""
    if len(kinds) == 2 or (kinds % 1).any() or len(kinds) == np.isfinite(column).sum():
        return len(kinds) == 2
    if len(kinds) <= _MOST_CODES:
        return True
    ranks = np.searchsorted(kinds, column[network.edges][np.isfinite(column[network.edges]).all(1)])
    ends = np.bincount(ranks.ravel(), minlength=len(kinds)) / max(ranks.size, 1)
    equal, beside = (np.sum(np.ptp(ranks, axis=1) == gap) + 10 for gap in (0, 1))
    by_chance = len(ranks) * np.array([ends @ ends, 2 * ends[1:] @ ends[:-1]]) + 10
    return bool(equal / by_chance[0] > max(2, (beside / by_chance[1]) ** 3))


def _say_the_same(one: Attribute, other: Attribute) -> bool:
    both = np.hstack([one.values, other.values])[one.is_known & other.is_known]
    counts = {len(np.unique(each, axis=0)) for each in (both, *both.T)}
    if len(counts) > 1 or max(counts) < 2:
        return False
    return one.reading + other.reading != "numbernumber" or abs(np.corrcoef(both.T)[0, 1]) > 0.9999


def _position(network: Network, axes: tuple[str, ...]) -> Attribute:
    if len(axes) > AXES:
        raise ParameterError(f"a position has at most {AXES} coordinates, got {len(axes)}")
    places = np.column_stack([numbers_of(network, name) for name in axes])
    north, east = (
        [at for at, name in enumerate(axes) if name.lower() in names]
        for names in (_LATITUDE, _LONGITUDE)
    )
    if on_globe := bool(north and east and len(axes) == 2):
        if (np.abs(places[:, north + east]) > [90, 360]).any():
            raise InputError(f"{listed(map(repr, axes))} hold values too large for degrees")
        up, around = np.radians(places[:, north + east]).T
        flat = np.cos(up) * [np.cos(around), np.sin(around)]
        places = _EARTH_KM * np.column_stack([*flat, np.sin(up)])
    distinct = np.unique(places[np.isfinite(places).all(axis=1)], axis=0)
    if len(distinct) < 3:
        raise InputError(f"{listed(map(repr, axes))} must give at least three different places")
    nearest = np.asarray(scipy.spatial.KDTree(distinct).query(distinct, 2)[0])[:, 1]
    return Attribute(
        name=DISTANCE,
        reading="position",
        values=places,
        labels=("latitude", "longitude") if on_globe else axes,
        unit=float(np.quantile(nearest, _CLOSEST)),
    )
