"""From the objects that users already have to a checked `Graph`. Inputs are never modified."""

import sys
from collections import Counter
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from robustge.arrays import Array, Matrix, Sparse
from robustge.columns import edge_ends, is_id, listed, weight_candidates
from robustge.graph import Graph, as_floats, counted, merge_edges, merge_matrix

_BLOCK_VALUES = 1 << 20


class Features(NamedTuple):
    """A finite float32 or float64 matrix and, for a data frame, its row ids and column names."""

    X: Matrix
    ids: Array | None = None
    names: tuple[str, ...] | None = None


def as_graph(X: Any, graph: Any) -> Graph:
    """Check features and a graph, and line up their vertices in the order of X's rows.

    X may be None. A `Graph` may come in either place, and brings its own features if X is None.
    """
    if isinstance(X, Graph):
        X, graph = (None, X) if graph is None else (X.X, graph)
    given = _structure(graph)
    if X is None or X is given.X:
        return given
    features = as_features(X)
    n = features.X.shape[0]
    if given.ids is None or (features.ids is None and given.X is not None):
        if n != given.W.shape[0]:
            raise ValueError(f"X has {counted(n, 'row')}, but the graph has {given.W.shape[0]:,} vertices.")
        ids = features.ids if given.ids is None else given.ids
        return replace(given, X=features.X, ids=ids, feature_names=features.names)
    ids = np.arange(n) if features.ids is None else features.ids
    rows = _rows_by_id(given.ids, ids, has_ids=features.ids is not None)
    labels = None
    if given.labels is not None:
        labels = np.full(n, None)
        labels[rows] = given.labels
    return Graph(features.X, _renumbered(given.W, rows, n), ids, features.names, labels, given.notes)


def as_weights(W: Any) -> Sparse:
    """The canonical weights of any accepted graph. They may share memory with the input."""
    return _structure(W).W


def as_features(X: Any) -> Features:
    """Check an array, sparse matrix or data frame. Float32 and float64 arrays are not copied."""
    if type(X) is np.ndarray:
        return Features(_dense_features(X))
    if sp.issparse(X):
        return Features(_sparse_features(X))
    if _is_frame(X):
        return _frame_features(X)
    if isinstance(X, Graph):
        return as_features(X.X)._replace(ids=X.ids, names=X.feature_names)
    return Features(_dense_features(np.asarray(X)))


def _is_a(value: Any, module: str, name: str) -> bool:
    # Nobody holds an object from a library that has not been imported.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_frame(value: Any) -> bool:
    return _is_a(value, "pandas", "DataFrame") or _is_a(value, "polars", "DataFrame")


def _objects(values: list[Any]) -> Array:
    """A 1-d array of ids, which may be tuples or of mixed types."""
    is_integer = all(isinstance(value, int | np.integer) and abs(value) < 2**63 for value in values)
    return np.fromiter(values, dtype=np.int64 if is_integer else object, count=len(values))


def _real(values: Array, name: str) -> Array:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real.")
    if values.dtype.kind in "biuf":
        return values
    try:
        return values.astype(np.float64)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None


def _feature_values(values: Array) -> Array:
    if values.dtype.char in "fd" and values.dtype.isnative:
        return values
    values = _real(values, "X")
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
    matrix = _checked_csr(X)
    matrix.data = _feature_values(matrix.data)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if not (finite := np.isfinite(matrix.data)).all():
        k = np.argmin(finite)
        raise _not_finite(matrix.data[k], matrix.tocoo().row[k], matrix.indices[k])
    return matrix


def _checked_csr(matrix: Any) -> Sparse:
    """A new csr_array, over the same buffers if it can be, whose indices the kernels can trust."""
    wrapped: Sparse = sp.csr_array(matrix)
    wrapped.check_format(full_check=True)
    return wrapped


def _is_numeric(column: Any) -> bool:
    if _is_a(column, "polars", "Series"):
        return bool(column.dtype.is_numeric() or column.dtype.to_python() is bool)
    return column.dtype.kind in "biuf"


