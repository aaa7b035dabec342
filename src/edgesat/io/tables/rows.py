"""Split delimited text into rows of cells, each with its line number."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.tables import headings
from edgesat.io.tables.table import ABSENT, column_range, require_cells
from edgesat.text import counted

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}

_SAMPLE = 200
_LONG = 100_000
_QUOTED = r'"(?:[^"]|"")*"'
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_SPREADSHEET_ERROR = r"^\s*#(?:N/A\b|[A-Z/0]+[!?])"
# NetworkX's attribute dictionaries, and remarks after the data.
_ATTRIBUTES = r"""([\s,;])"?\{(?:['"].*)?\}"?\s*$"""
_TRAILER = rf"{_ATTRIBUTES}|\s#\s.*$"


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """Rows of text cells, of any lengths, with no row yet chosen as the header.

    Attributes
    ----------
    frame : DataFrame
        The columns ``line`` and ``cells``, a list of strings. Empty rows are left out.
    kind : str
        Words for the reading line, such as "comma-separated".
    comments : tuple of str
        The comment lines above the data.
    commented_header : list of str
        The last of these, split like a row, as it may hold the headings.
    cut_short : bool
        Whether the last line has no line end.
    """

    frame: pl.DataFrame
    kind: str
    unit: str = "line"
    comments: tuple[str, ...] = ()
    commented_header: tuple[str, ...] = ()
    cut_short: bool = False
    notes: tuple[str, ...] = ()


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
    frame = frame.with_columns(pl.col("cells").list.eval(cell.filter(cell != "")))
    if (frame := frame.filter(pl.col("cells").list.len() > 0)).is_empty():
        raise InputError("the file is empty")
    return frame


def split_rows(text: str, separator: str | None, request: Request) -> Rows:
    """Split text at `separator`, or at the one that it shows. A space means any white space."""
    lines = numbered_lines(text)
    if declared := re.fullmatch(r'"?sep=(.)\W*', lines["text"][0] if len(lines) else ""):
        separator, lines = declared[1], lines[1:]
    marked = _mark_comments(lines["text"], text)
    sample = (lines["text"] if marked.all() else lines["text"].filter(~marked)).head(_SAMPLE)
    if len(sample) and sample.str.contains(r"^[(\[][^()\[\]]*,[^()\[\]]*[)\]],?\s*$").all():
        # Tuples and lists as Python prints them.
        bare = pl.col("text").str.replace(r"^[(\[](.*)[)\]],?\s*$", "$1")
        lines = lines.with_columns(bare.str.replace_all(r"(^|, ?)'([^']*)'", '$1"$2"'))
        separator, text = ",", text + '"\n'
    separator = separator or _find_separator([line[:_LONG] for line in sample], request)
    if "{'" in text or "{}" in text:
        weight = pl.col("text").str.extract(r"'weight': (?:np\.\w+\()?([^,})]+)")
        bare = pl.col("text").str.replace(_ATTRIBUTES, "$1")
        if lines["text"].filter(~marked).str.contains(_ATTRIBUTES).all():
            weighted = bare + weight.fill_null("1") if "'weight'" in text else bare.str.head(-1)
            lines = lines.with_columns(text=pl.when(marked).then("text").otherwise(weighted))
    is_comment = _find_comments(lines, marked, separator) if marked.any() else marked
    frame = _split(lines, is_comment, separator, text)
    comments = lines.filter(frame["is_comment"]) if marked.any() else lines.clear()
    frame = frame.drop_nulls("cells").drop("is_comment")
    if frame.is_empty():
        raise InputError("it holds only comments" if len(comments) else "the file is empty")
    above = comments.filter(pl.col("line") < frame["line"][0])["text"].to_list()
    inside = comments["line"][len(above) :]
    last_comment = above[-1].lstrip("#%/ \t") if above else ""
    return Rows(
        frame=frame,
        kind=f"{_SEPARATORS.get(separator, separator)}-separated",
        comments=tuple(above),
        commented_header=tuple(_split_roughly(last_comment, separator)),
        cut_short=not text.endswith("\n"),
        notes=tuple(
            f"Skipped {counted(len(inside), 'comment line')}, from line {n}." for n in inside[:1]
        ),
    )


