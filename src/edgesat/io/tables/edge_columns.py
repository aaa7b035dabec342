"""Find the columns of an edge list: its two ends and its weight, and whether it has two modes."""

import math
import re
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import NOTHING, Request
from edgesat.io.records import check_node_count
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_presence, as_weights, holds_numbers, is_weighty
from edgesat.io.tables.names import one_partner_a_row, split_cells
from edgesat.io.tables.table import Table, as_text, is_blank
from edgesat.support.keywords import spell

_SAMPLE = 20_000
_MEASURE = r"^-?\d+[.,]\d*[1-9]\d*$|^\d+[-/.]\d+[-/.]\d+\b|^\d+:\d\d"


def settle(table: Table, request: Request) -> tuple[Table, Request]:
    """Return a table with one edge on each row, and a request that names its columns and modes."""
    unweighted = [str(column).strip().lower() for column in request.columns[2:]] == ["none"]
    table = table if table.header else _with_declared_nodes(table, request)
    chosen = table.find_all(request.columns[: 2 if unweighted else None])
    table = _settle_header(table, chosen, request) if table.header_doubt else table
    if request.time is not None:
        table = replace(table, taken=(*table.taken, table.find(request.time)))
    if request.format == "adjlist":
        chosen = chosen or (_partner_columns(table) if table.header else table.free)
        table, chosen, unweighted = one_partner_a_row(table, chosen), chosen[:2], True
    elif not chosen:
        table, chosen = _with_own_ends(table, request)
    if len(chosen) < 2 or headings.series([*map(table.title, chosen)])[:1] == [1]:
        advice = f"give {spell('columns', 'A,B')}, or {spell('format', 'adjlist')} for partners"
        raise InputError(f"an edge has two ends, and perhaps weights; {advice}")
    if len({*chosen} - {*table.taken}) < len(chosen):
        raise InputError("the two ends of an edge, its weight and its time need a column each")
    ends, weights = chosen[:2], chosen[2:]
    for end in _listing(table, request) or ends if request.split not in (None, NOTHING) else ():
        table = split_cells(table, end, str(request.split))
    weights = weights or ([] if unweighted else _find_weights(table, ends, request))
    two_mode = request.has_modes or _shows_two_modes(table, ends, request)
    return table, replace(request, columns=tuple(i + 1 for i in ends + weights), two_mode=two_mode)


def _with_declared_nodes(table: Table, request: Request) -> Table:
    """Take counts of nodes from KONECT's ``% m n n``, or from a first line ``n m`` or ``n n m``."""
    sizes = re.findall(r"[0-9]{1,18}", "".join(table.comments[1:2]) if table.konect[0] else "")[1:]
    top, rows, base = " ".join(table.row(0)[:5]).strip(), len(table.lines) - 1, 1
    counts = re.fullmatch(r"([0-9]{1,9})(?: ([0-9]{1,9}))? ([0-9]{1,9})", top * (rows > 1))
    if counts and not sizes and table.unit == "line" and int(counts[3]) in (rows, rows / 2):
        ids = pl.concat(c[1:] for c in table.columns[:2]).cast(pl.Int64, strict=False).to_numpy()
        base, sizes = min(ids.min(), 1), [counts[1], counts[2] or counts[1]]
        spare = max(map(int, sizes)) + base - 1 - ids.max()
        alike = len(top.split()) == sum(map(bool, table.row(1))) and counts[1] != counts[2]
        if alike and not spare and rows == int(counts[3]) > 2 and request.format != "edges":
            advice = f"give {spell('format', 'edges')} if it is an edge, or else begin it with #"
            raise InputError(f"{table.place(0)} could count the nodes and edges below it; {advice}")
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


def _listing(table: Table, request: Request) -> list[int]:
    """The column to project on, if its cells are the lists to be split."""
    found = [table.find(request.project)] if request.split and request.project else []
    return [i for i in found if any(request.split in x for x in as_text(table.columns[i]))]


def _with_own_ends(table: Table, request: Request) -> tuple[Table, list[int]]:
    """Find the ends, and make columns for them where the table has none."""
    width, titles = len(table.columns), table.words
    if listing := _listing(table, request):  # Those who share a row are partners of that row.
        return table.with_column(width, table.lines.cast(pl.String), "rows"), [*listing, width]
    if {"name", "interaction"} <= {*titles} and not table.named_ends:  # Cytoscape: "a (binds) b".
        name, kind = (as_text(table.columns[titles.index(x)]) for x in ("name", "interaction"))
        if ((ends := name.str.split(" (" + kind + ") ").list).len() == 2).all():
            table = table.with_column(width, ends.first(), "source")
            table = table.with_column(width + 1, ends.last(), "target")
    return table, find_ends(table, request)


