"""The distinct values of a Polars column."""

from typing import TYPE_CHECKING

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array

if TYPE_CHECKING:
    import polars as pl


def factorized(column: "pl.Series") -> tuple["pl.Series", Array]:
    """The distinct values of a column without nulls, and each cell's position among them."""
    first_rows, codes = kernels.number_cells(_keys(column))
    return column.gather(first_rows), codes


def _keys(column: "pl.Series") -> "pl.Series":
    """Text or 64-bit integers that are equal where the cells are."""
    import polars as pl

    stored = column.to_physical()
    if stored.dtype == pl.String:
        return stored
    if stored.dtype.is_float():
        return pl.Series(np.add(stored.to_numpy(), 0.0, dtype=np.float64).view(np.int64))  # -0 + 0 is 0.
    if stored.dtype.is_integer() and "128" not in str(stored.dtype):
        return stored.cast(pl.Int64, wrap_numerical=True)
    number: dict[object, int] = {}
    return pl.Series([number.setdefault(cell, len(number)) for cell in column.to_list()], dtype=pl.Int64)