def _split(lines: pl.DataFrame, is_comment: pl.Series, separator: str, text: str) -> pl.DataFrame:
    """For each line, the cells of the row that begins there, and whether it is a comment."""
    line = pl.col("text")
    if separator == " ":
        line = line.str.replace(r"\s#\s.*$", "") if "#" in text and " #" in text else line
        if "\t" in text or "  " in text or not text.isascii():
            line = (
                line.str.replace_all(rf"({_QUOTED}|\S+)\s+", "$1 ")
                if '"' in text
                else line.str.replace_all(r"\s+", " ")
            )
        line = line.str.strip_chars()
    mark = re.escape(separator)
    # R quotes every name, so that a bare NA is none; nor is Excel's bare #N/A.
    by_r = "NA" in text and re.fullmatch(
        rf"({_QUOTED}{mark}?)+", lines["text"].filter(~is_comment).head(1).str.join().item()
    )
    if by_r or "#N/A" in text:
        absent = re.compile(
            rf"{_QUOTED}|(?<![^{mark}])({'#N/A|NA' if by_r else '#N/A'})(?![^{mark}])"
        )
        marked = [
            absent.sub(lambda m: ABSENT if m[1] else m[0], x) if "N" in x else x
            for x in lines["text"]
        ]
        lines = lines.with_columns(text=pl.Series(marked, dtype=pl.String))
    if '"' in text:
        padding = " *" if separator in "\t " else r"\s*"
        padded = line.str.replace_all(rf"(^|{mark}){padding}({_QUOTED}){padding}", "${1}${2}")
        try:
            return _split_quoted(
                lines.with_columns(line if separator == " " else padded), is_comment, separator
            )
        except InputError:
            if separator != "\t":
                raise
            # Between tabs, a quotation mark that encloses no cell is a character like any other.
            line = line.str.replace_all(r'(^|\t)"([^"\t]*)"\B', "${1}${2}")
    cells = (
        pl.when(~is_comment).then(line.str.split(separator))
        if is_comment.any()
        else line.str.split(separator)
    )
    return lines.lazy().select("line", cells=cells, is_comment=is_comment).collect()


def _mark_comments(lines: pl.Series, text: str) -> pl.Series:
    # Comments are mostly at the top, and the lines below the last mark need no look.
    last = max(text.rfind(mark) for mark in "#%/")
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
    numbers = all(re.fullmatch(rf"{_NUMBER}(\s+{_NUMBER})+", line) for line in sample)
    if numbers and " " in "".join(sample) and len({len(line.split()) for line in sample}) == 1:
        return " "  # KONECT mixes tabs with spaces.
    if sample and _is_spaced_header(sample):
        return " "
    # Neither a decimal comma after spaces, nor a tab that pads a comma, is a separator.
    sample = [re.sub(r"^([^\s,;]+(?: +[^\s,;]+)+ +-?\d+),(?=\d+$)", r"\1", x) for x in sample]
    sample = [re.sub(r"\s?([,;])\s?(?=\S)", r"\1", line) for line in sample]
    support = {}
    for separator in "\t;,|":
        widths = Counter(len(_split_roughly(line, separator)) for line in sample)
        present = len(sample) - widths.pop(1, 0)
        if widths and 2 * present >= len(sample):
            support[separator] = (present, max(widths.values()))
    return max(support, key=support.__getitem__, default=" ")


def _is_one_column(lines: list[str], request: Request) -> bool:
    """Whether the spaces or commas in a list lie within its entries: "Leg wave", "1,5"."""
    if request.format == "sequence" and len(request.columns) == 1:
        uneven = len({line.count(" ") for line in lines}) > 1
        return (
            uneven
            and not column_range(request.columns[0])
            and not re.search(r'[\t,;|"]', "".join(lines))
        )
    if request.format in ("values", "degrees") and len(lines) > 1:
        numbers = all(re.fullmatch(r"[-+\d][\d.,eE+-]*|\d{1,3}( \d{3})+", x) for x in lines[1:])
        return numbers and not all(re.search("[, ]", line) for line in lines)
    return False


def _is_spaced_header(sample: list[str]) -> bool:
    """Whether the first line names endpoints between spaces, and the rest agree in length."""
    words = sample[0].split()
    return (
        not re.search(r"[\t;,|]", sample[0])
        and all(len(line.split()) == len(words) for line in sample)
        and bool(headings.endpoint_pairs(words))
    )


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


def _split_quoted(lines: pl.DataFrame, is_comment: pl.Series, separator: str) -> pl.DataFrame:
    """Split with the csv module. A line within quotes is no comment, however it begins."""
    rows: list[str | None] = [None] * len(lines)
    skipped = [False] * len(lines)
    start: int | None = None

    def source() -> Iterator[str]:
        nonlocal start
        for i, (text, comment) in enumerate(zip(lines["text"], is_comment, strict=True)):
            skipped[i] = comment and start is None
            if not skipped[i]:
                start = i if start is None else start
                yield text + "\n"

    limit = csv.field_size_limit(2**31 - 1)
    try:
        for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True):
            row = "\0".join(cells)
            if separator == "\t" and "\n" in row and "\t" in row:
                raise csv.Error("it encloses other rows")
            rows[start or 0], start = row, None
    except csv.Error as error:
        line = lines["line"][start or 0]
        raise InputError(f"line {line} has a quotation mark out of place ({error})") from error
    finally:
        csv.field_size_limit(limit)
    split = pl.Series(rows, dtype=pl.String).str.split("\0")
    return lines.select("line", cells=split, is_comment=pl.Series(skipped, dtype=pl.Boolean))
