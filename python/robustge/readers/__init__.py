"""From users' files to a `Graph`. Polars loads with this package, and NetworkX with its first file."""

from robustge.readers.read import read_graph, read_nodes

__all__ = ["read_graph", "read_nodes"]
