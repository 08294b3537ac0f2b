"""Vertex numbers for text ids, in an order that does not depend on the order of a file's rows."""

import numpy as np
import polars as pl

from robustge.arrays import Array
from robustge.readers.table import Table


def as_text(column: pl.Series) -> pl.Series:
    """Ids or labels as text, equal where they look equal. A stored number 7.0 is "7"."""
    text = column.cast(pl.String)
    if column.dtype.is_float():
        return text.str.strip_suffix(".0").replace("NaN", None)
    if (text.str.len_bytes() != text.str.len_chars()).any():
        text = text.str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)
    return text.str.strip_chars().replace("", None)


def check_ids(table: Table, name: str) -> None:
    if (column := table.frame[name]).dtype.is_nested() or column.dtype == pl.Binary:
        raise ValueError(f"{table.path}: the column '{name}' holds {column.dtype}, not ids.")
    if (is_missing := as_text(column).is_null()).any():
        raise ValueError(f"{table.place(is_missing.arg_true()[0], name)}: the id is missing.")


def positions(wanted: pl.Series, among: pl.Series) -> Array:
    """The position of each wanted id among distinct ids, or -1."""
    found = wanted.replace_strict(among, np.arange(len(among)), default=-1, return_dtype=pl.Int64)
    return found.to_numpy()


def numbered(column: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct ids in order, with integers by value and first; and each cell's position among them."""
    distinct = column.unique()
    codes = positions(column, distinct)
    text = as_text(distinct)
    ids = text.unique().to_frame("id").sort(pl.col("id").cast(pl.Int64, strict=False), "id", nulls_last=True)
    return ids["id"], positions(text, ids["id"]).astype(np.int32)[codes]
