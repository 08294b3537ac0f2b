"""Matrix Market, npy and npz files, as a graph or as features."""

import io
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.io
import scipy.sparse as sp

from robustge._core.messages import Message, Option, listed
from robustge._inputs import as_features
from robustge._inputs.graph import as_floats
from robustge.readers.files import File, with_plain_line_ends
from robustge.readers.listing import Listing, counting_ids, two_sided
from robustge.readers.table import Table

MATRIX_FORMATS = ("Matrix Market", "npy", "npz")
_WEIGHT_NAMES, _FEATURE_NAMES = ("w", "adj", "a", "adjacency"), ("x", "attr", "features")
_ERRORS = (
    ValueError,
    TypeError,
    KeyError,
    EOFError,
    OverflowError,
    MemoryError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_arrays(file: File) -> dict[str, Any]:
    """The file's dense arrays and sparse matrices by name; an only one is named ""."""
    if file.format == "Matrix Market":
        return {"": _matrix_market(file)}
    with file.parsing(*_ERRORS):
        if file.format == "npy":
            return {
                "": np.load(file.path, mmap_mode="r") if file.is_mapped else np.load(io.BytesIO(file.buffer))
            }
        with zipfile.ZipFile(io.BytesIO(file.buffer)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    file.check_size(size)
    with file.parsing(*_ERRORS), np.load(io.BytesIO(file.buffer)) as stored:
        arrays = {"": sp.load_npz(io.BytesIO(file.buffer))} if "format" in stored else _assembled(stored)
        for matrix in arrays.values():
            if hasattr(matrix, "check_format"):
                matrix.check_format(full_check=True)
    return arrays


def _assembled(stored: Any) -> dict[str, Any]:
    """CSR parts stored as `w_data`, `w_indices`, `w_indptr` and `w_shape` are one matrix, `w`."""
    arrays, names = {}, list(stored)
    for prefix in [name.removesuffix("indptr") for name in names if name.endswith("indptr")]:
        parts = [prefix + part for part in ("data", "indices", "indptr", "shape")]
        data, indices, indptr, shape = (stored[part] for part in parts)
        arrays[prefix.rstrip("_.")] = sp.csr_array((data, indices, indptr), shape=tuple(shape))
        names = [name for name in names if name not in parts]
    return arrays | {name: stored[name] for name in names}


def _matrix_market(file: File) -> Any:
    data = bytes(with_plain_line_ends(file.buffer))
    with file.parsing(*_ERRORS):
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    file.check_vertices(max(rows, columns))
    if entries > 2 * len(data):
        raise ValueError(f"{file.path} declares {entries:,} entries, but has only {len(data):,} bytes.")
    # SciPy reads "1,5" as 1.
    start = data.find(b"\n", data.rfind(b"%"))
    if stray := data[start:].translate(None, b"0123456789.eE+- \t\r\n")[:1]:
        line = data.count(b"\n", 0, data.index(stray, start)) + 1
        raise ValueError(f"{file.path}, line {line}: a value is not a finite number with a decimal point.")
    with file.parsing(*_ERRORS):
        return scipy.io.mmread(io.BytesIO(data))


def pick(file: File, arrays: dict[str, Any], names: tuple[str, ...]) -> Any:
    found = [array for name, array in arrays.items() if len(arrays) == 1 or name.lower() in names]
    if len(found) != 1:
        raise ValueError(f"{file.path} holds {listed(arrays)}, but needs one array named {listed(names)}.")
    if found[0].ndim != 2 or found[0].dtype.kind not in "biuf":
        what = f"an array of {found[0].dtype} with shape {found[0].shape}"
        raise ValueError(f"{file.path} holds {what}, not a matrix of real numbers.")
    file.check_vertices(max(found[0].shape))
    return found[0]


def read_features(file: File, arrays: dict[str, Any] | None = None) -> Any:
    matrix = pick(file, arrays or read_arrays(file), _FEATURE_NAMES)
    with file.parsing(ValueError):
        return as_features(matrix).X


def read_matrix(file: File, bipartite: bool) -> Listing | Table:
    """A graph; or a table, if the array is a list of edges."""
    arrays = read_arrays(file)
    matrix = pick(file, arrays, _WEIGHT_NAMES)
    rows, columns = matrix.shape
    if not sp.issparse(matrix) and rows != columns and (columns in (2, 3) or rows == 2) and not bipartite:
        frame = pl.DataFrame(np.array(matrix if columns <= 3 else matrix.T), orient="row")
        frame.columns = ["source", "target", "weight"][: frame.width]
        return Table.of(frame, file.path, first=0)
    first = int(file.format == "Matrix Market")
    listing = matrix_listing(
        file.path, matrix, counting_ids(rows, first), counting_ids(columns, first), bipartite
    )
    n = len(listing.ids)
    # Data sets mark an unknown class with -1.
    vectors = {name: pl.Series(array) for name, array in arrays.items() if array.shape == (n,)}
    attributes = pl.DataFrame(vectors).with_columns(pl.selectors.signed_integer().replace(-1, None))
    listing = replace(listing, attributes=Table.of(attributes, file.path, first=0) if vectors else None)
    if not any(name.lower() in _FEATURE_NAMES for name in arrays) or len(arrays) == 1:
        return listing
    if (X := read_features(file, arrays)).shape[0] != n:
        raise ValueError(f"{file.path} has features for {X.shape[0]:,} vertices, but weights for {n:,}.")
    return replace(listing, X=X)


def matrix_listing(
    path: Path,
    matrix: Any,
    row_ids: pl.Series,
    column_ids: pl.Series,
    bipartite: bool,
    notes: tuple[str, ...] = (),
) -> Listing:
    if not bipartite and len(row_ids) != len(column_ids):
        raise ValueError(
            Message(
                f"{path} holds a {len(row_ids):,} × {len(column_ids):,} matrix, but a graph's is square. "
                "If its rows and columns are different vertices, pass ",
                Option("bipartite", True),
                ".",
            )
        )
    entries = sp.coo_array(as_floats(matrix) if isinstance(matrix, np.ndarray) else matrix)

    def place(k: int) -> str:
        return f"{path}, row {row_ids[int(entries.row[k])]}, column {column_ids[int(entries.col[k])]}"

    ids = two_sided(row_ids, column_ids) if bipartite else row_ids
    targets = entries.col + len(row_ids) * bipartite
    return Listing(ids, entries.row, targets, as_floats(entries.data), place, notes, is_matrix=True)
