"""What a graph and its features say about a pair of vertices, as a few numbers."""

import numpy as np

from robustge._core import diffusion, kernels, linalg
from robustge._core.arrays import Array, Sparse
from robustge._features.directions import along_shared

COLUMNS = 8
FEATURES, AGREED_FEATURES, EIGENVECTORS, SMOOTHED, SHARED_NEIGHBOURS, *DEGREES, WEIGHT = range(COLUMNS)
"""The first four are cosines. A column that a graph lacks is 0, and the caller fills in the weight."""

VECTORS, HOPS = 32, 4
MAX_NEIGHBOUR_DEGREE = 256
"""Above this mean degree, counting shared neighbours is slow and adds little to the eigenvectors."""


def is_crowded(A: Sparse) -> bool:
    return A.nnz > MAX_NEIGHBOUR_DEGREE * A.shape[0]


class Evidence:
    """Call it on pairs for their columns before WEIGHT.

    It takes over A, the ties, which are 0 for edges that it may not see. Z is the reduced features, or
    None, and `directions` maps them onto the directions that those ties bear out.
    """

    def __init__(
        self,
        A: Sparse,
        Z: Array | None,
        directions: Array | None,
        eigenvectors: bool,
        rng: np.random.Generator,
    ) -> None:
        crowded = is_crowded(A)
        A.eliminate_zeros()
        if Z is None or directions is None:
            start = diffusion.leading_vectors(A, VECTORS, 5, rng)
            self._spaces = {EIGENVECTORS: start}
        else:
            start = along_shared(Z, directions)
            self._spaces = {FEATURES: Z, AGREED_FEATURES: start}
            if eigenvectors:
                self._spaces[EIGENVECTORS] = diffusion.leading_vectors(A, VECTORS, 3, rng)
        smooth = kernels.unit_rows(diffusion.smoothed(A, start, HOPS))
        self._spaces[SMOOTHED] = kernels.unit_rows(smooth, linalg.spread_rows(smooth).mean(axis=0))
        degrees = diffusion.degrees(A)
        self._log_degrees = np.log(degrees + np.float32(0.5))
        if not crowded:
            A.data *= ((degrees + 1) ** -0.5).take(A.indices)
        self._damped = None if crowded else A

    def __call__(self, i: Array, j: Array) -> Array:
        columns = np.zeros((WEIGHT, len(i)), np.float32)
        for column, space in self._spaces.items():
            columns[column] = kernels.pair_dots(space, i, j)
        if self._damped is not None:
            columns[SHARED_NEIGHBOURS] = np.log(kernels.pair_dots(self._damped, i, j) + np.float32(0.02))
        ends = self._log_degrees[i], self._log_degrees[j]
        columns[DEGREES] = np.minimum(*ends), np.maximum(*ends)
        return columns.T
