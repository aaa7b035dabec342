"""Give a network's nodes their attributes, from a table with one node on each row."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.output import unshield_formulas
from edgesat.io.tables import headings
from edgesat.io.tables.cells import read_attributes
from edgesat.io.tables.table import ABSENT, Table
from edgesat.network import Network
from edgesat.support.keywords import spell
from edgesat.support.text import counted, listed

# Headings of a column of ids, best first.
_ID_HEADINGS = ("id", "(node|vertex)(id)?|index", ".*(id|name|label)", ".+", "")


def with_nodes(
    network: Network, table: Table, request: Request, outside: Collection[str] | None = ()
) -> Network:
    """Add the table's attributes, and its further nodes as isolated ones.

    Nodes known to lie `outside` the network are not added. With None, no node is.
    """
    column = _find_ids(table, network)
    ids = unshield_formulas(table.labels(column, "id").cast(pl.String))
    if len(repeats := (~ids.is_first_distinct()).arg_true()):
        place, repeat = table.place(repeats[0]), ids[repeats[0]]
        raise InputError(f"{place} repeats the id {repeat!r}; give each node one row")
    names = _names(network, ids)
    _require_every_node(names, ids, table.title(column))
    further = ids.filter(~ids.is_in([*names, *(ids if outside is None else outside), ABSENT]))
    names = pl.concat([names, further])
    rows = names.replace_strict(ids, pl.int_range(len(ids), eager=True))
    others = [i for i in range(len(table.columns)) if i != column]
    columns = {
        table.title(i): table.columns[i].gather(rows)
        for i in others
        # R and pandas number the rows under no heading, and graph-tool keeps its layout.
        if not table.header or ((table.header[i] or i > column) and table.header[i] != "_pos")
    }
    if len(titles := set(map(table.title, others))) < len(others):
        repeated = max(titles, key=list(map(table.title, others)).count)
        raise InputError(f"several columns are headed {repeated!r}")
    attributes, remarks = read_attributes(columns, request.missing)
    said = f"The node table has its ids in column {table.title(column)}"
    said += f", and adds {counted(len(further), 'isolated node')}." if len(further) else "."
    notes = (*network.origin.notes, said, *table.notes, *remarks)
    kept = {
        name: np.append(values, [None if values.dtype == object else np.nan] * len(further))
        for name, values in network.attributes.items()
    }
    return replace(
        network,
        n_nodes=len(names),
        names=names.to_list(),
        attributes=kept | attributes,
        origin=replace(network.origin, notes=notes),
    )


def _names(network: Network, ids: pl.Series) -> pl.Series:
    """Nodes without names are known by their places, from 0 or 1 as the table counts."""
    first = int("0" not in ids)
    names = network.names or range(first, first + network.n_nodes)
    return pl.Series(list(names)).cast(pl.String)


def _loosely(ids: pl.Series) -> pl.Series:
    return (
        ids.str.to_lowercase()
        .str.replace_all(r"\s|\.0$", "")
        .str.replace_all(r"(^|\D)0+(\d)", "$1$2")
    )


def _find_ids(table: Table, network: Network) -> int:
    """Of the columns that name most nodes, the one whose heading is most like that of ids."""

    def rank(column: int) -> int:
        word = headings.plain(table.header[column]) if table.header else "?"
        return next(i for i, kind in enumerate(_ID_HEADINGS) if re.fullmatch(kind, word))

    def names_nodes(column: int) -> bool:
        ids = table.labels(column, None).cast(pl.String)
        return (
            2 * _loosely(_names(network, ids)).is_in(_loosely(ids).implode()).sum()
            > network.n_nodes
        )

    columns = sorted((i for i, c in enumerate(table.columns) if not c.dtype.is_nested()), key=rank)
    found = next(filter(names_nodes, columns), columns[0] if columns else 0)
    unheaded = table.header and not table.header[0] and rank(found) > 2
    if (
        found
        and unheaded
        and names_nodes(0)
        and not table.labels(0, None).equals(table.labels(found, None))
    ):
        raise InputError(
            f"its first column and {table.title(found)} could each hold the nodes' ids; "
            "head the right one id"
        )
    return found


def _require_every_node(names: pl.Series, ids: pl.Series, title: str) -> None:
    if not len(absent := names.filter(~names.is_in(ids.implode()))):
        return
    spare = ids.filter(~ids.is_in(names.implode()))
    near = dict(zip(_loosely(spare), spare, strict=True))
    for name, loose in zip(absent, _loosely(absent), strict=True):
        if loose in near:
            cause = "letter case" if name.lower() == near[loose].lower() else "case or padding"
            raise InputError(
                f"the node {name!r} matches the id {near[loose]!r} only after a change of "
                f"{cause}; spell it alike in both places"
            )
    raise InputError(
        f"{counted(len(absent), 'node')} of the network {'is' if len(absent) == 1 else 'are'} "
        f"missing from column {title} ({listed(map(repr, absent), most=5)}); add a row for each, "
        f"blank where nothing is known, or name what is no node with {spell('missing')}"
    )
