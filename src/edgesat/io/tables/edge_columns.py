"""Find the columns of an edge list: its two ends and its weight, and whether it has two modes."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import NOTHING, Request
from edgesat.io.records import check_node_count
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_weights, holds_numbers, is_weighty
from edgesat.io.tables.names import split_cells
from edgesat.io.tables.table import ABSENT, MISSING, Table, as_text, is_numeric
from edgesat.support.keywords import spell

_SAMPLE = 20_000
_MEASURE = r"^-?\d+[.,]\d*[1-9]\d*$|^\d+[-/.]\d+[-/.]\d+\b|^\d+:\d\d"


class EdgeColumns(NamedTuple):
    """What was settled about an edge list."""

    ends: list[int]
    weights: list[int]
    clock: int | None
    two_mode: bool


def is_possible(table: Table, request: Request) -> bool:
    """Whether two columns could hold the ends of edges."""
    with suppress(InputError):
        return bool(_find_ends(table, request))
    return all(map(is_numeric, table.row(0)[:2]))


def konect(table: Table) -> tuple[str, str]:
    """What a KONECT file declares: "sym", "asym" or "bip", and its kind of weights."""
    declared = re.match(r"%\s*(sym|asym|bip)\b\s*(\w*)", "".join(table.comments[:1]))
    return (declared[1], declared[2]) if declared else ("", "")


def settle(table: Table, request: Request) -> tuple[Table, EdgeColumns]:
    """Return a table with one edge on each row, and what its columns hold."""
    unweighted = [str(column).strip().lower() for column in request.columns[2:]] == ["none"]
    table = table if table.header else _with_declared_nodes(table, request)
    chosen = table.find_all(request.columns[: 2 if unweighted else None])
    table = _settle_header(table, chosen, request) if table.header_doubt else table
    if (clock := None if request.time is None else table.find(request.time)) is not None:
        table = replace(table, taken=(*table.taken, clock))
    if request.format == "adjlist":
        chosen = chosen or _nominations(table, headings.series(table.header or ()), 0) or table.free
        table, chosen, unweighted = *_one_partner_a_row(table, chosen), True
    table, chosen = (table, chosen) if chosen else _with_own_ends(table, request)
    if len(chosen) < 2 or headings.series([*map(table.title, chosen)])[:1] == [1]:
        raise InputError(
            f"an edge has two ends, and perhaps weights: give {spell('columns', 'A,B')}, "
            f"or {spell('format', 'adjlist')} if each row lists a node's partners"
        )
    if len({*chosen, *table.taken}) < len(chosen) + len(set(table.taken)):
        raise InputError("the two ends of an edge, its weight and its time need a column each")
    ends, weights = chosen[:2], chosen[2:]
    for end in _listing(table, request) or ends if request.split not in (None, NOTHING) else ():
        table = split_cells(table, end, str(request.split))
    weights = weights or ([] if unweighted else _find_weights(table, ends, request))
    two_mode = request.has_modes or _shows_two_modes(table, ends, request)
    return table, EdgeColumns(ends, weights, clock, two_mode)


def _with_declared_nodes(table: Table, request: Request) -> Table:
    """Take counts of nodes from KONECT's ``% m n n``, or from a first line ``n m`` or ``n n m``."""
    sizes = re.findall(r"[0-9]{1,18}", "".join(table.comments[1:2]) if konect(table)[0] else "")[1:]
    *first, count = [x for x in table.row(0)[:5] if x] or [""]
    rows, base = len(table.lines) - 1, 1
    if not sizes and re.fullmatch(r"([0-9]{1,9}\0){2,3}", "\0".join([*first, count, ""])):
        if not (1 < rows in (int(count), 2 * int(count)) and table.unit == "line"):
            return table
        ids = pl.concat(c[1:] for c in table.columns[:2]).cast(pl.Int64, strict=False).to_numpy()
        base, sizes = min(ids.min(), 1), [first[0], first[-1]]
        spare = max(map(int, sizes)) + base - 1 - ids.max()
        alike = len(first) + 1 == sum(map(bool, table.row(1))) and len(set(first)) == len(first)
        if alike and not spare and rows == int(count) > 2 and request.format != "edges":
            raise InputError(
                f"{table.place(0)} could be an edge, or count the nodes and the edges below it; "
                f"give {spell('format', 'edges')} if it is an edge, or else begin it with #"
            )
        if alike or not (base >= 0 and spare >= 0):
            return table
        table = table.take(slice(1, None), f"Skipped {table.place(0)}, which holds counts.")
        even = not any("" in c and (c != "").any() for c in table.columns)
        table = replace(table, uneven=None) if even else table
    check_node_count(max(map(int, sizes), default=0))
    return replace(table, nodes=[range(base, base + int(n)) for n in sizes if len(sizes) == 2])


