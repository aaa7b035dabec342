"""Split delimited text into rows of cells, each with its line number.

The csv module cannot serve: it hides which cells were quoted, by which R tells NA from a name,
and titles, ragged bouts and decimal commas all mislead its sniffer.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any
from unicodedata import normalize

import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import NUMBER, Request
from edgesat.io.tables.headings import endpoint_pairs
from edgesat.io.tables.table import ABSENT, Table, column_range, require_cells
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
# What Excel and databases write where a name is missing.
_NO_NAMES = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "(blank)", r"\N")
_COMMENT = r"[^\S\n]*(?:[#%]|//\s)"
_QUOTED = r'"(?:[^"]|"")*"'
# The dictionary of attributes with which NetworkX ends each line.
_ATTRIBUTES = r"""([\s,;])"?\{(?:['"].*)?\}"?\s*$"""
_REMARK = r"\s#\s.*$"
_NUMPY_SCALAR = r"np\.\w+\(([^()]*)\)"
_TUPLE = r"^[(\[{]([^()\[\]]*,[^()\[\]]*)[)\]}],?\s*$"


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """Rows of text cells, of any lengths, with no row yet chosen as the header."""

    lines: pl.Series  # Each row's place in the file, counted in `unit`.
    cells: pl.Series  # For each row a list of strings without padding, not all of them empty.
    kind: str  # Words for the reading line, such as "comma-separated".
    unit: str = "line"
    comments: tuple[str, ...] = ()  # Those above the data.
    commented_header: tuple[str, ...] = ()  # The last of them in cells, as it may hold headings.
    cut_short: bool = False  # Whether the last line has no line end.
    notes: tuple[str, ...] = ()
    layout: str | None = None  # What the file's name says that it holds.

    def top(self, count: int) -> list[list[str]]:
        """The first rows, without trailing separators."""
        top = self.cells.head(count).to_list()
        used = max(max(i for i, cell in enumerate(row, 1) if cell) for row in top)
        return [row[:used] for row in top]

    def recur(self, names: list[str], row: int) -> bool:
        """Whether any of these names occurs below a row."""
        return bool(self.cells.slice(row + 1, 100_000).explode().is_in({*names} - {""}).any())

    def as_table(self, columns: Any, header: Any, above: int = 0) -> Table:
        """A table of cells from these rows, after `above` of them were set aside."""
        notes = self.notes + (f"Skipped {counted(above, self.unit)} above the data.",) * (above > 0)
        lines = self.lines.tail(len(columns[0]))
        return Table(columns, header, lines, self.kind, self.unit, self.comments, notes)


def filled_rows(lines: pl.Series, cells: pl.Series, **fields: Any) -> Rows:
    """The rows that hold more than separators."""
    if (cells.list.first().fill_null("") == "").any():
        lines, cells = (each.filter(cells.list.join("") != "") for each in (lines, cells))
    if cells.is_empty():
        raise InputError("it holds only comments" if fields.get("comments") else "it is empty")
    return Rows(lines=lines, cells=cells, **fields)


def filled(cells: pl.Series) -> pl.Series:
    """Lists of cells, without the empty ones."""
    return cells.list.filter(pl.element() != "")


def numbered_lines(text: str) -> pl.DataFrame:
    """Return the lines that are not blank, as the columns ``line`` and ``text``."""
    try:
        require_cells(len(text))
    except InputError:  # Only long text needs counting.
        require_cells(sum(map(text.count, ("\n", *_SEPARATORS))))
    # The leading line end makes numbers start at 1, and stops Polars from looking for gzip.
    lines = pl.scan_lines(b"\n" + text.encode(), name="text", row_index_name="line")
    return lines.filter(pl.col("text").str.strip_chars_start() != "").collect()


def split_rows(text: str, separator: str | None, request: Request) -> Rows:
    """Split text at `separator`, or at the one that it shows. A space means any white space."""
    if not text.isascii():  # As text comes from web pages and East Asian keyboards.
        text = re.sub("[\xa0０-９．]", lambda match: normalize("NFKC", match[0]), text)
    if declared := re.match(r'"?sep=(.)[^\w\n]*(?=\n)', text):
        separator, text = declared[1], text[declared.end() :]
    plain = islice(re.finditer(rf"(?m)^(?!{_COMMENT})[^\S\n]*(\S.{{0,50000}})", text), 200)
    sample = [line[1].strip() for line in plain] or text[:100_000].split("\n")[:200]
    separator = separator or _find_separator(sample, request)
    lines, rows = _records(text, separator)
    skipped = _find_comments(rows, text, separator)
    comments, places = rows.filter(skipped), lines.filter(skipped)
    lines, rows = (each.filter(~skipped) for each in (lines, rows))
    above = comments.filter(places < lines[0] if len(lines) else places > 0).to_list()
    inside = places[len(above) :]
    notes = [f"Skipped {counted(len(inside), 'comment line')}, from line {n}." for n in inside[:1]]
    cells = _split(_without_python_syntax(rows, text), lines, separator, text)
    header = _split_roughly("".join(above[-1:]).lstrip("#%/ \t"), separator)
    if len(rows) and rows.head(200).str.contains(_ATTRIBUTES).all():  # Only edges are written so.
        header = ["source", "target", "weight"][: len(cells[0])]
    return filled_rows(
        lines,
        cells,
        kind=f"{_SEPARATORS.get(separator, separator)}-separated",
        comments=tuple(above),
        commented_header=tuple(header),
        cut_short=not text.endswith("\n"),
        notes=tuple(notes),
    )


