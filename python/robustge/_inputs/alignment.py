"""X and W with the same vertices in the same order."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array, Sparse
from robustge._core.messages import counted
from robustge._inputs.feature_objects import Features, as_features
from robustge._inputs.graph import Graph, merge_edges
from robustge._inputs.graph_objects import structure
from robustge._inputs.ids import rows_by_id


def as_graph(X: Any, graph: Any) -> Graph:
    """Check features and a graph, and line up their vertices in the order of X's rows.

    X may be None. A `Graph` may come in either place, and brings its own features if X is None.
    """
    if isinstance(X, Graph):
        X, graph = (None, X) if graph is None or graph is X else (None if X.X is None else X, graph)
    given = structure(graph)
    if X is None or X is given.X:
        return given if given.X is None else _by_position(as_features(given), given)
    features = as_features(X)
    n = features.X.shape[0]
    if given.ids is None or (features.ids is None and given.X is not None):
        return _by_position(features, given)
    ids = np.arange(n) if features.ids is None else features.ids
    rows = rows_by_id(given.ids, ids, has_ids=features.ids is not None)
    labels = None
    if given.labels is not None:
        labels = np.full(n, None)
        labels[rows] = given.labels
    return Graph(features.X, _renumbered(given.W, rows, n), ids, features.names, labels, given.notes)


def _by_position(features: Features, given: Graph) -> Graph:
    if (n := features.X.shape[0]) != given.W.shape[0]:
        raise ValueError(f"X has {counted(n, 'row')}, but the graph has {given.W.shape[0]:,} vertices.")
    ids = features.ids if given.ids is None else given.ids
    return replace(given, X=features.X, ids=ids, feature_names=features.names)


def _renumbered(W: Sparse, rows: Array, n: int) -> Sparse:
    if np.array_equal(rows, np.arange(n)):
        return W
    entries, rows = W.tocoo(copy=False), rows.astype(sp.get_index_dtype(maxval=n))
    return merge_edges(rows[entries.row], rows[entries.col], entries.data, n)[0]
