"""A `Table` from any tabular file: delimited text, a spreadsheet or Parquet."""

import io
from importlib.util import find_spec

import polars as pl

from robustge.readers.delimited import delimited_cells
from robustge.readers.files import File
from robustge.readers.headers import Clues, with_header
from robustge.readers.table import Table

TABLE_FORMATS = ("text", "spreadsheet", "Parquet")


def read_table(file: File, clues: Clues) -> tuple[Table, list[str]]:
    """The table, and the comments above it."""
    if file.format == "Parquet":
        with file.parsing(pl.exceptions.PolarsError):
            return Table.of(pl.read_parquet(io.BytesIO(file.data)), file.path), []
    cells, comments = delimited_cells(file) if file.format == "text" else (_sheet_cells(file), [])
    return with_header(cells, clues), comments


def _sheet_cells(file: File) -> Table:
    if not find_spec("fastexcel"):
        raise ValueError(f"Reading {file.path} needs an extra: pip install 'robustge[xlsx]'.")
    import fastexcel

    with file.parsing(fastexcel.FastExcelError):
        book = fastexcel.read_excel(file.data)
        sheets = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names
        )
        filled = [sheet for sheet in sheets if sheet.height and sheet.visible == "visible"]
        if not filled:
            raise ValueError(f"{file.path} is empty.")
        frame = filled[0].to_polars().select(pl.all().str.strip_chars().replace("", None))
    frame.columns = [str(k + 1) for k in range(frame.width)]
    table = Table.of(frame, file.path)
    return (
        table.noting(f"Read the first of {len(filled)} sheets, '{filled[0].name}'.") if filled[1:] else table
    )
