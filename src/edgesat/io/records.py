"""Links as any source lists them, and the one way in which they become a simple graph."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import NOTHING, Request
from edgesat.network import FloatArray, Network, Origin, arc_keys, first_rows, pair_keys
from edgesat.support.keywords import spell
from edgesat.support.memory import require_memory
from edgesat.support.text import counted

MAX_NODES = 100_000_000
_NEARLY_ALL = 0.9
# Fewer nodes than this are often all linked, whatever their weights mean.
_FEW_NODES = 6
# What surveys write for an answer that is missing. In SIENA, 10 is a tie that cannot exist.
_CODES = (9, 10, 77, 88, 97, 98, 99, 999, 9999, 1e38, -9, -77, -88, -98, -99, -999, -9999, -1)


@dataclass(frozen=True, eq=False)
class Records:
    """Pairs of node numbers, with their loops, repeats and weights. A missing weight is NaN."""

    n_nodes: int
    ends: NDArray[Any]
    reading: str
    _: KW_ONLY
    source: str = Origin.source
    names: Sequence[str] | None = None
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    weights: FloatArray | None = None
    zero_is_edge: bool = False  # Whether the weights describe edges but do not decide them.
    times: FloatArray | None = None
    time_zero: int = 0
    sequences: tuple[NDArray[np.int32], ...] | None = None
    directed: bool | NDArray[np.bool_] | None = None  # As declared, of all records or of each.
    first_mode: NDArray[np.bool_] | None = None  # Of two kinds of node, those of the first.
    modes: tuple[tuple[str, ...], ...] = (("rows", "1"), ("columns", "2"))  # Words for each kind.
    sparse: bool | None = None  # Of a matrix, whether it was stored without its zeros.
    notes: tuple[str, ...] = ()

    def take(self, rows: NDArray[Any], *notes: str) -> "Records":
        """Only these records, among the same nodes."""
        if rows.dtype == bool and rows.all():
            return replace(self, notes=(*self.notes, *notes))
        values = {name: getattr(self, name) for name in ("weights", "times", "directed")}
        values = {name: x[rows] for name, x in values.items() if isinstance(x, np.ndarray)}
        # For pairs, these are several times faster than indexing.
        ends = self.ends.compress(rows, 0) if rows.dtype == bool else self.ends.take(rows, 0)
        return replace(self, ends=ends, notes=(*self.notes, *notes), **values)


def to_network(records: Records, request: Request) -> Network:
    """Settle the kinds of node, the weights and the order; then drop loops and repeats."""
    check_node_count(records.n_nodes)
    if not records.n_nodes:
        raise InputError("it holds no nodes")
    records = replace(records, ends=np.asarray(records.ends, dtype=np.int32).reshape(-1, 2))
    records = _weigh(_settle_modes(_direct(records, request), request), request)
    if request.project is not None:
        request.refuse("a projection, whose links have no direction", "directed")
        records = _project(records, str(request.project))
    if records.times is not None and (np.diff(records.times) < 0).any():
        records = records.take(np.argsort(records.times, kind="stable"))
    return _simplify(records, request.directed)


def _direct(records: Records, request: Request) -> Records:
    """Where direction is kept, an undirected link among directed ones runs both ways."""
    if records.directed is None or not len(records.ends):
        return records
    one_way = np.broadcast_to(records.directed, len(records.ends))
    if not one_way.any():
        request.refuse("data that declare their edges undirected", "directed")
    elif request.directed and not one_way.all():
        rows = np.repeat(np.arange(len(one_way)), 2 - one_way)
        records, back = records.take(rows), np.diff(rows, prepend=-1) == 0
        records.ends[back] = records.ends[back, ::-1]
    return replace(records, directed=bool(one_way.any()))


def check_node_count(n_nodes: int) -> None:
    """Refuse more than `MAX_NODES` nodes."""
    if n_nodes > MAX_NODES:
        raise InputError(f"it declares {n_nodes:,} nodes, above the limit of {MAX_NODES:,}")
    require_memory(24 * n_nodes, f"its {n_nodes:,} nodes", InputError)


def matrix_records(matrix: Any, reading: str, request: Request, **fields: Any) -> Records:
    """The entries of a dense or COO matrix. One that is not square has two modes."""
    request.refuse("a matrix", "columns", "time", "split")
    (height, width), sparse = matrix.shape, hasattr(matrix, "coords")
    check_node_count(max(height, width))
    places = matrix.coords if sparse else np.nonzero(matrix := np.asarray(matrix))
    ends, weights = np.column_stack(places).astype(int), matrix.data if sparse else matrix[places]
    weights = np.abs(weights) if weights.dtype.kind == "c" else weights.astype(float)
    found = Records(height, ends, reading, weights=weights, sparse=sparse, **fields)
    if request.has_modes or height != width:
        ends[:, 1] += height
        return replace(found, n_nodes=height + width, first_mode=np.arange(height + width) < height)
    # A cheap digest of each entry: its place, mixed with its value to seven digits.
    values = weights.astype(np.float32).view(np.uint32) * np.int64(0x1E3779B97F4A7C15)
    forward, backward = (np.sort(arc_keys(arcs) ^ values) for arcs in (ends, ends[:, ::-1]))
    if np.array_equal(forward, backward) and not request.directed:
        return found.take(ends[:, 0] >= ends[:, 1])
    sides = np.sign(ends[:, 0] - ends[:, 1])[np.nan_to_num(weights) != 0]
    return replace(found, directed=(1 in sides and -1 in sides) or None)


def number_labels(*columns: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Number labels in order of first appearance, reading across the columns row by row.

    Returns the numbers, a column for each given, and the distinct labels as text.
    """
    if len({column.dtype for column in columns}) > 1:
        columns = tuple(column.cast(pl.String) for column in columns)
    labels = pl.concat(columns)
    if (keys := _small_integers(labels)) is None:
        categories = pl.Categorical(pl.Categories.random())
        keys = labels.cast(pl.String).cast(categories).to_physical().to_numpy()
    keys = keys.reshape(len(columns), -1).T.ravel()
    first = np.full(int(keys.max(initial=0)) + 1, len(keys), dtype=np.uint32)
    np.minimum.at(first, keys, np.arange(len(keys), dtype=np.uint32))
    debuts = np.sort(first[first < len(keys)])
    numbers = np.empty(len(first), dtype=np.int32)
    numbers[keys[debuts]] = np.arange(len(debuts))
    row, column = np.divmod(debuts, len(columns))
    names = labels.gather(column * len(columns[0]) + row).cast(pl.String)
    return numbers[keys].reshape(-1, len(columns)), names


