"""The tables that are not text: Excel workbooks and Parquet."""

import io
import json
import re
import zipfile
from dataclasses import replace
from typing import Any

import fastexcel
import polars as pl

from edgesat.errors import InputError
from edgesat.io.options import Request
from edgesat.io.tables import headings
from edgesat.io.tables.rows import Rows, without_empty_rows
from edgesat.io.tables.table import ABSENT, Table, frame_table, require_cells
from edgesat.io.unpack import archive_errors, check_size
from edgesat.io.writer import ISOLATED_KEY

# A sheet may span this many cells however few are filled, and beyond it 100 for each filled one.
_ANY_EXTENT = 2_000_000


def read_sheet(content: bytes, file: str, sheet: str | None, request: Request) -> Rows:
    """Read the named sheet, or else the only one that can hold the data."""
    with archive_errors(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(each.file_size for each in archive.infolist()), len(content))
        faulty = [_inspect(archive.read(n)) for n in archive.namelist() if "worksheets/" in n]
    try:
        book = fastexcel.read_excel(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"it has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
        options: dict[str, Any] = {"header_row": None, "skip_rows": 0}
        loaded = [
            book.load_sheet(n, dtypes="string", **options)
            for n in ([sheet] if sheet else book.sheet_names)
        ]
        sheets = {
            each.name: each.to_polars() for each in loaded if sheet or each.visible == "visible"
        }
        filled = [name for name, cells in sheets.items() if not cells.is_empty()]
        if not filled:
            raise InputError("the workbook is empty")
        tables = [name for name in filled if sheets[name].width > 1]
        chosen = [name for name in tables if _names_endpoints(sheets[name])] or tables
        if not chosen or request.format not in (None, "xlsx", "edges"):
            chosen = filled
        if len(chosen) != 1:
            raise InputError(
                f"it has several sheets ({', '.join(filled)}); name one after the file, "
                f'as in "{file}#{chosen[0]}"'
            )
        exact = book.load_sheet(chosen[0], dtypes="float", **options).to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"the workbook is damaged: {str(error).splitlines()[0]}") from error
    # As text, a number is rounded to nine decimals.
    text, number = (frame.unpivot()["value"] for frame in (sheets[chosen[0]], exact))
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    cells = number.cast(pl.String).zip_with(rounded, text).fill_null("").str.normalize("NFC")
    cells = cells.replace("(blank)", ABSENT)  # A pivot table's label for what has none.
    rows = cells.to_frame("cells").group_by(line=pl.row_index() % len(exact) + 1).all()
    notes = [f"Ignored the other sheets: {', '.join(n for n in filled if n not in chosen)}."]
    notes = notes[: len(filled) - 1] + ["Cells with a formula error count as empty."] * any(faulty)
    return Rows(
        frame=without_empty_rows(rows.sort("line")),
        kind=f"Excel (sheet {chosen[0]})",
        unit="row",
        notes=tuple(notes),
    )


def read_parquet(content: bytes) -> Table:
    """Read a Parquet file, with any isolated nodes that `write` left in its metadata."""
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        require_cells(file.metadata.num_rows * file.metadata.num_columns)
        notes, fields = file.metadata.metadata or {}, list(file.schema_arrow)
        # pandas stores the labels of its rows last, and Polars takes no zone like +05:30.
        index = json.loads(notes.get(b"pandas", "{}")).get("index_columns", [])
        fields = [
            x.with_type(pyarrow.timestamp(x.type.unit)) if hasattr(x.type, "tz") else x
            for x in fields
        ]
        frame = pl.DataFrame(file.read().cast(pyarrow.schema(fields)))
        table = frame_table(
            frame.select(sorted(frame.columns, key=lambda x: x not in index)), "Parquet"
        )
        header = [re.sub(r"__index_level_\d+__", "", name) for name in table.header or ()]
        isolated = json.loads(notes.get(ISOLATED_KEY.encode(), "[]"))
        return replace(table, header=header, nodes=[isolated, []] if isolated else ())
    except InputError:
        raise
    except (pyarrow.ArrowException, pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise InputError(f"the Parquet data is damaged or cut short: {error}") from error


def _inspect(xml: bytes) -> bool:
    """Check a sheet's extent, all of which the parser allocates. Say if a formula has failed."""
    places = re.findall(rb"""\br=["']([A-Z]{1,3})(\d{1,10})["'][^>/]*>""", xml)
    letters = max({column for column, _ in places}, key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
    height = max(map(int, {row for _, row in places}), default=0)
    if height * width > max(_ANY_EXTENT, 100 * len(places)):
        raise InputError(
            f"a sheet reaches out to {letters.decode()}{height} but fills only {len(places):,} "
            "cells; delete the stray cell, or save the table as CSV"
        )
    require_cells(height * width)
    return b' t="e"' in xml


def _names_endpoints(cells: pl.DataFrame) -> bool:
    return any(headings.endpoint_pairs(row) for row in cells.head(10).fill_null("").rows())