def _settle_header(table: Table, chosen: list[int], request: Request) -> Table:
    first = table.row(0)
    if len(first) == 1 or (chosen and (chosen[:2] == [0, 1] or request.format == "edges")):
        return table
    paired = first[0][3:] and headings.endpoint_pairs(first[:2], any_stem=True)
    if paired or request.format == "adjlist":
        return table.with_header()
    names = ",".join(first[column] for column in chosen or (0, 1))
    edge = f"add {spell('format', 'edges')}" if chosen else spell("columns", "1,2")
    lists = f"; or {spell('format', 'adjlist')} if rows list partners" * (len(first) > 2)
    raise InputError(
        f"{table.place(0)} ({', '.join(first)[:80]}) could be a header or an edge; "
        f"give {spell('columns', names)} if it is a header, or {edge} if it is an edge{lists}"
    )


def _one_partner_a_row(table: Table, columns: list[int]) -> tuple[Table, list[int]]:
    """Stack the columns of partners that follow a column of nodes. Padding is no partner."""
    if len(columns) < 2:
        return table, columns
    nodes, *partners = (table.labels(i, None).cast(pl.String) for i in columns)
    stacked = pl.select(pl.concat_list(*partners)).to_series().explode()
    padding = stacked.str.to_lowercase().is_in(MISSING) & ~stacked.is_in(nodes.implode())
    table = table.take(np.repeat(np.arange(len(nodes)), len(partners)))
    table = table.with_column(columns[1], stacked.set(padding, ABSENT))
    return replace(table, taken=(*table.taken, *columns[2:])), columns[:2]


def _listing(table: Table, request: Request) -> list[int]:
    """The column to project on, if its cells are the lists to be split."""
    found = [table.find(request.project)] if request.split and request.project else []
    return [i for i in found if any(request.split in x for x in as_text(table.columns[i]))]


def _with_own_ends(table: Table, request: Request) -> tuple[Table, list[int]]:
    """Find the ends, and make columns for them where the table has none."""
    width, titles = len(table.columns), [headings.plain(x) for x in table.header or ()]
    if listing := _listing(table, request):  # Those who share a row are partners of that row.
        return table.with_column(width, table.lines.cast(pl.String), "rows"), [*listing, width]
    if {"name", "interaction"} <= {*titles} and not table.named_ends:  # Cytoscape: "a (binds) b".
        name, kind = (as_text(table.columns[titles.index(x)]) for x in ("name", "interaction"))
        if ((ends := name.str.split(" (" + kind + ") ").list).len() == 2).all():
            table = table.with_column(width, ends.first(), "source")
            table = table.with_column(width + 1, ends.last(), "target")
    return table, _find_ends(table, request)