def distinct_names(labels: Sequence[object]) -> list[str] | None:
    """The labels as text, if they name every node and tell them all apart."""
    names = [str(label) for label in labels if label is not None and label != ""]
    return names if len(set(names)) == len(labels) else None


def _small_integers(labels: pl.Series) -> NDArray[np.uint32] | None:
    """The labels as indices into a short array, which is many times faster than hashing them."""
    if labels.head(100).cast(pl.UInt32, strict=False).null_count():
        return None
    numbers = labels.cast(pl.UInt32, strict=False)
    if numbers.null_count() or (numbers > 4 * len(labels)).any():
        return None
    padded = labels.dtype == pl.String and (labels.filter(labels < "1") != "0").any()
    return None if padded else numbers.to_numpy()  # 007 and +7 are not 7.


def _settle_modes(records: Records, request: Request) -> Records:
    first, ends = records.first_mode, records.ends
    if first is None and request.has_modes:
        first = np.isin(np.arange(records.n_nodes), ends[:, 0])
    sound = first is not None and first.any() > first.all() and np.not_equal(*first[ends.T]).all()
    if request.has_modes and not sound:
        raise InputError("it is not two-mode: it has links among nodes of the same kind")
    return replace(records, first_mode=first if sound else None)


def _weigh(records: Records, request: Request) -> Records:
    if (weights := records.weights) is None:
        request.refuse("data that have no weights", "min_weight")
        return records
    weights = np.where(np.isin(weights, request.codes), np.nan, weights)
    present = ~np.isnan(weights) & (weights != 0) | records.zero_is_edge
    least, notes = request.min_weight, []
    if absent := int((~present).sum()):
        notes.append(f"A zero or missing weight was taken as no edge {counted(absent, 'time')}.")
    if least is None:
        stated = records.take(present)
        if not request.missing and not records.zero_is_edge:
            _require_no_codes(stated, weights[present], records.sparse is not None or absent > 0)
        _require_no_threshold(stated, weights[present])
    else:
        light, present = present & ~(weights >= least), present & (weights >= least)
        notes.append(f"Left out {counted(int(light.sum()), 'link')} of weight below {least:g}.")
    if (weights[present] != 1).any():
        negative = int((weights[present] < 0).sum())
        signs = f", of which {negative:,} negative" if negative else ""
        notes.append(f"Weights ignored on {counted(int(present.sum()), 'link')}{signs}.")
    return records.take(present, *notes)


