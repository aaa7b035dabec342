"""Split delimited text into rows of cells, each with its line number.

The csv module's sniffer cannot serve: titles, ragged bouts and decimal commas all mislead it.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.tables.headings import endpoint_pairs, heads_lists, is_heading
from edgesat.io.tables.table import ABSENT, Table, column_range, is_numeric, require_cells
from edgesat.support.keywords import spell
from edgesat.support.text import counted

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
# What Excel and databases write where a name is missing.
_NO_NAMES = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "(blank)", r"\N")
_QUOTED = r'"(?:[^"]|"")*"'
# The dictionary of attributes with which NetworkX ends each line.
_ATTRIBUTES = r"""([\s,;])"?\{(?:['"].*)?\}"?\s*$"""
_REMARK = r"\s#\s.*$"
_TRAILER = f"{_ATTRIBUTES}|{_REMARK}"
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_SPREADSHEET_ERROR = r"^\s*#(?:N/A\b|[A-Z/0]+[!?])"
_NUMPY_SCALAR = r"np\.\w+\(([^()]*)\)"
_TUPLE = r"^[(\[{]([^()\[\]]*,[^()\[\]]*)[)\]}],?\s*$"


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """Rows of text cells, of any lengths, with no row yet chosen as the header."""

    frame: pl.DataFrame  # The columns "line" and "cells", a list of strings. No row is empty.
    kind: str  # Words for the reading line, such as "comma-separated".
    unit: str = "line"
    comments: tuple[str, ...] = ()  # Those above the data.
    commented_header: tuple[str, ...] = ()  # The last of them in cells, as it may hold headings.
    cut_short: bool = False  # Whether the last line has no line end.
    padded: bool = True  # Whether any cell may have white space around it.
    notes: tuple[str, ...] = ()
    layout: str | None = None  # What the file's name says that it holds.

    def top(self, count: int) -> list[list[str]]:
        """The first rows, without padding or trailing separators."""
        top = [[cell.strip() for cell in row] for row in self.frame["cells"].head(count).to_list()]
        used = max(max((i for i, cell in enumerate(row, 1) if cell), default=1) for row in top)
        return [row[:used] for row in top]

    def recur(self, names: list[str], row: int) -> bool:
        """Whether any of these names occurs below a row."""
        later = self.frame["cells"].slice(row + 1, 100_000).list.explode().str.strip_chars()
        return bool(later.is_in(list(filter(None, names))).any())

    def headings_above(self, span: slice) -> int:
        """Where each row is a list, how many at the top are a header and its title."""
        count = 0
        for start, (row, below) in enumerate(pairwise(self.top(5))):
            if self.recur(row[span], start) or is_numeric(row[0]):
                break
            words = not any(map(is_numeric, row)) and is_numeric(below[0]) and any(row[1:])
            known = any(map(is_heading, row)) or heads_lists(row, below)
            count = start + 1 if words or known else count
        return count

    def as_table(self, columns: Any, header: Any, lines: pl.Series, above: int) -> Table:
        """A table of cells from these rows, after `above` of them were set aside."""
        notes = self.notes + (f"Skipped {counted(above, self.unit)} above the data.",) * (above > 0)
        return Table(columns, header, lines, self.kind, self.unit, self.comments, notes)


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop the rows that hold only separators."""
    starts_empty = pl.col("cells").list.first().str.strip_chars() == ""
    if frame.lazy().select(starts_empty.any()).collect().item():
        frame = frame.filter(pl.col("cells").list.join("").str.contains(r"\S"))
    if frame.is_empty():
        raise InputError("the file is empty")
    return frame


def numbered_lines(text: str) -> pl.DataFrame:
    """Return the lines that are not blank, as the columns ``line`` and ``text``."""
    try:
        require_cells(len(text))
    except InputError:  # Only long text needs counting.
        require_cells(sum(map(text.count, ("\n", *_SEPARATORS))))
    # The leading line end makes numbers start at 1, and stops Polars from looking for gzip.
    lines = pl.scan_lines(b"\n" + text.encode(), name="text", row_index_name="line")
    return lines.filter(pl.col("text").str.strip_chars_start() != "").collect()


def filled_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of cells without padding, empty cells or empty rows."""
    cell = pl.element().str.strip_chars()
    return frame.with_columns(pl.col("cells").list.eval(cell.filter(cell != "")))


