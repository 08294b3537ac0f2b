"""Vertex ids of any Python type: numbering them, and matching a graph's to X's."""

from collections import Counter
from typing import Any

import numpy as np

from robustge._core.arrays import Array
from robustge._core.messages import listed
from robustge._inputs.factorize import factorized
from robustge._inputs.foreign import is_a


def id_array(values: list[Any]) -> Array:
    """A 1-d array of ids, which may be tuples or of mixed types."""
    is_integer = all(isinstance(value, int | np.integer) and abs(int(value)) < 2**63 for value in values)
    return np.fromiter(values, dtype=np.int64 if is_integer else object, count=len(values))


def numbered(sources: Any, targets: Any) -> tuple[Array, Array, Array]:
    """The sorted distinct ids in two pandas or Polars columns, and each cell's position among them."""
    ends = [
        end.factorize()[::-1] if is_a(end, "pandas", "Series") else factorized(end)
        for end in (sources, targets)
    ]
    values = [distinct.to_list() for distinct, _ in ends]
    distinct = {*values[0], *values[1]}
    if len(set(map(str, distinct))) < len(distinct):
        raise ValueError("The edge table holds the same id as a number and as text. Give its ids one type.")
    ids = sorted(distinct, key=lambda id_: (0, id_) if isinstance(id_, int | float) else (1, str(id_)))
    number = {id_: k for k, id_ in enumerate(ids)}
    left, right = (np.array([number[id_] for id_ in end], dtype=np.int32) for end in values)
    return id_array(ids), left[ends[0][1]], right[ends[1][1]]


def rows_by_id(vertices: Array, row_ids: Array, has_ids: bool) -> Array:
    """The row of X for each vertex. Ids read from a file are text, so '7' also finds the number 7."""
    for ids, where in (row_ids.tolist(), "X"), (vertices.tolist(), "the graph"):
        if len(set(ids)) < len(ids):
            raise ValueError(
                f"The id '{Counter(ids).most_common(1)[0][0]}' occurs more than once in {where}."
            )
    row = {id_: k for k, id_ in enumerate(row_ids.tolist())}
    rows = np.array([row.get(id_, -1) for id_ in vertices.tolist()], dtype=np.int64)
    if (rows < 0).any():
        row = {str(id_): k for id_, k in row.items()}
        rows = np.array([row.get(str(id_), -1) for id_ in vertices.tolist()], dtype=np.int64)
    if len(absent := vertices[rows < 0]):
        if has_ids:
            raise ValueError(f"X has no row for the graph's vertices {listed(absent, 3)}.")
        raise ValueError(
            f"X has no ids, and the graph's ids {listed(absent, 3)} are not among its row numbers, 0 to "
            f"{len(row_ids) - 1}. Pass X as a data frame with the ids in its index or in a column 'id'; "
            "or, to match rows by position, pass the graph as a matrix."
        )
    return rows
