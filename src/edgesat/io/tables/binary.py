"""The tables that are not text: Excel, Parquet, and the arrays of NumPy and MATLAB."""

import io
import json
import re
import warnings
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import scipy

from edgesat.errors import InputError
from edgesat.io.options import Request, parsing
from edgesat.io.tables import headings
from edgesat.io.tables.rows import Rows, filled_rows
from edgesat.io.tables.table import ABSENT, Table, frame_table, require_cells
from edgesat.io.unpack import check_size, name_a_part
from edgesat.io.writer import ISOLATED_KEY

# A sheet may span this many cells however few are filled, and beyond it 100 for each filled one.
_ANY_EXTENT = 2_000_000


def read_sheet(content: bytes, file: str, sheet: str | None, request: Request) -> Rows:
    """Read the named sheet, or else the only one that can hold the data."""
    import fastexcel

    with parsing("workbook"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(each.file_size for each in archive.infolist()), len(content))
        faulty = [_inspect(archive.read(n)) for n in archive.namelist() if "worksheets/" in n]
        book = fastexcel.read_excel(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise name_a_part("sheet", book.sheet_names, file)
        load = partial(book.load_sheet, header_row=None, skip_rows=0)
        loaded = [load(name, dtypes="string") for name in ([sheet] if sheet else book.sheet_names)]
        sheets = {x.name: x.to_polars() for x in loaded if sheet or x.visible == "visible"}
        filled = [name for name, cells in sheets.items() if not cells.is_empty()]
        tops = {x: sheets[x].head(10).fill_null("").rows() for x in filled if sheets[x].width > 1}
        chosen = [x for x in tops if any(map(headings.endpoint_pairs, tops[x]))] or list(tops)
        if not chosen or request.format not in (None, "xlsx", "edges"):
            chosen = filled
        if len(chosen) != 1:
            raise name_a_part("sheet", chosen, file)
        exact = load(chosen[0], dtypes="float").to_polars()
    # As text, a number is rounded to nine decimals.
    text, number = (frame.unpivot()["value"] for frame in (sheets[chosen[0]], exact))
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    cells = number.cast(pl.String).zip_with(rounded, text).fill_null("").str.normalize("NFC")
    cells = cells.str.strip_chars().replace("(blank)", ABSENT)  # As a pivot table labels a gap.
    rows = cells.to_frame().group_by(line=pl.row_index() % len(exact) + 1).all().sort("line")
    notes = [f"Ignored the other sheets: {', '.join(n for n in filled if n not in chosen)}."]
    notes = notes[: len(filled) - 1] + ["Cells with a formula error count as empty."] * any(faulty)
    return filled_rows(*rows, kind=f"Excel (sheet {chosen[0]})", unit="row", notes=tuple(notes))


def read_parquet(content: bytes) -> Table:
    """Read a Parquet file, with any isolated nodes that `write` left in its metadata."""
    import pyarrow.parquet

    with parsing("Parquet data"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        require_cells(file.metadata.num_rows * file.metadata.num_columns)
        notes, data = file.metadata.metadata or {}, file.read()
        data.validate(full=True)  # Polars panics at text that is not UTF-8.
        for i, field in enumerate(data.schema):
            if hasattr(field.type, "tz"):  # Polars takes no zone like +05:30, so times become UTC.
                data = data.set_column(i, field.name, data[i].cast(f"timestamp[{field.type.unit}]"))
        # pandas stores the labels of its rows last.
        index = json.loads(notes.get(b"pandas", "{}")).get("index_columns", [])
        order = sorted(data.column_names, key=lambda name: name not in index)
        table = frame_table(pl.DataFrame({name: data[name] for name in order}), "Parquet")
        header = [re.sub(r"__index_level_\d+__", "", name) for name in table.header or ()]
        isolated = list(map(str, json.loads(notes.get(ISOLATED_KEY.encode(), "[]"))))
        return replace(table, header=header, nodes=[isolated, []] if isolated else ())


def read_array(content: bytes, file: str, variable: str | None) -> tuple[Any, list[str]]:
    """The array in a file, with any note. Of MATLAB's, the named one or the only square one."""
    if content.startswith(b"MATLAB 7.3"):
        raise InputError("it is in MATLAB's format 7.3; save it with -v7")
    with parsing("array"), warnings.catch_warnings(action="ignore"):
        if not content.startswith(b"MATLAB"):
            load: Any = np.load if content.startswith(b"\x93") else scipy.sparse.load_npz
            return load(io.BytesIO(content)), []
        saved = scipy.io.loadmat(io.BytesIO(content))  # type: ignore[arg-type]
    arrays = {k: x for k, x in saved.items() if hasattr(x, "dtype") and x.dtype.kind in "biuf"}
    square = [name for name, x in arrays.items() if x.shape == x.shape[:1] * 2 != (1, 1)]
    chosen = [variable] if variable else square or list(arrays)
    if len(chosen) != 1 or chosen[0] not in arrays:
        raise name_a_part("array", square or list(arrays), file)
    array = arrays[chosen[0]]
    flat = isinstance(array, np.ndarray) and 1 in array.shape  # As near as MATLAB has.
    return array.ravel() if flat else array, [f"Took the variable {chosen[0]}."]


def _inspect(xml: bytes) -> bool:
    """Check a sheet's extent, all of which the parser allocates. Say if a formula has failed."""
    places = re.findall(rb"""\br=["']([A-Z]{1,3})(\d{1,10})["'][^>/]*>""", xml)
    letters = max({column for column, _ in places}, key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
    height = max(map(int, {row for _, row in places}), default=0)
    if height * width > max(_ANY_EXTENT, 100 * len(places)):
        extent = f"{letters.decode()}{height} but fills only {len(places):,} cells"
        raise InputError(f"a sheet reaches out to {extent}; delete the stray cell, or save as CSV")
    require_cells(height * width)
    return b' t="e"' in xml
