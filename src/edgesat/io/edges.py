"""Read a table with one edge on each row."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io import headers
from edgesat.io.cells import read_times
from edgesat.io.output import unshield_formulas
from edgesat.io.simplify import counted, number_labels, simple_graph
from edgesat.io.table import Column, Table, is_numeric
from edgesat.network import Network

_SAMPLE = 20_000
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")


def read_edges(
    table: Table,
    columns: Sequence[Column] = (),
    time: Column | None = None,
    isolated: Sequence[str] = (),
) -> Network:
    """Read the edges between two columns: those given, or those that the table points to."""
    if (
        table.header_doubt
        and len(table.columns) > 1
        and [table.find(column) for column in columns] != [0, 1]
    ):
        table = _settle_header(table, columns)
    clock = None if time is None else table.find(time)
    if columns:
        if len(columns) != 2:
            raise InputError("an edge has two ends: give --columns A,B, or another --format")
        first, second = map(table.find, columns)
    else:
        first, second = _find_endpoints(table, clock)
    if len({first, second, clock}) < 3:
        raise InputError("the two ends of an edge, and its time, need a column each")
    sources, targets = table.labels(first, "node"), table.labels(second, "node")
    notes = [*table.notes, *_count_notes(table)]
    if _konect_kind(table) == "bip":
        sources, targets = "left " + sources, "right " + targets
        notes.append("The network is bipartite: each column numbers its own nodes.")

    reading = f"{table.kind} edge list, {'with a' if table.header else 'no'} header, "
    reading += f"ends in columns {table.title(first)} and {table.title(second)}"
    times = None
    if clock is not None:
        times = read_times(table, clock)
        order = np.argsort(times, kind="stable")
        sources, targets, times = sources.gather(order), targets.gather(order), times[order]
        reading += f", ordered by column {table.title(clock)}"
    links, names = number_labels(sources, targets)
    if table.unit == "line":
        _check_names(table, names, first, second)
        names = unshield_formulas(names)
    notes += _case_notes(names)
    unused = [i for i in range(len(table.columns)) if i not in (first, second, clock)]
    if unused:
        shown = ", ".join(map(table.title, unused[:4])) + (", …" if len(unused) > 4 else "")
        notes.append(f"Ignored {counted(len(unused), 'other column')} ({shown}).")
    weighted = any(headers.is_weight(table.title(i)) for i in unused)
    return simple_graph(
        len(names) + len(isolated),
        links,
        names=[*names.to_list(), *isolated],
        times=times,
        two_mode=_konect_kind(table) == "bip",
        reading=reading,
        directed=len(links) if _konect_kind(table) == "asym" else 0,
        weighted=len(links) if weighted else 0,
        notes=notes,
    )


def _konect_kind(table: Table) -> str | None:
    declared = _KONECT.match(table.comments[0]) if table.comments else None
    return declared[1] if declared else None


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


def _settle_header(table: Table, columns: Sequence[Column]) -> Table:
    first = table.row(0)
    if len(first[0]) > 3 and headers.endpoint_pairs(first[:2], any_stem=True):
        return table.with_header()
    names = ",".join(first[table.find(column)] for column in columns or (1, 2))
    raise InputError(
        f"{table.place(0)} ({', '.join(first)[:80]}) could be a header or an edge; "
        f'give --columns "{names}" if it is a header, or '
        f"{'add --format edges' if columns else '--columns 1,2'} if it is an edge"
    )


def _find_endpoints(table: Table, clock: int | None) -> tuple[int, int]:
    if len(table.columns) == 1:
        raise InputError(
            "it has one column, so it is no edge list; say what it holds with "
            "--format degrees, values, sequence, characters or text"
        )
    if table.misaligned:
        raise InputError(
            f"{table.misaligned}; correct that, or give --columns A,B if every row is an edge, "
            "or --format adjlist, sequence or text"
        )
    blank = [c.dtype == pl.String and (c == "").all() for c in table.columns]
    free = [i for i in range(len(table.columns)) if i != clock and not blank[i]]
    doubt = "it is not clear which columns hold the two ends of an edge"
    if table.header:
        named = headers.endpoint_pairs(table.header)
        if len(named) == 1:
            return named[0]
        free = [i for i in free if not headers.is_attribute(table.header[i])]
        if len(free) > 2 and headers.plain(table.header[free[0]]) == "id":
            free = free[1:]
        leading = [table.header[i] for i in free[:2]]
        if named:
            free = []
        elif headers.endpoint_pairs(leading, any_stem=True) and not _is_numbered(table.header):
            return free[0], free[1]
    if len(free) >= 2 and (_konect_kind(table) or _leading_pair_is_plausible(table, free)):
        return free[0], free[1]
    hint = "give --columns A,B" + (", or --format matrix" if len(free) > 3 else "")
    raise InputError(f"{doubt} ({table.menu()}); {hint}")


def _is_numbered(header: list[str]) -> bool:
    """Whether headings such as V1, V2, V3 only count the columns."""
    stems = [re.sub(r"\d+$", "", heading) for heading in header if heading]
    return len(stems) > 2 and len(set(stems)) == 1


def _leading_pair_is_plausible(table: Table, free: list[int]) -> bool:
    """Whether the first two free columns hold the same sort of thing, as no other pair does."""
    if any(table.columns[i].dtype.is_nested() for i in free[:4]):
        return False
    step = max(1, len(table.lines) // _SAMPLE)
    samples = [table.columns[i].gather_every(step).cast(pl.String).fill_null("") for i in free[:4]]
    measured = r"^-?\d+[.,]\d*[1-9]\d*$|^\d+[-/.]\d+[-/.]\d+\b|^\d+:\d\d"
    is_measure = [(sample.str.contains(measured).sum() > len(sample) / 2) for sample in samples]
    values = [set(sample) for sample in samples]
    tops = [sample.filter(sample != "").head(100) for sample in samples]
    numeric = [2 * sum(map(is_numeric, top)) > len(top) for top in tops]
    if is_measure[0] != is_measure[1] or (numeric[0] != numeric[1] and not values[0] & values[1]):
        return False
    if len(free) == 2:
        return True
    if values[0] | values[1] == {"0", "1"} and len(table.lines) > 2:
        return False
    zeros = [(sample == "0").sum() >= len(sample) / 3 for sample in samples]
    if len(free) > 3 and all(numeric[1:]) and (sum(zeros) > 2 or (len(free) > 4 and numeric[0])):
        return False  # It may be a matrix with rows or columns missing.
    if not any(numeric[:2]) and all(numeric[2:]):
        return True
    overlap = {
        (i, j): len(values[i] & values[j]) / len(values[i] | values[j])
        for i, j in combinations(range(len(values)), 2)
    }
    leading = overlap.pop((0, 1))
    if overlap[1, 2] > 0.2 and _leads_like_an_index(samples, step):
        return False
    # Two columns of a few classes each overlap fully, and are no rival to a column of nodes.
    rivals = [
        share
        for (i, j), share in overlap.items()
        if leading < 0.1 or 2 * len(values[j]) > len(values[1])
    ]
    return max(rivals, default=0) <= max(2 * leading, 0.1)


def _leads_like_an_index(samples: list[pl.Series], step: int) -> bool:
    """Whether the first column counts rows, or makes loops and repeats that the next two don't."""
    first, second, third = samples[:3]
    gaps = first.cast(pl.Int64, strict=False).diff().drop_nulls()
    if len(gaps) > 3 and (gaps == step).all():
        return True
    leading, later = (len(set(zip(a, b, strict=True))) for a, b in pairwise(samples[:3]))
    return not (second == third).any() and (
        (first == second).any() or leading < later == len(first)
    )


def _check_names(table: Table, names: pl.Series, first: int, second: int) -> None:
    ends = table.columns[first], table.columns[second]
    if names.str.contains("\n", literal=True).any():
        row = (ends[0] + ends[1]).str.contains("\n", literal=True).arg_true()[0]
        raise InputError(f"{table.place(row)} opens a quotation mark that it does not close")
    for whole, decimal in (ends, ends[::-1]):
        if (
            whole[0].isdigit()
            and decimal[0].endswith(".0")
            and decimal.str.contains(r"^\d+\.0$").all()
        ):
            raise InputError(
                f"{table.place(0)} writes one end as {whole[0]} and the other as {decimal[0]}; "
                "names are compared as text, so write both columns alike"
            )