def _split_roughly(line: str, separator: str) -> list[str]:
    """Split one line, with a placeholder for each quoted cell."""
    line = re.sub(_QUOTED, "q", line)
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def _find_separator(sample: list[str], request: Request) -> str:
    """Choose the separator that gives the most lines the same number of cells."""
    if _is_one_column(sample, request):
        return "\t"
    sample = [re.sub(f"{_ATTRIBUTES}|{_REMARK}", "", re.sub(_QUOTED, "q", x)) for x in sample]
    words = [re.split(r"[\s,]+", line) for line in sample if re.match(r"[^\s,|]+\|[^\s,|]", line)]
    if {row[0] for row in words} & {word for row in words for word in row[1:]}:
        sample = [line.replace("|", "q") for line in sample]  # Ids such as sp|P04637 recur whole.
    sample = [line for line in sample if re.search(r"[\s,;|]", line)]
    if not re.search(r"[\t;,|]", joined := "\n".join(sample)):
        return " "
    # KONECT mixes tabs with spaces, and cells between spaces may hold other marks.
    spaced = " " in joined if re.fullmatch(r"[-+\d.eE\s]+", joined) else "," not in sample[0]
    spaced &= not re.search(r"[;|]|\t.*[^-+\d.eE\s]|[^-+\d.eE\s].*\t", sample[0])
    if spaced and len({len(line.split()) for line in sample}) == 1:
        return " "
    # A decimal comma after spaces or semicolons is no separator, nor is a tab that pads a comma.
    joined = re.sub(r"(?m)^([^\s,;]+(?: +[^\s,;]+)+ +-?\d+),(?=\d+$)", r"\1", joined)
    joined = re.sub(r"(?m)(; *-?[\d.]+),(?=\d+ *(;|$))", r"\1", joined)
    sample, support = re.sub(r"[ \t]*([,;])[ \t]*(?=\S)", r"\1", joined).split("\n"), {}
    for separator in "\t;,|":
        widths = Counter(line.count(separator) for line in sample if separator in line)
        if 2 * widths.total() >= len(sample):
            support[separator] = (separator != request.split, widths.total(), max(widths.values()))
    best = [separator for separator in support if support[separator] == max(support.values())]
    if len(best) > 1 and best[0] != "\t" and not endpoint_pairs(sample[0].split(best[0])):
        raise InputError(
            f"both {best[0]} and {best[1]} split every row; give {spell('format', 'csv')} for "
            f"commas, or else begin the file with a line like sep={best[0].replace(',', best[1])}"
        )
    return best[0] if best else " "


def _is_one_column(lines: list[str], request: Request) -> bool:
    """Whether the spaces or commas in a list lie within its entries: "Leg wave", "1,5"."""
    if request.format in ("values", "degrees") and len(lines) > 1:
        numbers = all(re.fullmatch(r"[-+\d][\d.,eE+-]*|\d{1,3}( \d{3})+", x) for x in lines[1:])
        return numbers and not all(re.search("[, ]", line) for line in lines)
    acts = request.format == "sequence" and [*map(column_range, request.columns)] == [None]
    if (acts or request.format == "nodes") and not re.search(r'[\t,;|"]', "".join(lines)):
        return len({line.count(" ") for line in lines}) > 1 if acts else " " not in lines[0]
    return lines[:1] == [request.project]


def _find_comments(rows: pl.Series, text: str, separator: str) -> pl.Series:
    """Tell comments from rows whose first name starts with # or %, such as a hashtag."""
    # Comments are mostly at the top, and the lines below the last mark need no look.
    top = rows.head(text.count("\n", 0, max(map(text.rfind, "#%/")) + 1) + 1)
    marked = top.str.contains(f"^{_COMMENT}") & ~top.str.contains(r"^\s*#(?:N/A\b|[A-Z/0]+[!?])")
    marked = marked.extend_constant(False, len(rows) - len(top))
    last = (
        _split_roughly(rows[int((~marked).arg_true()[-1])], separator) if not marked.all() else []
    )
    if not marked.any() or re.fullmatch(NUMBER, "".join(last[:1])):
        return marked
    tight = marked & rows.str.contains(r"^\s*[#%][^\s#%]")
    boundary = r"\s" if separator == " " else re.escape(separator) + r"\s*"
    if last and not rows.str.contains(rf"{boundary}[#%][^\s#%]").any():
        # No such name ends an edge, so these may be remarks, a header, or rows put out of use.
        tight &= (~marked).cum_sum() > 0
        bare = rows.filter(tight).str.extract(rf"[#%](.*?)\s*(?:{boundary}|$)")
        known = rows.filter(~marked).str.split(separator).explode().str.strip_chars()
        if separator == " " or bare.is_in(known.implode()).all():
            return marked
    widths = [len(_split_roughly(row, separator)) for row in rows.filter(tight)]
    return marked.scatter(tight.arg_true(), [n != (len(last) or max(n, 2)) for n in widths])


