"""Rows at the foot of a list that sum it up, and are no part of the data."""

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_weights, is_weighty
from edgesat.io.tables.table import MISSING, Table, is_numeric

_SUMMARIES = ("all", "count", "mean", "average")


def without_totals(table: Table, layout: str) -> Table:
    """Drop them, with a note. A matrix finds its own, and sequences have none."""
    if layout in ("matrix", "sequence") or len(table.lines) < 3:
        return table
    row = {i: x for i, x in enumerate(table.row(-1)) if x.lower() not in MISSING}
    words = [i for i, x in row.items() if not is_numeric(x.split()[0] if x.strip() else x)]
    label = row[words[0]] if words else ""
    if not (headings.is_total(label) or headings.plain(label) in _SUMMARIES):
        return table
    marked = [(c == label).fill_null(False) for c in table.columns if c.dtype == pl.String]
    if not (marked := [each for each in marked if each.any()]):
        return table
    counts = [int(each.sum()) for each in marked]
    if len(counts) == 2 and min(counts) > 2 and counts[0] * counts[1] == len(table.lines):
        margins = marked[0] | marked[1]  # Of a matrix that was melted into a list of all pairs.
        return table.take(~margins, f"Left out the totals, labelled {label!r}.")
    if any(each[:-1].any() for each in marked):
        return table
    note = f"Left out {table.place(-1)} ({label}), which sums up the rows above."
    rest = without_totals(table.take(slice(-1), note), layout)
    if _is_numbers(rest.columns[words[0]]):
        return rest
    # Among names, Total may be a firm. Then its partner is a name, or a number that is no sum.
    if any(row[i] != label for i in words):
        return table
    figures = [i for i in row if i > words[0] and i not in words]
    if any(_sums_up(table.columns[i].tail(1), rest.columns[i]) for i in figures):
        return rest
    if figures and headings.is_total(label):
        raise InputError(
            f"{table.place(-1)} ({label}) could be a total or data; remove it if it is a total, "
            "or else move it up"
        )
    return table if words[0] or figures else rest


def _is_numbers(cells: pl.Series) -> bool:
    return is_weighty(cells) and any(is_numeric(str(cell)) for cell in cells.head(100))


def _sums_up(cell: pl.Series, above: pl.Series) -> bool:
    """Whether a number stands under names, or is the count, sum or mean of those above it."""
    if not _is_numbers(above):
        return True
    numbers = np.nan_to_num(as_weights(above)[0])
    summaries = [len(numbers), numbers.sum(), numbers.mean()]
    return bool(np.isclose(as_weights(cell)[0], summaries, rtol=0.005).any())
