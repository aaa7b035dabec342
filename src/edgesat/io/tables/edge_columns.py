"""Find the columns of an edge list: its two ends and its weight, and whether it has two modes."""

import re
from dataclasses import replace
from itertools import combinations, islice, pairwise

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.records import check_node_count
from edgesat.io.tables import headings
from edgesat.io.tables.cells import as_weights, is_weighty
from edgesat.io.tables.table import Evidence, Table, as_text, is_numeric
from edgesat.support.keywords import spell

_SAMPLE = 20_000


def evidence(table: Table, request: Request) -> Evidence | None:
    """What speaks for a list of edges: headings that name two ends, or two columns alike."""
    if table.named_ends:
        return Evidence("its headings name two ends", strong=True)
    try:
        first, second = _find_ends(table, request)
    except InputError:
        if table.header or len(table.columns) < 2 or not all(map(is_numeric, table.row(0)[:2])):
            return None
        first, second = 0, 1
    return Evidence(f"with ends in columns {first + 1} and {second + 1}", strong=False)


def settle(table: Table, request: Request) -> tuple[Table, Request]:
    """Return the table's rows of edges, and a request that leaves nothing more to find."""
    if request.settled:
        return table, request
    unweighted = [str(column).strip().lower() for column in request.columns[2:]] == ["none"]
    wanted = request.columns[: 2 if unweighted else None]
    if not table.header:
        table = _without_size_line(table, request)
    if table.header_doubt and len(table.columns) > 1:
        table = _settle_header(table, table.find_all(wanted), request)
    if request.time is not None:
        table = replace(table, taken=(*table.taken, table.find(request.time)))
    chosen = table.find_all(wanted) or list(_find_ends(table, request))
    if len(chosen) not in (2, 3):
        raise InputError(
            f"an edge has two ends, and perhaps a weight: give {spell('columns', 'A,B')}, "
            f"or another {spell('format')}"
        )
    if len({*chosen, *table.taken}) < len(chosen) + len(set(table.taken)):
        raise InputError("the two ends of an edge, its weight and its time need a column each")
    if len(chosen) == 2 and not unweighted:
        chosen += _find_weight(table, chosen, request)
    columns = (*(str(column + 1) for column in chosen), "none")[:3]
    two_mode = (
        request.has_modes or konect_kind(table) == "bip" or _shows_two_modes(table, chosen, request)
    )
    return table, replace(request, columns=columns, two_mode=two_mode, settled=True)


def konect_kind(table: Table) -> str | None:
    """What a KONECT file declares itself to be: "sym", "asym" or "bip"."""
    declared = re.match(r"%\s*(sym|asym|bip)\b", "".join(table.comments[:1]))
    return declared[1] if declared else None


def _without_size_line(table: Table, request: Request) -> Table:
    """Set aside a first line that counts nodes and edges, as ``n m`` or ``n n m``."""
    sizes = [int(x) if re.fullmatch("[0-9]{1,9}", x) else -1 for x in table.row(0)[:5] if x]
    rows, counts = len(table.lines) - 1, len(sizes) in (2, 3) and min(sizes) >= 0
    if not (counts and rows > 1 and rows in (sizes[-1], 2 * sizes[-1]) and table.unit == "line"):
        return table
    ids = pl.concat(table.columns[:2]).cast(pl.Int64, strict=False).to_numpy().reshape(2, -1)[:, 1:]
    size, base = max(sizes[:-1]), min(ids.min(), 1)
    if not (ids.min() >= 0 and ids.max() < size + base):
        return table
    alike = len(sizes) == sum(map(bool, table.row(1)))
    if alike and len(set(sizes[:-1])) == len(sizes) - 1:
        fits = rows == sizes[-1] > 2 and ids.max() + 1 == size + base
        if request.format == "edges" or not fits:
            return table
        raise InputError(
            f"{table.place(0)} could be an edge, or count the nodes and the edges below it; give "
            f"{spell('format', 'edges')} if it is an edge, or else begin it with #"
        )
    check_node_count(size)
    nodes = tuple(map(str, range(base, size + base))) if len(set(sizes[:-1])) == 1 else ()
    table = table.take(slice(1, None), f"Skipped {table.place(0)}, which counts nodes and edges.")
    uneven = any((c == "").any() and (c != "").any() for c in table.columns)
    return replace(table, nodes=nodes, uneven=table.uneven if uneven else None)


def _settle_header(table: Table, chosen: list[int], request: Request) -> Table:
    if chosen and (chosen[:2] == [0, 1] or request.format == "edges"):
        return replace(table, header_doubt=False)
    first = table.row(0)
    if len(first[0]) > 3 and headings.endpoint_pairs(first[:2], any_stem=True):
        return table.with_header()
    names = ",".join(first[column] for column in chosen or (0, 1))
    edge = f"add {spell('format', 'edges')}" if chosen else spell("columns", "1,2")
    raise InputError(
        f"{table.place(0)} ({', '.join(first)[:80]}) could be a header or an edge; "
        f"give {spell('columns', names)} if it is a header, or {edge} if it is an edge"
    )


