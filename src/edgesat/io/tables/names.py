"""Number the nodes that cells name, and stop at cells that may name none or several."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import NOTHING, Request
from edgesat.io.output import unshield_formulas
from edgesat.io.records import number_labels
from edgesat.io.tables.table import ABSENT, MISSING, Table, as_text
from edgesat.support.keywords import spell

_NO_IDS = [ABSENT, "NA", "NaN", "nan", "NULL", "None"]
_NO_ANSWERS = [*MISSING, "unknown", "unk", "missing", "nobody", "no one", "n.a."]
_CODE = r"^(-\d+|0|9+[789]|77+|88+)$"
# As bibliographies, Python, R, SQL and mail write lists.
_LISTED = r"""; |^\[['"]|^c\(|^\{.*,|@.*,.*@|^\d+( \d+)+$"""
_SAMPLE = 2000


def split_cells(table: Table, column: int, separator: str) -> Table:
    """Give each name in a cell a row of its own. A list may be bracketed, as programs print it."""
    if (lists := table.columns[column]).dtype != pl.List:
        bare = as_text(lists).str.replace(r"^(?:[\[{](.*)[\]}]|c\((.*)\))$", "$1$2")
        name = pl.element().str.strip_chars().str.replace(r"""^['"](.*)['"]$""", "$1")
        lists = bare.str.split(separator).list.eval(name)
    names = as_text(lists.explode(empty_as_null=True)).replace("", ABSENT)
    rows = np.repeat(np.arange(len(lists)), lists.list.len().fill_null(1).clip(1))
    return table.with_column(column, table.lines).take(rows).with_column(column, names)


def one_partner_a_row(table: Table, columns: list[int]) -> Table:
    """Stack the columns of partners that follow a column of nodes. Padding is no partner."""
    if len(columns) > 1 and table.columns[columns[1]].dtype != pl.List:
        table = table.with_column(columns[1], table.lists(columns[1:]))
    table = replace(table, taken=(*table.taken, *columns[2:]))
    return split_cells(table, columns[1], "") if columns[1:] else table


def number_nodes(
    table: Table, request: Request, *columns: pl.Series
) -> tuple[np.ndarray, pl.Series]:
    """Number the nodes, as -1 where one is missing. One id in two spellings is one node."""
    ends, names = number_labels(*columns)
    if table.unit == "line":
        _check_names(table, names, columns)
        if not (respelled := _one_spelling(names)).equals(names):
            numbers, names = number_labels(respelled)
            ends = numbers[ends, 0]
        names = unshield_formulas(names)
    partners_only = np.bincount(ends[:, 0], minlength=len(names)) == 0
    absent = names.is_in([ABSENT, *request.missing, *["" for _ in request.missing]]).to_numpy()
    if request.format == "adjlist":
        absent = absent | (partners_only & names.str.to_lowercase().is_in(MISSING).to_numpy())
    if not request.missing:
        _require_no_codes(names.set(pl.Series(absent), None), ends, partners_only, request)
    if request.split != NOTHING:
        _require_no_lists(names, partners_only, request)
    renumbered = np.where(absent, -1, np.cumsum(~absent) - 1)[ends] if absent.any() else ends
    return renumbered, names.filter(~absent)


def _one_spelling(names: pl.Series) -> pl.Series:
    """Among numbers, undo R's NA and 1e+05, and the 2.0 of pandas in a column with a gap."""
    if not names.head(20).str.contains(rf"^(-?[\d.e+]+|{'|'.join(_NO_IDS)})$").all():
        return names
    gaps = names.is_in(_NO_IDS)
    if 0 < gaps.sum() < len(names) - 1 and names.filter(~gaps).str.contains(r"^\d[\d.e+]*$").all():
        names = names.replace(_NO_IDS, ABSENT)
    if (by_r := names.str.contains(r"^\d(\.\d+)?e\+\d\d$")).any():
        whole = names.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).cast(pl.String)
        names = whole.zip_with(by_r & whole.is_not_null(), names)
    return names if names.str.contains(r"\.\d*[1-9]").any() else names.str.strip_suffix(".0")


def _check_names(table: Table, names: pl.Series, columns: tuple[pl.Series, ...]) -> None:
    faults = {
        r"[,;\t].*\n|\n.*[,;\t]": "opens a quotation mark that it does not close",
        r"^\d\.\d+E\+\d\d$": "has an id that a spreadsheet has rounded; save that column as text",
    }
    if not table.header and columns[0].head(100).str.contains(r"^[(\[][^)\]]*$").all():
        faults[r"^[(\[]"] = "has a bracket that is no part of a name; write two names on each line"
    for pattern, fault in faults.items():
        for name in names.filter(names.str.contains(pattern))[:1]:
            table.refuse((columns[0] == name) | (columns[-1] == name), fault)


def _require_no_codes(
    names: pl.Series, ends: np.ndarray, partners_only: np.ndarray, request: Request
) -> None:
    """Stop at what may stand for no partner: an odd name that is only ever one, or is the hub."""
    words = names.str.to_lowercase().is_in(_NO_ANSWERS) & ~names.is_in(["Nan", "Na"])
    codes, negative = [], names.filter(names.str.starts_with("-"))
    coded, uses = names.str.contains(_CODE), np.bincount(ends.ravel("K"))
    ids, survey = names.filter(~coded), request.format == "adjlist"
    for node in (words | coded).arg_true()[:100]:
        name = names[node]
        if words[node]:  # Among ZA and US, one NA is a country.
            alike = uses[node] == 1 and names.str.contains(f"^[A-Z]{{{len(name)}}}$").sum() > 1
            alike |= uses[node] == 1 and names.filter(~words).is_empty()
            hub = uses[node] > max(2, np.delete(uses, node).max(initial=0))
            codes += [name] * bool(hub or (partners_only[node] and not alike))
        elif int(name) < 0:
            codes += [name] * negative.str.contains(r"^-(1|9+[78]?|77+|88+)$").all()
        elif partners_only[node] and (survey or (name.endswith("99") and uses[node] > 1)):
            gaps = ids.cast(pl.Float64, strict=False) - int(name)
            below = names.is_in([str(int(name) - 1), str(int(name) - 2)])  # 97 and 98 may be ids.
            apart = gaps < -1 - (0 if survey else below.sum())
            codes += [name] * (apart.all() or (name == "0" and (gaps > 0).all()))
    if codes:
        yes, no = spell("missing", ",".join(codes)), spell("missing", NOTHING)
        raise InputError(f"{codes[0]!r} may stand for no partner; give {yes} if so, or {no} if not")


def _require_no_lists(names: pl.Series, partners_only: np.ndarray, request: Request) -> None:
    """Cells list names where their parts are names too, or recur in other places of a cell."""
    joined = names.filter(names.str.contains(r"[;|,/\s]")).head(_SAMPLE)
    for separator in (";", "|", "\n", ",", " and ", " & ", "/", " ") if len(joined) else ():
        if (lists := joined.filter(joined.str.contains(separator, literal=True))).is_empty():
            continue
        cells = [[x.strip(" []{}'\".") for x in cell.split(separator)] for cell in lists]
        first, later = {parts[0] for parts in cells}, {x for parts in cells for x in parts[1:]}
        whole = set(names.filter(names.is_in([*first, *later])))
        # One name may well hold a comma or a space, as "Lee, Ann" and "(0, 1)" do.
        mostly_pairs = sum(len(parts) == 2 for parts in cells) > 0.9 * min(len(names), _SAMPLE)
        surnames = separator == "," and mostly_pairs
        plain = request.split or surnames or separator in " /" or "(" in lists[0]
        moving, least = set() if plain else first & later, request.split or separator in ", /\n"
        listing = [bool(moving & {*x}) or len(whole & {*x}) > bool(least) for x in cells]
        one_sided = separator in ";|" and partners_only[names.is_in(lists.implode())].all()
        shaped = not request.split and (
            one_sided or 5 * lists.str.contains(_LISTED).sum() >= len(names)
        )
        if 3 * sum(listing) >= len(cells) or shaped:
            yes = "use one separator" if request.split else f"give {spell('split', separator)}"
            advice = f"{yes} if so, or give {spell('split', NOTHING)} if not"
            raise InputError(f"{lists[int(np.argmax(listing))][:60]!r} may list names; {advice}")


def name_notes(names: pl.Series, request: Request) -> Iterator[str]:
    """Case tells genes apart, so it is kept; but in a typed table it may be a slip."""
    lower = names.str.to_lowercase()
    if not lower.equals(names) and (alike := lower.is_duplicated()).any():
        one, other = names.filter(lower == lower.filter(alike)[0])[:2].str.head(40)
        slips = f"{alike.sum():,} names differ from another only in letter case"
        yield f"{slips}, such as {one!r} and {other!r}. Each is a node of its own."
    if "NA" in names and not request.missing:
        yield f"NA was taken as a name. If it is none, give {spell('missing', 'NA')}."