def _frame_features(frame: Any) -> Features:
    names, ids = list(frame.columns), None
    is_pandas = _is_a(frame, "pandas", "DataFrame")
    if is_pandas and (frame.index.name or not frame.index.equals(type(frame)(index=range(len(frame))).index)):
        ids = frame.index
    keys = [name for name in names if is_id(str(name))] or [n for n in names[:1] if not _is_numeric(frame[n])]
    # Sorting or filtering leaves row numbers in an unnamed index, and an id column outranks those.
    if keys and (ids is None or (not ids.name and ids.dtype.kind == "i")):
        if len(keys) > 1:
            raise ValueError(f"X has several id columns, {listed(keys)}. Keep the one that the graph uses.")
        ids = frame[keys[0]]
        names.remove(keys[0])
        frame = frame[names]
    text_names = tuple(map(str, names))
    ids = None if ids is None else _objects(ids.to_list())
    if is_pandas and names and hasattr(frame, "sparse"):
        if any(dtype.fill_value != 0 for dtype in frame.dtypes):
            raise ValueError("X's sparse columns have a fill value other than 0. Call X.fillna(0) first.")
        return Features(_sparse_features(frame.sparse.to_coo()), ids, text_names)
    if (values := frame.to_numpy()).dtype.kind not in "biufc":
        values = np.column_stack([_numbers(frame[name], f"X's column '{name}'") for name in names])
    return Features(_dense_features(values, text_names), ids, text_names)


def _numbers(column: Any, name: str) -> Array:
    missing_as_nan = {"na_value": np.nan} if getattr(column, "hasnans", False) else {}
    return _real(column.to_numpy(**missing_as_nan), name)


def _structure(graph: Any) -> Graph:
    if isinstance(graph, Graph):
        given = as_graph(graph.X, graph.W)
        return replace(graph, X=given.X, W=given.W)
    if graph is None or isinstance(graph, str | PathLike):
        raise ValueError(
            f"The graph is {graph!r}. Pass a matrix, an edge table, a NetworkX or igraph graph, "
            "or what read_graph returns for a file."
        )
    if _is_a(graph, "networkx", "Graph"):
        number = {node: k for k, node in enumerate(graph)}
        edges = list(graph.edges(data="weight", default=1))
        ends = [(number[u], number[v]) for u, v, _ in edges]
        return _from_pairs(ends, [weight for *_, weight in edges], len(number), _objects(list(number)))
    if _is_a(graph, "igraph", "Graph"):
        weights = [1 if w is None else w for w in graph.es["weight"]] if graph.is_weighted() else None
        ids = _objects(graph.vs["name"]) if graph.is_named() else None
        return _from_pairs(graph.get_edgelist(), weights, graph.vcount(), ids)
    if not _is_frame(graph):
        return _from_matrix(graph if sp.issparse(graph) else np.asarray(graph))
    if _is_a(graph, "pandas", "DataFrame") and set(graph.index) == set(graph.columns):
        return _from_matrix(graph[graph.index].to_numpy(), _objects(graph.index.to_list()))
    return _from_edge_table(graph)


def _from_pairs(pairs: Any, weights: list[Any] | None, n: int, ids: Array | None) -> Graph:
    sources, targets = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    values = None if weights is None else _real(np.array(weights), "The edge attribute 'weight'")
    W, notes = merge_edges(sources, targets, values, n, ids)
    return Graph(None, W, ids, notes=tuple(notes))


def _from_matrix(matrix: Any, ids: Array | None = None) -> Graph:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        hint = ""
        if matrix.ndim == 2 and min(matrix.shape) <= 3 < max(matrix.shape) and not sp.issparse(matrix):
            hint = " If this is a list of edges, pass it as a data frame with columns source and target."
        elif matrix.ndim == 2 and matrix.shape[0] < matrix.shape[1]:
            hint = (
                " scikit-learn's cross-validation does this: it slices a graph by rows only."
                " Split it yourself, as W[train][:, train]."
            )
        raise ValueError(f"The graph must be a square matrix, but its shape is {matrix.shape}.{hint}")
    if not sp.issparse(matrix):
        matrix = _compressed(_real(matrix, "W"))
    if matrix.format in ("csr", "csc"):
        matrix = _checked_csr(matrix)
    if matrix.format == "csr" and matrix.has_canonical_format:
        matrix.data = as_floats(_real(matrix.data, "W"))
        W, notes = merge_matrix(matrix, ids)
    else:
        entries = matrix.tocoo()
        W, notes = merge_edges(entries.row, entries.col, _real(entries.data, "W"), matrix.shape[0], ids)
    # A matrix is expected to hold both directions.
    return Graph(None, W, ids, notes=tuple(note for note in notes if "both ways" not in note))


