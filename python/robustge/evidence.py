"""What a graph and its features say about a pair of vertices, as a few numbers."""

import numpy as np

from robustge import diffusion, kernels, linalg
from robustge.arrays import Array
from robustge.edges import Edges

COLUMNS = 8
FEATURES, AGREED_FEATURES, EIGENVECTORS, SMOOTHED, SHARED_NEIGHBOURS, *DEGREES, WEIGHT = range(COLUMNS)
"""The first four are cosines. A column that a graph lacks is 0, and the caller fills in the weight."""

FEATURE_DIRECTIONS, VECTORS, HOPS = 96, 32, 4
MAX_NEIGHBOUR_DEGREE = 256
"""Above this mean degree, counting shared neighbours is slow and adds little to the eigenvectors."""


class Evidence:
    """Call it on pairs for their columns before WEIGHT.

    `ties` is 0 for edges that it may not see. Z is the reduced features, or None, and `directions` their map
    onto the directions that those ties bear out.
    """

    def __init__(
        self, edges: Edges, ties: Array, Z: Array | None, directions: Array | None, rng: np.random.Generator
    ) -> None:
        A = edges.matrix(ties).copy()
        A.eliminate_zeros()
        start = diffusion.leading_vectors(A, VECTORS, 5 if Z is None else 3, rng)
        self._spaces = {EIGENVECTORS: start}
        if Z is not None and directions is not None:
            start = kernels.unit_rows(kernels.product(Z, directions))
            self._spaces |= {FEATURES: Z, AGREED_FEATURES: start}
        smooth = kernels.unit_rows(diffusion.smoothed(A, start, HOPS))
        self._spaces[SMOOTHED] = kernels.unit_rows(smooth, linalg.spread_rows(smooth).mean(axis=0))
        degrees = diffusion.degrees(A)
        self._log_degrees = np.log(degrees + np.float32(0.5))
        A.data *= ((degrees + 1) ** -0.5).take(A.indices)
        self._damped = A if edges.W.nnz <= MAX_NEIGHBOUR_DEGREE * edges.n else None

    def __call__(self, i: Array, j: Array) -> Array:
        columns = np.zeros((WEIGHT, len(i)), np.float32)
        for column, space in self._spaces.items():
            columns[column] = kernels.pair_dots(space, i, j)
        if self._damped is not None:
            columns[SHARED_NEIGHBOURS] = np.log(kernels.pair_dots(self._damped, i, j) + np.float32(0.02))
        ends = self._log_degrees[i], self._log_degrees[j]
        columns[DEGREES] = np.minimum(*ends), np.maximum(*ends)
        return columns.T
