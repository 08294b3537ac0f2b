"""The vertices' order, features and labels, from a nodes file or from the graph's own file."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from robustge._core.arrays import Matrix
from robustge._core.messages import Message, Option, counted, listed
from robustge.readers.feature_columns import default_features, feature_matrix
from robustge.readers.files import File
from robustge.readers.listing import Listing, counting_ids
from robustge.readers.matrices import MATRIX_FORMATS, read_features
from robustge.readers.node_tables import read_node_table
from robustge.readers.numbering import as_text, case_notes, positions
from robustge.readers.table import Table
from robustge.readers.tables import TABLE_FORMATS


class NodeColumns(NamedTuple):
    """The columns that the user named."""

    id_column: str | None
    features: list[str] | None
    labels: str | None


class Vertices(NamedTuple):
    ids: pl.Series
    X: "Matrix | None"
    feature_names: tuple[str, ...] | None
    labels: pl.Series | None
    notes: list[str]


def read_vertices(file: File | None, given: NodeColumns, listing: Listing | None) -> Vertices:
    """Vertices follow the nodes file if there is one, and else the graph."""
    known = listing.ids if listing else None
    table, key, X = None, None, None
    if file is None:
        assert listing
        ids, X = listing.ids, listing.X
    elif file.format in MATRIX_FORMATS:
        X = read_features(file)
        ids = _row_ids(file, X.shape[0], known)
    elif file.format in TABLE_FORMATS:
        named = [*(given.features or []), given.labels or ""]
        table, ids, key = read_node_table(file, given.id_column, named, known)
    else:
        raise ValueError(f"{file.path} is {file.format}, but vertices come from a table or a matrix.")
    if given.id_column is not None and table is None:
        raise ValueError(Message(Option("id_column", ...), " needs a node table."))

    vertices = _from_columns(table, key, ids, given, listing)
    if X is not None and given.features is None:
        vertices = vertices._replace(X=X)
        vertices.notes.append(f"Features: {counted(X.shape[1], 'unnamed column')}.")
    if file and listing:
        vertices = _completed(vertices, file, listing)
    vertices.notes.extend(case_notes(vertices.ids, "ids"))
    return vertices


def _from_columns(
    table: Table | None, key: str | None, ids: pl.Series, given: NodeColumns, listing: Listing | None
) -> Vertices:
    wanted, unused, notes = given.features, [], list(table.notes if table else ())
    if table and wanted is None:
        reserved = [key, *table.matches(given.labels or "")]
        wanted = default_features(table, reserved)
        used = {*reserved, *wanted}
        unused = [name for name in table.frame.columns if name not in used]
    X, names, label, labels = None, None, None, None
    if wanted or given.labels is not None:
        table = _with_attributes(table, ids, listing)
        if given.labels is not None:
            labels = as_text(table.frame[label := table.find(given.labels)])
        if wanted:
            X, names, more = feature_matrix(table, wanted, [key, label], given.features is not None)
            notes += [f"Features: {listed(names)}.", *more]
    if unused:
        notes.append(f"Not used as features: {listed(unused)}.")
    if labels is not None:
        notes += [f"Labels: '{label}'.", *case_notes(labels.unique().sort(), "labels")]
    return Vertices(ids, X, names, labels, notes)


def _completed(vertices: Vertices, file: File, listing: Listing) -> Vertices:
    """With the vertices that only the graph has at the end, which is possible if there are no features."""
    ids, X, _, labels, notes = vertices
    absent = listing.ids.filter(~listing.ids.is_in(ids.implode()))
    if extra := len(ids) + len(absent) - len(listing.ids):
        notes.append(f"{file.path.name} adds {counted(extra, 'vertex', 'vertices')} without edges.")
    if listing.X is not None:
        notes.append(f"{file.path.name} replaces the features stored with the graph.")
    if not len(absent):
        return vertices
    lacking = f"has no row for {len(absent):,} of the graph's vertices, such as {listed(absent[:3])}."
    if X is not None or len(absent) == len(listing.ids):
        raise ValueError(f"{file.path} {lacking}")
    notes.append(f"{file.path.name} {lacking}")
    labels = None if labels is None else labels.extend_constant(None, len(absent))
    return vertices._replace(ids=pl.concat([ids, absent]), labels=labels)


def _row_ids(file: File, n: int, known: pl.Series | None) -> pl.Series:
    """A matrix has no ids, so the graph's ids must be its row numbers, and show where counting starts."""
    if known is None:
        return counting_ids(n, 0)
    fitting = [ids for first in (0, 1) if known.is_in((ids := counting_ids(n, first)).implode()).all()]
    if len(fitting) == 1:
        return fitting[0]
    cause = "could count its rows from 0 or from 1" if fitting else f"are not the numbers of its {n:,} rows"
    raise ValueError(
        f"{file.path} has no ids, and the graph's ids, such as {listed(known[:3])}, {cause}. "
        "Give the features as a table with an id column."
    )


def _with_attributes(table: Table | None, ids: pl.Series, listing: Listing | None) -> Table:
    """The node table, widened by the attributes that the graph's file stores."""
    if listing is None or listing.attributes is None or not listing.attributes.frame.width:
        if table is None:
            raise ValueError(
                Message(
                    Option("features", ...),
                    " and ",
                    Option("labels", ...),
                    " name columns of a node table or attributes in a graph file, but there are none.",
                )
            )
        return table
    rows = positions(ids, listing.ids)
    stored = listing.attributes.frame.select(pl.all().gather(pl.Series(rows).replace(-1, None)))
    if table is None:
        return Table.of(
            stored, listing.attributes.path, listing.attributes.unit, listing.attributes.numbers[0]
        )
    return replace(table, frame=table.frame.hstack([c for c in stored if not table.matches(c.name)]))
