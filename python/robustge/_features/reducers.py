"""From features as they come to at most RANK centred coordinates that don't depend on the columns' units."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from robustge._core import diffusion, kernels, linalg
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.pairs import entry_rows, with_values

RANK = 384
BAG_DENSITY = 0.3
"""With fewer non-zero entries than this, X is treated as a bag of words, however it is stored."""
MAX_WORDS = 1 << 16
BAG_SAMPLE_ROWS = 1 << 17
POWER_ITERATIONS = 3
CLIP = 6.0
MIN_ROUNDS, MAX_ROUNDS, ROUNDS_TIMES_DEGREE = 6, 50, 160
LARGE_GRAPH, FADING_FROM = 20_000, 8
BLOCK_VALUES = 1 << 18


@dataclass(frozen=True, eq=False)
class BagReducer:
    """TF-IDF and SVD as one matrix, then rows of unit length. `words` picks columns, unless all are used."""

    words: Array | None
    basis: Array
    mean: Array

    def __call__(self, X: Matrix) -> Array:
        if self.words is not None:
            X = X[:, self.words]
        return kernels.unit_rows(kernels.unit_rows(kernels.product(single(X), self.basis)), self.mean)


@dataclass(frozen=True, eq=False)
class TableReducer:
    """Standardised columns with outliers clipped, then principal components."""

    centre: Array
    scale: Array
    basis: Array
    shift: Array

    def __call__(self, X: Matrix) -> Array:
        return linalg.in_blocks(self._reduce, X, rows=BLOCK_VALUES // X.shape[1] + 1)

    def _reduce(self, X: Matrix) -> Array:
        return kernels.product(_standardised(X, self.centre, self.scale), self.basis, self.shift)


def single(X: Matrix) -> Matrix:
    """X in float32, copied only if it must be."""
    if isinstance(X, np.ndarray):
        return np.ascontiguousarray(X, np.float32)
    return X if X.dtype == np.float32 else X.astype(np.float32)


def structure_width(n: int) -> int:
    return 64 if n <= LARGE_GRAPH else 128


def structural_features(A: Sparse, rng: np.random.Generator) -> Array:
    """Stand-ins for the features of a graph that has none."""
    # The sparser a graph, the closer its eigenvalues lie, and the cheaper a round is.
    rounds = np.clip(ROUNDS_TIMES_DEGREE * A.shape[0] // A.nnz, MIN_ROUNDS, MAX_ROUNDS)
    n = A.shape[0]
    vectors = diffusion.leading_vectors(A, structure_width(n), int(rounds), rng, even=n > LARGE_GRAPH)
    # Close eigenvalues don't tell broad structure from fine, but their order does.
    vectors *= (np.arange(vectors.shape[1], dtype=np.float32) + max(FADING_FROM, n / 4000)) ** -1
    kernels.unit_rows(vectors)
    return kernels.unit_rows(vectors, linalg.spread_rows(vectors).mean(axis=0))


def fit_reducer(X: Matrix, rng: np.random.Generator) -> BagReducer | TableReducer | None:
    """The reducer that suits X's values, or None if all vertices have the same features."""
    n, d = X.shape
    filled = np.count_nonzero(X if isinstance(X, np.ndarray) else X.data)
    if filled < BAG_DENSITY * n * d:
        rows = linalg.sample_rows(n, rng, BAG_SAMPLE_ROWS)
        if not isinstance(X, np.ndarray):
            return _fit_bag(X[rows], rng)
        blocks = np.array_split(rows, len(rows) * d // (16 * BLOCK_VALUES) + 1)
        return _fit_bag(sp.vstack([sp.csr_array(X[block]) for block in blocks], format="csr"), rng)
    return _fit_table(X[linalg.sample_rows(n, rng, max(2048, min(linalg.SAMPLE_ROWS, (1 << 23) // d)))], rng)


def _fit_bag(sample: Sparse, rng: np.random.Generator) -> BagReducer | None:
    sample.eliminate_zeros()
    uses = np.bincount(sample.indices, minlength=sample.shape[1])
    words = None
    if len(uses) > MAX_WORDS:
        words = np.sort(np.argsort(-uses, kind="stable")[: min(MAX_WORDS, np.count_nonzero(uses))])
        sample, uses = sample[:, words], uses[words]
    if not sample.nnz:
        return None
    # A column's unit is its mean non-zero size, so counts, TF-IDF and rescaled columns come out alike.
    totals = np.bincount(sample.indices, np.abs(sample.data), len(uses))
    rarity = 1 + np.log((1 + sample.shape[0]) / (1 + uses))
    scale = np.divide(rarity * uses, totals, out=np.zeros(len(uses)), where=uses > 0)
    values = sample.data * scale[sample.indices]
    rows = entry_rows(sample)
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    tf_idf = with_values(sample, values.astype(np.float32))
    basis = _principal_basis(tf_idf, rng)
    if basis is None:
        return None
    mean = kernels.unit_rows(
        kernels.product(tf_idf[:: len(tf_idf.indptr) // linalg.SAMPLE_ROWS + 1], basis)
    ).mean(0)
    return BagReducer(words, (basis * scale[:, None]).astype(np.float32), mean)


def _fit_table(sample: Matrix, rng: np.random.Generator) -> TableReducer | None:
    values = np.asarray(sample if isinstance(sample, np.ndarray) else sample.toarray(), np.float64)
    centre = np.median(values, axis=0)
    spread = np.abs(values - centre).mean(axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    standard = _standardised(values, centre, scale)
    mean = standard.mean(axis=0)
    standard -= mean
    basis = _principal_basis(standard, rng)
    if basis is None:
        return None
    basis /= np.sqrt(np.square(kernels.product(standard, basis)).sum(axis=1).mean())
    return TableReducer(centre, scale, basis, -mean @ basis)


def _standardised(X: Matrix, centre: Array, scale: Array) -> Array:
    values = (X if isinstance(X, np.ndarray) else X.toarray()) - centre
    values *= scale
    return np.asarray(
        np.minimum(np.maximum(values, -CLIP, out=values), CLIP, out=values), np.float32, order="C"
    )


def _principal_basis(X: Matrix, rng: np.random.Generator) -> Array | None:
    """X's leading principal axes as columns, by subspace iteration; None if its rows are all the same."""
    d = X.shape[1]
    if d <= RANK:
        basis = np.eye(d, dtype=np.float32)
    else:
        transposed = X.T if isinstance(X, np.ndarray) else X.T.tocsr()
        basis = rng.random((d, RANK), np.float32) - np.float32(0.5)
        for _ in range(POWER_ITERATIONS):
            basis = linalg.orthonormal(kernels.product(transposed, kernels.product(X, basis)))
    Z = kernels.product(X[:: X.shape[0] // linalg.SAMPLE_ROWS + 1], basis)
    Z -= Z[0].copy()  # So that equal rows leave exact zeros.
    Z -= Z.mean(axis=0)
    _, axes = linalg.principal_axes(linalg.gram(Z))
    return linalg.times(basis, axes) if axes.size else None
