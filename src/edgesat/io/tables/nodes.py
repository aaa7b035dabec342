"""Give a network's nodes their attributes, from a table with one node on each row."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.output import unshield_formulas
from edgesat.io.tables import headings
from edgesat.io.tables.cells import read_attributes
from edgesat.io.tables.header import find_table, without_totals
from edgesat.io.tables.rows import Rows
from edgesat.io.tables.table import ABSENT, Table, as_text
from edgesat.network import Network, with_origin
from edgesat.support.text import counted, listed

# Headings of a column of ids, best first.
_ID_HEADINGS = ("id", "(node|vertex)(id)?|index", ".*(id|name|label)", ".+", "")


def with_nodes(found: Rows | Table, request: Request, network: Network, whole: bool) -> Network:
    """Add the table's attributes and, if the network is the `whole` of it, its further nodes."""
    known = {*(network.names or ["0", "1"])}
    table = find_table(found, nodes=known) if isinstance(found, Rows) else found
    if not isinstance(table, Table) or not (table.columns and len(table.lines)):
        raise InputError("it is no table of nodes")
    if not any(map(headings.is_total, known & {*table.row(-1)})):
        table = without_totals(table)
    column, titles = _find_ids(table, network), [*map(table.title, range(len(table.columns)))]
    ids = unshield_formulas(table.labels(column, "id").cast(pl.String))
    ids = ids if ids.is_in(list(known)).any() else ids.str.strip_suffix(".0")
    for row in (~ids.is_first_distinct()).arg_true()[:1]:
        raise InputError(f"{table.place(row)} repeats the id {ids[row]!r}; give each node one row")
    if not ((remarks := ids.str.contains(r"[:=] |^\*")) & ids.is_in(known)).any():
        table.refuse(remarks, "may be a footnote; remove it, or begin it with #", ids)
    if len(set(titles)) < len(titles):
        raise InputError(f"several columns are headed {max(titles, key=titles.count)!r}")
    _require_every_node(names := _names(network, ids), ids, titles[column])
    further = ids.filter(~ids.is_in([*names, ABSENT]))
    more = f"; {counted(len(further), 'further node')} {'added' if whole else 'left out'}"
    said = f"Node table: ids in column {titles[column]}{more if len(further) else ''}."
    names = pl.concat([names, further]) if whole else names
    rows = names.replace_strict(ids, pl.int_range(len(ids), eager=True))
    columns = {title: table.columns[i].gather(rows) for i, title in enumerate(titles)}
    # R and pandas number the rows under no heading, and graph-tool keeps its layout.
    for title in (titles[column], "_pos", *titles[: (table.header or "?")[0] == ""]):
        columns.pop(title, None)
    attributes, notes = read_attributes(columns, request.missing)
    for name, values in network.attributes.items():
        blanks: Any = [None if values.dtype == object else np.nan] * (len(names) - len(values))
        attributes.setdefault(name, np.append(values, blanks))
    network = replace(network, n_nodes=len(names), names=names.to_list(), attributes=attributes)
    return with_origin(network, notes=(*network.origin.notes, said, *table.notes, *notes))


def _names(network: Network, ids: pl.Series) -> pl.Series:
    """Nodes without names are known by their places, from 0 or 1 as the table counts."""
    first = int("0" not in ids)
    return pl.Series(list(network.names or range(first, first + network.n_nodes))).cast(pl.String)


def _loosely(ids: pl.Series) -> pl.Series:
    bare = ids.str.to_lowercase().str.replace_all(r"\s|\.0$", "")
    return bare.str.replace_all(r"(^|\D)0+(\d)", "$1$2")


def _find_ids(table: Table, network: Network) -> int:
    """Of the columns that name most nodes, the one whose heading is most like that of ids."""
    words = table.words or ["any"] * len(table.columns)
    ranks = [[bool(re.fullmatch(x, word)) for x in _ID_HEADINGS].index(True) for word in words]

    def share(column: int) -> Any:
        ids = as_text(table.columns[column])
        return _loosely(_names(network, ids)).is_in(_loosely(ids).implode()).mean()

    columns = sorted(range(len(words)), key=ranks.__getitem__)
    found = next((i for i in columns if share(i) > 0.5), columns[0])
    unheaded = found and not words[0] and ranks[found] > 2 and share(0) == 1
    if unheaded and not as_text(table.columns[0]).equals(as_text(table.columns[found])):
        both = f"its first column and {table.title(found)}"
        raise InputError(f"{both} could each hold the nodes' ids; head the right one id")
    return found


def _require_every_node(names: pl.Series, ids: pl.Series, title: str) -> None:
    absent = names.filter(~names.is_in(ids.implode()))
    spare = ids.filter(~ids.is_in(names.implode()))
    near = dict(zip(_loosely(spare), spare, strict=True))
    for name, other in zip(absent, map(near.get, _loosely(absent)), strict=True):
        if other is not None:
            cause = "letter case" if name.lower() == other.lower() else "case or padding"
            match = f"the node {name!r} matches the id {other!r} only after a change of {cause}"
            raise InputError(f"{match}; spell it alike in both places")
    if len(absent):
        count, some = counted(len(absent), "node"), listed(map(repr, absent), most=5)
        raise InputError(f"column {title} is missing {count} of the network ({some}); add rows")
