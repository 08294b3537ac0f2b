"""`read_graph` and `read_nodes`: pick each file's reader, then apply the rules that all formats share."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Sparse
from robustge._core.messages import Message, Option, counted
from robustge._inputs.graph import Graph, merge_edges
from robustge.readers.edge_columns import EdgeColumns
from robustge.readers.edge_tables import read_edge_table, table_listing
from robustge.readers.files import File
from robustge.readers.listing import Listing
from robustge.readers.matrices import MATRIX_FORMATS, read_matrix
from robustge.readers.networks import read_network
from robustge.readers.numbering import positions
from robustge.readers.pajek import read_pajek
from robustge.readers.table import Table
from robustge.readers.tables import TABLE_FORMATS
from robustge.readers.vertices import NodeColumns, Vertices, read_vertices


def read_graph(
    edges: str | PathLike[str],
    nodes: str | PathLike[str] | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    id_column: str | None = None,
    features: Iterable[str] | None = None,
    labels: str | None = None,
    negative: str = "error",
    bipartite: bool = False,
) -> Graph:
    """Read a graph, and optionally its vertices' features. `Graph.notes` says what was used and changed.

    Parameters
    ----------
    edges : an edge list (text, Parquet, xlsx), Matrix Market, npy, npz, GraphML, GML, GEXF or Pajek
    nodes : a table with one row per vertex, or a matrix of features if the ids are its row numbers
    source, target, weight : the edge list's columns, by name or, without a header, by position from 1
        `weight` may also be an edge attribute, or "none" to ignore weights.
    id_column : the node table's column of ids; by default the one that matches the graph's
    features : columns or vertex attributes; by default the node table's numeric and boolean columns
        A text column gives one indicator per value, named `column=value`, and such names are accepted.
    labels : the column or vertex attribute for `Graph.labels`; it is never a feature
    negative : "error", "drop" or "abs", for negative weights
    bipartite : keep the ids of sources and targets apart, as `source:7` and `target:7`
    """
    if negative not in ("error", "drop", "abs"):
        raise ValueError(f"negative must be 'error', 'drop' or 'abs', but it is {negative!r}.")
    columns = EdgeColumns(_name(source), _name(target), _name(weight))
    listing = _without_negatives(_listing(File(Path(edges)), columns, bipartite), negative)
    node_file = None if nodes is None else File(Path(nodes))
    vertices = read_vertices(node_file, _node_columns(id_column, features, labels), listing)
    sources, targets = listing.sources, listing.targets
    if node_file:
        rows = positions(listing.ids, vertices.ids).astype(np.int32)
        sources, targets = rows[sources], rows[targets]
    W, merged = merge_edges(sources, targets, listing.weights, len(vertices.ids), is_matrix=listing.is_matrix)
    return _graph(vertices, W, [*listing.notes, *merged])


def read_nodes(
    path: str | PathLike[str],
    *,
    id_column: str | None = None,
    features: Iterable[str] | None = None,
    labels: str | None = None,
) -> Graph:
    """Read vertices that have no edges. The options are those of `read_graph`."""
    vertices = read_vertices(File(Path(path)), _node_columns(id_column, features, labels), None)
    return _graph(vertices, sp.csr_array((len(vertices.ids),) * 2), [])


def _name(column: object) -> str | None:
    return None if column is None else str(column)


def _node_columns(id_column: str | None, features: Iterable[str] | None, labels: str | None) -> NodeColumns:
    names = (
        None if features is None else [features] if isinstance(features, str) else list(map(str, features))
    )
    return NodeColumns(_name(id_column), names, _name(labels))


def _graph(vertices: Vertices, W: Sparse, notes: list[str]) -> Graph:
    ids, labels = vertices.ids.to_numpy(), None if vertices.labels is None else vertices.labels.to_numpy()
    return Graph(vertices.X, W, ids, vertices.feature_names, labels, (*notes, *vertices.notes))


def _listing(file: File, columns: EdgeColumns, bipartite: bool) -> Listing:
    if file.format in TABLE_FORMATS:
        return read_edge_table(file, columns, bipartite)
    is_matrix = file.format in MATRIX_FORMATS
    inapplicable = {
        "source": columns.source,
        "target": columns.target,
        "weight": (is_matrix or file.format == "Pajek") and columns.weight not in (None, "none"),
        "bipartite": bipartite and not is_matrix,
    }
    if name := next(filter(inapplicable.get, inapplicable), None):
        raise ValueError(
            Message(Option(name, ...), f" does not apply to {file.path}, which is {file.format}.")
        )
    if file.format == "Pajek":
        return read_pajek(file, is_weighted=columns.weight is None)
    if not is_matrix:
        return read_network(file, columns.weight)
    if isinstance(found := read_matrix(file, bipartite), Table):
        return table_listing(found, columns, bipartite)
    return replace(found, weights=np.asarray(found.weights != 0)) if columns.weight else found


def _without_negatives(listing: Listing, negative: str) -> Listing:
    weights = listing.weights
    if weights is None or not len(weights) or (weights.min() >= 0 and weights.max() < np.inf):
        return listing
    if not (is_finite := np.isfinite(weights)).all():
        k = int(is_finite.argmin())
        raise ValueError(f"{listing.place(k)}: the weight {weights[k]} is not a finite number.")
    kept = weights >= 0
    how_many = counted(len(kept) - int(kept.sum()), "negative weight")
    if negative == "error":
        k = int(kept.argmin())
        raise ValueError(
            Message(
                f"{listing.place(k)}: the weight is {weights[k]:g}, and the file has {how_many} in all.",
                " Pass ",
                Option("negative", "drop"),
                " or ",
                Option("negative", "abs"),
                ".",
            )
        )
    if negative == "abs":
        return replace(
            listing, weights=abs(weights), notes=(*listing.notes, f"Removed the sign of {how_many}.")
        )
    notes = (*listing.notes, f"Dropped {how_many}.")
    return replace(
        listing,
        sources=listing.sources[kept],
        targets=listing.targets[kept],
        weights=weights[kept],
        notes=notes,
    )
