"""What every graph reader returns: edges as listed, before any rule is applied."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from robustge._core.arrays import Array, Matrix
from robustge.readers.table import Table


@dataclass(frozen=True)
class Listing:
    """Edges between positions in `ids`. `place` tells where in the file an edge's weight is."""

    ids: pl.Series
    sources: Array
    targets: Array
    weights: Array | None
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    is_matrix: bool = False
    attributes: Table | None = None
    X: "Matrix | None" = None


def counting_ids(n: int, first: int) -> pl.Series:
    return pl.Series(np.arange(first, first + n)).cast(pl.String)


def two_sided(source_ids: pl.Series, target_ids: pl.Series) -> pl.Series:
    return pl.concat([("source:" + source_ids).alias("id"), ("target:" + target_ids).alias("id")])
