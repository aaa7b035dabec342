"""A table of columns, from a file or a data frame, and the columns that a user asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Column
from edgesat.io.tables import headings
from edgesat.support.memory import require_memory

# What stands for a cell that its file marks as missing, and that cannot be a name.
ABSENT = "<NA>"
MISSING = ("", "na", "<na>", "nan", "n/a", "#n/a", "null", "none", "-", "–", "—", "?", ".")
NUMERIC = r"[-+−]?[.,]?\d[\d.,:/ '-]*([eE][-+]?\d+|%|T[\d:.+Z-]+)?"
_BYTES_PER_CELL = 120


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. In those read from text, an absent cell is an empty string."""

    columns: list[pl.Series]
    header: list[str] | None
    lines: pl.Series  # Each row's place in the file, counted in `unit`.
    kind: str
    unit: str = "line"
    comments: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    header_doubt: bool = False  # Whether the first row, kept as data, could as well be a header.
    uneven: str | None = None  # Where rows differ in length, a sentence on the first such row.
    nodes: Sequence[Sequence[object]] = ()  # For each end, the nodes that the file declares.
    taken: tuple[int, ...] = ()  # Columns that are spoken for, as by splitting into units.
    layout: str | None = None  # What the source itself declares the table to hold.

    @property
    def misaligned(self) -> str | None:
        """`uneven`, unless a header and true separators show that only last cells are absent."""
        return None if self.header and not self.kind.startswith("space") else self.uneven

    @property
    def free(self) -> list[int]:
        """The columns that are not `taken`."""
        return [i for i in range(len(self.columns)) if i not in self.taken]

    @cached_property
    def words(self) -> list[str]:
        """The headings without case or punctuation, if there are any."""
        return [headings.plain(heading) for heading in self.header or ()]

    @property
    def konect(self) -> Sequence[str]:
        """What a KONECT file declares: "sym", "asym" or "bip", and its kind of weights."""
        declared = re.match(r"%\s*(sym|asym|bip)\b\s*(\w*)", "".join(self.comments[:1]))
        return declared.groups() if declared else ("", "")

    @property
    def named_ends(self) -> list[tuple[int, int]]:
        """The pairs of columns headed as an edge's ends, unless those headings label rows too."""
        pairs = headings.endpoint_pairs(self.header or ())
        side = self.columns[0].head(len(self.columns)).to_list()
        return [] if pairs and pairs[0][0] and self.title(pairs[0][0]) in side else pairs

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def refuse(self, wrong: Any, problem: str, cells: pl.Series | None = None) -> None:
        """Stop at the first row that is marked as wrong, and quote it from any `cells`."""
        for row in np.flatnonzero(wrong)[:1].tolist():
            cell = None if cells is None else as_text(cells)[row][:40]
            shown = {None: "", "": ": an empty cell"}.get(cell, f": {cell!r}")
            raise InputError(f"{self.place(row)}{shown} {problem}")

    def row(self, row: int) -> list[str]:
        return [str(column[row]) for column in self.columns]

    def title(self, column: int) -> str:
        """A column's heading, or else its position from 1."""
        return (self.header[column] if self.header else "") or str(column + 1)

    def menu(self) -> str:
        """The columns to choose from, for a message."""
        cells = self.header or self.row(0)
        shown = ", ".join(f"{i}={cell[:30]}" for i, cell in enumerate(cells[:12], 1))
        return shown + ", …" * (len(cells) > 12)

    def find(self, wanted: Column) -> int:
        """The index of a column given by heading or by position from 1."""
        name = str(wanted).strip()
        if re.fullmatch("[0-9]{1,9}", name) and 1 <= int(name) <= len(self.columns):
            return int(name) - 1
        for spelling in (str.strip, headings.plain):
            found = [i for i, h in enumerate(self.header or ()) if spelling(h) == spelling(name)]
            if len(found) > 1:
                raise InputError(f"several columns are headed {name!r}; give a position from 1")
            if found:
                return found[0]
        raise InputError(f"it has no column {name!r}; its columns are {self.menu()}")

    def find_all(self, wanted: Sequence[Column]) -> list[int]:
        """The indices of columns, among which may be ranges such as ``2-3`` and ``4-``."""
        found: list[int] = []
        for column in wanted:
            span = None if column in (self.header or ()) else column_range(column)
            found += (span and range(len(self.columns))[span]) or [self.find(column)]
        return found

    def labels(self, column: int, what: str | None) -> pl.Series:
        """A column of names, as text or whole numbers. Each row must have a `what`, if given."""
        cells = self.columns[column]
        if not is_plain(cells):
            raise InputError(f"column {self.title(column)} holds {cells.dtype}, not names")
        if cells.dtype.is_float():
            whole = (cells := cells.fill_nan(None)).cast(pl.Int64, strict=False)
            cells = whole if whole.eq_missing(cells).all() else cells
        if cells.dtype.is_integer() and not cells.null_count():
            return cells
        cells = as_text(cells)
        if what:
            self.refuse(cells == "", f"has no {what} in column {self.title(column)}")
        return cells

    def frame(self, columns: Sequence[int]) -> pl.DataFrame:
        """Some columns of names, side by side."""
        return pl.DataFrame({str(i): self.labels(i, None) for i in columns})

    def lists(self, columns: Sequence[int]) -> pl.Series:
        """For each row, a list of the names in some columns."""
        return self.frame(columns).select(pl.concat_list(pl.all().cast(str))).to_series()

    def take(self, rows: Any, *notes: str) -> "Table":
        """The table with only these rows: a slice, a mask or their indices."""
        mask = isinstance(rows, pl.Series) and rows.dtype == pl.Boolean
        lines, *columns = (c.filter(rows) if mask else c[rows] for c in [self.lines, *self.columns])
        return replace(self, columns=columns, lines=lines, notes=(*self.notes, *notes))

    def with_column(self, index: int, cells: pl.Series, title: str = "") -> "Table":
        """The table with one column replaced, or added after the last."""
        header = self.header and [*self.header, title][: max(len(self.header), index + 1)]
        columns = [*self.columns[:index], cells, *self.columns[index + 1 :]]
        return replace(self, columns=columns, header=header)

    def with_header(self) -> "Table":
        """The table with its first row taken as the header."""
        return replace(self.take(slice(1, None)), header=self.row(0), header_doubt=False)


