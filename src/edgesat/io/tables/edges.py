"""Read a table with one edge on each row."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.io.options import NOTHING, Request
from edgesat.io.records import Records
from edgesat.io.tables.cells import read_times, read_weights
from edgesat.io.tables.header import find_table, rows_above
from edgesat.io.tables.names import name_notes, number_nodes
from edgesat.io.tables.rows import Rows, filled
from edgesat.io.tables.table import Table, is_numeric
from edgesat.support.text import counted, listed


def read_edges(table: Table, request: Request) -> Records:
    """Read the edges between the first two of the request's columns. Any others hold weights."""
    (first, second, *weighty), (symmetry, weighting) = table.find_all(request.columns), table.konect
    reading = f"{table.kind} edge list, {'with a' if table.header else 'no'} header, "
    reading += f"ends in columns {table.title(first)} and {table.title(second)}"
    reading = f"{table.kind} adjacency list" if request.format == "adjlist" else reading
    reading += f", weights in column {listed(map(table.title, weighty))}" * bool(weighty)
    weights, times, zero = None, None, 0
    if request.time is not None:
        times, zero = read_times(table, clock := table.find(request.time))
        table, times = table.take(np.argsort(times, kind="stable")), np.sort(times)
        reading += f", ordered by column {table.title(clock)}"
    sides = [table.labels(end, None if request.missing else "node") for end in (first, second)]
    if each := [read_weights(table, column, request) for column in weighty]:
        weights = np.nansum(np.abs(each), 0) if each[1:] else each[0]  # Any relation makes an edge.
        # A number that is at both ends of edges is a code only among the weights.
        ids = [x for x in request.missing if is_numeric(x) and all(x in c.cast(str) for c in sides)]
        request = replace(
            request, missing=tuple(NOTHING if x in ids else x for x in request.missing)
        )
        if weighting in ("dynamic", "unweighted", "positive") and (weights < 0).any():
            weights = _after_removals(sides, weights, symmetry == "sym")

    groups = [sides[:1], sides[1:]] if request.two_mode else [sides]
    numbers, kinds = zip(*(number_nodes(table, request, *group) for group in groups), strict=True)
    if table.nodes:
        both = zip(kinds, (pl.Series(each).cast(pl.String) for each in table.nodes), strict=False)
        kinds = tuple(pl.concat(each).unique(maintain_order=True) for each in both)
    ends, names = np.hstack(numbers), pl.concat(kinds)
    whole = np.minimum(*ends.T) >= 0
    ends[:, 1] += request.two_mode * len(kinds[0])
    notes = [*table.notes, *_table_notes(table, request, whole), *name_notes(names, request)]
    titles = [table.title(first), table.title(second)] if table.header else ["left", "right"]
    return Records(
        len(names),
        ends,
        reading,
        names=names.to_list(),
        weights=weights,
        zero_is_edge=weighting in ("weighted", "multiweighted", "signed", "multisigned"),
        times=times,
        time_zero=zero,
        directed={"asym": True, "sym": False}.get(symmetry, _stated_direction(table)),
        first_mode=np.arange(len(names)) < len(kinds[0]) if request.two_mode else None,
        modes=((titles[0], str(first + 1)), (titles[1], str(second + 1))),
    ).take(whole, *notes)


def from_neighbours(rows: Rows) -> Table:
    """A table of nodes and their neighbours. A colon may follow each node."""
    top, cells = rows.top(20), rows.cells
    # A spreadsheet's rows are equally long, and the names in a survey recur.
    even = len(top) > 3 and len({*map(len, top[-3:])}) == 1
    survey = even and len(top[0]) == len(top[-1]) and not is_numeric(top[0][0])
    above = rows_above(rows) or int(survey and rows.recur(top[1], 1) and not rows.recur(top[0], 0))
    if above and len(top[above - 1]) >= cells.list.len().to_numpy().max():
        return find_table(rows, top[above - 1])  # Its header says which columns hold partners.
    cells = filled(cells[above:])
    if (nodes := cells.list.first()).str.contains(":( |$)").all():
        cells = nodes.str.strip_suffix(":").str.split(": ").list.concat(cells.list.slice(1))
    return rows.as_table([cells.list.first(), cells.list.slice(1)], None, above)


def _stated_direction(table: Table) -> np.ndarray | None:
    """Gephi says of each row whether it is directed."""
    stated = [x for x in table.columns if x[:1].to_list() in (["Directed"], ["Undirected"])]
    return stated[0].ne_missing("Undirected").to_numpy() if stated else None


def _after_removals(sides: list[pl.Series], signs: np.ndarray, undirected: bool) -> np.ndarray:
    """In KONECT's dynamic networks, -1 removes an edge: only what comes after that remains."""
    rows = pl.DataFrame({"a": sides[0], "b": sides[1], "sign": signs}).with_row_index()
    pair = (pl.min_horizontal("a", "b"), pl.max_horizontal("b", "a")) if undirected else ("a", "b")
    removed = pl.when(pl.col("sign") < 0).then("index").max().over(pair)
    stays = rows.select((pl.col("index") > removed).fill_null(True)).to_series()
    return np.where(stays, signs, 0)


def _table_notes(table: Table, request: Request, whole: np.ndarray) -> Iterator[str]:
    # A SNAP file's comment may count each edge twice.
    declared = re.search(r"Nodes: \d+,? Edges: (\d{1,15})", " ".join(table.comments))
    if declared and len(whole) < int(declared[1]) != 2 * len(whole):
        yield f"The file may be cut short: it declares {declared[1]} edges, and has {len(whole)}."
    if unused := [table.title(i) for i in table.free if i + 1 not in request.columns]:
        yield f"Ignored {counted(len(unused), 'other column')} ({listed(unused, most=4)})."
    if request.format != "adjlist" and not whole.all():
        yield f"A missing end left {counted(int((~whole).sum()), 'row')} without an edge."
