"""Reduce any list of links to a simple undirected graph, and count what that took."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.io import limits
from edgesat.network import FloatArray, IntArray, Network, Origin


def counted(count: int, noun: str) -> str:
    """Return a count with its noun: ``1 row``, ``1,200 rows``, ``2 entries``."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def simple_graph(
    n_nodes: int,
    links: NDArray[Any] | Sequence[Any],
    *,
    reading: str,
    names: Sequence[str] | None = None,
    times: FloatArray | None = None,
    ordered: bool = False,
    sequences: tuple[NDArray[np.int32], ...] | None = None,
    two_mode: bool = False,
    directed: int = 0,
    weighted: int = 0,
    notes: Iterable[str] = (),
) -> Network:
    """Drop loops and keep the first of each repeated link, whatever its direction.

    Parameters
    ----------
    links : array of shape (K, 2)
        Node numbers below `n_nodes`.
    times : ndarray, optional
        One for each link, in increasing order.
    directed, weighted : int
        How many links had a direction or a weight, for the notes.
    """
    limits.check_node_count(n_nodes)
    ends = np.asarray(links, dtype=np.int32).reshape(-1, 2)
    left, right = ends[:, 0], ends[:, 1]
    pairs = np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)
    keep = left != right
    n_loops = len(ends) - int(keep.sum())
    suspects = np.flatnonzero(keep & _occurs_twice(pairs))
    keep[suspects] = pl.Series(pairs[suspects]).is_first_distinct().to_numpy()
    arcs = pl.Series(left[suspects].astype(np.int64) << 32 | right[suspects])
    mutual = arcs.n_unique() - int(keep[suspects].sum())

    said = list(notes)
    if directed:
        said.append(f"Direction ignored on {counted(directed, 'link')}.")
    if mutual and not (ordered and directed):
        said.append(f"{counted(mutual, 'pair')} of nodes linked both ways became one edge each.")
    if weighted:
        said.append(f"Weights ignored on {counted(weighted, 'link')}.")
    edges = np.compress(keep, ends, axis=0)
    in_order = ordered or times is not None
    return Network.trusted(
        n_nodes=n_nodes,
        edges=edges,
        names=names,
        ordered=in_order,
        contacts=ends[left != right] if in_order else None,
        contact_times=None if times is None else times[left != right],
        sequences=sequences,
        two_mode=two_mode,
        times=None if times is None else times[keep],
        origin=Origin(
            reading=reading,
            loops_dropped=n_loops,
            repeats_merged=len(ends) - n_loops - len(edges),
            notes=tuple(said),
        ),
    )


def number_labels(*columns: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Number labels in order of first appearance, reading across the columns row by row.

    Returns the numbers, a column for each given, and the distinct labels as text.
    """
    if len({column.dtype for column in columns}) > 1:
        columns = tuple(column.cast(pl.String) for column in columns)
    labels = pl.concat(columns)
    keys = _small_integers(labels)
    if keys is None:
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


def distinct_names(*candidates: Sequence[object]) -> list[str] | None:
    """Return the first list of labels that names every node and tells them all apart."""
    for labels in candidates:
        names = [str(label) for label in labels if label is not None and label != ""]
        if len(set(names)) == len(labels):
            return names
    return None


def _small_integers(labels: pl.Series) -> NDArray[np.uint32] | None:
    """The labels as indices into a short array, which is many times faster than hashing them."""
    text = labels.dtype == pl.String
    if not (text or labels.dtype.is_integer()):
        return None
    if labels.head(100).cast(pl.UInt32, strict=False).null_count():
        return None
    numbers = labels.cast(pl.UInt32, strict=False)
    if numbers.null_count() or (numbers > 4 * len(labels)).any():
        return None
    if text and (labels.filter(labels < "1") != "0").any():  # 007 and +7 are not 7.
        return None
    return numbers.to_numpy()


def _occurs_twice(keys: IntArray) -> NDArray[np.bool_]:
    # Sorting finds the repeats far faster than hashing every key.
    rising = np.sort(keys)
    repeated = pl.Series(rising[1:][rising[1:] == rising[:-1]])
    return pl.Series(keys).is_in(repeated.implode()).to_numpy()
