"""Number the nodes that cells name, and stop at cells that may name none or several."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from edgesat.errors import InputError
from edgesat.io.options import NOTHING, Request
from edgesat.io.output import unshield_formulas
from edgesat.io.records import number_labels
from edgesat.io.tables.table import ABSENT, MISSING, Table, as_text
from edgesat.support.keywords import spell

_NO_IDS = [ABSENT, "NA", "NaN", "nan", "NULL", "None"]
_NO_ANSWERS = [*MISSING, *map(str.upper, MISSING), *_NO_IDS, "unknown", "Unknown", "UNKNOWN"]
_LISTED = r"; |^\['|@.*,.*@"  # As bibliographies, Python and mail write lists.
_SAMPLE = 2000


def split_cells(table: Table, column: int, separator: str) -> Table:
    """Give each name in a cell a row of its own. A list may be bracketed, as Python prints it."""
    cells = table.columns[column]
    cells = cells.cast(pl.List(pl.String)).list.join(separator) if cells.dtype == pl.List else cells
    lists = as_text(cells).str.replace(r"^\[(.*)\]$", "$1").str.split(separator)
    names = lists.explode().str.strip_chars().str.replace(r"""^['"](.*)['"]$""", "$1")
    rows = np.repeat(np.arange(len(lists)), lists.list.len())
    blank = ABSENT if (names != "").any() else ""  # Only an empty column is a fault.
    return table.take(rows).with_column(column, names.replace("", blank))


def number_nodes(
    table: Table, request: Request, *columns: pl.Series
) -> tuple[NDArray[np.int32], pl.Series]:
    """Number the nodes, as -1 where one is missing. One id in two spellings is one node."""
    ends, names = number_labels(*columns)
    if table.unit == "line":
        _check_names(table, names, columns)
        if (respelled := _one_spelling(names)) is not names:
            numbers, names = number_labels(respelled)
            ends = numbers[ends, 0]
        names = unshield_formulas(names)
    absent = names.is_in([ABSENT, *request.missing, *["" for _ in request.missing]]).to_numpy()
    if absent.any():
        ends, names = np.where(absent, -1, np.cumsum(~absent) - 1)[ends], names.filter(~absent)
    if not request.missing:
        _require_no_codes(names, ends, request.format == "adjlist")
    if not request.split:
        _require_no_lists(names)
    return ends, names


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
    floats = names.str.ends_with(".0")
    by_pandas = floats.any() and not names.str.contains(r"\.\d*[1-9]").any()
    return names.str.strip_suffix(".0") if by_pandas else names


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


def _require_no_codes(names: pl.Series, ends: NDArray[np.int32], lists: bool) -> None:
    """A word for no answer is in doubt where it is only ever a partner, or the largest hub."""
    negative = names.filter(names.str.starts_with("-"))
    codes = [*negative] if negative.str.contains(r"^-(1|9+)$").all() else []
    padding = ["0"] * lists + [x for x in ("99", "999", "9999") if str(int(x) - 1) not in names]
    for node in names.is_in([*_NO_ANSWERS, *codes, *padding]).arg_true():
        name, uses = names[node], np.bincount(ends[ends >= 0], minlength=len(names))
        one_sided = uses[node] > 1 and (ends[:, 0] != node).all()
        hub = uses[node] > max(2, np.delete(uses, node).max(initial=0)) and name not in padding
        if name in codes or one_sided or hub:
            given = ",".join(codes) if name in codes else name
            raise InputError(
                f"{name!r} may be a node, or stand for no partner; give {spell('missing', given)} "
                f"if it is no node, or {spell('missing', NOTHING)} if it is one"
            )


def _require_no_lists(names: pl.Series) -> None:
    """Cells list names where their parts are names too, or recur in other places of a cell."""
    joined = names.filter(names.str.contains(r"[;|,/\s]")).head(_SAMPLE)
    for separator in (";", "|", "\n", ",", " and ", " & ", "/", " ") if len(joined) else ():
        if (lists := joined.filter(joined.str.contains(separator, literal=True))).is_empty():
            continue
        cells = [[x.strip(" []'") for x in cell.split(separator)] for cell in lists]
        first, later = {parts[0] for parts in cells}, {x for parts in cells for x in parts[1:]}
        whole = set(names.filter(names.is_in([*first, *later])))
        moving = first & later if separator not in " /" and "(" not in lists[0] else set()
        # One name may well hold a comma or a space, as "Lee, Ann" and "(0, 1)" do.
        listing = [bool(moving & {*x}) or len(whole & {*x}) > (separator in ", /") for x in cells]
        if 3 * sum(listing) >= len(cells) or 5 * lists.str.contains(_LISTED).sum() > len(names):
            raise InputError(
                f"a cell such as {lists[listing.index(max(listing))][:60]!r} may list names; give "
                f"{spell('split', separator)} if so, or {spell('split', NOTHING)} if it is one"
            )


def case_notes(names: pl.Series) -> list[str]:
    """Case tells genes apart, so it is kept; but in a typed table it may be a slip."""
    lower = names.str.to_lowercase()
    if lower.equals(names) or not (alike := lower.is_duplicated()).any():
        return []
    one, other = names.filter(lower == lower.filter(alike)[0])[:2]
    return [
        f"{int(alike.sum()):,} names differ from another only in letter case, such as "
        f"{one[:40]!r} and {other[:40]!r}. Each is a node of its own."
    ]