def find_ends(table: Table, request: Request) -> list[int]:
    """The pair of columns that headings name, or the first two if no others could be the ends."""
    lists, advice = spell("format", "adjlist"), f"give {spell('columns', 'A,B')}"
    if len(table.columns) == 1:
        kinds = f"{spell('format', 'degrees')}, values, sequence, characters or text"
        raise InputError(f"it has one column, so it is no edge list; give {kinds}")
    if table.misaligned:
        others = f"if every row is an edge, or {lists}, sequence or text"
        raise InputError(f"{table.misaligned}; correct that, or {advice} {others}")
    named, titles = table.named_ends, table.words
    # Headings such as node1 and node2 are numbered too, but say what they hold.
    asked, roles = _nominations(table), [x for x in named if headings.names_role(titles[x[0]])]
    if asked and all(j in asked for _, j in named) and all(i not in asked[1:] for i, _ in roles):
        advice = f"give {lists} {_name(asked)} if so, or {_name(asked[1:3])} if those are linked"
        raise InputError(f"each row may list the partners of one node ({table.menu()}); {advice}")
    if not named and titles[:2] in (["id", "label"], ["id", "name"]):
        raise InputError(f"it seems to list nodes ({table.menu()}); if it lists edges, {advice}")
    free = [i for i in table.free[:30] if not (titles and headings.is_attribute(titles[i]))]
    free = [i for i in free if (_sample(table, i) != "").any()]
    ends = list(named[0]) if named else free[:2]
    # Two kinds of node need not look alike, nor a node and a list.
    told = table.konect[0] or (len(free) == 2 and (request.has_modes or request.split))
    if len(named) == 1 or (not named and free[1:] and (told or _only_pair(table, free))):
        timely = titles and free[3:] and (not named or titles[ends[0]] == "from")
        start, end = (as_weights(_sample(table, i))[0] for i in ends) if timely else (1, 0)
        # Beside others that could be the ends, two columns that always rise may be times.
        if not (timely and (np.all(start <= end) or _sort(table, ends[0]) == "measure")):
            return ends
    advice += f", or {spell('format', 'matrix')}, or {lists}" * bool(free[2:])
    raise InputError(
        f"it is not clear which columns hold an edge's ends ({table.menu()}); {advice}"
    )


def _nominations(table: Table) -> list[int]:
    """Under ``id,friend1,friend2``, the respondents' column and the friends', if they overlap."""
    series = headings.series(table.header or ())
    others = [i for i in table.free[:200] if series and i not in series and table.words[i]]
    share, who = max(((_overlap(table, i, *series), i) for i in others), default=(0, 0))
    return [who, *series] if share > 0.3 * (len(series) < 3) and who < series[0] else []


def _partner_columns(table: Table) -> list[int]:
    """Those columns, or else the first and those like it. Their cells must bear that out."""
    free = [i for i in table.free if table.words[i] and not is_blank(_sample(table, i)).all()]
    free = free[:1] + [i for i in free[1:] if not headings.is_attribute(table.words[i])] or [0]
    series = [i for i in headings.series(table.header or ()) if i > free[0]]
    who, *partners = _nominations(table) or [free[0], *(series or free[1:])]
    linked = {i for i in free if i != who and _overlap(table, i, who)}
    if linked - {*partners} or (linked and not series and linked != {*partners}):
        advice = f"give the respondents' and then the partners', as in {_name([who, *partners])}"
        raise InputError(f"it is not clear which columns hold partners ({table.menu()}); {advice}")
    return [who, *partners]


def _name(columns: list[int], end: str = "") -> str:
    return spell("columns", ",".join(str(i + 1) for i in columns) + end)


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
    named = [i for i in named if is_weighty(table.columns[i])]
    numbered = not table.header or headings.only_count([*filter(None, table.header)])
    others = [i for i in others if (i == max(ends) + 1 if numbered else table.words[i])]
    found = named or [i for i in others if holds_numbers(table.columns[i])]
    if not others or (len(found) == 1 and (named or asked or table.konect[0])):
        return found
    # A list of about all pairs is a matrix, in which something must tell edges from the rest.
    pairs, (a, b) = table.frame(ends), ({*_sample(table, end).unique()} for end in ends)
    count = pairs.n_unique() if len(pairs) > 0.45 * len(a) * len(b) and request.time is None else 0
    dense = count > max(8, 0.45 * len(a) * len(b), len(pairs) / 2)
    unknown = [i for i in found if named or not headings.is_heading(table.title(i))]
    if len(found) == len(unknown) == 1 and (numbered or dense) and not _like_time(table, *found):
        return found
    found = found or (others if dense and count >= math.comb(len(a | b), 2) else [])
    present = {i: as_presence(table.columns[i]) for i in (found if dense or asked else unknown)}
    if not (present := {i: cells for i, cells in present.items() if cells.any()}):
        return []
    kept = (np.all if dense else np.any)(list(present.values()), axis=0)
    if not asked and (kept.all() or pairs.filter(kept).n_unique() == pairs.n_unique()):
        return []
    union = f", {_name([*ends, *present])} if any of these makes an edge" * (len(present) > 1)
    raise InputError(
        f"column {table.title(min(present))} may hold weights, and leave some rows no edges; "
        f"give {_name([*ends, min(present)])} if so{union}, or {_name(ends, ',none')} "
        f"if every row is an edge ({table.menu()})"
    )


def _like_time(table: Table, column: int) -> bool:
    steps, most = (
        np.diff(times := as_weights(table.columns[column])[0]),
        np.nanmax(times, initial=0),
    )
    return bool(most > 1e8 or (most > 1 and (steps > 0).sum() > max(5, 20 * (steps < 0).sum())))


def _shows_two_modes(table: Table, ends: list[int], request: Request) -> bool:
    """Whether headings name two kinds of node. Ids that they share leave that open."""
    titles = [table.title(end) for end in ends]
    known = headings.names_two_modes(*titles)
    alike = not table.header or headings.endpoint_pairs(titles, any_stem=True)
    if request.format in ("edges", "adjlist") or (alike and not known):
        return table.konect[0] == "bip"
    left, right = (table.labels(end, None).cast(pl.String).unique() for end in ends)
    shared = left.filter(left.is_in(right.implode()))
    if known and len(shared) and shared.str.contains(r"^\d+$").all():
        advice = f"give {spell('two_mode', True)} if they differ, or {spell('format', 'edges')}"
        raise InputError(f"both {titles[0]} and {titles[1]} have a node {shared.min()!r}; {advice}")
    # In a sparse list, two columns can share no name by chance.
    no_chance = min(len(left), len(right)) > 2 and len(table.lines) > len(left) + len(right)
    return shared.is_empty() and (known or no_chance)
