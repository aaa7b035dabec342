"""What the attributes of a graph's nodes and edges mean, whichever format carried them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import Records
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_series, is_weighty, read_times, read_weights
from edgesat.io.tables.table import frame_table

Attributes = Mapping[str, Sequence[Any]]

_SIDES = {"0": True, "0.0": True, "false": True, "1": False, "1.0": False, "true": False}


def graph_records(
    reading: str, nodes: Attributes, ends: Any, edges: Attributes, request: Request, **fields: Any
) -> Records:
    """Find weights, times and two modes among attributes, which are None where they are absent.

    `nodes` must have at least one. An edge that states no weight has a weight of 1.
    """
    request.refuse(f"{reading} input", "columns")
    ends = np.reshape(ends, (-1, 2))
    n_nodes, keys, weights, times = len(next(iter(nodes.values()))), list(edges), None, None
    wanted = {str(request.time): None, **{keys[i]: 1 for i in headings.weight_columns(keys)[:1]}}
    columns = {
        key: as_series([wanted[key] if cell is None else cell for cell in cells])
        if key in wanted and len(ends)
        else pl.repeat(None, len(ends), dtype=pl.String, eager=True)
        for key, cells in edges.items()
    }
    table = frame_table(pl.DataFrame(columns), reading, unit="edge")
    if request.time is not None:
        if str(request.time) not in edges:
            raise InputError(
                f"its edges have no {request.time!r}, only: {', '.join(keys) or 'ends'}"
            )
        times = read_times(table, keys.index(str(request.time)))
        reading += f", ordered by {request.time}"
    for column in headings.weight_columns(keys)[:1]:
        if is_weighty(table.columns[column]):
            weights = read_weights(table, column, exact=request.min_weight is not None)
    # NetworkX marks two modes with "bipartite", and igraph with "type".
    marks = nodes.get("bipartite") or nodes.get("type") or [None]
    sides = (
        [_SIDES.get(str(mark).strip().lower()) for mark in marks] if marks[0] is not None else []
    )
    return Records(
        n_nodes=n_nodes,
        ends=ends,
        reading=reading,
        weights=weights,
        times=times,
        first_mode=np.array(sides) if set(sides) == {True, False} else None,
        **fields,
    )