def split_rows(text: str, separator: str | None, request: Request) -> Rows:
    """Split text at `separator`, or at the one that it shows. A space means any white space."""
    if not text.isascii():  # As text comes from web pages and East Asian keyboards.
        text = re.sub("[\xa0０-９．]", lambda match: normalize("NFKC", match[0]), text)
    lines = numbered_lines(text)
    if declared := re.fullmatch(r'"?sep=(.)\W*', lines["text"][0] if len(lines) else ""):
        separator, lines = declared[1], lines[1:]
    marked = _mark_comments(lines["text"], text)
    sample = (lines["text"] if marked.all() else lines["text"].filter(~marked)).head(200)
    separator = separator or _find_separator(sample.str.head(100_000).to_list(), request)
    bracketed = re.search(r"[(\[{]", "".join(sample[-1:]))
    if bracketed and (line := _without_python_syntax(sample, text)) is not None:
        lines = lines.with_columns(text=pl.when(marked).then("text").otherwise(line))
    is_comment = _find_comments(lines, marked, separator) if marked.any() else marked
    lines = lines.with_columns(is_comment=is_comment)
    frame = _split(_with_absent_marked(lines, separator, text), separator, text)
    comments = lines[frame.drop_in_place("is_comment").arg_true()]
    frame = frame.drop_nulls() if frame["cells"].has_nulls() else frame
    if frame.is_empty() and len(comments):
        raise InputError("it holds only comments")
    if separator != " " or '"' in text or frame.is_empty():
        frame = without_empty_rows(frame)
    above = comments["text"].filter(comments["line"] < frame["line"][0]).to_list()
    inside = comments["line"][len(above) :]
    notes = [f"Skipped {counted(len(inside), 'comment line')}, from line {n}." for n in inside[:1]]
    header = _split_roughly("".join(above[-1:]).lstrip("#%/ \t"), separator)
    if bracketed and sample.str.contains(_ATTRIBUTES).all():  # Only edges are written so.
        header = ["source", "target", "weight"][: len(frame["cells"][0])]
    spaces = '"' if separator == " " else set(" \t") - {separator}
    return Rows(
        frame=frame,
        kind=f"{_SEPARATORS.get(separator, separator)}-separated",
        comments=tuple(above),
        commented_header=tuple(header),
        cut_short=not text.endswith("\n"),
        padded=not text.isascii() or any(x in text for x in spaces),
        notes=tuple(notes),
    )


def _mark_comments(lines: pl.Series, text: str) -> pl.Series:
    """Which lines begin as comments do."""
    # Comments are mostly at the top, and the lines below the last mark need no look.
    if (last := max(text.rfind(mark) for mark in "#%/")) < 0:
        return lines.is_null()
    top = lines.head(text.count("\n", 0, last + 1) + 1)
    marked = top.str.contains(r"^\s*(?:[#%]|//\s)")
    marked &= ~top.str.contains(_SPREADSHEET_ERROR)
    return marked.extend_constant(False, len(lines) - len(top))


def _split_roughly(line: str, separator: str) -> list[str]:
    """Split one line, with a placeholder for each quoted cell."""
    line = re.sub(_QUOTED, "q", line)
    if separator == " ":
        return re.sub(_TRAILER, "", line).split()
    return [cell.strip() for cell in line.split(separator)]