def _find_ends(table: Table, request: Request) -> list[int]:
    """The pair of columns that headings name, or the first two if no others could be the ends."""
    if len(table.columns) == 1:
        kinds = f"{spell('format', 'degrees')}, values, sequence, characters or text"
        raise InputError(f"it has one column, so it is no edge list; give {kinds}")
    if table.misaligned:
        raise InputError(
            f"{table.misaligned}; correct that, or give {spell('columns', 'A,B')} if every row is "
            f"an edge, or {spell('format', 'adjlist')}, sequence or text"
        )
    named, titles = table.named_ends, [headings.plain(x) for x in table.header or ()]
    ends, partners = list(named[0]) if named else [], headings.series(titles)
    if ends and (ends[1] not in partners or ends[0] in partners):
        partners = [] if headings.names_role(titles[ends[0]]) else ends
    if (lists := _nominations(table, partners, 0.3)) and lists[0] < lists[1]:
        everyone, two = (",".join(str(i + 1) for i in x) for x in (lists, lists[1:3]))
        raise InputError(
            f"each row may list the partners of its {table.title(lists[0])} ({table.menu()}); "
            f"give {spell('format', 'adjlist')} {spell('columns', everyone)} if so, or "
            f"{spell('columns', two)} if those two are linked"
        )
    if len(named) == 1 and not _may_be_spells(table, *ends):
        return ends
    advice = f"({table.menu()}); give {spell('columns', 'A,B')}"
    if titles[:2] in (["id", "label"], ["id", "name"]):
        raise InputError(f"it seems to list nodes {advice} if not, or else the table of edges")
    free = [i for i in table.free[:30] if not (titles and headings.is_attribute(titles[i]))]
    free = [i for i in free if (_sample(table, i) != "").any()]
    # Two kinds of node need not look alike, nor a node and a list.
    told = konect(table)[0] or (len(free) == 2 and (request.has_modes or request.split))
    if not named and len(free) > 1 and (told or _only_pair(table, free)):
        return free[:2]
    others = f", or {spell('format', 'matrix')}, or {spell('format', 'adjlist')}" * bool(free[2:])
    raise InputError(f"it is not clear which columns hold the two ends of an edge {advice}{others}")


def _may_be_spells(table: Table, start: int, end: int) -> bool:
    """Whether ``from`` and ``to`` could be times, since other columns could be the ends."""
    unknown = sum(not headings.is_attribute(table.title(i)) for i in table.free)
    if unknown < 4 or headings.plain(table.title(start)) != "from":
        return False
    steps = np.subtract(*(as_weights(_sample(table, i))[0] for i in (end, start)))
    return _sort(table, start) == "measure" or bool((steps >= 0).all())


def _nominations(table: Table, series: list[int], least: float) -> list[int]:
    """Under ``id,friend1,friend2``, the respondents' column and the friends', if they overlap."""
    others = [i for i in table.free[:200] if series and i not in series and (table.header or ())[i]]
    share, who = max(((_overlap(table, i, *series), i) for i in others), default=(0, 0))
    return [who, *series] if share > (least if len(series) < 3 else 0) else []


