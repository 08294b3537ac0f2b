"""Place an embedding's vertices on a plane: t-SNE of a sample, and the rest beside their nearest in it."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from robustge._core.arrays import Array

LANDMARKS = 1200
NEIGHBOURS = 8
BLOCK_ROWS = 65_536


def layout(embedding: Array) -> Array:
    """(n, 2) positions in the unit square, in time linear in n."""
    rng = np.random.default_rng(0)
    n = len(embedding)
    chosen = rng.permutation(n)[:LANDMARKS]
    landmarks = normalize(embedding[chosen])
    tsne = TSNE(perplexity=min(30, (n - 1) / 3), init="random", max_iter=500, angle=0.8, random_state=0)
    positions: Array = np.empty((n, 2), np.float32)
    places = tsne.fit_transform(landmarks)
    if n > LANDMARKS:
        index = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(landmarks)
        for start in range(0, n, BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            positions[rows] = _settle(places[index.kneighbors(normalize(embedding[rows]))[1]], rng)
    positions[chosen] = places
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    positions /= 2 * np.abs(positions).max() or 1
    return positions + np.float32(0.5)


def _settle(neighbours: Array, rng: np.random.Generator) -> Array:
    """A point among most of each row's neighbours; their plain mean could fall between two clusters."""
    points = neighbours[..., 0] + 1j * neighbours[..., 1]
    closeness = 1 / np.arange(1, NEIGHBOURS + 1, dtype=np.float32)
    place = points @ closeness / closeness.sum()
    for _ in range(4):
        pull = closeness / (1 + np.abs(points - place[:, None]) ** 2 / 4)
        place = (pull * points).sum(axis=1) / pull.sum(axis=1)
    # Vertices with the same neighbours would hide one another.
    return np.asarray(rng.normal(np.column_stack([place.real, place.imag]), 0.35))
