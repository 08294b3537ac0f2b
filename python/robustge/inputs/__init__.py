"""From the objects that users already have to a checked `Graph`. Inputs are never modified."""

from robustge.inputs.alignment import as_graph
from robustge.inputs.features import Features, as_features
from robustge.inputs.weights import as_weights

__all__ = ["Features", "as_features", "as_graph", "as_weights"]