def _find_separator(sample: list[str], request: Request) -> str:
    """Choose the separator that gives the most lines the same number of cells."""
    if _is_one_column([line.strip() for line in sample], request):
        return "\t"
    sample = [re.sub(_TRAILER, "", re.sub(_QUOTED, "q", line)).strip() for line in sample]
    sample = [re.sub(" +", " ", line) for line in sample if re.search(r"[\s,;|]", line)]
    # KONECT mixes tabs with spaces, and cells between spaces may hold other marks.
    numbers = all(re.fullmatch(rf"{_NUMBER}(\s+{_NUMBER})+", line) for line in sample)
    spaced = " " in "".join(sample) if numbers else not re.search(r"[\t;,|]", sample[0])
    if spaced and len({len(line.split()) for line in sample}) == 1:
        return " "
    # A decimal comma after spaces or semicolons is no separator, nor is a tab that pads a comma.
    sample = [re.sub(r"^([^\s,;]+(?: +[^\s,;]+)+ +-?\d+),(?=\d+$)", r"\1", x) for x in sample]
    sample = [re.sub(r"(; *-?[\d.]+),(?=\d+ *(;|$))", r"\1", line) for line in sample]
    sample = [re.sub(r"\s?([,;])\s?(?=\S)", r"\1", line) for line in sample]
    support = {}
    for separator in "\t;,|":
        widths = Counter(len(_split_roughly(line, separator)) for line in sample)
        present = len(sample) - widths.pop(1, 0)
        if widths and 2 * present >= len(sample):
            support[separator] = (separator != request.split, present, max(widths.values()))
    best = [separator for separator in support if support[separator] == max(support.values())]
    headed = any(endpoint_pairs(_split_roughly(sample[0], each)) for each in best[:1])
    if len(best) > 1 and best[0] != "\t" and not headed:
        raise InputError(
            f"both {best[0]} and {best[1]} split every row; give {spell('format', 'csv')} for "
            f"commas, or else begin the file with a line like sep={best[0].replace(',', best[1])}"
        )
    return best[0] if best else " "


def _is_one_column(lines: list[str], request: Request) -> bool:
    """Whether the spaces or commas in a list lie within its entries: "Leg wave", "1,5"."""
    if request.format == "nodes" or (request.split and lines[:1] == [request.project]):
        return request.format != "nodes" or not re.search(r'[\t,;|"]|\A.* ', "\n".join(lines))
    if request.format == "sequence" and len(request.columns) == 1:
        separated = column_range(request.columns[0]) or re.search(r'[\t,;|"]', "".join(lines))
        return not separated and len({line.count(" ") for line in lines}) > 1
    if request.format in ("values", "degrees") and len(lines) > 1:
        numbers = all(re.fullmatch(r"[-+\d][\d.,eE+-]*|\d{1,3}( \d{3})+", x) for x in lines[1:])
        return numbers and not all(re.search("[, ]", line) for line in lines)
    return False


def _find_comments(lines: pl.DataFrame, marked: pl.Series, separator: str) -> pl.Series:
    """Tell comments from rows whose first name starts with # or %, such as a hashtag."""
    text = lines["text"]
    plain = [_split_roughly(line, separator) for line in text.filter(~marked).tail(1)]
    if plain and re.fullmatch(_NUMBER, "".join(plain[0][:1])):
        return marked
    tight = marked & text.str.contains(r"^\s*[#%][^\s#%]")
    if not tight.any():
        return marked
    boundary = r"\s" if separator == " " else re.escape(separator) + r"\s*"
    if plain and not text.str.contains(rf"{boundary}[#%][^\s#%]").any():
        # No such name ends an edge, so these may be remarks, a header, or rows put out of use.
        tight &= (~marked).cum_sum() > 0
        bare = text.filter(tight).str.extract(rf"[#%](.*?)\s*(?:{boundary}|$)")
        known = text.filter(~marked).str.split(separator).list.explode().str.strip_chars()
        if separator == " " or bare.is_in(known.implode()).all():
            return marked
    width = len(plain[0]) if plain else None
    suspects = [_split_roughly(line, separator) for line in text.filter(tight)]
    fits = [len(cells) == (width or max(len(cells), 2)) for cells in suspects]
    return marked.clone().scatter(tight.arg_true(), [not fit for fit in fits])


def _without_python_syntax(sample: pl.Series, text: str) -> pl.Expr | None:
    """Printed tuples as plain rows, and NetworkX's dictionaries as their weights."""
    line = pl.col("text").str.replace_all(_NUMPY_SCALAR, "$1") if "np." in text else pl.col("text")
    sample = sample.str.replace_all(_NUMPY_SCALAR, "$1")
    tuples = sample.tail(max(len(sample) - 1, 1)).str.contains(_TUPLE).all()  # Under any header.
    bare = line.str.replace(_TUPLE, "$1") if tuples else line
    if sample.to_frame().select(bare.str.contains(_ATTRIBUTES).all()).item():
        weight = line.str.extract(r"'weight': ([^,})]+)").fill_null("1")
        bare = bare.str.replace(_ATTRIBUTES, "$1")
        bare = bare + weight if "'weight'" in text else bare.str.head(-1)
    elif not tuples:
        return None
    return bare.str.replace_all(r"(^|, ?)'([^']*)'", "$1$2") if tuples else bare


