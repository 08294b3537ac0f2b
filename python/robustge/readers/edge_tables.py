"""Edges from a table that lists them, or that is an adjacency matrix."""

import re
from functools import partial

import numpy as np
import polars as pl

from robustge._core.messages import Message, Option, listed
from robustge._inputs.column_roles import ITEM, USER, is_total, stems, used_columns
from robustge.readers.edge_columns import (
    EdgeColumns,
    choose_ends,
    choose_weight,
    names_edge_columns,
    starts_with_edge,
    weight_guesses,
)
from robustge.readers.files import File
from robustge.readers.headers import Clues
from robustge.readers.listing import Listing, counting_ids, two_sided
from robustge.readers.matrices import matrix_listing
from robustge.readers.numbering import as_text, check_ids, numbered
from robustge.readers.table import Table
from robustge.readers.tables import read_table
from robustge.readers.values import numbers, numeric_columns


def read_edge_table(file: File, given: EdgeColumns, bipartite: bool) -> Listing:
    clues = Clues(
        {"edge", "edges", "links"}, partial(names_edge_columns, given), partial(starts_with_edge, given)
    )
    table, comments = read_table(file, clues)
    is_konect_bipartite = any(re.match(r"%\s*bip\s", comment) for comment in comments[:1])
    return table_listing(table, given, bipartite or is_konect_bipartite)


def table_listing(table: Table, given: EdgeColumns, bipartite: bool) -> Listing:
    if table.frame.width < 2:
        raise ValueError(f"{table.path} has one column, but an edge list needs a source and a target.")
    if not table.frame.height:
        raise ValueError(f"{table.path} has no rows.")
    if not any(given) and (matrix := _as_matrix(table, bipartite)):
        return matrix
    source, target = choose_ends(table, given)
    last = table.frame.row(-1, named=True)
    if None in (last[source], last[target]) and any(map(is_total, last.values())):
        table = table.rows(slice(-1)).noting("Skipped the row of totals.")
    weight = choose_weight(table, given.weight, weight_guesses(table, source, target))
    ends = table.frame[source], table.frame[target]
    m = table.frame.height
    if any(end.has_nulls() or end.dtype.is_nested() or end.dtype == pl.Binary for end in ends):
        check_ids(table, source)
        check_ids(table, target)
    if bipartite:
        (left, sources), (right, targets) = map(numbered, ends)
        ids, targets = two_sided(left, right), targets + len(left)
    else:
        ids, codes = numbered(pl.concat(ends if ends[0].dtype == ends[1].dtype else map(as_text, ends)))
        sources, targets = codes[:m], codes[m:]
    if ids.has_nulls():
        check_ids(table, source)
        check_ids(table, target)
    _check_spelling(table, ids)
    if not (bipartite or given.source) and USER & {*stems(source)} and ITEM & {*stems(target)}:
        _check_one_kind(table, (source, target), ids.gather(np.intersect1d(sources, targets)))
    used = used_columns(source, target, weight)
    notes = [*table.notes, used, *["The two columns' ids are kept apart."] * bipartite]
    if unused := [name for name in table.frame.columns if name not in (source, target, weight)]:
        notes.append(f"Not used in the edge list: {listed(unused)}.")
    weights = numbers(table, [weight])[:, 0] if weight else None
    return Listing(ids, sources, targets, weights, lambda row: table.place(row, weight), tuple(notes))


def _as_matrix(table: Table, bipartite: bool) -> Listing | None:
    """A table whose rows and columns are the same vertices is an adjacency matrix."""
    frame = table.frame
    if table.has_header and frame.width == frame.height + 1 > 2:
        ids, names = as_text(frame[:, 0]), as_text(pl.Series(frame.columns[1:]))
        if set(ids) == set(names):
            column = dict(zip(names, frame.columns[1:], strict=True))
            return _matrix(table, [column[id_] for id_ in ids], ids, bipartite)
    if not table.has_header and frame.width == frame.height > 4 and numeric_columns(frame) == frame.columns:
        return _matrix(table, frame.columns, counting_ids(frame.height, 0), bipartite)
    return None


def _matrix(table: Table, names: list[str], ids: pl.Series, bipartite: bool) -> Listing:
    values = numbers(table, names, "Write 0 where there is no edge.")
    notes = (*table.notes, "Read the table as an adjacency matrix.")
    return matrix_listing(table.path, values, ids, ids, bipartite, notes)


def _check_one_kind(table: Table, ends: tuple[str, str], shared: pl.Series) -> None:
    if len(shared):
        raise ValueError(
            Message(
                f"{table.path}: the id '{shared[0]}' is in both of {listed(ends)}. Pass ",
                Option("bipartite", True),
                " if these are two vertices, or name the columns with ",
                Option("source", ...),
                " if they are one.",
            )
        )


def _check_spelling(table: Table, ids: pl.Series) -> None:
    """A column that passed through floats spells 7 as 7.0, which would split the vertex in two."""
    integers = ids.cast(pl.Int64, strict=False)
    if 0 < integers.null_count() < len(ids):
        others = ids.filter(integers.is_null())
        values = others.str.normalize("NFKC").cast(pl.Float64, strict=False)
        if not values.has_nulls() and (is_twin := values.is_in(integers.cast(pl.Float64).implode())).any():
            k = is_twin.arg_true()[0]
            raise ValueError(
                f"{table.path} has both '{values[k]:.0f}' and '{others[k]}' as ids. Ids are text: "
                "spell each one way."
            )