def _find_ends(table: Table, request: Request) -> tuple[int, int]:
    if len(table.columns) == 1:
        raise InputError(
            "it has one column, so it is no edge list; say what it holds with "
            f"{spell('format', 'degrees')}, values, sequence, characters or text"
        )
    if table.misaligned:
        raise InputError(
            f"{table.misaligned}; correct that, or give {spell('columns', 'A,B')} if every row is "
            f"an edge, or {spell('format', 'adjlist')}, sequence or text"
        )
    free = [i for i in table.free if not _is_blank(table.columns[i])]
    if table.header:
        named = table.named_ends
        if len(named) == 1:
            return named[0]
        if [headings.plain(x) for x in table.header[:2]] in (["id", "label"], ["id", "name"]):
            raise InputError(
                f"it seems to list nodes, not edges ({table.menu()}); give the table of edges, "
                f"or {spell('columns', 'A,B')} if these hold the two ends"
            )
        free = [] if named else [i for i in free if not headings.is_attribute(table.header[i])]
        if len(free) > 2 and headings.plain(table.header[free[0]]) == "id":
            free = free[1:]
        leading = [table.header[i] for i in free[:2]]
        if headings.endpoint_pairs(leading, any_stem=True) and not _is_numbered(table.header):
            return free[0], free[1]
    # Two kinds of node need not look alike.
    modes = request.has_modes and len(free) == 2
    if len(free) >= 2 and (konect_kind(table) or modes or _leading_pair_is_plausible(table, free)):
        return free[0], free[1]
    hint = f", or {spell('format', 'matrix')}" if len(table.columns) > 2 else ""
    raise InputError(
        f"it is not clear which columns hold the two ends of an edge ({table.menu()}); "
        f"give {spell('columns', 'A,B')}{hint}"
    )


def _is_blank(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and len(cells) > 0 and not cells[0] and (cells == "").all()


def _find_weight(table: Table, ends: list[int], request: Request) -> list[int]:
    """The column of weights, if any. One that only may be so matters if it would remove an edge."""
    others, asked = [i for i in table.free if i not in ends], request.min_weight is not None
    named = [others[i] for i in headings.weight_columns(list(map(table.title, others)))]
    numbered = not table.header or _is_numbered(table.header)
    if named:
        found = [i for i in named if is_weighty(table.columns[i])]
    elif numbered:
        found = [i for i in others if i == max(ends) + 1 and _holds_numbers(table.columns[i])]
    else:
        titles = table.header or []
        unknown = [
            i
            for i in others
            if titles[i]
            and (asked or not (headings.is_attribute(titles[i]) or headings.is_heading(titles[i])))
        ]
        found = [i for i in unknown[:20] if _holds_numbers(table.columns[i])]
    if len(found) == 1 and (named or asked or konect_kind(table)):
        return found
    for column in found if asked or named or len(found) == 1 else ():
        weights, unreadable, _ = as_weights(table.columns[column])
        steps, most = np.diff(weights), np.nanmax(weights, initial=0)
        like_time = most > 1e8 or (most > 1 and (steps > 0).sum() > max(5, 20 * (steps < 0).sum()))
        if like_time and not asked and (weights > 0).all():
            continue
        if numbered and not like_time and not unreadable.any():
            return [column]
        pairs = pl.DataFrame({str(end): table.labels(end, None) for end in ends})
        listed, possible = pairs.n_unique(), np.prod([side.n_unique() for side in pairs])
        if len(found) == 1 and not like_time and listed > max(8, 0.45 * possible):
            return [column]  # A matrix that was melted into a list of all pairs.
        if asked or pairs.filter(weights > 0).n_unique() < listed:
            given = ",".join(str(end + 1) for end in ends)
            raise InputError(
                f"column {table.title(column)} may hold weights, which would leave some rows no "
                f"edges; give {spell('columns', f'{given},{column + 1}')} if so, or "
                f"{spell('columns', f'{given},none')} if every row is an edge ({table.menu()})"
            )
    return []


def _holds_numbers(cells: pl.Series) -> bool:
    """Initials such as F and M, or x and y, are no weights unless their heading says so."""
    top = [str(cell).lower() for cell in cells.head(200)]
    return is_weighty(cells) and any(is_numeric(x) or x in ("true", "false") for x in top)


def _shows_two_modes(table: Table, ends: list[int], request: Request) -> bool:
    """Whether headings name two kinds of node. Ids that they share leave that open."""
    titles = [table.title(end) for end in ends[:2]]
    known = headings.names_two_modes(*titles)
    alike = not table.header or headings.endpoint_pairs(titles, any_stem=True)
    if request.format == "edges" or (alike and not known) or _is_numbered(table.header or []):
        return False
    left, right = (table.labels(end, None).cast(pl.String).unique() for end in ends[:2])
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


def _is_numbered(header: list[str]) -> bool:
    """Whether headings such as V1, V2, V3 only count the columns."""
    stems = [re.sub(r"\d+$", "", heading) for heading in header if heading]
    return len(stems) > 2 and len(set(stems)) == 1


def _leading_pair_is_plausible(table: Table, free: list[int]) -> bool:
    """Whether the first two free columns hold the same sort of thing, as no other pair does."""
    if any(table.columns[i].dtype.is_nested() for i in free[:4]):
        return False
    step = max(1, len(table.lines) // _SAMPLE)
    samples = [as_text(table.columns[i][::step]) for i in free[:4]]
    measured = r"^-?\d+[.,]\d*[1-9]\d*$|^\d+[-/.]\d+[-/.]\d+\b|^\d+:\d\d"
    is_measure = [sample.str.contains(measured).sum() > len(sample) / 2 for sample in samples[:2]]
    cells = [sample.to_list() for sample in samples]
    tops = [list(islice(filter(None, each), 100)) for each in cells]
    numeric = [2 * sum(map(is_numeric, top)) > len(top) for top in tops]
    apart = numeric[0] != numeric[1] and not samples[0].is_in(samples[1].implode()).any()
    if is_measure[0] != is_measure[1] or apart:
        return False
    if len(free) == 2:
        return True
    values = list(map(set, cells))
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
