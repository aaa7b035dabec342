"""Read a table with one edge on each row."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.output import unshield_formulas
from edgesat.io.records import Records, number_labels
from edgesat.io.tables.cells import read_times, read_weights
from edgesat.io.tables.edge_columns import konect_kind, settle
from edgesat.io.tables.table import ABSENT, Table
from edgesat.network import FloatArray
from edgesat.support.text import counted

_NO_IDS = [ABSENT, "NA", "NaN", "nan", "NULL", "None"]


def read_edges(table: Table, request: Request) -> Records:
    """Read the edges between two columns: those given, or those that the table points to."""
    table, request = settle(table, request)
    first, second = map(table.find, request.columns[:2])
    weight = None if request.columns[2] == "none" else table.find(request.columns[2])
    clock = None if request.time is None else table.find(request.time)
    reading = f"{table.kind} edge list, {'with a' if table.header else 'no'} header, "
    reading += f"ends in columns {table.title(first)} and {table.title(second)}"
    reading += "" if weight is None else f", weights in column {table.title(weight)}"
    sources, targets = table.labels(first, "node"), table.labels(second, "node")
    exact = request.min_weight is not None
    weights = None if weight is None else read_weights(table, weight, exact=exact)
    times, zero = (None, 0) if clock is None else read_times(table, clock)
    if times is not None:
        order = np.argsort(times, kind="stable")
        sources, targets, times = sources.gather(order), targets.gather(order), times[order]
        weights = None if weights is None else weights[order]
        reading += f", ordered by column {table.title(clock or 0)}"
    unsigned = re.match(r"%.*\b(dynamic|unweighted|positive)", "".join(table.comments[:1]))
    if unsigned and weights is not None and (weights < 0).any():
        weights = _after_removals(sources, targets, weights, konect_kind(table) == "sym")

    first_mode = None
    if request.has_modes:
        left, right = (_number_nodes(table, side) for side in (sources, targets))
        ends = np.hstack([left[0], np.where(right[0] < 0, -1, right[0] + len(left[1]))])
        names = pl.concat([left[1], right[1]])
        first_mode = np.arange(len(names)) < len(left[1])
    else:
        ends, names = _number_nodes(table, sources, targets)
    notes = [*table.notes, *_count_notes(table), *_case_notes(names)]
    if (names == "NA").any():
        notes.append("NA was taken as a name. If it marks a missing one, remove those rows.")
    if unused := [i for i in table.free if i not in (first, second, weight, clock)]:
        shown = ", ".join(map(table.title, unused[:4])) + (", …" if len(unused) > 4 else "")
        notes.append(f"Ignored {counted(len(unused), 'other column')} ({shown}).")
    titles = [table.title(first), table.title(second)] if table.header else ["left", "right"]
    records = Records(
        n_nodes=len(names),
        ends=ends,
        names=names.to_list(),
        weights=weights,
        times=times,
        time_zero=zero,
        reading=reading,
        directed={"asym": True, "sym": False}.get(konect_kind(table) or ""),
        first_mode=first_mode,
        modes=((titles[0], str(first + 1)), (titles[1], str(second + 1))),
        notes=tuple(notes),
    )
    if ends.min(initial=0) < 0:
        whole = ends.min(axis=1) >= 0
        return records.take(
            whole, f"A missing end (NA) left {counted(int((~whole).sum()), 'row')} without an edge."
        )
    return records


def _number_nodes(table: Table, *columns: pl.Series) -> tuple[NDArray[np.int32], pl.Series]:
    """Number the nodes, as -1 where one is missing. One id in two spellings is one node."""
    ends, names = number_labels(*columns)
    if table.unit == "line":
        _check_names(table, names, columns)
        respelled = _one_spelling(names, columns)
        if respelled is not names:
            numbers, names = number_labels(respelled)
            ends = numbers[ends, 0]
        names = unshield_formulas(names)
    from_file = table.unit == "line" or table.kind.startswith("Excel")
    if from_file and len(absent := (names == ABSENT).arg_true()):
        ends = np.where(ends == absent[0], -1, ends - (ends > absent[0]))
        names = names.filter(names != ABSENT)
    if table.nodes and len(columns) > 1:
        names = pl.concat([names, pl.Series(table.nodes)]).unique(maintain_order=True)
    return ends, names


def _one_spelling(names: pl.Series, columns: Sequence[pl.Series]) -> pl.Series:
    """Among numbers, undo R's NA and 1e+05, and the 2.0 of pandas in a column with a gap."""
    if not names.head(20).str.contains(rf"^(-?[\d.e+]+|{'|'.join(_NO_IDS)})$").all():
        return names
    gaps = names.is_in(_NO_IDS)
    if 0 < gaps.sum() < len(names) - 1 and names.filter(~gaps).str.contains(r"^\d[\d.e+]*$").all():
        names = names.replace(_NO_IDS, ABSENT)
    by_r = names.str.contains(r"^\d(\.\d+)?e\+\d\d$")
    by_pandas = any(
        column[0].endswith(".0") and column.str.ends_with(".0").all() for column in columns
    )
    if not (by_r.any() or by_pandas):
        return names
    whole = names.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).cast(pl.String)
    plain = whole.zip_with(by_r & whole.is_not_null(), names)
    bare = plain.str.strip_suffix(".0")
    return bare if by_pandas and bare.is_duplicated().any() else plain


