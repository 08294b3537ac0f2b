"""From the objects that users already have to a checked `Graph`. Inputs are never modified."""

from robustge._inputs.alignment import as_graph
from robustge._inputs.feature_objects import Features, as_features
from robustge._inputs.graph_objects import as_weights

__all__ = ["Features", "as_features", "as_graph", "as_weights"]
