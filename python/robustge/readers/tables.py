"""A `Table` from any tabular file: delimited text, a spreadsheet or Parquet."""

import io
from importlib.util import find_spec
from typing import Any

import polars as pl

from robustge._core.messages import listed
from robustge._inputs.column_roles import mentions
from robustge.readers.delimited import delimited_cells
from robustge.readers.files import File
from robustge.readers.headers import MAX_TITLE_ROWS, Clues, with_header
from robustge.readers.table import Table, trimmed

TABLE_FORMATS = ("text", "spreadsheet", "Parquet")


def read_table(file: File, clues: Clues) -> tuple[Table, list[str]]:
    """The table, and the comments above it."""
    if file.format == "Parquet":
        with file.parsing(pl.exceptions.PolarsError):
            return Table.of(pl.read_parquet(io.BytesIO(file.buffer)), file.path), []
    cells, comments = delimited_cells(file) if file.format == "text" else (_sheet_cells(file, clues), [])
    return with_header(cells, clues), comments


def _sheet_cells(file: File, clues: Clues) -> Table:
    """The sheet that is named for this kind of table, or has its header, or else is the longest."""
    if not find_spec("fastexcel"):
        raise ValueError(f"Reading {file.path} needs an extra: pip install 'robustge[xlsx]'.")
    import fastexcel

    with file.parsing(fastexcel.FastExcelError):
        book = fastexcel.read_excel(bytes(file.buffer))
        filled = {name: cells for name in book.sheet_names if (cells := _visible_cells(book, name)).height}
    if not filled:
        raise ValueError(f"{file.path} is empty.")

    def merit(name: str) -> tuple[bool, bool, int]:
        top = filled[name].head(MAX_TITLE_ROWS).fill_null("").rows()
        return mentions(name, clues.sheet_words), any(map(clues.names_columns, top)), filled[name].height

    frame = filled[name := max(filled, key=merit)]
    frame.columns = [str(k + 1) for k in range(frame.width)]
    table = Table.of(frame, file.path)
    return table.noting(f"Read only '{name}' of the sheets {listed(filled)}.") if len(filled) > 1 else table


def _visible_cells(book: Any, name: str) -> pl.DataFrame:
    text, values = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=t) for t in ("string", "float")
    )
    if text.visible != "visible" or not text.height:
        return pl.DataFrame()
    # As text, numbers are rounded to nine decimals.
    columns = [
        exact.cast(pl.String).zip_with(
            (cells.cast(pl.Float64, strict=False) != exact).fill_null(False), cells
        )
        for cells, exact in zip(text.to_polars(), values.to_polars(), strict=True)
    ]
    return trimmed(pl.DataFrame(columns))
