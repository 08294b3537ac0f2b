"""X from an array, a sparse matrix or a data frame."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.messages import listed
from robustge._inputs.column_roles import is_id
from robustge._inputs.foreign import as_real, checked_csr, column_numbers, is_a, is_frame, is_numeric
from robustge._inputs.graph import Graph
from robustge._inputs.ids import id_array

_BLOCK_VALUES = 1 << 20


class Features(NamedTuple):
    """A finite float32 or float64 matrix and, for a data frame, its row ids and column names."""

    X: Matrix
    ids: Array | None = None
    names: tuple[str, ...] | None = None


def as_features(X: Any) -> Features:
    """Check an array, sparse matrix or data frame. Float32 and float64 arrays are not copied."""
    if type(X) is np.ndarray:
        return Features(_dense_features(X))
    if sp.issparse(X):
        return Features(_sparse_features(X))
    if is_frame(X):
        return _frame_features(X)
    if isinstance(X, Graph):
        return as_features(X.X)._replace(ids=X.ids, names=X.feature_names)
    return Features(_dense_features(np.asarray(X)))


def _feature_values(values: Array) -> Array:
    if values.dtype.char in "fd" and values.dtype.isnative:
        return values
    values = as_real(values, "X")
    return values.astype(np.float32 if np.can_cast(values.dtype, np.float32) else np.float64)


def _check_feature_shape(shape: tuple[int, ...]) -> None:
    # scikit-learn's estimator checks look for this wording.
    if len(shape) != 2:
        raise ValueError(
            f"X must be 2-d with one row per vertex, but its shape is {shape}. Reshape your data with "
            "X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one vertex."
        )
    if 0 in shape:
        what = "feature(s)" if shape[0] else "sample(s)"
        raise ValueError(f"X has 0 {what} (shape={shape}) while a minimum of 1 is required.")


def _not_finite(value: float, row: int, column: object) -> ValueError:
    what = "NaN" if np.isnan(value) else "infinity"
    return ValueError(f"X contains {what} in row {row}, column {column}. Impute or drop such values.")


def _dense_features(X: Array, names: tuple[str, ...] | None = None) -> Array:
    _check_feature_shape(X.shape)
    X = _feature_values(X)
    step = _BLOCK_VALUES // X.shape[1] + 1
    for start in range(0, len(X), step):
        finite = np.isfinite(X[start : start + step])
        if np.count_nonzero(finite) < finite.size:
            i, j = np.argwhere(~finite)[0]
            raise _not_finite(X[start + i, j], start + i, repr(names[j]) if names else j)
    return X


def _sparse_features(X: Any) -> Sparse:
    _check_feature_shape(X.shape)
    matrix = checked_csr(X)
    matrix.data = _feature_values(matrix.data)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if not (finite := np.isfinite(matrix.data)).all():
        k = np.argmin(finite)
        raise _not_finite(matrix.data[k], matrix.tocoo().row[k], matrix.indices[k])
    return matrix


def _frame_features(frame: Any) -> Features:
    names, ids = list(frame.columns), None
    is_pandas = is_a(frame, "pandas", "DataFrame")
    if is_pandas and (frame.index.name or not frame.index.equals(type(frame)(index=range(len(frame))).index)):
        ids = frame.index
    keys = [name for name in names if is_id(str(name))] or [n for n in names[:1] if not is_numeric(frame[n])]
    # Sorting or filtering leaves row numbers in an unnamed index, and an id column outranks those.
    if keys and (ids is None or (not ids.name and ids.dtype.kind == "i")):
        if len(keys) > 1:
            raise ValueError(f"X has several id columns, {listed(keys)}. Keep the one that the graph uses.")
        ids = frame[keys[0]]
        names.remove(keys[0])
        frame = frame[names]
    text_names = tuple(map(str, names))
    ids = None if ids is None else id_array(ids.to_list())
    if is_pandas and names and hasattr(frame, "sparse"):
        if any(dtype.fill_value != 0 for dtype in frame.dtypes):
            raise ValueError("X's sparse columns have a fill value other than 0. Call X.fillna(0) first.")
        return Features(_sparse_features(frame.sparse.to_coo()), ids, text_names)
    if (values := frame.to_numpy()).dtype.kind not in "biufc":
        values = np.column_stack([column_numbers(frame[name], f"X's column '{name}'") for name in names])
    return Features(_dense_features(values, text_names), ids, text_names)
