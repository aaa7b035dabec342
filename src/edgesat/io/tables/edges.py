"""Read a table with one edge on each row."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.io.options import NOTHING, Request
from edgesat.io.records import Records, is_code
from edgesat.io.tables.cells import read_times, read_weights
from edgesat.io.tables.edge_columns import EdgeColumns, konect
from edgesat.io.tables.header import find_table
from edgesat.io.tables.headings import series
from edgesat.io.tables.names import case_notes, number_nodes
from edgesat.io.tables.rows import Rows, filled_cells
from edgesat.io.tables.table import ABSENT, Table, is_numeric
from edgesat.support.keywords import spell
from edgesat.support.text import counted, listed


def read_edges(table: Table, request: Request, chosen: EdgeColumns) -> Records:
    """Read the edges between two columns."""
    (first, second), clock, (symmetry, weighting) = chosen.ends, chosen.clock, konect(table)
    reading = f"{table.kind} edge list, {'with a' if table.header else 'no'} header, "
    reading += f"ends in columns {table.title(first)} and {table.title(second)}"
    reading = f"{table.kind} adjacency list" if request.format == "adjlist" else reading
    sides = [table.labels(end, None if request.missing else "node") for end in chosen.ends]
    each = [read_weights(table, i, request) for i in chosen.weights]
    weights, times, zero = None, None, 0
    if clock is not None:
        times, zero = read_times(table, clock)
        order = np.argsort(times, kind="stable")
        sides, (times, *each) = [x.gather(order) for x in sides], [x[order] for x in (times, *each)]
        table = replace(table, lines=table.lines.gather(order))  # For messages.
    if chosen.weights:
        # Of several relations, any one makes an edge.
        weights = np.nansum(np.abs(each) * ~is_code(each, request), 0) if each[1:] else each[0]
        reading += f", weights in column {listed(map(table.title, chosen.weights))}"
        # A number that is at both ends of edges is a code only among the weights.
        ids = [x for x in request.missing if is_numeric(x) and all(x in c.cast(str) for c in sides)]
        request = replace(request, missing=(*({*request.missing} - {*ids}), *[NOTHING] * len(ids)))
        if weighting in ("dynamic", "unweighted", "positive") and (weights < 0).any():
            weights = _after_removals(sides, weights, symmetry == "sym")
    reading += "" if clock is None else f", ordered by column {table.title(clock)}"

    groups = [sides[:1], sides[1:]] if chosen.two_mode else [sides]
    numbers, kinds = zip(*(number_nodes(table, request, *group) for group in groups), strict=True)
    if table.nodes:
        both = zip(kinds, (pl.Series(each).cast(pl.String) for each in table.nodes), strict=False)
        kinds = tuple(pl.concat(each).unique(maintain_order=True) for each in both)
    ends, names = numbers[0], pl.concat(kinds)
    if chosen.two_mode:
        ends = np.hstack([ends, np.where(numbers[1] < 0, -1, numbers[1] + len(kinds[0]))])
    notes = [*table.notes, *_count_notes(table), *case_notes(names)]
    if "NA" in names and not request.missing:
        notes.append(f"NA was taken as a name. If it is none, give {spell('missing', 'NA')}.")
    if unused := [table.title(i) for i in table.free if i not in (*chosen.ends, *chosen.weights)]:
        notes.append(f"Ignored {counted(len(unused), 'other column')} ({listed(unused, most=4)}).")
    titles = [table.title(first), table.title(second)] if table.header else ["left", "right"]
    records = Records(
        n_nodes=len(names),
        ends=ends,
        names=names.to_list(),
        weights=weights,
        zero_is_edge=weighting in ("weighted", "multiweighted"),
        times=times,
        time_zero=zero,
        reading=reading,
        directed={"asym": True, "sym": False}.get(symmetry, _stated_direction(table)),
        first_mode=np.arange(len(names)) < len(kinds[0]) if chosen.two_mode else None,
        modes=((titles[0], str(first + 1)), (titles[1], str(second + 1))),
        notes=tuple(notes),
    )
    if ends.min(initial=0) >= 0:
        return records
    lost = counted(int((~(whole := ends.min(axis=1) >= 0)).sum()), "row")
    notes = [f"A missing end left {lost} without an edge."] * (request.format != "adjlist")
    return records.take(whole, *notes)


def from_neighbours(rows: Rows) -> Table:
    """A row for each pair in rows of a node and its neighbours. A colon may follow the node."""
    top, node = rows.top(20), pl.col("cells").list.first()
    # A spreadsheet's rows are equally long, and the names in a survey recur.
    survey = len(top) > 3 and len({*map(len, top)}) == 1 and not is_numeric(top[0][0])
    apart = survey and rows.recur(top[1], 1) and not rows.recur(top[0], 0)
    if (above := rows.headings_above(slice(None)) or int(apart)) and series(top[above - 1]):
        return find_table(rows, top[above - 1])  # Its header says which columns hold partners.
    lists = filled_cells(rows.frame[above:])
    if lists.select(node.str.ends_with(":").all()).item():
        node = node.str.strip_suffix(":")
    pairs = lists.select(node=node, partner=pl.col("cells").list.slice(1), line="line")
    *ends, lines = pairs.explode("partner", empty_as_null=True).fill_null(ABSENT)
    return rows.as_table(ends, ["node", "partner"], lines, above)


def _stated_direction(table: Table) -> np.ndarray | None:
    """Gephi says of each row whether it is directed."""
    for column in table.free:
        cells = table.columns[column]
        if len(cells) and cells.dtype == pl.String and cells[0] in ("Directed", "Undirected"):
            return cells.ne_missing("Undirected").to_numpy()
    return None


def _after_removals(sides: list[pl.Series], signs: np.ndarray, undirected: bool) -> np.ndarray:
    """In KONECT's dynamic networks, -1 removes an edge: only what comes after that remains."""
    rows = pl.DataFrame({"a": sides[0], "b": sides[1], "sign": signs}).with_row_index()
    pair = (pl.min_horizontal("a", "b"), pl.max_horizontal("b", "a")) if undirected else ("a", "b")
    removed = pl.when(pl.col("sign") < 0).then("index").max().over(pair)
    return np.where(rows.select((pl.col("index") > removed).fill_null(True)).to_series(), signs, 0)


def _count_notes(table: Table) -> list[str]:
    """Compare with the count in a SNAP file's comments, which may count each edge twice."""
    declared = re.search(r"Nodes: \d+,? Edges: (\d{1,15})", " ".join(table.comments))
    if declared and len(table.lines) < int(declared[1]) != 2 * len(table.lines):
        rows = counted(len(table.lines), "row")
        return [f"The file may be cut short: it declares {int(declared[1]):,} edges in {rows}."]
    return []
