"""Tall matrices: samples and blocks of their rows, and their small factorisations."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, eigh, lapack

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix

BLOCK_ROWS = 1 << 12
SAMPLE_ROWS = 1 << 15
"""Enough rows for the mean and the covariance of a few hundred columns."""


def sample_rows(n: int, rng: np.random.Generator, count: int = SAMPLE_ROWS) -> Array:
    """All of range(n), or `count` distinct numbers from it, in order."""
    return np.arange(n) if n <= count else np.sort(rng.choice(n, count, replace=False))


def spread_rows(A: Array) -> Array:
    """A view of at most SAMPLE_ROWS evenly spaced rows."""
    return A[:: -(-len(A) // SAMPLE_ROWS)]


def in_blocks(function: Callable[..., Array], *inputs: Matrix, rows: int = BLOCK_ROWS) -> Array:
    """A float32 function of each row alone, a block at a time so that its temporaries stay small."""
    n = inputs[0].shape[0]
    if n <= rows:
        return function(*inputs)
    for start in range(0, n, rows):
        block = function(*(matrix[start : start + rows] for matrix in inputs))
        if not start:
            result = kernels.empty((n, block.shape[1]), np.float32)
        result[start : start + rows] = block
    return result


def gram(A: Array, B: Array | None = None) -> Array:
    """The symmetric part of AᵀB, in float64. B defaults to A."""
    product = kernels.product(A.T, A if B is None else B).astype(np.float64)
    return (product + product.T) / 2


def eigen(moments: Array) -> tuple[Array, Array]:
    """Eigenvalues, ascending, and eigenvectors in float32: about twice as fast as NumPy's float64."""
    values, vectors = eigh(moments.astype(np.float32), driver="evd", overwrite_a=True, check_finite=False)
    return values, vectors


def whitening(moments: Array) -> Array:
    """The upper triangular float32 T for which Tᵀ · moments · T is the identity."""
    return np.ascontiguousarray(lapack.dtrtri(cholesky(moments, check_finite=False))[0], np.float32)


def principal_axes(moments: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors that rise above float32 rounding, the largest first."""
    values, vectors = np.linalg.eigh(moments)
    kept = np.flatnonzero(values > 1e-6 * max(values[-1], 0))[::-1]
    return values[kept], vectors[:, kept]


def times(A: Array, B: Array) -> Array:
    """A @ B for a float32 A and a small B of any precision or layout."""
    return kernels.product(A, np.ascontiguousarray(B, np.float32))


def orthonormal(A: Array) -> Array:
    """Nearly orthonormal columns that span A's. Ones that rounding has swamped come out short."""
    moments = gram(A)
    moments += np.eye(len(moments)) * (1e-5 * moments.trace() / np.sqrt(len(moments)) + 1e-30)
    return kernels.product(A, whitening(moments))
