"""W from a matrix, an edge table, or a NetworkX or igraph graph."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array, Sparse
from robustge._core.messages import listed
from robustge._inputs.column_roles import edge_ends, used_columns, weight_candidates
from robustge._inputs.foreign import as_real, checked_csr, column_numbers, is_a, is_frame, is_numeric
from robustge._inputs.graph import Graph, as_floats, merge_edges, merge_matrix
from robustge._inputs.ids import id_array, numbered


def as_weights(W: Any) -> Sparse:
    """The canonical weights of any accepted graph. They may share memory with the input."""
    return structure(W).W


def structure(graph: Any) -> Graph:
    if isinstance(graph, Graph):
        return replace(graph, W=as_weights(graph.W))
    if graph is None or isinstance(graph, str | PathLike):
        raise ValueError(
            f"The graph is {graph!r}. Pass a matrix, an edge table, a NetworkX or igraph graph, "
            "or what read_graph returns for a file."
        )
    if is_a(graph, "networkx", "Graph"):
        number = {node: k for k, node in enumerate(graph)}
        edges = list(graph.edges(data="weight", default=1))
        ends = [(number[u], number[v]) for u, v, _ in edges]
        return _from_pairs(ends, [weight for *_, weight in edges], len(number), id_array(list(number)))
    if is_a(graph, "igraph", "Graph"):
        weights = [1 if w is None else w for w in graph.es["weight"]] if graph.is_weighted() else None
        ids = id_array(graph.vs["name"]) if graph.is_named() else None
        return _from_pairs(graph.get_edgelist(), weights, graph.vcount(), ids)
    if not is_frame(graph):
        return _from_matrix(graph if sp.issparse(graph) else np.asarray(graph))
    if is_a(graph, "pandas", "DataFrame") and set(graph.index) == set(graph.columns):
        return _from_matrix(graph[graph.index].to_numpy(), id_array(graph.index.to_list()))
    return _from_edge_table(graph)


def _from_pairs(pairs: Any, weights: list[Any] | None, n: int, ids: Array | None) -> Graph:
    sources, targets = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    values = None if weights is None else as_real(np.array(weights), "The edge attribute 'weight'")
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
        matrix = _compressed(as_real(matrix, "W"))
    if matrix.format in ("csr", "csc"):
        matrix = checked_csr(matrix)
        matrix.data = as_floats(as_real(matrix.data, "W"))
        W, notes = merge_matrix(matrix, ids)
    else:
        entries = sp.coo_array(matrix)  # Checks the indices, which the kernel trusts.
        weights = as_real(entries.data, "W")
        W, notes = merge_edges(entries.row, entries.col, weights, matrix.shape[0], ids, is_matrix=True)
    return Graph(None, W, ids, notes=tuple(notes))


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
    if (ends := edge_ends(list(columns))) is None:
        raise ValueError(f"Which of {listed(columns)} are an edge's ends? Name them 'source' and 'target'.")
    source, target = ends
    others = [name for name in columns if name not in (source, target)]
    weight = weight_candidates(
        others,
        lambda name: is_numeric(columns[name]),
        lambda name: np.isin(column_numbers(columns[name], name), (0, 1)).all().item(),
    )
    if len(weight) > 1:
        raise ValueError(
            f"Any of {listed(weight)} could be the weight. Rename one to 'weight', or drop them."
        )
    for name in source, target:
        column = columns[name]
        if is_a(column, "polars", "Series") and column.dtype.is_float():
            column = column.fill_nan(None)
        missing = column.isna() if is_a(column, "pandas", "Series") else column.is_null()
        if missing.any():
            raise ValueError(f"The edge table has no '{name}' in row {np.argmax(missing.to_numpy())}.")
    ids, sources, targets = numbered(columns[source], columns[target])
    weights = column_numbers(columns[weight[0]], f"Column '{weight[0]}'") if weight else None
    W, notes = merge_edges(sources, targets, weights, len(ids), ids)
    used = used_columns(source, target, weight[0] if weight else None)
    return Graph(None, W, ids, notes=(used, *notes))
