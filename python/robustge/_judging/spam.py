"""Spammers: busy vertices whose neighbours look like a uniform sample of all vertices.

Their edges are set aside before the rest are judged, since degree and shared neighbours vouch for them.
"""

import numpy as np

from robustge._core import diffusion, kernels, linalg
from robustge._core.arrays import Array, Sparse
from robustge._core.edges import Edges
from robustge._features.directions import Agreement, along_shared, draw_folds, leading
from robustge._judging.evidence import VECTORS

MIN_DEGREE, MIN_FEATURELESS_DEGREE, MIN_DEGREE_RATIO = 10, 30, 3
MAX_SELECTIVITY = 0.1
"""A spammer's neighbours stand out from a uniform sample by under this share of what is typical."""


def spam_rates(edges: Edges, Z: Array | None, rng: np.random.Generator) -> Array:
    """Each spammer's degree over the mean degree, and 0 for other vertices."""
    degrees = np.diff(edges.W.indptr)
    is_suspect = degrees > max(
        MIN_FEATURELESS_DEGREE if Z is None else MIN_DEGREE, MIN_DEGREE_RATIO * degrees.mean()
    )
    ones = np.ones(len(edges), np.float32)
    if is_suspect.any():
        A = edges.matrix(ones)
        is_suspect &= _ignores_popularity(A, degrees)
    if is_suspect.any():
        if Z is None:
            others = edges.matrix(~(is_suspect[edges.i] | is_suspect[edges.j]))
            vectors = diffusion.leading_vectors(others, VECTORS, 3, rng)
        else:
            agreement = Agreement.measure(leading(Z), edges, ones, draw_folds(len(edges), rng), rng)
            vectors = along_shared(Z, agreement.shared_directions())
        is_suspect &= _ignores_similarity(A, vectors)
    return np.asarray(is_suspect * degrees / degrees.mean(), np.float32)


def _ignores_popularity(A: Sparse, degrees: Array) -> Array:
    """Whether each vertex's neighbours have, besides their edge to it, the degrees of uniform vertices."""
    counts, uniform = np.maximum(degrees, 1), np.log1p(degrees)
    excess = A @ np.log(counts) / counts - uniform.mean()
    typical = abs(np.median(excess[degrees > 0]))
    return np.asarray(np.abs(excess) < MAX_SELECTIVITY * typical + 3 * uniform.std() / np.sqrt(counts))


def _ignores_similarity(A: Sparse, vectors: Array) -> Array:
    """Whether each vertex's neighbours clearly have as little in common as strangers. Centres `vectors`."""
    is_placed = np.asarray(vectors.any(axis=1))
    placed = vectors[linalg.spread_rows(np.flatnonzero(is_placed))] if is_placed.any() else vectors
    np.subtract(vectors, placed.mean(axis=0), out=vectors, where=is_placed[:, None])
    strangers_spread = np.linalg.norm(linalg.gram(placed - placed.mean(axis=0))) / len(placed)

    # The mean inner product over pairs of a vertex's neighbours, from the square of their sum.
    sums, neighbours = kernels.product(A, vectors), A @ is_placed.astype(np.float32)
    pairs = np.maximum(neighbours * (neighbours - 1), 1)
    coherence = (np.einsum("ik,ik->i", sums, sums) - A @ np.einsum("ik,ik->i", vectors, vectors)) / pairs
    typical = coherence.sum() / max(np.count_nonzero(neighbours > 1), 1)
    return np.asarray(coherence + strangers_spread * np.sqrt(2 / pairs) < MAX_SELECTIVITY * typical)
