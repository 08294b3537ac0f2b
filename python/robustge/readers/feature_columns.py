"""X and its column names from a table of vertices.

A text column becomes one indicator per value, named `column=value`. Asking for those names gives the
same columns from another table, whichever values occur in it.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
import scipy.sparse as sp

from robustge._core.arrays import Matrix
from robustge._core.messages import Message, Option, counted, listed
from robustge._inputs.column_roles import is_id, is_row_number
from robustge.readers.numbering import as_text, case_notes, positions
from robustge.readers.table import Table
from robustge.readers.values import numbers, numeric_columns

MAX_CATEGORIES = 10_000
_MAX_DENSE_INDICATORS = 100


def default_features(table: Table, reserved: Sequence[str | None]) -> list[str]:
    """The numeric and boolean columns that neither identify nor number the rows."""
    names = [
        name for name in table.frame.columns if not (name in reserved or is_id(name) or is_row_number(name))
    ]
    return numeric_columns(table.frame[names]) if names else []


def feature_matrix(
    table: Table, wanted: Sequence[str], reserved: Sequence[str | None], are_named: bool
) -> tuple[Matrix, tuple[str, ...], list[str]]:
    """X, its column names, and notes. The `reserved` columns hold ids or labels."""
    resolved = {name: _resolved(table, name) for name in wanted}
    numeric = set(numeric_columns(table.frame[list({column for column, _ in resolved.values()})]))
    dense: dict[str, str] = {}
    indicators: dict[str, dict[str, str]] = {}
    names: list[str] = []
    for name, (column, value) in resolved.items():
        if column in reserved:
            raise ValueError(f"The column '{column}' holds the ids or the labels, so it can't be a feature.")
        if value is None and column in numeric:
            dense[name] = column
            names.append(name)
        else:
            added = (
                {name: value} if value is not None else {f"{name}={v}": v for v in _categories(table, column)}
            )
            indicators.setdefault(column, {}).update(added)
            names += added
    names = list(dict.fromkeys(names))
    advice = Message("Fill it in, or leave the column out with ", Option("features", ...), ".")
    advice = Message("Fill it in.") if are_named else advice
    measured = numbers(table, list(dense.values()), advice) if dense else np.empty((table.frame.height, 0))
    if not indicators:
        return measured, tuple(names), []
    blocks, notes = [sp.csr_array(measured)], []
    for column, values in indicators.items():
        text = as_text(table.frame[column])
        found = positions(text, pl.Series(list(values.values())))
        rows = np.flatnonzero(found >= 0)
        blocks.append(sp.csr_array((np.ones(len(rows)), (rows, found[rows])), shape=(len(text), len(values))))
        notes += case_notes(pl.Series(list(values.values())), f"values of '{column}'")
        if len(unknown := text.filter(found < 0).drop_nulls().unique().sort()):
            notes.append(f"No feature stands for {listed(unknown, 3)} in '{column}'.")
    position = {
        name: k for k, name in enumerate([*dense, *(n for block in indicators.values() for n in block)])
    }
    X = sp.csr_array(sp.hstack(blocks, format="csr"))[:, [position[name] for name in names]]
    X.sort_indices()
    return X if len(names) - len(dense) > _MAX_DENSE_INDICATORS else X.toarray(), tuple(names), notes


def _resolved(table: Table, name: str) -> tuple[str, str | None]:
    """The column, and the value if the name is that of an indicator."""
    if not table.matches(name):
        for k, character in enumerate(name):
            if character == "=" and table.matches(name[:k]):
                return table.find(name[:k]), name[k + 1 :]
    return table.find(name), None


def _categories(table: Table, name: str) -> list[str]:
    if (column := table.frame[name]).dtype.is_nested():
        raise ValueError(
            f"{table.path}: the column '{name}' holds {column.dtype}. Give each feature a column."
        )
    values = as_text(column).drop_nulls().unique().sort()
    if not 0 < len(values) <= MAX_CATEGORIES:
        raise ValueError(
            f"{table.path}: the column '{name}' has {counted(len(values), 'distinct value')}, but a text "
            f"feature needs 1 to {MAX_CATEGORIES:,}."
        )
    return values.to_list()
