"""The vertices' order, features and labels, from a nodes file or from the graph's own file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from robustge.arrays import Array, Matrix
from robustge.columns import listed
from robustge.graph import counted
from robustge.readers.features import default_features, feature_matrix
from robustge.readers.files import File
from robustge.readers.listing import Listing, counting_ids
from robustge.readers.matrices import MATRIX_FORMATS, read_features
from robustge.readers.node_tables import read_node_table
from robustge.readers.numbering import as_text, positions
from robustge.readers.table import Table, option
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
    labels: Array | None
    notes: list[str]


def read_vertices(file: File | None, given: NodeColumns, listing: Listing | None) -> Vertices:
    """Vertices follow the nodes file. Those that only the graph has come last, if no features are needed."""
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
        raise ValueError(f"{option('id_column')} needs a node table.")

    notes = list(table.notes) if table else []
    own_columns = table.frame.columns if table else []
    reserved = [key, *(table.matches(given.labels) if table and given.labels else [])]
    wanted = default_features(table, reserved) if table and given.features is None else given.features
    if wanted or given.labels is not None:
        table = _with_attributes(table, ids, listing)
    label = table.find(given.labels) if table and given.labels is not None else None
    labels = as_text(table.frame[label]) if table and label is not None else None
    names = None
    if table and wanted:
        X, names, more = feature_matrix(table, wanted, [key, label])
        notes += [f"Features: {listed(names)}.", *more]
    elif wanted is not None:
        X = None
    elif X is not None:
        notes.append(f"Features: {counted(X.shape[1], 'unnamed column')}.")
    if given.features is None and (
        unused := [c for c in own_columns if c not in {*reserved, *(wanted or [])}]
    ):
        notes.append(f"Not used as features: {listed(unused)}.")
    if label is not None:
        notes.append(f"Labels: '{label}'.")

    if file and known is not None:
        absent = known.filter(~known.is_in(ids.implode()))
        lacking = (
            f"no row for {counted(len(absent), 'vertex', 'vertices')} of the graph: {listed(absent[:4], 3)}"
        )
        if len(absent) and (X is not None or len(absent) == len(known)):
            raise ValueError(f"{file.path} has {lacking}.")
        if extra := len(ids) + len(absent) - len(known):
            notes.append(f"{file.path.name} adds {counted(extra, 'vertex', 'vertices')} without edges.")
        if len(absent):
            notes.append(f"{file.path.name} has {lacking}.")
            ids = pl.concat([ids, absent])
            labels = None if labels is None else labels.extend_constant(None, len(absent))
    return Vertices(ids, X, names, None if labels is None else labels.to_numpy(), notes)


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
                f"{option('features')} and {option('labels')} name columns of a node table or attributes "
                "in a graph file, but there are none."
            )
        return table
    rows = positions(ids, listing.ids)
    stored = listing.attributes.frame.select(pl.all().gather(pl.Series(np.asarray(rows)).replace(-1, None)))
    if table is None:
        return Table.of(
            stored, listing.attributes.path, listing.attributes.unit, listing.attributes.numbers[0]
        )
    return replace(table, frame=table.frame.hstack([c for c in stored if not table.matches(c.name)]))