def column_range(column: Column) -> slice | None:
    """The indices that ``2-3`` or ``4-`` stands for."""
    ends = re.fullmatch(r"\s*([1-9][0-9]{0,8})\s*[-–]\s*([0-9]{0,9})\s*", str(column))
    return ends and slice(int(ends[1]) - 1, int(ends[2]) if ends[2] else None)


def is_plain(cells: pl.Series) -> bool:
    """Whether a column can be written as text."""
    return not (cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration))


def as_text(cells: pl.Series) -> pl.Series:
    """The cells as text, empty where they are absent."""
    cells = cells if is_plain(cells) else pl.repeat("?!", len(cells), eager=True)
    return cells.cast(pl.String).fill_null("")


def is_blank(cells: pl.Series) -> pl.Series:
    """Which cells are empty, or say that they are."""
    return as_text(cells).str.strip_chars().str.to_lowercase().is_in(MISSING)


def is_numeric(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time."""
    return bool(re.fullmatch(NUMERIC, cell))


def require_cells(count: int) -> None:
    """Refuse a table whose cells would not fit in the memory that is free."""
    require_memory(_BYTES_PER_CELL * count, f"its {count:,} cells", InputError)


def frame_table(frame: pl.DataFrame, kind: str, unit: str = "row") -> Table:
    """Wrap a data frame, whose column names are its header."""
    lines = pl.int_range(1, len(frame) + 1, eager=True)
    return Table(frame.get_columns(), frame.columns, lines, kind, unit)
