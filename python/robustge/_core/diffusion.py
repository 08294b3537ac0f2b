"""Vectors moved along edges: smoothing, and the graph's own leading eigenvectors."""

from collections.abc import Iterator

import numpy as np

from robustge._core import kernels, linalg
from robustge._core.arrays import Array, Sparse
from robustge._core.pairs import with_values

RESTART = 0.12
HUB_DAMPING = 0.6
"""A vertex's own vector starts with the weight degree^-HUB_DAMPING, so that hubs don't swamp the rest."""


def degrees(A: Sparse) -> Array:
    """Row sums of |A|: a negative entry is a tie that sets its ends apart."""
    magnitudes = with_values(A, np.abs(A.data)) if A.nnz and A.data.min() < 0 else A
    return np.asarray(magnitudes.sum(axis=1))


def smoothing_steps(A: Sparse, start: Array) -> Iterator[Array]:
    """Personalised PageRank of the rows of `start`, after 1, 2, ... hops. A step overwrites older ones.

    Only the rows' directions mean anything. An isolated vertex keeps its own.
    """
    inverse = 1 / (degrees(A) + 1)
    own = inverse**HUB_DAMPING
    # Scaling whole rows leaves their directions alone, and spares a rescaled copy of A.
    shares = np.column_stack([(1 - RESTART) * inverse, (1 - RESTART) * inverse, RESTART * own])
    current, spare = (kernels.empty(start.shape, np.float32) for _ in range(2))
    np.multiply(start, own[:, None], out=current)
    while True:
        current, spare = kernels.diffuse(A, current, shares, start, out=spare), current
        yield current


def smoothed(A: Sparse, start: Array, hops: int) -> Array:
    """A new array: `start` after this many hops, at least one."""
    steps = smoothing_steps(A, start)
    for _ in range(hops - 1):
        next(steps)
    return next(steps)


def rescaled_smoothing(A: Sparse, start: Array, hops: int) -> Array:
    """`smoothed`, with each row as long as it was."""
    directions = kernels.unit_rows(smoothed(A, start, hops))
    directions *= np.linalg.norm(start, axis=1, keepdims=True)
    return directions


def leading_vectors(
    A: Sparse, count: int, rounds: int, rng: np.random.Generator, *, even: bool = False
) -> Array:
    """Unit rows from the leading eigenvectors of A, normalised by degree, each times its eigenvalue.

    Adding the mean degree to every degree keeps small components and chains from taking all the vectors.
    `even` rescales the rows between rounds, so that in a large graph a few dense spots don't either.
    """
    degree = degrees(A)
    padded = degree + max(degree.mean(), np.float32(1e-6))
    # The shift favours positive eigenvalues, which a bipartite graph mirrors with negative ones.
    shares = np.column_stack([1 / padded, np.full_like(padded, 0.1), np.zeros_like(padded)])
    vectors = rng.random((len(degree), min(count, len(degree))), np.float32)
    vectors -= 0.5
    vectors[degree == 0] = 0
    spare = kernels.empty(vectors.shape, np.float32)
    for round_ in range(rounds):
        if round_:
            vectors = linalg.orthonormal(kernels.unit_rows(vectors) if even else vectors)
        for _ in range(3):
            vectors, spare = kernels.diffuse(A, vectors, shares, out=spare), vectors
    sizes, axes = linalg.principal_axes(
        linalg.gram(vectors, np.multiply(vectors, padded[:, None], out=spare))
    )
    if not len(sizes):
        return vectors
    axes /= np.sqrt(sizes)
    values, turn = np.linalg.eigh(
        axes.T @ linalg.gram(vectors, kernels.product(A, vectors, out=spare)) @ axes
    )
    # The first vector mostly tells degree, and its eigenvalue can dwarf the others.
    values[-1] = values[-2:].min()
    return kernels.unit_rows(linalg.times(vectors, (axes @ turn * np.maximum(values, 0))[:, ::-1]))