def _require_no_codes(records: Records, weights: FloatArray, has_zeros: bool) -> None:
    """Stop where a survey's code for a missing answer would pass for a weight."""
    if not (coded := np.isin(weights, _CODES)).any() and has_zeros:
        coded = weights == weights.max(initial=3)  # Any other code shows only as a whole row.
    codes, others = np.unique(weights[coded]), weights[~coded & (weights != 11)]  # A fixed tie.
    if not len(codes):
        return
    small = has_zeros and len(others) > 0 and np.isin(others, range(1, 8)).all()
    whole_row = np.bincount(records.ends[coded].ravel()).max() >= records.n_nodes - 1 > 3
    stands_out = codes[0] in _CODES[:-1] and ((others == 1).all() or abs(codes).max() > 10)
    if weights.min() < -9 and (coded & (weights < -9))[weights < 0].all():
        codes = codes[codes < 0]
    elif not (small and (whole_row or stands_out)):
        return
    yes, no = spell("missing", ",".join(f"{x:g}" for x in codes)), spell("missing", NOTHING)
    raise InputError(f"{codes[0]:g} may be a code for no answer; give {yes} if so, or {no} if not")


def _require_no_threshold(records: Records, weights: FloatArray) -> None:
    """Stop where a weight's mere presence cannot be what makes an edge."""
    n, first, loops = records.n_nodes, records.first_mode, np.equal(*records.ends.T)
    pairs = n * (n - 1) / 2 if first is None else int(first.sum()) * int((~first).sum())
    between = weights[~loops]
    negative = between[between < 0]
    # Beyond ±1, signs mean nothing in a sparse matrix, or where all are the same.
    idle = records.sparse or len(negative) == len(between)
    graded = len(between) >= _NEARLY_ALL * pairs > 1 and records.times is None and np.ptp(between)
    full = graded and (n >= _FEW_NODES or (loops.sum() == n and (between % 1).any()))
    if full and pl.Series(pair_keys(records.ends[~loops])).n_unique() >= _NEARLY_ALL * pairs:
        doubt = "nearly every pair of nodes has a weight"
    elif (negative % 1).any() and not (records.zero_is_edge or (idle and abs(between).max() > 1)):
        doubt = "some weights are negative, and may or may not be edges"
    else:
        return
    advice = f"give a threshold with {spell('min_weight')}, the least weight that is an edge"
    raise InputError(f"{doubt} (they run from {between.min():g} to {between.max():g}); {advice}")


