"""Rows at the foot of a list that sum it up, and are no part of the data."""

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_weights, holds_numbers
from edgesat.io.tables.table import MISSING, Table, is_numeric


def without_totals(table: Table) -> Table:
    """Drop them, with a note."""
    row = {
        i: x
        for i, x in enumerate(table.row(-1) if table.lines[2:].len() else ())
        if x.strip().lower() not in MISSING
    }
    words = [i for i, x in row.items() if not is_numeric(x.split()[0])]
    label = row[words[0]] if words else ""
    if not (
        headings.is_total(label) or headings.plain(label) in ("all", "count", "mean", "average")
    ):
        return table
    marked = [c.eq_missing(label) for c in table.columns if c.dtype == pl.String and label in c]
    if len(marked) == 2 and int(marked[0].sum()) * int(marked[1].sum()) == len(table.lines) > 8:
        # The margins of a matrix that was melted into a list of all pairs.
        return table.take(~(marked[0] | marked[1]), f"Left out the totals, labelled {label!r}.")
    if any(each[:-1].any() for each in marked):
        return table
    note = f"Left out {table.place(-1)} ({label}), which sums up the rows above."
    rest = without_totals(table.take(slice(-1), note))
    if holds_numbers(rest.columns[words[0]]):
        return rest
    # Among names, Total may be a firm. Then its partner is a name, or a number that is no sum.
    if any(row[i] != label for i in words):
        return table
    for i in (figures := [i for i in row if i > words[0] and i not in words]):
        *above, last = np.nan_to_num(as_weights(table.columns[i])[0])
        summaries = np.array(
            [len(rest.lines), sum(above[: len(rest.lines)]), np.mean(above[: len(rest.lines)])]
        )
        if not holds_numbers(rest.columns[i]) or np.isclose(last, summaries, rtol=0.005).any():
            return rest
    if figures and headings.is_total(label):
        advice = "remove it if it is a total, or else move it up"
        raise InputError(f"{table.place(-1)} ({label}) could be a total or data; {advice}")
    return table if words[0] or figures else rest
