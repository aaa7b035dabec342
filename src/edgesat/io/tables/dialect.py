"""What sets cells and comments apart in a text.

The csv module's sniffer cannot serve: titles, ragged bouts and decimal commas all mislead it.
"""

import re
from collections import Counter

import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.tables import headings
from edgesat.io.tables.table import column_range
from edgesat.support.keywords import spell

QUOTED = r'"(?:[^"]|"")*"'
# The dictionary of attributes with which NetworkX ends each line.
ATTRIBUTES = r"""([\s,;])"?\{(?:['"].*)?\}"?\s*$"""
REMARK = r"\s#\s.*$"
_TRAILER = f"{ATTRIBUTES}|{REMARK}"
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_SPREADSHEET_ERROR = r"^\s*#(?:N/A\b|[A-Z/0]+[!?])"


def mark_comments(lines: pl.Series, text: str) -> pl.Series:
    """Which lines begin as comments do."""
    # Comments are mostly at the top, and the lines below the last mark need no look.
    if (last := max(text.rfind(mark) for mark in "#%/")) < 0:
        return lines.is_null()
    top = lines.head(text.count("\n", 0, last + 1) + 1)
    marked = top.str.contains(r"^\s*(?:[#%]|//\s)")
    marked &= ~top.str.contains(_SPREADSHEET_ERROR)
    return marked.extend_constant(False, len(lines) - len(top))


def split_roughly(line: str, separator: str) -> list[str]:
    """Split one line, with a placeholder for each quoted cell."""
    line = re.sub(QUOTED, "q", line)
    if separator == " ":
        return re.sub(_TRAILER, "", line).split()
    return [cell.strip() for cell in line.split(separator)]


def find_separator(sample: list[str], request: Request) -> str:
    """Choose the separator that gives the most lines the same number of cells."""
    if _is_one_column([line.strip() for line in sample], request):
        return "\t"
    sample = [re.sub(_TRAILER, "", re.sub(QUOTED, "q", line)).strip() for line in sample]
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
        widths = Counter(len(split_roughly(line, separator)) for line in sample)
        present = len(sample) - widths.pop(1, 0)
        if widths and 2 * present >= len(sample):
            support[separator] = (separator != request.split, present, max(widths.values()))
    best = [separator for separator in support if support[separator] == max(support.values())]
    headed = any(headings.endpoint_pairs(split_roughly(sample[0], each)) for each in best[:1])
    if len(best) > 1 and best[0] != "\t" and not headed:
        raise InputError(
            f"both {best[0]} and {best[1]} split every row; give {spell('format', 'csv')} for "
            f"commas, or else begin the file with a line like sep={best[0].replace(',', best[1])}"
        )
    return best[0] if best else " "


def _is_one_column(lines: list[str], request: Request) -> bool:
    """Whether the spaces or commas in a list lie within its entries: "Leg wave", "1,5"."""
    if request.split and lines[:1] == [request.project]:
        return True
    if request.format == "sequence" and len(request.columns) == 1:
        separated = column_range(request.columns[0]) or re.search(r'[\t,;|"]', "".join(lines))
        return not separated and len({line.count(" ") for line in lines}) > 1
    if request.format in ("values", "degrees") and len(lines) > 1:
        numbers = all(re.fullmatch(r"[-+\d][\d.,eE+-]*|\d{1,3}( \d{3})+", x) for x in lines[1:])
        return numbers and not all(re.search("[, ]", line) for line in lines)
    return False


def find_comments(lines: pl.DataFrame, marked: pl.Series, separator: str) -> pl.Series:
    """Tell comments from rows whose first name starts with # or %, such as a hashtag."""
    text = lines["text"]
    plain = [split_roughly(line, separator) for line in text.filter(~marked).tail(1)]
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
    suspects = [split_roughly(line, separator) for line in text.filter(tight)]
    fits = [len(cells) == (width or max(len(cells), 2)) for cells in suspects]
    return marked.clone().scatter(tight.arg_true(), [not fit for fit in fits])