def _compressed(dense: Array) -> Sparse:
    """csr_array(dense), without the detour through coordinates that makes it several times slower."""
    stored = dense != 0
    index = sp.get_index_dtype(maxval=dense.size)
    indptr = np.zeros(len(dense) + 1, dtype=index)
    np.cumsum(np.count_nonzero(stored, axis=1), out=indptr[1:])
    indices = np.broadcast_to(np.arange(len(dense), dtype=index), dense.shape)[stored]
    return sp.csr_array((as_floats(dense[stored]), indices, indptr), shape=dense.shape)


def _from_edge_table(frame: Any) -> Graph:
    columns = {str(name): frame[name] for name in frame.columns}
    if len(columns) < 2:
        raise ValueError(f"An edge table needs a source and a target column, but has {listed(columns)}.")
    source, target = edge_ends(list(columns))
    others = [name for name in columns if name not in (source, target)]
    weight = weight_candidates(others, lambda name: _is_numeric(columns[name]))
    if len(weight) > 1:
        raise ValueError(
            f"Any of {listed(weight)} could be the weight. Rename one to 'weight', or drop them."
        )
    for name in source, target:
        column = columns[name]
        missing = column.isna() if _is_a(column, "pandas", "Series") else column.is_null()
        if missing.any():
            raise ValueError(f"The edge table has no '{name}' in row {np.argmax(missing.to_numpy())}.")
    ids, numbers = _numbered(columns[source].to_numpy(), columns[target].to_numpy())
    weights = _numbers(columns[weight[0]], f"Column '{weight[0]}'") if weight else None
    W, notes = merge_edges(numbers[: len(frame)], numbers[len(frame) :], weights, len(ids), ids)
    used = f"Edges run from '{source}' to '{target}', " + (
        f"weighted by {listed(weight)}." if weight else "unweighted."
    )
    return Graph(None, W, ids, notes=(used, *notes))


def _numbered(sources: Array, targets: Array) -> tuple[Array, Array]:
    """The sorted distinct ids, and the position among them of each source and then each target."""
    if sources.dtype == targets.dtype and sources.dtype.kind in "iu":
        return np.unique(np.concatenate([sources, targets]), return_inverse=True)
    ends = sources.tolist() + targets.tolist()
    distinct = set(ends)
    if len(set(map(str, distinct))) < len(distinct):
        raise ValueError("The edge table holds the same id as a number and as text. Give its ids one type.")
    ids = sorted(distinct, key=lambda id_: (0, id_) if isinstance(id_, int | float) else (1, str(id_)))
    number = {id_: k for k, id_ in enumerate(ids)}
    return _objects(ids), np.fromiter(map(number.__getitem__, ends), dtype=np.int64, count=len(ends))


def _rows_by_id(vertices: Array, row_ids: Array, has_ids: bool) -> Array:
    """The row of X for each vertex. Ids read from a file are text, so '7' also finds the number 7."""
    for ids, where in (row_ids.tolist(), "X"), (vertices.tolist(), "the graph"):
        if len(set(ids)) < len(ids):
            raise ValueError(
                f"The id '{Counter(ids).most_common(1)[0][0]}' occurs more than once in {where}."
            )
    row = {id_: k for k, id_ in enumerate(row_ids.tolist())}
    rows = np.array([row.get(id_, -1) for id_ in vertices.tolist()], dtype=np.int64)
    if (rows < 0).any():
        row = {str(id_): k for id_, k in row.items()}
        rows = np.array([row.get(str(id_), -1) for id_ in vertices.tolist()], dtype=np.int64)
    if len(absent := vertices[rows < 0]):
        if has_ids:
            raise ValueError(f"X has no row for the graph's vertices {listed(absent, 3)}.")
        raise ValueError(
            f"X has no ids, and the graph's ids {listed(absent, 3)} are not among its row numbers, 0 to "
            f"{len(row_ids) - 1}. Pass X as a data frame with the ids in its index or in a column 'id'; "
            "or, to match rows by position, pass the graph as a matrix."
        )
    return rows


def _renumbered(W: Sparse, rows: Array, n: int) -> Sparse:
    if np.array_equal(rows, np.arange(n)):
        return W
    entries = W.tocoo()
    return merge_edges(rows[entries.row], rows[entries.col], entries.data, n)[0]
