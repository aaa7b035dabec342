"""What the attributes of a graph's nodes and edges mean, whichever format carried them."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records, distinct_names
from edgesat.io.tables import cells, headings
from edgesat.io.tables.cells import as_series
from edgesat.io.tables.table import frame_table

Attributes = Mapping[str, Sequence[Any]]

_COUNTER = re.compile(r"n?\d+")
_SIDES = {"0": True, "0.0": True, "false": True, "1": False, "1.0": False, "true": False}


def as_columns(items: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
    """From a mapping for each node or edge, a list for each key, with None where it is absent."""
    keys = dict.fromkeys(chain.from_iterable(items))
    return {str(key): [item.get(key) for item in items] for key in keys}


def _number_ends(ids: Sequence[Any], ends: Sequence[Any]) -> np.ndarray:
    """The place of each end among the nodes."""
    numbers = {node: i for i, node in enumerate(ids)}
    if None in numbers or len(numbers) < len(ids):
        node = next(node for i, node in enumerate(ids) if node is None or numbers[node] != i)
        raise InputError("a node has no id" if node is None else f"two nodes are {node!r}")
    try:
        return np.fromiter(map(numbers.__getitem__, ends), np.int32)
    except KeyError as stray:
        raise InputError(f"an edge ends at {stray}, which is not among the nodes") from None


def graph_records(
    reading: str, nodes: Attributes, edges: Attributes, request: Request, **fields: Any
) -> Records:
    """Find names, weights, times and two modes among attributes, which are None where absent.

    The nodes' ids stand under the key "", and so do those of all first and then all second ends.
    An edge that states no weight has a weight of 1.
    """
    request.refuse("a graph", "columns", "split")
    ids, ends = nodes[""], _number_ends(nodes[""], edges[""])
    # Where ids only count, as igraph's do, or the format has labels, a label is the name.
    counting = reading in ("GML", "GEXF") or all(map(_COUNTER.fullmatch, map(str, ids)))
    labels = fields.pop("labels", ["label", "name"] * counting + [""])
    named = ((key, distinct_names(nodes[key])) for key in labels if key in nodes)
    label, names = next((each for each in named if each[1]), ("", None))
    others = {k: x for k, x in nodes.items() if k not in ("", label) and x != names}
    plain = {k: as_series(x) for k, x in others.items() if not {dict, list} & set(map(type, x))}
    attributes, notes = cells.read_attributes(plain, request.missing)
    for key in [list(edges)[i] for i in headings.weight_columns(list(edges))[:1]]:
        column = as_series([1 if cell is None else cell for cell in edges[key]])
        if key != request.time and cells.is_weighty(column):
            table = frame_table(column.to_frame(), reading, "edge")
            fields["weights"] = cells.read_weights(table, 0, request)
            fields["zero_is_edge"] = headings.plain(key) not in ("weight", "weights")
    if (time := request.time) is not None:
        if str(time) not in edges:
            raise InputError(f"its edges have no {time!r}, only: {', '.join(filter(None, edges))}")
        table = frame_table(as_series(edges[str(time)]).to_frame(), reading, "edge")
        table.refuse(table.columns[0].is_null(), f"has no {time}, so its place in time is unknown")
        fields["times"], fields["time_zero"] = cells.read_times(table, 0)
        reading += f", ordered by {time}"
    # NetworkX marks two modes with "bipartite", and igraph with "type".
    marks = nodes.get("bipartite") or nodes.get("type") or ()
    sides = [_SIDES.get(str(mark).strip().lower()) for mark in marks]
    fields["first_mode"] = np.array(sides) if set(sides) == {True, False} else None
    fields |= {"names": names, "attributes": attributes, "notes": tuple(notes)}
    return Records(len(ids), ends.reshape(2, -1).T, reading, **fields)
