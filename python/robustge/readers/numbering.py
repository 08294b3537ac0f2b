"""Vertex numbers for text ids, in an order that does not depend on the order of a file's rows."""

import numpy as np
import polars as pl

from robustge._core import kernels
from robustge._core.arrays import Array
from robustge._core.messages import listed
from robustge._inputs.factorize import factorized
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


def case_notes(text: pl.Series, what: str) -> list[str]:
    """For distinct values. Case may matter, as in short codes, or may be a slip."""
    if not text.str.contains(r"\p{Lu}").any():
        return []
    folded = text.str.to_lowercase()
    if not len(repeated := folded.filter(~folded.is_first_distinct())):
        return []
    twins = listed(text.filter(folded == repeated[0]))
    return [f"Kept apart {what} that differ only in letter case, such as {twins}."]


def positions(wanted: pl.Series, among: pl.Series) -> Array:
    """The position of each wanted id among distinct ids, or -1."""
    found = wanted.replace_strict(among, np.arange(len(among)), default=-1, return_dtype=pl.Int64)
    return found.to_numpy()


def numbered(column: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct ids in order, with integers by value and first; and each cell's position among them."""
    distinct, codes = factorized(column)
    text = as_text(distinct).to_frame("id").with_row_index()
    text = text[kernels.text_order(text["id"].fill_null(""))]
    if (values := text["id"].cast(pl.Int64, strict=False)).is_not_null().any():
        text = text.sort(pl.lit(values), nulls_last=True, maintain_order=True)
    rank = np.empty(len(text), dtype=np.int32)
    rank[text["index"].to_numpy()] = text["id"].rle_id().to_numpy()
    return text["id"].rle().struct.field("value"), kernels.renumber(codes, rank)
