"""Other libraries' objects, recognised without importing them, and the numbers in them."""

import sys
from typing import Any

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array, Sparse


def is_a(value: Any, module: str, name: str) -> bool:
    # Nobody holds an object from a library that has not been imported.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_frame(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def is_numeric(column: Any) -> bool:
    if is_a(column, "polars", "Series"):
        return bool(column.dtype.is_numeric() or column.dtype.to_python() is bool)
    return column.dtype.kind in "biuf"


def as_real(values: Array, name: str) -> Array:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real.")
    if values.dtype.kind in "biuf":
        return values
    try:
        return values.astype(np.float64)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None


def column_numbers(column: Any, name: str) -> Array:
    missing_as_nan = {"na_value": np.nan} if getattr(column, "hasnans", False) else {}
    return as_real(column.to_numpy(**missing_as_nan), name)


def checked_csr(matrix: Any) -> Sparse:
    """A new csr_array, over the same buffers if it can be, whose indices the kernels can trust."""
    wrapped: Sparse = sp.csr_array(matrix)
    wrapped.check_format(full_check=True)
    return wrapped
