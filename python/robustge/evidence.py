"""What a graph and its features say about a pair of vertices, as a few numbers."""

import numpy as np

from robustge import diffusion, kernels, linalg
from robustge.arrays import Array, Sparse
from robustge.pairs import with_values

FEATURE_DIRECTIONS = 96
HOPS = 4
DEGREE_COLUMNS = 2
"""The last columns are about the ends' degrees, and the others about their similarity."""
MAX_NEIGHBOUR_DEGREE = 256
"""Above this mean degree, counting shared neighbours is slow and adds nothing to the eigenvectors."""


class Evidence:
    """Call it on pairs to get their cosines in several spaces, shared neighbours and degrees.

    A holds the ties that may be used; Z is the reduced features, or None, and `directions` their map
    onto the directions that those ties bear out.
    """

    def __init__(
        self, A: Sparse, Z: Array | None, directions: Array | None, dense: bool, rng: np.random.Generator
    ) -> None:
        if Z is None or directions is None:
            start = diffusion.leading_vectors(A, 64, 4, rng)
            self._spaces = [start]
        else:
            start = kernels.unit_rows(kernels.product(Z, directions))
            self._spaces = [Z, start, diffusion.leading_vectors(A, 32, 2, rng)]
        smooth = kernels.unit_rows(diffusion.smoothed(A, start, HOPS))
        self._spaces.append(kernels.unit_rows(smooth, linalg.spread_rows(smooth).mean(axis=0)))
        degrees = diffusion.degrees(A)
        self._log_degrees = np.log(degrees + np.float32(0.5))
        self._damped = None if dense else with_values(A, A.data * ((degrees + 1) ** -0.5).take(A.indices))

    def __call__(self, i: Array, j: Array) -> Array:
        columns = [kernels.pair_dots(space, i, j) for space in self._spaces]
        if self._damped is not None:
            columns.append(np.log(kernels.pair_dots(self._damped, i, j) + np.float32(0.02)))
        ends = self._log_degrees[i], self._log_degrees[j]
        return np.column_stack([*columns, np.minimum(*ends), np.maximum(*ends)])