def _after_removals(
    sources: pl.Series, targets: pl.Series, signs: FloatArray, undirected: bool
) -> FloatArray:
    """In KONECT's dynamic networks, -1 removes an edge: only what comes after that remains."""
    rows = pl.DataFrame({"a": sources, "b": targets, "sign": signs}).with_row_index()
    ends = pl.min_horizontal("a", "b"), pl.max_horizontal("a", "b").alias("b")
    pair = ends if undirected else ("a", "b")
    removed = pl.when(pl.col("sign") < 0).then("index").max().over(pair)
    return np.where(rows.select((pl.col("index") > removed).fill_null(True)).to_series(), signs, 0)


def _count_notes(table: Table) -> list[str]:
    """Compare with the count in a SNAP file's comments, which may count each edge twice."""
    declared = re.search(r"Nodes: \d+,? Edges: (\d{1,15})", " ".join(table.comments))
    if declared and len(table.lines) < int(declared[1]) != 2 * len(table.lines):
        rows = counted(len(table.lines), "row")
        return [f"The file may be cut short: it declares {int(declared[1]):,} edges in {rows}."]
    return []


def _case_notes(names: pl.Series) -> list[str]:
    """Case tells genes apart, so it is kept; but in a typed table it may be a slip."""
    lower = names.str.to_lowercase()
    if lower.equals(names) or not (alike := lower.is_duplicated()).any():
        return []
    one, other = names.filter(lower == lower.filter(alike)[0])[:2]
    return [
        f"{int(alike.sum()):,} names differ from another only in letter case, such as "
        f"{one[:40]!r} and {other[:40]!r}. Each is a node of its own."
    ]


def _check_names(table: Table, names: pl.Series, columns: Sequence[pl.Series]) -> None:
    faults = {
        "\n": "opens a quotation mark that it does not close",
        r"^\d\.\d+E\+\d\d$": "has an id that a spreadsheet has rounded; save that column as text",
    }
    unclosed = columns[0].head(100).str.contains(r"^[(\[][^)\]]*$").all()
    if unclosed and len(columns) > 1 and not table.header:
        faults[r"^[(\[]"] = "has a bracket that is no part of a name; write two names on each line"
    for pattern, fault in faults.items():
        if len(bad := names.filter(names.str.contains(pattern))):
            text = (column for column in table.columns if column.dtype == pl.String)
            rows = pl.select(pl.any_horizontal(column == bad[0] for column in text)).to_series()
            raise InputError(f"{table.place(rows.arg_true()[0])} {fault}")