def _sample(table: Table, column: int) -> pl.Series:
    return as_text(table.columns[column].gather_every(len(table.lines) // _SAMPLE + 1))


def _overlap(table: Table, column: int, *others: int) -> float:
    """The share of all values that a column has in common with the others."""
    one, other = _sample(table, column).unique(), pl.concat(_sample(table, i) for i in others)
    shared = one.filter((one != "") & one.is_in(other.implode()))
    return len(shared) / pl.concat([one, other]).n_unique()


def _sort(table: Table, column: int) -> str:
    """What a column holds. Fractions, dates and clock times are measures."""
    if 2 * (cells := _sample(table, column).head(200)).str.contains(_MEASURE).sum() > len(cells):
        return "measure"
    return "number" if holds_numbers(cells) else "word"


def _only_pair(table: Table, free: list[int]) -> bool:
    """Whether the first two free columns hold one sort of thing, and no later one holds nodes."""
    first, second, *rest = free[:8]
    sorts, leading = {i: _sort(table, i) for i in free[:8]}, _overlap(table, first, second)
    if (sorts[first] != sorts[second] and not leading) or (rest and sorts[first] == "measure"):
        return False
    words, numbers = ([i for i in rest if sorts[i] == sort] for sort in ("word", "number"))
    if any(_overlap(table, i, *free[: free.index(i)]) > 0.1 for i in words):
        return False
    if sorts[first] == "word" or not numbers:
        return True
    # Whole numbers after whole numbers are weights and times by custom, if the first are no ids,
    # times or respondents, and no matrix with some rows missing.
    a, b, c = (_sample(table, i) for i in (first, second, numbers[0]))
    counts = a.n_unique() == len(a) > 4 or ((a == b).any() and not (b == c).any())
    rival = _overlap(table, numbers[0], second)
    zeros = all((x == "0").sum() >= len(x) / 3 for x in (a, b, c)) or {*a, *b} == {"0", "1"}
    crowded = len(rest) > 2 or zeros or (len(numbers) > 1 and _overlap(table, *numbers) > 0.5)
    return not crowded and rival <= (0.2 if counts else max(2 * leading, 0.1))


def _find_weights(table: Table, ends: list[int], request: Request) -> list[int]:
    """The column of weights, if any. Those that only may be so matter if they remove an edge."""
    others, asked = [i for i in table.free if i not in ends][:30], request.min_weight is not None
    named = [others[i] for i in headings.weight_columns([*map(table.title, others)])]
    numbered = not table.header or headings.only_count([*filter(None, table.header)])
    others = [i for i in others if (i == max(ends) + 1 if numbered else (table.header or ())[i])]
    found = [i for i in named if is_weighty(table.columns[i])]
    found += [i for i in others if not named and holds_numbers(table.columns[i])]
    if not found or (len(found) == 1 and (named or asked or konect(table)[0])):
        return found
    # A list of about all pairs is a matrix, in which something must tell edges from the rest.
    possible = np.prod([_sample(table, end).n_unique() for end in ends])
    dense = len(table.lines) > max(8, 0.45 * possible) and request.time is None
    unknown = [bool(named) or not headings.is_heading(table.title(i)) for i in found]
    if not (dense or asked or any(unknown)):
        return []
    weights = np.array([as_weights(table.columns[i])[0] for i in found])
    steps, most = np.diff(weights[0]), np.nanmax(weights[0], initial=0)
    like_time = most > 1e8 or (most > 1 and (steps > 0).sum() > max(5, 20 * (steps < 0).sum()))
    if (numbered and not like_time) or (like_time and not asked and (weights > 0).all()):
        return [] if like_time else found
    pairs = pl.DataFrame({str(end): table.labels(end, None) for end in ends})
    dense = (count := pairs.n_unique()) > max(8, 0.45 * possible, len(pairs) / 2) and dense
    if dense and unknown == [True] and not like_time:
        return found
    kept = (weights > 0).all(0) if dense else (weights[unknown] > 0).any(0) | (not any(unknown))
    if not asked and pairs.filter(np.asarray(kept)).n_unique() == count:
        return []
    pair, one, every = (",".join(str(i + 1) for i in ends + x) for x in ([], found[:1], found))
    union = f", {spell('columns', every)} if any of these makes an edge" * (one != every)
    raise InputError(
        f"column {table.title(found[0])} may hold weights, which would leave some rows no edges; "
        f"give {spell('columns', one)} if so{union}, or {spell('columns', pair + ',none')} "
        f"if every row is an edge ({table.menu()})"
    )


def _shows_two_modes(table: Table, ends: list[int], request: Request) -> bool:
    """Whether headings name two kinds of node. Ids that they share leave that open."""
    titles = [table.title(end) for end in ends]
    known = headings.names_two_modes(*titles)
    alike = not table.header or headings.endpoint_pairs(titles, any_stem=True)
    if request.format in ("edges", "adjlist") or (alike and not known):
        return konect(table)[0] == "bip"
    left, right = (table.labels(end, None).cast(pl.String).unique() for end in ends)
    shared = left.filter(left.is_in(right.implode()))
    if known and len(shared) and shared.str.contains(r"^\d+$").all():
        raise InputError(
            f"{shared.sort()[0]} is an id in both {titles[0]} and {titles[1]}; give "
            f"{spell('two_mode', True)} if those are different nodes, or "
            f"{spell('format', 'edges')} if they are the same"
        )
    # In a sparse list, two columns can share no name by chance.
    no_chance = min(len(left), len(right)) > 2 and len(table.lines) > len(left) + len(right)
    return shared.is_empty() and (known or no_chance)
