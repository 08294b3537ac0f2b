"""A graph's weighted pairs, held in the form that suits their density, and sums of a term over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.kernels import Sums, Term

TILE_DENSITY = 0.25
"""From this share of linked pairs on, visiting every pair in tiles beats visiting the edges."""
MAX_MEAN_LEVELS = 32


def pair_count(n: int) -> int:
    return n * (n - 1) // 2


def is_dense(W: Sparse) -> bool:
    return W.nnz >= TILE_DENSITY * 2 * pair_count(W.shape[0])


def with_values(W: Sparse, values: Array) -> Sparse:
    """W's pattern, which is shared and not copied, holding other values."""
    return sp.csr_array((values, W.indices, W.indptr), shape=W.shape)


def entry_rows(W: Sparse) -> Array:
    return np.repeat(np.arange(W.shape[0], dtype=W.indices.dtype), np.diff(W.indptr))


def random_pairs(n: int, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Uniform pairs of distinct vertices."""
    i, j = rng.integers(n, size=count), rng.integers(n - 1, size=count)
    return i, j + (j >= i)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Symmetric weights, with a mass for each stored one (None stands for ones).

    Sparse weights are summed edge by edge, and an n×n array tile by tile.
    """

    weights: Matrix
    masses: Array | None = None

    @property
    def values(self) -> Array:
        return self.weights if isinstance(self.weights, np.ndarray) else self.weights.data

    def sum(self, term: Term, F: Array, dF: Array | None) -> Sums:
        if isinstance(self.weights, np.ndarray):
            return kernels.tile_pass(term, F, dF, [(self.weights, self.masses)])
        return kernels.edge_pass(term, F, dF, self.weights, self.masses)

    def shuffled_sum(self, order: Array, term: Term, F: Array, dF: Array | None) -> Sums:
        """`sum` with the weights shuffled by a permutation of the vertices."""
        if isinstance(self.weights, np.ndarray):
            return kernels.on_rows(order, self.sum, term, F, dF)
        return kernels.edge_pass(term, F, dF, self.weights, self.masses, order)

    def mean_sum(self, term: Term, F: Array, dF: Array | None) -> Sums:
        """The mean of `sum` over all shuffles. Given a uniform sample of F's rows, an unbiased estimate."""
        return kernels.tile_pass(term, F, dF, [(w, mass / pair_count(len(F))) for w, mass in self._levels])

    @cached_property
    def _levels(self) -> list[tuple[float, float]]:
        """Each distinct weight with its total mass. Without masses, zeros are free and left out."""
        counted = (self.values if self.masses is None else self.masses) != 0
        levels, level = np.unique(self.values[counted], return_inverse=True)
        if len(levels) > MAX_MEAN_LEVELS:
            raise ValueError(
                f"shuffle='mean' takes up to {MAX_MEAN_LEVELS} distinct weights, but the graph has "
                f"{len(levels):,}. Round the weights, or draw shuffles."
            )
        totals = np.bincount(level, None if self.masses is None else self.masses[counted]) / 2
        return list(zip(levels.tolist(), totals.tolist(), strict=True))