def _without_python_syntax(rows: pl.Series, text: str) -> pl.Series:
    """Printed tuples as plain rows, and NetworkX's dictionaries as their weights."""
    if rows.tail(1).str.contains(_NUMPY_SCALAR).any():
        rows = rows.str.replace_all(_NUMPY_SCALAR, "$1")
    tuples = rows[int(len(rows) > 1) : 200].str.contains(_TUPLE).all()  # Under any header.
    rows = rows.str.replace(_TUPLE, "$1") if tuples else rows
    if rows.head(200).str.contains(_ATTRIBUTES).all():
        weights = rows.str.extract(r"'weight': ([^,})]+)").fill_null("1")
        rows = rows.str.replace(_ATTRIBUTES, "$1")
        rows = rows + weights if "'weight'" in text else rows.str.head(-1)
    return rows.str.replace_all(r"(^|, ?)'([^']*)'", "$1$2") if tuples else rows


def _cell(separator: str) -> str:
    """The pattern of a cell. Between tabs, quotes that would enclose other rows are mere text."""
    quoted = r'"(?:[^"\n]|"")*"|"(?:[^"\t]|"")*"' if separator == "\t" else _QUOTED
    padding = " *" if separator == "\t" else "[ \t]*"
    return rf"(?:{padding}(?:{quoted}){padding}|[^{re.escape(separator)}\n]*)"


def _records(text: str, separator: str) -> tuple[pl.Series, pl.Series]:
    """The line on which each row begins, and its text. A quoted cell may hold line ends."""
    lines, rows = numbered_lines(text)
    if '"' in text and (rows.str.count_matches('"', literal=True) % 2).sum():
        record = (
            rf"{_COMMENT}.*\n|{_cell(separator)}(?:{re.escape(separator)}{_cell(separator)})*\n"
        )
        rows = pl.Series([text + "\n"]).str.extract_all(record).explode()
        lines = rows.str.count_matches("\n").cum_sum().shift(fill_value=0) + 1
        return lines.filter(kept := rows.str.contains(r"\S")), rows.filter(kept).str.head(-1)
    return lines, rows


def _split(rows: pl.Series, lines: pl.Series, separator: str, text: str) -> pl.Series:
    """Each row's cells, without their padding and quotes, and with what is absent marked."""
    cell, mark, absent = pl.element(), re.escape(separator), [x for x in _NO_NAMES if x in text]
    unusual = "\t" in text or not text.isascii()
    if separator == " ":
        rows = (rows.str.replace(_REMARK, "") if " # " in text else rows).str.strip_chars()
        words = '"' in text or unusual or "  " in text
        cells = rows.str.extract_all(rf"{_QUOTED}\B|\S+") if words else rows.str.split(" ")
    elif '"' in text and not rows.str.contains(rf'^(?:"[^"{mark}]*"|[^"])*$').all():
        cells = (rows + separator).str.extract_all(_cell(separator) + mark)
        cell = cell.str.strip_suffix(separator).str.strip_chars()
    else:  # No quotes shelter a separator, and this is several times faster.
        cells = rows.str.split(separator)
        cell = cell.str.strip_chars() if unusual or " " in text else cell
    if '"' in text:
        quoted, top = cell.str.contains(f"^{_QUOTED}$"), rows.head(200)
        # R quotes every name, so that there a bare NA is none.
        by_r = top.tail(-1).str.contains(rf"^(({_QUOTED}|NA|[-+.,\de]+)({mark}|$))+$").all()
        absent += ["NA"] * (by_r or top.head(1).str.contains(f"^({_QUOTED}{mark}?)+$").any())
        unclosed = cells.list.eval(cell.str.starts_with('"') & ~quoted).list.any()
        for line in lines.filter(unclosed & (separator != "\t"))[:1]:
            raise InputError(f"line {line} has a quotation mark out of place")
        inner = cell.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
        cell = pl.when(quoted).then(inner.str.strip_chars()).otherwise(cell.replace(absent, ABSENT))
    elif absent:
        cell = cell.replace(absent, ABSENT)
    return cells.list.eval(cell)
