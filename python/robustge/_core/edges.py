"""A graph's edges as a list, each once, and the way back to a symmetric matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array, Sparse
from robustge._core.pairs import entry_rows, pair_count, random_pairs, with_values


@dataclass(frozen=True, eq=False)
class Edges:
    """The pairs i < j that W links, in row order. `of_entry` gives each stored entry's edge number."""

    W: Sparse
    i: Array
    j: Array
    weights: Array
    of_entry: Array

    @classmethod
    def of(cls, W: Sparse) -> "Edges":
        rows = entry_rows(W)
        is_upper = rows < W.indices
        i, j = rows[is_upper], W.indices[is_upper]
        numbers = np.arange(len(i), dtype=W.indptr.dtype)
        starts = np.searchsorted(i, np.arange(W.shape[0] + 1, dtype=i.dtype)).astype(numbers.dtype)
        of_entry = np.empty(W.nnz, numbers.dtype)
        of_entry[is_upper] = numbers
        of_entry[~is_upper] = sp.csr_array((numbers, j, starts), shape=W.shape).tocsc().data
        return cls(W, i, j, W.data[is_upper], of_entry)

    @property
    def n(self) -> int:
        return self.W.shape[0]

    def __len__(self) -> int:
        return len(self.i)

    def ends(self, chosen: Array | slice) -> tuple[Array, Array]:
        return self.i[chosen].astype(np.int64), self.j[chosen].astype(np.int64)

    def numbers(self, i: Array, j: Array) -> Array:
        """The edge that links each pair, or -1."""
        if not len(i):
            return np.arange(0)
        return np.asarray(self._numbers_from_one[i, j] - 1)

    @cached_property
    def _numbers_from_one(self) -> Sparse:
        return with_values(self.W, self.of_entry + 1)

    def matrix(self, values: Array) -> Sparse:
        """W's pattern, holding one float32 value per edge."""
        if values.min() == values.max():  # Spares a gather, which is slow on large graphs.
            return with_values(self.W, np.full(self.W.nnz, values[0], np.float32))
        return with_values(self.W, values.astype(np.float32, copy=False).take(self.of_entry))

    def degrees(self, values: Array) -> Array:
        """Each vertex's sum of `values` over its edges."""
        return np.bincount(self.i, values, self.n) + np.bincount(self.j, values, self.n)

    def non_edges(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """About `count` uniform pairs that are not linked, in a graph that is far from complete."""
        i, j = random_pairs(self.n, int(count / (1 - len(self) / pair_count(self.n))), rng)
        unlinked = self.numbers(i, j) < 0
        return i[unlinked], j[unlinked]
