"""Line up what `transform` is given with what the model was fitted on."""

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix
from robustge._core.messages import listed
from robustge._fit.saving import Fitted
from robustge._inputs.graph import Graph


def features_as_fitted(graph: Graph, fitted: Fitted) -> Matrix:
    if fitted.model.from_structure:
        return _structural_features(graph, fitted)
    if graph.X is None:
        raise ValueError("This model was fitted with features, so transform needs them too.")
    return columns_as_fitted(graph.X, graph.feature_names, fitted)


def columns_as_fitted(X: Matrix, names: tuple[str, ...] | None, fitted: Fitted) -> Matrix:
    """X's columns in the fitted order: by name if both sides have names."""
    if names is not None and fitted.feature_names is not None and names != fitted.feature_names:
        column = {name: k for k, name in enumerate(names)}
        if missing := [name for name in fitted.feature_names if name not in column]:
            raise ValueError(f"X lacks the fitted columns {listed(missing)}.")
        return X[:, [column[name] for name in fitted.feature_names]]
    if X.shape[1] != fitted.n_features:
        # scikit-learn's estimator checks look for this wording.
        raise ValueError(
            f"X has {X.shape[1]} features, but RobustGE is expecting {fitted.n_features} features as input."
        )
    return X


def _structural_features(graph: Graph, fitted: Fitted) -> Array:
    """The structural features that a featureless fit gave these vertices. New ones take their neighbours'."""
    known, n = fitted.model.reduced, graph.W.shape[0]
    assert known is not None
    if graph.ids is not None and fitted.ids is not None:
        row = {str(id_): k for k, id_ in enumerate(fitted.ids.tolist())}
        rows = np.array([row.get(str(id_), -1) for id_ in graph.ids.tolist()])
    elif n >= len(known):
        rows = np.where(np.arange(n) < len(known), np.arange(n), -1)
    else:
        raise ValueError(
            f"This model was fitted without features, so the graph must start with its {len(known):,} "
            f"vertices, in the same order, but it has {n:,}."
        )
    if (rows < 0).all():
        raise ValueError(
            "This model was fitted without features, and none of the graph's ids is known to it."
        )
    features = np.where((rows >= 0)[:, None], known[rows], np.float32(0))
    if len(new := np.flatnonzero(rows < 0)):
        features[new] = kernels.unit_rows(
            kernels.product(graph.W[new].astype(bool).astype(np.float32), features)
        )
    return features