def _project(records: Records, wanted: str) -> Records:
    """Link the nodes of one kind that share a partner, from when the later of two joined it."""
    chosen = [wanted.strip().casefold() in map(str.casefold, words) for words in records.modes]
    if sum(chosen) != 1 or records.first_mode is None:
        kinds = " or ".join(spell("project", words[all(chosen)]) for words in records.modes)
        raise InputError(f"{wanted!r} does not name one kind of node; give {kinds}")
    kept = records.first_mode == chosen[0]
    member, partner = np.where(kept[records.ends[:, :1]], records.ends, records.ends[:, ::-1]).T
    joins = pl.DataFrame({"node": (np.cumsum(kept) - 1)[member], "partner": partner})
    joins = joins.with_columns(time=0.0 if records.times is None else pl.Series(records.times))
    joins = joins.group_by("node", "partner", maintain_order=True).min()
    shared = int((np.bincount(joins["partner"]) ** 2).sum())
    require_memory(80 * shared, f"its projection, of {shared // 2:,} links,", InputError)
    links = joins.join(joins, on="partner", maintain_order="left_right")
    links = links.filter(pl.col("node") < pl.col("node_right"))
    times = links.select("time", "time_right").max_horizontal().to_numpy()
    return Records(
        int(kept.sum()),
        links.select("node", "node_right").to_numpy().astype(np.int32, order="C"),
        f"{records.reading}, projected onto {records.modes[chosen[1]][0]}",
        names=records.names and [records.names[node] for node in np.flatnonzero(kept).tolist()],
        times=None if records.times is None else times,
        attributes={name: values[kept] for name, values in records.attributes.items()},
        **{name: getattr(records, name) for name in ("source", "time_zero", "notes")},
    )


def _simplify(records: Records, directed: bool) -> Network:
    """Drop loops and keep the first of each repeated link, whatever its direction."""
    links = records.take(~(loops := np.equal(*records.ends.T)))
    ends, keys = np.ascontiguousarray(links.ends), pair_keys(links.ends)
    # Sorting finds the few repeats far faster than hashing every key.
    repeats = (rising := np.sort(keys))[1:][np.diff(rising) == 0]
    suspects = np.flatnonzero(pl.Series(keys).is_in(pl.Series(repeats).implode()))
    _, earliest, pair = np.unique(keys[suspects], return_index=True, return_inverse=True)
    owners = np.arange(len(ends))
    owners[suspects] = firsts = suspects[earliest][pair]
    keep = owners == np.arange(len(ends))
    sums = None if links.weights is None else 1.0 * np.bincount(owners, links.weights, len(ends))

    notes, names = list(records.notes), records.names
    arcs = ends[first_rows(arc_keys(ends))] if directed else None
    mutual = len(np.unique(firsts[ends[suspects, 0] != ends[firsts, 0]]))
    if not directed and records.directed and len(loops):
        notes.append(f"Direction ignored on {counted(len(loops), 'link')}.")
    if not directed and mutual and records.sequences is None:
        notes.append(f"{counted(mutual, 'pair')} of nodes linked both ways became one edge each.")
    if len(notes) > len(records.notes) and records.directed is not False:
        notes.append(f"To keep direction, give {spell('directed', True)}.")
    if (first := records.first_mode) is not None:
        kinds = [words[0] for words in records.modes]
        sizes = f"{first.sum():,} {kinds[0]}, {(~first).sum():,} {kinds[1]}"
        notes.append(f"Two kinds of node: {sizes}.")
        if names is not None and len(set(names)) < len(names):
            kinds = ["left", "right"] if kinds[0] == kinds[1] else kinds
            names = [f"{kinds[not side]} {name}" for side, name in zip(first, names, strict=True)]
    ordered = links.times is not None or links.sequences is not None
    origin = Origin(source=records.source, reading=records.reading, notes=tuple(notes))
    kept = int(keep.sum()) if arcs is None else len(arcs)
    return Network.trusted(
        n_nodes=records.n_nodes,
        edges=np.compress(keep, ends, axis=0),
        names=names,
        weights=None if sums is None else sums[keep],
        ordered=ordered,
        times=None if links.times is None else links.times[keep],
        contacts=ends if ordered else None,
        contact_times=links.times,
        sequences=links.sequences,
        two_mode=first is not None,
        arcs=arcs,
        attributes=records.attributes,
        time_zero=records.time_zero,
        origin=replace(origin, loops_dropped=int(loops.sum()), repeats_merged=len(ends) - kept),
    )