def _with_absent_marked(lines: pl.DataFrame, separator: str, text: str) -> pl.DataFrame:
    """R quotes every name, so that there a bare NA is none. Nor are the `_NO_NAMES`, if bare."""
    mark, words = re.escape(separator), [x for x in _NO_NAMES if x[0] in text and x in text]
    if '"' in text and "NA" in text:
        top = lines["text"].filter(~lines["is_comment"]).head(200)
        header = top.head(1).str.contains(f"^({_QUOTED}{mark}?)+$").any()
        body = top.tail(-1).str.contains(rf"^(({_QUOTED}|NA|[-+.,\de]+)({mark}|$))+$").all()
        words += ["NA"] * (header or (body and top.str.contains('"').any()))
    if not words:
        return lines
    either = "|".join(map(re.escape, words))
    bare = re.compile(f"{_QUOTED}|(?<![^{mark}])({either})(?![^{mark}])")
    rows = lines["text"].str.contains_any(words).arg_true()
    marked = [bare.sub(lambda m: ABSENT if m[1] else m[0], line) for line in lines["text"][rows]]
    return lines.with_columns(lines["text"].clone().scatter(rows, pl.Series(marked).cast(str)))


def _split(lines: pl.DataFrame, separator: str, text: str) -> pl.DataFrame:
    """For each line, the cells of any row that begins there, and whether it is a comment."""
    line, quoted = pl.col("text"), '"' in text
    if separator == " ":
        if "#" in text and " #" in text:
            line = line.str.replace(_REMARK, "")
        if "\t" in text or "  " in text or not text.isascii():
            line = line.str.replace_all(rf"({_QUOTED}|\S+)\s+" if quoted else r"\s+", "$1 ")
        line = line.str.strip_chars()
    elif quoted:
        mark = re.escape(separator)
        cell = rf'(?:"[^"{mark}]*"|[^"{mark}]*)'
        if (lines["is_comment"] | lines["text"].str.contains(f"^{cell}(?:{mark}{cell})*$")).all():
            # Quotes that shelter nothing, as R writes them, need no parser.
            line, quoted = line.str.replace_all('"', "", literal=True), False
        elif lines["text"].str.contains(rf'"[^\S{mark}]|[^\S{mark}]"').any():
            padding = " *" if separator == "\t" else r"\s*"
            line = line.str.replace_all(rf"(^|{mark}){padding}({_QUOTED}){padding}", "${1}${2}")
    if quoted:
        try:
            return _split_quoted(lines.with_columns(line), separator)
        except InputError:
            if separator != "\t":
                raise
            # Between tabs, a quotation mark that encloses no cell is a character like any other.
            line = line.str.replace_all(r'(^|\t)"([^"\t]*)"\B', "${1}${2}")
    if lines["is_comment"].any():
        line = pl.when(~pl.col("is_comment")).then(line)
    return lines.lazy().select("line", "is_comment", cells=line.str.split(separator)).collect()


def _split_quoted(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    """Split with the csv module. A line within quotes is no comment, however it begins."""
    texts, comments = (lines["text"] + "\n").to_list(), set(lines["is_comment"].arg_true())
    rows: list[str | None] = [None] * (end := len(texts))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    limit, skipped = csv.field_size_limit(2**31 - 1), np.zeros(end, dtype=bool)
    try:
        while (start := reader.line_num) < end:
            if start in comments:
                texts[start], skipped[start] = "", True
                next(reader)
                continue
            rows[start] = row = "\0".join(next(reader))
            if separator == "\t" and "\n" in row and "\t" in row:
                raise csv.Error("it encloses other rows")
    except csv.Error as error:
        place = f"line {lines['line'][start]}"
        raise InputError(f"{place} has a quotation mark out of place ({error})") from error
    finally:
        csv.field_size_limit(limit)
    split = pl.Series(rows, dtype=pl.String).str.split("\0")
    return lines.select("line", cells=split, is_comment=pl.Series(skipped))
